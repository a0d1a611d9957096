//! Route tables, the gateways that routes lead to, and VPC endpoints.

use serde_json::{Value, json};

use super::World;
use super::vpcs::has_dependencies;
use crate::Kind;
use crate::error::{Answer, ApiError, require};
use crate::json::Json;
use crate::kinds::is_live;

const DESTINATIONS: [&str; 3] = [
    "DestinationCidrBlock",
    "DestinationIpv6CidrBlock",
    "DestinationPrefixListId",
];
const TARGETS: [(&str, Kind); 4] = [
    ("GatewayId", Kind::InternetGateway),
    ("NatGatewayId", Kind::NatGateway),
    ("EgressOnlyInternetGatewayId", Kind::EgressOnlyGateway),
    ("CarrierGatewayId", Kind::CarrierGateway),
];

impl World {
    pub(super) async fn routes(&mut self, action: &str, params: &Value) -> Answer<Option<Value>> {
        let vpc = params["VpcId"].str();
        let made = match action {
            "CreateInternetGateway" => Some(Kind::InternetGateway),
            "CreateEgressOnlyInternetGateway" => Some(Kind::EgressOnlyGateway),
            "CreateCarrierGateway" => Some(Kind::CarrierGateway),
            "CreateRouteTable" => Some(Kind::RouteTable),
            _ => None,
        };
        if let Some(kind) = made {
            if matches!(kind, Kind::EgressOnlyGateway | Kind::CarrierGateway) {
                self.check_first_gateway(kind, vpc).await?;
            }
            let (id, _) = self.create(kind, action, params).await?;
            return self.created(kind, action, &id).await.map(Some);
        }
        match action {
            "CreateRoute" | "ReplaceRoute" => {
                return self.put_route(action, params).await.map(Some);
            }
            "CreateVpcEndpoint" => return self.create_endpoint(params).await.map(Some),
            "ModifyVpcEndpoint" => return self.modify_endpoint(params).await.map(Some),
            "DeleteVpcEndpoints" => {
                for id in params["VpcEndpointIds"].strs() {
                    self.amend(id, json!({"RouteTableIds": []}));
                }
            }
            "AttachInternetGateway" => self.check_first_gateway(Kind::InternetGateway, vpc).await?,
            "DetachInternetGateway" => {
                let interfaces = self.having(Kind::NetworkInterface, "vpc-id", vpc).await?;
                let is_mapped = interfaces
                    .iter()
                    .any(|it| it["Association"]["PublicIp"].is_string());
                require!(
                    !is_mapped,
                    "DependencyViolation",
                    "Network {vpc} has some mapped public address(es). Please unmap those public address(es) before detaching the gateway."
                );
            }
            "AssociateRouteTable" if params["SubnetId"].is_string() => {
                let present = self
                    .having(
                        Kind::RouteTable,
                        "association.subnet-id",
                        params["SubnetId"].str(),
                    )
                    .await?;
                let is_free = present
                    .iter()
                    .all(|it| it["RouteTableId"] == params["RouteTableId"]);
                require!(
                    is_free,
                    "Resource.AlreadyAssociated",
                    "the specified association for route table {} conflicts with an existing association",
                    params["RouteTableId"].str()
                );
            }
            "DeleteRouteTable" => {
                let id = params["RouteTableId"].str();
                if !self.need(Kind::RouteTable, id).await?["Associations"]
                    .list()
                    .is_empty()
                {
                    return Err(has_dependencies("routeTable", id));
                }
                for endpoint in self.having(Kind::VpcEndpoint, "route-table-id", id).await? {
                    let leave = json!({"VpcEndpointId": endpoint["VpcEndpointId"], "RemoveRouteTableIds": [id]});
                    self.modify_endpoint(&leave).await?;
                }
            }
            _ => return Ok(None),
        }
        self.moto("ec2", action, params).await.map(Some)
    }

    async fn check_first_gateway(&mut self, kind: Kind, vpc: &str) -> Answer<()> {
        let (filter, code) = match kind {
            Kind::InternetGateway => ("attachment.vpc-id", "Resource.AlreadyAssociated"),
            Kind::EgressOnlyGateway => ("attachment.vpc-id", "ResourceLimitExceeded"),
            _ => ("vpc-id", "ResourceLimitExceeded"),
        };
        let is_first = self.having(kind, filter, vpc).await?.is_empty();
        require!(
            is_first,
            code,
            "Network {vpc} already has a {}",
            kind.facts().resource_type
        );
        Ok(())
    }

    async fn put_route(&mut self, action: &str, params: &Value) -> Answer {
        let table = self
            .need(Kind::RouteTable, params["RouteTableId"].str())
            .await?;
        for (member, kind) in TARGETS {
            let Some(id) = params[member].as_str() else {
                continue;
            };
            let missing = || match kind {
                Kind::NatGateway => ApiError::new(
                    "InvalidNatGatewayID.NotFound",
                    format!("The natGateway ID '{id}' does not exist"),
                ),
                _ => ApiError::new(
                    "InvalidGatewayID.NotFound",
                    format!("The gateway ID '{id}' does not exist"),
                ),
            };
            let target = self
                .find(kind, id)
                .await?
                .filter(is_live)
                .ok_or_else(missing)?;
            let vpc = target["VpcId"].or(target["Attachments"][0]["VpcId"].clone());
            require!(
                vpc == table["VpcId"],
                "InvalidParameterValue",
                "The route table and the gateway {id} belong to different networks"
            );
        }
        let destination = params.only(&DESTINATIONS);
        let present = table["Routes"]
            .list()
            .iter()
            .find(|it| it.only(&DESTINATIONS) == destination);
        let targets = TARGETS.map(|it| it.0);
        match (action, present) {
            ("CreateRoute", None) => {}
            ("CreateRoute", Some(route)) => {
                require!(
                    route.only(&targets) == params.only(&targets),
                    "RouteAlreadyExists",
                    "The route identified by {destination} already exists."
                );
                return Ok(json!({"Return": true}));
            }
            (_, None) => {
                return Err(ApiError::new(
                    "InvalidParameterValue",
                    format!(
                        "There is no route defined for {destination} in the route table. Use CreateRoute instead."
                    ),
                ));
            }
            // moto's own ReplaceRoute keeps some of the old targets.
            (_, Some(_)) => drop(
                self.moto(
                    "ec2",
                    "DeleteRoute",
                    &destination.with(&params.only(&["RouteTableId"])),
                )
                .await?,
            ),
        }
        self.moto("ec2", "CreateRoute", params).await
    }

    pub(super) fn complete_routes(&self, table: &mut Value) {
        let own_block = &self.amendment(table["VpcId"].str())["Ipv6CidrBlockAssociationSet"][0]["Ipv6CidrBlock"];
        let mut routes = table["Routes"].list().to_vec();
        for route in &mut routes {
            if route["GatewayId"] == "local"
                && route["DestinationIpv6CidrBlock"].is_string()
                && own_block.is_string()
            {
                route["DestinationIpv6CidrBlock"] = own_block.clone();
            }
            if !is_live(self.amendment(route["NatGatewayId"].str())) {
                route["State"] = "blackhole".into();
            }
        }
        let serves_it = |amendment: &Value| {
            amendment["RouteTableIds"]
                .list()
                .contains(&table["RouteTableId"])
        };
        for (endpoint, _) in self.amendments.iter().filter(|it| serves_it(it.1)) {
            routes.push(json!({"DestinationPrefixListId": "pl-63a5400a", "GatewayId": endpoint, "State": "active", "Origin": "CreateRoute"}));
        }
        table["Routes"] = routes.into();
    }

    /// moto is told of no route table, since it loses track of those that are added later.
    async fn create_endpoint(&mut self, params: &Value) -> Answer {
        self.check_endpoint_routes(&params["RouteTableIds"], &params["ServiceName"], "")
            .await?;
        let asked = params.with(&json!({"RouteTableIds": null, "VpcEndpointType": params["VpcEndpointType"].or("Gateway")}));
        let (id, _) = self
            .create(Kind::VpcEndpoint, "CreateVpcEndpoint", &asked)
            .await?;
        self.amend(&id, params.only(&["RouteTableIds", "IpAddressType"]));
        self.created(Kind::VpcEndpoint, "CreateVpcEndpoint", &id)
            .await
    }

    async fn modify_endpoint(&mut self, params: &Value) -> Answer {
        let id = params["VpcEndpointId"].str();
        let endpoint = self.need(Kind::VpcEndpoint, id).await?;
        self.check_endpoint_routes(&params["AddRouteTableIds"], &endpoint["ServiceName"], id)
            .await?;
        let mut tables = [
            endpoint["RouteTableIds"].strs(),
            params["AddRouteTableIds"].strs(),
        ]
        .concat();
        tables.retain(|it| !params["RemoveRouteTableIds"].strs().contains(it));
        tables.sort_unstable();
        tables.dedup();
        self.amend(id, json!({"RouteTableIds": tables}));
        Ok(json!({"Return": true}))
    }

    async fn check_endpoint_routes(
        &mut self,
        tables: &Value,
        service: &Value,
        endpoint: &str,
    ) -> Answer<()> {
        for table in tables.strs() {
            self.need(Kind::RouteTable, table).await?;
            let others = self
                .having(Kind::VpcEndpoint, "route-table-id", table)
                .await?;
            let is_taken = others
                .iter()
                .any(|it| it["ServiceName"] == *service && it["VpcEndpointId"] != endpoint);
            require!(
                !is_taken,
                "RouteAlreadyExists",
                "route table {table} already has a route for {service}"
            );
        }
        Ok(())
    }
}
