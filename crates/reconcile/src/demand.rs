//! Watches on kinds that objects name at run time. Each lasts while some object's last run read it.

use std::collections::HashMap;
use std::sync::{Arc, OnceLock, Weak};
use std::time::Duration;

use capstan_cache::{Cause, Event, Key, Kind, Store, Unavailable, Untyped};
use capstan_door::Fault;
use capstan_gate::{Availability, KindName};
use parking_lot::Mutex;
use tokio::sync::watch;
use tokio_util::task::AbortOnDropHandle;

use crate::Reader;
use crate::context::Context;
use crate::dependencies::Topic;
use crate::meta::Meta;
use crate::queue::Priority;
use crate::shared::Shared;
use crate::sources::{failed_read, wait_for};

const NAMESPACE_INDEX: &str = "namespace";
/// A first list usually takes less, which spares the object a wait and `plan` a blind spot.
const FIRST_LIST: Duration = Duration::from_secs(5);

#[derive(Default)]
pub(crate) struct Demands(Mutex<HashMap<KindName, Weak<Demand>>>);

pub(crate) struct Demand {
    name: KindName,
    watched: OnceLock<(Kind, Store<Untyped>)>,
    /// What discovery says while the kind has never been served. Also signals each change of state.
    unresolved: watch::Sender<Option<Availability>>,
    _resolver: AbortOnDropHandle<()>,
}

/// Why a named kind cannot be read.
struct Missing {
    cause: Cause,
    fault: Fault,
}

impl Demands {
    pub fn get(&self, context: &Context, name: &KindName) -> Result<Arc<Demand>, Fault> {
        let allowed = context.controller().declaration.on_demand;
        if !allowed.is_some_and(|allows| allows(&name.group)) {
            let message = format!("{name} is in an API group that this provider does not manage");
            return Err(Fault::rejected("KindNotAllowed", message));
        }
        let mut demands = self.0.lock();
        if let Some(demand) = demands.get(name).and_then(Weak::upgrade) {
            return Ok(demand);
        }
        demands.retain(|_, demand| demand.strong_count() > 0);
        // The resolver cannot reach the demand until it is whole.
        let (whole, when_whole) = tokio::sync::oneshot::channel();
        let resolver = resolve(Arc::downgrade(&context.shared), name.clone(), when_whole);
        let demand = Arc::new(Demand {
            name: name.clone(),
            watched: OnceLock::new(),
            unresolved: watch::Sender::new(None),
            _resolver: AbortOnDropHandle::new(tokio::spawn(resolver)),
        });
        let _ = whole.send(Arc::downgrade(&demand));
        demands.insert(name.clone(), Arc::downgrade(&demand));
        Ok(demand)
    }
}

async fn resolve(
    shared: Weak<Shared>,
    name: KindName,
    demand: tokio::sync::oneshot::Receiver<Weak<Demand>>,
) {
    let handles = shared.upgrade().map(|s| (s.gate.clone(), s.caches.clone()));
    let (Ok(demand), Some((gate, caches))) = (demand.await, handles) else {
        return;
    };
    let kind = gate.resolve(&name, |now| {
        let Some(demand) = demand.upgrade() else {
            return;
        };
        if demand.unresolved.send_replace(Some(now.clone())) != Some(now) {
            wake(&shared, &[Topic::Named(name.clone(), None)]);
        }
    });
    let kind = kind.await;
    let Some(strong) = demand.upgrade() else {
        return;
    };
    let store = caches.untyped(&kind);
    store.add_index(NAMESPACE_INDEX, |object| {
        vec![object.metadata.key().namespace]
    });
    let listener = move |event: Event<'_, Untyped>| match event {
        Event::Applied { new: object, .. } | Event::Deleted(object) => {
            let key = object.metadata.key();
            let keys = [Key::new(key.namespace.clone(), ""), key];
            wake(
                &shared,
                &keys.map(|key| Topic::Named(name.clone(), Some(key))),
            );
        }
        Event::State | Event::Undecodable(_) => {
            if let Some(demand) = demand.upgrade() {
                demand.unresolved.send_modify(|_| {});
            }
            wake(&shared, &[Topic::Named(name.clone(), None)]);
        }
    };
    store.subscribe(listener.clone());
    let _ = strong.watched.set((kind, store));
    listener(Event::State);
}

fn wake(shared: &Weak<Shared>, topics: &[Topic]) {
    if let Some(shared) = shared.upgrade().filter(|shared| shared.is_leading()) {
        for (controller, key) in shared.dependencies.of(topics) {
            let queue = &shared.controllers[controller].queue;
            queue.add(&key, Priority::Change);
        }
    }
}

impl Demand {
    /// The kind and its synced store.
    pub async fn ready(&self) -> Result<&(Kind, Store<Untyped>), Fault> {
        self.settled().await.map_err(|missing| missing.fault)
    }

    async fn settled(&self) -> Result<&(Kind, Store<Untyped>), Missing> {
        let mut changes = self.unresolved.subscribe();
        let is_syncing = || self.state().is_err_and(|m| m.cause == Cause::Syncing);
        let synced = async { while is_syncing() && changes.changed().await.is_ok() {} };
        let _ = tokio::time::timeout(FIRST_LIST, synced).await;
        self.state()
    }

    fn state(&self) -> Result<&(Kind, Store<Untyped>), Missing> {
        let name = &self.name;
        if let Some(watched @ (kind, store)) = self.watched.get() {
            if !kind.is_namespaced() {
                let message =
                    format!("{name} is cluster-scoped; only namespaced kinds are allowed");
                return Err(Missing {
                    cause: Cause::Forbidden,
                    fault: Fault::rejected("KindNotAllowed", message),
                });
            }
            return store.state().map(|_| watched).map_err(Missing::from);
        }
        let (cause, reason, message) = match self.unresolved.borrow().clone() {
            Some(Availability::Absent) => (
                Cause::Absent,
                "KindNotInstalled",
                format!("{name} is not installed: install its CRD"),
            ),
            Some(Availability::OtherVersions(served)) => {
                let list = served.join(", ");
                (
                    Cause::OtherVersions(served),
                    "VersionNotServed",
                    format!(
                        "{name} is not served at {}: use one of {list}",
                        name.version
                    ),
                )
            }
            Some(_) => (
                Cause::NotEstablished,
                "KindNotEstablished",
                format!(
                    "{name} is not served yet: check its spelling and the conditions of its CRD"
                ),
            ),
            None => (
                Cause::Syncing,
                "CacheSyncing",
                format!("{name} is being looked up"),
            ),
        };
        let fault = Fault::waiting(reason, message);
        Err(Missing { cause, fault })
    }
}

impl From<Unavailable> for Missing {
    fn from(unavailable: Unavailable) -> Self {
        Self {
            fault: wait_for(&unavailable),
            cause: unavailable.cause,
        }
    }
}

/// Reads of the kinds that [`Declaration::on_demand`](crate::Declaration::on_demand) allows.
impl Reader {
    pub async fn untyped(
        &self,
        kind: &KindName,
        name: &str,
    ) -> Result<Option<Arc<Untyped>>, Fault> {
        let key = Key::new(self.context.key.namespace.clone(), name);
        let demand = self.demand(kind, key.clone())?;
        let (_, store) = demand.ready().await?;
        store.get(&key).map_err(|missing| wait_for(&missing))
    }

    /// As [`Self::untyped`], asking the API server. There is no object if there is no CRD.
    pub async fn fetch_untyped(
        &self,
        kind: &KindName,
        name: &str,
    ) -> Result<Option<Arc<Untyped>>, Fault> {
        let key = Key::new(self.context.key.namespace.clone(), name);
        match self.demand(kind, key.clone())?.settled().await {
            Ok((kind, store)) => store.fetch(&key).await.map_err(|e| failed_read(kind, &e)),
            Err(missing) if missing.cause == Cause::Absent => Ok(None),
            Err(missing) => Err(missing.fault),
        }
    }

    /// Every object of the kind in this namespace, by name.
    pub async fn all_untyped(&self, kind: &KindName) -> Result<Vec<Arc<Untyped>>, Fault> {
        self.listed(kind).await?.map_err(|missing| missing.fault)
    }

    /// As [`Self::all_untyped`], for deletions: there are none if the CRD was removed, and they
    /// come at another version if this one is no longer served.
    pub async fn surviving_untyped(&self, kind: &KindName) -> Result<Vec<Arc<Untyped>>, Fault> {
        let missing = match self.listed(kind).await? {
            Ok(objects) => return Ok(objects),
            Err(missing) => missing,
        };
        let other = match &missing.cause {
            Cause::Absent => return Ok(Vec::new()),
            Cause::OtherVersions(served) => served.first(),
            _ => None,
        };
        let other = other.and_then(|v| KindName::new(&format!("{}/{v}", kind.group), &kind.kind));
        self.all_untyped(&other.ok_or(missing.fault)?).await
    }

    async fn listed(&self, kind: &KindName) -> Result<Result<Vec<Arc<Untyped>>, Missing>, Fault> {
        let namespace = &self.context.key.namespace;
        let demand = self.demand(kind, Key::new(namespace.clone(), ""))?;
        let watched = demand.settled().await;
        Ok(watched.and_then(|(_, store)| Ok(store.indexed(NAMESPACE_INDEX, namespace)?)))
    }

    fn demand(&self, kind: &KindName, key: Key) -> Result<Arc<Demand>, Fault> {
        let demand = self.context.shared.demands.get(&self.context, kind)?;
        self.note(&Topic::Named(kind.clone(), None));
        self.note(&Topic::Named(kind.clone(), Some(key)));
        self.keep(demand.clone());
        Ok(demand)
    }
}
