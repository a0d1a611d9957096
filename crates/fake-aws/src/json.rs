//! Reading and building requests and replies, where an absent member is as good as an empty one.

use std::collections::BTreeMap;

use serde_json::{Value, json};

pub(crate) trait Json {
    fn str(&self) -> &str;
    fn list(&self) -> &[Value];
    fn strs(&self) -> Vec<&str>;
    fn int(&self) -> i64;
    /// One member of each item of a list.
    fn each(&self, member: &str) -> Vec<&str>;
    /// Those of these members that are present.
    fn only(&self, members: &[&str]) -> Value;
    fn without(&self, members: &[&str]) -> Value;
    /// With a merge patch applied.
    fn with(&self, patch: &Value) -> Value;
    fn or(&self, default: impl Into<Value>) -> Value;
}

impl Json for Value {
    fn str(&self) -> &str {
        self.as_str().unwrap_or_default()
    }

    fn list(&self) -> &[Value] {
        self.as_array().map_or(&[], Vec::as_slice)
    }

    fn strs(&self) -> Vec<&str> {
        self.list().iter().map(Json::str).collect()
    }

    fn int(&self) -> i64 {
        self.as_i64().unwrap_or_default()
    }

    fn each(&self, member: &str) -> Vec<&str> {
        self.list().iter().map(|it| it[member].str()).collect()
    }

    fn only(&self, members: &[&str]) -> Value {
        let present = members.iter().filter(|name| !self[**name].is_null());
        present.map(|name| (*name, self[*name].clone())).collect()
    }

    fn without(&self, members: &[&str]) -> Value {
        let all = self.as_object().into_iter().flatten();
        let kept = all.filter(|(name, _)| !members.contains(&name.as_str()));
        kept.map(|(name, value)| (name.as_str(), value.clone()))
            .collect()
    }

    fn with(&self, patch: &Value) -> Value {
        let mut merged = self.clone();
        if !patch.is_null() {
            json_patch::merge(&mut merged, patch);
        }
        merged
    }

    fn or(&self, default: impl Into<Value>) -> Value {
        if self.is_null() {
            default.into()
        } else {
            self.clone()
        }
    }
}

pub(crate) type Tags = BTreeMap<String, String>;

/// The `Tags` of a resource, a request or a tag specification.
pub fn tags(resource: &Value) -> BTreeMap<String, String> {
    let pair = |tag: &Value| (tag["Key"].str().to_owned(), tag["Value"].str().to_owned());
    resource["Tags"].list().iter().map(pair).collect()
}

pub(crate) fn tag_list(tags: &Tags) -> Value {
    let tag = |(key, value)| json!({"Key": key, "Value": value});
    tags.iter().map(tag).collect()
}

pub(crate) fn new_id(prefix: &str) -> String {
    format!("{prefix}-0{:016x}", fastrand::u64(..))
}

pub(crate) fn now() -> String {
    format!("{:.3}", jiff::Timestamp::now())
}

/// For ids that must come out the same each time.
pub(crate) fn hash(text: &str) -> u64 {
    use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
    BuildHasherDefault::<DefaultHasher>::default().hash_one(text)
}
