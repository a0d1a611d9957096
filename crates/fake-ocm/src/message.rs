//! Requests and replies, apart from HTTP.

use std::collections::BTreeMap;

use serde_json::{Value, json};

/// An API request that the fake has answered.
#[derive(Clone, Debug)]
pub struct Call {
    pub method: String,
    pub path: String,
    /// Decoded, as `name=value` joined by `&`.
    pub query: String,
    /// Null if there was none.
    pub body: Value,
    pub status: u16,
}

impl Call {
    /// Whether it asked for a change, with whatever result.
    pub fn is_mutation(&self) -> bool {
        let inquiry = self.path.contains("/aws_inquiries/") || self.query.contains("dryRun=true");
        self.method != "GET" && !inquiry
    }
}

pub struct Request {
    pub method: String,
    pub path: String,
    pub query: BTreeMap<String, String>,
    pub authorization: String,
    pub has_csrf_token: bool,
    pub body: Vec<u8>,
}

impl Request {
    pub fn parameter(&self, name: &str) -> &str {
        self.query.get(name).map_or("", String::as_str)
    }
}

pub struct Reply {
    pub status: u16,
    pub header: Option<(&'static str, String)>,
    pub body: Value,
}

impl Reply {
    pub fn new(status: u16, body: Value) -> Self {
        let header = None;
        Self {
            status,
            header,
            body,
        }
    }

    pub fn empty(status: u16) -> Self {
        Self::new(status, Value::Null)
    }

    pub fn with_header(mut self, name: &'static str, value: String) -> Self {
        self.header = Some((name, value));
        self
    }
}

/// An error in OCM's format, before it has its operation id.
#[derive(Debug)]
pub struct Refusal {
    pub status: u16,
    pub reason: String,
    pub details: Vec<Value>,
}

pub type Outcome<T = Reply> = Result<T, Refusal>;

impl Refusal {
    pub fn new(status: u16, reason: impl Into<String>) -> Self {
        Self {
            status,
            reason: reason.into(),
            details: Vec::new(),
        }
    }
}

impl From<Refusal> for Reply {
    fn from(refusal: Refusal) -> Self {
        let status = refusal.status;
        let mut body = json!({
            "kind": "Error",
            "id": status.to_string(),
            "href": format!("/api/clusters_mgmt/v1/errors/{status}"),
            "code": format!("CLUSTERS-MGMT-{status}"),
            "reason": refusal.reason,
            "operation_id": uuid::Uuid::new_v4().to_string(),
            "timestamp": now(),
        });
        if !refusal.details.is_empty() {
            body["details"] = refusal.details.into();
        }
        Self::new(status, body)
    }
}

/// Refuses the request as a bad one unless `condition` holds.
pub fn require(condition: bool, reason: impl Into<String>) -> Outcome<()> {
    if condition {
        Ok(())
    } else {
        Err(Refusal::new(400, reason))
    }
}

pub fn new_id() -> String {
    uuid::Uuid::new_v4().simple().to_string()
}

pub fn now() -> String {
    jiff::Timestamp::now().to_string()
}

pub fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

pub fn items(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}
