//! The stages of a machine's start, and the condition that tells of each.

use capstan_docker_api::MachineStatus;
use capstan_reconcile::{Condition, Fault, Pass, Progress, Truth};

pub const CONTAINER_DELETED: &str = "ContainerDeleted";
pub const BOOTSTRAP_FAILED: &str = "Failed";

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Stage {
    Container,
    Boot,
    Images,
    Bootstrap,
    Node,
}

impl Stage {
    const ALL: [Self; 5] = [
        Self::Container,
        Self::Boot,
        Self::Images,
        Self::Bootstrap,
        Self::Node,
    ];

    /// The condition, its v1beta1 name, and its reason when true. All but the last are upstream's.
    fn names(self) -> (&'static str, Option<&'static str>, &'static str) {
        match self {
            Self::Container => (
                "ContainerProvisioned",
                Some("ContainerProvisioned"),
                "Provisioned",
            ),
            Self::Boot => ("CGroupsReady", None, "Ready"),
            Self::Images => ("PreLoadedImagesReady", None, "Ready"),
            Self::Bootstrap => (
                "BootstrapCompleted",
                Some("BootstrapExecSucceeded"),
                "Completed",
            ),
            Self::Node => ("NodeInitialized", None, "Initialized"),
        }
    }

    pub fn is_past(self, status: &MachineStatus) -> bool {
        status.conditions.is_true(self.names().0)
    }

    fn stopped_for(self, status: &MachineStatus, reason: &str) -> bool {
        status
            .conditions
            .get(self.names().0)
            .is_some_and(|condition| condition.reason == reason)
    }

    /// Sets the conditions of a pass that ended at this stage. Later stages keep theirs.
    pub fn report(self, pass: &Pass, status: &MachineStatus, outcome: &Result<Progress, Fault>) {
        let passed = |stage: Self| {
            let (name, legacy_name, reason) = stage.names();
            pass.condition(Condition::new(name, Truth::True, reason).legacy_name(legacy_name));
        };
        Self::ALL
            .into_iter()
            .filter(|stage| *stage < self)
            .for_each(passed);
        let (why, is_problem) = match outcome {
            Ok(Progress::Pending(why, _)) | Err(Fault::Waiting(why)) => (why, false),
            Ok(_) => return passed(self),
            Err(Fault::Rejected(why)) => (why, true),
            // Not reaching the engine undoes nothing that is known.
            Err(Fault::Transient(why)) if !self.is_past(status) && !has_failed(status) => {
                (why, true)
            }
            Err(_) => return,
        };
        let (name, legacy_name, _) = self.names();
        let stopped = Condition::new(name, Truth::False, why.reason.clone())
            .message(&why.message)
            .legacy_name(legacy_name);
        pass.condition(if is_problem {
            stopped.warning()
        } else {
            stopped
        });
    }
}

pub fn is_bootstrapped(status: &MachineStatus) -> bool {
    // All that the Go providers before v1.11 are sure to have written.
    let mut legacy = status.deprecated.v1beta1.conditions.iter();
    Stage::Bootstrap.is_past(status)
        || legacy
            .any(|it| Some(it.type_.as_str()) == Stage::Bootstrap.names().1 && it.status == "True")
}

pub fn has_failed(status: &MachineStatus) -> bool {
    Stage::Bootstrap.stopped_for(status, BOOTSTRAP_FAILED)
}

pub fn is_lost(status: &MachineStatus) -> bool {
    Stage::Container.stopped_for(status, CONTAINER_DELETED)
}
