//! The deployment zones that a cluster offers as failure domains.

use capstan_reconcile::{Fault, Pass, Reader, Why};
use capstan_vsphere_api::{FailureDomain, VSphereCluster, VSphereDeploymentZone};
use serde::Serialize;

use crate::connection::AVAILABLE;
use crate::objects::{is_deleting, labels, name, verdict};
use crate::zone::same_server;

const CONDITION: &str = "FailureDomainsReady";

#[derive(Serialize)]
pub struct Zone {
    name: String,
    control_plane: bool,
    /// Unknown until the zone has been compared with the inventory.
    is_sound: Option<bool>,
}

/// `None` for a cluster without a selector.
pub fn selected(reader: &Reader, cluster: &VSphereCluster) -> Result<Option<Vec<Zone>>, Fault> {
    let Some(selector) = &cluster.spec.failure_domain_selector else {
        return Ok(None);
    };
    let malformed =
        |why| Fault::rejected("InvalidSelector", format!("failureDomainSelector: {why}"));
    let mut zones = Vec::new();
    for zone in reader.all::<VSphereDeploymentZone>()? {
        if selector
            .matches(labels(&zone.metadata))
            .map_err(malformed)?
            && same_server(&zone.spec.server, &cluster.spec.server)
            && !is_deleting(&zone.metadata)
        {
            let was_reached = zone.status.conditions.is_true(AVAILABLE);
            zones.push(Zone {
                name: name(&zone.metadata).into(),
                control_plane: zone.spec.control_plane != Some(false),
                is_sound: zone.status.ready.filter(|_| was_reached),
            });
        }
    }
    Ok(Some(zones))
}

/// A new cluster waits for every verdict, or its first machines would miss their zones. Later, a
/// zone without one stays as it was, so that an outage does not reshuffle the machines.
pub fn offer(
    pass: &Pass,
    cluster: &mut VSphereCluster,
    zones: Option<&[Zone]>,
) -> Result<(), Fault> {
    let before = std::mem::take(&mut cluster.status.failure_domains.0);
    let Some(zones) = zones else { return Ok(()) };
    let was_offered = |zone: &Zone| before.iter().any(|domain| domain.name == zone.name);
    let offered = zones
        .iter()
        .filter(|zone| zone.is_sound.unwrap_or_else(|| was_offered(zone)));
    let domain = |zone: &Zone| FailureDomain {
        name: zone.name.clone(),
        control_plane: Some(zone.control_plane),
        ..FailureDomain::default()
    };
    cluster.status.failure_domains.0 = offered.map(domain).collect();

    let problem = |state, reason, what| {
        let those = zones.iter().filter(|zone| zone.is_sound == state);
        let names = those
            .map(|zone| zone.name.as_str())
            .collect::<Vec<_>>()
            .join(", ");
        let message = format!("{what}; see the conditions of VSphereDeploymentZone {names}");
        (!names.is_empty()).then(|| Why::new(reason, message))
    };
    let unchecked = problem(
        None,
        "WaitingForFailureDomainStatus",
        "not every zone has been checked",
    );
    let unsound = problem(Some(false), "NotReady", "not every zone is ready");
    let condition = verdict(CONDITION, "Ready", unchecked.clone().or(unsound));
    pass.condition(condition.legacy_name(Some("FailureDomainsAvailable")));
    match unchecked {
        Some(why) if cluster.status.initialization.provisioned != Some(true) => {
            Err(Fault::Waiting(why))
        }
        _ => Ok(()),
    }
}
