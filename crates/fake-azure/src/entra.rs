//! Microsoft Entra ID's client credentials flow, and a machine's identity endpoint.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::{Duration, Instant};

use aws_lc_rs::digest;
use aws_lc_rs::signature::{RSA_PSS_2048_8192_SHA256, UnparsedPublicKey};
use axum::extract::{Path, Query, State};
use axum::http::{HeaderMap, StatusCode};
use axum::routing::{get, post};
use axum::{Form, Json, Router};
use base64::prelude::{BASE64_URL_SAFE_NO_PAD, Engine};
use serde_json::{Value, json};

use crate::Shared;

pub const MANAGED_PATH: &str = "/managed-identity/token";
pub const MANAGED_HEADER: &str = "made-up";
/// The application behind every AKS API server.
const AKS: &str = "6dae42f8-4368-4678-94ff-3960e28e3630";
/// Resource Manager in each cloud.
const MANAGEMENT: [&str; 3] = [
    "https://management.core.windows.net",
    "https://management.core.usgovcloudapi.net",
    "https://management.core.chinacloudapi.cn",
];
const JWT_BEARER: &str = "urn:ietf:params:oauth:client-assertion-type:jwt-bearer";

/// A registered client.
#[derive(Clone, Debug)]
pub struct Application {
    pub tenant: String,
    pub proof: Proof,
    /// How long its tokens last.
    pub lifetime: Duration,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Proof {
    Secret(String),
    /// Both in DER; the key as PKCS#1.
    Certificate {
        certificate: Vec<u8>,
        public_key: Vec<u8>,
    },
    /// The service account token that it trusts.
    Federated(String),
    Managed,
}

#[derive(Default)]
pub struct Entra {
    applications: HashMap<String, Application>,
    requests: HashMap<String, usize>,
    issued: HashMap<String, Issued>,
}

struct Issued {
    client: String,
    resource: String,
    expiry: Instant,
}

type Fields = HashMap<String, String>;
type Reply = Result<Json<Value>, (StatusCode, Json<Value>)>;

impl Entra {
    pub fn register(&mut self, client: &str, application: Application) {
        self.applications.insert(client.into(), application);
    }

    /// How often a token was asked for in this client's name.
    pub fn requests(&self, client: &str) -> usize {
        self.requests.get(client).copied().unwrap_or_default()
    }

    /// Whether the token was issued here for AKS and has not expired.
    pub fn accepts(&self, token: &str) -> bool {
        self.valid(token).is_some_and(|it| it.resource == AKS)
    }

    /// What each of this client's tokens was issued for.
    pub fn resources(&self, client: &str) -> Vec<String> {
        let own = self.issued.values().filter(|it| it.client == client);
        own.map(|it| it.resource.clone()).collect()
    }

    /// The client that a valid token for Resource Manager was issued to.
    pub(crate) fn manages_with(&self, token: &str) -> Option<String> {
        let issued = self.valid(token).filter(|it| it.resource != AKS)?;
        Some(issued.client.clone())
    }

    fn valid(&self, token: &str) -> Option<&Issued> {
        let issued = self.issued.get(token);
        issued.filter(|it| it.expiry > Instant::now())
    }

    fn application(&mut self, client: &str) -> Option<Application> {
        *self.requests.entry(client.into()).or_default() += 1;
        self.applications.get(client).cloned()
    }

    fn issue(&mut self, client: &str, resource: &str, application: &Application) -> String {
        let token = format!("entra-{}", uuid::Uuid::new_v4());
        let issued = Issued {
            client: client.into(),
            resource: resource.into(),
            expiry: Instant::now() + application.lifetime,
        };
        self.issued.insert(token.clone(), issued);
        token
    }
}

pub fn routes(shared: Arc<Shared>) -> Router {
    Router::new()
        .route("/{tenant}/oauth2/v2.0/token", post(token))
        .route(MANAGED_PATH, get(managed_token))
        .with_state(shared)
}

fn is_known(resource: &str) -> bool {
    resource == AKS || MANAGEMENT.contains(&resource)
}

fn refuse(status: StatusCode, error: &str, code: u32) -> Reply {
    let description = format!("AADSTS{code}: refused. Trace ID: {}", uuid::Uuid::new_v4());
    let body = json!({"error": error, "error_codes": [code], "error_description": description});
    Err((status, Json(body)))
}

async fn token(
    State(shared): State<Arc<Shared>>,
    Path(tenant): Path<String>,
    Form(form): Form<Fields>,
) -> Reply {
    let field = |name: &str| form.get(name).map_or("", String::as_str);
    let mut entra = shared.entra.lock();
    let Some(application) = entra
        .application(field("client_id"))
        .filter(|it| it.tenant == tenant)
    else {
        return refuse(StatusCode::BAD_REQUEST, "unauthorized_client", 700_016);
    };
    if field("grant_type") != "client_credentials" {
        return refuse(StatusCode::BAD_REQUEST, "unsupported_grant_type", 70_003);
    }
    let assertion =
        Some(field("client_assertion")).filter(|_| field("client_assertion_type") == JWT_BEARER);
    let (is_proven, code) = match &application.proof {
        Proof::Secret(secret) => (field("client_secret") == secret, 7_000_215),
        Proof::Federated(trusted) => (assertion == Some(trusted), 700_213),
        Proof::Certificate {
            certificate,
            public_key,
        } => {
            let audience = format!("{}/{tenant}/oauth2/v2.0/token", shared.url);
            let claims = assertion
                .and_then(|it| verified(it, certificate, public_key))
                .unwrap_or_default();
            let is_for_us = claims["aud"] == audience
                && claims["iss"] == field("client_id")
                && claims["sub"] == claims["iss"];
            (
                is_for_us && claims["exp"].as_i64() > Some(jiff::Timestamp::now().as_second()),
                700_027,
            )
        }
        Proof::Managed => (false, 7_000_232),
    };
    if !is_proven {
        return refuse(StatusCode::UNAUTHORIZED, "invalid_client", code);
    }
    let resource = field("scope").strip_suffix("/.default");
    let Some(resource) = resource.filter(|it| is_known(it)) else {
        return refuse(StatusCode::BAD_REQUEST, "invalid_scope", 70_011);
    };
    let token = entra.issue(field("client_id"), resource, &application);
    let seconds = application.lifetime.as_secs();
    Ok(Json(
        json!({"token_type": "Bearer", "expires_in": seconds, "access_token": token}),
    ))
}

/// The claims of a token that was signed with this certificate.
fn verified(token: &str, certificate: &[u8], public_key: &[u8]) -> Option<Value> {
    let decode = |part: &str| BASE64_URL_SAFE_NO_PAD.decode(part).ok();
    let (signed, signature) = token.rsplit_once('.')?;
    let key = UnparsedPublicKey::new(&RSA_PSS_2048_8192_SHA256, public_key);
    key.verify(signed.as_bytes(), &decode(signature)?).ok()?;
    let (header, claims) = signed.split_once('.')?;
    let header: Value = serde_json::from_slice(&decode(header)?).ok()?;
    let thumbprint = BASE64_URL_SAFE_NO_PAD.encode(digest::digest(&digest::SHA256, certificate));
    let claims = serde_json::from_slice(&decode(claims)?).ok();
    claims.filter(|_| header["alg"] == "PS256" && header["x5t#S256"] == thumbprint)
}

/// In App Service's form, the one whose address the SDK lets a test choose.
async fn managed_token(
    State(shared): State<Arc<Shared>>,
    headers: HeaderMap,
    Query(query): Query<Fields>,
) -> Reply {
    let field = |name: &str| query.get(name).map_or("", String::as_str);
    let mut entra = shared.entra.lock();
    let is_local = headers
        .get("x-identity-header")
        .is_some_and(|it| it == MANAGED_HEADER);
    let application = entra.application(field("client_id"));
    let Some(application) = application
        .filter(|it| it.proof == Proof::Managed && is_local && is_known(field("resource")))
    else {
        return Err((
            StatusCode::BAD_REQUEST,
            Json(json!({"error": "invalid_request"})),
        ));
    };
    let expiry = jiff::Timestamp::now() + application.lifetime;
    Ok(Json(json!({
        "token_type": "Bearer",
        "resource": field("resource"),
        "expires_on": expiry.as_second().to_string(),
        "access_token": entra.issue(field("client_id"), field("resource"), &application),
    })))
}
