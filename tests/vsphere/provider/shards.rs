//! Managers that share a namespace, split by `--watch-filter`.

use std::time::Duration;

use anyhow::Result;
use capstan_testbed::plane::items;
use capstan_testbed::proxy::{Action, Proxy, Rule};
use serde_json::json;
use tokio::time::sleep;

use crate::bed::{Bed, FILTER, Installed, merged};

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
    let cluster = bed.core.cluster(cluster).await?;
    record.wait_hits(1).await?;
    // The Secret now has its finalizer, and no record accounts for it.
    sleep(Duration::from_secs(1)).await;
    record.lift();
    bed.core.provision(&cluster).await?;

    let writes = bed.manager.writes()?;
    assert!(writes.is_empty(), "{writes:?}");
    let secret = bed.plane.get(bed.secret()).await?;
    assert_eq!(items(&secret, "/metadata/finalizers").len(), 1);
    Ok(())
}
