//! Machine pools and Fargate profiles.

mod eks_part;
mod fargate;
mod group;
mod hooks;
mod managed;
mod members;
pub mod replicas;
mod subnets;
mod tags;
mod template;

use std::time::Duration;

use capstan_manager::Config;
use capstan_reconcile::{Condition, Controllers, Fault, Pass, Truth};

use crate::options::{
    EKS, EKS_ADD_ROLES, EKS_FARGATE, EKS_IAM, MACHINE_POOL, POOL_MACHINES, WAIT_INFRA_PERIOD,
};

pub fn register(config: &Config, mut controllers: Controllers) -> Controllers {
    let pace = Pace(config.duration(WAIT_INFRA_PERIOD));
    let makes_roles = config.enabled(EKS_IAM);
    if config.enabled(MACHINE_POOL) {
        let has_machines = config.enabled(POOL_MACHINES);
        controllers = controllers.infrastructure(group::Groups { pace, has_machines });
    }
    if config.enabled(EKS) && config.enabled(MACHINE_POOL) {
        controllers = controllers.infrastructure(managed::NodeGroups {
            pace,
            makes_roles,
            adds_policies: config.enabled(EKS_ADD_ROLES),
        });
    }
    if config.enabled(EKS) && config.enabled(EKS_FARGATE) {
        controllers = controllers.infrastructure(fargate::Profiles { pace, makes_roles });
    }
    controllers
}

/// How often AWS is asked, from `--wait-infra-period`.
#[derive(Clone, Copy)]
struct Pace(Duration);

impl Pace {
    /// While AWS is working on something.
    fn busy(self) -> Duration {
        self.0.min(Duration::from_secs(15))
    }

    /// AWS replaces instances unasked, and no watch tells of it.
    fn idle(self, is_autoscaled: bool) -> Duration {
        self.0.saturating_mul(if is_autoscaled { 1 } else { 3 })
    }
}

/// Sets one of the Go provider's conditions from the outcome of its step.
fn report<T>(pass: &Pass, name: &'static str, outcome: Result<T, Fault>) -> Result<T, Fault> {
    match &outcome {
        Ok(_) => pass.condition(Condition::new(name, Truth::True, "Ready")),
        Err(Fault::Halted | Fault::Throttled(_)) => {}
        Err(fault) => {
            let why = fault.why();
            let condition = Condition::new(name, Truth::False, why.reason).message(why.message);
            pass.condition(condition.warning());
        }
    }
    outcome
}

/// For an object with no record, whose cluster's region and identity went with the cluster.
fn unrecoverable(resource: &str) -> Fault {
    let message = format!(
        "this object has no record and its cluster is gone, so {resource} cannot be found; remove \
         it by hand if it is still there, and annotate this object with capstan.dev/orphan=true"
    );
    Fault::waiting("RecordUnrecoverable", message)
}

/// `None` for a duration that is not set.
fn seconds(field: &str, duration: &str) -> Result<Option<i32>, Fault> {
    if duration.is_empty() {
        return Ok(None);
    }
    let time = capstan_api::duration::parse(duration)
        .map_err(|error| Fault::rejected("InvalidSpec", format!("{field}: {error}")))?;
    Ok(Some(time.as_secs().try_into().unwrap_or(i32::MAX)))
}
