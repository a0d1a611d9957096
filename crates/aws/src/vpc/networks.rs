use aws_sdk_ec2::operation::describe_vpcs::builders::DescribeVpcsFluentBuilder;
use aws_sdk_ec2::types::{self, AttributeBooleanValue, ResourceType, VpcAttributeName};

use super::{Filter, label, made, nonempty, wire_filters};
use crate::calls::{Call, EC2};
use crate::ec2::{plain_tags, tag_specification};
use crate::{Aws, Reply, Tags, text};

#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Vpc {
    pub id: String,
    pub cidr: String,
    /// Every IPv4 range, the primary one included.
    pub ranges: Vec<String>,
    pub ipv6: Option<Ipv6Range>,
    /// Whether it, or one of its ranges, is still being set up.
    pub is_pending: bool,
    pub tags: Tags,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Ipv6Range {
    pub cidr: String,
    pub pool: String,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Ipv4Source {
    Range(String),
    Ipam { pool: String, length: i32 },
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Ipv6Source {
    Amazon,
    /// Without a range, AWS chooses one.
    Own(Ipv6Range),
    Ipam {
        pool: String,
        length: i32,
    },
}

fn read(vpc: &types::Vpc) -> Vpc {
    let state = |state: Option<&types::VpcCidrBlockState>| {
        text(state.and_then(|it| it.state()).map(|it| it.as_str()))
    };
    let is_live = |state: &str| matches!(state, "associating" | "associated");
    let ipv4 = vpc.cidr_block_association_set().iter();
    let ipv4: Vec<_> = ipv4.map(|it| (it, state(it.cidr_block_state()))).collect();
    let ipv6 = vpc.ipv6_cidr_block_association_set().iter();
    let mut ipv6 = ipv6.map(|it| (it, state(it.ipv6_cidr_block_state())));
    let ipv6 = ipv6.find(|(_, state)| is_live(state));
    let states = ipv4.iter().map(|it| &it.1);
    let mut states = states.chain(ipv6.iter().map(|it| &it.1));
    let ranges = ipv4.iter().filter(|(_, state)| is_live(state));
    Vpc {
        id: text(vpc.vpc_id()),
        cidr: text(vpc.cidr_block()),
        ranges: ranges.map(|(it, _)| text(it.cidr_block())).collect(),
        is_pending: vpc.state() == Some(&types::VpcState::Pending)
            || states.any(|state| state == "associating"),
        ipv6: ipv6.as_ref().map(|(it, _)| Ipv6Range {
            cidr: text(it.ipv6_cidr_block()),
            pool: text(it.ipv6_pool()),
        }),
        tags: plain_tags(vpc.tags()),
    }
}

impl Aws {
    pub fn vpcs<'a>(&'a self, filters: &[Filter]) -> Reply<'a, Vec<Vpc>> {
        let call = |it: DescribeVpcsFluentBuilder| Call::new(EC2, "DescribeVpcs", it.send());
        list!(self, filters, describe_vpcs.set_filters, call, vpcs, read)
    }

    /// The ids of IPAM pools.
    pub fn ipam_pools<'a>(&'a self, filters: &[Filter]) -> Reply<'a, Vec<String>> {
        let filters = wire_filters(filters);
        Box::pin(self.list(
            move |token| {
                let request = self.clients.ec2.describe_ipam_pools();
                let request = request.set_filters(Some(filters.clone()));
                Call::new(
                    EC2,
                    "DescribeIpamPools",
                    request.set_next_token(token).send(),
                )
            },
            |page| {
                let pools = page.ipam_pools().iter().map(|it| text(it.ipam_pool_id()));
                (pools.collect(), page.next_token)
            },
        ))
    }

    /// EC2 takes no client token for this.
    pub fn create_vpc<'a>(
        &'a self,
        ipv4: Ipv4Source,
        ipv6: Option<Ipv6Source>,
        tags: &Tags,
    ) -> Reply<'a, Vpc> {
        let request = self.clients.ec2.create_vpc();
        let request = request.tag_specifications(tag_specification(ResourceType::Vpc, tags));
        let request = match ipv4 {
            Ipv4Source::Range(range) => request.cidr_block(range),
            Ipv4Source::Ipam { pool, length } => {
                request.ipv4_ipam_pool_id(pool).ipv4_netmask_length(length)
            }
        };
        let request = match ipv6 {
            None => request,
            Some(Ipv6Source::Amazon) => request.amazon_provided_ipv6_cidr_block(true),
            Some(Ipv6Source::Own(range)) => request
                .set_ipv6_cidr_block(nonempty(&range.cidr))
                .set_ipv6_pool(nonempty(&range.pool)),
            Some(Ipv6Source::Ipam { pool, length }) => {
                request.ipv6_ipam_pool_id(pool).ipv6_netmask_length(length)
            }
        };
        let reply = self.create(
            label("VPC", tags),
            Call::new(EC2, "CreateVpc", request.send()),
        );
        Box::pin(async move { made("VPC", reply.await?.vpc().map(read)) })
    }

    /// Turns on DNS resolution and host names, where they are off.
    pub fn enable_vpc_dns<'a>(&'a self, vpc: &'a str) -> Reply<'a, ()> {
        Box::pin(async move {
            use VpcAttributeName::{EnableDnsHostnames, EnableDnsSupport};
            for attribute in [EnableDnsSupport, EnableDnsHostnames] {
                let request = self.clients.ec2.describe_vpc_attribute().vpc_id(vpc);
                let request = request.attribute(attribute.clone());
                let call = Call::new(EC2, "DescribeVpcAttribute", request.send());
                let found = self.read(call).await?;
                let on = AttributeBooleanValue::builder().value(true).build();
                let request = self.clients.ec2.modify_vpc_attribute().vpc_id(vpc);
                let (found, request) = match attribute {
                    EnableDnsSupport => (found.enable_dns_support, request.enable_dns_support(on)),
                    _ => (found.enable_dns_hostnames, request.enable_dns_hostnames(on)),
                };
                if found.and_then(|it| it.value) != Some(true) {
                    let call = Call::new(EC2, "ModifyVpcAttribute", request.send());
                    self.update(format!("{attribute} of {vpc}"), call).await?;
                }
            }
            Ok(())
        })
    }

    pub fn add_vpc_range<'a>(&'a self, vpc: &str, cidr: &str) -> Reply<'a, ()> {
        let request = self.clients.ec2.associate_vpc_cidr_block();
        let request = request.vpc_id(vpc).cidr_block(cidr);
        let call = Call::new(EC2, "AssociateVpcCidrBlock", request.send());
        Box::pin(self.update(format!("range {cidr} of {vpc}"), call))
    }

    pub fn delete_vpc<'a>(&'a self, vpc: &str) -> Reply<'a, ()> {
        let request = self.clients.ec2.delete_vpc().vpc_id(vpc);
        let call = Call::new(EC2, "DeleteVpc", request.send());
        Box::pin(self.delete(format!("VPC {vpc}"), call))
    }
}
