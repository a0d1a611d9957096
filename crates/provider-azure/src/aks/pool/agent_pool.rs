//! What a MachinePool adds to the embedded ManagedClustersAgentPool.

use capstan_contract::MachinePool;
use capstan_contract::names::REPLICAS_MANAGED_BY_ANNOTATION;
use capstan_reconcile::Untyped;

use crate::aks::resources::Wanted;
use crate::aso::Metadata;

/// The name under which AKS's autoscaler manages a MachinePool's replicas.
pub const AKS: &str = "aks";

pub fn is_autoscaled(wanted: &Wanted) -> bool {
    wanted.spec("enableAutoScaling") == true
}

/// Whoever else has taken charge of the pool's size.
pub fn other_scaler(pool: &MachinePool) -> Option<&str> {
    pool.replicas_managed_by().filter(|scaler| *scaler != AKS)
}

pub fn complete(wanted: &mut Wanted, pool: &MachinePool, live: Option<&Untyped>) {
    let source = |field: &str| format!("{field} of MachinePool {}", pool.name());
    let version = pool.version.as_deref().unwrap_or_default();
    wanted.impose_version(
        "orchestratorVersion",
        version,
        &source("spec.template.spec.version"),
    );

    let (autoscaled, other) = (is_autoscaled(wanted), other_scaler(pool));
    if let Some(other) = other.filter(|_| autoscaled) {
        let annotation = source(&format!("the annotation {REPLICAS_MANAGED_BY_ANNOTATION}"));
        let problem = format!("is true, but {annotation} gives the size to {other:?}; remove one");
        wanted.object("enableAutoScaling", &problem);
    }
    // AKS needs a first size. After that, ASO would keep putting it back.
    let is_created = live.is_some_and(|live| {
        !live.json["status"]["count"].is_null() || live.json["spec"]["count"].is_null()
    });
    if (autoscaled || other.is_some()) && is_created {
        if wanted.spec("count").is_null() {
            wanted.unwanted.push("count");
        }
        return;
    }
    let Some(mut count) = pool.replicas.map(i64::from) else {
        return;
    };
    if autoscaled {
        let bound = |field| wanted.spec(field).as_i64();
        count = count.min(bound("maxCount").unwrap_or(count));
        count = count.max(bound("minCount").unwrap_or(count));
    }
    wanted.impose("count", count, &source("spec.replicas"));
}

#[cfg(test)]
mod tests {
    use capstan_api::Watched;
    use serde_json::{Value, json};

    use super::*;
    use crate::aso::AGENT_POOL;

    fn completed(spec: Value, scaler: Option<&str>, live: Option<Value>) -> Wanted {
        let annotations = scaler.map(|scaler| json!({REPLICAS_MANAGED_BY_ANNOTATION: scaler}));
        let pool = json!({"metadata": {"annotations": annotations}, "spec": {"replicas": 1}});
        let pool = MachinePool::decode("v1beta2", pool).unwrap();
        let live = live.map(|mut live| {
            live["metadata"] = json!({});
            Untyped::decode("", live).unwrap()
        });
        let mut wanted = Wanted::sample(&AGENT_POOL, spec);
        complete(&mut wanted, &pool, live.as_ref());
        wanted
    }

    #[test]
    fn an_autoscaled_pool_gets_only_a_first_size_within_its_bounds() {
        let spec = json!({"enableAutoScaling": true, "minCount": 2, "maxCount": 5});
        let count = |live| completed(spec.clone(), None, live).spec("count").as_i64();
        assert_eq!(count(None), Some(2));
        assert_eq!(count(Some(json!({"spec": {"count": 2}}))), Some(2));
        assert_eq!(
            count(Some(json!({"spec": {"count": 2}, "status": {"count": 4}}))),
            None
        );
        assert_eq!(count(Some(json!({"spec": {}}))), None, "after a move");
    }

    #[test]
    fn the_machine_pool_decides_again_once_autoscaling_is_off() {
        let live = json!({"status": {"count": 4}});
        assert_eq!(
            completed(json!({}), Some(AKS), Some(live.clone())).spec("count"),
            1
        );
        assert!(
            completed(json!({}), Some("other"), Some(live))
                .spec("count")
                .is_null()
        );
    }

    #[test]
    fn two_autoscalers_are_refused() {
        let wanted = completed(json!({"enableAutoScaling": true}), Some("other"), None);
        assert!(wanted.objection.unwrap().message.contains("\"other\""));
    }
}
