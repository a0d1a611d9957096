//! Takes the Lease when it is free, renews it, and gives it back.

use std::mem::{Discriminant, discriminant};
use std::sync::Arc;
use std::time::Duration;

use k8s_openapi::api::coordination::v1::Lease;
use kube::Client;
use prometheus_client::metrics::counter::Counter;
use tokio::sync::Notify;
use tokio::time::timeout;

use crate::clock::Moment;
use crate::leadership::Mandate;
use crate::lock::{Failure, Lock};
use crate::observation::{Observation, holder};
use crate::{Settings, metrics};

pub(crate) struct Campaign {
    lock: Lock,
    settings: Arc<Settings>,
    mandate: Mandate,
    observation: Observation,
    /// The reply to our last write, which saves the next renewal a read.
    written: Option<Lease>,
    /// Whether a write of ours may have landed since another holder was last seen.
    may_hold: bool,
    slow_path: Counter,
    logged_holder: Option<String>,
    logged_failure: Option<Discriminant<Failure>>,
}

impl Campaign {
    pub fn new(client: Client, settings: Arc<Settings>, mandate: Mandate) -> Self {
        Self {
            lock: Lock {
                client,
                settings: settings.clone(),
            },
            slow_path: metrics::slow_path(&settings.name),
            settings,
            mandate,
            observation: Observation::default(),
            written: None,
            may_hold: false,
            logged_holder: None,
            logged_failure: None,
        }
    }

    /// Never returns: no failure ends a campaign.
    pub async fn run(&mut self, changed: &Notify) {
        loop {
            let next = Moment::now() + self.settings.retry_period;
            let outcome = self.attempt().await;
            self.log(outcome.as_ref().err());
            let wake = outcome.map_or(next, |free_at| free_at.min(next));
            timeout(wake.remaining(), changed.notified()).await.ok();
        }
    }

    /// Returns when another's claim runs out, or `NEVER` if the Lease is now ours.
    async fn attempt(&mut self) -> Result<Moment, Failure> {
        if let Some(written) = self.written.take().filter(|_| self.mandate.is_held()) {
            match self.claim(Some(written)).await {
                Err(Failure::Conflict | Failure::NotFound(_)) => {}
                outcome => return outcome,
            }
        }
        if self.mandate.is_held() {
            self.slow_path.inc();
        }
        let read = self.lock.read().await?;
        let free_at = self.observe(read.as_ref());
        if Moment::now() < free_at {
            return Ok(free_at);
        }
        self.claim(read).await
    }

    fn observe(&mut self, read: Option<&Lease>) -> Moment {
        let Settings {
            name,
            identity,
            lease_duration,
            ..
        } = &*self.settings;
        if let Some(holder) = read.map(holder).filter(|holder| *holder != Some(identity)) {
            self.mandate.end();
            self.may_hold = false;
            if let Some(leader) = holder.filter(|_| holder != self.logged_holder.as_deref()) {
                tracing::info!(lease = name, leader, "standing by");
                self.logged_holder = Some(leader.to_owned());
            }
        }
        self.observation
            .note(read, identity, *lease_duration, Moment::now())
    }

    async fn claim(&mut self, read: Option<Lease>) -> Result<Moment, Failure> {
        // Standbys start counting when the write lands, so we must count from before it.
        let sent = Moment::now();
        self.may_hold = true;
        let written = self.lock.claim(read).await?;
        self.mandate.hold_until(sent + self.settings.renew_deadline);
        self.observe(Some(&written));
        self.written = Some(written);
        self.logged_holder = None;
        Ok(Moment::NEVER)
    }

    /// One line for each change of state.
    fn log(&mut self, failure: Option<&Failure>) {
        let state = failure.map(discriminant);
        if matches!(failure, Some(Failure::Conflict)) || state == self.logged_failure {
            return;
        }
        self.logged_failure = state;
        let Settings {
            name: lease,
            namespace,
            ..
        } = &*self.settings;
        match failure {
            None => tracing::info!(lease, namespace, "the Lease can be used again"),
            Some(Failure::Forbidden(error)) => tracing::warn!(
                lease,
                namespace,
                error,
                "the Lease is forbidden; grant get, watch, create and patch on leases.coordination.k8s.io"
            ),
            Some(Failure::NotFound(error)) => tracing::warn!(
                lease,
                namespace,
                error,
                "the Lease cannot be written; create its namespace or set --leader-election-namespace"
            ),
            Some(error) => {
                tracing::warn!(lease, namespace, %error, "cannot reach the Lease; still trying")
            }
        }
    }

    /// Empties the Lease if it names us. If that fails it runs out by itself.
    pub async fn resign(self, deadline: Duration) {
        self.mandate.end();
        if !self.may_hold {
            return;
        }
        let lease = &self.settings.name;
        match timeout(deadline, self.vacate()).await {
            Ok(Ok(true)) => tracing::info!(lease, "released the Lease"),
            Ok(Ok(false)) => {}
            Ok(Err(error)) => {
                tracing::warn!(lease, %error, "cannot release the Lease; it will run out")
            }
            Err(error) => {
                tracing::warn!(lease, %error, "cannot release the Lease; it will run out")
            }
        }
    }

    async fn vacate(&self) -> Result<bool, Failure> {
        // A renewal that was abandoned in flight can land between the read and the write.
        for _ in 0..3 {
            let ours = |lease: &Lease| holder(lease) == Some(&self.settings.identity);
            let Some(read) = self.lock.read().await?.filter(ours) else {
                return Ok(false);
            };
            match self.lock.vacate(read).await {
                Err(Failure::Conflict) => {}
                outcome => return outcome.map(|()| true),
            }
        }
        Err(Failure::Conflict)
    }
}
