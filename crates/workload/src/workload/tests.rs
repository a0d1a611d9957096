use std::{collections::BTreeMap, convert::Infallible};

use capstan_door::{Guard, guarded, unguarded};
use futures::future::BoxFuture;
use http::Response;
use http_body_util::BodyExt;
use kube::client::Body;
use parking_lot::Mutex;
use tokio::time::Instant;

use super::*;
use crate::{Address, Pool};

/// The Nodes of an API server, with its preconditions and its status subresource.
#[derive(Default)]
struct Server {
    nodes: BTreeMap<String, Value>,
    revision: u64,
    writes: usize,
    canned: Option<(u16, String)>,
    silent: bool,
}

impl Server {
    fn put(&mut self, name: &str, change: &Value) -> Value {
        self.revision += 1;
        let uid = format!("uid-{}", self.revision);
        let node = self
            .nodes
            .entry(name.into())
            .or_insert(json!({"metadata": {"name": name, "uid": uid}}));
        json_patch::merge(node, change);
        node["metadata"]["resourceVersion"] = json!(self.revision.to_string());
        node.clone()
    }

    fn answer(&mut self, request: &http::request::Parts, mut body: Value) -> (u16, Value) {
        let Some(rest) = request.uri.path().strip_prefix("/api/v1/nodes/") else {
            let query: BTreeMap<_, _> =
                url::form_urlencoded::parse(request.uri.query().unwrap().as_bytes()).collect();
            let after = query.get("continue").map_or("", |token| token);
            let selector = query.get("labelSelector").and_then(|it| it.split_once('='));
            let mut rest = self
                .nodes
                .iter()
                .filter(|(name, _)| name.as_str() > after)
                .map(|(_, node)| node)
                .filter(|node| {
                    selector.is_none_or(|(key, value)| node["metadata"]["labels"][key] == value)
                });
            let items: Vec<_> = rest
                .by_ref()
                .take(query["limit"].parse().unwrap())
                .collect();
            let token = rest
                .next()
                .map(|_| &items.last().unwrap()["metadata"]["name"]);
            return (
                200,
                json!({"metadata": {"continue": token}, "items": items}),
            );
        };
        let (name, subresource) = rest.split_once('/').unwrap_or((rest, ""));
        let Some(node) = self.nodes.get(name).cloned() else {
            return (404, json!({"details": {"name": name}}));
        };
        let stale = |given: &Value, field: &str| {
            !given[field].is_null() && given[field] != node["metadata"][field]
        };
        if stale(&body["metadata"], "resourceVersion") || stale(&body["preconditions"], "uid") {
            return (409, json!({"reason": "Conflict"}));
        }
        self.writes += usize::from(request.method != Method::GET);
        match request.method {
            Method::DELETE => (200, self.nodes.remove(name).unwrap()),
            Method::PATCH => {
                let ignored = if subresource == "status" {
                    "spec"
                } else {
                    "status"
                };
                body.as_object_mut().unwrap().remove(ignored);
                (200, self.put(name, &body))
            }
            _ => (200, node),
        }
    }
}

fn start(name: &str) -> (Arc<Mutex<Server>>, Workload) {
    let server = Arc::new(Mutex::new(Server::default()));
    let shared = server.clone();
    let service = tower::service_fn(move |request: Request<Body>| {
        let server = shared.clone();
        async move {
            let (request, body) = request.into_parts();
            let body = serde_json::from_slice(&body.collect().await.unwrap().to_bytes())
                .unwrap_or_default();
            if server.lock().silent {
                std::future::pending::<()>().await;
            }
            let mut server = server.lock();
            let (code, text) = server.canned.clone().unwrap_or_else(|| {
                let (code, json) = server.answer(&request, body);
                (code, json.to_string())
            });
            Ok::<_, Infallible>(
                Response::builder()
                    .status(code)
                    .body(Body::from(text.into_bytes()))
                    .unwrap(),
            )
        }
    });
    (
        server,
        Pool::new(10.0, 5).wrap(name, Client::new(service, "default")),
    )
}

fn initialise(node: &mut Node) {
    node.provider_id = Some("test://a".into());
    node.taints.retain(|taint| taint.key != "uninitialized");
    node.labels.remove("old");
    node.addresses = vec![Address {
        kind: "InternalIP".into(),
        address: "192.0.2.1".into(),
    }];
}

#[tokio::test(start_paused = true)]
async fn an_update_keeps_what_others_wrote_meanwhile_and_is_made_once() {
    let (server, workload) = start("update");
    let ours = json!({"key": "uninitialized", "effect": "NoSchedule"});
    let theirs =
        json!({"key": "not-ready", "effect": "NoExecute", "timeAdded": "2025-01-01T00:00:00Z"});
    server.lock().put(
        "a",
        &json!({"metadata": {"labels": {"old": "", "kept": ""}}, "spec": {"taints": [ours]}}),
    );
    let stale = workload.node("a").await.unwrap().unwrap();
    server.lock().put(
        "a",
        &json!({"spec": {"taints": [ours, theirs], "podCIDR": "x"}}),
    );

    unguarded(workload.update(&stale, initialise))
        .await
        .unwrap();
    let stored = server.lock().nodes["a"].clone();
    assert_eq!(
        stored["spec"],
        json!({"providerID": "test://a", "taints": [theirs], "podCIDR": "x"})
    );
    assert_eq!(stored["metadata"]["labels"], json!({"kept": ""}));
    assert_eq!(
        stored["status"]["addresses"],
        json!([{"type": "InternalIP", "address": "192.0.2.1"}])
    );

    let node = workload.node("a").await.unwrap().unwrap();
    unguarded(workload.update(&node, initialise)).await.unwrap();
    assert_eq!(server.lock().writes, 2);
}

#[tokio::test(start_paused = true)]
async fn a_namesake_is_neither_changed_nor_deleted() {
    let (server, workload) = start("namesake");
    server.lock().put("a", &json!({}));
    let old = workload.node("a").await.unwrap().unwrap();
    unguarded(workload.delete(&old)).await.unwrap();
    assert_eq!(workload.node("a").await, Ok(None));
    unguarded(workload.delete(&old)).await.unwrap();

    let namesake = server.lock().put("a", &json!({}));
    unguarded(workload.delete(&old)).await.unwrap();
    let fault = unguarded(workload.update(&old, initialise))
        .await
        .unwrap_err();
    assert_eq!(fault.why().reason, GONE);
    assert_eq!(server.lock().nodes["a"], namesake);
}

#[tokio::test(start_paused = true)]
async fn a_rehearsal_notes_changes_and_makes_none() {
    struct Notes(Mutex<Vec<&'static str>>);
    impl Guard for Notes {
        fn permit<'a>(&'a self, change: &'a Change) -> BoxFuture<'a, Result<bool, Fault>> {
            self.0.lock().push(change.operation);
            Box::pin(async { Ok(false) })
        }
        fn leads(&self) -> bool {
            false
        }
    }
    let (server, workload) = start("rehearsal");
    server.lock().put("a", &json!({}));
    let node = workload.node("a").await.unwrap().unwrap();
    let notes = Arc::new(Notes(Mutex::default()));
    guarded(notes.clone(), workload.update(&node, initialise))
        .await
        .unwrap();
    guarded(notes.clone(), workload.delete(&node))
        .await
        .unwrap();
    assert_eq!(
        *notes.0.lock(),
        ["PatchNodeStatus", "PatchNode", "DeleteNode"]
    );
    assert_eq!(server.lock().writes, 0);
}

#[tokio::test(start_paused = true)]
async fn lists_are_paged_budgeted_and_finite() {
    let (server, workload) = start("list");
    for number in 0..1500 {
        server.lock().put(&format!("n{number}"), &json!({}));
    }
    let started = Instant::now();
    assert_eq!(workload.nodes().await.unwrap().len(), 1500);
    assert_eq!(
        started.elapsed(),
        Duration::from_secs(1),
        "15 pages, 5 at once and then 10 a second"
    );

    server.lock().canned = Some((
        200,
        json!({"metadata": {"continue": "more"}, "items": []}).to_string(),
    ));
    assert!(
        workload
            .nodes()
            .await
            .unwrap_err()
            .why()
            .message
            .contains("size limit")
    );
}

#[tokio::test(start_paused = true)]
async fn trouble_is_transient_and_reads_the_same_each_time() {
    let (server, workload) = start("trouble");
    for code in [200, 401, 403, 404, 429, 500, 503] {
        let mut messages = Vec::new();
        for request_id in 0..2 {
            server.lock().canned = Some((
                code,
                json!({"message": format!("request {request_id}")}).to_string(),
            ));
            let Err(Fault::Transient(why)) = workload.node("a").await else {
                panic!("{code} is not transient")
            };
            messages.push(why.message);
        }
        assert_eq!(messages[0], messages[1]);
    }
    server.lock().canned = Some((200, " ".repeat(wire::OBJECT_LIMIT + 1)));
    assert!(
        workload
            .reachable()
            .await
            .unwrap_err()
            .why()
            .message
            .contains("size limit")
    );
    server.lock().silent = true;
    assert_eq!(
        workload.reachable().await.unwrap_err().why().reason,
        "WorkloadClusterUnreachable"
    );
}

#[tokio::test(start_paused = true)]
async fn a_label_selects_nodes_and_stays_one_term() {
    let (server, workload) = start("label");
    for pool in ["a", "b", "a,c"] {
        let labelled = json!({"metadata": {"labels": {"example.com/pool": pool}}});
        server.lock().put(pool, &labelled);
    }
    let count = async |value| {
        workload
            .nodes_labelled("example.com/pool", value)
            .await
            .unwrap()
            .len()
    };
    assert_eq!((count("a").await, count("a,c").await), (1, 0));
}
