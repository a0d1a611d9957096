//! The address space, the subnets and what is attached to them.

use ipnet::IpNet;

use super::{Check, contains, is_name};
use crate::cluster::{NetworkSpec, PrivateEndpoint, ServiceEndpoint, Subnet};

pub(super) fn network(check: &mut Check<'_>, network: &NetworkSpec) {
    let vnet = &network.vnet;
    for block in &vnet.cidr_blocks {
        let message = format!("{block:?} must be a range such as 10.0.0.0/8");
        check.require(block.parse::<IpNet>().is_ok(), "vnet.cidrBlocks", message);
    }
    let remotes = vnet.peerings.iter();
    let remotes = remotes.map(|it| format!("{}/{}", it.resource_group, it.remote_vnet_name));
    distinct(check, "vnet.peerings", remotes);
    distinct(check, "subnets", network.subnets.iter().map(|it| &it.name));
    for (index, each) in network.subnets.iter().enumerate() {
        let check = &mut check.at(format!("subnets[{index}]"));
        subnet(check, each, &vnet.cidr_blocks);
    }
}

fn subnet(check: &mut Check<'_>, subnet: &Subnet, space: &[String]) {
    check.name("name", &subnet.name);
    for block in &subnet.cidr_blocks {
        check.require(
            (block.parse::<IpNet>()).is_ok_and(|it| contains(space, it.addr())),
            "cidrBlocks",
            format!("{block:?} must be a range within vnet.cidrBlocks"),
        );
    }
    for (index, rule) in subnet.security_group.security_rules.iter().enumerate() {
        let check = &mut check.at(format!("securityGroup.securityRules[{index}]"));
        let is_in_range = (100..=4096).contains(&rule.priority);
        check.require(is_in_range, "priority", "must be from 100 to 4096");
        check.require(
            rule.source.is_none() || rule.sources.is_empty(),
            "sources",
            "cannot be set together with source",
        );
    }
    for (index, each) in subnet.service_endpoints.iter().enumerate() {
        service_endpoint(&mut check.at(format!("serviceEndpoints[{index}]")), each);
    }
    for (index, each) in subnet.private_endpoints.iter().enumerate() {
        let check = &mut check.at(format!("privateEndpoints[{index}]"));
        private_endpoint(check, each, &subnet.cidr_blocks);
    }
}

fn service_endpoint(check: &mut Check<'_>, endpoint: &ServiceEndpoint) {
    let service = endpoint.service.strip_prefix("Microsoft.");
    check.require(
        service.is_some_and(|it| is_name(it, "")),
        "service",
        "must name a service, such as Microsoft.Storage",
    );
    let locations = &endpoint.locations;
    check.require(
        !locations.is_empty(),
        "locations",
        "must list a region, or *",
    );
    distinct(check, "locations", locations);
    for location in locations {
        let canonical = crate::canonical_location(location);
        let message = match is_name(&canonical, "") {
            true => format!("{location:?} must be spelt {canonical}"),
            false => format!("{location:?} must be a region, such as westeurope, or *"),
        };
        let is_region = is_name(location, "") && *location == canonical;
        check.require(is_region || location == "*", "locations", message);
    }
}

fn private_endpoint(check: &mut Check<'_>, endpoint: &PrivateEndpoint, blocks: &[String]) {
    check.name("name", &endpoint.name);
    let connections = &endpoint.private_link_service_connections;
    check.require(
        !connections.is_empty(),
        "privateLinkServiceConnections",
        "must list at least one service",
    );
    for (index, connection) in connections.iter().enumerate() {
        let check = &mut check.at(format!("privateLinkServiceConnections[{index}]"));
        let id = connection.private_link_service_id.to_lowercase();
        let parts: Vec<_> = id.trim().trim_start_matches('/').split('/').collect();
        check.require(
            matches!(
                parts[..],
                [
                    "subscriptions",
                    _,
                    "resourcegroups",
                    _,
                    "providers",
                    _,
                    _,
                    _,
                    ..
                ]
            ),
            "privateLinkServiceID",
            "must be a resource id: /subscriptions/…/resourceGroups/…/providers/…",
        );
        if !connection.name.is_empty() {
            check.name("name", &connection.name);
        }
    }
    for address in &endpoint.private_ip_addresses {
        check.address("privateIPAddresses", address, blocks);
    }
}

/// Azure takes names in any case.
fn distinct(check: &mut Check<'_>, field: &str, names: impl IntoIterator<Item = impl AsRef<str>>) {
    let mut seen = std::collections::HashSet::new();
    for name in names {
        let name = name.as_ref();
        let is_new = seen.insert(name.to_lowercase());
        check.require(is_new, field, format!("lists {name} twice"));
    }
}
