//! A VM's disks, NICs and PCI devices, and changes to them.

use crate::Network;
use crate::packed::Packed;
use crate::xml::Element;

const NIC_TYPES: &[&str] = &[
    "VirtualE1000",
    "VirtualE1000e",
    "VirtualEthernetCard",
    "VirtualPCNet32",
    "VirtualSriovEthernetCard",
    "VirtualVmxnet",
    "VirtualVmxnet2",
    "VirtualVmxnet3",
    "VirtualVmxnet3Vrdma",
];

#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Devices {
    pub disks: Vec<Disk>,
    pub nics: Vec<Nic>,
    pub pci: Vec<Pci>,
    /// The key of the first disk's controller, and the unit numbers that are free on it.
    pub free_units: Option<(i32, Vec<i32>)>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Disk {
    /// Such as `[datastore] vm/vm.vmdk`.
    pub file: String,
    pub kib: i64,
    /// A first class disk has a life of its own. The CSI driver's volumes are of this kind.
    pub is_first_class: bool,
    pub(crate) device: Packed,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Nic {
    pub mac: String,
    device: Packed,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Pci {
    Gpu {
        profile: String,
    },
    Passthrough {
        vendor: i32,
        device: i32,
        label: String,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Provisioning {
    Thin,
    Thick,
    EagerlyZeroed,
}

#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum DeviceChange {
    GrowDisk {
        disk: Disk,
        kib: i64,
    },
    AssignPolicy {
        disk: Disk,
        policy: String,
    },
    /// Keeps the disk's files.
    DetachDisk(Disk),
    AddDisk {
        controller: i32,
        unit: i32,
        kib: i64,
        provisioning: Option<Provisioning>,
    },
    RemoveNic(Nic),
    AddNic {
        network: Network,
        mac: Option<String>,
    },
    AddPci(Pci),
}

impl Devices {
    pub(crate) fn read(list: &[Element]) -> Self {
        let mut devices = Self::default();
        for device in list {
            match device.type_name() {
                "VirtualDisk" => devices.disks.push(Disk {
                    file: device.string("backing/fileName"),
                    kib: device.number("capacityInKB").unwrap_or_default(),
                    is_first_class: device.at("vDiskId").exists(),
                    device: Packed::new(device),
                }),
                "VirtualPCIPassthrough" => devices.pci.extend(Pci::read(device.at("backing"))),
                kind if NIC_TYPES.contains(&kind) => devices.nics.push(Nic {
                    mac: device.string("macAddress"),
                    device: Packed::new(device),
                }),
                _ => {}
            }
        }
        let first_disk = list.iter().find(|it| it.type_name() == "VirtualDisk");
        devices.free_units = first_disk.and_then(|disk| free_units(list, disk));
        devices.disks.shrink_to_fit();
        devices.nics.shrink_to_fit();
        devices
    }
}

fn free_units(list: &[Element], first_disk: &Element) -> Option<(i32, Vec<i32>)> {
    let key = first_disk.number("controllerKey")?;
    let controller = list
        .iter()
        .find(|device| device.number("key") == Some(key))?;
    let slots = match controller.type_name() {
        "VirtualIDEController" => 2,
        "VirtualNVMEController" => 15,
        "VirtualAHCIController" | "VirtualSATAController" => 30,
        "ParaVirtualSCSIController" => 64,
        _ => 16,
    };
    let attached = list
        .iter()
        .filter(|device| device.number("controllerKey") == Some(key));
    let mut taken: Vec<i32> = attached
        .filter_map(|device| device.number("unitNumber"))
        .collect();
    taken.extend(controller.number::<i32>("scsiCtlrUnitNumber"));
    Some((
        key,
        (0..slots).filter(|unit| !taken.contains(unit)).collect(),
    ))
}

impl Pci {
    fn read(backing: &Element) -> Option<Self> {
        if backing.at("vgpu").exists() {
            let profile = backing.string("vgpu");
            return Some(Self::Gpu { profile });
        }
        Some(Self::Passthrough {
            vendor: backing.number("allowedDevice/vendorId")?,
            device: backing.number("allowedDevice/deviceId")?,
            label: backing.string("customLabel"),
        })
    }

    fn backing(&self) -> Element {
        match self {
            Self::Gpu { profile } => {
                Element::typed("backing", "VirtualPCIPassthroughVmiopBackingInfo")
                    .field("vgpu", profile)
            }
            Self::Passthrough {
                vendor,
                device,
                label,
            } => {
                let allowed = Element::new("allowedDevice").field("vendorId", vendor);
                Element::typed("backing", "VirtualPCIPassthroughDynamicBackingInfo")
                    .field("deviceName", "")
                    .child(allowed.field("deviceId", device))
                    .fields("customLabel", Some(label).filter(|label| !label.is_empty()))
            }
        }
    }
}

pub fn policy_spec(name: &str, policy: &str) -> Element {
    Element::typed(name, "VirtualMachineDefinedProfileSpec").field("profileId", policy)
}

impl DeviceChange {
    /// `key` is the temporary, negative key of a device that is added.
    pub(crate) fn spec(&self, key: i32) -> Element {
        let change = |operation| Element::new("deviceChange").field("operation", operation);
        let new = |kind| Element::typed("device", kind).field("key", key);
        let existing = |device: &Packed| device.open().renamed("device");
        match self {
            Self::GrowDisk { disk, kib } => {
                let mut device = existing(&disk.device);
                for field in &mut device.children {
                    match field.name.as_str() {
                        "capacityInKB" => field.text = kib.to_string(),
                        "capacityInBytes" => field.text = kib.saturating_mul(1024).to_string(),
                        _ => {}
                    }
                }
                change("edit").child(device)
            }
            Self::AssignPolicy { disk, policy } => change("edit")
                .child(existing(&disk.device))
                .child(policy_spec("profile", policy)),
            Self::DetachDisk(Disk { device, .. }) | Self::RemoveNic(Nic { device, .. }) => {
                change("remove").child(existing(device))
            }
            Self::AddDisk {
                controller,
                unit,
                kib,
                provisioning,
            } => {
                let eager = (*provisioning == Some(Provisioning::EagerlyZeroed)).then_some(true);
                let backing = Element::typed("backing", "VirtualDiskFlatVer2BackingInfo")
                    .field("fileName", "")
                    .field("diskMode", "persistent")
                    .fields(
                        "thinProvisioned",
                        provisioning.map(|p| p == Provisioning::Thin),
                    )
                    .fields("eagerlyScrub", eager);
                let disk = new("VirtualDisk")
                    .child(backing)
                    .field("controllerKey", controller)
                    .field("unitNumber", unit)
                    .field("capacityInKB", kib);
                change("add").field("fileOperation", "create").child(disk)
            }
            Self::AddNic { network, mac } => {
                let connectable = Element::new("connectable")
                    .field("startConnected", true)
                    .field("allowGuestControl", true)
                    .field("connected", false);
                let nic = new("VirtualVmxnet3")
                    .child(network.backing.clone())
                    .child(connectable)
                    .fields("addressType", mac.as_ref().map(|_| "manual"))
                    .fields("macAddress", mac);
                change("add").child(nic)
            }
            Self::AddPci(pci) => {
                change("add").child(new("VirtualPCIPassthrough").child(pci.backing()))
            }
        }
    }
}
