//! Answers that callers share for a while.

use std::collections::HashMap;
use std::hash::Hash;
use std::sync::Arc;
use std::time::Duration;

use capstan_door::Fault;
use parking_lot::Mutex;
use tokio::sync::OnceCell;
use tokio::time::Instant;

/// An answer, with the time at which it was first asked for.
type Slot<V> = (Instant, Arc<OnceCell<V>>);

pub(crate) struct Cache<K, V> {
    lifetime: Duration,
    slots: Mutex<HashMap<K, Slot<V>>>,
}

impl<K: Eq + Hash, V: Clone> Cache<K, V> {
    pub fn new(lifetime: Duration) -> Self {
        Self {
            lifetime,
            slots: Mutex::default(),
        }
    }

    /// Callers that come together share one `fetch`. A fault is not kept.
    pub async fn get(
        &self,
        key: K,
        fetch: impl Future<Output = Result<V, Fault>>,
    ) -> Result<V, Fault> {
        let cell = {
            let mut slots = self.slots.lock();
            slots.retain(|_, (asked, _)| asked.elapsed() < self.lifetime);
            let slot = slots.entry(key);
            Arc::clone(&slot.or_insert_with(|| (Instant::now(), Arc::default())).1)
        };
        cell.get_or_try_init(|| fetch).await.cloned()
    }

    /// A fetch that is under way then serves no later caller.
    pub fn forget(&self, is_stale: impl Fn(&K) -> bool) {
        self.slots.lock().retain(|key, _| !is_stale(key));
    }
}
