//! One HTTP exchange, bounded in size.

use std::sync::OnceLock;
use std::time::Duration;

use capstan_door::{Fault, retry_after, root_cause};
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
    let pause = pause.and_then(|value| retry_after(value.to_str().ok()?));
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
