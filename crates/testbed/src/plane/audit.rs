//! What the API server says that it was asked.

use std::path::Path;

use anyhow::{Context, Result};
use base64::Engine;
use base64::prelude::BASE64_URL_SAFE_NO_PAD;
use serde::Deserialize;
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
    /// `None` for a line that is half written.
    pub fn parse(line: &str) -> Option<Self> {
        let entry: Entry = serde_json::from_str(line).ok()?;
        Some(Self {
            user: entry.user.username,
            verb: entry.verb,
            resource: entry.object_ref.resource,
            subresource: entry.object_ref.subresource,
            namespace: entry.object_ref.namespace,
            name: entry.object_ref.name,
            uri: entry.uri,
            code: entry.response_status.code,
        })
    }

    /// Whether it asked for something to be stored, successfully or not.
    pub fn is_write(&self) -> bool {
        WRITES.contains(&self.verb.as_str()) && !self.resource.ends_with("reviews")
    }
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Entry {
    verb: String,
    #[serde(rename = "requestURI")]
    uri: String,
    user: Part,
    object_ref: Part,
    response_status: Part,
}

/// The members that are used of any of an entry's parts.
#[derive(Default, Deserialize)]
#[serde(default)]
struct Part {
    username: String,
    resource: String,
    subresource: String,
    namespace: String,
    name: String,
    code: u16,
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
    lines.filter_map(Audited::parse).collect()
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
