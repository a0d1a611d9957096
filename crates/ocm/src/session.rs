//! The access token of one set of credentials: fetched once for all callers, and renewed early.

use std::sync::Arc;
use std::time::Duration;

use capstan_door::{Door, Fault};
use reqwest::Method;
use serde::Deserialize;
use tokio::sync::Mutex;
use tokio::time::Instant;

use crate::credentials::{Credentials, Key};
use crate::faults::{bad_reply, steady};
use crate::transport::{self, Reply};

const LOGIN: &str = "Login";
const ASSUMED_LIFETIME: u64 = 300;
const LONGEST_LIFETIME: u64 = 86_400;

/// Long enough for callers that arrive together to share one failure. Back-off is the caller's.
const FAILURE_SHARED_FOR: Duration = Duration::from_millis(500);

pub struct Session {
    credentials: Credentials,
    door: Door,
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    token: Option<(Arc<str>, Instant)>,
    failure: Option<(Fault, Instant)>,
}

#[derive(Deserialize)]
struct Grant {
    access_token: String,
    expires_in: Option<u64>,
}

#[derive(Deserialize)]
struct Refusal {
    error: String,
    #[serde(default)]
    error_description: String,
}

impl Session {
    pub fn new(credentials: Credentials, door: Door) -> Self {
        Self {
            credentials,
            door,
            state: Mutex::default(),
        }
    }

    pub async fn token(&self) -> Result<Arc<str>, Fault> {
        // Taken before the wait, so that those who queued behind a login share its outcome.
        let now = Instant::now();
        let mut state = self.state.lock().await;
        if let Some((token, _)) = state.token.as_ref().filter(|(_, until)| now < *until) {
            return Ok(Arc::clone(token));
        }
        if let Some((fault, _)) = state.failure.as_ref().filter(|(_, until)| now < *until) {
            return Err(fault.clone());
        }
        match self.log_in().await {
            Ok(grant) => {
                let token = Arc::<str>::from(grant.access_token);
                let seconds = grant.expires_in.unwrap_or(ASSUMED_LIFETIME);
                let lifetime = Duration::from_secs(seconds.clamp(1, LONGEST_LIFETIME));
                state.token = Some((Arc::clone(&token), now + lifetime * 4 / 5));
                Ok(token)
            }
            Err(fault) => {
                state.failure = Some((fault.clone(), Instant::now() + FAILURE_SHARED_FOR));
                Err(fault)
            }
        }
    }

    /// Drops a token that OCM refused, and says whether another can be had.
    pub async fn discard(&self, refused: &Arc<str>) -> bool {
        let mut state = self.state.lock().await;
        state.token.take_if(|(token, _)| token == refused);
        !matches!(self.credentials.key, Key::Access { .. })
    }

    async fn log_in(&self) -> Result<Grant, Fault> {
        let request = transport::request(Method::POST, self.credentials.token_url.clone())?;
        let request = match &self.credentials.key {
            Key::Access { token } => {
                return Ok(Grant {
                    access_token: token.clone(),
                    expires_in: None,
                });
            }
            Key::Client { id, secret } => request.basic_auth(id, Some(secret)).form(&[
                ("grant_type", "client_credentials"),
                ("client_id", id),
                ("scope", "openid"),
            ]),
            Key::Offline { client, token } => request.form(&[
                ("grant_type", "refresh_token"),
                ("client_id", client),
                ("refresh_token", token),
            ]),
        };
        let call = async { self.granted(&transport::exchange(LOGIN, request).await?) };
        self.door.read(LOGIN, call).await
    }

    fn granted(&self, reply: &Reply) -> Result<Grant, Fault> {
        let (status, server) = (reply.status, self.credentials.token_url.authority());
        if status.is_success() {
            // The parser's own error could quote the token.
            return serde_json::from_slice(&reply.body)
                .map_err(|_| bad_reply(LOGIN, "it holds no access token"));
        }
        if status.is_server_error() || status.as_u16() == 408 {
            let fault = Fault::transient("OcmUnavailable", format!("{server} cannot log us in"));
            return Err(fault.with_detail(status));
        }
        let (keys, secret) = match &self.credentials.key {
            Key::Client { secret, .. } => ("ocmClientID and ocmClientSecret", secret),
            Key::Offline { token, .. } | Key::Access { token } => ("ocmToken", token),
        };
        let detail = serde_json::from_slice(&reply.body).map_or_else(
            |_| status.to_string(),
            |refusal: Refusal| format!("{}: {}", refusal.error, refusal.error_description),
        );
        let message = format!(
            "{server} refused the OCM credentials; they may have expired or been revoked, so \
             replace {keys} in the Secret"
        );
        Err(Fault::denied("OcmUnauthorized", message).with_detail(steady(&detail, secret)))
    }
}
