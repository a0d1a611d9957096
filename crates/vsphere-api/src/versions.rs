//! Each kind's printer columns, and how its v1beta1 differs from its v1beta2.

use capstan_api::admission::set_default;
use capstan_api::{Column, Definition, Schema, Step, Version};
use serde_json::{Value, json};

pub const V1BETA1: &str = "v1beta1";
const TEMPLATE_SPEC: &str = "spec.template.spec";

const SERVER: Column = Column::new("Server", ".spec.server");
const CLUSTER_CLASS: Column = Column::new(
    "ClusterClass",
    r#".metadata.ownerReferences[?(@.kind=="ClusterClass")].name"#,
);
const ENDPOINT: &str = ".spec.controlPlaneEndpoint.host";

pub fn cluster(definition: Definition) -> Definition {
    let mut steps = vec![
        Step::zero_is_unset("spec.disableClusterModule"),
        Step::initialization(),
        Step::failure_domains("status.failureDomains"),
    ];
    steps.extend(Step::conditions());
    definition
        .hub(require_spec)
        .hub(|hub| {
            hub.columns = vec![
                Column::CLUSTER,
                SERVER,
                Column::new("ControlPlane Endpoint", ENDPOINT),
                Column::PAUSED,
                Column::PROVISIONED,
                Column::AGE,
            ];
        })
        .spoke(V1BETA1, steps, |spoke| {
            old_cluster_spec(relax(spoke), "spec");
            let endpoint = Column::new("ControlPlaneEndpoint", ENDPOINT).wide(1);
            spoke.columns = vec![Column::READY, SERVER, endpoint, Column::AGE];
        })
}

pub fn cluster_template(definition: Definition) -> Definition {
    let steps = vec![
        Step::zero_is_unset("spec.template.spec.disableClusterModule"),
        Step::added("spec.template.metadata"),
    ];
    definition
        .hub(|hub| hub.columns = vec![CLUSTER_CLASS, Column::AGE])
        .spoke(V1BETA1, steps, |spoke| {
            old_cluster_spec(
                relax(spoke).require("spec.template", &["spec"]),
                TEMPLATE_SPEC,
            );
        })
}

/// Upstream publishes this kind with no conversion, although its conditions change places like
/// every other kind's. Here a webhook converts it.
pub fn identity(definition: Definition) -> Definition {
    definition
        .hub(require_spec)
        .spoke(V1BETA1, Step::conditions().into(), |spoke| {
            relax(spoke)
                .require("spec", &[])
                .set("spec.secretName", json!({ "minLength": 1 }));
        })
}

pub fn deployment_zone(definition: Definition) -> Definition {
    let mut steps = vec![Step::spoke_needs(|zone| {
        if let Some(spec) = zone.get_mut("spec") {
            set_default(spec, "placementConstraint", json!({}));
        }
    })];
    steps.extend(Step::conditions());
    definition.hub(require_spec).spoke(V1BETA1, steps, |spoke| {
        relax(spoke).require("spec", &["placementConstraint"]);
    })
}

pub fn failure_domain(definition: Definition) -> Definition {
    definition
        .hub(require_spec)
        .spoke(V1BETA1, Vec::new(), |spoke| {
            let schema = relax(spoke);
            old_network_configuration(schema, "spec.topology.networkConfigurations[]");
            for tag in ["spec.region", "spec.zone"] {
                let description = "Has no effect: create and attach the tag yourself.";
                schema.add::<bool>(&format!("{tag}.autoConfigure"), description);
            }
        })
}

pub fn machine(definition: Definition) -> Definition {
    let mut steps = machine_steps("spec");
    steps.push(Step::initialization());
    steps.extend(machine_status_steps());
    definition
        .hub(require_spec)
        .hub(|hub| {
            hub.columns = vec![
                Column::CLUSTER,
                Column::new("Provider ID", ".spec.providerID").wide(10),
                Column::new("Template", ".spec.template").wide(10),
                Column::PAUSED,
                Column::PROVISIONED,
                Column::AGE,
            ];
        })
        .spoke(V1BETA1, steps, |spoke| {
            old_machine_spec(relax(spoke), "spec");
            spoke.columns = vec![
                Column::new(
                    "Cluster",
                    r".metadata.labels.cluster\.x-k8s\.io/cluster-name",
                ),
                Column::READY,
                Column::new("ProviderID", ".spec.providerID"),
                Column::MACHINE.wide(1),
                Column::AGE,
            ];
        })
}

pub fn machine_template(definition: Definition) -> Definition {
    let cluster = Column::new(
        "Cluster",
        r#".metadata.ownerReferences[?(@.kind=="Cluster")].name"#,
    );
    definition
        .hub(|hub| hub.columns = vec![CLUSTER_CLASS, cluster, Column::AGE])
        .spoke(V1BETA1, machine_steps(TEMPLATE_SPEC), |spoke| {
            old_machine_spec(
                relax(spoke).require("spec.template", &["spec"]),
                TEMPLATE_SPEC,
            );
        })
}

pub fn vm(definition: Definition) -> Definition {
    let mut steps = clone_steps("spec");
    steps.push(Step::spoke_needs(complete_bootstrap_ref));
    steps.extend(machine_status_steps());
    definition.hub(require_spec).spoke(V1BETA1, steps, |spoke| {
        let schema = relax(spoke);
        old_clone_spec(schema, "spec");
        schema
            .set("status.cloneMode", json!({ "enum": null }))
            .set(
                "spec.bootstrapRef",
                json!({ "x-kubernetes-map-type": "atomic" }),
            )
            .require("spec.bootstrapRef", &[]);
        for field in [
            "apiVersion",
            "kind",
            "namespace",
            "uid",
            "resourceVersion",
            "fieldPath",
        ] {
            let description = "Not read: the data is in a Secret in this namespace.";
            schema.add::<String>(&format!("spec.bootstrapRef.{field}"), description);
        }
    })
}

/// A Go provider that reads v1beta1 finds the Secret by the namespace in the reference.
fn complete_bootstrap_ref(vm: &mut Value) {
    let namespace = vm.pointer("/metadata/namespace").cloned();
    if let Some(reference) = vm.pointer_mut("/spec/bootstrapRef") {
        set_default(reference, "apiVersion", "v1");
        set_default(reference, "kind", "Secret");
        if let Some(namespace) = namespace {
            set_default(reference, "namespace", namespace);
        }
    }
}

fn clone_steps(spec: &str) -> Vec<Step> {
    let timeout = format!("{spec}.guestSoftPowerOffTimeout");
    let device = |field| Step::zero_is_unset(&format!("{spec}.network.devices[].{field}"));
    vec![
        Step::seconds(&timeout, &format!("{timeout}Seconds")),
        Step::zero_is_unset(&format!("{spec}.numCoresPerSocket")),
        device("dhcp4"),
        device("dhcp6"),
        device("skipIPAllocation"),
    ]
}

fn machine_steps(spec: &str) -> Vec<Step> {
    let mut steps = clone_steps(spec);
    steps.push(Step::moved(
        &format!("{spec}.namingStrategy"),
        &format!("{spec}.naming"),
    ));
    steps
}

fn machine_status_steps() -> impl Iterator<Item = Step> {
    let failure = ["failureReason", "failureMessage"].map(Step::deprecated);
    // The hub refuses an empty message, and would be left with an empty object around it.
    let no_message = Step::zero_is_unset("status.failureMessage");
    let steps = [no_message].into_iter().chain(failure);
    steps.chain(Step::conditions())
}

fn require_spec(hub: &mut Version) {
    hub.schema.require("", &["spec"]);
}

/// What every v1beta1 has in common: no columns, no required spec, and few limits.
fn relax(spoke: &mut Version) -> &mut Schema {
    let limited = [
        "address",
        "conditions",
        "cryptoKeyID",
        "cryptoProfile",
        "failureDomainSelector",
        "nodeInfo",
        "resources",
        "selector",
    ];
    spoke.columns.clear();
    spoke.schema.relax("", &limited).require("", &[])
}

fn old_cluster_spec(schema: &mut Schema, spec: &str) {
    let identity = format!("{spec}.identityRef.name");
    schema
        .require(spec, &[])
        .set(&identity, json!({ "minLength": 1 }));
}

fn old_machine_spec(schema: &mut Schema, spec: &str) {
    old_clone_spec(schema, spec);
    let description = "Has no effect: the Machine's failure domain is used.";
    schema.add::<String>(&format!("{spec}.failureDomain"), description);
}

fn old_clone_spec(schema: &mut Schema, spec: &str) {
    let at = |field| format!("{spec}.{field}");
    old_network_configuration(schema, &at("network.devices[]"));
    schema
        .set(&at("template"), json!({ "minLength": 1 }))
        .set(&at("cloneMode"), json!({ "enum": null }))
        .set(&at("dataDisks"), json!({ "maxItems": 29 }))
        .set(&at("powerOffMode"), json!({ "default": "hard" }))
        .add::<String>(&at("network.preferredAPIServerCidr"), "Has no effect.");
}

fn old_network_configuration(schema: &mut Schema, item: &str) {
    let pool = format!("{item}.addressesFromPools[]");
    schema
        .require(&pool, &["kind", "name"])
        .set(&pool, json!({ "x-kubernetes-map-type": "atomic" }));
    for overrides in ["dhcp4Overrides", "dhcp6Overrides"] {
        schema.set(
            &format!("{item}.{overrides}.routeMetric"),
            json!({ "format": null }),
        );
    }
}
