//! Each kind's printer columns, and how its v1beta1 differs from its v1beta2.

use capstan_api::{Column, Definition, Step, Version};
use serde_json::json;

const V1BETA1: &str = "v1beta1";
const TEMPLATE_SPEC: &str = "spec.template.spec";

pub fn docker_cluster(definition: Definition) -> Definition {
    cluster(definition, "spec.failureDomains").hub(deprecate)
}

pub fn dev_cluster(definition: Definition) -> Definition {
    cluster(definition, "spec.backend.docker.failureDomains")
}

pub fn docker_cluster_template(definition: Definition) -> Definition {
    cluster_template(definition, "spec.template.spec.failureDomains").hub(deprecate)
}

pub fn dev_cluster_template(definition: Definition) -> Definition {
    cluster_template(
        definition,
        "spec.template.spec.backend.docker.failureDomains",
    )
}

pub fn docker_machine(definition: Definition) -> Definition {
    dev_machine(definition).hub(deprecate)
}

pub fn dev_machine(definition: Definition) -> Definition {
    let mut steps = vec![Step::initialization(), Step::added("status.failureDomain")];
    steps.extend(Step::conditions());
    let ip = r#".status.addresses[?(@.type=="InternalIP")].address"#;
    definition
        .hub(|hub| {
            hub.columns = vec![
                Column::CLUSTER,
                Column::new("Provider ID", ".spec.providerID").wide(10),
                Column::new("Failure domain", ".status.failureDomain"),
                Column::new("IP", ip).wide(10),
                Column::PAUSED,
                Column::PROVISIONED,
                Column::AGE,
            ];
        })
        .spoke(V1BETA1, steps, |spoke| {
            spoke.schema.relax("spec", &[]);
            spoke.columns = vec![
                Column::CLUSTER,
                Column::MACHINE,
                Column::new("ProviderID", ".spec.providerID"),
                Column::READY,
                Column::AGE,
            ];
        })
}

pub fn docker_machine_template(definition: Definition) -> Definition {
    dev_machine_template(definition).hub(deprecate)
}

/// Upstream's v1beta1 has no status. Ours has, so that the autoscaler finds the capacity beside a
/// core that refers to templates at that version.
pub fn dev_machine_template(definition: Definition) -> Definition {
    definition
        .hub(show_age)
        .spoke(V1BETA1, Vec::new(), |spoke| {
            spoke.schema.relax("spec", &[]);
        })
}

pub fn docker_pool(definition: Definition) -> Definition {
    let steps = vec![
        Step::deprecated("conditions"),
        Step::added("status.conditions"),
    ];
    let definition = definition.hub(show_age).hub(deprecate);
    definition.spoke(V1BETA1, steps, |_| {})
}

pub fn docker_pool_template(definition: Definition) -> Definition {
    docker_machine_template(definition)
}

pub fn dev_pool(definition: Definition) -> Definition {
    definition.hub(show_age)
}

fn cluster(definition: Definition, failure_domains: &str) -> Definition {
    let mut steps = vec![
        Step::initialization(),
        Step::failure_domains(failure_domains),
        Step::failure_domains("status.failureDomains"),
    ];
    steps.extend(Step::conditions());
    definition
        .hub(|hub| hub.columns = vec![Column::CLUSTER, Column::AGE])
        .spoke(V1BETA1, steps, |spoke| relax_cluster(spoke, "spec"))
}

fn cluster_template(definition: Definition, failure_domains: &str) -> Definition {
    let steps = vec![Step::failure_domains(failure_domains)];
    let relax = |spoke: &mut Version| relax_cluster(spoke, TEMPLATE_SPEC);
    definition.hub(show_age).spoke(V1BETA1, steps, relax)
}

fn relax_cluster(spoke: &mut Version, spec: &str) {
    let port = format!("{spec}.controlPlaneEndpoint.port");
    spoke
        .schema
        .relax("spec", &[])
        .set(&port, json!({ "format": null }));
}

fn show_age(version: &mut Version) {
    version.columns = vec![Column::AGE];
}

/// The Docker kinds gave way to the Dev kinds at every version.
fn deprecate(version: &mut Version) {
    version.deprecated = true;
}
