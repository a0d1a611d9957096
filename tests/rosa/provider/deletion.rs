//! Deletions that must finish.

use anyhow::Result;
use capstan_fake_ocm::Rule;
use capstan_testbed::plane::Ref;
use capstan_tests_rosa::Bed;
use capstan_tests_rosa::manifests::{self, INFRASTRUCTURE, OCM_SECRET};
use serde_json::json;

#[tokio::test]
async fn what_was_never_created_can_be_deleted() -> Result<()> {
    let bed = Bed::new("never").await?;
    bed.ocm
        .inject(Rule::on("POST", "/clusters").refuse(400, "Quota is exceeded"));
    let cases = [
        (
            json!({"credentialsSecretRef": {"name": "absent"}}),
            "absent does not exist",
        ),
        (json!({"version": "4.17.99"}), "does not offer"),
        (json!({}), "Quota is exceeded"),
        (
            json!({"rosaNetworkRef": {"name": "absent"}, "subnets": null, "availabilityZones": null}),
            "ROSANetwork absent",
        ),
    ];
    let each = cases
        .into_iter()
        .enumerate()
        .map(async |(index, (spec, words))| {
            let rosa = bed.begin(&format!("web-{index}"), spec).await?;
            let pool = bed
                .begin_pool(
                    &rosa,
                    manifests::pool(&format!("pool-{index}"), json!({})),
                    1,
                )
                .await?;
            bed.not_ready(&rosa.control_plane, words).await?;
            bed.says(&pool.infrastructure, "Ready", "WaitingForRosaControlPlane")
                .await?;
            bed.delete(&pool.infrastructure).await?;
            bed.delete(&rosa.control_plane).await?;
            bed.core.delete(&rosa.cluster).await
        });
    futures::future::try_join_all(each).await?;
    assert!(bed.ocm.inventory().is_empty());
    Ok(())
}

#[tokio::test]
async fn the_last_node_pool_stays_until_its_cluster_goes() -> Result<()> {
    let bed = Bed::new("last").await?;
    let rosa = bed.begin("web", json!({})).await?;
    let workers = bed.pool(&rosa, "workers", json!({}), 2).await?;
    let blue = bed.pool(&rosa, "blue", json!({}), 1).await?;
    bed.core.delete(&blue).await?;
    assert!(bed.node_pool("web", "blue").is_null());

    bed.plane.delete(&workers.infrastructure).await?;
    let message = bed
        .says(&workers.infrastructure, "Deleting", "LastNodePool")
        .await?;
    assert!(message.contains("add another pool"), "{message}");

    // In core's order, with the credentials pruned first.
    bed.plane.delete(bed.secret(OCM_SECRET)).await?;
    bed.plane.delete(&rosa.cluster.owner).await?;
    bed.core.delete(&workers).await?;
    bed.delete(&rosa.control_plane).await?;
    bed.core.delete(&rosa.cluster).await?;
    bed.plane.wait_gone(bed.secret(OCM_SECRET)).await?;
    assert!(bed.ocm.inventory().is_empty());
    let imported = Ref::new(INFRASTRUCTURE, "ROSAMachinePool", &bed.namespace, "workers");
    assert!(bed.plane.find(imported).await?.is_none());
    Ok(())
}

#[tokio::test]
async fn a_refused_deletion_names_the_annotation_that_forces_it() -> Result<()> {
    const FORCE: &str = "controlplane.cluster.x-k8s.io/rosacontrolplane-force-delete";
    let bed = Bed::new("force").await?;
    let rosa = bed.cluster("web", json!({})).await?;
    let pool = bed.pool(&rosa, "blue", json!({}), 1).await?;
    let control_plane = &rosa.control_plane;
    bed.plane
        .annotate(control_plane, FORCE, Some("false"))
        .await?;
    bed.ocm.inject(
        Rule::on("DELETE", "")
            .refuse(400, "The installer role cannot be assumed")
            .times(1),
    );
    bed.plane.delete(control_plane).await?;
    let message = bed
        .says(control_plane, "Deleting", "DeletionFailed")
        .await?;
    assert!(
        message.contains("installer role") && message.contains(FORCE),
        "{message}"
    );

    bed.plane
        .annotate(control_plane, FORCE, Some("true"))
        .await?;
    bed.plane.wait_gone(control_plane).await?;
    bed.core.delete(&pool).await?;
    let deletes = bed
        .ocm
        .mutations()
        .into_iter()
        .filter(|call| call.method == "DELETE");
    let queries: Vec<_> = deletes.map(|call| call.query).collect();
    assert_eq!(queries, ["best_effort=false", "best_effort=true"]);
    Ok(())
}
