//! The hooks of a control plane and of its template.

mod access;
mod changes;
mod network;

use std::collections::BTreeSet;

use capstan_api::Admission;
use capstan_api::admission::{Refusal, Request, Verdict, set_default};
use serde_json::{Value, json};

use super::names::LONGEST_CLUSTER_NAME;
use super::{
    AwsManagedControlPlane, AwsManagedControlPlaneTemplate, ControlPlaneSpec, Minor, cluster_name,
};
use crate::admission::rules::Rules;
use crate::cluster::{check_bastion, check_garbage, default_network};
use crate::{Gates, IdentityRef};

pub use network::unsupported;

const TEMPLATE: &str = "spec.template.spec";
/// The most tags that the provider itself puts on one resource.
const OWN_TAGS: usize = 9;
const FIRST_WITH_ADDONS: Minor = Minor::new(1, 18);

pub(crate) fn admit(admission: Admission, _gates: Gates) -> Admission {
    admission
        .defaults::<AwsManagedControlPlane>(defaults)
        .defaults::<AwsManagedControlPlaneTemplate>(|_, object| {
            if let Some(spec) = object.pointer_mut("/spec/template/spec") {
                default_spec(spec);
            }
        })
        .validates(check, change)
        .validates(check_template, change_template)
}

fn defaults(request: &Request, object: &mut Value) {
    let text = |field: &str| object["metadata"][field].as_str().unwrap_or_default();
    let name = match text("name") {
        // The API server has not made the name yet, and several may have this prefix.
        "" => format!("{}{}", text("generateName"), uuid::Uuid::new_v4().simple()),
        name => name.to_owned(),
    };
    let stored = request.old_object["spec"]["eksClusterName"].as_str();
    let name = stored.map_or_else(|| cluster_name(text("namespace"), &name), Into::into);
    set_default(object, "spec.eksClusterName", name);
    if let Some(spec) = object.get_mut("spec") {
        default_spec(spec);
    }
}

fn default_spec(spec: &mut Value) {
    set_default(spec, "identityRef", json!(IdentityRef::controller()));
    default_network(spec);
}

fn check(control_plane: &AwsManagedControlPlane) -> Verdict {
    let mut rules = Rules::default();
    check_garbage(&mut rules, &control_plane.metadata);
    check_spec(rules, "spec", &control_plane.spec)
}

fn check_template(template: &AwsManagedControlPlaneTemplate) -> Verdict {
    check_spec(Rules::default(), TEMPLATE, &template.spec.template.spec)
}

fn change(_: &Request, old: &AwsManagedControlPlane, new: &AwsManagedControlPlane) -> Vec<Refusal> {
    let mut rules = Rules::default();
    changes::of_spec(&mut rules, "spec", &old.spec, &new.spec);
    changes::of_cluster(&mut rules, old, &new.spec);
    rules.refusals()
}

fn change_template(
    _: &Request,
    old: &AwsManagedControlPlaneTemplate,
    new: &AwsManagedControlPlaneTemplate,
) -> Vec<Refusal> {
    let (mut rules, old, new) = (Rules::default(), &old.spec.template, &new.spec.template);
    changes::of_spec(&mut rules, TEMPLATE, &old.spec, &new.spec);
    rules.refusals()
}

fn check_spec(mut rules: Rules, at: &str, spec: &ControlPlaneSpec) -> Verdict {
    let field = |name: &str| format!("{at}.{name}");
    let name = &spec.eks_cluster_name;
    let is_plain = |c: char| c.is_ascii_alphanumeric() || "-_".contains(c);
    rules.require(
        name.len() <= LONGEST_CLUSTER_NAME
            && name.chars().all(is_plain)
            && !name.starts_with(['-', '_']),
        &field("eksClusterName"),
        "must be at most 100 letters, digits, '-' and '_', beginning with a letter or digit",
    );
    rules.require(
        spec.version.is_empty() || Minor::parse(&spec.version).is_some(),
        &field("version"),
        "must be a version such as v1.33",
    );
    rules.tags(&field("additionalTags"), &spec.additional_tags, OWN_TAGS);
    if let Some(encryption) = &spec.encryption_config {
        rules.require(
            encryption.provider.is_empty() == encryption.resources.is_empty(),
            &field("encryptionConfig"),
            "needs both a provider and resources: [secrets]",
        );
    }
    check_bastion(&mut rules, at, &spec.bastion);
    check_addons(&mut rules, at, spec);
    network::check(&mut rules, at, spec);
    access::check(&mut rules, at, spec);
    let mut verdict = rules.verdict();
    verdict.warnings.extend(access::warning(at, spec));
    verdict
}

fn check_addons(rules: &mut Rules, at: &str, spec: &ControlPlaneSpec) {
    let field = format!("{at}.addons");
    let is_old = Minor::parse(&spec.version).is_some_and(|it| it < FIRST_WITH_ADDONS);
    let message = format!("need Kubernetes {FIRST_WITH_ADDONS} or later");
    rules.require(!is_old || spec.addons.is_empty(), &field, message);
    let mut names = BTreeSet::new();
    for addon in &spec.addons {
        let message = format!("{} is listed twice; keep one", addon.name);
        rules.require(names.insert(addon.name.as_str()), &field, message);
    }
    for (name, addon, disabled) in [
        ("vpcCni", "vpc-cni", spec.vpc_cni.disable),
        ("kubeProxy", "kube-proxy", spec.kube_proxy.disable),
    ] {
        rules.require(
            !disabled || !names.contains(addon),
            &format!("{at}.{name}.disable"),
            format!("excludes the add-on {addon}"),
        );
    }
}
