use std::{collections::BTreeMap, sync::Arc};

use capstan_gate::feed::{Identity, Update};
use parking_lot::{ReentrantMutex, RwLock, RwLockReadGuard};
use serde_json::value::RawValue;
use tokio_util::task::AbortOnDropHandle;

use crate::{
    Cause, FetchError, Key, Unavailable, Watched,
    kept::{Keeper, Kept},
    link::{Follower, Link, State},
    object::{decode, revision, revision_of, undecodable},
    subscribers::Subscribers,
    table::{Change, Found, Sighting, Table},
};

pub enum Event<'a, T> {
    /// `listed` marks the objects of the first list, which are told again if it starts over. An
    /// object that was replaced by another of the same name is `Deleted` first.
    Applied {
        old: Option<&'a T>,
        new: &'a T,
        listed: bool,
    },
    Deleted(&'a T),
    /// This object can no longer be decoded, or one that never could has come or gone.
    Undecodable(&'a Key),
    /// [`Store::state`] changed.
    State,
}

type Subscriber<T> = dyn Fn(Event<'_, T>) + Send + Sync;

/// Every object of one kind.
///
/// All but the latest few rest compressed, and are decoded for each read. Who reads many at once
/// does so again at every change, so [`Store::list`] and [`Store::indexed`] leave theirs decoded.
pub struct Store<T> {
    shared: Arc<Shared<T>>,
    watch: Arc<AbortOnDropHandle<()>>,
}

impl<T> Clone for Store<T> {
    fn clone(&self) -> Self {
        Self {
            shared: self.shared.clone(),
            watch: self.watch.clone(),
        }
    }
}

struct Shared<T> {
    link: Link,
    table: RwLock<Table<T>>,
    subscribers: Subscribers<Subscriber<T>>,
    /// Held from a change until it is told, so that subscribers hear of changes in order.
    turn: ReentrantMutex<()>,
}

impl<T: Watched> Store<T> {
    pub(crate) fn start(link: Link) -> Self {
        let shared = Arc::new(Shared {
            link,
            table: RwLock::new(Table::new()),
            subscribers: Subscribers::new(),
            turn: ReentrantMutex::new(()),
        });
        let filler = Filler {
            shared: shared.clone(),
            keeper: Keeper::new(),
            listing: BTreeMap::new(),
        };
        let watch = shared.link.spawn(false, Box::new(filler));
        Self { shared, watch }
    }

    /// The version being read, or why the store cannot be.
    pub fn state(&self) -> Result<String, Unavailable> {
        self.shared
            .table
            .read()
            .state
            .clone()
            .map_err(|cause| self.unavailable(cause))
    }

    /// `Ok(None)` only if the store is synced and would have seen the object.
    pub fn get(&self, key: &Key) -> Result<Option<Arc<T>>, Unavailable> {
        let table = self.synced()?;
        if !self.shared.link.covers(key) {
            let why = format!(
                "namespace {:?} is outside this manager's --namespace",
                key.namespace
            );
            return Err(self.unavailable(Cause::Failing(why)));
        }
        let kept = table.get(key).map(|seen| seen.object.clone());
        drop(table);
        let object = kept.map(|kept| kept?.read()).transpose();
        object.map_err(|why| self.unavailable(undecodable(key, &why)))
    }

    /// Sorted by key. Leaves out [`Store::undecodable`] objects.
    pub fn list(&self) -> Result<Vec<Arc<T>>, Unavailable> {
        let found = self.synced()?.objects();
        self.open(found)
    }

    /// The keys of [`Store::list`], which cost far less.
    pub fn keys(&self) -> Result<Vec<Key>, Unavailable> {
        Ok(keys_of(self.synced()?.objects()))
    }

    /// The objects that exist but cannot be decoded, each with the decoder's complaint.
    pub fn undecodable(&self) -> Vec<(Key, String)> {
        self.shared.table.read().undecodable()
    }

    /// Does nothing if there is already an index of this name.
    pub fn add_index(&self, name: &'static str, keys: fn(&T) -> Vec<String>) {
        self.shared.table.write().add_index(name, keys);
    }

    /// Sorted by key. Leaves out [`Store::undecodable`] objects.
    pub fn indexed(&self, name: &'static str, key: &str) -> Result<Vec<Arc<T>>, Unavailable> {
        self.open(self.find(name, key)?)
    }

    /// The keys of [`Store::indexed`], which cost far less.
    pub fn indexed_keys(&self, name: &'static str, key: &str) -> Result<Vec<Key>, Unavailable> {
        self.find(name, key).map(keys_of)
    }

    /// Whether any of [`Store::indexed`] passes `test`. It reads no further than the first that does.
    pub fn any_indexed(
        &self,
        name: &'static str,
        key: &str,
        mut test: impl FnMut(&T) -> bool,
    ) -> Result<bool, Unavailable> {
        for (key, kept) in self.find(name, key)? {
            let object = kept
                .read()
                .map_err(|why| self.unavailable(undecodable(&key, &why)))?;
            if test(&object) {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// `subscriber` is called after each change, may read the store, and must not block. Nothing
    /// is replayed: subscribe, then list. The first list's events come before the store is synced.
    pub fn subscribe(&self, subscriber: impl Fn(Event<'_, T>) + Send + Sync + 'static) {
        self.shared.subscribers.add(Arc::new(subscriber));
    }

    /// Takes in an API server's reply, so that no later read is older than it. Subscribers hear
    /// of it once: now, or from the watch if that was quicker.
    pub fn written(&self, object: T) -> Arc<T> {
        let object = Arc::new(object);
        let meta = object.meta();
        let key = Key::of(meta);
        if self.shared.link.covers(&key) {
            let uid = meta.uid.clone().unwrap_or_default();
            let seen = Sighting {
                uid,
                revision: revision_of(meta),
                object: Ok(Kept::new(object.clone())),
            };
            self.shared.change(|table| table.written(key, seen));
        }
        object
    }

    /// Reads the object from the API server and writes it through. One that is gone stays in the
    /// store until the watch brings its last state.
    pub async fn fetch(&self, key: &Key) -> Result<Option<Arc<T>>, FetchError> {
        let version = self.state()?;
        let Some(raw) = self.shared.link.fetch(&version, key).await? else {
            return Ok(None);
        };
        let object = decode(&version, raw.get().as_bytes())
            .map_err(|why| self.unavailable(undecodable(key, &why)))?;
        Ok(Some(self.written(object)))
    }

    fn find(&self, index: &str, term: &str) -> Result<Found<T>, Unavailable> {
        let found = self.synced()?.indexed(index, term);
        found.ok_or_else(|| self.unavailable(Cause::Failing(format!("it has no index {index:?}"))))
    }

    fn open(&self, found: Found<T>) -> Result<Vec<Arc<T>>, Unavailable> {
        let objects = found.into_iter().map(|(key, kept)| {
            kept.open()
                .map_err(|why| self.unavailable(undecodable(&key, &why)))
        });
        objects.collect()
    }

    fn synced(&self) -> Result<RwLockReadGuard<'_, Table<T>>, Unavailable> {
        let table = self.shared.table.read();
        match &table.state {
            Ok(_) => Ok(table),
            Err(cause) => Err(self.unavailable(cause.clone())),
        }
    }

    fn unavailable(&self, cause: Cause) -> Unavailable {
        self.shared.link.unavailable(cause)
    }
}

fn keys_of<T>(found: Found<T>) -> Vec<Key> {
    found.into_iter().map(|(key, _)| Key::clone(&key)).collect()
}

impl<T: Watched> Shared<T> {
    fn change(&self, edit: impl FnOnce(&mut Table<T>)) {
        let _turn = self.turn.lock();
        let changes = {
            let mut table = self.table.write();
            edit(&mut table);
            std::mem::take(&mut table.changes)
        };
        for change in &changes {
            if let Change::Undecodable(key, Some(why)) = change {
                tracing::warn!(kind = %self.link.kind, object = %key, why, "Skipping an object that cannot be decoded");
            }
            self.subscribers.each(|subscriber| {
                subscriber(match change {
                    Change::Applied { old, new, listed } => Event::Applied {
                        old: old.as_deref(),
                        new,
                        listed: *listed,
                    },
                    Change::Deleted(object) => Event::Deleted(object),
                    Change::Undecodable(key, _) => Event::Undecodable(key),
                    Change::State => Event::State,
                });
            });
        }
    }
}

struct Filler<T> {
    shared: Arc<Shared<T>>,
    keeper: Keeper<T>,
    /// The pages so far. Those of a relist replace the store's contents only once all have come.
    listing: BTreeMap<Key, Sighting<T>>,
}

impl<T: Watched> Filler<T> {
    fn sight(&mut self, version: &str, identity: Identity, raw: &RawValue) -> (Key, Sighting<T>) {
        let Identity {
            namespace,
            name,
            uid,
            resource_version,
        } = identity;
        let (key, revision) = (Key { namespace, name }, revision(&resource_version));
        let held = self
            .shared
            .table
            .read()
            .unchanged(&key, version, &uid, revision);
        let object = self.keeper.keep(held, version, raw);
        (
            key,
            Sighting {
                uid,
                revision,
                object,
            },
        )
    }
}

impl<T: Watched> Follower for Filler<T> {
    fn state(&self) -> State {
        self.shared.table.read().state.clone()
    }

    fn set_state(&mut self, state: State) {
        self.shared.change(|table| table.set_state(state));
    }

    fn update(&mut self, version: &str, update: Update<'_>) {
        match update {
            Update::Listing => {
                self.listing.clear();
                self.shared.change(Table::begin_list);
            }
            Update::Listed(identity, raw) => {
                let (key, seen) = self.sight(version, identity, raw);
                self.shared.change(|table| table.listed(&key, &seen));
                self.listing.insert(key, seen);
            }
            Update::Complete(at) => {
                let listed = std::mem::take(&mut self.listing);
                self.shared
                    .change(|table| table.complete_list(version, revision(at), listed));
            }
            Update::Applied(identity, raw) => {
                let (key, seen) = self.sight(version, identity, raw);
                self.shared.change(|table| table.applied(key, seen));
            }
            Update::Deleted(identity, raw) => {
                let (key, seen) = self.sight(version, identity, raw);
                self.shared.change(|table| table.deleted(&key, seen));
            }
            Update::Bookmark(at) => self.shared.change(|table| table.advance(revision(at))),
            Update::NotServed | Update::Health(_) => {}
        }
    }
}
