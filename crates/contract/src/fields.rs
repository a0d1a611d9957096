//! Typed reads from an object's JSON, with errors that name the field.

use capstan_cache::ObjectMeta;
use serde::de::DeserializeOwned;
use serde_json::Value;

use crate::names::CONVERSION_DATA_ANNOTATION;

/// Annotations that repeat the whole object, and would double the cache's size.
const BULKY_ANNOTATIONS: [&str; 2] = [
    "kubectl.kubernetes.io/last-applied-configuration",
    CONVERSION_DATA_ANNOTATION,
];

pub(crate) struct Fields(pub Value);

impl Fields {
    /// The value at a JSON pointer, or the default where it is absent.
    pub fn get<T: DeserializeOwned + Default>(&self, pointer: &str) -> Result<T, String> {
        match self.0.pointer(pointer) {
            None | Some(Value::Null) => Ok(T::default()),
            Some(value) => T::deserialize(value).map_err(|error| {
                let field = pointer.trim_start_matches('/').replace('/', ".");
                format!("{field}: {error}")
            }),
        }
    }

    /// Go clients write an unset string as an empty one.
    pub fn text(&self, pointer: &str) -> Result<Option<String>, String> {
        Ok(Some(self.get::<String>(pointer)?).filter(|text| !text.is_empty()))
    }

    pub fn metadata(&self) -> Result<ObjectMeta, String> {
        let mut metadata: ObjectMeta = self.get("/metadata")?;
        if let Some(annotations) = &mut metadata.annotations {
            annotations.retain(|name, _| !BULKY_ANNOTATIONS.contains(&name.as_str()));
        }
        Ok(metadata)
    }

    pub fn condition_is_true(&self, name: &str) -> bool {
        let conditions = self.0["status"]["conditions"].as_array();
        conditions
            .into_iter()
            .flatten()
            .any(|condition| condition["type"] == name && condition["status"] == "True")
    }
}
