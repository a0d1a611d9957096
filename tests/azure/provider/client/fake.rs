//! The rules of the fake that the other tests rely on to catch a leak or a wrong order.

use super::*;

pub const MACHINES: &str = "Microsoft.Compute/virtualMachines";
pub const NETWORKS: &str = "Microsoft.Network/virtualNetworks";
const DISKS: &str = "Microsoft.Compute/disks";
const INTERFACES: &str = "Microsoft.Network/networkInterfaces";
const SCALE_SETS: &str = "Microsoft.Compute/virtualMachineScaleSets";

impl Rig {
    /// In the subnet `s` of the network `n`.
    pub fn interface(&self) -> Result<Id> {
        let network = json!({
            "addressSpace": {"addressPrefixes": ["10.0.0.0/8"]},
            "subnets": [{"name": "s", "properties": {"addressPrefix": "10.1.0.0/16"}}],
        });
        self.seed(NETWORKS, "n", network)?;
        self.seed(INTERFACES, "i", self.attached_to("s"))
    }

    fn attached_to(&self, subnet: &str) -> Value {
        let subnet = self.id(NETWORKS, "n").child("subnets", subnet).reference();
        json!({"ipConfigurations": [{"name": "c", "properties": {"subnet": subnet}}]})
    }
}

fn profile() -> Value {
    json!({
        "osProfile": {"adminUsername": "capi", "adminPassword": "made-up", "customData": "AA=="},
        "storageProfile": {
            "imageReference": {"communityGalleryImageId": "/CommunityGalleries/g/Images/i"},
            "osDisk": {"createOption": "FromImage"},
        },
    })
}

pub fn machine(interface: &Id) -> Value {
    let own = json!({
        "hardwareProfile": {"vmSize": SIZE},
        "osProfile": {"computerName": "m"},
        "storageProfile": {"osDisk": {"name": "d"}},
        "networkProfile": {"networkInterfaces": [interface.reference()]},
    });
    json!({"location": LOCATION, "tags": {"a": "b"}, "properties": with(profile(), own)})
}

#[tokio::test]
async fn a_machine_holds_its_parts_and_leaves_them_behind() -> Result<()> {
    let rig = Rig::new().await?;
    let (azure, interface) = (&rig.subscription, rig.interface()?);
    let dangling = rig.seed(INTERFACES, "j", rig.attached_to("missing"));
    assert!(
        dangling
            .unwrap_err()
            .to_string()
            .contains("InvalidResourceReference")
    );
    let id = rig.id(MACHINES, "m").to_string();
    let made = azure.put(&id, machine(&interface))?;
    assert!(made["id"].as_str().unwrap().contains("/resourceGroups/G/"));
    assert!(made["properties"]["osProfile"]["customData"].is_null());
    let address = "/properties/ipConfigurations/0/properties/privateIPAddress";
    assert_eq!(
        azure
            .find(INTERFACES, "i")
            .unwrap()
            .pointer(address)
            .unwrap(),
        "10.1.0.4"
    );

    let parts = [interface.to_string(), rig.id(DISKS, "d").to_string()];
    assert!(parts.iter().all(|it| azure.delete(it).is_err()));
    azure.delete(&id)?;
    assert_eq!(azure.find(DISKS, "d").unwrap()["tags"]["a"], "b");
    assert_eq!(
        azure.put(&id, machine(&interface)).unwrap_err().code,
        "ConflictingUserInput"
    );
    parts.iter().try_for_each(|it| azure.delete(it))?;
    azure.delete(&azure.group_id(GROUP))?;
    assert!(azure.inventory().is_empty());
    Ok(())
}

#[tokio::test]
async fn instances_keep_their_model_and_their_numbers_are_not_reused() -> Result<()> {
    let rig = Rig::new().await?;
    rig.interface()?;
    let own = json!({
        "osProfile": {"computerNamePrefix": "p"},
        "networkProfile": {"networkInterfaceConfigurations": [{"name": "i", "properties": rig.attached_to("s")}]},
    });
    let properties =
        json!({"upgradePolicy": {"mode": "Manual"}, "virtualMachineProfile": with(profile(), own)});
    let set = json!({"location": LOCATION, "sku": {"name": SIZE, "capacity": 2}, "properties": properties});
    let (azure, id) = (&rig.subscription, rig.id(SCALE_SETS, "p").to_string());
    azure.put(&id, set)?;
    azure.delete(&format!("{id}/virtualMachines/1"))?;
    assert_eq!(azure.get(&id).unwrap()["sku"]["capacity"], 1);
    azure.patch(
        &id,
        json!({"sku": {"name": "Standard_D4s_v3", "capacity": 2}}),
    )?;
    let instances = azure.all(&format!("{SCALE_SETS}/virtualMachines"));
    let brief = |it: &Value| json!([it["name"], it["properties"]["latestModelApplied"]]);
    let instances: Value = instances.iter().map(brief).collect();
    assert_eq!(instances, json!([["p_0", false], ["p_2", true]]));
    Ok(())
}
