use std::{
    collections::{BTreeMap, HashMap, HashSet},
    sync::{Arc, Weak},
};

use capstan_gate::feed::{Identity, Update};
use parking_lot::Mutex;
use serde::Deserialize;
use serde_json::value::RawValue;
use tokio_util::task::AbortOnDropHandle;

use crate::{
    Cause, FetchError, Key, ObjectMeta, Unavailable, Watched,
    link::{Follower, Link, State},
    object::{decode, revision, revision_of, undecodable},
    subscribers::Subscribers,
};

const FINALIZER_DOMAINS: [&str; 2] = ["capstan.dev/", "cluster.x-k8s.io"];
const DELETE_FOR_MOVE: &str = "clusterctl.cluster.x-k8s.io/delete-for-move";

pub enum SparseEvent<'a> {
    /// Each object that is listed or changes.
    Applied(&'a ObjectMeta),
    /// A deletion missed by the watch is told only if the object is held or has a finalizer.
    Deleted(&'a ObjectMeta),
    /// [`Sparse::state`] changed, or a list ended, so that any object may be gone.
    State,
}

type Subscriber = dyn Fn(SparseEvent<'_>) + Send + Sync;

/// The objects of one kind that somebody holds, kept true by a watch on the metadata of all.
pub struct Sparse<T> {
    shared: Arc<Shared<T>>,
    watch: Arc<AbortOnDropHandle<()>>,
}

impl<T> Clone for Sparse<T> {
    fn clone(&self) -> Self {
        Self {
            shared: self.shared.clone(),
            watch: self.watch.clone(),
        }
    }
}

struct Shared<T> {
    link: Link,
    memory: Mutex<Memory<T>>,
    subscribers: Subscribers<Subscriber>,
}

struct Memory<T> {
    state: State,
    position: u64,
    slots: HashMap<Key, Slot<T>>,
    /// Unused slots are swept when there are this many, which keeps the cost per read constant.
    sweep_at: usize,
    finalized: BTreeMap<Key, Arc<ObjectMeta>>,
}

/// Exists from before a read is sent, so that it hears the events that overtake the reply.
struct Slot<T> {
    object: Weak<T>,
    revision: u64,
    /// No copy older than this is current.
    floor: u64,
    /// Cloned by each read under way.
    readers: Arc<()>,
    /// Whether the list under way has shown the object.
    listed: bool,
}

impl<T> Slot<T> {
    fn current(&self) -> Option<Arc<T>> {
        self.object
            .upgrade()
            .filter(|_| self.revision >= self.floor && self.revision != 0)
    }

    fn in_use(&self) -> bool {
        self.object.strong_count() > 0 || Arc::strong_count(&self.readers) > 1
    }
}

impl<T: Watched> Memory<T> {
    fn slot(&mut self, key: &Key, floor: u64) -> &mut Slot<T> {
        if self.slots.len() >= self.sweep_at {
            self.slots.retain(|_, slot| slot.in_use());
            self.sweep_at = 2 * self.slots.len() + 16;
        }
        self.slots.entry(key.clone()).or_insert_with(|| Slot {
            object: Weak::new(),
            revision: 0,
            floor,
            readers: Arc::default(),
            listed: false,
        })
    }

    fn keep(&mut self, object: &Arc<T>) {
        let meta = object.meta();
        let (key, revision, position) = (Key::of(meta), revision_of(meta), self.position);
        // With no slot, we cannot tell which of the events so far concerned this object.
        let slot = self.slot(&key, position);
        if revision >= slot.revision && revision >= slot.floor {
            (slot.object, slot.revision) = (Arc::downgrade(object), revision);
            if revision > position {
                self.note_finalizers(key, meta);
            }
        }
    }

    fn observe(&mut self, meta: &ObjectMeta, deleted: bool) {
        let (key, revision) = (Key::of(meta), revision_of(meta));
        if let Some(slot) = self.slots.get_mut(&key) {
            slot.floor = slot.floor.max(revision + u64::from(deleted));
            slot.listed = true;
            if slot.revision > revision {
                return;
            }
        }
        if deleted {
            self.finalized.remove(&key);
        } else {
            self.note_finalizers(key, meta);
        }
    }

    fn note_finalizers(&mut self, key: Key, meta: &ObjectMeta) {
        let mut finalizers = meta.finalizers.iter().flatten();
        if finalizers.any(|name| FINALIZER_DOMAINS.iter().any(|domain| name.contains(domain))) {
            self.finalized.insert(key, Arc::new(slim(meta)));
        } else {
            self.finalized.remove(&key);
        }
    }

    /// Ends a list, and returns those of `unseen` that it shows to be gone.
    fn complete_list(&mut self, revision: u64, unseen: HashSet<Key>) -> Vec<Arc<ObjectMeta>> {
        // Revisions go backwards when etcd is restored, and then nothing we hold can be trusted.
        let restored = revision < self.position;
        self.position = revision;
        let mut gone = Vec::new();
        for key in unseen {
            let held = self
                .slots
                .get(&key)
                .and_then(Slot::current)
                .map(|held| Arc::new(slim(held.meta())));
            let last = self.finalized.get(&key).cloned().or(held);
            if let Some(last) = last.filter(|last| restored || revision_of(last) <= revision) {
                self.finalized.remove(&key);
                gone.push(last);
            }
        }
        if restored {
            self.slots.clear();
        }
        for slot in self.slots.values_mut().filter(|slot| !slot.listed) {
            slot.floor = slot.floor.max(revision + 1);
        }
        gone
    }
}

fn slim(meta: &ObjectMeta) -> ObjectMeta {
    let moving = meta
        .annotations
        .as_ref()
        .and_then(|all| all.get_key_value(DELETE_FOR_MOVE));
    ObjectMeta {
        name: meta.name.clone(),
        namespace: meta.namespace.clone(),
        uid: meta.uid.clone(),
        resource_version: meta.resource_version.clone(),
        finalizers: meta.finalizers.clone(),
        deletion_timestamp: meta.deletion_timestamp.clone(),
        annotations: moving.map(|(name, value)| BTreeMap::from([(name.clone(), value.clone())])),
        ..ObjectMeta::default()
    }
}

impl<T: Watched> Sparse<T> {
    pub(crate) fn start(link: Link) -> Self {
        let memory = Memory {
            state: Err(Cause::Syncing),
            position: 0,
            slots: HashMap::new(),
            sweep_at: 0,
            finalized: BTreeMap::new(),
        };
        let shared = Arc::new(Shared {
            link,
            memory: Mutex::new(memory),
            subscribers: Subscribers::new(),
        });
        let observer = Observer {
            shared: shared.clone(),
            unseen: HashSet::new(),
        };
        let watch = shared.link.spawn(true, Box::new(observer));
        Self { shared, watch }
    }

    /// The version being watched, or why none is.
    pub fn state(&self) -> Result<String, Unavailable> {
        self.shared
            .memory
            .lock()
            .state
            .clone()
            .map_err(|cause| self.shared.link.unavailable(cause))
    }

    /// Answers from memory while a caller holds the object and the watch vouches for it.
    /// Otherwise, as when the watch is down or limited to another namespace, asks the API server.
    pub async fn get(&self, key: &Key) -> Result<Option<Arc<T>>, FetchError> {
        let link = &self.shared.link;
        let (state, _reading) = {
            let mut memory = self.shared.memory.lock();
            let state = memory.state.clone();
            let slot = memory.slot(key, 0);
            match slot.current() {
                Some(object) if state.is_ok() => return Ok(Some(object)),
                // The reply will be no older than anything heard so far, which may have set the
                // floor too high out of caution.
                None if Arc::strong_count(&slot.readers) == 1 => {
                    (slot.object, slot.floor, slot.revision) = (Weak::new(), 0, 0);
                }
                _ => {}
            }
            (state, slot.readers.clone())
        };
        let version = match (state, T::KIND.versions()) {
            (Ok(version), _) => version,
            (Err(Cause::Syncing | Cause::Forbidden | Cause::Failing(_)), [only]) => {
                (*only).to_owned()
            }
            (Err(cause), _) => return Err(link.unavailable(cause).into()),
        };
        let Some(raw) = link.fetch(&version, key).await? else {
            // A late reply to an earlier write must not bring it back.
            let mut memory = self.shared.memory.lock();
            let floor = memory.position + 1;
            let slot = memory.slot(key, floor);
            slot.floor = slot.floor.max(floor);
            return Ok(None);
        };
        let object = decode(&version, raw.get().as_bytes())
            .map_err(|why| link.unavailable(undecodable(key, &why)))?;
        Ok(Some(self.written(object)))
    }

    /// Takes in an API server's reply, so that no later read is older than it.
    pub fn written(&self, object: T) -> Arc<T> {
        let mut object = Arc::new(object);
        let key = Key::of(object.meta());
        if self.shared.link.covers(&key) {
            let mut memory = self.shared.memory.lock();
            // Callers share one copy, so that it lives until the last of them lets go.
            let held = memory
                .slots
                .get(&key)
                .and_then(|slot| slot.object.upgrade());
            if let Some(held) = held.filter(|held| held.meta() == object.meta()) {
                object = held;
            }
            memory.keep(&object);
        }
        object
    }

    /// `subscriber` may read the cache, and must not block.
    pub fn subscribe(&self, subscriber: impl Fn(SparseEvent<'_>) + Send + Sync + 'static) {
        self.shared.subscribers.add(Arc::new(subscriber));
    }

    /// The objects with a finalizer of Capstan or Cluster API, sorted by key. Each has only its
    /// name, namespace, UID, resource version, finalizers, deletion time and move annotation.
    pub fn with_finalizers(&self) -> Vec<Arc<ObjectMeta>> {
        self.shared
            .memory
            .lock()
            .finalized
            .values()
            .cloned()
            .collect()
    }
}

struct Observer<T> {
    shared: Arc<Shared<T>>,
    /// What we knew of when the list under way began, and it has not shown yet.
    unseen: HashSet<Key>,
}

impl<T: Watched> Observer<T> {
    fn observe(&mut self, identity: Identity, raw: &RawValue, deleted: bool) {
        #[derive(Deserialize)]
        struct Object {
            metadata: ObjectMeta,
        }
        let meta = match serde_json::from_str(raw.get()) {
            Ok(Object { metadata }) => ObjectMeta {
                managed_fields: None,
                ..metadata
            },
            Err(_) => ObjectMeta {
                namespace: Some(identity.namespace).filter(|name| !name.is_empty()),
                name: Some(identity.name),
                uid: Some(identity.uid),
                resource_version: Some(identity.resource_version),
                ..ObjectMeta::default()
            },
        };
        self.unseen.remove(&Key::of(&meta));
        self.shared.memory.lock().observe(&meta, deleted);
        self.shared.subscribers.each(|subscriber| {
            subscriber(if deleted {
                SparseEvent::Deleted(&meta)
            } else {
                SparseEvent::Applied(&meta)
            });
        });
    }

    fn advance(&self, resource_version: &str) {
        let mut memory = self.shared.memory.lock();
        memory.position = memory.position.max(revision(resource_version));
    }
}

impl<T: Watched> Follower for Observer<T> {
    fn state(&self) -> State {
        self.shared.memory.lock().state.clone()
    }

    fn set_state(&mut self, state: State) {
        {
            let mut memory = self.shared.memory.lock();
            if state == Err(Cause::Absent) {
                memory.slots.clear();
                memory.finalized.clear();
            }
            memory.state = state;
        }
        self.shared
            .subscribers
            .each(|subscriber| subscriber(SparseEvent::State));
    }

    fn update(&mut self, _: &str, update: Update<'_>) {
        match update {
            Update::Listing => {
                let mut memory = self.shared.memory.lock();
                memory
                    .slots
                    .values_mut()
                    .for_each(|slot| slot.listed = false);
                self.unseen = memory
                    .slots
                    .keys()
                    .chain(memory.finalized.keys())
                    .cloned()
                    .collect();
            }
            Update::Listed(identity, raw) => self.observe(identity, raw, false),
            Update::Complete(at) => {
                let unseen = std::mem::take(&mut self.unseen);
                let gone = self
                    .shared
                    .memory
                    .lock()
                    .complete_list(revision(at), unseen);
                for meta in gone {
                    self.shared
                        .subscribers
                        .each(|subscriber| subscriber(SparseEvent::Deleted(&meta)));
                }
                self.shared
                    .subscribers
                    .each(|subscriber| subscriber(SparseEvent::State));
            }
            Update::Applied(identity, raw) => {
                self.advance(&identity.resource_version);
                self.observe(identity, raw, false);
            }
            Update::Deleted(identity, raw) => {
                self.advance(&identity.resource_version);
                self.observe(identity, raw, true);
            }
            Update::Bookmark(at) => self.advance(at),
            Update::NotServed | Update::Health(_) => {}
        }
    }
}
