//! Defaults and checks for what AWSCluster and AWSManagedControlPlane share.

use capstan_api::ObjectMeta;
use capstan_api::admission::set_default;
use ipnet::IpNet;
use serde_json::{Value, json};

use super::{
    Bastion, GARBAGE_TASKS, GARBAGE_TASKS_ANNOTATION, IngressRule, NetworkSpec, VpcSpec, roles,
};
use crate::admission::rules::Rules;

/// Fills in `network` and `bastion` of a spec.
pub(crate) fn default_network(spec: &mut Value) {
    // An empty `cni` means no rules.
    if spec["network"]["cni"].is_null() {
        let calico = json!([
            {"description": "bgp (calico)", "protocol": "tcp", "fromPort": 179, "toPort": 179},
            {"description": "IP-in-IP (calico)", "protocol": "4", "fromPort": -1, "toPort": 65535},
        ]);
        set_default(spec, "network.cni.cniIngressRules", calico);
    }
    // The schema's defaults reach only into a `vpc` that is there.
    set_default(spec, "network.vpc.availabilityZoneUsageLimit", 3);
    set_default(spec, "network.vpc.availabilityZoneSelection", "Ordered");
    set_default(spec, "network.vpc.subnetSchema", "PreferPrivate");
    if spec["bastion"]["disableIngressRules"] != true {
        let everybody = json!(["0.0.0.0/0", "::/0"]);
        set_default(spec, "bastion.allowedCIDRBlocks", everybody);
    }
}

/// `at` is the path of the spec.
pub(crate) fn check_bastion(rules: &mut Rules, at: &str, bastion: &Bastion) {
    let field = format!("{at}.bastion.allowedCIDRBlocks");
    let is_consistent = !bastion.disable_ingress_rules || bastion.allowed_cidr_blocks.is_empty();
    rules.require(is_consistent, &field, "excludes disableIngressRules");
    check_ranges(rules, &field, &bastion.allowed_cidr_blocks);
}

pub(crate) fn check_garbage(rules: &mut Rules, object: &ObjectMeta) {
    let annotations = object.annotations.as_ref();
    let tasks = annotations.and_then(|it| it.get(GARBAGE_TASKS_ANNOTATION));
    let tasks = tasks.into_iter().flat_map(|tasks| tasks.split(','));
    for task in tasks.map(str::trim).filter(|task| !task.is_empty()) {
        let known = GARBAGE_TASKS.join(", ");
        let message = format!("{GARBAGE_TASKS_ANNOTATION} has {task:?}; choose among {known}");
        rules.require(
            GARBAGE_TASKS.contains(&task),
            "metadata.annotations",
            message,
        );
    }
}

/// `at` is the path of the spec.
pub(crate) fn check_network(rules: &mut Rules, at: &str, network: &NetworkSpec) {
    let at = format!("{at}.network");
    check_vpc(rules, &format!("{at}.vpc"), &network.vpc);
    for (index, subnet) in network.subnets.iter().enumerate() {
        let field = |name| format!("{at}.subnets[{index}].{name}");
        check_range(rules, &field("cidrBlock"), &subnet.cidr_block);
        check_range(rules, &field("ipv6CidrBlock"), &subnet.ipv6_cidr_block);
        rules.require(
            !subnet.is_edge() || subnet.parent_zone_name.is_some(),
            &field("parentZoneName"),
            "is required in a Local or Wavelength zone",
        );
    }
    for role in network.security_group_overrides.keys() {
        rules.require(
            roles::ALL.contains(&role.as_str()),
            &format!("{at}.securityGroupOverrides"),
            format!("{role:?} is no role; use {}", roles::ALL.join(", ")),
        );
    }
    let field = format!("{at}.additionalControlPlaneIngressRules");
    check_ingress(
        rules,
        &field,
        &network.additional_control_plane_ingress_rules,
    );
    let field = format!("{at}.additionalNodeIngressRules");
    check_ingress(rules, &field, &network.additional_node_ingress_rules);
    let field = format!("{at}.nodePortIngressRuleCidrBlocks");
    check_ranges(rules, &field, &network.node_port_ingress_rule_cidr_blocks);
}

pub(super) fn check_ingress(rules: &mut Rules, field: &str, ingress: &[IngressRule]) {
    for (index, rule) in ingress.iter().enumerate() {
        let field = format!("{field}[{index}]");
        let sources = [
            rule.nat_gateways_ips_source,
            !rule.cidr_blocks.is_empty() || !rule.ipv6_cidr_blocks.is_empty(),
            !rule.source_security_group_ids.is_empty()
                || !rule.source_security_group_roles.is_empty(),
        ];
        rules.require(
            sources.into_iter().filter(|is_set| *is_set).count() <= 1,
            &field,
            "may admit only one of CIDR blocks, security groups and NAT gateways; split the rule",
        );
        check_ranges(rules, &format!("{field}.cidrBlocks"), &rule.cidr_blocks);
        let field = format!("{field}.ipv6CidrBlocks");
        check_ranges(rules, &field, &rule.ipv6_cidr_blocks);
    }
}

fn check_vpc(rules: &mut Rules, at: &str, vpc: &VpcSpec) {
    let field = |name: &str| format!("{at}.{name}");
    check_range(rules, &field("cidrBlock"), &vpc.cidr_block);
    // The provider fills in the range together with the id.
    let has_one_source = vpc.cidr_block.is_empty() || vpc.ipam_pool.is_none() || !vpc.id.is_empty();
    rules.require(has_one_source, &field("cidrBlock"), "excludes ipamPool");
    let ipv6 = vpc.ipv6.clone().unwrap_or_default();
    check_range(rules, &field("ipv6.cidrBlock"), &ipv6.cidr_block);
    for (name, pool) in [
        ("ipamPool", &vpc.ipam_pool),
        ("ipv6.ipamPool", &ipv6.ipam_pool),
    ] {
        let is_named = (pool.iter()).all(|pool| !pool.id.is_empty() || !pool.name.is_empty());
        rules.require(is_named, &field(name), "needs an id or a name");
    }
    for (index, block) in vpc.secondary_cidr_blocks.iter().enumerate() {
        let field = field(&format!("secondaryCidrBlocks[{index}].ipv4CidrBlock"));
        check_range(rules, &field, &block.ipv4_cidr_block);
        let is_other = block.ipv4_cidr_block != vpc.cidr_block;
        rules.require(is_other, &field, "is the VPC's primary range; remove it");
    }
    if let Some(pool) = &vpc.elastic_ip_pool {
        rules.elastic_ip_pool(&field("elasticIpPool"), pool);
    }
}

fn check_ranges(rules: &mut Rules, field: &str, ranges: &[String]) {
    for (index, range) in ranges.iter().enumerate() {
        require_range(rules, &format!("{field}[{index}]"), range);
    }
}

fn check_range(rules: &mut Rules, field: &str, range: &str) {
    if !range.is_empty() {
        require_range(rules, field, range);
    }
}

fn require_range(rules: &mut Rules, field: &str, range: &str) {
    let message = format!("{range:?} is no CIDR block; write one such as 10.0.0.0/16");
    rules.require(range.parse::<IpNet>().is_ok(), field, message);
}
