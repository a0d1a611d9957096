//! What makes a spec valid.

mod balancers;
mod changes;
mod subnets;

use std::net::IpAddr;

use capstan_api::admission::Refusal;
use ipnet::IpNet;

pub(super) use changes::change;

use super::{AzureCluster, AzureClusterSpec, PUBLIC_CLOUD, SubnetRole};
use crate::Gates;

const CLOUDS: [&str; 3] = [PUBLIC_CLOUD, "AzureUSGovernmentCloud", "AzureChinaCloud"];
/// Leaves room for what is appended to it in the names of resources.
const LONGEST_NAME: usize = 44;

/// Collects refusals of fields below one path.
struct Check<'a> {
    path: String,
    refusals: &'a mut Vec<Refusal>,
}

impl<'a> Check<'a> {
    fn new(path: &str, refusals: &'a mut Vec<Refusal>) -> Self {
        let path = path.into();
        Self { path, refusals }
    }

    fn at(&mut self, field: impl AsRef<str>) -> Check<'_> {
        Check::new(&format!("{}.{}", self.path, field.as_ref()), self.refusals)
    }

    fn require(&mut self, holds: bool, field: &str, message: impl Into<String>) {
        if !holds {
            let refusal = Refusal::new(format!("{}.{field}", self.path), message.into());
            self.refusals.push(refusal);
        }
    }

    fn name(&mut self, field: &str, name: &str) {
        let message = "must be made of letters, digits, '-', '_' and '.'";
        self.require(is_name(name, "-_."), field, message);
    }

    fn group(&mut self, field: &str, name: &str) {
        let message = "must be made of letters, digits, parentheses, '-', '_' and '.'";
        self.require(is_name(name, "-_.()"), field, message);
    }

    fn address(&mut self, field: &str, address: &str, blocks: &[String]) {
        let is_within = address.parse().is_ok_and(|it| contains(blocks, it));
        let message = format!("{address:?} must be an address within the subnet's cidrBlocks");
        self.require(is_within, field, message);
    }
}

fn is_name(name: &str, marks: &str) -> bool {
    let is_allowed = |c: char| c.is_ascii_alphanumeric() || marks.contains(c);
    !name.is_empty() && name.chars().all(is_allowed)
}

fn contains(blocks: &[String], address: IpAddr) -> bool {
    let mut networks = blocks.iter().filter_map(|it| it.parse::<IpNet>().ok());
    networks.any(|network| network.contains(&address))
}

/// Why admission would refuse a cluster that has its defaults.
pub fn refusals(cluster: &AzureCluster, gates: Gates) -> Vec<Refusal> {
    let (spec, mut refusals) = (&cluster.spec, Vec::new());
    let name = cluster.metadata.name.as_deref().unwrap_or_default();
    Check::new("metadata", &mut refusals).require(
        (2..=LONGEST_NAME).contains(&name.len()) && is_name(name, "-"),
        "name",
        format!("must have 2 to {LONGEST_NAME} lower-case letters, digits or '-'"),
    );
    let mut check = Check::new("spec", &mut refusals);
    common(&mut check, spec);
    check.require(
        is_name(&crate::canonical_location(&spec.location), ""),
        "location",
        "must name a region, such as westeurope",
    );
    check.require(
        spec.extended_location.is_none() || gates.edge_zone,
        "extendedLocation",
        "needs the EdgeZone feature gate; start the manager with --feature-gates=EdgeZone=true",
    );
    let identity = spec.identity_ref.as_ref();
    check.require(
        identity.is_some_and(|it| !it.name.is_empty()),
        "identityRef",
        "must name an AzureClusterIdentity",
    );
    check.require(
        identity.is_none_or(|it| it.kind == "AzureClusterIdentity"),
        "identityRef.kind",
        "must be AzureClusterIdentity",
    );
    if let Some(bastion) = &spec.bastion_spec.azure_bastion {
        check.require(
            bastion.enable_tunneling != Some(true) || bastion.sku == "Standard",
            "bastionSpec.azureBastion.sku",
            "must be Standard for enableTunneling",
        );
    }
    let vnet = &spec.network_spec.vnet;
    check.group("networkSpec.vnet.resourceGroup", &vnet.resource_group);
    balancers::named(&mut check.at("networkSpec"), spec, gates);
    refusals.extend(ineffective("spec", spec));
    refusals
}

pub(super) fn template(spec: &AzureClusterSpec) -> Vec<Refusal> {
    let mut refusals = ineffective("spec.template.spec", spec);
    common(&mut Check::new("spec.template.spec", &mut refusals), spec);
    refusals
}

fn common(check: &mut Check<'_>, spec: &AzureClusterSpec) {
    check.require(
        CLOUDS.contains(&spec.azure_environment.trim()),
        "azureEnvironment",
        format!("must be one of {}", CLOUDS.join(", ")),
    );
    check.require(
        (spec.bastion_spec.azure_bastion.iter()).all(|it| it.subnet.role == SubnetRole::Bastion),
        "bastionSpec.azureBastion.subnet.role",
        "must be bastion",
    );
    let network = &spec.network_spec;
    let check = &mut check.at("networkSpec");
    subnets::network(check, network);
    balancers::classes(check, spec);
    let zone = &network.private_dns_zone_name;
    if !zone.is_empty() {
        check.require(
            network.is_private() || !spec.has_control_plane(),
            "privateDNSZoneName",
            "is only for an apiServerLB of the type Internal",
        );
        let is_label = |it: &str| it.len() <= 63 && is_name(it, "-_") && !it.starts_with('-');
        check.require(
            zone.len() <= 253 && zone.trim_end_matches('.').split('.').all(is_label),
            "privateDNSZoneName",
            "must be a DNS name",
        );
    }
    let (field, group) = (
        "privateDNSZoneResourceGroup",
        &network.private_dns_zone_resource_group,
    );
    if !group.is_empty() {
        check.require(!zone.is_empty(), field, "needs privateDNSZoneName");
        check.group(field, group);
    }
}

/// The fields below `path` that are set to something which would have no effect.
pub fn ineffective(path: &str, spec: &AzureClusterSpec) -> Vec<Refusal> {
    let mut refusals = Vec::new();
    let mut check = Check::new(path, &mut refusals);
    if let Some(identity) = &spec.identity_ref {
        let check = &mut check.at("identityRef");
        for (field, value) in [
            ("fieldPath", &identity.field_path),
            ("resourceVersion", &identity.resource_version),
            ("uid", &identity.uid),
        ] {
            let message = "has no effect, since the identity is found by name; remove it";
            check.require(value.is_empty(), field, message);
        }
        let group = identity.api_version.split('/').next().unwrap_or_default();
        check.require(
            ["", crate::GROUP].contains(&group),
            "apiVersion",
            format!("must be {}/v1beta1", crate::GROUP),
        );
    }
    let mut agree = |field: String, id: &str, name: &str| {
        let named = id.trim().rsplit('/').next().unwrap_or_default();
        let message = "has no effect, since the name beside it decides; make them agree";
        let field = format!("{field}.id");
        check.require(
            id.is_empty() || named.eq_ignore_ascii_case(name),
            &field,
            message,
        );
    };
    for (field, lb) in balancers::each(&spec.network_spec) {
        agree(format!("networkSpec.{field}"), &lb.id, &lb.name);
    }
    let listed = spec.network_spec.subnets.len();
    for (index, subnet) in spec.all_subnets().enumerate() {
        let mut at = format!("networkSpec.subnets[{index}]");
        // In the other subnets, the provider fills these two in.
        if index == listed {
            at = "bastionSpec.azureBastion.subnet".into();
            let gateway = &subnet.nat_gateway;
            agree(at.clone(), &subnet.id, &subnet.name);
            agree(format!("{at}.natGateway"), &gateway.id, &gateway.name);
        }
        let (group, table) = (&subnet.security_group, &subnet.route_table);
        agree(format!("{at}.securityGroup"), &group.id, &group.name);
        agree(format!("{at}.routeTable"), &table.id, &table.name);
    }
    refusals
}
