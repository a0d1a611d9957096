//! A route table for each subnet of ours.

use capstan_aws::Tags;
use capstan_aws::vpc::{Route, RouteTable, Target};
use capstan_aws_api::cluster::{NetworkSpec, Subnet};
use capstan_reconcile::Fault;

use super::tags::FOR_SUBNET;
use super::{Run, Stop, invalid, subnets};
use crate::names;

const TABLE: &str = "route table";
const ANY_IPV4: &str = "0.0.0.0/0";
const ANY_IPV6: &str = "::/0";
const NAT64: &str = "64:ff9b::/96";

/// The gateway of the subnet's own zone. Subnets in edge zones, and those for pods, take any.
fn nat_for(spec: &NetworkSpec, subnet: &Subnet) -> Result<String, Fault> {
    let hosts = spec.public_subnets();
    let mut nats: Vec<_> = hosts
        .filter_map(|it| Some((&it.availability_zone, it.nat_gateway_id.as_ref()?)))
        .collect();
    nats.sort_by_key(|(zone, _)| *zone);
    let in_zone = |zone: &String| nats.iter().find(|(found, _)| *found == zone);
    let elsewhere = || {
        let parent = subnet.parent_zone_name.as_ref().and_then(in_zone);
        parent
            .or(nats.first())
            .filter(|_| subnet.is_edge() || subnet.is_for_pods())
    };
    let found = in_zone(&subnet.availability_zone).or_else(elsewhere);
    found.map(|(_, id)| (*id).clone()).ok_or_else(|| {
        invalid(format!(
            "private subnet {} has no NAT gateway; spec.network.subnets needs a public and a \
             private subnet in {}",
            subnet.id,
            subnet
                .parent_zone_name
                .as_ref()
                .unwrap_or(&subnet.availability_zone)
        ))
    })
}

fn routes_for(spec: &NetworkSpec, subnet: &Subnet) -> Result<Vec<Route>, Fault> {
    let (vpc, mut routes) = (&spec.vpc, Vec::new());
    let mut add = |destination: &str, target: Option<Target>| {
        let destination = destination.into();
        routes.extend(target.map(|target| Route {
            destination,
            target,
        }));
    };
    if subnet.is_public && subnet.is_wavelength() {
        add(
            ANY_IPV4,
            vpc.carrier_gateway_id.clone().map(Target::Carrier),
        );
    } else if subnet.is_public {
        let internet = vpc.internet_gateway_id.clone().map(Target::Internet);
        add(ANY_IPV4, internet.clone());
        add(ANY_IPV6, internet.filter(|_| subnet.is_ipv6));
    } else {
        let nat = Some(Target::Nat(nat_for(spec, subnet)?));
        add(ANY_IPV4, nat.clone());
        add(NAT64, nat.filter(|_| subnet.cidr_block.is_empty()));
        let ipv6 = vpc.ipv6.clone().filter(|_| subnet.is_ipv6);
        let egress = ipv6.and_then(|it| it.egress_only_internet_gateway_id);
        add(ANY_IPV6, egress.map(Target::EgressOnly));
    }
    Ok(routes)
}

impl Run<'_> {
    pub(super) async fn route_tables(&mut self) -> Result<(), Stop> {
        let mut subnets = Vec::new();
        for subnet in &self.spec.subnets {
            if self.is_our_subnet(subnet)? {
                subnets.push(subnet.clone());
            }
        }
        let has_all =
            |found: &Vec<RouteTable>| subnets.iter().all(|it| self.table_of(found, it).is_some());
        if !has_all(&self.tables) {
            let (site, filter) = (self.site, self.in_vpc());
            self.tables = site
                .look(TABLE, || site.aws.route_tables(&filter), has_all)
                .await?;
        }
        for subnet in &subnets {
            let mut table = self.route_table(subnet).await?;
            if !table.serves(&subnet.resource_id) {
                self.site
                    .aws
                    .associate_route_table(&table.id, &subnet.resource_id)
                    .await?;
                table.subnets.push(subnet.resource_id.clone());
            }
            for it in self.spec.subnets.iter_mut().filter(|it| it.id == subnet.id) {
                it.route_table_id = Some(table.id.clone());
            }
            self.tables.retain(|it| it.id != table.id);
            self.tables.push(table);
        }
        Ok(())
    }

    /// The one that the subnet uses, or the one that was made for it.
    fn table_of<'t>(&self, tables: &'t [RouteTable], subnet: &Subnet) -> Option<&'t RouteTable> {
        let id = &subnet.resource_id;
        let is_meant = |it: &&RouteTable| {
            names::has(&it.tags, FOR_SUBNET, id) && self.site.is_marked(&it.tags)
        };
        (tables.iter().find(|it| it.serves(id))).or_else(|| tables.iter().find(is_meant))
    }

    async fn route_table(&self, subnet: &Subnet) -> Result<RouteTable, Fault> {
        let (site, found) = (self.site, self.table_of(&self.tables, subnet));
        if let Some(table) = found
            && !self.is_ours(&table.id, &table.tags)?
        {
            return Ok(table.clone());
        }
        let routes = routes_for(self.spec, subnet)?;
        let table = match found {
            Some(table) => {
                // Subnets that somebody has made share a table would each want their own.
                if table.subnets.len() > 1 {
                    return Ok(table.clone());
                }
                site.retag(&table.id, &table.tags, &self.table_tags(subnet))
                    .await?;
                table.clone()
            }
            None => {
                let mut tags = site.new_tags(&self.table_tags(subnet));
                tags.insert(FOR_SUBNET.into(), subnet.resource_id.clone());
                let token =
                    site.client_token(&[subnet.route_table_id.as_deref().unwrap_or("")], &tags);
                let call = site
                    .aws
                    .create_route_table(&self.spec.vpc.id, &token, &tags);
                let mut table = site.create(TABLE, call).await?;
                table.tags = tags;
                table
            }
        };
        for route in &routes {
            match table
                .routes
                .iter()
                .find(|it| it.destination == route.destination)
            {
                // A route that was sent through a firewall or a transit gateway stays so.
                Some(found) if found.target == route.target || found.target == Target::Other => {}
                Some(_) => site.aws.replace_route(&table.id, route).await?,
                None if site.is_marked(&table.tags) => {
                    site.aws.create_route(&table.id, route).await?
                }
                // The Go provider does not put back a route that was removed.
                None => {}
            }
        }
        Ok(table)
    }

    fn table_tags(&self, subnet: &Subnet) -> Tags {
        let suffix = format!("rt-{}-{}", subnets::role(subnet), subnet.availability_zone);
        let mut tags = self.common_tags(&suffix);
        let key = names::cloud_provider_key(&self.site.record.kubernetes_name);
        tags.insert(key, names::OWNED.into());
        tags
    }
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::*;

    fn nat(subnet: Value) -> Result<String, Fault> {
        let spec = json!({"subnets": [
            {"isPublic": true, "availabilityZone": "b", "natGatewayId": "nat-b"},
            {"isPublic": true, "availabilityZone": "a", "natGatewayId": "nat-a"},
        ]});
        nat_for(
            &serde_json::from_value(spec).unwrap(),
            &serde_json::from_value(subnet).unwrap(),
        )
    }

    #[test]
    fn a_private_subnet_leaves_through_the_nearest_gateway() {
        let edge = |parent| json!({"availabilityZone": "e", "zoneType": "local-zone", "parentZoneName": parent});
        assert_eq!(nat(json!({"availabilityZone": "b"})).unwrap(), "nat-b");
        assert_eq!(nat(edge("b")).unwrap(), "nat-b");
        assert_eq!(nat(edge("c")).unwrap(), "nat-a");
        assert!(nat(json!({"availabilityZone": "c"})).is_err());
    }
}
