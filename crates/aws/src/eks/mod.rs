//! EKS clusters and what hangs on them, apart from their nodes.

mod access;
mod addons;
mod clusters;
mod identity_providers;
mod token;

use std::collections::HashMap;

use aws_sdk_eks::types::{Update as WireUpdate, UpdateStatus};

pub use access::{AccessEntry, AccessPolicy};
pub use addons::{Addon, AddonIssue, AddonSettings};
pub use clusters::{Cluster, ClusterChange, Encryption, EndpointAccess, NewCluster};
pub use identity_providers::{IdentityProvider, IdentityProviderSettings};
pub use token::Token;

use crate::calls::{Call, EKS};
use crate::{Aws, Reply, Tags, text};

/// EKS's answer to a change that it makes in the background. A request that repeats a client token
/// is answered with the first one's update, as it now stands.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Update {
    /// Why it was given up, if it was.
    pub failure: Option<String>,
}

impl Update {
    fn of(update: Option<&WireUpdate>) -> Self {
        let failed = update.filter(|it| it.status() == Some(&UpdateStatus::Failed));
        let failure = failed.map(|update| {
            let errors = update.errors().iter();
            let errors = errors.map(|it| crate::faults::stable(&text(it.error_message())));
            errors.collect::<Vec<_>>().join("; ")
        });
        Self { failure }
    }
}

impl Aws {
    pub fn tag_eks(&self, arn: &str, tags: &Tags) -> Reply<'_, ()> {
        let request = self.clients.eks.tag_resource().resource_arn(arn);
        let request = request.set_tags(wire_map(tags));
        let call = Call::new(EKS, "TagResource", request.send());
        Box::pin(self.update(format!("the tags of {arn}"), call))
    }

    /// clusterawsadm's policy allows this for clusters and node groups only.
    pub fn untag_eks(&self, arn: &str, keys: &[String]) -> Reply<'_, ()> {
        let request = self.clients.eks.untag_resource().resource_arn(arn);
        let request = request.set_tag_keys(Some(keys.to_vec()));
        let call = Call::new(EKS, "UntagResource", request.send());
        Box::pin(self.update(format!("the tags of {arn}"), call))
    }
}

fn plain_map(map: Option<&HashMap<String, String>>) -> Tags {
    map.cloned().into_iter().flatten().collect()
}

/// EKS refuses an empty map of tags.
fn wire_map(map: &Tags) -> Option<HashMap<String, String>> {
    (!map.is_empty()).then(|| map.clone().into_iter().collect())
}
