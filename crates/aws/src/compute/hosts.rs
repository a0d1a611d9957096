//! Dedicated hosts.

use aws_sdk_ec2::types::{self, ResourceType};
use capstan_door::{Change, Fault};

use super::tag_filters;
use crate::calls::{Call, EC2};
use crate::ec2::{plain_tags, tag_specification};
use crate::faults::stable;
use crate::{Aws, Reply, Tags, text, word};

const PAGE_SIZE: i32 = 500;

#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Host {
    pub id: String,
    pub tags: Tags,
}

impl Aws {
    /// The hosts that have all of these tags and are not released.
    pub fn hosts_tagged<'a>(&'a self, tags: &'a Tags) -> Reply<'a, Vec<Host>> {
        let hosts = self.list(
            move |token| {
                let request = self.clients.ec2.describe_hosts();
                let request = request.set_filter(Some(tag_filters(tags)));
                let request = request.max_results(PAGE_SIZE).set_next_token(token);
                Call::new(EC2, "DescribeHosts", request.send())
            },
            |page| (held(page.hosts()), page.next_token),
        );
        Box::pin(hosts)
    }

    /// The host, unless it is released.
    pub fn host<'a>(&'a self, id: &'a str) -> Reply<'a, Option<Host>> {
        Box::pin(async move {
            let request = self.clients.ec2.describe_hosts().host_ids(id);
            let reply = self
                .find(Call::new(EC2, "DescribeHosts", request.send()))
                .await?;
            Ok(reply.and_then(|reply| held(reply.hosts()).pop()))
        })
    }

    /// Returns the host's id.
    pub fn allocate_host(
        &self,
        instance_type: &str,
        zone: &str,
        token: &str,
        tags: &Tags,
    ) -> Reply<'_, String> {
        let request = (self.clients.ec2.allocate_hosts())
            .quantity(1)
            .instance_type(instance_type)
            .availability_zone(zone)
            .auto_placement(types::AutoPlacement::Off)
            .client_token(token)
            .tag_specifications(tag_specification(ResourceType::DedicatedHost, tags));
        let call = Call::new(EC2, "AllocateHosts", request.send());
        let reply = self.create(format!("a host for {instance_type} in {zone}"), call);
        Box::pin(async move {
            let id = reply.await?.host_ids().first().cloned();
            id.ok_or_else(|| {
                Fault::transient("AWSUnavailable", "ec2:AllocateHosts returned no host")
            })
        })
    }

    pub fn release_host<'a>(&'a self, id: &'a str) -> Reply<'a, ()> {
        Box::pin(async move {
            let request = self.clients.ec2.release_hosts().host_ids(id);
            let call = Call::new(EC2, "ReleaseHosts", request.send());
            let reply = self
                .change(Change::delete("ReleaseHosts", format!("host {id}")), call)
                .await?;
            // The call succeeds even where the host stays, as it does while an instance is on it.
            let Some(refusal) = reply.unsuccessful().first() else {
                return Ok(());
            };
            let cause = stable(&text(refusal.error().and_then(|it| it.message())));
            let message = format!("AWS cannot release host {id} yet: {cause}");
            Err(Fault::transient("DedicatedHostReleaseFailed", message))
        })
    }
}

fn held(hosts: &[types::Host]) -> Vec<Host> {
    let held = hosts
        .iter()
        .filter(|it| !word(it.state()).starts_with("released"));
    let host = |it: &types::Host| Host {
        id: text(it.host_id()),
        tags: plain_tags(it.tags()),
    };
    held.map(host).collect()
}
