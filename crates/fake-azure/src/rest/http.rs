//! The API over HTTP: tokens, versions, pages, and both ways of following an operation.

use std::collections::BTreeMap;
use std::io::Write;
use std::sync::Arc;

use axum::Router;
use axum::body::Bytes;
use axum::http::{HeaderMap, HeaderName, Method, StatusCode, Uri};
use axum::response::{IntoResponse, Response};
use percent_encoding::percent_decode_str;
use serde_json::{Value, json};

use super::error::{ArmError, Result, require};
use super::state::State;
use super::write::{Accepted, Call};
use super::{Effect, Injection, Request, path};
use crate::Shared;

/// Small, so that every list of a test has pages.
const PAGE: usize = 3;
const RESULTS: &str = "operationresults";

/// The versions whose behaviour is followed. The first that begins a kind applies.
const VERSIONS: &[(&str, &str)] = &[
    ("microsoft.authorization", "2022-04-01"),
    ("microsoft.compute/disk", "2023-10-02"),
    ("microsoft.compute/galleries", "2023-07-03"),
    ("microsoft.compute/skus", "2021-07-01"),
    ("microsoft.compute", "2024-03-01"),
    ("microsoft.managedidentity", "2023-01-31"),
    ("microsoft.network/privatednszones", "2024-06-01"),
    ("microsoft.network", "2023-05-01"),
    ("microsoft.resources", "2021-04-01"),
];

struct Answer(u16, Vec<(&'static str, String)>, Value);

struct Incoming<'a> {
    call: Call<'a>,
    query: BTreeMap<String, String>,
    /// Where the client thinks it is, which may be a proxy.
    origin: String,
    uri: &'a Uri,
}

pub fn routes(shared: Arc<Shared>) -> Router {
    let serve = async move |method: Method, uri: Uri, headers: HeaderMap, body: Bytes| {
        serve(&shared, &method, &uri, &headers, &body).into_response()
    };
    Router::new().route("/subscriptions/{*rest}", axum::routing::any(serve))
}

impl From<ArmError> for Answer {
    fn from(error: ArmError) -> Self {
        Self(error.status, Vec::new(), json!({"error": error.json()}))
    }
}

impl IntoResponse for Answer {
    fn into_response(self) -> Response {
        let Self(status, headers, body) = self;
        let status = StatusCode::from_u16(status).unwrap_or(StatusCode::INTERNAL_SERVER_ERROR);
        let mut response = match body {
            Value::Null => status.into_response(),
            body => (status, axum::Json(body)).into_response(),
        };
        for (name, value) in headers {
            if let Ok(value) = value.parse() {
                response
                    .headers_mut()
                    .append(HeaderName::from_static(name), value);
            }
        }
        response
    }
}

fn serve(shared: &Shared, method: &Method, uri: &Uri, headers: &HeaderMap, body: &[u8]) -> Answer {
    let header = |name: &str| headers.get(name).and_then(|it| it.to_str().ok());
    let path = percent_decode_str(uri.path()).decode_utf8_lossy();
    let id = path.split('/').nth(2).unwrap_or_default();
    let token = header("authorization").and_then(|it| it.strip_prefix("Bearer "));
    let Some(client) = token.and_then(|it| shared.entra.lock().manages_with(it)) else {
        return ArmError::new(
            401,
            "InvalidAuthenticationToken",
            "The token is not valid here.",
        )
        .into();
    };
    let Some(subscription) = shared.subscription(id) else {
        return ArmError::new(404, "SubscriptionNotFound", format!("{id} was not found.")).into();
    };
    let query = url::form_urlencoded::parse(uri.query().unwrap_or_default().as_bytes());
    let host = header("host").or(uri.authority().map(|it| it.as_str()));
    let incoming = Incoming {
        call: Call {
            method: method.as_str(),
            path: &path,
            body: serde_json::from_slice(body).unwrap_or_default(),
            if_match: header("if-match"),
            if_none_match: header("if-none-match") == Some("*"),
        },
        query: query.into_owned().collect(),
        origin: format!("https://{}", host.unwrap_or_default()),
        uri,
    };
    let mut state = subscription.state();
    let answer = state
        .answer(&client, &incoming)
        .unwrap_or_else(Answer::from);
    let request = Request {
        method: method.to_string(),
        path: path.to_string(),
        query: uri.query().unwrap_or_default().into(),
        body: incoming.call.body,
        status: answer.0,
        client,
    };
    let line = json!({"method": request.method, "path": request.path, "status": answer.0, "error": answer.2["error"], "body": request.body});
    // The log is only for people.
    let _ = shared.log.lock().write_all(format!("{line}\n").as_bytes());
    state.requests.push(request);
    answer
}

impl Incoming<'_> {
    fn parameter(&self, name: &str) -> &str {
        self.query.get(name).map_or("", String::as_str)
    }
}

impl State {
    fn answer(&mut self, client: &str, incoming: &Incoming) -> Result<Answer> {
        let Call { method, path, .. } = incoming.call;
        require!(
            self.clients.contains(client),
            403,
            "AuthorizationFailed",
            "{client} has no role for {path}."
        );
        let injection = self.injection(method, path);
        if let Some(injection) = &injection {
            injection.count();
            match injection.effect().clone() {
                Effect::Refuse(error) => return Err(error),
                Effect::Reply(status, headers, body) => return Ok(Answer(status, headers, body)),
                Effect::Throttle(seconds) => {
                    let error =
                        ArmError::new(429, "TooManyRequests", "The limit has been reached.");
                    let headers = vec![("retry-after", seconds.to_string())];
                    return Ok(Answer(429, headers, Answer::from(error).2));
                }
                Effect::Hold | Effect::Fail(_) => {}
            }
        }
        let (kind, version) = (path::kind(path), incoming.parameter("api-version"));
        let is_monitor = kind.ends_with("/locations/operations") || kind.ends_with(RESULTS);
        let served = VERSIONS.iter().find(|it| kind.starts_with(it.0));
        require!(
            is_monitor || served.is_some_and(|it| it.1 == version),
            400,
            "NoRegisteredProviderFound",
            "{kind} is not served at the version {version:?}."
        );
        let mut answer = match method {
            "GET" if is_monitor => self.monitor(path::name(path), kind.ends_with(RESULTS))?,
            "GET" => Answer(200, Vec::new(), self.read(incoming)?),
            _ => self.change(incoming, injection)?,
        };
        answer.1.push(match method {
            "GET" => ("x-ms-ratelimit-remaining-subscription-reads", "249".into()),
            "DELETE" => (
                "x-ms-ratelimit-remaining-subscription-deletes",
                "199".into(),
            ),
            _ => ("x-ms-ratelimit-remaining-subscription-writes", "199".into()),
        });
        Ok(answer)
    }

    fn read(&self, incoming: &Incoming) -> Result<Value> {
        let viewer = self.viewer(incoming.parameter("$expand").contains("instanceView"));
        let path = incoming.call.path;
        if !path::is_collection(path) {
            return viewer.get(path);
        }
        let mut all = viewer.list(path, incoming.parameter("$filter"))?;
        // Each page begins after the last one's end, so that changes in between lose nothing.
        let key =
            |it: &Value| format!("{} {} {}", it["id"], it["name"], it["locations"]).to_lowercase();
        all.sort_by_key(key);
        all.retain(|it| key(it).as_str() > incoming.parameter("$skipToken"));
        let has_more = all.len() > PAGE;
        all.truncate(PAGE);
        let mut page = json!({"value": all});
        if let Some(last) = all.last().filter(|_| has_more) {
            let mut query = incoming.query.clone();
            query.insert("$skipToken".into(), key(last));
            let query = url::form_urlencoded::Serializer::new(String::new())
                .extend_pairs(query)
                .finish();
            page["nextLink"] = format!("{}{}?{query}", incoming.origin, incoming.uri.path()).into();
        }
        Ok(page)
    }

    fn change(&mut self, incoming: &Incoming, injection: Option<Injection>) -> Result<Answer> {
        let Call { method, path, .. } = incoming.call;
        let before = self.resources.clone();
        let Accepted { status, work } = self.write(&incoming.call)?;
        let body = match method {
            "PUT" | "PATCH" => self.viewer(false).get(path)?,
            _ => Value::Null,
        };
        let Some(work) = work else {
            if let Some(Effect::Fail(error)) = injection.as_ref().map(Injection::effect) {
                self.resources = before;
                return Err(error.clone());
            }
            return Ok(Answer(status, Vec::new(), body));
        };
        let kind = path::spelt_kind(path);
        let provider = kind.split('/').next().unwrap_or_default();
        let name = self.begin(work, injection);
        let (base, version) = (
            format!("{}{}", incoming.origin, self.scope),
            incoming.parameter("api-version"),
        );
        let mut headers = vec![("retry-after", "0".into())];
        if status == 202 {
            headers.push((
                "location",
                format!("{base}/{RESULTS}/{name}?api-version={version}"),
            ));
        }
        // A resource group's deletion can be followed by its Location alone.
        if path::kind(path) != path::GROUP {
            let link = format!(
                "{base}/providers/{provider}/locations/westeurope/operations/{name}?api-version={version}"
            );
            headers.push(("azure-asyncoperation", link));
        }
        Ok(Answer(status, headers, body))
    }

    fn monitor(&self, name: &str, by_location: bool) -> Result<Answer> {
        let operation = self.operations.iter().find(|it| it.name == name);
        let operation = operation.ok_or(ArmError::new(
            404,
            "NotFound",
            "There is no such operation.",
        ))?;
        let again = vec![("retry-after", "0".into())];
        let report = |status: &str| json!({"name": name, "status": status});
        Ok(match (&operation.outcome, by_location) {
            (None, true) => Answer(202, again, Value::Null),
            (Some(Ok(())), true) => Answer(200, Vec::new(), Value::Null),
            (Some(Err(error)), true) => error.clone().into(),
            (None, false) => Answer(200, again, report("InProgress")),
            (Some(Ok(())), false) => Answer(200, Vec::new(), report("Succeeded")),
            (Some(Err(error)), false) => {
                let mut report = report(if error.code == "OperationPreempted" {
                    "Canceled"
                } else {
                    "Failed"
                });
                report["error"] = error.json();
                Answer(200, Vec::new(), report)
            }
        })
    }
}
