//! The VSphereVM that a machine should have.

use std::collections::BTreeMap;
use std::sync::Arc;

use capstan_api::Stored;
use capstan_contract::Machine;
use capstan_contract::names::{CLUSTER_NAME_LABEL, CONTROL_PLANE_LABEL, WATCH_FILTER_LABEL};
use capstan_reconcile::{Fault, Reader, Writer};
use capstan_vsphere_api::{
    BootstrapReference, CloneSpec, NetworkConfiguration, NetworkDevice, VSphereCluster,
    VSphereDeploymentZone, VSphereFailureDomain, VSphereMachine, VSphereVM, WINDOWS,
};
use serde::Serialize;
use serde_json::{Value, json};

use crate::objects::{infrastructure, label};

const LONGEST_WINDOWS_NAME: usize = 15;

#[derive(Serialize)]
pub struct Wanted {
    pub name: String,
    labels: BTreeMap<String, String>,
    spec: CloneSpec,
    bootstrap: Option<BootstrapReference>,
}

type Placed = (Arc<VSphereDeploymentZone>, Arc<VSphereFailureDomain>);

/// The zone that a Machine asks for, or a wait for it.
pub fn failure_domain(reader: &Reader, machine: &Machine) -> Result<Option<Placed>, Fault> {
    let Some(name) = &machine.failure_domain else {
        return Ok(None);
    };
    let zone = reader.require::<VSphereDeploymentZone>(name)?;
    let domain = reader.require(&zone.spec.failure_domain)?;
    Ok(Some((zone, domain)))
}

pub fn vm_name(own: &VSphereMachine, machine: &str) -> Result<String, Fault> {
    let name = capstan_vsphere_api::vm_name(&own.spec.naming, machine)
        .map_err(|error| Fault::rejected("InvalidNamingTemplate", error))?;
    let is_long = machine.len().max(name.len()) > LONGEST_WINDOWS_NAME;
    let ends = name.get(..9).zip(name.get(name.len().saturating_sub(5)..));
    Ok(
        match ends.filter(|_| is_long && own.spec.vm.os == WINDOWS) {
            Some((head, tail)) => format!("{}-{tail}", head.strip_suffix('-').unwrap_or(head)),
            None => name,
        },
    )
}

pub fn thumbprint(machine: &VSphereMachine, cluster: &VSphereCluster) -> String {
    let mut thumbprint = cluster.spec.thumbprint.clone();
    replace_if_set(&mut thumbprint, &machine.spec.vm.thumbprint);
    thumbprint
}

impl Wanted {
    pub fn read(
        reader: &Reader,
        machine: &Machine,
        own: &VSphereMachine,
        name: String,
        existing: Option<&VSphereVM>,
    ) -> Result<Self, Fault> {
        let cluster = reader.cluster()?;
        if existing.is_none() && !cluster.infrastructure_provisioned {
            let message = "the cluster's infrastructure is not provisioned yet";
            return Err(Fault::waiting(
                "WaitingForClusterInfrastructureReady",
                message,
            ));
        }
        if existing.is_none() && machine.bootstrap_secret.is_none() {
            let message = "the bootstrap provider has not made the data yet";
            return Err(Fault::waiting("WaitingForBootstrapData", message));
        }
        let cluster = infrastructure(reader, &cluster)?;
        let mut spec = own.spec.vm.clone();
        spec.thumbprint = thumbprint(own, &cluster);
        match (failure_domain(reader, machine), existing) {
            (Ok(Some((zone, domain))), _) => place(&mut spec, &zone, &domain),
            (Ok(None), _) => {}
            (Err(_), Some(vm)) => spec.network.clone_from(&vm.spec.vm.network),
            (Err(fault), None) => return Err(fault),
        }
        if spec.server.is_empty() {
            spec.server.clone_from(&cluster.spec.server);
        }
        let labels = [
            (CLUSTER_NAME_LABEL, Some(machine.cluster_name.as_str())),
            (
                CONTROL_PLANE_LABEL,
                label(&machine.metadata, CONTROL_PLANE_LABEL),
            ),
            (WATCH_FILTER_LABEL, label(&own.metadata, WATCH_FILTER_LABEL)),
        ];
        let labels = labels
            .into_iter()
            .filter_map(|(name, value)| Some((name.into(), value?.into())));
        Ok(Self {
            name,
            labels: labels.collect(),
            spec,
            bootstrap: machine
                .bootstrap_secret
                .clone()
                .map(|name| BootstrapReference { name }),
        })
    }

    pub fn vm(&self) -> VSphereVM {
        let mut vm = VSphereVM::default();
        vm.metadata.name = Some(self.name.clone());
        vm.spec.vm.clone_from(&self.spec);
        self.apply(&mut vm);
        vm
    }

    /// Sets the fields that may change after creation.
    pub fn apply(&self, vm: &mut VSphereVM) {
        vm.metadata
            .labels
            .get_or_insert_default()
            .extend(self.labels.clone());
        if self.bootstrap.is_some() {
            vm.spec.bootstrap_ref.clone_from(&self.bootstrap);
        }
        let spec = &mut vm.spec.vm;
        spec.thumbprint.clone_from(&self.spec.thumbprint);
        set_power_off(spec, &self.spec);
        if meaning(&spec.network.devices) != meaning(&self.spec.network.devices) {
            spec.network.devices.clone_from(&self.spec.network.devices);
        }
    }
}

pub fn set_power_off(spec: &mut CloneSpec, wanted: &CloneSpec) {
    // v1beta1 fills in the default.
    if spec.power_off_mode.unwrap_or_default() != wanted.power_off_mode.unwrap_or_default() {
        spec.power_off_mode = wanted.power_off_mode;
    }
    spec.guest_soft_power_off_timeout_seconds = wanted.guest_soft_power_off_timeout_seconds;
}

/// Without the difference between false and unset, which v1beta1 does not have.
fn meaning(devices: &[NetworkDevice]) -> Vec<NetworkDevice> {
    let mut devices = devices.to_vec();
    for device in &mut devices {
        let configuration = &mut device.configuration;
        for flag in [
            &mut configuration.dhcp4,
            &mut configuration.dhcp6,
            &mut device.skip_ip_allocation,
        ] {
            flag.get_or_insert(false);
        }
    }
    devices
}

/// Writes what `edit` changes, if anything.
pub async fn update(
    writer: &Writer,
    vm: &VSphereVM,
    edit: impl FnOnce(&mut VSphereVM),
) -> Result<(), Fault> {
    let mut edited = vm.clone();
    edit(&mut edited);
    if edited == *vm {
        return Ok(());
    }
    let version = writer.version::<VSphereVM>()?;
    let old = vm.encode(&version).map_err(unencodable)?;
    let new = edited.encode(&version).map_err(unencodable)?;
    let mut patch = json!({"metadata": {"labels": edited.metadata.labels}, "spec": new["spec"]});
    for (field, _) in old["spec"].as_object().into_iter().flatten() {
        if new["spec"].get(field).is_none() {
            patch["spec"][field] = Value::Null;
        }
    }
    writer.patch::<VSphereVM>(&vm.metadata, patch).await
}

pub fn unencodable(error: String) -> Fault {
    Fault::rejected(
        "InternalError",
        format!("the VSphereVM cannot be converted: {error}"),
    )
}

fn replace_if_set<T: Clone + Default + PartialEq>(field: &mut T, value: &T) {
    if *value != T::default() {
        field.clone_from(value);
    }
}

fn place(spec: &mut CloneSpec, zone: &VSphereDeploymentZone, domain: &VSphereFailureDomain) {
    let (constraint, topology) = (&zone.spec.placement_constraint, &domain.spec.topology);
    replace_if_set(&mut spec.server, &zone.spec.server);
    replace_if_set(&mut spec.datacenter, &topology.datacenter);
    replace_if_set(&mut spec.folder, &constraint.folder);
    replace_if_set(&mut spec.resource_pool, &constraint.resource_pool);
    replace_if_set(&mut spec.datastore, &topology.datastore);

    let named = topology.networks.iter().map(|name| NetworkConfiguration {
        network_name: name.clone(),
        ..NetworkConfiguration::default()
    });
    let overrides: Vec<_> = named
        .chain(topology.network_configurations.iter().cloned())
        .collect();
    let devices = &mut spec.network.devices;
    devices.resize_with(devices.len().max(overrides.len()), NetworkDevice::default);
    for (device, with) in devices.iter_mut().zip(&overrides) {
        let own = &mut device.configuration;
        replace_if_set(&mut own.network_name, &with.network_name);
        replace_if_set(&mut own.dhcp4, &with.dhcp4);
        replace_if_set(&mut own.dhcp6, &with.dhcp6);
        replace_if_set(&mut own.dhcp4_overrides, &with.dhcp4_overrides);
        replace_if_set(&mut own.dhcp6_overrides, &with.dhcp6_overrides);
        replace_if_set(&mut own.nameservers, &with.nameservers);
        replace_if_set(&mut own.search_domains, &with.search_domains);
        replace_if_set(&mut own.addresses_from_pools, &with.addresses_from_pools);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn long_windows_names_keep_both_ends() {
        for (os, template, machine, expected) in [
            (
                "Linux",
                "",
                "cluster-md-0-abcde-12345",
                "cluster-md-0-abcde-12345",
            ),
            (WINDOWS, "", "cluster-md-0-abcde-12345", "cluster-m-12345"),
            (WINDOWS, "", "clusters-md-0-abcde-12345", "clusters-12345"),
            (WINDOWS, "", "fifteen-letters", "fifteen-letters"),
            (
                WINDOWS,
                "{{ .machine.name }}-and-a-suffix",
                "short",
                "short-and-uffix",
            ),
            (
                WINDOWS,
                "{{ trunc -5 .machine.name }}",
                "cluster-md-0-abcde-12345",
                "12345",
            ),
        ] {
            let mut own = VSphereMachine::default();
            (own.spec.vm.os, own.spec.naming.template) = (os.into(), template.into());
            assert_eq!(vm_name(&own, machine).unwrap(), expected);
        }
    }
}
