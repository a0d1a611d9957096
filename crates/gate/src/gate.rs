use std::{collections::HashMap, sync::Arc, time::Duration};

use kube::Client;
use parking_lot::Mutex;
use tokio::{
    sync::{Notify, watch},
    task::JoinSet,
    time::{Instant, sleep, timeout},
};

use crate::{
    Kind, KindName,
    crds::{self, Crds},
    discovery::Survey,
    feed::Health,
    named,
};

/// Discovery lags a change to a CRD, so after one we ask again at each of these intervals.
const ECHOES_MS: [u64; 9] = [50, 100, 200, 400, 750, 1000, 1500, 1500, 1500];
/// Several CRDs usually arrive together.
const SHORTEST_POLL: Duration = Duration::from_millis(25);
/// While a kind is awaited and no watch would tell us of it.
const QUICK_POLL: Duration = Duration::from_millis(1500);
const SLOW_POLL: Duration = Duration::from_secs(15);
/// A doubtful answer is published only once it has stood for this long.
const CONFIRMATION: Duration = Duration::from_secs(1);

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Availability {
    /// Discovery has not answered yet, or is failing. Never take this for absence.
    Unknown,
    Absent,
    /// The CRD exists, but no version of it is served.
    NotEstablished,
    /// Served only at these versions, none of which we can read.
    OtherVersions(Vec<String>),
    /// The most preferred of the versions that are served.
    Served {
        version: String,
    },
}

/// Follows the availability of kinds, until its last clone is dropped.
#[derive(Clone)]
pub struct Gate {
    client: Client,
    shared: Arc<Shared>,
    tasks: Arc<Mutex<JoinSet<()>>>,
    runtime: tokio::runtime::Handle,
}

#[derive(Default)]
pub(crate) struct Shared {
    pub crds: Mutex<Crds>,
    pub crd_changes: watch::Sender<()>,
    groups: Mutex<HashMap<&'static str, Arc<Group>>>,
}

#[derive(Default)]
struct Group {
    kinds: Mutex<HashMap<Kind, watch::Sender<Availability>>>,
    stirred: Notify,
    asked: Notify,
}

impl Gate {
    /// Must be called on a Tokio runtime.
    pub fn start(client: Client) -> Self {
        let shared = Arc::new(Shared::default());
        let mut tasks = JoinSet::new();
        tasks.spawn(crds::watch(client.clone(), shared.clone()));
        let runtime = tokio::runtime::Handle::current();
        Self {
            client,
            shared,
            tasks: Arc::new(Mutex::new(tasks)),
            runtime,
        }
    }

    pub fn watch(&self, kind: &Kind) -> watch::Receiver<Availability> {
        let core_version = kind.versions().first().filter(|_| kind.group().is_empty());
        let group = (self.shared.groups.lock().entry(kind.group()))
            .or_insert_with(|| {
                let group = Arc::new(Group::default());
                if !kind.group().is_empty() {
                    let task = follow(self.client.clone(), self.shared.clone(), group.clone());
                    self.tasks.lock().spawn_on(task, &self.runtime);
                }
                group
            })
            .clone();
        let mut kinds = group.kinds.lock();
        let sender = kinds.entry(kind.clone()).or_insert_with(|| {
            group.asked.notify_one();
            watch::Sender::new(core_version.map_or(Availability::Unknown, |version| {
                Availability::Served {
                    version: (*version).to_owned(),
                }
            }))
        });
        sender.subscribe()
    }

    /// Waits until a kind is served, telling `waiting` why it is not each time that it looks.
    pub async fn resolve(&self, name: &KindName, waiting: impl FnMut(Availability)) -> Kind {
        named::resolve(&self.client, &self.shared, name, waiting).await
    }

    /// Asks discovery again now, because a reply contradicted it.
    pub fn recheck(&self, kind: &Kind) {
        if let Some(group) = self.shared.groups.lock().get(kind.group()) {
            group.asked.notify_one();
        }
    }
}

impl Shared {
    /// Has discovery asked again, several times, about each kind whose CRD name passes `changed`.
    pub fn stir(&self, changed: impl Fn(&str) -> bool) {
        self.crd_changes.send_replace(());
        for group in self.groups.lock().values() {
            if group
                .kinds
                .lock()
                .keys()
                .any(|kind| changed(&kind.crd_name()))
            {
                group.stirred.notify_one();
            }
        }
    }

    /// Joins what discovery `found` with what the CRD watch knows. The flag says that the answer
    /// is sure enough to publish at once.
    fn judge(
        &self,
        kind: &Kind,
        found: Option<Availability>,
        was: &Availability,
    ) -> (Availability, bool) {
        let crds = self.crds.lock();
        let at_first = *was == Availability::Unknown;
        match (found, crds.health) {
            (None, _) => (Availability::Unknown, false),
            (Some(Availability::Absent), Some(Health::Live)) => {
                if crds.present.contains_key(&kind.crd_name()) {
                    // Every CRD passes through this for a moment, coming and going.
                    (Availability::NotEstablished, at_first)
                } else {
                    (Availability::Absent, true)
                }
            }
            // An API server that is starting has gaps in its discovery.
            (Some(Availability::Absent), Some(Health::Forbidden)) => (Availability::Absent, false),
            (Some(Availability::Absent), _) => (Availability::Unknown, false),
            // Versions come and go one document at a time.
            (Some(others @ Availability::OtherVersions(_)), _) => (others, at_first),
            (Some(found), _) => (found, true),
        }
    }
}

async fn follow(client: Client, shared: Arc<Shared>, group: Arc<Group>) {
    let mut echoes = [].iter();
    let mut doubts: HashMap<Kind, (Availability, Instant)> = HashMap::new();
    loop {
        let kinds = {
            let mut kinds = group.kinds.lock();
            kinds.retain(|_, sender| !sender.is_closed());
            kinds.clone()
        };
        let mut survey = Survey::new(&client);
        let (mut awaited, mut unknown) = (false, false);
        for (kind, sender) in kinds {
            let found = survey.find(&kind).await;
            let was = sender.borrow().clone();
            let (now, sure) = shared.judge(&kind, found, &was);
            awaited |= !matches!(now, Availability::Served { .. });
            unknown |= now == Availability::Unknown;
            let doubt = doubts.remove(&kind).filter(|(doubted, _)| *doubted == now);
            let since = doubt.map_or_else(Instant::now, |(_, since)| since);
            if now == was {
                continue;
            }
            if sure || since.elapsed() >= CONFIRMATION {
                sender.send_replace(now);
            } else {
                doubts.insert(kind, (now, since));
            }
        }

        let watching = shared.crds.lock().health == Some(Health::Live);
        let wait = match echoes.next() {
            Some(millis) => Duration::from_millis(*millis),
            None if !doubts.is_empty() => CONFIRMATION,
            None if unknown || (awaited && !watching) => QUICK_POLL,
            None => SLOW_POLL,
        };
        sleep(SHORTEST_POLL).await;
        tokio::select! {
            () = group.stirred.notified() => echoes = ECHOES_MS.iter(),
            _ = timeout(wait.saturating_sub(SHORTEST_POLL), group.asked.notified()) => {}
        }
    }
}
