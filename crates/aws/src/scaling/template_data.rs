//! The content of one version of a launch template.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;

use aws_sdk_ec2::types as sdk;
use base64::prelude::{BASE64_STANDARD, Engine};
use serde::Serialize;

use crate::compute::{Market, MetadataOptions, NameOptions};
use crate::ec2::{plain_tags, wire_tags};
use crate::{Tags, given, listed, text, word};

/// Empty text stands for what is not set. Collections are ordered, so that two are equal whatever
/// order AWS lists them in.
#[derive(Clone, Default, PartialEq, Eq, Serialize)]
pub struct TemplateData {
    pub image: String,
    pub instance_type: String,
    pub key_name: String,
    /// A name or an ARN.
    pub profile: String,
    pub security_groups: BTreeSet<String>,
    /// By device.
    pub disks: BTreeMap<String, Disk>,
    pub market: Market,
    pub metadata: Option<MetadataOptions>,
    pub dns: NameOptions,
    pub reservation: String,
    pub reservation_preference: String,
    pub instance_tags: Tags,
    pub volume_tags: Tags,
    pub user_data: Vec<u8>,
}

/// User data holds join tokens.
impl fmt::Debug for TemplateData {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut data = f.debug_struct("TemplateData");
        data.field("image", &self.image).finish_non_exhaustive()
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
pub struct Disk {
    pub size: Option<i32>,
    pub kind: String,
    pub iops: Option<i32>,
    pub throughput: Option<i32>,
    pub encrypted: Option<bool>,
    pub key: String,
}

impl TemplateData {
    pub(super) fn request(&self) -> sdk::RequestLaunchTemplateData {
        let tags = |resource, tags: &Tags| {
            sdk::LaunchTemplateTagSpecificationRequest::builder()
                .resource_type(resource)
                .set_tags(Some(wire_tags(tags)))
                .build()
        };
        let disks = self.disks.iter().map(|(device, disk)| disk.request(device));
        sdk::RequestLaunchTemplateData::builder()
            .image_id(&self.image)
            .set_instance_type(given(&self.instance_type))
            .set_key_name(given(&self.key_name))
            .set_iam_instance_profile(self.profile_request())
            .set_security_group_ids(listed(self.security_groups.iter().cloned()))
            .set_block_device_mappings(listed(disks))
            .set_instance_market_options(self.market.request())
            .set_metadata_options(self.metadata.as_ref().map(MetadataOptions::request))
            .set_private_dns_name_options(self.dns.request())
            .set_capacity_reservation_specification(self.reservation_request())
            .tag_specifications(tags(sdk::ResourceType::Instance, &self.instance_tags))
            .tag_specifications(tags(sdk::ResourceType::Volume, &self.volume_tags))
            .user_data(BASE64_STANDARD.encode(&self.user_data))
            .build()
    }

    fn profile_request(&self) -> Option<sdk::LaunchTemplateIamInstanceProfileSpecificationRequest> {
        let request = sdk::LaunchTemplateIamInstanceProfileSpecificationRequest::builder();
        match self.profile.as_str() {
            "" => None,
            arn if arn.starts_with("arn:") => Some(request.arn(arn).build()),
            name => Some(request.name(name).build()),
        }
    }

    fn reservation_request(
        &self,
    ) -> Option<sdk::LaunchTemplateCapacityReservationSpecificationRequest> {
        let target = given::<String>(&self.reservation).map(|id| {
            let target = sdk::CapacityReservationTarget::builder();
            target.capacity_reservation_id(id).build()
        });
        (target.is_some() || !self.reservation_preference.is_empty()).then(|| {
            sdk::LaunchTemplateCapacityReservationSpecificationRequest::builder()
                .set_capacity_reservation_target(target)
                .set_capacity_reservation_preference(given(&self.reservation_preference))
                .build()
        })
    }

    pub(super) fn read(data: &sdk::ResponseLaunchTemplateData) -> Self {
        let tags = |resource: sdk::ResourceType| {
            let lists = data.tag_specifications().iter();
            let lists = lists.filter(|list| list.resource_type() == Some(&resource));
            lists.flat_map(|list| plain_tags(list.tags())).collect()
        };
        let profile = data.iam_instance_profile();
        let reservation = data.capacity_reservation_specification();
        let target = reservation.and_then(|it| it.capacity_reservation_target());
        let preference = reservation.and_then(|it| it.capacity_reservation_preference());
        let disks = data.block_device_mappings().iter();
        let disks = disks.filter_map(|it| Some((text(it.device_name()), Disk::read(it.ebs()?))));
        let user_data = BASE64_STANDARD.decode(data.user_data().unwrap_or_default());
        let dns = data.private_dns_name_options().map(NameOptions::read);
        Self {
            image: text(data.image_id()),
            instance_type: word(data.instance_type()),
            key_name: text(data.key_name()),
            profile: text(profile.and_then(|it| it.name().or(it.arn()))),
            security_groups: data.security_group_ids().iter().cloned().collect(),
            disks: disks.collect(),
            market: Market::read(data.instance_market_options()),
            metadata: data.metadata_options().map(MetadataOptions::read),
            dns: dns.unwrap_or_default(),
            reservation: text(target.and_then(|it| it.capacity_reservation_id())),
            reservation_preference: word(preference),
            instance_tags: tags(sdk::ResourceType::Instance),
            volume_tags: tags(sdk::ResourceType::Volume),
            user_data: user_data.unwrap_or_default(),
        }
    }
}

impl Disk {
    fn request(&self, device: &str) -> sdk::LaunchTemplateBlockDeviceMappingRequest {
        let ebs = sdk::LaunchTemplateEbsBlockDeviceRequest::builder()
            .delete_on_termination(true)
            .set_volume_size(self.size)
            .set_volume_type(given(&self.kind))
            .set_iops(self.iops)
            .set_throughput(self.throughput)
            .set_encrypted(self.encrypted)
            .set_kms_key_id(given(&self.key));
        sdk::LaunchTemplateBlockDeviceMappingRequest::builder()
            .device_name(device)
            .ebs(ebs.build())
            .build()
    }

    fn read(ebs: &sdk::LaunchTemplateEbsBlockDevice) -> Self {
        Self {
            size: ebs.volume_size(),
            kind: word(ebs.volume_type()),
            iops: ebs.iops(),
            throughput: ebs.throughput(),
            encrypted: ebs.encrypted(),
            key: text(ebs.kms_key_id()),
        }
    }
}

impl Market {
    fn request(&self) -> Option<sdk::LaunchTemplateInstanceMarketOptionsRequest> {
        let request = sdk::LaunchTemplateInstanceMarketOptionsRequest::builder();
        let request = match self {
            Self::OnDemand => return None,
            Self::CapacityBlock => request.market_type(sdk::MarketType::CapacityBlock),
            Self::Spot { max_price } => {
                let spot = sdk::LaunchTemplateSpotMarketOptionsRequest::builder();
                let spot = spot.set_max_price(given(max_price)).build();
                request
                    .market_type(sdk::MarketType::Spot)
                    .spot_options(spot)
            }
        };
        Some(request.build())
    }

    fn read(options: Option<&sdk::LaunchTemplateInstanceMarketOptions>) -> Self {
        match options.and_then(|it| it.market_type()) {
            Some(sdk::MarketType::CapacityBlock) => Self::CapacityBlock,
            Some(sdk::MarketType::Spot) => Self::Spot {
                max_price: text(options.and_then(|it| it.spot_options()?.max_price())),
            },
            _ => Self::OnDemand,
        }
    }
}

impl MetadataOptions {
    fn request(&self) -> sdk::LaunchTemplateInstanceMetadataOptionsRequest {
        sdk::LaunchTemplateInstanceMetadataOptionsRequest::builder()
            .set_http_endpoint(given(&self.endpoint))
            .set_http_tokens(given(&self.tokens))
            .set_http_put_response_hop_limit(self.hop_limit)
            .set_http_protocol_ipv6(given(&self.ipv6))
            .set_instance_metadata_tags(given(&self.tags))
            .build()
    }

    fn read(options: &sdk::LaunchTemplateInstanceMetadataOptions) -> Self {
        Self {
            endpoint: word(options.http_endpoint()),
            tokens: word(options.http_tokens()),
            hop_limit: options.http_put_response_hop_limit(),
            ipv6: word(options.http_protocol_ipv6()),
            tags: word(options.instance_metadata_tags()),
        }
    }
}

impl NameOptions {
    fn request(&self) -> Option<sdk::LaunchTemplatePrivateDnsNameOptionsRequest> {
        (*self != Self::default()).then(|| {
            sdk::LaunchTemplatePrivateDnsNameOptionsRequest::builder()
                .set_hostname_type(given(&self.hostname_type))
                .set_enable_resource_name_dns_a_record(self.a_record)
                .set_enable_resource_name_dns_aaaa_record(self.aaaa_record)
                .build()
        })
    }

    fn read(options: &sdk::LaunchTemplatePrivateDnsNameOptions) -> Self {
        Self {
            hostname_type: word(options.hostname_type()),
            a_record: options.enable_resource_name_dns_a_record(),
            aaaa_record: options.enable_resource_name_dns_aaaa_record(),
        }
    }
}
