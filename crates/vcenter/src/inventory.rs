//! Finding things in the inventory.

use std::time::Instant;

use capstan_door::Fault;

use crate::faults::{self, NOT_FOUND};
use crate::paths::{Node, Tree};
use crate::properties::{Object, property_spec};
use crate::session::method;
use crate::{Client, Entity, Reference, Sought};

const CONTAINERS: &[&str] = &[
    "ComputeResource",
    "Datacenter",
    "Datastore",
    "Folder",
    "Network",
    "ResourcePool",
];
const VMS: &[&str] = &["Datacenter", "Folder", "VirtualMachine"];

impl Client {
    /// An empty name finds the only datacenter.
    pub async fn datacenter(&self, name: &str) -> Result<Entity, Fault> {
        self.resolve("", Sought::Datacenter, name).await
    }

    /// Takes a name, a relative or absolute path, a pattern or a reference. An empty name finds the
    /// default: the VM folder, or the only object of its kind.
    pub async fn find(
        &self,
        datacenter: &Entity,
        sought: Sought,
        name: &str,
    ) -> Result<Entity, Fault> {
        self.resolve(&datacenter.path, sought, name).await
    }

    /// As [`Self::find`], with `None` where nothing matches.
    pub async fn try_find(
        &self,
        datacenter: &Entity,
        sought: Sought,
        name: &str,
    ) -> Result<Option<Entity>, Fault> {
        faults::unless(NOT_FOUND, self.find(datacenter, sought, name).await)
    }

    /// A remembered listing may give an answer, but only a fresh one may give an error.
    async fn resolve(&self, base: &str, sought: Sought, name: &str) -> Result<Entity, Fault> {
        let (key, kinds) = match sought {
            Sought::Vm => ("vms", VMS),
            _ => ("containers", CONTAINERS),
        };
        let asked = Instant::now();
        let tree = self.trees.get(key, None, self.list(kinds)).await?;
        if let Ok(found) = tree.find(base, sought, name) {
            return Ok(found);
        }
        let tree = self.trees.get(key, Some(asked), self.list(kinds)).await?;
        tree.find(base, sought, name)
            .or_else(|fault| tree.find(base, sought, name.trim()).or(Err(fault)))
    }

    async fn list(&self, kinds: &[&str]) -> Result<Tree, Fault> {
        let wanted = property_spec("ManagedEntity", &["name", "parent"]);
        let root = self.session.service("rootFolder").await?;
        let objects = self.session.survey(kinds, &wanted).await?;
        let node = |object: Object| {
            let name = object.properties.string("name");
            let parent = Reference::read(object.properties.at("parent"));
            (object.reference, Node { name, parent })
        };
        let below_root = objects
            .into_iter()
            .filter(|object| object.reference != root);
        Ok(Tree::new(&below_root.map(node).collect()))
    }

    /// The VMs anywhere in this vCenter that have a BIOS UUID. Copies of a VM can share one.
    pub async fn by_bios_uuid(&self, uuid: &str) -> Result<Vec<Reference>, Fault> {
        self.by_uuid(uuid, false).await
    }

    pub async fn by_instance_uuid(&self, uuid: &str) -> Result<Vec<Reference>, Fault> {
        self.by_uuid(uuid, true).await
    }

    async fn by_uuid(&self, uuid: &str, is_instance: bool) -> Result<Vec<Reference>, Fault> {
        let call = method("FindAllByUuid", &self.session.service("searchIndex").await?)
            .field("uuid", uuid.to_lowercase())
            .field("vmSearch", true)
            .field("instanceUuid", is_instance);
        let reply = self.session.read("FindAllByUuid", &call).await?;
        Ok(Reference::list(reply.all("returnval")))
    }

    /// The object of exactly that name in a folder, read live.
    pub async fn child(&self, folder: &Reference, name: &str) -> Result<Option<Reference>, Fault> {
        let call = method("FindChild", &self.session.service("searchIndex").await?)
            .child(folder.element("entity"))
            .field("name", name);
        let reply = self.session.read("FindChild", &call).await?;
        Ok(Reference::read(reply.at("returnval")))
    }

    /// The compute cluster or standalone host that a resource pool belongs to.
    pub async fn owner(&self, pool: &Reference) -> Result<Reference, Fault> {
        let properties = self.session.required(pool, &["owner"]).await?;
        Reference::read(properties.at("owner"))
            .ok_or_else(|| faults::bad_reply("RetrievePropertiesEx", "a pool has no owner"))
    }
}
