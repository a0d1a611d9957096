use std::sync::Arc;
use std::time::Duration;

use capstan_contract::Condition;
use capstan_door::{Fault, Why};
use parking_lot::Mutex;

use crate::context::{Context, Waker};
use crate::pool::Share;
use crate::{Cloud, Writer};

/// What a step can do besides calling its cloud and editing its object.
pub struct Pass {
    writer: Writer,
    report: Mutex<Report>,
}

#[derive(Default)]
pub(crate) struct Report {
    pub conditions: Vec<Condition>,
    pub events: Vec<Why>,
    pub provisioned: bool,
    pub recheck: Option<Duration>,
    /// Each with whether it connected.
    pub connections: Vec<(Arc<dyn Share>, bool)>,
}

impl Pass {
    pub fn writer(&self) -> &Writer {
        &self.writer
    }

    /// Sets a condition of the provider's own. `Ready`, `Paused`, `Protected` and `Deleting` are
    /// the driver's.
    pub fn condition(&self, condition: Condition) {
        self.report.lock().conditions.push(condition);
    }

    /// Records a Normal Event. Call it when something happened, never for a lasting state.
    pub fn event(&self, reason: &'static str, message: impl Into<String>) {
        self.report.lock().events.push(Why::new(reason, message));
    }

    /// Marks the object provisioned although the step is not `Done` yet.
    pub fn provisioned(&self) {
        self.report.lock().provisioned = true;
    }

    /// Has a step that ends `Done` or waiting run again sooner than the next resync.
    pub fn recheck_after(&self, delay: Duration) {
        let recheck = &mut self.report.lock().recheck;
        *recheck = Some(recheck.map_or(delay, |earlier| earlier.min(delay)));
    }

    pub fn waker(&self) -> Waker {
        self.writer.0.waker()
    }

    /// Gives this step's worker to other objects. Call it before talking to another endpoint,
    /// such as a workload cluster, so that a dead one delays only its own objects.
    pub fn release_worker(&self) {
        let context = &self.writer.0;
        context.controller().queue.leave(&context.key);
    }

    /// The pooled connection for these credentials. The driver does this for an
    /// [`Infrastructure`](crate::Infrastructure).
    pub async fn connect<C: Cloud>(&self, credentials: &C::Credentials) -> Result<Arc<C>, Fault> {
        let context = &self.writer.0;
        let queue = &context.controller().queue;
        let is_first = self.report.lock().connections.is_empty();
        if is_first && !queue.enter(&context.key, &C::account(credentials)) {
            return Err(Fault::Halted);
        }
        let slot = context.shared.pool.slot::<C>(credentials);
        let cloud = slot.connect(credentials).await;
        self.report.lock().connections.push((slot, cloud.is_ok()));
        cloud
    }

    pub(crate) fn new(context: &Arc<Context>) -> Self {
        Self {
            writer: Writer(Arc::clone(context)),
            report: Mutex::default(),
        }
    }

    pub(crate) fn into_report(self) -> Report {
        self.report.into_inner()
    }
}
