use capstan_api::{Kind, kind, object};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{GROUP, NetworkConfiguration, ReadyStatus, VERSIONS, versions};

kind! {
    /// Where in a failure domain VMs are placed.
    pub struct VSphereDeploymentZone { spec: VSphereDeploymentZoneSpec, status: ReadyStatus }
    kind: Kind::cluster(GROUP, "VSphereDeploymentZone", "vspheredeploymentzones", VERSIONS),
    define: versions::deployment_zone,
}

kind! {
    /// A region and zone, and the part of the inventory that they stand for.
    pub struct VSphereFailureDomain { spec: VSphereFailureDomainSpec }
    kind: Kind::cluster(GROUP, "VSphereFailureDomain", "vspherefailuredomains", VERSIONS),
    define: versions::failure_domain,
}

object! {
    pub struct VSphereDeploymentZoneSpec {
        required {
            /// The name of the VSphereFailureDomain.
            #[schemars(length(min = 1, max = 253))]
            pub failure_domain: String,
        }
        /// The vCenter. Only its clusters are offered this zone.
        #[schemars(length(min = 1, max = 1024))]
        pub server: String,
        /// Whether control plane machines may be placed here. Defaults to true.
        pub control_plane: Option<bool>,
        /// Overrides where each machine asks to be placed.
        pub placement_constraint: PlacementConstraint,
    }

    #[schemars(extend("minProperties" = 1))]
    pub struct PlacementConstraint {
        /// The name or inventory path of the resource pool.
        #[schemars(length(min = 1, max = 2048))]
        pub resource_pool: String,
        /// The name or inventory path of the folder.
        #[schemars(length(min = 1, max = 2048))]
        pub folder: String,
    }

    pub struct VSphereFailureDomainSpec {
        required {
            /// The tag that marks the region.
            pub region: DomainTag,
            /// The tag that marks the zone.
            pub zone: DomainTag,
            /// The part of the inventory.
            pub topology: Topology,
        }
    }

    pub struct DomainTag {
        required {
            /// The name of the tag.
            #[schemars(length(min = 1, max = 1024))]
            pub name: String,
            /// What carries the tag.
            #[serde(rename = "type")]
            pub type_: DomainType,
            /// The category of the tag.
            #[schemars(length(min = 1, max = 1024))]
            pub tag_category: String,
        }
    }

    pub struct Topology {
        required {
            /// The name or inventory path of the datacenter.
            #[schemars(length(min = 1, max = 2048))]
            pub datacenter: String,
        }
        /// The name or inventory path of the compute cluster.
        #[schemars(length(min = 1, max = 2048))]
        pub compute_cluster: String,
        /// Ties VMs to some of the compute cluster's hosts.
        pub hosts: Option<HostAffinity>,
        /// The network of each of a machine's devices, in order.
        #[schemars(length(max = 128), inner(length(min = 1, max = 2048)))]
        #[schemars(extend("x-kubernetes-list-type" = "atomic"))]
        pub networks: Vec<String>,
        /// The network and settings of each of a machine's devices, in order. Excludes `networks`.
        #[schemars(length(max = 128), extend("x-kubernetes-list-type" = "map"))]
        #[schemars(extend("x-kubernetes-list-map-keys" = ["networkName"]))]
        pub network_configurations: Vec<NetworkConfiguration>,
        /// The name or inventory path of the datastore.
        #[schemars(length(min = 1, max = 2048))]
        pub datastore: String,
    }

    pub struct HostAffinity {
        required {
            /// The VM group that machines join.
            #[schemars(length(min = 1, max = 2048))]
            pub vm_group_name: String,
            /// The host group that a rule ties it to.
            #[schemars(length(min = 1, max = 2048))]
            pub host_group_name: String,
        }
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub enum DomainType {
    #[default]
    Datacenter,
    ComputeCluster,
    HostGroup,
}
