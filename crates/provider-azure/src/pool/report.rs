//! What a pool says of itself.

use capstan_arm::Resource;
use capstan_azure_api::pool::AzureMachinePool;
use capstan_reconcile::{Condition, Pass, Truth, Why};

use super::rollout::Phase;
use super::seating::Occupant;
use super::{Inputs, model};
use crate::machine::extensions::BOOTSTRAP_SUCCEEDED;
use crate::machine::flow::holds;
use crate::machine::site::provider_id;

pub const RUNNING: &str = "ScaleSetRunning";

/// Core deletes a Node that is dropped from the list, so each stays until its object is gone.
pub fn members(pool: &mut AzureMachinePool, inputs: &Inputs, occupants: &[Occupant<'_>]) {
    let enrolled = inputs
        .members
        .iter()
        .map(|it| it.object.spec.provider_id.clone());
    let new = occupants
        .iter()
        .filter(|it| it.member.is_none() && it.seat.phase != Phase::Deleting);
    let mut ids: Vec<_> = enrolled
        .chain(new.map(|it| provider_id(&it.instance.id)))
        .collect();
    ids.sort();
    pool.spec.provider_id_list = ids;
    let ready = occupants
        .iter()
        .filter(|it| it.member.is_some_and(|it| it.object.status.ready));
    pool.status.replicas = ready.count().try_into().ok();
}

/// Gives what the pool is still waiting for.
pub fn write(
    pass: &Pass,
    pool: &mut AzureMachinePool,
    inputs: &Inputs,
    set: &Resource,
    occupants: &[Occupant<'_>],
) -> Result<(), Why> {
    members(pool, inputs, occupants);
    let count = |holds: fn(&Occupant<'_>) -> bool| occupants.iter().filter(|it| holds(it)).count();
    let (wanted, ready) = (inputs.replicas, count(|it| it.seat.phase == Phase::Ready));
    let all = occupants.len().max(inputs.members.len());
    let is_old = model::replaces(set, inputs);
    let outdated = if is_old {
        occupants.len()
    } else {
        count(|it| !it.seat.is_current)
    };

    let size = (ready != wanted || all != wanted).then(|| {
        let reason = if all > wanted { "ScaleSetScalingDown" } else { "ScaleSetScalingUp" };
        Why::new(reason, format!("{wanted} instances are wanted, and {ready} of {all} are ready; see each AzureMachinePoolMachine"))
    });
    let model = (outdated > 0).then(|| {
        Why::new(
            "ScaleSetModelOutOfDate",
            format!("{outdated} instances have an older image or size"),
        )
    });
    let failure = set.has_failed().then(|| {
        Why::new(
            "ScaleSetProvisionFailed",
            "the scale set's last operation failed; see its activity log in Azure",
        )
    });
    let is_running = ready > 0 || !(set.has_failed() || set.state() == "Creating");
    if is_running {
        pass.provisioned();
    }
    for (name, problem, is_known) in [
        ("ScaleSetDesiredReplicas", &size, true),
        ("ScaleSetModelUpdated", &model, true),
        (RUNNING, &failure, is_running || set.has_failed()),
        (BOOTSTRAP_SUCCEEDED, &failure, !set.is_busy()),
    ] {
        let unmet = |why: &Why| {
            Condition::new(name, Truth::False, why.reason.clone()).message(&why.message)
        };
        if is_known {
            pass.condition(problem.as_ref().map_or_else(|| holds(name), unmet));
        }
    }
    let status = &mut pool.status;
    // The Go provider's verdict, which a scale set that exists has outlived.
    (status.failure_reason, status.failure_message) = Default::default();
    let unsettled = model.filter(|_| inputs.rolls).or(size);
    status.provisioning_state = match set.state() {
        "Succeeded" if unsettled.is_some() => "Updating".into(),
        state => state.into(),
    };
    if !is_old {
        (status.image, status.version) = (Some(inputs.image.clone()), inputs.version.clone());
    }
    unsettled.map_or(Ok(()), Err)
}
