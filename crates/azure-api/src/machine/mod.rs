//! AzureMachine and its template.

mod admission;
pub(crate) mod defaults;
mod disks;
mod image;
mod rules;
mod settings;
mod ssh;

use std::collections::BTreeMap;

use capstan_api::types::{Quantity, TemplateMetadata, V1Beta1Condition};
use capstan_api::{Column, Definition, Kind, kind, object};
use serde_json::json;

pub(crate) use admission::admit;
pub use disks::{
    DataDisk, DiffDiskSettings, DiskEncryptionSet, DiskSecurityProfile, ManagedDisk, OsDisk,
    logical_units,
};
pub use image::{GalleryImage, Image, ImagePlan, MarketplaceImage, SharedGalleryImage};
pub use settings::*;
pub use ssh::authorized_key;

use crate::{Future, GROUP, VERSIONS};

pub(crate) const CLUSTER_COLUMN: Column = Column::new(
    "Cluster",
    r".metadata.labels.cluster\.x-k8s\.io/cluster-name",
)
.wide(1);

kind! {
    /// One Azure VM, with its interfaces and disks.
    pub struct AzureMachine { spec: MachineSpec, status: MachineStatus }
    kind: Kind::namespaced(GROUP, "AzureMachine", "azuremachines", VERSIONS),
    define: |it: Definition| it.hub(|version| {
        version.schema.set("spec.networkInterfaces[].privateIPConfigs", json!({"format": null}));
        version.columns = vec![
            CLUSTER_COLUMN,
            Column::new("Ready", ".status.conditions[?(@.type=='Ready')].status"),
            Column::new("Severity", ".status.conditions[?(@.type=='Ready')].severity"),
            Column::new("Reason", ".status.conditions[?(@.type=='Ready')].reason"),
            Column::new("Message", ".status.conditions[?(@.type=='Ready')].message").wide(1),
            Column::new("State", ".status.vmState"),
            Column::MACHINE.wide(1),
            Column::new("VM ID", ".spec.providerID").wide(1),
            Column::new("VM Size", ".spec.vmSize").wide(1),
            Column::AGE,
        ];
    }),
}

kind! {
    /// A pattern for AzureMachines.
    pub struct AzureMachineTemplate { spec: MachineTemplateSpec, status: MachineTemplateStatus }
    kind: Kind::namespaced(GROUP, "AzureMachineTemplate", "azuremachinetemplates", VERSIONS),
    define: |it: Definition| it.hub(|version| {
        version.schema
            .set("spec.template.metadata", json!({"minProperties": null}))
            .set("spec.template.spec.networkInterfaces[].privateIPConfigs", json!({"format": null}));
    }),
}

object! {
    pub struct MachineSpec {
        required {
            /// Such as Standard_D2s_v3. It needs 2 CPUs and 2 GiB.
            pub vm_size: String,
            /// The disk that the VM starts from.
            pub os_disk: OsDisk,
        }
        /// The VM's id, set once it has been made.
        #[serde(rename = "providerID")]
        pub provider_id: String,
        /// The availability zone, unless the Machine names one.
        pub failure_domain: Option<String>,
        /// Without it, the reference image for the Machine's version.
        pub image: Option<Image>,
        /// The kind of managed identity that the VM has.
        #[schemars(extend("default" = "None", "enum" = ["None", "SystemAssigned", "UserAssigned"]))]
        pub identity: String,
        /// The VM's identities, for UserAssigned. The cloud provider uses the first.
        pub user_assigned_identities: Vec<UserAssignedIdentity>,
        /// The role that a SystemAssigned identity gets.
        pub system_assigned_identity_role: Option<IdentityRole>,
        /// Deprecated: use `systemAssignedIdentityRole.name`.
        pub role_assignment_name: String,
        /// Empty disks to add.
        pub data_disks: Vec<DataDisk>,
        /// The public key of the user `capi`, in base64. Without it, one that nobody can use.
        pub ssh_public_key: String,
        /// Tags for the VM, which win over the AzureCluster's.
        pub additional_tags: BTreeMap<String, String>,
        /// Optional abilities of the VM.
        pub additional_capabilities: Option<AdditionalCapabilities>,
        /// Gives the first interface a public address.
        #[serde(rename = "allocatePublicIP")]
        pub allocate_public_ip: bool,
        /// Lets the interfaces carry traffic for other addresses.
        #[serde(rename = "enableIPForwarding")]
        pub enable_ip_forwarding: bool,
        /// Deprecated: set it in `networkInterfaces`.
        pub accelerated_networking: Option<bool>,
        /// Boot diagnostics, which are on unless disabled.
        pub diagnostics: Option<Diagnostics>,
        /// Makes it a Spot VM.
        #[serde(rename = "spotVMOptions")]
        pub spot_vm_options: Option<SpotOptions>,
        /// Encryption at the host, trusted launch or confidential computing.
        pub security_profile: Option<SecurityProfile>,
        /// Deprecated: set it in `networkInterfaces`.
        pub subnet_name: String,
        /// Name servers for the first interface.
        pub dns_servers: Vec<String>,
        /// Forbids every extension on the VM.
        pub disable_extension_operations: Option<bool>,
        /// Set it to false to have an extension report whether bootstrapping succeeded.
        #[serde(rename = "disableVMBootstrapExtension")]
        pub disable_vm_bootstrap_extension: Option<bool>,
        /// Extensions to install.
        pub vm_extensions: Vec<VmExtension>,
        /// The VM's interfaces, the primary one first.
        pub network_interfaces: Vec<NetworkInterface>,
        /// The resource id of a capacity reservation group to draw on.
        #[serde(rename = "capacityReservationGroupID")]
        pub capacity_reservation_group_id: Option<String>,
    }

    pub struct MachineStatus {
        /// Whether the VM has been provisioned.
        pub ready: bool,
        /// The VM's name and addresses.
        pub addresses: Vec<NodeAddress>,
        /// The VM's provisioning state.
        pub vm_state: String,
        /// Why the machine has to be replaced, for programs.
        pub failure_reason: String,
        /// Why the machine has to be replaced, for people.
        pub failure_message: String,
        /// The state of each part.
        pub conditions: Vec<V1Beta1Condition>,
        /// Operations that Azure is carrying out.
        pub long_running_operation_states: Vec<Future>,
    }

    pub struct NodeAddress {
        required {
            /// Such as InternalIP.
            #[serde(rename = "type")]
            pub type_: String,
            /// The name or IP address.
            pub address: String,
        }
    }

    pub struct MachineTemplateSpec {
        required {
            /// What each machine is made from.
            pub template: MachineTemplateResource,
        }
    }

    pub struct MachineTemplateResource {
        required {
            /// The spec of each machine made.
            pub spec: MachineSpec,
        }
        /// Labels and annotations for each machine made.
        pub metadata: TemplateMetadata,
    }

    pub struct MachineTemplateStatus {
        /// What one machine offers, for scaling from zero.
        pub capacity: BTreeMap<String, Quantity>,
        /// What its Node would report.
        pub node_info: Option<NodeInfo>,
    }

    pub struct NodeInfo {
        /// Processor architecture, as Go names it.
        #[schemars(extend("enum" = ["amd64", "arm64"]))]
        pub architecture: String,
        /// Operating system, as Go names it.
        #[schemars(extend("enum" = ["linux", "windows"]))]
        pub operating_system: String,
    }
}

/// The fields that describe a VM, whether it stands alone or in a pool.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Hardware<'a> {
    pub size: &'a str,
    pub image: Option<&'a Image>,
    pub os_disk: &'a OsDisk,
    pub data_disks: &'a [DataDisk],
    pub ssh_public_key: &'a str,
    pub interfaces: &'a [NetworkInterface],
    pub capabilities: Option<&'a AdditionalCapabilities>,
    pub diagnostics: Option<&'a Diagnostics>,
    pub spot: Option<&'a SpotOptions>,
    pub security: Option<&'a SecurityProfile>,
    pub extensions: &'a [VmExtension],
    pub checks_bootstrap: bool,
    /// Deprecated, and moved into `interfaces` at admission.
    pub subnet_name: &'a str,
    /// As `subnet_name`.
    pub accelerated_networking: Option<bool>,
}

/// The managed identities of a VM or a scale set.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Identities<'a> {
    pub kind: &'a str,
    pub user_assigned: &'a [UserAssignedIdentity],
    pub role: Option<&'a IdentityRole>,
    pub deprecated_role_name: &'a str,
}

impl MachineSpec {
    pub fn hardware(&self) -> Hardware<'_> {
        Hardware {
            size: self.vm_size.trim(),
            image: self.image.as_ref(),
            os_disk: &self.os_disk,
            data_disks: &self.data_disks,
            ssh_public_key: &self.ssh_public_key,
            interfaces: &self.network_interfaces,
            capabilities: self.additional_capabilities.as_ref(),
            diagnostics: self.diagnostics.as_ref(),
            spot: self.spot_vm_options.as_ref(),
            security: self.security_profile.as_ref(),
            extensions: &self.vm_extensions,
            checks_bootstrap: self.disable_vm_bootstrap_extension == Some(false)
                && self.disable_extension_operations != Some(true),
            subnet_name: &self.subnet_name,
            accelerated_networking: self.accelerated_networking,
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
