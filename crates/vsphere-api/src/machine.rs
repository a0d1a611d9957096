use std::collections::BTreeMap;

use capstan_api::types::{
    Conditions, Initialization, MachineAddress, NodeInfo, Quantity, TemplateMetadata,
    V1Beta1Condition,
};
use capstan_api::{Kind, kind, object};

use crate::{
    CloneSpec, FULL_CLONE, GROUP, LINKED_CLONE, Naming, NetworkStatus, VERSIONS, versions,
};

kind! {
    /// A Machine's infrastructure, which is one VSphereVM.
    pub struct VSphereMachine { spec: VSphereMachineSpec, status: VSphereMachineStatus }
    kind: Kind::namespaced(GROUP, "VSphereMachine", "vspheremachines", VERSIONS),
    define: versions::machine,
}

kind! {
    /// A pattern for VSphereMachines.
    pub struct VSphereMachineTemplate { spec: VSphereMachineTemplateSpec, status: VSphereMachineTemplateStatus }
    kind: Kind::namespaced(GROUP, "VSphereMachineTemplate", "vspheremachinetemplates", VERSIONS),
    define: versions::machine_template,
}

kind! {
    /// A virtual machine.
    pub struct VSphereVM { spec: VSphereVMSpec, status: VSphereVMStatus }
    kind: Kind::namespaced(GROUP, "VSphereVM", "vspherevms", VERSIONS),
    define: versions::vm,
}

object! {
    pub struct VSphereMachineSpec {
        #[serde(flatten)]
        pub vm: CloneSpec,
        /// Set by the provider to `vsphere://<BIOS UUID>`.
        #[serde(rename = "providerID")]
        #[schemars(length(min = 1, max = 512))]
        pub provider_id: String,
        /// How the VM is named. Defaults to the Machine's name.
        pub naming: Naming,
    }

    #[schemars(extend("minProperties" = 1))]
    pub struct VSphereMachineStatus {
        /// The state of the machine.
        pub conditions: Conditions,
        pub initialization: Initialization,
        /// The VM's name and addresses.
        #[schemars(length(max = 128))]
        #[schemars(extend("x-kubernetes-list-type" = "atomic"))]
        pub addresses: Vec<MachineAddress>,
        /// The VM's network cards.
        #[schemars(length(max = 128))]
        #[schemars(extend("x-kubernetes-list-type" = "atomic"))]
        pub network: Vec<NetworkStatus>,
        pub deprecated: MachineDeprecated,
    }

    /// Status kept for readers of older contracts.
    pub struct MachineDeprecated {
        /// Status for contract v1beta1.
        pub v1beta1: MachineDeprecatedV1Beta1,
    }

    pub struct MachineDeprecatedV1Beta1 {
        /// Conditions in the style of contract v1beta1.
        pub conditions: Vec<V1Beta1Condition>,
        /// A fault that will not pass, for programs.
        pub failure_reason: String,
        /// A fault that will not pass, for people.
        #[schemars(length(min = 1, max = 10240))]
        pub failure_message: String,
    }

    pub struct VSphereMachineTemplateSpec {
        required {
            /// What each VSphereMachine is made from.
            pub template: VSphereMachineTemplateResource,
        }
    }

    #[schemars(extend("minProperties" = 1))]
    pub struct VSphereMachineTemplateResource {
        /// The labels and annotations of each object made.
        pub metadata: TemplateMetadata,
        /// The spec of each object made.
        pub spec: VSphereMachineSpec,
    }

    pub struct VSphereMachineTemplateStatus {
        /// The resources of one machine, for scaling from zero.
        pub capacity: BTreeMap<String, Quantity>,
        pub node_info: NodeInfo,
    }

    pub struct VSphereVMSpec {
        #[serde(flatten)]
        pub vm: CloneSpec,
        /// The Secret, in this namespace, that holds the bootstrap data.
        pub bootstrap_ref: Option<BootstrapReference>,
        /// The VM's BIOS UUID, set by the provider once the VM exists.
        #[serde(rename = "biosUUID")]
        #[schemars(length(min = 1, max = 1024))]
        pub bios_uuid: String,
    }

    pub struct BootstrapReference {
        required {
            /// The name of the Secret.
            #[schemars(length(min = 1, max = 253))]
            pub name: String,
        }
    }

    #[schemars(extend("minProperties" = 1))]
    pub struct VSphereVMStatus {
        /// The state of the VM.
        pub conditions: Conditions,
        /// Whether the VM is running and has its addresses.
        pub ready: Option<bool>,
        /// The host that the VM is on.
        #[schemars(length(min = 1, max = 1024))]
        pub host: String,
        /// The VM's IP addresses.
        #[schemars(length(max = 128), inner(length(min = 1, max = 39)))]
        #[schemars(extend("x-kubernetes-list-type" = "atomic"))]
        pub addresses: Vec<String>,
        /// The VM's network cards.
        #[schemars(length(max = 128))]
        #[schemars(extend("x-kubernetes-list-type" = "atomic"))]
        pub network: Vec<NetworkStatus>,
        /// The sort of clone that was made.
        #[schemars(extend("enum" = [FULL_CLONE, LINKED_CLONE]))]
        pub clone_mode: String,
        /// The snapshot that a linked clone was made from.
        #[schemars(length(min = 1, max = 1024))]
        pub snapshot: String,
        /// When a failed task may be tried again.
        #[schemars(extend("format" = "date-time"))]
        pub retry_after: String,
        /// The vCenter task that is running for this VM.
        #[schemars(length(min = 1, max = 2048))]
        pub task_ref: String,
        /// The anti-affinity group that the VM is in.
        #[serde(rename = "moduleUUID")]
        #[schemars(length(max = 2048))]
        pub module_uuid: String,
        /// The VM's managed object reference.
        #[schemars(length(min = 1, max = 2048))]
        pub vm_ref: String,
        pub deprecated: MachineDeprecated,
    }
}
