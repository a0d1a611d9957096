//! What may not change once a cluster exists.

use std::collections::BTreeSet;

use capstan_api::admission::{Refusal, Request};

use super::{Check, balancers};
use crate::cluster::{AzureCluster, LoadBalancer, NetworkSpec, Subnet};

const OWNED_BY: &str = "sigs.k8s.io_cluster-api-provider-azure_cluster_";

impl Check<'_> {
    fn fixed<T: PartialEq>(&mut self, field: &str, old: T, new: T) {
        self.require(
            old == new,
            field,
            "is immutable; create a new cluster instead",
        );
    }

    fn fixed_once_set<T: PartialEq + Default>(&mut self, field: &str, old: &T, new: &T) {
        if *old != T::default() {
            self.fixed(field, old, new);
        }
    }
}

pub(in crate::cluster) fn change(
    _: &Request,
    old: &AzureCluster,
    new: &AzureCluster,
) -> Vec<Refusal> {
    let name = old.metadata.name.as_deref().unwrap_or_default();
    let (old, new, mut refusals) = (&old.spec, &new.spec, Vec::new());
    let check = &mut Check::new("spec", &mut refusals);
    check.fixed("resourceGroup", &old.resource_group, &new.resource_group);
    check.fixed("subscriptionID", &old.subscription_id, &new.subscription_id);
    check.fixed("location", &old.location, &new.location);
    let environments = (&old.azure_environment, &new.azure_environment);
    check.fixed("azureEnvironment", environments.0, environments.1);
    check.fixed(
        "cloudProviderConfigOverrides",
        &old.cloud_provider_config_overrides,
        &new.cloud_provider_config_overrides,
    );
    let (before, after) = (&old.control_plane_endpoint, &new.control_plane_endpoint);
    check.fixed_once_set("controlPlaneEndpoint.host", &before.host, &after.host);
    let ports = [before, after].map(|it| it.port.unwrap_or_default());
    check.fixed_once_set("controlPlaneEndpoint.port", &ports[0], &ports[1]);
    check.fixed_once_set(
        "bastionSpec.azureBastion",
        &old.bastion_spec.azure_bastion,
        &new.bastion_spec.azure_bastion,
    );
    let check = &mut check.at("networkSpec");
    network(check, &old.network_spec, &new.network_spec, name);
    refusals
}

fn network(check: &mut Check<'_>, old: &NetworkSpec, new: &NetworkSpec, cluster: &str) {
    check.fixed(
        "privateDNSZone",
        &old.private_dns_zone,
        &new.private_dns_zone,
    );
    check.fixed(
        "privateDNSZoneName",
        &old.private_dns_zone_name,
        &new.private_dns_zone_name,
    );
    check.fixed(
        "privateDNSZoneResourceGroup",
        &old.private_dns_zone_resource_group,
        &new.private_dns_zone_resource_group,
    );
    check.fixed(
        "controlPlaneOutboundLB",
        &old.control_plane_outbound_lb,
        &new.control_plane_outbound_lb,
    );
    // Machines cannot follow the cluster into another network.
    if !old.vnet.id.is_empty() {
        check.fixed("vnet.name", &old.vnet.name, &new.vnet.name);
        let groups = (&old.vnet.resource_group, &new.vnet.resource_group);
        check.fixed("vnet.resourceGroup", groups.0, groups.1);
    }
    let is_ipv6 = new.node_subnets().any(Subnet::is_ipv6);
    for (field, after) in balancers::each(new) {
        if let Some((_, before)) = balancers::each(old).find(|(it, _)| *it == field) {
            let is_fixed = field == "apiServerLB" || is_ipv6;
            balancer(&mut check.at(field), before, after, is_fixed);
        }
    }
    let owned = old.vnet.tags.get(&format!("{OWNED_BY}{cluster}"));
    for (index, after) in new.subnets.iter().enumerate() {
        let Some(before) = old.subnet(&after.name) else {
            continue;
        };
        let check = &mut check.at(format!("subnets[{index}]"));
        if owned.is_some_and(|it| it == "owned") {
            check.fixed("cidrBlocks", &before.cidr_blocks, &after.cidr_blocks);
        }
        let [before, after] = [before, after].map(|it| {
            let (table, gateway) = (&it.route_table.name, &it.nat_gateway.name);
            (&it.security_group.name, table, gateway)
        });
        check.fixed("securityGroup.name", before.0, after.0);
        check.fixed_once_set("routeTable.name", before.1, after.1);
        check.fixed_once_set("natGateway.name", before.2, after.2);
    }
}

fn balancer(check: &mut Check<'_>, old: &LoadBalancer, new: &LoadBalancer, is_fixed: bool) {
    let zones = [old, new].map(|it| it.availability_zones.iter().collect::<BTreeSet<_>>());
    check.fixed("availabilityZones", &zones[0], &zones[1]);
    if !is_fixed {
        return;
    }
    check.fixed("name", &old.name, &new.name);
    check.fixed("type", &old.type_, &new.type_);
    check.fixed(
        "idleTimeoutInMinutes",
        old.idle_timeout_in_minutes,
        new.idle_timeout_in_minutes,
    );
    if new.type_ == crate::cluster::INTERNAL {
        let [old, new] = [old, new].map(|it| it.frontend_ips.first().map(|it| &it.private_ip));
        check.fixed("frontendIPs[0].privateIP", old, new);
    }
}
