//! The SOAP session: one login at a time, made again when vCenter forgets it.

use std::sync::Arc;
use std::time::{Duration, Instant};

use capstan_door::{Change, Door, Fault};
use tokio::sync::{Mutex, watch};

use crate::faults::{self, NOT_AUTHENTICATED, bad_reply, classify_localized};
use crate::transport::{Envelope, Transport};
use crate::xml::Element;
use crate::{Login, Reference};

const VIM: &str = "urn:vim25";
/// Asked for until the server has said which version it speaks.
const FIRST_VERSION: &str = "6.7";
/// The first version with `PbmCheckRequirements`.
const PBM_VERSION: &str = "6.5";
/// Callers that arrive together share one refusal, since each attempt counts towards a lock-out.
const REFUSAL_KEPT: Duration = Duration::from_secs(10);
/// Marks the operation ids that are ours.
pub const LABEL_PREFIX: &str = "capstan-";

/// A login that vCenter accepted.
pub struct Ticket {
    cookie: String,
    /// The user's name as vCenter spells it in tasks.
    pub user: String,
    /// The `ServiceContent`.
    pub content: Element,
}

pub struct Session {
    pub login: Login,
    pub transport: Transport,
    pub door: Door,
    pub current: watch::Sender<Option<Arc<Ticket>>>,
    /// Held during any login, SOAP or REST. It keeps the last refusal.
    pub turn: Mutex<Turn>,
    pub rest_token: parking_lot::Mutex<Option<String>>,
}

#[derive(Default)]
pub struct Turn {
    failure: Option<(Instant, Fault)>,
}

impl Turn {
    /// Makes the attempt, unless one failed while the caller, who came at `arrived`, was queueing.
    pub async fn attempt<T>(
        &mut self,
        arrived: Instant,
        login: impl Future<Output = Result<T, Fault>>,
    ) -> Result<T, Fault> {
        if let Some((at, fault)) = &self.failure
            && (*at > arrived || matches!(fault, Fault::Denied(_)) && at.elapsed() < REFUSAL_KEPT)
        {
            return Err(fault.clone());
        }
        let result = login.await;
        self.failure = (result.as_ref().err()).map(|fault| (Instant::now(), fault.clone()));
        result
    }
}

/// Starts a call of `name` on `object`.
pub fn method(name: &str, object: &Reference) -> Element {
    Element::new(name).child(object.element("_this"))
}

impl Ticket {
    /// One of the singletons in the service content, such as `searchIndex`.
    pub fn service(&self, name: &str) -> Result<Reference, Fault> {
        Reference::read(self.content.at(name))
            .ok_or_else(|| bad_reply("RetrieveServiceContent", format!("it names no {name}")))
    }
}

impl Session {
    pub fn new(door: Door, login: Login) -> Result<Self, Fault> {
        Ok(Self {
            transport: Transport::new(&login)?,
            door,
            current: watch::Sender::new(None),
            turn: Mutex::default(),
            rest_token: parking_lot::Mutex::default(),
            login,
        })
    }

    pub async fn ticket(&self) -> Result<Arc<Ticket>, Fault> {
        let current = || self.current.borrow().clone();
        if let Some(ticket) = current() {
            return Ok(ticket);
        }
        let arrived = Instant::now();
        let mut turn = self.turn.lock().await;
        if let Some(ticket) = current() {
            return Ok(ticket);
        }
        let ticket = Arc::new(turn.attempt(arrived, self.log_in()).await?);
        self.current.send_replace(Some(ticket.clone()));
        Ok(ticket)
    }

    async fn log_in(&self) -> Result<Ticket, Fault> {
        let mut ticket = Ticket {
            cookie: String::new(),
            user: String::new(),
            content: Element::default(),
        };
        let instance = Reference::new("ServiceInstance", "ServiceInstance");
        let call = method("RetrieveServiceContent", &instance);
        let reply = self
            .read_as(&ticket, "RetrieveServiceContent", &call)
            .await?;
        ticket.content = reply.at("returnval").clone();
        if ticket.content.at("about/apiType").text != "VirtualCenter" {
            let server = &self.login.endpoint;
            let message = format!("{server} is not a vCenter; an ESXi host cannot clone VMs");
            return Err(Fault::rejected("NotAVCenter", message));
        }
        let call = method("Login", &ticket.service("sessionManager")?)
            .field("userName", &self.login.user)
            .field("password", &self.login.password);
        let sent = self.transport.soap(self.envelope(&ticket, None), &call);
        let (reply, cookie) = match self.door.read("Login", sent).await {
            Err(fault) if faults::is(&fault, "InvalidLogin") => return Err(self.login.refused()),
            // A user with no role at all is turned away here, and that too is the credential's fault.
            Err(Fault::Rejected(why)) if why.reason == "NoPermission" => {
                return Err(Fault::Denied(why));
            }
            other => other?,
        };
        ticket.cookie = cookie.ok_or_else(|| bad_reply("Login", "it sets no session cookie"))?;
        ticket.user = reply.string("returnval/userName");
        Ok(ticket)
    }

    /// Forgets a ticket that vCenter no longer honours, unless it has been replaced already.
    pub fn expire(&self, ticket: &Arc<Ticket>) {
        self.current.send_if_modified(|current| {
            let is_stale = |current: &mut Arc<Ticket>| Arc::ptr_eq(current, ticket);
            current.take_if(is_stale).is_some()
        });
    }

    pub async fn log_out(&self) {
        self.rest_log_out().await;
        if let Some(ticket) = self.current.send_replace(None)
            && let Ok(manager) = ticket.service("sessionManager")
            && let Err(fault) = (self.read_as(&ticket, "Logout", &method("Logout", &manager))).await
        {
            tracing::debug!(%fault, "Could not log out of vCenter");
        }
    }

    pub async fn service(&self, name: &str) -> Result<Reference, Fault> {
        self.ticket().await?.service(name)
    }

    fn envelope<'a>(&self, ticket: &'a Ticket, header: Option<Element>) -> Envelope<'a> {
        let version = match ticket.content.at("about/apiVersion").text.as_str() {
            "" => FIRST_VERSION,
            version => version,
        };
        Envelope {
            url: self.login.endpoint.sdk(),
            namespace: VIM,
            version,
            cookie: &ticket.cookie,
            header,
        }
    }

    /// Sends a call with neither door nor renewal.
    pub async fn send(&self, ticket: &Ticket, call: &Element) -> Result<Element, Fault> {
        let (reply, _) = self
            .transport
            .soap(self.envelope(ticket, None), call)
            .await?;
        // The property collector answers an expired session with a fault for each property.
        let objects = reply.at("returnval").all("objects");
        let expired = objects
            .map(|object| object.at("missingSet/fault"))
            .find(|error| error.at("fault").type_name() == NOT_AUTHENTICATED)
            .map(|error| classify_localized(&call.name, error));
        expired.map_or(Ok(reply), Err)
    }

    /// For objects that live and die with one login, such as views and collectors.
    pub async fn read_as(
        &self,
        ticket: &Ticket,
        operation: &'static str,
        call: &Element,
    ) -> Result<Element, Fault> {
        self.door.read(operation, self.send(ticket, call)).await
    }

    /// Runs `work` again under a new login if the session had expired; vCenter then did nothing.
    pub async fn renewing<T, F>(&self, work: impl Fn(Arc<Ticket>) -> F) -> Result<T, Fault>
    where
        F: Future<Output = Result<T, Fault>>,
    {
        let ticket = self.ticket().await?;
        match work(ticket.clone()).await {
            Err(fault) if faults::is(&fault, NOT_AUTHENTICATED) => {
                self.expire(&ticket);
                work(self.ticket().await?).await
            }
            other => other,
        }
    }

    pub async fn read(&self, operation: &'static str, call: &Element) -> Result<Element, Fault> {
        self.renewing(|ticket| async move { self.read_as(&ticket, operation, call).await })
            .await
    }

    /// `label` comes back in the `activationId` of the task that the call starts.
    pub async fn change(
        &self,
        change: &Change,
        label: Option<&str>,
        call: &Element,
    ) -> Result<Element, Fault> {
        self.renewing(|ticket| async move {
            let id = |label| Element::new("operationID").text(format!("{LABEL_PREFIX}{label}"));
            let envelope = self.envelope(&ticket, label.map(id));
            let sent = self.transport.soap(envelope, call);
            Ok(self.door.change(change.clone(), sent).await?.0)
        })
        .await
    }

    /// Calls the storage policy service, which borrows this session.
    pub async fn read_pbm(
        &self,
        operation: &'static str,
        call: &Element,
    ) -> Result<Element, Fault> {
        self.renewing(|ticket| async move {
            let cookie = ticket.cookie.trim_matches('"');
            let envelope = Envelope {
                url: self.login.endpoint.at("/pbm"),
                namespace: "urn:pbm",
                version: PBM_VERSION,
                cookie: &ticket.cookie,
                header: Some(Element::new("vcSessionCookie").text(cookie)),
            };
            let sent = self.transport.soap(envelope, call);
            Ok(self.door.read(operation, sent).await?.0)
        })
        .await
    }
}
