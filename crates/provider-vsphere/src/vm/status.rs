//! What is reported about a running VM.

use std::net::IpAddr;

use capstan_reconcile::{Pass, Why};
use capstan_vcenter::{Nic, Vm};
use capstan_vsphere_api::{CloneSpec, NetworkStatus, VSphereVM};

use super::create::wants_link;
use super::hardware;
use super::tasks::Stop;
use crate::objects::caveat;

/// The schemas allow 128, and a VSphereMachine adds the VM's name.
const MOST_ADDRESSES: usize = 127;

pub fn report(pass: &Pass, object: &mut VSphereVM, vm: &Vm) -> Result<(), Stop> {
    let (spec, status) = (&object.spec.vm, &mut object.status);
    status.host.clone_from(&vm.host);
    status.network = vm.devices.nics.iter().map(|nic| card(vm, nic)).collect();
    let addresses = status.network.iter().flat_map(|card| card.ip_addrs.clone());
    status.addresses = addresses.take(MOST_ADDRESSES).collect();

    let unapplied = Some(unapplied(spec, vm).join("; ")).filter(|text| !text.is_empty());
    let problem = unapplied.map(|message| Why::new("NotApplied", message));
    caveat(pass, &status.conditions, "SpecApplied", problem);

    let mut devices = spec.network.devices.iter();
    if status.addresses.is_empty() && devices.any(|it| it.skip_ip_allocation != Some(true)) {
        return Err(Stop::until_woken(
            "WaitingForIPAllocation",
            "the guest has reported no address; it needs one, and VMware Tools running",
        ));
    }
    status.ready = Some(true);
    Ok(())
}

fn card(vm: &Vm, nic: &Nic) -> NetworkStatus {
    let seen = vm
        .guest_nics
        .iter()
        .rfind(|it| it.mac.eq_ignore_ascii_case(&nic.mac));
    let addresses = seen.into_iter().flat_map(|it| &it.addresses);
    NetworkStatus {
        mac_addr: nic.mac.clone(),
        connected: Some(seen.is_some_and(|it| it.connected)),
        ip_addrs: addresses
            .filter_map(|it| routable(it))
            .take(MOST_ADDRESSES)
            .collect(),
        network_name: seen.map(|it| it.network.clone()).unwrap_or_default(),
    }
}

fn routable(text: &str) -> Option<String> {
    let address: IpAddr = text.parse().ok()?;
    let is_link_local = match address {
        IpAddr::V4(address) => address.is_link_local(),
        IpAddr::V6(address) => address.is_unicast_link_local(),
    };
    let is_local = is_link_local || address.is_loopback() || address.is_unspecified();
    (!is_local && !address.is_multicast()).then(|| address.to_string())
}

/// What the spec asks for and the VM cannot be given. None of it stops the VM from working.
fn unapplied(spec: &CloneSpec, vm: &Vm) -> Vec<String> {
    let disks = &vm.devices.disks;
    let cloned = disks
        .get(..disks.len().saturating_sub(spec.data_disks.len()))
        .unwrap_or_default();
    let mut notes = Vec::new();
    for (index, (field, gib)) in hardware::disk_sizes(spec).enumerate() {
        match cloned.get(index) {
            Some(disk) if disk.kib < hardware::kib(gib) => notes.push(format!(
                "{field} is {gib}, but the disks of a linked clone cannot grow; use cloneMode fullClone"
            )),
            None if gib > 0 => notes.push(format!("{field} names a disk that the template lacks")),
            _ => {}
        }
    }
    notes.dedup();
    if !spec.snapshot.is_empty() && !wants_link(spec) {
        notes.push("snapshot applies only to cloneMode linkedClone".into());
    }
    let made_with = vm.extra_config.get(hardware::CARDS_KEY);
    if made_with.is_some_and(|cards| *cards != hardware::cards(spec))
        || vm.devices.nics.len() < spec.network.devices.len()
    {
        notes.push(
            "the VM's network cards differ from network.devices, and are set only when it is \
             cloned; replace the Machine"
                .into(),
        );
    }
    if hardware::missing_pci(spec, &vm.devices).is_ok_and(|missing| !missing.is_empty()) {
        notes.push("some of pciDevices are missing, and are added when the VM is next off".into());
    }
    if hardware::needs_upgrade(spec, &vm.hardware_version) == Ok(true) {
        notes.push("hardwareVersion is applied when the VM is next off".into());
    }
    notes
}
