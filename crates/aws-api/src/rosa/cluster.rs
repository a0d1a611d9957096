use std::collections::BTreeMap;

use capstan_api::{Column, Definition, Kind, kind, object};

use crate::{ApiEndpoint, CLUSTER_COLUMN, FailureDomain, GROUP, V1Beta1Condition, VERSIONS};

kind! {
    /// The infrastructure of a ROSA cluster, which passes on its control plane's endpoint.
    pub struct RosaCluster { spec: RosaClusterSpec, status: RosaClusterStatus }
    kind: Kind::namespaced(GROUP, "ROSACluster", "rosaclusters", VERSIONS),
    define: define,
}

fn define(definition: Definition) -> Definition {
    let endpoint = Column::new("Endpoint", ".spec.controlPlaneEndpoint.host").wide(1);
    definition
        .short_name("rosac")
        .hub(|it| it.columns = vec![CLUSTER_COLUMN, Column::READY, endpoint])
}

object! {
    pub struct RosaClusterSpec {
        /// Where the control plane is reached. The provider fills it in.
        pub control_plane_endpoint: ApiEndpoint,
    }

    pub struct RosaClusterStatus {
        /// True once the endpoint is known.
        pub ready: bool,
        /// The failure domains, by name.
        pub failure_domains: BTreeMap<String, FailureDomain>,
        /// The state of the object.
        pub conditions: Vec<V1Beta1Condition>,
    }
}
