//! Access tokens from Microsoft Entra ID.

mod assertion;
mod certificate;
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
use capstan_door::{Door, Fault};
use jiff::{SignedDuration, Timestamp};
use tokio::sync::Mutex;

use crate::credentials::invalid;
use crate::wire::Wire;
use crate::{Credentials, Proof};
use transport::Exchange;

/// A token that is nearly spent on arrival must not make a loop of its renewal.
const SOONEST_RENEWAL: i64 = 5;
const REPLY_LIMIT: usize = 1 << 20;

#[derive(Clone)]
pub struct Token {
    pub secret: String,
    /// A third of the way through its life, which leaves room for the longest back-off.
    pub renew_at: Timestamp,
}

/// The tokens of one identity with one proof. Nothing is shared with any other.
pub struct Entra {
    door: Door,
    wire: Wire,
    credentials: Credentials,
    cure: &'static str,
    /// By scope. Locked during a request, so that callers share it.
    tokens: Mutex<HashMap<String, Token>>,
}

impl Entra {
    /// `cure` tells a person what to correct when the identity is refused. `trusted` is as in
    /// [`Environment`](crate::Environment).
    pub fn new(
        door: Door,
        credentials: &Credentials,
        trusted: Option<&[u8]>,
        cure: &'static str,
    ) -> Result<Self, Fault> {
        Ok(Self {
            door,
            wire: Wire::new(REPLY_LIMIT, credentials.proof == Proof::Managed, trusted)?,
            credentials: credentials.clone(),
            cure,
            tokens: Mutex::default(),
        })
    }

    pub async fn token(&self, scope: &str) -> Result<Token, Fault> {
        let fresh = |tokens: &HashMap<String, Token>| {
            let token = tokens.get(scope).cloned();
            token.filter(|token| token.renew_at > Timestamp::now())
        };
        if let Some(token) = self.tokens.try_lock().ok().and_then(|it| fresh(&it)) {
            return Ok(token);
        }
        // Within the deadline, which then also bounds the wait for another caller's request.
        let renew = async {
            let mut tokens = self.tokens.lock().await;
            if let Some(token) = fresh(&tokens) {
                return Ok(token);
            }
            let token = self.request(scope).await?;
            tokens.insert(scope.into(), token.clone());
            Ok(token)
        };
        self.door.read("GetToken", renew).await
    }

    pub(crate) async fn forget(&self) {
        self.tokens.lock().await.clear();
    }

    async fn request(&self, scope: &str) -> Result<Token, Fault> {
        let exchange = Arc::new(Exchange::new(self.wire.clone()));
        // A new one each time, since its own cache keeps a token until the last five minutes.
        let credential = self.credential(&exchange).await?;
        let token = credential.get_token(&[scope], None).await;
        let token = token.map_err(|_| exchange.fault(&self.credentials.client, self.cure))?;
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
        let unusable = |error| invalid(format!("the credentials cannot be used: {error}"));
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
            Proof::Certificate(stored) => {
                let audience = format!("{authority}/{tenant}/oauth2/v2.0/token");
                assertion::signed(&stored, &client, &audience)?
            }
        };
        let options = Some(ClientAssertionCredentialOptions { client_options });
        Ok(ClientAssertionCredential::new(tenant, client, signed, options).map_err(unusable)?)
    }
}
