//! The three load balancers.

use super::Check;
use crate::Gates;
use crate::cluster::{
    AzureClusterSpec, INTERNAL, LoadBalancer, MOST_OUTBOUND_ADDRESSES, NetworkSpec, PUBLIC,
};

/// Those that are set, each with its field's name.
pub(super) fn each(network: &NetworkSpec) -> impl Iterator<Item = (&'static str, &LoadBalancer)> {
    let all = [
        ("apiServerLB", &network.api_server_lb),
        ("nodeOutboundLB", &network.node_outbound_lb),
        ("controlPlaneOutboundLB", &network.control_plane_outbound_lb),
    ];
    (all.into_iter()).filter_map(|(field, lb)| Some((field, lb.as_ref()?)))
}

/// The fields that templates have too.
pub(super) fn classes(check: &mut Check<'_>, spec: &AzureClusterSpec) {
    let network = &spec.network_spec;
    for (field, lb) in each(network) {
        let check = &mut check.at(field);
        check.require(lb.sku == "Standard", "sku", "must be Standard");
        let is_known = [PUBLIC, INTERNAL].contains(&lb.type_.as_str());
        check.require(is_known, "type", "must be Public or Internal");
        check.require(
            (lb.idle_timeout_in_minutes).is_none_or(|it| (4..=30).contains(&it)),
            "idleTimeoutInMinutes",
            "must be from 4 to 30",
        );
    }
    check.require(
        network.control_plane_outbound_lb.is_none()
            || network.is_private()
            || !spec.has_control_plane(),
        "controlPlaneOutboundLB",
        "is only for an apiServerLB of the type Internal; a public one carries that traffic itself",
    );
}

pub(super) fn named(check: &mut Check<'_>, spec: &AzureClusterSpec, gates: Gates) {
    let network = &spec.network_spec;
    for (field, lb) in each(network) {
        let check = &mut check.at(field);
        check.name("name", &lb.name);
        let count = lb.frontend_ips_count.unwrap_or(1);
        if field == "apiServerLB" {
            check.require(count == 1, "frontendIPsCount", "must be 1");
            let subnet = network.control_plane_subnet();
            let blocks = subnet.map_or(&[][..], |it| &it.cidr_blocks);
            api_server(check, lb, blocks, gates);
        } else {
            check.require(
                (0..=MOST_OUTBOUND_ADDRESSES).contains(&count),
                "frontendIPsCount",
                format!("must be from 0 to {MOST_OUTBOUND_ADDRESSES}"),
            );
        }
    }
}

fn api_server(check: &mut Check<'_>, lb: &LoadBalancer, blocks: &[String], gates: Gates) {
    let (mut public, mut private) = (0, 0);
    let is_internal = lb.type_ == INTERNAL;
    for (index, frontend) in lb.frontend_ips.iter().enumerate() {
        let check = &mut check.at(format!("frontendIPs[{index}]"));
        if frontend.public_ip.is_some() {
            public += 1;
            let message = "cannot be set on a load balancer of the type Internal";
            check.require(!is_internal, "publicIP", message);
        }
        if !frontend.private_ip.is_empty() {
            private += 1;
            check.require(
                is_internal || gates.api_server_ilb,
                "privateIP",
                "needs the type Internal, or the APIServerILB feature gate",
            );
            check.address("privateIP", &frontend.private_ip, blocks);
        }
    }
    let (is_right, message) = match is_internal {
        true => (private == 1, "must have exactly one privateIP"),
        false => (public == 1, "must have exactly one publicIP"),
    };
    check.require(is_right, "frontendIPs", message);
}
