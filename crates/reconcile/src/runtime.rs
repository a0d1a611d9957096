//! Runs a provider's controllers for as long as this process leads.

use std::collections::HashMap;
use std::panic::AssertUnwindSafe;
use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::time::Duration;

use capstan_gate::Gate;
use capstan_lease::Leadership;
use futures::FutureExt;
use futures::future::{BoxFuture, join_all};
use tokio::task::JoinSet;
use tokio::time::Instant;
use tokio_util::sync::CancellationToken;
use tracing::Instrument;

use crate::context::{Context, Term};
use crate::driver::{Outcome, drive};
use crate::shared::Shared;
use crate::steps::{Plain, Recorded, Steps};
use crate::{Controller, Declaration, Infrastructure, Rehearsal, holds, metrics, rehearsal};

/// Lets a call in flight return and be written down, within the second that a hand-over may take.
const GRACE: Duration = Duration::from_millis(400);
const CONNECTION_SWEEP: Duration = Duration::from_secs(5);
const RETRY_AFTER_DRIVER_PANIC: Duration = Duration::from_secs(60);

#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Options {
    /// The provider's prefix, such as `capd`.
    pub manager: String,
    pub namespace: Option<String>,
    pub watch_filter: Option<String>,
    /// Where the manager itself runs.
    pub own_namespace: Option<String>,
    pub sync_period: Duration,
    /// Workers for each cloud account, by controller name; 10 unless stated.
    pub concurrency: HashMap<String, usize>,
}

impl Options {
    pub fn new(manager: impl Into<String>) -> Self {
        Self {
            manager: manager.into(),
            namespace: None,
            watch_filter: None,
            own_namespace: None,
            sync_period: Duration::from_secs(600),
            concurrency: HashMap::new(),
        }
    }
}

pub(crate) trait Runner: Send + Sync {
    fn add_indexes(&self, shared: &Shared);
    fn run<'a>(&'a self, context: &'a Arc<Context>) -> BoxFuture<'a, Outcome>;
}

impl<S: Steps> Runner for S {
    fn add_indexes(&self, shared: &Shared) {
        if let Ok(store) = shared.store() {
            S::add_indexes(store);
        }
    }

    fn run<'a>(&'a self, context: &'a Arc<Context>) -> BoxFuture<'a, Outcome> {
        Box::pin(drive(self, context))
    }
}

/// A provider's list of controllers.
#[derive(Default)]
pub struct Controllers(Vec<(Declaration, Arc<dyn Runner>)>);

impl Controllers {
    #[must_use]
    pub fn infrastructure<I: Infrastructure>(mut self, controller: I) -> Self {
        let mut declaration = controller.declare();
        declaration.uses = Some(holds::index_terms::<I>);
        self.0.push((declaration, Arc::new(Recorded(controller))));
        self
    }

    #[must_use]
    pub fn plain(mut self, controller: impl Controller) -> Self {
        self.0
            .push((controller.declare(), Arc::new(Plain(controller))));
        self
    }

    pub fn declarations(&self) -> Vec<Declaration> {
        self.0
            .iter()
            .map(|(declaration, _)| declaration.clone())
            .collect()
    }
}

pub struct Runtime {
    shared: Arc<Shared>,
    runners: Vec<Arc<dyn Runner>>,
}

impl Runtime {
    /// Starts the gate and the caches at once, so that a standby is warm when its turn comes.
    pub fn new(client: kube::Client, options: Options, controllers: Controllers) -> Self {
        let (declarations, runners): (_, Vec<_>) = controllers.0.into_iter().unzip();
        let shared = Shared::start(client, options, declarations);
        for runner in &runners {
            runner.add_indexes(&shared);
        }
        metrics::publish(&shared);
        Self { shared, runners }
    }

    pub fn gate(&self) -> &Gate {
        &self.shared.gate
    }

    /// Works whenever `leadership` is held. Returns once stopped, when no reconcile is left.
    pub async fn run(&self, leadership: Leadership, stop: CancellationToken) {
        while stop
            .run_until_cancelled(leadership.acquired())
            .await
            .is_some()
        {
            let term = Term {
                leadership: leadership.this_term(),
                ending: stop.child_token(),
            };
            self.lead(&term).await;
            if stop.is_cancelled() {
                return;
            }
            self.close().await;
        }
    }

    /// Ends the cloud sessions. Call it after giving up the lease, since it can take 2 s.
    pub async fn close(&self) {
        self.shared.pool.close_all().await;
    }

    /// Runs every object once, without a lease and without any write.
    pub async fn rehearse(&self) -> Rehearsal {
        rehearsal::rehearse(&self.shared, &self.runners).await
    }

    async fn lead(&self, term: &Term) {
        let shared = &self.shared;
        shared.leading.store(true, Ordering::SeqCst);
        let chores = async {
            let sweep = async {
                loop {
                    tokio::time::sleep(CONNECTION_SWEEP).await;
                    shared.pool.close_unused().await;
                }
            };
            tokio::select! {
                () = term.leadership.lost() => {}
                () = term.ending.cancelled() => {}
                () = holds::release_unused(shared, term) => {}
                () = sweep => {}
            }
            term.ending.cancel();
        };
        let dispatchers = (0..self.runners.len()).map(|position| self.dispatch(position, term));
        tokio::join!(chores, join_all(dispatchers));

        shared.leading.store(false, Ordering::SeqCst);
        shared.dependencies.clear();
        for controller in &shared.controllers {
            controller.queue.clear();
            controller.woken.lock().clear();
            let mut memories = controller.memories.lock();
            memories.retain(|_, memory| memory.retry.hold().is_some());
            memories.values_mut().for_each(|memory| memory.end_term());
        }
    }

    async fn dispatch(&self, position: usize, term: &Term) {
        let controller = &self.shared.controllers[position];
        self.shared.enqueue_all(controller);
        let mut running = JoinSet::new();
        loop {
            tokio::select! {
                biased;
                () = term.ending.cancelled() => break,
                Some(_) = running.join_next() => {}
                (key, waited) = controller.queue.next() => {
                    let context = Context::new(&self.shared, position, key, term.clone());
                    let runner = Arc::clone(&self.runners[position]);
                    running.spawn(reconcile(runner, Arc::new(context), waited));
                }
            }
        }
        let finishing = async { while running.join_next().await.is_some() {} };
        tokio::select! {
            () = finishing => {}
            () = term.leadership.lost() => {}
            () = tokio::time::sleep(GRACE) => {}
        }
        running.shutdown().await;
    }
}

async fn reconcile(runner: Arc<dyn Runner>, context: Arc<Context>, waited: Duration) {
    let (controller, key) = (context.controller(), &context.key);
    let name = controller.declaration.name.as_str();
    let span = tracing::info_span!(
        parent: None,
        "reconcile",
        otel.name = format_args!("reconcile {name}"),
        controller = name,
        namespace = key.namespace,
        name = key.name,
    );
    let started = Instant::now();
    let run = AssertUnwindSafe(runner.run(&context)).catch_unwind();
    let outcome = run.instrument(span).await.unwrap_or_else(|_| {
        metrics::count_panic(name);
        Outcome::after(RETRY_AFTER_DRIVER_PANIC, "error")
    });
    metrics::observe(name, outcome.result, waited, started.elapsed());
    controller.queue.finish(key, outcome.timer);
}
