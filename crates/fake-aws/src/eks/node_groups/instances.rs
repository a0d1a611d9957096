//! The Auto Scaling group behind a node group, with a launch template of EKS's own.

use capstan_testbed::plane::{items, text};
use serde_json::{Value, json};

use super::rules::Template;
use crate::eks::request::{Answer, merged};
use crate::{Account, images};

fn name(group: &Value) -> &str {
    text(group, "/resources/autoScalingGroups/0/name")
}

fn sized(group: &Value, scaling: &Value) -> Value {
    json!({
        "AutoScalingGroupName": name(group),
        "MinSize": scaling["minSize"],
        "MaxSize": scaling["maxSize"],
        "DesiredCapacity": scaling["desiredSize"],
    })
}

pub(super) async fn create(
    cluster: &str,
    group: &Value,
    template: Option<&Template>,
    peers: &Account,
) -> Answer<()> {
    let own = |field: &str| template.and_then(|it| it.data[field].as_str());
    let data = json!({
        "ImageId": own("ImageId").unwrap_or(images::X86),
        "InstanceType": own("InstanceType").unwrap_or(text(group, "/instanceTypes/0")),
    });
    let copy = json!({"LaunchTemplateName": name(group), "LaunchTemplateData": data});
    peers.api("ec2", "CreateLaunchTemplate", copy).await?;
    let tags = [
        ("eks:cluster-name".into(), cluster),
        ("eks:nodegroup-name".into(), text(group, "/nodegroupName")),
        ("k8s.io/cluster-autoscaler/enabled".into(), "true"),
        (format!("k8s.io/cluster-autoscaler/{cluster}"), "owned"),
        (format!("kubernetes.io/cluster/{cluster}"), "owned"),
    ];
    let tags =
        tags.map(|(key, value)| json!({"Key": key, "Value": value, "PropagateAtLaunch": true}));
    let subnets: Vec<_> = items(group, "/subnets")
        .iter()
        .map(|it| text(it, ""))
        .collect();
    let placed = json!({
        "LaunchTemplate": {"LaunchTemplateName": name(group), "Version": "1"},
        "VPCZoneIdentifier": subnets.join(","),
        "Tags": tags,
    });
    let scaling_group = merged(sized(group, &group["scalingConfig"]), placed);
    let made = peers.api("autoscaling", "CreateAutoScalingGroup", scaling_group);
    made.await.map(drop)
}

pub(super) async fn resize(group: &Value, scaling: &Value, peers: &Account) -> Answer<()> {
    let resized = peers.api(
        "autoscaling",
        "UpdateAutoScalingGroup",
        sized(group, scaling),
    );
    resized.await.map(drop)
}

pub(super) async fn desired(group: &Value, peers: &Account) -> Option<Value> {
    let names = json!({"AutoScalingGroupNames": [name(group)]});
    let found = peers.api("autoscaling", "DescribeAutoScalingGroups", names);
    let found = found.await.ok()?;
    found
        .pointer("/AutoScalingGroups/0/DesiredCapacity")
        .cloned()
}

/// Somebody may have removed either before.
pub(in crate::eks) async fn remove(group: &Value, peers: &Account) {
    let forced = json!({"AutoScalingGroupName": name(group), "ForceDelete": true});
    peers
        .api("autoscaling", "DeleteAutoScalingGroup", forced)
        .await
        .ok();
    let template = json!({"LaunchTemplateName": name(group)});
    peers
        .api("ec2", "DeleteLaunchTemplate", template)
        .await
        .ok();
}
