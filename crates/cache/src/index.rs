//! The keys of a store's objects, by the terms that a function gives for each.

use std::{
    collections::HashMap,
    panic::{AssertUnwindSafe, catch_unwind},
    sync::Arc,
};

use crate::Key;

pub struct Index<T> {
    terms: fn(&T) -> Vec<String>,
    /// Sorted. Many terms have one key, for which a tree would take ten times the memory.
    keys: HashMap<Box<str>, Vec<Arc<Key>>>,
}

impl<T> Index<T> {
    pub fn new(terms: fn(&T) -> Vec<String>) -> Self {
        let keys = HashMap::new();
        Self { terms, keys }
    }

    pub fn keys(&self, term: &str) -> &[Arc<Key>] {
        self.keys.get(term).map_or(&[], Vec::as_slice)
    }

    pub fn add(&mut self, key: &Arc<Key>, object: &T) {
        for term in self.terms(object) {
            let keys = self.keys.entry(term.as_str().into()).or_default();
            if let Err(place) = keys.binary_search(key) {
                keys.insert(place, Arc::clone(key));
            }
        }
    }

    pub fn remove(&mut self, key: &Arc<Key>, object: &T) {
        for term in self.terms(object) {
            if let Some(keys) = self.keys.get_mut(term.as_str())
                && let Ok(place) = keys.binary_search(key)
            {
                keys.remove(place);
                if keys.is_empty() {
                    self.keys.remove(term.as_str());
                }
            }
        }
    }

    fn terms(&self, object: &T) -> Vec<String> {
        catch_unwind(AssertUnwindSafe(|| (self.terms)(object))).unwrap_or_default()
    }
}
