//! What all controllers of a process share, and how cache events reach their queues.

use std::any::Any;
use std::collections::{HashMap, HashSet};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use capstan_cache::{Caches, Key, Kind, ObjectMeta, Store, Watched};
use capstan_contract::Cluster;
use capstan_contract::names::WATCH_FILTER_LABEL;
use capstan_door::Fault;
use capstan_gate::Gate;
use parking_lot::Mutex;

use crate::api::Api;
use crate::demand::Demands;
use crate::dependencies::{Dependencies, Topic};
use crate::driver::Memory;
use crate::gating::{self, GateState};
use crate::holds::Holds;
use crate::meta::Meta;
use crate::pool::Pool;
use crate::queue::{Priority, Queue};
use crate::sources::{DELETING, Notice, PHASE_INDEX, SHARD_INDEX, Source, UNCLAIMED, cluster_of};
use crate::standing::VanishedClusters;
use crate::{Declaration, Options};

const DEFAULT_WORKERS: usize = 10;

pub(crate) struct ControllerState {
    pub declaration: Declaration,
    /// The position of its own kind's source.
    pub source: usize,
    pub queue: Queue,
    pub gate: Mutex<Option<GateState>>,
    pub memories: Mutex<HashMap<Key, Box<Memory>>>,
    /// Objects whose cloud resources are said to have changed.
    pub woken: Mutex<HashSet<Key>>,
}

pub(crate) struct Shared {
    pub client: kube::Client,
    pub gate: Gate,
    pub caches: Caches,
    pub demands: Demands,
    pub options: Options,
    pub sources: Vec<Box<dyn Source>>,
    pub controllers: Vec<Arc<ControllerState>>,
    pub dependencies: Dependencies,
    pub pool: Pool,
    pub holds: Holds,
    pub vanished: Arc<VanishedClusters>,
    /// False on a standby, whose queues stay empty.
    pub leading: AtomicBool,
}

impl Shared {
    pub fn start(client: kube::Client, options: Options, declared: Vec<Declaration>) -> Arc<Self> {
        let gate = Gate::start(client.clone());
        let caches = Caches::new(client.clone(), gate.clone(), options.namespace.clone());
        let mut sources: Vec<Box<dyn Source>> = Vec::new();
        let position = |sources: &[Box<dyn Source>], kind: &Kind| {
            sources.iter().position(|source| source.kind() == *kind)
        };
        for need in declared.iter().flat_map(|declaration| &declaration.needs) {
            if position(&sources, &need.kind).is_none() {
                sources.push((need.start)(&caches));
            }
        }
        let controllers = declared.into_iter().filter_map(|declaration| {
            let workers = options.concurrency.get(&declaration.name);
            Some(Arc::new(ControllerState {
                source: position(&sources, &declaration.kind)?,
                queue: Queue::new(workers.copied().unwrap_or(DEFAULT_WORKERS)),
                declaration,
                gate: Mutex::default(),
                memories: Mutex::default(),
                woken: Mutex::default(),
            }))
        });
        let shared = Arc::new(Self {
            controllers: controllers.collect(),
            client,
            gate,
            caches,
            demands: Demands::default(),
            options,
            sources,
            dependencies: Dependencies::default(),
            pool: Pool::default(),
            holds: Holds::default(),
            vanished: Arc::default(),
            leading: AtomicBool::new(false),
        });
        // Ahead of the listeners below: what they wake must find the vanished Cluster noted.
        if let Ok(clusters) = shared.store::<Cluster>() {
            shared.vanished.follow(clusters);
        }
        for (position, source) in shared.sources.iter().enumerate() {
            let shared = Arc::downgrade(&shared);
            source.listen(Box::new(move |notice| {
                if let Some(shared) = shared.upgrade() {
                    shared.notice(position, notice);
                }
            }));
        }
        for controller in &shared.controllers {
            gating::refresh(&shared, controller);
        }
        shared
    }

    pub fn source(&self, kind: &Kind) -> Result<(usize, &dyn Source), Fault> {
        let mut sources = self.sources.iter().map(AsRef::as_ref).enumerate();
        let found = sources.find(|(_, source)| source.kind() == *kind);
        found.ok_or_else(|| undeclared(kind))
    }

    /// The kind's `Store` or `Sparse`.
    pub fn typed<C: Any>(&self, kind: &Kind) -> Result<&C, Fault> {
        let source: &dyn Any = self.source(kind)?.1;
        source.downcast_ref().ok_or_else(|| undeclared(kind))
    }

    pub fn store<T: Watched>(&self) -> Result<&Store<T>, Fault> {
        self.typed(&T::KIND)
    }

    pub fn api<'a>(&'a self, kind: &'a Kind, version: &'a str) -> Api<'a> {
        Api {
            client: &self.client,
            manager: &self.options.manager,
            kind,
            version,
        }
    }

    /// The objects in this shard, sorted. The caches hold the others too, as rivals and as users of
    /// Secrets.
    pub fn selected(&self, controller: &ControllerState) -> Vec<Key> {
        let source = &self.sources[controller.source];
        let keys = match &self.options.watch_filter {
            Some(shard) => source.indexed_keys(SHARD_INDEX, shard),
            None => source.keys(),
        };
        keys.unwrap_or_default()
    }

    pub fn selects(&self, object: &ObjectMeta) -> bool {
        let filter = self.options.watch_filter.as_deref();
        filter.is_none() || object.label(WATCH_FILTER_LABEL) == filter
    }

    pub fn is_leading(&self) -> bool {
        self.leading.load(Ordering::SeqCst)
    }

    pub fn enqueue_all(&self, controller: &ControllerState) {
        let source = &self.sources[controller.source];
        let in_phase = |term| source.indexed_keys(PHASE_INDEX, term).unwrap_or_default();
        let urgent: HashSet<_> = [DELETING, UNCLAIMED]
            .into_iter()
            .flat_map(in_phase)
            .collect();
        for key in self.selected(controller) {
            let priority = match urgent.contains(&key) {
                true => Priority::Change,
                false => Priority::Routine,
            };
            controller.queue.add(&key, priority);
        }
    }

    fn notice(&self, source: usize, notice: Notice<'_>) {
        match notice {
            Notice::State => self.state_changed(source),
            Notice::Changed { .. } if !self.is_leading() => {}
            Notice::Changed { object, before } => self.object_changed(source, object, before),
        }
    }

    fn state_changed(&self, source: usize) {
        let kind = self.sources[source].kind();
        for controller in &self.controllers {
            if controller.declaration.need(&kind).is_some() {
                gating::refresh(self, controller);
            }
            // Deletions also look at kinds that other controllers declared.
            if self.is_leading() {
                self.enqueue_all(controller);
            }
        }
        self.holds.review();
    }

    fn object_changed(&self, source: usize, object: &ObjectMeta, before: Option<&ObjectMeta>) {
        let key = object.key();
        let versions = || std::iter::once(object).chain(before);
        for controller in self.controllers.iter().filter(|c| c.source == source) {
            if versions().any(|version| self.selects(version)) {
                controller.queue.add(&key, Priority::Change);
            }
        }
        let mut topics = vec![Topic::Object(source, key), Topic::All(source)];
        topics.extend(
            versions()
                .filter_map(cluster_of)
                .map(|c| Topic::Cluster(source, c)),
        );
        for (controller, key) in self.dependencies.of(&topics) {
            self.controllers[controller]
                .queue
                .add(&key, Priority::Change);
        }
        if versions().any(|version| !version.finalizers().is_empty()) || before.is_none() {
            self.holds.review();
        }
    }
}

pub(crate) fn undeclared(kind: &Kind) -> Fault {
    Fault::rejected(
        "InternalError",
        format!("{kind} is used in a way that was not declared; this is a bug in the provider"),
    )
}
