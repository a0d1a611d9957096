//! What identities need besides being read: to outlive the chains that lead to them, and to take
//! their Secret along in a move.

use std::sync::Arc;

use capstan_api::{ObjectMeta, Watched};
use capstan_aws_api::{
    AwsClusterRoleIdentity, AwsClusterStaticIdentity, IdentityKind, IdentityRef,
};
use capstan_reconcile::{
    Contract, Controller, Declaration, Fault, Pass, Progress, Reader, Role, SecretData, Writer,
};
use k8s_openapi::api::core::v1::Secret;

use super::IN_USE;
use crate::meta;

const FINALIZER: &str = "capstan.dev/source-identity";

pub struct RoleIdentities;

impl Controller for RoleIdentities {
    type Object = AwsClusterRoleIdentity;
    type Inputs = ();

    fn declare(&self) -> Declaration {
        declare::<Self::Object>()
    }

    async fn inputs(&self, _: &Reader, _: &Self::Object) -> Result<(), Fault> {
        Ok(())
    }

    async fn reconcile(&self, _: &Pass, _: &mut Self::Object, (): &()) -> Result<Progress, Fault> {
        Ok(Progress::Done)
    }

    async fn finalize(
        &self,
        _: &Writer,
        reader: &Reader,
        it: &Self::Object,
    ) -> Result<Progress, Fault> {
        is_no_source(reader, IdentityKind::Role, &it.metadata)
    }
}

pub struct StaticIdentities;

impl Controller for StaticIdentities {
    type Object = AwsClusterStaticIdentity;
    type Inputs = SecretData;

    fn declare(&self) -> Declaration {
        declare::<Self::Object>()
            .fetches::<Secret>()
            // Where owner references are policed, as on OpenShift, setting one takes `delete`.
            .writes::<Secret>(&["delete", "patch"])
    }

    async fn inputs(&self, reader: &Reader, identity: &Self::Object) -> Result<SecretData, Fault> {
        reader
            .access()
            .manager_secret(&identity.spec.secret_ref)
            .await
    }

    /// `clusterctl move` follows owner references.
    async fn reconcile(
        &self,
        pass: &Pass,
        identity: &mut Self::Object,
        secret: &SecretData,
    ) -> Result<Progress, Fault> {
        let writer = pass.writer();
        writer.own::<Secret, _>(secret.metadata(), identity).await?;
        Ok(Progress::Done)
    }

    async fn finalize(
        &self,
        _: &Writer,
        reader: &Reader,
        it: &Self::Object,
    ) -> Result<Progress, Fault> {
        is_no_source(reader, IdentityKind::Static, &it.metadata)
    }
}

fn declare<T: Watched>() -> Declaration {
    Declaration::new::<T>(Role::Standalone)
        .contract(Contract::V1beta1)
        .finalizer(FINALIZER)
        .uses::<AwsClusterRoleIdentity>()
}

/// Waits while a role identity that is in use leads to this one.
fn is_no_source(
    reader: &Reader,
    kind: IdentityKind,
    object: &ObjectMeta,
) -> Result<Progress, Fault> {
    let name = meta::name(object).to_owned();
    let (target, roles) = (IdentityRef { kind, name }, reader.all()?);
    let user = roles.iter().find(|role: &&Arc<AwsClusterRoleIdentity>| {
        meta::has_finalizer(&role.metadata, IN_USE) && leads_to(&roles, role, &target)
    });
    match user.map(|role| meta::name(&role.metadata)) {
        Some(user) => Err(Fault::waiting(
            "IdentityInUse",
            format!("it is a source of AWSClusterRoleIdentity {user}, which is in use"),
        )),
        None => Ok(Progress::Done),
    }
}

fn leads_to(
    roles: &[Arc<AwsClusterRoleIdentity>],
    first: &AwsClusterRoleIdentity,
    target: &IdentityRef,
) -> bool {
    let links = std::iter::successors(first.spec.source_identity_ref.as_ref(), |link| {
        let is_named =
            |role: &&Arc<AwsClusterRoleIdentity>| meta::name(&role.metadata) == link.name;
        let role = roles
            .iter()
            .find(is_named)
            .filter(|_| link.kind == IdentityKind::Role)?;
        role.spec.source_identity_ref.as_ref()
    });
    // A longer chain is a cycle.
    links.take(roles.len()).any(|link| link == target)
}
