//! Ties a cache to the API server, at whichever version the gate says is served.

use std::{sync::Arc, time::Duration};

use capstan_gate::{
    Availability, Gate, Kind,
    feed::{self, Health, Sink, Source, Update},
    wire::{self, Failure},
};
use kube::Client;
use serde_json::value::RawValue;
use tokio::time::timeout;
use tokio_util::task::AbortOnDropHandle;

use crate::{Cause, FetchError, Key, Unavailable};

const FETCH_DEADLINE: Duration = Duration::from_secs(15);
/// How long discovery may take at start-up before it counts as failing.
const DISCOVERY_GRACE: Duration = Duration::from_secs(5);

/// The version being read, or why none is.
pub type State = Result<String, Cause>;

/// A cache, as its link sees it.
pub trait Follower: Send + 'static {
    fn state(&self) -> State;
    fn set_state(&mut self, state: State);
    fn update(&mut self, version: &str, update: Update<'_>);
}

#[derive(Clone)]
pub struct Link {
    pub client: Client,
    pub gate: Gate,
    pub kind: Kind,
    pub namespace: Option<String>,
}

impl Link {
    pub fn unavailable(&self, cause: Cause) -> Unavailable {
        Unavailable {
            kind: self.kind.clone(),
            cause,
        }
    }

    /// Whether the watch would see this object.
    pub fn covers(&self, key: &Key) -> bool {
        self.namespace
            .as_ref()
            .is_none_or(|namespace| *namespace == key.namespace)
    }

    pub fn spawn(
        &self,
        metadata_only: bool,
        cache: Box<dyn Follower>,
    ) -> Arc<AbortOnDropHandle<()>> {
        let relay = Relay {
            link: self.clone(),
            cache,
            version: String::new(),
        };
        Arc::new(AbortOnDropHandle::new(tokio::spawn(
            relay.run(metadata_only),
        )))
    }

    /// Reads one object from the API server.
    pub async fn fetch(
        &self,
        version: &str,
        key: &Key,
    ) -> Result<Option<Box<RawValue>>, FetchError> {
        if !can_be_named(&key.name) || (self.kind.is_namespaced() && !can_be_named(&key.namespace))
        {
            return Ok(None);
        }
        let path = self
            .kind
            .path(version, Some(&key.namespace), Some(&key.name));
        let undecodable =
            |why: Failure| self.unavailable(crate::object::undecodable(key, &why.to_string()));
        match wire::get(&self.client, &path, FETCH_DEADLINE).await {
            Ok(body) => Ok(Some(
                serde_json::from_slice(&body).map_err(|_| undecodable(Failure::Malformed))?,
            )),
            Err(failure) if failure.is_missing(&key.name) => Ok(None),
            Err(Failure::Refused(status)) => Err(match status.code {
                403 => self.unavailable(Cause::Forbidden).into(),
                404 => {
                    self.gate.recheck(&self.kind);
                    kube::Error::Api(status).into()
                }
                _ => kube::Error::Api(status).into(),
            }),
            Err(Failure::Transport(error)) => Err(error.into()),
            Err(Failure::TimedOut) => Err(FetchError::TimedOut),
            Err(failure) => Err(undecodable(failure).into()),
        }
    }
}

/// The API server gives no object such a name, and as a path each would address something else.
fn can_be_named(name: &str) -> bool {
    !matches!(name, "" | "." | "..") && !name.contains(['/', '%'])
}

struct Relay {
    link: Link,
    cache: Box<dyn Follower>,
    version: String,
}

impl Relay {
    async fn run(mut self, metadata_only: bool) {
        let mut gate = self.link.gate.watch(&self.link.kind);
        loop {
            let seen = gate.borrow_and_update().clone();
            let cause = match seen.clone() {
                Availability::Served { version } => {
                    // The watch itself shows whether it works, so failing discovery does not stop it.
                    let moved = gate.wait_for(|now| *now != seen && *now != Availability::Unknown);
                    tokio::select! {
                        open = async { moved.await.is_ok() } => if open { continue } else { return },
                        () = self.read(version, metadata_only) => return,
                    }
                }
                Availability::Unknown => {
                    if self.cache.state() == Err(Cause::Syncing)
                        && let Ok(Ok(())) = timeout(DISCOVERY_GRACE, gate.changed()).await
                    {
                        continue;
                    }
                    Cause::Failing("the API server does not say whether it is served".to_owned())
                }
                Availability::Absent => Cause::Absent,
                Availability::NotEstablished => Cause::NotEstablished,
                Availability::OtherVersions(served) => Cause::OtherVersions(served),
            };
            self.set_state(Err(cause));
            if gate.changed().await.is_err() {
                return;
            }
        }
    }

    async fn read(&mut self, version: String, metadata_only: bool) {
        let serving = self.cache.state().is_ok();
        if !serving {
            self.set_state(Err(Cause::Syncing));
        }
        let path = self
            .link
            .kind
            .path(&version, self.link.namespace.as_deref(), None);
        self.version = version;
        feed::follow(
            Source {
                client: self.link.client.clone(),
                path,
                metadata_only,
            },
            self,
            serving,
        )
        .await;
    }

    fn set_state(&mut self, state: State) {
        if self.cache.state() != state {
            tracing::debug!(kind = %self.link.kind, ?state, "Cache changed state");
            self.cache.set_state(state);
        }
    }
}

impl Sink for Relay {
    fn update(&mut self, update: Update<'_>) {
        match update {
            Update::NotServed => self.link.gate.recheck(&self.link.kind),
            Update::Health(Health::Live) => self.set_state(Ok(self.version.clone())),
            Update::Health(Health::Forbidden) => self.set_state(Err(Cause::Forbidden)),
            Update::Health(Health::Failing(why)) => {
                self.set_state(Err(Cause::Failing(why.to_owned())))
            }
            update => self.cache.update(&self.version, update),
        }
    }
}
