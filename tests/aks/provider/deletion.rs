//! What a deletion takes along, and what it leaves.

use anyhow::Result;
use capstan_fake_azure::Operation;
use capstan_tests_aks::*;
use serde_json::{Value, json};

use crate::bed::{Bed, NAME, SYSTEM_POOL, annotation, controller};

impl Bed {
    pub async fn remove(&self, kind: &str, name: &str) -> Result<()> {
        self.plane.delete(self.named(kind, name)).await?;
        self.plane.wait_gone(self.named(kind, name)).await
    }
}

#[tokio::test]
async fn a_pool_goes_by_itself_but_the_last_goes_with_its_cluster() -> Result<()> {
    let bed = Bed::new("pools").await?;
    let cluster = bed.running(json!({})).await?;
    bed.add_pool(&cluster, agent_pool(NAME, "user"), 1).await?;
    bed.ready(POOL, "c-user").await?;
    bed.remove(POOL, "c-user").await?;
    assert_eq!(bed.in_azure(AGENT_POOL, "user"), Value::Null);

    bed.plane.delete(bed.named(POOL, SYSTEM_POOL)).await?;
    let message = bed.held(POOL, SYSTEM_POOL, "ResourceRetrying").await?;
    assert!(message.contains("OperationNotAllowed"), "{message}");
    bed.plane.delete(&cluster.owner).await?;
    bed.plane.wait_gone(bed.named(POOL, SYSTEM_POOL)).await?;
    bed.remove(CONTROL_PLANE, NAME).await?;
    bed.remove(CLUSTER, NAME).await?;
    assert_eq!(bed.azure.arm().resources(&bed.namespace), []);
    Ok(())
}

#[tokio::test]
async fn deletion_finishes_without_the_cluster() -> Result<()> {
    let bed = Bed::new("ownerless").await?;
    let cluster = bed.running(json!({})).await?;
    bed.plane.force_delete(&cluster.owner).await?;
    bed.plane
        .force_delete(bed.named("MachinePool", SYSTEM_POOL))
        .await?;
    let ours = [(POOL, SYSTEM_POOL), (CONTROL_PLANE, NAME), (CLUSTER, NAME)];
    futures::future::try_join_all(ours.map(|(kind, name)| bed.remove(kind, name))).await?;
    assert_eq!(bed.azure.arm().resources(&bed.namespace), []);
    Ok(())
}

#[tokio::test]
async fn an_orphaned_cluster_stays_in_azure_and_keeps_its_group() -> Result<()> {
    let bed = Bed::new("orphan").await?;
    bed.running(json!({})).await?;
    for (kind, name) in [(POOL, SYSTEM_POOL), (CONTROL_PLANE, NAME)] {
        bed.plane
            .annotate(bed.named(kind, name), "capstan.dev/orphan", Some("true"))
            .await?;
        bed.remove(kind, name).await?;
    }
    // Not orphaned itself, but deleting the group would delete the cluster in it.
    bed.remove(CLUSTER, NAME).await?;
    assert!(
        bed.event(SYSTEM_POOL, "Orphaned")
            .await?
            .contains(AGENT_POOL)
    );
    for (kind, name) in [
        (GROUP, NAME),
        (MANAGED_CLUSTER, NAME),
        (AGENT_POOL, SYSTEM_POOL),
    ] {
        let object = bed.get(kind, name).await?;
        assert_eq!(
            (
                controller(&object),
                &object["metadata"]["deletionTimestamp"]
            ),
            ("", &Value::Null)
        );
    }
    assert!(
        !bed.operations()
            .iter()
            .any(|it| matches!(it, Operation::Delete(_)))
    );
    Ok(())
}

const PROTECT: &str = "capstan.dev/protect";

#[tokio::test]
async fn what_is_protected_is_not_deleted_through_its_parent() -> Result<()> {
    let bed = Bed::new("parents").await?;
    let cluster = bed.running(json!({})).await?;
    let (pool, plane) = (bed.named(POOL, SYSTEM_POOL), bed.named(CONTROL_PLANE, NAME));
    bed.plane
        .annotate(pool.clone(), PROTECT, Some("true"))
        .await?;
    bed.plane
        .wait_condition(pool.clone(), "Protected", "True")
        .await?;
    bed.plane.delete(plane.clone()).await?;
    assert!(
        bed.held(CONTROL_PLANE, NAME, "Protected")
            .await?
            .contains(SYSTEM_POOL)
    );

    bed.plane
        .annotate(plane.clone(), PROTECT, Some("true"))
        .await?;
    bed.plane
        .wait_condition(plane.clone(), "Protected", "True")
        .await?;
    bed.plane.annotate(pool, PROTECT, None).await?;
    bed.plane.delete(&cluster.owner).await?;
    bed.remove(POOL, SYSTEM_POOL).await?;
    bed.plane.delete(&cluster.infrastructure).await?;
    bed.held(CLUSTER, NAME, "Protected").await?;
    assert_eq!(bed.azure.arm().resources(&bed.namespace).len(), 3);

    bed.plane.annotate(plane, PROTECT, None).await?;
    bed.plane.wait_gone(&cluster.infrastructure).await?;
    assert_eq!(bed.azure.arm().resources(&bed.namespace), []);
    Ok(())
}

#[tokio::test]
async fn a_foreground_deletion_spares_a_protected_or_shared_group() -> Result<()> {
    let bed = Bed::new("foreground").await?;
    let cluster = bed
        .begin(&[group(NAME), group("other")], managed_cluster(NAME))
        .await?;
    let id = bed.ready(GROUP, "other").await?["status"]["id"].take();
    let by_id = json!({"spec": {"owner": {"name": null, "armId": id}}});
    bed.create(with(crate::adoption::standalone("neighbour"), by_id))
        .await?;
    let is_kept = |it: &Value| annotation(it, POLICY) == "detach-on-delete";
    bed.wait(GROUP, "other", "kept", is_kept).await?;
    assert!(!is_kept(&bed.get(GROUP, NAME).await?));
    bed.plane
        .annotate(&cluster.owner, PROTECT, Some("true"))
        .await?;
    bed.wait(GROUP, NAME, "kept", is_kept).await?;

    let path = bed.named(CLUSTER, NAME).path();
    let options = json!({"propagationPolicy": "Foreground"});
    bed.plane
        .request(http::Method::DELETE, &path, Some(&options))
        .await?;
    for name in [NAME, "other"] {
        bed.plane.wait_gone(bed.named(GROUP, name)).await?;
        assert_ne!(bed.in_azure(GROUP, name), Value::Null);
    }
    Ok(())
}
