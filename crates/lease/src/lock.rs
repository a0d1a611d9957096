//! kube-leader-election, behind a client layer that makes it safe.
//!
//! Bare, it patches with no resourceVersion, believes the holder's wall clock, and fails on a Lease
//! with a field missing. The layer answers its read with the Lease that we have already judged,
//! and makes its write conditional on that same version.

use std::sync::Arc;
use std::time::Duration;

use http::{Method, Request, Response, StatusCode};
use k8s_openapi::api::coordination::v1::Lease;
use k8s_openapi::apimachinery::pkg::apis::meta::v1::MicroTime;
use kube::client::Body;
use kube::{Api, Client};
use kube_leader_election::{Error, LeaseLock, LeaseLockParams, LeaseLockResult};
use serde_json::json;
use tower::BoxError;

use crate::Settings;

/// Why a request for the Lease failed.
#[derive(Debug, thiserror::Error)]
pub(crate) enum Failure {
    #[error("the Lease changed after it was read")]
    Conflict,
    #[error("{0}")]
    NotFound(String),
    #[error("{0}")]
    Forbidden(String),
    #[error("{0}")]
    Other(String),
}

impl From<kube::Error> for Failure {
    fn from(error: kube::Error) -> Self {
        match error {
            kube::Error::Api(status) => match status.code {
                409 => Self::Conflict,
                404 => Self::NotFound(status.message),
                403 => Self::Forbidden(status.message),
                code => Self::Other(format!("{code}: {}", status.message)),
            },
            other => Self::Other(other.to_string()),
        }
    }
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        match error {
            Error::CreateLease(error)
            | Error::AcquireLease(error)
            | Error::RenewLease(error)
            | Error::ReleaseLease(error) => error.into(),
            other => Self::Other(other.to_string()),
        }
    }
}

/// The three requests of an election, each with a deadline.
pub(crate) struct Lock {
    pub client: Client,
    pub settings: Arc<Settings>,
}

impl Lock {
    pub async fn read(&self) -> Result<Option<Lease>, Failure> {
        let leases = Api::namespaced(self.client.clone(), &self.settings.namespace);
        within(
            self.settings.request_deadline(),
            leases.get_opt(&self.settings.name),
        )
        .await
    }

    /// Creates, takes or renews the Lease, provided that it is still as in `read`.
    pub async fn claim(&self, read: Option<Lease>) -> Result<Lease, Failure> {
        let lock = self.conditional_on(read);
        match within(
            self.settings.request_deadline(),
            lock.try_acquire_or_renew(),
        )
        .await?
        {
            LeaseLockResult::Acquired(lease) => Ok(lease),
            LeaseLockResult::NotAcquired(_) => Err(Failure::Conflict),
        }
    }

    /// Empties the holder, provided that the Lease is still as in `read`.
    pub async fn vacate(&self, read: Lease) -> Result<(), Failure> {
        within(
            self.settings.request_deadline(),
            self.conditional_on(Some(read)).step_down(),
        )
        .await
    }

    fn conditional_on(&self, read: Option<Lease>) -> LeaseLock {
        let Settings {
            name,
            namespace,
            identity,
            ..
        } = &*self.settings;
        let (client, read) = (self.client.clone(), read.map(claimable));
        let layer = tower::service_fn(move |request| relay(client.clone(), read.clone(), request));
        let params = LeaseLockParams {
            lease_name: name.clone(),
            holder_id: identity.clone(),
            lease_ttl: self.settings.advertised_duration(),
        };
        LeaseLock::new(Client::new(layer, namespace), namespace, params)
    }
}

/// The Lease as the library must see it in order to write: complete, and long expired.
fn claimable(mut lease: Lease) -> Lease {
    let spec = lease.spec.get_or_insert_default();
    spec.holder_identity.get_or_insert_default();
    // The library adds one.
    spec.lease_transitions = Some(spec.lease_transitions.unwrap_or(0).min(i32::MAX - 1));
    spec.renew_time = Some(MicroTime(jiff::Timestamp::UNIX_EPOCH));
    spec.lease_duration_seconds = Some(0);
    lease
}

async fn relay(
    client: Client,
    read: Option<Lease>,
    request: Request<Body>,
) -> Result<Response<Body>, BoxError> {
    let (head, body) = request.into_parts();
    let body = match (&head.method, read) {
        (&Method::GET, Some(lease)) => {
            return Ok(Response::new(serde_json::to_vec(&lease)?.into()));
        }
        (&Method::GET, None) => {
            let status = json!({"status": "Failure", "reason": "NotFound", "code": 404});
            let body = serde_json::to_vec(&status)?.into();
            return Ok(Response::builder()
                .status(StatusCode::NOT_FOUND)
                .body(body)?);
        }
        (&Method::PATCH, Some(lease)) => {
            let mut patch: Lease = serde_json::from_slice(&body.collect_bytes().await?)?;
            let version = lease
                .metadata
                .resource_version
                .ok_or("the Lease has no resourceVersion")?;
            patch.metadata.resource_version = Some(version);
            serde_json::to_vec(&patch)?.into()
        }
        // A create is conditional by nature.
        (&Method::POST, None) => body,
        (method, _) => {
            return Err(format!("{method} on the Lease cannot be made conditional").into());
        }
    };
    Ok(client.send(Request::from_parts(head, body)).await?)
}

async fn within<T, E: Into<Failure>>(
    deadline: Duration,
    request: impl Future<Output = Result<T, E>>,
) -> Result<T, Failure> {
    match tokio::time::timeout(deadline, request).await {
        Ok(outcome) => outcome.map_err(Into::into),
        Err(_) => Err(Failure::Other(format!("no answer within {deadline:?}"))),
    }
}
