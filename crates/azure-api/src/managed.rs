//! The kinds that stand for an AKS cluster, its control plane and its pools.

use capstan_api::types::V1Beta1Condition;
use capstan_api::{Column, Definition, kind, object};

use crate::{Embedded, aso_kind, published};

kind! {
    /// What an AKS cluster rests on, such as its resource group and network.
    pub struct AzureASOManagedCluster { spec: ClusterSpec, status: ClusterStatus }
    kind: aso_kind("AzureASOManagedCluster", "azureasomanagedclusters"),
    define: with_columns,
}

kind! {
    /// An AKS cluster's control plane.
    pub struct AzureASOManagedControlPlane { spec: ControlPlaneSpec, status: ControlPlaneStatus }
    kind: aso_kind("AzureASOManagedControlPlane", "azureasomanagedcontrolplanes"),
    define: with_columns,
}

kind! {
    /// One agent pool of an AKS cluster.
    pub struct AzureASOManagedMachinePool { spec: PoolSpec, status: PoolStatus }
    kind: aso_kind("AzureASOManagedMachinePool", "azureasomanagedmachinepools"),
    define: with_columns,
}

fn with_columns(definition: Definition) -> Definition {
    let reason = Column::new("Reason", r#".status.conditions[?(@.type=="Ready")].reason"#);
    let columns = vec![Column::CLUSTER, Column::READY, reason, Column::AGE];
    published(definition.hub(|version| version.columns = columns))
}

object! {
    pub struct ClusterSpec {
        /// The Azure Service Operator objects to keep in being.
        pub resources: Vec<Embedded>,
        /// The API server's address, copied from the control plane by the provider.
        pub control_plane_endpoint: Endpoint,
    }

    pub struct ControlPlaneSpec {
        /// The Azure Service Operator objects to keep in being, among them a ManagedCluster.
        pub resources: Vec<Embedded>,
        /// The Kubernetes version. If unset, the ManagedCluster may state its own.
        pub version: String,
    }

    pub struct PoolSpec {
        /// The Azure Service Operator objects to keep in being, among them a
        /// ManagedClustersAgentPool.
        pub resources: Vec<Embedded>,
        /// The ids of the pool's Nodes, set by the provider.
        #[serde(rename = "providerIDList")]
        pub provider_id_list: Vec<String>,
    }

    pub struct ClusterStatus {
        /// Whether the object has been provisioned.
        pub ready: bool,
        /// The state of each embedded object.
        pub resources: Vec<ResourceStatus>,
        /// The object's state, and what it waits for.
        pub conditions: Vec<V1Beta1Condition>,
    }

    pub struct ControlPlaneStatus {
        #[serde(flatten)]
        pub common: ClusterStatus,
        /// Whether the API server has come up.
        pub initialized: bool,
        /// The Kubernetes version that the control plane runs.
        pub version: String,
        /// The API server's address.
        pub control_plane_endpoint: Endpoint,
    }

    pub struct PoolStatus {
        #[serde(flatten)]
        pub common: ClusterStatus,
        /// The number of machines that Azure last reported.
        pub replicas: Option<i32>,
    }

    /// Where an API server listens.
    pub struct Endpoint {
        /// Host name or address.
        #[schemars(length(max = 512))]
        pub host: String,
        /// TCP port.
        pub port: Option<i32>,
    }

    pub struct ResourceStatus {
        required {
            /// Which object this is about.
            pub resource: ResourceName,
            /// Whether Azure Service Operator has brought Azure to its current spec.
            pub ready: bool,
        }
    }

    pub struct ResourceName {
        required {
            /// The object's API group.
            pub group: String,
            /// The object's API version.
            pub version: String,
            /// The object's kind.
            pub kind: String,
            /// The object's name.
            pub name: String,
        }
    }
}
