//! What a machine's deletion works from.

use capstan_api::Watched;
use capstan_aws_api::machine::{AwsMachine, AwsMachineSpec};
use capstan_aws_api::pool::AwsMachinePool;
use capstan_contract::owner_name;
use serde::{Deserialize, Serialize};

use super::site::{Balancer, Login, Site};
use super::stash::Stash;
use crate::meta;

/// The account that the instance was found in.
pub const ACCOUNT: &str = "capstan.dev/account";
const POOL_LABEL: &str = "cluster.x-k8s.io/pool-name";

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Record {
    pub login: Login,
    /// As in the instance's tags.
    pub cluster: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub instance: Option<String>,
    /// The AWSMachinePool whose group launched the instance.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub pool: Option<String>,
    #[serde(default, skip_serializing_if = "Stash::is_empty")]
    pub stash: Stash,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub balancers: Vec<Balancer>,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub has_address: bool,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub has_host: bool,
    /// The user's interfaces, and the cluster's security groups that are put on them.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub interfaces: Vec<String>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub groups: Vec<String>,
    /// Read from the object at deletion.
    #[serde(skip)]
    pub hints: Hints,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Hints {
    pub account: Option<String>,
    /// Whether EC2 has shown the instance, so that its absence means that it is gone.
    pub was_seen: bool,
    /// A host of the Go provider's has no tag to be found by.
    pub host: Option<String>,
}

impl Record {
    /// Without the stash, which depends on the bootstrap data.
    pub fn new(object: &AwsMachine, site: &Site, is_control_plane: bool) -> Self {
        let spec = &object.spec;
        let own = Self {
            login: site.login.clone(),
            cluster: site.kubernetes_cluster.clone(),
            instance: instance_id(spec).map(Into::into),
            pool: pool(object).map(Into::into),
            ..Self::default()
        };
        if own.pool.is_some() {
            return own;
        }
        let lends = !spec.network_interfaces.is_empty();
        Self {
            balancers: if is_control_plane {
                site.balancers.clone()
            } else {
                Vec::new()
            },
            has_address: spec.elastic_ip_pool.is_some(),
            has_host: spec.dynamic_host_allocation.is_some(),
            interfaces: spec.network_interfaces.clone(),
            groups: site
                .security_groups
                .values()
                .filter(|_| lends)
                .cloned()
                .collect(),
            ..own
        }
    }

    /// Goes on naming what an earlier record named.
    pub fn keep(&mut self, previous: &Self) {
        self.instance = self.instance.take().or(previous.instance.clone());
        merge(&mut self.balancers, &previous.balancers);
        merge(&mut self.groups, &previous.groups);
    }
}

impl Hints {
    pub fn of(object: &AwsMachine) -> Self {
        Self {
            account: meta::annotation(&object.metadata, ACCOUNT).map(Into::into),
            was_seen: !["", "pending"].contains(&object.status.instance_state.as_str()),
            host: allocated_host(object).map(Into::into),
        }
    }
}

/// Puts what is new after what was there, so that the record reads the same on every run.
pub fn merge<T: Clone + PartialEq>(now: &mut Vec<T>, before: &[T]) {
    now.retain(|it| !before.contains(it));
    now.splice(..0, before.iter().cloned());
}

pub fn instance_id(spec: &AwsMachineSpec) -> Option<&str> {
    let of_provider = spec
        .provider_id
        .as_deref()
        .and_then(|it| it.rsplit('/').next());
    let mut ids = of_provider.into_iter().chain(spec.instance_id.as_deref());
    ids.find(|id| !id.is_empty())
}

pub fn allocated_host(object: &AwsMachine) -> Option<&str> {
    object.spec.dynamic_host_allocation.as_ref()?;
    Some(object.status.dedicated_host.as_ref()?.id.as_str()).filter(|id| !id.is_empty())
}

pub fn pool(object: &AwsMachine) -> Option<&str> {
    let label = || Some(object.metadata.labels.as_ref()?.get(POOL_LABEL)?.as_str());
    owner_name(&object.metadata, &AwsMachinePool::KIND).or_else(label)
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn stored_records_keep_opening() {
        let least = json!({"login": {"region": "us-east-1"}, "cluster": "web"});
        let most = json!({
            "login": {"identity": {"kind": "AWSClusterRoleIdentity", "name": "a"}, "region": "eu-west-1"},
            "cluster": "web",
            "instance": "i-1",
            "pool": "workers",
            "stash": {
                "secrets": [{"prefix": "aws.cluster.x-k8s.io/a", "count": 2}],
                "object": {"bucket": "b", "key": "node/a", "bestEffort": true},
            },
            "balancers": [{"classic": "a"}, {"current": "b"}],
            "hasAddress": true,
            "hasHost": true,
            "interfaces": ["eni-1"],
            "groups": ["sg-1"],
        });
        for sample in [least, most] {
            let record: Record = serde_json::from_value(sample.clone()).unwrap();
            assert_eq!(json!(record), sample);
        }
    }
}
