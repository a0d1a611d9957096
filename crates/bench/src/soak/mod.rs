//! Two shards of two replicas each create and delete clusters, while leaders change and their
//! simulators fail.

mod growth;
mod shard;

use std::fs;
use std::path::Path;
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use capstan_testbed::plane::{Core, CoreVersion, Plane};
use capstan_testbed::tools::say;
use serde_json::json;
use tokio::time::sleep;

use crate::cloud::Provider;
use growth::Series;
use shard::{Shard, Upset};

const SAMPLE_PERIOD: Duration = Duration::from_secs(10);

pub async fn run(binaries: &Path, length: Duration, seed: u64, out: &Path) -> Result<()> {
    let plane = Plane::builder().core(Core::Crds(CoreVersion::V1_14));
    let plane = plane.start().await?;
    let provider = plane
        .install(binaries.join(Provider::Vsphere.manager()))
        .await?;
    let webhooks = provider.serve_webhooks().await?;
    // Growth shows only in a process that lives throughout, so one shard's are never ended.
    let lasting = Shard::start(&provider, "lasting", Upset::Freeze).await?;
    let restarted = Shard::start(&provider, "restarted", Upset::Restart).await?;

    let end = Instant::now() + length;
    let watched = [&lasting.replicas[0], &lasting.replicas[1], &webhooks];
    let sample = async {
        let mut series = ["first replica", "second replica", "webhooks"].map(Series::new);
        while Instant::now() < end {
            for (series, manager) in series.iter_mut().zip(watched) {
                series.sample(manager).await?;
            }
            sleep(SAMPLE_PERIOD).await;
        }
        Ok(series)
    };
    let (series, first, second) = tokio::try_join!(
        sample,
        Box::pin(lasting.work(end, seed)),
        Box::pin(restarted.work(end, seed.wrapping_add(1))),
    )?;
    let record = json!({"shards": [&first, &second], "series": series});
    fs::write(out.join("soak.json"), record.to_string())?;
    say(&format!("{first:?}\n{second:?}"));
    lasting.kept_to_its_own()?;
    restarted.kept_to_its_own()?;
    let grown: Vec<_> = series.iter().flat_map(Series::judge).collect();
    ensure!(grown.is_empty(), "these grew: {}", grown.join(", "));
    say("Nothing grew, leaked or was duplicated, and each shard kept to its own clusters");
    Ok(())
}
