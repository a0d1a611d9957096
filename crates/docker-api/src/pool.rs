use capstan_api::types::{Conditions, Deprecated, MachineAddress, TemplateMetadata};
use capstan_api::{Kind, kind, object};

use crate::{GROUP, Mount, at_both_versions, versions};

kind! {
    /// A group of like nodes, each with a DockerMachine.
    pub struct DockerMachinePool { spec: DockerMachinePoolSpec, status: DockerMachinePoolStatus }
    kind: at_both_versions("DockerMachinePool", "dockermachinepools"),
    define: versions::docker_pool,
}

kind! {
    /// A pattern for DockerMachinePools, used by a ClusterClass.
    pub struct DockerMachinePoolTemplate { spec: DockerMachinePoolTemplateSpec }
    kind: at_both_versions("DockerMachinePoolTemplate", "dockermachinepooltemplates"),
    define: versions::docker_pool_template,
}

kind! {
    /// A group of like nodes, each with a DevMachine.
    pub struct DevMachinePool { spec: DevMachinePoolSpec, status: DevMachinePoolStatus }
    kind: Kind::namespaced(GROUP, "DevMachinePool", "devmachinepools", &["v1beta2"]),
    define: versions::dev_pool,
}

kind! {
    /// A pattern for DevMachinePools, used by a ClusterClass.
    pub struct DevMachinePoolTemplate { spec: DevMachinePoolTemplateSpec }
    kind: Kind::namespaced(GROUP, "DevMachinePoolTemplate", "devmachinepooltemplates", &["v1beta2"]),
    define: versions::dev_pool,
}

object! {
    pub struct DockerMachinePoolSpec {
        /// What each member is made from.
        pub template: DockerPoolBackend,
        /// The pool's own id, set by the provider.
        #[serde(rename = "providerID")]
        pub provider_id: String,
        /// The members' ids, set by the provider.
        #[serde(rename = "providerIDList")]
        pub provider_id_list: Vec<String>,
    }

    pub struct DevMachinePoolSpec {
        /// What runs the members.
        pub backend: DevPoolBackend,
        /// The pool's own id, set by the provider.
        #[serde(rename = "providerID")]
        pub provider_id: String,
        /// The members' ids, set by the provider.
        #[serde(rename = "providerIDList")]
        pub provider_id_list: Vec<String>,
    }

    pub struct DevPoolBackend {
        /// Runs each member as a container.
        pub docker: Option<DockerPoolBackend>,
    }

    pub struct DockerPoolBackend {
        /// The node image. Defaults to kindest/node at the MachinePool's Kubernetes version.
        pub custom_image: String,
        /// Images to copy from the engine into each node before it is bootstrapped.
        pub pre_load_images: Vec<String>,
        /// Paths of the engine's host to mount in each node.
        pub extra_mounts: Vec<Mount>,
    }

    /// What the two kinds of pool report alike.
    pub struct PoolStatus {
        /// The state of the pool.
        pub conditions: Conditions,
        /// Whether the pool has been provisioned.
        pub ready: Option<bool>,
        /// The number of members.
        pub replicas: Option<i32>,
        /// The generation of the object that was last acted on.
        pub observed_generation: Option<i64>,
        /// The kind of the object that stands for each member.
        pub infrastructure_machine_kind: String,
    }

    pub struct DockerMachinePoolStatus {
        #[serde(flatten)]
        pub pool: PoolStatus,
        /// The members.
        pub instances: Vec<DockerPoolInstance>,
        pub deprecated: Deprecated,
    }

    pub struct DevMachinePoolStatus {
        #[serde(flatten)]
        pub pool: PoolStatus,
        /// The members.
        pub instances: Vec<PoolInstance>,
    }

    pub struct PoolInstance {
        /// The member's name.
        pub instance_name: String,
        /// The member's id.
        #[serde(rename = "providerID")]
        pub provider_id: String,
        /// The member's Kubernetes version.
        pub version: String,
        /// The member's host name and addresses.
        pub addresses: Vec<MachineAddress>,
        /// Whether the member has been provisioned.
        pub ready: bool,
    }

    pub struct DockerPoolInstance {
        #[serde(flatten)]
        pub instance: PoolInstance,
        /// Whether the member has been bootstrapped.
        pub bootstrapped: bool,
    }

    pub struct DockerMachinePoolTemplateSpec {
        required {
            /// What each DockerMachinePool is made from.
            pub template: DockerMachinePoolTemplateResource,
        }
    }

    pub struct DockerMachinePoolTemplateResource {
        required {
            /// The spec of each object made.
            pub spec: DockerMachinePoolSpec,
        }
        /// The labels and annotations of each object made.
        pub metadata: TemplateMetadata,
    }

    pub struct DevMachinePoolTemplateSpec {
        required {
            /// What each DevMachinePool is made from.
            pub template: DevMachinePoolTemplateResource,
        }
    }

    pub struct DevMachinePoolTemplateResource {
        required {
            /// The spec of each object made.
            pub spec: DevMachinePoolSpec,
        }
        /// The labels and annotations of each object made.
        pub metadata: TemplateMetadata,
    }
}
