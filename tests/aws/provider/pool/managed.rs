//! AWSManagedMachinePool.

use anyhow::Result;
use capstan_fake_aws::eks::{Cluster, Part};
use capstan_tests_aws::{Bed, Fault, Kind, On, images, manifests};
use serde_json::json;

use super::given::{self, DOMAIN, Hosted};
use super::takeover::{go_template, left_by_go};
use super::*;

const FINALIZER: &str = "awsmanagedmachinepools.infrastructure.cluster.x-k8s.io";

#[tokio::test]
async fn a_node_group_is_made_changed_upgraded_and_outlives_its_cluster() -> Result<()> {
    let bed = Bed::new("managed-life").await?;
    let eks = given::eks(&bed, "web").await?;
    let before = bed.aws.inventory().await?;
    bed.aws
        .inject(On::action("CreateNodegroup").times(1), Fault::LoseReply);
    let taint = |key, value| json!({"key": key, "value": value, "effect": "no-schedule"});
    let spec = json!({"labels": {"old": "1", "same": "1"}, "taints": [taint("old", "1"), taint("changed", "1")], "additionalTags": {"old": "1"}});
    let pool = eks.begin_pool(&bed, "workers", spec, 1).await?;
    let (object, group) = (
        &pool.infrastructure,
        eks.node_group(&bed, &pool, |_| true).await?,
    );
    let role = "eks_web-workers_nodegroup-iam-service-role";
    assert!(text(&group, "/nodeRole").ends_with(role));
    assert_eq!(given::attached_policies(&bed, role).await?.len(), 3);
    assert_eq!(group["tags"]["kubernetes.io/cluster/eks_web"], "owned");
    bed.shows(object, "/spec/roleName", json!(role)).await?;

    bed.edit(&pool.owner, json!({"replicas": 3})).await?;
    bed.edit(object, json!({
        "labels": {"old": null, "new": "2"}, "taints": [taint("changed", "")], "additionalTags": {"old": null, "new": "2"},
        "updateConfig": {"maxUnavailable": null, "maxUnavailablePercentage": 50},
    })).await?;
    let is_changed = |it: &Value| {
        it["labels"] == json!({"same": "1", "new": "2"}) && it["tags"]["old"].is_null()
    };
    let group = eks.node_group(&bed, &pool, is_changed).await?;
    assert_eq!(
        group["taints"],
        json!([{"key": "changed", "effect": "NO_SCHEDULE"}])
    );
    assert_eq!(
        group["updateConfig"],
        json!({"maxUnavailablePercentage": 50})
    );
    bed.shows(object, "/status/replicas", json!(3)).await?;
    let scaling_group = text(&group, "/resources/autoScalingGroups/0/name");
    let found = tags(&bed.aws.get(Kind::AutoScalingGroup, scaling_group).await?);
    assert!(
        found["new"] == "2" && !found.contains_key("old") && found.contains_key("eks:cluster-name")
    );

    bed.plane
        .annotate(&pool.owner, REPLICAS_MANAGED_BY, Some("external"))
        .await?;
    bed.assert_at_rest().await?;
    let resize = json!({"AutoScalingGroupName": scaling_group, "DesiredCapacity": 2});
    bed.aws
        .call("autoscaling", "SetDesiredCapacity", resize)
        .await?;
    bed.shows(&pool.owner, "/spec/replicas", json!(2)).await?;

    // The nodes wait for the control plane, then follow one minor version at a time.
    bed.edit(
        &pool.owner,
        json!({"template": {"spec": {"version": "v1.35.1"}}}),
    )
    .await?;
    bed.says(object, "Ready", "WaitingForEKSControlPlane")
        .await?;
    bed.aws
        .eks()
        .edit(&eks.name, |it| it.view["version"] = "1.35".into())
        .await?;
    bed.plane
        .patch_status(&eks.control_plane, json!({"version": "1.35.0"}))
        .await?;
    eks.node_group(&bed, &pool, |it| it["version"] == "1.35")
        .await?;
    let steps = json!(bed.aws.sent("UpdateNodegroupVersion"));
    assert_eq!(each(&steps, "", "/version"), ["1.34", "1.35"]);

    // An update that EKS gives up is reported, and not started again.
    let fail = |it: &mut Cluster| {
        it.view["version"] = "1.36".into();
        it.update_failure = Some("pods cannot be evicted".into());
    };
    bed.aws.eks().edit(&eks.name, fail).await?;
    bed.plane
        .patch_status(&eks.control_plane, json!({"version": "1.36.0"}))
        .await?;
    let version = |it: &str| json!({"template": {"spec": {"version": it}}});
    bed.edit(&pool.owner, version("v1.36.0")).await?;
    bed.says(object, "Ready", "UpdateFailed").await?;
    bed.not_ready(object, "pods cannot be evicted").await?;
    bed.edit(&pool.owner, version("v1.35.1")).await?;

    let issue = json!({"status": "DEGRADED", "health": {"issues": [{"code": "AccessDenied", "message": "no way in"}]}});
    bed.aws
        .eks()
        .edit(&eks.name, |it| {
            json_patch::merge(it.part_mut(Part::Nodegroup, "workers").unwrap(), &issue)
        })
        .await?;
    bed.not_ready(
        object,
        "node group workers is DEGRADED: AccessDenied: no way in",
    )
    .await?;

    for object in [
        &pool.owner,
        &eks.control_plane,
        &eks.cluster.infrastructure,
        &eks.cluster.owner,
    ] {
        bed.plane.force_delete(object).await?;
    }
    bed.delete(object).await?;
    assert_eq!(bed.aws.inventory().await?, before);
    Ok(())
}

#[tokio::test]
async fn the_go_providers_node_group_is_taken_over_and_a_strangers_is_not() -> Result<()> {
    let bed = Bed::with("managed-takeover", &["--feature-gates=EKSEnableIAM=false"]).await?;
    let eks = given::eks(&bed, "web").await?;
    let groups = ["node", "node-eks-additional"].map(|role| &eks.network.security_groups[role]);
    let base = json!({
        "nodeRole": Hosted::shared_role(&bed, "eks-nodegroup"), "subnets": eks.network.private,
        "updateConfig": {"maxUnavailable": 1}, "capacityType": "ON_DEMAND",
        "tags": {"kubernetes.io/cluster/eks_web": "owned", "team": "a"},
    });
    let named = |more| capstan_tests_aws::merged(base.clone(), more);
    eks.post(
        &bed,
        "node-groups",
        named(json!({"nodegroupName": "theirs"})),
    )
    .await?;
    let before = bed.aws.inventory().await?;
    let stranger = eks.begin_pool(&bed, "theirs", json!({}), 1).await?;
    bed.says(&stranger.infrastructure, "Ready", "NameClash")
        .await?;
    bed.remove(&stranger).await?;

    let template = go_template(
        &bed,
        &eks.name,
        "web-workers",
        "workers-bootstrap",
        json!({"SecurityGroupIds": groups}),
    );
    let id = bed
        .aws
        .call("ec2", "CreateLaunchTemplate", template)
        .await?["LaunchTemplate"]["LaunchTemplateId"]
        .clone();
    let made = eks
        .post(
            &bed,
            "node-groups",
            named(
                json!({"nodegroupName": "workers", "launchTemplate": {"id": id, "version": "1"}}),
            ),
        )
        .await?;
    let tag = json!({"ResourceId": made["nodegroup"]["resources"]["autoScalingGroups"][0]["name"], "ResourceType": "auto-scaling-group", "Key": "team", "Value": "a", "PropagateAtLaunch": true});
    bed.aws
        .call("autoscaling", "CreateOrUpdateTags", json!({"Tags": [tag]}))
        .await?;
    let spec = json!({
        "eksNodegroupName": "workers", "roleName": format!("eks-nodegroup.{DOMAIN}"), "additionalTags": {"team": "a"},
        "awsLaunchTemplate": {"instanceType": "t3.large", "ami": {"id": images::X86}},
    });
    let pool = left_by_go(
        &bed,
        &eks.cluster,
        manifests::managed_pool("workers", spec),
        FINALIZER,
        "v1.33.0",
    )
    .await?;
    eks.node_group(&bed, &pool, |_| true).await?;
    bed.assert_at_rest().await?;
    assert_eq!(mutations_since(&bed, 0), [""; 0]);

    bed.manager.kill();
    bed.edit(
        &pool.infrastructure,
        json!({"labels": {"a": "b"}, "awsLaunchTemplate": {"instanceType": "m5.large"}}),
    )
    .await?;
    let said = plan(&bed).await?;
    assert!(
        said.contains("for instance type (CreateLaunchTemplateVersion): REPLACES MACHINES"),
        "{said}"
    );
    bed.manager.restart().await?;
    eks.node_group(&bed, &pool, |it| {
        it["launchTemplate"]["version"] == "2" && it["labels"]["a"] == "b"
    })
    .await?;
    bed.remove(&pool).await?;
    assert_eq!(bed.aws.inventory().await?, before);

    // Without the gate no role is made, and a pool that names none takes clusterawsadm's.
    let missing = eks
        .begin_pool(&bed, "missing", json!({"roleName": "nowhere"}), 1)
        .await?;
    bed.says(
        &missing.infrastructure,
        "IAMNodegroupRolesReady",
        "RoleNotFound",
    )
    .await?;
    bed.remove(&missing).await?;
    let plain = eks.begin_pool(&bed, "plain", json!({}), 0).await?;
    assert_eq!(
        eks.node_group(&bed, &plain, |_| true).await?["nodeRole"],
        base["nodeRole"]
    );
    bed.remove(&plain).await
}
