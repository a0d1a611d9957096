//! AzureMachinePoolMachine.

use capstan_api::types::V1Beta1Condition;
use capstan_api::{Column, Definition, Kind, kind, object};

use crate::machine::CLUSTER_COLUMN;
use crate::{Future, GROUP, ObjectReference, VERSIONS};

kind! {
    /// One instance of a pool's scale set. The pool makes these.
    pub struct AzureMachinePoolMachine { spec: MemberSpec, status: MemberStatus }
    kind: Kind::namespaced(GROUP, "AzureMachinePoolMachine", "azuremachinepoolmachines", VERSIONS),
    define: |it: Definition| it.short_name("ampm").hub(|version| {
        version.columns = vec![
            Column::new("Version", ".status.version"),
            Column::READY,
            Column::new("State", ".status.provisioningState"),
            CLUSTER_COLUMN,
            Column::new("VMSS VM ID", ".spec.providerID").wide(1),
            Column::AGE,
        ];
    }),
}

object! {
    pub struct MemberSpec {
        required {
            /// The instance's id, as its Node has it.
            #[serde(rename = "providerID")]
            pub provider_id: String,
        }
        /// The instance's number or name within the scale set.
        #[serde(rename = "instanceID")]
        pub instance_id: String,
    }

    pub struct MemberStatus {
        /// The instance's Node.
        pub node_ref: Option<ObjectReference>,
        /// The version of its kubelet.
        pub version: String,
        /// The instance's provisioning state.
        pub provisioning_state: String,
        /// Its computer name.
        pub instance_name: String,
        /// Why it has to be replaced, for programs.
        pub failure_reason: String,
        /// Why it has to be replaced, for people.
        pub failure_message: String,
        /// The state of each part.
        pub conditions: Vec<V1Beta1Condition>,
        /// Operations that Azure is carrying out.
        pub long_running_operation_states: Vec<Future>,
        /// Whether it has the image and size that the pool asks for.
        pub latest_model_applied: bool,
        /// Whether its Node is ready.
        pub ready: bool,
    }
}
