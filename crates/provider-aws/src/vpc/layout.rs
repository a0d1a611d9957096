//! Dividing a VPC's ranges among subnets, as the Go provider does.

use capstan_aws::Tags;
use capstan_aws_api::cluster::{ASSOCIATION_TAG, Subnet, VpcSpec};
use capstan_reconcile::Fault;
use ipnet::{IpNet, Ipv4Net, Ipv6Net};

use super::invalid;
use crate::names;

const USUAL_ZONES: usize = 3;
/// EC2 allows no smaller subnet.
const LONGEST_PREFIX: u8 = 28;

/// A range as EC2 stores it, without host bits.
pub(super) fn canonical(range: &str) -> String {
    let parsed = range.trim().parse::<IpNet>();
    parsed.map_or_else(|_| range.into(), |it| it.trunc().to_string())
}

fn zone_limit(vpc: &VpcSpec) -> usize {
    let limit = vpc.availability_zone_usage_limit.map(usize::try_from);
    limit.and_then(Result::ok).unwrap_or(USUAL_ZONES).max(1)
}

/// The first `count` of the largest equal parts that there are that many of.
fn split(range: &str, count: usize) -> Result<Vec<String>, Fault> {
    let parts = || {
        let whole = range.parse::<Ipv4Net>().ok()?.trunc();
        let bits = u8::try_from(count.checked_next_power_of_two()?.ilog2()).ok()?;
        let prefix = whole.prefix_len().checked_add(bits)?;
        whole
            .subnets(prefix)
            .ok()
            .filter(|_| prefix <= LONGEST_PREFIX)
    };
    let parts = parts().ok_or_else(|| {
        invalid(format!(
            "{range} is too small for {count} subnets; use a larger range or fewer zones"
        ))
    })?;
    Ok(parts.take(count).map(|part| part.to_string()).collect())
}

/// The /64 blocks of a range, from its second on.
pub(super) fn ipv6_blocks(range: &str) -> impl Iterator<Item = String> + use<> {
    let blocks = range
        .parse::<Ipv6Net>()
        .ok()
        .and_then(|it| it.subnets(64).ok());
    blocks
        .into_iter()
        .flatten()
        .skip(1)
        .map(|block| block.to_string())
}

/// A public and a private subnet in each chosen zone. `zones` are sorted, and `seed` makes a
/// random choice among them come out the same each time.
pub(super) fn default_subnets(
    cluster: &str,
    vpc: &VpcSpec,
    mut zones: Vec<String>,
    seed: &str,
) -> Result<Vec<Subnet>, Fault> {
    if vpc.availability_zone_selection == "Random" {
        zones.sort_by_cached_key(|zone| names::hash(&format!("{seed} {zone}"), 8));
    }
    zones.truncate(zone_limit(vpc));
    let count = zones.len();
    // The first part is divided again, for the subnets that are not preferred.
    let mut large = split(&vpc.cidr_block, count + 1)?.into_iter();
    let mut small = split(&large.next().unwrap_or_default(), count)?.into_iter();
    let range = vpc.ipv6.as_ref().map_or("", |it| it.cidr_block.as_str());
    let (mut large_ipv6, mut small_ipv6) = (
        ipv6_blocks(range).skip(1),
        ipv6_blocks(range).skip(1 + count),
    );
    let mut subnets = Vec::new();
    for zone in zones {
        for (role, is_public) in [("public", true), ("private", false)] {
            let (ipv4, ipv6) = match is_public == (vpc.subnet_schema == "PreferPublic") {
                true => (large.next(), large_ipv6.next()),
                false => (small.next(), small_ipv6.next()),
            };
            subnets.push(Subnet {
                id: format!("{cluster}-subnet-{role}-{zone}"),
                is_public,
                availability_zone: zone.clone(),
                cidr_block: ipv4.unwrap_or_default(),
                ipv6_cidr_block: ipv6.unwrap_or_default(),
                is_ipv6: vpc.ipv6.is_some(),
                ..Subnet::default()
            });
        }
    }
    Ok(subnets)
}

/// A private subnet for pods in each of the zones.
pub(super) fn pod_subnets(
    cluster: &str,
    vpc: &VpcSpec,
    range: &str,
    zones: impl IntoIterator<Item = String>,
) -> Result<Vec<Subnet>, Fault> {
    let parts = split(range, zone_limit(vpc))?.into_iter();
    let subnets = parts.zip(zones).map(|(cidr_block, zone)| Subnet {
        id: format!("{cluster}-subnet-secondary-{zone}"),
        cidr_block,
        availability_zone: zone,
        tags: Tags::from([(ASSOCIATION_TAG.into(), "secondary".into())]),
        ..Subnet::default()
    });
    Ok(subnets.collect())
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::*;

    fn layout(vpc: Value, seed: &str) -> Result<Vec<String>, Fault> {
        let zones = ["a", "b", "c", "d", "e", "f"].map(String::from).into();
        let subnets = default_subnets("web", &serde_json::from_value(vpc).unwrap(), zones, seed)?;
        let line = |it: Subnet| format!("{} {} {}", it.id, it.cidr_block, it.ipv6_cidr_block);
        Ok(subnets.into_iter().map(line).collect())
    }

    #[test]
    fn the_default_subnets_are_the_go_providers() {
        let vpc =
            json!({"cidrBlock": "10.0.0.0/16", "ipv6": {"cidrBlock": "2001:db8:1234:1a00::/56"}});
        assert_eq!(
            layout(vpc, "").unwrap(),
            [
                "web-subnet-public-a 10.0.0.0/20 2001:db8:1234:1a05::/64",
                "web-subnet-private-a 10.0.64.0/18 2001:db8:1234:1a02::/64",
                "web-subnet-public-b 10.0.16.0/20 2001:db8:1234:1a06::/64",
                "web-subnet-private-b 10.0.128.0/18 2001:db8:1234:1a03::/64",
                "web-subnet-public-c 10.0.32.0/20 2001:db8:1234:1a07::/64",
                "web-subnet-private-c 10.0.192.0/18 2001:db8:1234:1a04::/64",
            ]
        );
    }

    #[test]
    fn a_random_choice_of_zones_is_the_same_on_every_attempt() {
        let vpc = json!({"cidrBlock": "10.0.0.0/16", "availabilityZoneSelection": "Random"});
        let choice = |seed| layout(vpc.clone(), seed).unwrap();
        assert_eq!(choice("one"), choice("one"));
        assert!(
            ["two", "three", "four"]
                .iter()
                .any(|seed| choice(seed) != choice("one"))
        );
    }

    #[test]
    fn a_range_that_is_too_small_is_refused() {
        let fault = layout(json!({"cidrBlock": "10.0.0.0/26"}), "").unwrap_err();
        assert!(
            fault.why().message.contains("too small for 3 subnets"),
            "{fault}"
        );
        assert!(split("10.0.0.0/8", usize::MAX).is_err());
    }
}
