//! What `crds` and `manifests` print, under the names that the Go providers use.

mod rbac;

use capstan_api::Registration;
use capstan_reconcile::Declaration;
use serde_json::{Value, json};

use crate::Manager;
use crate::exit::Error;
pub(crate) use rbac::{Rule, lease_rules, manager_rules};

const RBAC: &str = "rbac.authorization.k8s.io";
const REVIEW_VERSIONS: [&str; 2] = ["v1", "v1beta1"];
/// What is stored beside Cluster API v1.10. Asking for it is no mistake where no kind has it.
const OLD_STORAGE: &str = "v1beta1";

/// The CRDs. Each that serves `storage_version` stores it.
pub(crate) fn crds(manager: &Manager, storage_version: Option<&str>) -> Result<Vec<Value>, Error> {
    let (mut crds, mut is_served) = (Vec::new(), false);
    for mut crd in manager.api.crds() {
        let versions = &mut crd.spec.versions;
        let is_wanted = |name: &str| Some(name) == storage_version;
        if versions.iter().any(|it| it.served && is_wanted(&it.name)) {
            is_served = true;
            for version in versions {
                version.storage = is_wanted(&version.name);
            }
        }
        let mut crd = json!(crd);
        drop_empty_fractions(&mut crd);
        let labels = json!({
            "cluster.x-k8s.io/provider": provider_label(manager),
            // `clusterctl move` takes only the kinds whose CRD has this.
            "clusterctl.cluster.x-k8s.io": "",
        });
        // To prune a CRD is to delete its objects, and so to destroy their machines.
        let never_pruned = json!({
            "argocd.argoproj.io/sync-options": "Prune=false,Delete=false",
            "helm.sh/resource-policy": "keep",
            "kustomize.toolkit.fluxcd.io/prune": "disabled",
        });
        let metadata = json!({"labels": labels, "annotations": never_pruned});
        json_patch::merge(&mut crd["metadata"], &metadata);
        if crd["spec"]["conversion"]["strategy"] == "Webhook" {
            json_patch::merge(&mut crd["metadata"]["annotations"], &ca_injection(manager));
            crd["spec"]["conversion"]["webhook"] = json!({
                "conversionReviewVersions": REVIEW_VERSIONS,
                "clientConfig": webhook_address(manager, "/convert"),
            });
        }
        crds.push(crd);
    }
    match storage_version {
        Some(version) if !is_served && version != OLD_STORAGE => Err(Error::Invalid(format!(
            "--storage-version: no kind is served at {version:?}; leave it out, or give {OLD_STORAGE}"
        ))),
        _ => Ok(crds),
    }
}

/// A schema's bounds are floats, and would be printed as `65535.0`.
fn drop_empty_fractions(value: &mut Value) {
    match value {
        Value::Object(fields) => fields.values_mut().for_each(drop_empty_fractions),
        Value::Array(items) => items.iter_mut().for_each(drop_empty_fractions),
        Value::Number(number) => {
            let text = number.to_string();
            if let Some(Ok(whole)) = text.strip_suffix(".0").map(str::parse::<i64>) {
                *number = whole.into();
            }
        }
        _ => {}
    }
}

/// The namespace, the service account, its roles and the webhook configurations.
pub(crate) fn manifests(manager: &Manager, declarations: &[Declaration]) -> Vec<Value> {
    let (prefix, home) = (manager.prefix, manager.home());
    let namespaced = |mut object: Value| {
        object["metadata"]["namespace"] = json!(home);
        object
    };
    let role = |kind: &str, name: &str, rules: &[Rule]| {
        let name = format!("{prefix}-{name}-role");
        let mut role = object(manager, &format!("{RBAC}/v1"), kind, &name);
        role["rules"] = rbac::render(rules);
        role
    };
    let binding = |kind: &str, name: &str| {
        let name = format!("{prefix}-{name}-role");
        let (version, own_kind) = (format!("{RBAC}/v1"), format!("{kind}Binding"));
        let mut binding = object(manager, &version, &own_kind, &format!("{name}binding"));
        binding["roleRef"] = json!({"apiGroup": RBAC, "kind": kind, "name": name});
        binding["subjects"] =
            json!([{"kind": "ServiceAccount", "name": manager.service_account, "namespace": home}]);
        binding
    };
    let account = object(manager, "v1", "ServiceAccount", &manager.service_account);
    let (writing, reading) = (
        manager_rules(manager, declarations),
        rbac::plan_rules(manager, declarations),
    );
    let (trusting, storing) = crate::issuer::rules(manager);
    let mut objects = vec![
        object(manager, "v1", "Namespace", &home),
        namespaced(account),
        role("ClusterRole", manager.role, &writing),
        binding("ClusterRole", manager.role),
        namespaced(role("Role", "leader-election", &lease_rules())),
        namespaced(binding("Role", "leader-election")),
        role("ClusterRole", "plan", &reading),
        // Bound only where the manager issues its own certificate.
        role("ClusterRole", "certificate", &trusting),
        namespaced(role("Role", "certificate", &storing)),
    ];
    // Where objects can name further kinds, administrators add those by labelling a role.
    if declarations.iter().any(|it| !it.grants.is_empty()) {
        let name = format!("{prefix}-aggregated-role");
        let mut aggregated = object(manager, &format!("{RBAC}/v1"), "ClusterRole", &name);
        let label = format!("cluster.x-k8s.io/aggregate-to-{prefix}-manager");
        aggregated["aggregationRule"] =
            json!({"clusterRoleSelectors": [{"matchLabels": {label: "true"}}]});
        objects.extend([aggregated, binding("ClusterRole", "aggregated")]);
    }
    objects.extend(webhook_configuration(manager, "Mutating", true));
    objects.extend(webhook_configuration(manager, "Validating", false));
    objects
}

fn webhook_configuration(manager: &Manager, sort: &str, mutating: bool) -> Option<Value> {
    let all = manager.registrations.iter();
    let webhooks: Vec<_> = all
        .filter(|registration| registration.mutating == mutating)
        .map(|registration| webhook(manager, registration))
        .collect();
    if webhooks.is_empty() {
        return None;
    }
    let name = webhook_configuration_name(manager, sort);
    let kind = format!("{sort}WebhookConfiguration");
    let mut configuration = object(manager, "admissionregistration.k8s.io/v1", &kind, &name);
    configuration["metadata"]["annotations"] = ca_injection(manager);
    configuration["webhooks"] = webhooks.into();
    Some(configuration)
}

pub(crate) fn webhook_configuration_name(manager: &Manager, sort: &str) -> String {
    format!("{}-{sort}-webhook-configuration", manager.prefix).to_lowercase()
}

fn webhook(manager: &Manager, registration: &Registration) -> Value {
    json!({
        "name": registration.name,
        "clientConfig": webhook_address(manager, &registration.path),
        "admissionReviewVersions": REVIEW_VERSIONS,
        "failurePolicy": "Fail",
        "matchPolicy": "Equivalent",
        "sideEffects": "None",
        "rules": [{
            "apiGroups": [registration.kind.group()],
            "apiVersions": [registration.version],
            "operations": ["CREATE", "UPDATE"],
            "resources": [registration.kind.plural()],
        }],
    })
}

fn object(manager: &Manager, api_version: &str, kind: &str, name: &str) -> Value {
    json!({
        "apiVersion": api_version,
        "kind": kind,
        "metadata": {"name": name, "labels": {"cluster.x-k8s.io/provider": provider_label(manager)}},
    })
}

fn provider_label(manager: &Manager) -> String {
    format!("infrastructure-{}", manager.name)
}

fn webhook_address(manager: &Manager, path: &str) -> Value {
    let name = format!("{}-webhook-service", manager.prefix);
    json!({"service": {"namespace": manager.home(), "name": name, "path": path}})
}

fn ca_injection(manager: &Manager) -> Value {
    let certificate = format!("{}/{}-serving-cert", manager.home(), manager.prefix);
    json!({"cert-manager.io/inject-ca-from": certificate})
}
