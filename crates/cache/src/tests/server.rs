//! An API server in memory, serving one kind and its CRD.

use std::{
    collections::{BTreeMap, HashMap},
    convert::Infallible,
    sync::Arc,
    time::Duration,
};

use bytes::Bytes;
use futures::{StreamExt, channel::mpsc};
use http::{Request, Response};
use http_body_util::{BodyExt, Full, StreamBody, combinators::UnsyncBoxBody};
use hyper::body::Frame;
use kube::{Client, client::Body};
use parking_lot::Mutex;
use serde_json::{Value, json};
use tokio::time::sleep;

const CRDS: &str = "customresourcedefinitions";
const WIDGETS: &str = "widgets";

type Reply = Response<UnsyncBoxBody<Bytes, Infallible>>;
/// Takes a request's path and query, and gives the status and message to refuse it with.
type Refusal = fn(&str) -> Option<(u16, &'static str)>;

struct Event {
    revision: u64,
    plural: &'static str,
    r#type: &'static str,
    object: Value,
}

struct Watcher {
    id: usize,
    plural: &'static str,
    view: View,
    sent: u64,
    dead: bool,
    lines: mpsc::UnboundedSender<Bytes>,
}

/// How a request wants its objects.
#[derive(Clone)]
struct View {
    version: String,
    metadata_only: bool,
}

impl View {
    fn of(&self, object: &Value) -> Value {
        if self.metadata_only {
            return json!({"metadata": object["metadata"]});
        }
        let mut object = object.clone();
        object["apiVersion"] = json!(format!("test.io/{}", self.version));
        object
    }
}

#[derive(Default)]
pub struct Server {
    /// The versions that are served and in discovery.
    pub versions: Vec<&'static str>,
    pub refusal: Option<Refusal>,
    /// Between the making of a reply to a list or get, and its arrival.
    pub latency: Duration,
    /// Keeps events back until [`Server::flush`].
    pub lagging: bool,
    pub requests: Vec<String>,
    revision: u64,
    compacted: u64,
    history: Vec<Event>,
    watchers: Vec<Watcher>,
}

impl Server {
    pub fn client(server: &Arc<Mutex<Self>>) -> Client {
        let server = server.clone();
        Client::new(
            tower::service_fn(move |request| serve(server.clone(), request)),
            "default",
        )
    }

    pub fn install(&mut self, versions: &[&'static str]) {
        self.versions = versions.to_vec();
        self.write(CRDS, "widgets.test.io", json!({}));
        self.watchers
            .retain(|watcher| watcher.plural == CRDS || versions.contains(&&*watcher.view.version));
    }

    /// The objects go with no event, as when a watch closes first.
    pub fn uninstall(&mut self) {
        self.versions.clear();
        self.history.retain(|event| event.plural == CRDS);
        self.watchers.retain(|watcher| watcher.plural == CRDS);
        self.erase(CRDS, "widgets.test.io");
    }

    pub fn put(&mut self, name: &str, object: Value) -> Value {
        self.write(WIDGETS, name, object)
    }

    pub fn delete(&mut self, name: &str) {
        self.erase(WIDGETS, name);
    }

    pub fn widgets(&self) -> BTreeMap<String, Value> {
        self.snapshot(WIDGETS, self.revision)
    }

    /// Closes each watch, and forgets the events that they have yet to send.
    pub fn compact(&mut self) {
        self.revision += 1;
        self.compacted = self.revision;
        self.disconnect();
    }

    /// Goes back to how things were at `revision`, as a restored etcd does.
    pub fn restore(&mut self, revision: u64) {
        self.history.retain(|event| event.revision <= revision);
        self.revision = revision;
        self.disconnect();
    }

    pub fn disconnect(&mut self) {
        self.watchers.clear();
    }

    pub fn silence(&mut self) {
        self.watchers
            .iter_mut()
            .for_each(|watcher| watcher.dead = true);
    }

    /// Sends `bytes` down each watch of widgets, as they are.
    pub fn inject(&mut self, bytes: impl Into<Bytes>) {
        let bytes = bytes.into();
        for watcher in self
            .watchers
            .iter()
            .filter(|watcher| watcher.plural == WIDGETS)
        {
            let _ = watcher.lines.unbounded_send(bytes.clone());
        }
    }

    pub fn count(&self, part: &str) -> usize {
        self.requests
            .iter()
            .filter(|request| request.contains(part))
            .count()
    }

    pub fn flush(&mut self) {
        for watcher in self.watchers.iter_mut().filter(|watcher| !watcher.dead) {
            for event in self
                .history
                .iter()
                .filter(|e| e.revision > watcher.sent && e.plural == watcher.plural)
            {
                let mut line = line(event.r#type, &watcher.view.of(&event.object));
                let _ = watcher.lines.unbounded_send(line.split_to(line.len() / 2));
                let _ = watcher.lines.unbounded_send(line);
            }
            watcher.sent = self.revision;
        }
    }

    fn write(&mut self, plural: &'static str, name: &str, mut object: Value) -> Value {
        let old = self.snapshot(plural, self.revision).remove(name);
        let metadata = &mut object["metadata"];
        metadata["name"] = json!(name);
        metadata["namespace"] = json!("ns");
        metadata["uid"] = old
            .as_ref()
            .map_or(json!(format!("u{}", self.revision)), |o| {
                o["metadata"]["uid"].clone()
            });
        metadata["managedFields"] = json!([{"manager": "test"}]);
        self.record(
            plural,
            if old.is_some() { "MODIFIED" } else { "ADDED" },
            object,
        )
    }

    fn erase(&mut self, plural: &'static str, name: &str) {
        if let Some(object) = self.snapshot(plural, self.revision).remove(name) {
            self.record(plural, "DELETED", object);
        }
    }

    fn record(&mut self, plural: &'static str, r#type: &'static str, mut object: Value) -> Value {
        self.revision += 1;
        object["metadata"]["resourceVersion"] = json!(self.revision.to_string());
        self.history.push(Event {
            revision: self.revision,
            plural,
            r#type,
            object: object.clone(),
        });
        if !self.lagging {
            self.flush();
        }
        object
    }

    fn snapshot(&self, plural: &str, revision: u64) -> BTreeMap<String, Value> {
        let mut last = BTreeMap::new();
        for event in self
            .history
            .iter()
            .filter(|event| event.plural == plural && event.revision <= revision)
        {
            last.insert(event.object["metadata"]["name"].as_str().unwrap(), event);
        }
        last.retain(|_, event| event.r#type != "DELETED");
        last.into_iter()
            .map(|(name, event)| (name.to_owned(), event.object.clone()))
            .collect()
    }

    fn list(&self, plural: &str, view: &View, query: &HashMap<String, String>) -> Reply {
        let from = query
            .get("continue")
            .and_then(|token| token.split_once('&'));
        let (revision, after) = from.map_or((self.revision, ""), |(at, after)| {
            (at.parse().unwrap(), after)
        });
        if revision < self.compacted {
            return status(410, "the continue token is too old");
        }
        let mut rest = self
            .snapshot(plural, revision)
            .into_iter()
            .filter(|(name, _)| name.as_str() > after);
        let page: Vec<_> = rest
            .by_ref()
            .take(query["limit"].parse().unwrap())
            .collect();
        let token = rest
            .next()
            .map(|_| format!("{revision}&{}", page.last().unwrap().0));
        let items: Vec<_> = page.iter().map(|(_, object)| view.of(object)).collect();
        reply(
            200,
            &json!({"metadata": {"resourceVersion": revision.to_string(), "continue": token}, "items": items}),
        )
    }

    fn watch(
        &mut self,
        shared: Arc<Mutex<Self>>,
        plural: &'static str,
        view: View,
        query: &HashMap<String, String>,
    ) -> Reply {
        let (lines, body) = mpsc::unbounded();
        let (id, sent) = (
            self.requests.len(),
            query["resourceVersion"].parse().unwrap(),
        );
        if sent < self.compacted {
            lines
                .unbounded_send(line("ERROR", &json!({"code": 410, "reason": "Expired"})))
                .unwrap();
        } else if sent > self.revision {
            return status(504, "Too large resource version");
        } else {
            self.watchers.push(Watcher {
                id,
                plural,
                view,
                sent,
                dead: false,
                lines,
            });
            if !self.lagging {
                self.flush();
            }
            let lifetime = Duration::from_secs(query["timeoutSeconds"].parse().unwrap());
            tokio::spawn(async move {
                sleep(lifetime).await;
                let mut server = shared.lock();
                for watcher in server
                    .watchers
                    .extract_if(.., |watcher| watcher.id == id && !watcher.dead)
                {
                    let mark = json!({"metadata": {"resourceVersion": watcher.sent.to_string()}});
                    let _ = watcher.lines.unbounded_send(line("BOOKMARK", &mark));
                }
            });
        }
        Response::new(BodyExt::boxed_unsync(StreamBody::new(
            body.map(|bytes| Ok(Frame::data(bytes))),
        )))
    }
}

async fn serve(shared: Arc<Mutex<Server>>, request: Request<Body>) -> Result<Reply, Infallible> {
    let uri = request.uri();
    let query: HashMap<_, _> = url::form_urlencoded::parse(uri.query().unwrap_or("").as_bytes())
        .into_owned()
        .collect();
    let path = uri.path().replace("/namespaces/ns", "");
    let segments: Vec<_> = path.split('/').skip(2).collect();
    let metadata_only = request.headers()["accept"]
        .to_str()
        .unwrap()
        .contains("PartialObjectMetadata");
    let view = View {
        version: segments.get(1).unwrap_or(&"").to_string(),
        metadata_only,
    };
    let (reply, latency) = {
        let mut server = shared.lock();
        server.requests.push(uri.to_string());
        if let Some((code, message)) = server.refusal.and_then(|refusal| refusal(&uri.to_string()))
        {
            return Ok(status(code, message));
        }
        let served = server.versions.contains(&&*view.version);
        let plural = if path.ends_with(CRDS) { CRDS } else { WIDGETS };
        let reply = match segments[..] {
            ["test.io"] if !server.versions.is_empty() => {
                let versions: Vec<_> = server
                    .versions
                    .iter()
                    .map(|v| json!({"version": v}))
                    .collect();
                return Ok(reply(200, &json!({"versions": versions})));
            }
            ["test.io", _] if served => {
                return Ok(reply(200, &json!({"resources": [{"name": WIDGETS}]})));
            }
            [_, _, _] if served || plural == CRDS => {
                if query.contains_key("watch") {
                    return Ok(server.watch(shared.clone(), plural, view, &query));
                }
                server.list(plural, &view, &query)
            }
            [_, _, WIDGETS, name] if served => match server.widgets().get(name) {
                Some(object) => reply(200, &view.of(object)),
                None => reply(
                    404,
                    &json!({"reason": "NotFound", "details": {"name": name}}),
                ),
            },
            _ => return Ok(reply(404, &json!("404 page not found"))),
        };
        (reply, server.latency)
    };
    sleep(latency).await;
    Ok(reply)
}

fn line(r#type: &str, object: &Value) -> Bytes {
    format!("{}\n", json!({"type": r#type, "object": object})).into()
}

fn status(code: u16, message: &str) -> Reply {
    reply(
        code,
        &json!({"kind": "Status", "code": code, "message": message}),
    )
}

fn reply(code: u16, json: &Value) -> Reply {
    Response::builder()
        .status(code)
        .body(Full::from(json.to_string()).boxed_unsync())
        .unwrap()
}
