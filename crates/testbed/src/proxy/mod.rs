//! An HTTP/1.1 proxy that records requests and injects faults, for an API server or a cloud.
//!
//! Faults of one request are [`Rule`]s. Faults of the network are methods of [`Proxy`].

mod exchange;
mod message;
mod rule;
#[cfg(test)]
mod tests;
mod transport;
mod watch;

use std::path::PathBuf;
use std::sync::Arc;

use anyhow::Result;
use parking_lot::Mutex;
use tokio_util::sync::{CancellationToken, DropGuard};

pub use message::{Exchange, Reply, Request};
pub use rule::{Action, Rule, RuleHandle};

use crate::background;
use crate::pki::Pki;
use crate::plane::Plane;
use crate::process::Port;
use transport::{Listener, Upstream};

/// A running proxy. It stops when the last clone is dropped.
#[derive(Clone)]
pub struct Proxy {
    shared: Arc<Shared>,
    url: String,
    _running: Arc<(DropGuard, Option<Port>)>,
}

struct Shared {
    upstream: Upstream,
    rules: Mutex<Vec<RuleHandle>>,
    exchanges: Mutex<Vec<Exchange>>,
    network: Mutex<Network>,
    stopped: CancellationToken,
}

/// Each token is held by what is open now, and is replaced when it is cancelled.
#[derive(Clone, Default)]
struct Network {
    newcomers: Newcomers,
    close: CancellationToken,
    silence: CancellationToken,
    expire: CancellationToken,
}

#[derive(Clone, Copy, Default, PartialEq)]
enum Newcomers {
    #[default]
    Served,
    Closed,
    Ignored,
}

impl Proxy {
    /// In front of a plane's API server. It listens without TLS, and passes tokens on.
    pub fn api(plane: &Plane) -> Result<Self> {
        Self::tcp(plane.url(), None)
    }

    /// In front of a loopback `http` or `https` server, whose certificate is not checked.
    /// With `tls` the proxy serves HTTPS under that certificate.
    pub fn tcp(upstream: &str, tls: Option<&Pki>) -> Result<Self> {
        let port = Port::free()?;
        let scheme = if tls.is_some() { "https" } else { "http" };
        let url = format!("{scheme}://127.0.0.1:{port}");
        let _runtime = background::runtime()?.enter();
        Self::start(
            Upstream::tcp(upstream)?,
            Listener::tcp(&port, tls)?,
            url,
            Some(port),
        )
    }

    /// In front of a Unix socket. The proxy's URL is a `unix://` one, fit for `DOCKER_HOST`.
    pub fn unix(upstream: impl Into<PathBuf>) -> Result<Self> {
        let socket = crate::process::scratch_dir("proxy")?.join("socket");
        let url = format!("unix://{}", socket.display());
        let _runtime = background::runtime()?.enter();
        Self::start(
            Upstream::Unix(upstream.into()),
            Listener::unix(&socket)?,
            url,
            None,
        )
    }

    fn start(
        upstream: Upstream,
        listener: Listener,
        url: String,
        port: Option<Port>,
    ) -> Result<Self> {
        let stopped = CancellationToken::new();
        let shared = Arc::new(Shared {
            upstream,
            rules: Mutex::default(),
            exchanges: Mutex::default(),
            network: Mutex::default(),
            stopped: stopped.clone(),
        });
        let serving = exchange::serve(listener, shared.clone());
        background::runtime()?.spawn(stopped.clone().run_until_cancelled_owned(serving));
        Ok(Self {
            shared,
            url,
            _running: Arc::new((stopped.drop_guard(), port)),
        })
    }

    pub fn url(&self) -> &str {
        &self.url
    }

    /// Does `action` to each request that `rule` selects, until the handle is lifted.
    /// Where several rules apply, the earliest wins.
    pub fn add(&self, rule: Rule, action: Action) -> RuleHandle {
        let handle = RuleHandle::new(rule, action);
        self.shared.rules.lock().push(handle.clone());
        handle
    }

    /// Every request received so far, in order.
    pub fn exchanges(&self) -> Vec<Exchange> {
        self.shared.exchanges.lock().clone()
    }

    /// How many of the requests received so far match.
    pub fn count(&self, matches: impl Fn(&Request) -> bool) -> usize {
        let exchanges = self.shared.exchanges.lock();
        exchanges
            .iter()
            .filter(|exchange| matches(&exchange.request))
            .count()
    }

    /// Ends every open watch with 410 Gone, as the API server does after a compaction.
    pub fn expire_watches(&self) {
        std::mem::take(&mut self.shared.network.lock().expire).cancel();
    }

    /// Closes every open connection. New ones work.
    pub fn close_connections(&self) {
        std::mem::take(&mut self.shared.network.lock().close).cancel();
    }

    /// Leaves every open connection open, and never passes another byte on it. New ones work.
    pub fn silence_connections(&self) {
        std::mem::take(&mut self.shared.network.lock().silence).cancel();
    }

    /// Closes every connection, open or new, until `restore`.
    pub fn outage(&self) {
        self.shared.network.lock().newcomers = Newcomers::Closed;
        self.close_connections();
    }

    /// Silences every connection, open or new, until `restore`.
    pub fn black_hole(&self) {
        self.shared.network.lock().newcomers = Newcomers::Ignored;
        self.silence_connections();
    }

    /// Ends an outage or a black hole. The connections that it caught are closed.
    pub fn restore(&self) {
        let before = std::mem::take(&mut self.shared.network.lock().newcomers);
        if before == Newcomers::Ignored {
            self.close_connections();
        }
    }
}

impl Shared {
    /// The rules that apply to a request, or to one event of a watch: observers, then at most one more.
    fn rules_for(&self, request: &Request, event: bool) -> Vec<RuleHandle> {
        let mut applying = Vec::new();
        let mut rules = self.rules.lock();
        rules.retain(|rule| !rule.is_lifted());
        let (observers, others) = rules
            .iter()
            .partition::<Vec<_>, _>(|rule| rule.action().observes());
        let takes =
            |rule: &&RuleHandle| rule.action().is_for_events() == event && rule.take(request);
        applying.extend(observers.into_iter().filter(takes).cloned());
        applying.extend(others.into_iter().find(takes).cloned());
        applying
    }
}
