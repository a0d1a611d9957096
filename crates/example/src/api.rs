//! The provider's two kinds.

use capstan_api::types::{ApiEndpoint, Conditions, Initialization};
use capstan_api::{Api, Defined, Kind, kind, object};

const GROUP: &str = "infrastructure.cluster.x-k8s.io";

pub static API: Api = Api {
    contracts: &[("v1beta2", "v1alpha1")],
    definitions: &[FileCluster::definition, FileMachine::definition],
};

kind! {
    /// A cluster whose API endpoint somebody else provides.
    pub struct FileCluster { spec: FileClusterSpec, status: Status }
    kind: Kind::namespaced(GROUP, "FileCluster", "fileclusters", &["v1alpha1"]),
    define: std::convert::identity,
}

kind! {
    /// A machine, as a file that holds its bootstrap data.
    pub struct FileMachine { spec: FileMachineSpec, status: Status }
    kind: Kind::namespaced(GROUP, "FileMachine", "filemachines", &["v1alpha1"]),
    define: std::convert::identity,
}

object! {
    pub struct FileClusterSpec {
        /// Where the cluster's API server listens.
        pub control_plane_endpoint: ApiEndpoint,
    }

    pub struct FileMachineSpec {
        /// Set by the provider.
        #[serde(rename = "providerID")]
        pub provider_id: String,
    }

    pub struct Status {
        /// What Cluster API waits for.
        pub initialization: Initialization,
        /// Says why the object is not ready.
        pub conditions: Conditions,
    }
}
