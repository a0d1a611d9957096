//! A compute cluster's host groups, VM groups and the rules between them.

use std::time::Duration;

use capstan_door::{Change, Fault};

use crate::faults::NOT_FOUND;
use crate::session::method;
use crate::xml::Element;
use crate::{Client, Entity, Outcome, Reference};

const EDIT_PATIENCE: Duration = Duration::from_secs(30);

pub struct Groups {
    cluster: String,
    configuration: Element,
}

impl Groups {
    pub fn hosts(&self, group: &str) -> Result<Vec<Reference>, Fault> {
        let group = self.group("ClusterHostGroup", "host group", group)?;
        Ok(Reference::list(group.all("host")))
    }

    /// Whether a rule keeps the VMs of one group on the hosts of the other.
    pub fn has_affinity_rule(&self, vm_group: &str, host_group: &str) -> bool {
        self.configuration.all("rule").any(|rule| {
            rule.at("vmGroupName").text == vm_group
                && rule.at("affineHostGroupName").text == host_group
        })
    }

    fn vms(&self, group: &str) -> Result<Vec<Reference>, Fault> {
        Ok(Reference::list(
            self.group("ClusterVmGroup", "VM group", group)?.all("vm"),
        ))
    }

    fn group(&self, kind: &str, noun: &str, name: &str) -> Result<&Element, Fault> {
        let mut groups = self.configuration.all("group");
        let found = groups.find(|group| group.type_name() == kind && group.at("name").text == name);
        let missing = || format!("compute cluster {} has no {noun} {name:?}", self.cluster);
        found.ok_or_else(|| Fault::rejected(NOT_FOUND, missing()))
    }
}

impl Client {
    pub async fn groups(&self, cluster: &Entity) -> Result<Groups, Fault> {
        let path = "configurationEx";
        let properties = self.session.required(&cluster.reference, &[path]).await?;
        Ok(Groups {
            cluster: cluster.path.clone(),
            configuration: properties.at(path).clone(),
        })
    }

    /// Adds a VM to a VM group unless it is there, and waits for the edit.
    pub async fn join_group(
        &self,
        cluster: &Entity,
        group: &str,
        vm: &Reference,
    ) -> Result<(), Fault> {
        let key = format!("group {} {group}", cluster.reference);
        let members = || async {
            let vms = self.groups(cluster).await?.vms(group)?;
            Ok(vms.into_iter().map(|vm| vm.id).collect())
        };
        if self.members.contains(&key, &vm.id, members).await? {
            return Ok(());
        }
        let _turn = self.group_turn.lock().await;
        // An edit that is still running would be undone by one made from the list before it.
        if let Some(task) = self.running_task(&cluster.reference).await? {
            self.wait(&task, EDIT_PATIENCE).await?;
        }
        let mut vms = self.groups(cluster).await?.vms(group)?;
        if vms.contains(vm) {
            return Ok(());
        }
        vms.push(vm.clone());
        let info = Element::typed("info", "ClusterVmGroup")
            .field("name", group)
            .children(vms.iter().map(|vm| vm.element("vm")));
        let edit = Element::new("groupSpec")
            .field("operation", "edit")
            .child(info);
        let operation = "ReconfigureComputeResource_Task";
        let call = method(operation, &cluster.reference)
            .child(Element::typed("spec", "ClusterConfigSpecEx").child(edit))
            .field("modify", true);
        let change = Change::update(operation, format!("VM group {group}"));
        let task = Reference::returned(&self.session.change(&change, None, &call).await?)?;
        match self.wait(&task, EDIT_PATIENCE).await? {
            Outcome::Succeeded => Ok(()),
            Outcome::Failed(fault) => Err(fault),
            Outcome::Running | Outcome::Forgotten => Err(Fault::transient(
                "TaskInProgress",
                format!("the edit of VM group {group} has not ended"),
            )),
        }
    }
}
