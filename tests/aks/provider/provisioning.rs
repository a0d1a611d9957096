//! What Cluster API sets on ASO's objects, and what comes back.

use anyhow::Result;
use capstan_fake_azure::Refusal;
use capstan_testbed::plane::items;
use capstan_tests_aks::*;
use serde_json::{Value, json};

use crate::bed::{Bed, NAME, SYSTEM_POOL, annotation, controller};

const MANAGED_BY: &str = "cluster.x-k8s.io/replicas-managed-by";

#[tokio::test]
async fn a_cluster_is_created_and_then_left_alone() -> Result<()> {
    let bed = Bed::new("create").await?;
    bed.manager.kill();
    let private = json!({"apiServerAccessProfile": {"enablePrivateCluster": true}, "tags": {}});
    let cluster = bed.launch(private).await?;
    let network = json!({"pods": {"cidrBlocks": ["10.1.0.0/16"]}, "services": {"cidrBlocks": ["10.2.0.0/16"]}});
    bed.plane
        .patch(&cluster.owner, json!({"spec": {"clusterNetwork": network}}))
        .await?;
    bed.manager.restart().await?;
    bed.all_ready().await?;

    let azure = bed.in_azure(MANAGED_CLUSTER, NAME);
    assert_eq!(azure["kubernetesVersion"], "1.33.2");
    assert_eq!(
        azure["networkProfile"],
        json!({"podCidr": "10.1.0.0/16", "serviceCidr": "10.2.0.0/16"})
    );
    let managed = bed.get(MANAGED_CLUSTER, NAME).await?;
    assert_eq!(managed["spec"]["agentPoolProfiles"], Value::Null);
    assert_eq!(controller(&managed), CONTROL_PLANE);
    let mut managers = items(&managed, "/metadata/managedFields").iter();
    assert!(managers.any(|it| it["manager"] == "capz-manager" && it["operation"] == "Apply"));

    let plane = bed.get(CONTROL_PLANE, NAME).await?;
    let endpoint = json!({"host": managed["status"]["privateFQDN"], "port": 443});
    let status = &plane["status"];
    assert_eq!(
        (&status["ready"], &status["initialized"]),
        (&json!(true), &json!(true))
    );
    assert_eq!(
        (&status["version"], &status["controlPlaneEndpoint"]),
        (&json!(VERSION), &endpoint)
    );
    let resource = json!({"group": "containerservice.azure.com", "version": "v1api20240901", "kind": MANAGED_CLUSTER, "name": NAME});
    assert_eq!(
        status["resources"],
        json!([{"resource": resource, "ready": true}])
    );
    assert_eq!(
        annotation(&plane, OWNED_KINDS),
        "ManagedCluster.v1api20240901.containerservice.azure.com"
    );
    assert_eq!(
        bed.get(CLUSTER, NAME).await?["spec"]["controlPlaneEndpoint"],
        endpoint
    );

    let secret = bed.get("Secret", "c-kubeconfig").await?;
    assert_eq!(
        secret["metadata"]["labels"]["cluster.x-k8s.io/cluster-name"],
        NAME
    );
    assert_eq!(controller(&secret), CONTROL_PLANE);
    let pool = bed.get(POOL, SYSTEM_POOL).await?;
    assert_eq!(
        (
            items(&pool, "/spec/providerIDList").len(),
            &pool["status"]["replicas"]
        ),
        (1, &json!(1))
    );
    bed.at_rest().await
}

#[tokio::test]
async fn a_contradiction_is_reported_with_both_values_and_not_applied() -> Result<()> {
    let bed = Bed::new("conflict").await?;
    bed.launch(json!({"kubernetesVersion": "1.32.7"})).await?;
    let message = bed.held(CONTROL_PLANE, NAME, "ConflictingValue").await?;
    assert!(
        message.contains("1.32.7") && message.contains("1.33.2"),
        "{message}"
    );
    assert!(!bed.exists(MANAGED_CLUSTER, NAME).await?);
    bed.relist(CONTROL_PLANE, NAME, &[managed_cluster(NAME)])
        .await?;
    bed.all_ready().await?;

    let sized = with(agent_pool(NAME, "system"), json!({"spec": {"count": 7}}));
    bed.relist(POOL, SYSTEM_POOL, &[sized]).await?;
    let message = bed.held(POOL, SYSTEM_POOL, "ConflictingValue").await?;
    assert!(
        message.contains("is 7") && message.contains("makes it 1"),
        "{message}"
    );
    assert_eq!(bed.in_azure(AGENT_POOL, "system")["count"], 1);
    Ok(())
}

#[tokio::test]
async fn the_autoscaler_decides_a_pools_size_while_it_is_on() -> Result<()> {
    let bed = Bed::new("autoscale").await?;
    bed.running(json!({})).await?;
    let on = json!({"spec": {"enableAutoScaling": true, "minCount": 1, "maxCount": 5}});
    bed.relist(POOL, SYSTEM_POOL, &[with(agent_pool(NAME, "system"), on)])
        .await?;
    bed.wait_in_azure(AGENT_POOL, "system", |it| it["enableAutoScaling"] == true)
        .await?;
    assert_eq!(
        annotation(&bed.get("MachinePool", SYSTEM_POOL).await?, MANAGED_BY),
        "aks"
    );

    let pool = bed
        .azure
        .arm()
        .find(&bed.namespace, AGENT_POOL, "system")
        .unwrap();
    bed.azure.arm().autoscale(&pool.id, 3);
    bed.wait("MachinePool", SYSTEM_POOL, "3 replicas", |it| {
        it["spec"]["replicas"] == 3
    })
    .await?;
    bed.wait(POOL, SYSTEM_POOL, "3 ids", |it| {
        items(it, "/spec/providerIDList").len() == 3
    })
    .await?;
    assert_eq!(
        bed.get(AGENT_POOL, SYSTEM_POOL).await?["spec"]["count"],
        Value::Null
    );

    bed.relist(POOL, SYSTEM_POOL, &[agent_pool(NAME, "system")])
        .await?;
    bed.wait("MachinePool", SYSTEM_POOL, "no scaler", |it| {
        annotation(it, MANAGED_BY).is_null()
    })
    .await?;
    bed.patch("MachinePool", SYSTEM_POOL, json!({"spec": {"replicas": 2}}))
        .await?;
    bed.wait_in_azure(AGENT_POOL, "system", |it| it["count"] == 2)
        .await
}

#[tokio::test]
async fn a_version_is_reported_only_once_azure_has_it() -> Result<()> {
    let bed = Bed::new("upgrade").await?;
    bed.running(json!({})).await?;
    let obstruct = |refusal| {
        bed.azure
            .arm()
            .obstruct(&bed.namespace, MANAGED_CLUSTER, refusal)
    };
    obstruct(Some(Refusal::new(
        "Error",
        "QuotaExceeded",
        "ask for more cores",
    )));
    bed.patch(CONTROL_PLANE, NAME, json!({"spec": {"version": "v1.34.1"}}))
        .await?;
    let message = bed.held(CONTROL_PLANE, NAME, "ResourceFailed").await?;
    assert!(message.contains("ask for more cores"), "{message}");
    let status = bed.get(CONTROL_PLANE, NAME).await?["status"].take();
    assert_eq!(
        (&status["version"], &status["resources"][0]["ready"]),
        (&json!(VERSION), &json!(false))
    );

    obstruct(None);
    bed.patch(CONTROL_PLANE, NAME, json!({"spec": {"version": "v1.34.2"}}))
        .await?;
    bed.wait(CONTROL_PLANE, NAME, "upgraded", |it| {
        it["status"]["version"] == "v1.34.2"
    })
    .await
    .map(drop)
}

#[tokio::test]
async fn versions_can_be_mixed_and_changed() -> Result<()> {
    let bed = Bed::new("versions").await?;
    let at = |version| json!({"apiVersion": format!("containerservice.azure.com/{version}")});
    let cluster = bed.begin(&[group(NAME)], managed_cluster(NAME)).await?;
    // Of the versions here, only the preview has this field.
    let streaming = json!({"spec": {"artifactStreamingProfile": {"enabled": true}}});
    let preview = with(
        with(agent_pool(NAME, "system"), at("v1api20240402preview")),
        streaming,
    );
    bed.add_pool(&cluster, preview, 1).await?;
    bed.all_ready().await?;
    assert_eq!(
        bed.in_azure(AGENT_POOL, "system")["artifactStreamingProfile"]["enabled"],
        true
    );

    let before = (bed.get(MANAGED_CLUSTER, NAME).await?, bed.operations());
    bed.relist(
        CONTROL_PLANE,
        NAME,
        &[with(managed_cluster(NAME), at("v1api20250801"))],
    )
    .await?;
    let is_moved = |it: &Value| {
        let entry = &it["status"]["resources"][0];
        entry["resource"]["version"] == "v1api20250801" && entry["ready"] == true
    };
    bed.wait(CONTROL_PLANE, NAME, "the new version", is_moved)
        .await?;
    assert_eq!(
        bed.get(MANAGED_CLUSTER, NAME).await?["metadata"]["uid"],
        before.0["metadata"]["uid"]
    );
    assert_eq!(bed.operations(), before.1);
    bed.at_rest().await
}

#[tokio::test]
async fn the_older_version_of_our_kinds_is_served() -> Result<()> {
    let bed = Bed::new("alpha").await?;
    let old = json!({"apiVersion": "infrastructure.cluster.x-k8s.io/v1alpha1"});
    bed.create(with(listing(CLUSTER, &[group(NAME)]), old))
        .await?;
    assert_eq!(
        bed.get(CLUSTER, NAME).await?["spec"]["resources"],
        json!([group(NAME)])
    );
    Ok(())
}
