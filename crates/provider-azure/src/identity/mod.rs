//! From an AzureCluster's `identityRef` to a connection, for every controller alike.

mod login;

use std::ops::Deref;

use aws_lc_rs::digest;
use capstan_arm::{Account, Arm};
use capstan_azure_api::cluster::AzureCluster;
use capstan_azure_api::identity::{AzureClusterIdentity, IdentitySpec};
use capstan_reconcile::{Access, Cloud, Declaration, Door, Fault, Held};
use k8s_openapi::api::core::v1::{Namespace, Secret};
use serde::{Deserialize, Serialize};

pub use login::{credentials, secret};

use crate::aso::Metadata;

/// On an identity or Secret that some object's record names.
const IN_USE: &str = "capstan.dev/credentials";
const INVALID: &str = "InvalidIdentity";

/// A connection to one subscription, whose credentials have been accepted.
pub struct Azure(Arm);

impl Deref for Azure {
    type Target = Arm;

    fn deref(&self) -> &Arm {
        &self.0
    }
}

impl Cloud for Azure {
    type Credentials = Account;
    const SERVICE: &'static str = "arm";

    fn account(account: &Account) -> String {
        account.subscription.to_string()
    }

    async fn connect(door: Door, account: &Account) -> Result<Self, Fault> {
        Arm::connect(door, account).await.map(Self)
    }
}

/// The part of a record that says where an object's resources are, and how to log in there.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Binding {
    pub subscription: String,
    pub environment: String,
    identity: Name,
    /// The Secret that the identity named when it was last read, so that it can be held.
    #[serde(skip_serializing_if = "Option::is_none")]
    secret: Option<Name>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
struct Name {
    namespace: String,
    name: String,
}

impl Binding {
    /// For `inputs` and `recover`.
    pub fn of(access: &Access<'_>, cluster: &AzureCluster) -> Result<Self, Fault> {
        let mut binding = Self {
            subscription: subscription(cluster),
            environment: cluster.spec.azure_environment.trim().into(),
            identity: identity_of(cluster).ok_or_else(|| {
                let name = cluster.name();
                let message = format!("set spec.identityRef on AzureCluster {name}");
                Fault::rejected(INVALID, message)
            })?,
            secret: None,
        };
        if binding.subscription.is_empty() {
            let message = format!(
                "set spec.subscriptionID on AzureCluster {}, or AZURE_SUBSCRIPTION_ID for the manager",
                cluster.name()
            );
            return Err(Fault::rejected("NoSubscription", message));
        }
        binding.amend(access, None);
        Ok(binding)
    }

    /// For `Infrastructure::amend`: follows a change of identity or Secret, which is how a deletion
    /// whose credentials were lost is given new ones. `cluster` is the AzureCluster, if it is left.
    pub fn amend(&mut self, access: &Access<'_>, cluster: Option<&AzureCluster>) {
        if let Some(identity) = cluster.and_then(identity_of) {
            self.identity = identity;
        }
        let Name { namespace, name } = &self.identity;
        if let Ok(identity) = access.identity_in::<AzureClusterIdentity>(namespace, name) {
            self.secret = secret_of(&identity.spec, namespace);
        }
    }

    pub fn holds(&self) -> Vec<Held> {
        let Name { namespace, name } = &self.identity;
        let identity = Held::identity::<AzureClusterIdentity>(name).in_namespace(namespace);
        let secret = self.secret.iter();
        let secret = secret.map(|it| Held::secret(&it.name).in_namespace(&it.namespace));
        [identity].into_iter().chain(secret).collect()
    }
}

/// In lower case, and empty if neither the cluster nor the manager names one.
pub fn subscription(cluster: &AzureCluster) -> String {
    let fallback = std::env::var("AZURE_SUBSCRIPTION_ID").unwrap_or_default();
    or(&cluster.spec.subscription_id, &fallback).to_lowercase()
}

/// Declares what [`credentials`] reads, for a controller that keeps no record.
pub fn reads(declaration: Declaration) -> Declaration {
    declaration
        .uses::<AzureClusterIdentity>()
        .fetches::<Namespace>()
        .fetches::<Secret>()
}

/// Declares what [`credentials`] reads and [`Binding::holds`] holds.
pub fn declare(declaration: Declaration) -> Declaration {
    reads(declaration)
        .holds::<AzureClusterIdentity>(IN_USE)
        .holds_secrets(IN_USE)
}

/// What follows the slash in upstream's finalizer for one user of an identity.
pub fn signature(namespace: &str, name: &str) -> String {
    let user = format!("{namespace}-{name}");
    hex::encode(digest::digest(&digest::SHA224, user.as_bytes()))
}

fn identity_of(cluster: &AzureCluster) -> Option<Name> {
    let reference = cluster.spec.identity_ref.as_ref()?;
    (!reference.name.trim().is_empty()).then(|| Name {
        namespace: or(&reference.namespace, cluster.namespace()).into(),
        name: reference.name.trim().into(),
    })
}

fn secret_of(identity: &IdentitySpec, namespace: &str) -> Option<Name> {
    let reference = &identity.client_secret;
    (identity.uses_secret() && !reference.name.trim().is_empty()).then(|| Name {
        namespace: or(&reference.namespace, namespace).into(),
        name: reference.name.trim().into(),
    })
}

fn or<'a>(typed: &'a str, fallback: &'a str) -> &'a str {
    match typed.trim() {
        "" => fallback.trim(),
        typed => typed,
    }
}
