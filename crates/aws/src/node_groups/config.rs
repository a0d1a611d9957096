//! What can be changed on a node group without replacing its nodes.

use std::collections::BTreeSet;

use aws_sdk_eks::types as sdk;

use super::{mapped, ordered};
use crate::calls::{Call, EKS};
use crate::{Aws, Reply, Tags, given, listed, text, word};

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct NodeConfig {
    pub labels: Tags,
    pub taints: BTreeSet<NodeTaint>,
    pub sizes: NodeSizes,
    pub unavailable: Unavailable,
    pub repair: bool,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct NodeTaint {
    pub key: String,
    pub value: String,
    /// Such as `NO_SCHEDULE`.
    pub effect: String,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct NodeSizes {
    pub min: i32,
    pub max: i32,
    pub desired: i32,
}

/// How many nodes are replaced at once.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Unavailable {
    Count(i32),
    Percentage(i32),
}

impl Default for Unavailable {
    fn default() -> Self {
        Self::Count(1)
    }
}

impl Aws {
    /// Sends what differs, so that a size that an autoscaler has just set is not set back.
    pub fn configure_node_group<'a>(
        &'a self,
        cluster: &'a str,
        name: &'a str,
        found: &NodeConfig,
        wanted: &NodeConfig,
    ) -> Reply<'a, ()> {
        let differs = |of: fn(&NodeSizes) -> i32| {
            Some(of(&wanted.sizes)).filter(|size| *size != of(&found.sizes))
        };
        let sizes = sdk::NodegroupScalingConfig::builder()
            .set_min_size(differs(|it| it.min))
            .set_max_size(differs(|it| it.max))
            .set_desired_size(differs(|it| it.desired));
        let unavailable = Some(wanted.unavailable).filter(|it| *it != found.unavailable);
        let request = (self.clients.eks.update_nodegroup_config())
            .cluster_name(cluster)
            .nodegroup_name(name)
            .set_labels(label_changes(&found.labels, &wanted.labels))
            .set_taints(taint_changes(&found.taints, &wanted.taints))
            .set_scaling_config((wanted.sizes != found.sizes).then(|| sizes.build()))
            .set_update_config(unavailable.map(Unavailable::request))
            .set_node_repair_config((wanted.repair != found.repair).then(|| repair(wanted.repair)));
        let call = Call::new(EKS, "UpdateNodegroupConfig", request.send());
        Box::pin(self.update(super::groups::target(name), call))
    }
}

impl NodeConfig {
    pub(super) fn read(group: &sdk::Nodegroup) -> Self {
        let taints = group.taints().iter().map(|taint| NodeTaint {
            key: text(taint.key()),
            value: text(taint.value()),
            effect: word(taint.effect()),
        });
        let sizes = group.scaling_config().map(|it| NodeSizes {
            min: it.min_size().unwrap_or_default(),
            max: it.max_size().unwrap_or_default(),
            desired: it.desired_size().unwrap_or_default(),
        });
        let unavailable = group.update_config().and_then(|it| {
            let percentage = it.max_unavailable_percentage().map(Unavailable::Percentage);
            percentage.or(it.max_unavailable().map(Unavailable::Count))
        });
        Self {
            labels: ordered(group.labels()),
            taints: taints.collect(),
            sizes: sizes.unwrap_or_default(),
            unavailable: unavailable.unwrap_or_default(),
            repair: group.node_repair_config().and_then(|it| it.enabled()) == Some(true),
        }
    }
}

impl NodeTaint {
    pub(super) fn request(&self) -> sdk::Taint {
        sdk::Taint::builder()
            .key(&self.key)
            .set_value(given(&self.value))
            .set_effect(given(&self.effect))
            .build()
    }
}

impl NodeSizes {
    pub(super) fn request(self) -> sdk::NodegroupScalingConfig {
        sdk::NodegroupScalingConfig::builder()
            .min_size(self.min)
            .max_size(self.max)
            .desired_size(self.desired)
            .build()
    }
}

impl Unavailable {
    pub(super) fn request(self) -> sdk::NodegroupUpdateConfig {
        let request = sdk::NodegroupUpdateConfig::builder();
        match self {
            Self::Count(count) => request.max_unavailable(count).build(),
            Self::Percentage(share) => request.max_unavailable_percentage(share).build(),
        }
    }
}

pub(super) fn repair(enabled: bool) -> sdk::NodeRepairConfig {
    sdk::NodeRepairConfig::builder().enabled(enabled).build()
}

fn label_changes(found: &Tags, wanted: &Tags) -> Option<sdk::UpdateLabelsPayload> {
    let mut set = wanted.clone();
    set.retain(|key, value| found.get(key) != Some(value));
    let removed = found.keys().filter(|key| !wanted.contains_key(*key));
    let changes = sdk::UpdateLabelsPayload::builder()
        .set_add_or_update_labels(mapped(&set))
        .set_remove_labels(listed(removed.cloned()));
    (found != wanted).then(|| changes.build())
}

/// A taint is known by its key and effect, and EKS refuses one that is both set and removed.
fn taint_changes(
    found: &BTreeSet<NodeTaint>,
    wanted: &BTreeSet<NodeTaint>,
) -> Option<sdk::UpdateTaintsPayload> {
    let stays = |old: &NodeTaint| {
        let mut wanted = wanted.iter();
        wanted.any(|new| new.key == old.key && new.effect == old.effect)
    };
    let removed = found.iter().filter(|old| !stays(old));
    let changes = sdk::UpdateTaintsPayload::builder()
        .set_add_or_update_taints(listed(wanted.difference(found).map(NodeTaint::request)))
        .set_remove_taints(listed(removed.map(NodeTaint::request)));
    (found != wanted).then(|| changes.build())
}
