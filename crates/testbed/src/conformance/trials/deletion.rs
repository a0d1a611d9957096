//! Deletion in orders that core would never choose, as GitOps tools and people do it.

use anyhow::{Context, Result};
use tokio::time::sleep;

use super::{Fixtures, QUIET, Run};
use crate::conformance::Manifests;
use crate::plane::{Ref, text};

#[derive(Clone, Copy, Debug)]
pub(in crate::conformance) enum Victim {
    /// The Cluster vanishes, and its infrastructure and control plane are deleted.
    Cluster,
    /// Likewise for each Machine and MachinePool.
    Machines,
    BootstrapData,
    /// One of the manifests' referenced objects.
    Referenced(usize),
}

impl Victim {
    pub fn all(manifests: &Manifests) -> Vec<Self> {
        let has_machines = !manifests.machines.is_empty();
        let mut all = vec![Self::Cluster];
        all.extend((has_machines || !manifests.pools.is_empty()).then_some(Self::Machines));
        all.extend(has_machines.then_some(Self::BootstrapData));
        all.extend((0..manifests.referenced.len()).map(Self::Referenced));
        all
    }
}

pub(super) async fn in_order<F: Fixtures>(run: &Run<'_, F>, order: &[Victim]) -> Result<()> {
    run.watchdog.amend(|terms| terms.may_destroy = true);
    let (plane, made) = (&run.tenant.plane, run.made());
    for victim in order {
        let mut pairs = Vec::new();
        match victim {
            Victim::Cluster => pairs.extend(&made.cluster),
            Victim::Machines => pairs.extend(made.members()),
            Victim::BootstrapData => {
                for machine in &made.machines {
                    let name = text(&machine.owner, "/spec/bootstrap/dataSecretName");
                    plane
                        .delete(Ref::new("v1", "Secret", &run.tenant.name, name))
                        .await?;
                }
            }
            Victim::Referenced(index) => {
                plane
                    .delete(
                        made.referenced
                            .get(*index)
                            .context("the manifests changed")?,
                    )
                    .await?;
            }
        }
        for pair in pairs {
            plane.force_delete(&pair.owner).await?;
            plane.delete(&pair.infrastructure).await?;
        }
        if let (Victim::Cluster, Some(control_plane)) = (victim, &made.control_plane) {
            plane.delete(control_plane).await?;
        }
        sleep(QUIET / 2).await;
    }
    run.deleted().await
}

pub(super) async fn of_the_namespace<F: Fixtures>(run: &Run<'_, F>) -> Result<()> {
    run.watchdog.amend(|terms| {
        terms.may_destroy = true;
        // An operator's object may go before its owner. The API server refuses to take it back.
        terms.may_create |= F::CLOUD_IS_API;
    });
    let (plane, made) = (&run.tenant.plane, run.made());
    let namespace = Ref::new("v1", "Namespace", "", &run.tenant.name);
    plane.delete(&namespace).await?;
    for pair in made.members().chain(&made.cluster) {
        plane.wait_gone(&pair.infrastructure).await?;
        plane.force_delete(&pair.owner).await?;
    }
    plane.wait_gone(&namespace).await?;
    run.deleted().await
}
