//! Wakes the campaign when the Lease changes hands or is renewed by another.
//!
//! Events are only hints to read the Lease now. A late, lost or forbidden watch therefore costs at
//! most one retry period, and can never decide an election.

use std::pin::pin;
use std::time::Duration;

use futures::TryStreamExt as _;
use k8s_openapi::api::coordination::v1::Lease;
use kube::api::{WatchEvent, WatchParams};
use kube::{Api, Client};
use tokio::sync::Notify;
use tokio::time::{sleep, timeout};

use crate::Settings;
use crate::observation::holder;

/// A watch is replaced this often, in case its connection has died silently.
const WATCH_SECONDS: u32 = 60;
const GRACE: Duration = Duration::from_secs(5);

pub(crate) async fn run(client: Client, settings: &Settings, changed: &Notify) {
    let leases = Api::namespaced(client, &settings.namespace);
    let planned = Duration::from_secs(WATCH_SECONDS.into());
    loop {
        // Only a watch that ends early is followed by a pause.
        let pause = sleep(settings.retry_period);
        if let Ok(Err(error)) = timeout(planned + GRACE, once(&leases, settings, changed)).await {
            tracing::trace!(%error, "the watch on the Lease failed");
        }
        pause.await;
    }
}

async fn once(leases: &Api<Lease>, settings: &Settings, changed: &Notify) -> kube::Result<()> {
    let selector = format!("metadata.name={}", settings.name);
    // With bookmarks, Kubernetes 1.34 takes this for a streaming list, which it refuses on an older etcd.
    let params = WatchParams::default()
        .disable_bookmarks()
        .fields(&selector)
        .timeout(WATCH_SECONDS);
    let mut events = pin!(leases.watch(&params, "0").await?);
    while let Some(event) = events.try_next().await? {
        match event {
            WatchEvent::Added(lease) | WatchEvent::Modified(lease)
                if holder(&lease) == Some(&settings.identity) => {}
            WatchEvent::Added(_) | WatchEvent::Modified(_) | WatchEvent::Deleted(_) => {
                changed.notify_one()
            }
            WatchEvent::Bookmark(_) => {}
            WatchEvent::Error(_) => break,
        }
    }
    Ok(())
}
