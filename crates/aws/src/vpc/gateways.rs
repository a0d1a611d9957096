use aws_sdk_ec2::operation::describe_carrier_gateways::builders::DescribeCarrierGatewaysFluentBuilder as Carriers;
use aws_sdk_ec2::operation::describe_egress_only_internet_gateways::builders::DescribeEgressOnlyInternetGatewaysFluentBuilder as EgressOnly;
use aws_sdk_ec2::operation::describe_internet_gateways::builders::DescribeInternetGatewaysFluentBuilder as Internet;
use aws_sdk_ec2::operation::describe_vpc_endpoints::builders::DescribeVpcEndpointsFluentBuilder as Endpoints;
use aws_sdk_ec2::types::{self, InternetGatewayAttachment, ResourceType};

use super::{Filter, label, made};
use crate::calls::{Call, EC2};
use crate::ec2::{plain_tags, tag_specification};
use crate::{Aws, Reply, Tags, text};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum GatewayKind {
    Internet,
    EgressOnly,
    Carrier,
}

impl GatewayKind {
    pub fn name(self) -> &'static str {
        match self {
            Self::Internet => "internet gateway",
            Self::EgressOnly => "egress-only gateway",
            Self::Carrier => "carrier gateway",
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Gateway {
    pub id: String,
    /// Empty while it is attached to none, and once it is deleted.
    pub vpc: String,
    pub tags: Tags,
}

#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Endpoint {
    pub id: String,
    pub service: String,
    pub route_tables: Vec<String>,
    /// False once its deletion has begun.
    pub is_live: bool,
    pub tags: Tags,
}

fn attached(attachments: &[InternetGatewayAttachment]) -> String {
    let mut live = attachments.iter();
    let live = live.find(|it| it.state() != Some(&types::AttachmentStatus::Detached));
    text(live.and_then(|it| it.vpc_id()))
}

fn internet(gateway: &types::InternetGateway) -> Gateway {
    Gateway {
        id: text(gateway.internet_gateway_id()),
        vpc: attached(gateway.attachments()),
        tags: plain_tags(gateway.tags()),
    }
}

fn egress_only(gateway: &types::EgressOnlyInternetGateway) -> Gateway {
    Gateway {
        id: text(gateway.egress_only_internet_gateway_id()),
        vpc: attached(gateway.attachments()),
        tags: plain_tags(gateway.tags()),
    }
}

fn carrier(gateway: &types::CarrierGateway) -> Gateway {
    let is_live = !is_ending(gateway.state().map(|it| it.as_str()));
    Gateway {
        id: text(gateway.carrier_gateway_id()),
        vpc: text(gateway.vpc_id().filter(|_| is_live)),
        tags: plain_tags(gateway.tags()),
    }
}

fn endpoint(endpoint: &types::VpcEndpoint) -> Endpoint {
    Endpoint {
        id: text(endpoint.vpc_endpoint_id()),
        service: text(endpoint.service_name()),
        route_tables: endpoint.route_table_ids().to_vec(),
        is_live: !is_ending(endpoint.state().map(|it| it.as_str())),
        tags: plain_tags(endpoint.tags()),
    }
}

/// Endpoints' states are capitalised in the model, and not on the wire.
fn is_ending(state: Option<&str>) -> bool {
    matches!(text(state).to_lowercase().as_str(), "deleting" | "deleted")
}

impl Aws {
    pub fn gateways<'a>(
        &'a self,
        kind: GatewayKind,
        filters: &[Filter],
    ) -> Reply<'a, Vec<Gateway>> {
        match kind {
            GatewayKind::Internet => {
                let call = |it: Internet| Call::new(EC2, "DescribeInternetGateways", it.send());
                list!(
                    self,
                    filters,
                    describe_internet_gateways.set_filters,
                    call,
                    internet_gateways,
                    internet
                )
            }
            GatewayKind::EgressOnly => {
                let call = |it: EgressOnly| {
                    Call::new(EC2, "DescribeEgressOnlyInternetGateways", it.send())
                };
                list!(
                    self,
                    filters,
                    describe_egress_only_internet_gateways.set_filters,
                    call,
                    egress_only_internet_gateways,
                    egress_only
                )
            }
            GatewayKind::Carrier => {
                let call = |it: Carriers| Call::new(EC2, "DescribeCarrierGateways", it.send());
                list!(
                    self,
                    filters,
                    describe_carrier_gateways.set_filters,
                    call,
                    carrier_gateways,
                    carrier
                )
            }
        }
    }

    /// An internet gateway takes no client token, and is made unattached.
    pub fn create_gateway<'a>(
        &'a self,
        kind: GatewayKind,
        vpc: &'a str,
        token: &'a str,
        tags: &'a Tags,
    ) -> Reply<'a, Gateway> {
        Box::pin(async move {
            let (ec2, target) = (&self.clients.ec2, label(kind.name(), tags));
            let gateway = match kind {
                GatewayKind::Internet => {
                    let tags = tag_specification(ResourceType::InternetGateway, tags);
                    let request = ec2.create_internet_gateway().tag_specifications(tags);
                    let call = Call::new(EC2, "CreateInternetGateway", request.send());
                    (self.create(target, call).await?.internet_gateway()).map(internet)
                }
                GatewayKind::EgressOnly => {
                    let tags = tag_specification(ResourceType::EgressOnlyInternetGateway, tags);
                    let request = ec2.create_egress_only_internet_gateway().vpc_id(vpc);
                    let request = request.client_token(token).tag_specifications(tags);
                    let call = Call::new(EC2, "CreateEgressOnlyInternetGateway", request.send());
                    let reply = self.create(target, call).await?;
                    reply.egress_only_internet_gateway().map(egress_only)
                }
                GatewayKind::Carrier => {
                    let tags = tag_specification(ResourceType::CarrierGateway, tags);
                    let request = ec2.create_carrier_gateway().vpc_id(vpc);
                    let request = request.client_token(token).tag_specifications(tags);
                    let call = Call::new(EC2, "CreateCarrierGateway", request.send());
                    (self.create(target, call).await?.carrier_gateway()).map(carrier)
                }
            };
            made(kind.name(), gateway)
        })
    }

    pub fn attach_gateway<'a>(&'a self, gateway: &str, vpc: &str) -> Reply<'a, ()> {
        let request = self.clients.ec2.attach_internet_gateway();
        let request = request.internet_gateway_id(gateway).vpc_id(vpc);
        let call = Call::new(EC2, "AttachInternetGateway", request.send());
        Box::pin(self.update(format!("internet gateway {gateway} of {vpc}"), call))
    }

    /// Detaches an internet gateway first.
    pub fn delete_gateway<'a>(&'a self, kind: GatewayKind, gateway: &'a Gateway) -> Reply<'a, ()> {
        Box::pin(async move {
            let (ec2, id) = (&self.clients.ec2, &gateway.id);
            let target = format!("{} {id}", kind.name());
            match kind {
                GatewayKind::Internet => {
                    if !gateway.vpc.is_empty() {
                        let request = ec2.detach_internet_gateway().internet_gateway_id(id);
                        let request = request.vpc_id(&gateway.vpc);
                        let call = Call::new(EC2, "DetachInternetGateway", request.send());
                        let call = call.tolerating(&["Gateway.NotAttached"]);
                        self.delete(format!("attachment of {target}"), call).await?;
                    }
                    let request = ec2.delete_internet_gateway().internet_gateway_id(id);
                    let call = Call::new(EC2, "DeleteInternetGateway", request.send());
                    self.delete(target, call).await
                }
                GatewayKind::EgressOnly => {
                    let request = ec2.delete_egress_only_internet_gateway();
                    let request = request.egress_only_internet_gateway_id(id);
                    let call = Call::new(EC2, "DeleteEgressOnlyInternetGateway", request.send());
                    self.delete(target, call).await
                }
                GatewayKind::Carrier => {
                    let request = ec2.delete_carrier_gateway().carrier_gateway_id(id);
                    let call = Call::new(EC2, "DeleteCarrierGateway", request.send());
                    self.delete(target, call).await
                }
            }
        })
    }

    pub fn vpc_endpoints<'a>(&'a self, filters: &[Filter]) -> Reply<'a, Vec<Endpoint>> {
        let call = |it: Endpoints| Call::new(EC2, "DescribeVpcEndpoints", it.send());
        list!(
            self,
            filters,
            describe_vpc_endpoints.set_filters,
            call,
            vpc_endpoints,
            endpoint
        )
    }

    /// A gateway endpoint.
    pub fn create_vpc_endpoint<'a>(
        &'a self,
        vpc: &str,
        service: &str,
        route_tables: &[String],
        token: &str,
        tags: &Tags,
    ) -> Reply<'a, ()> {
        let request = (self.clients.ec2.create_vpc_endpoint())
            .vpc_id(vpc)
            .service_name(service)
            .set_route_table_ids(Some(route_tables.to_vec()))
            .client_token(token)
            .tag_specifications(tag_specification(ResourceType::VpcEndpoint, tags));
        let call = Call::new(EC2, "CreateVpcEndpoint", request.send());
        let reply = self.create(format!("endpoint for {service}"), call);
        Box::pin(async move { reply.await.map(drop) })
    }

    pub fn add_endpoint_routes<'a>(&'a self, endpoint: &str, tables: Vec<String>) -> Reply<'a, ()> {
        let request = self
            .clients
            .ec2
            .modify_vpc_endpoint()
            .vpc_endpoint_id(endpoint);
        let request = request.set_add_route_table_ids(Some(tables));
        let call = Call::new(EC2, "ModifyVpcEndpoint", request.send());
        Box::pin(self.update(format!("route tables of {endpoint}"), call))
    }

    /// EC2 reports a refusal inside a successful reply, so only a later list shows that it worked.
    pub fn delete_vpc_endpoint<'a>(&'a self, endpoint: &str) -> Reply<'a, ()> {
        let request = self
            .clients
            .ec2
            .delete_vpc_endpoints()
            .vpc_endpoint_ids(endpoint);
        let call = Call::new(EC2, "DeleteVpcEndpoints", request.send());
        Box::pin(self.delete(format!("endpoint {endpoint}"), call))
    }
}
