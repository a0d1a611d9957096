//! Every field of AWSMachinePool.

use anyhow::Result;
use capstan_testbed::fields::Ledger;
use capstan_tests_aws::{Bed, Kind, Network, images, manifests};
use serde_json::json;

use super::ignition::{begin_ignition_pool, cluster_with_bucket};
use super::shared_fields::{RichTemplate, refuse_template_fields, rich_hook, show_hook};
use super::*;

const PROCESSES: [&str; 9] = [
    "launch",
    "terminate",
    "addToLoadBalancer",
    "alarmNotification",
    "azRebalance",
    "healthCheck",
    "instanceRefresh",
    "replaceUnhealthy",
    "scheduledActions",
];

#[tokio::test]
async fn every_field_of_awsmachinepool() -> Result<()> {
    let bed = Bed::new("pool-fields").await?;
    let mut ledger = Ledger::new(bed.provider.crds(), "AWSMachinePool")?;
    refuse_template_fields(
        &bed,
        &mut ledger,
        manifests::pool("refused", json!({})),
        &[],
    )
    .await;
    let readers = json!({"controlPlaneIAMInstanceProfile": "control-plane", "nodesIAMInstanceProfiles": ["nodes"]});
    let (cluster, network) = cluster_with_bucket(&bed, 2, readers).await?;
    rich_pool(&bed, &mut ledger, &cluster, &network).await?;
    spot_pool(&bed, &mut ledger, &cluster, &network).await?;

    let eks = given::eks(&bed, "hosted").await?;
    let spec =
        json!({"minSize": 0, "awsLaunchTemplate": {"ami": {"eksLookupType": "AmazonLinux2023"}}});
    let pool = bed.pool(&eks.cluster, "hosted", spec, 0).await?;
    let data = latest_data(&bed, "hosted").await?;
    assert!(
        data["SecurityGroupIds"]
            .to_string()
            .contains(&eks.network.security_groups["node-eks-additional"])
    );
    let is_looked_up = data["ImageId"] == given::amazon_linux_2023(&bed, "1.34").await?;
    ledger
        .of(&pool.infrastructure)
        .shown("awsLaunchTemplate.ami.eksLookupType", is_looked_up);
    bed.assert_at_rest().await?;
    ledger.finish()
}

async fn rich_pool(
    bed: &Bed,
    ledger: &mut Ledger,
    cluster: &Pair,
    network: &Network,
) -> Result<()> {
    let template = RichTemplate::new(bed, network).await?;
    let spec = json!({
        "minSize": 1, "maxSize": 7,
        "awsLaunchTemplate": template.spec,
        "subnets": [{"id": network.private[0]}, {"filters": [{"name": "subnet-id", "values": [network.public[1]]}]}],
        "additionalTags": {"cost-centre": "4711"},
        "defaultCoolDown": "2m", "defaultInstanceWarmup": "90s", "capacityRebalance": true,
        "mixedInstancesPolicy": {
            "overrides": [{"instanceType": "m5.xlarge"}, {"instanceType": "c5.large"}],
            "instancesDistribution": {
                "onDemandAllocationStrategy": "lowest-price", "spotAllocationStrategy": "capacity-optimized",
                "onDemandBaseCapacity": 2, "onDemandPercentageAboveBaseCapacity": 0,
            },
        },
        "refreshPreferences": {"strategy": "ReplaceRootVolume", "instanceWarmup": 45, "minHealthyPercentage": 80, "maxHealthyPercentage": 150},
        "lifecycleHooks": [rich_hook()],
        "ignition": {
            "version": "3.2", "storageType": "ClusterObjectStore",
            "proxy": {"httpProxy": "http://plain.example:1", "httpsProxy": "http://secure.example:2", "noProxy": ["inner.example"]},
            "tls": {"certificateAuthorities": ["https://ca.example/root.pem"]},
        },
    });
    let pool = begin_ignition_pool(bed, cluster, "rich", spec).await?;
    settled(bed, &pool, 1).await?;
    let created = bed.aws.sent("CreateAutoScalingGroup").remove(0);
    assert_eq!(
        created["LifecycleHookSpecificationList"][0]["LifecycleHookName"],
        "drain"
    );
    bed.edit(
        &pool.infrastructure,
        json!({"minSize": 0, "additionalTags": {"more": "yes"}}),
    )
    .await?;
    let refresh = sends(bed, &pool.infrastructure, "StartInstanceRefresh", 1)
        .await?
        .remove(0);
    let group = settled(bed, &pool, 1).await?;
    let (object, data) = (
        bed.plane.get(&pool.infrastructure).await?,
        latest_data(bed, "rich").await?,
    );
    let (subnets, pointer) = (text(&group, "/VPCZoneIdentifier"), user_data(&data)?);
    let mut evidence = ledger.of(&object);
    template.show(&mut evidence, &data);
    show_hook(&mut evidence, &hooks(bed, "rich").await?);
    evidence
        .equals("awsLaunchTemplate.iamInstanceProfile", &data["IamInstanceProfile"]["Name"])
        .mapped(&group, &[
            ("minSize", "MinSize"),
            ("maxSize", "MaxSize"),
            ("providerID", "AutoScalingGroupARN"),
            ("capacityRebalance", "CapacityRebalance"),
            ("mixedInstancesPolicy.overrides[].instanceType", "MixedInstancesPolicy.LaunchTemplate.Overrides[].InstanceType"),
        ])
        .mapped(&group["MixedInstancesPolicy"]["InstancesDistribution"], &[
            ("mixedInstancesPolicy.instancesDistribution.onDemandAllocationStrategy", "OnDemandAllocationStrategy"),
            ("mixedInstancesPolicy.instancesDistribution.spotAllocationStrategy", "SpotAllocationStrategy"),
            ("mixedInstancesPolicy.instancesDistribution.onDemandBaseCapacity", "OnDemandBaseCapacity"),
            ("mixedInstancesPolicy.instancesDistribution.onDemandPercentageAboveBaseCapacity", "OnDemandPercentageAboveBaseCapacity"),
        ])
        .mapped(&refresh, &[
            ("refreshPreferences.strategy", "Strategy"),
            ("refreshPreferences.instanceWarmup", "Preferences.InstanceWarmup"),
            ("refreshPreferences.minHealthyPercentage", "Preferences.MinHealthyPercentage"),
            ("refreshPreferences.maxHealthyPercentage", "Preferences.MaxHealthyPercentage"),
        ])
        .shown("providerIDList", text(&object, "/spec/providerIDList/0").ends_with(text(&group, "/Instances/0/InstanceId")))
        .shown("defaultCoolDown", group["DefaultCooldown"] == 120)
        .shown("defaultInstanceWarmup", group["DefaultInstanceWarmup"] == 90)
        .carried(&["subnets[].id"], subnets)
        .shown("subnets[].filters", subnets.contains(&network.public[1]))
        .carried(&["additionalTags"], &data["TagSpecifications"].to_string())
        .carried(&["ignition.version", "ignition.proxy", "ignition.tls"], &pointer)
        .shown("ignition.storageType", pointer.contains(&format!("s3://{}/machine-pool/rich/", bed.namespace)));

    // A hook loses what the spec no longer sets.
    let plain =
        json!({"name": "drain", "lifecycleTransition": "autoscaling:EC2_INSTANCE_LAUNCHING"});
    bed.edit(&pool.infrastructure, json!({"lifecycleHooks": [plain]}))
        .await?;
    let is_plain = async || {
        let hook = hooks(bed, "rich").await?["LifecycleHooks"][0].clone();
        ensure!(
            hook["HeartbeatTimeout"] == 3600 && hook["RoleARN"].is_null(),
            "{hook}"
        );
        Ok(())
    };
    bed.until(&pool.infrastructure, "a plain hook", is_plain)
        .await
}

async fn spot_pool(
    bed: &Bed,
    ledger: &mut Ledger,
    cluster: &Pair,
    network: &Network,
) -> Result<()> {
    let spec = json!({
        "availabilityZones": [network.zones[1]], "availabilityZoneSubnetType": "public",
        "awsLaunchTemplate": {"ami": {"id": images::BASTION}, "spotMarketOptions": {"maxPrice": "0.05"}},
        "refreshPreferences": {"disable": true},
    });
    let pool = bed.pool(cluster, "spot", spec, 1).await?;
    let refreshes = bed.aws.sent("StartInstanceRefresh").len();
    bed.edit(
        &pool.infrastructure,
        json!({"awsLaunchTemplate": {"instanceType": "m5.large"}}),
    )
    .await?;
    reaches_version(bed, &pool, 2).await?;
    let (group, data) = (
        settled(bed, &pool, 1).await?,
        latest_data(bed, "spot").await?,
    );
    let is_placed = group["VPCZoneIdentifier"] == network.public[1];
    ledger
        .of(&pool.infrastructure)
        .shown("availabilityZones", is_placed)
        .shown("availabilityZoneSubnetType", is_placed)
        .equals("awsLaunchTemplate.ami.id", &data["ImageId"])
        .equals(
            "awsLaunchTemplate.spotMarketOptions.maxPrice",
            &data["InstanceMarketOptions"]["SpotOptions"]["MaxPrice"],
        )
        .shown(
            "refreshPreferences.disable",
            bed.aws.sent("StartInstanceRefresh").len() == refreshes,
        );

    let suspends = async |setting: Value, wanted: &[&str]| {
        bed.edit(&pool.infrastructure, json!({"suspendProcesses": null}))
            .await?;
        let object = bed
            .edit(&pool.infrastructure, json!({"suspendProcesses": setting}))
            .await?;
        let check = async || {
            let group = bed.aws.get(Kind::AutoScalingGroup, "spot").await?;
            let found = each(&group, "/SuspendedProcesses", "/ProcessName");
            let is_among = |name: &&str| found.iter().any(|it| it.eq_ignore_ascii_case(name));
            ensure!(
                found.len() == wanted.len() && wanted.iter().all(is_among),
                "{found:?}"
            );
            Ok(())
        };
        bed.until(&object, "suspended as asked", check).await?;
        anyhow::Ok(object)
    };
    for process in PROCESSES {
        let object = suspends(json!({"processes": {process: true}}), &[process]).await?;
        ledger.of(&object).shown("suspendProcesses.processes", true);
    }
    let object = suspends(
        json!({"all": true, "processes": {"launch": false}}),
        &PROCESSES[1..],
    )
    .await?;
    ledger.of(&object).shown("suspendProcesses.all", true);
    suspends(Value::Null, &[]).await.map(drop)
}
