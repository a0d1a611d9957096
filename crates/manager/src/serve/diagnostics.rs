//! `/metrics`, and the log level of a running process.

use std::sync::Arc;

use axum::Router;
use axum::extract::{DefaultBodyLimit, Request, State};
use axum::http::{StatusCode, header};
use axum::middleware::{Next, from_fn_with_state};
use axum::response::{IntoResponse, Response};
use axum::routing::{get, put};
use kube::Client;

use super::access::{Access, Decision};

const LONGEST_LEVEL: usize = 64;

pub(super) fn open() -> Router {
    let media = [(header::CONTENT_TYPE, capstan_telemetry::CONTENT_TYPE)];
    let metrics = move || std::future::ready((media.clone(), capstan_telemetry::encode()));
    Router::new().route("/metrics", get(metrics))
}

/// Only for callers whom the management cluster's RBAC allows the path.
pub(super) fn guarded(client: Client) -> Router {
    open()
        .route("/debug/flags/v", put(set_verbosity))
        .layer(DefaultBodyLimit::max(LONGEST_LEVEL))
        .route_layer(from_fn_with_state(Arc::new(Access::new(client)), guard))
}

async fn set_verbosity(level: String) -> (StatusCode, String) {
    let Ok(level) = level.trim().parse() else {
        return (StatusCode::BAD_REQUEST, "send a number such as 4\n".into());
    };
    capstan_telemetry::set_verbosity(level);
    tracing::info!(level, "Changed the log level");
    (StatusCode::OK, format!("the log level is now {level}\n"))
}

async fn guard(State(access): State<Arc<Access>>, request: Request, next: Next) -> Response {
    let credentials = request.headers().get(header::AUTHORIZATION);
    let token = credentials
        .and_then(|value| value.to_str().ok()?.trim().split_once(' '))
        .filter(|(scheme, _)| scheme.eq_ignore_ascii_case("bearer"))
        .map(|(_, token)| token.trim().to_owned());
    let verb = request.method().as_str().to_lowercase();
    let path = request.uri().path().to_owned();
    let decision = match token {
        Some(token) => access.decide(&token, &verb, &path).await,
        None => Ok(Decision::Unknown),
    };
    match decision {
        Ok(Decision::Allowed) => next.run(request).await,
        Ok(Decision::Unknown) => {
            let challenge = [(header::WWW_AUTHENTICATE, "Bearer")];
            let cure = "send a bearer token that the management cluster accepts\n";
            (StatusCode::UNAUTHORIZED, challenge, cure).into_response()
        }
        Ok(Decision::Denied(user)) => {
            let cure = format!("grant {user} the verb {verb} on the non-resource URL {path}\n");
            (StatusCode::FORBIDDEN, cure).into_response()
        }
        Err(failure) => {
            tracing::debug!("Cannot review a request for {path}: {failure}");
            let why = match failure.code() {
                Some(403) => "grant the manager create on tokenreviews and subjectaccessreviews\n",
                _ => "the management cluster cannot review the token now\n",
            };
            (StatusCode::SERVICE_UNAVAILABLE, why).into_response()
        }
    }
}
