//! Objects of any kind, as JSON.

use capstan_door::{Change, Fault};
use capstan_gate::{Kind, wire::Failure};
use http::Method;
use serde::{Deserialize, de::IgnoredAny};
use serde_json::{Value, json};

use super::{Workload, encode};

const CONFLICT: &str = "WorkloadObjectChanged";

/// The objects of one kind, in one namespace if they have any.
pub struct Objects<'a> {
    workload: &'a Workload,
    kind: &'a Kind,
    namespace: Option<&'a str>,
}

impl Workload {
    /// They are read and written at the kind's first version.
    pub fn objects<'a>(&'a self, kind: &'a Kind, namespace: Option<&'a str>) -> Objects<'a> {
        Objects {
            workload: self,
            kind,
            namespace,
        }
    }
}

impl Objects<'_> {
    /// `None` also where the kind is not served.
    pub async fn get(&self, name: &str) -> Result<Option<Value>, Fault> {
        let get = async {
            match self.send(Method::GET, Some(name), None).await {
                Err(failure) if failure.code() == Some(404) => Ok(None),
                reply => self.decode(reply).map(Some),
            }
        };
        self.workload.door.read("GetObject", get).await
    }

    /// Those that match a label selector, in one reply.
    pub async fn list(&self, selector: &str) -> Result<Vec<Value>, Fault> {
        #[derive(Deserialize)]
        struct List {
            items: Vec<Value>,
        }
        let path = format!("{}?labelSelector={}", self.path(None), encode(selector));
        let list =
            async { self.decode::<List>(self.workload.send(Method::GET, &path, None).await) };
        Ok(self.workload.door.read("ListObjects", list).await?.items)
    }

    /// Fills in `apiVersion` and `kind`.
    pub async fn create(&self, mut object: Value) -> Result<(), Fault> {
        object["apiVersion"] = json!(self.kind.api_version(self.kind.preferred_version()));
        object["kind"] = json!(self.kind.kind());
        let change = Change::create("CreateObject", self.target(&object));
        let create = async { self.done(self.send(Method::POST, None, Some(&object)).await) };
        self.workload.door.adjust(change, create).await
    }

    /// Applies a merge patch, unless the object has changed since it was `seen`.
    pub async fn patch(&self, seen: &Value, mut patch: Value) -> Result<(), Fault> {
        patch["metadata"]["resourceVersion"] = seen["metadata"]["resourceVersion"].clone();
        let change = Change::update("PatchObject", self.target(seen));
        let name = Some(name(seen));
        let write = async { self.done(self.send(Method::PATCH, name, Some(&patch)).await) };
        self.workload.door.adjust(change, write).await
    }

    /// Deletes this object, and never another that has taken its name. Succeeds if it is gone.
    pub async fn delete(&self, seen: &Value) -> Result<(), Fault> {
        let options = json!({"preconditions": {"uid": seen["metadata"]["uid"]}});
        let name = Some(name(seen));
        let delete = async {
            match self.send(Method::DELETE, name, Some(&options)).await {
                Err(failure) if matches!(failure.code(), Some(404 | 409)) => Ok(()),
                reply => self.done(reply),
            }
        };
        let change = Change::delete("DeleteObject", self.target(seen));
        self.workload.door.adjust(change, delete).await
    }

    async fn send(
        &self,
        method: Method,
        name: Option<&str>,
        body: Option<&Value>,
    ) -> Result<Vec<u8>, Failure> {
        // Any of these would address the collection, or something else altogether.
        if name.is_some_and(|it| matches!(it, "" | "." | "..") || it.contains(['/', '%'])) {
            return Err(Failure::Malformed);
        }
        self.workload.send(method, &self.path(name), body).await
    }

    fn path(&self, name: Option<&str>) -> String {
        self.kind
            .path(self.kind.preferred_version(), self.namespace, name)
    }

    fn target(&self, object: &Value) -> String {
        let (kind, cluster) = (self.kind.kind(), &self.workload.name);
        format!("{kind} {} of cluster {cluster}", name(object))
    }

    fn done(&self, reply: Result<Vec<u8>, Failure>) -> Result<(), Fault> {
        self.decode::<IgnoredAny>(reply).map(drop)
    }

    fn decode<T: serde::de::DeserializeOwned>(
        &self,
        reply: Result<Vec<u8>, Failure>,
    ) -> Result<T, Fault> {
        let kind = self.kind.kind();
        let code = reply.as_ref().err().and_then(Failure::code);
        self.workload.decode(reply).map_err(|fault| {
            let says = |what: String| format!("workload cluster {} {what}", self.workload.name);
            let reworded = match code {
                Some(401 | 403) => Fault::transient(
                    "WorkloadClusterRefused",
                    says(format!("refuses the provider access to {kind} objects")),
                ),
                Some(404) => Fault::transient(
                    "WorkloadKindMissing",
                    says(format!("does not serve {kind} objects; install their CRD")),
                ),
                Some(409) => {
                    Fault::transient(CONFLICT, says(format!("changed a {kind} as we wrote it")))
                }
                Some(400 | 422) => Fault::rejected(
                    "WorkloadChangeRefused",
                    says(format!("finds the change to a {kind} invalid")),
                ),
                _ => return fault,
            };
            reworded.with_detail(fault.why().detail.unwrap_or_default())
        })
    }
}

fn name(object: &Value) -> &str {
    object["metadata"]["name"].as_str().unwrap_or_default()
}
