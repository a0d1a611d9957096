use std::collections::BTreeMap;

use serde_json::Value;

use crate::Id;

/// A resource as Resource Manager shows it.
#[derive(Clone, Debug, PartialEq)]
pub struct Resource {
    pub id: Id,
    pub json: Value,
}

impl Resource {
    pub fn name(&self) -> &str {
        self.text("/name").unwrap_or(self.id.name())
    }

    /// Its `provisioningState`. The kinds without one are made at once.
    pub fn state(&self) -> &str {
        let state = self.text("/properties/provisioningState");
        state.unwrap_or("Succeeded")
    }

    /// Services name their own states, and only these three are final.
    pub fn is_busy(&self) -> bool {
        !self.state().eq_ignore_ascii_case("Succeeded") && !self.has_failed()
    }

    pub fn has_failed(&self) -> bool {
        is_failure(self.state())
    }

    pub fn etag(&self) -> Option<&str> {
        self.text("/etag")
    }

    /// Names of tags are the same in any case.
    pub fn tag(&self, name: &str) -> Option<&str> {
        let mut tags = self.json["tags"].as_object()?.iter();
        let name = name.to_lowercase();
        tags.find(|(key, _)| key.to_lowercase() == name)?.1.as_str()
    }

    pub fn tags(&self) -> BTreeMap<String, String> {
        let tags = self.json["tags"].as_object().into_iter().flatten();
        tags.map(|(name, value)| (name.clone(), value.as_str().unwrap_or_default().into()))
            .collect()
    }

    /// The string at a JSON pointer, unless it is missing or empty.
    pub fn text(&self, pointer: &str) -> Option<&str> {
        let text = self.json.pointer(pointer)?.as_str();
        text.filter(|text| !text.is_empty())
    }

    pub fn items(&self, pointer: &str) -> &[Value] {
        items(self.json.pointer(pointer).unwrap_or(&Value::Null))
    }
}

pub(crate) fn items(list: &Value) -> &[Value] {
    list.as_array().map_or(&[], Vec::as_slice)
}

pub(crate) fn is_failure(state: &str) -> bool {
    let failures = ["Failed", "Canceled", "Cancelled"];
    failures.iter().any(|it| state.eq_ignore_ascii_case(it))
}
