use capstan_api::ObjectMeta;
use capstan_aws_api::cluster::{
    GARBAGE_ANNOTATION, GARBAGE_TASKS, GARBAGE_TASKS_ANNOTATION, NetworkSpec,
};
use serde::{Deserialize, Serialize};

use super::Settings;
use crate::meta;

/// The network's part of a record. Everything is found by its tags, so it holds few ids.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Record {
    /// The Cluster's name.
    pub cluster: String,
    /// The name by which the workload cluster knows itself.
    pub kubernetes_name: String,
    /// The VPC's, once it is known.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub id: String,
    /// Which of the things that Services left are to go.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub(super) garbage: Vec<String>,
    /// The user's security groups, which are no garbage however they are tagged.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub kept: Vec<String>,
}

impl Record {
    pub fn new(
        settings: &Settings,
        object: &ObjectMeta,
        cluster: &str,
        kubernetes_name: &str,
        network: &NetworkSpec,
        previous: Option<&Self>,
    ) -> Self {
        let id = match (network.vpc.id.as_str(), previous) {
            ("", Some(previous)) => &previous.id,
            (id, _) => id,
        };
        let overrides = network.security_group_overrides.values();
        Self {
            cluster: cluster.into(),
            kubernetes_name: kubernetes_name.into(),
            id: id.into(),
            garbage: match settings.collects_garbage {
                true => garbage_tasks(object),
                false => Vec::new(),
            },
            kept: overrides.map(|id| id.trim().into()).collect(),
        }
    }
}

/// Anything but a clear yes leaves the garbage.
fn garbage_tasks(object: &ObjectMeta) -> Vec<String> {
    let switch = meta::annotation(object, GARBAGE_ANNOTATION).unwrap_or("true");
    let is_on = matches!(switch.trim().to_lowercase().as_str(), "1" | "t" | "true");
    let chosen = meta::annotation(object, GARBAGE_TASKS_ANNOTATION).map(str::trim);
    let chosen = chosen.filter(|tasks| !tasks.is_empty());
    let is_chosen =
        |task: &&str| chosen.is_none_or(|all| all.split(',').any(|it| it.trim() == *task));
    let tasks = GARBAGE_TASKS
        .into_iter()
        .filter(|_| is_on)
        .filter(is_chosen);
    tasks.map(Into::into).collect()
}

/// The keys of what the Go provider may have made for a cluster.
pub fn claims(cluster: &str, region: &str, network: &NetworkSpec) -> Vec<String> {
    let vpc = &network.vpc.id;
    let inside = (!vpc.is_empty()).then(|| claim_in(cluster, vpc));
    inside
        .into_iter()
        .chain([claim_by_name(cluster, region)])
        .collect()
}

pub(super) fn claim_in(cluster: &str, vpc: &str) -> String {
    format!("network of {cluster} in {vpc}")
}

pub(super) fn claim_by_name(cluster: &str, region: &str) -> String {
    format!("network of {cluster} in region {region}")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn annotations_choose_the_garbage() {
        let tasks = |switch: Option<&str>, chosen: Option<&str>| {
            let mut object = ObjectMeta::default();
            for (key, value) in [
                (GARBAGE_ANNOTATION, switch),
                (GARBAGE_TASKS_ANNOTATION, chosen),
            ] {
                if let Some(value) = value {
                    meta::annotate(&mut object, key, value);
                }
            }
            garbage_tasks(&object)
        };
        assert_eq!(tasks(None, None), GARBAGE_TASKS);
        assert_eq!(tasks(Some("True\n"), Some("")), GARBAGE_TASKS);
        assert_eq!(
            tasks(None, Some("target-group, load-balancer")),
            GARBAGE_TASKS[..2]
        );
        assert!(tasks(Some("false"), Some("target-group")).is_empty());
        assert!(tasks(Some("no"), None).is_empty());
    }
}
