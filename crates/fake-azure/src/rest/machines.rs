//! Virtual machines, with their disks, extensions and availability sets.

use std::collections::BTreeSet;

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::{Value, json};

use super::catalogue::{Size, check_image};
use super::error::{Result, require};
use super::json::{at, default, get, guid, has, items, items_mut, same, text};
use super::path;
use super::state::{State, state_of};
use super::write::identify;

const SIZE: &str = "/properties/hardwareProfile/vmSize";
const INTERFACES: &str = "/properties/networkProfile/networkInterfaces";
const OS_DISK: &str = "/properties/storageProfile/osDisk";
const DATA_DISKS: &str = "/properties/storageProfile/dataDisks";
const CUSTOM_DATA_LIMIT: usize = 65_535;
const FIXED: &[&str] = &[
    "/properties/availabilitySet",
    "/properties/osProfile/adminUsername",
    "/properties/osProfile/computerName",
    "/properties/osProfile/customData",
    "/properties/osProfile/linuxConfiguration/ssh",
    "/properties/priority",
    "/properties/storageProfile/imageReference",
    "/properties/storageProfile/osDisk/name",
];

impl State {
    pub fn admit_machine(&mut self, body: &mut Value, before: Option<&Value>) -> Result {
        match before {
            Some(before) => {
                for field in FIXED.iter().filter(|it| has(body, it)) {
                    let (new, old) = (get(body, field).to_string(), get(before, field).to_string());
                    require!(
                        same(&new, &old),
                        409,
                        "PropertyChangeNotAllowed",
                        "{field} cannot change."
                    );
                }
                default(&mut body["properties"], &before["properties"]);
            }
            None => default(&mut body["properties"], &birth()),
        }
        if before.is_none_or(|it| !same(text(it, SIZE), text(body, SIZE))) {
            self.require_available(text(body, SIZE), items(body, "/zones"))?;
        }
        admit_identity(body, before);
        require!(
            items(body, "/zones").len() + usize::from(has(body, "/properties/availabilitySet"))
                <= 1,
            400,
            "BadRequest",
            "A machine is in one zone or one availability set at most."
        );
        let size = self.size(text(body, SIZE))?.clone();
        admit_profile(&mut body["properties"], &size, "/computerName", [64, 15])?;
        // The interfaces and disks of a scale set's machines are not kept.
        if has(body, "/properties/virtualMachineScaleSet") {
            return Ok(());
        }
        self.check_interfaces(body, &size)?;
        self.attach_disks(body, before)
    }

    fn check_interfaces(&self, body: &Value, size: &Size) -> Result {
        let (interfaces, links) = (items(body, INTERFACES), self.links());
        let primaries = interfaces
            .iter()
            .filter(|it| it["properties"]["primary"] == true);
        require!(
            interfaces.len() == 1 || primaries.count() == 1,
            400,
            "VirtualMachineMustHaveOneNetworkInterfaceAsPrimary",
            "A machine needs one primary interface."
        );
        for id in interfaces.iter().map(|it| text(it, "/id")) {
            require!(
                !links
                    .iter()
                    .any(|it| same(&it.to, id) && !same(&it.from, text(body, "/id"))),
                400,
                "NicInUse",
                "{id} is used by another machine."
            );
            if let Some(interface) = self.find(id) {
                check_acceleration(interface, size)?;
            }
        }
        Ok(())
    }

    /// Makes the disks that the machine implies. They get its tags.
    fn attach_disks(&mut self, body: &mut Value, before: Option<&Value>) -> Result {
        let machine = body.clone();
        let group = path::group(text(&machine, "/id")).unwrap_or_default();
        let mut attach = |disk: &mut Value| {
            let name = format!(
                "{}_disk_{}",
                text(&machine, "/name"),
                guid().replace('-', "")
            );
            default(disk, &json!({"name": name, "deleteOption": "Detach"}));
            if same(text(disk, "/createOption"), "Attach") || has(disk, "/diffDiskSettings") {
                return Ok(());
            }
            let id = format!(
                "{group}/providers/Microsoft.Compute/disks/{}",
                text(disk, "/name")
            );
            *at(disk, "/managedDisk/id") = id.as_str().into();
            if before.is_some_and(|it| disks(it).any(|old| same(text(old, "/managedDisk/id"), &id)))
            {
                return Ok(());
            }
            require!(
                self.find(&id).is_none(),
                409,
                "ConflictingUserInput",
                "{id} already exists. Only CreateOption.Attach is supported."
            );
            let mut made = json!({
                "location": machine["location"],
                "sku": {"name": disk["managedDisk"]["storageAccountType"]},
                "properties": {
                    "diskSizeGB": disk["diskSizeGB"],
                    "creationData": {"createOption": disk["createOption"]},
                    "provisioningState": "Succeeded",
                },
            });
            for field in ["tags", "zones"]
                .into_iter()
                .filter(|it| !machine[it].is_null())
            {
                made[field] = machine[field].clone();
            }
            identify(&mut made, &id);
            self.store(made);
            Ok(())
        };
        attach(at(body, OS_DISK))?;
        items_mut(body, DATA_DISKS).iter_mut().try_for_each(attach)
    }

    /// The disks and interfaces that go with a machine.
    pub fn deleted_with(&self, machine: &Value) -> Vec<String> {
        let goes = |it: &Value, option| same(text(it, option), "Delete");
        let disks = disks(machine).filter(|it| goes(it, "/deleteOption"));
        let interfaces = items(machine, INTERFACES).iter();
        let interfaces = interfaces.filter(|it| goes(it, "/properties/deleteOption"));
        let ids = disks
            .map(|it| text(it, "/managedDisk/id"))
            .chain(interfaces.map(|it| text(it, "/id")));
        ids.filter(|id| self.find(id).is_some())
            .map(Into::into)
            .collect()
    }

    pub fn admit_compute(&self, kind: &str, body: &mut Value) -> Result {
        match kind {
            path::AVAILABILITY_SET => {
                let defaults =
                    json!({"platformFaultDomainCount": 3, "platformUpdateDomainCount": 5});
                default(&mut body["properties"], &defaults);
                let domains = body["properties"]["platformFaultDomainCount"].as_u64();
                require!(
                    matches!(domains, Some(1..=3)),
                    400,
                    "InvalidParameter",
                    "There are 1 to 3 fault domains."
                );
            }
            path::EXTENSION => {
                check_extension(body)?;
                let machine = self.existing(path::parent(text(body, "/id")))?;
                require!(
                    state_of(machine) != "Deleting",
                    409,
                    "OperationNotAllowed",
                    "The machine is marked for deletion."
                );
                default(
                    &mut body["properties"],
                    &json!({"autoUpgradeMinorVersion": false}),
                );
            }
            _ => {}
        }
        Ok(())
    }
}

fn disks(machine: &Value) -> impl Iterator<Item = &Value> {
    machine
        .pointer(OS_DISK)
        .into_iter()
        .chain(items(machine, DATA_DISKS))
}

pub fn birth() -> Value {
    json!({"vmId": guid(), "timeCreated": jiff::Timestamp::now().to_string()})
}

pub fn check_extension(extension: &Value) -> Result {
    let fields = [
        "/properties/publisher",
        "/properties/type",
        "/properties/typeHandlerVersion",
    ];
    require!(
        fields.iter().all(|it| !text(extension, it).is_empty()),
        400,
        "InvalidParameter",
        "An extension needs {fields:?}."
    );
    Ok(())
}

pub fn check_acceleration(interface: &Value, size: &Size) -> Result {
    require!(
        interface["properties"]["enableAcceleratedNetworking"] != true
            || size.has("AcceleratedNetworkingEnabled"),
        400,
        "VMSizeIsNotPermittedToEnableAcceleratedNetworking",
        "{} has no accelerated networking.",
        size.name
    );
    Ok(())
}

pub fn admit_identity(body: &mut Value, before: Option<&Value>) {
    if let Some(identity) = before.and_then(|it| it.get("identity")) {
        default(&mut body["identity"], identity);
    }
    if text(body, "/identity/type").contains("SystemAssigned") {
        default(
            &mut body["identity"],
            &json!({"principalId": guid(), "tenantId": guid()}),
        );
    }
}

/// What a machine and a scale set's model have in common. `longest` is the length that the name at
/// `name` may have on Linux and on Windows.
pub fn admit_profile(profile: &mut Value, size: &Size, name: &str, longest: [usize; 2]) -> Result {
    let is_windows = same(text(profile, "/storageProfile/osDisk/osType"), "Windows")
        || has(profile, "/osProfile/windowsConfiguration");
    admit_os(at(profile, "/osProfile"), is_windows)?;
    let longest = longest[usize::from(is_windows)];
    require!(
        (1..=longest).contains(&text(&profile["osProfile"], name).len()),
        400,
        "InvalidParameter",
        "osProfile{name} needs 1 to {longest} characters."
    );
    let needs = |is_asked: bool, capability: &str| {
        require!(
            !is_asked || size.has(capability),
            400,
            "BadRequest",
            "{} lacks {capability}.",
            size.name
        );
        Ok(())
    };
    let security = get(profile, "/securityProfile");
    needs(
        security["encryptionAtHost"] == true,
        "EncryptionAtHostSupported",
    )?;
    needs(
        security["securityType"] == "ConfidentialVM",
        "ConfidentialComputingType",
    )?;
    require!(
        security["securityType"] != "TrustedLaunch" || !size.has("TrustedLaunchDisabled"),
        400,
        "BadRequest",
        "{} has no trusted launch.",
        size.name
    );
    require!(
        same(text(profile, "/priority"), "Spot") || !has(profile, "/evictionPolicy"),
        400,
        "InvalidParameter",
        "Only a spot machine has an eviction policy."
    );

    let storage = at(profile, "/storageProfile");
    check_image(storage)?;
    let is_ephemeral = has(storage, "/osDisk/diffDiskSettings");
    needs(is_ephemeral, "EphemeralOSDiskSupported")?;
    let class = if size.has("PremiumIO") && !is_ephemeral {
        "Premium_LRS"
    } else {
        "Standard_LRS"
    };
    let disk = json!({"caching": "None", "managedDisk": {"storageAccountType": class}});
    let os_disk = json!({
        "osType": if is_windows { "Windows" } else { "Linux" },
        "caching": if is_ephemeral { "ReadOnly" } else { "ReadWrite" },
        "diskSizeGB": if is_windows { 127 } else { 30 },
    });
    default(storage, &json!({"osDisk": os_disk, "dataDisks": []}));
    default(&mut storage["osDisk"], &disk);
    let mut luns = BTreeSet::new();
    for data in items_mut(storage, "/dataDisks") {
        default(data, &disk);
        let is_unique = data["lun"].as_u64().is_some_and(|lun| luns.insert(lun));
        require!(
            is_unique,
            400,
            "InvalidParameter",
            "Each data disk needs a LUN of its own."
        );
    }
    for disk in items(storage, "/dataDisks")
        .iter()
        .chain([&storage["osDisk"]])
    {
        require!(
            has(disk, "/createOption"),
            400,
            "InvalidParameter",
            "A disk needs a createOption."
        );
        needs(
            text(disk, "/managedDisk/storageAccountType").starts_with("Premium"),
            "PremiumIO",
        )?;
    }
    Ok(())
}

fn admit_os(os: &mut Value, is_windows: bool) -> Result {
    let has_password = !text(os, "/adminPassword").is_empty();
    let has_key = !items(os, "/linuxConfiguration/ssh/publicKeys").is_empty();
    require!(
        !text(os, "/adminUsername").is_empty() && (has_password || (has_key && !is_windows)),
        400,
        "InvalidParameter",
        "osProfile needs an administrator with a password or a key."
    );
    let data = BASE64_STANDARD.decode(text(os, "/customData"));
    require!(
        data.is_ok_and(|it| it.len() <= CUSTOM_DATA_LIMIT),
        400,
        "InvalidParameter",
        "customData must be at most {CUSTOM_DATA_LIMIT} bytes, in base64."
    );
    let system = if is_windows {
        "windowsConfiguration"
    } else {
        "linuxConfiguration"
    };
    let defaults = json!({"secrets": [], "allowExtensionOperations": true, system: {"provisionVMAgent": true}});
    default(os, &defaults);
    Ok(())
}
