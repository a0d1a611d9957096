//! Whether a controller has the kinds that it needs.

use capstan_cache::{Cause, Unavailable};

use crate::shared::{ControllerState, Shared};

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum GateState {
    Waiting(Unavailable),
    Syncing(Unavailable),
    Running,
}

impl GateState {
    pub const NAMES: [&str; 3] = ["waiting", "syncing", "running"];

    pub fn name(&self) -> &'static str {
        match self {
            Self::Waiting(_) => "waiting",
            Self::Syncing(_) => "syncing",
            Self::Running => "running",
        }
    }
}

pub(crate) fn state(shared: &Shared, controller: &ControllerState) -> GateState {
    let required = controller
        .declaration
        .needs
        .iter()
        .filter(|need| need.required);
    let missing = required.filter_map(|need| shared.source(&need.kind).ok()?.1.state().err());
    match missing.min_by_key(|missing| missing.cause == Cause::Syncing) {
        None => GateState::Running,
        Some(missing) if missing.cause == Cause::Syncing => GateState::Syncing(missing),
        Some(missing) => GateState::Waiting(missing),
    }
}

/// Logs one line if the controller's state has changed.
pub(crate) fn refresh(shared: &Shared, controller: &ControllerState) {
    let mut known = controller.gate.lock();
    let now = state(shared, controller);
    let controller = controller.declaration.name.as_str();
    match (&*known, &now) {
        (Some(known), now) if known == now => {}
        (Some(GateState::Syncing(_)), GateState::Syncing(_)) => {}
        (_, GateState::Syncing(_)) => tracing::info!(controller, "Controller is syncing"),
        (_, GateState::Running) => tracing::info!(controller, "Controller is running"),
        (_, GateState::Waiting(missing)) => {
            let reason = missing.reason();
            tracing::info!(controller, reason, "Controller is waiting: {missing}");
        }
    }
    *known = Some(now);
}
