//! One HTTP exchange, bounded in size.

use std::error::Error;
use std::sync::OnceLock;
use std::time::Duration;

use capstan_door::Fault;
use jiff::Timestamp;
use jiff::fmt::rfc2822::DateTimeParser;
use reqwest::header::{HeaderMap, RETRY_AFTER};
use reqwest::{Client, Method, RequestBuilder, StatusCode, redirect};
use url::Url;

use crate::credentials::is_local;
use crate::faults::bad_reply;

const MAX_REPLY_MIB: usize = 8;
const DEFAULT_PAUSE: Duration = Duration::from_secs(30);

pub struct Reply {
    pub status: StatusCode,
    pub headers: HeaderMap,
    pub body: Vec<u8>,
}

/// The HTTP clients hold no credentials and no cookies, so all accounts can share their sockets.
pub fn request(method: Method, url: Url) -> Result<RequestBuilder, Fault> {
    static REMOTE: OnceLock<Client> = OnceLock::new();
    static LOCAL: OnceLock<Client> = OnceLock::new();
    let local = is_local(&url);
    let shared = if local { &LOCAL } else { &REMOTE };
    if let Some(client) = shared.get() {
        return Ok(client.request(method, url));
    }
    let mut builder = Client::builder()
        // Following a redirect would hand the key to another server.
        .redirect(redirect::Policy::none())
        .connect_timeout(Duration::from_secs(10))
        .user_agent(concat!("CAPA capstan/", env!("CARGO_PKG_VERSION")));
    if local {
        // Plain HTTP must not leave through a proxy, and a local connection costs nothing to make.
        builder = builder.no_proxy().pool_max_idle_per_host(0);
    }
    let client = builder.build().map_err(|error| {
        let message = "cannot set up HTTPS; check SSL_CERT_FILE and the system's certificates";
        Fault::transient("OcmUnreachable", message).with_detail(root_cause(&error))
    })?;
    Ok(shared.get_or_init(|| client).request(method, url))
}

pub async fn exchange(operation: &str, request: RequestBuilder) -> Result<Reply, Fault> {
    let (client, request) = request.build_split();
    let request = request.map_err(|_| {
        let message = format!("the token for {operation} cannot be sent in a header; replace it");
        Fault::denied("InvalidCredentials", message)
    })?;
    let server = request.url().authority().to_owned();
    let unreachable = |error: reqwest::Error| {
        Fault::transient("OcmUnreachable", format!("no answer from {server}"))
            .with_detail(format_args!("{operation}: {}", root_cause(&error)))
    };
    let mut response = client.execute(request).await.map_err(unreachable)?;
    let (status, headers) = (response.status(), response.headers().clone());
    let pause = headers.get(RETRY_AFTER);
    let pause = pause.and_then(|value| retry_after(value.to_str().ok()?, Timestamp::now()));
    if status == StatusCode::TOO_MANY_REQUESTS
        || (status == StatusCode::SERVICE_UNAVAILABLE && pause.is_some())
    {
        return Err(Fault::Throttled(pause.unwrap_or(DEFAULT_PAUSE)));
    }
    let mut body = Vec::new();
    while let Some(chunk) = response.chunk().await.map_err(unreachable)? {
        if body.len() + chunk.len() > MAX_REPLY_MIB << 20 {
            let why = format!("it is over {MAX_REPLY_MIB} MiB");
            return Err(bad_reply(operation, why));
        }
        body.extend_from_slice(&chunk);
    }
    Ok(Reply {
        status,
        headers,
        body,
    })
}

fn root_cause(error: &reqwest::Error) -> String {
    let causes = std::iter::successors(error.source(), |&cause| cause.source());
    causes.last().unwrap_or(error).to_string()
}

fn retry_after(value: &str, now: Timestamp) -> Option<Duration> {
    if let Ok(seconds) = value.trim().parse() {
        return Some(Duration::from_secs(seconds));
    }
    let until = DateTimeParser::new().parse_timestamp(value.trim()).ok()?;
    Some(until.duration_since(now).try_into().unwrap_or_default())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn retry_after_is_seconds_or_a_date() {
        let now = "2025-03-04T10:00:00Z".parse().unwrap();
        let seconds = |value| retry_after(value, now).map(|pause| pause.as_secs());
        assert_eq!(seconds(" 17"), Some(17));
        assert_eq!(seconds("Tue, 04 Mar 2025 10:02:00 GMT"), Some(120));
        assert_eq!(seconds("Tue, 04 Mar 2025 09:00:00 GMT"), Some(0));
        assert_eq!(seconds("soon"), None);
    }
}
