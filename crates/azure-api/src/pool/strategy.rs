//! How a pool replaces its instances.

use std::borrow::Cow;

use capstan_api::object;
use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::{Deserialize, Serialize};

object! {
    pub struct Strategy {
        /// Always RollingUpdate.
        #[serde(rename = "type")]
        #[schemars(extend("default" = "RollingUpdate", "enum" = ["RollingUpdate"]))]
        pub type_: String,
        /// The limits of a rolling update.
        pub rolling_update: Option<RollingUpdate>,
    }

    pub struct RollingUpdate {
        /// How many fewer instances than wanted may be ready. A percentage is rounded down.
        #[schemars(extend("default" = 0))]
        pub max_unavailable: Option<Amount>,
        /// How many more instances than wanted may exist. A percentage is rounded up.
        #[schemars(extend("default" = 1))]
        pub max_surge: Option<Amount>,
        /// Which instances go first.
        #[schemars(extend("default" = "Oldest", "enum" = ["Random", "Newest", "Oldest"]))]
        pub delete_policy: String,
    }
}

/// A count, or a percentage such as `25%`.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(untagged)]
pub enum Amount {
    Count(i64),
    Percentage(String),
}

impl Amount {
    /// In hundredths, for the caller to round. `None` if it is negative or malformed.
    pub fn hundredths_of(&self, total: usize) -> Option<usize> {
        match self {
            Self::Count(count) => Some(usize::try_from(*count).ok()?.saturating_mul(100)),
            Self::Percentage(text) => {
                let percent: usize = text.trim().strip_suffix('%')?.parse().ok()?;
                Some(percent.saturating_mul(total))
            }
        }
    }
}

impl JsonSchema for Amount {
    fn schema_name() -> Cow<'static, str> {
        "Amount".into()
    }

    fn json_schema(_: &mut SchemaGenerator) -> Schema {
        json_schema!({
            "anyOf": [{ "type": "integer" }, { "type": "string" }],
            "x-kubernetes-int-or-string": true,
        })
    }
}
