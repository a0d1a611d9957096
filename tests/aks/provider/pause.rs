//! Pausing, which is what makes a move safe.

use anyhow::Result;
use capstan_testbed::plane::Pair;
use capstan_tests_aks::*;
use serde_json::{Value, json};

use crate::bed::{Bed, NAME, SYSTEM_POOL, annotation, controller};

pub const BLOCK_MOVE: &str = "clusterctl.cluster.x-k8s.io/block-move";
const OURS: [(&str, &str); 3] = [(CLUSTER, NAME), (CONTROL_PLANE, NAME), (POOL, SYSTEM_POOL)];
const ASOS: [(&str, &str); 3] = [
    (GROUP, NAME),
    (MANAGED_CLUSTER, NAME),
    (AGENT_POOL, SYSTEM_POOL),
];

/// Returns as soon as `clusterctl move` would go on, or would be blocked again.
async fn set_paused(bed: &Bed, cluster: &Pair, paused: bool) -> Result<()> {
    bed.plane
        .patch(&cluster.owner, json!({"spec": {"paused": paused}}))
        .await?;
    for (kind, name) in OURS {
        bed.wait(kind, name, BLOCK_MOVE, |it| {
            annotation(it, BLOCK_MOVE).is_null() == paused
        })
        .await?;
    }
    Ok(())
}

#[tokio::test]
async fn a_pause_changes_only_the_policy_and_its_end_restores_that() -> Result<()> {
    let bed = Bed::new("pause").await?;
    let cluster = bed.running(json!({})).await?;
    bed.plane
        .annotate(bed.named(GROUP, NAME), POLICY, Some("detach-on-delete"))
        .await?;
    let before = bed.get(MANAGED_CLUSTER, NAME).await?;
    set_paused(&bed, &cluster, true).await?;
    for (kind, name) in ASOS {
        assert_eq!(annotation(&bed.get(kind, name).await?, POLICY), "skip");
    }
    let paused = bed.get(MANAGED_CLUSTER, NAME).await?;
    assert_eq!(
        (&paused["spec"], controller(&paused)),
        (&before["spec"], CONTROL_PLANE)
    );

    let operations = bed.operations();
    bed.patch(CONTROL_PLANE, NAME, json!({"spec": {"version": "v1.34.1"}}))
        .await?;
    bed.remove(AGENT_POOL, SYSTEM_POOL).await?;
    bed.at_rest().await?;
    assert_eq!(bed.operations(), operations);

    set_paused(&bed, &cluster, false).await?;
    bed.wait_in_azure(MANAGED_CLUSTER, NAME, |it| {
        it["kubernetesVersion"] == "1.34.1"
    })
    .await?;
    bed.wait(GROUP, NAME, "its own policy", |it| {
        annotation(it, POLICY) == "detach-on-delete"
    })
    .await?;
    assert_eq!(
        annotation(&bed.get(MANAGED_CLUSTER, NAME).await?, POLICY),
        &Value::Null
    );
    bed.ready(AGENT_POOL, SYSTEM_POOL).await.map(drop)
}

#[tokio::test]
async fn a_deletion_that_waited_for_a_pause_leaves_nothing_in_azure() -> Result<()> {
    let bed = Bed::new("paused-delete").await?;
    let cluster = bed.running(json!({})).await?;
    set_paused(&bed, &cluster, true).await?;
    for (kind, name) in OURS {
        bed.plane.delete(bed.named(kind, name)).await?;
    }
    bed.plane
        .patch(&cluster.owner, json!({"spec": {"paused": false}}))
        .await?;
    for (kind, name) in OURS {
        bed.plane.wait_gone(bed.named(kind, name)).await?;
    }
    assert_eq!(bed.azure.arm().resources(&bed.namespace), []);
    Ok(())
}

/// The Go provider pauses by applying each entry as the user wrote it, with the policy added.
#[tokio::test]
async fn a_cluster_that_the_go_provider_paused_is_taken_over() -> Result<()> {
    let bed = Bed::new("takeover").await?;
    bed.running(json!({})).await?;
    bed.manager.kill();
    let operations = bed.operations();
    let client = bed.plane.client().await?;
    for entry in [
        group(NAME),
        managed_cluster(NAME),
        agent_pool(NAME, "system"),
    ] {
        let entry = with(
            entry,
            json!({"metadata": {"namespace": bed.namespace, "annotations": {POLICY: "skip"}}}),
        );
        let path = capstan_testbed::plane::Ref::from(&entry).path();
        let request = http::Request::patch(format!("{path}?fieldManager=capz-manager"))
            .header("content-type", "application/apply-patch+yaml")
            .body(entry.to_string().into_bytes())?;
        assert_eq!(controller(&client.request::<Value>(request).await?), "");
    }
    bed.manager.restart().await?;
    for (kind, name) in ASOS {
        bed.wait(kind, name, "ours again", |it| {
            annotation(it, POLICY).is_null() && !controller(it).is_empty()
        })
        .await?;
    }
    bed.all_ready().await?;
    assert_eq!(bed.operations(), operations);
    Ok(())
}
