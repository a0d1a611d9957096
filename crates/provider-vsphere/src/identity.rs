//! VSphereClusterIdentity. Its finalizer belongs to the clusters and VMs that use it.

use capstan_reconcile::{Controller, Declaration, Fault, Pass, Progress, Reader, Role, SecretData};
use capstan_vsphere_api::VSphereClusterIdentity;
use k8s_openapi::api::core::v1::Secret;

use crate::connection::user_and_password;
use crate::objects::OWNING;

pub struct Identities;

impl Controller for Identities {
    type Object = VSphereClusterIdentity;
    type Inputs = SecretData;

    fn declare(&self) -> Declaration {
        Declaration::new::<VSphereClusterIdentity>(Role::Standalone)
            .progress_condition("Available", Some("CredentialsAvailable"))
            .fetches::<Secret>()
            .writes::<Secret>(OWNING)
    }

    async fn inputs(&self, reader: &Reader, identity: &Self::Object) -> Result<SecretData, Fault> {
        reader
            .access()
            .manager_secret(&identity.spec.secret_name)
            .await
    }

    async fn reconcile(
        &self,
        pass: &Pass,
        identity: &mut Self::Object,
        secret: &SecretData,
    ) -> Result<Progress, Fault> {
        user_and_password(secret)?;
        pass.writer()
            .own::<Secret, _>(secret.metadata(), identity)
            .await?;
        identity.status.ready = Some(true);
        Ok(Progress::Done)
    }
}
