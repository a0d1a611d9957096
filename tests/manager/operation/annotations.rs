//! `capstan.dev/orphan` and `capstan.dev/protect`.

use anyhow::{Result, ensure};
use capstan_reconcile::annotations::{ORPHAN, PROTECT};
use capstan_testbed::images::Image;
use capstan_testbed::plane::{MachineSpec, Pair, condition, text};
use capstan_testbed::wait::eventually;
use serde_json::{Value, json};

use crate::bed::{Bed, INFRASTRUCTURE};

async fn orphan(bed: &Bed, cluster: &Pair) -> Result<()> {
    let object = &cluster.infrastructure;
    bed.plane.annotate(object, ORPHAN, Some("true")).await?;
    bed.plane.wait_gone(object).await
}

async fn delete_protected(bed: &Bed, cluster: &Pair) -> Result<()> {
    let object = &cluster.infrastructure;
    bed.plane
        .wait_condition(object, "Protected", "True")
        .await?;
    bed.plane.delete(object).await?;
    bed.waits(cluster, "Protected").await?;
    assert_eq!(bed.containers(cluster).await?.len(), 1);
    Ok(())
}

#[tokio::test]
async fn orphan_frees_a_stuck_deletion_and_says_what_is_left() -> Result<()> {
    let bed = Bed::new("orphan").await?;
    let replica = bed.replica().await?;
    let cluster = bed.cluster("a").await?;
    let (object, name) = (&cluster.infrastructure, format!("{}-a", bed.namespace));
    replica.cloud.outage();
    bed.plane.delete(object).await?;
    bed.plane.wait_condition(object, "Deleting", "True").await?;
    orphan(&bed, &cluster).await?;

    assert_eq!(bed.containers(&cluster).await?.len(), 1);
    let events = bed.plane.events(&bed.namespace, &name).await?;
    let told = events.iter().find(|event| event["reason"] == "Orphaned");
    assert!(
        told.is_some_and(|event| text(event, "/message").contains(&name)),
        "{events:?}"
    );
    Ok(())
}

#[tokio::test]
async fn protect_on_the_object_or_its_cluster_holds_until_removed() -> Result<()> {
    let bed = Bed::new("protect").await?;
    let replica = bed.replica().await?;
    let (a, b) = tokio::try_join!(bed.cluster("a"), bed.cluster("b"))?;
    let holders = [(&a, &a.infrastructure), (&b, &b.owner)];
    for (cluster, holder) in holders {
        bed.plane.annotate(holder, PROTECT, Some("true")).await?;
        delete_protected(&bed, cluster).await?;
    }
    replica.manager.restart().await?;
    for (cluster, holder) in holders {
        bed.set_paused(cluster, true).await?;
        bed.set_paused(cluster, false).await?;
        assert_eq!(bed.containers(cluster).await?.len(), 1);
        bed.plane.annotate(holder, PROTECT, None).await?;
        bed.plane.wait_gone(&cluster.infrastructure).await?;
        assert!(bed.containers(cluster).await?.is_empty());
    }
    Ok(())
}

#[tokio::test]
async fn protection_outlives_the_cluster_that_gave_it() -> Result<()> {
    let bed = Bed::new("outlive").await?;
    let _replica = bed.replica().await?;
    let (a, b) = tokio::try_join!(bed.cluster("a"), bed.cluster("b"))?;
    for cluster in [&a, &b] {
        let (owner, object) = (&cluster.owner, &cluster.infrastructure);
        bed.plane.annotate(owner, PROTECT, Some("true")).await?;
        delete_protected(&bed, cluster).await?;
        bed.plane.force_delete(owner).await?;
        let recalls = |it: &Value| it.to_string().contains("when it was removed");
        bed.plane.wait(object, "the Cluster's end", recalls).await?;
    }
    let object = &a.infrastructure;
    bed.plane.annotate(object, PROTECT, Some("false")).await?;
    bed.plane.wait_gone(object).await?;
    assert!(bed.containers(&a).await?.is_empty());

    orphan(&bed, &b).await?;
    assert_eq!(bed.containers(&b).await?.len(), 1);
    Ok(())
}

/// A cluster and its one machine, once the machine's container exists.
async fn cluster_with_machine(bed: &Bed) -> Result<(Pair, Pair)> {
    Image::TinyNode.load(&bed.engine).await?;
    let plane = &bed.plane;
    let (core, cluster) = (plane.stand_in(&bed.namespace), bed.cluster("a").await?);
    core.provision(&cluster).await?;
    core.initialise_control_plane(&cluster).await?;
    let name = format!("{}-a-worker", bed.namespace);
    let machine = json!({"apiVersion": INFRASTRUCTURE, "kind": "DockerMachine",
        "metadata": {"namespace": bed.namespace, "name": name},
        "spec": {"customImage": Image::TinyNode.name()}});
    let machine = core
        .machine(&cluster, machine, &MachineSpec::default())
        .await?;
    eventually("the node's container", || async {
        ensure!(bed.containers(&cluster).await?.len() == 2);
        Ok(())
    })
    .await?;

    Ok((cluster, machine))
}

#[tokio::test]
async fn protection_outlives_the_infrastructure_cluster_that_gave_it() -> Result<()> {
    let bed = Bed::new("gave").await?;
    let (plane, _replica) = (&bed.plane, bed.replica().await?);
    let (cluster, machine) = cluster_with_machine(&bed).await?;
    let object = &machine.infrastructure;
    plane
        .annotate(&cluster.infrastructure, PROTECT, Some("true"))
        .await?;
    plane.wait_condition(object, "Protected", "True").await?;
    plane.delete(object).await?;
    plane.delete(&cluster.infrastructure).await?;
    orphan(&bed, &cluster).await?;

    let recalls = |it: &Value| it.to_string().contains("when it was removed");
    plane
        .wait(object, "the DockerCluster's end", recalls)
        .await?;
    assert_eq!(bed.containers(&cluster).await?.len(), 2);
    plane.annotate(object, PROTECT, Some("false")).await?;
    plane.wait_gone(object).await
}

#[tokio::test]
async fn a_machine_is_protected_by_each_thing_above_it() -> Result<()> {
    let bed = Bed::new("above").await?;
    let (plane, _replica) = (&bed.plane, bed.replica().await?);
    let (cluster, machine) = cluster_with_machine(&bed).await?;
    let object = &machine.infrastructure;

    // Each holder in turn is the only one, and there is no moment without any.
    let mut previous: Option<&Value> = None;
    for holder in [&machine.owner, &cluster.infrastructure, &cluster.owner] {
        plane.annotate(holder, PROTECT, Some("true")).await?;
        if let Some(previous) = previous {
            let own = |it: &Value| holder_of(it) == holder["kind"];
            plane
                .wait(&cluster.infrastructure, "the new holder", own)
                .await?;
            plane.annotate(previous, PROTECT, None).await?;
        }
        let is_held = |it: &Value| holder_of(it) == holder["kind"];
        plane.wait(object, "the holder", is_held).await?;
        plane.delete(object).await?;
        bed.waits(&machine, "Protected").await?;
        assert_eq!(bed.containers(&cluster).await?.len(), 2);
        previous = Some(holder);
    }
    plane.annotate(&cluster.owner, PROTECT, None).await?;
    plane.wait_gone(object).await?;
    assert_eq!(bed.containers(&cluster).await?.len(), 1);
    Ok(())
}

/// The kind that the `Protected` condition names.
fn holder_of(object: &Value) -> &str {
    let message = text(condition(object, "Protected"), "/message");
    message.split(' ').next().unwrap_or_default()
}
