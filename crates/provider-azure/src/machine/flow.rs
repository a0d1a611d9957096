//! Steps that end early while Azure works, and the conditions that tell of them.

use std::time::Duration;

use capstan_api::types::V1Beta1Condition;
use capstan_arm::{Arm, Id, Resource, Seen, Step};
use capstan_reconcile::{Condition, Fault, Pass, Progress, Truth, Why};
use serde_json::Value;

/// Between an operation that ended at once and the read of its result.
const AT_ONCE: Duration = Duration::ZERO;

pub type Flow<T = ()> = Result<T, Stop>;

pub enum Stop {
    Later(Why, Duration),
    Fault(Fault),
}

impl From<Fault> for Stop {
    fn from(fault: Fault) -> Self {
        Self::Fault(fault)
    }
}

pub fn later(reason: &'static str, message: impl Into<String>, poll: Duration) -> Stop {
    Stop::Later(Why::new(reason, message), poll)
}

pub fn progress(flow: Flow) -> Result<Progress, Fault> {
    match flow {
        Ok(()) => Ok(Progress::Done),
        Err(Stop::Later(why, poll)) => Ok(Progress::Pending(why, poll)),
        Err(Stop::Fault(fault)) => Err(fault),
    }
}

/// When to look at what a call began.
pub fn pace(step: Step) -> Duration {
    match step {
        Step::Done => AT_ONCE,
        Step::Running(poll) => poll,
    }
}

/// Such as `networkInterfaces/web-nic`.
pub fn describe(id: &Id) -> String {
    let kind = id.kind();
    format!(
        "{}/{}",
        kind.rsplit('/').next().unwrap_or_default(),
        id.name()
    )
}

pub fn creating(id: &Id, poll: Duration) -> Stop {
    later(
        "Creating",
        format!("Azure is creating {}", describe(id)),
        poll,
    )
}

pub fn deleting(id: &Id, poll: Duration) -> Stop {
    later(
        "Deleting",
        format!("Azure is deleting {}", describe(id)),
        poll,
    )
}

/// Sets a condition by how a step went.
pub fn track<T>(pass: &Pass, name: &'static str, flow: Flow<T>) -> Flow<T> {
    let unmet =
        |why: &Why| Condition::new(name, Truth::False, why.reason.clone()).message(&why.message);
    match &flow {
        Ok(_) => pass.condition(holds(name)),
        Err(Stop::Later(why, _) | Stop::Fault(Fault::Waiting(why))) => pass.condition(unmet(why)),
        Err(Stop::Fault(Fault::Rejected(why))) => pass.condition(unmet(why).warning()),
        // Not reaching Azure says nothing about the resource.
        Err(Stop::Fault(_)) => {}
    }
    flow
}

pub fn holds(name: &'static str) -> Condition {
    Condition::new(name, Truth::True, "Ready")
}

pub fn is_true(conditions: &[V1Beta1Condition], name: &str) -> bool {
    conditions
        .iter()
        .any(|it| it.type_ == name && it.status == "True")
}

/// Makes a resource unless it is there, and asks again for one that failed or no longer `suits`.
pub async fn ensure(
    arm: &Arm,
    id: &Id,
    suits: impl Fn(&Resource) -> Result<bool, Fault>,
    body: &Value,
) -> Flow {
    let step = match arm.observe(id).await? {
        Seen::Busy(poll) => Step::Running(poll),
        Seen::Absent => arm.create(id, body).await?,
        Seen::Present(found) if suits(&found)? && !found.has_failed() => Step::Done,
        Seen::Present(found) => arm.replace(&found, body).await?,
    };
    match step {
        Step::Done => Ok(()),
        Step::Running(poll) => Err(creating(id, poll)),
    }
}

/// Removes a resource, if it is there and `is_ours`.
pub async fn remove(
    arm: &Arm,
    id: &Id,
    is_ours: impl Fn(&Resource) -> Result<bool, Fault>,
) -> Flow {
    let step = match arm.observe(id).await? {
        Seen::Busy(poll) => Step::Running(poll),
        Seen::Present(found) if is_ours(&found)? => arm.delete(id).await?,
        Seen::Present(_) | Seen::Absent => Step::Done,
    };
    match step {
        Step::Done => Ok(()),
        Step::Running(poll) => Err(deleting(id, poll)),
    }
}

/// A VM or scale set that is to go. Unlike `observe`, this waits for no creation or update, which
/// may never end.
pub async fn doomed(arm: &Arm, id: &Id) -> Flow<Option<Resource>> {
    let Some(found) = arm.get(id).await? else {
        return Ok(None);
    };
    // Tells of a deletion that failed, so that the next one is sent after a back-off.
    match arm.poll(id).await? {
        Step::Running(poll) if !found.is_busy() => Err(deleting(id, poll)),
        _ => Ok(Some(found)),
    }
}

/// Deletes what `doomed` found, and stops until it is gone.
pub async fn force_out(arm: &Arm, found: &Resource, poll: Duration) -> Flow {
    let poll = match is_leaving(found) {
        true => poll,
        false => pace(
            arm.delete_with(&found.id, &[("forceDeletion", "true")])
                .await?,
        ),
    };
    Err(deleting(&found.id, poll))
}

pub fn is_leaving(resource: &Resource) -> bool {
    resource.state().eq_ignore_ascii_case("Deleting")
}

/// A resource from the list that all objects share. Only what is missing or unsettled there costs
/// a call of its own.
pub async fn listed(arm: &Arm, scope: &Id, kind: &str, id: &Id) -> Result<Option<Resource>, Fault> {
    let all = arm.shared_list(scope, kind, &[]).await?;
    match all.iter().find(|it| it.id == *id) {
        Some(found) if !found.is_busy() && !found.has_failed() => Ok(Some(found.clone())),
        _ => arm.get(id).await,
    }
}
