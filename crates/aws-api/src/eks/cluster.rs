use std::collections::BTreeMap;

use capstan_api::{Column, Definition, Kind, kind, object};

use crate::{ApiEndpoint, CLUSTER_COLUMN, FailureDomain, GROUP, V1Beta1Condition, VERSIONS};

kind! {
    /// The infrastructure of an EKS cluster, which passes on what its control plane reports.
    pub struct AwsManagedCluster { spec: ManagedClusterSpec, status: ManagedClusterStatus }
    kind: Kind::namespaced(GROUP, "AWSManagedCluster", "awsmanagedclusters", VERSIONS),
    define: define,
}

kind! {
    /// What a ClusterClass makes an AWSManagedCluster from.
    pub struct AwsManagedClusterTemplate { spec: ManagedClusterTemplateSpec }
    kind: Kind::namespaced(GROUP, "AWSManagedClusterTemplate", "awsmanagedclustertemplates", VERSIONS),
    define: |it: Definition| it.short_name("awsmct"),
}

fn define(definition: Definition) -> Definition {
    let endpoint = Column::new("Endpoint", ".spec.controlPlaneEndpoint.host").wide(1);
    definition
        .short_name("awsmc")
        .hub(|it| it.columns = vec![CLUSTER_COLUMN, Column::READY, endpoint])
}

object! {
    pub struct ManagedClusterSpec {
        /// Where the control plane is reached. The provider fills it in.
        pub control_plane_endpoint: ApiEndpoint,
    }

    pub struct ManagedClusterStatus {
        /// True once the control plane may be built.
        pub ready: bool,
        /// The failure domains, by zone.
        pub failure_domains: BTreeMap<String, FailureDomain>,
        /// The state of the object.
        pub conditions: Vec<V1Beta1Condition>,
    }

    pub struct ManagedClusterTemplateSpec {
        required {
            /// The object to make.
            pub template: ManagedClusterTemplateResource,
        }
    }

    pub struct ManagedClusterTemplateResource {
        required {
            /// Its spec.
            pub spec: ManagedClusterSpec,
        }
    }
}
