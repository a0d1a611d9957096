use capstan_api::types::{
    ApiEndpoint, Conditions, Deprecated, FailureDomains, Initialization, LabelSelector,
    TemplateMetadata,
};
use capstan_api::{Kind, kind, object};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{GROUP, VERSIONS, versions};

kind! {
    /// A cluster's connection to vCenter.
    pub struct VSphereCluster { spec: VSphereClusterSpec, status: VSphereClusterStatus }
    kind: Kind::namespaced(GROUP, "VSphereCluster", "vsphereclusters", VERSIONS),
    define: versions::cluster,
}

kind! {
    /// A pattern for VSphereClusters, used by a ClusterClass.
    pub struct VSphereClusterTemplate { spec: VSphereClusterTemplateSpec }
    kind: Kind::namespaced(GROUP, "VSphereClusterTemplate", "vsphereclustertemplates", VERSIONS),
    define: versions::cluster_template,
}

kind! {
    /// vCenter credentials that clusters in chosen namespaces may use.
    pub struct VSphereClusterIdentity { spec: VSphereClusterIdentitySpec, status: ReadyStatus }
    kind: Kind::cluster(GROUP, "VSphereClusterIdentity", "vsphereclusteridentities", VERSIONS),
    define: versions::identity,
}

object! {
    pub struct VSphereClusterSpec {
        required {
            /// The vCenter: a host, host:port or URL.
            #[schemars(length(min = 1, max = 1024))]
            pub server: String,
        }
        /// The SHA-1 or SHA-256 digest of the vCenter's certificate.
        #[schemars(length(min = 1, max = 1024))]
        pub thumbprint: String,
        /// Where the control plane is reached.
        pub control_plane_endpoint: ApiEndpoint,
        /// The credentials. Defaults to the manager's own.
        pub identity_ref: Option<IdentityReference>,
        /// The anti-affinity groups in use, kept by the provider.
        #[schemars(length(max = 512))]
        #[schemars(extend("x-kubernetes-list-type" = "atomic"))]
        pub cluster_modules: Vec<ClusterModule>,
        /// Turns anti-affinity off for this cluster.
        pub disable_cluster_module: Option<bool>,
        /// Chooses the VSphereDeploymentZones to offer as failure domains: none if unset, all if empty.
        pub failure_domain_selector: Option<LabelSelector>,
    }

    pub struct IdentityReference {
        required {
            /// What holds the credentials. A Secret must be in this namespace.
            pub kind: IdentityKind,
            /// Its name.
            #[schemars(length(min = 1, max = 253))]
            pub name: String,
        }
    }

    pub struct ClusterModule {
        required {
            /// Whether the group is for the control plane.
            pub control_plane: bool,
            /// The control plane or MachineDeployment whose VMs are kept apart.
            #[schemars(length(min = 1, max = 253))]
            pub target_object_name: String,
            /// The module's id in vCenter.
            #[serde(rename = "moduleUUID")]
            #[schemars(length(min = 1, max = 2048))]
            pub module_uuid: String,
        }
    }

    #[schemars(extend("minProperties" = 1))]
    pub struct VSphereClusterStatus {
        /// The state of the cluster's infrastructure.
        pub conditions: Conditions,
        pub initialization: Initialization,
        /// The failure domains that machines may ask for.
        pub failure_domains: FailureDomains,
        /// The version that the vCenter reports.
        #[serde(rename = "vCenterVersion")]
        #[schemars(length(min = 1, max = 256))]
        pub vcenter_version: String,
        pub deprecated: Deprecated,
    }

    pub struct VSphereClusterTemplateSpec {
        required {
            /// What each VSphereCluster is made from.
            pub template: VSphereClusterTemplateResource,
        }
    }

    #[schemars(extend("minProperties" = 1))]
    pub struct VSphereClusterTemplateResource {
        /// The labels and annotations of each object made.
        pub metadata: TemplateMetadata,
        /// The spec of each object made.
        pub spec: VSphereClusterSpec,
    }

    pub struct VSphereClusterIdentitySpec {
        required {
            /// A Secret in the manager's namespace, with the keys `username` and `password`.
            #[schemars(length(min = 1, max = 253))]
            pub secret_name: String,
        }
        /// The namespaces whose clusters may use this identity. None may if this is unset.
        pub allowed_namespaces: Option<AllowedNamespaces>,
    }

    pub struct AllowedNamespaces {
        /// Chooses namespaces by label. An empty selector chooses all.
        pub selector: LabelSelector,
    }

    /// The status of an identity or a deployment zone.
    #[schemars(extend("minProperties" = 1))]
    pub struct ReadyStatus {
        /// The state of the object.
        pub conditions: Conditions,
        /// Whether clusters can use it.
        pub ready: Option<bool>,
        pub deprecated: Deprecated,
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub enum IdentityKind {
    VSphereClusterIdentity,
    #[default]
    Secret,
}
