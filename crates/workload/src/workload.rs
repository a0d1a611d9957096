mod objects;

use std::{sync::Arc, time::Duration};

use capstan_door::{Change, Door, Fault};
use capstan_gate::{
    Kind,
    wire::{self, Failure},
};
use http::{Method, Request, header};
use kube::{Client, core::ListMeta};
use serde::{
    Deserialize,
    de::{DeserializeOwned, IgnoredAny},
};
use serde_json::{Value, json};

use crate::node::{Node, Wire};

pub use objects::Objects;

const NODE: Kind = Kind::cluster("", "Node", "nodes", &["v1"]);
const DEADLINE: Duration = Duration::from_secs(10);
const PAGE_ITEMS: usize = 100;
/// Twice the Nodes that Kubernetes supports. With `LIST_LIMIT`, it bounds what a tenant's server
/// can make us hold.
const MOST_PAGES: usize = 100;
const LIST_LIMIT: usize = 128 << 20;
/// A kubelet writes to its Node often while it starts.
const ATTEMPTS: usize = 4;
const CONFLICT: &str = "NodeChanged";
const GONE: &str = "NodeGone";
const DETAIL_CHARS: usize = 300;

/// One workload cluster. Each call has 10 s, and each reply 16 MiB.
#[derive(Clone)]
pub struct Workload {
    name: Arc<str>,
    client: Client,
    door: Door,
}

impl Workload {
    pub(crate) fn new(name: &str, client: Client, door: &Door) -> Self {
        // Later than our own deadline, so that a silent cluster reads like one that refuses to connect.
        Self {
            name: name.into(),
            client,
            door: door.within(DEADLINE * 2),
        }
    }

    #[cfg(test)]
    pub(crate) fn is(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.name, &other.name)
    }

    /// Succeeds if the API server answers and lets us list Nodes.
    pub async fn reachable(&self) -> Result<(), Fault> {
        let path = format!("{}?limit=1", NODE.path("v1", None, None));
        self.door
            .read(
                "ListNodes",
                self.call::<IgnoredAny>(Method::GET, &path, None),
            )
            .await
            .map(drop)
    }

    pub async fn node(&self, name: &str) -> Result<Option<Node>, Fault> {
        if matches!(name, "" | "." | "..") || name.contains(['/', '%']) {
            return Ok(None);
        }
        let get = async {
            match self.send(Method::GET, &path(name), None).await {
                Err(failure) if failure.is_missing(name) => Ok(None),
                reply => self.decode::<Wire>(reply).map(|node| Some(node.into())),
            }
        };
        self.door.read("GetNode", get).await
    }

    pub async fn nodes(&self) -> Result<Vec<Node>, Fault> {
        self.list("").await
    }

    /// The Nodes on which `label` has exactly this value.
    pub async fn nodes_labelled(&self, label: &str, value: &str) -> Result<Vec<Node>, Fault> {
        // No label holds any other character, and in a selector it could add a term.
        let is_plain = |c: char| c.is_ascii_alphanumeric() || "-_./".contains(c);
        if !label.chars().chain(value.chars()).all(is_plain) {
            return Ok(Vec::new());
        }
        let selector = encode(&format!("{label}={value}"));
        self.list(&format!("&labelSelector={selector}")).await
    }

    async fn list(&self, filter: &str) -> Result<Vec<Node>, Fault> {
        #[derive(Deserialize)]
        struct Page {
            metadata: ListMeta,
            items: Vec<Wire>,
        }
        let (mut nodes, mut token, mut bytes) = (Vec::new(), String::new(), 0);
        for _ in 0..MOST_PAGES {
            let from = encode(&token);
            let path = format!(
                "{}?limit={PAGE_ITEMS}&continue={from}{filter}",
                NODE.path("v1", None, None)
            );
            let list = async {
                let reply = self.send(Method::GET, &path, None).await;
                bytes += reply.as_ref().map_or(0, Vec::len);
                self.decode::<Page>(reply)
            };
            let page = self.door.read("ListNodes", list).await?;
            nodes.extend(page.items.into_iter().map(Node::from));
            token = page.metadata.continue_.unwrap_or_default();
            if bytes > LIST_LIMIT || nodes.len() > PAGE_ITEMS * MOST_PAGES {
                break;
            }
            if token.is_empty() {
                return Ok(nodes);
            }
        }
        Err(self.fault(&Failure::TooLarge))
    }

    /// Writes what `edit` changes of the provider id, labels, annotations, taints and addresses.
    /// If somebody else wrote first, `edit` is run again on the newer Node.
    pub async fn update(&self, node: &Node, edit: impl Fn(&mut Node)) -> Result<(), Fault> {
        let mut current = node.clone();
        for _ in 1..ATTEMPTS {
            match self.try_update(&current, &edit).await {
                Err(fault) if fault.why().reason == CONFLICT => {}
                done => return done,
            }
            let newer = self
                .node(&node.name)
                .await?
                .filter(|newer| newer.uid == node.uid);
            current = newer.ok_or_else(|| self.gone(node))?;
        }
        self.try_update(&current, &edit).await
    }

    /// Deletes this Node, and never another that has taken its name. Succeeds if it is gone.
    pub async fn delete(&self, node: &Node) -> Result<(), Fault> {
        let options = json!({"preconditions": {"uid": node.uid}});
        let delete = async {
            match self
                .send(Method::DELETE, &path(&node.name), Some(&options))
                .await
            {
                Err(failure) if failure.is_missing(&node.name) || failure.code() == Some(409) => {
                    Ok(())
                }
                reply => self.decode::<IgnoredAny>(reply).map(drop),
            }
        };
        self.door
            .adjust(Change::delete("DeleteNode", self.target(node)), delete)
            .await
    }

    async fn try_update(&self, node: &Node, edit: &impl Fn(&mut Node)) -> Result<(), Fault> {
        let mut wanted = node.clone();
        edit(&mut wanted);
        let mut resource_version = node.resource_version.clone();
        // Addresses go first: removing a taint may tell others that the Node is complete.
        let steps = [
            ("PatchNodeStatus", "/status", node.status_patch(&wanted)),
            ("PatchNode", "", node.patch(&wanted)),
        ];
        for (operation, subresource, patch) in steps {
            let Some(mut patch) = patch else { continue };
            patch["metadata"]["resourceVersion"] = json!(resource_version);
            let write = async {
                let path = path(&node.name) + subresource;
                match self.send(Method::PATCH, &path, Some(&patch)).await {
                    Err(failure) if failure.is_missing(&node.name) => return Err(self.gone(node)),
                    reply => {
                        resource_version = Node::from(self.decode::<Wire>(reply)?).resource_version
                    }
                }
                Ok(())
            };
            self.door
                .adjust(Change::update(operation, self.target(node)), write)
                .await?;
        }
        Ok(())
    }

    async fn call<T: DeserializeOwned>(
        &self,
        method: Method,
        path: &str,
        body: Option<&Value>,
    ) -> Result<T, Fault> {
        self.decode(self.send(method, path, body).await)
    }

    async fn send(
        &self,
        method: Method,
        path: &str,
        body: Option<&Value>,
    ) -> Result<Vec<u8>, Failure> {
        let content_type = match method {
            Method::PATCH => "application/merge-patch+json",
            _ => "application/json",
        };
        let request = Request::builder()
            .method(method)
            .uri(path)
            .header(header::ACCEPT, "application/json")
            .header(header::CONTENT_TYPE, content_type)
            .header(
                header::USER_AGENT,
                concat!("capstan/", env!("CARGO_PKG_VERSION")),
            )
            .body(body.map(Value::to_string).unwrap_or_default().into_bytes())
            .map_err(|_| Failure::Malformed)?;
        wire::send(&self.client, request, wire::OBJECT_LIMIT, DEADLINE)
            .await
            .map(Vec::from)
    }

    fn decode<T: DeserializeOwned>(&self, reply: Result<Vec<u8>, Failure>) -> Result<T, Fault> {
        reply
            .and_then(|body| serde_json::from_slice(&body).map_err(|_| Failure::Malformed))
            .map_err(|failure| self.fault(&failure))
    }

    fn target(&self, node: &Node) -> String {
        format!("Node {} of cluster {}", node.name, self.name)
    }

    fn gone(&self, node: &Node) -> Fault {
        Fault::transient(GONE, format!("{} is gone", self.target(node)))
    }

    fn fault(&self, failure: &Failure) -> Fault {
        let (reason, what) = match failure {
            Failure::Transport(_) | Failure::TimedOut => (
                "WorkloadClusterUnreachable",
                "cannot be reached with the address and CA in its kubeconfig",
            ),
            Failure::TooLarge => ("WorkloadClusterFailing", "sent a reply over the size limit"),
            Failure::Malformed => (
                "WorkloadClusterFailing",
                "does not answer as an API server does",
            ),
            // A new cluster refuses its administrator until kubeadm has made the role binding.
            Failure::Refused(status) => match status.code {
                401 | 403 => (
                    "WorkloadClusterRefused",
                    "refuses its kubeconfig's user access to Nodes",
                ),
                409 => (CONFLICT, "keeps changing the Node while we write to it"),
                400 | 422 => ("NodeChangeRefused", "finds the change to the Node invalid"),
                _ => ("WorkloadClusterFailing", "reports an error"),
            },
        };
        let message = format!("workload cluster {} {what}", self.name);
        let fault = match failure.code() {
            Some(400 | 422) => Fault::rejected(reason, message),
            _ => Fault::transient(reason, message),
        };
        let root = capstan_door::root_cause(failure);
        fault.with_detail(root.chars().take(DETAIL_CHARS).collect::<String>())
    }
}

fn encode(text: &str) -> String {
    url::form_urlencoded::byte_serialize(text.as_bytes()).collect()
}

fn path(node: &str) -> String {
    NODE.path("v1", None, Some(node))
}

#[cfg(test)]
mod tests;
