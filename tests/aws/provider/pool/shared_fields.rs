//! The fields that both kinds of pool have.

use anyhow::Result;
use capstan_testbed::fields::{Evidence, Ledger};
use capstan_tests_aws::{Bed, Network, merged};
use serde_json::{Value, json};

/// A launch template that sets all that can be set together, and what it refers to.
pub struct RichTemplate {
    pub spec: Value,
    image: String,
    filtered_group: String,
}

impl RichTemplate {
    pub async fn new(bed: &Bed, network: &Network) -> Result<Self> {
        let image = bed
            .aws
            .add_image(json!({"Name": "own-plan9-1.34.3", "OwnerId": "111122223333"}));
        let filtered_group = bed.aws.security_group(&network.vpc, "filtered").await?;
        let named_group = bed.aws.security_group(&network.vpc, "named").await?;
        let reservation = json!({"InstanceType": "m5.large", "InstancePlatform": "Linux/UNIX", "AvailabilityZone": network.zones[0], "InstanceCount": 5});
        let reservation = bed
            .aws
            .call("ec2", "CreateCapacityReservation", reservation)
            .await?;
        let volume = |device, size: u32| {
            json!({
                "deviceName": device, "size": size, "type": "gp3", "iops": 3000 + size, "throughput": 200 + size,
                "encrypted": true, "encryptionKey": format!("alias/key-{size}"),
            })
        };
        let spec = json!({
            "imageLookupFormat": "own-{{.BaseOS}}-*", "imageLookupOrg": "111122223333", "imageLookupBaseOS": "plan9",
            "instanceType": "m5.large",
            "sshKeyName": "default",
            "rootVolume": volume("/dev/other", 21),
            "nonRootVolumes": [volume("/dev/sdb", 22)],
            "additionalSecurityGroups": [{"id": named_group}, {"filters": [{"name": "group-name", "values": ["filtered"]}]}],
            "instanceMetadataOptions": {
                "httpEndpoint": "disabled", "httpProtocolIpv6": "enabled", "httpPutResponseHopLimit": 3,
                "httpTokens": "required", "instanceMetadataTags": "enabled",
            },
            "privateDnsName": {"enableResourceNameDnsAAAARecord": true, "enableResourceNameDnsARecord": false, "hostnameType": "resource-name"},
            "marketType": "CapacityBlock",
            "capacityReservationId": reservation["CapacityReservation"]["CapacityReservationId"],
            "capacityReservationPreference": "CapacityReservationsOnly",
        });
        Ok(Self {
            spec,
            image,
            filtered_group,
        })
    }

    pub fn show(&self, evidence: &mut Evidence<'_>, data: &Value) {
        let field = |name: &str| format!("awsLaunchTemplate.{name}");
        for (name, there) in [
            ("instanceType", "/InstanceType"),
            ("sshKeyName", "/KeyName"),
            (
                "instanceMetadataOptions.httpEndpoint",
                "/MetadataOptions/HttpEndpoint",
            ),
            (
                "instanceMetadataOptions.httpProtocolIpv6",
                "/MetadataOptions/HttpProtocolIpv6",
            ),
            (
                "instanceMetadataOptions.httpPutResponseHopLimit",
                "/MetadataOptions/HttpPutResponseHopLimit",
            ),
            (
                "instanceMetadataOptions.httpTokens",
                "/MetadataOptions/HttpTokens",
            ),
            (
                "instanceMetadataOptions.instanceMetadataTags",
                "/MetadataOptions/InstanceMetadataTags",
            ),
            (
                "privateDnsName.enableResourceNameDnsAAAARecord",
                "/PrivateDnsNameOptions/EnableResourceNameDnsAAAARecord",
            ),
            (
                "privateDnsName.enableResourceNameDnsARecord",
                "/PrivateDnsNameOptions/EnableResourceNameDnsARecord",
            ),
            (
                "privateDnsName.hostnameType",
                "/PrivateDnsNameOptions/HostnameType",
            ),
            (
                "capacityReservationId",
                "/CapacityReservationSpecification/CapacityReservationTarget/CapacityReservationId",
            ),
        ] {
            evidence.equals(&field(name), data.pointer(there));
        }
        for (name, there) in [
            ("deviceName", "/DeviceName"),
            ("size", "/Ebs/VolumeSize"),
            ("type", "/Ebs/VolumeType"),
            ("iops", "/Ebs/Iops"),
            ("throughput", "/Ebs/Throughput"),
            ("encrypted", "/Ebs/Encrypted"),
            ("encryptionKey", "/Ebs/KmsKeyId"),
        ] {
            let of = |disk: usize| data["BlockDeviceMappings"][disk].pointer(there);
            evidence.equals(&field(&format!("rootVolume.{name}")), of(0));
            evidence.equals(&field(&format!("nonRootVolumes[].{name}")), [of(1)]);
        }
        for name in ["imageLookupFormat", "imageLookupOrg", "imageLookupBaseOS"] {
            evidence.shown(&field(name), data["ImageId"] == self.image);
        }
        let groups = data["SecurityGroupIds"].to_string();
        let preference = &data["CapacityReservationSpecification"]["CapacityReservationPreference"];
        evidence
            .carried(&[&field("additionalSecurityGroups[].id")], &groups)
            .shown(
                &field("additionalSecurityGroups[].filters"),
                groups.contains(&self.filtered_group),
            )
            .shown(
                &field("marketType"),
                data["InstanceMarketOptions"]["MarketType"] == "capacity-block",
            )
            .shown(
                &field("capacityReservationPreference"),
                preference == "capacity-reservations-only",
            );
    }
}

pub fn rich_hook() -> Value {
    json!({
        "name": "drain", "lifecycleTransition": "autoscaling:EC2_INSTANCE_TERMINATING",
        "notificationTargetARN": "arn:aws:sqs:us-east-1:111122223333:drain", "roleARN": "arn:aws:iam::111122223333:role/drain",
        "heartbeatTimeout": "10m", "defaultResult": "CONTINUE", "notificationMetadata": "from the pool",
    })
}

pub fn show_hook(evidence: &mut Evidence<'_>, hooks: &Value) {
    let pairs = [
        (
            "lifecycleHooks[].name",
            "LifecycleHooks[].LifecycleHookName",
        ),
        (
            "lifecycleHooks[].lifecycleTransition",
            "LifecycleHooks[].LifecycleTransition",
        ),
        (
            "lifecycleHooks[].notificationTargetARN",
            "LifecycleHooks[].NotificationTargetARN",
        ),
        ("lifecycleHooks[].roleARN", "LifecycleHooks[].RoleARN"),
        (
            "lifecycleHooks[].defaultResult",
            "LifecycleHooks[].DefaultResult",
        ),
        (
            "lifecycleHooks[].notificationMetadata",
            "LifecycleHooks[].NotificationMetadata",
        ),
    ];
    let is_timed = hooks["LifecycleHooks"][0]["HeartbeatTimeout"] == 600;
    evidence
        .mapped(hooks, &pairs)
        .shown("lifecycleHooks[].heartbeatTimeout", is_timed);
}

/// Each is the name of a field of `awsLaunchTemplate`, and a value for it.
pub async fn refuse_template_fields(
    bed: &Bed,
    ledger: &mut Ledger,
    base: Value,
    more: &[(&str, Value)],
) {
    for (field, value) in [("name", json!("other")), ("versionNumber", json!(2))]
        .iter()
        .chain(more)
    {
        let patch = json!({"metadata": {"namespace": bed.namespace}, "spec": {"awsLaunchTemplate": {*field: value}}});
        ledger
            .refused(
                &bed.plane,
                &merged(base.clone(), patch),
                &format!("awsLaunchTemplate.{field}"),
            )
            .await;
    }
}
