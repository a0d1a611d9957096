//! What both kinds of pool have.

use capstan_api::object;

use crate::machine::{
    AmiReference, CapacityPreference, InstanceMetadataOptions, MARKET_TYPES, PrivateDnsName,
    ResourceReference, SpotMarketOptions, Volume,
};

pub(super) const SUBNET_TYPES: [&str; 3] = ["public", "private", "all"];
const TRANSITIONS: [&str; 2] = [
    "autoscaling:EC2_INSTANCE_LAUNCHING",
    "autoscaling:EC2_INSTANCE_TERMINATING",
];

object! {
    /// How each instance is launched.
    pub struct LaunchTemplate {
        /// Not supported: the template is named after the pool.
        pub name: String,
        /// The name or ARN of the instances' IAM instance profile.
        pub iam_instance_profile: String,
        /// The image. Without an id it is looked up by the MachinePool's version.
        pub ami: AmiReference,
        /// The pattern of the image's name, with {{.BaseOS}} and {{.K8sVersion}}.
        pub image_lookup_format: String,
        /// The account that owns the image.
        pub image_lookup_org: String,
        /// The operating system in the image's name.
        #[serde(rename = "imageLookupBaseOS")]
        pub image_lookup_base_os: String,
        /// The EC2 instance type.
        pub instance_type: String,
        /// The root disk. Its device is the image's.
        pub root_volume: Option<Volume>,
        /// Further disks.
        pub non_root_volumes: Vec<Volume>,
        /// The EC2 key pair. Without one there is no SSH key.
        pub ssh_key_name: Option<String>,
        /// Not supported: the latest version is always used.
        pub version_number: Option<i64>,
        /// Security groups besides the cluster's own.
        pub additional_security_groups: Vec<ResourceReference>,
        /// Makes the instances Spot instances.
        pub spot_market_options: Option<SpotMarketOptions>,
        /// How the instance metadata service behaves.
        pub instance_metadata_options: Option<InstanceMetadataOptions>,
        /// The instances' host names and DNS records.
        pub private_dns_name: Option<PrivateDnsName>,
        /// The capacity reservation to launch into.
        pub capacity_reservation_id: Option<String>,
        /// How the instances are bought.
        #[schemars(extend("enum" = MARKET_TYPES))]
        pub market_type: String,
        /// Whether open capacity reservations are used.
        pub capacity_reservation_preference: CapacityPreference,
    }

    /// Holds an instance as it starts or ends, until something lets it go on.
    pub struct LifecycleHook {
        required {
            /// The hook's name in its Auto Scaling group.
            pub name: String,
            /// When it applies.
            #[schemars(extend("enum" = TRANSITIONS))]
            pub lifecycle_transition: String,
        }
        /// The SNS topic or SQS queue that is told. It needs roleARN.
        #[serde(rename = "notificationTargetARN")]
        pub notification_target_arn: String,
        /// The IAM role that publishes to the target.
        #[serde(rename = "roleARN")]
        pub role_arn: String,
        /// How long an instance is held. Defaults to an hour.
        #[schemars(extend("format" = "duration"))]
        pub heartbeat_timeout: String,
        /// What happens when that time has passed. Defaults to ABANDON.
        #[schemars(extend("enum" = ["CONTINUE", "ABANDON"]))]
        pub default_result: String,
        /// Text to send with each notification.
        pub notification_metadata: String,
    }
}

impl LaunchTemplate {
    /// The fields that are set but have no effect, each with its cure. `named` is the template's
    /// real name, where that is known.
    pub fn unsupported(&self, named: Option<&str>) -> Vec<(&'static str, &'static str)> {
        let mut fields = Vec::new();
        if !self.name.is_empty() && Some(self.name.as_str()) != named {
            fields.push((
                "spec.awsLaunchTemplate.name",
                "is not supported, since the template is named after the pool; remove it",
            ));
        }
        if self.version_number.is_some() {
            fields.push((
                "spec.awsLaunchTemplate.versionNumber",
                "is not supported, since the latest version is always used; remove it",
            ));
        }
        fields
    }
}
