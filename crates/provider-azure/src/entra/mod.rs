//! Access tokens from Microsoft Entra ID.

mod assertion;
mod login;
mod transport;

use std::collections::HashMap;
use std::sync::Arc;

use azure_core::cloud::{CloudConfiguration, CustomConfiguration};
use azure_core::credentials::{Secret, TokenCredential};
use azure_core::http::{ClientOptions, RetryOptions, Transport};
use azure_identity::{
    ClientAssertionCredential, ClientAssertionCredentialOptions, ClientSecretCredential,
    ClientSecretCredentialOptions, ManagedIdentityCredential, ManagedIdentityCredentialOptions,
    UserAssignedId,
};
use capstan_reconcile::{Cloud, Door, Fault};
use jiff::{SignedDuration, Timestamp};
use parking_lot::Mutex;

pub use login::Login;
use transport::Exchange;

/// A token that is nearly spent on arrival must not make a loop of its renewal.
const SOONEST_RENEWAL: i64 = 5;

/// An identity, and what proves it.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Credentials {
    authority: String,
    tenant: String,
    client: String,
    proof: Proof,
}

#[derive(Clone, PartialEq, Eq, Hash)]
enum Proof {
    Secret(String),
    /// A certificate and its key, in PEM.
    Certificate(Vec<u8>),
    /// The service account token that is projected into the manager's pod.
    Workload,
    /// The identity of the machine that the manager runs on.
    Managed,
}

#[derive(Clone)]
pub struct Token {
    pub secret: String,
    /// A third of the way through its life, which leaves room for the longest back-off.
    pub renew_at: Timestamp,
}

pub struct Entra {
    door: Door,
    http: reqwest::Client,
    credentials: Credentials,
    /// By scope.
    tokens: Mutex<HashMap<&'static str, Token>>,
}

impl Cloud for Entra {
    type Credentials = Credentials;
    const SERVICE: &'static str = "entra";

    fn account(credentials: &Credentials) -> String {
        format!("{}/{}", credentials.tenant, credentials.client)
    }

    async fn connect(door: Door, credentials: &Credentials) -> Result<Self, Fault> {
        Ok(Self {
            door,
            http: transport::client(credentials.proof == Proof::Managed)?,
            credentials: credentials.clone(),
            tokens: Mutex::default(),
        })
    }
}

impl Entra {
    pub async fn token(&self, scope: &'static str) -> Result<Token, Fault> {
        let known = self.tokens.lock().get(scope).cloned();
        if let Some(token) = known.filter(|token| token.renew_at > Timestamp::now()) {
            return Ok(token);
        }
        let token = self.door.read("GetToken", self.request(scope)).await?;
        self.tokens.lock().insert(scope, token.clone());
        Ok(token)
    }

    async fn request(&self, scope: &str) -> Result<Token, Fault> {
        let exchange = Arc::new(Exchange::new(self.http.clone()));
        // A new one each time, since its own cache keeps a token until the last five minutes.
        let credential = self.credential(&exchange).await?;
        let token = credential.get_token(&[scope], None).await;
        let token = token.map_err(|_| exchange.fault(&self.credentials.client))?;
        let now = Timestamp::now();
        let life = token
            .expires_on
            .unix_timestamp()
            .saturating_sub(now.as_second());
        let wait = SignedDuration::from_secs((life / 3).max(SOONEST_RENEWAL));
        Ok(Token {
            secret: token.token.secret().into(),
            renew_at: now.checked_add(wait).unwrap_or(Timestamp::MAX),
        })
    }

    async fn credential(
        &self,
        exchange: &Arc<Exchange>,
    ) -> Result<Arc<dyn TokenCredential>, Fault> {
        let Credentials {
            authority,
            tenant,
            client,
            proof,
        } = self.credentials.clone();
        let mut cloud = CustomConfiguration::default();
        cloud.authority_host.clone_from(&authority);
        let client_options = ClientOptions {
            retry: RetryOptions::none(),
            transport: Some(Transport::new(exchange.clone())),
            cloud: Some(Arc::new(CloudConfiguration::Custom(cloud))),
            ..ClientOptions::default()
        };
        let unusable = |error: azure_core::Error| {
            Fault::rejected(
                "InvalidCredentials",
                format!("the credentials cannot be used: {error}"),
            )
        };
        let signed = match proof {
            Proof::Secret(secret) => {
                let options = Some(ClientSecretCredentialOptions { client_options });
                let made =
                    ClientSecretCredential::new(&tenant, client, Secret::new(secret), options);
                return Ok(made.map_err(unusable)?);
            }
            Proof::Managed => {
                let options = ManagedIdentityCredentialOptions {
                    user_assigned_id: (!client.is_empty())
                        .then_some(UserAssignedId::ClientId(client)),
                    client_options,
                };
                return Ok(ManagedIdentityCredential::new(Some(options)).map_err(unusable)?);
            }
            Proof::Workload => assertion::projected().await?,
            Proof::Certificate(pem) => {
                let audience = format!("{authority}/{tenant}/oauth2/v2.0/token");
                assertion::signed(&pem, &client, &audience)?
            }
        };
        let options = Some(ClientAssertionCredentialOptions { client_options });
        Ok(ClientAssertionCredential::new(tenant, client, signed, options).map_err(unusable)?)
    }
}
