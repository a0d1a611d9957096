//! The key that signs a connection's requests. It is renewed here rather than inside the SDK, so
//! that each link of a chain passes the door and is named when it fails.

use std::sync::Arc;
use std::time::{Duration, SystemTime};

use aws_config::SdkConfig;
use aws_credential_types::Credentials as Key;
use aws_credential_types::provider::error::CredentialsError;
use aws_credential_types::provider::{ProvideCredentials, SharedCredentialsProvider, future};
use aws_sdk_sts::types::PolicyDescriptorType;
use capstan_door::Fault;
use parking_lot::Mutex;

use crate::calls::{Call, Caller, STS};
use crate::connection::client;
use crate::faults::{MISSING_PERMISSION, causes};
use crate::{AssumedRole, Credentials, Source};

/// Longer than any call, and shorter than the five minutes ahead at which an instance's own keys
/// are replaced.
const RENEW_AHEAD: Duration = Duration::from_secs(120);
const DEFAULT_SESSION_SECONDS: i32 = 900;
const DEFAULT_SESSION_NAME: &str = "capa-manager";

pub(crate) struct Keys {
    pub current: Current,
    credentials: Credentials,
    config: SdkConfig,
    caller: Caller,
    renewing: tokio::sync::Mutex<()>,
}

/// What the SDK's clients sign with.
#[derive(Clone, Debug, Default)]
pub(crate) struct Current(Arc<Mutex<Option<Key>>>);

impl ProvideCredentials for Current {
    fn provide_credentials<'a>(&'a self) -> future::ProvideCredentials<'a>
    where
        Self: 'a,
    {
        let key = self.0.lock().clone();
        future::ProvideCredentials::ready(key.ok_or_else(CredentialsError::not_loaded_no_source))
    }
}

impl Keys {
    pub fn new(credentials: &Credentials, config: &SdkConfig, caller: &Caller) -> Self {
        Self {
            current: Current::default(),
            credentials: credentials.clone(),
            config: config.clone(),
            caller: caller.clone(),
            renewing: tokio::sync::Mutex::default(),
        }
    }

    pub async fn renew_if_due(&self) -> Result<(), Fault> {
        let _alone = self.renewing.lock().await;
        let soon = SystemTime::now() + RENEW_AHEAD;
        let lasts = |key: &Key| key.expiry().is_none_or(|expiry| expiry > soon);
        if self.current.0.lock().as_ref().is_some_and(lasts) {
            return Ok(());
        }
        let mut key = self.first().await?;
        for role in &self.credentials.roles {
            key = self.assume(key, role).await?;
        }
        *self.current.0.lock() = Some(key);
        Ok(())
    }

    async fn first(&self) -> Result<Key, Fault> {
        match &self.credentials.source {
            Source::Key {
                id,
                secret,
                session_token,
            } => Ok(Key::new(id, secret, session_token.clone(), None, "Secret")),
            Source::DefaultChain(_) => {
                let found = default_chain(self.config.credentials_provider());
                self.caller.door.read("FindCredentials", found).await
            }
        }
    }

    async fn assume(&self, key: Key, role: &AssumedRole) -> Result<Key, Fault> {
        let given = |text: &str| Some(text.trim().to_owned()).filter(|text| !text.is_empty());
        let policies = role.policy_arns.iter();
        let policies = policies.map(|arn| PolicyDescriptorType::builder().arn(arn.trim()).build());
        let request = client!(aws_sdk_sts, STS, &self.config, key)
            .assume_role()
            .role_arn(role.arn.trim())
            .role_session_name(given(&role.session_name).unwrap_or(DEFAULT_SESSION_NAME.into()))
            .duration_seconds(role.duration_seconds.unwrap_or(DEFAULT_SESSION_SECONDS))
            .set_external_id(given(&role.external_id))
            .set_policy(given(&role.inline_policy))
            .set_policy_arns((!role.policy_arns.is_empty()).then(|| policies.collect()));
        let call = Call::new(STS, "AssumeRole", request.send());
        let reply = self.caller.read(call).await;
        let reply = reply.map_err(|fault| unassumable(fault, &role.arn))?;
        let key = reply.credentials.ok_or_else(|| {
            Fault::transient("AWSUnavailable", "sts:AssumeRole returned no credentials")
        })?;
        Ok(Key::new(
            key.access_key_id,
            key.secret_access_key,
            Some(key.session_token),
            SystemTime::try_from(key.expiration).ok(),
            "AssumeRole",
        ))
    }
}

/// A role that cannot be assumed is a wrong credential, for every object that uses it.
fn unassumable(fault: Fault, arn: &str) -> Fault {
    let Fault::Rejected(why) = fault else {
        return fault;
    };
    let cause = match why.reason == MISSING_PERMISSION {
        true => "check its trust policy, the external id, and that its source has sts:AssumeRole",
        false => &why.message,
    };
    Fault::denied(
        "RoleNotAssumed",
        format!("{arn} cannot be assumed: {cause}"),
    )
    .with_detail(why.detail.as_deref().unwrap_or_default())
}

async fn default_chain(chain: Option<SharedCredentialsProvider>) -> Result<Key, Fault> {
    const REASON: &str = "CredentialsUnavailable";
    let found = match chain {
        Some(chain) => chain.provide_credentials().await,
        None => Err(CredentialsError::not_loaded_no_source()),
    };
    let key = found.map_err(|error| {
        let fault = match error {
            CredentialsError::InvalidConfiguration(_) => Fault::denied(
                REASON,
                "the manager's AWS configuration is invalid; see its log for the place",
            ),
            // Also what a metadata service that is briefly away looks like.
            _ => Fault::transient(
                REASON,
                "the manager found no AWS credentials; fill in the Secret \
                 capa-manager-bootstrap-credentials, or give it an IAM role",
            ),
        };
        fault.with_detail(causes(&error))
    })?;
    // A variable that was filled from a Secret often ends in a newline.
    Ok(Key::new(
        key.access_key_id().trim(),
        key.secret_access_key().trim(),
        key.session_token().map(|token| token.trim().to_owned()),
        key.expiry(),
        "DefaultChain",
    ))
}
