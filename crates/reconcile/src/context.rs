//! One run for one object, and the guard on its mutations.

use std::sync::{Arc, Weak};
use std::time::Duration;

use capstan_cache::{Key, ObjectMeta, Watched};
use capstan_contract::Cluster;
use capstan_door::{Action, Change, Fault, Guard, Why};
use capstan_lease::Leadership;
use futures::future::BoxFuture;
use parking_lot::Mutex;
use tokio::time::Instant;
use tokio_util::sync::CancellationToken;

use crate::annotations::RECORD;
use crate::meta::Meta;
use crate::queue::Priority;
use crate::rehearsal::Notes;
use crate::shared::{ControllerState, Shared};
use crate::sources::failed_read;
use crate::standing::{ClusterStanding, Standing};

/// How long a live read vouches for further mutations of the same run.
const CONFIRMATION_LASTS: Duration = Duration::from_secs(2);

/// A spell of leadership.
#[derive(Clone)]
pub(crate) struct Term {
    pub leadership: Leadership,
    pub ending: CancellationToken,
}

pub(crate) struct Context {
    pub shared: Arc<Shared>,
    pub position: usize,
    pub key: Key,
    /// Present in a rehearsal, which makes no mutation.
    pub notes: Option<Mutex<Notes>>,
    term: Term,
    premise: Mutex<Premise>,
    confirmed: tokio::sync::Mutex<Option<Instant>>,
}

/// What the run believes, from caches that may lag behind the API server and behind each other.
#[derive(Clone, Default)]
struct Premise {
    object: Option<Gist>,
    cluster: Option<(Key, Option<ClusterStanding>)>,
    protected: Option<Why>,
    orphaned: bool,
}

#[derive(Clone, PartialEq)]
struct Gist {
    uid: Option<String>,
    record: Option<String>,
    finalizers: bool,
    deleting: bool,
    moving: bool,
    paused: bool,
    orphaned: bool,
    protection: Option<bool>,
}

impl Gist {
    fn of(object: &ObjectMeta) -> Self {
        Self {
            uid: object.uid.clone(),
            record: object.annotation(RECORD).map(Into::into),
            finalizers: !object.finalizers().is_empty(),
            deleting: object.is_deleting(),
            moving: object.is_moving(),
            paused: object.has_pause_annotation(),
            orphaned: object.is_orphaned(),
            protection: object.protection(),
        }
    }
}

impl Context {
    pub fn new(shared: &Arc<Shared>, position: usize, key: Key, term: Term) -> Self {
        Self {
            shared: Arc::clone(shared),
            position,
            key,
            notes: None,
            term,
            premise: Mutex::default(),
            confirmed: tokio::sync::Mutex::default(),
        }
    }

    pub fn controller(&self) -> &ControllerState {
        &self.shared.controllers[self.position]
    }

    pub fn is_rehearsal(&self) -> bool {
        self.notes.is_some()
    }

    pub fn assume_object(&self, object: &ObjectMeta) {
        self.premise.lock().object = Some(Gist::of(object));
    }

    pub fn assume_standing(&self, standing: &Standing) {
        let mut premise = self.premise.lock();
        premise.cluster.clone_from(&standing.cluster);
        premise.protected.clone_from(&standing.protected);
        premise.orphaned = standing.orphaned;
    }

    pub fn is_orphaned(&self) -> bool {
        self.premise.lock().orphaned
    }

    pub fn is_protected(&self) -> bool {
        self.premise.lock().protected.is_some()
    }

    pub fn waker(&self) -> Waker {
        Waker {
            shared: Arc::downgrade(&self.shared),
            position: self.position,
            key: self.key.clone(),
        }
    }

    /// Reads the object and its Cluster live. A difference halts the run; the reads have refreshed
    /// the caches for the next.
    async fn confirm(&self, premise: &Premise) -> Result<(), Fault> {
        let mut confirmed = self.confirmed.lock().await;
        if confirmed.is_some_and(|at| at.elapsed() < CONFIRMATION_LASTS) {
            return Ok(());
        }
        let started = Instant::now();
        let object = async {
            let source = &self.shared.sources[self.controller().source];
            let live = source.fetch(&self.key).await;
            let live = live.map_err(|error| failed_read(&source.kind(), &error))?;
            Ok(live.map(|live| Gist::of(live.metadata())) == premise.object)
        };
        let cluster = async {
            let Some((key, assumed)) = &premise.cluster else {
                return Ok(true);
            };
            let live = self.shared.store::<Cluster>()?.fetch(key).await;
            let live = live.map_err(|error| failed_read(&Cluster::KIND, &error))?;
            Ok::<_, Fault>(live.as_deref().map(ClusterStanding::of) == *assumed)
        };
        if tokio::try_join!(object, cluster)? != (true, true) {
            return Err(Fault::Halted);
        }
        *confirmed = Some(started);
        Ok(())
    }
}

impl Guard for Context {
    fn permit<'a>(&'a self, change: &'a Change) -> BoxFuture<'a, Result<bool, Fault>> {
        Box::pin(async move {
            let premise = self.premise.lock().clone();
            if let (Action::Delete, Some(why)) = (change.action, &premise.protected) {
                return Err(Fault::Waiting(why.clone()));
            }
            if let Some(notes) = &self.notes {
                notes.lock().changes.push(change.clone());
                return Ok(false);
            }
            self.confirm(&premise).await?;
            if self.term.ending.is_cancelled() {
                return Err(Fault::Halted);
            }
            Ok(true)
        })
    }

    fn leads(&self) -> bool {
        self.term.leadership.is_held()
    }
}

/// Has an object looked at again because something changed outside Kubernetes. It never shortens
/// a back-off.
#[derive(Clone)]
pub struct Waker {
    shared: Weak<Shared>,
    position: usize,
    key: Key,
}

impl Waker {
    pub fn wake(&self) {
        if let Some(shared) = self.shared.upgrade().filter(|shared| shared.is_leading()) {
            let controller = &shared.controllers[self.position];
            controller.woken.lock().insert(self.key.clone());
            controller.queue.add(&self.key, Priority::Change);
        }
    }
}

impl PartialEq for Waker {
    fn eq(&self, other: &Self) -> bool {
        (self.position, &self.key) == (other.position, &other.key)
    }
}

impl Eq for Waker {}

impl std::hash::Hash for Waker {
    fn hash<H: std::hash::Hasher>(&self, state: &mut H) {
        (self.position, &self.key).hash(state);
    }
}
