//! The token endpoint, and the OAuth server that every cluster has.

use std::collections::HashMap;
use std::time::{Duration, Instant};

use base64::Engine;
use base64::engine::general_purpose::{STANDARD, URL_SAFE_NO_PAD};
use serde_json::json;
use url::form_urlencoded;

use crate::message::{Reply, Request, new_id};
use crate::world::{REALM, Token, World};

const PUBLIC_CLIENT: &str = "cloud-services";

impl World {
    pub fn jwt(&self, kind: &str, member: &str, lifetime: Option<Duration>) -> String {
        let mut claims = json!({
            "typ": kind,
            "iss": format!("{}{REALM}", self.url),
            "sub": member,
            "azp": PUBLIC_CLIENT,
        });
        if let Some(lifetime) = lifetime {
            claims["exp"] = (jiff::Timestamp::now() + lifetime).as_second().into();
        }
        let parts = [r#"{"alg":"HS256"}"#.into(), claims.to_string(), new_id()];
        parts.map(|part| URL_SAFE_NO_PAD.encode(part)).join(".")
    }

    pub fn access_token(&mut self, member: &str, lifetime: Duration) -> String {
        let text = self.jwt("Bearer", member, Some(lifetime));
        let token = Token {
            member: member.into(),
            expires: Instant::now() + lifetime,
        };
        self.tokens.insert(text.clone(), token);
        text
    }

    pub fn grant(&mut self, request: &Request) -> Option<Reply> {
        let form: HashMap<_, _> = form_urlencoded::parse(&request.body).into_owned().collect();
        let field = |name| form.get(name).map_or("", String::as_str);
        let refuse = |status, error, description| {
            let body = json!({"error": error, "error_description": description});
            Reply::new(status, body)
        };
        let (claimant, refusal) = match (request.method.as_str(), field("grant_type")) {
            ("POST", "client_credentials") => {
                let (id, secret) = basic(request)
                    .unwrap_or_else(|| (field("client_id").into(), field("client_secret").into()));
                let genuine = self.members.get(&id).map(|member| member.secret == secret);
                let refusal = refuse(401, "unauthorized_client", "Invalid client credentials");
                (genuine.map(|genuine| (id, genuine)), refusal)
            }
            ("POST", "refresh_token") => {
                let token = Some(field("refresh_token"));
                let mut members = self.members.iter();
                let holder = members.find(|(_, member)| member.offline_token.as_deref() == token);
                let genuine = field("client_id") == PUBLIC_CLIENT;
                let refusal = refuse(400, "invalid_grant", "Offline user session not found");
                (holder.map(|(name, _)| (name.clone(), genuine)), refusal)
            }
            _ => (None, refuse(400, "unsupported_grant_type", "Unsupported")),
        };
        let Some((name, genuine)) = claimant else {
            return Some(refusal);
        };
        self.member(&name).logins += 1;
        let (reply, arrives) = self.under_rules(&name, request, |world| {
            let member = world.member(&name);
            if member.revoked || !genuine {
                return refusal;
            }
            let lifetime = member.token_lifetime;
            let body = json!({
                "access_token": world.access_token(&name, lifetime),
                "expires_in": lifetime.as_secs(),
                "token_type": "Bearer",
            });
            Reply::new(200, body)
        });
        arrives.then_some(reply)
    }

    /// All clusters share this address, so the user and the password tell which one is meant.
    pub fn authorize(&mut self, request: &Request) -> Reply {
        if request.parameter("client_id") != "openshift-challenging-client"
            || request.parameter("response_type") != "token"
        {
            return Reply::empty(400);
        }
        let login = basic(request).filter(|_| request.has_csrf_token);
        let found = login.and_then(|(username, password)| {
            let mut organisations = self.organisations.values_mut();
            organisations.find(|organisation| organisation.accepts(&username, &password))
        });
        let Some(organisation) = found else {
            return Reply::empty(401);
        };
        organisation.cluster_logins += 1;
        let location = format!(
            "{}/oauth/token/implicit#access_token=sha256~{}&expires_in={}&token_type=Bearer",
            self.url,
            new_id(),
            organisation.cluster_token_lifetime.as_secs(),
        );
        Reply::empty(302).with_header("location", location)
    }
}

fn basic(request: &Request) -> Option<(String, String)> {
    let encoded = request.authorization.strip_prefix("Basic ")?;
    let pair = String::from_utf8(STANDARD.decode(encoded).ok()?).ok()?;
    let (name, secret) = pair.split_once(':')?;
    Some((name.into(), secret.into()))
}
