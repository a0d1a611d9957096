//! Removing a VM, and sparing the volumes that are attached to it.

use std::sync::Arc;
use std::time::{Duration, Instant};

use capstan_reconcile::{Fault, Saved, Why, Writer};
use capstan_vcenter::{Client, Config, DeviceChange, Disk, Power, Reference, Vm};
use capstan_vsphere_api::PowerOffMode;

use super::converge::unreadable;
use super::find::{Found, find, require_reachable};
use super::tasks::{DELETING, Follower, Stage, Stop};
use super::{Record, ipam};
use crate::connection::Vcenter;

const DEFAULT_GUEST_TIMEOUT: Duration = Duration::from_secs(300);
const CLONE_ENDING: Stage = (
    "WaitingForClone",
    "a clone that may be making this VM has to end before the VM can be removed",
);

/// What is remembered between the runs of a deletion. Losing it only repeats a step.
#[derive(Default)]
pub struct Teardown {
    task: String,
    shutdown_asked: Option<Instant>,
}

struct Work<'a> {
    client: &'a Client,
    saved: &'a Saved<Record>,
    follower: Follower<'a>,
    memory: Teardown,
}

pub async fn run(writer: &Writer, vcenter: &Vcenter, saved: &Saved<Record>) -> Result<(), Stop> {
    let client = &vcenter.client;
    let follower = Follower::new(client, saved.proof.mark(), writer.waker());
    let memory = vcenter
        .teardowns
        .lock()
        .remove(&follower.name)
        .unwrap_or_default();
    let mut work = Work {
        client,
        saved,
        follower,
        memory,
    };
    if let Err(stop) = work.remove().await {
        vcenter
            .teardowns
            .lock()
            .insert(work.follower.name, work.memory);
        return Err(stop);
    }
    // Only now may the addresses go to somebody else.
    Ok(ipam::release(writer, &saved.record.claims).await?)
}

impl Work<'_> {
    async fn remove(&mut self) -> Result<(), Stop> {
        self.follower
            .resume(&mut self.memory.task, DELETING)
            .await?;
        let Some(vm) = self.locate().await? else {
            return Ok(());
        };
        self.follower.follow(&vm.reference);
        self.dismantle(vm).await
    }

    async fn locate(&self) -> Result<Option<Arc<Vm>>, Stop> {
        let was_never_seen = self.saved.record.bios_uuid.is_empty();
        // Tasks come before the search: a clone that ends between the two is then found.
        let creations = match was_never_seen {
            true => self.client.creations().await?,
            false => Vec::new(),
        };
        let found = find(self.client, self.saved).await?;
        let token = &self.saved.proof.mark().token;
        for creation in creations {
            let may_be_ours = match &creation.label {
                Some(label) => label.starts_with(token) || self.saved.proof.is_recovered(),
                None => !matches!(found, Found::Ours(_)),
            };
            if may_be_ours {
                return Err(self.await_clone(&creation.task));
            }
        }
        match found {
            // What is attached to it must not come from memory.
            Found::Ours(vm) => Ok(self.client.fresh_vm(&vm.reference).await?),
            Found::Unreadable(vm) => Err(unreadable(&self.follower, &vm)),
            // A deployment marks its VM only as it ends.
            Found::Foreign(vm, _) if was_never_seen => {
                match self.client.running_task(&vm.reference).await? {
                    Some(task) => Err(self.await_clone(&task)),
                    None => Ok(None),
                }
            }
            Found::Foreign(..) | Found::Nothing => Ok(None),
        }
    }

    /// How it ends does not matter, and the watch drops a task once vCenter forgets it.
    fn await_clone(&self, task: &Reference) -> Stop {
        self.follower.follow(task);
        Stop::until_woken(CLONE_ENDING.0, CLONE_ENDING.1)
    }

    async fn dismantle(&mut self, mut vm: Arc<Vm>) -> Result<(), Stop> {
        require_reachable(&vm)?;
        if vm.power == Power::On {
            self.let_guest_shut_down(&vm).await?;
        }
        // A suspended VM does not give up its volumes.
        if vm.power != Power::Off {
            let task = self.client.power_off(&vm).await?;
            vm = self.finish(&vm, task).await?;
        }
        if vm.devices.disks.len() > own_disks(&vm).count() {
            let task = self.client.reconfigure(&vm, &detach_volumes(&vm)).await?;
            vm = self.finish(&vm, task).await?;
            if vm.devices.disks.len() > own_disks(&vm).count() {
                let message = format!("VM {} still has volumes attached", vm.name);
                return Err(Fault::transient("VolumesAttached", message).into());
            }
        }
        if !self.saved.record.module.is_empty() {
            match self
                .client
                .leave_module(&self.saved.record.module, &vm.reference)
                .await
            {
                // vCenter drops a destroyed VM from its module in any case.
                Ok(()) | Err(Fault::Rejected(_) | Fault::Transient(_)) => {}
                Err(fault) => return Err(fault.into()),
            }
        }
        let task = self.client.destroy(&vm).await?;
        self.follower
            .finish(task, &mut self.memory.task, DELETING)
            .await?;
        // A task that vCenter has forgotten says nothing about its outcome.
        match self.client.fresh_vm(&vm.reference).await? {
            None => Ok(()),
            Some(_) => {
                Err(Fault::transient(DELETING.0, format!("VM {} is still there", vm.name)).into())
            }
        }
    }

    async fn finish(&mut self, vm: &Vm, task: Reference) -> Result<Arc<Vm>, Stop> {
        self.follower
            .finish(task, &mut self.memory.task, DELETING)
            .await?;
        let gone = || Fault::transient(DELETING.0, "somebody else is removing the VM");
        Ok(self
            .client
            .fresh_vm(&vm.reference)
            .await?
            .ok_or_else(gone)?)
    }

    /// Returns once the power may be cut.
    async fn let_guest_shut_down(&mut self, vm: &Vm) -> Result<(), Stop> {
        let record = &self.saved.record;
        let limit = match record.power_off_mode {
            PowerOffMode::Hard => return Ok(()),
            PowerOffMode::Soft => None,
            PowerOffMode::TrySoft => {
                let seconds = record.guest_timeout.and_then(|it| u64::try_from(it).ok());
                Some(
                    seconds
                        .filter(|it| *it > 0)
                        .map_or(DEFAULT_GUEST_TIMEOUT, Duration::from_secs),
                )
            }
        };
        let asked = match self.memory.shutdown_asked {
            Some(asked) => asked,
            None if vm.can_shut_down => match self.client.shut_down(vm).await {
                Ok(()) => *self.memory.shutdown_asked.insert(Instant::now()),
                Err(fault) if limit.is_some() && fault.why().reason == "ToolsUnavailable" => {
                    return Ok(());
                }
                Err(fault) => return Err(fault.into()),
            },
            None if limit.is_some() => return Ok(()),
            None => {
                return Err(Stop::until_woken(
                    "GuestSoftPowerOffFailed",
                    "VMware Tools is not running, so the guest cannot be shut down; set \
                     powerOffMode to hard, or power the VM off",
                ));
            }
        };
        let why = Why::new(
            "GuestSoftPowerOffInProgress",
            "the guest has been asked to shut down",
        );
        match limit.map(|limit| limit.saturating_sub(asked.elapsed())) {
            Some(Duration::ZERO) => Ok(()),
            left => Err(Stop::Pending(why, left.unwrap_or(DEFAULT_GUEST_TIMEOUT))),
        }
    }
}

/// The disks that were made with the VM. The others are volumes that somebody attached.
pub fn own_disks(vm: &Vm) -> impl Iterator<Item = &Disk> {
    let is_at_home = |disk: &Disk| is_vms_file(&disk.file, &vm.file, &vm.name);
    let plain = || vm.devices.disks.iter().filter(|disk| !disk.is_first_class);
    // A lone disk is the one that it boots from, wherever it has been moved.
    let is_lone = plain().count() == 1;
    plain().filter(move |disk| is_lone || is_at_home(disk))
}

/// A VM's disks lie beside its configuration or, on another datastore, in a folder of its name.
fn is_vms_file(file: &str, configuration: &str, name: &str) -> bool {
    let folder = |path| str::rsplit_once(path, '/').map_or("", |(folder, _)| folder);
    let within = folder(file).split_once("] ").map(|(_, within)| within);
    !folder(file).is_empty() && folder(file) == folder(configuration) || within == Some(name)
}

fn detach_volumes(vm: &Vm) -> Config {
    let own: Vec<_> = own_disks(vm).collect();
    let volumes = vm.devices.disks.iter().filter(|disk| !own.contains(disk));
    let mut config = Config::default();
    config.devices = volumes.cloned().map(DeviceChange::DetachDisk).collect();
    config
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_files_in_the_vms_folders_are_its_own() {
        for (file, is_own) in [
            ("[vsan] 5f3c/web_1.vmdk", true),
            ("[other] web/web_2.vmdk", true),
            ("[vsan] kubevols/pvc-1.vmdk", false),
            ("[other] 5f3c/web.vmdk", false),
            ("[other] web-data/web.vmdk", false),
            ("[vsan] loose.vmdk", false),
        ] {
            assert_eq!(
                is_vms_file(file, "[vsan] 5f3c/web.vmx", "web"),
                is_own,
                "{file}"
            );
        }
    }
}
