//! Deletion in orders that core would never choose, as GitOps tools and people do it.

use anyhow::{Context, Result};
use tokio::time::sleep;

use super::{Fixtures, Phase, QUIET, Run};
use crate::plane::{Ref, text};

#[derive(Clone, Copy, Debug)]
pub(in crate::conformance) enum Victim {
    /// The Cluster vanishes, and its infrastructure is deleted.
    Cluster,
    /// Likewise for each Machine.
    Machines,
    BootstrapData,
    /// One of the manifests' referenced objects.
    Referenced(usize),
}

pub(super) async fn in_order<F: Fixtures>(run: &Run<'_, F>, order: &[Victim]) -> Result<()> {
    run.play(Phase::Create).await?;
    run.watchdog.amend(|terms| terms.may_destroy = true);
    let (plane, made) = (&run.tenant.plane, run.made());
    for victim in order {
        let mut pairs = Vec::new();
        match victim {
            Victim::Cluster => pairs.extend(&made.cluster),
            Victim::Machines => pairs.extend(&made.machines),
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
        sleep(QUIET / 2).await;
    }
    run.deleted().await
}

pub(super) async fn of_the_namespace<F: Fixtures>(run: &Run<'_, F>) -> Result<()> {
    run.play(Phase::Create).await?;
    run.watchdog.amend(|terms| terms.may_destroy = true);
    let (plane, made) = (&run.tenant.plane, run.made());
    let namespace = Ref::new("v1", "Namespace", "", &run.tenant.name);
    plane.delete(&namespace).await?;
    for pair in made.machines.iter().chain(&made.cluster) {
        plane.wait_gone(&pair.infrastructure).await?;
        plane.force_delete(&pair.owner).await?;
    }
    plane.wait_gone(&namespace).await?;
    run.deleted().await
}
