//! One bounded exchange, with no redirect and no retry: the driver schedules attempts.

use std::time::Duration;

use azure_core::http::{Method, Request};
use bytes::Bytes;
use capstan_door::{Fault, retry_after, root_cause};
use http::HeaderMap;
use serde_json::Value;

#[derive(Clone, Debug)]
pub(crate) struct Wire {
    http: reqwest::Client,
    limit: usize,
}

#[derive(Debug)]
pub(crate) struct Reply {
    pub status: u16,
    pub headers: HeaderMap,
    pub body: Vec<u8>,
}

impl Wire {
    /// `local` is for the machine's own identity endpoint, which no proxy can reach.
    pub fn new(limit: usize, local: bool, trusted: Option<&[u8]>) -> Result<Self, Fault> {
        let unusable =
            |error| Fault::transient("InternalError", "no HTTP client").with_detail(error);
        let mut builder = reqwest::Client::builder()
            .redirect(reqwest::redirect::Policy::none())
            .user_agent(concat!("capstan/", env!("CARGO_PKG_VERSION")));
        if local {
            builder = builder.no_proxy();
        }
        if let Some(pem) = trusted {
            let roots = reqwest::Certificate::from_pem_bundle(pem);
            builder = builder.tls_certs_only(roots.map_err(unusable)?);
        }
        let http = builder.build().map_err(unusable)?;
        Ok(Self { http, limit })
    }

    /// The error is the root cause, which holds no URL and so no secret.
    pub async fn send(&self, request: &Request) -> Result<Reply, String> {
        let cause = |error: reqwest::Error| root_cause(&error.without_url());
        let method = match request.method() {
            Method::Put => http::Method::PUT,
            Method::Patch => http::Method::PATCH,
            Method::Post => http::Method::POST,
            Method::Delete => http::Method::DELETE,
            _ => http::Method::GET,
        };
        let has_body = !matches!(method, http::Method::GET | http::Method::DELETE);
        let mut sending = self.http.request(method, request.url().clone());
        for (name, value) in request.headers().iter() {
            if name.as_str() != "content-length" {
                sending = sending.header(name.as_str(), value.as_str());
            }
        }
        if has_body {
            // Resource Manager wants a length even when it is zero.
            let body = Bytes::from(request.body());
            sending = sending.header("content-length", body.len()).body(body);
        }
        let mut reply = sending.send().await.map_err(cause)?;
        let mut body = Vec::new();
        while let Some(chunk) = reply.chunk().await.map_err(cause)? {
            if body.len() + chunk.len() > self.limit {
                return Err(format!("the reply is over {} MiB", self.limit >> 20));
            }
            body.extend_from_slice(&chunk);
        }
        Ok(Reply {
            status: reply.status().as_u16(),
            headers: std::mem::take(reply.headers_mut()),
            body,
        })
    }
}

impl Reply {
    pub fn is_success(&self) -> bool {
        (200..300).contains(&self.status)
    }

    /// Null if the body is not JSON.
    pub fn json(&self) -> Value {
        let body = self.body.strip_prefix("\u{feff}".as_bytes());
        serde_json::from_slice(body.unwrap_or(&self.body)).unwrap_or_default()
    }

    pub fn header(&self, name: &str) -> Option<&str> {
        Some(self.headers.get(name)?.to_str().ok()?.trim())
    }

    pub fn retry_after(&self) -> Option<Duration> {
        retry_after(self.header("retry-after")?)
    }
}

#[cfg(test)]
impl Reply {
    pub fn of(status: u16, headers: &[(&'static str, &str)], body: &Value) -> Self {
        let mut map = HeaderMap::new();
        for (name, value) in headers {
            map.append(*name, value.parse().unwrap());
        }
        Self {
            status,
            headers: map,
            body: body.to_string().into(),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_pause_is_seconds_or_a_date() {
        let pause = |value| Reply::of(429, &[("retry-after", value)], &Value::Null).retry_after();
        assert_eq!(pause("17"), Some(Duration::from_secs(17)));
        assert_eq!(pause("Sun, 06 Nov 1994 08:49:37 GMT"), Some(Duration::ZERO));
        assert!(pause("Fri, 31 Dec 2100 23:59:59 GMT") > Some(Duration::from_secs(3600)));
        assert_eq!(pause("-1"), None);
    }
}
