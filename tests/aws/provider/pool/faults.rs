//! An AWSMachinePool that meets kills, lost replies, lagging reads and bad input.

use anyhow::Result;
use capstan_tests_aws::{Bed, Fault, Kind, On};
use serde_json::json;

use super::*;

fn instance_type(name: &str) -> Value {
    json!({"awsLaunchTemplate": {"instanceType": name}})
}

#[tokio::test]
async fn each_change_starts_one_refresh_wherever_the_manager_is_killed() -> Result<()> {
    let bed = Bed::new("pool-refresh").await?;
    let (cluster, _) = bed.given_cluster("web", 1, json!({})).await?;
    let pool = bed.pool(&cluster, "workers", json!({}), 1).await?;
    let (object, mut refreshes) = (&pool.infrastructure, 0);
    for (after, wanted) in [
        ("CreateLaunchTemplateVersion", "m5.large"),
        ("StartInstanceRefresh", "c5.large"),
    ] {
        let held = bed.aws.inject(On::action(after).times(1), Fault::HoldReply);
        bed.edit(object, instance_type(wanted)).await?;
        held.wait_hits(1).await?;
        bed.manager.restart().await?;
        held.lift();
        refreshes += 1;
        sends(&bed, object, "StartInstanceRefresh", refreshes).await?;
        assert_eq!(
            settled(&bed, &pool, 1).await?["Instances"][0]["InstanceType"],
            wanted
        );
        assert_eq!(
            bed.aws.sent("StartInstanceRefresh").len(),
            refreshes,
            "killed after {after}"
        );
        assert_eq!(bed.aws.sent("CreateLaunchTemplateVersion").len(), refreshes);
    }

    // A refresh that is under way gives way to the next change.
    bed.aws.hold(Kind::AutoScalingGroup, true);
    bed.edit(object, instance_type("r5.large")).await?;
    sends(&bed, object, "StartInstanceRefresh", 3).await?;
    bed.edit(object, instance_type("t3.small")).await?;
    bed.says(object, "Ready", "InstanceRefreshNotReady").await?;
    bed.aws.hold(Kind::AutoScalingGroup, false);
    sends(&bed, object, "StartInstanceRefresh", 4).await?;
    assert_eq!(
        settled(&bed, &pool, 1).await?["Instances"][0]["InstanceType"],
        "t3.small"
    );
    assert_eq!(bed.aws.sent("CancelInstanceRefresh").len(), 1);

    // A change that AWS refused, and that is taken back, replaces nothing.
    let refusal = Fault::error("InvalidParameterValue", "no such thing");
    bed.aws
        .inject(On::action("CreateLaunchTemplateVersion").times(1), refusal);
    bed.edit(object, instance_type("t3.medium")).await?;
    bed.not_ready(object, "no such thing").await?;
    bed.edit(object, instance_type("t3.small")).await?;
    settled(&bed, &pool, 1).await?;
    assert_eq!(bed.aws.sent("StartInstanceRefresh").len(), 4);
    bed.remove(&pool).await
}

#[tokio::test]
async fn lost_replies_and_lagging_reads_make_nothing_twice() -> Result<()> {
    let bed = Bed::new("pool-lost").await?;
    let (cluster, _) = bed.given_cluster("web", 1, json!({})).await?;
    let before = bed.aws.inventory().await?;
    for action in [
        "CreateLaunchTemplate",
        "CreateAutoScalingGroup",
        "CreateLaunchTemplateVersion",
    ] {
        bed.aws
            .inject(On::action(action).times(1), Fault::LoseReply);
    }
    bed.aws.lag(Kind::AutoScalingGroup, 1);
    let pool = bed.pool(&cluster, "workers", json!({}), 2).await?;
    bed.bootstrap_pool(&pool, "workers-bootstrap", "token: 2")
        .await?;
    reaches_version(&bed, &pool, 2).await?;
    settled(&bed, &pool, 2).await?;
    assert_eq!(versions(&bed, "workers").await?.len(), 2);
    assert_eq!(bed.aws.all(Kind::Instance).await?.len(), 2);
    bed.remove(&pool).await?;

    // Deleted before any read has shown its group.
    bed.aws.lag(Kind::AutoScalingGroup, 2);
    let held = bed.aws.inject(
        On::action("CreateAutoScalingGroup").times(1),
        Fault::HoldReply,
    );
    let brief = bed.begin_pool(&cluster, "brief", json!({}), 1).await?;
    held.wait_hits(1).await?;
    bed.manager.kill();
    held.lift();
    bed.plane.delete(&brief.infrastructure).await?;
    bed.manager.restart().await?;
    bed.gone(&brief.infrastructure).await?;
    assert_eq!(bed.aws.inventory().await?, before);
    Ok(())
}

#[tokio::test]
async fn each_mistake_is_named_and_a_half_made_pool_deletes_clean() -> Result<()> {
    let bed = Bed::new("pool-mistakes").await?;
    let (cluster, _) = bed.given_cluster("web", 1, json!({})).await?;
    let before = bed.aws.inventory().await?;
    let pool = bed
        .begin_pool(
            &cluster,
            "workers",
            json!({"awsLaunchTemplate": {"imageLookupBaseOS": "none"}}),
            11,
        )
        .await?;
    let object = &pool.infrastructure;
    bed.not_ready(object, "capa-ami-none").await?;

    bed.bootstrap_pool(&pool, "workers-bootstrap", &"x".repeat(16_385))
        .await?;
    bed.edit(
        object,
        json!({"awsLaunchTemplate": {"imageLookupBaseOS": null}}),
    )
    .await?;
    bed.not_ready(object, "16385").await?;
    assert_eq!(bed.fault_class(object).await?, "rejected");
    assert!(bed.aws.mutations().is_empty());

    bed.bootstrap_pool(&pool, "workers-bootstrap", &"x".repeat(16_384))
        .await?;
    bed.not_ready(
        object,
        "asks for 11 replicas, but minSize is 1 and maxSize 10",
    )
    .await?;
    bed.edit(object, json!({"availabilityZones": ["us-east-1c"]}))
        .await?;
    bed.not_ready(object, "no usable subnet in zone us-east-1c")
        .await?;

    bed.aws
        .inject(On::action("CreateAutoScalingGroup"), Fault::Deny);
    bed.edit(object, json!({"availabilityZones": null, "maxSize": 11}))
        .await?;
    bed.not_ready(object, "autoscaling:CreateAutoScalingGroup")
        .await?;
    assert_eq!(bed.aws.all(Kind::LaunchTemplate).await?.len(), 1);
    bed.remove(&pool).await?;
    assert_eq!(bed.aws.inventory().await?, before);
    Ok(())
}
