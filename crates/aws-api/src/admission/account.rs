//! ROSANetwork and ROSARoleConfig.

use capstan_api::admission::{Refusal, Request, Verdict, immutable};
use ipnet::Ipv4Net;

use super::rules::{Rules, arn_resource};
use crate::{MOST_ZONES, OidcProviderType, RosaNetwork, RosaRoleConfig, SharedVpcConfig};

/// The three tags of the owner's mark, and the four that the template adds to a subnet.
const RESERVED_TAGS: usize = 7;

pub(super) fn network(network: &RosaNetwork) -> Verdict {
    let (spec, mut rules) = (&network.spec, Rules::default());
    let (count, zones) = (spec.availability_zone_count, &spec.availability_zones);
    rules.require(
        count.is_some() == zones.is_empty(),
        "spec.availabilityZones",
        "set either this or availabilityZoneCount",
    );
    let field = match count {
        Some(_) => "spec.availabilityZoneCount",
        None => "spec.availabilityZones",
    };
    let count = count.map_or(zones.len(), |it| it.try_into().unwrap_or(usize::MAX));
    let message = format!("a network spans at most {MOST_ZONES} zones");
    rules.require(count <= MOST_ZONES, field, message);
    let is_repeated = |zone| zones.iter().filter(|it| *it == zone).count() > 1;
    rules.require(!zones.iter().any(is_repeated), field, "names a zone twice");

    let subnets = 2 * count.clamp(1, MOST_ZONES);
    let longest = 24 - subnets.next_power_of_two().ilog2();
    let fits = |range: Ipv4Net| (16..=longest).contains(&range.prefix_len().into());
    rules.require(
        spec.cidr_block.parse().is_ok_and(fits),
        "spec.cidrBlock",
        format!("must be an IPv4 range of /16 to /{longest}, to hold {subnets} subnets of /24"),
    );
    let name = &spec.stack_name;
    rules.require(
        name.len() <= 128
            && name.starts_with(|c: char| c.is_ascii_alphabetic())
            && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '-'),
        "spec.stackName",
        "must be at most 128 letters, digits or '-', beginning with a letter",
    );
    rules.tags("spec.stackTags", &spec.stack_tags, RESERVED_TAGS);
    rules.require(
        !(spec.stack_tags.keys()).any(|key| key.starts_with("capstan.dev/")),
        "spec.stackTags",
        "keys that start with capstan.dev/ are the provider's own",
    );
    rules.verdict()
}

/// Until the stack exists, a mistake can still be corrected in place.
pub(super) fn network_change(_: &Request, old: &RosaNetwork, new: &RosaNetwork) -> Vec<Refusal> {
    if old.status.subnets.is_empty() {
        return Vec::new();
    }
    let (old, new) = (&old.spec, &new.spec);
    let mut refusals = immutable("spec.cidrBlock", &old.cidr_block, &new.cidr_block);
    let (before, after) = (&old.availability_zones, &new.availability_zones);
    refusals.extend(immutable("spec.availabilityZones", before, after));
    let (before, after) = (&old.availability_zone_count, &new.availability_zone_count);
    refusals.extend(immutable("spec.availabilityZoneCount", before, after));
    refusals
}

pub(super) fn role_config(config: &RosaRoleConfig) -> Verdict {
    let (spec, mut rules) = (&config.spec, Rules::default());
    let (account, operator) = (&spec.account_role_config, &spec.operator_role_config);
    rules.version("spec.accountRoleConfig.version", &account.version);
    rules.require(
        operator.oidc_id.is_empty() == (spec.oidc_provider_type == OidcProviderType::Managed),
        "spec.operatorRoleConfig.oidcID",
        "must be set if oidcProviderType is Unmanaged, and only then",
    );
    rules.require(
        account.path.is_empty() || account.path.starts_with('/') && account.path.ends_with('/'),
        "spec.accountRoleConfig.path",
        "must begin and end with '/'",
    );
    shared_vpc(&mut rules, "accountRoleConfig", &account.shared_vpc_config);
    shared_vpc(
        &mut rules,
        "operatorRoleConfig",
        &operator.shared_vpc_config,
    );
    rules.verdict()
}

/// IAM cannot move a role, and clusters trust the issuer that they were made with.
pub(super) fn role_config_change(
    _: &Request,
    old: &RosaRoleConfig,
    new: &RosaRoleConfig,
) -> Vec<Refusal> {
    let (status, old, new) = (&old.status, &old.spec, &new.spec);
    let mut refusals = Vec::new();
    if !status.account_roles_ref.installer_role_arn.is_empty() {
        let [old, new] = [old, new].map(|it| &it.account_role_config.path);
        refusals.extend(immutable("spec.accountRoleConfig.path", old, new));
    }
    if !status.oidc_id.is_empty() {
        let [old, new] = [old, new].map(|it| &it.oidc_provider_type);
        refusals.extend(immutable("spec.oidcProviderType", old, new));
    }
    refusals
}

fn shared_vpc(rules: &mut Rules, part: &str, config: &SharedVpcConfig) {
    let is_role = |arn| arn_resource(arn, "iam").is_some_and(|it| it.starts_with("role/"));
    rules.require(
        *config == SharedVpcConfig::default()
            || is_role(&config.route_role_arn) && is_role(&config.vpc_endpoint_role_arn),
        &format!("spec.{part}.sharedVPCConfig"),
        "needs the ARN of a role in both routeRoleARN and vpcEndpointRoleArn",
    );
}
