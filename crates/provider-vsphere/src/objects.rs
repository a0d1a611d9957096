//! Small questions about Kubernetes objects, and their conditions.

use std::collections::BTreeMap;
use std::sync::Arc;

pub use capstan_api::meta::{is_deleting, label, name};
use capstan_api::{ObjectMeta, Watched};
use capstan_contract::Cluster;
use capstan_reconcile::{Condition, Fault, Pass, Reader, Truth, Why};
use capstan_vsphere_api::{Conditions, VSphereCluster};

pub fn labels(object: &ObjectMeta) -> &BTreeMap<String, String> {
    static NONE: BTreeMap<String, String> = BTreeMap::new();
    object.labels.as_ref().unwrap_or(&NONE)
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

/// What [`Writer::own`](capstan_reconcile::Writer::own) needs.
pub const OWNING: &[&str] = &["patch", "delete"];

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
