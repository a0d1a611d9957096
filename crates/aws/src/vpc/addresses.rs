use aws_sdk_ec2::operation::describe_nat_gateways::builders::DescribeNatGatewaysFluentBuilder as Nats;
use aws_sdk_ec2::operation::describe_network_interfaces::builders::DescribeNetworkInterfacesFluentBuilder as Interfaces;
use aws_sdk_ec2::types::{self, DomainType, ResourceType};

use super::{Filter, label, made, wire_filters};
use crate::calls::{Call, EC2};
use crate::ec2::{plain_tags, tag_specification};
use crate::{Aws, Reply, Tags, error_code, text};

/// An Elastic IP address.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Address {
    /// The id of its allocation.
    pub id: String,
    pub ip: String,
    /// This and the next two are empty while it is free.
    pub association: String,
    pub interface: String,
    pub instance: String,
    pub tags: Tags,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct NatGateway {
    pub id: String,
    pub subnet: String,
    /// `pending`, `available`, `failed`, `deleting` or `deleted`. The dead stay listed for an hour.
    pub state: String,
    pub failure: String,
    pub allocations: Vec<String>,
    pub ip: String,
    pub tags: Tags,
}

impl NatGateway {
    pub fn is_live(&self) -> bool {
        matches!(self.state.as_str(), "pending" | "available")
    }
}

/// A network interface, by which anything lives in a VPC.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Interface {
    pub id: String,
    pub description: String,
    pub instance: String,
    pub subnet: String,
    pub groups: Vec<String>,
    pub tags: Tags,
}

fn nat(gateway: &types::NatGateway) -> NatGateway {
    let addresses = gateway.nat_gateway_addresses();
    let allocations = addresses.iter().filter_map(|it| it.allocation_id.clone());
    NatGateway {
        id: text(gateway.nat_gateway_id()),
        subnet: text(gateway.subnet_id()),
        state: text(gateway.state().map(|it| it.as_str())),
        failure: text(gateway.failure_message()),
        allocations: allocations.collect(),
        ip: text(addresses.first().and_then(|it| it.public_ip())),
        tags: plain_tags(gateway.tags()),
    }
}

fn interface(interface: &types::NetworkInterface) -> Interface {
    Interface {
        id: text(interface.network_interface_id()),
        description: text(interface.description()),
        instance: text(interface.attachment().and_then(|it| it.instance_id())),
        subnet: text(interface.subnet_id()),
        groups: (interface.groups().iter().map(|it| text(it.group_id()))).collect(),
        tags: plain_tags(interface.tag_set()),
    }
}

impl Aws {
    /// EC2 does not page this list.
    pub fn addresses<'a>(&'a self, filters: &[Filter]) -> Reply<'a, Vec<Address>> {
        let request = self.clients.ec2.describe_addresses();
        let request = request.set_filters(Some(wire_filters(filters)));
        Box::pin(async move {
            let call = Call::new(EC2, "DescribeAddresses", request.send());
            let reply = self.read(call).await?;
            let addresses = reply.addresses().iter().map(|it| Address {
                id: text(it.allocation_id()),
                ip: text(it.public_ip()),
                association: text(it.association_id()),
                interface: text(it.network_interface_id()),
                instance: text(it.instance_id()),
                tags: plain_tags(it.tags()),
            });
            let mut addresses: Vec<_> = addresses.collect();
            addresses.sort_by(|a, b| a.id.cmp(&b.id));
            Ok(addresses)
        })
    }

    /// Takes an address from `pool`, or from Amazon's if there is none, or if it is exhausted and
    /// `may_fall_back`. EC2 takes no client token for this.
    pub fn allocate_address<'a>(
        &'a self,
        pool: Option<&'a str>,
        may_fall_back: bool,
        tags: &'a Tags,
    ) -> Reply<'a, Address> {
        Box::pin(async move {
            let request = (self.clients.ec2.allocate_address())
                .domain(DomainType::Vpc)
                .set_public_ipv4_pool(pool.map(Into::into))
                .tag_specifications(tag_specification(ResourceType::ElasticIp, tags));
            let call = Call::new(EC2, "AllocateAddress", request.send());
            match self.create(label("address", tags), call).await {
                Ok(reply) => Ok(Address {
                    id: text(reply.allocation_id()),
                    ip: text(reply.public_ip()),
                    tags: tags.clone(),
                    ..Address::default()
                }),
                Err(fault)
                    if pool.is_some()
                        && may_fall_back
                        && error_code(&fault) == Some("InsufficientAddressCapacity") =>
                {
                    self.allocate_address(None, false, tags).await
                }
                Err(fault) => Err(fault),
            }
        })
    }

    pub fn disassociate_address<'a>(&'a self, address: &Address) -> Reply<'a, ()> {
        let request = self.clients.ec2.disassociate_address();
        let request = request.association_id(&address.association);
        let call = Call::new(EC2, "DisassociateAddress", request.send());
        Box::pin(self.delete(format!("association of address {}", address.ip), call))
    }

    /// The address must be free: EC2 answers otherwise as if the credentials were wrong.
    pub fn release_address<'a>(&'a self, address: &Address) -> Reply<'a, ()> {
        let request = self
            .clients
            .ec2
            .release_address()
            .allocation_id(&address.id);
        let call = Call::new(EC2, "ReleaseAddress", request.send());
        Box::pin(self.delete(format!("address {} ({})", address.ip, address.id), call))
    }

    pub fn nat_gateways<'a>(&'a self, filters: &[Filter]) -> Reply<'a, Vec<NatGateway>> {
        let call = |it: Nats| Call::new(EC2, "DescribeNatGateways", it.send());
        list!(
            self,
            filters,
            describe_nat_gateways.set_filter,
            call,
            nat_gateways,
            nat
        )
    }

    pub fn create_nat_gateway<'a>(
        &'a self,
        subnet: &str,
        allocation: &str,
        token: &str,
        tags: &Tags,
    ) -> Reply<'a, NatGateway> {
        let request = (self.clients.ec2.create_nat_gateway())
            .subnet_id(subnet)
            .allocation_id(allocation)
            .client_token(token)
            .tag_specifications(tag_specification(ResourceType::Natgateway, tags));
        let call = Call::new(EC2, "CreateNatGateway", request.send());
        let reply = self.create(format!("NAT gateway in {subnet}"), call);
        Box::pin(async move { made("NAT gateway", reply.await?.nat_gateway().map(nat)) })
    }

    pub fn delete_nat_gateway<'a>(&'a self, gateway: &str) -> Reply<'a, ()> {
        let request = self
            .clients
            .ec2
            .delete_nat_gateway()
            .nat_gateway_id(gateway);
        let call = Call::new(EC2, "DeleteNatGateway", request.send());
        Box::pin(self.delete(format!("NAT gateway {gateway}"), call))
    }

    pub fn vpc_interfaces<'a>(&'a self, filters: &[Filter]) -> Reply<'a, Vec<Interface>> {
        let call = |it: Interfaces| Call::new(EC2, "DescribeNetworkInterfaces", it.send());
        list!(
            self,
            filters,
            describe_network_interfaces.set_filters,
            call,
            network_interfaces,
            interface
        )
    }
}
