//! One bounded request for a token, and what its failure means.

use std::error::Error as _;
use std::time::Duration;

use azure_core::error::ErrorKind;
use azure_core::http::headers::Headers;
use azure_core::http::{AsyncRawResponse, HttpClient, Method, Request};
use bytes::Bytes;
use capstan_reconcile::Fault;
use parking_lot::Mutex;
use serde_json::Value;

const REPLY_LIMIT: usize = 1 << 20;
const DETAIL_CHARS: usize = 300;
const DEFAULT_PAUSE: Duration = Duration::from_secs(30);

/// `local` is for the machine's own identity endpoint, which no proxy can reach.
pub fn client(local: bool) -> Result<reqwest::Client, Fault> {
    let builder = reqwest::Client::builder().redirect(reqwest::redirect::Policy::none());
    let built = if local { builder.no_proxy() } else { builder }.build();
    built.map_err(|error| Fault::transient("InternalError", "no HTTP client").with_detail(error))
}

/// Keeps the outcome for itself, since the SDK's errors lose the headers.
#[derive(Debug)]
pub struct Exchange {
    http: reqwest::Client,
    failure: Mutex<Option<Failure>>,
}

#[derive(Debug)]
enum Failure {
    Unreachable(String),
    Refused {
        status: u16,
        pause: Option<Duration>,
        body: Value,
    },
}

impl Exchange {
    pub fn new(http: reqwest::Client) -> Self {
        Self {
            http,
            failure: Mutex::default(),
        }
    }

    async fn send(&self, request: &Request) -> Result<Vec<u8>, Failure> {
        let unreachable = |error: reqwest::Error| {
            let causes = std::iter::successors(error.source(), |cause| (*cause).source());
            Failure::Unreachable(causes.last().map(ToString::to_string).unwrap_or_default())
        };
        let mut sending = match request.method() {
            Method::Post => self
                .http
                .post(request.url().clone())
                .body(Bytes::from(request.body())),
            _ => self.http.get(request.url().clone()),
        };
        for (name, value) in request.headers().iter() {
            sending = sending.header(name.as_str(), value.as_str());
        }
        let mut reply = sending.send().await.map_err(unreachable)?;
        let mut body = Vec::new();
        while let Some(chunk) = reply.chunk().await.map_err(unreachable)? {
            if body.len() + chunk.len() > REPLY_LIMIT {
                return Err(Failure::Unreachable("the reply is over 1 MiB".into()));
            }
            body.extend(chunk);
        }
        if reply.status().is_success() {
            return Ok(body);
        }
        let seconds = reply.headers().get("retry-after");
        Err(Failure::Refused {
            status: reply.status().as_u16(),
            pause: seconds.and_then(|it| {
                it.to_str()
                    .ok()?
                    .trim()
                    .parse()
                    .ok()
                    .map(Duration::from_secs)
            }),
            body: serde_json::from_slice(&body).unwrap_or_default(),
        })
    }

    /// Classifies the failure of a request for the identity `client`.
    pub fn fault(&self, client: &str) -> Fault {
        let failing =
            |what: &str| Fault::transient("TokenRequestFailed", format!("Entra ID {what}"));
        match self.failure.lock().take() {
            None => failing("sent a reply that holds no token"),
            Some(Failure::Unreachable(cause)) => failing("cannot be reached").with_detail(cause),
            Some(Failure::Refused {
                status: 429, pause, ..
            }) => Fault::Throttled(pause.unwrap_or(DEFAULT_PAUSE)),
            Some(Failure::Refused { status, body, .. }) => {
                let code = body["error_codes"][0]
                    .as_u64()
                    .map(|code| format!("AADSTS{code}"));
                let code = code.unwrap_or_else(|| format!("HTTP {status}"));
                let said = body["error_description"].as_str().unwrap_or_default();
                let fault = match status {
                    400 | 401 | 403 if body["error"] != "temporarily_unavailable" => Fault::denied(
                        "CredentialsRefused",
                        format!(
                            "Entra ID refuses client {client} ({code}); correct ASO's credential Secret"
                        ),
                    ),
                    _ => failing(&format!("reports an error ({code})")),
                };
                fault.with_detail(said.chars().take(DETAIL_CHARS).collect::<String>())
            }
        }
    }
}

#[async_trait::async_trait]
impl HttpClient for Exchange {
    async fn execute_request(&self, request: &Request) -> azure_core::Result<AsyncRawResponse> {
        match self.send(request).await {
            Ok(body) => Ok(AsyncRawResponse::from_bytes(
                200.into(),
                Headers::new(),
                body,
            )),
            Err(failure) => {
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
