//! Waiting for vCenter: briefly in place, and then on the property watch.

use std::sync::Arc;
use std::time::Duration;

use capstan_reconcile::{Fault, Mark, Progress, Waker, Why};
use capstan_vcenter::{Client, Outcome, Reference};

/// A task that ends within this time costs no status write.
const PATIENCE: Duration = Duration::from_secs(2);
/// The watch wakes a waiting object, so this only bounds the cost of a missed event.
const RECHECK: Duration = Duration::from_secs(300);

/// The reason and message of a condition while a task runs.
pub type Stage = (&'static str, &'static str);

pub const CLONING: Stage = ("WaitingForClone", "vCenter is cloning the VM");
pub const CONFIGURING: Stage = ("Configuring", "vCenter is reconfiguring the VM");
pub const POWERING_ON: Stage = ("PoweringOn", "vCenter is powering the VM on");
pub const DELETING: Stage = ("Deleting", "vCenter is removing the VM");
pub const ROUTINE_REASONS: [&str; 4] = [CLONING.0, CONFIGURING.0, POWERING_ON.0, DELETING.0];

/// Why a sequence of steps did not reach its end.
pub enum Stop {
    Pending(Why, Duration),
    Fault(Fault),
}

impl From<Fault> for Stop {
    fn from(fault: Fault) -> Self {
        Self::Fault(fault)
    }
}

impl Stop {
    /// For a change in something that is being followed.
    pub fn until_woken(reason: &'static str, message: impl Into<String>) -> Self {
        Self::Pending(Why::new(reason, message), RECHECK)
    }
}

pub fn progress(result: Result<(), Stop>) -> Result<Progress, Fault> {
    match result {
        Ok(()) => Ok(Progress::Done),
        Err(Stop::Pending(why, poll)) => Ok(Progress::Pending(why, poll)),
        Err(Stop::Fault(fault)) => Err(fault),
    }
}

/// One object's subscriptions to the watch.
pub struct Follower<'a> {
    client: &'a Client,
    pub name: String,
    waker: Waker,
}

impl<'a> Follower<'a> {
    pub fn new(client: &'a Client, mark: &Mark, waker: Waker) -> Self {
        let name = format!("{}/{}", mark.namespace, mark.name);
        Self {
            client,
            name,
            waker,
        }
    }

    pub fn follow(&self, object: &Reference) {
        let waker = self.waker.clone();
        self.client
            .follow(object, &self.name, Arc::new(move || waker.wake()));
    }

    /// Sees a task that was just started to its end. `slot` names it for as long as it runs.
    pub async fn finish(
        &self,
        task: Reference,
        slot: &mut String,
        stage: Stage,
    ) -> Result<(), Stop> {
        slot.clone_from(&task.id);
        let outcome = self.client.wait(&task, PATIENCE).await?;
        self.settle(&task, outcome, slot, stage)
    }

    /// As [`Self::finish`], for the task that an earlier run left in `slot`, if any.
    pub async fn resume(&self, slot: &mut String, stage: Stage) -> Result<(), Stop> {
        if slot.is_empty() {
            return Ok(());
        }
        let task = Reference::new("Task", slot);
        let outcome = self.client.outcome(&task).await?;
        self.settle(&task, outcome, slot, stage)
    }

    fn settle(
        &self,
        task: &Reference,
        outcome: Outcome,
        slot: &mut String,
        stage: Stage,
    ) -> Result<(), Stop> {
        if outcome == Outcome::Running {
            self.follow(task);
            return Err(Stop::until_woken(stage.0, stage.1));
        }
        self.client.unfollow(task, &self.name);
        slot.clear();
        match outcome {
            // The next look tells whether that VM is ours or a stranger's.
            Outcome::Failed(Fault::Rejected(why)) if why.reason == "DuplicateName" => {
                Err(Fault::Transient(why).into())
            }
            Outcome::Failed(fault) => Err(fault.into()),
            _ => Ok(()),
        }
    }
}
