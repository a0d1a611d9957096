//! The contents of a store, and the rules by which they change.

use std::{
    collections::{BTreeMap, HashMap, HashSet},
    sync::Arc,
};

use crate::{Cause, Key, Watched, index::Index, kept::Kept, link::State};

/// An object as one reply or event showed it.
pub struct Sighting<T> {
    pub uid: String,
    pub revision: u64,
    pub object: Result<Arc<Kept<T>>, String>,
}

/// Objects that can be decoded, sorted by key.
pub type Found<T> = Vec<(Arc<Key>, Arc<Kept<T>>)>;

pub enum Change<T> {
    Applied {
        old: Option<Arc<T>>,
        new: Arc<T>,
        listed: bool,
    },
    Deleted(Arc<T>),
    /// With the complaint, or with none when such an object is gone.
    Undecodable(Key, Option<String>),
    State,
}

struct Entry<T> {
    seen: Sighting<T>,
    /// The last form of the object that could be decoded.
    readable: Option<Arc<Kept<T>>>,
}

pub struct Table<T> {
    pub state: State,
    /// What subscribers have yet to hear.
    pub changes: Vec<Change<T>>,
    entries: BTreeMap<Arc<Key>, Entry<T>>,
    undecodable: BTreeMap<Key, String>,
    indexes: HashMap<&'static str, Index<T>>,
    /// Every event up to this revision has been taken in.
    position: u64,
    /// The version of the last whole list.
    version: Option<String>,
    /// While a list is under way, the keys written through since it began.
    written: Option<HashSet<Key>>,
}

impl<T: Watched> Table<T> {
    pub fn new() -> Self {
        Self {
            state: Err(Cause::Syncing),
            changes: Vec::new(),
            entries: BTreeMap::new(),
            undecodable: BTreeMap::new(),
            indexes: HashMap::new(),
            position: 0,
            version: None,
            written: None,
        }
    }

    pub fn get(&self, key: &Key) -> Option<&Sighting<T>> {
        self.entries.get(key).map(|entry| &entry.seen)
    }

    /// The object, if we hold exactly this revision, decoded from this version.
    pub fn unchanged(
        &self,
        key: &Key,
        version: &str,
        uid: &str,
        revision: u64,
    ) -> Option<Arc<Kept<T>>> {
        let seen = self
            .get(key)
            .filter(|seen| revision != 0 && seen.revision == revision && seen.uid == uid)?;
        seen.object
            .clone()
            .ok()
            .filter(|_| self.version.as_deref() == Some(version))
    }

    pub fn objects(&self) -> Found<T> {
        let entries = self.entries.iter();
        entries
            .filter_map(|(key, entry)| Some((key.clone(), entry.seen.object.clone().ok()?)))
            .collect()
    }

    pub fn undecodable(&self) -> Vec<(Key, String)> {
        self.undecodable.clone().into_iter().collect()
    }

    pub fn add_index(&mut self, name: &'static str, terms: fn(&T) -> Vec<String>) {
        self.indexes.entry(name).or_insert_with(|| {
            let mut index = Index::new(terms);
            for (key, entry) in &self.entries {
                if let Ok(Ok(object)) = entry.seen.object.as_ref().map(|it| it.read()) {
                    index.add(key, &object);
                }
            }
            index
        });
    }

    /// `None` if there is no such index.
    pub fn indexed(&self, name: &str, term: &str) -> Option<Found<T>> {
        let keys = self.indexes.get(name)?.keys(term).iter();
        let found = keys.filter_map(|key| Some((key.clone(), self.get(key)?.object.clone().ok()?)));
        Some(found.collect())
    }

    pub fn set_state(&mut self, state: State) {
        self.state = state;
        self.changes.push(Change::State);
        // No object outlives its CRD. In any other state they may all still be there.
        if self.state == Err(Cause::Absent) {
            self.retain(|_| false);
            self.version = None;
        }
    }

    pub fn advance(&mut self, revision: u64) {
        self.position = self.position.max(revision);
    }

    /// Whether an event at `revision` is later than our copy, which a write may have put ahead.
    pub fn is_news(&self, key: &Key, revision: u64) -> bool {
        revision == 0 || self.get(key).is_none_or(|seen| seen.revision < revision)
    }

    pub fn applied(&mut self, key: Key, seen: Sighting<T>) {
        self.advance(seen.revision);
        if self.is_news(&key, seen.revision) {
            self.put(key, seen, false);
        } else if let (Some(held), Ok(kept)) = (self.entries.get_mut(&key), &seen.object)
            && (&held.seen.uid, held.seen.revision) == (&seen.uid, seen.revision)
            && held.seen.object.is_ok()
        {
            // A write's reply came while the event was being decoded, and would never be packed.
            (held.readable, held.seen) = (Some(kept.clone()), seen);
        }
    }

    pub fn deleted(&mut self, key: &Key, last: Sighting<T>) {
        self.advance(last.revision);
        let Some(held) = self.get(key) else { return };
        if held.uid == last.uid {
            self.remove(key, last.object.and_then(|it| it.read()).ok());
        } else if self.is_news(key, last.revision) {
            self.remove(key, None);
        }
    }

    /// A reply at or behind the position says nothing new, and its object may be gone by now.
    pub fn written(&mut self, key: Key, seen: Sighting<T>) {
        let ahead = seen.revision > self.position && self.is_news(&key, seen.revision);
        if ahead && self.state != Err(Cause::Absent) {
            if let Some(written) = &mut self.written {
                written.insert(key.clone());
            }
            self.put(key, seen, false);
        }
    }

    pub fn begin_list(&mut self) {
        self.written = Some(HashSet::new());
    }

    /// Nobody reads before the first list is whole, so its objects go in as they come, while they
    /// are still decoded.
    pub fn listed(&mut self, key: &Key, seen: &Sighting<T>) {
        if self.version.is_none() && seen.revision != 0 && self.is_news(key, seen.revision) {
            let seen = Sighting {
                uid: seen.uid.clone(),
                revision: seen.revision,
                object: seen.object.clone(),
            };
            self.put(key.clone(), seen, true);
        }
    }

    /// The list outranks everything but a write made while it was under way. That holds even if
    /// revisions went backwards, as they do when etcd is restored.
    pub fn complete_list(
        &mut self,
        version: &str,
        revision: u64,
        listed: BTreeMap<Key, Sighting<T>>,
    ) {
        let first = self.version.replace(version.to_owned()).is_none();
        let mut ahead = self.written.take().unwrap_or_default();
        ahead.retain(|key| self.get(key).is_some_and(|seen| seen.revision > revision));
        self.position = revision;
        self.retain(|key| listed.contains_key(key) || ahead.contains(key));
        for (key, seen) in listed {
            let same = match (self.get(&key).map(|held| &held.object), &seen.object) {
                (Some(Ok(held)), Ok(object)) => Arc::ptr_eq(held, object),
                _ => false,
            };
            if !same && !ahead.contains(&key) {
                self.put(key, seen, first);
            }
        }
    }

    fn retain(&mut self, keep: impl Fn(&Key) -> bool) {
        let gone: Vec<_> = self
            .entries
            .keys()
            .filter(|key| !keep(key))
            .cloned()
            .collect();
        for key in gone {
            self.remove(&key, None);
        }
    }

    fn put(&mut self, key: Key, seen: Sighting<T>, listed: bool) {
        if self.get(&key).is_some_and(|held| held.uid != seen.uid) {
            self.remove(&key, None);
        }
        let (old_entry, old) = self.take(&key).unzip();
        let key = Arc::new(key);
        let decoded = seen.object.clone().and_then(|it| it.read());
        let readable = match &decoded {
            Ok(new) => {
                self.undecodable.remove(&key);
                for index in self.indexes.values_mut() {
                    index.add(&key, new);
                }
                self.changes.push(Change::Applied {
                    old: old.flatten(),
                    new: new.clone(),
                    listed,
                });
                seen.object.clone().ok()
            }
            Err(why) => {
                let key = Key::clone(&key);
                if self.undecodable.insert(key.clone(), why.clone()).as_ref() != Some(why) {
                    self.changes
                        .push(Change::Undecodable(key, Some(why.clone())));
                }
                old_entry.and_then(|entry| entry.readable)
            }
        };
        self.entries.insert(key, Entry { seen, readable });
    }

    fn remove(&mut self, key: &Key, last: Option<Arc<T>>) {
        let Some((_, held)) = self.take(key) else {
            return;
        };
        self.undecodable.remove(key);
        self.changes.push(match last.or(held) {
            Some(object) => Change::Deleted(object),
            None => Change::Undecodable(key.clone(), None),
        });
    }

    /// The entry, and its last readable form decoded.
    fn take(&mut self, key: &Key) -> Option<(Entry<T>, Option<Arc<T>>)> {
        let (key, entry) = self.entries.remove_entry(key)?;
        let object = entry.readable.as_ref().and_then(|it| it.read().ok());
        if let Some(object) = &object {
            for index in self.indexes.values_mut() {
                index.remove(&key, object);
            }
        }
        Some((entry, object))
    }
}
