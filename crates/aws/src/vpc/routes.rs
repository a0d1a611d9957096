use aws_sdk_ec2::operation::describe_route_tables::builders::DescribeRouteTablesFluentBuilder as Tables;
use aws_sdk_ec2::types::{self, ResourceType};

use super::{Filter, label, made};
use crate::calls::{Call, EC2};
use crate::ec2::{plain_tags, tag_specification};
use crate::{Aws, Reply, Tags, text};

#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct RouteTable {
    pub id: String,
    /// Whether it serves the subnets that have no table of their own.
    pub is_main: bool,
    pub subnets: Vec<String>,
    pub routes: Vec<Route>,
    pub tags: Tags,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Route {
    /// An IPv4 or IPv6 range.
    pub destination: String,
    pub target: Target,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Target {
    Internet(String),
    EgressOnly(String),
    Carrier(String),
    Nat(String),
    /// A transit gateway, a firewall, a peering or the like.
    Other,
}

impl RouteTable {
    pub fn serves(&self, subnet: &str) -> bool {
        self.subnets.iter().any(|id| id == subnet)
    }
}

fn read(table: &types::RouteTable) -> RouteTable {
    let route = |it: &types::Route| {
        let internet = it.gateway_id.clone().filter(|id| id.starts_with("igw-"));
        let target = (internet.map(Target::Internet))
            .or(it.nat_gateway_id.clone().map(Target::Nat))
            .or(it.carrier_gateway_id.clone().map(Target::Carrier))
            .or((it.egress_only_internet_gateway_id.clone()).map(Target::EgressOnly));
        Route {
            destination: text(
                it.destination_cidr_block()
                    .or(it.destination_ipv6_cidr_block()),
            ),
            target: target.unwrap_or(Target::Other),
        }
    };
    let associations = table.associations().iter();
    let subnets = associations.filter_map(|it| it.subnet_id.clone());
    RouteTable {
        id: text(table.route_table_id()),
        is_main: table.associations().iter().any(|it| it.main == Some(true)),
        subnets: subnets.collect(),
        routes: table.routes().iter().map(route).collect(),
        tags: plain_tags(table.tags()),
    }
}

/// Fills in a CreateRoute or a ReplaceRoute.
macro_rules! routed {
    ($request:expr, $table:expr, $route:expr) => {{
        let request = $request.route_table_id($table);
        let request = match $route.destination.contains(':') {
            true => request.destination_ipv6_cidr_block(&$route.destination),
            false => request.destination_cidr_block(&$route.destination),
        };
        match &$route.target {
            Target::Internet(id) => request.gateway_id(id),
            Target::EgressOnly(id) => request.egress_only_internet_gateway_id(id),
            Target::Carrier(id) => request.carrier_gateway_id(id),
            Target::Nat(id) => request.nat_gateway_id(id),
            Target::Other => request,
        }
    }};
}

impl Aws {
    pub fn route_tables<'a>(&'a self, filters: &[Filter]) -> Reply<'a, Vec<RouteTable>> {
        let call = |it: Tables| Call::new(EC2, "DescribeRouteTables", it.send());
        list!(
            self,
            filters,
            describe_route_tables.set_filters,
            call,
            route_tables,
            read
        )
    }

    pub fn create_route_table<'a>(
        &'a self,
        vpc: &str,
        token: &str,
        tags: &Tags,
    ) -> Reply<'a, RouteTable> {
        let request = (self.clients.ec2.create_route_table())
            .vpc_id(vpc)
            .client_token(token)
            .tag_specifications(tag_specification(ResourceType::RouteTable, tags));
        let call = Call::new(EC2, "CreateRouteTable", request.send());
        let reply = self.create(label("route table", tags), call);
        Box::pin(async move { made("route table", reply.await?.route_table().map(read)) })
    }

    pub fn create_route<'a>(&'a self, table: &str, route: &Route) -> Reply<'a, ()> {
        let request = routed!(self.clients.ec2.create_route(), table, route);
        let call = Call::new(EC2, "CreateRoute", request.send());
        let call = call.tolerating(&["RouteAlreadyExists"]);
        Box::pin(self.update(format!("route to {} in {table}", route.destination), call))
    }

    pub fn replace_route<'a>(&'a self, table: &str, route: &Route) -> Reply<'a, ()> {
        let request = routed!(self.clients.ec2.replace_route(), table, route);
        let call = Call::new(EC2, "ReplaceRoute", request.send());
        Box::pin(self.update(format!("route to {} in {table}", route.destination), call))
    }

    pub fn associate_route_table<'a>(&'a self, table: &str, subnet: &str) -> Reply<'a, ()> {
        let request = self.clients.ec2.associate_route_table();
        let request = request.route_table_id(table).subnet_id(subnet);
        let call = Call::new(EC2, "AssociateRouteTable", request.send());
        Box::pin(self.update(format!("route table of {subnet}"), call))
    }

    /// A table that a subnet still uses is refused.
    pub fn delete_route_table<'a>(&'a self, table: &str) -> Reply<'a, ()> {
        let request = self.clients.ec2.delete_route_table().route_table_id(table);
        let call = Call::new(EC2, "DeleteRouteTable", request.send());
        Box::pin(self.delete(format!("route table {table}"), call))
    }
}
