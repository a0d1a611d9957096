//! The ways in which a run ends: what each stores, and when the object is looked at again.

use std::time::Duration;

use capstan_contract::Truth;
use capstan_contract::names::BLOCK_MOVE_ANNOTATION;
use capstan_door::{Fault, Why};
use kube_runtime::events::EventType;
use serde_json::json;
use tokio::time::Instant;

use super::attempt::contain;
use super::conditions::READY;
use super::{Outcome, Run, Settled};
use crate::annotations::{BACKOFF, FaultClass, StoredRecord};
use crate::backoff::Hold;
use crate::queue::Priority;
use crate::rehearsal::Ending;
use crate::standing::PAUSED;
use crate::steps::Steps;
use crate::subject::Edits;
use crate::{Pass, Progress, clock, events};

const SHORTEST_POLL: Duration = Duration::from_millis(250);
/// Most first waits are for an owner reference that follows at once, and are not worth a write.
const FIRST_WAIT_IS_SILENT: Duration = Duration::from_secs(2);

impl<S: Steps> Run<'_, S> {
    /// Stores a step that did not fail. `unfinished` says what is still to come.
    pub(super) async fn advance(
        &mut self,
        unfinished: Option<Why>,
        mut edits: Edits,
    ) -> Result<(), Fault> {
        edits.annotations.push((BACKOFF, None));
        self.memory.last_warning = None;
        match unfinished {
            Some(why) => {
                self.memory.retry.progressed();
                self.describe(&mut edits, Some((&why, None)));
                self.note_wait(Some(why)).await;
            }
            None => {
                self.memory.retry.reset();
                edits.provisioned = true;
                self.describe(&mut edits, None);
                self.note_wait(None).await;
            }
        }
        self.commit(&edits).await
    }

    pub(super) fn next_look(&self, poll: Option<Duration>) -> (Duration, Priority) {
        let period = self.context.shared.options.sync_period;
        match poll {
            Some(poll) if poll < period => (poll.max(SHORTEST_POLL), Priority::Change),
            // Spread out, so that objects made together do not resync together for ever.
            _ => {
                let spread = period.mul_f64(1.0 - fastrand::f64() / 10.0);
                (spread.max(SHORTEST_POLL), Priority::Routine)
            }
        }
    }

    pub(super) fn settle(&mut self, settled: Settled) -> Outcome {
        let timer = (settled.due - Instant::now(), settled.priority);
        let result = match settled.priority {
            Priority::Change => "requeue_after",
            Priority::Routine => "success",
        };
        self.memory.settled = Some(settled);
        Outcome {
            timer: Some(timer),
            result,
        }
    }

    pub(super) async fn fail(
        &mut self,
        fault: &Fault,
        fingerprint: &str,
        edits: Edits,
    ) -> Result<Outcome, Fault> {
        let now = clock::now();
        let hold = self.memory.retry.failed(fault, fingerprint, now).clone();
        let (why, class) = (fault.why(), hold.stored.class);
        let retry_in = clock::between(now, hold.due);
        tracing::warn!(class = class.as_str(), reason = %why.reason, ?retry_in, "Reconcile failed: {why}");
        self.context.end_rehearsal(Ending::Failing(why.clone()));
        // Stored first: a kill after the attempt and before this write costs one more attempt.
        let outcome = self.back_off(&hold, edits, "error").await;
        let is_refusal = matches!(class, FaultClass::Rejected | FaultClass::Denied);
        let previous = self.memory.last_warning.replace(why.message.clone());
        if is_refusal || previous.as_ref() != Some(&why.message) {
            events::publish(self.context, &self.reader.object, EventType::Warning, &why).await;
        }
        outcome
    }

    /// Makes the object show its back-off, which writes nothing if it already does.
    pub(super) async fn back_off(
        &mut self,
        hold: &Hold,
        mut edits: Edits,
        result: &'static str,
    ) -> Result<Outcome, Fault> {
        let class = hold.stored.class;
        let forgotten = Why::new(
            "BackingOff",
            format!(
                "the last attempt failed ({}); see the object's Events",
                class.as_str()
            ),
        );
        // A restart forgets the cause, but the condition usually still has it.
        let contract = self.context.controller().declaration.contract;
        let told = [Truth::False, Truth::Unknown]
            .into_iter()
            .find_map(|truth| contract.condition_message(&self.subject.json, READY, truth));
        let (is_told, is_repeat) = (told.is_some(), result != "error");
        match &hold.why {
            // The failing run also stored what the provider said, which only that run knew.
            Some(why) if is_repeat && told == Some(&why.message) => {
                self.describe_standing(&mut edits)
            }
            Some(why) => self.describe(&mut edits, Some((why, Some(class)))),
            None if is_told => self.describe_standing(&mut edits),
            None => self.describe(&mut edits, Some((&forgotten, Some(class)))),
        }
        edits
            .annotations
            .push((BACKOFF, serde_json::to_string(&hold.stored).ok()));
        self.memory.waiting = None;
        self.commit(&edits).await?;
        Ok(Outcome::after(clock::until(hold.due), result))
    }

    /// The inputs could not be had, so nothing was attempted and any back-off stands as it is.
    pub(super) async fn unprepared(&mut self, fault: Fault) -> Result<Outcome, Fault> {
        let Fault::Waiting(why) = fault else {
            return Err(fault);
        };
        self.note_wait(Some(why.clone())).await;
        let age = self
            .memory
            .first_seen
            .map_or(Duration::ZERO, |at| at.elapsed());
        let is_new = self.subject.json["status"]["conditions"].is_null();
        // At start-up the kinds arrive one by one, which is no news about the object.
        if age < FIRST_WAIT_IS_SILENT && (is_new || why.reason == "CacheSyncing") {
            return Ok(Outcome::after(FIRST_WAIT_IS_SILENT - age, "requeue_after"));
        }
        if why.reason != "CacheSyncing" || is_new {
            let mut edits = Edits::default();
            self.describe(&mut edits, Some((&why, None)));
            self.commit(&edits).await?;
        }
        Ok(Outcome {
            timer: Some(self.next_look(None)),
            result: "success",
        })
    }

    pub(super) async fn pause(&mut self, why: &Why) -> Result<Outcome, Fault> {
        for connection in self.memory.connections.drain(..) {
            connection.forgive();
        }
        let mut edits = Edits::default();
        let mut outcome = Outcome::IDLE;
        if self.context.controller().declaration.delegates {
            let fingerprint = self
                .reader
                .fingerprint(&json!([PAUSED, self.subject.json["spec"]]));
            if let Some(hold) = self
                .memory
                .retry
                .forbids(&fingerprint, clock::now())
                .cloned()
            {
                return self.back_off(&hold, edits, "requeue_after").await;
            }
            let pass = Pass::new(self.context);
            let step = self.steps.pause(&pass, self.reader, &self.subject.object);
            match contain(self.context, step).await {
                Ok(Progress::Done) => edits.annotations.push((BLOCK_MOVE_ANNOTATION, None)),
                Ok(Progress::Pending(_, poll)) => outcome.timer = Some(self.next_look(Some(poll))),
                Err(Fault::Waiting(why)) => self.describe(&mut edits, Some((&why, None))),
                Err(Fault::Halted) => return Err(Fault::Halted),
                Err(fault) => return self.fail(&fault, &fingerprint, edits).await,
            }
        }
        if self.context.controller().declaration.lifts_move_block {
            edits.annotations.push((BLOCK_MOVE_ANNOTATION, None));
        }
        self.memory.retry.reset();
        self.memory.waiting = Some(why.clone());
        self.context.end_rehearsal(Ending::Paused(why.clone()));
        edits.annotations.push((BACKOFF, None));
        self.describe_standing(&mut edits);
        self.commit(&edits).await?;
        Ok(outcome)
    }

    pub(super) async fn orphan(&mut self) -> Result<Outcome, Fault> {
        if self.context.controller().declaration.delegates {
            let pass = Pass::new(self.context);
            let step = self.steps.pause(&pass, self.reader, &self.subject.object);
            match contain(self.context, step).await {
                Ok(Progress::Done) => {}
                Ok(Progress::Pending(_, poll)) => return Ok(Outcome::after(poll, "requeue_after")),
                Err(fault) => return self.unprepared(fault).await,
            }
        }
        let left = match StoredRecord::read(&self.reader.object) {
            StoredRecord::Own(stored) => stored.record.to_string(),
            _ => format!(
                "whatever was made for {} (it has no record)",
                self.context.key
            ),
        };
        let why = Why::new(
            "Orphaned",
            format!("released without destroying anything; left: {left}"),
        );
        tracing::warn!("Object was {why}");
        events::publish(self.context, &self.reader.object, EventType::Warning, &why).await;
        self.release().await
    }

    pub(super) async fn release(&mut self) -> Result<Outcome, Fault> {
        self.memory.retry.reset();
        self.note_wait(None).await;
        let edits = Edits {
            finalizer: Some(false),
            ..Edits::default()
        };
        self.commit(&edits).await?;
        if !self.context.is_rehearsal() {
            tracing::info!("Deletion is complete");
        }
        Ok(Outcome::IDLE)
    }

    pub(super) async fn commit(&mut self, edits: &Edits) -> Result<(), Fault> {
        self.subject.commit(edits).await?;
        self.memory.streak.reset();
        Ok(())
    }

    pub(super) async fn note_wait(&mut self, why: Option<Why>) {
        if let Some(why) = why.as_ref().filter(|_| why != self.memory.waiting) {
            tracing::debug!(reason = %why.reason, "Waiting: {why}");
            if why.reason != "CacheSyncing" && !self.subject.shows_conditions() {
                events::publish(self.context, &self.reader.object, EventType::Normal, why).await;
            }
        }
        self.context
            .end_rehearsal(why.clone().map_or(Ending::Converged, Ending::Waiting));
        self.memory.waiting = why;
    }
}
