//! Making the VM: by cloning a template, or by deploying a content library item.

use std::collections::BTreeMap;
use std::sync::Arc;

use base64::prelude::{BASE64_STANDARD, Engine};
use capstan_reconcile::{Fault, SecretData};
use capstan_vcenter::{Config, Devices, Entity, Placement, Sought, Vm};
use capstan_vsphere_api::{CloneSpec, FULL_CLONE, LINKED_CLONE, NetworkDevice, VSphereVM};

use super::converge::Work;
use super::find::{MARK_KEY, mark_text, note};
use super::hardware;
use super::tasks::{CLONING, Stop};

impl Work<'_> {
    pub async fn create(&self, object: &mut VSphereVM) -> Result<Arc<Vm>, Stop> {
        require_addressing(&object.spec.vm)?;
        let extra_config = self.extra_config(object)?;
        let (client, spec, mark) = (self.client, &object.spec.vm, self.saved.proof.mark());
        let datacenter = client.datacenter(&spec.datacenter).await?;
        let placement = self.placement(&datacenter, spec).await?;
        let Some(template) = self.template(&datacenter, spec.template.trim()).await? else {
            return Ok(self.deploy(&datacenter, spec, &placement).await?);
        };
        let snapshot = match wants_link(spec) {
            true => client.snapshot(&template, &spec.snapshot).await?,
            false => None,
        };
        let mut config = self
            .config(&datacenter, spec, &template.devices, snapshot.is_none())
            .await?;
        config.extra_config = extra_config;
        let clone = capstan_vcenter::CloneSpec {
            placement: &placement,
            disks: &template.devices.disks,
            snapshot: snapshot.as_ref(),
            config: &config,
        };
        let task = client
            .clone_vm(&template, &mark.name, &clone, &mark.token)
            .await?;
        let status = &mut object.status;
        status.clone_mode = if snapshot.is_some() {
            LINKED_CLONE
        } else {
            FULL_CLONE
        }
        .into();
        status.snapshot = snapshot.map(|snapshot| snapshot.id).unwrap_or_default();
        self.follower()
            .finish(task, &mut status.task_ref, CLONING)
            .await?;
        let made = client.by_instance_uuid(&mark.token).await?.pop();
        let made = made
            .ok_or_else(|| Fault::transient("NotFound", "vCenter does not list the clone yet"))?;
        Ok(self.read(&made).await?)
    }

    async fn deploy(
        &self,
        datacenter: &Entity,
        spec: &CloneSpec,
        placement: &Placement,
    ) -> Result<Arc<Vm>, Fault> {
        let item = match self.client.library_item(spec.template.trim()).await {
            // Few users are allowed to search libraries, and most have just misspelt a template.
            Err(Fault::Rejected(why)) if why.reason == "NoPermission" => None,
            item => item?,
        };
        let item = item.ok_or_else(|| {
            let message = format!(
                "template {:?} is neither in {} nor in a content library, or the user may not see it",
                spec.template, datacenter.path
            );
            Fault::rejected("NotFound", message)
        })?;
        let mark = self.saved.proof.mark();
        // The call lasts as long as the copy does.
        self.pass.release_worker();
        let made = self
            .client
            .deploy(&item, &mark.name, placement, &note(mark))
            .await?;
        self.read(&made).await
    }

    /// Gives a deployed item all that a clone gets as it is made.
    pub async fn complete_deployed(
        &self,
        object: &mut VSphereVM,
        vm: &Vm,
    ) -> Result<Arc<Vm>, Stop> {
        let extra_config = self.extra_config(object)?;
        let datacenter = self.client.datacenter(&object.spec.vm.datacenter).await?;
        let mut config = self
            .config(&datacenter, &object.spec.vm, &vm.devices, true)
            .await?;
        config.extra_config = extra_config;
        config.change_version = Some(vm.change_version.clone());
        object.status.clone_mode = FULL_CLONE.into();
        let task = self.client.reconfigure(vm, &config).await?;
        self.finish(object, vm, task, CLONING).await
    }

    async fn template(&self, datacenter: &Entity, name: &str) -> Result<Option<Arc<Vm>>, Fault> {
        let mut found = None;
        if uuid::Uuid::try_parse(name).is_ok() {
            found = self.client.by_instance_uuid(name).await?.pop();
        }
        if found.is_none() {
            let named = self.client.try_find(datacenter, Sought::Vm, name).await?;
            found = named.map(|template| template.reference);
        }
        let Some(found) = found else { return Ok(None) };
        let replaced = || {
            Fault::transient(
                "NotFound",
                format!("template {name:?} has just been removed"),
            )
        };
        self.client.vm(&found).await?.ok_or_else(replaced).map(Some)
    }

    async fn placement(&self, datacenter: &Entity, spec: &CloneSpec) -> Result<Placement, Fault> {
        let client = self.client;
        let folder = client
            .find(datacenter, Sought::Folder, &spec.folder)
            .await?
            .reference;
        let pool = client
            .find(datacenter, Sought::ResourcePool, &spec.resource_pool)
            .await?
            .reference;
        let (named, policy) = (&spec.datastore, &spec.storage_policy_name);
        let mut datastores = match named.is_empty() && !policy.is_empty() {
            true => client.datastores(&client.owner(&pool).await?).await?,
            false => vec![
                client
                    .find(datacenter, Sought::Datastore, named)
                    .await?
                    .reference,
            ],
        };
        // With no candidates, vCenter would search every datastore.
        if !policy.is_empty() && !datastores.is_empty() {
            datastores = client
                .compatible(&client.storage_policy(policy).await?, datastores)
                .await?;
        }
        let datastore = datastores.into_iter().next().ok_or_else(|| {
            let message = match named.as_str() {
                "" => {
                    format!("no datastore of the resource pool satisfies storage policy {policy:?}")
                }
                named => format!("datastore {named:?} does not satisfy storage policy {policy:?}"),
            };
            Fault::rejected("NoCompatibleDatastore", message)
        })?;
        Ok(Placement {
            folder,
            pool,
            datastore,
        })
    }

    async fn config(
        &self,
        datacenter: &Entity,
        spec: &CloneSpec,
        source: &Devices,
        can_grow: bool,
    ) -> Result<Config, Fault> {
        let mut networks = Vec::new();
        for device in &spec.network.devices {
            networks.push(
                self.client
                    .network(datacenter, &device.configuration.network_name)
                    .await?,
            );
        }
        let mut config = hardware::config(spec, source, networks, can_grow)?;
        config.instance_uuid = Some(self.saved.proof.mark().token.clone());
        if !spec.crypto_profile.is_empty() {
            config.storage_policy = Some(self.client.storage_policy(&spec.crypto_profile).await?);
        }
        if !spec.crypto_key_id.is_empty() {
            config.encrypt_with = Some(self.client.generate_key(&spec.crypto_key_id).await?);
        }
        Ok(config)
    }

    fn extra_config(&self, object: &VSphereVM) -> Result<BTreeMap<String, String>, Fault> {
        let mut keys = BTreeMap::new();
        if let Some(reference) = &object.spec.bootstrap_ref {
            let secret = self.inputs.bootstrap.as_ref().ok_or_else(|| {
                let message = format!("the bootstrap Secret {} does not exist", reference.name);
                Fault::waiting("WaitingForBootstrapData", message)
            })?;
            let key = bootstrap_key(secret)?;
            keys.insert(key.to_owned(), encode_once(secret.require("value")?));
            keys.insert(format!("{key}.encoding"), "base64".into());
        }
        keys.extend(object.spec.vm.custom_vmx_keys.clone());
        keys.insert(MARK_KEY.into(), mark_text(self.saved.proof.mark()));
        keys.insert(hardware::CARDS_KEY.into(), hardware::cards(&object.spec.vm));
        Ok(keys)
    }
}

pub fn wants_link(spec: &CloneSpec) -> bool {
    spec.clone_mode.is_empty() || spec.clone_mode == LINKED_CLONE
}

/// Tools outside Cluster API fill in `ipAddrs` on a machine that has no other source of addresses.
fn require_addressing(spec: &CloneSpec) -> Result<(), Fault> {
    let lacks_address = |device: &NetworkDevice| {
        let settings = &device.configuration;
        ![device.skip_ip_allocation, settings.dhcp4, settings.dhcp6].contains(&Some(true))
            && device.ip_addrs.is_empty()
            && settings.addresses_from_pools.is_empty()
    };
    match spec.network.devices.iter().position(lacks_address) {
        None => Ok(()),
        Some(index) => Err(Fault::waiting(
            "WaitingForStaticIPAllocation",
            format!(
                "network.devices[{index}] has no address; set dhcp4, dhcp6, ipAddrs, \
                 addressesFromPools or skipIPAllocation"
            ),
        )),
    }
}

fn bootstrap_key(secret: &SecretData) -> Result<&'static str, Fault> {
    let format = secret.get("format").unwrap_or_default().trim_ascii();
    match format.to_ascii_lowercase().as_slice() {
        b"" | b"cloud-config" => Ok("guestinfo.userdata"),
        b"ignition" => Ok("guestinfo.ignition.config.data"),
        _ => Err(Fault::rejected(
            "InvalidSecret",
            format!(
                "the format in Secret {} must be cloud-config or ignition",
                secret.name()
            ),
        )),
    }
}

/// Some bootstrap providers store their data encoded already, and the guest decodes only once.
fn encode_once(data: &[u8]) -> String {
    let unwrapped: Vec<u8> = data
        .iter()
        .copied()
        .filter(|byte| !b"\r\n".contains(byte))
        .collect();
    match BASE64_STANDARD.decode(unwrapped) {
        Ok(decoded) if !decoded.is_empty() => encode_once(&decoded),
        _ => BASE64_STANDARD.encode(data),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn bootstrap_data_is_encoded_exactly_once() {
        let once = BASE64_STANDARD.encode("#cloud-config\n");
        for stored in [
            "#cloud-config\n".into(),
            format!("{once}\n"),
            BASE64_STANDARD.encode(&once),
        ] {
            assert_eq!(encode_once(stored.as_bytes()), once);
        }
    }
}
