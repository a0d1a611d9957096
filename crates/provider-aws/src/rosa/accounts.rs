//! The two accounts that a ROSA object works in: OCM's and AWS's.

use std::ops::Deref;
use std::sync::Arc;

use capstan_aws_api::{IdentityRef, LocalObjectReference};
use capstan_ocm::Ocm;
use capstan_reconcile::{Access, Cloud, Declaration, Door, Fault, Held, Pass, SecretData};
use serde::{Deserialize, Serialize};
use url::Host;

use crate::identity::{self, Account};
use crate::rosa::role_config::trust::host_of;

const SECRET_FINALIZER: &str = "capstan.dev/credentials";
/// In the manager's namespace, for objects that name no Secret.
const DEFAULT_SECRET: &str = "rosa-creds-secret";
const UNAVAILABLE: &str = "CredentialsUnavailable";

/// Where an object's credentials are. Part of stored records.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Login {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub secret: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub identity: Option<IdentityRef>,
    pub region: String,
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Credentials {
    ocm: capstan_ocm::Credentials,
    aws: capstan_aws::Credentials,
}

/// Declares what [`Login::credentials`] reads and [`Login::holds`] holds.
pub fn declare(declaration: Declaration) -> Declaration {
    identity::declare(declaration).holds_secrets(SECRET_FINALIZER)
}

impl Login {
    pub fn new(
        secret: Option<&LocalObjectReference>,
        identity: Option<&IdentityRef>,
        region: &str,
    ) -> Self {
        Self {
            secret: secret
                .map(|it| it.name.clone())
                .filter(|name| !name.is_empty()),
            identity: identity.cloned(),
            region: region.into(),
        }
    }

    pub async fn credentials(&self, access: &Access<'_>) -> Result<Credentials, Fault> {
        Ok(Credentials {
            aws: identity::credentials(access, self.identity.as_ref(), &self.region).await?,
            ocm: self.ocm_credentials(access).await?,
        })
    }

    pub async fn ocm_credentials(
        &self,
        access: &Access<'_>,
    ) -> Result<capstan_ocm::Credentials, Fault> {
        if let Some(name) = &self.secret {
            return read(&access.secret(name).await?);
        }
        match access.manager_secret(DEFAULT_SECRET).await {
            Ok(secret) => read(&secret),
            Err(fault) if fault.why().reason == UNAVAILABLE => {
                capstan_ocm::Credentials::from_env()?.ok_or_else(|| {
                    let message = format!("spec.credentialsSecretRef is not set, and {fault}");
                    Fault::waiting(UNAVAILABLE, message)
                })
            }
            Err(fault) => Err(fault),
        }
    }

    pub fn holds(&self) -> Vec<Held> {
        let mut held = identity::holds(self.identity.as_ref());
        held.extend(self.secret.iter().map(Held::secret));
        held
    }
}

fn read(secret: &SecretData) -> Result<capstan_ocm::Credentials, Fault> {
    let refuse = |problem: &str| {
        Fault::rejected(
            "InvalidSecret",
            format!("Secret {}: {problem}", secret.name()),
        )
    };
    capstan_ocm::Credentials::from_secret(|key| secret.get(key))
        .map_err(|fault| refuse(&fault.why().message))?
        .ok_or_else(|| refuse("it holds no OCM credentials; add ocmClientID and ocmClientSecret"))
}

/// A connection to OCM whose credentials have been accepted.
pub struct Organization {
    ocm: Ocm,
    id: String,
    host: Option<Host>,
}

impl Organization {
    pub fn organization_id(&self) -> &str {
        &self.id
    }

    pub fn host(&self) -> Option<&Host> {
        self.host.as_ref()
    }
}

impl Deref for Organization {
    type Target = Ocm;

    fn deref(&self) -> &Ocm {
        &self.ocm
    }
}

impl Cloud for Organization {
    type Credentials = capstan_ocm::Credentials;
    const SERVICE: &'static str = "ocm";

    fn account(credentials: &Self::Credentials) -> String {
        credentials.account()
    }

    async fn connect(_: Door, credentials: &Self::Credentials) -> Result<Self, Fault> {
        let ocm = Ocm::connect(credentials)?;
        let id = ocm.current_account().await?.organization_id;
        let host = host_of(credentials);
        Ok(Self { ocm, id, host })
    }
}

/// Each half is pooled by its own credentials, so one OCM login serves every region and identity.
///
/// A `Denied` that ends a step counts against the OCM credentials: pass faults of AWS calls through
/// [`not_ocms`].
pub struct Accounts {
    pub ocm: Arc<Organization>,
    pub aws: Arc<Account>,
}

pub fn not_ocms(fault: Fault) -> Fault {
    match fault {
        Fault::Denied(why) => Fault::Rejected(why),
        other => other,
    }
}

impl Cloud for Accounts {
    type Credentials = Credentials;
    const SERVICE: &'static str = Organization::SERVICE;

    fn account(credentials: &Credentials) -> String {
        Organization::account(&credentials.ocm)
    }

    async fn connect(door: Door, Credentials { ocm, aws }: &Credentials) -> Result<Self, Fault> {
        let aws_door = Door::new(Account::SERVICE, &<Account as Cloud>::account(aws));
        Ok(Self {
            ocm: Organization::connect(door, ocm).await?.into(),
            aws: Account::connect(aws_door, aws)
                .await
                .map_err(not_ocms)?
                .into(),
        })
    }

    async fn open(pass: &Pass, Credentials { ocm, aws }: &Credentials) -> Result<Arc<Self>, Fault> {
        Ok(Arc::new(Self {
            ocm: pass.connect(ocm).await?,
            aws: pass.connect(aws).await.map_err(not_ocms)?,
        }))
    }
}
