use std::sync::Arc;
use std::time::Duration;

use kube::Client;
use tokio::sync::Notify;
use tokio_util::sync::CancellationToken;
use tokio_util::task::AbortOnDropHandle;

use crate::campaign::Campaign;
use crate::leadership::Mandate;
use crate::{Leadership, Settings, SettingsError, metrics, watch};

/// A pod has ten seconds to stop, and an unreachable API server must not use them up.
const RELEASE_DEADLINE: Duration = Duration::from_secs(5);

/// Campaigns for a Lease until released, and again whenever it is lost.
///
/// Dropping it stops the renewals and leaves leadership and the Lease to run out.
#[derive(Debug)]
pub struct Elector {
    leadership: Leadership,
    stop: CancellationToken,
    task: AbortOnDropHandle<()>,
}

impl Elector {
    /// Starts the campaign. `client` should neither retry (`Config::default_retry`) nor share a
    /// rate limit with other work: either would spend the time that a renewal has.
    pub fn start(client: Client, settings: Settings) -> Result<Self, SettingsError> {
        settings.validate()?;
        let (mandate, stop) = (Mandate::default(), CancellationToken::new());
        let leadership = mandate.leadership();
        let task = tokio::spawn(run(client, Arc::new(settings), mandate, stop.clone()));
        Ok(Self {
            leadership,
            stop,
            task: AbortOnDropHandle::new(task),
        })
    }

    pub fn leadership(&self) -> Leadership {
        self.leadership.clone()
    }

    /// Ends leadership and frees the Lease, which a standby takes at once. Stop all work first.
    pub async fn release(self) {
        self.stop.cancel();
        if let Err(error) = self.task.await {
            tracing::error!(%error, "the elector failed");
        }
    }
}

async fn run(client: Client, settings: Arc<Settings>, mandate: Mandate, stop: CancellationToken) {
    let leadership = mandate.leadership();
    let mut campaign = Campaign::new(client.clone(), settings.clone(), mandate);
    let changed = Notify::new();
    tokio::select! {
        biased;
        () = stop.cancelled() => {}
        () = report(&settings, &leadership) => {}
        () = campaign.run(&changed) => {}
        () = watch::run(client, &settings, &changed) => {}
    }
    metrics::leading(&settings.name).set(0);
    campaign.resign(RELEASE_DEADLINE).await;
}

async fn report(settings: &Settings, leadership: &Leadership) {
    let Settings {
        name: lease,
        namespace,
        identity,
        ..
    } = settings;
    let leading = metrics::leading(lease);
    loop {
        leadership.acquired().await;
        leading.set(1);
        tracing::info!(lease, namespace, identity, "acquired the Lease");
        leadership.lost().await;
        leading.set(0);
        tracing::warn!(
            lease,
            namespace,
            identity,
            "lost the Lease; campaigning again"
        );
    }
}
