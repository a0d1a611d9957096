//! Logging in to a cluster's own OAuth server.

use std::fmt;
use std::time::Duration;

use capstan_door::{Door, Fault};
use reqwest::header::LOCATION;
use reqwest::{Method, StatusCode};
use url::{Url, form_urlencoded};

use crate::credentials::{is_local, private_channel};
use crate::transport::{self, Reply};
use crate::{Cluster, Ocm};

const OPERATION: &str = "ClusterLogin";
const DEFAULT_LIFETIME: u64 = 86_400;
const LONGEST_LIFETIME: u64 = 365 * 86_400;

#[derive(Clone)]
#[non_exhaustive]
pub struct ClusterToken {
    pub token: String,
    pub lifetime: Duration,
}

impl fmt::Debug for ClusterToken {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "ClusterToken(for {:?})", self.lifetime)
    }
}

impl Ocm {
    /// `None` while the cluster does not accept the login: a new user takes minutes to reach it.
    pub async fn cluster_token(
        &self,
        cluster: &Cluster,
        username: &str,
        password: &str,
    ) -> Result<Option<ClusterToken>, Fault> {
        let url = authorize_url(cluster.api_url()).ok_or_else(|| {
            let message = "OCM gives no https address for the cluster's API server";
            Fault::transient("ClusterLoginFailed", message)
        })?;
        let server = url.authority().to_owned();
        let request = transport::request(Method::GET, url)?
            .basic_auth(username, Some(password))
            .header("X-CSRF-Token", "1");
        let call = async {
            let reply = transport::exchange(OPERATION, request).await?;
            if reply.status == StatusCode::UNAUTHORIZED {
                return Ok(None);
            }
            granted(&reply).map(Some).ok_or_else(|| {
                let message = format!("the cluster's OAuth server {server} gave no token");
                Fault::transient("ClusterLoginFailed", message).with_detail(reply.status)
            })
        };
        let door = Door::new("openshift-oauth", &format!("{server} for {}", self.account));
        door.read(OPERATION, call).await
    }
}

/// The server of `api.DOMAIN` is `oauth.DOMAIN`. A local cluster serves both on one address.
fn authorize_url(api_url: &str) -> Option<Url> {
    let mut url = private_channel(api_url)?;
    if !is_local(&url) {
        let host = format!("oauth.{}", url.host_str()?.strip_prefix("api.")?);
        url.set_host(Some(&host)).ok()?;
        url.set_port(None).ok()?;
    }
    url.join("/oauth/authorize?response_type=token&client_id=openshift-challenging-client")
        .ok()
}

fn granted(reply: &Reply) -> Option<ClusterToken> {
    let location = reply.headers.get(LOCATION)?.to_str().ok()?;
    let (_, fragment) = location.split_once('#')?;
    let field = |name: &str| {
        let mut pairs = form_urlencoded::parse(fragment.as_bytes());
        let (_, value) = pairs.find(|(key, value)| key == name && !value.is_empty())?;
        Some(value.into_owned())
    };
    let seconds = field("expires_in").and_then(|seconds| seconds.parse().ok());
    let seconds = seconds.filter(|&seconds| seconds > 0);
    Some(ClusterToken {
        token: field("access_token")?,
        lifetime: Duration::from_secs(seconds.unwrap_or(DEFAULT_LIFETIME).min(LONGEST_LIFETIME)),
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_oauth_server_is_a_sibling_of_the_api_server() {
        let origin = |api| authorize_url(api).map(|url| url.origin().ascii_serialization());
        assert_eq!(
            origin("https://api.capi.x1.example:6443").as_deref(),
            Some("https://oauth.capi.x1.example")
        );
        assert_eq!(origin("http://api.capi.example"), None);
        assert_eq!(origin(""), None);
    }
}
