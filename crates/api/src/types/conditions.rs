use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// The list of conditions, keyed by type.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[schemars(extend("x-kubernetes-list-type" = "map", "x-kubernetes-list-map-keys" = ["type"]))]
pub struct Conditions(#[schemars(length(max = 32))] pub Vec<Condition>);

impl Conditions {
    pub fn get(&self, type_: &str) -> Option<&Condition> {
        self.0.iter().find(|condition| condition.type_ == type_)
    }

    pub fn is_true(&self, type_: &str) -> bool {
        self.get(type_).is_some_and(|it| it.status == "True")
    }
}

const TYPE: &str = r"^([a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?(([A-Za-z0-9][-A-Za-z0-9_.]*)?[A-Za-z0-9])$";
const REASON: &str = "^[A-Za-z]([A-Za-z0-9_,:]*[A-Za-z0-9_])?$";

crate::object! {
    /// One aspect of an object's state.
    pub struct Condition {
        required {
            /// The aspect, in CamelCase.
            #[serde(rename = "type")]
            #[schemars(length(max = 316), pattern(TYPE))]
            pub type_: String,
            /// Whether it holds.
            #[schemars(extend("enum" = ["True", "False", "Unknown"]))]
            pub status: String,
            /// Why, for programs.
            #[schemars(length(min = 1, max = 1024), pattern(REASON))]
            pub reason: String,
            /// Why, for people.
            #[schemars(length(max = 32768))]
            pub message: String,
            /// When the status last changed.
            #[schemars(extend("format" = "date-time"))]
            pub last_transition_time: String,
        }
        /// The generation of the object that was judged.
        #[schemars(range(min = 0))]
        pub observed_generation: Option<i64>,
    }

    /// One aspect of an object's state, in the style of contract v1beta1.
    pub struct V1Beta1Condition {
        required {
            /// The aspect, in CamelCase.
            #[serde(rename = "type")]
            #[schemars(length(min = 1, max = 256))]
            pub type_: String,
            /// True, False or Unknown.
            pub status: String,
            /// When the status last changed.
            #[schemars(extend("format" = "date-time"))]
            pub last_transition_time: String,
        }
        /// Error, Warning or Info, when the status is False.
        #[schemars(length(max = 32))]
        pub severity: String,
        /// Why, for programs.
        #[schemars(length(min = 1, max = 256))]
        pub reason: String,
        /// Why, for people.
        #[schemars(length(min = 1, max = 10240))]
        pub message: String,
    }

    /// Status kept for readers of older contracts.
    pub struct Deprecated {
        /// Status for contract v1beta1.
        pub v1beta1: DeprecatedV1Beta1,
    }

    pub struct DeprecatedV1Beta1 {
        /// Conditions in the style of contract v1beta1.
        pub conditions: Vec<V1Beta1Condition>,
    }
}
