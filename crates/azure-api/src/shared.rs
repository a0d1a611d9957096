//! Sub-types that several kinds have.

use std::collections::BTreeMap;

use capstan_api::object;

/// Azure resource tags.
pub type Tags = BTreeMap<String, String>;

object! {
    /// A long-running operation in Azure.
    pub struct Future {
        required {
            /// The request's method, such as PUT or DELETE.
            #[serde(rename = "type")]
            pub type_: String,
            /// The sort of resource that is worked on.
            pub service_name: String,
            /// The resource's name.
            pub name: String,
            /// What is needed to resume polling, in base64.
            pub data: String,
        }
        /// The resource's group.
        pub resource_group: String,
    }

    /// Another Kubernetes object.
    #[schemars(extend("x-kubernetes-map-type" = "atomic"))]
    pub struct ObjectReference {
        /// The object's group and version.
        pub api_version: String,
        /// The object's kind.
        pub kind: String,
        /// The object's name.
        pub name: String,
        /// The object's namespace, if it is not that of the referrer.
        pub namespace: String,
        /// A part of the object.
        pub field_path: String,
        /// One revision of the object.
        pub resource_version: String,
        /// The object's UID.
        pub uid: String,
    }
}

/// A location as ARM spells it: `West Europe` is `westeurope`.
pub fn canonical_location(typed: &str) -> String {
    typed.split_whitespace().collect::<String>().to_lowercase()
}

/// Whether this is a GUID with hyphens, in either case.
pub fn is_guid(text: &str) -> bool {
    text.len() == 36 && uuid::Uuid::try_parse(text).is_ok()
}
