//! Which subnet and security groups an instance gets.

use std::collections::BTreeSet;

use capstan_aws::Aws;
use capstan_aws::compute::{Filter, FoundSubnet};
use capstan_aws_api::cluster::ASSOCIATION_TAG;
use capstan_aws_api::machine::{AwsMachineSpec, ResourceReference};
use capstan_reconcile::Fault;

use super::site::{Site, Subnet};
use crate::names;

const NO_SUBNET: &str = "SubnetNotFound";

pub fn filters(reference: &ResourceReference) -> Vec<Filter> {
    let filters = reference.filters.iter().map(|it| Filter {
        name: it.name.clone(),
        values: it.values.clone(),
    });
    filters.collect()
}

/// The security groups that these references stand for, sorted.
pub async fn group_ids(aws: &Aws, references: &[ResourceReference]) -> Result<Vec<String>, Fault> {
    let mut ids = BTreeSet::new();
    for reference in references {
        if let Some(id) = &reference.id {
            ids.insert(id.trim().to_owned());
        } else if !reference.filters.is_empty() {
            let filters = filters(reference);
            let found = aws.groups_matching(&filters).await?;
            if found.is_empty() {
                let message = format!(
                    "no security group matches {}; correct additionalSecurityGroups",
                    describe(&filters)
                );
                return Err(Fault::rejected("SecurityGroupNotFound", message));
            }
            ids.extend(found);
        }
    }
    Ok(ids.into_iter().collect())
}

/// The groups that a machine has for its place in the cluster.
pub fn core_groups(
    site: &Site,
    spec: &AwsMachineSpec,
    is_control_plane: bool,
) -> Result<Vec<String>, Fault> {
    let roles = [
        ("node", true),
        ("lb", !site.is_eks),
        ("node-eks-additional", site.is_eks && !is_control_plane),
        ("controlplane", is_control_plane),
    ];
    let roles = roles.into_iter().filter(|(_, applies)| *applies);
    let groups = roles.filter_map(|(role, _)| match spec.security_group_overrides.get(role) {
        Some(id) => Some(Ok(id.trim().to_owned())),
        None if site.is_external => None,
        None => Some(site.group(role)),
    });
    groups.collect()
}

/// `zone` is the Machine's failure domain.
pub async fn subnet(
    aws: &Aws,
    site: &Site,
    spec: &AwsMachineSpec,
    zone: Option<&str>,
) -> Result<Subnet, Fault> {
    let is_public = spec.public_ip == Some(true);
    let reference = spec.subnet.as_ref();
    let mut wanted = reference.map(filters).unwrap_or_default();
    wanted
        .extend(reference.and_then(|it| Some(Filter::new("subnet-id", it.id.as_deref()?.trim()))));
    if wanted.is_empty() {
        return of_cluster(site, is_public, zone);
    }
    let found = aws.subnets_matching(&wanted).await?;
    choose(site, found, is_public, zone).ok_or_else(|| {
        let sort = if is_public { "public subnet" } else { "subnet" };
        let message = format!(
            "no {sort} for machines{} matches {}; correct spec.subnet",
            within(zone),
            describe(&wanted)
        );
        Fault::rejected(NO_SUBNET, message)
    })
}

fn of_cluster(site: &Site, is_public: bool, zone: Option<&str>) -> Result<Subnet, Fault> {
    let fits = |it: &&Subnet| {
        let is_placed = zone.map_or(!it.is_edge, |zone| zone == it.zone);
        is_placed && it.is_public == is_public && !it.is_cni
    };
    site.subnets.iter().find(fits).cloned().ok_or_else(|| {
        let sort = if is_public { "public" } else { "private" };
        let message = format!(
            "{} has no {sort} subnet{}; add one, or set spec.subnet",
            site.object,
            within(zone)
        );
        Fault::rejected(NO_SUBNET, message)
    })
}

fn choose(
    site: &Site,
    mut found: Vec<FoundSubnet>,
    is_public: bool,
    zone: Option<&str>,
) -> Option<Subnet> {
    found.sort_by_key(|it| it.vpc != site.vpc);
    // An externally managed cluster need not list its subnets.
    let is_known_public = |id: &str| match site.subnets.iter().find(|it| it.id == id) {
        Some(listed) => listed.is_public,
        None => site.is_external,
    };
    let chosen = found.into_iter().find(|it| {
        zone.is_none_or(|zone| zone == it.zone)
            && (!is_public || is_known_public(&it.id))
            && !names::has(&it.tags, ASSOCIATION_TAG, "secondary")
    })?;
    Some(Subnet {
        id: chosen.id,
        zone: chosen.zone,
        is_ipv6: chosen.has_ipv6,
        ..Subnet::default()
    })
}

fn within(zone: Option<&str>) -> String {
    zone.map(|zone| format!(" in {zone}")).unwrap_or_default()
}

fn describe(filters: &[Filter]) -> String {
    let each = filters
        .iter()
        .map(|it| format!("{}={}", it.name, it.values.join(",")));
    each.collect::<Vec<_>>().join(" and ")
}

#[cfg(test)]
mod tests {
    use super::*;

    fn site() -> Site {
        let subnet = |id: &str, zone: &str| Subnet {
            id: id.into(),
            zone: zone.into(),
            is_public: id.starts_with("public"),
            is_edge: id == "edge",
            is_cni: id == "pods",
            is_ipv6: false,
        };
        let subnets = [
            ("edge", "e"),
            ("pods", "a"),
            ("public-a", "a"),
            ("a", "a"),
            ("b", "b"),
        ];
        let roles = ["node", "lb", "controlplane", "node-eks-additional"];
        Site {
            vpc: "own".into(),
            subnets: subnets.map(|(id, zone)| subnet(id, zone)).into(),
            security_groups: roles.map(|role| (role.into(), role.into())).into(),
            ..Site::default()
        }
    }

    #[test]
    fn a_machine_gets_an_ordinary_subnet_of_its_zone() {
        let id = |is_public, zone| of_cluster(&site(), is_public, zone).map(|it| it.id).ok();
        assert_eq!(id(false, None).unwrap(), "a");
        assert_eq!(id(false, Some("b")).unwrap(), "b");
        assert_eq!(id(true, None).unwrap(), "public-a");
        assert_eq!(id(true, Some("b")), None);
    }

    #[test]
    fn a_search_prefers_the_clusters_vpc_and_obeys_the_zone() {
        let found = [("x", "other", "a"), ("a", "own", "a"), ("b", "own", "b")];
        let found = found.map(|(id, vpc, zone)| FoundSubnet {
            id: id.into(),
            vpc: vpc.into(),
            zone: zone.into(),
            ..FoundSubnet::default()
        });
        let id = |is_public, zone| choose(&site(), found.to_vec(), is_public, zone).map(|it| it.id);
        assert_eq!(id(false, None).unwrap(), "a");
        assert_eq!(id(false, Some("b")).unwrap(), "b");
        assert_eq!(id(true, None), None);
    }

    #[test]
    fn groups_follow_the_role() {
        let (mut site, spec) = (site(), AwsMachineSpec::default());
        assert_eq!(
            core_groups(&site, &spec, true).unwrap(),
            ["node", "lb", "controlplane"]
        );
        site.is_eks = true;
        assert_eq!(
            core_groups(&site, &spec, false).unwrap(),
            ["node", "node-eks-additional"]
        );
        site.is_external = true;
        assert!(core_groups(&site, &spec, false).unwrap().is_empty());
    }
}
