//! RunInstances: what EC2 checks, and the launch parameters that moto drops.

use std::net::Ipv6Addr;

use base64::prelude::{BASE64_STANDARD, Engine};
use ipnet::IpNet;
use serde_json::{Value, json};

use super::instances::state;
use super::{Step, World, tags, vpcs};
use crate::Kind;
use crate::error::{Answer, ApiError, require};
use crate::json::{Json, new_id, now};

const LARGEST_USER_DATA: usize = 16384;
const TAGGABLE: [Kind; 3] = [Kind::Instance, Kind::Volume, Kind::NetworkInterface];

pub(super) fn check_user_data(params: &Value, too_large: &str) -> Answer<()> {
    let data = BASE64_STANDARD.decode(params["UserData"].str());
    let data = data.map_err(|_| {
        ApiError::new(
            "InvalidParameterValue",
            "Invalid BASE64 encoding of user data.",
        )
    })?;
    require!(
        data.len() <= LARGEST_USER_DATA,
        too_large,
        "User data is limited to {LARGEST_USER_DATA} bytes"
    );
    Ok(())
}

/// The image's mappings, changed and extended by the request's.
fn mappings(params: &Value, image: &Value) -> Answer<Vec<Value>> {
    let mut all = image["BlockDeviceMappings"].list().to_vec();
    for asked in params["BlockDeviceMappings"].list() {
        let (ebs, device) = (&asked["Ebs"], asked["DeviceName"].str());
        let (has_iops, of_type) = (!ebs["Iops"].is_null(), ebs["VolumeType"].str());
        require!(
            has_iops || !of_type.starts_with("io"),
            "InvalidParameterCombination",
            "The parameter iops must be specified for {of_type} volumes."
        );
        require!(
            !has_iops || ["io1", "io2", "gp3"].contains(&of_type),
            "InvalidParameterCombination",
            "The parameter iops is not supported for this volume type."
        );
        require!(
            ebs["Throughput"].is_null() || of_type == "gp3",
            "InvalidParameterCombination",
            "The throughput parameter is only supported for gp3 volumes."
        );
        require!(
            ebs["KmsKeyId"].is_null() || ebs["Encrypted"] == true,
            "InvalidParameterDependency",
            "The parameter KmsKeyId requires the parameter Encrypted to be set."
        );
        match all.iter_mut().find(|it| it["DeviceName"] == device) {
            Some(own) => {
                let least = own["Ebs"]["VolumeSize"].int();
                *own = own.with(asked);
                require!(
                    own["Ebs"]["VolumeSize"].int() >= least,
                    "InvalidBlockDeviceMapping",
                    "Volume of size {}GB is smaller than snapshot, expect size >= {least}GB",
                    ebs["VolumeSize"]
                );
            }
            None => {
                require!(
                    ebs["VolumeSize"].int() > 0,
                    "InvalidBlockDeviceMapping",
                    "The volume {device} needs a size or a snapshot"
                );
                all.push(asked.clone());
            }
        }
    }
    Ok(all)
}

impl World {
    pub(super) async fn run_instances(&mut self, params: &Value) -> Answer {
        let mut instances = Vec::new();
        for _ in 0..params["MaxCount"].int() {
            let id = self.launch(params).await?;
            instances.push(self.need(Kind::Instance, &id).await?);
        }
        // The first reply knows neither volumes nor a public address.
        let early =
            json!({"BlockDeviceMappings": [], "PublicIpAddress": null, "PublicDnsName": ""});
        Ok(self.reservation(instances.iter().map(|it| it.with(&early)).collect()))
    }

    /// The checks that need no subnet. Returns the image.
    pub(super) async fn check_launch(&mut self, params: &Value) -> Answer {
        check_user_data(params, "InvalidParameterValue")?;
        let id = params["ImageId"].str();
        require!(
            id.starts_with("ami-"),
            "InvalidAMIID.Malformed",
            "Invalid id: \"{id}\" (expecting \"ami-...\")"
        );
        let image = self.need(Kind::Image, id).await?;
        let of_type = params["InstanceType"].or("m1.small");
        let described = self
            .read(
                "ec2",
                "DescribeInstanceTypes",
                &json!({"InstanceTypes": [of_type]}),
            )
            .await;
        let described = described.map_err(|_| {
            ApiError::new(
                "InvalidParameterValue",
                format!("Invalid value '{}' for InstanceType.", of_type.str()),
            )
        })?;
        let suits = described["InstanceTypes"][0]["ProcessorInfo"]["SupportedArchitectures"]
            .list()
            .contains(&image["Architecture"]);
        require!(
            suits,
            "InvalidParameterValue",
            "The architecture of the specified instance type does not match the architecture {} of the specified AMI.",
            image["Architecture"]
        );
        let profile = &params["IamInstanceProfile"];
        if let Some(name) = profile["Name"]
            .as_str()
            .or(profile["Arn"].as_str().and_then(|it| it.rsplit('/').next()))
        {
            require!(
                self.has_instance_profile(name).await,
                "InvalidParameterValue",
                "Value ({name}) for parameter iamInstanceProfile.name is invalid. Invalid IAM Instance Profile name"
            );
        }
        let reservation = &params["CapacityReservationSpecification"]["CapacityReservationTarget"];
        for (kind, named) in [
            (Kind::KeyPair, &params["KeyName"]),
            (Kind::PlacementGroup, &params["Placement"]["GroupName"]),
            (Kind::Host, &params["Placement"]["HostId"]),
            (
                Kind::CapacityReservation,
                &reservation["CapacityReservationId"],
            ),
        ] {
            if let Some(name) = named.as_str() {
                self.need(kind, name).await?;
            }
        }
        mappings(params, &image)?;
        Ok(image)
    }

    /// The interfaces as moto is to make them, and the subnet of the first.
    async fn interfaces(&mut self, params: &Value) -> Answer<(Vec<Value>, Value)> {
        let outside = params.only(&[
            "SubnetId",
            "SecurityGroupIds",
            "PrivateIpAddress",
            "Ipv6AddressCount",
        ]);
        let mut all = params["NetworkInterfaces"].list().to_vec();
        require!(
            all.is_empty() || outside == json!({}),
            "InvalidParameterCombination",
            "Network interfaces and an instance-level subnet ID or security groups may not be specified on the same request"
        );
        if all.is_empty() {
            all.push(
                outside.with(&json!({"DeviceIndex": 0, "Groups": params["SecurityGroupIds"]})),
            );
        }
        all.sort_by_key(|it| it["DeviceIndex"].int());
        let (is_alone, mut first) = (all.len() == 1, None);
        for interface in &mut all {
            require!(
                interface["DeviceIndex"].is_number(),
                "InvalidParameterValue",
                "Each network interface requires a device index."
            );
            let existing = interface["NetworkInterfaceId"].as_str();
            let may_be_public = is_alone && existing.is_none();
            require!(
                may_be_public || interface["AssociatePublicIpAddress"] != true,
                "InvalidParameterCombination",
                "The associatePublicIPAddress parameter can only be specified for a single, new network interface."
            );
            let subnet = match existing {
                Some(id) => {
                    let existing = self.need(Kind::NetworkInterface, id).await?;
                    require!(
                        existing["Status"] == "available",
                        "InvalidNetworkInterface.InUse",
                        "Interface: [{id}] in use."
                    );
                    require!(
                        interface["Groups"].is_null() && interface["SubnetId"].is_null(),
                        "InvalidParameterCombination",
                        "A network interface may not specify both a network interface ID and a subnet or security groups"
                    );
                    existing["SubnetId"].clone()
                }
                None if interface["SubnetId"].is_null() => self
                    .having(Kind::Subnet, "default-for-az", "true")
                    .await?
                    .first()
                    .map(|it| it["SubnetId"].clone())
                    .unwrap_or_default(),
                None => interface["SubnetId"].clone(),
            };
            let subnet = self.need(Kind::Subnet, subnet.str()).await?;
            self.check_groups(&interface["Groups"], &subnet["VpcId"])
                .await?;
            let wants_ipv6 =
                interface["Ipv6AddressCount"].int() > 0 || interface["PrimaryIpv6"] == true;
            require!(
                !wants_ipv6 || vpcs::has_ipv6(&subnet),
                "InvalidParameterValue",
                "Subnet {} does not contain any IPv6 CIDR block ranges",
                subnet["SubnetId"]
            );
            if existing.is_none() {
                *interface = interface.with(&json!({
                    "SubnetId": subnet["SubnetId"],
                    "DeleteOnTermination": interface["DeleteOnTermination"].or(true),
                    "AssociatePublicIpAddress": interface["AssociatePublicIpAddress"].or(is_alone && subnet["MapPublicIpOnLaunch"] == true),
                }));
            }
            first.get_or_insert(subnet);
        }
        Ok((all, first.unwrap_or_default()))
    }

    /// Returns the id of the new instance.
    pub(super) async fn launch(&mut self, params: &Value) -> Answer<String> {
        let image = self.check_launch(params).await?;
        let (interfaces, subnet) = self.interfaces(params).await?;
        let zone = &subnet["AvailabilityZone"];
        let asked_zone = params["Placement"]["AvailabilityZone"].or(zone.clone());
        require!(
            asked_zone == *zone,
            "InvalidParameterValue",
            "Subnet {} is in the availability zone {zone}",
            subnet["SubnetId"]
        );
        let [own_tags, volume_tags, interface_tags] =
            TAGGABLE.map(|kind| tags::specified(params, kind, &TAGGABLE));
        let (own_tags, volume_tags, interface_tags) = (own_tags?, volume_tags?, interface_tags?);
        let asked = params.only(&[
            "ImageId",
            "InstanceType",
            "KeyName",
            "UserData",
            "EbsOptimized",
            "Monitoring",
        ]);
        let asked =
            asked.with(&json!({"MinCount": 1, "MaxCount": 1, "NetworkInterfaces": interfaces}));
        let made = self.moto("ec2", "RunInstances", &asked).await?["Instances"][0].take();
        let id = made["InstanceId"].str();
        self.changed.insert("ec2".into());
        self.register(Kind::Instance, id, own_tags);
        self.amend(id, self.dropped(params, &image, &subnet));
        for (asked, made) in interfaces.iter().zip(made["NetworkInterfaces"].list()) {
            let interface = made["NetworkInterfaceId"].str();
            self.unamend(interface, "Attachment");
            self.amend(interface, json!({"Status": "in-use"}));
            if asked["NetworkInterfaceId"].is_null() {
                self.register(Kind::NetworkInterface, interface, interface_tags.clone());
                self.amend(interface, new_interface(params, asked, &subnet));
            }
        }
        let mut attached = Vec::new();
        for mapping in mappings(params, &image)? {
            let (ebs, volume) = (&mapping["Ebs"], new_id("vol"));
            let link = json!({"VolumeId": volume, "DeleteOnTermination": ebs["DeleteOnTermination"].or(true), "AttachTime": now()});
            let attachment = link.with(
                &json!({"InstanceId": id, "Device": mapping["DeviceName"], "State": "attached"}),
            );
            let made = ebs.only(&["Iops", "Throughput", "KmsKeyId", "SnapshotId"]).with(&json!({
                "VolumeId": volume, "Size": ebs["VolumeSize"], "VolumeType": ebs["VolumeType"].or("gp2"),
                "Encrypted": ebs["Encrypted"].or(false), "AvailabilityZone": zone, "State": "in-use", "Attachments": [attachment],
            }));
            self.keep(Kind::Volume, made, volume_tags.clone());
            attached.push(json!({"DeviceName": mapping["DeviceName"], "Ebs": link.with(&json!({"Status": "attached"}))}));
        }
        self.amend(id, json!({"BlockDeviceMappings": attached}));
        self.pass_through(Kind::Instance, id, state("pending"), Step::Start);
        self.announce(id, "pending").await?;
        Ok(id.into())
    }

    /// What a describe shows of a launch, and moto's does not.
    fn dropped(&self, params: &Value, image: &Value, subnet: &Value) -> Value {
        let profile = &params["IamInstanceProfile"];
        let arn = format!(
            "arn:aws:iam::{}:instance-profile/{}",
            self.place.account,
            profile["Name"].str()
        );
        let metadata = json!({
            "State": "applied", "HttpEndpoint": "enabled", "HttpTokens": "optional", "HttpPutResponseHopLimit": 1,
            "HttpProtocolIpv6": "disabled", "InstanceMetadataTags": "disabled",
        });
        let placement = json!({"AvailabilityZone": subnet["AvailabilityZone"], "Tenancy": "default", "GroupName": ""});
        let reservation = &params["CapacityReservationSpecification"];
        let mut members = json!({
            "ClientToken": params["ClientToken"].or(""),
            "IamInstanceProfile": profile.is_object().then(|| json!({"Arn": profile["Arn"].or(arn), "Id": "AIPAFAKE"})),
            "MetadataOptions": metadata.with(&params["MetadataOptions"]),
            "Placement": placement.with(&params["Placement"]),
            "PrivateDnsNameOptions": subnet["PrivateDnsNameOptionsOnLaunch"].with(&params["PrivateDnsNameOptions"]),
            "CpuOptions": json!({"CoreCount": 1, "ThreadsPerCore": 2}).with(&params["CpuOptions"]),
            "EnclaveOptions": params["EnclaveOptions"].or(json!({"Enabled": false})),
            "CapacityReservationSpecification": reservation.or(json!({"CapacityReservationPreference": "open"})),
            "CapacityReservationId": reservation["CapacityReservationTarget"]["CapacityReservationId"],
            "InstanceLifecycle": params["InstanceMarketOptions"]["MarketType"],
            "EnaSupport": true,
        });
        for member in ["Architecture", "RootDeviceName", "VirtualizationType"] {
            members[member] = image[member].clone();
        }
        members
    }
}

fn new_interface(params: &Value, asked: &Value, subnet: &Value) -> Value {
    let is_primary = asked["PrimaryIpv6"] == true || params["EnablePrimaryIpv6"] == true;
    let count = asked["Ipv6AddressCount"]
        .or(i64::from(
            is_primary || subnet["AssignIpv6AddressOnCreation"] == true,
        ))
        .int();
    let block = vpcs::blocks(subnet).into_iter().find_map(|it| match it {
        IpNet::V6(block) => Some(block.network().to_bits()),
        IpNet::V4(_) => None,
    });
    let address = |index| {
        let address = Ipv6Addr::from_bits(block? | u128::from(fastrand::u64(16..)));
        Some(json!({"Ipv6Address": address.to_string(), "IsPrimaryIpv6": is_primary && index == 0}))
    };
    json!({
        "Ipv6Addresses": (0..count).filter_map(address).collect::<Value>(),
        "InterfaceType": asked["InterfaceType"].or("interface"),
        "Description": asked["Description"].or(""),
        "AvailabilityZone": subnet["AvailabilityZone"],
    })
}
