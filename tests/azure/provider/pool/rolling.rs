//! Scaling, rolling updates and bootstrap tokens.

use super::*;

const NEXT: &str = "v1.34.1";

async fn draining(ranch: &Ranch) -> Result<Vec<String>> {
    let mut machines = ranch.list("Machine").await?;
    machines.retain(|it| it["metadata"]["deletionTimestamp"].is_string());
    Ok(machines
        .iter()
        .map(|it| text(it, "/metadata/name").to_owned())
        .collect())
}

async fn rolls_within_its_limits(label: &str, mode: &str) -> Result<()> {
    let ranch = Ranch::new(label).await?;
    let pair = ranch
        .add(
            pool("web", json!({"orchestrationMode": mode})),
            2,
            json!({}),
        )
        .await?;
    let old = ranch.settled("web", 2).await?;
    let status = ranch.get(KIND, "web").await?["status"].take();
    assert_eq!(
        [
            &status["infrastructureMachineKind"],
            &status["provisioningState"]
        ],
        [MEMBER, "Succeeded"]
    );
    assert_eq!(status["ready"], true);
    let first = ranch.list(MEMBER).await?.remove(0);
    assert_eq!(
        first["metadata"]["labels"]["cluster.x-k8s.io/pool-name"],
        "web"
    );
    assert_eq!(
        [
            &first["status"]["version"],
            &first["status"]["nodeRef"]["kind"]
        ],
        [VERSION, "Node"]
    );
    assert_eq!(
        ranch.azure_json("web").await?["subnetName"],
        "demo-node-subnet"
    );

    // The cloud provider adds a pool of its own, and a policy an extension.
    let interface = format!(
        "{PROFILE}/networkProfile/networkInterfaceConfigurations/0/properties/ipConfigurations/0/properties"
    );
    let theirs = json!([{"id": ranch.id(crate::machine::BALANCERS, "demo-public-lb/backendAddressPools/demo-public-lb-backendPool")}]);
    let extension = json!({"name": "Monitor", "properties": {"publisher": "p", "type": "t", "typeHandlerVersion": "1.0"}});
    ranch.subscription.edit(&ranch.id(SETS, "web"), |set| {
        set.pointer_mut(&interface).unwrap()["loadBalancerBackendAddressPools"] = theirs;
        set.pointer_mut(PROFILE).unwrap()["extensionProfile"] = json!({"extensions": [extension]});
    });

    let before = ranch.subscription.mutations().len();
    ranch.set_bootstrap("token: second").await?;
    ranch
        .until("the new token", || {
            ranch.custom_data("web") == "token: second"
        })
        .await?;
    assert_eq!(ranch.settled("web", 2).await?, old);
    assert_eq!(ranch.calls(before), ["PATCH web"]);

    ranch.subscription.hold_nodes(true);
    ranch.core.hold_drains(true);
    ranch.upgrade("web", NEXT).await?;
    let is_waiting = |it: &Value| {
        provider_ids(it).len() == 3 && it["status"]["longRunningOperationStates"].is_null()
    };
    ranch.wait(KIND, "web", "surged", is_waiting).await?;
    assert_eq!(
        draining(&ranch).await?,
        [""; 0],
        "no replacement is ready yet"
    );
    ranch.subscription.hold_nodes(false);
    ranch.event("web", "InstanceRemoved").await?;
    assert_eq!(
        (draining(&ranch).await?.len(), ranch.instances("web").len()),
        (1, 3)
    );
    ranch.core.hold_drains(false);
    ranch.settled_without("web", 2, &old).await?;
    for instance in ranch.instances("web") {
        assert!(
            instance["properties"]["storageProfile"]["imageReference"]
                .to_string()
                .contains("1.34.1")
        );
    }
    let requests = ranch.subscription.mutations().into_iter();
    assert_eq!(
        requests
            .filter_map(|it| it.body["sku"]["capacity"].as_u64())
            .max(),
        Some(3)
    );
    let set = ranch.in_azure(SETS, "web");
    assert_eq!(
        items(
            &set,
            &format!("{interface}/loadBalancerBackendAddressPools")
        )
        .len(),
        1
    );
    assert_eq!(
        text(
            &set,
            &format!("{PROFILE}/extensionProfile/extensions/0/name")
        ),
        "Monitor"
    );

    let before = ranch.subscription.requests().len();
    ranch.at_rest().await?;
    let mut reads = ranch.subscription.requests().split_off(before);
    reads.retain(|it| it.path.contains("/virtualMachines/"));
    assert_eq!(reads, [], "no instance costs a read of its own");

    ranch.remove(&pair).await?;
    ranch.gone(MEMBER, text(&first, "/metadata/name")).await?;
    assert_eq!(ranch.extras(), [""; 0]);
    Ok(())
}

#[tokio::test]
async fn a_uniform_pool_rolls_within_its_limits() -> Result<()> {
    rolls_within_its_limits("pool-uniform", "Uniform").await
}

#[tokio::test]
async fn a_flexible_pool_rolls_within_its_limits() -> Result<()> {
    rolls_within_its_limits("pool-flexible", "Flexible").await
}

#[tokio::test]
async fn shrinking_takes_the_marked_and_then_the_oldest() -> Result<()> {
    let ranch = Ranch::new("pool-shrink").await?;
    ranch.add(pool("web", json!({})), 1, json!({})).await?;
    ranch.settled("web", 1).await?;
    ranch.scale("web", 4).await?;
    let ids = ranch.settled("web", 4).await?;

    // As the autoscaler does, but with nothing in between.
    ranch.wait("Machine", "web-2", "made", |_| true).await?;
    ranch.manager.kill();
    let marked = json!({"metadata": {"annotations": {"cluster.x-k8s.io/delete-machine": ""}}});
    ranch.patch("Machine", "web-2", marked).await?;
    ranch.scale("web", 2).await?;
    ranch.manager.restart().await?;
    assert_eq!(
        ranch.settled("web", 2).await?,
        [ids[1].as_str(), ids[3].as_str()]
    );

    // A member that names somebody else's VM removes nothing.
    ranch.add(pool("db", json!({})), 1, json!({})).await?;
    let theirs = ranch.settled("db", 1).await?;
    let model = ranch.get(MEMBER, "web-1").await?["metadata"].take();
    let metadata = json!({"labels": model["labels"], "finalizers": model["finalizers"], "ownerReferences": [model["ownerReferences"][0]]});
    ranch
        .create(with(
            object(MEMBER, "web-9", json!({"providerID": theirs[0]})),
            json!({"metadata": metadata}),
        ))
        .await?;
    ranch.gone(MEMBER, "web-9").await?;
    assert_eq!(ranch.instances("db").len(), 1);

    ranch.scale("web", 0).await?;
    ranch.settled("web", 0).await?;
    assert_eq!(ranch.in_azure(SETS, "web")["sku"]["capacity"], 0);
    Ok(())
}

#[tokio::test]
async fn an_autoscaler_owns_the_capacity() -> Result<()> {
    let ranch = Ranch::new("pool-autoscaled").await?;
    let owner = json!({"metadata": {"annotations": {"cluster.x-k8s.io/replicas-managed-by": "cluster-autoscaler"}}});
    ranch.add(pool("web", json!({})), 1, owner).await?;
    ranch.settled("web", 1).await?;
    ranch
        .subscription
        .patch(&ranch.id(SETS, "web"), json!({"sku": {"capacity": 3}}))
        .unwrap();
    let before = ranch.subscription.mutations().len();
    ranch.poke(KIND, "web").await?;
    let ids = ranch.settled("web", 3).await?;
    assert_eq!(
        ranch.get("MachinePool", "web").await?["spec"]["replicas"],
        3
    );

    ranch.scale("web", 1).await?;
    ranch
        .wait("MachinePool", "web", "corrected", |it| {
            it["spec"]["replicas"] == 3
        })
        .await?;
    ranch.upgrade("web", NEXT).await?;
    ranch
        .wait(KIND, "web", "updated", |it| it["status"]["version"] == NEXT)
        .await?;
    assert_eq!(ranch.settled("web", 3).await?, ids);
    assert_eq!(ranch.calls(before), ["PUT web"]);
    Ok(())
}

#[tokio::test]
async fn the_gate_leaves_outdated_instances_running() -> Result<()> {
    let gate = "--feature-gates=SkipMachinePoolModelReconciliation=true";
    let bed = Bed::with("pool-skip", |manager| manager.arg(gate)).await?;
    let ranch = Ranch::on(Farm::on(bed, json!({})).await?).await?;
    ranch.add(pool("web", json!({})), 1, json!({})).await?;
    let ids = ranch.settled("web", 1).await?;
    assert_eq!(
        ranch.get(MEMBER, "web-0").await?["status"]["latestModelApplied"],
        true
    );
    let before = ranch.subscription.mutations().len();
    ranch.upgrade("web", NEXT).await?;
    ranch
        .wait(KIND, "web", "updated", |it| it["status"]["version"] == NEXT)
        .await?;
    ranch
        .wait(MEMBER, "web-0", "outdated", |it| {
            it["status"]["latestModelApplied"] != true
        })
        .await?;
    assert_eq!(ranch.settled("web", 1).await?, ids);
    assert_eq!(ranch.calls(before), ["PUT web"]);
    Ok(())
}
