//! The connection, and the one way by which a request leaves it.

use std::sync::Arc;
use std::time::Duration;

use azure_core::http::{Method, Request};
use capstan_door::{Door, Fault};
use parking_lot::Mutex;
use url::Url;

use crate::cache::Cache;
use crate::id::is_segment;
use crate::operation::Operations;
use crate::resume::Run;
use crate::wire::{Reply, Wire};
use crate::{Account, Entra, Id, Resource, Skus, faults, quota, reason, versions};

/// A location's SKUs come in one page of several megabytes.
const REPLY_LIMIT: usize = 48 << 20;
const LISTS_LAST: Duration = Duration::from_secs(5);
const SKUS_LAST: Duration = Duration::from_secs(3600);

pub(crate) type Query<'a> = &'a [(&'a str, &'a str)];

/// One identity's connection to one subscription. Clones share everything.
#[derive(Clone)]
pub struct Arm {
    pub(crate) shared: Arc<Connection>,
    /// Present after [`Self::resuming`].
    pub(crate) run: Option<Arc<Mutex<Run>>>,
    pub(crate) replaces_machines: bool,
}

pub(crate) struct Connection {
    pub door: Door,
    pub operations: Operations,
    /// By scope and URL.
    pub lists: Cache<(Id, Url), Arc<[Resource]>>,
    /// By location.
    pub skus: Cache<String, Arc<Skus>>,
    account: Account,
    endpoint: Url,
    entra: Entra,
    wire: Wire,
}

impl Arm {
    /// Proves the credentials, and that the subscription exists. `door` is the subscription's.
    pub async fn connect(door: Door, account: &Account) -> Result<Self, Fault> {
        let (environment, credentials) = (&account.environment, &account.credentials);
        let endpoint = Url::parse(&environment.resource_manager).ok();
        let endpoint = endpoint
            .filter(|it| it.scheme() == "https")
            .ok_or_else(|| {
                let message = "AZURE_RESOURCE_MANAGER_ENDPOINT must be an https URL";
                Fault::rejected("InvalidEnvironment", message)
            })?;
        let trusted = environment.trusted.as_deref();
        let login = format!("{}/{}", credentials.tenant, credentials.client);
        let cure = "correct the identity or its Secret";
        let connection = Connection {
            door,
            operations: Operations::default(),
            lists: Cache::new(LISTS_LAST),
            skus: Cache::new(SKUS_LAST),
            account: account.clone(),
            endpoint,
            entra: Entra::new(Door::new("entra", &login), credentials, trusted, cure)?,
            wire: Wire::new(REPLY_LIMIT, false, trusted)?,
        };
        let arm = Self {
            shared: Arc::new(connection),
            run: None,
            replaces_machines: false,
        };
        match arm.get(&arm.subscription()).await {
            // A role on a resource group may be all that the identity has.
            Err(fault) if fault.why().reason != reason::AUTHORIZATION_FAILED => Err(fault),
            _ => Ok(arm),
        }
    }

    /// The same connection, for mutations after which machines are replaced. `plan` says so.
    #[must_use]
    pub fn replacing_machines(&self) -> Self {
        Self {
            replaces_machines: true,
            ..self.clone()
        }
    }

    pub fn account(&self) -> &Account {
        &self.shared.account
    }

    pub fn subscription(&self) -> Id {
        Id::subscription(&self.account().subscription)
    }

    pub fn group(&self, name: &str) -> Id {
        self.subscription().group(name)
    }

    /// The address of a resource, or of its `action`.
    pub(crate) fn url(&self, id: &Id, action: Option<&str>, query: Query) -> Result<Url, Fault> {
        self.address(id.segments().chain(action), &id.kind(), query)
    }

    /// The address of a scope's resources of one kind.
    pub(crate) fn list_url(&self, scope: &Id, kind: &str, query: Query) -> Result<Url, Fault> {
        let member = scope.resource(kind, "");
        let collection = member.segments().take(member.segments().count() - 1);
        self.address(collection, &member.kind(), query)
    }

    fn address<'a>(
        &self,
        segments: impl Iterator<Item = &'a str>,
        kind: &str,
        query: Query,
    ) -> Result<Url, Fault> {
        let invalid = |message| Fault::rejected(reason::INVALID_NAME, message);
        let version = versions::of(kind)
            .ok_or_else(|| invalid(format!("{kind} is not a kind that is used here")))?;
        let mut url = self.shared.endpoint.clone();
        for segment in segments {
            if !is_segment(segment) {
                return Err(invalid(format!(
                    "{segment:?} cannot be part of the id of a {kind}; use a name that is not empty and has no slash"
                )));
            }
            if let Ok(mut path) = url.path_segments_mut() {
                path.pop_if_empty().push(segment);
            }
        }
        url.query_pairs_mut()
            .append_pair("api-version", version)
            .extend_pairs(query);
        Ok(url)
    }

    /// A link from a reply or a status, if our token may be sent there.
    pub(crate) fn own_link(&self, link: &str) -> Option<Url> {
        let url = Url::parse(link).ok()?;
        let is_plain = url.username().is_empty() && url.password().is_none();
        (is_plain && url.origin() == self.shared.endpoint.origin()).then_some(url)
    }

    /// Does all the waiting that a request needs, which must come before the guard's check.
    pub(crate) async fn prepare(&self, method: Method, url: Url) -> Result<Request, Fault> {
        let account = self.account();
        quota::spare(&account.subscription, method).await;
        let scope = format!("{}/.default", account.environment.audience);
        let token = self.shared.entra.token(&scope).await?;
        let mut request = Request::new(url, method);
        request.insert_header("authorization", format!("Bearer {}", token.secret));
        request.insert_header("accept", "application/json");
        Ok(request)
    }

    /// To be called within the door only. A refusal is a fault, unless it is `expected`.
    pub(crate) async fn send(
        &self,
        request: Request,
        doing: &str,
        expected: fn(&Reply) -> bool,
    ) -> Result<Reply, Fault> {
        let reply = self.shared.wire.send(&request).await;
        let reply =
            reply.map_err(|cause| faults::unavailable("cannot be reached").with_detail(cause))?;
        quota::note(&self.account().subscription, request.method(), &reply);
        if reply.status == 401 {
            self.shared.entra.forget().await;
        }
        if reply.is_success() || expected(&reply) {
            Ok(reply)
        } else {
            Err(faults::refusal(doing, &reply))
        }
    }

    /// Drops the shared lists that a change to `id` may have outdated.
    pub(crate) fn outdate(&self, id: &Id) {
        let group = |id: &Id| id.group_name().map(str::to_lowercase);
        let changed = group(id);
        let is_stale = |(scope, _): &(Id, Url)| group(scope).is_none_or(|it| Some(it) == changed);
        self.shared.lists.forget(is_stale);
    }
}
