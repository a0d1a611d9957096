//! Every field of AWSManagedMachinePool.

use anyhow::Result;
use capstan_testbed::fields::Ledger;
use capstan_tests_aws::{Bed, Kind, images, manifests};
use serde_json::json;

use super::given::{self, Hosted};
use super::shared_fields::{RichTemplate, refuse_template_fields, rich_hook, show_hook};
use super::*;

#[tokio::test]
async fn every_field_of_awsmanagedmachinepool() -> Result<()> {
    let bed = Bed::new("managed-fields").await?;
    let mut ledger = Ledger::new(bed.provider.crds(), "AWSManagedMachinePool")?;
    let refused = [
        ("iamInstanceProfile", json!("nodes")),
        ("spotMarketOptions", json!({"maxPrice": "1"})),
    ];
    refuse_template_fields(
        &bed,
        &mut ledger,
        manifests::managed_pool("refused", json!({})),
        &refused,
    )
    .await;
    let eks = given::eks(&bed, "web").await?;
    rich_pool(&bed, &mut ledger, &eks).await?;
    template_pool(&bed, &mut ledger, &eks).await?;

    let spec = json!({"remoteAccess": {"public": true, "sshKeyName": "default"}, "updateConfig": {"maxUnavailablePercentage": 40}});
    let pool = eks.begin_pool(&bed, "open", spec, 0).await?;
    let group = eks.node_group(&bed, &pool, |_| true).await?;
    ledger
        .of(&pool.infrastructure)
        .shown(
            "remoteAccess.public",
            group["remoteAccess"] == json!({"ec2SshKey": "default"}),
        )
        .equals(
            "updateConfig.maxUnavailablePercentage",
            &group["updateConfig"]["maxUnavailablePercentage"],
        );
    bed.assert_at_rest().await?;
    ledger.finish()
}

async fn rich_pool(bed: &Bed, ledger: &mut Ledger, eks: &Hosted) -> Result<()> {
    let network = &eks.network;
    let policy = "arn:aws:iam::aws:policy/AmazonSSMManagedInstanceCore";
    let spec = json!({
        "availabilityZones": [network.zones[1]], "availabilityZoneSubnetType": "public",
        "additionalTags": {"cost-centre": "4711"},
        "roleName": "own-nodes", "rolePath": "/teams/", "roleAdditionalPolicies": [policy],
        "rolePermissionsBoundary": "arn:aws:iam::aws:policy/PowerUserAccess",
        "amiType": "BOTTLEROCKET_x86_64", "amiVersion": "1.33.0-20240101",
        "labels": {"tier": "batch"}, "taints": [{"key": "only", "value": "batch", "effect": "prefer-no-schedule"}],
        "diskSize": 55, "instanceType": "m5.large", "capacityType": "spot",
        "scaling": {"minSize": 0, "maxSize": 7}, "updateConfig": {"maxUnavailable": 3},
        "remoteAccess": {"sshKeyName": "default", "sourceSecurityGroups": [network.security_groups["node"]]},
        "nodeRepairConfig": {"enabled": true},
        "lifecycleHooks": [rich_hook()],
    });
    let pool = eks.begin_pool(bed, "rich", spec, 1).await?;
    let group = eks.node_group(bed, &pool, |_| true).await?;
    assert!(bed.aws.sent("UpdateNodegroupVersion").is_empty());
    let object = bed
        .shows(&pool.infrastructure, "/status/replicas", json!(1))
        .await?;
    let scaling_group = text(&group, "/resources/autoScalingGroups/0/name");
    let instances = bed.aws.get(Kind::AutoScalingGroup, scaling_group).await?["Instances"].clone();
    let (is_placed, sources) = (
        group["subnets"] == json!([network.public[1]]),
        group["remoteAccess"].to_string(),
    );
    assert!(sources.contains(&network.security_groups["cluster"]));
    let mut evidence = ledger.of(&object);
    show_hook(&mut evidence, &hooks(bed, scaling_group).await?);
    given::show_role(bed, &mut evidence, text(&group, "/nodeRole")).await?;
    evidence
        .mapped(
            &group,
            &[
                ("eksNodegroupName", "nodegroupName"),
                ("amiType", "amiType"),
                ("amiVersion", "releaseVersion"),
                ("labels", "labels"),
                ("taints[].key", "taints[].key"),
                ("taints[].value", "taints[].value"),
                ("diskSize", "diskSize"),
                ("scaling.minSize", "scalingConfig.minSize"),
                ("scaling.maxSize", "scalingConfig.maxSize"),
                ("updateConfig.maxUnavailable", "updateConfig.maxUnavailable"),
                ("remoteAccess.sshKeyName", "remoteAccess.ec2SshKey"),
                ("nodeRepairConfig.enabled", "nodeRepairConfig.enabled"),
            ],
        )
        .equals("instanceType", &group["instanceTypes"][0])
        .shown(
            "taints[].effect",
            group["taints"][0]["effect"] == "PREFER_NO_SCHEDULE",
        )
        .shown("capacityType", group["capacityType"] == "SPOT")
        .shown("availabilityZones", is_placed)
        .shown("availabilityZoneSubnetType", is_placed)
        .shown(
            "providerIDList",
            text(&object, "/spec/providerIDList/0").ends_with(text(&instances, "/0/InstanceId")),
        )
        .carried(&["remoteAccess.sourceSecurityGroups"], &sources)
        .carried(&["additionalTags"], &group["tags"].to_string())
        .carried(
            &["roleAdditionalPolicies"],
            &given::attached_policies(bed, "own-nodes").await?.concat(),
        );

    // A new release keeps the version, and only the spec's own hooks are removed.
    let theirs = json!({"AutoScalingGroupName": scaling_group, "LifecycleHookName": "theirs", "LifecycleTransition": "autoscaling:EC2_INSTANCE_LAUNCHING"});
    bed.aws
        .call("autoscaling", "PutLifecycleHook", theirs)
        .await?;
    bed.edit(
        &object,
        json!({"amiVersion": "1.33.0-20240202", "lifecycleHooks": null}),
    )
    .await?;
    eks.node_group(bed, &pool, |it| it["releaseVersion"] == "1.33.0-20240202")
        .await?;
    assert_eq!(bed.aws.sent("UpdateNodegroupVersion")[0]["version"], "1.33");
    assert_eq!(
        each(
            &hooks(bed, scaling_group).await?,
            "/LifecycleHooks",
            "/LifecycleHookName"
        ),
        ["theirs"]
    );
    Ok(())
}

async fn template_pool(bed: &Bed, ledger: &mut Ledger, eks: &Hosted) -> Result<()> {
    let template = RichTemplate::new(bed, &eks.network).await?;
    let spec = json!({"subnetIDs": [eks.network.private[1]], "awsLaunchTemplate": template.spec});
    let pool = eks.begin_pool(bed, "own", spec, 0).await?;
    let at_version = async |number: &str| {
        let group = eks
            .node_group(bed, &pool, |it| it["launchTemplate"]["version"] == number)
            .await?;
        anyhow::Ok((
            group,
            bed.plane.get(&pool.infrastructure).await?,
            latest_data(bed, "web-own").await?,
        ))
    };
    let (group, object, data) = at_version("1").await?;
    assert_eq!(user_data(&data)?, "first");
    template.show(
        ledger.of(&object).equals("subnetIDs", &group["subnets"]),
        &data,
    );

    let by_family = json!({"imageLookupFormat": null, "imageLookupOrg": null, "imageLookupBaseOS": null, "ami": {"eksLookupType": "AmazonLinux2023"}});
    bed.edit(&object, json!({"awsLaunchTemplate": by_family}))
        .await?;
    let (_, object, data) = at_version("2").await?;
    let is_looked_up = data["ImageId"] == given::amazon_linux_2023(bed, "1.33").await?;
    ledger
        .of(&object)
        .shown("awsLaunchTemplate.ami.eksLookupType", is_looked_up);

    bed.edit(
        &object,
        json!({"awsLaunchTemplate": {"ami": {"id": images::BASTION}}}),
    )
    .await?;
    let (_, object, data) = at_version("3").await?;
    ledger
        .of(&object)
        .equals("awsLaunchTemplate.ami.id", &data["ImageId"]);
    Ok(())
}
