//! RunInstances: what EC2 checks, and the launch parameters that moto drops.

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::{Value, json};

use super::instances::state;
use super::interfaces::new_interface;
use super::{Step, World, tags};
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
