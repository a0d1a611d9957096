use capstan_gate::Kind;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::{ObjectMeta, Watched};

/// An object of a kind that was named at run time.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Untyped {
    #[serde(skip)]
    pub metadata: ObjectMeta,
    /// The whole object, but for its managed fields.
    #[serde(flatten)]
    pub json: Value,
}

impl Watched for Untyped {
    /// Never requested: [`Caches::untyped`](crate::Caches::untyped) is told the real one.
    const KIND: Kind = Kind::namespaced("", "Untyped", "", &[]);

    fn decode(_: &str, json: Value) -> Result<Self, String> {
        let metadata = ObjectMeta::deserialize(&json["metadata"]).map_err(|e| e.to_string())?;
        Ok(Self { metadata, json })
    }

    fn meta(&self) -> &ObjectMeta {
        &self.metadata
    }
}
