//! Connections, shared by credential, with the back-off of a refused credential.

use std::any::{Any, TypeId};
use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use capstan_door::{Door, Fault};
use futures::future::{BoxFuture, join_all};
use jiff::Timestamp;
use parking_lot::Mutex;

use crate::backoff::Schedule;
use crate::{Cloud, clock};

/// Objects that queued behind a failed connect share its fault rather than each timing out.
const FAILURE_IS_SHARED_FOR: Duration = Duration::from_millis(500);
const CLOSE_DEADLINE: Duration = Duration::from_secs(2);

#[derive(Default)]
pub(crate) struct Pool(Mutex<HashMap<TypeId, Box<dyn Slots>>>);

/// An object's share in a connection. One that nobody has a share in is closed.
pub(crate) trait Share: Send + Sync {
    /// Tells how a step that used the connection ended.
    fn report(&self, fault: Option<&Fault>);
    /// Allows one more login: pausing and unpausing is how a person asks for it.
    fn forgive(&self);
    fn close(&self) -> BoxFuture<'static, ()>;
}

pub(crate) struct Slot<C> {
    connecting: tokio::sync::Mutex<()>,
    state: Mutex<State<C>>,
}

struct State<C> {
    cloud: Option<Arc<C>>,
    failure: Option<(Fault, Timestamp)>,
    denied_since: Option<Timestamp>,
}

trait Slots: Any + Send + Sync {
    fn take_unused(&mut self) -> Vec<Arc<dyn Share>>;
    fn all(&self) -> Vec<Arc<dyn Share>>;
}

struct SlotsOf<C: Cloud>(HashMap<C::Credentials, Arc<Slot<C>>>);

impl<C: Cloud> Slots for SlotsOf<C> {
    fn take_unused(&mut self) -> Vec<Arc<dyn Share>> {
        let unused = self.0.extract_if(|_, slot| {
            Arc::strong_count(slot) == 1 && slot.state.lock().standing_failure().is_none()
        });
        unused.map(|(_, slot)| slot as _).collect()
    }

    fn all(&self) -> Vec<Arc<dyn Share>> {
        self.0.values().map(|slot| Arc::clone(slot) as _).collect()
    }
}

impl Pool {
    pub fn slot<C: Cloud>(&self, credentials: &C::Credentials) -> Arc<Slot<C>> {
        let mut pools = self.0.lock();
        let slots = pools.entry(TypeId::of::<C>());
        let slots: &mut dyn Any = slots
            .or_insert_with(|| Box::new(SlotsOf::<C>(HashMap::new())))
            .as_mut();
        match slots.downcast_mut::<SlotsOf<C>>() {
            Some(slots) => Arc::clone(slots.0.entry(credentials.clone()).or_insert_with(Slot::new)),
            None => Slot::new(),
        }
    }

    pub async fn close_unused(&self) {
        let unused: Vec<_> = self
            .0
            .lock()
            .values_mut()
            .flat_map(|s| s.take_unused())
            .collect();
        join_all(unused.iter().map(|slot| slot.close())).await;
    }

    /// Refused credentials stay remembered.
    pub async fn close_all(&self) {
        let all: Vec<_> = self
            .0
            .lock()
            .values()
            .flat_map(|slots| slots.all())
            .collect();
        join_all(all.iter().map(|slot| slot.close())).await;
    }
}

impl<C> State<C> {
    fn standing_failure(&self) -> Option<&Fault> {
        let (fault, until) = self.failure.as_ref()?;
        (clock::now() < *until).then_some(fault)
    }

    fn fail(&mut self, fault: &Fault) {
        let now = clock::now();
        let lasts = match fault {
            Fault::Denied(_) => {
                let since = *self.denied_since.get_or_insert(now);
                Schedule::REFUSED.delay_after_failure(since, now)
            }
            _ => FAILURE_IS_SHARED_FOR,
        };
        self.failure = Some((fault.clone(), clock::after(now, lasts)));
    }
}

impl<C: Cloud> Slot<C> {
    fn new() -> Arc<Self> {
        Arc::new(Self {
            connecting: tokio::sync::Mutex::default(),
            state: Mutex::new(State {
                cloud: None,
                failure: None,
                denied_since: None,
            }),
        })
    }

    pub async fn connect(&self, credentials: &C::Credentials) -> Result<Arc<C>, Fault> {
        let _alone = self.connecting.lock().await;
        {
            let state = self.state.lock();
            if let Some(fault) = state.standing_failure() {
                return Err(fault.clone());
            }
            if let Some(cloud) = &state.cloud {
                return Ok(Arc::clone(cloud));
            }
        }
        let door = Door::new(C::SERVICE, &C::account(credentials));
        let connected = C::connect(door, credentials).await.map(Arc::new);
        let mut state = self.state.lock();
        match &connected {
            Ok(cloud) => state.cloud = Some(Arc::clone(cloud)),
            Err(fault) => state.fail(fault),
        }
        connected
    }
}

impl<C: Cloud> Share for Slot<C> {
    fn report(&self, fault: Option<&Fault>) {
        let mut state = self.state.lock();
        match fault {
            _ if state.standing_failure().is_some() => {}
            None => state.denied_since = None,
            Some(denied @ Fault::Denied(_)) => {
                state.fail(denied);
                drop(state);
                tokio::spawn(self.close());
            }
            Some(_) => {}
        }
    }

    fn forgive(&self) {
        self.state.lock().failure = None;
    }

    fn close(&self) -> BoxFuture<'static, ()> {
        let cloud = self.state.lock().cloud.take();
        Box::pin(async move {
            if let Some(cloud) = cloud {
                // The service expires a session that we fail to end.
                let _ = tokio::time::timeout(CLOSE_DEADLINE, cloud.close()).await;
            }
        })
    }
}

#[cfg(test)]
mod tests {
    use std::sync::atomic::{AtomicU32, Ordering::SeqCst};

    use super::*;

    static LOGINS: [AtomicU32; 2] = [const { AtomicU32::new(0) }; 2];
    static LOGOUTS: AtomicU32 = AtomicU32::new(0);

    /// Its credentials say whether the password is right.
    struct Service;

    impl Cloud for Service {
        type Credentials = bool;
        const SERVICE: &'static str = "service";

        fn account(_: &bool) -> String {
            "account".into()
        }

        async fn connect(_: Door, right: &bool) -> Result<Self, Fault> {
            LOGINS[usize::from(*right)].fetch_add(1, SeqCst);
            tokio::task::yield_now().await;
            right
                .then_some(Self)
                .ok_or(Fault::denied("Denied", "wrong password"))
        }

        async fn close(&self) {
            LOGOUTS.fetch_add(1, SeqCst);
        }
    }

    async fn a_hundred_connect(pool: &Pool, right: bool) -> usize {
        let each = (0..100).map(|_| async { pool.slot::<Service>(&right).connect(&right).await });
        join_all(each).await.iter().flatten().count()
    }

    #[tokio::test(start_paused = true)]
    async fn a_wrong_password_costs_one_login_per_step() {
        let pool = Pool::default();
        assert_eq!(a_hundred_connect(&pool, false).await, 0);
        tokio::time::advance(Duration::from_secs(59)).await;
        pool.close_unused().await;
        assert_eq!(a_hundred_connect(&pool, false).await, 0);
        assert_eq!(LOGINS[0].load(SeqCst), 1);
        tokio::time::advance(Duration::from_secs(2)).await;
        a_hundred_connect(&pool, false).await;
        assert_eq!(LOGINS[0].load(SeqCst), 2);
        pool.slot::<Service>(&false).forgive();
        a_hundred_connect(&pool, false).await;
        assert_eq!(LOGINS[0].load(SeqCst), 3);
    }

    #[tokio::test]
    async fn a_connection_is_shared_and_closed_after_its_last_user() {
        let pool = Pool::default();
        let share = pool.slot::<Service>(&true);
        assert_eq!(a_hundred_connect(&pool, true).await, 100);
        pool.close_unused().await;
        assert_eq!((LOGINS[1].load(SeqCst), LOGOUTS.load(SeqCst)), (1, 0));
        drop(share);
        pool.close_unused().await;
        assert_eq!(LOGOUTS.load(SeqCst), 1);
    }
}
