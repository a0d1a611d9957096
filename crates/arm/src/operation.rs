//! Long-running operations. Following one is what tells why it failed; safety never depends on it.

use std::collections::HashMap;
use std::time::Duration;

use azure_core::http::Method;
use capstan_door::Fault;
use parking_lot::Mutex;
use tokio::time::Instant;
use url::Url;

use crate::resource::is_failure;
use crate::wire::Reply;
use crate::{Arm, Id, faults};

const SHORTEST_WAIT: Duration = Duration::from_millis(250);
const LONGEST_WAIT: Duration = Duration::from_secs(120);
/// Where Azure suggests no wait, it grows from the shortest to this.
const LONGEST_GUESS: Duration = Duration::from_secs(15);
/// An operation that nobody has asked about for this long belonged to an object that is gone.
const ABANDONED: Duration = Duration::from_secs(2 * 3600);

/// How far a mutation has got.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Step {
    Done,
    /// Look again after this long.
    Running(Duration),
}

/// Where an operation reports.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Monitor {
    /// `Azure-AsyncOperation`: the body has a status.
    Status(Url),
    /// `Location`: 202 until it ends, and then the outcome.
    Location(Url),
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Operation {
    pub monitor: Monitor,
    pub method: Method,
    /// Of the request that began it.
    pub url: Url,
    /// Completes "cannot".
    pub doing: String,
}

/// A resource that is busy, with an operation of ours or otherwise.
struct Busy {
    operation: Option<Operation>,
    since: Instant,
    due: Instant,
}

#[derive(Default)]
pub(crate) struct Operations(Mutex<HashMap<Id, Busy>>);

impl Operation {
    /// A monitor on another host is not followed.
    pub fn begun(
        arm: &Arm,
        method: Method,
        url: Url,
        doing: String,
        reply: &Reply,
    ) -> Option<Self> {
        let link = |header| arm.own_link(reply.header(header)?);
        let status = link("azure-asyncoperation").map(Monitor::Status);
        let location = link("location").filter(|_| reply.status == 202);
        let monitor = status.or(location.map(Monitor::Location));
        Some(Self {
            monitor: monitor.filter(|_| reply.is_success())?,
            method,
            url,
            doing,
        })
    }
}

impl Operations {
    /// Returns how long to wait before asking about it.
    pub fn keep(&self, id: &Id, operation: Operation, reply: &Reply) -> Duration {
        self.note(id, Some(operation), reply.retry_after())
    }

    /// How long to wait for a resource that is busy for an unknown reason.
    pub fn wait_for(&self, id: &Id) -> Duration {
        self.note(id, None, None)
    }

    pub fn stop_waiting_for(&self, id: &Id) {
        let mut all = self.0.lock();
        if all.get(id).is_some_and(|it| it.operation.is_none()) {
            all.remove(id);
        }
    }

    pub fn end(&self, id: &Id) {
        self.0.lock().remove(id);
    }

    /// With the time left until it may be asked about.
    pub fn running(&self, id: &Id) -> Option<(Operation, Duration)> {
        let all = self.0.lock();
        let busy = all.get(id)?;
        Some((busy.operation.clone()?, busy.due - Instant::now()))
    }

    fn note(&self, id: &Id, operation: Option<Operation>, asked: Option<Duration>) -> Duration {
        let (mut all, now) = (self.0.lock(), Instant::now());
        all.retain(|_, busy| now - busy.due < ABANDONED);
        let busy = all.entry(id.clone()).or_insert(Busy {
            operation: None,
            since: now,
            due: now,
        });
        let guess = ((now - busy.since) / 2).min(LONGEST_GUESS);
        let wait = asked.unwrap_or(guess).clamp(SHORTEST_WAIT, LONGEST_WAIT);
        busy.due = now + wait;
        busy.operation = operation.or(busy.operation.take());
        wait
    }
}

impl Arm {
    /// Asks once about the operation that we began on a resource. It is `Done` if none is known. A
    /// failure is reported once.
    pub async fn poll(&self, id: &Id) -> Result<Step, Fault> {
        let operations = &self.shared.operations;
        let stored = self.touch(id);
        let mut operation = match (operations.running(id), stored) {
            (Some((_, left)), _) if !left.is_zero() => return Ok(Step::Running(left)),
            (Some((operation, _)), _) | (None, Some(operation)) => operation,
            (None, None) => return Ok(Step::Done),
        };
        // A resumed operation must outlast a fault of this poll.
        operations.note(id, Some(operation.clone()), Some(Duration::ZERO));
        let (Monitor::Status(url) | Monitor::Location(url)) = &operation.monitor;
        let request = self.prepare(Method::Get, url.clone()).await?;
        let sending = self.send(request, &operation.doing, |reply| {
            !matches!(reply.status, 401 | 429 | 502..=504)
        });
        let reply = self.shared.door.read("Poll", sending).await?;
        let Some(outcome) = outcome(&operation, &reply) else {
            let moved = reply.header("location").and_then(|it| self.own_link(it));
            if let (Monitor::Location(url), Some(moved)) = (&mut operation.monitor, moved) {
                *url = moved;
            }
            return Ok(Step::Running(operations.keep(id, operation, &reply)));
        };
        operations.end(id);
        self.outdate(id);
        outcome.map(|()| Step::Done)
    }
}

/// There is none yet while it runs. An operation that cannot be followed any more counts as ended,
/// which leaves the judgement to the resource's own state.
fn outcome(operation: &Operation, reply: &Reply) -> Option<Result<(), Fault>> {
    match operation.monitor {
        Monitor::Status(_) => {
            let report = reply.json();
            match report["status"].as_str().filter(|_| reply.is_success()) {
                Some(status) if is_failure(status) => {
                    Some(Err(faults::failure(&operation.doing, &report)))
                }
                Some(status) if !status.eq_ignore_ascii_case("Succeeded") => None,
                _ => Some(Ok(())),
            }
        }
        Monitor::Location(_) => match reply.status {
            202 => None,
            200..=299 | 404 => Some(Ok(())),
            403 if faults::code_of(reply) == "AuthorizationFailed" => Some(Ok(())),
            _ => Some(Err(faults::refusal(&operation.doing, reply))),
        },
    }
}
