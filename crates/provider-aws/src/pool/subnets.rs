//! Where a pool's instances go.

use std::collections::BTreeSet;

use capstan_aws::Aws;
use capstan_aws_api::cluster::ASSOCIATION_TAG;
use capstan_aws_api::machine::ResourceReference;
use capstan_reconcile::Fault;

use crate::machine::placement;
use crate::machine::site::Subnet;

const NO_SUBNETS: &str = "NoSubnets";

/// The subnets that are given by id, and those that match all the given filters together, which is
/// how the Go provider reads them.
pub async fn named(aws: &Aws, references: &[ResourceReference]) -> Result<BTreeSet<String>, Fault> {
    let mut ids: BTreeSet<_> = references.iter().filter_map(|it| it.id.clone()).collect();
    let by_filters = references.iter().filter(|it| it.id.is_none());
    let filters: Vec<_> = by_filters.flat_map(placement::filters).collect();
    if filters.is_empty() {
        return Ok(ids);
    }
    let mut found = aws.subnets_matching(&filters).await?;
    // Those of the secondary CIDR block are for Pods.
    found.retain(|subnet| !crate::names::has(&subnet.tags, ASSOCIATION_TAG, "secondary"));
    ids.extend(found.into_iter().map(|subnet| subnet.id));
    match ids.is_empty() {
        true => Err(Fault::rejected(
            NO_SUBNETS,
            "no subnet matches all the filters of spec.subnets; correct them",
        )),
        false => Ok(ids),
    }
}

/// The cluster's subnets of that `kind` in the pool's zones, or else in the MachinePool's. With no
/// zones, its private ones.
pub fn of_cluster(
    subnets: &[Subnet],
    zones: &[String],
    failure_domains: &[String],
    kind: &str,
) -> Result<BTreeSet<String>, Fault> {
    let choose = |zone: Option<&String>, kind: &str| {
        let fits = |subnet: &&Subnet| match kind {
            "public" => subnet.is_public && !subnet.is_cni,
            "private" => !subnet.is_public && !subnet.is_cni,
            _ => true,
        };
        let regular = subnets.iter().filter(|subnet| !subnet.is_edge);
        let in_zone = regular.filter(|subnet| zone.is_none_or(|zone| subnet.zone == *zone));
        let ids: BTreeSet<_> = in_zone.filter(fits).map(|it| it.id.clone()).collect();
        if !ids.is_empty() {
            return Ok(ids);
        }
        let place = zone
            .map(|zone| format!(" in zone {zone}"))
            .unwrap_or_default();
        let kind = if ["", "all"].contains(&kind) {
            "usable"
        } else {
            kind
        };
        let message =
            format!("the cluster has no {kind} subnet{place}; name subnets or other zones");
        Err(Fault::rejected(NO_SUBNETS, message))
    };
    let zones = if zones.is_empty() {
        failure_domains
    } else {
        zones
    };
    if zones.is_empty() {
        return choose(None, "private");
    }
    let mut ids = BTreeSet::new();
    for zone in zones {
        ids.extend(choose(Some(zone), kind)?);
    }
    Ok(ids)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn zones_and_kinds_choose_among_the_clusters_subnets() {
        let subnets = ["a-public", "a-private", "a-cni", "b-private", "c-edge"].map(|id| Subnet {
            id: id.into(),
            zone: id.split('-').next().unwrap().into(),
            is_public: id.ends_with("public"),
            is_cni: id.ends_with("cni"),
            is_edge: id.ends_with("edge"),
            is_ipv6: false,
        });
        let chosen = |zones: &str, domains: &str, kind| {
            let list = |text: &str| Vec::from_iter(text.chars().map(String::from));
            match of_cluster(&subnets, &list(zones), &list(domains), kind) {
                Ok(ids) => Vec::from_iter(ids).join(" "),
                Err(fault) => fault.why().message,
            }
        };
        assert_eq!(chosen("", "", "public"), "a-private b-private");
        assert_eq!(chosen("a", "b", ""), "a-cni a-private a-public");
        assert_eq!(chosen("", "ab", "private"), "a-private b-private");
        assert_eq!(chosen("a", "", "public"), "a-public");
        assert!(chosen("ab", "", "public").contains("no public subnet in zone b"));
        assert!(chosen("c", "", "all").contains("no usable subnet in zone c"));
    }
}
