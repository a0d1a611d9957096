use std::collections::BTreeMap;

use capstan_api::types::MachineAddress;
use capstan_api::{Column, Definition, Kind, kind, object};
use serde_json::{Value, json};

use super::options::SWITCH;
use super::{
    AmiReference, CapacityPreference, CloudInit, CpuOptions, DynamicHostAllocation, ElasticIpPool,
    Ignition, InstanceMetadataOptions, MARKET_TYPES, PrivateDnsName, ResourceReference,
    SpotMarketOptions, Volume,
};
use crate::{CLUSTER_COLUMN, GROUP, Tags, V1Beta1Condition, VERSIONS};

kind! {
    /// An EC2 instance that serves as a Machine.
    pub struct AwsMachine { spec: AwsMachineSpec, status: AwsMachineStatus }
    kind: Kind::namespaced(GROUP, "AWSMachine", "awsmachines", VERSIONS),
    define: define,
}

fn define(definition: Definition) -> Definition {
    let columns = vec![
        CLUSTER_COLUMN,
        Column::new("State", ".status.instanceState"),
        Column::READY,
        Column::new("InstanceID", ".spec.providerID"),
        Column::MACHINE,
    ];
    let definition = definition.short_name("awsm").unserved("v1beta1");
    definition.hub(|it| it.columns = columns)
}

fn reservation_rules() -> Value {
    json!([
        {
            "rule": "!has(self.capacityReservationId) || !has(self.marketType) || self.marketType != 'Spot'",
            "message": "a Spot instance cannot use a capacity reservation; remove capacityReservationId or marketType",
        },
        {
            "rule": "!has(self.capacityReservationId) || !has(self.spotMarketOptions)",
            "message": "a Spot instance cannot use a capacity reservation; remove capacityReservationId or spotMarketOptions",
        },
    ])
}

object! {
    #[schemars(extend("x-kubernetes-validations" = reservation_rules()))]
    pub struct AwsMachineSpec {
        required {
            /// The EC2 instance type, such as m5.large.
            #[schemars(length(min = 2))]
            pub instance_type: String,
        }
        /// The instance as its Node names it. The provider sets it.
        #[serde(rename = "providerID")]
        pub provider_id: Option<String>,
        /// The instance's id. The provider sets it.
        #[serde(rename = "instanceID")]
        pub instance_id: Option<String>,
        /// How the metadata service is set.
        pub instance_metadata_options: Option<InstanceMetadataOptions>,
        /// The image to boot.
        pub ami: AmiReference,
        /// The name of the AMI to look up, in which {{.BaseOS}} and {{.K8sVersion}} are replaced.
        pub image_lookup_format: String,
        /// The account that owns the AMI to look up.
        pub image_lookup_org: String,
        /// The operating system of the AMI to look up.
        #[serde(rename = "imageLookupBaseOS")]
        pub image_lookup_base_os: String,
        /// Features of the processor.
        pub cpu_options: CpuOptions,
        /// Tags for the instance and its volumes. They take precedence over the cluster's.
        pub additional_tags: Tags,
        /// The name of the instance profile.
        pub iam_instance_profile: String,
        /// Whether the instance gets a public IPv4 address. Defaults to the subnet's setting.
        #[serde(rename = "publicIP")]
        pub public_ip: Option<bool>,
        /// Takes the public address from a pool of your own.
        pub elastic_ip_pool: Option<ElasticIpPool>,
        /// Security groups beside the cluster's. They can be changed.
        pub additional_security_groups: Vec<ResourceReference>,
        /// The subnet. Defaults to one of the cluster's in the Machine's failure domain.
        pub subnet: Option<ResourceReference>,
        /// Ids of security groups to use in place of the cluster's, by role.
        pub security_group_overrides: BTreeMap<String, String>,
        /// The key pair. Empty means none; left out, it is the cluster's.
        pub ssh_key_name: Option<String>,
        /// The root volume. Defaults to the AMI's.
        pub root_volume: Option<Volume>,
        /// Further volumes.
        pub non_root_volumes: Vec<Volume>,
        /// Ids of existing interfaces to attach, in place of a new one.
        #[schemars(length(max = 2))]
        pub network_interfaces: Vec<String>,
        /// The type of the first interface.
        #[schemars(extend("enum" = ["interface", "efa"]))]
        pub network_interface_type: String,
        /// Whether the instance gets a primary IPv6 address. By default it does in an IPv6 subnet.
        #[serde(rename = "assignPrimaryIPv6")]
        #[schemars(extend("enum" = SWITCH))]
        pub assign_primary_ipv6: String,
        /// Set it to false to have cloud-init's user data compressed.
        pub uncompressed_user_data: Option<bool>,
        /// How cloud-init gets the bootstrap data.
        pub cloud_init: CloudInit,
        /// How Ignition gets the bootstrap data.
        pub ignition: Option<Ignition>,
        /// Makes it a Spot instance.
        pub spot_market_options: Option<SpotMarketOptions>,
        /// The placement group to launch into.
        pub placement_group_name: String,
        /// The partition of that group.
        #[schemars(range(min = 1, max = 7))]
        pub placement_group_partition: i64,
        /// Whether the instance shares hardware with other accounts.
        #[schemars(extend("enum" = ["default", "dedicated", "host"]))]
        pub tenancy: String,
        /// How the host name is made.
        pub private_dns_name: Option<PrivateDnsName>,
        /// The capacity reservation to launch into.
        pub capacity_reservation_id: Option<String>,
        /// How the instance is paid for. Defaults to Spot if spotMarketOptions is set.
        #[schemars(extend("enum" = MARKET_TYPES))]
        pub market_type: String,
        /// The dedicated host to launch on.
        #[serde(rename = "hostID")]
        #[schemars(length(max = 19), pattern("^h-[0-9a-f]{17}$"))]
        pub host_id: Option<String>,
        /// Whether a stopped instance restarts on the same dedicated host.
        #[schemars(extend("enum" = ["default", "host"], "default" = "default"))]
        pub host_affinity: String,
        /// Allocates a dedicated host for this machine, and releases it afterwards.
        pub dynamic_host_allocation: Option<DynamicHostAllocation>,
        pub capacity_reservation_preference: CapacityPreference,
    }

    pub struct AwsMachineStatus {
        /// Whether the instance is running.
        pub ready: Option<bool>,
        /// Whether AWS may take the instance back.
        pub interruptible: bool,
        /// The instance's names and addresses.
        pub addresses: Vec<MachineAddress>,
        /// EC2's state, such as running.
        pub instance_state: String,
        /// A word for a failure from which the machine cannot recover.
        pub failure_reason: String,
        /// That failure, for a person.
        pub failure_message: String,
        /// The state of the machine.
        pub conditions: Vec<V1Beta1Condition>,
        /// The host that was allocated for it.
        pub dedicated_host: Option<DedicatedHost>,
    }

    pub struct DedicatedHost {
        /// The host's id.
        pub id: String,
    }
}

impl AwsMachineSpec {
    pub fn is_spot(&self) -> bool {
        self.market_type == "Spot" || self.spot_market_options.is_some()
    }
}
