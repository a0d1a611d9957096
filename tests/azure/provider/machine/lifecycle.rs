//! Machines from creation to deletion, when nothing goes wrong.

use capstan_testbed::plane::{condition, items, owner_reference};

use super::*;

const FIRST: &str = "/properties/ipConfigurations/0/properties";

fn pools(farm: &Farm, interface: &str) -> Vec<String> {
    let interface = farm.in_azure(INTERFACES, interface);
    let pools = interface.pointer(&format!("{FIRST}/loadBalancerBackendAddressPools"));
    pools
        .map(names)
        .unwrap_or_default()
        .into_iter()
        .map(Into::into)
        .collect()
}

#[tokio::test]
async fn machines_are_made_as_upstream_makes_them_and_leave_nothing() -> Result<()> {
    let farm = Farm::on(
        Bed::new("vm-life").await?,
        json!({"additionalTags": {"team": "a"}}),
    )
    .await?;
    let zonal = MachineSpec {
        failure_domain: Some("2".into()),
        ..control_plane()
    };
    let first = farm.add(machine("cp-0", equipped()), &zonal).await?;
    let made = farm.ready(KIND, "cp-0").await?;
    let second = farm
        .add(machine("cp-1", json!({})), &control_plane())
        .await?;
    let worker = farm
        .worker("web", json!({"additionalTags": {"old": "1"}}))
        .await?;
    farm.ready(KIND, "cp-1").await?;
    farm.ready(KIND, "web").await?;

    assert_eq!(
        made["spec"]["providerID"],
        format!("azure://{}", farm.id(VMS, "cp-0"))
    );
    assert_eq!(
        made["spec"]["networkInterfaces"][0]["subnetName"],
        "demo-controlplane-subnet"
    );
    assert_eq!(
        (&made["status"]["ready"], &made["status"]["vmState"]),
        (&json!(true), &json!("Succeeded"))
    );
    let kinds: Vec<_> = items(&made, "/status/addresses")
        .iter()
        .map(|it| text(it, "/type"))
        .collect();
    assert_eq!(kinds, ["InternalDNS", "InternalIP", "ExternalIP"]);
    for name in [
        "VMRunning",
        "BootstrapSucceeded",
        "DisksReady",
        "NetworkInterfacesReady",
        "InboundNATRulesReady",
        "PublicIPsReady",
    ] {
        assert_eq!(condition(&made, name)["status"], "True", "{name}");
    }
    let vm = farm.sent(VMS, "cp-0");
    assert_eq!(vm["zones"], json!(["2"]));
    assert_eq!(
        decoded(&vm["properties"]["osProfile"]["customData"]),
        "#cloud-config\nruncmd: []\n"
    );
    let image = text(
        &vm,
        "/properties/storageProfile/imageReference/communityGalleryImageId",
    );
    assert!(
        image.ends_with("/Images/capi-ubun2-2404/Versions/1.34.3"),
        "{image}"
    );
    let tags = json!({
        "Name": "cp-0",
        "team": "a",
        "kubernetes.io_cluster_demo": "owned",
        "sigs.k8s.io_cluster-api-provider-azure_cluster_demo": "owned",
        "sigs.k8s.io_cluster-api-provider-azure_role": "control-plane",
    });
    assert_eq!(
        with(vm["tags"].clone(), json!({"capstan.dev_owner": null})),
        tags
    );
    assert!(
        farm.in_azure(DISKS, "cp-0_OSDisk").is_object()
            && farm.in_azure(DISKS, "cp-0_etcd").is_object()
    );
    let port = |name| {
        farm.in_azure(&format!("{BALANCERS}/inboundNatRules"), name)["properties"]["frontendPort"]
            .clone()
    };
    assert_eq!(
        [port("cp-0"), port("cp-1"), port("web")],
        [json!(22), json!(2201), Value::Null]
    );
    assert_eq!(pools(&farm, "cp-1-nic"), ["demo-public-lb-backendPool"]);
    assert_eq!(
        pools(&farm, "web-nic"),
        [""; 0],
        "its subnet has a NAT gateway"
    );
    let role = &farm.subscription.all(ROLES)[0]["properties"];
    assert_eq!(
        role["principalId"],
        farm.in_azure(VMS, "cp-0")["identity"]["principalId"]
    );
    assert!(text(role, "/roleDefinitionId").ends_with("b24988ac-6180-42a0-ab88-20f7382dd24c"));

    farm.subscription
        .edit(&farm.id(VMS, "web"), |vm| vm["tags"]["policy"] = "x".into());
    farm.patch(
        KIND,
        "web",
        json!({"spec": {"additionalTags": {"old": null, "team": "b"}}}),
    )
    .await?;
    let tags = || farm.in_azure(VMS, "web")["tags"].clone();
    farm.until("new tags", || {
        tags()["team"] == "b" && tags()["old"].is_null()
    })
    .await?;
    assert_eq!(tags()["policy"], "x");

    // As after `clusterctl move`.
    let before = farm.subscription.mutations().len();
    let erased = json!({"ready": null, "conditions": null, "addresses": null});
    farm.plane
        .patch_status(&first.infrastructure, erased)
        .await?;
    farm.ready(KIND, "cp-0").await?;
    assert_eq!(farm.calls(before), [""; 0]);

    // At rest, no machine costs a read of its own.
    let before = farm.subscription.requests().len();
    farm.at_rest().await?;
    let mut reads = farm.subscription.requests().split_off(before);
    reads.retain(|it| {
        ["cp-0", "cp-1", "web", "roleAssignments"]
            .iter()
            .any(|name| it.path.contains(name))
    });
    assert_eq!(reads, []);

    futures::future::try_join_all([&first, &second, &worker].map(|it| farm.remove(it))).await?;
    assert_eq!(farm.extras(), [""; 0]);
    Ok(())
}

#[tokio::test]
async fn without_zones_a_private_clusters_machines_share_an_availability_set() -> Result<()> {
    let network = json!({"apiServerLB": {"type": "Internal"}, "controlPlaneOutboundLB": {"frontendIPsCount": 1}});
    let spec = json!({"location": "westus", "networkSpec": network});
    let farm = Farm::on(Bed::new("vm-sets").await?, spec).await?;
    let first = farm
        .add(machine("cp-0", json!({})), &control_plane())
        .await?;
    let second = farm
        .add(machine("cp-1", json!({})), &control_plane())
        .await?;
    farm.ready(KIND, "cp-0").await?;
    farm.ready(KIND, "cp-1").await?;
    let members = || {
        names(&farm.in_azure(SETS, "demo_control-plane-as")["properties"]["virtualMachines"])
            .join(" ")
    };
    assert_eq!(members(), "cp-0 cp-1");
    assert_eq!(
        pools(&farm, "cp-0-nic"),
        [
            "demo-outbound-lb-outboundBackendPool",
            "demo-internal-lb-backendPool"
        ]
    );

    farm.remove(&first).await?;
    assert_eq!(members(), "cp-1");
    farm.remove(&second).await?;
    assert_eq!(farm.extras(), [""; 0]);
    Ok(())
}

#[tokio::test]
async fn azure_json_precedes_the_bootstrap_data_and_spares_a_users_own() -> Result<()> {
    let farm = Farm::new("vm-json").await?;
    let own = client_secret("theirs-azure-json", "left alone");
    let own = farm.create(own).await?;
    let waiting = MachineSpec {
        bootstrap: None,
        ..MachineSpec::default()
    };
    let cloned = json!({"metadata": {"annotations": {
        "cluster.x-k8s.io/cloned-from-groupkind": "AzureMachineTemplate.infrastructure.cluster.x-k8s.io",
    }}});
    for object in [
        azure_machine("lone"),
        azure_machine("theirs"),
        with(azure_machine("cloned"), cloned),
    ] {
        let name = text(&object, "/metadata/name").to_owned();
        farm.add(object, &waiting).await?;
        farm.held(KIND, &name, "WaitingForBootstrapData").await?;
    }
    let wanted = json!({
        "cloud": "AzurePublicCloud",
        "tenantId": farm.tenant,
        "subscriptionId": farm.subscription.id(),
        "aadClientId": farm.client,
        "aadClientSecret": farm.secret,
        "resourceGroup": "demo",
        "location": LOCATION,
        "vmType": "vmss",
        "vnetName": "demo-vnet",
        "vnetResourceGroup": "demo",
        "subnetName": "demo-node-subnet",
        "securityGroupName": "demo-node-nsg",
        "securityGroupResourceGroup": "demo",
        "routeTableName": "demo-node-routetable",
        "loadBalancerName": "",
        "loadBalancerSku": "Standard",
        "maximumLoadBalancerRuleCount": 250,
        "useManagedIdentityExtension": false,
        "useInstanceMetadata": true,
        "enableVmssFlexNodes": true,
    });
    assert_eq!(farm.azure_json("lone").await?, wanted);
    assert_eq!(farm.get("Secret", "theirs-azure-json").await?, own);
    assert!(!farm.exists("Secret", "cloned-azure-json").await?);
    assert_eq!(farm.extras(), [""; 0]);

    let identity = farm.id("Microsoft.ManagedIdentity/userAssignedIdentities", "nodes");
    let client = farm
        .subscription
        .put(&identity, json!({"location": LOCATION}))
        .unwrap()["properties"]["clientId"]
        .clone();
    let spec = json!({
        "vmSize": "Standard_D2ps_v5",
        "identity": "UserAssigned",
        "userAssignedIdentities": [{"providerID": format!("azure://{identity}")}],
    });
    let template = object(
        "AzureMachineTemplate",
        "workers",
        json!({"template": {"spec": machine("", spec)["spec"]}}),
    );
    let owners = json!({"metadata": {"ownerReferences": [owner_reference(&farm.cluster.owner)]}});
    farm.create(with(template, owners)).await?;
    let managed = json!({"aadClientId": null, "aadClientSecret": null, "useManagedIdentityExtension": true, "userAssignedIdentityID": client});
    assert_eq!(farm.azure_json("workers").await?, with(wanted, managed));
    let template = farm
        .wait("AzureMachineTemplate", "workers", "sized", |it| {
            it["status"].is_object()
        })
        .await?;
    let status = json!({
        "capacity": {"cpu": "2", "memory": "8Gi"},
        "nodeInfo": {"architecture": "arm64", "operatingSystem": "linux"},
    });
    assert_eq!(template["status"], status);

    let rotated = Login::register(&farm.azure, &farm.subscription);
    let [secret, identity] = rotated.objects(&farm.namespace);
    farm.patch("Secret", IDENTITY_SECRET, secret).await?;
    farm.patch("AzureClusterIdentity", IDENTITY, identity)
        .await?;
    for (name, news) in [("lone", &rotated.secret), ("workers", &rotated.tenant)] {
        let has_it = |it: &Value| decoded(&it["data"]["azure.json"]).contains(news);
        farm.wait("Secret", &format!("{name}-azure-json"), "renewed", has_it)
            .await?;
    }
    Ok(())
}
