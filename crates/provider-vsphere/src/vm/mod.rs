//! VSphereVM: one virtual machine, from its clone to its destruction.

mod configure;
mod converge;
mod create;
mod destroy;
mod find;
mod hardware;
mod ipam;
mod metadata;
mod status;
mod tasks;

use std::collections::BTreeSet;

use capstan_api::Watched;
use capstan_contract::names::CLUSTER_NAME_LABEL;
use capstan_contract::{Cluster, Machine, owner_name};
use capstan_reconcile::{
    Access, Declaration, Fault, Held, Infrastructure, Pass, Progress, Reader, Role, Saved,
    SecretData, Writer,
};
use capstan_vcenter::Login;
use capstan_vsphere_api::{
    IdentityReference, PowerOffMode, VSphereCluster, VSphereDeploymentZone, VSphereFailureDomain,
    VSphereMachine, VSphereVM,
};
use serde::{Deserialize, Serialize};

use crate::cluster::module_of;
use crate::connection::{Connection, Keyring, Vcenter, holds_credentials};
use crate::machine::failure_domain;
use crate::objects::{OWNING, infrastructure, label};

pub use destroy::Teardown;
pub use hardware::{cpus, memory_mib};
pub use tasks::ROUTINE_REASONS;

/// Upstream's condition, and its v1beta1 name.
pub const PROVISIONED: (&str, &str) = ("VirtualMachineProvisioned", "VMProvisioned");
const FINALIZER: &str = "vspherevm.infrastructure.cluster.x-k8s.io";

pub struct Vms {
    keyring: Keyring,
    anti_affinity: bool,
}

/// The VM has the object's name, and the record's token as its instance UUID.
#[derive(Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Record {
    #[serde(flatten)]
    connection: Connection,
    #[serde(skip_serializing_if = "String::is_empty")]
    datacenter: String,
    #[serde(skip_serializing_if = "String::is_empty")]
    folder: String,
    /// Set once the VM is known to have existed.
    #[serde(rename = "biosUUID", skip_serializing_if = "String::is_empty")]
    bios_uuid: String,
    /// The object's first UID, which the Go provider makes the instance UUID.
    #[serde(rename = "instanceUUID")]
    uid: String,
    /// Where the VM was last seen.
    #[serde(skip_serializing_if = "String::is_empty")]
    vm_ref: String,
    power_off_mode: PowerOffMode,
    /// In seconds.
    #[serde(skip_serializing_if = "Option::is_none")]
    guest_timeout: Option<i32>,
    #[serde(skip_serializing_if = "String::is_empty")]
    module: String,
    /// IPAddressClaims.
    #[serde(skip_serializing_if = "BTreeSet::is_empty")]
    claims: BTreeSet<String>,
}

#[derive(Default, Serialize)]
pub struct Inputs {
    identity: Option<IdentityReference>,
    /// Read only until the VM exists.
    bootstrap: Option<SecretData>,
    claims: Vec<ipam::Claim>,
    module: Option<String>,
    /// A compute cluster, and the VM group in it.
    group: Option<(String, String)>,
}

impl Record {
    fn of(vm: &VSphereVM, identity: Option<IdentityReference>) -> Self {
        let spec = &vm.spec.vm;
        let mut record = Self {
            connection: Connection {
                server: spec.server.clone(),
                thumbprint: String::new(),
                identity,
            },
            datacenter: spec.datacenter.clone(),
            folder: spec.folder.clone(),
            bios_uuid: vm.spec.bios_uuid.clone(),
            uid: vm.metadata.uid.clone().unwrap_or_default(),
            vm_ref: vm.status.vm_ref.clone(),
            module: vm.status.module_uuid.clone(),
            claims: ipam::claim_names(vm).collect(),
            ..Self::default()
        };
        record.take_settings(vm);
        record
    }

    /// What a user may change to get a deletion going.
    fn take_settings(&mut self, vm: &VSphereVM) {
        let spec = &vm.spec.vm;
        self.connection.thumbprint.clone_from(&spec.thumbprint);
        self.power_off_mode = spec.power_off_mode.unwrap_or_default();
        self.guest_timeout = spec.guest_soft_power_off_timeout_seconds;
    }
}

impl Vms {
    pub fn new(keyring: Keyring, anti_affinity: bool) -> Self {
        Self {
            keyring,
            anti_affinity,
        }
    }

    /// Adds what the VM's cluster and machine say about it. A VSphereVM may have neither.
    fn read_owners(
        &self,
        reader: &Reader,
        vm: &VSphereVM,
        inputs: &mut Inputs,
    ) -> Result<(), Fault> {
        let own_machine = owner_name(&vm.metadata, &VSphereMachine::KIND);
        let own_machine = own_machine
            .map(|name| reader.require::<VSphereMachine>(name))
            .transpose()?;
        if label(&vm.metadata, CLUSTER_NAME_LABEL).is_some() {
            let cluster = reader.cluster()?;
            let own_cluster = infrastructure(reader, &cluster)?;
            inputs.identity.clone_from(&own_cluster.spec.identity_ref);
            if let Some(machine) = own_machine.as_ref().filter(|_| self.anti_affinity) {
                inputs.module = module_of(&cluster, &own_cluster, &machine.metadata);
            }
        }
        let machine = own_machine
            .as_ref()
            .and_then(|own| owner_name(&own.metadata, &Machine::KIND));
        let Some(machine) = machine else {
            return Ok(());
        };
        let placed = reader
            .require::<Machine>(machine)
            .and_then(|it| failure_domain(reader, &it));
        // A VM that has been placed does not depend on its zone's objects any more.
        let placed = if vm.status.ready == Some(true) {
            placed.unwrap_or_default()
        } else {
            placed?
        };
        inputs.group = placed.and_then(|(_, domain)| {
            let topology = &domain.spec.topology;
            Some((
                topology.compute_cluster.clone(),
                topology.hosts.as_ref()?.vm_group_name.clone(),
            ))
        });
        Ok(())
    }
}

impl Infrastructure for Vms {
    type Object = VSphereVM;
    type Inputs = Inputs;
    type Cloud = Vcenter;
    type Record = Record;

    fn declare(&self) -> Declaration {
        holds_credentials(Declaration::new::<VSphereVM>(Role::Part))
            .finalizer(FINALIZER)
            .progress_condition(PROVISIONED.0, Some(PROVISIONED.1))
            .needs::<VSphereCluster>()
            .uses::<VSphereMachine>()
            .uses::<Machine>()
            .uses::<VSphereDeploymentZone>()
            .uses::<VSphereFailureDomain>()
            .uses::<ipam::IpAddress>()
            .writes::<ipam::IpAddressClaim>(&["create"])
            .writes::<ipam::IpAddressClaim>(OWNING)
    }

    async fn inputs(&self, reader: &Reader, vm: &VSphereVM) -> Result<Inputs, Fault> {
        let mut inputs = Inputs::default();
        self.read_owners(reader, vm, &mut inputs)?;
        inputs.claims = ipam::read(reader, vm)?;
        if let Some(secret) = vm
            .spec
            .bootstrap_ref
            .as_ref()
            .filter(|_| vm.spec.bios_uuid.is_empty())
        {
            inputs.bootstrap = reader.secret(&secret.name).await?;
        }
        Ok(inputs)
    }

    fn record(
        &self,
        vm: &VSphereVM,
        inputs: &Inputs,
        previous: Option<&Record>,
    ) -> Result<Record, Fault> {
        let mut record = Record::of(vm, inputs.identity.clone());
        if let Some(previous) = previous {
            record.claims.extend(previous.claims.iter().cloned());
            record.uid.clone_from(&previous.uid);
            record.module.clone_from(&previous.module);
            // A move drops the status.
            if record.vm_ref.is_empty() {
                record.vm_ref.clone_from(&previous.vm_ref);
            }
        }
        if let Some(module) = &inputs.module {
            record.module.clone_from(module);
        }
        Ok(record)
    }

    fn amend(&self, reader: &Reader, vm: &VSphereVM, record: &mut Record) {
        record.take_settings(vm);
        if let Ok(cluster) = reader.cluster().and_then(|it| infrastructure(reader, &it)) {
            record
                .connection
                .identity
                .clone_from(&cluster.spec.identity_ref);
        }
    }

    async fn recover(&self, reader: &Reader, vm: &VSphereVM) -> Result<Record, Fault> {
        let Some(name) = label(&vm.metadata, CLUSTER_NAME_LABEL) else {
            return Ok(Record::of(vm, None));
        };
        let referred = reader
            .surviving::<Cluster>(name)?
            .and_then(|it| it.infrastructure.clone());
        let own_cluster = match referred {
            Some(to) => reader.surviving::<VSphereCluster>(&to.name)?,
            None => reader.in_cluster::<VSphereCluster>(name)?.pop(),
        };
        // Other credentials might not see the VM, which would then pass for deleted.
        let own_cluster = own_cluster.ok_or_else(|| {
            let message = format!(
                "this VM has no record, and the VSphereCluster of {name} that named its \
                 credentials is gone; create that again, or annotate this object with \
                 capstan.dev/orphan=true and remove the VM by hand"
            );
            Fault::waiting("CredentialsUnavailable", message)
        })?;
        Ok(Record::of(vm, own_cluster.spec.identity_ref.clone()))
    }

    async fn credentials(&self, access: &Access<'_>, record: &Record) -> Result<Login, Fault> {
        self.keyring.login(access, &record.connection).await
    }

    fn holds(record: &Record) -> Vec<Held> {
        record.connection.holds()
    }

    fn claims(vm: &VSphereVM) -> Vec<String> {
        let uid = vm.metadata.uid.as_deref().unwrap_or_default();
        let uuids = [uid, &vm.spec.bios_uuid]
            .into_iter()
            .filter(|uuid| !uuid.is_empty());
        uuids.map(find::claim).collect()
    }

    async fn converge(
        &self,
        pass: &Pass,
        vcenter: &Vcenter,
        saved: &Saved<Record>,
        object: &mut VSphereVM,
        inputs: &Inputs,
    ) -> Result<Progress, Fault> {
        let work = converge::Work {
            pass,
            client: &vcenter.client,
            saved,
            inputs,
        };
        tasks::progress(work.run(object).await)
    }

    async fn destroy(
        &self,
        writer: &Writer,
        vcenter: &Vcenter,
        saved: &Saved<Record>,
    ) -> Result<Progress, Fault> {
        tasks::progress(destroy::run(writer, vcenter, saved).await)
    }
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, from_str, json};

    use super::*;

    #[test]
    fn a_stored_record_opens_with_every_field() {
        let sample = include_str!("../../samples/vm-record-1.json");
        let record: Record = from_str(sample).unwrap();
        assert_eq!(json!(record), from_str::<Value>(sample).unwrap());
    }
}
