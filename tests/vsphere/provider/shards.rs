//! Managers that share a namespace, split by `--watch-filter`.

use std::time::{Duration, Instant};

use anyhow::Result;
use capstan_testbed::plane::items;
use capstan_testbed::proxy::{Action, Proxy, Rule};
use serde_json::{Value, json};
use tokio::time::sleep;

use crate::bed::{Bed, FILTER, Installed, merged};

/// How long a manager waits for another shard's record.
const GRACE: Duration = Duration::from_secs(5);

#[tokio::test]
async fn a_shard_leaves_the_hold_that_another_has_just_placed() -> Result<()> {
    let bed = Bed::start("shards").await?;
    let (api, shard) = (Proxy::api(&bed.plane)?, format!("{}-b", bed.namespace));
    let record = api.add(
        Rule::when(|it| it.is_write() && it.text().contains("capstan.dev/record")),
        Action::HoldBefore,
    );
    let other = Installed::shared().await?.provider.manager();
    let other = other.namespace(&bed.namespace).through(api.url());
    let _other = other.arg(format!("--watch-filter={shard}")).start().await?;

    let label = json!({"metadata": {"labels": {FILTER: shard}}});
    let cluster = merged(bed.cluster_object("one", json!({})), label);
    let began = Instant::now();
    let cluster = bed.core.cluster(cluster).await?;
    record.wait_hits(1).await?;
    // The Secret now has its finalizer, and no record accounts for it.
    sleep(Duration::from_secs(1)).await;
    record.lift();
    bed.core.provision(&cluster).await?;

    // After a longer stall the hold is rightly taken off, and its shard places it again.
    let writes = bed.writes()?;
    assert!(writes.is_empty() || began.elapsed() >= GRACE, "{writes:?}");
    let is_held = |secret: &Value| items(secret, "/metadata/finalizers").len() == 1;
    bed.plane.wait(bed.secret(), "its hold", is_held).await?;
    Ok(())
}
