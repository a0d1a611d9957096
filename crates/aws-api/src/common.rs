//! Sub-types that several kinds share.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::fmt;

use capstan_api::{Column, object};
use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

pub type Tags = BTreeMap<String, String>;

pub(crate) const DNS_LABEL: &str = "^[a-z]([-a-z0-9]*[a-z0-9])?$";
pub(crate) const CLUSTER_COLUMN: Column = Column::new(
    "Cluster",
    r".metadata.labels.cluster\.x-k8s\.io/cluster-name",
);

/// The rule by which the API server refuses a change to a field that is set.
pub(crate) fn fixed(field: &str) -> Value {
    json!({"rule": "self == oldSelf", "message": format!("{field} is immutable")})
}

object! {
    /// Where an API server listens.
    pub struct ApiEndpoint {
        required {
            /// Host name or address.
            #[schemars(length(max = 512))]
            pub host: String,
            /// TCP port.
            pub port: i32,
        }
    }

    pub struct FailureDomain {
        /// Whether control plane machines may be placed here.
        pub control_plane: bool,
        /// Facts that mean something to the provider.
        pub attributes: BTreeMap<String, String>,
    }

    #[schemars(extend("x-kubernetes-map-type" = "atomic"))]
    pub struct LocalObjectReference {
        /// The name of an object in this namespace.
        #[schemars(extend("default" = ""))]
        pub name: String,
    }
}

/// A number, or a percentage such as `10%`.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(untagged)]
pub enum IntOrString {
    Int(i64),
    String(String),
}

impl fmt::Display for IntOrString {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Int(number) => number.fmt(f),
            Self::String(text) => text.fmt(f),
        }
    }
}

impl JsonSchema for IntOrString {
    fn schema_name() -> Cow<'static, str> {
        "IntOrString".into()
    }

    fn json_schema(_: &mut SchemaGenerator) -> Schema {
        json_schema!({
            "anyOf": [{"type": "integer"}, {"type": "string"}],
            "x-kubernetes-int-or-string": true,
        })
    }
}
