//! Who read what, so that a change wakes exactly the objects that looked at it.

use std::collections::{HashMap, HashSet};

use capstan_cache::Key;
use capstan_gate::KindName;
use parking_lot::Mutex;

/// Most start with the position of a source.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Topic {
    Object(usize, Key),
    /// Every object labelled as part of that cluster.
    Cluster(usize, Key),
    All(usize),
    /// The state of a kind named at run time, or one object of it, or with an empty name all in a
    /// namespace.
    Named(KindName, Option<Key>),
}

/// A controller's position, and one of its objects.
pub(crate) type Dependent = (usize, Key);

#[derive(Default)]
pub(crate) struct Dependencies(Mutex<HashMap<Topic, HashSet<Dependent>>>);

impl Dependencies {
    pub fn add(&self, topic: Topic, dependent: Dependent) {
        self.0.lock().entry(topic).or_default().insert(dependent);
    }

    pub fn remove(&self, topic: &Topic, dependent: &Dependent) {
        let mut topics = self.0.lock();
        if let Some(dependents) = topics.get_mut(topic) {
            dependents.remove(dependent);
            if dependents.is_empty() {
                topics.remove(topic);
            }
        }
    }

    pub fn of(&self, changed: &[Topic]) -> Vec<Dependent> {
        let topics = self.0.lock();
        let dependents = changed.iter().filter_map(|topic| topics.get(topic));
        dependents.flatten().cloned().collect()
    }

    pub fn clear(&self) {
        self.0.lock().clear();
    }
}
