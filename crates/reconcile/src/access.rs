use std::collections::BTreeMap;
use std::sync::Arc;

use capstan_cache::{Key, Watched};
use capstan_door::Fault;
use k8s_openapi::api::core::v1::Namespace;
use serde::Serialize;

use crate::dependencies::Topic;
use crate::sources::wait_for;
use crate::{Reader, SecretData, Waker};

pub(crate) const CREDENTIALS_UNAVAILABLE: &str = "CredentialsUnavailable";

/// Reads credentials, and nothing else that a deletion could come to depend on. What it reads
/// joins the fingerprint, so a new password ends a back-off.
pub struct Access<'a> {
    reader: &'a Reader,
    namespace: &'a str,
}

impl Reader {
    /// For a [`Controller`](crate::Controller) that connects to a cloud to check something.
    pub fn access(&self) -> Access<'_> {
        Access {
            reader: self,
            namespace: &self.context.key.namespace,
        }
    }

    /// For a cluster-scoped object, which has no credentials of its own. Any other stays in its
    /// own namespace.
    pub fn access_in<'a>(&'a self, namespace: &'a str) -> Access<'a> {
        match self.context.controller().declaration.kind.is_namespaced() {
            true => self.access(),
            false => Access {
                reader: self,
                namespace,
            },
        }
    }
}

impl Access<'_> {
    /// The object's real namespace, whatever its record says.
    pub fn namespace(&self) -> &str {
        self.namespace
    }

    /// A Secret in the object's namespace.
    pub async fn secret(&self, name: &str) -> Result<SecretData, Fault> {
        self.secret_in(self.namespace(), name).await
    }

    /// A Secret in the manager's namespace. Its name must come from an identity that allows the
    /// object's namespace, never from the record.
    pub async fn manager_secret(&self, name: &str) -> Result<SecretData, Fault> {
        let namespace = self.reader.context.shared.options.own_namespace.as_deref();
        let namespace = namespace.ok_or_else(|| {
            let message = format!(
                "Secret {name} lies in the manager's namespace, which is unknown; set POD_NAMESPACE"
            );
            Fault::rejected(CREDENTIALS_UNAVAILABLE, message)
        })?;
        self.secret_in(namespace, name).await
    }

    pub fn identity<T: Watched>(&self, name: &str) -> Result<Arc<T>, Fault> {
        let identity = self.reader.get::<T>(name)?;
        let identity = identity.ok_or_else(|| missing(&format!("{} {name}", T::KIND.kind())))?;
        self.reader.depends_on(&(name, identity.meta().generation));
        Ok(identity)
    }

    /// An identity of a namespaced kind that other namespaces can share. The caller must check that
    /// it allows the object's namespace.
    pub fn identity_in<T: Watched>(&self, namespace: &str, name: &str) -> Result<Arc<T>, Fault> {
        let (shared, key) = (&self.reader.context.shared, Key::new(namespace, name));
        let what = format!("{} {key}", T::KIND.kind());
        if let Some(only) = (shared.options.namespace.as_ref()).filter(|it| *it != namespace) {
            let message = format!("{what} is out of sight: the manager watches only {only}");
            return Err(Fault::rejected(CREDENTIALS_UNAVAILABLE, message));
        }
        let source = shared.source(&T::KIND)?.0;
        self.reader.note(&Topic::Object(source, key.clone()));
        let identity = shared.store::<T>()?.get(&key).map_err(|it| wait_for(&it))?;
        let identity = identity.ok_or_else(|| missing(&what))?;
        self.reader.depends_on(&(what, identity.meta().generation));
        Ok(identity)
    }

    /// A Secret in any namespace. As with [`Self::manager_secret`], both names must come from an
    /// identity that allows the object's namespace.
    pub async fn identity_secret(&self, namespace: &str, name: &str) -> Result<SecretData, Fault> {
        self.secret_in(namespace, name).await
    }

    /// The labels of the object's Namespace, for `allowedNamespaces` selectors.
    pub async fn namespace_labels(&self) -> Result<BTreeMap<String, String>, Fault> {
        let namespace = self.reader.fetch::<Namespace>(self.namespace()).await?;
        let labels = namespace.and_then(|namespace| namespace.metadata.labels.clone());
        Ok(labels.unwrap_or_default())
    }

    /// As [`Reader::depends_on`]: for the modification time of a credentials file.
    pub fn depends_on(&self, version: &impl Serialize) {
        self.reader.depends_on(version);
    }

    pub fn waker(&self) -> Waker {
        self.reader.waker()
    }

    async fn secret_in(&self, namespace: &str, name: &str) -> Result<SecretData, Fault> {
        let key = Key::new(namespace, name);
        let secret = self.reader.secret_at(key.clone()).await?;
        let secret = secret.ok_or_else(|| missing(&format!("Secret {key}")))?;
        self.reader.depends_on(&secret);
        Ok(secret)
    }
}

fn missing(what: &str) -> Fault {
    Fault::waiting(
        CREDENTIALS_UNAVAILABLE,
        format!("{what} does not exist; create it"),
    )
}
