//! Deleting resources, for a cluster that goes and for parts that its spec has dropped.
//!
//! Also what Azure Service Operator made is deleted directly, once it has been told to let go. So
//! each deletion is judged by the resource's own tags, and works without ASO's Secret.

use std::collections::BTreeSet;

use capstan_arm::{Arm, Id, Resource, Seen};
use capstan_reconcile::{Fault, Progress, Saved, Why};

use super::build::{Build, begun, both, working};
use super::record::Record;
use super::stage::{REMOVING, Stage};
use super::title::{Title, by_tags, lies_in, title};
use crate::tags;

/// Removes all that is the cluster's. Also gives the reason for each group that has to stay.
pub async fn everything(arm: &Arm, saved: &Saved<Record>) -> Result<(Progress, Vec<Why>), Fault> {
    let record = &saved.record;
    let (mut doomed, mut kept, mut spared) = (Vec::new(), Vec::new(), Vec::new());
    for group in record
        .parts
        .iter()
        .filter(|it| Stage::of(it) == Some(Stage::Group))
    {
        match arm.observe(group).await? {
            Seen::Busy(poll) => return Ok((working(Stage::Group, group, poll), Vec::new())),
            Seen::Present(found) if by_tags(saved, Stage::Group, &found)? == Title::Ours => {
                match lodger(arm, saved, group).await? {
                    Some(why) => {
                        kept.push(group);
                        spared.push(why);
                    }
                    None => doomed.push(group),
                }
            }
            _ => {}
        }
    }
    // A group that holds the whole network goes in one piece, with what the cloud provider added.
    let whole = record.group.as_ref().filter(|group| {
        doomed.contains(group) && record.vnet.as_ref().is_some_and(|it| lies_in(it, group))
    });
    let singly = record.parts.iter();
    let singly: Vec<_> = singly
        .filter(|id| !whole.is_some_and(|it| lies_in(id, it)))
        .collect();
    // What a group is kept for keeps the network that it runs on.
    let stays = |found: &Resource| kept.iter().any(|it| lies_in(&found.id, it)) && is_in_use(found);
    let mut progress = in_waves(arm, saved, REMOVING, &singly, stays, |_| {}).await?;
    if progress == Progress::Done {
        for group in doomed {
            progress = both(
                progress,
                begun(Stage::Group, group, arm.delete(group).await?),
            );
        }
    }
    Ok((progress, spared))
}

/// Why a group of ours must not be deleted, if something in it is to outlive the cluster.
async fn lodger(arm: &Arm, saved: &Saved<Record>, group: &Id) -> Result<Option<Why>, Fault> {
    let (record, own) = (&saved.record, saved.proof.mark());
    let is_named =
        |id: &Id| (record.parts.iter()).any(|it| it == id || it.parent().as_ref() == Some(id));
    for found in arm.list(group, "resources", &[]).await? {
        let tags = found.tags();
        let is_machine = ["virtualMachines", "virtualMachineScaleSets"]
            .iter()
            .any(|kind| found.id.is_a(&format!("Microsoft.Compute/{kind}")));
        let whose = match (Stage::of(&found.id), tags::mark(&tags)) {
            _ if tags::clusters(&tags).any(|it| it != record.cluster) => "is another cluster's",
            (_, Some(mark)) if mark.namespace != own.namespace => "is another cluster's",
            // The cluster's machines are deleted before it.
            (_, Some(_)) if is_machine => "was orphaned",
            _ if is_machine && !record.was_leaving && tags::has_owned(&tags, &record.cluster) => {
                "was orphaned"
            }
            (Some(stage @ (Stage::Vnet | Stage::Zone)), _)
                if is_named(&found.id) && by_tags(saved, stage, &found)? != Title::Ours =>
            {
                "was brought to the cluster"
            }
            _ => continue,
        };
        // Lists lag behind deletions.
        if (is_machine || Stage::of(&found.id).is_some()) && arm.get(&found.id).await?.is_none() {
            continue;
        }
        let (group, name) = (group.name(), found.name());
        let message = format!("resource group {group} stays, since {name} in it {whose}");
        return Ok(Some(Why::new("ResourceGroupKept", message)));
    }
    Ok(None)
}

/// `done_with` is told of each that is gone or not ours. One that `stays` holds nothing up.
async fn in_waves(
    arm: &Arm,
    saved: &Saved<Record>,
    waves: &[&[Stage]],
    ids: &[&Id],
    stays: impl Fn(&Resource) -> bool,
    done_with: impl Fn(&Id),
) -> Result<Progress, Fault> {
    for wave in waves {
        let mut progress = Progress::Done;
        for stage in wave.iter().copied() {
            for id in ids.iter().filter(|id| Stage::of(id) == Some(stage)) {
                let step = match arm.observe(id).await? {
                    Seen::Busy(poll) => working(stage, id, poll),
                    Seen::Present(found)
                        if title(arm, saved, stage, &found).await? == Title::Ours =>
                    {
                        if stays(&found) {
                            continue;
                        }
                        begun(stage, id, arm.delete(id).await?)
                    }
                    _ => {
                        done_with(id);
                        continue;
                    }
                };
                progress = both(progress, step);
                if stage.is_serial() {
                    break;
                }
            }
        }
        if progress != Progress::Done {
            return Ok(progress);
        }
    }
    Ok(Progress::Done)
}

impl Build<'_> {
    /// Removes the parts that the spec no longer names, and then their objects.
    pub async fn prune(&self, waves: &[&[Stage]]) -> Result<Progress, Fault> {
        let (writer, stages) = (self.pass.writer(), waves.concat());
        let wanted: BTreeSet<_> = self.layout.ids().collect();
        let dropped: Vec<_> = self.saved.record.parts.difference(&wanted).collect();
        let mut stopped = Vec::new();
        for object in self.inputs.objects.ours() {
            if stages.contains(&object.stage) && !wanted.iter().any(|id| object.is_for(id)) {
                object.stop(writer).await?;
                stopped.push(object);
            }
        }
        let forget = |id: &Id| self.inputs.news.gone(id);
        let progress = in_waves(self.arm, self.saved, waves, &dropped, is_attached, forget).await?;
        if progress == Progress::Done {
            for object in stopped {
                object.delete(writer).await?;
            }
        }
        Ok(progress)
    }
}

/// Also by a machine's interface.
fn is_in_use(found: &Resource) -> bool {
    let mut pools = found.items("/properties/backendAddressPools").iter();
    match Stage::of(&found.id) {
        Some(Stage::Subnet) => !found.items("/properties/ipConfigurations").is_empty(),
        Some(Stage::Balancer) => pools.any(|it| {
            it.pointer("/properties/backendIPConfigurations/0")
                .is_some()
        }),
        _ => is_attached(found),
    }
}

/// What something else has come to rely on stays until that lets go, or the cluster is deleted.
fn is_attached(found: &Resource) -> bool {
    let properties = &found.json["properties"];
    !found.items("/properties/subnets").is_empty()
        || properties["ipConfiguration"].is_object()
        || (Stage::of(&found.id) == Some(Stage::Address) && properties["natGateway"].is_object())
}
