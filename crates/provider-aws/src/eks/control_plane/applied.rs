//! What the spec last asked for, where EKS keeps no trace of who asked. It tells what was taken out
//! of the spec from what somebody else added.

use std::collections::BTreeSet;

use capstan_api::ObjectMeta;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::meta;

const ANNOTATION: &str = "capstan.dev/applied";

#[derive(Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Applied {
    /// The ARN of the account that the resources lie in.
    pub account: String,
    /// The keys of the cluster's additional tags.
    #[serde(skip_serializing_if = "BTreeSet::is_empty")]
    pub tags: BTreeSet<String>,
    /// The add-ons whose software is to stay when they are removed.
    #[serde(skip_serializing_if = "BTreeSet::is_empty")]
    pub preserved: BTreeSet<String>,
    #[serde(skip_serializing_if = "String::is_empty")]
    pub identity_provider: String,
    /// Entries of aws-auth.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub mappings: Vec<Value>,
}

impl Applied {
    pub fn read(object: &ObjectMeta) -> Self {
        let stored = meta::annotation(object, ANNOTATION);
        (stored.and_then(|it| serde_json::from_str(it).ok())).unwrap_or_default()
    }

    pub fn write(&self, object: &mut ObjectMeta) {
        meta::annotate(object, ANNOTATION, json!(self).to_string());
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_first_format_opens() {
        let stored = json!({
            "account": "arn:aws:iam::1:root", "tags": ["team"], "preserved": ["coredns"],
            "identityProvider": "sso", "mappings": [{"rolearn": "a", "username": "b", "groups": []}],
        });
        let applied: Applied = serde_json::from_value(stored.clone()).unwrap();
        assert_eq!(json!(applied), stored);
    }
}
