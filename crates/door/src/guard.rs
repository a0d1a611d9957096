use std::sync::Arc;

use futures::future::BoxFuture;

use crate::Fault;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Action {
    Create,
    Update,
    Delete,
}

/// A mutation, as `plan` and the logs describe it.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Change {
    pub action: Action,
    /// The service's name for the call. It becomes a metric label.
    pub operation: &'static str,
    /// What is changed, for a person: `container demo-lb`.
    pub target: String,
    /// Whether running machines are replaced because of it, which `plan` warns of.
    pub replaces_machines: bool,
}

impl Change {
    pub fn create(operation: &'static str, target: impl Into<String>) -> Self {
        Self::new(Action::Create, operation, target.into())
    }

    pub fn update(operation: &'static str, target: impl Into<String>) -> Self {
        Self::new(Action::Update, operation, target.into())
    }

    pub fn delete(operation: &'static str, target: impl Into<String>) -> Self {
        Self::new(Action::Delete, operation, target.into())
    }

    #[must_use]
    pub fn replacing_machines(mut self) -> Self {
        self.replaces_machines = true;
        self
    }

    fn new(action: Action, operation: &'static str, target: String) -> Self {
        Self {
            action,
            operation,
            target,
            replaces_machines: false,
        }
    }
}

/// Decides whether the mutations of one reconcile may go ahead.
pub trait Guard: Send + Sync {
    /// `Ok(false)` means that the change was noted for a rehearsal and must not be made.
    fn permit<'a>(&'a self, change: &'a Change) -> BoxFuture<'a, Result<bool, Fault>>;

    /// Whether this process still leads. Asked each time a mutation is about to make progress.
    fn leads(&self) -> bool;
}

tokio::task_local! {
    static GUARD: Arc<dyn Guard>;
}

/// Runs `work` with its mutations subject to `guard`. Tasks that it spawns can only read.
pub async fn guarded<T>(guard: Arc<dyn Guard>, work: impl Future<Output = T>) -> T {
    GUARD.scope(guard, work).await
}

/// Runs `work` with every mutation permitted, for using a client outside a manager.
pub async fn unguarded<T>(work: impl Future<Output = T>) -> T {
    struct Open;
    impl Guard for Open {
        fn permit<'a>(&'a self, _: &'a Change) -> BoxFuture<'a, Result<bool, Fault>> {
            Box::pin(async { Ok(true) })
        }
        fn leads(&self) -> bool {
            true
        }
    }
    guarded(Arc::new(Open), work).await
}

pub(crate) fn current() -> Result<Arc<dyn Guard>, Fault> {
    GUARD.try_with(Arc::clone).map_err(|_| {
        Fault::rejected(
            "InternalError",
            "a change was attempted outside a reconcile; this is a bug in the provider",
        )
    })
}
