use aws_sdk_ec2::types::{
    BlockDeviceMapping, CapacityReservationSpecification, CapacityReservationTarget,
    CpuOptionsRequest, EbsBlockDevice, IamInstanceProfileSpecification,
    InstanceInterruptionBehavior, InstanceMarketOptionsRequest, InstanceMetadataOptionsRequest,
    InstanceNetworkInterfaceSpecification, MarketType, Placement, PrivateDnsNameOptionsRequest,
    ResourceType, SpotInstanceType, SpotMarketOptions,
};
use base64::prelude::{BASE64_STANDARD, Engine};
use capstan_door::Fault;
use serde::Serialize;

use super::{Ec2Instance, MetadataOptions, NameOptions, instances};
use crate::calls::{Call, EC2};
use crate::ec2::tag_specification;
use crate::{Aws, Reply, Tags, given};

/// One instance to launch, in EC2's words. What is empty is left to its default.
#[derive(Clone, Default, PartialEq, Eq)]
pub struct Launch {
    /// For logs and `plan`.
    pub name: String,
    pub client_token: String,
    pub instance_type: String,
    pub image: String,
    pub key: String,
    pub profile: String,
    pub user_data: Vec<u8>,
    pub network: Network,
    pub disks: Vec<Disk>,
    pub market: Market,
    pub reservation: String,
    pub reservation_preference: String,
    pub tenancy: String,
    pub placement_group: String,
    pub partition: Option<i32>,
    pub host: String,
    pub affinity: String,
    pub sev_snp: String,
    pub nested_virtualization: String,
    pub metadata: Option<MetadataOptions>,
    pub names: Option<NameOptions>,
    /// For the instance, and the volumes and interface that are made with it.
    pub tags: Tags,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Network {
    New {
        subnet: String,
        groups: Vec<String>,
        interface_type: String,
        public_ip: Option<bool>,
        primary_ipv6: bool,
    },
    /// The ids of interfaces that exist.
    Lent(Vec<String>),
}

impl Default for Network {
    fn default() -> Self {
        Self::Lent(Vec::new())
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Disk {
    pub device: String,
    pub size: i32,
    pub type_: String,
    pub iops: Option<i32>,
    pub throughput: Option<i32>,
    pub encrypted: Option<bool>,
    pub key: String,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
pub enum Market {
    #[default]
    OnDemand,
    Spot {
        max_price: String,
    },
    CapacityBlock,
}

impl Aws {
    pub fn run_instance<'a>(&'a self, launch: &'a Launch) -> Reply<'a, Ec2Instance> {
        Box::pin(async move {
            let profile = given::<String>(&launch.profile).map(|name| {
                IamInstanceProfileSpecification::builder()
                    .name(name)
                    .build()
            });
            let disks: Vec<_> = launch.disks.iter().map(mapping).collect();
            let mut request = (self.clients.ec2.run_instances())
                .min_count(1)
                .max_count(1)
                .client_token(&launch.client_token)
                .instance_type(launch.instance_type.as_str().into())
                .image_id(&launch.image)
                .set_key_name(given(&launch.key))
                .set_iam_instance_profile(profile)
                .set_user_data(given(&BASE64_STANDARD.encode(&launch.user_data)))
                .set_network_interfaces(Some(interfaces(&launch.network)))
                .set_block_device_mappings(Some(disks).filter(|it| !it.is_empty()))
                .set_instance_market_options(market(&launch.market))
                .set_capacity_reservation_specification(reservation(launch))
                .set_placement(placement(launch))
                .set_cpu_options(cpu(launch))
                .set_metadata_options(launch.metadata.as_ref().map(metadata))
                .set_private_dns_name_options(launch.names.as_ref().map(names));
            let mut tagged = vec![ResourceType::Instance, ResourceType::Volume];
            if let Network::New { .. } = launch.network {
                tagged.push(ResourceType::NetworkInterface);
            }
            for resource in tagged {
                request = request.tag_specifications(tag_specification(resource, &launch.tags));
            }
            let call = Call::new(EC2, "RunInstances", request.send());
            let reply = self
                .create(format!("instance {}", launch.name), call)
                .await?;
            let instance = reply.instances().first().map(instances::plain);
            let instance = instance.filter(|it| !it.id.is_empty());
            instance.ok_or_else(|| {
                Fault::transient("AWSUnavailable", "ec2:RunInstances returned no instance")
            })
        })
    }
}

fn interfaces(network: &Network) -> Vec<InstanceNetworkInterfaceSpecification> {
    let device = |index| InstanceNetworkInterfaceSpecification::builder().device_index(index);
    match network {
        Network::Lent(ids) => {
            let lent = |(index, id)| device(index).network_interface_id(id).build();
            (0..).zip(ids).map(lent).collect()
        }
        Network::New {
            subnet,
            groups,
            interface_type,
            public_ip,
            primary_ipv6,
        } => {
            let interface = device(0)
                .subnet_id(subnet)
                .set_groups(Some(groups.clone()).filter(|it| !it.is_empty()))
                .set_interface_type(given(interface_type))
                .set_associate_public_ip_address(*public_ip)
                .set_primary_ipv6(primary_ipv6.then_some(true))
                .set_ipv6_address_count(primary_ipv6.then_some(1));
            vec![interface.build()]
        }
    }
}

fn mapping(disk: &Disk) -> BlockDeviceMapping {
    let volume = EbsBlockDevice::builder()
        .delete_on_termination(true)
        .volume_size(disk.size)
        .set_volume_type(given(&disk.type_))
        .set_iops(disk.iops)
        .set_throughput(disk.throughput)
        .set_encrypted(disk.encrypted)
        .set_kms_key_id(given(&disk.key));
    let mapping = BlockDeviceMapping::builder().device_name(&disk.device);
    mapping.ebs(volume.build()).build()
}

fn market(market: &Market) -> Option<InstanceMarketOptionsRequest> {
    let options = InstanceMarketOptionsRequest::builder();
    let options = match market {
        Market::OnDemand => return None,
        Market::CapacityBlock => options.market_type(MarketType::CapacityBlock),
        Market::Spot { max_price } => {
            // A persistent request would launch instances that no machine stands for.
            let spot = SpotMarketOptions::builder()
                .spot_instance_type(SpotInstanceType::OneTime)
                .instance_interruption_behavior(InstanceInterruptionBehavior::Terminate)
                .set_max_price(given(max_price));
            options
                .market_type(MarketType::Spot)
                .spot_options(spot.build())
        }
    };
    Some(options.build())
}

fn reservation(launch: &Launch) -> Option<CapacityReservationSpecification> {
    let target = given::<String>(&launch.reservation).map(|id| {
        CapacityReservationTarget::builder()
            .capacity_reservation_id(id)
            .build()
    });
    let specification = CapacityReservationSpecification::builder()
        .set_capacity_reservation_target(target)
        .set_capacity_reservation_preference(given(&launch.reservation_preference));
    Some(specification.build())
        .filter(|it| *it != CapacityReservationSpecification::builder().build())
}

fn placement(launch: &Launch) -> Option<Placement> {
    let placement = Placement::builder()
        .set_tenancy(given(&launch.tenancy))
        .set_group_name(given(&launch.placement_group))
        .set_partition_number(launch.partition)
        .set_host_id(given(&launch.host))
        .set_affinity(given(&launch.affinity));
    Some(placement.build()).filter(|it| *it != Placement::builder().build())
}

fn cpu(launch: &Launch) -> Option<CpuOptionsRequest> {
    let options = CpuOptionsRequest::builder()
        .set_amd_sev_snp(given(&launch.sev_snp))
        .set_nested_virtualization(given(&launch.nested_virtualization));
    Some(options.build()).filter(|it| *it != CpuOptionsRequest::builder().build())
}

fn metadata(options: &MetadataOptions) -> InstanceMetadataOptionsRequest {
    InstanceMetadataOptionsRequest::builder()
        .set_http_endpoint(given(&options.endpoint))
        .set_http_protocol_ipv6(given(&options.ipv6))
        .set_http_put_response_hop_limit(options.hop_limit)
        .set_http_tokens(given(&options.tokens))
        .set_instance_metadata_tags(given(&options.tags))
        .build()
}

fn names(options: &NameOptions) -> PrivateDnsNameOptionsRequest {
    PrivateDnsNameOptionsRequest::builder()
        .set_hostname_type(given(&options.hostname_type))
        .set_enable_resource_name_dns_a_record(options.a_record)
        .set_enable_resource_name_dns_aaaa_record(options.aaaa_record)
        .build()
}
