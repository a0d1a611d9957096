//! VMs that the Go provider made, and those of others.

use super::*;

const ROLE: &str = "7c1a9f0e-5b3d-4e2a-9c8f-6d4b2a0e1f3c";

pub fn go_tags(name: &str, role: &str) -> Value {
    json!({
        "Name": name,
        "kubernetes.io_cluster_demo": "owned",
        "sigs.k8s.io_cluster-api-provider-azure_cluster_demo": "owned",
        "sigs.k8s.io_cluster-api-provider-azure_role": role,
    })
}

pub fn go_system(custom_data: &str) -> Value {
    let key =
        json!({"path": "/home/capi/.ssh/authorized_keys", "keyData": decoded(&json!(SSH_KEY))});
    json!({
        "adminUsername": "capi",
        "customData": BASE64_STANDARD.encode(custom_data),
        "linuxConfiguration": {"disablePasswordAuthentication": true, "ssh": {"publicKeys": [key]}},
    })
}

pub fn reference_image(version: &str) -> Value {
    let gallery = "/CommunityGalleries/ClusterAPI-f72ceb4f-5159-4c26-a0fe-2ea738f0d019";
    json!({"communityGalleryImageId": format!("{gallery}/Images/capi-ubun2-2404/Versions/{version}")})
}

pub fn node_subnet(farm: &Farm) -> Value {
    json!({"id": farm.id("Microsoft.Network/virtualNetworks", "demo-vnet/subnets/demo-node-subnet")})
}

/// What the Go provider leaves on an object.
pub fn go_metadata(finalizer: &str, tags: &str) -> Value {
    json!({"finalizers": [finalizer], "annotations": {
        "clusterctl.cluster.x-k8s.io/block-move": "true",
        format!("sigs.k8s.io/cluster-api-provider-azure-last-applied-tags-{tags}"): r#"{"kubernetes.io_cluster_demo":"owned"}"#,
    }})
}

fn make_as_go_does(farm: &Farm, name: &str) -> Value {
    let (interface, azure) = (
        farm.id(INTERFACES, &format!("{name}-nic")),
        &farm.subscription,
    );
    let configuration = json!({"primary": true, "subnet": node_subnet(farm), "privateIPAllocationMethod": "Dynamic"});
    let body = json!({
        "location": LOCATION,
        "tags": with(go_tags(&format!("{name}-nic"), ""), json!({"sigs.k8s.io_cluster-api-provider-azure_role": null})),
        "properties": {"enableAcceleratedNetworking": true, "ipConfigurations": [{"name": "pipConfig", "properties": configuration}]},
    });
    azure.put(&interface, body).unwrap();
    let body = json!({
        "location": LOCATION,
        "tags": go_tags(name, "node"),
        "identity": {"type": "SystemAssigned"},
        "properties": {
            "hardwareProfile": {"vmSize": SIZE},
            "storageProfile": {
                "imageReference": reference_image("1.34.3"),
                "osDisk": {"name": format!("{name}_OSDisk"), "osType": "Linux", "createOption": "FromImage", "diskSizeGB": 30, "caching": "None"},
                "dataDisks": [{"name": format!("{name}_etcd"), "createOption": "Empty", "diskSizeGB": 64, "lun": 0, "caching": "ReadWrite"}],
            },
            "osProfile": with(go_system("old"), json!({"computerName": name, "allowExtensionOperations": true})),
            "networkProfile": {"networkInterfaces": [{"id": interface, "properties": {"primary": true}}]},
            "diagnosticsProfile": {"bootDiagnostics": {"enabled": true}},
        },
    });
    azure.put(&farm.id(VMS, name), body).unwrap()
}

#[tokio::test]
async fn the_go_providers_vm_is_taken_over_unchanged_and_removed_whole() -> Result<()> {
    let farm = Farm::new("vm-takeover").await?;
    let vm = make_as_go_does(&farm, "old");
    let scope = format!("/subscriptions/{}", farm.subscription.id());
    let definition = format!("{scope}/providers/Microsoft.Authorization/roleDefinitions/{ROLE}");
    let grant = json!({"properties": {"principalId": vm["identity"]["principalId"], "roleDefinitionId": definition}});
    farm.subscription
        .put(&format!("{scope}/providers/{ROLES}/{ROLE}"), grant)
        .unwrap();
    farm.subscription
        .edit(&farm.id(DISKS, "old_etcd"), |disk| disk["tags"] = json!({}));
    let spec = json!({
        "providerID": format!("azure://{}", farm.id(VMS, "old")),
        "dataDisks": [{"nameSuffix": "etcd", "diskSizeGB": 64}],
        "identity": "SystemAssigned",
        "systemAssignedIdentityRole": {"name": ROLE, "scope": format!("{scope}/"), "definitionID": definition},
        "networkInterfaces": [{"subnetName": "demo-node-subnet"}],
    });
    let metadata = go_metadata("azuremachine.infrastructure.cluster.x-k8s.io", "vm");
    let before = farm.subscription.mutations().len();
    let pair = farm
        .add(
            with(machine("old", spec), json!({"metadata": metadata})),
            &MachineSpec::default(),
        )
        .await?;
    let taken = farm.ready(KIND, "old").await?;
    assert_eq!(taken["spec"], pair.infrastructure["spec"]);
    assert!(taken["metadata"]["annotations"]["clusterctl.cluster.x-k8s.io/block-move"].is_null());
    assert_eq!(farm.calls(before), [""; 0]);
    farm.remove(&pair).await?;
    assert_eq!(farm.extras(), [""; 0]);

    // The same resources, but no sign that the Go provider made them for this object.
    make_as_go_does(&farm, "theirs");
    let (theirs, before) = (farm.extras(), farm.subscription.mutations().len());
    let pair = farm
        .worker(
            "theirs",
            json!({"dataDisks": [{"nameSuffix": "etcd", "diskSizeGB": 64}]}),
        )
        .await?;
    farm.held(KIND, "theirs", "NameClash").await?;
    farm.remove(&pair).await?;
    assert_eq!((farm.extras(), farm.calls(before)), (theirs, vec![]));
    Ok(())
}

#[tokio::test]
async fn a_pause_lifts_the_go_providers_block_on_moving() -> Result<()> {
    const BLOCK: &str = "clusterctl.cluster.x-k8s.io/block-move";
    let farm = Farm::new("vm-block").await?;
    let annotations = json!({BLOCK: "true", "cluster.x-k8s.io/paused": ""});
    let paused = json!({"metadata": {"annotations": annotations}});
    let object = with(machine("old", json!({})), paused);
    let pair = farm.add(object, &MachineSpec::default()).await?;
    let is_free = |it: &Value| it["metadata"]["annotations"][BLOCK].is_null();
    (farm
        .plane
        .wait(&pair.infrastructure, "free to move", is_free))
    .await?;
    Ok(())
}
