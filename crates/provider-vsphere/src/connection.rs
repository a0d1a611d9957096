//! How an object reaches its vCenter: what is recorded, whose credentials apply, and the session.

use std::collections::HashMap;
use std::sync::Arc;

use capstan_reconcile::{Access, Cloud, Declaration, Door, Fault, Held, SecretData, Why};
use capstan_vcenter::{About, Client, Login};
use capstan_vsphere_api::{IdentityKind, IdentityReference, VSphereClusterIdentity};
use k8s_openapi::api::core::v1::{Namespace, Secret};
use parking_lot::Mutex;
use serde::{Deserialize, Serialize};

use crate::credentials_file::CredentialsFile;
use crate::vm::Teardown;

pub const AVAILABLE: &str = "VCenterAvailable";
pub const VERIFIED: &str = "VCenterVerified";

const SECRET_FINALIZER: &str = "vspherecluster/infrastructure.cluster.x-k8s.io";
const IDENTITY_FINALIZER: &str = "vsphereclusteridentity/infrastructure.cluster.x-k8s.io";

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Connection {
    pub server: String,
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub thumbprint: String,
    /// Without one, the manager's credentials file applies.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub identity: Option<IdentityReference>,
}

impl Connection {
    pub fn holds(&self) -> Vec<Held> {
        let held = |identity: &IdentityReference| match identity.kind {
            IdentityKind::Secret => Held::secret(&identity.name),
            IdentityKind::VSphereClusterIdentity => {
                Held::identity::<VSphereClusterIdentity>(&identity.name)
            }
        };
        self.identity.iter().map(held).collect()
    }
}

/// Adds what [`Keyring::login`] reads.
pub fn reads_credentials(declaration: Declaration) -> Declaration {
    declaration
        .fetches::<Secret>()
        .fetches::<Namespace>()
        .uses::<VSphereClusterIdentity>()
        .connection_condition(AVAILABLE)
}

pub fn holds_credentials(declaration: Declaration) -> Declaration {
    reads_credentials(declaration)
        .holds_secrets(SECRET_FINALIZER)
        .holds::<VSphereClusterIdentity>(IDENTITY_FINALIZER)
}

/// Finds the credentials of a connection.
#[derive(Clone)]
pub struct Keyring(Arc<CredentialsFile>);

impl Keyring {
    pub fn new(file: &str) -> Self {
        Self(CredentialsFile::new(file))
    }

    pub async fn login(&self, access: &Access<'_>, to: &Connection) -> Result<Login, Fault> {
        let (user, password) = match &to.identity {
            None => self.0.read(access).await?,
            Some(identity) => user_and_password(&secret(access, identity).await?)?,
        };
        Login::new(&to.server, &to.thumbprint, &user, &password)
    }
}

async fn secret(access: &Access<'_>, reference: &IdentityReference) -> Result<SecretData, Fault> {
    let name = &reference.name;
    if reference.kind == IdentityKind::Secret {
        return access.secret(name).await;
    }
    let identity = access.identity::<VSphereClusterIdentity>(name)?;
    let refused = |why: &str| {
        let message = format!("VSphereClusterIdentity {name} cannot be used: {why}");
        Fault::rejected("NamespaceNotAllowed", message)
    };
    let allowed = identity.spec.allowed_namespaces.as_ref();
    let allowed = allowed.ok_or_else(|| refused("it has no allowedNamespaces; set them"))?;
    match allowed.selector.matches(&access.namespace_labels().await?) {
        Ok(true) => access.manager_secret(&identity.spec.secret_name).await,
        Ok(false) => Err(refused(&format!(
            "its allowedNamespaces do not select namespace {}",
            access.namespace()
        ))),
        Err(error) => Err(refused(&error)),
    }
}

pub fn user_and_password(secret: &SecretData) -> Result<(String, String), Fault> {
    let text = |key| match std::str::from_utf8(secret.require(key)?) {
        // An empty password would only count towards locking the account.
        Ok(text) if !text.is_empty() => Ok(text.to_owned()),
        _ => Err(Fault::rejected(
            "InvalidSecret",
            format!(
                "the {key} in Secret {} is empty or not UTF-8; correct it",
                secret.name()
            ),
        )),
    };
    Ok((text("username")?, text("password")?))
}

pub fn unverified(about: &About) -> Option<Why> {
    let message = "no trusted authority vouches for the vCenter's certificate, so the password \
                   could go to an impostor; set spec.thumbprint";
    (!about.verified).then(|| Why::new("NoThumbprint", message))
}

/// One session, shared by every object with the same server, thumbprint and credentials.
pub struct Vcenter {
    pub client: Client,
    /// The deletions under way, by the object's namespace and name.
    pub teardowns: Mutex<HashMap<String, Teardown>>,
}

impl Cloud for Vcenter {
    type Credentials = Login;
    const SERVICE: &'static str = "vcenter";

    fn account(login: &Login) -> String {
        login.endpoint().to_string()
    }

    async fn connect(door: Door, login: &Login) -> Result<Self, Fault> {
        let client = Client::new(door, login.clone())?;
        client.about().await?;
        Ok(Self {
            client,
            teardowns: Mutex::default(),
        })
    }

    async fn close(&self) {
        self.client.close().await;
    }
}
