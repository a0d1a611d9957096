//! The connection, and the few shapes that every OCM call has.

use std::collections::HashMap;
use std::fmt;
use std::sync::{Arc, LazyLock};
use std::time::{Duration, Instant};

use capstan_door::{Change, Door, Fault};
use parking_lot::Mutex;
use reqwest::header::ACCEPT;
use reqwest::{Method, StatusCode};
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::Value;
use url::Url;

use crate::Credentials;
use crate::faults::{bad_reply, classify, is_absent};
use crate::session::Session;
use crate::transport::{self, Reply};

const CALLS_PER_SECOND: u32 = 20;
const BURST: u32 = 200;
/// OCM checks roles, quotas and subnets in AWS before it answers a create.
const CHANGE_DEADLINE: Duration = Duration::from_secs(120);
const FORGET_AFTER: Duration = Duration::from_secs(3600);
const PAGE_SIZE: usize = 100;
const MAX_PAGES: usize = 100;
const MAX_LIST_MIB: usize = 32;

static CONNECTIONS: LazyLock<Mutex<HashMap<Credentials, (Ocm, Instant)>>> =
    LazyLock::new(Mutex::default);

/// A connection to OCM. Clones, and connections made from equal credentials, share one token.
#[derive(Clone)]
pub struct Ocm {
    pub(crate) api: Url,
    pub(crate) account: Arc<str>,
    door: Door,
    session: Arc<Session>,
}

/// A resource that callers only compare and replace.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Item {
    pub id: String,
    pub json: Value,
}

/// What is sent, apart from the token.
pub(crate) struct Call<'a> {
    pub method: Method,
    pub url: Url,
    pub body: Option<&'a Value>,
}

#[derive(Deserialize)]
struct Page {
    kind: Option<String>,
    items: Option<Vec<Value>>,
    total: Option<usize>,
}

impl Ocm {
    /// Sends nothing: the first call logs in.
    pub fn connect(credentials: &Credentials) -> Result<Self, Fault> {
        let now = Instant::now();
        let mut connections = CONNECTIONS.lock();
        connections.retain(|_, (_, used)| now.duration_since(*used) < FORGET_AFTER);
        let (ocm, used) = connections.entry(credentials.clone()).or_insert_with(|| {
            let account = credentials.account();
            let door = Door::new("ocm", &account).with_budget(CALLS_PER_SECOND, BURST);
            let ocm = Self {
                api: credentials.api.clone(),
                account: account.into(),
                session: Arc::new(Session::new(credentials.clone(), door.clone())),
                door,
            };
            (ocm, now)
        });
        *used = now;
        Ok(ocm.clone())
    }

    /// The address of `route` in the clusters service, with each `{}` replaced by the next id.
    pub(crate) fn url(&self, route: &str, ids: &[&str]) -> Result<Url, Fault> {
        // These would address the collection or the parent instead.
        if let Some(id) = ids.iter().find(|id| matches!(**id, "" | "." | "..")) {
            let message = format!("{id:?} is not an OCM identifier");
            return Err(Fault::rejected("InvalidName", message));
        }
        let mut ids = ids.iter().copied();
        let mut url = self.api.clone();
        if let Ok(mut path) = url.path_segments_mut() {
            path.clear().extend(["api", "clusters_mgmt", "v1"]);
            path.extend(route.split('/').filter_map(|segment| match segment {
                "{}" => ids.next(),
                fixed => Some(fixed),
            }));
        }
        Ok(url)
    }

    /// Makes a call that changes nothing, and lets `judge` read the reply inside the door.
    pub(crate) async fn ask<T>(
        &self,
        operation: &'static str,
        call: Call<'_>,
        judge: impl Fn(Reply) -> Result<T, Fault>,
    ) -> Result<T, Fault> {
        self.authorised(|token| {
            let attempt = attempt(operation, &call, token, &judge);
            self.door.read(operation, attempt)
        })
        .await
    }

    pub(crate) async fn get<T: DeserializeOwned>(
        &self,
        operation: &'static str,
        url: Url,
    ) -> Result<Option<T>, Fault> {
        self.ask(operation, Call::get(url), |reply| {
            if is_absent(&reply) {
                return Ok(None);
            }
            decode(operation, &reply).map(Some)
        })
        .await
    }

    pub(crate) async fn list<T: DeserializeOwned>(
        &self,
        operation: &'static str,
        url: Url,
    ) -> Result<Vec<T>, Fault> {
        let (mut all, mut bytes) = (Vec::new(), 0);
        for number in 1..=MAX_PAGES {
            let url = with(url.clone(), "page", &number.to_string());
            let call = Call::get(with(url, "size", &PAGE_SIZE.to_string()));
            let judge = |reply: Reply| Ok((decode::<Page>(operation, &reply)?, reply.body.len()));
            let (page, length) = self.ask(operation, call, judge).await?;
            bytes += length;
            if bytes > MAX_LIST_MIB << 20 {
                break;
            }
            // An empty list may leave out its items, but a stray `{}` must not read as "none".
            let is_list = page.kind.is_some_and(|kind| kind.ends_with("List"));
            if page.items.is_none() && page.total.is_none() && !is_list {
                return Err(bad_reply(operation, "it is not a list"));
            }
            let items = page.items.unwrap_or_default();
            let count = items.len();
            for item in items {
                all.push(T::deserialize(item).map_err(|error| bad_reply(operation, error))?);
            }
            // The service may give smaller pages than were asked for.
            let more = page.total.map_or(count == PAGE_SIZE, |n| all.len() < n);
            if count == 0 || !more {
                return Ok(all);
            }
        }
        let why = format!("the list is over {MAX_PAGES} pages or {MAX_LIST_MIB} MiB");
        Err(bad_reply(operation, why))
    }

    pub(crate) async fn create<T: DeserializeOwned>(
        &self,
        change: Change,
        url: Url,
        body: &Value,
    ) -> Result<T, Fault> {
        let (operation, door) = (change.operation, self.door.within(CHANGE_DEADLINE));
        let call = Call::post(url, body);
        let judge = |reply| decode(operation, &reply);
        self.authorised(|token| {
            door.change(change.clone(), attempt(operation, &call, token, &judge))
        })
        .await
    }

    pub(crate) async fn patch(&self, change: Change, url: Url, body: &Value) -> Result<(), Fault> {
        let (method, body) = (Method::PATCH, Some(body));
        self.adjust(change, Call { method, url, body }).await
    }

    pub(crate) async fn delete(&self, change: Change, url: Url) -> Result<(), Fault> {
        let (method, body) = (Method::DELETE, None);
        self.adjust(change, Call { method, url, body }).await
    }

    /// Makes a mutation whose reply no later step needs.
    pub(crate) async fn adjust(&self, change: Change, call: Call<'_>) -> Result<(), Fault> {
        let (operation, door) = (change.operation, self.door.within(CHANGE_DEADLINE));
        let judge = |reply: Reply| {
            if reply.status.is_success() || (call.method == Method::DELETE && is_absent(&reply)) {
                return Ok(());
            }
            // A create clashes with what exists; any other change, with work that will end.
            let passing = reply.status == StatusCode::CONFLICT && call.method != Method::POST;
            match classify(operation, &reply) {
                Fault::Rejected(why) if passing => Err(Fault::Transient(why)),
                fault => Err(fault),
            }
        };
        self.authorised(|token| {
            door.adjust(change.clone(), attempt(operation, &call, token, &judge))
        })
        .await
    }

    /// Repeats a call once with a new token. OCM has done nothing with a call that it denied.
    async fn authorised<T, F: Future<Output = Result<T, Fault>>>(
        &self,
        call: impl Fn(Arc<str>) -> F,
    ) -> Result<T, Fault> {
        let token = self.session.token().await?;
        let outcome = Box::pin(call(Arc::clone(&token))).await;
        if matches!(outcome, Err(Fault::Denied(_))) && self.session.discard(&token).await {
            let token = self.session.token().await?;
            return Box::pin(call(token)).await;
        }
        outcome
    }
}

impl fmt::Debug for Ocm {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Ocm").field(&self.account).finish()
    }
}

impl<'a> Call<'a> {
    pub fn get(url: Url) -> Self {
        let (method, body) = (Method::GET, None);
        Self { method, url, body }
    }

    pub fn post(url: Url, body: &'a Value) -> Self {
        let (method, body) = (Method::POST, Some(body));
        Self { method, url, body }
    }
}

impl<'de> Deserialize<'de> for Item {
    fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let json = Value::deserialize(deserializer)?;
        let id = json.get("id").and_then(Value::as_str);
        let id = id.ok_or(serde::de::Error::missing_field("id"))?.to_owned();
        Ok(Self { id, json })
    }
}

async fn attempt<T>(
    operation: &str,
    call: &Call<'_>,
    token: Arc<str>,
    judge: &impl Fn(Reply) -> Result<T, Fault>,
) -> Result<T, Fault> {
    let mut request = transport::request(call.method.clone(), call.url.clone())?
        .bearer_auth(token)
        .header(ACCEPT, "application/json");
    if let Some(body) = call.body {
        request = request.json(body);
    }
    judge(transport::exchange(operation, request).await?)
}

pub(crate) fn decode<T: DeserializeOwned>(operation: &str, reply: &Reply) -> Result<T, Fault> {
    if !reply.status.is_success() || reply.status == StatusCode::NO_CONTENT {
        return Err(classify(operation, reply));
    }
    serde_json::from_slice(&reply.body).map_err(|error| bad_reply(operation, error))
}

pub(crate) fn with(mut url: Url, name: &str, value: &str) -> Url {
    url.query_pairs_mut().append_pair(name, value);
    url
}

/// The text at a JSON pointer, or nothing.
pub(crate) fn text<'a>(json: &'a Value, pointer: &str) -> &'a str {
    let value = json.pointer(pointer).and_then(Value::as_str);
    value.unwrap_or_default()
}
