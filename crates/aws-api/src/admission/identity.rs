use std::collections::BTreeMap;

use capstan_api::admission::{Refusal, Request, Verdict, immutable, set_default};
use serde_json::{Value, json};

use super::rules::Rules;
use crate::{
    AllowedNamespaces, AwsClusterControllerIdentity, AwsClusterRoleIdentity,
    AwsClusterStaticIdentity, CONTROLLER_IDENTITY, MOVE_HIERARCHY,
};

pub(super) fn defaults(_: &Request, object: &mut Value) {
    set_default(object, "metadata.labels", json!({MOVE_HIERARCHY: ""}));
}

pub(super) fn controller(identity: &AwsClusterControllerIdentity) -> Verdict {
    let mut rules = selector(identity.spec.allowed_namespaces.as_ref());
    rules.require(
        identity.metadata.name.as_deref() == Some(CONTROLLER_IDENTITY),
        "metadata.name",
        format!("must be {CONTROLLER_IDENTITY}, since there is only one such identity"),
    );
    rules.verdict()
}

pub(super) fn controller_change(
    _: &Request,
    old: &AwsClusterControllerIdentity,
    new: &AwsClusterControllerIdentity,
) -> Vec<Refusal> {
    immutable("spec", &old.spec, &new.spec)
}

pub(super) fn role(identity: &AwsClusterRoleIdentity) -> Verdict {
    let mut rules = selector(identity.spec.allowed_namespaces.as_ref());
    rules.require(
        identity.spec.source_identity_ref.is_some(),
        "spec.sourceIdentityRef",
        "is required; for the manager's own credentials, name the AWSClusterControllerIdentity default",
    );
    rules.verdict()
}

pub(super) fn static_key(identity: &AwsClusterStaticIdentity) -> Verdict {
    selector(identity.spec.allowed_namespaces.as_ref()).verdict()
}

pub(super) fn static_key_change(
    _: &Request,
    old: &AwsClusterStaticIdentity,
    new: &AwsClusterStaticIdentity,
) -> Vec<Refusal> {
    immutable("spec.secretRef", &old.spec.secret_ref, &new.spec.secret_ref)
}

fn selector(allowed: Option<&AllowedNamespaces>) -> Rules {
    let mut rules = Rules::default();
    let selector = allowed.and_then(AllowedNamespaces::label_selector);
    if let Some(Err(error)) = selector.map(|it| it.matches(&BTreeMap::new())) {
        rules.require(false, "spec.allowedNamespaces.selector", error);
    }
    rules
}
