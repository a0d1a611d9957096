use capstan_gate::Kind;
use k8s_openapi::api::core::v1::{ConfigMap, Namespace, Secret};
use serde_json::Value;

use crate::ObjectMeta;

/// A type that a cache can hold.
pub trait Watched: Send + Sync + Sized + 'static {
    const KIND: Kind;

    /// `version` is one of `KIND.versions()`. Managed fields are already gone from `json`.
    fn decode(version: &str, json: Value) -> Result<Self, String>;

    fn meta(&self) -> &ObjectMeta;
}

impl Watched for Secret {
    const KIND: Kind = Kind::namespaced("", "Secret", "secrets", &["v1"]);

    fn decode(_: &str, json: Value) -> Result<Self, String> {
        // The decoder's own message may quote a value.
        serde_json::from_value(json).map_err(|_| "it is not a well-formed Secret".to_owned())
    }

    fn meta(&self) -> &ObjectMeta {
        &self.metadata
    }
}

impl Watched for ConfigMap {
    const KIND: Kind = Kind::namespaced("", "ConfigMap", "configmaps", &["v1"]);

    fn decode(_: &str, json: Value) -> Result<Self, String> {
        serde_json::from_value(json).map_err(|error| error.to_string())
    }

    fn meta(&self) -> &ObjectMeta {
        &self.metadata
    }
}

impl Watched for Namespace {
    const KIND: Kind = Kind::cluster("", "Namespace", "namespaces", &["v1"]);

    fn decode(_: &str, json: Value) -> Result<Self, String> {
        serde_json::from_value(json).map_err(|error| error.to_string())
    }

    fn meta(&self) -> &ObjectMeta {
        &self.metadata
    }
}
