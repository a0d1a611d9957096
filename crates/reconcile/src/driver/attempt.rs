//! Runs a provider's step, and gathers what it reported.

use std::panic::AssertUnwindSafe;
use std::time::Duration;

use capstan_contract::{Condition, Truth};
use capstan_door::Fault;
use futures::FutureExt;
use kube_runtime::events::EventType;
use tokio::time::Instant;

use super::{Outcome, Run, Settled};
use crate::context::Context;
use crate::steps::Steps;
use crate::subject::{Edits, Subject, difference};
use crate::{Pass, Progress, events, metrics};

/// Every call has its own deadline; this one catches a provider that loops.
const STEP_DEADLINE: Duration = Duration::from_secs(30 * 60);

impl<S: Steps> Run<'_, S> {
    pub(super) async fn attempt(
        &mut self,
        prepared: Result<S::Prepared, Fault>,
    ) -> Result<Outcome, Fault> {
        let (pass, mut edited) = (Pass::new(self.context), None);
        let result = match prepared {
            Ok(prepared) => {
                let act =
                    self.steps
                        .act(&pass, self.reader, &mut self.subject, &mut edited, prepared);
                capstan_door::guarded(self.context.clone(), contain(self.context, Box::pin(act)))
                    .await
            }
            Err(fault) => Err(fault),
        };
        let report = pass.into_report();
        // A connection that was refused has noted that itself.
        if report.connections.iter().all(|(_, connected)| *connected)
            && let Some((first, _)) = report.connections.first()
        {
            first.report(result.as_ref().err());
        }
        let mut conditions = report.conditions;
        let connected = report
            .connections
            .iter()
            .map(|(_, connected)| *connected)
            .min();
        if let Some((name, connected)) = self
            .context
            .controller()
            .declaration
            .connection
            .zip(connected)
        {
            let own = match &result {
                Err(fault) if !connected || matches!(fault, Fault::Denied(_)) => {
                    let why = fault.why();
                    Condition::new(name, Truth::False, why.reason)
                        .message(why.message)
                        .warning()
                }
                _ => Condition::new(name, Truth::True, "Available"),
            };
            conditions.insert(0, own);
        }
        if !report.connections.is_empty() {
            self.memory.connections = report.connections.into_iter().map(|(c, _)| c).collect();
        }
        for why in &report.events {
            events::publish(self.context, &self.reader.object, EventType::Normal, why).await;
        }

        let edited = edited.as_ref().map(Subject::encode).transpose()?;
        let wanted = edited.as_ref().unwrap_or(&self.subject.json);
        // Of the spec as we are about to leave it, or our own write would end the back-off.
        let fingerprint = self.reader.fingerprint(&wanted["spec"]);
        let edits = Edits {
            patch: difference(&self.subject.json, wanted),
            conditions,
            provisioned: report.provisioned,
            ..Edits::default()
        };

        let (why, poll) = match result {
            Err(Fault::Halted) => {
                // The edits may name something that was created before the halt.
                let edits = Edits {
                    patch: edits.patch,
                    ..Edits::default()
                };
                self.subject.commit(&edits).await?;
                return Err(Fault::Halted);
            }
            Ok(Progress::Done) if self.is_deleting() => return self.release().await,

            Ok(Progress::Done) => (None, report.recheck),
            Ok(Progress::Pending(why, poll)) => (Some(why), Some(poll)),
            Err(Fault::Waiting(why)) => (Some(why), report.recheck),
            Err(fault) => {
                let outcome = self.fail(&fault, &fingerprint, edits).await;
                // The edits may not have been stored, and the hold must match what was.
                if outcome.is_err() {
                    let stored = self.reader.fingerprint(&self.subject.json["spec"]);
                    self.memory.retry.rekey(stored);
                }
                return outcome;
            }
        };
        self.advance(why, edits).await?;
        let (delay, priority) = self.next_look(poll);
        Ok(self.settle(Settled {
            fingerprint,
            resource_version: self.subject.handled_version(),
            standing: self.standing.clone().unwrap_or_default(),
            due: Instant::now() + delay,
            priority,
        }))
    }
}

/// Turns a provider's panic or endless step into a fault of this one object.
pub(super) async fn contain<T>(
    context: &Context,
    step: impl Future<Output = Result<T, Fault>>,
) -> Result<T, Fault> {
    let controller = &context.controller().declaration.name;
    match tokio::time::timeout(STEP_DEADLINE, AssertUnwindSafe(step).catch_unwind()).await {
        Ok(Ok(result)) => result,
        Ok(Err(_)) => {
            metrics::count_panic(controller);
            let message = "the provider panicked; this is a bug, and the manager's log says where";
            Err(Fault::transient("InternalError", message))
        }
        Err(_) => {
            metrics::count_timeout(controller);
            Err(Fault::transient(
                "TimedOut",
                "the reconcile took more than 30 minutes",
            ))
        }
    }
}
