//! One look at a management cluster, for commands that end.

use std::time::Duration;

use capstan_cache::{Cause, Kind, ObjectMeta, Unavailable};
use capstan_contract::names::WATCH_FILTER_LABEL;
use capstan_gate::wire::{self, Failure};
use capstan_gate::{Availability, Gate};
use k8s_openapi::api::coordination::v1::Lease;
use k8s_openapi::api::core::v1::Event;
use kube::Client;
use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::Value;

use crate::client::{Connector, Writes};
use crate::exit::{Error, with_causes};
use crate::flags::common;
use crate::{Config, Manager};

/// Longer than the API server waits for a conversion webhook, so that we hear its verdict.
const LIST_DEADLINE: Duration = Duration::from_secs(35);
const DEADLINE: Duration = Duration::from_secs(15);
const PAGE_LIMIT: usize = 64 << 20;
const EVENT: Kind = Kind::namespaced("", "Event", "events", &["v1"]);
const LEASE: Kind = Kind::namespaced("coordination.k8s.io", "Lease", "leases", &["v1"]);

#[derive(Deserialize)]
pub(super) struct Object {
    pub metadata: ObjectMeta,
    #[serde(default)]
    pub status: Value,
}

#[derive(Deserialize)]
struct Page<T> {
    metadata: Value,
    items: Vec<T>,
}

pub(super) struct Inventory<'a> {
    pub client: Client,
    pub config: &'a Config,
    gate: Gate,
}

impl<'a> Inventory<'a> {
    /// Fails at once if the API server does not answer, which a manager would wait out.
    pub async fn open(
        manager: &Manager,
        config: &'a Config,
        writes: Writes,
    ) -> Result<Self, Error> {
        let connector = Connector::new(manager, config).await?;
        let client = connector.client(writes)?;
        if let Err(failure) = wire::get(&client, "/api", DEADLINE).await {
            return Err(Error::Failed(format!(
                "cannot use the API server at {}; check the kubeconfig and the network: {}",
                connector.host(),
                with_causes(&failure)
            )));
        }
        Ok(Self {
            gate: Gate::start(client.clone()),
            client,
            config,
        })
    }

    /// The version that a manager would read.
    pub async fn version(&self, kind: &Kind) -> Result<String, Unavailable> {
        let mut watch = self.gate.watch(kind);
        let known = watch.wait_for(|now| *now != Availability::Unknown);
        drop(tokio::time::timeout(DEADLINE, known).await);
        let cause = match watch.borrow().clone() {
            Availability::Served { version } => return Ok(version),
            Availability::Absent => Cause::Absent,
            Availability::NotEstablished => Cause::NotEstablished,
            Availability::OtherVersions(served) => Cause::OtherVersions(served),
            Availability::Unknown => Cause::Failing("discovery does not answer".into()),
        };
        Err(Unavailable {
            kind: kind.clone(),
            cause,
        })
    }

    /// The objects within `--namespace` and `--watch-filter`, at whichever version is served.
    pub async fn objects(&self, kind: &Kind) -> Result<Vec<Object>, Unavailable> {
        let version = match self.version(kind).await {
            Ok(version) => version,
            Err(Unavailable {
                cause: Cause::OtherVersions(mut served),
                ..
            }) => served.pop().unwrap_or_default(),
            Err(unavailable) => return Err(unavailable),
        };
        let filter = self.config.optional(common::WATCH_FILTER);
        let selector = filter.map(|value| format!("{WATCH_FILTER_LABEL}={value}"));
        let query = format!("labelSelector={}", escape(&selector.unwrap_or_default()));
        self.list(kind, &version, &query).await
    }

    /// The Warning Events that `reporter` has recorded within `--namespace`.
    pub async fn warnings(&self, reporter: &str) -> Result<Vec<Event>, Unavailable> {
        let selector = format!("type=Warning,reportingComponent={reporter}");
        let query = format!("fieldSelector={}", escape(&selector));
        self.list(&EVENT, "v1", &query).await
    }

    /// Whether a kind is served, and one of its objects can be read.
    pub async fn probe(&self, kind: &Kind) -> Result<(), Unavailable> {
        let version = self.version(kind).await?;
        // These need no conversion, and their content is none of our business.
        if kind.group().is_empty() {
            return Ok(());
        }
        self.page::<Object>(kind, &version, "limit=1")
            .await
            .map(drop)
    }

    pub fn lease_name(&self) -> (&str, &str) {
        let namespace = self.config.lease_namespace().unwrap_or_default();
        (namespace, self.config.text(common::LEASE_NAME))
    }

    pub async fn lease(&self) -> Result<Option<Lease>, Failure> {
        let (namespace, name) = self.lease_name();
        let path = LEASE.path("v1", Some(namespace), Some(name));
        match wire::get(&self.client, &path, DEADLINE).await {
            Ok(body) => serde_json::from_slice(&body).map_err(|_| Failure::Malformed),
            Err(failure) if failure.code() == Some(404) => Ok(None),
            Err(failure) => Err(failure),
        }
    }

    async fn list<T: DeserializeOwned>(
        &self,
        kind: &Kind,
        version: &str,
        query: &str,
    ) -> Result<Vec<T>, Unavailable> {
        let (mut all, mut token) = (Vec::new(), String::new());
        loop {
            let query = format!("{query}&limit=100&continue={token}");
            let page = self.page(kind, version, &query).await?;
            all.extend(page.items);
            match page.metadata["continue"].as_str() {
                Some(next) if !next.is_empty() => token = escape(next),
                _ => return Ok(all),
            }
        }
    }

    async fn page<T: DeserializeOwned>(
        &self,
        kind: &Kind,
        version: &str,
        query: &str,
    ) -> Result<Page<T>, Unavailable> {
        let path = kind.path(version, self.config.optional(common::NAMESPACE), None);
        let read = async {
            let request = http::Request::get(format!("{path}?{query}")).body(Vec::new());
            let request = request.map_err(|e| Failure::Transport(kube::Error::HttpError(e)))?;
            let body = wire::send(&self.client, request, PAGE_LIMIT, LIST_DEADLINE).await?;
            serde_json::from_slice(&body).map_err(|_| Failure::Malformed)
        };
        read.await.map_err(|failure: Failure| Unavailable {
            kind: kind.clone(),
            cause: match failure.code() {
                Some(403) => Cause::Forbidden,
                _ => Cause::Failing(with_causes(&failure)),
            },
        })
    }
}

fn escape(text: &str) -> String {
    utf8_percent_encode(text, NON_ALPHANUMERIC).to_string()
}
