//! From an `identityRef` to AWS credentials, for every controller alike.

mod controllers;
pub mod creator;
mod files;

use std::ops::Deref;
use std::sync::Arc;

use capstan_aws::{AssumedRole, Aws, Credentials, Source};
use capstan_aws_api::{
    AllowedNamespaces, AwsClusterControllerIdentity, AwsClusterRoleIdentity,
    AwsClusterStaticIdentity, CONTROLLER_IDENTITY, IdentityKind, IdentityRef, RoleIdentitySpec,
};
use capstan_reconcile::{Access, Cloud, Declaration, Door, Fault, Held};
use k8s_openapi::api::core::v1::{Namespace, Secret};

pub use controllers::{RoleIdentities, StaticIdentities};

/// On an identity that some object's record names.
const IN_USE: &str = "capstan.dev/credentials";
const INVALID: &str = "InvalidIdentity";

/// A connection to AWS whose credentials have been accepted.
pub struct Account(Aws);

impl Deref for Account {
    type Target = Aws;

    fn deref(&self) -> &Aws {
        &self.0
    }
}

impl Cloud for Account {
    type Credentials = Credentials;
    const SERVICE: &'static str = "aws";

    fn account(credentials: &Credentials) -> String {
        credentials.label()
    }

    async fn connect(door: Door, credentials: &Credentials) -> Result<Self, Fault> {
        Aws::connect(door, credentials).await.map(Self)
    }
}

/// Declares what [`credentials`] reads and [`holds`] holds.
pub fn declare(declaration: Declaration) -> Declaration {
    declaration
        .uses::<AwsClusterControllerIdentity>()
        .holds::<AwsClusterRoleIdentity>(IN_USE)
        .holds::<AwsClusterStaticIdentity>(IN_USE)
        .fetches::<Namespace>()
        .fetches::<Secret>()
}

/// The first link of the chain; the identities' own controllers keep the rest.
///
/// The controller identity is never held. It contains no credential, and since it is immutable,
/// replacing it is the only way to shut a namespace out.
pub fn holds(reference: Option<&IdentityRef>) -> Vec<Held> {
    let held = reference.and_then(|it| match it.kind {
        IdentityKind::Controller => None,
        IdentityKind::Role => Some(Held::identity::<AwsClusterRoleIdentity>(&it.name)),
        IdentityKind::Static => Some(Held::identity::<AwsClusterStaticIdentity>(&it.name)),
    });
    held.into_iter().collect()
}

/// Follows the chain to its source. Every link must allow the object's namespace, and leaving a
/// reference out is no way around that: it stands for the controller identity.
pub async fn credentials(
    access: &Access<'_>,
    reference: Option<&IdentityRef>,
    region: &str,
) -> Result<Credentials, Fault> {
    let first = reference.cloned().unwrap_or_else(IdentityRef::controller);
    let (mut link, mut passed, mut roles) = (first.clone(), Vec::new(), Vec::new());
    let source = loop {
        let is_first = passed.is_empty();
        if passed.contains(&link) {
            return Err(cycle(&passed, &link));
        }
        passed.push(link.clone());
        match link.kind {
            IdentityKind::Controller => {
                let allowed = &controller(access, &link.name)?.spec.allowed_namespaces;
                permit(access, &link, allowed.as_ref(), is_first).await?;
                break Source::DefaultChain(files::read(access)?);
            }
            IdentityKind::Static => {
                let spec = &access
                    .identity::<AwsClusterStaticIdentity>(&link.name)?
                    .spec;
                permit(access, &link, spec.allowed_namespaces.as_ref(), is_first).await?;
                break key(access, &spec.secret_ref).await?;
            }
            IdentityKind::Role => {
                let spec = &access.identity::<AwsClusterRoleIdentity>(&link.name)?.spec;
                permit(access, &link, spec.allowed_namespaces.as_ref(), is_first).await?;
                roles.insert(0, assumed(spec));
                link = (spec.source_identity_ref.clone()).unwrap_or_else(IdentityRef::controller);
            }
        }
    };
    Credentials::new(first.to_string(), source, roles, region)
}

fn controller(access: &Access<'_>, name: &str) -> Result<Arc<AwsClusterControllerIdentity>, Fault> {
    if name != CONTROLLER_IDENTITY {
        let message = format!(
            "the only AWSClusterControllerIdentity is named {CONTROLLER_IDENTITY}, not {name}"
        );
        return Err(Fault::rejected(INVALID, message));
    }
    let found = access.identity(name);
    match &found {
        Ok(_) => creator::note(true),
        Err(fault) if fault.why().reason == "CredentialsUnavailable" => creator::note(false),
        Err(_) => {}
    }
    found
}

async fn permit(
    access: &Access<'_>,
    link: &IdentityRef,
    allowed: Option<&AllowedNamespaces>,
    is_first: bool,
) -> Result<(), Fault> {
    let namespace = access.namespace();
    if allowed.is_some_and(|allowed| allowed.names(namespace)) {
        return Ok(());
    }
    if let Some(selector) = allowed.and_then(AllowedNamespaces::label_selector) {
        let matches = selector.matches(&access.namespace_labels().await?);
        if matches.map_err(|error| Fault::rejected(INVALID, format!("{link}: {error}")))? {
            return Ok(());
        }
    }
    let reason = match is_first {
        true => "PrincipalUsageUnauthorized",
        false => "SourcePrincipalUsageUnauthorized",
    };
    let message = format!("{link} does not allow namespace {namespace}; see its allowedNamespaces");
    Err(Fault::waiting(reason, message))
}

async fn key(access: &Access<'_>, secret: &str) -> Result<Source, Fault> {
    let secret = access.manager_secret(secret).await?;
    let (id, key) = (
        secret.require("AccessKeyID")?,
        secret.require("SecretAccessKey")?,
    );
    let token = secret.get("SessionToken").unwrap_or_default();
    Source::key(id, key, token).map_err(|part| {
        let message = format!("Secret {}: {part} must be one word of ASCII", secret.name());
        Fault::rejected("InvalidSecret", message)
    })
}

fn assumed(spec: &RoleIdentitySpec) -> AssumedRole {
    AssumedRole {
        arn: spec.role_arn.clone(),
        session_name: spec.session_name.clone(),
        external_id: spec.external_id.clone(),
        duration_seconds: spec.duration_seconds,
        inline_policy: spec.inline_policy.clone(),
        policy_arns: spec.policy_arns.clone(),
    }
}

fn cycle(passed: &[IdentityRef], again: &IdentityRef) -> Fault {
    let names: Vec<_> = passed
        .iter()
        .chain([again])
        .map(|it| it.name.as_str())
        .collect();
    let message = format!(
        "the role identities {} form a cycle; change one's sourceIdentityRef",
        names.join(" -> ")
    );
    Fault::rejected("IdentityCycle", message)
}

/// The region of objects that name none. It decides only the partition, since IAM is global.
pub fn home_region() -> String {
    let variables = ["AWS_REGION", "AWS_DEFAULT_REGION"].into_iter();
    let mut regions = variables.filter_map(|name| std::env::var(name).ok());
    regions
        .find(|region| !region.trim().is_empty())
        .unwrap_or("us-east-1".into())
}
