//! Configuration and clone specifications. Fields are written in the order of the API's schema.

use std::collections::BTreeMap;

use crate::device::policy_spec;
use crate::xml::Element;
use crate::{DeviceChange, Disk, Placement, Reference};

/// What to change in a VM. The default changes nothing.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Config {
    /// Makes vCenter refuse the change if the VM was reconfigured since it was read.
    pub change_version: Option<String>,
    pub instance_uuid: Option<String>,
    pub disk_uuids: Option<bool>,
    pub cpus: Option<i32>,
    pub cores_per_socket: Option<i32>,
    pub memory_mib: Option<i64>,
    pub devices: Vec<DeviceChange>,
    /// In MHz.
    pub cpu_allocation: Allocation,
    /// In MiB.
    pub memory_allocation: Allocation,
    pub extra_config: BTreeMap<String, String>,
    pub remove_vapp: Option<bool>,
    pub reserve_all_memory: Option<bool>,
    pub nested_virtualization: Option<bool>,
    pub storage_policy: Option<String>,
    pub encrypt_with: Option<Key>,
    pub migrate_encryption: Option<String>,
    pub fault_tolerance_encryption: Option<String>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Allocation {
    pub reservation: Option<i64>,
    pub limit: Option<i64>,
    pub shares: Option<i32>,
}

/// An encryption key, from [`crate::Client::generate_key`].
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Key(pub(crate) Element);

pub struct CloneSpec<'a> {
    pub placement: &'a Placement,
    /// The template's disks.
    pub disks: &'a [Disk],
    /// With a snapshot the clone is linked, and without one it is full.
    pub snapshot: Option<&'a Reference>,
    pub config: &'a Config,
}

impl Allocation {
    fn spec(&self, name: &str) -> Option<Element> {
        let custom = |shares| {
            Element::new("shares")
                .field("shares", shares)
                .field("level", "custom")
        };
        (*self != Self::default()).then(|| {
            Element::new(name)
                .fields("reservation", self.reservation)
                .fields("limit", self.limit)
                .children(self.shares.map(custom))
        })
    }
}

impl Config {
    pub(crate) fn spec(&self, name: &str) -> Element {
        let flags = |enabled| Element::new("flags").field("diskUuidEnabled", enabled);
        let option = |(key, value): (&String, &String)| {
            let value = Element::typed("value", "xsd:string").text(value);
            Element::new("extraConfig").field("key", key).child(value)
        };
        let encrypt = |key: &Key| {
            Element::typed("crypto", "CryptoSpecEncrypt")
                .child(key.0.clone().renamed("cryptoKeyId"))
        };
        let devices = self.devices.iter().zip(100..);
        Element::new(name)
            .fields("changeVersion", &self.change_version)
            .fields("instanceUuid", &self.instance_uuid)
            .children(self.disk_uuids.map(flags))
            .fields("numCPUs", self.cpus)
            .fields("numCoresPerSocket", self.cores_per_socket)
            .fields("memoryMB", self.memory_mib)
            .children(devices.map(|(change, key)| change.spec(-key)))
            .children(self.cpu_allocation.spec("cpuAllocation"))
            .children(self.memory_allocation.spec("memoryAllocation"))
            .children(self.extra_config.iter().map(option))
            .fields("vAppConfigRemoved", self.remove_vapp)
            .fields("memoryReservationLockedToMax", self.reserve_all_memory)
            .fields("nestedHVEnabled", self.nested_virtualization)
            .children(
                self.storage_policy
                    .iter()
                    .map(|id| policy_spec("vmProfile", id)),
            )
            .children(self.encrypt_with.iter().map(encrypt))
            .fields("migrateEncryption", &self.migrate_encryption)
            .fields("ftEncryptionMode", &self.fault_tolerance_encryption)
    }
}

impl CloneSpec<'_> {
    pub(crate) fn spec(&self) -> Element {
        let (vm_move, disk_move) = match self.snapshot {
            Some(_) => ("createNewChildDiskBacking", "createNewChildDiskBacking"),
            None => (
                "moveAllDiskBackingsAndConsolidate",
                "moveAllDiskBackingsAndDisallowSharing",
            ),
        };
        let datastore = self.placement.datastore.element("datastore");
        let locator = |disk: &Disk| {
            let device = disk.device.open();
            // Repeating the backing keeps a thin disk thin.
            let backing = Some(device.at("backing"))
                .filter(|backing| backing.type_name() == "VirtualDiskFlatVer2BackingInfo");
            Element::new("disk")
                .field("diskId", device.string("key"))
                .child(datastore.clone())
                .field("diskMoveType", disk_move)
                .children(backing.map(|backing| backing.clone().renamed("diskBackingInfo")))
        };
        let location = Element::new("location")
            .child(self.placement.folder.element("folder"))
            .child(datastore.clone())
            .field("diskMoveType", vm_move)
            .child(self.placement.pool.element("pool"))
            .children(self.disks.iter().map(locator));
        Element::new("spec")
            .child(location)
            .field("template", false)
            .child(self.config.spec("config"))
            .field("powerOn", false)
            .children(self.snapshot.map(|snapshot| snapshot.element("snapshot")))
    }
}
