//! From creation to deletion, with pauses and kills between.

use capstan_fake_azure::{Effect, When};
use capstan_testbed::plane::condition;
use http::Method;

use super::*;

const SAVED: &str = "sigs.k8s.io/cluster-api-provider-azure-pre-pause-reconcile-policy";
const OBJECTS: [(&str, &str); 5] = [
    ("ResourceGroup", "web"),
    ("VirtualNetwork", "web-vnet"),
    ("VirtualNetworksSubnet", "web-vnet-web-controlplane-subnet"),
    ("VirtualNetworksSubnet", "web-vnet-web-node-subnet"),
    ("NatGateway", "web-node-natgw"),
];

async fn policies_become(bed: &Bed, policy: &str) -> Result<()> {
    for (kind, name) in OBJECTS {
        bed.wait(kind, name, policy, |it| annotation(it, POLICY) == policy)
            .await?;
    }
    Ok(())
}

#[tokio::test]
async fn the_default_cluster_is_upstreams_and_pauses_as_that_does() -> Result<()> {
    let bed = Bed::new("default").await?;
    let typed = format!("{}\n", bed.subscription.id().to_uppercase());
    let spec = json!({"location": "West Europe", "subscriptionID": typed});
    let pair = bed.running(cluster(&bed, NAME, spec)).await?;
    let object = bed.get(CLUSTER, NAME).await?;
    let address = network(&bed, "publicIPAddresses", "pip-web-apiserver");
    let host = &address["properties"]["dnsSettings"]["fqdn"];
    assert_eq!(
        object["spec"]["controlPlaneEndpoint"],
        json!({"host": host, "port": 6443})
    );
    assert_eq!(address["zones"], json!(["1", "2", "3"]));
    assert_eq!(
        object["status"]["failureDomains"]["3"],
        json!({"controlPlane": true})
    );
    for part in [
        "NetworkInfrastructure",
        "ResourceGroup",
        "VNet",
        "SecurityGroups",
        "RouteTables",
        "PublicIPs",
        "NATGateways",
        "Subnets",
        "LoadBalancers",
    ] {
        assert_eq!(
            condition(&object, &format!("{part}Ready"))["status"],
            "True",
            "{part}"
        );
    }
    let group = network(&bed, "networkSecurityGroups", "web-controlplane-nsg");
    assert_eq!(
        names(&group, "securityRules"),
        ["allow_apiserver", "allow_ssh"]
    );
    let everything = snapshot(&bed);
    assert_eq!(everything.len(), 9);
    for resource in everything {
        let mark = text(&resource["tags"][MARK], "");
        assert!(
            mark.starts_with(&format!("{}/web/", bed.namespace)),
            "{resource}"
        );
        assert_eq!(resource["tags"][OWNED], "owned");
    }
    for (kind, name) in OBJECTS {
        let made = bed.get(kind, name).await?;
        assert_eq!(annotation(&made, POLICY), "manage");
        assert_eq!(
            annotation(&made, "serviceoperator.azure.com/credential-from"),
            "web-aso-secret"
        );
        assert_eq!(
            made["metadata"]["labels"]["cluster.x-k8s.io/cluster-name"],
            NAME
        );
        let owners = items(&made, "/metadata/ownerReferences");
        let controller = owners.iter().find(|it| it["controller"] == true);
        assert_eq!(
            controller.map(|it| &it["uid"]),
            Some(&object["metadata"]["uid"])
        );
    }
    let sent = bed.subscription.mutations();
    let delegated = ["virtualNetworks", "natGateways"];
    assert!(
        !sent
            .iter()
            .any(|it| delegated.iter().any(|kind| it.path.contains(kind)))
    );
    bed.at_rest().await?;

    assert_eq!(annotation(&object, BLOCK_MOVE), "true");
    bed.plane
        .patch(&pair.owner, json!({"spec": {"paused": true}}))
        .await?;
    bed.wait(CLUSTER, NAME, "free to move", |it| {
        annotation(it, BLOCK_MOVE).is_null()
    })
    .await?;
    for (kind, name) in OBJECTS {
        let paused = bed.get(kind, name).await?;
        assert_eq!(
            [POLICY, SAVED].map(|it| annotation(&paused, it)),
            ["skip", "manage"]
        );
    }
    bed.plane
        .patch(&pair.owner, json!({"spec": {"paused": false}}))
        .await?;
    policies_become(&bed, "manage").await?;

    // The cloud provider's resources go with the group.
    seed(&bed, NAME, "routeTables", "kubernetes", json!({}))?;
    bed.remove(&pair).await?;
    assert_empty(&bed);
    for (kind, name) in OBJECTS {
        assert!(!bed.exists(kind, name).await?, "{name}");
    }
    Ok(())
}

#[tokio::test]
async fn a_kill_during_an_operation_repeats_nothing() -> Result<()> {
    let bed = Bed::new("killed").await?;
    let hold = |when| bed.subscription.inject(when, Effect::Hold);
    let holds = [
        hold(When::put("/publicIPAddresses/pip-web-apiserver")),
        hold(When::put("/loadBalancers/")),
        hold(When::delete("/resourceGroups/web$")),
    ];
    let pair = bed.launch(bed.azure_cluster(NAME)).await?;
    for (index, held) in holds.iter().enumerate() {
        if index == 2 {
            bed.ready(CLUSTER, NAME).await?;
            bed.delete(CLUSTER, NAME).await?;
        }
        bed.until("the operation", || held.hits() > 0).await?;
        bed.manager.kill();
        let seen = bed.subscription.requests().len();
        bed.manager.restart().await?;
        let asked = || bed.subscription.requests().len() > seen + 3;
        bed.until("the new manager to look", asked).await?;
        held.lift();
    }
    bed.remove(&pair).await?;
    assert_empty(&bed);
    let sent = bed.subscription.mutations().into_iter();
    let mut sent: Vec<_> = sent.map(|it| (it.method, it.path)).collect();
    sent.sort();
    assert!(sent.windows(2).all(|it| it[0] != it[1]), "{sent:#?}");
    Ok(())
}

#[tokio::test]
async fn deletion_finishes_after_the_group_was_removed_by_hand() -> Result<()> {
    let bed = Bed::new("by-hand").await?;
    let hub = seed(
        &bed,
        "hub",
        "virtualNetworks",
        "hub",
        vnet("172.16.0.0/16", json!([])),
    )?;
    let before = snapshot(&bed);
    let peerings = json!([{"resourceGroup": "hub", "remoteVnetName": "hub"}]);
    let spec = json!({"networkSpec": {"vnet": {"peerings": peerings}}});
    let pair = bed.running(cluster(&bed, NAME, spec)).await?;
    let peered = bed.subscription.get(&hub).unwrap_or_default();
    assert_eq!(
        names(&peered, "virtualNetworkPeerings"),
        ["hub-To-web-vnet"]
    );
    bed.subscription.delete(&bed.subscription.group_id(NAME))?;
    bed.delete("Secret", "web-aso-secret").await?;
    bed.remove(&pair).await?;
    assert_eq!(snapshot(&bed), before);
    Ok(())
}

#[tokio::test]
async fn garbage_collection_spares_what_is_protected_or_orphaned() -> Result<()> {
    let bed = Bed::new("spared").await?;
    let pair = bed.running(bed.azure_cluster(NAME)).await?;
    let before = bed.subscription.inventory();
    let own = || bed.named(CLUSTER, NAME);
    bed.plane
        .annotate(own(), "capstan.dev/protect", Some("true"))
        .await?;
    policies_become(&bed, "detach-on-delete").await?;
    let group = bed.get("ResourceGroup", NAME).await?;
    let foreground = json!({"propagationPolicy": "Foreground"});
    let path = bed.named("ResourceGroup", NAME).path();
    bed.plane
        .request(Method::DELETE, &path, Some(&foreground))
        .await?;
    let is_new = |it: &Value| it["metadata"]["uid"] != group["metadata"]["uid"];
    bed.wait("ResourceGroup", NAME, "made again", is_new)
        .await?;
    bed.plane
        .annotate(own(), "capstan.dev/protect", None)
        .await?;
    policies_become(&bed, "manage").await?;

    // The manager sees the annotation only together with the deletion.
    bed.manager.kill();
    bed.plane
        .annotate(own(), "capstan.dev/orphan", Some("true"))
        .await?;
    bed.delete(CLUSTER, NAME).await?;
    bed.manager.restart().await?;
    bed.remove(&pair).await?;
    for (kind, name) in OBJECTS {
        bed.delete(kind, name).await?;
        bed.gone(kind, name).await?;
    }
    assert_eq!(bed.subscription.inventory(), before);
    Ok(())
}
