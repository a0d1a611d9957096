//! Identities, and what proves them. They compare by content, so a rotated secret is another one.

use base64::prelude::{BASE64_STANDARD, Engine};
use capstan_door::Fault;
use serde_json::Value;
use tokio::io::AsyncReadExt;

use crate::Environment;
use crate::environment::{AUTHORITY_HOST, variable};

const FILE_LIMIT: u64 = 256 << 10;

#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Proof {
    Secret(String),
    /// A certificate and its key, in PEM or in PKCS#12 without a password.
    Certificate(Vec<u8>),
    /// The service account token that is projected into the manager's pod.
    Workload,
    /// An identity of the machine that the manager runs on. `IDENTITY_ENDPOINT` and
    /// `IDENTITY_HEADER` together name another endpoint for it.
    Managed,
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Credentials {
    pub authority: String,
    pub tenant: String,
    pub client: String,
    pub proof: Proof,
}

/// An identity's way into one subscription.
#[derive(Clone, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Account {
    pub environment: Environment,
    pub subscription: String,
    pub credentials: Credentials,
}

impl Proof {
    /// Without the byte order mark and the line end that editors and `echo` add.
    pub fn secret(bytes: &[u8]) -> Self {
        Self::Secret(tidy(&String::from_utf8_lossy(bytes)).into())
    }

    pub async fn certificate_file(path: &str) -> Result<Self, Fault> {
        Ok(Self::Certificate(read("a certificate", path).await?))
    }
}

impl Credentials {
    pub fn new(environment: &Environment, tenant: &str, client: &str, proof: Proof) -> Self {
        Self {
            authority: environment.authority.clone(),
            tenant: tidy(tenant).to_lowercase(),
            client: tidy(client).to_lowercase(),
            proof,
        }
    }

    /// From a file in which the managed identity service delivers an identity's certificate.
    pub async fn from_file(environment: &Environment, path: &str) -> Result<Self, Fault> {
        let file = read("the identity's credentials", path).await?;
        let file: Value =
            serde_json::from_str(tidy(&String::from_utf8_lossy(&file))).unwrap_or_default();
        let lacks = |what: &str| invalid(format!("{path} must be JSON with {what}"));
        let field = |name: &str| {
            let field = file[name].as_str().map(tidy).filter(|it| !it.is_empty());
            field.ok_or_else(|| lacks(name))
        };
        let (tenant, client) = (field("tenant_id")?, field("client_id")?);
        let certificate = BASE64_STANDARD.decode(field("client_secret")?);
        let certificate = certificate.map_err(|_| lacks("a client_secret in base64"))?;
        let mut credentials =
            Self::new(environment, tenant, client, Proof::Certificate(certificate));
        if let (None, Ok(regional)) = (variable(AUTHORITY_HOST), field("authentication_endpoint")) {
            credentials.authority = regional.trim_end_matches('/').into();
        }
        Ok(credentials)
    }
}

impl Account {
    pub fn new(
        environment: Environment,
        subscription: &str,
        credentials: Credentials,
    ) -> Result<Self, Fault> {
        let Ok(subscription) = uuid::Uuid::try_parse(tidy(subscription)) else {
            let message = format!(
                "the subscription id {subscription:?} is not a GUID; `az account list` shows the ids"
            );
            return Err(Fault::rejected("InvalidSubscription", message));
        };
        Ok(Self {
            environment,
            subscription: subscription.to_string(),
            credentials,
        })
    }
}

fn tidy(text: &str) -> &str {
    text.trim_start_matches('\u{feff}').trim()
}

pub(crate) fn invalid(message: impl Into<String>) -> Fault {
    Fault::rejected(crate::reason::INVALID_CREDENTIALS, message)
}

/// A small file in the manager's pod.
pub(crate) async fn read(what: &str, path: &str) -> Result<Vec<u8>, Fault> {
    let (path, mut content) = (path.trim(), Vec::new());
    let read = async {
        // Opening a pipe would never end.
        let found = tokio::fs::metadata(path).await?;
        if !found.is_file() || found.len() > FILE_LIMIT {
            return Err(std::io::Error::other("it is not a file under 256 KiB"));
        }
        let file = tokio::fs::File::open(path).await?;
        file.take(FILE_LIMIT).read_to_end(&mut content).await
    };
    read.await.map_err(|error| {
        invalid(format!(
            "the manager's pod must have {what} at {path}: {error}"
        ))
    })?;
    Ok(content)
}
