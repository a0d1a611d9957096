//! Single requests to the management cluster's API server.

use std::time::Duration;

use capstan_cache::{Key, Kind, ObjectMeta};
use capstan_door::Fault;
use capstan_gate::wire::{self, Failure};
use http::Method;
use serde::Deserialize;
use serde_json::{Value, json};

use crate::meta::Meta;

pub(crate) const REFUSED: &str = "APIRequestRefused";
const DEADLINE: Duration = Duration::from_secs(30);

pub(crate) enum ApiError {
    /// The object is gone.
    NotFound,
    /// The version is no longer served, which says nothing about the object.
    NotServed,
    /// The object is no longer at the version that the request named.
    Conflict,
    Other(Fault),
}

impl From<ApiError> for Fault {
    /// The cache is behind, and the run that follows its next event will know better.
    fn from(error: ApiError) -> Self {
        match error {
            ApiError::NotFound | ApiError::NotServed | ApiError::Conflict => Self::Halted,
            ApiError::Other(fault) => fault,
        }
    }
}

pub(crate) struct Api<'a> {
    pub client: &'a kube::Client,
    pub manager: &'a str,
    pub kind: &'a Kind,
    pub version: &'a str,
}

impl Api<'_> {
    pub async fn create(&self, namespace: &str, object: &Value) -> Result<Value, ApiError> {
        let path = self.path(namespace, None);
        self.write(Method::POST, &path, "application/json", object)
            .await
    }

    /// A merge patch that fails unless the object is still as `seen`.
    pub async fn patch(
        &self,
        seen: &ObjectMeta,
        subresource: &str,
        mut patch: Value,
    ) -> Result<Value, ApiError> {
        let precondition = json!({"metadata": {"resourceVersion": seen.resource_version}});
        json_patch::merge(&mut patch, &precondition);
        let Key { namespace, name } = seen.key();
        let path = self.path(&namespace, Some(&name)) + subresource;
        self.write(Method::PATCH, &path, "application/merge-patch+json", &patch)
            .await
    }

    /// Applies server-side, taking over the fields of other managers.
    pub async fn apply(&self, key: &Key, object: &Value) -> Result<Value, ApiError> {
        let path = self.path(&key.namespace, Some(&key.name));
        let uri = format!("{path}?fieldManager={}-manager&force=true", self.manager);
        let request =
            http::Request::patch(uri).header("content-type", "application/apply-patch+yaml");
        self.send(request, object.to_string().into_bytes()).await
    }

    /// Spares a later object of the same name.
    pub async fn delete(&self, seen: &ObjectMeta) -> Result<Value, ApiError> {
        let Key { namespace, name } = seen.key();
        let options = json!({"preconditions": {"uid": seen.uid}});
        let request = http::Request::delete(self.path(&namespace, Some(&name)))
            .header("content-type", "application/json");
        self.send(request, options.to_string().into_bytes()).await
    }

    /// The metadata of the objects that are `wanted`, from all namespaces if none is given.
    pub async fn find(
        &self,
        namespace: &str,
        wanted: impl Fn(&ObjectMeta) -> bool,
    ) -> Result<Vec<ObjectMeta>, ApiError> {
        let (mut found, mut token) = (Vec::new(), String::new());
        loop {
            let page = self.list_metadata(namespace, &token).await?;
            for item in page["items"].as_array().into_iter().flatten() {
                let object =
                    ObjectMeta::deserialize(&item["metadata"]).map_err(|e| self.failed(e))?;
                found.extend(wanted(&object).then_some(object));
            }
            match page["metadata"]["continue"].as_str() {
                Some(next) if !next.is_empty() => token = next.into(),
                _ => return Ok(found),
            }
        }
    }

    async fn list_metadata(&self, namespace: &str, token: &str) -> Result<Value, ApiError> {
        let request = http::Request::get(format!(
            "{}?limit=100&continue={token}",
            self.path(namespace, None)
        ));
        let accept = "application/json;as=PartialObjectMetadataList;g=meta.k8s.io;v=v1";
        self.send(request.header("accept", accept), Vec::new())
            .await
    }

    fn path(&self, namespace: &str, name: Option<&str>) -> String {
        let scoped = self.kind.is_namespaced() && !namespace.is_empty();
        self.kind
            .path(self.version, scoped.then_some(namespace), name)
    }

    async fn write(
        &self,
        method: Method,
        path: &str,
        content_type: &str,
        body: &Value,
    ) -> Result<Value, ApiError> {
        let request = http::Request::builder()
            .method(method)
            .uri(format!("{path}?fieldManager={}-manager", self.manager))
            .header("content-type", content_type);
        self.send(request, body.to_string().into_bytes()).await
    }

    async fn send(
        &self,
        request: http::request::Builder,
        body: Vec<u8>,
    ) -> Result<Value, ApiError> {
        let request = request.body(body).map_err(|error| self.failed(error))?;
        let reply = match wire::send(self.client, request, wire::OBJECT_LIMIT, DEADLINE).await {
            Ok(reply) => reply,
            Err(Failure::Refused(status)) => return Err(self.refused(&status)),
            Err(failure) => return Err(self.failed(failure)),
        };
        wire::object(&reply).map_err(|_| self.failed(Failure::Malformed))
    }

    fn refused(&self, status: &kube::core::Status) -> ApiError {
        let kind = self.kind.kind();
        // A validation error can quote the value that it refuses.
        let message = match (kind, status.code) {
            ("Secret", 400 | 422) => "it is invalid",
            _ => &status.message,
        };
        let text = format!("the API server refused a request about a {kind}: {message}");
        let names_an_object = status.details.as_ref().is_some_and(|d| !d.name.is_empty());
        match status.code {
            404 if names_an_object => ApiError::NotFound,
            404 => ApiError::NotServed,
            409 if !status.is_already_exists() => ApiError::Conflict,
            // How server-side apply answers a field that the schema lacks.
            500 if message.starts_with("failed to create typed patch object") => {
                ApiError::Other(Fault::rejected(REFUSED, text))
            }
            400 | 422 => ApiError::Other(Fault::rejected(REFUSED, text)),
            403 | 409 => ApiError::Other(Fault::transient(REFUSED, text)),
            code => self.failed(format_args!("HTTP {code}: {message}")),
        }
    }

    fn failed(&self, detail: impl std::fmt::Display) -> ApiError {
        let message = format!(
            "a request to the API server about a {} failed",
            self.kind.kind()
        );
        ApiError::Other(Fault::transient("APIRequestFailed", message).with_detail(detail))
    }
}

/// The patch that adds or removes one finalizer, if that changes anything.
pub(crate) fn finalizer_patch(object: &ObjectMeta, finalizer: &str, wanted: bool) -> Option<Value> {
    // The API server allows no new finalizer on an object that is being deleted.
    if object.has_finalizer(finalizer) == wanted || (wanted && object.is_deleting()) {
        return None;
    }
    let others = object
        .finalizers()
        .iter()
        .map(String::as_str)
        .filter(|each| *each != finalizer);
    let finalizers: Vec<_> = others.chain(wanted.then_some(finalizer)).collect();
    Some(json!({"metadata": {"finalizers": finalizers}}))
}
