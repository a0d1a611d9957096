//! VSphereMachine: keeps one VSphereVM, and tells core what became of it.

mod node;
mod wanted;

use std::sync::Arc;

use capstan_api::{Stored, Watched};
use capstan_contract::{Machine, owner_name};
use capstan_reconcile::{
    Controller, Declaration, Fault, Pass, Progress, Reader, Role, Why, Writer,
};
use capstan_vsphere_api::{
    AddressType, MachineAddress, VSphereCluster, VSphereDeploymentZone, VSphereFailureDomain,
    VSphereMachine, VSphereVM,
};
use k8s_openapi::api::core::v1::Secret;
use serde::Serialize;
use serde_json::json;

use crate::connection::AVAILABLE;
use crate::objects::{infrastructure, is_deleting, label, name};
use crate::vm::{PROVISIONED, ROUTINE_REASONS};
use wanted::Wanted;

pub use wanted::failure_domain;

const FINALIZER: &str = "vspheremachine.infrastructure.cluster.x-k8s.io";

pub struct Machines {
    workloads: capstan_workload::Pool,
}

#[derive(Serialize)]
pub struct Inputs {
    wanted: Wanted,
    #[serde(skip)]
    vm: Option<Arc<VSphereVM>>,
    /// Stands for the whole VSphereVM in the fingerprint.
    vm_version: Option<String>,
    host_label: Option<String>,
    #[serde(skip)]
    machine: Arc<Machine>,
}

impl Machines {
    pub fn new(workloads: capstan_workload::Pool) -> Self {
        Self { workloads }
    }
}

/// Whether a VSphereVM is this machine's. Naming templates can give two machines one name.
fn is_own(vm: &VSphereVM, machine: &VSphereMachine) -> bool {
    owner_name(&vm.metadata, &VSphereMachine::KIND) == Some(name(&machine.metadata))
}

/// Whether a restore has dropped the owner of the VSphereVM that this machine had.
fn is_restored(vm: &VSphereVM, machine: &VSphereMachine) -> bool {
    let id = provider_id(vm);
    owner_name(&vm.metadata, &VSphereMachine::KIND).is_none()
        && machine.spec.provider_id.eq_ignore_ascii_case(&id)
}

fn provider_id(vm: &VSphereVM) -> String {
    format!("vsphere://{}", vm.spec.bios_uuid)
}

impl Controller for Machines {
    type Object = VSphereMachine;
    type Inputs = Inputs;

    fn declare(&self) -> Declaration {
        Declaration::new::<VSphereMachine>(Role::Machine)
            .finalizer(FINALIZER)
            .progress_condition(PROVISIONED.0, Some(PROVISIONED.1))
            .needs::<VSphereCluster>()
            .needs::<VSphereVM>()
            .writes::<VSphereVM>(&["create", "patch", "delete"])
            .writes::<Machine>(&["patch"])
            .uses::<VSphereDeploymentZone>()
            .uses::<VSphereFailureDomain>()
            .fetches::<Secret>()
    }

    async fn inputs(&self, reader: &Reader, own: &VSphereMachine) -> Result<Inputs, Fault> {
        let machine = reader.machine()?;
        let vm_name = wanted::vm_name(own, name(&machine.metadata))?;
        let vm = reader.get::<VSphereVM>(&vm_name)?;
        match &vm {
            Some(vm) if is_own(vm, own) || is_restored(vm, own) => {}
            Some(_) => {
                let message = format!(
                    "VSphereVM {vm_name} exists and is not this machine's; remove it, or change \
                     the naming template"
                );
                return Err(Fault::waiting("NameClash", message));
            }
            None if own.spec.provider_id.is_empty() => {}
            None => {
                let message = format!(
                    "VSphereVM {vm_name} is gone and is not made again; delete the Machine to \
                     replace it"
                );
                return Err(Fault::waiting("NotFound", message));
            }
        }
        Ok(Inputs {
            wanted: Wanted::read(reader, &machine, own, vm_name, vm.as_deref())?,
            host_label: label(&machine.metadata, node::HOST_LABEL).map(Into::into),
            vm_version: (vm.as_ref()).and_then(|vm| vm.metadata.resource_version.clone()),
            vm,
            machine,
        })
    }

    async fn reconcile(
        &self,
        pass: &Pass,
        machine: &mut VSphereMachine,
        inputs: &Inputs,
    ) -> Result<Progress, Fault> {
        let (writer, wanted) = (pass.writer(), &inputs.wanted);
        let Some(vm) = &inputs.vm else {
            let version = writer.version::<VSphereVM>()?;
            let mut vm = wanted.vm().encode(&version).map_err(wanted::unencodable)?;
            vm["metadata"]["ownerReferences"] = json!([writer.owner_reference(machine)?]);
            writer.create::<VSphereVM>(vm).await?;
            return Err(provisioning(&wanted.name));
        };
        writer.own::<VSphereVM, _>(&vm.metadata, machine).await?;
        wanted::update(writer, vm, |vm| wanted.apply(vm)).await?;
        if vm.status.ready != Some(true) || vm.spec.bios_uuid.is_empty() {
            return Err(obstacle(vm).map_or_else(|| provisioning(&wanted.name), Fault::Waiting));
        }
        report(vm, machine);
        node::label_host(writer, &inputs.machine, &vm.status.host).await?;
        pass.provisioned();
        // Losing touch with vCenter says nothing against a machine that was running.
        let is_in_touch = vm.status.conditions.is_true(AVAILABLE);
        match obstacle(vm).filter(|_| is_in_touch && !is_unknown(vm)) {
            Some(why) => Err(Fault::Waiting(why)),
            None => Ok(Progress::Done),
        }
    }

    async fn finalize(
        &self,
        writer: &Writer,
        reader: &Reader,
        machine: &VSphereMachine,
    ) -> Result<Progress, Fault> {
        let Some(vm) = surviving_vm(reader, machine)? else {
            if !reader.is_orphaning() {
                node::remove_stray(&self.workloads, reader, machine).await?;
            }
            return Ok(Progress::Done);
        };
        if is_deleting(&vm.metadata) {
            // These are how a user gets a stuck deletion going.
            let cluster = reader
                .cluster()
                .and_then(|it| infrastructure(reader, &it))
                .ok();
            let edit = |vm: &mut VSphereVM| {
                wanted::set_power_off(&mut vm.spec.vm, &machine.spec.vm);
                if let Some(cluster) = &cluster {
                    vm.spec.vm.thumbprint = wanted::thumbprint(machine, cluster);
                }
            };
            wanted::update(writer, &vm, edit).await?;
        } else {
            writer.delete::<VSphereVM>(&vm.metadata).await?;
        }
        let deleting = Why::new(
            "Deleting",
            format!("waiting for VSphereVM {} to go", name(&vm.metadata)),
        );
        let obstacle = obstacle(&vm).filter(|_| is_deleting(&vm.metadata));
        Err(Fault::Waiting(obstacle.unwrap_or(deleting)))
    }
}

/// The owner reference still names a Machine that is gone.
fn surviving_vm(
    reader: &Reader,
    machine: &VSphereMachine,
) -> Result<Option<Arc<VSphereVM>>, Fault> {
    let candidates = match owner_name(&machine.metadata, &Machine::KIND) {
        Some(owner) => match wanted::vm_name(machine, owner) {
            Ok(name) => Vec::from_iter(reader.surviving::<VSphereVM>(&name)?),
            Err(_) => Vec::new(),
        },
        None => reader.all::<VSphereVM>()?,
    };
    Ok(candidates.into_iter().find(|vm| {
        vm.metadata.namespace == machine.metadata.namespace
            && (is_own(vm, machine) || is_restored(vm, machine))
    }))
}

fn provisioning(vm: &str) -> Fault {
    Fault::waiting(
        "Provisioning",
        format!("waiting for VSphereVM {vm} to be cloned and started"),
    )
}

fn is_unknown(vm: &VSphereVM) -> bool {
    vm.status
        .conditions
        .get("Ready")
        .is_some_and(|ready| ready.status == "Unknown")
}

/// What keeps the VM from being ready. Steps that pass by themselves are not worth a write.
fn obstacle(vm: &VSphereVM) -> Option<Why> {
    let ready = vm.status.conditions.get("Ready")?;
    (ready.status != "True" && !ROUTINE_REASONS.contains(&ready.reason.as_str()))
        .then(|| Why::new(ready.reason.clone(), &ready.message))
}

fn report(vm: &VSphereVM, machine: &mut VSphereMachine) {
    // A Node's provider id cannot change, and neither may the one that core matches it by.
    if machine.spec.provider_id.is_empty() {
        machine.spec.provider_id = provider_id(vm);
    }
    machine.status.network.clone_from(&vm.status.network);
    // A guest that is restarting reports none.
    if vm.status.addresses.is_empty() && !machine.status.addresses.is_empty() {
        return;
    }
    let address = |type_, address: &str| MachineAddress {
        type_,
        address: address.into(),
    };
    let external = vm
        .status
        .addresses
        .iter()
        .map(|ip| address(AddressType::ExternalIP, ip));
    let dns = address(AddressType::InternalDNS, name(&vm.metadata));
    machine.status.addresses = external.chain([dns]).collect();
}
