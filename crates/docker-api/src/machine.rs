use std::collections::BTreeMap;

use capstan_api::types::{
    Conditions, Deprecated, Initialization, MachineAddress, Quantity, TemplateMetadata,
};
use capstan_api::{kind, object};

use crate::{at_both_versions, versions};

kind! {
    /// A Kubernetes node, as a container.
    pub struct DockerMachine { spec: DockerMachineSpec, status: DockerMachineStatus }
    kind: at_both_versions("DockerMachine", "dockermachines"),
    define: versions::docker_machine,
}

kind! {
    /// A pattern for DockerMachines.
    pub struct DockerMachineTemplate { spec: DockerMachineTemplateSpec, status: MachineTemplateStatus }
    kind: at_both_versions("DockerMachineTemplate", "dockermachinetemplates"),
    define: versions::docker_machine_template,
}

kind! {
    /// A development cluster's node.
    pub struct DevMachine { spec: DevMachineSpec, status: MachineStatus }
    kind: at_both_versions("DevMachine", "devmachines"),
    define: versions::dev_machine,
}

kind! {
    /// A pattern for DevMachines.
    pub struct DevMachineTemplate { spec: DevMachineTemplateSpec, status: MachineTemplateStatus }
    kind: at_both_versions("DevMachineTemplate", "devmachinetemplates"),
    define: versions::dev_machine_template,
}

object! {
    pub struct DockerMachineSpec {
        /// Set by the provider to `docker:////<container>`.
        #[serde(rename = "providerID")]
        #[schemars(length(min = 1, max = 512))]
        pub provider_id: String,
        #[serde(flatten)]
        pub docker: DockerMachineBackend,
    }

    pub struct DevMachineSpec {
        required {
            /// What runs the machine. Defaults to Docker.
            pub backend: DevMachineBackend,
        }
        /// Set by the provider to `docker:////<container>`.
        #[serde(rename = "providerID")]
        #[schemars(length(min = 1, max = 512))]
        pub provider_id: String,
    }

    pub struct DevMachineBackend {
        /// Runs the machine as a container.
        pub docker: Option<DockerMachineBackend>,
        /// Simulates the machine. Not supported.
        pub in_memory: Option<InMemoryMachineBackend>,
    }

    pub struct DockerMachineBackend {
        /// The node image. Defaults to kindest/node at the Machine's Kubernetes version.
        pub custom_image: String,
        /// Images to copy from the engine into the node before it is bootstrapped.
        pub pre_load_images: Vec<String>,
        /// Paths of the engine's host to mount in the node.
        pub extra_mounts: Vec<Mount>,
        /// How long bootstrap may take, such as 5m.
        pub bootstrap_timeout: String,
    }

    pub struct Mount {
        /// The path inside the node.
        pub container_path: String,
        /// The path on the engine's host.
        pub host_path: String,
        /// Whether the node is kept from writing to it.
        pub read_only: bool,
    }

    pub struct InMemoryMachineBackend {
        /// The simulated machine.
        pub vm: Option<InMemoryComponent>,
        /// The simulated Node.
        pub node: Option<InMemoryComponent>,
        /// The simulated API server.
        pub api_server: Option<InMemoryComponent>,
        /// The simulated etcd member.
        pub etcd: Option<InMemoryComponent>,
    }

    pub struct InMemoryComponent {
        /// How it starts.
        pub provisioning: Option<InMemoryProvisioning>,
    }

    pub struct InMemoryProvisioning {
        required {
            /// How long it takes to start.
            pub startup_duration: String,
        }
        /// The random share added to that time.
        pub startup_jitter: String,
    }

    /// The status of a DevMachine, and most of a DockerMachine's.
    pub struct MachineStatus {
        /// The state of the container and its bootstrap.
        pub conditions: Conditions,
        pub initialization: Initialization,
        /// The container's name and addresses.
        pub addresses: Vec<MachineAddress>,
        /// The failure domain that the machine is in.
        #[schemars(length(min = 1, max = 256))]
        pub failure_domain: String,
        pub deprecated: Deprecated,
    }

    pub struct DockerMachineStatus {
        /// Whether the load balancer has been told of this machine.
        pub load_balancer_configured: bool,
        #[serde(flatten)]
        pub machine: MachineStatus,
    }

    pub struct MachineTemplateStatus {
        /// The resources of one machine, for scaling from zero.
        pub capacity: BTreeMap<String, Quantity>,
    }

    pub struct DockerMachineTemplateSpec {
        required {
            /// What each DockerMachine is made from.
            pub template: DockerMachineTemplateResource,
        }
    }

    pub struct DockerMachineTemplateResource {
        required {
            /// The spec of each object made.
            pub spec: DockerMachineSpec,
        }
        /// The labels and annotations of each object made.
        pub metadata: TemplateMetadata,
    }

    pub struct DevMachineTemplateSpec {
        required {
            /// What each DevMachine is made from.
            pub template: DevMachineTemplateResource,
        }
    }

    pub struct DevMachineTemplateResource {
        required {
            /// The spec of each object made.
            pub spec: DevMachineSpec,
        }
        /// The labels and annotations of each object made.
        pub metadata: TemplateMetadata,
    }
}
