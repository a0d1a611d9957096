//! What a Secret says about who we are to OCM, and where that may be sent.

use std::fmt;

use base64::Engine;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;
use capstan_door::Fault;
use serde::Deserialize;
use url::{Host, Url};

const PRODUCTION: &str = "https://api.openshift.com";
const PRODUCTION_SSO: &str = "https://sso.redhat.com";
const REALM: &str = "auth/realms/redhat-external";
const TOKEN_PATH: &str = "protocol/openid-connect/token";
const DEFAULT_CLIENT: &str = "cloud-services";
const MAX_VALUE_BYTES: usize = 16 << 10;

/// A service address and a key, which always come from the same source: one tenant's address can
/// therefore never receive another's key.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Credentials {
    pub(crate) api: Url,
    pub(crate) token_url: Url,
    pub(crate) key: Key,
    subject: String,
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub(crate) enum Key {
    Client { id: String, secret: String },
    Offline { client: String, token: String },
    Access { token: String },
}

/// Read without verification, and only to learn how the token is meant to be used.
#[derive(Default, Deserialize)]
struct Claims {
    typ: Option<String>,
    iss: Option<String>,
    sub: Option<String>,
    azp: Option<String>,
}

impl Credentials {
    /// Reads `ocmClientID` with `ocmClientSecret`, or else `ocmToken`, and `ocmApiUrl`. Gives
    /// `None` if the Secret has none of the first three.
    pub fn from_secret<'a>(get: impl Fn(&str) -> Option<&'a [u8]>) -> Result<Option<Self>, Fault> {
        let read = |key| get(key).map_or(Ok(None), |bytes| clean(key, bytes));
        let api = || api_url("ocmApiUrl", read("ocmApiUrl")?);
        match (
            read("ocmClientID")?,
            read("ocmClientSecret")?,
            read("ocmToken")?,
        ) {
            (Some(id), Some(secret), _) => Self::client(api()?, id, secret).map(Some),
            (_, _, Some(token)) => Self::token(api()?, token).map(Some),
            (Some(_), None, None) => Err(invalid("ocmClientID is set; add ocmClientSecret")),
            (None, Some(_), None) => Err(invalid("ocmClientSecret is set; add ocmClientID")),
            (None, None, None) => Ok(None),
        }
    }

    /// Reads `OCM_TOKEN` and `OCM_API_URL`.
    pub fn from_env() -> Result<Option<Self>, Fault> {
        let read = |key| {
            std::env::var_os(key).map_or(Ok(None), |value| clean(key, value.as_encoded_bytes()))
        };
        let Some(token) = read("OCM_TOKEN")? else {
            return Ok(None);
        };
        Self::token(api_url("OCM_API_URL", read("OCM_API_URL")?)?, token).map(Some)
    }

    fn client(api: Url, id: String, secret: String) -> Result<Self, Fault> {
        Ok(Self {
            token_url: token_url(&api, None)?,
            api,
            subject: id.clone(),
            key: Key::Client { id, secret },
        })
    }

    fn token(api: Url, token: String) -> Result<Self, Fault> {
        let claims = claims(&token);
        // As in OCM's own SDK: an opaque token is a refresh token, an untyped JWT an access token.
        let refreshes = claims.as_ref().is_none_or(|claims| {
            let kind = claims.typ.as_deref().unwrap_or_default();
            kind.eq_ignore_ascii_case("offline") || kind.eq_ignore_ascii_case("refresh")
        });
        let claims = claims.unwrap_or_default();
        let (issuer, key) = if refreshes {
            let client = claims.azp.unwrap_or_else(|| DEFAULT_CLIENT.into());
            (claims.iss, Key::Offline { client, token })
        } else {
            (None, Key::Access { token })
        };
        Ok(Self {
            token_url: token_url(&api, issuer.as_deref())?,
            api,
            subject: claims.sub.unwrap_or_else(|| "a token".into()),
            key,
        })
    }

    /// Names the budget and the throttle, and holds no secret. The issuer is part of it, or a
    /// made-up token naming another's subject could have its own issuer pause that account.
    pub fn account(&self) -> String {
        let subject: String = self.subject.chars().take(80).collect();
        let (api, issuer) = (self.api.authority(), self.token_url.authority());
        format!("{api} ({subject} of {issuer})")
    }
}

impl fmt::Debug for Credentials {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Credentials").field(&self.account()).finish()
    }
}

fn invalid(message: impl fmt::Display) -> Fault {
    Fault::rejected(
        "InvalidCredentials",
        format!("in the OCM credentials, {message}"),
    )
}

fn clean(key: &str, bytes: &[u8]) -> Result<Option<String>, Fault> {
    if bytes.len() > MAX_VALUE_BYTES {
        return Err(invalid(format_args!(
            "{key} is over {} KiB; store only the value itself",
            MAX_VALUE_BYTES >> 10
        )));
    }
    let text = str::from_utf8(bytes)
        .map_err(|_| invalid(format_args!("{key} is not UTF-8 text; store it as such")))?;
    let text = text.trim_start_matches('\u{feff}').trim();
    if text.chars().any(char::is_control) {
        return Err(invalid(format_args!(
            "{key} holds a line break or control character; store it as one line"
        )));
    }
    Ok((!text.is_empty()).then(|| text.to_owned()))
}

fn claims(token: &str) -> Option<Claims> {
    let payload = token.split('.').nth(1)?.trim_end_matches('=');
    serde_json::from_slice(&URL_SAFE_NO_PAD.decode(payload).ok()?).ok()
}

pub(crate) fn is_local(url: &Url) -> bool {
    match url.host() {
        Some(Host::Domain(name)) => name == "localhost",
        Some(Host::Ipv4(address)) => address.is_loopback(),
        Some(Host::Ipv6(address)) => address.is_loopback(),
        None => false,
    }
}

/// Parses an address that a key may be sent to: encrypted, or on this machine.
pub(crate) fn private_channel(text: &str) -> Option<Url> {
    let url = Url::parse(text).ok()?;
    let protected = url.scheme() == "https" || (url.scheme() == "http" && is_local(&url));
    let bare = url.username().is_empty()
        && url.password().is_none()
        && url.query().is_none()
        && url.fragment().is_none();
    (protected && bare).then_some(url)
}

fn api_url(key: &str, text: Option<String>) -> Result<Url, Fault> {
    // The value is not quoted back: a token pasted under the wrong key would land in a condition.
    private_channel(text.as_deref().unwrap_or(PRODUCTION).trim_end_matches('/'))
        .filter(|url| url.path() == "/")
        .ok_or_else(|| {
            invalid(format_args!(
                "{key} must be an https address with no user, path or query, such as {PRODUCTION}"
            ))
        })
}

fn token_url(api: &Url, issuer: Option<&str>) -> Result<Url, Fault> {
    let bad_issuer = || invalid("the token's issuer is not an https address; get a new token");
    let host = api.host_str().unwrap_or_default();
    let government = host
        .strip_prefix("api")
        .filter(|rest| rest.ends_with(".openshiftusgov.com"));
    let realm = match (issuer, government) {
        (Some(issuer), _) if private_channel(issuer).is_some_and(|url| is_local(&url)) => {
            issuer.to_owned()
        }
        _ if is_local(api) => format!("{api}{REALM}"),
        (Some(issuer), _) => issuer.to_owned(),
        (None, Some(rest)) => format!("https://sso{rest}/realms/redhat-external"),
        (None, None) => format!("{PRODUCTION_SSO}/{REALM}"),
    };
    private_channel(&format!("{}/{TOKEN_PATH}", realm.trim_end_matches('/'))).ok_or_else(bad_issuer)
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::*;

    fn read(pairs: &[(&str, &str)]) -> Result<Option<Credentials>, Fault> {
        Credentials::from_secret(|key| {
            let pair = pairs.iter().find(|(name, _)| *name == key)?;
            Some(pair.1.as_bytes())
        })
    }

    fn jwt(claims: Value) -> String {
        format!("e30.{}.c2ln", URL_SAFE_NO_PAD.encode(claims.to_string()))
    }

    #[test]
    fn editors_leftovers_change_nothing() {
        let plain = read(&[("ocmClientID", "id"), ("ocmClientSecret", "key")]);
        let edited = read(&[
            ("ocmClientID", "\u{feff}id\r\n"),
            ("ocmClientSecret", " key\n"),
            ("ocmToken", "\n"),
            ("ocmApiUrl", "HTTPS://API.openshift.com//\n"),
        ]);
        assert!(matches!(plain, Ok(Some(_))));
        assert_eq!(plain, edited);
    }

    #[test]
    fn an_address_alone_is_no_credential() {
        assert_eq!(read(&[("ocmApiUrl", "https://ocm.example")]), Ok(None));
    }

    #[test]
    fn a_bad_value_is_named_and_never_shown() {
        let clear_issuer = jwt(json!({"typ": "Offline", "iss": "http://hunter2.example"}));
        let long = "hunter2".repeat(3000);
        let address = |url| vec![("ocmToken", "t"), ("ocmApiUrl", url)];
        for (pairs, named) in [
            (vec![("ocmClientID", "hunter2")], "add ocmClientSecret"),
            (vec![("ocmClientSecret", "hunter2")], "add ocmClientID"),
            (vec![("ocmToken", "hunter2\nmore")], "ocmToken holds"),
            (vec![("ocmToken", &*long)], "ocmToken is over 16 KiB"),
            (vec![("ocmToken", &*clear_issuer)], "issuer"),
            (address("hunter2"), "ocmApiUrl"),
            (address("http://hunter2.example"), "ocmApiUrl"),
            (address("https://me:hunter2@ocm.example"), "ocmApiUrl"),
            (address("https://ocm.example/hunter2"), "ocmApiUrl"),
        ] {
            let message = read(&pairs).unwrap_err().to_string();
            assert!(message.contains(named), "{message}");
            assert!(!message.contains("hunter2"), "{message}");
        }
    }

    #[test]
    fn the_token_endpoint_follows_issuer_and_service() {
        let (local, remote) = ("http://127.0.0.1:8000", "https://sso.example/realms/r");
        let own = "http://127.0.0.1:8000/auth/realms/redhat-external";
        for (api, issuer, realm) in [
            (PRODUCTION, None, &*format!("{PRODUCTION_SSO}/{REALM}")),
            (PRODUCTION, Some(remote), remote),
            (local, None, own),
            (local, Some(remote), own),
            (local, Some("http://[::1]:9/r/"), "http://[::1]:9/r"),
            (
                "https://api.stage.openshiftusgov.com",
                None,
                "https://sso.stage.openshiftusgov.com/realms/redhat-external",
            ),
        ] {
            let url = token_url(&api.parse().unwrap(), issuer).unwrap();
            assert_eq!(url.as_str(), format!("{realm}/{TOKEN_PATH}"));
        }
    }

    #[test]
    fn a_borrowed_subject_shares_no_throttle() {
        let account = |issuer| {
            let token = jwt(json!({"typ": "Offline", "sub": "alice", "iss": issuer}));
            read(&[("ocmToken", &token)]).unwrap().unwrap().account()
        };
        assert_ne!(account(PRODUCTION_SSO), account("https://sso.example"));
    }
}
