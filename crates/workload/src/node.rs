use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};

/// The parts of a Node that a provider reads or sets.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Node {
    pub name: String,
    pub uid: String,
    pub resource_version: String,
    pub provider_id: Option<String>,
    pub labels: BTreeMap<String, String>,
    pub annotations: BTreeMap<String, String>,
    pub taints: Vec<Taint>,
    pub addresses: Vec<Address>,
    pub ready: bool,
    pub kubelet_version: String,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Taint {
    pub key: String,
    #[serde(skip_serializing_if = "String::is_empty")]
    pub value: String,
    pub effect: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub time_added: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Address {
    /// Such as `InternalIP` or `Hostname`.
    #[serde(rename = "type")]
    pub kind: String,
    pub address: String,
}

/// A Node as the API server sends it.
#[derive(Deserialize)]
pub(crate) struct Wire {
    metadata: Metadata,
    #[serde(default)]
    spec: Spec,
    #[serde(default)]
    status: Status,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Metadata {
    name: String,
    uid: String,
    resource_version: String,
    labels: BTreeMap<String, String>,
    annotations: BTreeMap<String, String>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Spec {
    #[serde(rename = "providerID")]
    provider_id: Option<String>,
    taints: Vec<Taint>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Status {
    addresses: Vec<Address>,
    conditions: Vec<Condition>,
    node_info: NodeInfo,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct NodeInfo {
    kubelet_version: String,
}

#[derive(Deserialize)]
struct Condition {
    r#type: String,
    status: String,
}

impl From<Wire> for Node {
    fn from(
        Wire {
            metadata,
            spec,
            status,
        }: Wire,
    ) -> Self {
        Self {
            name: metadata.name,
            uid: metadata.uid,
            resource_version: metadata.resource_version,
            provider_id: spec.provider_id.filter(|id| !id.is_empty()),
            labels: metadata.labels,
            annotations: metadata.annotations,
            taints: spec.taints,
            addresses: status.addresses,
            kubelet_version: status.node_info.kubelet_version,
            ready: status
                .conditions
                .iter()
                .any(|c| c.r#type == "Ready" && c.status == "True"),
        }
    }
}

impl Node {
    /// A merge patch for the status subresource, if `wanted` differs there.
    pub(crate) fn status_patch(&self, wanted: &Self) -> Option<Value> {
        (self.addresses != wanted.addresses)
            .then(|| json!({"status": {"addresses": wanted.addresses}}))
    }

    /// A merge patch for the Node itself, if `wanted` differs there.
    pub(crate) fn patch(&self, wanted: &Self) -> Option<Value> {
        let mut patch = Value::Null;
        if self.labels != wanted.labels {
            patch["metadata"]["labels"] = difference(&self.labels, &wanted.labels);
        }
        if self.annotations != wanted.annotations {
            patch["metadata"]["annotations"] = difference(&self.annotations, &wanted.annotations);
        }
        if self.provider_id != wanted.provider_id {
            patch["spec"]["providerID"] = json!(wanted.provider_id);
        }
        if self.taints != wanted.taints {
            patch["spec"]["taints"] = json!(wanted.taints);
        }
        Some(patch).filter(Value::is_object)
    }
}

fn difference(old: &BTreeMap<String, String>, new: &BTreeMap<String, String>) -> Value {
    let changed = old
        .keys()
        .chain(new.keys())
        .filter(|key| old.get(*key) != new.get(*key));
    changed
        .map(|key| (key.clone(), json!(new.get(key))))
        .collect::<Map<_, _>>()
        .into()
}
