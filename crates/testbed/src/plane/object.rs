//! Naming and reading objects held as JSON.

use std::fmt;

use serde_json::{Value, json};

/// Names an object. Helpers that take one also take the object itself, as `&Value`.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Ref {
    pub api_version: String,
    pub kind: String,
    /// Empty for a cluster-scoped object, or for a list across namespaces.
    pub namespace: String,
    pub name: String,
}

impl Ref {
    pub fn new(api_version: &str, kind: &str, namespace: &str, name: &str) -> Self {
        Self {
            api_version: api_version.into(),
            kind: kind.into(),
            namespace: namespace.into(),
            name: name.into(),
        }
    }

    pub fn crd(name: &str) -> Self {
        Self::new(
            "apiextensions.k8s.io/v1",
            "CustomResourceDefinition",
            "",
            name,
        )
    }

    pub fn group(&self) -> &str {
        self.api_version
            .split_once('/')
            .map_or("", |(group, _)| group)
    }

    pub fn plural(&self) -> String {
        let kind = self.kind.to_lowercase();
        match kind.strip_suffix('y') {
            Some(stem) if !stem.ends_with(['a', 'e', 'o']) => format!("{stem}ies"),
            _ if kind == "endpoints" => kind,
            _ if kind.ends_with(['s', 'x']) => format!("{kind}es"),
            _ => format!("{kind}s"),
        }
    }

    pub fn path(&self) -> String {
        format!("{}/{}", self.collection(), self.name)
    }

    pub fn collection(&self) -> String {
        match self.namespace.as_str() {
            "" => format!("{}/{}", self.root(), self.plural()),
            namespace => format!("{}/namespaces/{namespace}/{}", self.root(), self.plural()),
        }
    }

    pub(super) fn root(&self) -> String {
        let prefix = if self.group().is_empty() {
            "api"
        } else {
            "apis"
        };
        format!("/{prefix}/{}", self.api_version)
    }
}

impl From<&Value> for Ref {
    fn from(object: &Value) -> Self {
        Self::new(
            text(object, "/apiVersion"),
            text(object, "/kind"),
            text(object, "/metadata/namespace"),
            text(object, "/metadata/name"),
        )
    }
}

impl From<&Ref> for Ref {
    fn from(other: &Ref) -> Self {
        other.clone()
    }
}

impl fmt::Display for Ref {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.namespace.as_str() {
            "" => write!(f, "{} {}", self.kind, self.name),
            namespace => write!(f, "{} {namespace}/{}", self.kind, self.name),
        }
    }
}

/// The string at a JSON pointer, or "".
pub fn text<'a>(object: &'a Value, pointer: &str) -> &'a str {
    object
        .pointer(pointer)
        .and_then(Value::as_str)
        .unwrap_or("")
}

/// The array at a JSON pointer, or none.
pub fn items<'a>(object: &'a Value, pointer: &str) -> &'a [Value] {
    let array = object.pointer(pointer).and_then(Value::as_array);
    array.map_or(&[], Vec::as_slice)
}

pub(crate) fn items_mut<'a>(object: &'a mut Value, pointer: &str) -> &'a mut [Value] {
    let array = object.pointer_mut(pointer).and_then(Value::as_array_mut);
    array.map_or(&mut [], Vec::as_mut_slice)
}

/// An entry of `status.conditions`, or `Null`.
pub fn condition<'a>(object: &'a Value, name: &str) -> &'a Value {
    let mut conditions = items(object, "/status/conditions").iter();
    conditions
        .find(|c| c["type"] == name)
        .unwrap_or(&Value::Null)
}

/// Whether an infrastructure object reports itself provisioned, under either contract.
pub fn is_provisioned(object: &Value) -> bool {
    object["status"]["initialization"]["provisioned"] == true || object["status"]["ready"] == true
}

/// A controller's owner reference to `owner`.
pub fn owner_reference(owner: &Value) -> Value {
    json!({
        "apiVersion": owner["apiVersion"],
        "kind": owner["kind"],
        "name": owner["metadata"]["name"],
        "uid": owner["metadata"]["uid"],
        "controller": true,
        "blockOwnerDeletion": true,
    })
}
