//! Answers that many VMs share, kept briefly so that calls do not grow with their number.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::{Duration, Instant};

use capstan_door::Fault;
use parking_lot::Mutex;

const LIFETIME: Duration = Duration::from_secs(60);

type Slot<T> = Arc<tokio::sync::Mutex<Option<(Instant, Arc<T>)>>>;

pub struct Memo<T>(Mutex<HashMap<String, Slot<T>>>);

impl<T> Default for Memo<T> {
    fn default() -> Self {
        Self(Mutex::default())
    }
}

impl<T> Memo<T> {
    /// Callers of one key share a load. With `since`, only a load begun after that moment will do.
    pub async fn get(
        &self,
        key: &str,
        since: Option<Instant>,
        load: impl Future<Output = Result<T, Fault>>,
    ) -> Result<Arc<T>, Fault> {
        let slot = self.slot(key);
        let mut slot = slot.lock().await;
        if let Some((begun, value)) = &*slot
            && begun.elapsed() < LIFETIME
            && since.is_none_or(|since| *begun >= since)
        {
            return Ok(value.clone());
        }
        let begun = Instant::now();
        let value = Arc::new(load.await?);
        *slot = Some((begun, value.clone()));
        Ok(value)
    }

    fn slot(&self, key: &str) -> Slot<T> {
        let mut slots = self.0.lock();
        slots.retain(|_, slot| {
            let is_fresh = |(begun, _): &(Instant, _)| begun.elapsed() < LIFETIME;
            Arc::strong_count(slot) > 1
                || (slot.try_lock()).is_ok_and(|value| value.as_ref().is_some_and(is_fresh))
        });
        slots.entry(key.into()).or_default().clone()
    }
}

impl Memo<Vec<String>> {
    /// A remembered yes is trusted. A no is always checked, since a change would follow from it.
    pub async fn contains<F>(
        &self,
        key: &str,
        member: &str,
        load: impl Fn() -> F,
    ) -> Result<bool, Fault>
    where
        F: Future<Output = Result<Vec<String>, Fault>>,
    {
        for since in [None, Some(Instant::now())] {
            let members = self.get(key, since, load()).await?;
            if members.iter().any(|id| id == member) {
                return Ok(true);
            }
        }
        Ok(false)
    }
}
