use capstan_api::object;
use capstan_api::types::MachineAddress;

use super::{
    CapacityPreference, CpuOptions, DynamicHostAllocation, InstanceMetadataOptions, MARKET_TYPES,
    PrivateDnsName, SpotMarketOptions, Volume,
};
use crate::Tags;

object! {
    /// An EC2 instance, as a status reports it.
    pub struct Instance {
        required {
            /// The instance's id.
            pub id: String,
        }
        /// EC2's state, such as running.
        pub instance_state: String,
        /// The instance type.
        #[serde(rename = "type")]
        pub type_: String,
        /// The subnet's id.
        pub subnet_id: String,
        /// The AMI's id.
        pub image_id: String,
        /// The key pair's name.
        pub ssh_key_name: String,
        /// The ids of its security groups.
        pub security_group_ids: Vec<String>,
        /// Never filled in, since user data can hold secrets.
        pub user_data: String,
        /// The instance profile's name.
        pub iam_profile: String,
        /// Its names and addresses.
        pub addresses: Vec<MachineAddress>,
        /// The private IPv4 address.
        pub private_ip: String,
        /// The IPv6 address.
        pub ipv6_address: String,
        /// The public IPv4 address.
        pub public_ip: String,
        /// Whether it has the Elastic Network Adapter.
        pub ena_support: Option<bool>,
        /// Whether it is optimised for EBS.
        pub ebs_optimized: Option<bool>,
        /// The root volume.
        pub root_volume: Option<Volume>,
        /// The other volumes.
        pub non_root_volumes: Vec<Volume>,
        /// The ids of the interfaces that it was given.
        pub network_interfaces: Vec<String>,
        /// The type of its first interface.
        pub network_interface_type: String,
        /// Whether it has a primary IPv6 address.
        #[serde(rename = "assignPrimaryIPv6")]
        pub assign_primary_ipv6: String,
        /// Its tags.
        pub tags: Tags,
        /// Its zone.
        pub availability_zone: String,
        /// The terms of a Spot instance.
        pub spot_market_options: Option<SpotMarketOptions>,
        /// Its placement group.
        pub placement_group_name: String,
        /// Its partition in that group.
        #[schemars(range(min = 1, max = 7))]
        pub placement_group_partition: i64,
        /// Whether it shares hardware.
        pub tenancy: String,
        /// The ids of its volumes.
        #[serde(rename = "volumeIDs")]
        pub volume_ids: Vec<String>,
        /// How its metadata service is set.
        pub instance_metadata_options: Option<InstanceMetadataOptions>,
        /// How its host name is made.
        pub private_dns_name: Option<PrivateDnsName>,
        /// Whether it was launched with a public address.
        #[serde(rename = "publicIPOnLaunch")]
        pub public_ip_on_launch: Option<bool>,
        /// The capacity reservation that it uses.
        pub capacity_reservation_id: String,
        /// How it is paid for.
        #[schemars(extend("enum" = MARKET_TYPES))]
        pub market_type: String,
        /// Whether it restarts on the same dedicated host.
        #[schemars(extend("enum" = ["default", "host"]))]
        pub host_affinity: String,
        /// Its dedicated host.
        #[serde(rename = "hostID")]
        pub host_id: String,
        /// Set if that host was allocated for it.
        pub dynamic_host_allocation: Option<DynamicHostAllocation>,
        pub capacity_reservation_preference: CapacityPreference,
        /// Its processor's features.
        pub cpu_options: CpuOptions,
    }
}
