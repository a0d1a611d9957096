//! Whose a resource is.

use capstan_arm::{Arm, Id, Resource};
use capstan_reconcile::{Fault, Ownership, Saved, Why};

use super::layout::peering_id;
use super::record::Record;
use super::stage::Stage;
use crate::tags;

#[derive(Clone, Debug, PartialEq)]
pub enum Title {
    Ours,
    /// The user's, or another cluster's. It is used as it is.
    Brought,
    /// Made for another cluster of the same name, which has the same use for it.
    Taken(Why),
}

/// The key under which a cluster claims what the Go provider made: one for all that lies in its own
/// group, which covers what the spec no longer names, and one for each resource elsewhere.
pub fn claim(id: &Id, group: Option<&Id>, cluster: &str) -> String {
    let scope = group.filter(|group| lies_in(id, group)).unwrap_or(id);
    format!("{scope} of {cluster}").to_lowercase()
}

pub fn lies_in(id: &Id, group: &Id) -> bool {
    id.group_name()
        .is_some_and(|it| it.eq_ignore_ascii_case(group.name()))
}

/// A contested resource is a fault, whether it is to be used or removed.
pub async fn title(
    arm: &Arm,
    saved: &Saved<Record>,
    stage: Stage,
    found: &Resource,
) -> Result<Title, Fault> {
    let record = &saved.record;
    let is_made = record.made.contains(&found.id);
    let is_ours = match stage {
        Stage::Subnet if !is_made => match &record.vnet {
            Some(vnet) => match arm.get(vnet).await? {
                Some(vnet) => by_tags(saved, Stage::Vnet, &vnet)? == Title::Ours,
                None => false,
            },
            None => false,
        },
        Stage::Peering => is_made && (record.vnet.iter()).any(|it| could_have_peered(it, found)),
        Stage::Subnet | Stage::DnsRecord => is_made,
        _ => return by_tags(saved, stage, found),
    };
    Ok(if is_ours { Title::Ours } else { Title::Brought })
}

/// Tenants edit records, so a peering must also be one that a spec could have asked for.
fn could_have_peered(vnet: &Id, peering: &Resource) -> bool {
    let remote = peering.text("/properties/remoteVirtualNetwork/id");
    let ends = peering.id.parent().zip(remote.and_then(Id::parse));
    ends.is_some_and(|(from, to)| {
        (from == *vnet || to == *vnet) && peering.id == peering_id(&from, &to)
    })
}

pub fn by_tags(saved: &Saved<Record>, stage: Stage, found: &Resource) -> Result<Title, Fault> {
    let (Record { cluster, group, .. }, tags) = (&saved.record, found.tags());
    let (what, claim) = (
        stage.describe(&found.id),
        claim(&found.id, group.as_ref(), cluster),
    );
    match tags::judge(&saved.proof, &what, &tags, cluster, &claim) {
        Ownership::Ours => Ok(Title::Ours),
        Ownership::Contested(why) => Err(Fault::Rejected(why)),
        Ownership::Foreign(why) if tags::has_owned(&tags, cluster) => Ok(Title::Taken(why)),
        Ownership::Foreign(_) => Ok(Title::Brought),
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::cluster::stage::VNETS;

    #[test]
    fn a_peering_needs_our_network_and_our_name_for_it() {
        let vnet = |name| Id::subscription("s").group("g").resource(VNETS, name);
        for (from, name, to, expected) in [
            ("own", "own-To-hub", "hub", true),
            ("hub", "HUB-to-own", "own", true),
            ("own", "to-the-office", "hub", false),
            ("hub", "hub-To-other", "other", false),
        ] {
            let peering = Resource {
                id: vnet(from).child("virtualNetworkPeerings", name),
                json: json!({"properties": {"remoteVirtualNetwork": vnet(to).reference()}}),
            };
            assert_eq!(
                could_have_peered(&vnet("own"), &peering),
                expected,
                "{name}"
            );
        }
    }
}
