//! One request for a token, and what its failure means.

use azure_core::error::ErrorKind;
use azure_core::http::headers::Headers;
use azure_core::http::{AsyncRawResponse, HttpClient, Request};
use capstan_door::Fault;
use parking_lot::Mutex;

use crate::faults::{DEFAULT_PAUSE, excerpt};
use crate::reason;
use crate::wire::{Reply, Wire};

/// Keeps the outcome for itself, since the SDK's errors lose the headers.
#[derive(Debug)]
pub struct Exchange {
    wire: Wire,
    failure: Mutex<Option<Result<Reply, String>>>,
}

impl Exchange {
    pub fn new(wire: Wire) -> Self {
        Self {
            wire,
            failure: Mutex::default(),
        }
    }

    /// Classifies the failure of a request for the identity `client`.
    pub fn fault(&self, client: &str, cure: &str) -> Fault {
        let failing =
            |what: &str| Fault::transient("TokenRequestFailed", format!("Entra ID {what}"));
        let reply = match self.failure.lock().take() {
            None => return failing("sent a reply that holds no token"),
            Some(Err(cause)) => return failing("cannot be reached").with_detail(cause),
            Some(Ok(reply)) => reply,
        };
        let body = reply.json();
        let code = match body["error_codes"][0].as_u64() {
            Some(code) => format!("AADSTS{code}"),
            None => format!("HTTP {}", reply.status),
        };
        let fault = match reply.status {
            429 => Fault::Throttled(reply.retry_after().unwrap_or(DEFAULT_PAUSE)),
            400 | 401 | 403 if body["error"] != "temporarily_unavailable" => Fault::denied(
                reason::CREDENTIALS_REFUSED,
                format!("Entra ID refuses client {client} ({code}); {cure}"),
            ),
            _ => failing(&format!("reports an error ({code})")),
        };
        fault.with_detail(excerpt(&body["error_description"]))
    }
}

#[async_trait::async_trait]
impl HttpClient for Exchange {
    async fn execute_request(&self, request: &Request) -> azure_core::Result<AsyncRawResponse> {
        match self.wire.send(request).await {
            Ok(reply) if reply.is_success() => Ok(AsyncRawResponse::from_bytes(
                200.into(),
                Headers::new(),
                reply.body,
            )),
            failure => {
                *self.failure.lock() = Some(failure);
                // Of a kind that the SDK never retries: the driver schedules attempts.
                Err(azure_core::Error::with_message(
                    ErrorKind::Credential,
                    "the request failed",
                ))
            }
        }
    }
}
