//! The Automation (REST) API. Its session is opened only when a call needs it.

use std::time::{Duration, Instant};

use capstan_door::{Change, Fault, Why};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use reqwest::{Method, RequestBuilder, StatusCode};
use serde::de::DeserializeOwned;
use serde_json::Value;

use crate::faults::{self, NOT_AUTHENTICATED, NOT_FOUND, bad_reply, shortened};
use crate::session::Session;

const SESSION_PATH: &str = "/com/vmware/cis/session";
const TOKEN_HEADER: &str = "vmware-api-session-id";
const ID: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b':').remove(b'_');

/// An id as one segment of a path, whatever it holds.
pub fn segment(id: &str) -> String {
    utf8_percent_encode(id, ID).to_string()
}

pub struct Call {
    operation: &'static str,
    method: Method,
    path: String,
    body: Option<Value>,
    change: Option<Change>,
    deadline: Option<Duration>,
}

impl Call {
    pub fn new(operation: &'static str, method: Method, path: impl Into<String>) -> Self {
        Self {
            operation,
            method,
            path: path.into(),
            body: None,
            change: None,
            deadline: None,
        }
    }

    pub fn get(operation: &'static str, path: impl Into<String>) -> Self {
        Self::new(operation, Method::GET, path)
    }

    pub fn post(operation: &'static str, path: impl Into<String>, body: Value) -> Self {
        let body = Some(body);
        Self {
            body,
            ..Self::new(operation, Method::POST, path)
        }
    }

    /// Marks the call as a mutation. `describe` is one of the constructors of [`Change`].
    pub fn changing(
        mut self,
        describe: fn(&'static str, String) -> Change,
        target: String,
    ) -> Self {
        self.change = Some(describe(self.operation, target));
        self
    }

    pub fn within(mut self, deadline: Duration) -> Self {
        self.deadline = Some(deadline);
        self
    }
}

impl Session {
    /// Returns the reply's `value`.
    pub async fn rest<T: DeserializeOwned>(&self, call: Call) -> Result<T, Fault> {
        let token = self.rest_log_in().await?;
        let value = match self.rest_as(&token, &call).await {
            Err(fault) if faults::is(&fault, NOT_AUTHENTICATED) => {
                self.rest_token.lock().take_if(|current| *current == token);
                self.rest_as(&self.rest_log_in().await?, &call).await
            }
            other => other,
        }?;
        serde_json::from_value(value).map_err(|error| {
            bad_reply(call.operation, "it has an unknown shape").with_detail(error)
        })
    }

    /// For a list, which is `null` rather than empty from some servers.
    pub async fn rest_list<T: DeserializeOwned>(&self, call: Call) -> Result<Vec<T>, Fault> {
        Ok(self.rest::<Option<_>>(call).await?.unwrap_or_default())
    }

    async fn rest_log_in(&self) -> Result<String, Fault> {
        let current = || self.rest_token.lock().clone();
        if let Some(token) = current() {
            return Ok(token);
        }
        let arrived = Instant::now();
        let mut turn = self.turn.lock().await;
        if let Some(token) = current() {
            return Ok(token);
        }
        let call = Call::new("CreateSession", Method::POST, SESSION_PATH);
        let request = self
            .request(&call)
            .header("vmware-use-header-authn", "true");
        let request = request.basic_auth(&self.login.user, Some(&self.login.password));
        let login = async {
            match self
                .door
                .read(call.operation, self.rest_send(&call, request))
                .await
            {
                Ok(Value::String(token)) => Ok(token),
                Ok(_) => Err(bad_reply(call.operation, "it holds no session id")),
                Err(fault) if faults::is(&fault, NOT_AUTHENTICATED) => Err(self.login.refused()),
                Err(fault) => Err(fault),
            }
        };
        let token = turn.attempt(arrived, login).await?;
        Ok(self.rest_token.lock().insert(token).clone())
    }

    pub async fn rest_log_out(&self) {
        let token = self.rest_token.lock().take();
        let call = Call::new("DeleteSession", Method::DELETE, SESSION_PATH);
        if let Some(token) = token
            && let Err(fault) = self.rest_as(&token, &call).await
        {
            tracing::debug!(%fault, "Could not log out of vCenter's REST API");
        }
    }

    fn request(&self, call: &Call) -> RequestBuilder {
        let url = self.login.endpoint.at(&format!("/rest{}", call.path));
        let request = self.transport.http.request(call.method.clone(), url);
        match &call.body {
            Some(body) => request.json(body),
            None => request,
        }
    }

    async fn rest_as(&self, token: &str, call: &Call) -> Result<Value, Fault> {
        let sent = self.rest_send(call, self.request(call).header(TOKEN_HEADER, token));
        let door = call
            .deadline
            .map_or_else(|| self.door.clone(), |d| self.door.within(d));
        match &call.change {
            Some(change) => door.change(change.clone(), sent).await,
            None => door.read(call.operation, sent).await,
        }
    }

    async fn rest_send(&self, call: &Call, request: RequestBuilder) -> Result<Value, Fault> {
        let operation = call.operation;
        let reply = self.transport.exchange(operation, request).await?;
        let parsed = match reply.body.trim() {
            "" => Ok(Value::Null),
            body => serde_json::from_str(body),
        };
        if reply.status.is_success() {
            let mut body =
                parsed.map_err(|e| bad_reply(operation, "it is not JSON").with_detail(e))?;
            return Ok(body.get_mut("value").map(Value::take).unwrap_or_default());
        }
        if !reply.status.is_client_error() {
            return Err(self.transport.unexpected(operation, reply.status));
        }
        Err(classify(
            operation,
            reply.status,
            &parsed.unwrap_or_default(),
        ))
    }
}

fn classify(operation: &str, status: StatusCode, body: &Value) -> Fault {
    let kind = body["type"].as_str().unwrap_or_default();
    let text = body["value"]["messages"][0]["default_message"].as_str();
    let text = shortened(text.unwrap_or(kind));
    let refused = format!("vCenter refused {operation} with HTTP {status}");
    let passing = [
        "concurrent_change",
        "not_allowed_in_current_state",
        "resource_busy",
        "resource_inaccessible",
        "timed_out",
        "unable_to_allocate_resource",
    ];
    match status {
        StatusCode::UNAUTHORIZED => Fault::transient(NOT_AUTHENTICATED, refused),
        StatusCode::FORBIDDEN => Fault::rejected("NoPermission", refused).with_detail(text),
        StatusCode::NOT_FOUND => Fault::rejected(NOT_FOUND, refused).with_detail(text),
        _ if passing.iter().any(|name| kind.ends_with(name)) => {
            Fault::Transient(Why::new("ResourceBusy", refused).with_detail(text))
        }
        _ => Fault::rejected("InvalidRequest", format!("{refused}: {text}")),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Endpoint;

    #[test]
    fn an_id_cannot_leave_its_segment() {
        let path = format!("/rest/tag/id:{}?~action=attach", segment("urn:a/../b?c#d"));
        let url = Endpoint::parse("vc.test").unwrap().at(&path);
        assert_eq!(url.path(), "/rest/tag/id:urn:a%2F%2E%2E%2Fb%3Fc%23d");
        assert_eq!(url.query(), Some("~action=attach"));
    }
}
