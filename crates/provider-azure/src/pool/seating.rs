//! Pairs each instance with its AzureMachinePoolMachine, and orders them by the delete policy.

use std::time::Duration;

use capstan_arm::Resource;
use jiff::Timestamp;

use super::model::hash;
use super::rollout::{Phase, Seat};
use super::roster::Member;
use super::{Inputs, instance};
use crate::machine::flow::is_leaving;

pub struct Occupant<'a> {
    pub instance: &'a Resource,
    pub member: Option<&'a Member>,
    pub seat: Seat,
}

/// A failed instance is kept for `grace`. Replacing it at once would retry without a pause.
pub fn arrange<'a>(
    inputs: &'a Inputs,
    set: &Resource,
    instances: &'a [Resource],
    grace: Duration,
) -> Vec<Occupant<'a>> {
    let occupant = |instance: &'a Resource| {
        let mut members = inputs.members.iter();
        let member = members.find(|it| it.instance().as_ref() == Some(&instance.id));
        let is_overdue = |member: &Member| {
            let made = member.object.metadata.creation_timestamp.as_ref();
            let age =
                made.and_then(|it| Duration::try_from(Timestamp::now().duration_since(it.0)).ok());
            age.is_some_and(|age| age >= grace)
        };
        let phase = match member {
            _ if is_leaving(instance) => Phase::Deleting,
            Some(it) if it.is_leaving() => Phase::Draining,
            Some(it) if it.is_marked() => Phase::Condemned,
            Some(it) if it.object.status.ready => Phase::Ready,
            Some(it) if instance.has_failed() && is_overdue(it) => Phase::Condemned,
            _ => Phase::Unready,
        };
        let is_current = instance::is_current(instance, set);
        Occupant {
            instance,
            member,
            seat: Seat { phase, is_current },
        }
    };
    let mut all: Vec<_> = instances.iter().map(occupant).collect();
    // Numbers order the instances that were made together.
    all.sort_by_cached_key(|it| {
        let (made, name) = (
            it.instance.text("/properties/timeCreated"),
            it.instance.id.name(),
        );
        (
            made.and_then(|it| it.parse::<Timestamp>().ok()),
            name.len(),
            name.to_owned(),
        )
    });
    match inputs.strategy().delete_policy.as_str() {
        "Newest" => all.reverse(),
        // The same on every run, so that one that was cut short chooses no second instance.
        "Random" => all.sort_by_cached_key(|it| hash(&it.instance.id.to_string().to_lowercase())),
        _ => {}
    }
    all.sort_by_key(|it| it.member.is_some_and(Member::is_protected));
    all
}
