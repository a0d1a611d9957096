//! External OIDC providers, and the break-glass credentials of clusters that use them.

use std::fmt;
use std::time::Duration;

use capstan_door::{Change, Fault};
use jiff::Timestamp;
use serde::Deserialize;
use serde_json::{Value, json};

use crate::client::text;
use crate::{Item, Ocm};

const PROVIDERS: &str = "clusters/{}/external_auth_config/external_auths";
const PROVIDER: &str = "clusters/{}/external_auth_config/external_auths/{}";
const CREDENTIALS: &str = "clusters/{}/break_glass_credentials";
const CREDENTIAL: &str = "clusters/{}/break_glass_credentials/{}";
const LONGEST_LIFETIME: Duration = Duration::from_secs(24 * 3600);
/// Keeps the longest lifetime within OCM's limit when our clock runs ahead of its own.
const CLOCK_SKEW: Duration = Duration::from_secs(300);

#[derive(Clone, Deserialize)]
#[non_exhaustive]
pub struct BreakGlass {
    pub id: String,
    #[serde(default)]
    pub username: String,
    /// `created`, `issued`, `failed`, `expired`, `awaiting_revocation` or `revoked`.
    #[serde(default)]
    pub status: String,
    pub expiration_timestamp: Option<Timestamp>,
    /// Empty until the credential is issued, and in lists.
    #[serde(default)]
    pub kubeconfig: String,
}

impl fmt::Debug for BreakGlass {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "BreakGlass({}, {})", self.username, self.status)
    }
}

impl Ocm {
    /// OCM never gives client secrets back.
    pub async fn external_auths(&self, cluster: &str) -> Result<Vec<Item>, Fault> {
        self.list("ListExternalAuths", self.url(PROVIDERS, &[cluster])?)
            .await
    }

    pub async fn create_external_auth(&self, cluster: &str, body: &Value) -> Result<Item, Fault> {
        let change = Change::create("CreateExternalAuth", describe(cluster, text(body, "/id")));
        self.create(change, self.url(PROVIDERS, &[cluster])?, body)
            .await
    }

    pub async fn update_external_auth(
        &self,
        cluster: &str,
        id: &str,
        body: &Value,
    ) -> Result<(), Fault> {
        let change = Change::update("UpdateExternalAuth", describe(cluster, id));
        self.patch(change, self.url(PROVIDER, &[cluster, id])?, body)
            .await
    }

    pub async fn delete_external_auth(&self, cluster: &str, id: &str) -> Result<(), Fault> {
        let change = Change::delete("DeleteExternalAuth", describe(cluster, id));
        self.delete(change, self.url(PROVIDER, &[cluster, id])?)
            .await
    }

    pub async fn break_glass_credentials(&self, cluster: &str) -> Result<Vec<BreakGlass>, Fault> {
        self.list("ListBreakGlass", self.url(CREDENTIALS, &[cluster])?)
            .await
    }

    pub async fn break_glass_credential(
        &self,
        cluster: &str,
        id: &str,
    ) -> Result<Option<BreakGlass>, Fault> {
        self.get("GetBreakGlass", self.url(CREDENTIAL, &[cluster, id])?)
            .await
    }

    /// A cluster takes each username once. `lifetime` is cut to OCM's limit of a day.
    pub async fn create_break_glass_credential(
        &self,
        cluster: &str,
        username: &str,
        lifetime: Duration,
    ) -> Result<BreakGlass, Fault> {
        let expiry = Timestamp::now() + lifetime.min(LONGEST_LIFETIME - CLOCK_SKEW);
        let body = json!({"username": username, "expiration_timestamp": format!("{expiry:.0}")});
        let target = format!("break-glass credential {username} of ROSA cluster {cluster}");
        let change = Change::create("CreateBreakGlass", target);
        self.create(change, self.url(CREDENTIALS, &[cluster])?, &body)
            .await
    }
}

fn describe(cluster: &str, id: &str) -> String {
    format!("external authentication provider {id} of ROSA cluster {cluster}")
}
