//! Machine pools.

use anyhow::Result;
use capstan_testbed::fields::Ledger;
use capstan_testbed::moto;
use capstan_testbed::plane::{Ref, owner_reference, text};
use capstan_tests_rosa::Bed;
use capstan_tests_rosa::manifests::{self, INFRASTRUCTURE};
use serde_json::{Value, json};

use crate::includes;

const MANAGED_BY: &str = "/metadata/annotations/cluster.x-k8s.io~1replicas-managed-by";

fn patches(bed: &Bed) -> Vec<Value> {
    let calls = bed.ocm.mutations().into_iter();
    calls
        .filter(|call| call.method == "PATCH")
        .map(|call| call.body)
        .collect()
}

pub fn two_zones() -> Value {
    json!({"subnets": ["subnet-a", "subnet-b"], "availabilityZones": ["us-east-1a", "us-east-1b"]})
}

pub async fn a_full_spec_reaches_ocm_and_a_change_sends_only_itself(
    ledger: &mut Ledger,
) -> Result<()> {
    let bed = Bed::new("pool").await?;
    let rosa = bed.cluster("web", two_zones()).await?;
    bed.ocm.add_tuning_config("web", "hugepages");
    let spec = json!({
        "version": "4.17.0",
        "availabilityZone": "us-east-1b",
        "labels": {"tier": "db", "blank": ""},
        "taints": [{"key": "db", "effect": "NoSchedule"}, {"key": "ssd", "value": "yes", "effect": "NoExecute"}],
        "additionalTags": {"team": "data"},
        "autoRepair": false,
        "imageType": "Windows",
        "tuningConfigs": ["hugepages"],
        "additionalSecurityGroups": ["sg-1"],
        "volumeSize": 75,
        "nodeDrainGracePeriod": "1h30s",
        "updateConfig": {"rollingUpdate": {"maxSurge": "25%", "maxUnavailable": "10%"}},
        "capacityReservationID": "cr-1",
    });
    let pool = bed.pool(&rosa, "db", spec, 3).await?;
    let object = &pool.infrastructure;
    let expected = json!({
        "replicas": 3,
        "version": {"id": "openshift-v4.17.0"},
        "availability_zone": "us-east-1b",
        "subnet": "subnet-b",
        "labels": {"tier": "db", "blank": ""},
        "taints": [{"key": "db", "effect": "NoSchedule"}, {"key": "ssd", "value": "yes", "effect": "NoExecute"}],
        "auto_repair": false,
        "image_type": "Windows",
        "tuning_configs": ["hugepages"],
        "node_drain_grace_period": {"value": 61, "unit": "minutes"},
        "management_upgrade": {"max_surge": "25%", "max_unavailable": "10%"},
        "aws_node_pool": {
            "instance_type": "m5.xlarge", "tags": {"team": "data"}, "root_volume": {"size": 75},
            "additional_security_group_ids": ["sg-1"], "capacity_reservation": {"id": "cr-1"},
        },
    });
    let made = bed.node_pool("web", "db");
    includes(&made, &expected)?;
    (ledger.of(object))
        .mapped(
            &made,
            &[
                ("nodePoolName", "id"),
                ("labels", "labels"),
                ("taints", "taints"),
                ("autoRepair", "auto_repair"),
                ("volumeSize", "aws_node_pool.root_volume.size"),
            ],
        )
        .carried(
            &[
                "additionalSecurityGroups",
                "additionalTags",
                "availabilityZone",
                "capacityReservationID",
                "imageType",
                "instanceType",
                "tuningConfigs",
                "updateConfig",
                "version",
            ],
            &made.to_string(),
        )
        .shown(
            "nodeDrainGracePeriod",
            made["node_drain_grace_period"]["value"] == 61,
        );
    let status = json!({"ready": true, "replicas": 3, "id": "db", "availableUpgrades": ["4.17.1"]});
    includes(&bed.plane.get(object).await?["status"], &status)?;

    // Everything about this one but its name and type is OCM's choice.
    let plain = bed.pool(&rosa, "plain", json!({}), 1).await?.infrastructure;
    let zone = bed.node_pool("web", "plain")["availability_zone"].clone();
    assert!(zone.is_string());
    bed.shows(&plain, "/spec/availabilityZone", zone).await?;
    bed.assert_at_rest(&[object, &plain]).await?;
    assert_eq!(patches(&bed), [] as [Value; 0]);

    bed.edit(&pool.owner, json!({"replicas": 0})).await?;
    bed.shows(object, "/status/replicas", json!(0)).await?;
    bed.ready(object).await?;
    bed.edit(object, json!({"labels": {"blank": null}, "taints": null, "tuningConfigs": null, "autoRepair": true})).await?;
    bed.until("the second patch", || patches(&bed).len() == 2)
        .await?;
    let cleared =
        json!({"labels": {"tier": "db"}, "taints": [], "tuning_configs": [], "auto_repair": true});
    assert_eq!(patches(&bed), [json!({"replicas": 0}), cleared]);

    bed.edit(
        &plain,
        json!({"instanceType": "m7i.large", "capacityReservationID": "cr-2"}),
    )
    .await?;
    let message = bed.says(&plain, "Ready", "FixedAtCreation").await?;
    assert!(
        message.contains("spec.capacityReservationID and spec.instanceType,"),
        "{message}"
    );
    bed.assert_at_rest(&[object, &plain]).await?;
    assert_eq!(patches(&bed).len(), 2);
    Ok(())
}

#[tokio::test]
async fn the_autoscaler_is_followed_and_never_fought() -> Result<()> {
    let bed = Bed::new("autoscaling").await?;
    let rosa = bed.cluster("web", json!({})).await?;
    let pool = bed
        .pool(
            &rosa,
            "auto",
            json!({"autoscaling": {"minReplicas": 2, "maxReplicas": 6}}),
            1,
        )
        .await?;
    let (owner, object) = (&pool.owner, &pool.infrastructure);
    bed.shows(owner, MANAGED_BY, json!("rosa")).await?;
    bed.shows(owner, "/spec/replicas", json!(2)).await?;

    bed.ocm.edit_node_pool("web", "auto", |pool| {
        pool["status"]["current_replicas"] = 5.into()
    });
    bed.shows(owner, "/spec/replicas", json!(5)).await?;
    bed.edit(owner, json!({"replicas": 3})).await?;
    bed.shows(owner, "/spec/replicas", json!(5)).await?;
    bed.assert_at_rest(&[object]).await?;
    assert_eq!(patches(&bed), [] as [Value; 0]);

    bed.edit(object, json!({"autoscaling": null})).await?;
    bed.shows(owner, MANAGED_BY, Value::Null).await?;
    assert_eq!(patches(&bed), [json!({"replicas": 5})]);

    bed.plane
        .annotate(
            owner,
            "cluster.x-k8s.io/replicas-managed-by",
            Some("operator"),
        )
        .await?;
    bed.edit(owner, json!({"replicas": 1})).await?;
    bed.shows(owner, "/spec/replicas", json!(5)).await?;
    assert_eq!(patches(&bed).len(), 1);
    Ok(())
}

async fn launch(bed: &Bed, cluster: &str, pool: &str) -> Result<String> {
    let parameters = [
        ("ImageId", "ami-1"),
        ("MinCount", "1"),
        ("MaxCount", "1"),
        ("TagSpecification.1.ResourceType", "instance"),
        ("TagSpecification.1.Tag.1.Key", "api.openshift.com/id"),
        ("TagSpecification.1.Tag.1.Value", cluster),
        (
            "TagSpecification.1.Tag.2.Key",
            "api.openshift.com/nodepool-ocm",
        ),
        ("TagSpecification.1.Tag.2.Value", pool),
    ];
    let reply = bed.aws.call("ec2", "RunInstances", &parameters).await?;
    Ok(moto::texts(&reply, "instanceId").remove(0))
}

pub async fn provider_ids_are_those_of_the_pools_own_live_instances(
    ledger: &mut Ledger,
) -> Result<()> {
    let bed = Bed::new("instances").await?;
    let rosa = bed.cluster("web", json!({})).await?;
    let cluster = bed.in_ocm("web")?;
    let id = text(&cluster, "/id");
    let mut own = [
        launch(&bed, id, "blue").await?,
        launch(&bed, id, "blue").await?,
    ];
    own.sort();
    launch(&bed, id, "green").await?;
    launch(&bed, "another-cluster", "blue").await?;
    let ids = own
        .each_ref()
        .map(|instance| format!("aws:///us-east-1a/{instance}"));

    let pool = bed.pool(&rosa, "blue", json!({}), 2).await?;
    let listed = bed
        .shows(&pool.infrastructure, "/spec/providerIDList", json!(ids))
        .await?;
    ledger.of(&listed).equals("providerIDList", &ids);
    bed.aws
        .call("ec2", "TerminateInstances", &[("InstanceId.1", &own[0])])
        .await?;
    bed.edit(&pool.owner, json!({"replicas": 1})).await?;
    bed.shows(
        &pool.infrastructure,
        "/spec/providerIDList",
        json!([ids[1]]),
    )
    .await?;

    bed.edit(&rosa.control_plane, json!({"region": "eu-west-1"}))
        .await?;
    let blind = bed
        .not_ready(&pool.infrastructure, "instances are in us-east-1")
        .await?;
    assert_eq!(blind["spec"]["providerIDList"], json!([ids[1]]));
    let added = bed
        .edit(&rosa.control_plane, json!({"domainPrefix": "late"}))
        .await;
    assert!(added.is_err_and(|error| format!("{error:#}").contains("spec.domainPrefix")));
    Ok(())
}

#[tokio::test]
async fn an_imported_pool_stays_as_it_is_and_has_one_manager() -> Result<()> {
    let bed = Bed::new("import").await?;
    let mut spec = two_zones();
    spec["defaultMachinePoolSpec"] = json!({"autoscaling": {"minReplicas": 4, "maxReplicas": 8}});
    let rosa = bed.cluster("web", spec).await?;
    let owner = Ref::new(
        "cluster.x-k8s.io/v1beta2",
        "MachinePool",
        &bed.namespace,
        "workers-1",
    );
    let owner = bed.plane.wait(owner, "imported", |_| true).await?;
    assert_eq!(owner["spec"]["replicas"], 2);
    let object = Ref::new(
        INFRASTRUCTURE,
        "ROSAMachinePool",
        &bed.namespace,
        "workers-1",
    );
    let adopt = json!({"metadata": {"ownerReferences": [owner_reference(&owner)]}});
    let object = bed.plane.patch(object, adopt).await?;
    includes(
        &object["spec"],
        &json!({"subnet": "subnet-b", "autoscaling": {"minReplicas": 2, "maxReplicas": 4}}),
    )?;
    bed.ready(&object).await?;

    let second = manifests::pool("second", json!({"nodePoolName": "workers-1"}));
    let second = bed.begin_pool(&rosa, second, 9).await?;
    bed.not_ready(
        &second.infrastructure,
        "is managed by ROSAMachinePool workers-1",
    )
    .await?;
    bed.core.delete(&second).await?;
    bed.assert_at_rest(&[&object, &rosa.cluster.infrastructure])
        .await?;
    assert!(
        bed.ocm
            .mutations()
            .iter()
            .all(|call| !call.path.contains("node_pools"))
    );
    Ok(())
}
