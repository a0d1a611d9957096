//! What we know of ASO's objects, which is the same at every version.

pub mod policy;

use std::sync::Arc;

use capstan_api::{Kind, ObjectMeta, Watched, meta};
use capstan_reconcile::annotations::{ORPHAN, PROTECT};
use capstan_reconcile::{Fault, KindName, Reader, Untyped, Why};
use k8s_openapi::apimachinery::pkg::apis::meta::v1::OwnerReference;
use serde_json::{Value, json};

pub const RECONCILE_POLICY: &str = "serviceoperator.azure.com/reconcile-policy";
pub const CREDENTIAL_FROM: &str = "serviceoperator.azure.com/credential-from";
pub const SKIP: &str = "skip";
/// The user's consent to an existing object becoming part of a cluster.
pub const ADOPT: &str = "sigs.k8s.io/cluster-api-provider-azure-adopt";

const CONTAINER_SERVICE: &str = "containerservice.azure.com";
/// Any served version will do, and is used once ASO has retired this one.
const VERSIONS: &[&str] = &["v1api20240901", "*"];

pub const MANAGED_CLUSTER: Kind = Kind::namespaced(
    CONTAINER_SERVICE,
    "ManagedCluster",
    "managedclusters",
    VERSIONS,
);
pub const AGENT_POOL: Kind = Kind::namespaced(
    CONTAINER_SERVICE,
    "ManagedClustersAgentPool",
    "managedclustersagentpools",
    VERSIONS,
);
pub const RESOURCE_GROUP: Kind = Kind::namespaced(
    "resources.azure.com",
    "ResourceGroup",
    "resourcegroups",
    &["v1api20200601", "*"],
);

/// The kinds that upstream's role covers.
pub const GRANTS: &[(&str, &[&str])] = &[
    (
        CONTAINER_SERVICE,
        &[
            "fleetsmembers",
            "maintenanceconfigurations",
            "managedclusters",
            "managedclustersagentpools",
        ],
    ),
    ("kubernetesconfiguration.azure.com", &["extensions"]),
    (
        "network.azure.com",
        &[
            "bastionhosts",
            "natgateways",
            "privateendpoints",
            "virtualnetworks",
            "virtualnetworkssubnets",
        ],
    ),
    ("resources.azure.com", &["resourcegroups"]),
];

/// The namespace's objects of one of the kinds above. There are none without its CRD.
pub async fn all(reader: &Reader, kind: &Kind) -> Result<Vec<Arc<Untyped>>, Fault> {
    let name = kind_name(&kind.api_version(kind.preferred_version()), kind.kind())?;
    reader.surviving_untyped(&name).await
}

pub async fn find(reader: &Reader, kind: &Kind, name: &str) -> Result<Option<Arc<Untyped>>, Fault> {
    let all = all(reader, kind).await?;
    Ok(all.into_iter().find(|object| object.name() == name))
}

pub fn kind_name(api_version: &str, kind: &str) -> Result<KindName, Fault> {
    KindName::new(api_version, kind).ok_or_else(|| {
        let message = format!("{api_version:?} and {kind:?} do not name a kind");
        Fault::rejected("InvalidResource", message)
    })
}

pub fn is_kind(name: &KindName, kind: &Kind) -> bool {
    name.group == kind.group() && name.kind == kind.kind()
}

pub fn refers_to(reference: &OwnerReference, kind: &Kind) -> bool {
    let group = reference
        .api_version
        .split_once('/')
        .map(|(group, _)| group);
    reference.kind == kind.kind() && group == Some(kind.group())
}

/// The string at a JSON pointer, unless it is missing or empty.
pub fn text<'a>(json: &'a Value, pointer: &str) -> Option<&'a str> {
    let text = json.pointer(pointer).and_then(Value::as_str);
    text.filter(|text| !text.is_empty())
}

/// Questions about any object's metadata.
pub trait Metadata {
    fn metadata(&self) -> &ObjectMeta;

    fn name(&self) -> &str {
        meta::name(self.metadata())
    }

    fn namespace(&self) -> &str {
        self.metadata().namespace.as_deref().unwrap_or_default()
    }

    fn annotation(&self, name: &str) -> Option<&str> {
        meta::annotation(self.metadata(), name)
    }

    fn label(&self, name: &str) -> Option<&str> {
        meta::label(self.metadata(), name)
    }

    fn is_deleting(&self) -> bool {
        meta::is_deleting(self.metadata())
    }

    fn has_finalizer(&self, finalizer: &str) -> bool {
        meta::has_finalizer(self.metadata(), finalizer)
    }

    fn owners(&self) -> &[OwnerReference] {
        let owners = self.metadata().owner_references.as_deref();
        owners.unwrap_or_default()
    }

    fn controller(&self) -> Option<&OwnerReference> {
        self.owners().iter().find(|it| it.controller == Some(true))
    }

    /// The name of the object's controller, if that is of this kind.
    fn controlled_by(&self, kind: &Kind) -> Option<&str> {
        let controller = self.controller().filter(|it| refers_to(it, kind))?;
        Some(&controller.name)
    }

    /// By its own annotation. A doubtful value protects, as in the driver.
    fn is_protected(&self) -> bool {
        let value = self.annotation(PROTECT);
        value.is_some_and(|value| !value.trim().eq_ignore_ascii_case("false"))
    }

    fn is_orphaned(&self) -> bool {
        let value = self.annotation(ORPHAN);
        value.is_some_and(|value| value.trim().eq_ignore_ascii_case("true"))
    }

    fn asks_for_adoption(&self) -> bool {
        let value = self.annotation(ADOPT);
        value.is_some_and(|value| value.trim().eq_ignore_ascii_case("true"))
    }
}

impl<T: Watched> Metadata for T {
    fn metadata(&self) -> &ObjectMeta {
        self.meta()
    }
}

/// The object's owner references, with `controller` in place of any other controller.
pub fn with_controller(object: &ObjectMeta, controller: &Value) -> Value {
    let owners = object.owner_references.iter().flatten();
    let others = owners.filter(|it| it.controller != Some(true));
    others
        .map(|it| json!(it))
        .chain([controller.clone()])
        .collect()
}

/// The ASO object under which this one lies in Azure.
pub fn parent_name(json: &Value) -> Option<&str> {
    text(json, "/spec/owner/name")
}

/// Whether an object names the resource group as its owner, by name or by ARM id.
pub fn lies_in(object: &Untyped, group: &Untyped) -> bool {
    let Some(id) = text(&object.json, "/spec/owner/armId") else {
        return parent_name(&object.json) == Some(group.name());
    };
    let id = id.trim_end_matches('/');
    match text(&group.json, "/status/id") {
        Some(known) => id.eq_ignore_ascii_case(known),
        None => (id.rsplit('/').next())
            .is_some_and(|it| it.eq_ignore_ascii_case(azure_name(&group.json))),
    }
}

pub fn azure_name(json: &Value) -> &str {
    let name = text(json, "/spec/azureName").or(text(json, "/metadata/name"));
    name.unwrap_or_default()
}

/// Why ASO has not brought Azure to the object's current spec, if it has not.
pub fn unreadiness(object: &Untyped) -> Option<Why> {
    let what = describe(object);
    let conditions = object.json["status"]["conditions"].as_array();
    let ready = conditions
        .into_iter()
        .flatten()
        .find(|it| it["type"] == "Ready");
    let Some(ready) = ready else {
        let message = format!("Azure Service Operator has not reported on {what} yet");
        return Some(Why::new("WaitingForASO", message));
    };
    let observed = ready["observedGeneration"].as_i64().unwrap_or_default();
    let is_current = observed >= object.metadata.generation.unwrap_or_default();
    let reason = text(ready, "/reason").unwrap_or("no reason given");
    let said = text(ready, "/message").unwrap_or_default();
    match text(ready, "/severity").filter(|_| is_current) {
        // ASO has given up, so its message stays as it is. While it retries, request ids change.
        Some("Error") => Some(Why::new(
            "ResourceFailed",
            format!("{what} has failed ({reason}): {said}"),
        )),
        Some("Warning") if reason != "WaitingForOwner" => Some(Why::new(
            "ResourceRetrying",
            format!("{what} is being retried ({reason}); see its Ready condition"),
        )),
        Some("Warning") => Some(Why::new(
            "WaitingForASO",
            format!("{what} waits for the object that its spec.owner names"),
        )),
        _ if object.is_deleting() => Some(Why::new(
            "ResourceDeleting",
            format!("Azure Service Operator is deleting {what}"),
        )),
        _ if is_current && ready["status"] == "True" => None,
        _ => Some(Why::new(
            "WaitingForASO",
            format!("Azure Service Operator is working on {what}"),
        )),
    }
}

pub fn describe(object: &Untyped) -> String {
    let kind = text(&object.json, "/kind").unwrap_or_default();
    format!("{kind} {}", object.name())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn judged(condition: Value) -> Option<Why> {
        let json = json!({
            "kind": "ResourceGroup",
            "metadata": {"name": "a", "generation": 2},
            "status": {"conditions": [condition]},
        });
        unreadiness(&Untyped::decode("", json).unwrap())
    }

    #[test]
    fn only_the_current_generation_counts() {
        let ready = |at| json!({"type": "Ready", "status": "True", "observedGeneration": at});
        assert_eq!(judged(ready(2)), None);
        assert_eq!(judged(ready(1)).unwrap().reason, "WaitingForASO");
    }

    #[test]
    fn a_message_is_quoted_only_once_aso_has_given_up() {
        let failing = |severity| {
            let condition = json!({
                "type": "Ready", "status": "False", "observedGeneration": 2,
                "severity": severity, "reason": "Quota", "message": "request 17",
            });
            judged(condition).unwrap().message
        };
        assert!(failing("Error").contains("request 17"));
        assert!(!failing("Warning").contains("request 17"));
    }
}
