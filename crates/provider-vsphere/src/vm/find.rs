//! Finding an object's VM, and telling it from strangers and copies.

use std::sync::Arc;

use capstan_reconcile::{Fault, Mark, Ownership, Saved, Why};
use capstan_vcenter::{Client, Reference, Sought, Vm};

use super::Record;
use super::tasks::Stop;

/// The extraConfig key that holds `namespace/name/token`.
pub const MARK_KEY: &str = "capstan.owner";

pub enum Found {
    Ours(Arc<Vm>),
    /// It has one of our identifiers, but vCenter cannot show its configuration.
    Unreadable(Arc<Vm>),
    Foreign(Arc<Vm>, Why),
    Nothing,
}

pub fn mark_text(mark: &Mark) -> String {
    format!("{}/{}/{}", mark.namespace, mark.name, mark.token)
}

/// A library deployment can set only the notes, so they carry the mark until the VM is configured.
pub fn note(mark: &Mark) -> String {
    format!("{MARK_KEY}={}", mark_text(mark))
}

pub fn claim(uuid: &str) -> String {
    format!("vsphere vm {}", uuid.to_lowercase())
}

/// Copies inherit a mark, so one counts only on the VM that has its token or its name.
fn parse_mark(text: &str, vm: &Vm) -> Option<Mark> {
    let (namespace, rest) = text.split_once('/')?;
    let (name, token) = rest.split_once('/')?;
    (vm.instance_uuid.eq_ignore_ascii_case(token) || vm.name == name).then(|| Mark {
        namespace: namespace.into(),
        name: name.into(),
        token: token.into(),
    })
}

fn configured_mark(vm: &Vm) -> Option<Mark> {
    parse_mark(vm.extra_config.get(MARK_KEY)?, vm)
}

fn noted_mark(vm: &Vm) -> Option<Mark> {
    parse_mark(vm.annotation.strip_prefix(MARK_KEY)?.strip_prefix('=')?, vm)
}

/// Whether it came from a library item and still has that item's hardware.
pub fn is_raw(vm: &Vm) -> bool {
    configured_mark(vm).is_none() && noted_mark(vm).is_some()
}

fn judge(saved: &Saved<Record>, vm: &Vm) -> Ownership {
    let mark = configured_mark(vm).or_else(|| noted_mark(vm));
    // The Go provider leaves no mark. A copy of its VM has the same BIOS UUID, so that is not enough.
    let (record, name) = (&saved.record, &saved.proof.mark().name);
    let has_uid = vm.instance_uuid.eq_ignore_ascii_case(&record.uid);
    let is_known = vm.name == *name || vm.reference.to_string() == record.vm_ref;
    let has_bios_uuid = vm.bios_uuid.eq_ignore_ascii_case(&record.bios_uuid);
    let uuid = match vm.is_template || vm.extra_config.contains_key(MARK_KEY) && !has_uid {
        false if has_bios_uuid && (has_uid || is_known) => Some(&vm.bios_uuid),
        false if has_uid => Some(&vm.instance_uuid),
        _ => None,
    };
    let claim = uuid.map(|uuid| claim(uuid));
    let mark = mark.filter(|_| !vm.is_template);
    saved
        .proof
        .owns(&format!("VM {}", vm.name), mark.as_ref(), claim.as_deref())
}

/// Looks first where the VM was last seen. That spares a search, and tells a VM that the user may no
/// longer see from one that is gone, which a search does not.
pub async fn find(client: &Client, saved: &Saved<Record>) -> Result<Found, Fault> {
    let (record, mark) = (&saved.record, saved.proof.mark());
    let mut search = Search {
        client,
        saved,
        found: Found::Nothing,
    };
    if let Some((kind @ "VirtualMachine", id)) = record.vm_ref.split_once(':')
        && let Some(vm) = client.vm(&Reference::new(kind, id)).await?
        && judge(saved, &vm) == Ownership::Ours
    {
        return Ok(Found::Ours(vm));
    }
    if !saved.is_first
        && search
            .among(client.by_instance_uuid(&mark.token).await?)
            .await?
    {
        return Ok(search.found);
    }
    if saved.proof.is_recovered()
        && search
            .among(client.by_instance_uuid(&record.uid).await?)
            .await?
    {
        return Ok(search.found);
    }
    if !record.bios_uuid.is_empty() {
        search
            .among(client.by_bios_uuid(&record.bios_uuid).await?)
            .await?;
    } else if let Some(folder) = folder(client, record).await? {
        search
            .among(Vec::from_iter(client.child(&folder, &mark.name).await?))
            .await?;
    }
    Ok(search.found)
}

/// A name that resolves to no folder, or to several, is one that nothing was cloned into.
async fn folder(client: &Client, record: &Record) -> Result<Option<Reference>, Fault> {
    let found = async {
        let datacenter = client.datacenter(&record.datacenter).await?;
        client
            .find(&datacenter, Sought::Folder, &record.folder)
            .await
    };
    match found.await {
        Err(Fault::Rejected(why)) if matches!(&*why.reason, "NotFound" | "AmbiguousName") => {
            Ok(None)
        }
        found => found.map(|folder| Some(folder.reference)),
    }
}

struct Search<'a> {
    client: &'a Client,
    saved: &'a Saved<Record>,
    found: Found,
}

impl Search<'_> {
    /// Once the original has been seen, another VM stands for it only with its instance UUID, or in
    /// its place: it was registered again, or restored over it.
    async fn is_copy(&self, vm: &Vm) -> Result<bool, Fault> {
        let (record, mark) = (&self.saved.record, self.saved.proof.mark());
        let has = |uuid: &String| vm.instance_uuid.eq_ignore_ascii_case(uuid);
        let is_original = record.vm_ref.is_empty() || record.vm_ref == vm.reference.to_string();
        if is_original || has(&mark.token) || has(&record.uid) {
            return Ok(false);
        }
        let Some(folder) = folder(self.client, record).await? else {
            return Ok(true);
        };
        Ok(self.client.child(&folder, &mark.name).await?.as_ref() != Some(&vm.reference))
    }

    /// Returns whether ours is among them.
    async fn among(&mut self, candidates: Vec<Reference>) -> Result<bool, Fault> {
        let mut ours = Vec::new();
        for candidate in candidates.iter().filter(|it| it.kind == "VirtualMachine") {
            let Some(vm) = self.client.fresh_vm(candidate).await? else {
                continue;
            };
            match judge(self.saved, &vm) {
                _ if vm.bios_uuid.is_empty() => self.found = Found::Unreadable(vm),
                Ownership::Ours if self.is_copy(&vm).await? => {}
                Ownership::Ours => ours.push(vm),
                Ownership::Contested(why) => return Err(Fault::Rejected(why)),
                Ownership::Foreign(_) if matches!(self.found, Found::Unreadable(_)) => {}
                Ownership::Foreign(why) => self.found = Found::Foreign(vm, why),
            }
        }
        let name = &self.saved.proof.mark().name;
        if ours.iter().any(|vm| vm.name == *name) {
            ours.retain(|vm| vm.name == *name);
        }
        if ours.len() > 1 {
            let each: Vec<_> = ours
                .iter()
                .map(|vm| format!("{} ({})", vm.name, vm.reference))
                .collect();
            let message = format!(
                "{} are copies of one VM; remove all but one",
                each.join(" and ")
            );
            return Err(Fault::rejected("AmbiguousName", message));
        }
        let Some(vm) = ours.pop() else {
            return Ok(false);
        };
        self.found = Found::Ours(vm);
        Ok(true)
    }
}

/// A VM that vCenter cannot reach has not gone, and cannot be changed.
pub fn require_reachable(vm: &Vm) -> Result<(), Stop> {
    let (name, host) = (&vm.name, &vm.host);
    match vm.connection.as_str() {
        "connected" => Ok(()),
        "disconnected" => Err(Stop::until_woken(
            "HostDisconnected",
            format!("VM {name} is on host {host}, which is disconnected; reconnect it"),
        )),
        state => Err(Stop::until_woken(
            "VMInaccessible",
            format!(
                "vCenter shows VM {name} as {state}; repair it, or remove it from the inventory"
            ),
        )),
    }
}
