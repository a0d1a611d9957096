//! AzureMachinePool, and the objects that stand for its instances.

mod admission;
mod member;
mod strategy;

use std::collections::BTreeMap;

use capstan_api::types::V1Beta1Condition;
use capstan_api::{Column, Definition, Kind, Version, kind, object};
use serde_json::json;

pub(crate) use admission::admit;
pub use member::{AzureMachinePoolMachine, MemberSpec, MemberStatus};
pub use strategy::{Amount, RollingUpdate, Strategy};

use crate::machine::{
    AdditionalCapabilities, CLUSTER_COLUMN, DataDisk, Diagnostics, Hardware, Identities,
    IdentityRole, Image, NetworkInterface, OsDisk, SecurityProfile, SpotOptions,
    UserAssignedIdentity, VmExtension,
};
use crate::{Future, GROUP, VERSIONS};

kind! {
    /// A virtual machine scale set.
    pub struct AzureMachinePool { spec: PoolSpec, status: PoolStatus }
    kind: Kind::namespaced(GROUP, "AzureMachinePool", "azuremachinepools", VERSIONS),
    define: |it: Definition| it.short_name("amp").hub(publish),
}

fn publish(version: &mut Version) {
    let limits = json!({"deletePolicy": "Oldest", "maxSurge": 1, "maxUnavailable": 0});
    let strategy = json!({"type": "RollingUpdate", "rollingUpdate": limits});
    version
        .schema
        .set("spec.strategy", json!({"default": strategy}));
    for field in [
        "networkInterfaces[].privateIPConfigs",
        "terminateNotificationTimeout",
    ] {
        version
            .schema
            .set(&format!("spec.template.{field}"), json!({"format": null}));
    }
    let owner = r#".metadata.ownerReferences[?(@.kind=="MachinePool")].name"#;
    version.columns = vec![
        Column::new("Replicas", ".status.replicas"),
        Column::READY,
        Column::new("State", ".status.provisioningState"),
        CLUSTER_COLUMN,
        Column::new("MachinePool", owner).wide(1),
        Column::new("VMSS ID", ".spec.providerID").wide(1),
        Column::new("VM Size", ".spec.template.vmSize").wide(1),
        Column::AGE,
    ];
}

object! {
    pub struct PoolSpec {
        required {
            /// The region, such as westeurope.
            pub location: String,
            /// What each instance is made from.
            pub template: InstanceTemplate,
        }
        /// Tags for the scale set, which win over the AzureCluster's.
        pub additional_tags: BTreeMap<String, String>,
        /// The scale set's id, set once it has been made.
        #[serde(rename = "providerID")]
        pub provider_id: String,
        /// The ids of its instances, which the controller keeps.
        #[serde(rename = "providerIDList")]
        pub provider_id_list: Vec<String>,
        /// The kind of managed identity that the scale set has.
        #[schemars(extend("default" = "None", "enum" = ["None", "SystemAssigned", "UserAssigned"]))]
        pub identity: String,
        /// The role that a SystemAssigned identity gets.
        pub system_assigned_identity_role: Option<IdentityRole>,
        /// The scale set's identities, for UserAssigned. The cloud provider uses the first.
        pub user_assigned_identities: Vec<UserAssignedIdentity>,
        /// Deprecated: use `systemAssignedIdentityRole.name`.
        pub role_assignment_name: String,
        /// How instances are replaced.
        pub strategy: Strategy,
        /// In a Flexible scale set, each instance is an ordinary VM.
        #[schemars(extend("default" = "Uniform", "enum" = ["Flexible", "Uniform"]))]
        pub orchestration_mode: String,
        /// How many fault domains the instances are spread over.
        pub platform_fault_domain_count: Option<i32>,
        /// Keeps the zones strictly even, if the MachinePool has several.
        pub zone_balance: Option<bool>,
    }

    pub struct InstanceTemplate {
        required {
            /// Such as Standard_D2s_v3. It needs 2 CPUs and 2 GiB.
            pub vm_size: String,
            /// The disk that each instance starts from.
            pub os_disk: OsDisk,
        }
        /// Without it, the reference image for the MachinePool's version.
        pub image: Option<Image>,
        /// Empty disks to add.
        pub data_disks: Vec<DataDisk>,
        /// The public key of the user `capi`, in base64. Without it, one that nobody can use.
        pub ssh_public_key: String,
        /// Deprecated: set it in `networkInterfaces`.
        pub accelerated_networking: Option<bool>,
        /// Optional abilities of the instances.
        pub additional_capabilities: Option<AdditionalCapabilities>,
        /// Boot diagnostics, which are on unless disabled.
        pub diagnostics: Option<Diagnostics>,
        /// The minutes of notice that an instance gets before it is deleted, from 5 to 15.
        pub terminate_notification_timeout: Option<i64>,
        /// Encryption at the host, trusted launch or confidential computing.
        pub security_profile: Option<SecurityProfile>,
        /// Makes the instances Spot VMs.
        #[serde(rename = "spotVMOptions")]
        pub spot_vm_options: Option<SpotOptions>,
        /// Deprecated: set it in `networkInterfaces`.
        pub subnet_name: String,
        /// Extensions to install.
        pub vm_extensions: Vec<VmExtension>,
        /// Each instance's interfaces, the primary one first.
        pub network_interfaces: Vec<NetworkInterface>,
        /// Set it to false to have an extension report whether bootstrapping succeeded.
        #[serde(rename = "disableVMBootstrapExtension")]
        pub disable_vm_bootstrap_extension: Option<bool>,
    }

    pub struct PoolStatus {
        /// Whether the scale set has been provisioned.
        pub ready: bool,
        /// How many instances have a ready Node.
        pub replicas: Option<i32>,
        /// Not used: see the AzureMachinePoolMachines.
        pub instances: Vec<InstanceStatus>,
        /// The image that new instances get.
        pub image: Option<Image>,
        /// The Kubernetes version of new instances.
        pub version: String,
        /// The scale set's provisioning state.
        pub provisioning_state: String,
        /// Why the pool has to be replaced, for programs.
        pub failure_reason: String,
        /// Why the pool has to be replaced, for people.
        pub failure_message: String,
        /// The state of each part.
        pub conditions: Vec<V1Beta1Condition>,
        /// Operations that Azure is carrying out.
        pub long_running_operation_states: Vec<Future>,
        /// The kind of the objects that stand for the instances.
        pub infrastructure_machine_kind: String,
    }

    pub struct InstanceStatus {
        required {
            /// Whether it has the model that the pool asks for.
            pub latest_model_applied: bool,
        }
        /// Its Kubernetes version.
        pub version: String,
        /// Its provisioning state.
        pub provisioning_state: String,
        /// Its id, as its Node has it.
        #[serde(rename = "providerID")]
        pub provider_id: String,
        /// Its number or name within the scale set.
        #[serde(rename = "instanceID")]
        pub instance_id: String,
        /// Its computer name.
        pub instance_name: String,
    }
}

impl PoolSpec {
    pub fn is_flexible(&self) -> bool {
        self.orchestration_mode == "Flexible"
    }

    pub fn hardware(&self) -> Hardware<'_> {
        let template = &self.template;
        Hardware {
            size: template.vm_size.trim(),
            image: template.image.as_ref(),
            os_disk: &template.os_disk,
            data_disks: &template.data_disks,
            ssh_public_key: &template.ssh_public_key,
            interfaces: &template.network_interfaces,
            capabilities: template.additional_capabilities.as_ref(),
            diagnostics: template.diagnostics.as_ref(),
            spot: template.spot_vm_options.as_ref(),
            security: template.security_profile.as_ref(),
            extensions: &template.vm_extensions,
            checks_bootstrap: template.disable_vm_bootstrap_extension == Some(false),
            subnet_name: &template.subnet_name,
            accelerated_networking: template.accelerated_networking,
        }
    }

    pub fn identities(&self) -> Identities<'_> {
        Identities {
            kind: &self.identity,
            user_assigned: &self.user_assigned_identities,
            role: self.system_assigned_identity_role.as_ref(),
            deprecated_role_name: &self.role_assignment_name,
        }
    }
}
