//! Settings that a launch template has no use for.

use anyhow::Result;
use capstan_tests_aws::{Bed, images};
use serde_json::json;

use super::*;

const DEVICE: &str = "rootVolume.deviceName is";
const FAMILY: &str = "ami.eksLookupType did not";

/// Waits until there are just so many Events about the device and about the image's family.
async fn reported(bed: &Bed, pool: &Pair, wanted: [usize; 2]) -> Result<()> {
    let object = &pool.infrastructure;
    let check = async || {
        let events = json!(bed.plane.events(&bed.namespace, name(object)).await?).to_string();
        let found = [DEVICE, FAMILY].map(|words| events.matches(words).count());
        let reasons = events.matches("SettingNotApplied").count();
        ensure!(
            found == wanted && reasons == found.iter().sum::<usize>(),
            "{events}"
        );
        Ok(())
    };
    bed.until(object, "the Events", check).await
}

#[tokio::test]
async fn a_group_reports_each_once_also_after_an_edit_that_makes_no_version() -> Result<()> {
    let bed = Bed::new("pool-overruled").await?;
    let (cluster, _) = bed.given_cluster("web", 1, json!({})).await?;
    let root = json!({"size": 40, "deviceName": "/dev/sdz"});
    let unused = json!({"awsLaunchTemplate": {"rootVolume": root, "ami": {"eksLookupType": "AmazonLinux2023"}}});
    let pool = bed.pool(&cluster, "workers", unused.clone(), 1).await?;
    let object = &pool.infrastructure;
    settled(&bed, &pool, 1).await?;
    reported(&bed, &pool, [1, 1]).await?;
    bed.assert_at_rest().await?;

    let unset = json!({"awsLaunchTemplate": {"ami": {"eksLookupType": null}}});
    bed.edit(object, unset).await?;
    let memo = "/metadata/annotations/capstan.dev~1settings-not-applied";
    let is_forgotten = async || {
        ensure!(bed.plane.get(object).await?.pointer(memo).is_none());
        Ok(())
    };
    bed.until(object, "nothing left to report", is_forgotten)
        .await?;
    reported(&bed, &pool, [1, 1]).await?;
    bed.edit(object, unused).await?;
    reported(&bed, &pool, [2, 2]).await?;
    assert_eq!(versions(&bed, "workers").await?.len(), 1);
    bed.remove(&pool).await
}

#[tokio::test]
async fn a_node_group_reports_a_family_only_where_its_image_is_chosen_otherwise() -> Result<()> {
    let bed = Bed::new("managed-overruled").await?;
    let eks = given::eks(&bed, "web").await?;
    let root = json!({"size": 40, "deviceName": "/dev/sdz"});
    let template = json!({"instanceType": "t3.large", "rootVolume": root, "ami": {"eksLookupType": "AmazonLinux2023"}});
    let spec = json!({"awsLaunchTemplate": template});
    let pool = eks.begin_pool(&bed, "workers", spec, 1).await?;
    eks.node_group(&bed, &pool, |_| true).await?;
    reported(&bed, &pool, [1, 0]).await?;

    let by_id = json!({"awsLaunchTemplate": {"ami": {"id": images::BASTION}, "rootVolume": {"deviceName": null}}});
    bed.edit(&pool.infrastructure, by_id).await?;
    reported(&bed, &pool, [1, 1]).await?;
    bed.remove(&pool).await
}
