//! What can be set only once the VM exists: the metadata names its MAC addresses.

use std::sync::Arc;

use capstan_reconcile::Fault;
use capstan_vcenter::{Config, DeviceChange, Power, Vm};
use capstan_vsphere_api::{CloneSpec, VSphereVM};

use super::converge::Work;
use super::tasks::{CONFIGURING, Stop};
use super::{hardware, ipam, metadata};

impl Work<'_> {
    pub async fn configure(
        &self,
        object: &mut VSphereVM,
        mut vm: Arc<Vm>,
    ) -> Result<Arc<Vm>, Stop> {
        let is_off = vm.power == Power::Off;
        if hardware::needs_upgrade(&object.spec.vm, &vm.hardware_version)? && is_off {
            let task = self
                .client
                .upgrade(&vm, &object.spec.vm.hardware_version)
                .await?;
            vm = self.finish(object, &vm, task, CONFIGURING).await?;
        }
        let spec = &object.spec.vm;
        let mut config = Config::default();
        let missing = hardware::missing_pci(spec, &vm.devices)?;
        if is_off {
            config
                .devices
                .extend(missing.into_iter().map(DeviceChange::AddPci));
        }
        let network = ipam::with_addresses(&spec.network, &self.inputs.claims)?;
        let macs: Vec<_> = vm.devices.nics.iter().map(|nic| nic.mac.as_str()).collect();
        if macs.contains(&"") {
            let message = "vCenter has not given every network card a MAC address yet";
            return Err(Fault::transient("WaitingForMACAddress", message).into());
        }
        let text = metadata::render(&self.saved.proof.mark().name, &network, &macs);
        if !metadata::is_current(&vm, &text) {
            config.extra_config.extend(metadata::keys(&text));
        }
        if config == Config::default() {
            return Ok(vm);
        }
        // A new VM always needs its metadata, so the policy goes with that.
        if is_off && !spec.storage_policy_name.is_empty() {
            self.assign_policy(spec, &vm, &mut config).await?;
        }
        // A repeat of this request, after a lost reply, must not add the devices again.
        config.change_version = Some(vm.change_version.clone()).filter(|it| !it.is_empty());
        let task = self.client.reconfigure(&vm, &config).await?;
        self.finish(object, &vm, task, CONFIGURING).await
    }

    async fn assign_policy(
        &self,
        spec: &CloneSpec,
        vm: &Vm,
        config: &mut Config,
    ) -> Result<(), Fault> {
        let policy = self
            .client
            .storage_policy(&spec.storage_policy_name)
            .await?;
        let own = super::destroy::own_disks(vm).cloned();
        config
            .devices
            .extend(own.map(|disk| DeviceChange::AssignPolicy {
                disk,
                policy: policy.clone(),
            }));
        // The VM's own files keep the policy that encrypts them.
        config.storage_policy = spec.crypto_profile.is_empty().then_some(policy);
        Ok(())
    }
}
