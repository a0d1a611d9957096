//! Reading a VM, and the calls that change one. Those that start a task return it.

use std::collections::HashMap;
use std::sync::Arc;

use capstan_door::{Change, Fault};

use crate::faults::{NOT_FOUND, shortened};
use crate::paths::ambiguous;
use crate::session::method;
use crate::xml::Element;
use crate::{Client, CloneSpec, Config, Devices, Key, Reference};

const PROPERTIES: &[&str] = &[
    "config.annotation",
    "config.changeVersion",
    "config.extraConfig",
    "config.files.vmPathName",
    "config.hardware.device",
    "config.instanceUuid",
    "config.template",
    "config.uuid",
    "config.version",
    "guest.guestStateChangeSupported",
    "guest.net",
    "guest.toolsRunningStatus",
    "name",
    "runtime.connectionState",
    "runtime.host",
    "runtime.powerState",
];

/// These are large and hold secrets, so they are not kept.
const BOOTSTRAP_KEYS: &[&str] = &["guestinfo.userdata", "guestinfo.ignition.config.data"];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Power {
    On,
    Off,
    Suspended,
}

#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Vm {
    pub reference: Reference,
    pub name: String,
    /// Empty, like all the configuration, while the VM is being created or cannot be read.
    pub bios_uuid: String,
    pub instance_uuid: String,
    pub annotation: String,
    pub change_version: String,
    /// Such as `vmx-19`.
    pub hardware_version: String,
    pub is_template: bool,
    /// Such as `[datastore] vm/vm.vmx`.
    pub file: String,
    /// Without the bootstrap data.
    pub extra_config: HashMap<String, String>,
    pub devices: Devices,
    pub power: Power,
    /// `connected`, `disconnected`, `orphaned`, `inaccessible` or `invalid`.
    pub connection: String,
    pub host: String,
    pub guest_nics: Vec<GuestNic>,
    /// Whether VMware Tools is running and takes a request to shut down.
    pub can_shut_down: bool,
}

#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct GuestNic {
    pub mac: String,
    pub network: String,
    pub connected: bool,
    pub addresses: Vec<String>,
}

impl Vm {
    fn read(reference: &Reference, properties: &Element, host: String) -> Self {
        let options = properties.at("config.extraConfig").children.iter();
        let extra_config = options
            .map(|option| (option.string("key"), option.string("value")))
            .filter(|(key, _)| !BOOTSTRAP_KEYS.contains(&key.as_str()));
        let guest_nic = |nic: &Element| GuestNic {
            mac: nic.string("macAddress"),
            network: nic.string("network"),
            connected: nic.flag("connected"),
            addresses: nic.all("ipAddress").map(|ip| ip.text.clone()).collect(),
        };
        Self {
            reference: reference.clone(),
            name: properties.string("name"),
            bios_uuid: properties.string("config.uuid"),
            instance_uuid: properties.string("config.instanceUuid"),
            annotation: properties.string("config.annotation"),
            change_version: properties.string("config.changeVersion"),
            hardware_version: properties.string("config.version"),
            is_template: properties.flag("config.template"),
            file: properties.string("config.files.vmPathName"),
            extra_config: extra_config.collect(),
            devices: Devices::read(&properties.at("config.hardware.device").children),
            power: match properties.at("runtime.powerState").text.as_str() {
                "poweredOn" => Power::On,
                "suspended" => Power::Suspended,
                _ => Power::Off,
            },
            connection: properties.string("runtime.connectionState"),
            host,
            guest_nics: properties
                .at("guest.net")
                .children
                .iter()
                .map(guest_nic)
                .collect(),
            can_shut_down: properties.flag("guest.guestStateChangeSupported")
                && properties.at("guest.toolsRunningStatus").text == "guestToolsRunning",
        }
    }

    fn target(&self) -> String {
        format!("VM {}", self.name)
    }
}

impl Client {
    /// Served from memory if the VM is followed and has not changed. `None` if it is gone.
    pub async fn vm(&self, reference: &Reference) -> Result<Option<Arc<Vm>>, Fault> {
        match self.view.recall(reference) {
            Some(vm) => Ok(Some(vm)),
            None => self.fresh_vm(reference).await,
        }
    }

    /// Always asks vCenter.
    pub async fn fresh_vm(&self, reference: &Reference) -> Result<Option<Arc<Vm>>, Fault> {
        let stamp = self.view.stamp();
        let Some(properties) = self.session.properties(reference, PROPERTIES).await? else {
            return Ok(None);
        };
        let host = match Reference::read(properties.at("runtime.host")) {
            Some(host) => self.host_name(&host).await?,
            None => String::new(),
        };
        let vm = Arc::new(Vm::read(reference, &properties, host));
        self.view.keep(&vm, stamp);
        Ok(Some(vm))
    }

    async fn host_name(&self, host: &Reference) -> Result<String, Fault> {
        let read = async {
            let properties = self.session.properties(host, &["name"]).await?;
            Ok(properties.unwrap_or_default().string("name"))
        };
        Ok(self.host_names.get(&host.id, None, read).await?.to_string())
    }

    /// Takes a name, a path of names or an id. An empty name finds the current snapshot, if any.
    pub async fn snapshot(&self, vm: &Vm, name: &str) -> Result<Option<Reference>, Fault> {
        let properties = self.session.required(&vm.reference, &["snapshot"]).await?;
        let info = properties.at("snapshot");
        if name.is_empty() {
            return Ok(Reference::read(info.at("currentSnapshot")));
        }
        let mut pending: Vec<_> = info
            .all("rootSnapshotList")
            .map(|n| (String::new(), n))
            .collect();
        let mut found = Vec::new();
        while let Some((parent, node)) = pending.pop() {
            let path = parent + &node.at("name").text;
            pending.extend(
                node.all("childSnapshotList")
                    .map(|n| (format!("{path}/"), n)),
            );
            if [&path, &node.at("name").text, &node.at("snapshot").text].contains(&&name.into()) {
                found.extend(Reference::read(node.at("snapshot")).map(|id| (path, id)));
            }
        }
        if found.len() > 1 {
            let choices = found
                .iter()
                .map(|(path, found)| format!("{path} ({})", found.id));
            return Err(ambiguous(
                &format!("snapshot {name:?} has"),
                choices.collect(),
            ));
        }
        let message = format!("template {} has no snapshot {name:?}", vm.name);
        let (_, snapshot) = found
            .pop()
            .ok_or_else(|| Fault::rejected(NOT_FOUND, message))?;
        Ok(Some(snapshot))
    }

    /// `label` marks the task, so that [`Self::creations`] can find it again.
    pub async fn clone_vm(
        &self,
        template: &Vm,
        name: &str,
        spec: &CloneSpec<'_>,
        label: &str,
    ) -> Result<Reference, Fault> {
        let call = method("CloneVM_Task", &template.reference)
            .child(spec.placement.folder.element("folder"))
            .field("name", name)
            .child(spec.spec());
        let change = Change::create("CloneVM_Task", format!("VM {name}"));
        Reference::returned(&self.session.change(&change, Some(label), &call).await?)
    }

    pub async fn reconfigure(&self, vm: &Vm, config: &Config) -> Result<Reference, Fault> {
        let change = Change::update("ReconfigVM_Task", vm.target());
        Reference::returned(&self.alter(vm, change, Some(config.spec("spec"))).await?)
    }

    pub async fn upgrade(&self, vm: &Vm, version: &str) -> Result<Reference, Fault> {
        let change = Change::update("UpgradeVM_Task", vm.target());
        let version = Element::new("version").text(version);
        Reference::returned(&self.alter(vm, change, Some(version)).await?)
    }

    pub async fn power_on(&self, vm: &Vm) -> Result<Reference, Fault> {
        let change = Change::update("PowerOnVM_Task", vm.target());
        Reference::returned(&self.alter(vm, change, None).await?)
    }

    pub async fn power_off(&self, vm: &Vm) -> Result<Reference, Fault> {
        let change = Change::update("PowerOffVM_Task", vm.target());
        Reference::returned(&self.alter(vm, change, None).await?)
    }

    /// Asks the guest to shut down, and does not wait for it.
    pub async fn shut_down(&self, vm: &Vm) -> Result<(), Fault> {
        let change = Change::update("ShutdownGuest", vm.target());
        self.alter(vm, change, None).await.map(drop)
    }

    /// Deletes the VM with every disk that is attached to it.
    pub async fn destroy(&self, vm: &Vm) -> Result<Reference, Fault> {
        let change = Change::delete("Destroy_Task", vm.target());
        Reference::returned(&self.alter(vm, change, None).await?)
    }

    async fn alter(
        &self,
        vm: &Vm,
        change: Change,
        argument: Option<Element>,
    ) -> Result<Element, Fault> {
        let call = method(change.operation, &vm.reference).children(argument);
        self.view.invalidate(&vm.reference);
        self.session.change(&change, None, &call).await
    }

    /// Has a key provider make a new encryption key.
    pub async fn generate_key(&self, provider: &str) -> Result<Key, Fault> {
        let call = method("GenerateKey", &self.session.service("cryptoManager").await?)
            .child(Element::new("keyProvider").field("id", provider));
        let change = Change::create("GenerateKey", format!("a key at provider {provider}"));
        let reply = self.session.change(&change, None, &call).await?;
        if !reply.flag("returnval/success") {
            let reason = shortened(&reply.at("returnval/reason").text);
            let message = format!("key provider {provider:?} made no key: {reason}");
            return Err(Fault::rejected("KeyNotGenerated", message));
        }
        Ok(Key(reply.at("returnval/keyId").clone()))
    }
}
