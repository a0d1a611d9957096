//! A small JSON client for an API server.

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};
use http::{Method, StatusCode};
use parking_lot::Mutex;
use serde_json::{Value, json};

use super::object::{Ref, condition, items, text};
use crate::pki::Pki;
use crate::process::read_log;
use crate::tools::last_lines;
use crate::wait::{PATIENCE, Poll, eventually};
use crate::{background, yaml};

/// An unsuccessful reply. Find it in an error with `downcast_ref`.
#[derive(Debug)]
pub struct Refused {
    pub code: u16,
    pub message: String,
}

impl std::fmt::Display for Refused {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{} ({})", self.message, self.code)
    }
}

impl std::error::Error for Refused {}

/// A log that a failed wait shows, if it concerns this namespace or none is named.
type Witness = (Option<String>, PathBuf);

/// One user's connection to an API server. It works from any runtime.
#[derive(Clone)]
pub struct Api {
    http: reqwest::Client,
    url: String,
    token: String,
    patience: Duration,
    witnesses: Arc<Mutex<Vec<Witness>>>,
}

impl Api {
    pub(super) fn new(url: String, pki: &Pki, token: String) -> Result<Self> {
        Self::trusting(url, pki.ca_pem(), token)
    }

    /// A connection to any API server whose authority is `ca_pem`.
    pub fn trusting(url: String, ca_pem: &str, token: String) -> Result<Self> {
        let http = reqwest::Client::builder()
            .tls_certs_only([reqwest::Certificate::from_pem(ca_pem.as_bytes())?])
            .user_agent("capstan-testbed")
            .no_proxy()
            .timeout(PATIENCE)
            .build()?;
        Ok(Self {
            http,
            url,
            token,
            patience: PATIENCE,
            witnesses: Arc::default(),
        })
    }

    pub fn url(&self) -> &str {
        &self.url
    }

    pub fn token(&self) -> &str {
        &self.token
    }

    /// The same server, as another user.
    pub fn with_token(&self, token: &str) -> Self {
        Self {
            token: token.into(),
            ..self.clone()
        }
    }

    /// The same connection with another deadline for waits.
    pub fn within(&self, patience: Duration) -> Self {
        Self {
            patience,
            ..self.clone()
        }
    }

    /// Fetches a loopback URL with this user's token, trusting the plane's authority.
    pub async fn fetch(&self, url: &str) -> Result<(StatusCode, String)> {
        send(self.http.get(url).bearer_auth(&self.token)).await
    }

    /// Any request. A `PATCH` is a JSON merge patch, or a JSON patch if `body` is an array.
    pub async fn request(&self, method: Method, path: &str, body: Option<&Value>) -> Result<Value> {
        let content_type = match body {
            _ if method != Method::PATCH => "application/json",
            Some(Value::Array(_)) => "application/json-patch+json",
            _ => "application/merge-patch+json",
        };
        self.exchange(method, path, content_type, body).await
    }

    async fn exchange(
        &self,
        method: Method,
        path: &str,
        content_type: &str,
        body: Option<&Value>,
    ) -> Result<Value> {
        let what = format!("{method} {path}");
        let mut request = self.http.request(method, format!("{}{path}", self.url));
        if let Some(body) = body {
            request = (request.header("content-type", content_type)).body(body.to_string());
        }
        let reply = send(request.bearer_auth(&self.token)).await;
        let (status, reply) = reply.with_context(|| what.clone())?;
        let reply = serde_json::from_str(&reply).unwrap_or(Value::String(reply));
        if status.is_success() {
            return Ok(reply);
        }
        let message = reply["message"].as_str().or(reply.as_str());
        let (code, message) = (status.as_u16(), message.unwrap_or_default().to_owned());
        let summary = format!("{what}: {message}");
        Err(anyhow::Error::new(Refused { code, message }).context(summary))
    }

    /// Creates or updates an object by server-side apply. Unknown fields are an error.
    pub async fn apply(&self, object: &Value) -> Result<Value> {
        let path = Ref::from(object).path() + "?fieldManager=testbed&force=true";
        let content_type = "application/apply-patch+yaml";
        self.exchange(Method::PATCH, &path, content_type, Some(object))
            .await
    }

    /// Applies each document in turn. Namespaced ones that name no namespace go into `namespace`.
    pub async fn apply_yaml(&self, namespace: &str, manifests: &str) -> Result<Vec<Value>> {
        let mut applied = Vec::new();
        for mut object in yaml::documents(manifests)? {
            let target = Ref::from(&object);
            if target.namespace.is_empty() && self.is_namespaced(&target).await? {
                object["metadata"]["namespace"] = namespace.into();
            }
            applied.push(self.apply(&object).await?);
        }
        Ok(applied)
    }

    async fn is_namespaced(&self, target: &Ref) -> Result<bool> {
        let listed = self.request(Method::GET, &target.root(), None).await?;
        let mut resources = items(&listed, "/resources").iter();
        let resource = resources.find(|resource| resource["kind"] == *target.kind);
        Ok(resource.with_context(|| format!("{target}: no such kind"))?["namespaced"] == true)
    }

    /// Applies CRDs, and waits until each is established and discoverable.
    pub async fn apply_crds(&self, crds: &[Value]) -> Result<()> {
        futures::future::try_join_all(crds.iter().map(|crd| self.apply(crd))).await?;
        for crd in crds {
            self.wait_condition(crd, "Established", "True").await?;
            for version in items(crd, "/spec/versions")
                .iter()
                .filter(|v| v["served"] == true)
            {
                let api_version =
                    format!("{}/{}", text(crd, "/spec/group"), text(version, "/name"));
                let kind = Ref::new(&api_version, text(crd, "/spec/names/kind"), "", "");
                eventually("discovery", || self.is_namespaced(&kind)).await?;
            }
        }
        Ok(())
    }

    pub async fn create(&self, object: &Value) -> Result<Value> {
        let path = Ref::from(object).collection() + "?fieldValidation=Strict";
        self.request(Method::POST, &path, Some(object)).await
    }

    /// Creates a namespace whose name begins with `prefix`, and returns the name.
    pub async fn namespace(&self, prefix: &str) -> Result<String> {
        let metadata = json!({"generateName": format!("{prefix}-")});
        let namespace = json!({"apiVersion": "v1", "kind": "Namespace", "metadata": metadata});
        Ok(text(&self.create(&namespace).await?, "/metadata/name").into())
    }

    pub async fn get(&self, target: impl Into<Ref>) -> Result<Value> {
        self.request(Method::GET, &target.into().path(), None).await
    }

    /// Like `get`, with `None` for an object that does not exist.
    pub async fn find(&self, target: impl Into<Ref>) -> Result<Option<Value>> {
        unless_missing(self.get(target).await)
    }

    /// Lists a kind in a namespace, or in all of them for "".
    pub async fn list(&self, api_version: &str, kind: &str, namespace: &str) -> Result<Vec<Value>> {
        let path = Ref::new(api_version, kind, namespace, "").collection();
        let mut list = self.request(Method::GET, &path, None).await?;
        let mut objects: Vec<Value> = serde_json::from_value(list["items"].take())?;
        for object in &mut objects {
            // Lists of built-in kinds leave these out.
            object["apiVersion"] = api_version.into();
            object["kind"] = kind.into();
        }
        Ok(objects)
    }

    /// Lists the metadata of a kind that has no namespace.
    pub async fn list_metadata(&self, api_version: &str, kind: &str) -> Result<Vec<Value>> {
        let url = self.url.clone() + &Ref::new(api_version, kind, "", "").collection();
        let only = "application/json;as=PartialObjectMetadataList;g=meta.k8s.io;v=v1";
        let (status, list) = send(
            self.http
                .get(url)
                .header("accept", only)
                .bearer_auth(&self.token),
        )
        .await?;
        ensure!(status.is_success(), "listing {kind}: {list}");
        Ok(items(&serde_json::from_str(&list)?, "/items").into())
    }

    /// Sends a JSON merge patch, or a JSON patch if `patch` is an array.
    pub async fn patch(&self, target: impl Into<Ref>, patch: Value) -> Result<Value> {
        self.request(Method::PATCH, &target.into().path(), Some(&patch))
            .await
    }

    /// Merges `status` into the object's status.
    pub async fn patch_status(&self, target: impl Into<Ref>, status: Value) -> Result<Value> {
        let (path, patch) = (target.into().path() + "/status", json!({"status": status}));
        self.request(Method::PATCH, &path, Some(&patch)).await
    }

    /// Sets an annotation, or removes it for `None`.
    pub async fn annotate(
        &self,
        target: impl Into<Ref>,
        name: &str,
        value: Option<&str>,
    ) -> Result<Value> {
        self.patch(target, json!({"metadata": {"annotations": {name: value}}}))
            .await
    }

    /// Asks for deletion, and does not wait. It is no error if the object is already gone.
    pub async fn delete(&self, target: impl Into<Ref>) -> Result<()> {
        unless_missing(
            self.request(Method::DELETE, &target.into().path(), None)
                .await,
        )
        .map(drop)
    }

    /// Deletes an object and strips its finalizers.
    pub async fn force_delete(&self, target: impl Into<Ref>) -> Result<()> {
        let target = target.into();
        self.delete(&target).await?;
        let patch = json!({"metadata": {"finalizers": null}});
        unless_missing(self.patch(&target, patch).await).map(drop)
    }

    /// Waits until the object exists and `holds`, and returns it.
    pub async fn wait(
        &self,
        target: impl Into<Ref>,
        what: &str,
        holds: impl Fn(&Value) -> bool,
    ) -> Result<Value> {
        let holds = |object: Option<&Value>| object.is_some_and(&holds);
        Ok(self
            .poll(target.into(), what, holds)
            .await?
            .unwrap_or_default())
    }

    /// Waits until a condition has the status `True`, `False` or `Unknown`.
    pub async fn wait_condition(
        &self,
        target: impl Into<Ref>,
        name: &str,
        status: &str,
    ) -> Result<Value> {
        let holds = |object: &Value| condition(object, name)["status"] == status;
        self.wait(target, &format!("{name}={status}"), holds).await
    }

    pub async fn wait_gone(&self, target: impl Into<Ref>) -> Result<()> {
        self.poll(target.into(), "gone", |object| object.is_none())
            .await
            .map(drop)
    }

    async fn poll(
        &self,
        target: Ref,
        what: &str,
        holds: impl Fn(Option<&Value>) -> bool,
    ) -> Result<Option<Value>> {
        let mut poll = Poll::new(self.patience);
        loop {
            let seen = match self.find(&target).await {
                Ok(object) if holds(object.as_ref()) => return Ok(object),
                seen => seen,
            };
            if poll.again().await {
                continue;
            }
            let seen = match seen {
                Ok(Some(object)) => describe(object),
                Ok(None) => "It does not exist.".into(),
                Err(error) => format!("{error:#}"),
            };
            let logs = self.logs(&target.namespace);
            bail!("timed out waiting for {target}: {what}\n{seen}\n{logs}");
        }
    }

    /// The Events of a namespace that are about the object `name`.
    pub async fn events(&self, namespace: &str, name: &str) -> Result<Vec<Value>> {
        let mut events = self.list("v1", "Event", namespace).await?;
        events.retain(|event| event["involvedObject"]["name"] == name);
        Ok(events)
    }

    /// A fresh token of a service account, which is created if it is missing.
    pub async fn service_account_token(&self, namespace: &str, name: &str) -> Result<String> {
        let account = Ref::new("v1", "ServiceAccount", namespace, name);
        if self.find(&account).await?.is_none() {
            let metadata = json!({"namespace": namespace, "name": name});
            let account =
                json!({"apiVersion": "v1", "kind": "ServiceAccount", "metadata": metadata});
            self.apply(&account).await?;
        }
        let request = json!({"spec": {"expirationSeconds": 365 * 24 * 3600}});
        let reply = self
            .request(Method::POST, &(account.path() + "/token"), Some(&request))
            .await?;
        let token = text(&reply, "/status/token");
        ensure!(!token.is_empty(), "no token was issued for {account}");
        Ok(token.into())
    }

    /// The end of the log of each manager that works in `namespace`.
    pub fn logs(&self, namespace: &str) -> String {
        let witnesses = self.witnesses.lock().clone();
        let tails = witnesses
            .iter()
            .filter(|(scope, _)| scope.as_ref().is_none_or(|scope| scope == namespace))
            .map(|(_, log)| {
                format!(
                    "--- {}\n{}\n",
                    log.display(),
                    last_lines(&read_log(log), 20)
                )
            });
        tails.collect()
    }

    pub(super) fn show_on_failure(&self, namespace: Option<String>, log: PathBuf) {
        let (mut witnesses, witness) = (self.witnesses.lock(), (namespace, log));
        if !witnesses.contains(&witness) {
            witnesses.push(witness);
        }
    }
}

async fn send(request: reqwest::RequestBuilder) -> Result<(StatusCode, String)> {
    background::run(async {
        let reply = request.send().await?;
        Ok((reply.status(), reply.text().await?))
    })
    .await
}

pub(crate) fn unless_missing(reply: Result<Value>) -> Result<Option<Value>> {
    match reply {
        Err(error)
            if error
                .downcast_ref()
                .is_some_and(|r: &Refused| r.code == 404) =>
        {
            Ok(None)
        }
        reply => reply.map(Some),
    }
}

fn describe(mut object: Value) -> String {
    if let Some(metadata) = object["metadata"].as_object_mut() {
        metadata.remove("managedFields");
    }
    if object["kind"] == "Secret" || object["kind"] == "CustomResourceDefinition" {
        object = json!({"metadata": object["metadata"], "status": object["status"]});
    }
    serde_saphyr::to_string(&object).unwrap_or_else(|_| object.to_string())
}
