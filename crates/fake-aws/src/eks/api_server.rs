//! A stand-in for a cluster's API server: objects by path, behind TLS and EKS's tokens.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::thread;

use anyhow::Result;
use axum::body::Bytes;
use axum::extract::State;
use axum::{Json, Router};
use base64::prelude::{BASE64_URL_SAFE_NO_PAD, Engine};
use capstan_testbed::pki::Pki;
use capstan_testbed::plane::text;
use capstan_testbed::process::scratch_dir;
use capstan_testbed::proxy::Proxy;
use http::{HeaderMap, Method, StatusCode, Uri};
use parking_lot::Mutex;
use serde_json::{Value, json};
use tokio_util::sync::{CancellationToken, DropGuard};

use super::request::merged;

const CNI: [&str; 4] = [
    ApiServer::AWS_NODE,
    "/api/v1/namespaces/kube-system/serviceaccounts/aws-node",
    "/apis/rbac.authorization.k8s.io/v1/clusterroles/aws-node",
    "/apis/rbac.authorization.k8s.io/v1/clusterrolebindings/aws-node",
];
const TOKEN_SECONDS: i64 = 15 * 60;

/// It stops when it is dropped.
pub struct ApiServer {
    store: Arc<Mutex<Store>>,
    tls: Proxy,
    pki: Pki,
    _running: DropGuard,
}

#[derive(Default)]
struct Store {
    objects: BTreeMap<String, Value>,
    version: u64,
    writes: Vec<String>,
}

impl ApiServer {
    pub const AWS_AUTH: &str = "/api/v1/namespaces/kube-system/configmaps/aws-auth";
    pub const AWS_NODE: &str = "/apis/apps/v1/namespaces/kube-system/daemonsets/aws-node";
    pub const KUBE_PROXY: &str = "/apis/apps/v1/namespaces/kube-system/daemonsets/kube-proxy";

    pub(super) fn start(with_default_addons: bool) -> Result<Self> {
        let (store, stop) = (Arc::<Mutex<Store>>::default(), CancellationToken::new());
        let listener = std::net::TcpListener::bind("127.0.0.1:0")?;
        listener.set_nonblocking(true)?;
        let pki = Pki::open(scratch_dir("eks")?)?;
        let tls = Proxy::tcp(&format!("http://{}", listener.local_addr()?), Some(&pki))?;
        let routes = Router::new()
            .fallback(answer)
            .with_state(Arc::clone(&store));
        let runtime = tokio::runtime::Builder::new_current_thread()
            .enable_all()
            .build()?;
        let serve = stop.clone().run_until_cancelled_owned(async {
            axum::serve(tokio::net::TcpListener::from_std(listener)?, routes).await
        });
        thread::spawn(move || runtime.block_on(serve));
        let server = Self {
            store,
            tls,
            pki,
            _running: stop.drop_guard(),
        };
        if with_default_addons {
            let env = json!([{"name": "WARM_ENI_TARGET", "value": "1"}]);
            let containers =
                json!([{"name": "aws-eks-nodeagent"}, {"name": "aws-node", "env": env}]);
            for path in CNI.into_iter().chain([Self::KUBE_PROXY]) {
                server.put(path, json!({}));
            }
            let pods = json!({"spec": {"template": {"spec": {"containers": containers}}}});
            server.put(Self::AWS_NODE, pods);
        }
        Ok(server)
    }

    pub fn url(&self) -> &str {
        self.tls.url()
    }

    pub fn ca_bundle(&self) -> String {
        self.pki.ca_bundle()
    }

    /// For faults of the network.
    pub fn proxy(&self) -> &Proxy {
        &self.tls
    }

    pub fn get(&self, path: &str) -> Option<Value> {
        self.store.lock().objects.get(path).cloned()
    }

    /// Merges into an object, making it if need be, as the cluster's own users would.
    pub fn put(&self, path: &str, patch: Value) {
        self.store.lock().put(path, patch);
    }

    /// The method and path of each write that was received.
    pub fn writes(&self) -> Vec<String> {
        self.store.lock().writes.clone()
    }

    pub(super) fn uninstall(&self, addon: &str) {
        self.store.lock().objects.retain(|path, _| match addon {
            "vpc-cni" => !CNI.contains(&path.as_str()),
            "kube-proxy" => path != Self::KUBE_PROXY,
            _ => true,
        });
    }
}

impl Store {
    fn put(&mut self, path: &str, patch: Value) -> Value {
        self.version += 1;
        let name = path.rsplit('/').next();
        let new = json!({"metadata": {"name": name, "uid": format!("uid-{}", self.version)}});
        let object = self.objects.entry(path.into()).or_insert(new);
        json_patch::merge(object, &patch);
        object["metadata"]["resourceVersion"] = self.version.to_string().into();
        default_variables(object);
        object.clone()
    }

    fn act(&mut self, method: &str, uri: &Uri, body: Value) -> Result<Value, StatusCode> {
        let path = uri.path();
        if method != "GET" {
            self.writes.push(format!("{method} {path}"));
        }
        let found = self.objects.get(path).cloned().ok_or(StatusCode::NOT_FOUND);
        let agrees = |given: &Value, stored: &Value| match given.is_null() || given == stored {
            true => Ok(()),
            false => Err(StatusCode::CONFLICT),
        };
        match method {
            "GET" if path.ends_with("/eniconfigs") || path.ends_with("/nodes") => {
                Ok(self.list(uri))
            }
            "GET" => found,
            "POST" => {
                let path = format!("{path}/{}", text(&body, "/metadata/name"));
                match self.objects.contains_key(&path) {
                    true => Err(StatusCode::CONFLICT),
                    false => Ok(self.put(&path, body)),
                }
            }
            "PATCH" => {
                let version = |it: &Value| it["metadata"]["resourceVersion"].clone();
                agrees(&version(&body), &version(&found?))?;
                Ok(self.put(path, body))
            }
            "DELETE" => {
                agrees(&body["preconditions"]["uid"], &found?["metadata"]["uid"])?;
                Ok(self.objects.remove(path).unwrap_or_default())
            }
            _ => Err(StatusCode::METHOD_NOT_ALLOWED),
        }
    }

    fn list(&self, uri: &Uri) -> Value {
        let mut query = url::form_urlencoded::parse(uri.query().unwrap_or("").as_bytes());
        let selector = query
            .find(|(key, _)| key == "labelSelector")
            .unwrap_or_default()
            .1;
        let terms = || selector.split(',').filter_map(|it| it.split_once('='));
        let objects = self.objects.iter().filter(|(path, object)| {
            path.rsplit_once('/').is_some_and(|it| it.0 == uri.path())
                && terms().all(|(key, value)| object["metadata"]["labels"][key] == value)
        });
        json!({"metadata": {}, "items": Vec::from_iter(objects.map(|it| it.1))})
    }
}

/// What an API server fills in among a container's variables.
fn default_variables(object: &mut Value) {
    let containers = object.pointer_mut("/spec/template/spec/containers");
    let containers = containers
        .and_then(Value::as_array_mut)
        .into_iter()
        .flatten();
    for variable in containers
        .filter_map(|it| it.get_mut("env")?.as_array_mut())
        .flatten()
    {
        for (source, defaults) in [
            ("/valueFrom/fieldRef", json!({"apiVersion": "v1"})),
            ("/valueFrom/resourceFieldRef", json!({"divisor": "0"})),
        ] {
            if let Some(source) = variable.pointer_mut(source) {
                *source = merged(defaults, source.take());
            }
        }
    }
}

async fn answer(
    State(store): State<Arc<Mutex<Store>>>,
    method: Method,
    uri: Uri,
    headers: HeaderMap,
    body: Bytes,
) -> (StatusCode, Json<Value>) {
    let body = serde_json::from_slice(&body).unwrap_or_default();
    let admitted = admit(&headers).ok_or(StatusCode::UNAUTHORIZED);
    match admitted.and_then(|()| store.lock().act(method.as_str(), &uri, body)) {
        Ok(object) => (StatusCode::OK, Json(object)),
        Err(code) => {
            let reason = code.canonical_reason().unwrap_or("").replace(' ', "");
            let status = json!({
                "apiVersion": "v1", "kind": "Status", "status": "Failure",
                "code": code.as_u16(), "reason": reason, "message": reason,
            });
            (code, Json(status))
        }
    }
}

/// Checks a token's form and age, but not its signature.
fn admit(headers: &HeaderMap) -> Option<()> {
    let token = headers.get("authorization")?.to_str().ok()?;
    let url = BASE64_URL_SAFE_NO_PAD.decode(token.strip_prefix("Bearer k8s-aws-v1.")?);
    let url = url::Url::parse(str::from_utf8(&url.ok()?).ok()?).ok()?;
    let query: BTreeMap<_, _> = url.query_pairs().collect();
    let signed = jiff::civil::DateTime::strptime("%Y%m%dT%H%M%SZ", &**query.get("X-Amz-Date")?);
    let signed = jiff::tz::Offset::UTC.to_timestamp(signed.ok()?).ok()?;
    let is_valid = url.scheme() == "https"
        && url.host_str()?.starts_with("sts.")
        && query.get("Action")? == "GetCallerIdentity"
        && query.get("X-Amz-SignedHeaders")?.contains("x-k8s-aws-id")
        && jiff::Timestamp::now().as_second() - signed.as_second() < TOKEN_SECONDS;
    is_valid.then_some(())
}
