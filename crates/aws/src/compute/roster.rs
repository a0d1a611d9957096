//! Reads that all machines of an account and region share, so that their number sets no pace.

use std::collections::HashMap;
use std::sync::{Arc, LazyLock, Weak};
use std::time::{Duration, Instant};

use parking_lot::Mutex;

use super::Ec2Instance;
use crate::{Aws, Reply};

/// No shared answer is older.
const LONGEST_LIFE: Duration = Duration::from_secs(60);
/// An instance or a cluster that nobody has asked about for this long is dropped.
const FORGOTTEN_AFTER: Duration = Duration::from_secs(2 * 3600);

type Rosters = HashMap<(String, String), Weak<Roster>>;
static ROSTERS: LazyLock<Mutex<Rosters>> = LazyLock::new(Mutex::default);

#[derive(Default)]
pub(crate) struct Roster {
    /// Held while it is renewed, so that those who wait share the answer.
    listing: tokio::sync::Mutex<Option<Listing>>,
    /// When each instance, and each cluster's tag, was last asked about.
    instances: Mutex<HashMap<String, Instant>>,
    clusters: Mutex<HashMap<String, Instant>>,
    answers: tokio::sync::Mutex<HashMap<String, (Instant, Vec<String>)>>,
}

struct Listing {
    begun: Instant,
    clusters: Vec<String>,
    instances: HashMap<String, Ec2Instance>,
}

impl Roster {
    pub fn of(account: &str, region: &str) -> Arc<Self> {
        let mut rosters = ROSTERS.lock();
        rosters.retain(|_, roster| roster.strong_count() > 0);
        let slot = rosters.entry((account.into(), region.into())).or_default();
        let roster = slot.upgrade().unwrap_or_default();
        *slot = Arc::downgrade(&roster);
        roster
    }

    fn wanted_clusters(&self) -> Vec<String> {
        let is_recent = |_: &String, asked: &mut Instant| asked.elapsed() < FORGOTTEN_AFTER;
        self.instances.lock().retain(is_recent);
        let mut clusters = self.clusters.lock();
        clusters.retain(is_recent);
        clusters.keys().cloned().collect()
    }
}

/// How old a listing may be for an instance that was last read so long ago. Being younger than
/// that read, it never takes a machine back in time.
fn tolerance(since_last_read: Option<Duration>) -> Duration {
    since_last_read.map_or(LONGEST_LIFE, |since| LONGEST_LIFE.min(since / 2))
}

impl Aws {
    /// The instance as it is now.
    pub fn instance<'a>(&'a self, id: &'a str) -> Reply<'a, Option<Ec2Instance>> {
        Box::pin(async move {
            let found = self.instances_by_id(&[id.into()]).await?.pop();
            let roster = &self.clients.roster;
            roster.instances.lock().insert(id.into(), Instant::now());
            Ok(found)
        })
    }

    /// The instance as a recent listing has it. One listing covers every cluster that is asked
    /// about; `cluster` is the key of a tag that all of one's instances have.
    pub fn resting_instance<'a>(
        &'a self,
        id: &'a str,
        cluster: &'a str,
    ) -> Reply<'a, Option<Ec2Instance>> {
        Box::pin(async move {
            let (roster, now) = (&self.clients.roster, Instant::now());
            roster.clusters.lock().insert(cluster.into(), now);
            let last_read = roster.instances.lock().insert(id.into(), now);
            let tolerance = tolerance(last_read.map(|at| now.duration_since(at)));
            let mut listing = roster.listing.lock().await;
            let serves = |it: &Listing| {
                now.duration_since(it.begun) <= tolerance
                    && it.clusters.iter().any(|it| it == cluster)
            };
            if !listing.as_ref().is_some_and(serves) {
                let (begun, clusters) = (Instant::now(), roster.wanted_clusters());
                let instances = self.instances_with_any("tag-key", &clusters).await?;
                let instances = instances
                    .into_iter()
                    .map(|it| (it.id.clone(), it))
                    .collect();
                *listing = Some(Listing {
                    begun,
                    clusters,
                    instances,
                });
            }
            let listed = listing
                .as_ref()
                .and_then(|it| it.instances.get(id))
                .cloned();
            drop(listing);
            match listed {
                Some(instance) => Ok(Some(instance)),
                None => self.instance(id).await,
            }
        })
    }

    /// A recent answer to the same question, or else that of `ask`. An empty one is not kept.
    pub(super) fn remembered<'a>(
        &'a self,
        question: String,
        ask: Reply<'a, Vec<String>>,
    ) -> Reply<'a, Vec<String>> {
        Box::pin(async move {
            let mut answers = self.clients.roster.answers.lock().await;
            answers.retain(|_, (at, _)| at.elapsed() < LONGEST_LIFE);
            if let Some((_, answer)) = answers.get(&question) {
                return Ok(answer.clone());
            }
            let answer = ask.await?;
            if !answer.is_empty() {
                answers.insert(question, (Instant::now(), answer.clone()));
            }
            Ok(answer)
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn identities_share_a_roster_only_within_an_account_and_region() {
        let roster = Roster::of("1", "a");
        assert!(Arc::ptr_eq(&roster, &Roster::of("1", "a")));
        assert!(!Arc::ptr_eq(&roster, &Roster::of("2", "a")));
        assert!(!Arc::ptr_eq(&roster, &Roster::of("1", "b")));
    }

    #[test]
    fn a_listing_is_younger_than_the_last_read() {
        let seconds = Duration::from_secs;
        assert_eq!(tolerance(Some(seconds(4))), seconds(2));
        assert_eq!(tolerance(Some(seconds(600))), LONGEST_LIFE);
    }
}
