//! The parts of an instance's description.

use capstan_api::object;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::Tags;

pub const MARKET_TYPES: [&str; 3] = ["OnDemand", "Spot", "CapacityBlock"];
pub const DEFAULT_IGNITION_VERSION: &str = "2.3";
pub const IGNITION_IN_BUCKET: &str = "ClusterObjectStore";
pub const IGNITION_IN_USER_DATA: &str = "UnencryptedUserData";
pub const SECRETS_MANAGER: &str = "secrets-manager";
pub const PARAMETER_STORE: &str = "ssm-parameter-store";

pub(super) const SWITCH: [&str; 2] = ["enabled", "disabled"];

/// Whether an instance may, must or must not use a capacity reservation.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[schemars(extend("allOf" = [preferences(), preferences()]))]
pub struct CapacityPreference(pub String);

fn preferences() -> Value {
    json!({"enum": ["", "None", "CapacityReservationsOnly", "Open"]})
}

fn fallback_rule() -> Value {
    json!({"rule": "self in ['none','amazon-pool']", "message": "must be none or amazon-pool"})
}

object! {
    /// An AWS resource, by its id or by a search.
    pub struct ResourceReference {
        /// The resource's id.
        pub id: Option<String>,
        /// EC2 filters, all of which must match.
        pub filters: Vec<Filter>,
    }

    pub struct Filter {
        required {
            /// The filter's name in the EC2 API, such as tag:Name.
            pub name: String,
            /// Values, of which one must match. * and ? are wildcards.
            pub values: Vec<String>,
        }
    }

    pub struct AmiReference {
        /// The AMI's id. Without one, an AMI is looked up.
        pub id: Option<String>,
        /// Which of Amazon's images for EKS to look up.
        #[schemars(extend("enum" = ["AmazonLinux", "AmazonLinuxGPU", "AmazonLinux2023", "AmazonLinux2023GPU"]))]
        pub eks_lookup_type: String,
    }

    /// An EBS volume that goes with its instance.
    pub struct Volume {
        required {
            /// The size in GiB, which must hold the AMI's snapshot.
            #[schemars(range(min = 8))]
            pub size: i64,
        }
        /// The device, such as /dev/sdb. A root volume has the AMI's.
        pub device_name: String,
        /// The EBS type, such as gp3.
        #[serde(rename = "type")]
        pub type_: String,
        /// Operations each second, for the types that provision them.
        pub iops: i64,
        /// MiB each second, for gp3.
        pub throughput: Option<i64>,
        /// Whether the volume is encrypted.
        pub encrypted: Option<bool>,
        /// The id or ARN of the KMS key. Setting it turns encryption on.
        pub encryption_key: String,
    }

    pub struct ElasticIpPool {
        /// The id of a pool of your own public IPv4 addresses.
        #[schemars(length(max = 30))]
        pub public_ipv4_pool: Option<String>,
        /// Where addresses come from once the pool is exhausted.
        #[schemars(extend("enum" = ["amazon-pool", "none"], "x-kubernetes-validations" = [fallback_rule()]))]
        pub public_ipv4_pool_fallback_order: String,
    }

    pub struct SpotMarketOptions {
        /// The most to pay for an hour, in US dollars. Defaults to the On-Demand price.
        pub max_price: Option<String>,
    }

    pub struct InstanceMetadataOptions {
        /// Whether the metadata service answers.
        #[schemars(extend("enum" = SWITCH, "default" = "enabled"))]
        pub http_endpoint: String,
        /// Whether it also answers over IPv6.
        #[schemars(extend("enum" = SWITCH, "default" = "disabled"))]
        pub http_protocol_ipv6: String,
        /// How many hops a session token may travel.
        #[schemars(range(min = 1, max = 64), extend("default" = 1))]
        pub http_put_response_hop_limit: i64,
        /// Whether requests need a session token, as in IMDSv2.
        #[schemars(extend("enum" = ["optional", "required"], "default" = "optional"))]
        pub http_tokens: String,
        /// Whether it tells the instance's tags.
        #[schemars(extend("enum" = SWITCH, "default" = "disabled"))]
        pub instance_metadata_tags: String,
    }

    pub struct PrivateDnsName {
        /// Whether the name made from the instance's id resolves to its IPv6 address.
        #[serde(rename = "enableResourceNameDnsAAAARecord")]
        pub enable_resource_name_dns_aaaa_record: Option<bool>,
        /// Whether that name resolves to its IPv4 address.
        #[serde(rename = "enableResourceNameDnsARecord")]
        pub enable_resource_name_dns_a_record: Option<bool>,
        /// Whether the host name is made from the address or from the id.
        #[schemars(extend("enum" = ["ip-name", "resource-name"]))]
        pub hostname_type: String,
    }

    #[schemars(extend("minProperties" = 1))]
    pub struct CpuOptions {
        /// Whether memory is encrypted with AMD SEV-SNP.
        #[schemars(extend("enum" = ["Disabled", "AMDEncryptedVirtualizationNestedPaging"]))]
        pub confidential_compute: String,
        /// Whether the instance can run virtual machines.
        #[schemars(extend("enum" = SWITCH))]
        pub nested_virtualization: String,
    }

    pub struct DynamicHostAllocation {
        /// Tags for the host, beside the machine's additional tags.
        pub tags: Tags,
    }

    pub struct CloudInit {
        /// Puts the bootstrap data in user data, which every process on the instance can read.
        pub insecure_skip_secrets_manager: bool,
        /// How many pieces the stored data has. The provider sets it.
        pub secret_count: i32,
        /// How the pieces' names begin. The provider sets it, and clears it once they are deleted.
        pub secret_prefix: String,
        /// Where the bootstrap data waits for the instance.
        #[schemars(extend("enum" = [SECRETS_MANAGER, PARAMETER_STORE]))]
        pub secure_secrets_backend: String,
    }

    pub struct Ignition {
        /// The version of the configuration that points at the stored one.
        #[schemars(extend("enum" = ["2.3", "3.0", "3.1", "3.2", "3.3", "3.4"]))]
        pub version: String,
        /// Whether the configuration lies in the cluster's S3 bucket or in user data.
        #[schemars(extend("enum" = [IGNITION_IN_BUCKET, IGNITION_IN_USER_DATA], "default" = IGNITION_IN_BUCKET))]
        pub storage_type: String,
        /// Proxies for Ignition's downloads. Needs version 3.1.
        pub proxy: Option<IgnitionProxy>,
        /// TLS for Ignition's downloads. Needs version 3.1.
        pub tls: Option<IgnitionTls>,
    }

    pub struct IgnitionProxy {
        /// The proxy for HTTP, and for HTTPS unless that has its own.
        pub http_proxy: Option<String>,
        /// The proxy for HTTPS.
        pub https_proxy: Option<String>,
        /// Domains, addresses and CIDR blocks to reach directly, or * for all.
        #[schemars(length(max = 64), inner(length(max = 2048)))]
        pub no_proxy: Vec<String>,
    }

    pub struct IgnitionTls {
        /// URLs of further authorities to trust: http, https, tftp, s3, arn, gs or data.
        #[schemars(length(max = 64), inner(length(max = 65536)))]
        pub certificate_authorities: Vec<String>,
    }
}

impl InstanceMetadataOptions {
    /// What a machine gets that says nothing.
    pub fn standard() -> Self {
        Self {
            http_endpoint: "enabled".into(),
            http_protocol_ipv6: "disabled".into(),
            http_put_response_hop_limit: 1,
            http_tokens: "optional".into(),
            instance_metadata_tags: "disabled".into(),
        }
    }
}
