//! One run of the lifecycle for one object: pause, owners, deletion, back-off and conditions.

mod attempt;
mod conditions;
mod endings;
mod preconditions;

use std::any::Any;
use std::sync::Arc;
use std::time::Duration;

use capstan_cache::Watched;
use capstan_contract::names::MANAGED_BY_ANNOTATION;
use capstan_door::{Fault, Why};
use tokio::time::Instant;

use self::attempt::contain;
use crate::annotations::{Backoff, ORPHAN};
use crate::backoff::{Retry, Streak};
use crate::context::Context;
use crate::dependencies::Digest;
use crate::meta::Meta;
use crate::pool::Share;
use crate::queue::Priority;
use crate::rehearsal::Ending;
use crate::standing::Standing;
use crate::steps::Steps;
use crate::subject::{Edits, Subject};
use crate::{Reader, Role, clock};

/// How often an input that no watch covers is read again. Only a change in it leads to more.
const UNWATCHED_POLL: Duration = Duration::from_secs(30);

/// What is kept about an object between its runs.
#[derive(Default)]
pub(crate) struct Memory {
    uid: Option<String>,
    pub retry: Retry,
    /// Whether the stored back-off has been read in this term.
    restored: bool,
    streak: Streak,
    settled: Option<Settled>,
    first_seen: Option<Instant>,
    pub waiting: Option<Why>,
    last_warning: Option<String>,
    topics: Vec<Digest>,
    fetched: Vec<Arc<dyn Any + Send + Sync>>,
    connections: Vec<Arc<dyn Share>>,
}

impl Memory {
    /// Another leader may have acted since, so only an unstored back-off is still of use.
    pub fn end_term(&mut self) {
        *self = Self {
            uid: self.uid.take(),
            retry: std::mem::take(&mut self.retry),
            ..Self::default()
        };
    }
}

/// The last run's premises. While they stand, an event is no reason to call the cloud.
struct Settled {
    fingerprint: String,
    resource_version: Option<String>,
    standing: Standing,
    due: Instant,
    priority: Priority,
}

pub(crate) struct Outcome {
    pub timer: Option<(Duration, Priority)>,
    /// As in `controller_runtime_reconcile_total`.
    pub result: &'static str,
}

impl Outcome {
    pub const IDLE: Self = Self {
        timer: None,
        result: "success",
    };

    pub fn after(delay: Duration, result: &'static str) -> Self {
        Self {
            timer: Some((delay, Priority::Change)),
            result,
        }
    }
}

pub(crate) async fn drive<S: Steps>(steps: &S, context: &Arc<Context>) -> Outcome {
    let (shared, controller, key) = (&context.shared, context.controller(), &context.key);
    let woken = controller.woken.lock().remove(key);
    let Ok(store) = shared.store::<S::Object>() else {
        return Outcome::IDLE;
    };
    // The event that ends either kind of unavailability brings the object back.
    let Ok(object) = crate::sources::or_absent(store.get(key)) else {
        return Outcome::IDLE;
    };
    let mut memory = controller.memories.lock().remove(key).unwrap_or_default();
    let mut stale_topics = std::mem::take(&mut memory.topics);
    let mut outcome = Outcome::IDLE;
    if let Some(object) = object.filter(|object| is_ours_to_run(context, object.meta())) {
        if memory.uid != object.meta().uid {
            *memory = Memory::default();
            memory.uid.clone_from(&object.meta().uid);
        }
        if woken {
            memory.settled = None;
        }
        let reader = Reader::new(context, object.meta());
        let run = async {
            let subject = Subject::new(context, store, object)?;
            let mut run = Run {
                steps,
                context,
                reader: &reader,
                memory: &mut memory,
                subject,
                standing: None,
            };
            run.run().await
        };
        outcome = match run.await {
            Ok(outcome) => outcome,
            Err(fault) => interrupted(context, &mut memory, &fault),
        };
        let trail = reader.into_trail();
        if trail.unwatched
            && outcome
                .timer
                .is_some_and(|(delay, _)| delay > UNWATCHED_POLL)
        {
            outcome.timer = Some((UNWATCHED_POLL, Priority::Routine));
        }
        stale_topics.retain(|topic| !trail.topics.contains(topic));
        (memory.topics, memory.fetched) = (Vec::from_iter(trail.topics), trail.fetched);
        controller.memories.lock().insert(key.clone(), memory);
    }
    if !stale_topics.is_empty() {
        let dependent = Arc::new((context.position, key.clone()));
        for topic in stale_topics {
            shared.dependencies.remove(topic, &dependent);
        }
    }
    outcome
}

fn is_ours_to_run(context: &Context, object: &capstan_cache::ObjectMeta) -> bool {
    let declaration = &context.controller().declaration;
    let is_external =
        declaration.role == Role::Cluster && object.annotation(MANAGED_BY_ANNOTATION).is_some();
    let is_released = object.is_deleting()
        && !declaration
            .finalizer
            .is_some_and(|f| object.has_finalizer(f));
    context.shared.selects(object) && !object.is_moving() && !is_external && !is_released
}

/// The run could not reach or write the API server, or found its caches behind.
fn interrupted(context: &Context, memory: &mut Memory, fault: &Fault) -> Outcome {
    memory.settled = None;
    let delay = memory.streak.failed(clock::now());
    if *fault == Fault::Halted {
        context.end_rehearsal(Ending::MoreWouldFollow);
        return Outcome::after(delay, "requeue");
    }
    context.end_rehearsal(Ending::Failing(fault.why()));
    tracing::warn!(retry_in = ?delay, "Reconcile was interrupted: {fault}");
    Outcome::after(delay, "error")
}

struct Run<'a, S: Steps> {
    steps: &'a S,
    context: &'a Arc<Context>,
    reader: &'a Reader,
    memory: &'a mut Memory,
    subject: Subject<S::Object>,
    standing: Option<Standing>,
}

impl<S: Steps> Run<'_, S> {
    async fn run(&mut self) -> Result<Outcome, Fault> {
        let settled = self.memory.settled.take();
        self.restore_backoff();
        self.memory.first_seen.get_or_insert_with(Instant::now);
        if let Some(notes) = &self.context.notes {
            notes.lock().unsupported = self.steps.unsupported(&self.subject.object);
        }

        let standing = match Standing::read(self.reader, &self.subject.json) {
            Ok(standing) => standing,
            Err(fault) => return self.unprepared(fault).await,
        };
        self.context.assume_standing(&standing);
        self.standing = Some(standing.clone());
        if let Some(why) = &standing.paused {
            return self.pause(why).await;
        }
        let orphaning = self.reader.is_orphaning();
        if orphaning && S::HAS_RECORD {
            return self.orphan().await;
        }
        if orphaning {
            self.reader.depends_on(&ORPHAN);
        }

        let prepared = match self.check_preconditions(&standing) {
            Ok(()) => {
                contain(
                    self.context,
                    self.steps.prepare(self.reader, &self.subject.object),
                )
                .await
            }
            Err(fault) => Err(fault),
        };
        let prepared = match prepared {
            Err(fault @ (Fault::Rejected(_) | Fault::Denied(_))) => {
                self.reader.depends_on(&fault.why().message);
                Err(fault)
            }
            Err(fault) => return self.unprepared(fault).await,
            prepared => prepared,
        };

        let fingerprint = self.reader.fingerprint(&self.subject.json["spec"]);
        let now = clock::now();
        if let Some(hold) = self.memory.retry.forbids(&fingerprint, now) {
            let hold = hold.clone();
            return self
                .back_off(&hold, Edits::default(), "requeue_after")
                .await;
        }
        // A plain controller's deletion reads as it goes, so no fingerprint covers it.
        let is_covered = S::HAS_RECORD || !self.is_deleting();
        if let Some(settled) = settled.filter(|settled| {
            is_covered
                && settled.fingerprint == fingerprint
                && settled.resource_version == self.subject.object.meta().resource_version
                && settled.standing == standing
                && Instant::now() < settled.due
        }) {
            return Ok(self.settle(settled));
        }
        self.attempt(prepared).await
    }

    fn is_deleting(&self) -> bool {
        self.reader.object.is_deleting()
    }

    fn restore_backoff(&mut self) {
        if !std::mem::replace(&mut self.memory.restored, true)
            && !self.context.is_rehearsal()
            && let Some(stored) = Backoff::read(&self.reader.object)
        {
            self.memory.retry.restore(stored, clock::now());
        }
    }
}
