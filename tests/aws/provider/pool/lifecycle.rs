//! An AWSMachinePool's life, when nothing goes wrong.

use anyhow::{Result, ensure};
use capstan_testbed::plane::{Ref, items, text};
use capstan_tests_aws::manifests::INFRASTRUCTURE;
use capstan_tests_aws::{Bed, Kind, images, name, tags};
use serde_json::{Value, json};

use super::*;

#[tokio::test]
async fn a_pool_is_made_scaled_changed_and_outlives_its_cluster() -> Result<()> {
    let bed = Bed::new("pool-life").await?;
    let (cluster, network) = bed
        .given_cluster("web", 2, json!({"additionalTags": {"team": "a"}}))
        .await?;
    let before = bed.aws.inventory().await?;
    let pool = bed
        .pool(
            &cluster,
            "workers",
            json!({"additionalTags": {"old": "1"}}),
            1,
        )
        .await?;
    let group = settled(&bed, &pool, 1).await?;
    let data = latest_data(&bed, "workers").await?;
    assert_eq!(data["ImageId"], images::X86);
    let mut groups = ["lb", "node"].map(|role| network.security_groups[role].clone());
    groups.sort();
    assert_eq!(each(&data, "/SecurityGroupIds", ""), groups);
    assert!(
        network
            .private
            .iter()
            .all(|id| text(&group, "/VPCZoneIdentifier").contains(id))
    );
    let found = tags(&group);
    assert_eq!(found[&format!("{PREFIX}/cluster/web")], "owned");
    assert_eq!(
        (&*found["kubernetes.io/cluster/web"], &*found["team"]),
        ("owned", "a")
    );
    assert_eq!(found["capstan.dev/namespace"], bed.namespace);

    bed.edit(&pool.owner, json!({"replicas": 2})).await?;
    let first = each(&settled(&bed, &pool, 2).await?, "/Instances", "/InstanceId");

    // A renewed token only adds a version, and old versions go.
    for number in 2..=5 {
        bed.bootstrap_pool(&pool, "workers-bootstrap", &format!("token: {number}"))
            .await?;
        reaches_version(&bed, &pool, number).await?;
    }
    let kept = versions(&bed, "workers").await?;
    assert_eq!(
        Vec::from_iter(kept.iter().map(|it| &it["VersionNumber"])),
        [1, 4, 5]
    );
    assert_eq!(user_data(&latest_data(&bed, "workers").await?)?, "token: 5");
    assert_eq!(
        each(&settled(&bed, &pool, 2).await?, "/Instances", "/InstanceId"),
        first
    );
    assert!(bed.aws.sent("StartInstanceRefresh").is_empty());

    // Another Secret is another configuration.
    bed.bootstrap_pool(&pool, "workers-next", "token: 5")
        .await?;
    sends(&bed, &pool.infrastructure, "StartInstanceRefresh", 1).await?;
    let second = each(&settled(&bed, &pool, 2).await?, "/Instances", "/InstanceId");
    assert!(second.iter().all(|id| !first.contains(id)));

    let theirs = json!({"ResourceId": "workers", "ResourceType": "auto-scaling-group", "Key": "theirs", "Value": "1", "PropagateAtLaunch": false});
    bed.aws
        .call(
            "autoscaling",
            "CreateOrUpdateTags",
            json!({"Tags": [theirs]}),
        )
        .await?;
    bed.edit(
        &pool.infrastructure,
        json!({"additionalTags": {"old": null, "new": "2"}}),
    )
    .await?;
    let applied = format!("/metadata/annotations/{}", APPLIED_TAGS.replace('/', "~1"));
    bed.shows(
        &pool.infrastructure,
        &applied,
        json!(r#"{"new":"2","team":"a"}"#),
    )
    .await?;
    let group = settled(&bed, &pool, 2).await?;
    assert!(tags(&group).contains_key("theirs"));
    for found in [
        tags(&group),
        tags(&bed.aws.get(Kind::LaunchTemplate, "workers").await?),
    ] {
        assert!(
            found["new"] == "2" && !found.contains_key("old"),
            "{found:?}"
        );
    }
    bed.assert_at_rest().await?;
    assert_eq!(bed.aws.sent("StartInstanceRefresh").len(), 2);

    // Without its bootstrap data it still scales.
    bed.plane.delete(bed.secret("workers-next")).await?;
    bed.says(
        &pool.infrastructure,
        "LaunchTemplateReady",
        "WaitingForBootstrapData",
    )
    .await?;
    bed.edit(&pool.owner, json!({"replicas": 1})).await?;
    bed.shows(&pool.infrastructure, "/status/replicas", json!(1))
        .await?;

    for object in [&pool.owner, &cluster.infrastructure, &cluster.owner] {
        bed.plane.force_delete(object).await?;
    }
    bed.delete(&pool.infrastructure).await?;
    assert_eq!(bed.aws.inventory().await?, before);
    Ok(())
}

#[tokio::test]
async fn an_autoscaler_owns_the_size_and_each_instance_has_a_machine() -> Result<()> {
    let flags = ["--feature-gates=MachinePoolMachines=true"];
    let bed = Bed::with("pool-machines", &flags).await?;
    let (cluster, _) = bed.given_cluster("web", 1, json!({})).await?;
    let pool = bed.pool(&cluster, "workers", json!({}), 1).await?;
    bed.plane
        .annotate(&pool.owner, REPLICAS_MANAGED_BY, Some("external"))
        .await?;
    let machines_match = async |count| {
        let group = settled(&bed, &pool, count).await?;
        let check = async || {
            let machines = json!(
                bed.plane
                    .list(INFRASTRUCTURE, "AWSMachine", &bed.namespace)
                    .await?
            );
            ensure!(
                each(&machines, "", "/spec/instanceID")
                    == each(&group, "/Instances", "/InstanceId")
            );
            Ok(items(&machines, "").to_vec())
        };
        bed.until(&pool.infrastructure, "a machine for each instance", check)
            .await
    };
    let resize = async |size: u32| {
        let asked = json!({"AutoScalingGroupName": "workers", "DesiredCapacity": size});
        bed.aws
            .call("autoscaling", "SetDesiredCapacity", asked)
            .await?;
        bed.shows(&pool.owner, "/spec/replicas", json!(size)).await
    };
    machines_match(1).await?;
    bed.assert_at_rest().await?;
    resize(4).await?;
    let machines = machines_match(4).await?;
    let labels = &machines[0]["metadata"]["labels"];
    assert_eq!(labels["cluster.x-k8s.io/pool-name"], "workers");
    assert_eq!(labels["cluster.x-k8s.io/cluster-name"], "web");
    assert_eq!(
        machines[0]["metadata"]["ownerReferences"][0]["kind"],
        "AWSMachinePool"
    );
    assert_eq!(machines[0]["spec"]["ami"]["id"], images::X86);
    bed.shows(
        &pool.infrastructure,
        "/status/infrastructureMachineKind",
        json!("AWSMachine"),
    )
    .await?;

    // At rest, no call is about an instance.
    let (calls, looks) = (
        bed.aws.calls().len(),
        bed.aws.sent("DescribeLifecycleHooks").len(),
    );
    sends(
        &bed,
        &pool.infrastructure,
        "DescribeLifecycleHooks",
        looks + 2,
    )
    .await?;
    let at_rest = bed.aws.calls().split_off(calls);
    assert!(
        at_rest
            .iter()
            .all(|it| !it.is_mutation() && it.action != "DescribeInstances")
    );

    // Bounds change without touching the autoscaler's size.
    bed.edit(&pool.infrastructure, json!({"maxSize": 9}))
        .await?;
    let updates = sends(&bed, &pool.infrastructure, "UpdateAutoScalingGroup", 1).await?;
    assert!(
        updates.iter().all(|it| it["DesiredCapacity"].is_null()),
        "{updates:?}"
    );

    // An instance that goes takes its Machine along, or its AWSMachine if core has made none.
    let group = bed.aws.get(Kind::AutoScalingGroup, "workers").await?;
    let oldest = machines
        .iter()
        .find(|it| it["spec"]["instanceID"] == group["Instances"][0]["InstanceId"]);
    let oldest = oldest.unwrap();
    let machine = bed.apply(machine_of(oldest)).await?;
    resize(1).await?;
    bed.gone(&machine).await?;
    bed.plane.delete(Ref::from(oldest)).await?;
    machines_match(1).await?;
    // Core may be that late with a Machine.
    bed.gone(&bed.apply(machine_of(oldest)).await?).await?;
    bed.remove(&pool).await
}

fn machine_of(infrastructure: &Value) -> Value {
    let reference = json!({"apiGroup": "infrastructure.cluster.x-k8s.io", "kind": "AWSMachine", "name": name(infrastructure)});
    json!({
        "apiVersion": "cluster.x-k8s.io/v1beta2",
        "kind": "Machine",
        "metadata": {"name": name(infrastructure), "labels": infrastructure["metadata"]["labels"]},
        "spec": {"clusterName": "web", "bootstrap": {"dataSecretName": ""}, "infrastructureRef": reference},
    })
}
