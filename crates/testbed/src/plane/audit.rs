//! What the API server says that it was asked.

use std::path::Path;

use anyhow::{Context, Result};
use base64::Engine;
use base64::prelude::BASE64_URL_SAFE_NO_PAD;
use serde_json::{Value, json};

use super::object::text;
use crate::process::read_log;

const WRITES: [&str; 5] = ["create", "update", "patch", "delete", "deletecollection"];

/// One finished request. Every request of a service account is logged, and everyone's writes.
#[derive(Clone, Debug)]
pub struct Audited {
    pub user: String,
    pub verb: String,
    pub resource: String,
    pub subresource: String,
    pub namespace: String,
    pub name: String,
    pub uri: String,
    pub code: u16,
}

impl Audited {
    /// Whether it asked for something to be stored, successfully or not.
    pub fn is_write(&self) -> bool {
        WRITES.contains(&self.verb.as_str()) && !self.resource.ends_with("reviews")
    }
}

pub(super) fn policy() -> Value {
    json!({
        "apiVersion": "audit.k8s.io/v1",
        "kind": "Policy",
        "omitStages": ["RequestReceived", "ResponseStarted"],
        "rules": [
            {"level": "None", "users": ["system:apiserver"]},
            {"level": "Metadata", "userGroups": ["system:serviceaccounts"]},
            {"level": "Metadata", "verbs": WRITES},
        ],
    })
}

/// The entries whose line holds `needle`.
pub(super) fn read(path: &Path, needle: &str) -> Vec<Audited> {
    let log = read_log(path);
    let lines = log.lines().filter(|line| line.contains(needle));
    // The last line may be half written.
    let entries = lines.filter_map(|line| serde_json::from_str::<Value>(line).ok());
    let audited = entries.map(|entry| Audited {
        user: text(&entry, "/user/username").into(),
        verb: text(&entry, "/verb").into(),
        resource: text(&entry, "/objectRef/resource").into(),
        subresource: text(&entry, "/objectRef/subresource").into(),
        namespace: text(&entry, "/objectRef/namespace").into(),
        name: text(&entry, "/objectRef/name").into(),
        uri: text(&entry, "/requestURI").into(),
        code: serde_json::from_value(entry["responseStatus"]["code"].clone()).unwrap_or(0),
    });
    audited.collect()
}

/// How the log names one token, which tells apart managers that share a service account.
pub(super) fn credential_id(token: &str) -> Result<String> {
    let claims = token
        .split('.')
        .nth(1)
        .context("not a service account's token")?;
    let claims: Value = serde_json::from_slice(&BASE64_URL_SAFE_NO_PAD.decode(claims)?)?;
    Ok(format!("JTI={}", text(&claims, "/jti")))
}
