//! A stateful stand-in for OpenShift Cluster Manager, its login service and its clusters' OAuth
//! servers, on one loopback port. For tests and the demo only.
//!
//! Every control belongs to an [`Account`], so tests that run at once can share one fake. It makes
//! nothing in AWS, and so checks no role, subnet or quota.

mod account;
mod login;
mod message;
mod rule;
mod schema;
mod search;
mod server;
mod service;
mod world;

use std::io;
use std::net::{Ipv4Addr, TcpListener};
use std::sync::Arc;

use parking_lot::Mutex;
use tokio::sync::oneshot;

pub use account::Account;
pub use message::Call;
pub use rule::Rule;

use world::World;

/// Serves on a thread of its own until it and its clones are dropped.
#[derive(Clone)]
pub struct FakeOcm {
    url: Arc<str>,
    world: Arc<Mutex<World>>,
    _stop: Arc<oneshot::Sender<()>>,
}

impl FakeOcm {
    pub fn start() -> io::Result<Self> {
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0))?;
        let url = format!("http://{}", listener.local_addr()?);
        let world = Arc::new(Mutex::new(World::new(&url)));
        let stop = server::spawn(listener, Arc::clone(&world))?;
        Ok(Self {
            url: url.into(),
            world,
            _stop: Arc::new(stop),
        })
    }

    pub fn url(&self) -> &str {
        &self.url
    }

    /// The account of this name. A new one gets an organisation of its own.
    pub fn account(&self, name: &str) -> Account {
        self.world.lock().enrol(name, name);
        Account::new(self.clone(), name)
    }

    /// Offers one more version, such as `4.21.0` in `stable`.
    pub fn offer(&self, version: &str, channel_group: &str) {
        self.world.lock().offer(version, channel_group);
    }

    /// Whether OCM's OpenAPI description was found, without which there are no violations.
    pub fn validates(&self) -> bool {
        schema::published().is_some()
    }

    /// The requests and replies so far that broke the OpenAPI description.
    pub fn violations(&self) -> Vec<String> {
        self.world.lock().violations.clone()
    }
}
