//! An organisation's documents by path, and the timers that move them on.

use std::collections::{BTreeMap, BTreeSet};
use std::time::{Duration, Instant};

use serde_json::Value;

use crate::message::{Outcome, Refusal, new_id};

/// Objects that a patch replaces instead of merging, and whose empty values count.
const USERS_MAPS: [&str; 4] = ["additional_trusted_ca", "labels", "properties", "tags"];

pub struct Organisation {
    pub id: String,
    pub documents: BTreeMap<String, Value>,
    pub deleted_oidc_configs: BTreeSet<String>,
    pub pace: Duration,
    pub cluster_token_lifetime: Duration,
    pub cluster_logins: usize,
    /// When each document entered a passing state.
    entered: BTreeMap<String, Instant>,
    held: bool,
}

impl Default for Organisation {
    fn default() -> Self {
        Self {
            id: new_id(),
            documents: BTreeMap::new(),
            deleted_oidc_configs: BTreeSet::new(),
            pace: Duration::from_millis(300),
            cluster_token_lifetime: Duration::from_secs(86_400),
            cluster_logins: 0,
            entered: BTreeMap::new(),
            held: false,
        }
    }
}

impl Organisation {
    pub fn get(&self, path: &str) -> Outcome<&Value> {
        let missing = || Refusal::new(404, format!("Resource '{path}' not found"));
        self.documents.get(path).ok_or_else(missing)
    }

    pub fn children(&self, collection: &str) -> Vec<Value> {
        let documents = self.documents.iter();
        let children = documents.filter(|(path, _)| parent(path) == collection);
        children.map(|(_, document)| document.clone()).collect()
    }

    /// Returns the path. An empty `kind` is for the types that have neither kind nor link.
    pub fn add(&mut self, collection: &str, id: &str, kind: &str, mut document: Value) -> String {
        let path = format!("{collection}/{id}");
        document["id"] = id.into();
        if !kind.is_empty() {
            document["kind"] = kind.into();
            document["href"] = format!("/api/clusters_mgmt/v1/{path}").into();
        }
        prune(&mut document);
        self.documents.insert(path.clone(), document);
        path
    }

    pub fn replace(&mut self, path: &str, mut document: Value) {
        prune(&mut document);
        self.documents.insert(path.into(), document);
    }

    pub fn edit(&mut self, path: &str, edit: impl FnOnce(&mut Value)) {
        if let Some(document) = self.documents.get_mut(path) {
            edit(document);
        }
    }

    /// With everything below it.
    pub fn remove(&mut self, path: &str) {
        let below = format!("{path}/");
        let stays = |other: &String| other != path && !other.starts_with(&below);
        self.documents.retain(|other, _| stays(other));
        self.entered.retain(|other, _| stays(other));
    }

    pub fn start(&mut self, path: &str) {
        self.start_at(path, Instant::now());
    }

    pub fn start_at(&mut self, path: &str, entered: Instant) {
        self.entered.insert(path.into(), entered);
    }

    pub fn hold(&mut self, held: bool) {
        if self.held && !held {
            let now = Instant::now();
            self.entered.values_mut().for_each(|since| *since = now);
        }
        self.held = held;
    }

    /// The document whose state ran out first, and when it did.
    pub fn take_due(&mut self) -> Option<(String, Value, Instant)> {
        let (path, entered) = self.entered.iter().min_by_key(|(_, since)| **since)?;
        let (path, due) = (path.clone(), entered.checked_add(self.pace)?);
        if self.held || due > Instant::now() {
            return None;
        }
        self.entered.remove(&path);
        let document = self.documents.get(&path)?.clone();
        Some((path, document, due))
    }
}

pub fn parent(path: &str) -> &str {
    path.rsplit_once('/').map_or("", |(parent, _)| parent)
}

/// `base` with `patch` laid over it.
pub fn merged(base: &Value, patch: &Value) -> Value {
    let (Value::Object(base), Value::Object(patch)) = (base, patch) else {
        return patch.clone();
    };
    let mut result = base.clone();
    for (name, value) in patch {
        let kept = base.get(name).filter(|_| !USERS_MAPS.contains(&&**name));
        result.insert(name.clone(), merged(kept.unwrap_or(&Value::Null), value));
    }
    result.into()
}

/// OCM leaves empty values out of its replies.
fn prune(value: &mut Value) {
    match value {
        Value::Array(elements) => elements.iter_mut().for_each(prune),
        Value::Object(fields) => fields.retain(|name, field| {
            if !USERS_MAPS.contains(&name.as_str()) {
                prune(field);
            }
            match field {
                Value::Null => false,
                Value::String(text) => !text.is_empty(),
                Value::Array(elements) => !elements.is_empty(),
                Value::Object(fields) => !fields.is_empty(),
                Value::Bool(_) | Value::Number(_) => true,
            }
        }),
        _ => {}
    }
}

pub fn withhold(value: &mut Value, names: &[&str]) {
    match value {
        Value::Array(elements) => elements.iter_mut().for_each(|e| withhold(e, names)),
        Value::Object(fields) => fields.retain(|name, field| {
            if !USERS_MAPS.contains(&name.as_str()) {
                withhold(field, names);
            }
            !names.contains(&name.as_str())
        }),
        _ => {}
    }
}

/// Whether `name` is a lower-case DNS label of at most `longest` characters.
pub fn is_label(name: &str, longest: usize) -> bool {
    let allowed = |c: char| c.is_ascii_lowercase() || c.is_ascii_digit() || c == '-';
    name.len() <= longest
        && name.starts_with(|c: char| c.is_ascii_lowercase())
        && !name.ends_with('-')
        && name.chars().all(allowed)
}
