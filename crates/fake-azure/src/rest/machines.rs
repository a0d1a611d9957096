//! Virtual machines, with their disks, extensions and availability sets.

use serde_json::{Value, json};

use super::catalogue::Size;
use super::envelope::identify;
use super::error::{Result, require};
use super::json::{at, default, get, guid, has, items, items_mut, same, text};
use super::path;
use super::profile::{admit_identity, admit_profile, birth, check_acceleration, check_extension};
use super::state::{State, state_of};

const SIZE: &str = "/properties/hardwareProfile/vmSize";
const INTERFACES: &str = "/properties/networkProfile/networkInterfaces";
const OS_DISK: &str = "/properties/storageProfile/osDisk";
const DATA_DISKS: &str = "/properties/storageProfile/dataDisks";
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
