//! The manager, core's CRDs and ASO's, arriving in every order and leaving again.

use std::time::Instant;

use anyhow::Result;
use capstan_fake_azure::Azure;
use capstan_testbed::plane::{CoreVersion, Plane, Provider, Ref, text};
use capstan_testbed::tools::{self, say};
use capstan_testbed::wait::eventually;
use capstan_tests_aks::*;
use serde_json::{Value, json};

use crate::adoption::{adoptable, standalone};
use crate::bed::{Bed, NAME, manager};

#[derive(Clone, Copy, Debug, PartialEq)]
enum Part {
    Manager,
    Core,
    Aso,
}

struct Stage {
    provider: Provider,
    azure: Azure,
    core: Vec<Value>,
    aso: Vec<Value>,
}

#[tokio::test]
async fn adoption_works_in_every_order_of_arrival() -> Result<()> {
    use Part::{Aso, Core, Manager};
    let plane = Plane::builder().start().await?;
    let azure = Azure::start(&plane).await?;
    azure.operate(&plane).await?;
    let provider = plane.install(tools::manager(MANAGER)?).await?;
    let _webhooks = provider.serve_webhooks().await?;
    let only = |mut crds: Vec<Value>, kinds: &[&str]| {
        crds.retain(|crd| kinds.contains(&text(crd, "/spec/names/kind")));
        crds
    };
    let mut stage = Stage {
        core: only(
            Plane::core_crds(CoreVersion::V1_14).await?,
            &["Cluster", "MachinePool"],
        ),
        aso: only(
            azure.schemaless_crds(),
            &[GROUP, MANAGED_CLUSTER, AGENT_POOL],
        ),
        provider,
        azure,
    };
    for order in [
        [Manager, Aso, Core],
        [Core, Manager, Aso],
        [Core, Aso, Manager],
        [Aso, Manager, Core],
    ] {
        let bed = stage.play(order).await?;
        bed.manager.kill();
        stage
            .remove(&[&stage.aso[..], &stage.core].concat())
            .await?;
    }

    // Core v1.10 serves only v1beta1, whose references have another shape.
    let old = Plane::core_crds(CoreVersion::V1_10).await?;
    let current = std::mem::replace(&mut stage.core, only(old, &["Cluster", "MachinePool"]));
    let bed = stage.play([Aso, Core, Manager]).await?;
    let cluster = Ref::new("cluster.x-k8s.io/v1beta1", "Cluster", &bed.namespace, NAME);
    assert_eq!(
        plane.get(cluster).await?["spec"]["controlPlaneRef"]["apiVersion"],
        INFRASTRUCTURE
    );
    bed.manager.kill();
    stage
        .remove(&[&stage.aso[..], &stage.core].concat())
        .await?;
    stage.core = current;

    // The same process sees ASO's CRDs go, finishes a deletion without them, and adopts again.
    let bed = stage.play([Manager, Core, Aso]).await?;
    let pid = bed.manager.pid();
    let core = plane.stand_in(&bed.namespace);
    let (cluster, _) = core
        .managed_cluster(
            listing(CLUSTER, &[group("own")]),
            listing(CONTROL_PLANE, &[managed_cluster("own")]),
        )
        .await?;
    bed.ready(GROUP, "own").await?;
    stage.remove(&stage.aso).await?;
    bed.held(CLUSTER, "own", "KindNotInstalled").await?;
    bed.remove(CONTROL_PLANE, "own").await?;
    core.delete(&cluster).await?;
    plane.apply_crds(&stage.aso).await?;
    stage.offer(&bed.namespace, "again").await?;
    bed.wait(CONTROL_PLANE, "again", "adopted", |_| true)
        .await?;
    assert!(bed.manager.is_running() && bed.manager.pid() == pid);
    Ok(())
}

impl Stage {
    async fn play(&self, order: [Part; 3]) -> Result<Bed> {
        let plane = self.provider.plane();
        let namespace = plane.namespace("order").await?;
        let mut running = None;
        for part in order {
            match part {
                Part::Manager => {
                    let manager = manager(&self.provider, &self.azure).namespace(&namespace);
                    running = Some(manager.start().await?);
                }
                Part::Core => plane.apply_crds(&self.core).await?,
                Part::Aso => {
                    plane.apply_crds(&self.aso).await?;
                    self.offer(&namespace, NAME).await?;
                }
            }
        }
        let complete = Instant::now();
        let bed = Bed {
            plane: plane.clone(),
            azure: self.azure.clone(),
            manager: running.unwrap(),
            namespace,
        };
        bed.wait(CONTROL_PLANE, NAME, "adopted", |_| true).await?;
        say(&format!(
            "{order:?}: adopted {:.2?} after the last arrived",
            complete.elapsed()
        ));
        let log = bed.manager.log();
        assert!(bed.manager.is_running(), "{order:?}\n{log}");
        assert!(
            !log.lines().any(|line| line.starts_with(['E', 'W'])),
            "{order:?}\n{log}"
        );
        Ok(bed)
    }

    async fn offer(&self, namespace: &str, name: &str) -> Result<()> {
        for object in [group(name), adoptable(standalone(name))] {
            let object = with(object, json!({"metadata": {"namespace": namespace}}));
            // For a moment, the API server may still hold the CRD that was removed.
            eventually("the object to be accepted", || {
                self.provider.plane().apply(&object)
            })
            .await?;
        }
        Ok(())
    }

    async fn remove(&self, crds: &[Value]) -> Result<()> {
        let plane = self.provider.plane();
        for crd in crds {
            plane.delete(crd).await?;
        }
        for crd in crds {
            plane.wait_gone(crd).await?;
        }
        Ok(())
    }
}
