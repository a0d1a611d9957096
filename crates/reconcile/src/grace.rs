//! The time that an unused credential keeps its finalizer where there are other shards.

use std::collections::HashMap;
use std::time::Duration;

use capstan_cache::ObjectMeta;
use tokio::time::Instant;

use crate::meta::Meta;

/// Another shard places a hold before it stores the record that accounts for it, and shares no
/// lock with us. If it takes longer than this, its next run places the hold again.
const OTHER_SHARDS_RECORD: Duration = Duration::from_secs(5);

/// A credential's UID and resource version. Any write may be a new hold, and starts the time again.
type Revision = (Option<String>, Option<String>);

#[derive(Default)]
pub(crate) struct Grace {
    last_review: HashMap<Revision, Instant>,
    this_review: HashMap<Revision, Instant>,
    next_end: Option<Instant>,
}

impl Grace {
    /// For each credential that a review finds unused.
    pub fn is_over(&mut self, credential: &ObjectMeta) -> bool {
        // It can get no new finalizer.
        if credential.is_deleting() {
            return true;
        }
        let revision = (credential.uid.clone(), credential.resource_version.clone());
        let (now, known) = (Instant::now(), self.last_review.get(&revision).copied());
        let end = known.unwrap_or(now + OTHER_SHARDS_RECORD);
        self.this_review.insert(revision, end);
        if end > now {
            self.next_end = Some(self.next_end.map_or(end, |next| next.min(end)));
        }
        end <= now
    }

    /// Forgets those that the review did not find unused, and says when to review again.
    pub fn end_review(&mut self) -> Option<Instant> {
        self.last_review = std::mem::take(&mut self.this_review);
        self.next_end.take()
    }
}

#[cfg(test)]
mod tests {
    use serde_json::{from_value, json};
    use tokio::time::sleep_until;

    use super::*;

    #[tokio::test(start_paused = true)]
    async fn each_credential_waits_its_own_time_from_its_last_write() {
        let [idle, written, rewritten, deleting] = [
            json!({"uid": "a", "resourceVersion": "1"}),
            json!({"uid": "b", "resourceVersion": "2"}),
            json!({"uid": "b", "resourceVersion": "3"}),
            json!({"uid": "c", "deletionTimestamp": "2026-01-01T00:00:00Z"}),
        ]
        .map(|it| from_value::<ObjectMeta>(it).unwrap());
        let mut grace = Grace::default();
        let over = [&idle, &written, &deleting].map(|it| grace.is_over(it));
        assert_eq!(over, [false, false, true]);

        sleep_until(grace.end_review().unwrap()).await;
        let over = [&idle, &rewritten].map(|it| grace.is_over(it));
        assert_eq!(over, [true, false]);

        // One that was in use meanwhile starts again.
        assert!(grace.end_review().is_some());
        assert_eq!(grace.end_review(), None);
        assert!(!grace.is_over(&idle));
    }
}
