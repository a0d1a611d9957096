//! The administrator that the kubeconfig logs in as: a member of `cluster-admins` with a password
//! in an htpasswd identity provider.

use capstan_door::{Change, Fault};
use serde_json::json;

use crate::client::{Call, text};
use crate::{Item, Ocm};

const PROVIDER_NAME: &str = "cluster-admin";
const PROVIDERS: &str = "clusters/{}/identity_providers";
const USERS: &str = "clusters/{}/identity_providers/{}/htpasswd_users";
const USER: &str = "clusters/{}/identity_providers/{}/htpasswd_users/{}";
const ADMINS: &str = "clusters/{}/groups/cluster-admins/users";

/// A password that meets OCM's rules: 14 characters or more, of both cases, with a digit or symbol.
pub fn generate_password() -> Result<String, Fault> {
    const ALPHABET: &[u8; 32] = b"abcdefghijkmnpqrstuvwxyz23456789";
    let mut bytes = [0_u8; 26];
    aws_lc_rs::rand::fill(&mut bytes)
        .map_err(|_| Fault::transient("InternalError", "the system gave no random numbers"))?;
    let random = bytes.map(|byte| char::from(ALPHABET[usize::from(byte) % ALPHABET.len()]));
    Ok(format!("Pw-{}", String::from_iter(random)))
}

impl Ocm {
    /// Adds whatever is missing. The password of an existing user stays as it is.
    pub async fn ensure_admin(
        &self,
        cluster: &str,
        username: &str,
        password: &str,
    ) -> Result<(), Fault> {
        self.ensure_login(cluster, username, password).await?;
        self.ensure_membership(cluster, username).await
    }

    /// As [`Ocm::ensure_admin`], but replaces the password of an existing user.
    pub async fn set_admin_password(
        &self,
        cluster: &str,
        username: &str,
        password: &str,
    ) -> Result<(), Fault> {
        if let Some((provider, user)) = self.ensure_login(cluster, username, password).await? {
            let change = Change::update("SetPassword", describe(cluster, username));
            let url = self.url(USER, &[cluster, &provider, &user])?;
            self.patch(change, url, &json!({"password": password}))
                .await?;
        }
        self.ensure_membership(cluster, username).await
    }

    /// Gives the ids of the provider and the user if both were there already.
    async fn ensure_login(
        &self,
        cluster: &str,
        username: &str,
        password: &str,
    ) -> Result<Option<(String, String)>, Fault> {
        let user = json!({"username": username, "password": password});
        let url = self.url(PROVIDERS, &[cluster])?;
        let providers = self.list("ListIdentityProviders", url.clone()).await?;
        let Some(provider) = find(providers, "/name", PROVIDER_NAME) else {
            let body = json!({
                "type": "HTPasswdIdentityProvider",
                "name": PROVIDER_NAME,
                "htpasswd": {"users": {"items": [user]}},
            });
            let change = Change::create("CreateIdentityProvider", describe(cluster, username));
            self.adjust(change, Call::post(url, &body)).await?;
            return Ok(None);
        };
        let url = self.url(USERS, &[cluster, &provider])?;
        let users = self.list("ListUsers", url.clone()).await?;
        if let Some(existing) = find(users, "/username", username) {
            return Ok(Some((provider, existing)));
        }
        let change = Change::create("CreateUser", describe(cluster, username));
        self.adjust(change, Call::post(url, &user)).await?;
        Ok(None)
    }

    async fn ensure_membership(&self, cluster: &str, username: &str) -> Result<(), Fault> {
        let url = self.url(ADMINS, &[cluster])?;
        let admins = self.list("ListAdmins", url.clone()).await?;
        if find(admins, "/id", username).is_some() {
            return Ok(());
        }
        let change = Change::create("GrantAdmin", describe(cluster, username));
        self.adjust(change, Call::post(url, &json!({"id": username})))
            .await
    }
}

fn find(items: Vec<Item>, pointer: &str, value: &str) -> Option<String> {
    let mut items = items.into_iter();
    let found = items.find(|item| text(&item.json, pointer) == value)?;
    Some(found.id)
}

fn describe(cluster: &str, username: &str) -> String {
    format!("user {username} of ROSA cluster {cluster}")
}
