use capstan_api::types::{
    ApiEndpoint, Conditions, Deprecated, FailureDomains, Initialization, TemplateMetadata,
};
use capstan_api::{kind, object};

use crate::{at_both_versions, versions};

kind! {
    /// A cluster's load balancer, as a container.
    pub struct DockerCluster { spec: DockerClusterSpec, status: ClusterStatus }
    kind: at_both_versions("DockerCluster", "dockerclusters"),
    define: versions::docker_cluster,
}

kind! {
    /// A pattern for DockerClusters, used by a ClusterClass.
    pub struct DockerClusterTemplate { spec: DockerClusterTemplateSpec }
    kind: at_both_versions("DockerClusterTemplate", "dockerclustertemplates"),
    define: versions::docker_cluster_template,
}

kind! {
    /// A development cluster's infrastructure.
    pub struct DevCluster { spec: DevClusterSpec, status: ClusterStatus }
    kind: at_both_versions("DevCluster", "devclusters"),
    define: versions::dev_cluster,
}

kind! {
    /// A pattern for DevClusters, used by a ClusterClass.
    pub struct DevClusterTemplate { spec: DevClusterTemplateSpec }
    kind: at_both_versions("DevClusterTemplate", "devclustertemplates"),
    define: versions::dev_cluster_template,
}

object! {
    pub struct DockerClusterSpec {
        /// Where the control plane is reached. The provider fills in the host; the port defaults to 6443.
        pub control_plane_endpoint: ApiEndpoint,
        #[serde(flatten)]
        pub docker: DockerClusterBackend,
    }

    pub struct DevClusterSpec {
        required {
            /// What runs the cluster. Defaults to Docker.
            pub backend: DevClusterBackend,
        }
        /// Where the control plane is reached. The provider fills in the host; the port defaults to 6443.
        pub control_plane_endpoint: ApiEndpoint,
    }

    pub struct DevClusterBackend {
        /// Runs the cluster in containers.
        pub docker: Option<DockerClusterBackend>,
        /// Simulates the cluster. Not supported.
        pub in_memory: Option<InMemoryClusterBackend>,
    }

    pub struct InMemoryClusterBackend {}

    pub struct DockerClusterBackend {
        /// Pretended failure domains, sorted by name, which are copied to the status.
        pub failure_domains: FailureDomains,
        /// The HAProxy container in front of the control plane.
        pub load_balancer: LoadBalancer,
    }

    pub struct LoadBalancer {
        /// The registry and path that hold the image named haproxy. Defaults to kindest.
        pub image_repository: String,
        /// The tag of the image.
        pub image_tag: String,
        /// A ConfigMap in this namespace whose key `value` is a Go template for haproxy.cfg.
        #[serde(rename = "customHAProxyConfigTemplateRef")]
        pub custom_haproxy_config_template_ref: Option<LocalObjectReference>,
    }

    #[schemars(extend("x-kubernetes-map-type" = "atomic"))]
    pub struct LocalObjectReference {
        /// The name of the object.
        #[schemars(extend("default" = ""))]
        pub name: String,
    }

    /// The status of a DockerCluster or a DevCluster.
    pub struct ClusterStatus {
        /// The state of the cluster's infrastructure.
        pub conditions: Conditions,
        pub initialization: Initialization,
        /// The failure domains that machines may ask for.
        pub failure_domains: FailureDomains,
        pub deprecated: Deprecated,
    }

    pub struct DockerClusterTemplateSpec {
        required {
            /// What each DockerCluster is made from.
            pub template: DockerClusterTemplateResource,
        }
    }

    pub struct DockerClusterTemplateResource {
        required {
            /// The spec of each object made.
            pub spec: DockerClusterSpec,
        }
        /// The labels and annotations of each object made.
        pub metadata: TemplateMetadata,
    }

    pub struct DevClusterTemplateSpec {
        required {
            /// What each DevCluster is made from.
            pub template: DevClusterTemplateResource,
        }
    }

    pub struct DevClusterTemplateResource {
        required {
            /// The spec of each object made.
            pub spec: DevClusterSpec,
        }
        /// The labels and annotations of each object made.
        pub metadata: TemplateMetadata,
    }
}
