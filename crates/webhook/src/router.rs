//! Reads a review within its limits and runs its hook.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;

use axum::Router;
use axum::body::{Body, HttpBody as _};
use axum::extract::{Request, State};
use axum::http::{Method, StatusCode, header};
use axum::response::{IntoResponse, Response};
use http_body_util::BodyExt as _;
use tokio::sync::{OwnedSemaphorePermit, Semaphore};

use crate::hooks::{CONVERT_PATH, Convert};
use crate::metrics::{self, METRICS};
use crate::{Hooks, Limits, admission, conversion};

const PANICKED: &str = "the webhook failed on this object; the manager's log has the cause";
/// Up to this many bytes, a change of thread would cost as much as the answer.
const SMALL_REVIEW: usize = 32 << 10;

type Failure = (StatusCode, String);

struct Shared {
    hooks: Hooks,
    limits: Limits,
    /// One permit for each byte that may be buffered.
    buffer: Arc<Semaphore>,
}

pub(crate) fn new(hooks: Hooks, limits: Limits) -> Router {
    hooks.paths().for_each(metrics::declare_webhook);
    let buffer = Arc::new(Semaphore::new(
        limits.buffered_bytes.min(Semaphore::MAX_PERMITS),
    ));
    Router::new().fallback(handle).with_state(Arc::new(Shared {
        hooks,
        limits,
        buffer,
    }))
}

async fn handle(State(shared): State<Arc<Shared>>, request: Request) -> Response {
    let path = request.uri().path().to_owned();
    // Only registered paths become metric labels.
    if !shared.hooks.paths().any(|known| known == path) {
        return (StatusCode::NOT_FOUND, "no webhook is served at this path").into_response();
    }
    let mut call = metrics::Call::begin(&path);
    let response = match review(shared, path, request).await {
        Ok(reply) => ([(header::CONTENT_TYPE, "application/json")], reply).into_response(),
        Err(failure) => failure.into_response(),
    };
    call.status = response.status();
    response
}

async fn review(shared: Arc<Shared>, path: String, request: Request) -> Result<Vec<u8>, Failure> {
    if request.method() != Method::POST {
        return Err((
            StatusCode::METHOD_NOT_ALLOWED,
            "send reviews with POST".into(),
        ));
    }
    let limit = match path.as_str() {
        CONVERT_PATH => shared.limits.conversion_bytes,
        _ => shared.limits.admission_bytes,
    };
    let (body, reserved) = read(request.into_body(), limit, &shared.buffer).await?;
    let is_small = body.len() <= SMALL_REVIEW;
    let answer = move || {
        let _reserved = reserved;
        match &shared.hooks.conversion {
            Some(hook) if path == CONVERT_PATH => convert(&shared.hooks, hook, &body),
            _ => admit(&shared.hooks, &path, &body),
        }
    };
    if is_small {
        return answer();
    }
    // A large review must not hold up the threads that renew the lease and answer probes.
    let answered = tokio::task::spawn_blocking(answer).await;
    answered.map_err(internal)?
}

async fn read(
    mut body: Body,
    limit: usize,
    buffer: &Arc<Semaphore>,
) -> Result<(Vec<u8>, OwnedSemaphorePermit), Failure> {
    let too_large = || {
        (
            StatusCode::PAYLOAD_TOO_LARGE,
            format!("the review exceeds {limit} bytes"),
        )
    };
    // Waiting for room could deadlock two half-read reviews.
    let reserve = |bytes: usize| {
        let permit = u32::try_from(bytes)
            .ok()
            .and_then(|n| buffer.clone().try_acquire_many_owned(n).ok());
        permit.ok_or((
            StatusCode::TOO_MANY_REQUESTS,
            "too many large reviews at once".to_owned(),
        ))
    };
    if body.size_hint().lower() > limit as u64 {
        return Err(too_large());
    }
    let (mut bytes, mut reserved) = (Vec::new(), reserve(0)?);
    while let Some(frame) = body.frame().await {
        let Ok(data) = frame.map_err(malformed)?.into_data() else {
            continue;
        };
        if bytes.len() + data.len() > limit {
            return Err(too_large());
        }
        reserved.merge(reserve(data.len())?);
        bytes.extend_from_slice(&data);
    }
    Ok((bytes, reserved))
}

fn admit(hooks: &Hooks, path: &str, body: &[u8]) -> Result<Vec<u8>, Failure> {
    let review = admission::Review::read(body, hooks).map_err(malformed)?;
    let request = &review.request;
    let reply = match catch_unwind(AssertUnwindSafe(|| hooks.admit(path, request))) {
        Ok(Some((verdict, edited))) => review.answer(&verdict, &edited).map_err(internal)?,
        Ok(None) => return Err(internal("the path has no admission hook")),
        Err(_) => {
            METRICS.admission_panics.inc();
            tracing::error!(
                path,
                namespace = request.namespace,
                name = request.name,
                "webhook panicked"
            );
            review.failure(PANICKED)
        }
    };
    serde_json::to_vec(&reply).map_err(internal)
}

fn convert(hooks: &Hooks, hook: &Convert, body: &[u8]) -> Result<Vec<u8>, Failure> {
    let review: conversion::Review = serde_json::from_slice(body).map_err(malformed)?;
    let outcome =
        catch_unwind(AssertUnwindSafe(|| review.convert(hooks, hook))).unwrap_or_else(|_| {
            METRICS.conversion_panics.inc();
            tracing::error!(path = CONVERT_PATH, "webhook panicked");
            Err(PANICKED.to_owned())
        });
    review.answer(outcome).map_err(internal)
}

fn malformed(error: impl std::fmt::Display) -> Failure {
    (
        StatusCode::BAD_REQUEST,
        format!("cannot read the review: {error}"),
    )
}

fn internal(error: impl std::fmt::Display) -> Failure {
    (StatusCode::INTERNAL_SERVER_ERROR, error.to_string())
}
