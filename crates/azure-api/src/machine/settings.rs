//! The smaller parts that machines and pools share.

use std::collections::BTreeMap;

use capstan_api::object;
use capstan_api::types::Quantity;

pub const SYSTEM_ASSIGNED: &str = "SystemAssigned";
pub const USER_ASSIGNED: &str = "UserAssigned";

object! {
    pub struct NetworkInterface {
        /// One of the AzureCluster's subnets. The first interface defaults to the one of its role.
        pub subnet_name: String,
        /// How many private IPv4 addresses the interface gets.
        #[serde(rename = "privateIPConfigs")]
        pub private_ip_configs: i64,
        /// Without it, on wherever the size allows.
        pub accelerated_networking: Option<bool>,
    }

    pub struct UserAssignedIdentity {
        required {
            /// The identity's resource id, with or without `azure://` before it.
            #[serde(rename = "providerID")]
            pub provider_id: String,
        }
    }

    pub struct IdentityRole {
        /// The role assignment's name, a GUID. One is made up if it is missing.
        pub name: String,
        /// The role definition's resource id. Contributor if it is missing.
        #[serde(rename = "definitionID")]
        pub definition_id: String,
        /// What the role applies to. The cluster's subscription if it is missing.
        pub scope: String,
    }

    pub struct AdditionalCapabilities {
        /// Whether Ultra disks can be attached. Without it, only if a data disk is one.
        #[serde(rename = "ultraSSDEnabled")]
        pub ultra_ssd_enabled: Option<bool>,
    }

    pub struct Diagnostics {
        /// Where the serial log and screenshots go.
        pub boot: Option<BootDiagnostics>,
    }

    pub struct BootDiagnostics {
        required {
            /// Whose storage account keeps them, if any does.
            #[schemars(extend("enum" = ["Managed", "UserManaged", "Disabled"]))]
            pub storage_account_type: String,
        }
        /// Your storage account, for UserManaged.
        pub user_managed: Option<UserManagedDiagnostics>,
    }

    pub struct UserManagedDiagnostics {
        required {
            /// The account's blob endpoint.
            #[serde(rename = "storageAccountURI")]
            #[schemars(length(max = 1024), pattern("^https://"))]
            pub storage_account_uri: String,
        }
    }

    pub struct SpotOptions {
        /// The most to pay for an hour, in US dollars. -1 is the price of a regular VM.
        pub max_price: Option<Quantity>,
        /// What becomes of an evicted VM.
        #[schemars(extend("enum" = ["Deallocate", "Delete"]))]
        pub eviction_policy: String,
    }

    pub struct SecurityProfile {
        /// Encrypts caches and temporary disks on the host.
        pub encryption_at_host: Option<bool>,
        /// The kind of protection, which `uefiSettings` need.
        #[schemars(extend("enum" = ["ConfidentialVM", "TrustedLaunch"]))]
        pub security_type: String,
        /// The firmware's settings.
        pub uefi_settings: Option<UefiSettings>,
    }

    pub struct UefiSettings {
        /// Boots only signed code.
        pub secure_boot_enabled: Option<bool>,
        /// Adds a virtual TPM.
        pub v_tpm_enabled: Option<bool>,
    }

    pub struct VmExtension {
        required {
            /// The extension's type, which is also its name on the VM.
            pub name: String,
            /// Who publishes it.
            pub publisher: String,
            /// The version of its handler.
            pub version: String,
        }
        /// Its public settings.
        pub settings: BTreeMap<String, String>,
        /// Settings that Azure encrypts and never shows.
        pub protected_settings: BTreeMap<String, String>,
    }
}
