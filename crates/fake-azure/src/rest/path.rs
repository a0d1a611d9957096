//! What an id says. Kinds are in lower case.

use super::json::same;

pub const GROUP: &str = "microsoft.resources/resourcegroups";
pub const TAGS: &str = "microsoft.resources/tags";
pub const ROLE: &str = "microsoft.authorization/roleassignments";
pub const IDENTITY: &str = "microsoft.managedidentity/userassignedidentities";

pub const ADDRESS: &str = "microsoft.network/publicipaddresses";
pub const BALANCER: &str = "microsoft.network/loadbalancers";
pub const BASTION: &str = "microsoft.network/bastionhosts";
pub const DNS_LINK: &str = "microsoft.network/privatednszones/virtualnetworklinks";
pub const DNS_ZONE: &str = "microsoft.network/privatednszones";
pub const INTERFACE: &str = "microsoft.network/networkinterfaces";
pub const NAT_GATEWAY: &str = "microsoft.network/natgateways";
pub const NAT_RULE: &str = "microsoft.network/loadbalancers/inboundnatrules";
pub const NETWORK: &str = "microsoft.network/virtualnetworks";
pub const PEERING: &str = "microsoft.network/virtualnetworks/virtualnetworkpeerings";
pub const POOL: &str = "microsoft.network/loadbalancers/backendaddresspools";
pub const ROUTE_TABLE: &str = "microsoft.network/routetables";
pub const SECURITY_GROUP: &str = "microsoft.network/networksecuritygroups";
pub const SUBNET: &str = "microsoft.network/virtualnetworks/subnets";

pub const AVAILABILITY_SET: &str = "microsoft.compute/availabilitysets";
pub const DISK: &str = "microsoft.compute/disks";
pub const EXTENSION: &str = "microsoft.compute/virtualmachines/extensions";
pub const INSTANCE: &str = "microsoft.compute/virtualmachinescalesets/virtualmachines";
pub const MACHINE: &str = "microsoft.compute/virtualmachines";
pub const SCALE_SET: &str = "microsoft.compute/virtualmachinescalesets";

/// The children that are part of their parent's body.
pub fn inline_lists(kind: &str) -> &'static [&'static str] {
    match kind {
        NETWORK => &["subnets", "virtualNetworkPeerings"],
        SECURITY_GROUP => &["securityRules"],
        ROUTE_TABLE => &["routes"],
        INTERFACE | BASTION => &["ipConfigurations"],
        BALANCER => &[
            "backendAddressPools",
            "frontendIPConfigurations",
            "inboundNatRules",
            "loadBalancingRules",
            "outboundRules",
            "probes",
        ],
        _ => &[],
    }
}

/// For such a child, its parent and the pointer to the list that holds it.
pub fn holder(id: &str) -> Option<(&str, String)> {
    let (parent, step) = (parent(id), id.rsplit('/').nth(1)?);
    let list = inline_lists(&kind(parent))
        .iter()
        .find(|it| same(it, step))?;
    Some((parent, format!("/properties/{list}")))
}

/// The resource that is stored for an id.
pub fn root(id: &str) -> &str {
    holder(id).map_or(id, |(parent, _)| parent)
}

pub fn name(id: &str) -> &str {
    id.rsplit('/').next().unwrap_or_default()
}

/// Whether it ends in a kind or an action rather than a name.
pub fn is_collection(path: &str) -> bool {
    path.matches('/').count() % 2 == 1
}

/// As the id spells it.
pub fn spelt_kind(id: &str) -> String {
    let segments: Vec<_> = id.split('/').skip(3).collect();
    let mut kind = vec!["Microsoft.Resources"];
    for step in segments.chunks(2) {
        match step {
            [first, provider] if same(first, "providers") => kind = vec![provider],
            _ => kind.extend(step.first()),
        }
    }
    kind.join("/")
}

pub fn kind(id: &str) -> String {
    spelt_kind(id).to_lowercase()
}

pub fn parent(id: &str) -> &str {
    let above = id.rsplitn(3, '/').nth(2).unwrap_or_default();
    let mut steps = above.rsplitn(3, '/').skip(1);
    match (steps.next(), steps.next()) {
        (Some(step), Some(scope)) if same(step, "providers") => scope,
        _ => above,
    }
}

/// The id of the resource group that it is, or lies in.
pub fn group(id: &str) -> Option<&str> {
    let end = id.match_indices('/').nth(4).map_or(id.len(), |(at, _)| at);
    Some(&id[..end]).filter(|it| kind(it) == GROUP && !is_collection(it))
}

/// A scope is within itself.
pub fn is_within(id: &str, scope: &str) -> bool {
    let split = id.split_at_checked(scope.len());
    split
        .is_some_and(|(head, rest)| same(head, scope) && (rest.is_empty() || rest.starts_with('/')))
}
