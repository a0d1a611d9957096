use std::collections::BTreeSet;

use crate::admission::rules::{Rules, arn_resource};
use crate::eks::{AccessEntry, ControlPlaneSpec};

pub(super) fn check(rules: &mut Rules, at: &str, spec: &ControlPlaneSpec) {
    let has_entries = mode(spec).starts_with("api");
    let access = spec.access_config.as_ref();
    rules.require(
        has_entries
            || access
                .is_none_or(|it| it.bootstrap_cluster_creator_admin_permissions != Some(false)),
        &format!("{at}.accessConfig.bootstrapClusterCreatorAdminPermissions"),
        "must be true when authenticationMode is config_map",
    );
    rules.require(
        has_entries || spec.access_entries.is_empty(),
        &format!("{at}.accessEntries"),
        "need accessConfig.authenticationMode api or api_and_config_map",
    );
    let mut principals = BTreeSet::new();
    for (index, entry) in spec.access_entries.iter().enumerate() {
        let at = format!("{at}.accessEntries[{index}]");
        let is_first = principals.insert(entry.principal_arn.trim());
        let message = "has an entry already; merge the two";
        rules.require(is_first, &format!("{at}.principalARN"), message);
        check_entry(rules, &at, entry);
    }
    if let Some(config) = &spec.iam_authenticator_config {
        let at = format!("{at}.iamAuthenticatorConfig");
        for (index, it) in config.map_roles.iter().enumerate() {
            let at = format!("{at}.mapRoles[{index}]");
            check_mapping(rules, &at, "role", &it.rolearn, &it.username, &it.groups);
        }
        for (index, it) in config.map_users.iter().enumerate() {
            let at = format!("{at}.mapUsers[{index}]");
            check_mapping(rules, &at, "user", &it.userarn, &it.username, &it.groups);
        }
    }
    if let Some(provider) = &spec.oidc_identity_provider_config {
        let at = format!("{at}.oidcIdentityProviderConfig");
        let is_secure = provider.issuer_url.trim().starts_with("https://");
        let message = "must begin with https://";
        rules.require(is_secure, &format!("{at}.issuerUrl"), message);
        rules.tags(&format!("{at}.tags"), &provider.tags, 0);
    }
}

pub(super) fn warning(at: &str, spec: &ControlPlaneSpec) -> Option<String> {
    let config = spec.iam_authenticator_config.as_ref()?;
    let maps = !config.map_roles.is_empty() || !config.map_users.is_empty();
    (maps && mode(spec) == "api").then(|| {
        format!(
            "{at}.iamAuthenticatorConfig: EKS does not read aws-auth when authenticationMode is \
             api; use accessEntries"
        )
    })
}

pub(super) fn mode(spec: &ControlPlaneSpec) -> &str {
    let access = spec.access_config.as_ref();
    access.map_or("", |it| &it.authentication_mode)
}

fn check_entry(rules: &mut Rules, at: &str, entry: &AccessEntry) {
    let is_node = matches!(entry.type_.as_str(), "ec2_linux" | "ec2_windows");
    for (field, is_empty) in [
        ("kubernetesGroups", entry.kubernetes_groups.is_empty()),
        ("accessPolicies", entry.access_policies.is_empty()),
    ] {
        let message = format!("cannot be set with type {}", entry.type_);
        rules.require(!is_node || is_empty, &format!("{at}.{field}"), message);
    }
    let mut policies = BTreeSet::new();
    for (index, policy) in entry.access_policies.iter().enumerate() {
        let (at, scope) = (
            format!("{at}.accessPolicies[{index}]"),
            &policy.access_scope,
        );
        let is_first = policies.insert(policy.policy_arn.trim());
        let message = "is listed twice; merge the two scopes";
        rules.require(is_first, &format!("{at}.policyARN"), message);
        rules.require(
            (scope.type_ == "namespace") != scope.namespaces.is_empty(),
            &format!("{at}.accessScope.namespaces"),
            "must be given with type namespace, and only then",
        );
    }
}

fn check_mapping(
    rules: &mut Rules,
    at: &str,
    sort: &str,
    arn: &str,
    user: &str,
    groups: &[String],
) {
    let resource = arn_resource(arn.trim(), "iam").or(arn_resource(arn.trim(), "sts"));
    rules.require(
        resource.is_some_and(|it| it.contains(&format!("{sort}/"))),
        &format!("{at}.{sort}arn"),
        format!("must be an ARN such as arn:aws:iam::111122223333:{sort}/NAME"),
    );
    let field = format!("{at}.username");
    rules.require(!user.trim().is_empty(), &field, "is required");
    let field = format!("{at}.groups");
    rules.require(!groups.is_empty(), &field, "needs at least one group");
}
