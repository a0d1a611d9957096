//! One run of the lifecycle for one object: pause, owners, deletion, back-off and conditions.

use std::any::Any;
use std::collections::HashSet;
use std::panic::AssertUnwindSafe;
use std::sync::Arc;
use std::time::Duration;

use capstan_cache::{Key, Watched};
use capstan_contract::names::MANAGED_BY_ANNOTATION;
use capstan_contract::{Cluster, Condition, Truth, owner_name};
use capstan_door::{Fault, Why};
use futures::FutureExt;
use kube_runtime::events::EventType;
use tokio::time::Instant;

use crate::access::CREDENTIALS_UNAVAILABLE;
use crate::annotations::{BACKOFF, Backoff, FaultClass, StoredRecord};
use crate::backoff::{Hold, Retry, Streak};
use crate::context::Context;
use crate::dependencies::Topic;
use crate::gating::{self, GateState};
use crate::meta::Meta;
use crate::pool::Share;
use crate::queue::Priority;
use crate::rehearsal::Ending;
use crate::sources::wait_for;
use crate::standing::{PAUSED, PROTECTED, Standing};
use crate::steps::Steps;
use crate::subject::{Edits, Subject, difference};
use crate::{Pass, Progress, Reader, Role, clock, events, metrics};

const READY: &str = "Ready";
const DELETING: &str = "Deleting";

/// Every call has its own deadline; this one catches a provider that loops.
const STEP_DEADLINE: Duration = Duration::from_secs(30 * 60);
const SHORTEST_POLL: Duration = Duration::from_millis(250);
/// Most first waits are for an owner reference that follows at once, and are not worth a write.
const FIRST_WAIT_IS_SILENT: Duration = Duration::from_secs(2);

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
    topics: HashSet<Topic>,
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
            memory = Memory::default();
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
        stale_topics.retain(|topic| !trail.topics.contains(topic));
        (memory.topics, memory.fetched) = (trail.topics, trail.fetched);
        controller.memories.lock().insert(key.clone(), memory);
    }
    for topic in stale_topics {
        shared
            .dependencies
            .remove(&topic, &(context.position, key.clone()));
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
        let orphaning = standing.orphaned && self.is_deleting();
        if orphaning && S::HAS_RECORD {
            return self.orphan().await;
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
        if let Some(hold) = self
            .memory
            .retry
            .forbids(&fingerprint, now)
            .filter(|_| !orphaning)
        {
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
        self.attempt(prepared, orphaning).await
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

    fn check_preconditions(&self, standing: &Standing) -> Result<(), Fault> {
        let (reader, controller) = (self.reader, self.context.controller());
        let role = controller.declaration.role;
        if self.is_deleting() {
            return match &standing.protected {
                _ if standing.orphaned => Ok(()),
                Some(why) => Err(Fault::Waiting(why.clone())),
                None if role == Role::Cluster => members_are_gone(reader),
                None => Ok(()),
            };
        }
        if let GateState::Waiting(missing) | GateState::Syncing(missing) =
            gating::state(&self.context.shared, controller)
        {
            return Err(wait_for(&missing));
        }
        let unsupported = self.steps.unsupported(&self.subject.object);
        if !unsupported.is_empty() {
            let each = unsupported
                .iter()
                .map(|u| format!("{}: {}", u.field, u.message));
            return Err(Fault::rejected(
                "Unsupported",
                each.collect::<Vec<_>>().join("; "),
            ));
        }
        match role {
            Role::Cluster | Role::ControlPlane => reader.owner::<Cluster>().map(drop),
            Role::Machine => reader.machine().and_then(|_| reader.cluster()).map(drop),
            Role::MachinePool => reader.pool().and_then(|_| reader.cluster()).map(drop),
            Role::Part if reader.object.cluster_label().is_some() => reader.cluster().map(drop),
            Role::Part | Role::Standalone => Ok(()),
        }
    }

    async fn attempt(
        &mut self,
        prepared: Result<S::Prepared, Fault>,
        orphaning: bool,
    ) -> Result<Outcome, Fault> {
        let (pass, mut edited) = (Pass::new(self.context), None);
        let result = match prepared {
            Ok(prepared) => {
                let act =
                    self.steps
                        .act(&pass, self.reader, &mut self.subject, &mut edited, prepared);
                capstan_door::guarded(self.context.clone(), contain(self.context, act)).await
            }
            Err(fault) => Err(fault),
        };
        let report = pass.into_report();
        for (connection, _) in report
            .connections
            .iter()
            .filter(|(_, connected)| *connected)
        {
            connection.report(result.as_ref().err());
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
            Err(_) if orphaning => return self.release().await,
            Ok(Progress::Done) => (None, report.recheck),
            Ok(Progress::Pending(why, poll)) => (Some(why), Some(poll)),
            Err(Fault::Waiting(why)) => (Some(why), report.recheck),
            Err(fault) => return self.fail(&fault, &fingerprint, edits).await,
        };
        self.advance(why, edits).await?;
        let (delay, priority) = self.next_look(poll);
        Ok(self.settle(Settled {
            fingerprint,
            resource_version: self.subject.object.meta().resource_version.clone(),
            standing: self.standing.clone().unwrap_or_default(),
            due: Instant::now() + delay,
            priority,
        }))
    }

    /// Stores a step that did not fail. `unfinished` says what is still to come.
    async fn advance(&mut self, unfinished: Option<Why>, mut edits: Edits) -> Result<(), Fault> {
        edits.annotations.push((BACKOFF, None));
        self.memory.last_warning = None;
        match unfinished {
            Some(why) => {
                self.memory.retry.progressed();
                self.describe(&mut edits, Some((&why, None)));
                self.note_wait(Some(why));
            }
            None => {
                self.memory.retry.reset();
                edits.provisioned = true;
                self.describe(&mut edits, None);
                self.note_wait(None);
            }
        }
        self.commit(&edits).await
    }

    fn next_look(&self, poll: Option<Duration>) -> (Duration, Priority) {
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

    fn settle(&mut self, settled: Settled) -> Outcome {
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

    async fn fail(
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
    async fn back_off(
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
        let is_told = [Truth::False, Truth::Unknown].into_iter().any(|truth| {
            contract
                .condition_message(&self.subject.json, READY, truth)
                .is_some()
        });
        match &hold.why {
            Some(why) => self.describe(&mut edits, Some((why, Some(class)))),
            None if is_told => self.describe_standing(&mut edits),
            None => self.describe(&mut edits, Some((&forgotten, Some(class)))),
        }
        edits
            .annotations
            .push((BACKOFF, serde_json::to_string(&hold.stored).ok()));
        self.memory.waiting = None;
        self.commit(&edits).await?;
        Ok(Outcome::after(
            clock::between(clock::now(), hold.due),
            result,
        ))
    }

    /// The inputs could not be had, so nothing was attempted and any back-off stands as it is.
    async fn unprepared(&mut self, fault: Fault) -> Result<Outcome, Fault> {
        let Fault::Waiting(why) = fault else {
            return Err(fault);
        };
        self.note_wait(Some(why.clone()));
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

    async fn pause(&mut self, why: &Why) -> Result<Outcome, Fault> {
        self.memory.retry.reset();
        self.memory.connections.clear();
        self.memory.waiting = Some(why.clone());
        self.context.end_rehearsal(Ending::Paused(why.clone()));
        let mut edits = Edits::default();
        edits.annotations.push((BACKOFF, None));
        self.describe_standing(&mut edits);
        self.commit(&edits).await?;
        Ok(Outcome::IDLE)
    }

    async fn orphan(&mut self) -> Result<Outcome, Fault> {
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

    async fn release(&mut self) -> Result<Outcome, Fault> {
        self.memory.retry.reset();
        self.note_wait(None);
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

    async fn commit(&mut self, edits: &Edits) -> Result<(), Fault> {
        self.subject.commit(edits).await?;
        self.memory.streak.reset();
        Ok(())
    }

    fn note_wait(&mut self, why: Option<Why>) {
        if let Some(why) = why.as_ref().filter(|_| why != self.memory.waiting) {
            tracing::debug!(reason = %why.reason, "Waiting: {why}");
        }
        self.context
            .end_rehearsal(why.clone().map_or(Ending::Converged, Ending::Waiting));
        self.memory.waiting = why;
    }

    /// Adds the driver's conditions. `problem` is why the object is not ready, with the class of
    /// the fault if there was one.
    fn describe(&self, edits: &mut Edits, problem: Option<(&Why, Option<FaultClass>)>) {
        self.describe_standing(edits);
        let declaration = &self.context.controller().declaration;
        let mut summarize = |condition: &dyn Fn(&'static str) -> Condition| {
            // Ahead of the provider's own, which so has the last word.
            if let Some((name, legacy_name)) = declaration.progress {
                edits
                    .conditions
                    .insert(0, condition(name).legacy_name(legacy_name));
            }
            edits.conditions.push(condition(READY));
        };
        let Some((why, class)) = problem else {
            summarize(&|name| Condition::new(name, Truth::True, READY));
            return;
        };
        // Not reaching the cloud says nothing against a machine that was running.
        let is_passing = matches!(class, Some(FaultClass::Transient | FaultClass::Throttled));
        let was_provisioned = declaration.contract.is_provisioned(&self.subject.json);
        let truth = match is_passing && was_provisioned && !self.is_deleting() {
            true => Truth::Unknown,
            false => Truth::False,
        };
        let unready = |name| {
            let condition = Condition::new(name, truth, why.reason.clone()).message(&why.message);
            if class.is_some() {
                condition.warning()
            } else {
                condition
            }
        };
        summarize(&unready);
        if let Some(name) = declaration
            .connection
            .filter(|_| why.reason == CREDENTIALS_UNAVAILABLE)
        {
            edits.conditions.push(unready(name));
        }
        if self.is_deleting() {
            let deleting = Condition::new(DELETING, Truth::True, why.reason.clone());
            edits
                .conditions
                .push(deleting.message(&why.message).legacy_name(None));
        }
        // Elsewhere `ready` means provisioned, which never goes back.
        if declaration.role == Role::Standalone && was_provisioned && !is_passing {
            edits.ready = Some(false);
        }
    }

    fn describe_standing(&self, edits: &mut Edits) {
        // While the Cluster cannot be read, these conditions are all that remembers it.
        let Some(standing) = &self.standing else {
            return;
        };
        let holding =
            |name, why: &Why| Condition::new(name, Truth::True, name).message(&why.message);
        let paused = match &standing.paused {
            Some(why) => holding(PAUSED, why),
            None => Condition::new(PAUSED, Truth::False, "NotPaused"),
        };
        edits.conditions.push(paused.legacy_name(None));
        match &standing.protected {
            Some(why) => edits
                .conditions
                .push(holding(PROTECTED, why).legacy_name(None)),
            None => edits.removed_conditions.push(PROTECTED),
        }
    }
}

/// Turns a provider's panic or endless step into a fault of this one object.
async fn contain<T>(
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

/// A cluster's network and credentials must outlast its machines.
fn members_are_gone(reader: &Reader) -> Result<(), Fault> {
    let own = &reader.object;
    let Some(name) = owner_name(own, &Cluster::KIND).or(own.cluster_label()) else {
        return Ok(());
    };
    let cluster = Key::new(own.key().namespace, name);
    for controller in &reader.context.shared.controllers {
        let declaration = &controller.declaration;
        let is_member = matches!(
            declaration.role,
            Role::Machine | Role::MachinePool | Role::Part
        );
        let Some(finalizer) = declaration.finalizer.filter(|_| is_member) else {
            continue;
        };
        let members = reader.peek_cluster(controller.source, &cluster)?;
        let unreadable = reader.context.shared.sources[controller.source].undecodable();
        if members.iter().any(|member| member.has_finalizer(finalizer))
            || unreadable
                .iter()
                .any(|(key, _)| key.namespace == cluster.namespace)
        {
            let kind = declaration.kind.kind();
            let message =
                format!("cluster {name} still has {kind} objects; they are deleted first");
            return Err(Fault::waiting("WaitingForMachinesDeletion", message));
        }
    }
    Ok(())
}
