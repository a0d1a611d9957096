use capstan_api::{Definition, Kind, kind, object};

use crate::{GROUP, IdentityRef, Tags, V1Beta1Condition, VERSIONS, fixed};

/// The condition that says whether a ROSANetwork's subnets can be used.
pub const NETWORK_READY: &str = "ROSANetworkReady";
/// The most zones that a ROSANetwork can span.
pub const MOST_ZONES: usize = 4;

kind! {
    /// A VPC for ROSA clusters, made as a CloudFormation stack.
    pub struct RosaNetwork { spec: RosaNetworkSpec, status: RosaNetworkStatus }
    kind: Kind::namespaced(GROUP, "ROSANetwork", "rosanetworks", VERSIONS),
    define: |it: Definition| it.short_name("rosanet"),
}

object! {
    pub struct RosaNetworkSpec {
        required {
            /// The name of the stack.
            #[schemars(extend("x-kubernetes-validations" = [fixed("stackName")]))]
            pub stack_name: String,
            /// The AWS region.
            #[schemars(extend("x-kubernetes-validations" = [fixed("region")]))]
            pub region: String,
            /// The VPC's IPv4 range. Each zone takes two /24 subnets from it.
            #[schemars(extend("format" = "cidr"))]
            pub cidr_block: String,
        }
        /// How many of the region's zones to use, at most 4. Excludes `availabilityZones`.
        #[schemars(range(min = 1), extend("format" = null))]
        #[schemars(extend("x-kubernetes-validations" = [fixed("availabilityZoneCount")]))]
        pub availability_zone_count: Option<i64>,
        /// The zones to use, at most 4.
        #[schemars(extend("x-kubernetes-validations" = [fixed("availabilityZones")]))]
        pub availability_zones: Vec<String>,
        /// The AWS identity to act as. Defaults to the manager's own.
        pub identity_ref: Option<IdentityRef>,
        /// Tags for the stack and what it makes.
        pub stack_tags: Tags,
    }

    pub struct RosaNetworkStatus {
        /// The subnets of each zone.
        pub subnets: Vec<ZoneSubnets>,
        /// What the stack holds.
        pub resources: Vec<StackResource>,
        /// The state of the network.
        pub conditions: Vec<V1Beta1Condition>,
    }

    pub struct ZoneSubnets {
        required {
            /// The zone.
            pub availability_zone: String,
            /// The id of its public subnet.
            pub public_subnet: String,
            /// The id of its private subnet.
            pub private_subnet: String,
        }
    }

    pub struct StackResource {
        required {
            /// The resource's type, such as AWS::EC2::VPC.
            pub resource: String,
            /// Its name in the template.
            pub logical_id: String,
            /// Its id in AWS.
            pub physical_id: String,
            /// Its state, such as CREATE_COMPLETE.
            pub status: String,
            /// Why it is in that state.
            pub reason: String,
        }
    }
}

impl RosaNetwork {
    pub fn is_ready(&self) -> bool {
        let mut conditions = self.status.conditions.iter();
        conditions.any(|it| it.type_ == NETWORK_READY && it.status == "True")
    }
}
