//! Who can log in to a cluster: htpasswd users and groups, or else an external provider and
//! break-glass credentials.

use jiff::{SignedDuration, Timestamp};
use serde_json::{Value, json};

use super::store::merged;
use super::{Organisation, Service};
use crate::message::{Outcome, items, new_id, require, text};

const SHORTEST_BREAK_GLASS: SignedDuration = SignedDuration::from_mins(10);
const LONGEST_BREAK_GLASS: SignedDuration = SignedDuration::from_hours(24);

/// A cluster has one way of logging in or the other, for life.
pub(super) fn check_mode(cluster: &Value, rest: &[&str]) -> Outcome<()> {
    let external = cluster["external_auth_config"]["enabled"] == true;
    match rest {
        ["identity_providers" | "groups", ..] => require(
            !external,
            "This is not supported for clusters with external authentication configured",
        ),
        ["external_auth_config" | "break_glass_credentials", ..] => require(
            external,
            "External authentication configuration is not enabled for this cluster",
        ),
        _ => Ok(()),
    }
}

impl Organisation {
    pub fn accepts(&self, username: &str, password: &str) -> bool {
        self.documents.iter().any(|(path, user)| {
            path.contains("/htpasswd_users/")
                && user["username"] == username
                && user["password"] == password
        })
    }
}

impl Service<'_> {
    pub(super) fn create_identity_provider(&mut self, providers: &str, body: &Value) -> Outcome {
        self.check_unique(providers, "name", body)?;
        let users = items(&body["htpasswd"]["users"]["items"]);
        require(
            body["type"] == "HTPasswdIdentityProvider" && !users.is_empty(),
            "The fake serves only htpasswd providers, which need a user",
        )?;
        users.iter().try_for_each(check_user)?;
        let provider =
            json!({"name": body["name"], "type": body["type"], "mapping_method": "claim"});
        let path = self
            .org
            .add(providers, &new_id(), "IdentityProvider", provider);
        for user in users {
            self.create_user(&format!("{path}/htpasswd_users"), user)?;
        }
        self.show(201, &path)
    }

    pub(super) fn create_user(&mut self, users: &str, body: &Value) -> Outcome {
        check_user(body)?;
        self.check_unique(users, "username", body)?;
        let path = self.org.add(users, &new_id(), "", body.clone());
        self.show(201, &path)
    }

    pub(super) fn set_password(&mut self, path: &str, patch: &Value) -> Outcome {
        let user = merged(self.org.get(path)?, patch);
        check_user(&user)?;
        self.org.replace(path, user);
        self.show(200, path)
    }

    pub(super) fn add_member(&mut self, group: &str, members: &str, body: &Value) -> Outcome {
        require(
            ["cluster-admins", "dedicated-admins"].contains(&group),
            format!("Group '{group}' does not exist"),
        )?;
        self.check_unique(members, "id", body)?;
        let path = self.org.add(members, text(&body["id"]), "User", json!({}));
        self.show(201, &path)
    }

    pub(super) fn create_external_auth(&mut self, providers: &str, body: &Value) -> Outcome {
        self.check_unique(providers, "id", body)?;
        require(
            self.org.children(providers).is_empty(),
            "A cluster can have only one external authentication provider",
        )?;
        check_external_auth(body)?;
        let id = text(&body["id"]);
        let path = self.org.add(providers, id, "ExternalAuth", body.clone());
        self.show(201, &path)
    }

    pub(super) fn update_external_auth(&mut self, path: &str, patch: &Value) -> Outcome {
        let old = self.org.get(path)?;
        let provider = merged(old, patch);
        require(provider["id"] == old["id"], "Attribute 'id' cannot change")?;
        check_external_auth(&provider)?;
        self.org.replace(path, provider);
        self.show(200, path)
    }

    pub(super) fn create_break_glass(&mut self, credentials: &str, body: &Value) -> Outcome {
        self.check_unique(credentials, "username", body)?;
        let username = text(&body["username"]);
        let allowed = |c: char| c.is_ascii_alphanumeric() || matches!(c, '-' | '.');
        require(
            username.chars().all(allowed),
            format!("The username '{username}' may hold only letters, digits, '-' and '.'"),
        )?;
        let expiry = text(&body["expiration_timestamp"]).parse::<Timestamp>();
        let lifetime = expiry.map(|expiry| expiry.duration_since(Timestamp::now()));
        require(
            lifetime.is_ok_and(|time| (SHORTEST_BREAK_GLASS..=LONGEST_BREAK_GLASS).contains(&time)),
            "Expiration needs to be between 10 minutes and 24 hours from now",
        )?;
        let credential = merged(body, &json!({"status": "created"}));
        let kind = "BreakGlassCredential";
        let path = self.org.add(credentials, &new_id(), kind, credential);
        self.org.start(&path);
        self.show(201, &path)
    }

    pub(super) fn step_break_glass(&mut self, path: &str) -> bool {
        self.org.edit(path, |credential| {
            let user = &credential["username"];
            let kubeconfig = json!({
                "apiVersion": "v1",
                "kind": "Config",
                "clusters": [{"name": "cluster", "cluster": {"server": self.url}}],
                "users": [{"name": user, "user": {"token": new_id()}}],
                "contexts": [{"name": "admin", "context": {"cluster": "cluster", "user": user}}],
                "current-context": "admin",
            });
            credential["kubeconfig"] = kubeconfig.to_string().into();
            credential["status"] = "issued".into();
        });
        false
    }

    fn check_unique(&self, collection: &str, field: &str, body: &Value) -> Outcome<()> {
        let value = text(&body[field]);
        require(
            !value.is_empty(),
            format!("Attribute '{field}' is mandatory"),
        )?;
        let siblings = self.org.children(collection);
        require(
            siblings.iter().all(|sibling| sibling[field] != value),
            format!("The {field} '{value}' already exists"),
        )
    }
}

fn check_user(user: &Value) -> Outcome<()> {
    require(
        !text(&user["username"]).contains(['/', ':', '%']),
        "A username cannot contain '/', ':' or '%'",
    )?;
    let password = text(&user["password"]);
    require(
        password.len() >= 14
            && password.chars().all(|c| c.is_ascii_graphic())
            && password.contains(char::is_uppercase)
            && password.contains(char::is_lowercase)
            && password.contains(|c: char| !c.is_alphabetic()),
        "A password needs 14 ASCII characters, both cases, a digit or symbol, and no white space",
    )
}

fn check_external_auth(provider: &Value) -> Outcome<()> {
    let issuer = &provider["issuer"];
    require(
        text(&issuer["url"]).starts_with("https://") && !items(&issuer["audiences"]).is_empty(),
        "The issuer needs an https URL and an audience",
    )
}
