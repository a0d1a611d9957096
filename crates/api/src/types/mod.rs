//! Sub-types that Cluster API's contract gives to every provider.

mod conditions;
mod quantity;
mod selector;

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

pub use conditions::{Condition, Conditions, Deprecated, DeprecatedV1Beta1, V1Beta1Condition};
pub use quantity::Quantity;
pub use selector::{LabelRequirement, LabelSelector};

crate::object! {
    /// Where an API server listens.
    #[schemars(extend("minProperties" = 1))]
    pub struct ApiEndpoint {
        /// Host name or address.
        #[schemars(length(min = 1, max = 512))]
        pub host: String,
        /// TCP port.
        #[schemars(range(min = 1, max = 65535))]
        pub port: Option<i32>,
    }

    /// A place whose machines may fail together.
    pub struct FailureDomain {
        required {
            /// The name that machines ask for.
            #[schemars(length(min = 1, max = 256))]
            pub name: String,
        }
        /// Whether control plane machines may be placed here.
        pub control_plane: Option<bool>,
        /// Facts that mean something to the provider.
        pub attributes: BTreeMap<String, String>,
    }

    /// Milestones of the first provisioning, which never go back.
    #[schemars(extend("minProperties" = 1))]
    pub struct Initialization {
        /// True once the infrastructure has been fully created.
        pub provisioned: Option<bool>,
    }

    /// One way to reach a machine.
    pub struct MachineAddress {
        required {
            /// What sort of address this is.
            #[serde(rename = "type")]
            pub type_: AddressType,
            /// The name or IP address.
            #[schemars(length(min = 1, max = 256))]
            pub address: String,
        }
    }

    /// Metadata for the objects made from a template.
    #[schemars(extend("minProperties" = 1))]
    pub struct TemplateMetadata {
        /// Labels to set.
        pub labels: BTreeMap<String, String>,
        /// Annotations to set.
        pub annotations: BTreeMap<String, String>,
    }

    /// What a Node made from a template would report, for scaling from zero.
    #[schemars(extend("minProperties" = 1))]
    pub struct NodeInfo {
        /// Processor architecture, as Go names it.
        #[schemars(extend("enum" = ["amd64", "arm64", "s390x", "ppc64le"]))]
        pub architecture: String,
        /// Operating system, as Go names it.
        #[schemars(extend("enum" = ["linux", "windows"]))]
        pub operating_system: String,
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub enum AddressType {
    #[default]
    Hostname,
    ExternalIP,
    InternalIP,
    ExternalDNS,
    InternalDNS,
}

/// The list of failure domains, keyed by name.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[schemars(extend("x-kubernetes-list-type" = "map", "x-kubernetes-list-map-keys" = ["name"]))]
pub struct FailureDomains(#[schemars(length(min = 1, max = 100))] pub Vec<FailureDomain>);
