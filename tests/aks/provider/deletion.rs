//! What a deletion takes along, and what it leaves.

use anyhow::Result;
use capstan_fake_azure::Operation;
use capstan_tests_aks::*;
use serde_json::{Value, json};

use crate::bed::{Bed, NAME, SYSTEM_POOL, controller};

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
