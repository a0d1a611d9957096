//! Decides when each CRD is migrated.

use std::collections::BTreeMap;
use std::time::Duration;

use capstan_cache::Watched;
use capstan_contract::Cluster;
use capstan_gate::feed::{self, Sink, Source, Update};
use capstan_gate::{Availability, Gate};
use kube::Client;
use serde_json::Value;
use tokio::sync::{mpsc, watch};
use tokio::time::{Instant, sleep_until};

use crate::Phases;
use crate::crd::{CRDS, Crd, Stop};

/// Each API server goes on storing the old version until it has seen the changed CRD.
const SETTLE: Duration = Duration::from_secs(3);
const FIRST_RETRY: Duration = Duration::from_secs(2);
const LAST_RETRY: Duration = Duration::from_secs(300);
/// All that providers made for Cluster API v1.10 can read.
const OLD_VERSION: &str = "v1beta1";

/// Migrates some CRDs, one at a time.
pub struct Migrator {
    client: Client,
    names: Vec<String>,
    phases: Phases,
    core: watch::Receiver<Availability>,
}

struct Pending {
    /// `None` waits for another version of Cluster API.
    due: Option<Instant>,
    delay: Duration,
    last_failure: Option<String>,
}

impl Pending {
    fn new() -> Self {
        Self {
            due: Some(Instant::now() + SETTLE),
            delay: FIRST_RETRY,
            last_failure: None,
        }
    }
}

impl Migrator {
    pub fn new(client: Client, gate: &Gate, names: Vec<String>, phases: Phases) -> Self {
        Self {
            client,
            names,
            phases,
            core: gate.watch(&Cluster::KIND),
        }
    }

    /// Works until dropped. Only the leader should run it.
    pub async fn run(&self) {
        if !self.phases.storage && !self.phases.managed_fields {
            return;
        }
        let (changed, changes) = mpsc::unbounded_channel();
        let mut sink = Changes {
            names: &self.names,
            seen: BTreeMap::new(),
            changed,
        };
        let source = Source {
            client: self.client.clone(),
            path: CRDS.into(),
            metadata_only: true,
        };
        tokio::select! {
            _ = feed::follow(source, &mut sink, false) => {}
            () = self.work(changes) => {}
        }
    }

    async fn work(&self, mut changes: mpsc::UnboundedReceiver<String>) {
        let (mut pending, mut core) = (BTreeMap::<String, Pending>::new(), self.core.clone());
        loop {
            let next = pending.iter();
            let next = next.filter_map(|(name, it)| Some((it.due?, name.clone())));
            let next = next.min();
            let due = async {
                match next {
                    Some((due, name)) => (sleep_until(due).await, name).1,
                    None => std::future::pending().await,
                }
            };
            tokio::select! {
                biased;
                Some(name) = changes.recv() => drop(pending.insert(name, Pending::new())),
                Ok(()) = core.changed() => {
                    for held in pending.values_mut() {
                        held.due.get_or_insert_with(Instant::now);
                    }
                }
                name = due => {
                    if let Some(tried) = pending.remove(&name)
                        && let Some(again) = self.attempt(&name, tried).await
                    {
                        pending.insert(name, again);
                    }
                }
            }
        }
    }

    async fn attempt(&self, name: &str, mut pending: Pending) -> Option<Pending> {
        let (why, delay) = match self.migrate(name).await.err()? {
            Stop::CoreUnknown => {
                pending.due = None;
                return Some(pending);
            }
            Stop::Held(why) => (why, None),
            Stop::Failed(why) => (why, Some(pending.delay)),
        };
        if pending.last_failure.as_ref() != Some(&why) {
            tracing::warn!(crd = name, "Stored objects are not migrated yet: {why}");
        }
        Some(Pending {
            due: delay.map(|delay| Instant::now() + delay),
            delay: (pending.delay * 2).min(LAST_RETRY),
            last_failure: Some(why),
        })
    }

    async fn migrate(&self, name: &str) -> Result<(), Stop> {
        let Some(mut crd) = Crd::read(&self.client, name).await? else {
            return Ok(());
        };
        let must_rewrite = self.phases.storage && crd.has_other_stored_versions();
        if crd.is_marked_done() && !must_rewrite {
            return Ok(());
        }
        if must_rewrite {
            self.keep_the_way_back(&crd)?;
            crd.rewrite_objects().await?;
        }
        if self.phases.managed_fields {
            crd.clean_managed_fields().await?;
        }
        crd.mark_done().await
    }

    fn keep_the_way_back(&self, crd: &Crd<'_>) -> Result<(), Stop> {
        if crd.storage == OLD_VERSION || !crd.has_stored(OLD_VERSION) {
            return Ok(());
        }
        match &*self.core.borrow() {
            Availability::Unknown => Err(Stop::CoreUnknown),
            Availability::Served { version } if version == OLD_VERSION => Err(Stop::Held(format!(
                "Cluster API serves only {OLD_VERSION}, and the Go providers made for it cannot \
                 read {}; install the CRDs from `crds --storage-version={OLD_VERSION}`",
                crd.storage
            ))),
            _ => Ok(()),
        }
    }
}

/// Reports each of our CRDs whose spec has changed since it was created.
struct Changes<'a> {
    names: &'a [String],
    seen: BTreeMap<String, (String, i64)>,
    changed: mpsc::UnboundedSender<String>,
}

impl Sink for Changes<'_> {
    fn update(&mut self, update: Update<'_>) {
        let (Update::Listed(crd, json) | Update::Applied(crd, json)) = update else {
            return;
        };
        if !self.names.contains(&crd.name) {
            return;
        }
        let json: Value = serde_json::from_str(json.get()).unwrap_or_default();
        let generation = json["metadata"]["generation"].as_i64().unwrap_or_default();
        let now = (crd.uid, generation);
        if self.seen.insert(crd.name.clone(), now.clone()) != Some(now) && generation > 1 {
            let _ = self.changed.send(crd.name);
        }
    }
}
