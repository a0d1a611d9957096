//! The defaulting and validating hooks.

use capstan_api::admission::{
    Hooks, Refusal, Request, Verdict, immutable, immutable_template, set_default, template_metadata,
};
use capstan_api::types::TemplateMetadata;
use capstan_api::{Admission, Registration, duration};
use serde_json::{Value, json};

use crate::{
    API, DevCluster, DevClusterSpec, DevClusterTemplate, DevMachine, DevMachineSpec,
    DevMachineTemplate, DockerCluster, DockerClusterBackend, DockerClusterTemplate, DockerMachine,
    DockerMachineBackend, DockerMachineTemplate,
};

/// Why `backend.inMemory` is refused.
pub const IN_MEMORY_UNSUPPORTED: &str = "the inMemory backend is not supported; \
    use backend.docker, or keep the Go provider for simulated clusters";

const SPEC: &str = "spec";
const TEMPLATE_SPEC: &str = "spec.template.spec";
const API_SERVER_PORT: u16 = 6443;

pub fn registrations() -> Vec<Registration> {
    admission(true).registrations
}

/// `cluster_topology` is the ClusterTopology feature gate, without which no cluster template can
/// be created.
pub fn hooks(cluster_topology: bool) -> Hooks {
    admission(cluster_topology).hooks.without_managed_fields()
}

fn admission(cluster_topology: bool) -> Admission {
    let cluster_template = move |metadata: &TemplateMetadata, mut refusals: Vec<Refusal>| {
        if !cluster_topology {
            let cure = "needs the ClusterTopology feature gate; \
                start the manager with --feature-gates=ClusterTopology=true";
            refusals.push(Refusal::new(SPEC, cure));
        }
        template(metadata, refusals)
    };
    Admission::new(&API)
        .defaults::<DevCluster>(|_, object| at(object, SPEC, default_dev_cluster))
        .defaults::<DevClusterTemplate>(|_, object| at(object, TEMPLATE_SPEC, default_dev_cluster))
        .defaults::<DevMachine>(|_, object| at(object, SPEC, default_backend))
        .defaults::<DevMachineTemplate>(|_, object| at(object, TEMPLATE_SPEC, default_backend))
        .defaults::<DockerCluster>(|_, object| at(object, SPEC, default_cluster))
        .defaults::<DockerClusterTemplate>(|_, object| at(object, TEMPLATE_SPEC, default_cluster))
        .validates::<DevCluster>(|it| dev_cluster(SPEC, &it.spec).into(), any_change)
        .validates::<DevClusterTemplate>(
            move |it| {
                let it = &it.spec.template;
                cluster_template(&it.metadata, dev_cluster(TEMPLATE_SPEC, &it.spec))
            },
            |request, old, new| {
                immutable_template(request, &old.spec.template.spec, &new.spec.template.spec)
            },
        )
        .validates::<DevMachine>(
            |it| dev_machine(SPEC, &it.spec).into(),
            |_, old, new| match (&old.spec.backend.docker, &new.spec.backend.docker) {
                (Some(old), Some(new)) => same_image("spec.backend.docker", old, new),
                _ => Vec::new(),
            },
        )
        .validates::<DevMachineTemplate>(
            |it| {
                let it = &it.spec.template;
                template(&it.metadata, dev_machine(TEMPLATE_SPEC, &it.spec))
            },
            |request, old, new| {
                immutable_template(request, &old.spec.template.spec, &new.spec.template.spec)
            },
        )
        .validates::<DockerCluster>(|it| cluster(SPEC, &it.spec.docker).into(), any_change)
        .validates::<DockerClusterTemplate>(
            move |it| {
                let it = &it.spec.template;
                cluster_template(&it.metadata, cluster(TEMPLATE_SPEC, &it.spec.docker))
            },
            |request, old, new| {
                immutable_template(request, &old.spec.template.spec, &new.spec.template.spec)
            },
        )
        .validates::<DockerMachine>(
            |it| machine(SPEC, &it.spec.docker).into(),
            |_, old, new| same_image(SPEC, &old.spec.docker, &new.spec.docker),
        )
        .validates::<DockerMachineTemplate>(
            |it| {
                let it = &it.spec.template;
                template(&it.metadata, machine(TEMPLATE_SPEC, &it.spec.docker))
            },
            |request, old, new| {
                immutable_template(request, &old.spec.template.spec, &new.spec.template.spec)
            },
        )
}

/// Applies defaults to the spec at `path`, which may be missing.
fn at(object: &mut Value, path: &str, defaults: fn(&mut Value)) {
    set_default(object, path, json!({}));
    if let Some(spec) = object.pointer_mut(&format!("/{}", path.replace('.', "/"))) {
        defaults(spec);
    }
}

fn default_cluster(spec: &mut Value) {
    set_default(spec, "controlPlaneEndpoint.port", API_SERVER_PORT);
    default_failure_domains(spec);
}

fn default_dev_cluster(spec: &mut Value) {
    default_backend(spec);
    if let Some(docker) = spec.pointer_mut("/backend/docker") {
        default_failure_domains(docker);
        set_default(spec, "controlPlaneEndpoint.port", API_SERVER_PORT);
    }
}

fn default_failure_domains(docker: &mut Value) {
    let domains = docker
        .get_mut("failureDomains")
        .and_then(Value::as_array_mut);
    for domain in domains.into_iter().flatten() {
        set_default(domain, "controlPlane", false);
    }
}

fn default_backend(spec: &mut Value) {
    if spec.pointer("/backend/inMemory").is_none() {
        set_default(spec, "backend.docker", json!({}));
    }
}

fn template(metadata: &TemplateMetadata, mut refusals: Vec<Refusal>) -> Verdict {
    refusals.extend(template_metadata(metadata));
    refusals.into()
}

fn cluster(path: &str, docker: &DockerClusterBackend) -> Vec<Refusal> {
    let sorted = docker
        .failure_domains
        .0
        .iter()
        .is_sorted_by_key(|domain| &domain.name);
    let unsorted = Refusal::new(format!("{path}.failureDomains"), "must be sorted by name");
    (!sorted).then_some(unsorted).into_iter().collect()
}

fn machine(path: &str, docker: &DockerMachineBackend) -> Vec<Refusal> {
    let timeout = Some(&docker.bootstrap_timeout).filter(|text| !text.is_empty());
    let error = timeout.and_then(|text| duration::parse(text).err());
    let refuse = |error| Refusal::new(format!("{path}.bootstrapTimeout"), error);
    error.map(refuse).into_iter().collect()
}

fn dev_cluster(path: &str, spec: &DevClusterSpec) -> Vec<Refusal> {
    let docker = spec.backend.docker.iter();
    docker
        .flat_map(|docker| cluster(&format!("{path}.backend.docker"), docker))
        .chain(spec.backend.in_memory.as_ref().map(|_| in_memory(path)))
        .collect()
}

fn dev_machine(path: &str, spec: &DevMachineSpec) -> Vec<Refusal> {
    let docker = spec.backend.docker.iter();
    docker
        .flat_map(|docker| machine(&format!("{path}.backend.docker"), docker))
        .chain(spec.backend.in_memory.as_ref().map(|_| in_memory(path)))
        .collect()
}

fn in_memory(path: &str) -> Refusal {
    Refusal::new(format!("{path}.backend.inMemory"), IN_MEMORY_UNSUPPORTED)
}

fn same_image(path: &str, old: &DockerMachineBackend, new: &DockerMachineBackend) -> Vec<Refusal> {
    immutable(
        &format!("{path}.customImage"),
        &old.custom_image,
        &new.custom_image,
    )
}

fn any_change<T>(_: &Request, _: &T, _: &T) -> Vec<Refusal> {
    Vec::new()
}
