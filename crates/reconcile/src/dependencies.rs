//! Who read what, so that a change wakes exactly the objects that looked at it.

use std::collections::BTreeSet;
use std::hash::{BuildHasher, RandomState};
use std::sync::Arc;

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

/// The hash of a topic, which takes a fraction of its memory. Two topics that share one only
/// wake each other's readers for nothing.
pub(crate) type Digest = u64;

#[derive(Default)]
pub(crate) struct Dependencies {
    hasher: RandomState,
    edges: Mutex<BTreeSet<(Digest, Arc<Dependent>)>>,
}

impl Dependencies {
    pub fn digest(&self, topic: &Topic) -> Digest {
        self.hasher.hash_one(topic)
    }

    pub fn add(&self, topic: Digest, dependent: &Arc<Dependent>) {
        self.edges.lock().insert((topic, Arc::clone(dependent)));
    }

    pub fn remove(&self, topic: Digest, dependent: &Arc<Dependent>) {
        self.edges.lock().remove(&(topic, Arc::clone(dependent)));
    }

    pub fn of(&self, changed: &[Topic]) -> Vec<Dependent> {
        let (edges, least) = (self.edges.lock(), Arc::new((0, Key::new("", ""))));
        let readers = |topic: Digest| {
            let from = edges.range((topic, Arc::clone(&least))..);
            from.take_while(move |(read, _)| *read == topic)
        };
        let found = changed.iter().map(|it| self.digest(it)).flat_map(readers);
        found.map(|(_, dependent)| (**dependent).clone()).collect()
    }

    pub fn clear(&self) {
        self.edges.lock().clear();
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_change_names_those_who_still_read_it() {
        let all = Dependencies::default();
        let [a, b] = [(0, "a"), (1, "b")].map(|(at, name)| Arc::new((at, Key::new("", name))));
        let (both, own) = (Topic::All(0), Topic::All(1));
        for (topic, reader) in [(&both, &a), (&both, &b), (&both, &b), (&own, &b)] {
            all.add(all.digest(topic), reader);
        }
        assert_eq!(all.of(&[Topic::All(0)]), [(*a).clone(), (*b).clone()]);
        all.remove(all.digest(&both), &Arc::new((*b).clone()));
        assert_eq!(all.of(&[both]), [(*a).clone()]);
        assert_eq!(all.of(&[own, Topic::All(2)]), [(*b).clone()]);
    }
}
