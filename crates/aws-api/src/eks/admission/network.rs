use ipnet::{IpNet, Ipv4Net};
use serde_json::json;

use crate::admission::rules::Rules;
use crate::cluster::{check_network, default_network, roles};
use crate::eks::{ControlPlaneSpec, Minor};

const POD_RANGES: [&str; 2] = ["100.64.0.0/10", "198.19.0.0/16"];
const FIRST_WITH_IPV6: Minor = Minor::new(1, 21);
const FIRST_CNI_WITH_IPV6: (u64, u64, u64) = (1, 10, 2);

/// The fields that are set but cannot take effect, below the spec, each with what to do instead.
pub fn unsupported(spec: &ControlPlaneSpec) -> Vec<(&'static str, &'static str)> {
    const NO_NODE_GROUP: &str =
        "EKS makes the nodes' security group; use additionalNodeIngressRules";
    let network = &spec.network;
    let mut defaults = json!({});
    default_network(&mut defaults);
    let has_own_cni_rules = network.cni.as_ref().is_some_and(|cni| {
        !cni.cni_ingress_rules.is_empty() && json!(cni) != defaults["network"]["cni"]
    });
    let mut overridden = network.security_group_overrides.keys();
    let fields = [
        (has_own_cni_rules, "network.cni", NO_NODE_GROUP),
        (
            !network.node_port_ingress_rule_cidr_blocks.is_empty(),
            "network.nodePortIngressRuleCidrBlocks",
            NO_NODE_GROUP,
        ),
        (
            overridden.any(|role| ![roles::EKS_NODE, roles::BASTION].contains(&role.as_str())),
            "network.securityGroupOverrides",
            "an EKS cluster has only the roles node-eks-additional and bastion; remove the others",
        ),
    ];
    let set = fields.into_iter().filter(|(is_set, ..)| *is_set);
    set.map(|(_, field, cure)| (field, cure)).collect()
}

pub(super) fn check(rules: &mut Rules, at: &str, spec: &ControlPlaneSpec) {
    let (network, access) = (&spec.network, &spec.endpoint_access);
    check_network(rules, at, network);
    for (field, cure) in unsupported(spec) {
        rules.require(false, &format!("{at}.{field}"), cure);
    }
    // Subnets are known by their ids alone until the provider has looked them up.
    let is_public_only = !network.vpc.id.is_empty() && network.private_subnets().next().is_none();
    rules.require(
        !spec.restrict_private_subnets || !is_public_only,
        &format!("{at}.restrictPrivateSubnets"),
        "needs private subnets in network.subnets",
    );
    rules.require(
        access.public != Some(false) || access.private == Some(true),
        &format!("{at}.endpointAccess"),
        "leaves no way in; set private: true",
    );
    for (index, range) in access.public_cidrs.iter().enumerate() {
        rules.require(
            range.trim().parse::<IpNet>().is_ok(),
            &format!("{at}.endpointAccess.publicCIDRs[{index}]"),
            format!("{range:?} is no CIDR block; write one such as 203.0.113.0/24"),
        );
    }
    if !spec.secondary_cidr_block.is_empty() {
        check_pod_range(rules, &format!("{at}.secondaryCidrBlock"), spec);
    }
    check_ipv6(rules, at, spec);
}

fn check_pod_range(rules: &mut Rules, field: &str, spec: &ControlPlaneSpec) {
    let (text, vpc) = (&spec.secondary_cidr_block, &spec.network.vpc);
    let Ok(range) = text.parse::<Ipv4Net>() else {
        let message = format!("{text:?} is no CIDR block; write one such as 100.64.0.0/16");
        return rules.require(false, field, message);
    };
    let has_size = (16..=28).contains(&range.prefix_len());
    rules.require(has_size, field, "must be between a /16 and a /28");
    let mut allowed = POD_RANGES.iter().flat_map(|it| it.parse::<Ipv4Net>());
    let message = format!("must lie within {}", POD_RANGES.join(" or "));
    rules.require(allowed.any(|it| it.contains(&range)), field, message);
    let message = "is the VPC's primary range; choose another";
    rules.require(*text != vpc.cidr_block, field, message);
    let blocks = &vpc.secondary_cidr_blocks;
    rules.require(
        blocks.is_empty() || blocks.iter().any(|it| it.ipv4_cidr_block == *text),
        field,
        "must also be listed in network.vpc.secondaryCidrBlocks",
    );
}

fn check_ipv6(rules: &mut Rules, at: &str, spec: &ControlPlaneSpec) {
    let vpc = &spec.network.vpc;
    let Some(ipv6) = &vpc.ipv6 else { return };
    let field = |name: &str| format!("{at}.{name}");
    let names = vpc.private_dns_hostname_type_on_launch.as_deref();
    rules.require(
        names.is_none_or(|it| it == "resource-name"),
        &field("network.vpc.privateDnsHostnameTypeOnLaunch"),
        "must be resource-name with IPv6",
    );
    // The provider fills in the range together with the VPC's id.
    if vpc.id.is_empty() {
        let is_own = !ipv6.cidr_block.is_empty();
        let pool = field("network.vpc.ipv6.poolId");
        let message = "is required with cidrBlock";
        rules.require(!is_own || !ipv6.pool_id.is_empty(), &pool, message);
        rules.require(
            ipv6.ipam_pool.is_none() || (!is_own && ipv6.pool_id.is_empty()),
            &field("network.vpc.ipv6.ipamPool"),
            "excludes poolId and cidrBlock",
        );
    }
    let Some(version) = Minor::parse(&spec.version) else {
        return;
    };
    let message = format!("must be {FIRST_WITH_IPV6} or later with IPv6");
    rules.require(version >= FIRST_WITH_IPV6, &field("version"), message);
    let message = "must be listed with IPv6";
    rules.require(!spec.addons.is_empty(), &field("addons"), message);
    for cni in spec.addons.iter().filter(|it| it.name == "vpc-cni") {
        let version = semver::Version::parse(cni.version.trim().trim_start_matches('v'));
        rules.require(
            version.is_ok_and(|it| (it.major, it.minor, it.patch) >= FIRST_CNI_WITH_IPV6),
            &field("addons"),
            "need vpc-cni v1.10.2 or later with IPv6",
        );
    }
}
