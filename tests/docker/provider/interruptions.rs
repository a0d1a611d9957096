//! The manager dies at each change that it asks of the engine, one after the other.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;

use anyhow::{Result, ensure};
use capstan_testbed::plane::MachineSpec;
use capstan_testbed::proxy::{Action, Rule};
use futures::{StreamExt, TryStreamExt};
use serde_json::json;

use crate::bed::{Bed, booting, is_change, name};

/// Makes a cluster with a machine, checks it, and deletes it.
async fn life(bed: &Bed, cluster: &str) -> Result<()> {
    let cluster = bed.cluster_with_template(cluster).await?;
    let spec = MachineSpec {
        control_plane: true,
        ..booting("runcmd: ['echo ran >> /count']")
    };
    let machine = bed.begin_machine(&cluster, "cp", json!({}), &spec).await?;
    bed.ready(&machine).await?;
    bed.serving(&cluster, 1).await?;
    ensure!(bed.engine.cluster_containers(name(&cluster)).await?.len() == 2);
    ensure!(bed.engine.read_file(name(&machine), "/count").await? == "ran\n");
    bed.core.delete(&machine).await?;
    bed.serving(&cluster, 0).await?;
    bed.core.delete(&cluster).await?;
    ensure!(
        bed.engine
            .cluster_containers(name(&cluster))
            .await?
            .is_empty()
    );
    Ok(())
}

/// One life, in which the engine makes the `nth` change and the manager dies before it hears so.
/// Returns whether there were that many.
async fn life_cut_at(bed: &Bed, nth: usize) -> Result<bool> {
    // Creating an exec changes nothing until it is started.
    let rule = bed.proxy.add(
        Rule::when(|request| is_change(request) && !request.path.ends_with("/exec")).nth(nth),
        Action::HoldAfter,
    );
    let cluster = format!("{}-{nth}x", bed.namespace);
    let interrupt = async {
        while rule.hits() == 0 {
            tokio::time::sleep(Duration::from_millis(50)).await;
        }
        bed.manager.kill();
        rule.lift();
        bed.manager.restart().await?;
        std::future::pending().await
    };
    tokio::select! {
        lived = life(bed, &cluster) => lived,
        failed = interrupt => failed,
    }?;
    rule.lift();
    Ok(rule.hits() > 0)
}

#[tokio::test]
async fn a_death_after_any_change_is_made_good() -> Result<()> {
    let (next, deaths) = (AtomicUsize::new(1), AtomicUsize::new(0));
    let lane = async |_| {
        let bed = Bed::new("deaths").await?;
        while life_cut_at(&bed, next.fetch_add(1, Ordering::Relaxed)).await? {
            deaths.fetch_add(1, Ordering::Relaxed);
        }
        anyhow::Ok(())
    };
    futures::stream::iter(0..3)
        .map(lane)
        .buffer_unordered(3)
        .try_collect::<()>()
        .await?;
    println!("the manager died at {deaths:?} points");
    ensure!(deaths.into_inner() >= 20);
    Ok(())
}
