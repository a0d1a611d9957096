//! The gate and the caches against a server in memory, on a paused clock.

mod gate;
mod server;
mod sparse;
mod store;

use std::{sync::Arc, time::Duration};

use capstan_gate::Gate;
use parking_lot::{Mutex, MutexGuard};
use serde::Deserialize;
use serde_json::{Value, json};

use crate::{Caches, Key, Kind, ObjectMeta, Watched};
use server::Server;

#[derive(Debug, Deserialize)]
#[serde(rename_all = "camelCase")]
struct Widget {
    #[serde(default)]
    api_version: String,
    metadata: ObjectMeta,
    size: u64,
}

impl Watched for Widget {
    const KIND: Kind = Kind::namespaced("test.io", "Widget", "widgets", &["v2", "v1"]);

    fn decode(_: &str, json: Value) -> Result<Self, String> {
        assert_ne!(json["size"], "panic");
        serde_json::from_value(json).map_err(|error| error.to_string())
    }

    fn meta(&self) -> &ObjectMeta {
        &self.metadata
    }
}

struct Bed {
    server: Arc<Mutex<Server>>,
    gate: Gate,
    caches: Caches,
}

impl Bed {
    fn empty() -> Self {
        let server = Arc::default();
        let client = Server::client(&server);
        let gate = Gate::start(client.clone());
        Self {
            server,
            caches: Caches::new(client, gate.clone(), None),
            gate,
        }
    }

    /// Widgets are served at v1, and those named exist.
    fn with(names: &[&str]) -> Self {
        let bed = Self::empty();
        bed.server().install(&["v1"]);
        for name in names {
            bed.put(name, 1);
        }
        bed
    }

    fn server(&self) -> MutexGuard<'_, Server> {
        self.server.lock()
    }

    /// Returns the server's reply.
    fn put(&self, name: &str, size: u64) -> Widget {
        serde_json::from_value(self.server().put(name, json!({"size": size}))).unwrap()
    }
}

/// What a subscriber heard, in words.
#[derive(Clone, Default)]
struct Heard(Arc<Mutex<Vec<String>>>);

impl Heard {
    fn push(&self, words: String) {
        self.0.lock().push(words);
    }

    fn take(&self) -> Vec<String> {
        std::mem::take(&mut self.0.lock())
    }
}

fn key(name: &str) -> Key {
    Key::new("ns", name)
}

fn name(meta: &ObjectMeta) -> &str {
    meta.name.as_deref().unwrap()
}

async fn pass(seconds: f64) {
    tokio::time::sleep(Duration::from_secs_f64(seconds)).await;
}
