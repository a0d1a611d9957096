//! A cluster as the Go provider leaves it, written out from that provider's conventions.

use base64::prelude::{BASE64_STANDARD, Engine};
use capstan_testbed::plane::owner_reference;
use capstan_tests_azure::{IDENTITY, SIZE, Site, object};

use super::*;

const FINALIZER: &str = "azurecluster.infrastructure.cluster.x-k8s.io";
const UPSTREAM: &str = "sigs.k8s.io/cluster-api-provider-azure";
const ROLE: &str = "sigs.k8s.io_cluster-api-provider-azure_role";

fn tags(name: &str) -> Value {
    json!({OWNED: "owned", "Name": name, "team": "a"})
}

async fn delegate(bed: &Bed, owner: &Value, made: Value) -> Result<Value> {
    let metadata = json!({
        "labels": {"cluster.x-k8s.io/cluster-name": NAME},
        "annotations": {POLICY: "manage", "serviceoperator.azure.com/credential-from": "web-aso-secret"},
        "ownerReferences": [owner_reference(owner)],
    });
    let made = bed
        .create(with(made, json!({"metadata": metadata})))
        .await?;
    bed.ready(text(&made, "/kind"), text(&made, "/metadata/name"))
        .await
}

/// Returns the Kubernetes objects that the Go provider made.
async fn build(bed: &Bed, owner: &Value) -> Result<Vec<Value>> {
    let at = |kind, name| id(bed, NAME, kind, name);
    let reference = |kind, name| json!({"reference": {"armId": at(kind, name)}});
    let data = [
        ("AZURE_SUBSCRIPTION_ID", bed.subscription.id().to_owned()),
        ("AZURE_TENANT_ID", bed.tenant.to_uppercase()),
        ("AZURE_CLIENT_ID", bed.client.clone()),
        ("AZURE_CLIENT_SECRET", bed.secret.clone()),
    ];
    let data: Value = data
        .into_iter()
        .map(|(key, it)| (key, BASE64_STANDARD.encode(it)))
        .collect();
    let metadata = json!({"name": "web-aso-secret", "labels": {NAME: "owned"}, "ownerReferences": [owner_reference(owner)]});
    let secret = json!({"apiVersion": "v1", "kind": "Secret", "metadata": metadata, "data": data});
    let mut made = vec![bed.create(secret).await?];

    let common = |name| with(tags(name), json!({ROLE: "common"}));
    let group = object(
        "ResourceGroup",
        NAME,
        json!({"azureName": NAME, "location": LOCATION, "tags": common(NAME)}),
    );
    let applied = json!({format!("{UPSTREAM}-last-applied-tags"): r#"{"team":"a"}"#});
    made.push(
        delegate(
            bed,
            owner,
            with(group, json!({"metadata": {"annotations": applied}})),
        )
        .await?,
    );
    let inside = |kind, name: &str, spec| {
        object(
            kind,
            name,
            with(
                json!({"azureName": name, "owner": {"name": NAME}, "location": LOCATION}),
                spec,
            ),
        )
    };
    let space =
        json!({"addressSpace": {"addressPrefixes": ["10.0.0.0/8"]}, "tags": common("web-vnet")});
    made.push(delegate(bed, owner, inside("VirtualNetwork", "web-vnet", space)).await?);

    let described = |rule, text| with(rule, json!({"properties": {"description": text}}));
    let rules = json!([
        described(azure_rule("allow_ssh", 2200, "22"), "Allow SSH"),
        described(
            azure_rule("allow_apiserver", 2201, "6443"),
            "Allow K8s API Server"
        ),
    ]);
    let address = json!({"publicIPAllocationMethod": "Static"});
    for (kind, name, properties) in [
        (
            "networkSecurityGroups",
            "web-nsg",
            json!({"securityRules": rules}),
        ),
        ("routeTables", "web-routetable", json!({})),
        ("publicIPAddresses", "pip-web-apiserver", address.clone()),
        ("publicIPAddresses", "pip-web-natgw", address),
    ] {
        seed(
            bed,
            NAME,
            kind,
            name,
            json!({"tags": tags(name), "properties": properties}),
        )?;
    }
    let gateway = json!({
        "sku": {"name": "Standard"}, "tags": tags("web-natgw"),
        "publicIpAddresses": [reference("publicIPAddresses", "pip-web-natgw")],
    });
    made.push(delegate(bed, owner, inside("NatGateway", "web-natgw", gateway)).await?);
    let subnet = json!({
        "azureName": "all", "owner": {"name": "web-vnet"},
        "addressPrefix": "10.0.0.0/16", "addressPrefixes": ["10.0.0.0/16"],
        "routeTable": reference("routeTables", "web-routetable"),
        "natGateway": reference("natGateways", "web-natgw"),
        "networkSecurityGroup": reference("networkSecurityGroups", "web-nsg"),
    });
    made.push(
        delegate(
            bed,
            owner,
            object("VirtualNetworksSubnet", "web-vnet-all", subnet),
        )
        .await?,
    );

    let child =
        |child: &str| json!({"id": format!("{}/{child}", at("loadBalancers", "web-public-lb"))});
    let frontend = child("frontendIPConfigurations/web-public-lb-frontEnd");
    let pool = child("backendAddressPools/web-public-lb-backendPool");
    let address = json!({"publicIPAddress": {"id": at("publicIPAddresses", "pip-web-apiserver")}});
    let balancer = json!({"sku": {"name": "Standard"}, "tags": {OWNED: "owned", ROLE: "apiserver"}, "properties": {
        "frontendIPConfigurations": [{"name": "web-public-lb-frontEnd", "properties": address}],
        "backendAddressPools": [{"name": "web-public-lb-backendPool"}],
        "probes": [{"name": "HTTPSProbe", "properties": {
            "protocol": "Https", "port": 6443, "requestPath": "/readyz", "intervalInSeconds": 15, "probeThreshold": 1,
        }}],
        "outboundRules": [{"name": "OutboundNATAllProtocols", "properties": {
            "protocol": "All", "idleTimeoutInMinutes": 4,
            "frontendIPConfigurations": [frontend], "backendAddressPool": pool,
        }}],
        "loadBalancingRules": [{"name": "LBRuleHTTPS", "properties": {
            "protocol": "Tcp", "frontendPort": 6443, "backendPort": 6443, "idleTimeoutInMinutes": 4,
            "disableOutboundSnat": true, "enableFloatingIP": false, "loadDistribution": "Default",
            "frontendIPConfiguration": frontend, "backendAddressPool": pool, "probe": child("probes/HTTPSProbe"),
        }}],
    }});
    seed(bed, NAME, "loadBalancers", "web-public-lb", balancer)?;
    Ok(made)
}

/// A VM whose AzureMachine is gone. Returns its id.
fn stray_machine(bed: &Bed) -> Result<String> {
    let subnet = format!(
        "{}/subnets/all",
        id(bed, NAME, "virtualNetworks", "web-vnet")
    );
    let configuration = json!({"name": "pipConfig", "properties": {"subnet": {"id": subnet}}});
    let body =
        json!({"tags": tags("old-nic"), "properties": {"ipConfigurations": [configuration]}});
    let interface = seed(bed, NAME, "networkInterfaces", "old-nic", body)?;
    let machine = json!({"location": LOCATION, "tags": tags("old"), "properties": {
        "hardwareProfile": {"vmSize": SIZE},
        "osProfile": {"computerName": "old", "adminUsername": "capi", "adminPassword": "made-up"},
        "storageProfile": {
            "imageReference": {"communityGalleryImageId": "/CommunityGalleries/g/Images/i"},
            "osDisk": {"name": "old_OSDisk", "createOption": "FromImage"},
        },
        "networkProfile": {"networkInterfaces": [{"id": interface}]},
    }});
    let id = (bed.subscription).resource_id(NAME, "Microsoft.Compute/virtualMachines", "old");
    bed.subscription.put(&id, machine)?;
    Ok(id)
}

fn left_by_go(bed: &Bed) -> Value {
    let vnet = id(bed, NAME, "virtualNetworks", "web-vnet");
    let described = |rule, text| with(rule, json!({"description": text}));
    let rules = [
        described(rule("allow_ssh", 2200, "22"), "Allow SSH"),
        described(
            rule("allow_apiserver", 2201, "6443"),
            "Allow K8s API Server",
        ),
    ];
    let host = "web-1a2b.westeurope.cloudapp.azure.com";
    let address = json!({"name": "pip-web-apiserver", "dnsName": host});
    let spec = json!({
        "additionalTags": {"team": "a"},
        "controlPlaneEndpoint": {"host": host, "port": 6443},
        "networkSpec": {
            "vnet": {"id": vnet, "tags": with(tags("web-vnet"), json!({ROLE: "common"}))},
            "subnets": [{
                "name": "all", "role": "cluster", "id": format!("{vnet}/subnets/all"),
                "securityGroup": {"securityRules": rules},
                "natGateway": {
                    "name": "web-natgw", "ip": {"name": "pip-web-natgw"},
                    "id": id(bed, NAME, "natGateways", "web-natgw"),
                },
            }],
            "apiServerLB": {"frontendIPs": [{"name": "web-public-lb-frontEnd", "publicIP": address}]},
        },
    });
    let applied =
        r#"{"web-nsg":{"allow_apiserver":"Allow K8s API Server","allow_ssh":"Allow SSH"}}"#;
    let annotations =
        json!({format!("{UPSTREAM}-last-applied-security-rules"): applied, BLOCK_MOVE: "true"});
    let metadata = json!({"finalizers": [FINALIZER], "annotations": annotations});
    with(cluster(bed, NAME, spec), json!({"metadata": metadata}))
}

#[tokio::test]
async fn a_takeover_changes_nothing_and_can_delete_everything() -> Result<()> {
    let bed = Bed::new("takeover").await?;
    bed.manager.kill();
    let pair = bed.launch(left_by_go(&bed)).await?;
    let made = build(&bed, &pair.infrastructure).await?;
    let managed = "azuremanagedcontrolplane.infrastructure.cluster.x-k8s.io/other";
    let finalizers = json!([format!("{FINALIZER}/{}-web", bed.namespace), managed]);
    bed.patch(
        "AzureClusterIdentity",
        IDENTITY,
        json!({"metadata": {"finalizers": finalizers}}),
    )
    .await?;
    let before = bed.subscription.changes();

    let only = format!("--namespace={}", bed.namespace);
    let mut plan = Site::shared().await?.provider.command(&["plan", &only]);
    let plan = String::from_utf8(plan.envs(bed.azure.environment()).output().await?.stdout)?;
    assert!(
        plan.contains("Unchanged") && plan.contains("0 to create, 0 to change"),
        "{plan}"
    );

    bed.manager.restart().await?;
    let taken = bed.ready(CLUSTER, NAME).await?;
    assert_eq!(taken["spec"], pair.infrastructure["spec"]);
    assert_eq!(bed.subscription.changes(), before);
    for object in made {
        assert_eq!(bed.plane.get(&object).await?, object);
    }
    bed.remove(&pair).await?;
    assert_empty(&bed);
    let is_released = |it: &Value| it["metadata"]["finalizers"] == json!([managed]);
    bed.wait("AzureClusterIdentity", IDENTITY, "released", is_released)
        .await
        .map(drop)
}

#[tokio::test]
async fn a_pause_lifts_the_go_providers_block_on_moving() -> Result<()> {
    let bed = Bed::new("inherited-block").await?;
    bed.manager.kill();
    let pair = bed.launch(left_by_go(&bed)).await?;
    let made = build(&bed, &pair.infrastructure).await?;
    // Before our first run, so that the object has no record.
    let pause = |paused: bool| json!({"spec": {"paused": paused}});
    bed.plane.patch(&pair.owner, pause(true)).await?;
    bed.manager.restart().await?;
    let is_free = |it: &Value| it["metadata"]["annotations"][BLOCK_MOVE].is_null();
    bed.wait(CLUSTER, NAME, "free to move", is_free).await?;
    for object in made.iter().filter(|it| it["kind"] != "Secret") {
        let stopped = bed.plane.get(object).await?;
        assert_eq!(stopped["metadata"]["annotations"][POLICY], "skip");
    }
    bed.plane.patch(&pair.owner, pause(false)).await?;
    bed.ready(CLUSTER, NAME).await?;
    bed.remove(&pair).await?;
    assert_empty(&bed);
    Ok(())
}

#[tokio::test]
async fn a_cluster_that_is_already_being_deleted_is_finished() -> Result<()> {
    let bed = Bed::new("going").await?;
    bed.manager.kill();
    let pair = bed.launch(left_by_go(&bed)).await?;
    build(&bed, &pair.infrastructure).await?;
    stray_machine(&bed)?;
    bed.delete(CLUSTER, NAME).await?;
    bed.manager.restart().await?;
    bed.remove(&pair).await?;
    assert_empty(&bed);
    Ok(())
}

#[tokio::test]
async fn an_orphaned_machine_of_the_go_providers_keeps_its_group_and_network() -> Result<()> {
    let bed = Bed::new("stray").await?;
    bed.manager.kill();
    let pair = bed.launch(left_by_go(&bed)).await?;
    build(&bed, &pair.infrastructure).await?;
    let machine = stray_machine(&bed)?;
    bed.manager.restart().await?;
    bed.ready(CLUSTER, NAME).await?;
    bed.remove(&pair).await?;
    assert!(bed.subscription.get(&machine).is_some());
    assert!(network(&bed, "natGateways", "web-natgw").is_object());
    assert!(network(&bed, "loadBalancers", "web-public-lb").is_null());
    let event = bed.event(NAME, "ResourceGroupKept").await?;
    assert!(event.contains("old in it was orphaned"), "{event}");
    Ok(())
}
