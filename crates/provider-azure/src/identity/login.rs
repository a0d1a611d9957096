//! Reads an identity and its Secret, if the object's namespace may use them.

use std::sync::Arc;

use capstan_arm::{Account, Credentials, Environment, Proof};
use capstan_azure_api::identity::{AzureClusterIdentity, IdentityType};
use capstan_reconcile::{Access, Fault, SecretData};

use super::{Binding, INVALID, Name, secret_of};

const CLIENT_SECRET: &str = "clientSecret";
const CERTIFICATE: &str = "certificate";

pub async fn credentials(access: &Access<'_>, binding: &Binding) -> Result<Account, Fault> {
    let environment = Environment::named(&binding.environment)?;
    let identity = permitted(access, binding).await?;
    let spec = &identity.spec;
    let proof = match (spec.type_, secret(access, binding).await?) {
        (IdentityType::WorkloadIdentity, _) => Proof::Workload,
        (IdentityType::UserAssignedMSI, _) => Proof::Managed,
        (IdentityType::UserAssignedIdentityCredential, _) => {
            let cloud = match spec.user_assigned_identity_credentials_cloud_type.trim() {
                "" => environment.clone(),
                named => Environment::named(&named.to_lowercase())?,
            };
            let path = file(access, &spec.user_assigned_identity_credentials_path).await;
            let credentials = Credentials::from_file(&cloud, path).await?;
            return Account::new(environment, &binding.subscription, credentials);
        }
        (IdentityType::ServicePrincipalCertificate, None) if !spec.cert_path.is_empty() => {
            Proof::certificate_file(file(access, &spec.cert_path).await).await?
        }
        (IdentityType::ServicePrincipalCertificate, Some(secret)) => {
            let bytes = match (secret.get(CLIENT_SECRET), secret.get(CERTIFICATE)) {
                (None, Some(certificate)) => certificate,
                _ => secret.require(CLIENT_SECRET)?,
            };
            Proof::Certificate(bytes.to_vec())
        }
        (_, Some(secret)) => Proof::secret(secret.require(CLIENT_SECRET)?),
        (_, None) => {
            let message = format!("set spec.clientSecret.name on {}", describe(binding));
            return Err(Fault::rejected(INVALID, message));
        }
    };
    let credentials = Credentials::new(&environment, &spec.tenant_id, &spec.client_id, proof);
    Account::new(environment, &binding.subscription, credentials)
}

/// The identity's Secret, if its type has one.
pub async fn secret(access: &Access<'_>, binding: &Binding) -> Result<Option<SecretData>, Fault> {
    let identity = permitted(access, binding).await?;
    match secret_of(&identity.spec, &binding.identity.namespace) {
        Some(Name { namespace, name }) => access.identity_secret(&namespace, &name).await.map(Some),
        None => Ok(None),
    }
}

async fn permitted(
    access: &Access<'_>,
    binding: &Binding,
) -> Result<Arc<AzureClusterIdentity>, Fault> {
    let Name { namespace, name } = &binding.identity;
    let identity = access.identity_in::<AzureClusterIdentity>(namespace, name)?;
    let is_allowed = match &identity.spec.allowed_namespaces {
        Some(allowed) if allowed.names(access.namespace()) => true,
        Some(allowed) if allowed.has_selector() => allowed
            .selects(&access.namespace_labels().await?)
            .map_err(|error| Fault::rejected(INVALID, format!("{}: {error}", describe(binding))))?,
        _ => false,
    };
    if !is_allowed {
        let message = format!(
            "{} does not allow namespace {}; add it to spec.allowedNamespaces",
            describe(binding),
            access.namespace()
        );
        return Err(Fault::rejected("NamespaceNotAllowedByIdentity", message));
    }
    // A forged record must not put a finalizer on somebody else's Secret.
    if binding.secret != secret_of(&identity.spec, namespace) {
        return Err(Fault::Halted);
    }
    Ok(identity)
}

/// Has a replaced file end a back-off.
async fn file<'a>(access: &Access<'_>, path: &'a str) -> &'a str {
    let metadata = tokio::fs::metadata(path.trim()).await;
    access.depends_on(&metadata.and_then(|it| it.modified()).ok());
    path.trim()
}

fn describe(binding: &Binding) -> String {
    let Name { namespace, name } = &binding.identity;
    format!("AzureClusterIdentity {namespace}/{name}")
}
