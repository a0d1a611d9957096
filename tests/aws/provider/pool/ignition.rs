//! Ignition data that reaches a pool's instances through the cluster's bucket.

use anyhow::Result;
use capstan_testbed::plane::PoolSpec;
use capstan_tests_aws::{Bed, manifests};
use serde_json::json;

use super::*;

/// A cluster with a bucket, which is named as the namespace is.
pub async fn cluster_with_bucket(
    bed: &Bed,
    zones: usize,
    more: Value,
) -> Result<(Pair, capstan_tests_aws::Network)> {
    bed.aws
        .s3("PUT", &format!("/{}", bed.namespace), "")
        .await?;
    let bucket = capstan_tests_aws::merged(json!({"name": bed.namespace}), more);
    bed.given_cluster("web", zones, json!({"s3Bucket": bucket}))
        .await
}

pub async fn begin_ignition_pool(
    bed: &Bed,
    cluster: &Pair,
    name: &str,
    spec: Value,
) -> Result<Pair> {
    let pool = bed
        .core
        .pool(cluster, manifests::pool(name, spec), &PoolSpec::default())
        .await?;
    write_ignition(bed, name, "first").await?;
    let bootstrap = json!({"bootstrap": {"dataSecretName": name}});
    bed.edit(&pool.owner, json!({"template": {"spec": bootstrap}}))
        .await?;
    Ok(pool)
}

async fn write_ignition(bed: &Bed, secret: &str, data: &str) -> Result<Value> {
    bed.core
        .secret("web", secret, &[("value", data), ("format", "ignition")])
        .await
}

#[tokio::test]
async fn stored_data_follows_the_versions_and_a_signed_url_causes_no_loop() -> Result<()> {
    let bed = Bed::new("pool-ignition").await?;
    let (cluster, _) = cluster_with_bucket(&bed, 1, json!({"presignedURLDuration": "1h"})).await?;
    let objects = async || {
        let listing = bed
            .aws
            .s3("GET", &format!("/{}?list-type=2", bed.namespace), "")
            .await?;
        anyhow::Ok(listing.matches("<Key>machine-pool/workers/").count())
    };
    let pool = begin_ignition_pool(
        &bed,
        &cluster,
        "workers",
        json!({"ignition": {"version": "3.4"}}),
    )
    .await?;
    settled(&bed, &pool, 1).await?;
    // Longer than user data may be.
    let padding = "x".repeat(20_000);
    for number in 2..=4 {
        write_ignition(&bed, "workers", &format!("{number}{padding}")).await?;
        reaches_version(&bed, &pool, number).await?;
    }
    bed.assert_at_rest().await?;
    assert_eq!(bed.aws.sent("CreateLaunchTemplateVersion").len(), 3);
    assert!(bed.aws.sent("StartInstanceRefresh").is_empty());
    assert_eq!(objects().await?, 3);

    let pointer: Value = serde_json::from_str(&user_data(&latest_data(&bed, "workers").await?)?)?;
    let source = url::Url::parse(text(&pointer, "/ignition/config/merge/0/source"))?;
    assert!(
        source
            .query()
            .is_some_and(|it| it.contains("X-Amz-Signature"))
    );
    assert_eq!(
        bed.aws.s3("GET", source.path(), "").await?,
        format!("4{padding}")
    );
    bed.remove(&pool).await?;
    assert_eq!(objects().await?, 0);
    Ok(())
}
