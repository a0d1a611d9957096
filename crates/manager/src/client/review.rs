//! Token and access reviews.

use std::time::Duration;

use capstan_gate::wire::{self, Failure};
use kube::Client;
use serde_json::{Value, json};

const DEADLINE: Duration = Duration::from_secs(10);

/// The user that `token` proves, if any.
pub(crate) async fn user_of(client: &Client, token: &str) -> Result<Option<Value>, Failure> {
    let spec = json!({"token": token});
    let status = post(client, "authentication.k8s.io", "TokenReview", spec).await?;
    Ok((status["authenticated"] == true).then(|| status["user"].clone()))
}

/// `question` is the spec of a SubjectAccessReview.
pub(crate) async fn is_allowed(client: &Client, question: Value) -> Result<bool, Failure> {
    let review = post(
        client,
        "authorization.k8s.io",
        "SubjectAccessReview",
        question,
    );
    Ok(review.await?["allowed"] == true)
}

async fn post(client: &Client, group: &str, kind: &str, spec: Value) -> Result<Value, Failure> {
    let review = json!({"apiVersion": format!("{group}/v1"), "kind": kind, "spec": spec});
    let request = http::Request::post(format!("/apis/{group}/v1/{}s", kind.to_lowercase()))
        .header("content-type", "application/json")
        .body(review.to_string().into_bytes())
        .map_err(|error| Failure::Transport(kube::Error::HttpError(error)))?;
    let reply = wire::send(client, request, wire::OBJECT_LIMIT, DEADLINE).await?;
    let reply: Value = serde_json::from_slice(&reply).map_err(|_| Failure::Malformed)?;
    Ok(reply["status"].clone())
}
