//! All state, and a request's way through authentication, injected faults and validation.

use std::collections::HashMap;
use std::time::{Duration, Instant};

use serde_json::{Value, json};

use crate::message::{Call, Outcome, Refusal, Reply, Request, new_id};
use crate::rule::{Injected, Rule};
use crate::schema;
use crate::service::{Catalogue, Organisation, Service};

pub const REALM: &str = "/auth/realms/redhat-external";
const CLUSTERS_API: &str = "/api/clusters_mgmt/v1/";
const CURRENT_ACCOUNT: &str = "/api/accounts_mgmt/v1/current_account";

pub struct World {
    pub url: String,
    pub members: HashMap<String, Member>,
    pub tokens: HashMap<String, Token>,
    pub organisations: HashMap<String, Organisation>,
    pub violations: Vec<String>,
    catalogue: Catalogue,
}

/// One set of credentials.
pub struct Member {
    pub organisation: String,
    pub secret: String,
    pub offline_token: Option<String>,
    pub revoked: bool,
    pub token_lifetime: Duration,
    pub logins: usize,
    pub calls: Vec<Call>,
    pub rules: Vec<Rule>,
}

pub struct Token {
    pub member: String,
    pub expires: Instant,
}

impl World {
    pub fn new(url: &str) -> Self {
        schema::published();
        Self {
            url: url.into(),
            members: HashMap::new(),
            tokens: HashMap::new(),
            organisations: HashMap::new(),
            violations: Vec::new(),
            catalogue: Catalogue::default(),
        }
    }

    pub fn enrol(&mut self, name: &str, organisation: &str) -> &mut Member {
        self.members.entry(name.into()).or_insert_with(|| Member {
            organisation: organisation.into(),
            secret: new_id(),
            offline_token: None,
            revoked: false,
            token_lifetime: Duration::from_secs(900),
            logins: 0,
            calls: Vec::new(),
            rules: Vec::new(),
        })
    }

    pub fn member(&mut self, name: &str) -> &mut Member {
        self.enrol(name, name)
    }

    /// The member's organisation, brought up to the present.
    pub fn service(&mut self, member: &str) -> Service<'_> {
        let organisation = self.member(member).organisation.clone();
        let mut service = Service {
            org: self.organisations.entry(organisation).or_default(),
            catalogue: &self.catalogue,
            url: &self.url,
        };
        service.advance();
        service
    }

    pub fn offer(&mut self, version: &str, channel_group: &str) {
        self.catalogue.offer(version, channel_group);
        for name in self.members.keys().cloned().collect::<Vec<_>>() {
            self.service(&name).refresh_versions();
        }
    }

    /// `None` if the reply is to be lost.
    pub fn serve(&mut self, request: &Request) -> Option<Reply> {
        let path = request.path.as_str();
        if path.strip_prefix(REALM) == Some("/protocol/openid-connect/token") {
            self.grant(request)
        } else if path == "/oauth/authorize" {
            Some(self.authorize(request))
        } else if path.starts_with(CLUSTERS_API) || path == CURRENT_ACCOUNT {
            self.api(request)
        } else {
            Some(Reply::empty(404))
        }
    }

    /// Answers through `serve`, unless one of the member's rules steps in. Also says whether the
    /// reply arrives.
    pub fn under_rules(
        &mut self,
        member: &str,
        request: &Request,
        serve: impl FnOnce(&mut Self) -> Reply,
    ) -> (Reply, bool) {
        let mut rules = self.member(member).rules.iter_mut();
        match rules.find_map(|rule| rule.fire(request)) {
            Some(Injected::Refuse(status, reason)) => (Refusal::new(status, reason).into(), true),
            Some(Injected::Throttle(seconds)) => {
                let reply = Reply::from(Refusal::new(429, "Too many requests"));
                (reply.with_header("retry-after", seconds.to_string()), true)
            }
            Some(Injected::LoseReply) => (serve(self), false),
            None => (serve(self), true),
        }
    }

    fn api(&mut self, request: &Request) -> Option<Reply> {
        let unauthorised = || Reply::from(Refusal::new(401, "Bearer token is invalid or expired"));
        let bearer = request.authorization.strip_prefix("Bearer ");
        let Some(token) = bearer.and_then(|token| self.tokens.get(token)) else {
            return Some(unauthorised());
        };
        let (member, expired) = (token.member.clone(), token.expires <= Instant::now());
        let body = serde_json::from_slice(&request.body).unwrap_or(Value::Null);
        let (reply, arrives) = if expired || self.member(&member).revoked {
            (unauthorised(), true)
        } else {
            self.under_rules(&member, request, |world| {
                let outcome = world.validated(&member, request, &body);
                outcome.unwrap_or_else(Reply::from)
            })
        };
        if let Some(description) = schema::published() {
            self.note(request, "reply", &description.check_reply(request, &reply));
        }
        let query = request.query.iter().map(|(k, v)| format!("{k}={v}"));
        self.member(&member).calls.push(Call {
            method: request.method.clone(),
            path: request.path.clone(),
            query: query.collect::<Vec<_>>().join("&"),
            body,
            status: reply.status,
        });
        arrives.then_some(reply)
    }

    fn validated(&mut self, member: &str, request: &Request, body: &Value) -> Outcome {
        let mut faults = schema::published()
            .map(|description| description.check_request(request, body))
            .unwrap_or_default();
        self.note(request, "request", &faults);
        if matches!(request.method.as_str(), "POST" | "PATCH") && !body.is_object() {
            faults.push("the body is not a JSON object".into());
        }
        if !faults.is_empty() {
            return Err(Refusal::new(400, faults.join("; ")));
        }
        let mut service = self.service(member);
        match request.path.strip_prefix(CLUSTERS_API) {
            Some(path) => service.route(request, path, body),
            None => Ok(Reply::new(
                200,
                json!({
                    "kind": "Account",
                    "id": format!("id-{member}"),
                    "username": member,
                    "organization": {"kind": "Organization", "id": service.org.id},
                }),
            )),
        }
    }

    fn note(&mut self, request: &Request, side: &str, faults: &[String]) {
        let Request { method, path, .. } = request;
        let line = |fault| format!("{method} {path}, {side}: {fault}");
        self.violations.extend(faults.iter().map(line));
    }
}
