//! The gate AutoControllerIdentityCreator.
//!
//! The identity is made only once an object needs it, which leaves an administrator time to install
//! a stricter one first. One that this process has seen is not made again: the spec is immutable, so
//! a deletion is how an administrator begins to replace it.

use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use capstan_api::Watched;
use capstan_aws_api::{AwsClusterControllerIdentity, CONTROLLER_IDENTITY};
use serde_json::{Value, json};
use tokio::sync::Notify;

pub const RESOURCE: &str = AwsClusterControllerIdentity::KIND.plural();

const VERSION: &str = "v1beta2";
const DEADLINE: Duration = Duration::from_secs(30);
const LONGEST_PAUSE: Duration = Duration::from_secs(300);

static WANTED: Notify = Notify::const_new();
static SEEN: AtomicBool = AtomicBool::new(false);

/// Called by each object that needs the identity.
pub(super) fn note(exists: bool) {
    if !SEEN.fetch_or(exists, Ordering::Relaxed) && !exists {
        WANTED.notify_one();
    }
}

/// Runs for one term of leadership.
pub async fn run(enabled: bool, client: kube::Client) {
    if !enabled {
        return;
    }
    WANTED.notified().await;
    let mut pause = Duration::from_secs(1);
    while let Err(error) = create(&client).await {
        tracing::warn!(retry_in = ?pause, "Cannot create the controller identity: {error}");
        tokio::time::sleep(pause).await;
        pause = (pause * 2).min(LONGEST_PAUSE);
    }
}

async fn create(client: &kube::Client) -> Result<(), Box<dyn std::error::Error>> {
    let kind = AwsClusterControllerIdentity::KIND;
    let identity = json!({
        "apiVersion": kind.api_version(VERSION),
        "kind": kind.kind(),
        "metadata": {"name": CONTROLLER_IDENTITY},
        "spec": {"allowedNamespaces": {}},
    });
    let request = http::Request::post(kind.path(VERSION, None, None))
        .header("content-type", "application/json")
        .body(identity.to_string().into_bytes())?;
    match tokio::time::timeout(DEADLINE, client.request::<Value>(request)).await? {
        Ok(_) => tracing::info!("Created the controller identity, which allows every namespace"),
        Err(kube::Error::Api(status)) if status.code == 409 => {}
        Err(error) => return Err(error.into()),
    }
    Ok(())
}
