use std::collections::BTreeMap;

use capstan_api::object;
use capstan_api::types::Quantity;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::Network;

/// The values of `cloneMode`. It is text, not an enum, because v1beta1 takes any.
pub const FULL_CLONE: &str = "fullClone";
pub const LINKED_CLONE: &str = "linkedClone";

/// The values of `os` that mean something.
pub const LINUX: &str = "Linux";
pub const WINDOWS: &str = "Windows";

object! {
    /// What a VSphereMachine and its VSphereVM have in common.
    pub struct CloneSpec {
        required {
            /// The name, inventory path or instance UUID of the template to clone.
            #[schemars(length(min = 1, max = 2048))]
            pub template: String,
            /// The network cards and routes.
            pub network: Network,
        }
        /// Defaults to linkedClone if the template has a snapshot. A linked clone's disks cannot grow.
        #[schemars(extend("enum" = [FULL_CLONE, LINKED_CLONE]))]
        pub clone_mode: String,
        /// The snapshot for a linked clone. Defaults to the template's current one.
        #[schemars(length(min = 1, max = 1024))]
        pub snapshot: String,
        /// The vCenter: a host, host:port or URL.
        #[schemars(length(min = 1, max = 1024))]
        pub server: String,
        /// The SHA-1 or SHA-256 digest of the vCenter's certificate.
        #[schemars(length(min = 1, max = 1024))]
        pub thumbprint: String,
        /// The name or inventory path of the datacenter; `*` is the only one.
        #[schemars(length(min = 1, max = 2048))]
        pub datacenter: String,
        /// The name or inventory path of the folder.
        #[schemars(length(min = 1, max = 2048))]
        pub folder: String,
        /// The name or inventory path of the datastore.
        #[schemars(length(min = 1, max = 2048))]
        pub datastore: String,
        /// The storage policy that the datastore must satisfy.
        #[schemars(length(min = 1, max = 1024))]
        pub storage_policy_name: String,
        /// The name or inventory path of the resource pool.
        #[schemars(length(min = 1, max = 2048))]
        pub resource_pool: String,
        /// The number of virtual processors.
        #[serde(rename = "numCPUs")]
        #[schemars(range(min = 2))]
        pub num_cpus: Option<i32>,
        /// The cores in each socket; 0 lets vSphere 8 choose at power-on.
        #[schemars(range(min = 0))]
        pub num_cores_per_socket: Option<i32>,
        /// The memory, in MiB.
        #[serde(rename = "memoryMiB")]
        #[schemars(range(min = 1))]
        pub memory_mib: Option<i64>,
        /// Reservations, limits and shares of processor and memory.
        pub resources: Resources,
        /// The size of the first disk, in GiB.
        #[serde(rename = "diskGiB")]
        #[schemars(range(min = 1))]
        pub disk_gib: Option<i32>,
        /// The sizes of the template's other disks, in GiB.
        #[serde(rename = "additionalDisksGiB")]
        #[schemars(length(max = 128))]
        #[schemars(extend("x-kubernetes-list-type" = "atomic"))]
        pub additional_disks_gib: Vec<i32>,
        /// Empty disks to add.
        #[schemars(length(max = 29), extend("x-kubernetes-list-type" = "map"))]
        #[schemars(extend("x-kubernetes-list-map-keys" = ["name"]))]
        pub data_disks: Vec<DataDisk>,
        /// Advanced settings for the VM's extraConfig.
        #[serde(rename = "customVMXKeys")]
        pub custom_vmx_keys: BTreeMap<String, String>,
        /// The URNs of tags to attach.
        #[serde(rename = "tagIDs")]
        #[schemars(length(max = 128), inner(length(min = 1, max = 1024)))]
        #[schemars(extend("x-kubernetes-list-type" = "atomic"))]
        pub tag_ids: Vec<String>,
        /// PCI and vGPU devices to pass through.
        #[schemars(length(max = 128))]
        #[schemars(extend("x-kubernetes-list-type" = "atomic"))]
        pub pci_devices: Vec<PciDevice>,
        /// Linux, the default, or Windows.
        #[schemars(length(min = 1, max = 128))]
        pub os: String,
        /// The virtual hardware to upgrade to, such as vmx-19.
        #[schemars(length(min = 1, max = 128))]
        pub hardware_version: String,
        /// Whether the guest may run a hypervisor. Defaults to the template's setting.
        #[serde(rename = "nestedHV")]
        pub nested_hv: Option<bool>,
        /// Whether fault tolerance traffic is encrypted.
        pub ft_encryption_mode: Option<FtEncryptionMode>,
        /// Whether vMotion traffic is encrypted.
        pub migrate_encryption: Option<MigrateEncryption>,
        /// The key provider that makes the key which encrypts the VM.
        #[serde(rename = "cryptoKeyID")]
        #[schemars(length(min = 1, max = 128))]
        pub crypto_key_id: String,
        /// The storage policy that encrypts the VM.
        #[schemars(length(min = 1, max = 128))]
        pub crypto_profile: String,
        /// Cut the power (hard, the default), shut the guest down (soft), or try that first (trySoft).
        pub power_off_mode: Option<PowerOffMode>,
        /// How long trySoft waits for the guest; five minutes by default.
        #[schemars(range(min = 1))]
        pub guest_soft_power_off_timeout_seconds: Option<i32>,
    }

    #[schemars(extend("minProperties" = 1))]
    pub struct Resources {
        /// What is reserved for the VM.
        pub requests: ResourceAmounts,
        /// The most that the VM may use.
        pub limits: ResourceAmounts,
        /// The VM's weight when resources are short.
        pub shares: ResourceShares,
    }

    #[schemars(extend("minProperties" = 1))]
    pub struct ResourceAmounts {
        /// Processor speed in hertz, such as 2G.
        pub cpu: Option<Quantity>,
        /// Memory in bytes, such as 4Gi.
        pub memory: Option<Quantity>,
    }

    #[schemars(extend("minProperties" = 1))]
    pub struct ResourceShares {
        /// Shares of processor time.
        #[schemars(range(min = 1))]
        pub cpu: Option<i32>,
        /// Shares of memory.
        #[schemars(range(min = 1))]
        pub memory: Option<i32>,
    }

    pub struct DataDisk {
        required {
            /// A name that tells this disk from the others.
            #[schemars(length(min = 1, max = 1024))]
            pub name: String,
            /// The size, in GiB.
            #[serde(rename = "sizeGiB")]
            #[schemars(range(min = 1))]
            pub size_gib: i32,
        }
        /// How space is allocated. Defaults to the storage policy's choice.
        pub provisioning_mode: Option<ProvisioningMode>,
    }

    /// Either both ids, or a vGPU profile.
    pub struct PciDevice {
        /// The PCI device id, in decimal.
        pub device_id: Option<i32>,
        /// The PCI vendor id, in decimal.
        pub vendor_id: Option<i32>,
        /// The name of a vGPU profile.
        #[serde(rename = "vGPUProfile")]
        #[schemars(length(min = 1, max = 1024))]
        pub vgpu_profile: String,
        /// The hardware label that the device must have.
        #[schemars(length(min = 1, max = 1024))]
        pub custom_label: String,
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub enum PowerOffMode {
    #[default]
    Hard,
    Soft,
    TrySoft,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub enum ProvisioningMode {
    Thin,
    Thick,
    EagerlyZeroed,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub enum FtEncryptionMode {
    #[serde(rename = "ftEncryptionDisabled")]
    Disabled,
    #[serde(rename = "ftEncryptionOpportunistic")]
    Opportunistic,
    #[serde(rename = "ftEncryptionRequired")]
    Required,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub enum MigrateEncryption {
    Disabled,
    Opportunistic,
    Required,
}
