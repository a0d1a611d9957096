//! Steps of one run that do not depend on each other.

use capstan_reconcile::{Fault, Progress};

/// Lets the other steps go on when one is refused, so that a wrong log group never costs a cluster
/// its kubeconfig.
pub struct Steps(Result<Progress, Fault>);

impl Default for Steps {
    fn default() -> Self {
        Self(Ok(Progress::Done))
    }
}

impl Steps {
    /// Fails at once with a fault that every further call would meet too.
    pub fn note(&mut self, outcome: Result<Progress, Fault>) -> Result<(), Fault> {
        if let Err(fault @ (Fault::Halted | Fault::Denied(_) | Fault::Throttled(_))) = outcome {
            return Err(fault);
        }
        if rank(&outcome) > rank(&self.0) {
            self.0 = outcome;
        }
        Ok(())
    }

    pub fn outcome(self) -> Result<Progress, Fault> {
        self.0
    }
}

/// The slowest retry wins, or a refused request would be sent at the pace of another step's poll.
fn rank(outcome: &Result<Progress, Fault>) -> u8 {
    match outcome {
        Ok(Progress::Done) => 0,
        Err(Fault::Waiting(_)) => 1,
        Ok(_) => 2,
        Err(Fault::Rejected(_)) => 4,
        Err(_) => 3,
    }
}
