use aws_sdk_ec2::types::{self, InstanceNetworkInterface};
use serde::Serialize;

use crate::calls::{Call, EC2};
use crate::ec2::{PAGE_SIZE, filter, plain_tags};
use crate::{Aws, Reply, Tags, given, text, word};

/// The most values that one request's filters may have.
pub(super) const MOST_VALUES: usize = 200;

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Ec2Instance {
    pub id: String,
    pub state: String,
    /// Why it stopped or ended.
    pub state_reason: String,
    pub client_token: String,
    pub instance_type: String,
    pub image: String,
    pub zone: String,
    pub vpc: String,
    pub subnet: String,
    pub host: String,
    pub key: String,
    /// The instance profile's name.
    pub profile: String,
    pub private_ip: String,
    pub public_ip: String,
    pub ipv6: String,
    pub ena_support: Option<bool>,
    pub ebs_optimized: Option<bool>,
    pub groups: Vec<String>,
    /// In the order of their devices.
    pub interfaces: Vec<Attachment>,
    /// The volumes that end with it, which leaves out those of Pods.
    pub volumes: Vec<String>,
    pub metadata: Option<MetadataOptions>,
    pub names: Option<NameOptions>,
    pub tags: Tags,
}

/// A network interface, as its instance has it.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Attachment {
    pub id: String,
    pub device: i32,
    pub groups: Vec<String>,
    pub private_name: String,
    pub private_ip: String,
    pub public_name: String,
    pub public_ip: String,
    pub primary_ipv6: String,
}

/// In EC2's words. What is empty is left to its default.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
pub struct MetadataOptions {
    pub endpoint: String,
    pub tokens: String,
    pub hop_limit: Option<i32>,
    pub ipv6: String,
    pub tags: String,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
pub struct NameOptions {
    pub hostname_type: String,
    pub a_record: Option<bool>,
    pub aaaa_record: Option<bool>,
}

impl Ec2Instance {
    pub fn provider_id(&self) -> String {
        format!("aws:///{}/{}", self.zone, self.id)
    }

    pub fn is_terminated(&self) -> bool {
        self.state == "terminated"
    }

    /// Whether it is terminated, or about to be.
    pub fn is_ending(&self) -> bool {
        self.is_terminated() || self.state == "shutting-down"
    }
}

impl Aws {
    /// Those of these instances that EC2 shows, by id. It shows terminated ones for about an hour.
    pub fn instances_by_id<'a>(&'a self, ids: &'a [String]) -> Reply<'a, Vec<Ec2Instance>> {
        self.instances_with_any("instance-id", ids)
    }

    /// The instances in any state that have all of these tags, by id. No tags match none.
    pub fn instances_tagged(&self, tags: &Tags) -> Reply<'_, Vec<Ec2Instance>> {
        if tags.is_empty() {
            return Box::pin(async { Ok(Vec::new()) });
        }
        self.describe_instances(super::tag_filters(tags))
    }

    pub fn terminate_instance(&self, id: &str) -> Reply<'_, ()> {
        let request = self.clients.ec2.terminate_instances().instance_ids(id);
        let call = Call::new(EC2, "TerminateInstances", request.send());
        Box::pin(self.delete(format!("instance {id}"), call))
    }

    pub fn set_metadata_options(&self, id: &str, options: &MetadataOptions) -> Reply<'_, ()> {
        let request = (self.clients.ec2.modify_instance_metadata_options())
            .instance_id(id)
            .set_http_endpoint(given(&options.endpoint))
            .set_http_protocol_ipv6(given(&options.ipv6))
            .set_http_put_response_hop_limit(options.hop_limit)
            .set_http_tokens(given(&options.tokens))
            .set_instance_metadata_tags(given(&options.tags));
        let call = Call::new(EC2, "ModifyInstanceMetadataOptions", request.send());
        Box::pin(self.update(format!("the metadata options of instance {id}"), call))
    }

    pub(super) fn instances_with_any<'a>(
        &'a self,
        name: &'a str,
        values: &'a [String],
    ) -> Reply<'a, Vec<Ec2Instance>> {
        Box::pin(async move {
            let mut all = Vec::new();
            for values in values.chunks(MOST_VALUES) {
                let values: Vec<_> = values.iter().map(String::as_str).collect();
                all.extend(self.describe_instances(vec![filter(name, &values)]).await?);
            }
            all.sort_by(|a, b| a.id.cmp(&b.id));
            Ok(all)
        })
    }

    pub(crate) fn describe_instances(
        &self,
        filters: Vec<types::Filter>,
    ) -> Reply<'_, Vec<Ec2Instance>> {
        let instances = self.list(
            move |token| {
                let request = self.clients.ec2.describe_instances();
                let request = request.set_filters(Some(filters.clone()));
                let request = request.max_results(PAGE_SIZE).set_next_token(token);
                Call::new(EC2, "DescribeInstances", request.send())
            },
            |page| {
                let instances = page.reservations().iter().flat_map(|it| it.instances());
                (instances.map(plain).collect(), page.next_token)
            },
        );
        Box::pin(async move {
            let mut instances: Vec<Ec2Instance> = instances.await?;
            instances.sort_by(|a, b| a.id.cmp(&b.id));
            Ok(instances)
        })
    }
}

pub(super) fn plain(it: &types::Instance) -> Ec2Instance {
    let profile = it.iam_instance_profile().and_then(|it| it.arn());
    let disks = it.block_device_mappings().iter().filter_map(|it| it.ebs());
    let disks = disks.filter(|it| it.delete_on_termination() == Some(true));
    let mut interfaces: Vec<_> = it.network_interfaces().iter().map(attachment).collect();
    interfaces.sort_by(|a, b| (a.device, &a.id).cmp(&(b.device, &b.id)));
    Ec2Instance {
        id: text(it.instance_id()),
        state: word(it.state().and_then(|it| it.name())),
        state_reason: text(it.state_reason().and_then(|it| it.message())),
        client_token: text(it.client_token()),
        instance_type: word(it.instance_type()),
        image: text(it.image_id()),
        zone: text(it.placement().and_then(|it| it.availability_zone())),
        vpc: text(it.vpc_id()),
        subnet: text(it.subnet_id()),
        host: text(it.placement().and_then(|it| it.host_id())),
        key: text(it.key_name()),
        profile: text(profile.and_then(|arn| arn.rsplit('/').next())),
        private_ip: text(it.private_ip_address()),
        public_ip: text(it.public_ip_address()),
        ipv6: text(it.ipv6_address()),
        ena_support: it.ena_support(),
        ebs_optimized: it.ebs_optimized(),
        groups: group_ids(it.security_groups()),
        interfaces,
        volumes: disks.map(|it| text(it.volume_id())).collect(),
        metadata: it.metadata_options().map(|it| MetadataOptions {
            endpoint: word(it.http_endpoint()),
            ipv6: word(it.http_protocol_ipv6()),
            hop_limit: it.http_put_response_hop_limit(),
            tokens: word(it.http_tokens()),
            tags: word(it.instance_metadata_tags()),
        }),
        names: it.private_dns_name_options().map(|it| NameOptions {
            hostname_type: word(it.hostname_type()),
            a_record: it.enable_resource_name_dns_a_record(),
            aaaa_record: it.enable_resource_name_dns_aaaa_record(),
        }),
        tags: plain_tags(it.tags()),
    }
}

fn attachment(it: &InstanceNetworkInterface) -> Attachment {
    let mut ipv6 = it.ipv6_addresses().iter();
    let primary = ipv6.find(|it| it.is_primary_ipv6() == Some(true));
    Attachment {
        id: text(it.network_interface_id()),
        device: it
            .attachment()
            .and_then(|it| it.device_index())
            .unwrap_or(0),
        groups: group_ids(it.groups()),
        private_name: text(it.private_dns_name()),
        private_ip: text(it.private_ip_address()),
        public_name: text(it.association().and_then(|it| it.public_dns_name())),
        public_ip: text(it.association().and_then(|it| it.public_ip())),
        primary_ipv6: text(primary.and_then(|it| it.ipv6_address())),
    }
}

/// Sorted, since EC2's order varies.
fn group_ids(groups: &[types::GroupIdentifier]) -> Vec<String> {
    let mut ids: Vec<_> = groups.iter().map(|it| text(it.group_id())).collect();
    ids.sort();
    ids
}
