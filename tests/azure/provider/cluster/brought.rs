//! What the user brought, and what other clusters have.

use capstan_tests_azure::{Login, Site};

use super::*;

#[tokio::test]
async fn a_brought_group_and_network_survive_as_they_were() -> Result<()> {
    let bed = Bed::new("brought").await?;
    let rules = json!({"properties": {"securityRules": [azure_rule("theirs", 100, "443")]}});
    let group = seed(&bed, "Net_Works", "networkSecurityGroups", "corp", rules)?;
    let subnet = json!({"name": "planes", "properties": {
        "addressPrefix": "192.168.1.0/24", "networkSecurityGroup": {"id": group},
    }});
    let body = with(
        vnet("192.168.0.0/16", json!([subnet])),
        json!({"tags": {"cost": "7"}}),
    );
    let own = seed(&bed, "Net_Works", "virtualNetworks", "corp", body)?;
    let hub = seed(
        &bed,
        "apps",
        "virtualNetworks",
        "hub",
        vnet("172.16.0.0/16", json!([])),
    )?;
    let peering = json!({"properties": {"remoteVirtualNetwork": {"id": hub}}});
    bed.subscription.put(
        &format!("{own}/virtualNetworkPeerings/corp-To-hub"),
        peering,
    )?;
    let address = json!({"properties": {"publicIPAllocationMethod": "Static"}});
    seed(
        &bed,
        "apps",
        "publicIPAddresses",
        "pip-web-node-natgw-1",
        address,
    )?;
    seed(
        &bed,
        "apps",
        "privateDnsZones",
        "corp.example",
        json!({"location": "global"}),
    )?;
    let before = snapshot(&bed);

    let spec = json!({"resourceGroup": "apps", "additionalTags": {"team": "a"}, "networkSpec": {
        "vnet": {
            "name": "corp", "resourceGroup": "net_works", "cidrBlocks": ["192.168.0.0/17"],
            "peerings": [{"remoteVnetName": "hub"}],
        },
        "subnets": [
            {"name": "planes", "role": "control-plane", "cidrBlocks": ["192.168.0.0/23"], "securityGroup": {"name": "corp"}},
            {"name": "nodes", "role": "node", "cidrBlocks": ["192.168.2.0/24"]},
        ],
        "apiServerLB": {"type": "Internal", "frontendIPs": [{"name": "api", "privateIP": "192.168.1.9"}]},
        "privateDNSZoneName": "corp.example",
    }});
    let pair = bed.running(cluster(&bed, NAME, spec)).await?;
    let spec = &bed.get(CLUSTER, NAME).await?["spec"];
    assert_eq!(
        spec["controlPlaneEndpoint"]["host"],
        "apiserver.corp.example"
    );
    let reported = &spec["networkSpec"];
    assert_eq!(reported["vnet"]["tags"], json!({"cost": "7"}));
    assert_eq!(reported["vnet"]["cidrBlocks"], json!(["192.168.0.0/16"]));
    assert_eq!(
        reported["subnets"][0]["cidrBlocks"],
        json!(["192.168.1.0/24"])
    );
    assert_eq!(
        names(&network(&bed, "virtualNetworks", "corp"), "subnets"),
        ["nodes", "planes"]
    );
    for (kind, name, policy) in [
        ("ResourceGroup", "apps", "skip"),
        ("ResourceGroup", "net-works", "skip"),
        ("VirtualNetwork", "corp", "skip"),
        ("VirtualNetworksSubnet", "corp-planes", "skip"),
        ("VirtualNetworksSubnet", "corp-nodes", "manage"),
    ] {
        assert_eq!(
            annotation(&bed.get(kind, name).await?, POLICY),
            policy,
            "{name}"
        );
    }
    bed.patch(
        CLUSTER,
        NAME,
        json!({"spec": {"additionalTags": {"team": "b"}}}),
    )
    .await?;
    let is_tagged =
        || network(&bed, "privateDnsZones/virtualNetworkLinks", "hub-link")["tags"]["team"] == "b";
    bed.until("the new tag", is_tagged).await?;
    bed.remove(&pair).await?;
    assert_eq!(snapshot(&bed), before);
    Ok(())
}

#[tokio::test]
async fn a_cluster_of_the_same_name_elsewhere_takes_and_destroys_nothing() -> Result<()> {
    let (first, second) = tokio::try_join!(Bed::new("first"), Bed::new("second"))?;
    first.running(first.azure_cluster(NAME)).await?;
    let before = first.subscription.changes();
    let login = Login::register(&Site::shared().await?.azure, &first.subscription);
    for object in login.objects(&second.namespace) {
        let (kind, name) = (text(&object, "/kind"), text(&object, "/metadata/name"));
        second.patch(kind, name, object.clone()).await?;
    }
    let pair = second.launch(first.azure_cluster(NAME)).await?;
    let message = second.held(CLUSTER, NAME, "NameClash").await?;
    assert!(
        message.contains(&format!("belongs to {}/web", first.namespace)),
        "{message}"
    );
    second.remove(&pair).await?;
    assert_eq!(first.subscription.changes(), before);
    Ok(())
}

#[tokio::test]
async fn a_group_outlives_its_maker_while_another_cluster_lives_in_it() -> Result<()> {
    let bed = Bed::new("lodger").await?;
    let maker = bed.running(bed.azure_cluster(NAME)).await?;
    let lodger = bed
        .running(cluster(&bed, "db", json!({"resourceGroup": NAME})))
        .await?;
    // As if both had found the name free at once, and the other had been faster.
    let (network_id, theirs) = (
        id(&bed, NAME, "virtualNetworks", "db-vnet"),
        json!({MARK: "other/cache/1"}),
    );
    let own = network(&bed, "virtualNetworks", "db-vnet")["tags"].take();
    for (tags, policy) in [(theirs, "skip"), (own, "manage")] {
        bed.subscription.edit(&network_id, |it| it["tags"] = tags);
        bed.plane
            .annotate(bed.named(CLUSTER, "db"), "touched", Some(policy))
            .await?;
        bed.wait("VirtualNetwork", "db-vnet", policy, |it| {
            annotation(it, POLICY) == policy
        })
        .await?;
    }
    bed.ready(CLUSTER, "db").await?;
    let mut kept = bed.subscription.inventory();
    kept.retain(|id| !id.contains("web-"));
    bed.remove(&maker).await?;
    assert_eq!(bed.subscription.inventory(), kept);
    assert!(
        bed.event(NAME, "ResourceGroupKept")
            .await?
            .contains("another cluster")
    );
    bed.remove(&lodger).await?;
    let group = bed.subscription.group_id(NAME).to_lowercase();
    assert_eq!(bed.subscription.inventory(), [group]);
    Ok(())
}
