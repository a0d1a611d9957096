use std::sync::Arc;
use std::time::Instant;

use bytes::Bytes;
use http::{HeaderMap, HeaderValue, Method, StatusCode};
use serde_json::{Value, json};

/// A request as the client sent it.
#[derive(Clone, Debug)]
pub struct Request {
    pub method: Method,
    pub path: String,
    pub query: String,
    pub headers: HeaderMap,
    pub body: Bytes,
    pub received: Instant,
}

impl Request {
    /// A decoded query parameter.
    pub fn param(&self, name: &str) -> Option<String> {
        let mut pairs = url::form_urlencoded::parse(self.query.as_bytes());
        pairs
            .find(|(key, _)| key == name)
            .map(|(_, value)| value.into_owned())
    }

    pub fn text(&self) -> String {
        String::from_utf8_lossy(&self.body).into_owned()
    }

    /// The body as JSON, or `Null`.
    pub fn json(&self) -> Value {
        serde_json::from_slice(&self.body).unwrap_or_default()
    }

    pub fn is_watch(&self) -> bool {
        matches!(self.param("watch").as_deref(), Some("true" | "1"))
    }

    /// Whether the method is one that changes things.
    pub fn is_write(&self) -> bool {
        !self.method.is_safe()
    }

    /// Whether a segment of the path is `segment`, such as a plural or a name.
    pub fn names(&self, segment: &str) -> bool {
        self.path.split('/').any(|part| part == segment)
    }
}

impl std::fmt::Display for Request {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{} {}", self.method, self.path)?;
        match self.query.as_str() {
            "" => Ok(()),
            query => write!(f, "?{query}"),
        }
    }
}

/// A recorded request, and what became of it.
#[derive(Clone, Debug)]
pub struct Exchange {
    pub request: Arc<Request>,
    /// Whether it was passed on to the server.
    pub forwarded: bool,
    /// The server's status, even if the client never saw it.
    pub status: Option<StatusCode>,
}

/// A whole reply.
#[derive(Clone, Debug)]
pub struct Reply {
    pub status: StatusCode,
    pub headers: HeaderMap,
    pub body: Bytes,
}

impl Reply {
    pub fn new(code: u16, content_type: &'static str, body: impl Into<Bytes>) -> Self {
        let content_type = (
            http::header::CONTENT_TYPE,
            HeaderValue::from_static(content_type),
        );
        Self {
            status: StatusCode::from_u16(code).unwrap_or(StatusCode::INTERNAL_SERVER_ERROR),
            headers: HeaderMap::from_iter([content_type]),
            body: body.into(),
        }
    }

    pub fn json(code: u16, body: &Value) -> Self {
        Self::new(code, "application/json", body.to_string())
    }

    /// A Kubernetes `Status`, which also reads as a Docker error. A 429 asks for a second's pause.
    pub fn failure(code: u16) -> Self {
        let mut reply = Self::json(code, &status(code));
        if code == 429 {
            reply
                .headers
                .insert(http::header::RETRY_AFTER, HeaderValue::from(1));
        }
        reply
    }

    /// Edits a JSON body. Any other is left alone.
    pub fn edit_json(&mut self, edit: impl FnOnce(&mut Value)) {
        if let Ok(mut body) = serde_json::from_slice::<Value>(&self.body) {
            edit(&mut body);
            self.body = body.to_string().into();
        }
    }
}

pub(super) fn status(code: u16) -> Value {
    let reason = match code {
        400 => "BadRequest",
        401 => "Unauthorized",
        403 => "Forbidden",
        404 => "NotFound",
        409 => "Conflict",
        410 => "Expired",
        422 => "Invalid",
        429 => "TooManyRequests",
        503 => "ServiceUnavailable",
        504 => "Timeout",
        _ => "InternalError",
    };
    json!({
        "apiVersion": "v1",
        "kind": "Status",
        "metadata": {},
        "status": "Failure",
        "reason": reason,
        "message": format!("injected fault: {reason}"),
        "code": code,
    })
}
