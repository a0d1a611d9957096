//! Finds the credentials that ASO uses for an object, in ASO's own order.

use capstan_reconcile::{Fault, Reader, SecretData, Untyped};
use serde::Serialize;

use super::{Credentials, Proof};
use crate::aso::{CREDENTIAL_FROM, Metadata};

const NAMESPACE_SECRET: &str = "aso-credential";
const SETTINGS_SECRET: &str = "aso-controller-settings";
const AUTHORITY_HOST: &str = "AZURE_AUTHORITY_HOST";
const PUBLIC_CLOUD: &str = "https://login.microsoftonline.com";
const UNAVAILABLE: &str = "CredentialsUnavailable";

/// It serializes as the names and versions of its Secrets.
#[derive(Serialize)]
pub struct Login {
    #[serde(skip)]
    pub credentials: Credentials,
    secret: SecretData,
}

impl Login {
    pub async fn of(reader: &Reader, object: &Untyped) -> Result<Self, Fault> {
        // Only beside the manager: the annotation that names ASO's namespace is the tenant's to edit.
        let settings = match reader.access().manager_secret(SETTINGS_SECRET).await {
            Err(fault) if fault.why().reason == UNAVAILABLE => None,
            settings => Some(settings?),
        };
        let authority = settings.as_ref().and_then(|it| text(it, AUTHORITY_HOST));
        let inherited = std::env::var(AUTHORITY_HOST)
            .ok()
            .filter(|it| !it.trim().is_empty());
        let authority = authority.or(inherited).unwrap_or(PUBLIC_CLOUD.into());
        let authority = authority.trim().trim_end_matches('/');

        let named = object.annotation(CREDENTIAL_FROM);
        let name = named.unwrap_or(NAMESPACE_SECRET);
        let (secret, is_global) = match (reader.secret(name).await?, settings) {
            (Some(secret), _) => (secret, false),
            (None, Some(settings)) if named.is_none() => (settings, true),
            (None, _) => {
                let message = format!(
                    "the kubeconfig needs a token, and Secret {name} does not exist; create it"
                );
                return Err(Fault::waiting(UNAVAILABLE, message));
            }
        };
        let credentials = credentials(&secret, is_global, authority)?;
        Ok(Self {
            credentials,
            secret,
        })
    }
}

fn credentials(
    secret: &SecretData,
    is_global: bool,
    authority: &str,
) -> Result<Credentials, Fault> {
    let invalid = |problem: &str| {
        Fault::rejected(
            "InvalidCredentials",
            format!("Secret {} {problem}", secret.name()),
        )
    };
    // A host of the tenant's choosing would be sent the manager's own service account token.
    let stated = text(secret, AUTHORITY_HOST);
    if stated.is_some_and(|host| !host.trim_end_matches('/').eq_ignore_ascii_case(authority)) {
        return Err(invalid(&format!(
            "sets {AUTHORITY_HOST}, but tokens come only from {authority}"
        )));
    }
    let says = |key, words: &[&str]| {
        text(secret, key).is_some_and(|it| words.contains(&&*it.to_lowercase()))
    };
    let certificate = secret
        .get("AZURE_CLIENT_CERTIFICATE")
        .filter(|it| !it.is_empty());
    let proof = if is_global && says("USE_WORKLOAD_IDENTITY_AUTH", &["true", "t", "1"]) {
        Proof::Workload
    } else if let Some(password) = text(secret, "AZURE_CLIENT_SECRET") {
        Proof::Secret(password)
    } else if let Some(certificate) = certificate {
        Proof::Certificate(certificate.into())
    } else if text(secret, "AZURE_USER_ASSIGNED_IDENTITY_CREDENTIALS").is_some() {
        return Err(invalid(
            "uses AZURE_USER_ASSIGNED_IDENTITY_CREDENTIALS, a file that only ASO has; use another kind of credential",
        ));
    } else if is_global || says("AUTH_MODE", &["podidentity"]) {
        Proof::Managed
    } else {
        Proof::Workload
    };
    let id = |key| match text(secret, key) {
        None if proof != Proof::Managed => Err(invalid(&format!("has no {key}; add it"))),
        id => Ok(id.unwrap_or_default().to_lowercase()),
    };
    Ok(Credentials {
        authority: authority.into(),
        tenant: id("AZURE_TENANT_ID")?,
        client: id("AZURE_CLIENT_ID")?,
        proof,
    })
}

fn text(secret: &SecretData, key: &str) -> Option<String> {
    let text = String::from_utf8_lossy(secret.get(key)?);
    let text = text.trim_start_matches('\u{feff}').trim();
    (!text.is_empty()).then(|| text.into())
}
