//! The text of a kubeconfig.

use std::time::Duration;

use capstan_aws::eks::Cluster;
use capstan_reconcile::{Fault, SecretData};
use jiff::Timestamp;
use serde::Serialize;
use serde_json::{Value, json};

use crate::meta;

pub const KEY: &str = capstan_workload::SECRET_KEY;
/// On the Secret: the middle of its token's life.
pub const RENEW_AT: &str = "capstan.dev/renew-at";
/// On the Secret: the range that EKS gave the Services, which nodeadm must be told.
pub(super) const SERVICE_CIDR: &str = "capstan.dev/service-cidr";

/// What a kubeconfig Secret says of its cluster.
#[derive(Clone, Default, Serialize)]
pub struct Endpoint {
    pub url: String,
    /// PEM in base64.
    pub authority: String,
    /// Empty in a Secret of the Go provider's.
    pub service_cidr: String,
}

impl Endpoint {
    pub fn read(secret: &SecretData) -> Option<Self> {
        let file = parse(secret)?;
        let text = |field: &str| Some(file["clusters"][0]["cluster"][field].as_str()?.to_owned());
        let service_cidr = meta::annotation(secret.metadata(), SERVICE_CIDR);
        Some(Self {
            url: text("server")?,
            authority: text("certificate-authority-data")?,
            service_cidr: service_cidr.unwrap_or_default().into(),
        })
    }
}

/// `None` if the token is due for renewal.
pub fn time_left(secret: &SecretData) -> Option<Duration> {
    let due: Timestamp = meta::annotation(secret.metadata(), RENEW_AT)?
        .parse()
        .ok()?;
    Duration::try_from(due.duration_since(Timestamp::now())).ok()
}

pub fn with_token(cluster: &Cluster, token: &str) -> Result<String, Fault> {
    for_provider(cluster, json!({"token": token}))
}

pub(super) fn for_provider(cluster: &Cluster, login: Value) -> Result<String, Fault> {
    render(cluster, "capi-admin", login)
}

pub(super) fn for_users(cluster: &Cluster, token_method: &str) -> Result<String, Fault> {
    let (command, arguments) = program(token_method);
    let exec = json!({
        "apiVersion": "client.authentication.k8s.io/v1beta1",
        "command": command,
        "args": Vec::from_iter(arguments.iter().copied().chain([cluster.name.as_str()])),
    });
    render(cluster, "user", json!({"exec": exec}))
}

/// Whether a kubeconfig for users names this server, and not the other method's program.
pub(super) fn is_current(secret: &SecretData, url: &str, token_method: &str) -> bool {
    let other = match token_method {
        "aws-cli" => "iam-authenticator",
        _ => "aws-cli",
    };
    parse(secret).is_some_and(|file| {
        file["clusters"][0]["cluster"]["server"] == url
            && file["users"][0]["user"]["exec"]["command"] != program(other).0
    })
}

/// With the arguments that come before the cluster's name.
fn program(token_method: &str) -> (&'static str, &'static [&'static str]) {
    match token_method {
        "aws-cli" => ("aws", &["eks", "get-token", "--cluster-name"]),
        _ => ("aws-iam-authenticator", &["token", "-i"]),
    }
}

fn parse(secret: &SecretData) -> Option<Value> {
    serde_saphyr::from_str(str::from_utf8(secret.get(KEY)?).ok()?).ok()
}

fn render(cluster: &Cluster, suffix: &str, login: Value) -> Result<String, Fault> {
    let user = format!("{}-{suffix}", cluster.name);
    let server = json!({
        "server": cluster.endpoint,
        "certificate-authority-data": cluster.certificate_authority,
    });
    document(&cluster.name, server, &user, login)
}

/// A kubeconfig of one cluster and one user.
pub fn document(name: &str, server: Value, user: &str, login: Value) -> Result<String, Fault> {
    let context = format!("{user}@{name}");
    let kubeconfig = json!({
        "apiVersion": "v1",
        "kind": "Config",
        "clusters": [{"name": name, "cluster": server}],
        "users": [{"name": user, "user": login}],
        "contexts": [{"name": context, "context": {"cluster": name, "user": user}}],
        "current-context": context,
    });
    serde_saphyr::to_string(&kubeconfig)
        .map_err(|_| Fault::rejected("InternalError", "the kubeconfig cannot be written as YAML"))
}
