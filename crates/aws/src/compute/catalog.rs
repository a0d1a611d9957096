//! What a launch chooses from: images, instance types, subnets and security groups.

use aws_sdk_ec2::types;
use capstan_door::Fault;

use super::Filter;
use crate::calls::{Call, EC2, SSM};
use crate::ec2::{PAGE_SIZE, filter};
use crate::vpc::wire_filters;
use crate::{Aws, Reply, Tags, text, word};

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Image {
    pub id: String,
    /// In ISO 8601, so that it sorts as text.
    pub created: String,
    pub architecture: String,
    pub is_windows: bool,
    pub root_device: String,
    /// In GiB.
    pub root_size: Option<i32>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct InstanceType {
    pub architectures: Vec<String>,
    pub cpus: Option<i32>,
    pub memory_mib: Option<i64>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct FoundSubnet {
    pub id: String,
    pub zone: String,
    pub vpc: String,
    pub has_ipv6: bool,
    pub tags: Tags,
}

impl Aws {
    pub fn image<'a>(&'a self, id: &'a str) -> Reply<'a, Option<Image>> {
        Box::pin(async move {
            let request = self.clients.ec2.describe_images().image_ids(id);
            let call = Call::new(EC2, "DescribeImages", request.send());
            let reply = self
                .find(call.tolerating(&["InvalidAMIID.Unavailable"]))
                .await?;
            Ok(reply.and_then(|reply| reply.images().first().map(image)))
        })
    }

    pub fn newest_image<'a>(&'a self, filters: &'a [Filter]) -> Reply<'a, Option<Image>> {
        let images = self.list(
            move |token| {
                let request = self.clients.ec2.describe_images();
                let request = request.set_filters(Some(wire_filters(filters)));
                let request = request.max_results(PAGE_SIZE).set_next_token(token);
                Call::new(EC2, "DescribeImages", request.send())
            },
            |page| (page.images().iter().map(image).collect(), page.next_token),
        );
        Box::pin(async move {
            let images: Vec<Image> = images.await?;
            Ok((images.into_iter()).max_by(|a, b| (&a.created, &a.id).cmp(&(&b.created, &b.id))))
        })
    }

    /// The value of a parameter that is no secret, such as the id of a recommended image.
    pub fn public_parameter<'a>(&'a self, name: &'a str) -> Reply<'a, Option<String>> {
        Box::pin(async move {
            let request = self.clients.ssm.get_parameter().name(name);
            let reply = self
                .find(Call::new(SSM, "GetParameter", request.send()))
                .await?;
            Ok(reply.and_then(|reply| reply.parameter?.value))
        })
    }

    pub fn instance_type<'a>(&'a self, name: &'a str) -> Reply<'a, InstanceType> {
        Box::pin(async move {
            let request = self
                .clients
                .ec2
                .describe_instance_types()
                .instance_types(name.into());
            let call = Call::new(EC2, "DescribeInstanceTypes", request.send());
            let reply = self.find(call.tolerating(&["InvalidInstanceType"])).await?;
            let found = reply.as_ref().and_then(|it| it.instance_types().first());
            let found = found.ok_or_else(|| {
                let message = format!("{} has no instance type {name:?}", self.region());
                Fault::rejected("InvalidInstanceType", message)
            })?;
            let processor = found.processor_info().into_iter();
            let architectures = processor.flat_map(|it| it.supported_architectures());
            Ok(InstanceType {
                architectures: architectures.map(|it| it.as_str().into()).collect(),
                cpus: found.v_cpu_info().and_then(|it| it.default_v_cpus()),
                memory_mib: found.memory_info().and_then(|it| it.size_in_mib()),
            })
        })
    }

    /// By id, so that every attempt chooses the same.
    pub fn subnets_matching<'a>(&'a self, filters: &'a [Filter]) -> Reply<'a, Vec<FoundSubnet>> {
        Box::pin(async move {
            let subnets = self
                .subnets(filters)
                .await?
                .into_iter()
                .map(|it| FoundSubnet {
                    has_ipv6: !it.ipv6_cidr.is_empty(),
                    id: it.id,
                    zone: it.zone,
                    vpc: it.vpc,
                    tags: it.tags,
                });
            Ok(subnets.collect())
        })
    }

    /// The ids of the matching security groups, as of the last minute.
    pub fn groups_matching<'a>(&'a self, filters: &'a [Filter]) -> Reply<'a, Vec<String>> {
        let ids = async move {
            let groups = self.security_groups(filters).await?;
            Ok(groups.into_iter().map(|it| it.id).collect())
        };
        self.remembered(format!("groups {filters:?}"), Box::pin(ids))
    }

    /// The domains that DHCP gives the instances of a VPC, as of the last minute.
    pub fn dhcp_domains<'a>(&'a self, vpc: &'a str) -> Reply<'a, Vec<String>> {
        let ask = Box::pin(async move { Ok(vec![self.dhcp_domain_name(vpc).await?]) });
        let setting = self.remembered(format!("domains of {vpc}"), ask);
        Box::pin(async move {
            let setting = setting.await?.concat();
            Ok(setting.split_whitespace().map(Into::into).collect())
        })
    }

    async fn dhcp_domain_name(&self, vpc: &str) -> Result<String, Fault> {
        let request = self
            .clients
            .ec2
            .describe_vpcs()
            .filters(filter("vpc-id", &[vpc]));
        let vpcs = self
            .read(Call::new(EC2, "DescribeVpcs", request.send()))
            .await?;
        let options = vpcs.vpcs().first().and_then(|it| it.dhcp_options_id());
        let Some(options) = options.filter(|id| *id != "default") else {
            return Ok(String::new());
        };
        let request = self
            .clients
            .ec2
            .describe_dhcp_options()
            .dhcp_options_ids(options);
        let reply = self
            .find(Call::new(EC2, "DescribeDhcpOptions", request.send()))
            .await?;
        let sets = reply.iter().flat_map(|it| it.dhcp_options());
        let mut settings = sets.flat_map(|it| it.dhcp_configurations());
        let setting = settings.find(|it| it.key() == Some("domain-name"));
        Ok(text(setting.and_then(|it| it.values().first()?.value())))
    }
}

fn image(it: &types::Image) -> Image {
    let mut disks = it.block_device_mappings().iter();
    let root = disks.find(|disk| disk.device_name() == it.root_device_name());
    let platform = word(it.platform()) + it.platform_details().unwrap_or_default();
    Image {
        id: text(it.image_id()),
        created: text(it.creation_date()),
        architecture: word(it.architecture()),
        is_windows: platform.to_lowercase().contains("windows"),
        root_device: text(it.root_device_name()),
        root_size: root.and_then(|it| it.ebs()?.volume_size()),
    }
}
