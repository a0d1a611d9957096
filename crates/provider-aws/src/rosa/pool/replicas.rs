//! Who decides a pool's size, and keeping the MachinePool in step when it does not.

use capstan_aws_api::RosaMachinePoolSpec;
use capstan_contract::MachinePool;
use capstan_contract::names::REPLICAS_MANAGED_BY_ANNOTATION;
use capstan_ocm::NodePool;
use capstan_reconcile::{Fault, Writer};
use serde::Serialize;
use serde_json::{Value, json};

const MANAGED_BY_ROSA: &str = "rosa";

/// The MachinePool's count is here only where it decides, so that copying OCM's wakes nothing.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub enum Sizing {
    Fixed(i32),
    Autoscaled {
        min: i64,
        max: i64,
    },
    /// Something else scales the pool through OCM.
    External,
}

impl Sizing {
    pub fn of(spec: &RosaMachinePoolSpec, owner: &MachinePool) -> Self {
        match (&spec.autoscaling, owner.replicas_managed_by()) {
            (Some(limits), _) => Self::Autoscaled {
                min: limits.min_replicas,
                max: limits.max_replicas,
            },
            (None, None | Some(MANAGED_BY_ROSA)) => Self::Fixed(owner.replicas.unwrap_or(1)),
            (None, Some(_)) => Self::External,
        }
    }

    pub fn request(self) -> Value {
        match self {
            Self::Fixed(count) => json!({"replicas": count}),
            Self::Autoscaled { min, max } => {
                json!({"autoscaling": {"min_replica": min, "max_replica": max}})
            }
            Self::External => json!({}),
        }
    }

    /// Tells Cluster API whether the count is its own, and what it is if not.
    pub async fn reflect(
        self,
        writer: &Writer,
        owner: &MachinePool,
        pool: &NodePool,
    ) -> Result<(), Fault> {
        let annotate = |value: Option<&str>| json!({"metadata": {"annotations": {REPLICAS_MANAGED_BY_ANNOTATION: value}}});
        let mut patch = match (self, owner.replicas_managed_by()) {
            (Self::Autoscaled { .. }, None) => annotate(Some(MANAGED_BY_ROSA)),
            (Self::Fixed(_), Some(_)) => annotate(None),
            _ => Value::Null,
        };
        if !matches!(self, Self::Fixed(_)) && owner.replicas != Some(size(pool)) {
            patch["spec"]["replicas"] = size(pool).into();
        }
        if patch.is_null() {
            return Ok(());
        }
        writer.patch::<MachinePool>(&owner.metadata, patch).await
    }
}

/// The size that the pool is meant to have. It stays when autoscaling is turned off, so it is never
/// the passing count of a pool that is still starting.
pub fn size(pool: &NodePool) -> i32 {
    match pool.autoscaling {
        Some(limits) => pool
            .status
            .current_replicas
            .min(limits.max_replica)
            .max(limits.min_replica),
        None => pool.replicas.unwrap_or_default(),
    }
}
