//! The hardware that a spec asks for, as changes to a template's.

use capstan_reconcile::Fault;
use capstan_vcenter::{Allocation, Config, DeviceChange, Devices, Network, Pci, Provisioning};
use capstan_vsphere_api::{CloneSpec, PciDevice, ProvisioningMode, Quantity};
use serde::Serialize;
use serde_json::json;

/// The extraConfig key that holds [`cards`] as they were when the VM was made.
pub const CARDS_KEY: &str = "capstan.cards";

const MEGAHERTZ: i64 = 1_000_000;
const MEBIBYTE: i64 = 1 << 20;

pub fn cpus(spec: &CloneSpec) -> i32 {
    spec.num_cpus.unwrap_or_default().max(2)
}

pub fn memory_mib(spec: &CloneSpec) -> i64 {
    spec.memory_mib.filter(|mib| *mib > 0).unwrap_or(2048)
}

/// The part of the network devices that is hardware, and so fixed once the VM exists.
pub fn cards(spec: &CloneSpec) -> String {
    let devices = spec.network.devices.iter();
    let cards: Vec<_> = devices
        .map(|it| (&it.configuration.network_name, &it.mac_addr))
        .collect();
    json!(cards).to_string()
}

pub fn kib(gib: i32) -> i64 {
    i64::from(gib) << 20
}

/// The size asked for each of the template's disks, with the field that asks. Zero keeps the size.
pub fn disk_sizes(spec: &CloneSpec) -> impl Iterator<Item = (&'static str, i32)> {
    let others = spec
        .additional_disks_gib
        .iter()
        .map(|gib| ("additionalDisksGiB", *gib));
    [("diskGiB", spec.disk_gib.unwrap_or_default())]
        .into_iter()
        .chain(others)
}

/// `networks` has one entry for each network device.
pub fn config(
    spec: &CloneSpec,
    source: &Devices,
    networks: Vec<Network>,
    can_grow: bool,
) -> Result<Config, Fault> {
    let resources = &spec.resources;
    let mut config = Config::default();
    config.disk_uuids = Some(true);
    config.remove_vapp = Some(true);
    config.cpus = Some(cpus(spec));
    config.cores_per_socket = spec.num_cores_per_socket;
    config.memory_mib = Some(memory_mib(spec));
    config.cpu_allocation = Allocation {
        reservation: amount("requests.cpu", resources.requests.cpu.as_ref(), MEGAHERTZ)?,
        limit: amount("limits.cpu", resources.limits.cpu.as_ref(), MEGAHERTZ)?,
        shares: resources.shares.cpu.filter(|shares| *shares > 0),
    };
    config.memory_allocation = Allocation {
        reservation: amount(
            "requests.memory",
            resources.requests.memory.as_ref(),
            MEBIBYTE,
        )?,
        limit: amount("limits.memory", resources.limits.memory.as_ref(), MEBIBYTE)?,
        shares: resources.shares.memory.filter(|shares| *shares > 0),
    };
    // A VM with a passed-through device does not start otherwise.
    config.reserve_all_memory = (!spec.pci_devices.is_empty()).then_some(true);
    config.nested_virtualization = spec.nested_hv;
    config.migrate_encryption = spec.migrate_encryption.and_then(word);
    config.fault_tolerance_encryption = spec.ft_encryption_mode.and_then(word);
    if can_grow {
        config.devices = grown_disks(spec, source)?;
    }
    config.devices.extend(data_disks(spec, source)?);
    config
        .devices
        .extend(source.nics.iter().cloned().map(DeviceChange::RemoveNic));
    for (device, network) in spec.network.devices.iter().zip(networks) {
        let mac = Some(device.mac_addr.trim().to_lowercase()).filter(|mac| !mac.is_empty());
        config.devices.push(DeviceChange::AddNic { network, mac });
    }
    Ok(config)
}

/// Our API spells these values as vSphere does.
fn word(value: impl Serialize) -> Option<String> {
    json!(value).as_str().map(Into::into)
}

/// In whole units, rounded up. Zero is how Go clients write an unset quantity.
fn amount(field: &str, quantity: Option<&Quantity>, unit: i64) -> Result<Option<i64>, Fault> {
    match quantity.map(Quantity::value) {
        None | Some(Some(0)) => Ok(None),
        Some(Some(value)) if value > 0 => Ok(Some((value - 1) / unit + 1)),
        Some(_) => Err(invalid(format!(
            "resources.{field} is negative or too large; correct it"
        ))),
    }
}

fn invalid(message: String) -> Fault {
    Fault::rejected("InvalidSpec", message)
}

fn grown_disks(spec: &CloneSpec, source: &Devices) -> Result<Vec<DeviceChange>, Fault> {
    let mut changes = Vec::new();
    for (disk, (field, gib)) in source.disks.iter().zip(disk_sizes(spec)) {
        if kib(gib) > disk.kib {
            let (disk, kib) = (disk.clone(), kib(gib));
            changes.push(DeviceChange::GrowDisk { disk, kib });
        } else if gib != 0 && kib(gib) < disk.kib {
            let least = (disk.kib - 1) / kib(1) + 1;
            return Err(invalid(format!(
                "{field} is {gib}, but the template's disk cannot shrink; ask for at least {least}"
            )));
        }
    }
    Ok(changes)
}

fn data_disks(spec: &CloneSpec, source: &Devices) -> Result<Vec<DeviceChange>, Fault> {
    let (controller, units) = source.free_units.clone().unwrap_or_default();
    if spec.data_disks.len() > units.len() {
        let (wanted, free) = (spec.data_disks.len(), units.len());
        return Err(invalid(format!(
            "dataDisks has {wanted} entries, but the controller of the template's first disk has \
             room for {free}"
        )));
    }
    let changes = spec
        .data_disks
        .iter()
        .zip(units)
        .map(|(disk, unit)| DeviceChange::AddDisk {
            controller,
            unit,
            kib: kib(disk.size_gib),
            provisioning: disk.provisioning_mode.map(|mode| match mode {
                ProvisioningMode::Thin => Provisioning::Thin,
                ProvisioningMode::Thick => Provisioning::Thick,
                ProvisioningMode::EagerlyZeroed => Provisioning::EagerlyZeroed,
            }),
        });
    Ok(changes.collect())
}

/// The spec's PCI devices that the VM lacks. A device may be asked for several times.
pub fn missing_pci(spec: &CloneSpec, present: &Devices) -> Result<Vec<Pci>, Fault> {
    let (mut spare, mut missing) = (present.pci.clone(), Vec::new());
    for wanted in &spec.pci_devices {
        let wanted = pci(wanted)?;
        match spare.iter().position(|device| *device == wanted) {
            Some(index) => drop(spare.swap_remove(index)),
            None => missing.push(wanted),
        }
    }
    Ok(missing)
}

fn pci(device: &PciDevice) -> Result<Pci, Fault> {
    match (
        device.vgpu_profile.as_str(),
        device.vendor_id,
        device.device_id,
    ) {
        ("", Some(vendor), Some(id)) => Ok(Pci::Passthrough {
            vendor,
            device: id,
            label: device.custom_label.clone(),
        }),
        ("", _, _) => Err(invalid(
            "each of pciDevices needs deviceId and vendorId, or vGPUProfile".into(),
        )),
        (profile, _, _) => Ok(Pci::Gpu {
            profile: profile.into(),
        }),
    }
}

/// Whether a VM at hardware version `present` has to be upgraded.
pub fn needs_upgrade(spec: &CloneSpec, present: &str) -> Result<bool, Fault> {
    let number = |version: &str| version.strip_prefix("vmx-")?.parse::<u32>().ok();
    match spec.hardware_version.as_str() {
        "" => Ok(false),
        wanted => match number(wanted) {
            Some(wanted) => Ok(number(present).is_some_and(|present| present < wanted)),
            None => Err(invalid(format!(
                "hardwareVersion is {wanted:?}; write it as in vmx-19"
            ))),
        },
    }
}
