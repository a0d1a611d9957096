use std::collections::BTreeSet;

use capstan_aws::vpc::{NewSubnet, RouteTable, Subnet as Found, SubnetSetting, Target, Zone};
use capstan_aws_api::cluster::Subnet;
use capstan_reconcile::Fault;

use super::{Purpose, Run, Stop, invalid, layout};
use crate::names;

const SUBNET: &str = "subnet";
const PUBLIC: &str = "public";

/// By id, else by range. One that has only an IPv6 range of our choosing is known by its name.
fn find<'a>(found: &'a [Found], subnet: &Subnet) -> Option<&'a Found> {
    let same = |theirs: &str, ours: &str| !ours.is_empty() && theirs == layout::canonical(ours);
    let is_nameless = subnet.cidr_block.is_empty() && subnet.ipv6_cidr_block.is_empty();
    let name = subnet.tags.get(names::NAME).unwrap_or(&subnet.id);
    let by = |test: &dyn Fn(&Found) -> bool| found.iter().find(|it| test(it));
    by(&|it| it.id == subnet.aws_id().trim())
        .or_else(|| by(&|it| same(&it.cidr, &subnet.cidr_block)))
        .or_else(|| by(&|it| same(&it.ipv6_cidr, &subnet.ipv6_cidr_block)))
        .or_else(|| {
            by(&|it| {
                is_nameless
                    && it.cidr.is_empty()
                    && it.zone == subnet.availability_zone
                    && names::has(&it.tags, names::NAME, name)
            })
        })
}

fn leads_out(table: &RouteTable) -> bool {
    let mut targets = table.routes.iter().map(|route| &route.target);
    targets.any(|target| matches!(target, Target::Internet(_) | Target::Carrier(_)))
}

pub(super) fn role(subnet: &Subnet) -> &'static str {
    if subnet.is_public { PUBLIC } else { "private" }
}

impl Run<'_> {
    pub(super) async fn subnets(&mut self) -> Result<(), Stop> {
        let is_placed = |it: &Subnet| !it.resource_id.is_empty() && it.zone_type.is_some();
        if self.spec.subnets.is_empty() && !self.is_managed {
            let message = "spec.network.subnets is empty; list the subnets of the existing VPC";
            return Err(invalid(message).into());
        }
        let mut zones = Vec::new();
        if self.spec.subnets.is_empty() {
            zones = self.site.aws.all_zones().await?;
            self.spec.subnets = self.default_subnets(&zones)?;
        }
        self.add_pod_subnets()?;
        self.look_for_subnets().await?;
        let filter = self.in_vpc();
        self.tables = self.site.aws.route_tables(&filter).await?;
        self.nats = self.site.aws.nat_gateways(&filter).await?;
        if zones.is_empty() && !self.spec.subnets.iter().all(is_placed) {
            zones = self.site.aws.all_zones().await?;
        }
        self.fill_in_subnets(&zones)?;
        if self.is_managed && self.spec.public_subnets().next().is_none() {
            return Err(invalid("spec.network.subnets needs a public subnet in a new VPC").into());
        }
        if self.create_subnets().await? {
            self.look_for_subnets().await?;
            self.fill_in_subnets(&zones)?;
        }
        for subnet in &self.spec.subnets {
            let Some(found) = find(&self.subnets, subnet).filter(|it| !it.is_pending) else {
                let message = format!("subnet {} is being set up", subnet.id);
                return Err(Stop::wait("SubnetsCreationStarted", message));
            };
            if self.is_ours(&found.id, &found.tags)? {
                self.site
                    .retag(&found.id, &found.tags, &self.subnet_tags(subnet))
                    .await?;
                self.adjust(subnet, found).await?;
            }
        }
        Ok(())
    }

    pub(super) fn pod_range(&self) -> Option<&str> {
        match self.wanted.purpose {
            Purpose::Eks { pod_range } => Some(pod_range).filter(|it| !it.is_empty()),
            Purpose::Machines { .. } => None,
        }
    }

    pub(super) fn is_our_subnet(&self, subnet: &Subnet) -> Result<bool, Fault> {
        find(&self.subnets, subnet).map_or(Ok(false), |it| self.is_ours(&it.id, &it.tags))
    }

    fn default_subnets(&self, zones: &[Zone]) -> Result<Vec<Subnet>, Fault> {
        let usable = zones
            .iter()
            .filter(|it| it.is_available && it.sort == "availability-zone");
        let usable = usable.map(|it| it.name.clone()).collect();
        layout::default_subnets(
            &self.site.record.cluster,
            &self.spec.vpc,
            usable,
            &self.spec.vpc.id,
        )
    }

    fn add_pod_subnets(&mut self) -> Result<(), Fault> {
        let Some(range) = self.pod_range() else {
            return Ok(());
        };
        let ordinary = self
            .spec
            .private_subnets()
            .chain(self.spec.public_subnets());
        let zones = ordinary.map(|it| it.availability_zone.clone());
        let zones: BTreeSet<_> = zones.filter(|zone| !zone.is_empty()).collect();
        for new in layout::pod_subnets(&self.site.record.cluster, &self.spec.vpc, range, zones)? {
            let is_same = |it: &Subnet| it.cidr_block == new.cidr_block || it.id == new.id;
            if self.is_managed && !self.spec.subnets.iter().any(is_same) {
                self.spec.subnets.push(new);
            }
        }
        Ok(())
    }

    async fn look_for_subnets(&mut self) -> Result<(), Fault> {
        let (site, filter, wanted) = (self.site, self.in_vpc(), &self.spec.subnets);
        let has_all = |found: &Vec<Found>| wanted.iter().all(|it| find(found, it).is_some());
        self.subnets = site
            .look(SUBNET, || site.aws.subnets(&filter), has_all)
            .await?;
        Ok(())
    }

    /// Has the spec say what exists, as the Go provider does.
    fn fill_in_subnets(&mut self, zones: &[Zone]) -> Result<(), Fault> {
        for subnet in &mut self.spec.subnets {
            let found = find(&self.subnets, subnet);
            let is_new = self.is_managed && found.is_none_or(|it| self.site.is_marked(&it.tags));
            if is_new && subnet.resource_id.is_empty() && !subnet.id.starts_with("subnet-") {
                subnet
                    .tags
                    .entry(names::NAME.into())
                    .or_insert(subnet.id.clone());
            }
            if let Some(found) = found {
                let table = self.tables.iter().find(|it| it.serves(&found.id));
                // The Go provider overlooks the main table, so that counts only if the spec agrees.
                let main = self.tables.iter().find(|it| it.is_main && subnet.is_public);
                subnet.is_public = names::has(&found.tags, names::ROLE, PUBLIC)
                    || table.or(main).is_some_and(leads_out);
                subnet.resource_id.clone_from(&found.id);
                subnet.availability_zone.clone_from(&found.zone);
                subnet.cidr_block.clone_from(&found.cidr);
                subnet.ipv6_cidr_block.clone_from(&found.ipv6_cidr);
                subnet.is_ipv6 = !found.ipv6_cidr.is_empty();
                // The id of a table that is gone goes into its successor's client token.
                if table.is_some() || !self.is_managed {
                    subnet.route_table_id = table.map(|it| it.id.clone());
                }
            }
            if let Some(zone) = zones.iter().find(|it| it.name == subnet.availability_zone) {
                subnet.zone_type = Some(zone.sort.clone());
                subnet.parent_zone_name.clone_from(&zone.parent);
            }
            if found.is_none() {
                check_new(
                    subnet,
                    &self.spec.vpc.id,
                    self.is_managed,
                    self.spec.vpc.ipv6.is_some(),
                )?;
            }
        }
        Ok(())
    }

    /// Returns whether any was missing.
    async fn create_subnets(&mut self) -> Result<bool, Fault> {
        let taken = self.subnets.iter().map(|it| it.ipv6_cidr.as_str());
        let taken = taken.chain(
            self.spec
                .subnets
                .iter()
                .map(|it| it.ipv6_cidr_block.as_str()),
        );
        let taken: BTreeSet<_> = taken.map(layout::canonical).collect();
        let range = self.spec.vpc.ipv6.clone().unwrap_or_default().cidr_block;
        let mut free = layout::ipv6_blocks(&range).filter(|block| !taken.contains(block));
        let mut missing = Vec::new();
        for subnet in &mut self.spec.subnets {
            if find(&self.subnets, subnet).is_none() {
                if subnet.is_ipv6 && subnet.ipv6_cidr_block.is_empty() {
                    let full =
                        || invalid(format!("{range} has no free /64 for subnet {}", subnet.id));
                    subnet.ipv6_cidr_block = free.next().ok_or_else(full)?;
                }
                missing.push(subnet.clone());
            }
        }
        for subnet in &missing {
            let new = NewSubnet {
                vpc: &self.spec.vpc.id,
                zone: &subnet.availability_zone,
                cidr: &subnet.cidr_block,
                ipv6_cidr: &subnet.ipv6_cidr_block,
                tags: &self.site.new_tags(&self.subnet_tags(subnet)),
            };
            self.site
                .create(SUBNET, self.site.aws.create_subnet(&new))
                .await?;
        }
        Ok(!missing.is_empty())
    }

    /// The switches are set only until the subnet gets its route table, so that an account's
    /// policy can turn them off again.
    async fn adjust(&self, subnet: &Subnet, found: &Found) -> Result<(), Fault> {
        if !self.site.is_marked(&found.tags) {
            return Ok(());
        }
        let is_new = !self.tables.iter().any(|it| it.serves(&found.id));
        let has_ipv4 = !found.cidr.is_empty();
        let switches = [
            (subnet.is_ipv6, SubnetSetting::Ipv6Addresses),
            (!has_ipv4 && !subnet.is_public, SubnetSetting::Dns64),
            (
                has_ipv4 && subnet.is_public && !subnet.is_wavelength(),
                SubnetSetting::PublicAddresses,
            ),
        ];
        let mut settings = Vec::new();
        for (is_wanted, setting) in switches {
            settings.extend((is_wanted && is_new).then_some(setting));
        }
        // Without IPv4 there is only one way to name a host.
        let names = self.spec.vpc.private_dns_hostname_type_on_launch.clone();
        settings.extend(names.filter(|_| has_ipv4).map(SubnetSetting::HostnameType));
        settings.retain(|setting| !found.settings.contains(setting));
        for setting in &settings {
            self.site.aws.set_in_subnet(&found.id, setting).await?;
        }
        Ok(())
    }
}

/// Refuses a subnet that neither exists nor can be made.
fn check_new(
    subnet: &Subnet,
    vpc: &str,
    is_managed: bool,
    vpc_has_ipv6: bool,
) -> Result<(), Fault> {
    let has_ipv6 = subnet.is_ipv6 || !subnet.ipv6_cidr_block.is_empty();
    let cure = if !is_managed {
        "list only subnets that exist there"
    } else if subnet.availability_zone.is_empty() {
        "to have it made, give it an availabilityZone"
    } else if subnet.cidr_block.is_empty() && !has_ipv6 {
        "to have it made, give it a cidrBlock"
    } else if has_ipv6 && !vpc_has_ipv6 {
        "to have it made with IPv6, set spec.network.vpc.ipv6"
    } else if has_ipv6 && subnet.is_edge() {
        "to have it made in an edge zone, leave out IPv6"
    } else {
        return Ok(());
    };
    let id = subnet.aws_id();
    Err(invalid(format!(
        "subnet {id} of spec.network.subnets is not in {vpc}; {cure}"
    )))
}
