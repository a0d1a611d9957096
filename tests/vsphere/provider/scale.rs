//! What many VMs cost while nothing happens. `CAPSTAN_VMS` sets their number.

use std::collections::BTreeMap;
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use capstan_testbed::plane::Pair;
use capstan_testbed::vcsim::Sessions;
use capstan_testbed::wait::eventually;
use futures::{StreamExt, TryStreamExt, stream};
use serde_json::json;
use tokio::time::sleep;

use crate::bed::{Bed, QUIET};

const DEFAULT_COUNT: usize = 30;

fn tally(names: impl IntoIterator<Item = String>) -> BTreeMap<String, usize> {
    let mut counts = BTreeMap::new();
    names
        .into_iter()
        .for_each(|name| *counts.entry(name).or_default() += 1);
    counts
}

async fn grow(bed: &Bed, cluster: &Pair, count: usize) -> Result<()> {
    let machines = stream::iter(0..count)
        .map(async |index| bed.machine(cluster, &format!("m{index}"), json!({})).await);
    machines
        .buffer_unordered(10)
        .try_for_each(async |_| Ok(()))
        .await
}

#[tokio::test]
async fn vms_at_rest_cost_one_session_and_no_writes() -> Result<()> {
    let count = std::env::var("CAPSTAN_VMS").map_or(Ok(DEFAULT_COUNT), |count| count.parse())?;
    let resync = Duration::from_secs((count as u64 * 3 / 20).max(10));
    let bed = Bed::with("scale", &[&format!("--sync-period={}s", resync.as_secs())]).await?;
    let (cluster, began) = (bed.cluster().await?, Instant::now());
    grow(&bed, &cluster, count).await?;
    let took = began.elapsed();
    let activity = || async { anyhow::Ok((bed.sim.calls().await?.len(), bed.writes()?.len())) };
    let (calls, writes) = eventually("the last events to settle", || async {
        let before = activity().await?;
        sleep(QUIET).await;
        ensure!(activity().await? == before, "the manager is still busy");
        Ok(before)
    })
    .await?;
    let written = bed.writes()?.into_iter();
    let written = tally(
        written.map(|it| format!("{} {}/{} {}", it.verb, it.resource, it.subresource, it.code)),
    );
    let called = tally(
        bed.sim
            .calls()
            .await?
            .into_iter()
            .map(|call| call.operation),
    );
    println!(
        "{count} machines took {took:.1?}, {writes} writes and {calls} vCenter calls\n{written:#?}\n{called:#?}"
    );

    let runs = || async {
        let metrics = bed.manager.metrics().await?;
        let runs = metrics.sum(
            "controller_runtime_reconcile_total",
            &[("controller", "vspherevm")],
        );
        anyhow::Ok(runs.unwrap_or_default())
    };
    let (before, began) = (runs().await?, Instant::now());
    sleep(resync).await;
    eventually("a resync of every VM", || async {
        ensure!(runs().await? - before >= count as f64);
        Ok(())
    })
    .await?;
    let at_rest = tally(
        bed.sim
            .calls()
            .await?
            .into_iter()
            .skip(calls)
            .map(|call| call.operation),
    );
    let memory = bed
        .manager
        .metrics()
        .await?
        .sum("process_resident_memory_bytes", &[]);
    println!(
        "At rest for {:.0?}: {} reconciles of VMs, vCenter calls {at_rest:?}, {:.0} MiB resident",
        began.elapsed(),
        runs().await? - before,
        memory.unwrap_or_default() / f64::from(1 << 20),
    );
    // The watch renews its one request every minute.
    assert!(
        at_rest
            .keys()
            .all(|operation| operation == "WaitForUpdatesEx"),
        "{at_rest:?}"
    );
    assert!(
        at_rest.values().sum::<usize>() as u64 <= began.elapsed().as_secs() / 60 + 2,
        "{at_rest:?}"
    );
    assert_eq!(bed.writes()?.len(), writes);
    assert_eq!(bed.sim.sessions().await?, Sessions { soap: 1, rest: 0 });
    assert_eq!((called["Login"], called["CloneVM_Task"]), (1, count));
    Ok(())
}
