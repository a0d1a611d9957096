//! Three shards of two replicas each create and delete clusters, while their simulators fail and
//! the leaders of two change.

mod growth;
mod shard;

use std::fs;
use std::path::Path;
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use capstan_testbed::plane::{Core, CoreVersion, Plane};
use capstan_testbed::tools::say;
use futures::future::try_join_all;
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
    // The end of a term frees much, so a leak can hide in any process but a leader that lasts.
    let steady = Shard::start(&provider, "steady", None).await?;
    let frozen = Shard::start(&provider, "frozen", Some(Upset::Freeze)).await?;
    let restarted = Shard::start(&provider, "restarted", Some(Upset::Restart)).await?;

    let end = Instant::now() + length;
    let watched = [
        steady.leader().await?,
        &frozen.replicas[0],
        &frozen.replicas[1],
        &webhooks,
    ];
    let sample = async {
        let mut series = [
            "lasting leader",
            "first replica",
            "second replica",
            "webhooks",
        ]
        .map(Series::new);
        while Instant::now() < end {
            for (series, manager) in series.iter_mut().zip(watched) {
                series.sample(manager).await?;
            }
            sleep(SAMPLE_PERIOD).await;
        }
        Ok(series)
    };
    let shards = [&steady, &frozen, &restarted];
    let works =
        (shards.iter().zip(0..)).map(|(it, at)| Box::pin(it.work(end, seed.wrapping_add(at))));
    let (series, works) = tokio::try_join!(sample, try_join_all(works))?;
    let record = json!({"shards": works, "series": series});
    fs::write(out.join("soak.json"), record.to_string())?;
    say(&format!("{works:#?}"));
    shards.iter().try_for_each(|it| it.kept_to_its_own())?;
    let grown: Vec<_> = series.iter().flat_map(Series::judge).collect();
    ensure!(grown.is_empty(), "these grew: {}", grown.join(", "));
    say("Nothing grew, leaked or was duplicated, and each shard kept to its own clusters");
    Ok(())
}
