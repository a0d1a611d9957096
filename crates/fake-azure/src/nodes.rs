//! The API servers of the workload clusters: one real server, behind a front that checks the
//! cluster's credentials and shows only its Nodes.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;
use std::time::Duration;

use axum::Router;
use axum::body::{Body, Bytes};
use axum::extract::State;
use axum::http::{HeaderMap, Method, StatusCode, Uri, header};
use axum::response::{IntoResponse, Response};
use axum::routing::any;
use capstan_testbed::plane::healthy_node_conditions;
use serde_json::{Value, json};

use crate::arm::{self, Arm, CLUSTER, POOL};
use crate::{Shared, Subscription};

const NODES: &str = "/api/v1/nodes";
const CLUSTER_LABEL: &str = "kubernetes.azure.com/cluster";
const TICK: Duration = Duration::from_millis(100);

pub fn routes(shared: Arc<Shared>, client: kube::Client) -> Router {
    let routes = [
        "/clusters/{id}",
        "/clusters/{id}/",
        "/clusters/{id}/{*rest}",
    ];
    let router = routes
        .iter()
        .fold(Router::new(), |router, path| router.route(path, any(front)));
    router.with_state((shared, client))
}

fn local_token(cluster: &str) -> String {
    format!("local-{}", arm::short(&format!("token of {cluster}")))
}

pub fn kubeconfig(shared: &Shared, cluster: &str, needs_login: bool) -> String {
    let user = match needs_login {
        true => "exec: {apiVersion: client.authentication.k8s.io/v1beta1, command: kubelogin, args: [get-token]}".into(),
        false => format!("token: {}", local_token(cluster)),
    };
    format!(
        "apiVersion: v1\nkind: Config\ncurrent-context: aks\n\
         clusters:\n- name: aks\n  cluster:\n    server: {}/clusters/{}\n    certificate-authority-data: {}\n\
         contexts:\n- name: aks\n  context: {{cluster: aks, user: aks}}\n\
         users:\n- name: aks\n  user:\n    {user}\n",
        shared.url,
        arm::short(cluster),
        shared.pki.ca_bundle(),
    )
}

/// The id of an AKS cluster or a subscription, and whether its own token opens it.
fn cluster(shared: &Shared, short: &str) -> Option<(String, bool)> {
    let subscriptions: Vec<_> = shared.subscriptions.lock().keys().cloned().collect();
    let arm = shared.arm.lock();
    let managed = arm.all().filter(|it| it.kind == CLUSTER);
    let managed = managed.map(|it| (it.id.clone(), it.properties["disableLocalAccounts"] != true));
    let mut all = managed.chain(subscriptions.into_iter().map(|id| (id, true)));
    all.find(|(id, _)| arm::short(id) == short)
}

async fn front(
    State((shared, client)): State<(Arc<Shared>, kube::Client)>,
    method: Method,
    uri: Uri,
    headers: HeaderMap,
    body: Bytes,
) -> Result<Response, StatusCode> {
    let rest = uri.path().trim_start_matches("/clusters/");
    let (short, path) = rest.split_at(rest.find('/').unwrap_or(rest.len()));
    let (cluster, has_local_accounts) = cluster(&shared, short).ok_or(StatusCode::BAD_GATEWAY)?;
    let token = headers
        .get(header::AUTHORIZATION)
        .and_then(|it| it.to_str().ok()?.strip_prefix("Bearer "));
    let token = token.ok_or(StatusCode::UNAUTHORIZED)?;
    let is_local = token == local_token(&cluster) && has_local_accounts;
    if !is_local && !shared.entra.lock().accepts(token) {
        return Err(StatusCode::UNAUTHORIZED);
    }
    // Discovery and Nodes are all that the cluster has.
    let is_discovery = method == Method::GET
        && path.matches('/').count() <= if path.starts_with("/apis") { 3 } else { 2 };
    if !is_discovery && !path.starts_with(NODES) {
        return Err(StatusCode::NOT_FOUND);
    }
    let mut query: BTreeMap<String, String> =
        url::form_urlencoded::parse(uri.query().unwrap_or("").as_bytes())
            .into_owned()
            .collect();
    if path == NODES {
        let selector = query.entry("labelSelector".into()).or_default();
        *selector = format!("{CLUSTER_LABEL}=MC_{short},{selector}")
            .trim_end_matches(',')
            .into();
    }
    let query = url::form_urlencoded::Serializer::new(String::new())
        .extend_pairs(query)
        .finish();
    let path = if path.is_empty() { "/" } else { path };
    let mut request = http::Request::builder()
        .method(method)
        .uri(format!("{path}?{query}"));
    for name in [header::ACCEPT, header::CONTENT_TYPE] {
        if let Some(value) = headers.get(&name) {
            request = request.header(name, value);
        }
    }
    let request = request
        .body(body.to_vec().into())
        .map_err(|_| StatusCode::BAD_REQUEST)?;
    let reply = client
        .send(request)
        .await
        .map_err(|_| StatusCode::BAD_GATEWAY)?;
    Ok(reply.map(Body::new).into_response())
}

/// Keeps a Node for each machine.
pub async fn keep(shared: Arc<Shared>, client: kube::Client) {
    let mut made = BTreeSet::new();
    loop {
        tokio::time::sleep(TICK).await;
        let mut wanted = of_pools(&shared.arm.lock());
        let subscriptions = shared.subscriptions.lock().clone();
        wanted.extend(subscriptions.values().flat_map(of_machines));
        let gone: Vec<String> = made
            .iter()
            .filter(|name| !wanted.contains_key(*name))
            .cloned()
            .collect();
        let is_done = |reply: kube::Result<Value>, code| match reply {
            Err(kube::Error::Api(status)) => status.code == code,
            reply => reply.is_ok(),
        };
        for name in gone {
            if is_done(
                send(&client, Method::DELETE, &format!("{NODES}/{name}"), None).await,
                404,
            ) {
                made.remove(&name);
            }
        }
        for (name, node) in &wanted {
            if !made.contains(name)
                && is_done(
                    send(&client, Method::POST, NODES, Some(node.clone())).await,
                    409,
                )
            {
                made.insert(name.clone());
            }
        }
    }
}

fn node(name: &str, labels: &Value, provider_id: &str, version: &str) -> Value {
    json!({
        "metadata": {"name": name, "labels": labels},
        "spec": {"providerID": provider_id},
        "status": {
            "conditions": healthy_node_conditions(),
            "nodeInfo": {"kubeletVersion": version},
        },
    })
}

fn of_machines(subscription: &Subscription) -> impl Iterator<Item = (String, Value)> {
    let labels = json!({CLUSTER_LABEL: format!("MC_{}", arm::short(subscription.id()))});
    let nodes = subscription.nodes().into_iter();
    nodes.map(move |(id, (name, version))| (name.clone(), node(&name, &labels, &id, &version)))
}

/// An upgrade replaces a pool's Nodes.
fn of_pools(arm: &Arm) -> BTreeMap<String, Value> {
    let mut nodes = BTreeMap::new();
    for pool in arm.all().filter(|it| it.kind == POOL) {
        let version = pool.properties["orchestratorVersion"]
            .as_str()
            .unwrap_or_default();
        let group = format!("MC_{}", arm::short(arm::parent_of(&pool.id)));
        let set = format!(
            "aks-{}-{}-vmss",
            pool.name(),
            arm::short(&format!("{} {version}", pool.id))
        );
        let subscription = pool.id.split('/').nth(2).unwrap_or_default();
        for index in 0..pool.properties["count"].as_u64().unwrap_or_default() {
            let name = format!("{set}{index:06}");
            let id = format!(
                "azure:///subscriptions/{subscription}/resourceGroups/{}/providers/Microsoft.Compute\
                 /virtualMachineScaleSets/{set}/virtualMachines/{index}",
                group.to_lowercase()
            );
            let labels =
                json!({CLUSTER_LABEL: group, "kubernetes.azure.com/agentpool": pool.name()});
            let node = node(&name, &labels, &id, &format!("v{version}"));
            nodes.insert(name, node);
        }
    }
    nodes
}

pub async fn send(
    client: &kube::Client,
    method: Method,
    path: &str,
    body: Option<Value>,
) -> kube::Result<Value> {
    let content_type = match method {
        Method::PATCH => "application/merge-patch+json",
        _ => "application/json",
    };
    let request = http::Request::builder()
        .method(method)
        .uri(format!("{path}?fieldManager=aso-controller"))
        .header(header::CONTENT_TYPE, content_type)
        .body(
            body.map(|it| it.to_string().into_bytes())
                .unwrap_or_default(),
        );
    client
        .request(request.map_err(kube::Error::HttpError)?)
        .await
}
