//! The steps from nothing to a running VM. Each works from what it observes.

use std::sync::Arc;
use std::time::Duration;

use capstan_reconcile::{Fault, Pass, Saved, Why};
use capstan_vcenter::{Client, Power, Reference, Sought, Vm};
use capstan_vsphere_api::VSphereVM;

use super::find::{Found, find, is_raw, require_reachable};
use super::tasks::{CLONING, CONFIGURING, Follower, POWERING_ON, Stop};
use super::{Inputs, Record, ipam, status};
use crate::connection::{VERIFIED, unverified};
use crate::objects::caveat;

/// A VM that is being made has no configuration yet, and no task that we are sure to see.
pub const UNREADABLE_POLL: Duration = Duration::from_secs(10);

pub struct Work<'a> {
    pub pass: &'a Pass,
    pub client: &'a Client,
    pub saved: &'a Saved<Record>,
    pub inputs: &'a Inputs,
}

impl Work<'_> {
    pub fn follower(&self) -> Follower<'_> {
        Follower::new(self.client, self.saved.proof.mark(), self.pass.waker())
    }

    pub async fn run(&self, object: &mut VSphereVM) -> Result<(), Stop> {
        let problem = unverified(&self.client.about().await?);
        caveat(self.pass, &object.status.conditions, VERIFIED, problem);
        ipam::claim(self.pass, object, &self.inputs.claims).await?;
        let knew_task = !object.status.task_ref.is_empty();
        let stage = if object.spec.bios_uuid.is_empty() {
            CLONING
        } else {
            CONFIGURING
        };
        self.follower()
            .resume(&mut object.status.task_ref, stage)
            .await?;

        let vm = self.obtain(object, knew_task).await?;
        // From here on its absence means that somebody removed it.
        if object.spec.bios_uuid.is_empty() {
            object.spec.bios_uuid.clone_from(&vm.bios_uuid);
        }
        object.status.vm_ref = vm.reference.to_string();
        let started = self.start(object, vm.clone()).await;
        // Not earlier, or our own changes would wake us. The watch reports what it finds at first.
        self.follower().follow(&vm.reference);
        let vm = started?;
        status::report(self.pass, object, &vm)
    }

    async fn obtain(&self, object: &mut VSphereVM, knew_task: bool) -> Result<Arc<Vm>, Stop> {
        let is_unmade = object.spec.bios_uuid.is_empty();
        let may_be_cloning = is_unmade && !self.saved.is_first && !knew_task;
        // Tasks come before the search: a clone that ends between the two is then found.
        if may_be_cloning {
            let token = &self.saved.proof.mark().token;
            let mut creations = self.client.creations().await?.into_iter();
            if let Some(own) =
                creations.find(|it| it.label.as_ref().is_some_and(|l| l.starts_with(token)))
            {
                self.follower()
                    .finish(own.task, &mut object.status.task_ref, CLONING)
                    .await?;
            }
        }
        let vm = match find(self.client, self.saved).await? {
            Found::Ours(vm) if may_be_cloning => self.when_idle(object, &vm).await?,
            Found::Ours(vm) => vm,
            Found::Unreadable(vm) => return Err(unreadable(&self.follower(), &vm)),
            Found::Foreign(_, why) => return Err(Fault::Rejected(why).into()),
            Found::Nothing if is_unmade => self.create(object).await?,
            Found::Nothing => {
                let message = format!(
                    "no VM has the BIOS UUID {}; it was removed, or the user may not see it. It \
                     is not cloned again: delete the Machine to replace it",
                    object.spec.bios_uuid
                );
                return Err(Fault::rejected("NotFoundByBIOSUUID", message).into());
            }
        };
        match is_raw(&vm) {
            true => self.complete_deployed(object, &vm).await,
            false => Ok(vm),
        }
    }

    /// A clone shows in the inventory before it ends, and takes its VM away again if it fails.
    async fn when_idle(&self, object: &mut VSphereVM, vm: &Arc<Vm>) -> Result<Arc<Vm>, Stop> {
        match self.client.running_task(&vm.reference).await? {
            Some(task) => self.finish(object, vm, task, CLONING).await,
            None => Ok(vm.clone()),
        }
    }

    /// Sees a task on the VM to its end, and reads the VM again.
    pub async fn finish(
        &self,
        object: &mut VSphereVM,
        vm: &Vm,
        task: Reference,
        stage: super::tasks::Stage,
    ) -> Result<Arc<Vm>, Stop> {
        self.follower()
            .finish(task, &mut object.status.task_ref, stage)
            .await?;
        Ok(self.read(&vm.reference).await?)
    }

    pub async fn read(&self, vm: &Reference) -> Result<Arc<Vm>, Fault> {
        let gone = || Fault::transient("NotFound", "the VM went while it was being set up");
        self.client.fresh_vm(vm).await?.ok_or_else(gone)
    }

    async fn start(&self, object: &mut VSphereVM, vm: Arc<Vm>) -> Result<Arc<Vm>, Stop> {
        require_reachable(&vm)?;
        let vm = self.configure(object, vm).await?;
        self.enrol(object, &vm.reference).await?;
        match vm.power {
            Power::On => Ok(vm),
            Power::Off => {
                let task = self.client.power_on(&vm).await?;
                self.finish(object, &vm, task, POWERING_ON).await
            }
            Power::Suspended => {
                let message = format!("VM {} is suspended; resume it or power it off", vm.name);
                Err(Stop::until_woken("Suspended", message))
            }
        }
    }

    /// Precedes the first power-on, since DRS places the VM by these.
    async fn enrol(&self, object: &mut VSphereVM, vm: &Reference) -> Result<(), Fault> {
        let (client, spec) = (self.client, &object.spec.vm);
        for tag in &spec.tag_ids {
            client.attach_tag(tag.trim(), vm).await?;
        }
        if let Some((cluster, group)) = &self.inputs.group {
            let datacenter = client.datacenter(&spec.datacenter).await?;
            let cluster = client
                .find(&datacenter, Sought::ComputeCluster, cluster)
                .await?;
            client.join_group(&cluster, group, vm).await?;
        }
        let Some(module) = &self.inputs.module else {
            return Ok(());
        };
        // Anti-affinity is a wish, and holds nothing up.
        let problem = match client.join_module(module, vm).await {
            Ok(true) => None,
            Ok(false) => Some(Why::new(
                "NotAMember",
                format!("cluster module {module} is gone, or is in another compute cluster"),
            )),
            Err(Fault::Rejected(why)) => Some(why),
            Err(fault) => return Err(fault),
        };
        object.status.module_uuid = if problem.is_none() {
            module.clone()
        } else {
            String::new()
        };
        caveat(
            self.pass,
            &object.status.conditions,
            "InClusterModule",
            problem,
        );
        Ok(())
    }
}

pub fn unreadable(follower: &Follower, vm: &Vm) -> Stop {
    follower.follow(&vm.reference);
    require_reachable(vm).err().unwrap_or_else(|| {
        let message = format!(
            "vCenter does not show the configuration of VM {} yet",
            vm.name
        );
        Stop::Pending(Why::new(CLONING.0, message), UNREADABLE_POLL)
    })
}
