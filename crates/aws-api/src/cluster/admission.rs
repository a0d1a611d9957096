//! The hooks of AWSCluster and AWSClusterTemplate.

use std::net::IpAddr;

use capstan_api::admission::{
    Refusal, Request, Verdict, immutable, immutable_template, set_default, template_metadata,
};
use capstan_api::{Admission, duration};
use serde_json::{Value, json};

use super::network_rules::{
    check_bastion, check_garbage, check_ingress, check_network, default_network,
};
use super::{
    AwsCluster, AwsClusterSpec, AwsClusterTemplate, INTERNET_FACING, LoadBalancerSpec, S3Bucket,
};
use crate::admission::rules::Rules;
use crate::{Gates, IdentityRef};

const PRIMARY: &str = "controlPlaneLoadBalancer";
const SECONDARY: &str = "secondaryControlPlaneLoadBalancer";
const MANAGED_BY: &str = "cluster.x-k8s.io/managed-by";
/// The most tags that the provider itself puts on one resource.
const OWN_TAGS: usize = 9;

pub(crate) fn admit(admission: Admission, gates: Gates) -> Admission {
    admission
        .defaults::<AwsCluster>(|_, object| defaults(object, "spec"))
        .defaults::<AwsClusterTemplate>(|_, object| defaults(object, "spec.template.spec"))
        .validates(move |cluster: &AwsCluster| check(cluster, gates), change)
        .validates(check_template, change_template)
}

/// The fields that are set but cannot take effect, below the spec, each with what to do instead.
pub fn unsupported(spec: &AwsClusterSpec) -> Vec<(String, &'static str)> {
    let mut found = Vec::new();
    for (name, balancer) in balancers(spec) {
        let mut refuse = |is_set: bool, field, cure| {
            found.extend(is_set.then(|| (format!("{name}.{field}"), cure)));
        };
        let needs_network = "needs loadBalancerType nlb; otherwise remove it";
        if balancer.is_classic() {
            let listens = !balancer.additional_listeners.is_empty();
            refuse(listens, "additionalListeners", needs_network);
            refuse(
                balancer.preserve_client_ip,
                "preserveClientIP",
                needs_network,
            );
        }
        refuse(
            matches!(balancer.load_balancer_type.as_str(), "alb" | "elb")
                && balancer.name.is_none(),
            "loadBalancerType",
            "AWS gives this type no TCP listener; use nlb, or name an existing load balancer",
        );
    }
    found
}

fn balancers(spec: &AwsClusterSpec) -> impl Iterator<Item = (&'static str, &LoadBalancerSpec)> {
    let both = [
        (PRIMARY, &spec.control_plane_load_balancer),
        (SECONDARY, &spec.secondary_control_plane_load_balancer),
    ];
    (both.into_iter()).filter_map(|(name, balancer)| Some((name, balancer.as_ref()?)))
}

fn defaults(object: &mut Value, at: &str) {
    let mut set = |field: &str, value| set_default(object, &format!("{at}.{field}"), value);
    set("identityRef", json!(IdentityRef::controller()));
    set("controlPlaneLoadBalancer.scheme", json!(INTERNET_FACING));
    set(
        "controlPlaneLoadBalancer.loadBalancerType",
        json!("classic"),
    );
    if let Some(spec) = object.pointer_mut(&format!("/{}", at.replace('.', "/"))) {
        default_network(spec);
    }
}

fn check(cluster: &AwsCluster, gates: Gates) -> Verdict {
    let (spec, mut rules) = (&cluster.spec, Rules::default());
    check_common(&mut rules, "spec", spec);
    check_network(&mut rules, "spec", &spec.network);
    check_garbage(&mut rules, &cluster.metadata);
    rules.tags("spec.additionalTags", &spec.additional_tags, OWN_TAGS);
    if let Some(bucket) = &spec.s3_bucket {
        check_bucket(&mut rules, bucket, gates);
    }
    for (name, balancer) in balancers(spec) {
        let has_ipv6 = spec.network.vpc.ipv6.is_some();
        check_balancer(&mut rules, &format!("spec.{name}"), balancer, has_ipv6);
    }
    let primary = spec.control_plane_load_balancer.clone().unwrap_or_default();
    if let Some(secondary) = &spec.secondary_control_plane_load_balancer {
        let mut require = |holds, field: &str, message: &str| {
            rules.require(holds, &format!("spec.{SECONDARY}.{field}"), message);
        };
        let differs = "must differ from the primary load balancer's";
        require(secondary.name.is_some(), "name", "is required");
        require(
            secondary.name.is_none() || secondary.name != primary.name,
            "name",
            differs,
        );
        require(secondary.scheme != primary.scheme, "scheme", differs);
        require(secondary.is_network(), "loadBalancerType", "must be nlb");
    }
    let mut verdict = rules.verdict();
    if primary.is_classic() {
        let warning = "classic load balancers are deprecated; for a new cluster use nlb";
        verdict.warnings.push(format!("spec.{PRIMARY}: {warning}"));
        if primary.health_check_protocol.as_deref() == Some("SSL") {
            let warning = "SSL checks fail against Kubernetes 1.30 and later; use TCP";
            verdict.warnings.push(format!("spec.{PRIMARY}: {warning}"));
        }
    }
    verdict
}

/// A template is completed by patches, so little can be asked of it.
fn check_common(rules: &mut Rules, at: &str, spec: &AwsClusterSpec) {
    check_bastion(rules, at, &spec.bastion);
    rules.ssh_key(&format!("{at}.sshKeyName"), spec.ssh_key_name.as_deref());
    for (field, cure) in unsupported(spec) {
        rules.require(false, &format!("{at}.{field}"), cure);
    }
}

fn check_template(template: &AwsClusterTemplate) -> Verdict {
    let (pattern, mut rules) = (&template.spec.template, Rules::default());
    check_common(&mut rules, "spec.template.spec", &pattern.spec);
    let mut refusals = rules.refusals();
    refusals.extend(template_metadata(&pattern.metadata));
    refusals.into()
}

fn change_template(
    request: &Request,
    old: &AwsClusterTemplate,
    new: &AwsClusterTemplate,
) -> Vec<Refusal> {
    immutable_template(request, &old.spec.template.spec, &new.spec.template.spec)
}

fn check_bucket(rules: &mut Rules, bucket: &S3Bucket, gates: Gates) {
    let needs_gate = "needs the feature gate BootstrapFormatIgnition";
    rules.require(gates.ignition, "spec.s3Bucket", needs_gate);
    let mut require = |holds, field: &str, message: &str| {
        rules.require(holds, &format!("spec.s3Bucket.{field}"), message);
    };
    let is_address = bucket.name.parse::<IpAddr>().is_ok();
    require(!is_address, "name", "must not look like an IP address");
    match bucket
        .presigned_url_duration
        .as_deref()
        .map(duration::parse)
    {
        Some(Ok(_)) => {}
        Some(Err(error)) => require(false, "presignedURLDuration", &error),
        None => {
            let required = "is required, unless presignedURLDuration is set";
            let has_profile = !bucket.control_plane_iam_instance_profile.is_empty();
            require(has_profile, "controlPlaneIAMInstanceProfile", required);
            let nodes = &bucket.nodes_iam_instance_profiles;
            require(!nodes.is_empty(), "nodesIAMInstanceProfiles", required);
            let are_named = nodes.iter().all(|name| !name.is_empty());
            require(are_named, "nodesIAMInstanceProfiles", "holds an empty name");
        }
    }
}

fn check_balancer(rules: &mut Rules, at: &str, balancer: &LoadBalancerSpec, has_ipv6: bool) {
    check_ingress(
        rules,
        &format!("{at}.ingressRules"),
        &balancer.ingress_rules,
    );
    let listeners = balancer.additional_listeners.iter().enumerate();
    let families = listeners
        .map(|(index, it)| {
            (
                format!("{at}.additionalListeners[{index}]"),
                &it.target_group_ip_type,
            )
        })
        .chain([(at.to_owned(), &balancer.target_group_ip_type)]);
    for (at, family) in families {
        let field = format!("{at}.targetGroupIPType");
        let fits = family.is_none() || !balancer.is_classic();
        rules.require(fits, &field, "needs loadBalancerType nlb");
        let is_served = has_ipv6 || family.as_deref() != Some("ipv6");
        rules.require(is_served, &field, "needs spec.network.vpc.ipv6");
    }
    if balancer.is_disabled() {
        let settings = json!(balancer);
        let fields = settings.as_object().into_iter().flat_map(|it| it.keys());
        for field in fields.filter(|it| !matches!(it.as_str(), "loadBalancerType" | "scheme")) {
            let message = "has no effect with loadBalancerType disabled; remove it";
            rules.require(false, &format!("{at}.{field}"), message);
        }
    }
}

fn change(_: &Request, old: &AwsCluster, new: &AwsCluster) -> Vec<Refusal> {
    let (before, after) = (&old.spec, &new.spec);
    let mut refusals = immutable("spec.region", &before.region, &after.region);
    let endpoint = &before.control_plane_endpoint;
    if !endpoint.host.is_empty() && endpoint.port != 0 {
        let field = "spec.controlPlaneEndpoint";
        refusals.extend(immutable(field, endpoint, &after.control_plane_endpoint));
    }
    let vpc = &before.network.vpc.id;
    if !vpc.is_empty() {
        refusals.extend(immutable("spec.network.vpc.id", vpc, &after.network.vpc.id));
    }
    for (name, before) in balancers(before) {
        let at = format!("spec.{name}");
        match balancers(after).find(|(other, _)| *other == name) {
            Some((_, after)) => refusals.extend(change_balancer(&at, before, after)),
            None => refusals.push(Refusal::new(at, "cannot be removed once set")),
        }
    }
    let is_external = |cluster: &AwsCluster| {
        (cluster.metadata.annotations.iter()).any(|it| it.contains_key(MANAGED_BY))
    };
    if is_external(old) && !is_external(new) {
        let message = format!("{MANAGED_BY} cannot be removed once set");
        refusals.push(Refusal::new("metadata.annotations", message));
    }
    refusals
}

fn change_balancer(at: &str, old: &LoadBalancerSpec, new: &LoadBalancerSpec) -> Vec<Refusal> {
    let fixed = |it: &LoadBalancerSpec| {
        json!({
            "name": it.name,
            "scheme": it.scheme,
            "targetGroupIPType": it.target_group_ip_type,
            "healthCheckProtocol": it.health_check_protocol.as_ref().filter(|_| !old.is_classic()),
        })
    };
    let mut refusals = immutable(at, &fixed(old), &fixed(new));
    if old.is_disabled() != new.is_disabled() {
        let field = format!("{at}.loadBalancerType");
        refusals.push(Refusal::new(field, "cannot change to or from disabled"));
    }
    refusals
}
