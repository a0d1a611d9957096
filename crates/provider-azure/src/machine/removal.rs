//! Removes a machine's resources, each after those that refer to it.

use std::time::Duration;

use capstan_arm::{Arm, Resource};
use capstan_azure_api::Tags;
use capstan_reconcile::{Fault, Proof};

use super::creation::is_shared;
use super::flow::{Flow, doomed, force_out, is_leaving, remove};
use super::network::NAT_RULES;
use super::record::{ADDRESSES, AVAILABILITY_SETS, INTERFACES, Record, windows_name};
use super::role;
use super::site::BALANCERS;
use crate::tags;

const DISKS: &str = "Microsoft.Compute/disks";

pub async fn run(arm: &Arm, record: &Record, proof: &Proof, poll: Duration) -> Flow {
    let is_ours = |resource: &Resource| record.judge(proof, resource).may_destroy();
    let vm = match doomed(arm, &record.vm()).await? {
        Some(vm) if is_ours(&vm)? => Some(vm),
        _ => None,
    };
    // First, because the VM's principal is all that shows a Go provider's assignment to be ours.
    if let Some(id) = record
        .role
        .as_ref()
        .filter(|_| !vm.as_ref().is_some_and(is_leaving))
    {
        role::revoke(arm, proof, id, vm.as_ref()).await?;
    }
    if let Some(vm) = &vm {
        if !is_leaving(vm) && tags::mark(&vm.tags()).is_none() {
            mark_disks(arm, record, proof, vm).await?;
        }
        return force_out(arm, vm, poll).await;
    }
    let disks = record.disks.iter().map(|name| (DISKS, name));
    let interfaces = record.interfaces.iter().map(|name| (INTERFACES, name));
    let address = record.address.iter().map(|name| (ADDRESSES, name));
    let parts: Vec<_> = disks
        .chain(interfaces)
        .chain(address)
        .map(|(kind, name)| record.id(kind, name))
        .collect();
    for id in &parts {
        remove(arm, id, is_ours).await?;
    }
    remove_ssh_rule(arm, record, proof).await?;
    if let Some(name) = &record.availability_set {
        let is_spent = |set: &Resource| {
            let is_clusters =
                is_shared(proof, set) && tags::has_owned(&set.tags(), &record.cluster);
            Ok(is_clusters && set.items("/properties/virtualMachines").is_empty())
        };
        remove(arm, &record.id(AVAILABILITY_SETS, name), is_spent).await?;
    }
    Ok(())
}

/// The Go provider's disks outlive their VM. One that has lost its tags is known to be ours only
/// while it is attached.
async fn mark_disks(arm: &Arm, record: &Record, proof: &Proof, vm: &Resource) -> Result<(), Fault> {
    let prefix = format!("{}_", record.name);
    for name in record.disks.iter().filter(|name| name.starts_with(&prefix)) {
        if let Some(disk) = arm.get(&record.id(DISKS, name)).await?
            && disk
                .text("/managedBy")
                .is_some_and(|holder| vm.id.is(holder))
            && tags::mark(&disk.tags()).is_none()
            && !tags::has_owned(&disk.tags(), &record.cluster)
        {
            arm.set_tags(&disk.id, &tags::marked(Tags::new(), proof.mark()))
                .await?;
        }
    }
    Ok(())
}

/// A rule takes no tags. It is ours if it bears the object's name, leads nowhere any more, and
/// lies on a balancer of no other namespace.
async fn remove_ssh_rule(arm: &Arm, record: &Record, proof: &Proof) -> Flow {
    let own = &proof.mark().name;
    let is_named = record.name == *own || record.name == windows_name(own);
    let Some(name) = record.balancer.as_ref().filter(|_| is_named) else {
        return Ok(());
    };
    let Some(balancer) = arm.get(&record.id(BALANCERS, name)).await? else {
        return Ok(());
    };
    let is_ours = |rule: &Resource| {
        Ok(is_shared(proof, &balancer)
            && rule.text("/properties/backendIPConfiguration/id").is_none())
    };
    remove(arm, &balancer.id.child(NAT_RULES, &record.name), is_ours).await
}
