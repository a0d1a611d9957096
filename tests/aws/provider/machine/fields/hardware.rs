use anyhow::Result;
use capstan_testbed::plane::text;
use capstan_tests_aws::{Kind, images};
use serde_json::json;

use super::{Walk, ec2};

impl Walk<'_> {
    pub async fn hardware(&mut self) -> Result<()> {
        let bed = self.bed;
        ec2(bed, "CreateKeyPair", json!({"KeyName": "operators"})).await?;
        ec2(
            bed,
            "CreatePlacementGroup",
            json!({"GroupName": "racks", "Strategy": "partition", "PartitionCount": 7}),
        )
        .await?;
        let reservation = json!({"InstanceType": "m6a.large", "InstancePlatform": "Linux/UNIX", "AvailabilityZone": "us-east-1a", "InstanceCount": 1});
        let reservation = ec2(bed, "CreateCapacityReservation", reservation).await?;
        let volume = |size, key| json!({"size": size, "type": "gp3", "iops": 3100, "throughput": 130, "encrypted": true, "encryptionKey": key});
        let (mut root, mut extra) = (volume(31, "root-key"), volume(32, "data-key"));
        (root["deviceName"], extra["deviceName"]) = (json!("/dev/sda1"), json!("/dev/sdf"));
        let (machine, launch) = self.launch("hardware", json!({
            "instanceType": "m6a.large",
            "ami": {"id": images::BASTION},
            "sshKeyName": "operators",
            "additionalTags": {"purpose": "walking"},
            "rootVolume": root,
            "nonRootVolumes": [extra],
            "placementGroupName": "racks",
            "placementGroupPartition": 5,
            "tenancy": "dedicated",
            "marketType": "CapacityBlock",
            "capacityReservationId": reservation["CapacityReservation"]["CapacityReservationId"],
            "capacityReservationPreference": "CapacityReservationsOnly",
            "networkInterfaceType": "efa",
            "cpuOptions": {"confidentialCompute": "AMDEncryptedVirtualizationNestedPaging", "nestedVirtualization": "enabled"},
            "privateDnsName": {"hostnameType": "resource-name", "enableResourceNameDnsARecord": true, "enableResourceNameDnsAAAARecord": false},
            "instanceMetadataOptions": {
                "httpEndpoint": "disabled", "httpProtocolIpv6": "enabled", "httpPutResponseHopLimit": 3,
                "httpTokens": "required", "instanceMetadataTags": "enabled",
            },
            "cloudInit": {"secureSecretsBackend": "ssm-parameter-store"},
        })).await?;
        let (instance, parameter) = (
            bed.aws.get(Kind::Instance, "hardware").await?,
            bed.aws.one(Kind::Parameter).await?,
        );
        let mut evidence = self.ledger.of(&machine);
        evidence
            .mapped(&launch, &[
                ("instanceType", "InstanceType"),
                ("ami.id", "ImageId"),
                ("sshKeyName", "KeyName"),
                ("iamInstanceProfile", "IamInstanceProfile.Name"),
                ("placementGroupName", "Placement.GroupName"),
                ("placementGroupPartition", "Placement.PartitionNumber"),
                ("tenancy", "Placement.Tenancy"),
                ("capacityReservationId", "CapacityReservationSpecification.CapacityReservationTarget.CapacityReservationId"),
                ("cpuOptions.nestedVirtualization", "CpuOptions.NestedVirtualization"),
                ("privateDnsName.hostnameType", "PrivateDnsNameOptions.HostnameType"),
                ("privateDnsName.enableResourceNameDnsARecord", "PrivateDnsNameOptions.EnableResourceNameDnsARecord"),
                ("privateDnsName.enableResourceNameDnsAAAARecord", "PrivateDnsNameOptions.EnableResourceNameDnsAAAARecord"),
                ("instanceMetadataOptions.httpEndpoint", "MetadataOptions.HttpEndpoint"),
                ("instanceMetadataOptions.httpProtocolIpv6", "MetadataOptions.HttpProtocolIpv6"),
                ("instanceMetadataOptions.httpPutResponseHopLimit", "MetadataOptions.HttpPutResponseHopLimit"),
                ("instanceMetadataOptions.httpTokens", "MetadataOptions.HttpTokens"),
                ("instanceMetadataOptions.instanceMetadataTags", "MetadataOptions.InstanceMetadataTags"),
            ])
            .equals("networkInterfaceType", &launch["NetworkInterfaces"][0]["InterfaceType"])
            .equals("instanceID", &instance["InstanceId"])
            .equals("providerID", format!("aws:///us-east-1a/{}", text(&instance, "/InstanceId")))
            .equals("cloudInit.secretPrefix", text(&parameter, "/Name").strip_suffix("/0"))
            .equals("cloudInit.secretCount", 1)
            .shown("cloudInit.secureSecretsBackend", parameter["Type"] == "SecureString")
            .carried(&["additionalTags"], &instance["Tags"].to_string())
            .shown("marketType", launch["InstanceMarketOptions"]["MarketType"] == "capacity-block")
            .shown("cpuOptions.confidentialCompute", launch["CpuOptions"]["AmdSevSnp"] == "enabled")
            .shown(
                "capacityReservationPreference",
                launch["CapacityReservationSpecification"]["CapacityReservationPreference"] == "capacity-reservations-only",
            );
        for (field, there) in [
            ("deviceName", "/DeviceName"),
            ("size", "/Ebs/VolumeSize"),
            ("type", "/Ebs/VolumeType"),
            ("iops", "/Ebs/Iops"),
            ("throughput", "/Ebs/Throughput"),
            ("encrypted", "/Ebs/Encrypted"),
            ("encryptionKey", "/Ebs/KmsKeyId"),
        ] {
            let value = |index: usize| launch["BlockDeviceMappings"][index].pointer(there);
            evidence.equals(&format!("rootVolume.{field}"), value(0));
            evidence.equals(&format!("nonRootVolumes[].{field}"), [value(1)]);
        }
        Ok(())
    }
}
