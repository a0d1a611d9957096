//! The labels that say whose a container is: kind's, which name no namespace, and ours.

use std::collections::HashMap;

use capstan_reconcile::{Fault, Mark, Ownership, Proof};

use crate::engine::Container;

pub const CLUSTER: &str = "io.x-k8s.kind.cluster";
pub const FAILURE_DOMAIN: &str = "io.x-k8s.cluster.failureDomain";
const ROLE: &str = "io.x-k8s.kind.role";
const NAMESPACE: &str = "capstan.dev/namespace";
const NAME: &str = "capstan.dev/name";
const TOKEN: &str = "capstan.dev/token";

pub const BALANCER: &str = "external-load-balancer";
pub const CONTROL_PLANE: &str = "control-plane";
pub const WORKER: &str = "worker";

pub fn labels(cluster: &str, role: &str, mark: &Mark) -> HashMap<String, String> {
    let labels = [
        (CLUSTER, cluster),
        (ROLE, role),
        (NAMESPACE, &mark.namespace),
        (NAME, &mark.name),
        (TOKEN, &mark.token),
    ];
    labels
        .map(|(key, value)| (key.to_owned(), value.to_owned()))
        .into()
}

/// `None` on a container that we did not make.
pub fn mark(container: &Container) -> Option<Mark> {
    Some(Mark {
        namespace: container.label(NAMESPACE)?.to_owned(),
        name: container.label(NAME).unwrap_or_default().to_owned(),
        token: container.label(TOKEN).unwrap_or_default().to_owned(),
    })
}

/// Whether kind's labels give the container one of these roles in a cluster of this name.
pub fn fits(container: &Container, cluster: &str, roles: &[&str]) -> bool {
    container.label(CLUSTER) == Some(cluster)
        && container
            .label(ROLE)
            .is_some_and(|role| roles.contains(&role))
}

pub fn judge(proof: &Proof, container: &Container, cluster: &str, roles: &[&str]) -> Ownership {
    let (fits, own) = (fits(container, cluster, roles), proof.mark());
    // A mark names no kind, so a cluster and a machine of one name are told apart by their roles.
    let found = mark(container)
        .filter(|found| fits || (&found.namespace, &found.name) != (&own.namespace, &own.name));
    proof.owns(
        &container.to_string(),
        found.as_ref(),
        fits.then_some(container.name.as_str()),
    )
}

/// Refuses to add to a cluster whose name is in use by another namespace.
pub fn refuse_namesake(containers: &[Container], namespace: &str) -> Result<(), Fault> {
    for container in containers {
        if let Some(other) = mark(container).filter(|found| found.namespace != namespace) {
            let message = format!(
                "{container} has this cluster's name and belongs to {}/{}; clusters on one engine need different names",
                other.namespace, other.name
            );
            return Err(Fault::rejected("NameClash", message));
        }
    }
    Ok(())
}
