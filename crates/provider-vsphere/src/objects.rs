//! Small questions about Kubernetes objects, and links between them.

use std::collections::BTreeMap;
use std::sync::Arc;

use capstan_api::{ObjectMeta, Watched};
use capstan_contract::Cluster;
use capstan_reconcile::{Condition, Fault, Pass, Reader, Truth, Why, Writer};
use capstan_vsphere_api::{Conditions, VSphereCluster};
use serde_json::{Value, json};

pub fn name(object: &ObjectMeta) -> &str {
    object.name.as_deref().unwrap_or_default()
}

pub fn label<'a>(object: &'a ObjectMeta, name: &str) -> Option<&'a str> {
    Some(object.labels.as_ref()?.get(name)?)
}

pub fn labels(object: &ObjectMeta) -> &BTreeMap<String, String> {
    static NONE: BTreeMap<String, String> = BTreeMap::new();
    object.labels.as_ref().unwrap_or(&NONE)
}

pub fn is_deleting(object: &ObjectMeta) -> bool {
    object.deletion_timestamp.is_some()
}

/// The VSphereCluster that a Cluster refers to, or a wait for it.
pub fn infrastructure(reader: &Reader, cluster: &Cluster) -> Result<Arc<VSphereCluster>, Fault> {
    match &cluster.infrastructure {
        Some(to) if to.is(&VSphereCluster::KIND) => reader.require(&to.name),
        _ => Err(Fault::waiting(
            "WaitingForClusterInfrastructureReady",
            format!(
                "the infrastructureRef of Cluster {} does not name a VSphereCluster",
                name(&cluster.metadata)
            ),
        )),
    }
}

pub fn owner_reference<O: Watched>(writer: &Writer, owner: &O) -> Result<Value, Fault> {
    Ok(json!({
        "apiVersion": O::KIND.api_version(&writer.version::<O>()?),
        "kind": O::KIND.kind(),
        "name": owner.meta().name,
        "uid": owner.meta().uid,
    }))
}

/// What [`own`] needs: an API server may let only those who can delete an object change its owners.
pub const OWNING: &[&str] = &["patch", "delete"];

/// Makes `owner` one of an object's owners, so that it is moved and collected with them.
pub async fn own<T: Watched, O: Watched>(
    writer: &Writer,
    object: &ObjectMeta,
    owner: &O,
) -> Result<(), Fault> {
    let owners = || object.owner_references.iter().flatten();
    if is_deleting(object) || owners().any(|it| Some(&it.uid) == owner.meta().uid.as_ref()) {
        return Ok(());
    }
    // A restore leaves a reference to the same name under an old UID.
    let others = owners().filter(|it| it.kind != O::KIND.kind() || it.name != name(owner.meta()));
    let mut owners: Vec<_> = others.map(|it| json!(it)).collect();
    owners.push(owner_reference(writer, owner)?);
    let patch = json!({"metadata": {"ownerReferences": owners}});
    writer.patch::<T>(object, patch).await
}

/// A condition that is true, or false for the cause given.
pub fn verdict(name: &'static str, reason: &'static str, problem: Option<Why>) -> Condition {
    match problem {
        None => Condition::new(name, Truth::True, reason),
        Some(why) => Condition::new(name, Truth::False, why.reason)
            .message(why.message)
            .warning(),
    }
}

/// Sets a condition that most objects never need: it appears with the first problem.
pub fn caveat(pass: &Pass, existing: &Conditions, name: &'static str, problem: Option<Why>) {
    if problem.is_some() || existing.get(name).is_some() {
        pass.condition(verdict(name, name, problem).legacy_name(None));
    }
}
