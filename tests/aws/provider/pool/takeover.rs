//! Pools that the Go provider made, and pools that are somebody else's.

use anyhow::Result;
use capstan_testbed::plane::PoolSpec;
use capstan_tests_aws::{Bed, Kind, Network, images, manifests, merged};
use serde_json::json;

use super::*;

const FINALIZER: &str = "awsmachinepool.infrastructure.cluster.x-k8s.io";
const BOOTSTRAP: &str = "test";
const BOOTSTRAP_SHA256: &str = "9f86d081884c7d659a2feaa0c55ad015a3bf4f1b2b0b822cd15d6c15b0f00a08";

fn spec() -> Value {
    json!({
        "additionalTags": {"team": "a"},
        "awsLaunchTemplate": {
            "sshKeyName": "default",
            // The Go provider makes no version for a volume, so its template still says 20.
            "rootVolume": {"size": 30, "deviceName": "/dev/sda1"},
            "instanceMetadataOptions": {"httpTokens": "required"},
        },
        "mixedInstancesPolicy": {"overrides": [{"instanceType": "m5.large"}, {"instanceType": "c5.large"}]},
        "lifecycleHooks": [{"name": "drain", "lifecycleTransition": "autoscaling:EC2_INSTANCE_TERMINATING"}],
    })
}

/// The tags and the template's content that the Go provider sends for any pool.
pub fn go_template(bed: &Bed, cluster: &str, name: &str, secret: &str, more: Value) -> Value {
    let tag = |key: &str, value: &str| json!({"Key": key, "Value": value});
    let tags = [
        tag("Name", name),
        tag(&format!("kubernetes.io/cluster/{cluster}"), "owned"),
        tag(&format!("{PREFIX}/cluster/{cluster}"), "owned"),
        tag(&format!("{PREFIX}/role"), "node"),
        tag("team", "a"),
    ];
    let bootstrap = [
        tag(&format!("{PREFIX}/bootstrap-data-hash"), BOOTSTRAP_SHA256),
        tag(
            &format!("{PREFIX}/bootstrap-data-secret"),
            &format!("{}/{secret}", bed.namespace),
        ),
    ];
    let on_instances = [&tags[..], &bootstrap].concat();
    let data = json!({
        "ImageId": images::X86,
        "InstanceType": "t3.large",
        "UserData": BASE64_STANDARD.encode(BOOTSTRAP),
        "TagSpecifications": [
            {"ResourceType": "instance", "Tags": on_instances},
            {"ResourceType": "volume", "Tags": tags},
        ],
    });
    json!({
        "LaunchTemplateName": name,
        "LaunchTemplateData": merged(data, more),
        "TagSpecifications": [{"ResourceType": "launch-template", "Tags": tags}],
    })
}

/// Returns what it writes into the spec.
async fn lay_out_as_go(bed: &Bed, network: &Network) -> Result<Value> {
    let data = json!({
        "KeyName": "default",
        "IamInstanceProfile": {"Name": manifests::NODE_PROFILE},
        "SecurityGroupIds": [network.security_groups["node"], network.security_groups["lb"]],
        "MetadataOptions": {"HttpEndpoint": "enabled", "InstanceMetadataTags": "disabled", "HttpTokens": "required", "HttpPutResponseHopLimit": 1},
        "BlockDeviceMappings": [{"DeviceName": "/dev/sda1", "Ebs": {"DeleteOnTermination": true, "VolumeSize": 20}}],
    });
    let template = go_template(bed, "web", "workers", "workers-bootstrap", data);
    let on_group = json!({"PropagateAtLaunch": false, "ResourceId": "workers", "ResourceType": "auto-scaling-group"});
    let tags = items(&template, "/TagSpecifications/0/Tags").iter();
    let group = json!({
        "AutoScalingGroupName": "workers", "MinSize": 1, "MaxSize": 10, "DesiredCapacity": 2,
        "VPCZoneIdentifier": network.private.join(", "),
        "DefaultCooldown": 300, "DefaultInstanceWarmup": 300, "CapacityRebalance": false,
        "LifecycleHookSpecificationList": [{"LifecycleHookName": "drain", "LifecycleTransition": "autoscaling:EC2_INSTANCE_TERMINATING"}],
        "MixedInstancesPolicy": {"LaunchTemplate": {
            "LaunchTemplateSpecification": {"LaunchTemplateName": "workers", "Version": "$Latest"},
            "Overrides": [{"InstanceType": "m5.large"}, {"InstanceType": "c5.large"}],
        }},
        "Tags": Vec::from_iter(tags.map(|it| merged(it.clone(), on_group.clone()))),
    });
    bed.aws
        .call("ec2", "CreateLaunchTemplate", template)
        .await?;
    bed.aws
        .call("autoscaling", "CreateAutoScalingGroup", group)
        .await?;
    let group = bed.aws.get(Kind::AutoScalingGroup, "workers").await?;
    let unsorted = Vec::from_iter(provider_ids(&group).into_iter().rev());
    Ok(json!({"providerID": group["AutoScalingGroupARN"], "providerIDList": unsorted}))
}

/// Creates the objects of a pool with the Go provider's finalizer and annotations.
pub async fn left_by_go(
    bed: &Bed,
    cluster: &Pair,
    mut object: Value,
    finalizer: &str,
    version: &str,
) -> Result<Pair> {
    object["metadata"]["finalizers"] = json!([finalizer]);
    object["metadata"]["annotations"] = json!({APPLIED_TAGS: r#"{"team":"a"}"#});
    let size = PoolSpec {
        replicas: 2,
        version: version.into(),
    };
    let pool = bed.core.pool(cluster, object, &size).await?;
    bed.bootstrap_pool(
        &pool,
        &format!("{}-bootstrap", name(&pool.owner)),
        BOOTSTRAP,
    )
    .await?;
    Ok(pool)
}

#[tokio::test]
async fn a_takeover_changes_nothing_and_plan_warns_of_what_would_replace_machines() -> Result<()> {
    let bed = Bed::new("pool-takeover").await?;
    let (cluster, network) = bed.given_cluster("web", 2, json!({})).await?;
    let before = bed.aws.inventory().await?;
    bed.manager.kill();
    let written = lay_out_as_go(&bed, &network).await?;
    let object = manifests::pool("workers", merged(spec(), written));
    let pool = left_by_go(&bed, &cluster, object, FINALIZER, "v1.34.3").await?;
    let said = plan(&bed).await?;
    assert!(
        said.contains("0 to create, 0 to change, 0 to delete; 0 unsupported, 0 failing"),
        "{said}"
    );

    let upgrade = |version| json!({"template": {"spec": {"version": version}}});
    bed.edit(&pool.owner, upgrade("v1.33.0")).await?;
    let said = plan(&bed).await?;
    assert!(
        said.contains("for image (CreateLaunchTemplateVersion): REPLACES MACHINES"),
        "{said}"
    );
    assert!(said.contains(&format!(
        "AWSMachinePool {}/workers would be replaced",
        bed.namespace
    )));
    bed.edit(&pool.owner, upgrade("v1.34.3")).await?;

    bed.manager.restart().await?;
    let instances = settled(&bed, &pool, 2).await?["Instances"].clone();
    bed.assert_at_rest().await?;
    assert_eq!(mutations_since(&bed, 0), [""; 0]);

    // The volume rides along with the next token, as it would have.
    bed.bootstrap_pool(&pool, "workers-bootstrap", "token: 2")
        .await?;
    reaches_version(&bed, &pool, 2).await?;
    assert_eq!(settled(&bed, &pool, 2).await?["Instances"], instances);
    assert_eq!(
        latest_data(&bed, "workers").await?["BlockDeviceMappings"][0]["Ebs"]["VolumeSize"],
        30
    );
    assert_eq!(mutations_since(&bed, 0), ["CreateLaunchTemplateVersion"]);

    bed.edit(
        &pool.infrastructure,
        json!({"awsLaunchTemplate": {"rootVolume": {"size": 40}}}),
    )
    .await?;
    sends(&bed, &pool.infrastructure, "StartInstanceRefresh", 1).await?;
    bed.remove(&pool).await?;
    assert_eq!(bed.aws.inventory().await?, before);
    Ok(())
}

#[tokio::test]
async fn a_pool_of_the_same_name_in_another_namespace_is_left_alone() -> Result<()> {
    let bed = Bed::new("pool-first").await?;
    let (cluster, network) = bed.given_cluster("web", 1, json!({})).await?;
    let written = lay_out_as_go(&bed, &network).await?;
    let ours = bed.pool(&cluster, "ours", json!({}), 1).await?;
    settled(&bed, &ours, 1).await?;

    let other = bed.neighbour("pool-second").await?;
    let (namesake, _) = other.given_cluster("web", 1, json!({})).await?;
    let (before, mutations) = (bed.aws.inventory().await?, bed.aws.mutations().len());
    // Even with the finalizer and the ARN of a pool that is being taken over.
    let claimant = manifests::pool("workers", written);
    let claimant = left_by_go(&other, &namesake, claimant, FINALIZER, "v1.34.3").await?;
    let newcomer = other.begin_pool(&namesake, "ours", json!({}), 3).await?;
    let said = other
        .says(&newcomer.infrastructure, "Ready", "NameClash")
        .await?;
    assert!(
        said.contains(&format!("belongs to {}/ours", bed.namespace)),
        "{said}"
    );
    other
        .says(&claimant.infrastructure, "Ready", "NameClash")
        .await?;
    other.remove(&newcomer).await?;
    other.remove(&claimant).await?;
    assert_eq!(mutations_since(&bed, mutations), [""; 0]);
    assert_eq!(bed.aws.inventory().await?, before);
    bed.remove(&ours).await
}
