//! Load balancers, of the classic API and of the later one.

mod classic;
mod modern;
mod targets;

pub use classic::{ClassicCheck, ClassicListener, ClassicSettings};
pub use modern::Attributes;
pub use targets::{HealthCheck, Listener, Member, TargetGroup};

use std::collections::BTreeMap;

use capstan_door::Fault;

use crate::{Aws, Reply, Tags};

/// The most resources whose tags one call reads.
const MOST_TAGGED: usize = 20;

#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Balancer {
    pub name: String,
    /// Empty on a classic load balancer.
    pub arn: String,
    /// `classic`, `network`, `application` or `gateway`.
    pub sort: String,
    pub dns_name: String,
    pub scheme: String,
    pub vpc: String,
    /// This and the next two are sorted.
    pub subnets: Vec<String>,
    pub zones: Vec<String>,
    pub groups: Vec<String>,
    pub address_type: String,
    /// `provisioning`, `active`, `active_impaired` or `failed`.
    pub state: String,
    /// This and the next belong to a classic load balancer.
    pub instances: Vec<String>,
    pub check: Option<ClassicCheck>,
}

impl Balancer {
    pub fn is_classic(&self) -> bool {
        self.arn.is_empty()
    }

    /// What the calls on tags take: the ARN, or a classic load balancer's name.
    pub fn handle(&self) -> &str {
        if self.is_classic() {
            &self.name
        } else {
            &self.arn
        }
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct NewBalancer {
    pub name: String,
    pub scheme: String,
    pub subnets: Vec<String>,
    /// An Elastic IP for each subnet of a network load balancer, or none.
    pub allocations: Vec<String>,
    pub groups: Vec<String>,
    pub is_dual_stack: bool,
    pub tags: Tags,
}

fn sorted(items: impl IntoIterator<Item = String>) -> Vec<String> {
    let mut items: Vec<_> = items.into_iter().collect();
    items.sort();
    items
}

fn is_arn(handle: &str) -> bool {
    handle.starts_with("arn:")
}

fn malformed(error: impl std::fmt::Display) -> Fault {
    Fault::rejected(
        "InternalError",
        format!("a request could not be built: {error}"),
    )
}

impl Aws {
    /// The tags of each resource that still exists, by ARN or by a classic load balancer's name.
    pub fn balancer_tags<'a>(&'a self, handles: Vec<String>) -> Reply<'a, BTreeMap<String, Tags>> {
        Box::pin(async move {
            let (arns, names): (Vec<_>, Vec<_>) = handles.into_iter().partition(|it| is_arn(it));
            let mut batches: Vec<_> = arns
                .chunks(MOST_TAGGED)
                .chain(names.chunks(MOST_TAGGED))
                .collect();
            let mut all = BTreeMap::new();
            while let Some(batch) = batches.pop() {
                let found = match batch.iter().any(|it| is_arn(it)) {
                    true => self.modern_tags(batch).await?,
                    false => self.classic_tags(batch).await?,
                };
                match found {
                    Some(found) => all.extend(found),
                    // One that is gone fails the whole call.
                    None if batch.len() > 1 => batches.extend(batch.chunks(1)),
                    None => {}
                }
            }
            Ok(all)
        })
    }

    pub fn tag_balancer<'a>(&'a self, handle: &'a str, tags: &'a Tags) -> Reply<'a, ()> {
        match is_arn(handle) {
            true => Box::pin(self.tag_modern(handle, tags)),
            false => Box::pin(self.tag_classic(handle, tags)),
        }
    }

    pub fn untag_balancer<'a>(&'a self, handle: &'a str, keys: &'a [String]) -> Reply<'a, ()> {
        match is_arn(handle) {
            true => Box::pin(self.untag_modern(handle, keys)),
            false => Box::pin(self.untag_classic(handle, keys)),
        }
    }

    pub fn set_balancer_groups<'a>(
        &'a self,
        balancer: &'a Balancer,
        groups: &'a [String],
    ) -> Reply<'a, ()> {
        match balancer.is_classic() {
            true => Box::pin(self.set_classic_groups(&balancer.name, groups)),
            false => Box::pin(self.set_modern_groups(balancer, groups)),
        }
    }

    /// Its listeners go with it, and its target groups stay.
    pub fn delete_balancer<'a>(&'a self, balancer: &'a Balancer) -> Reply<'a, ()> {
        match balancer.is_classic() {
            true => Box::pin(self.delete_classic(&balancer.name)),
            false => Box::pin(self.delete_modern(balancer)),
        }
    }
}
