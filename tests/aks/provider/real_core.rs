//! Whole lives of clusters under Cluster API's own controllers.

use anyhow::{Context, Result, ensure};
use capstan_fake_azure::Operation;
use capstan_testbed::plane::{Core, CoreVersion, Plane, condition, items, text};
use capstan_testbed::upstream::{Upstream, render};
use capstan_testbed::wait::eventually;
use capstan_tests_aks::*;
use serde_json::{Value, json};
use tokio::sync::OnceCell;

use crate::adoption::{adoptable, standalone};
use crate::bed::{Bed, NAME, SYSTEM_POOL, Site, annotation, controller};
use crate::pause::BLOCK_MOVE;

const NEWER: &str = "v1.34.1";

async fn bed(label: &str) -> Result<Bed> {
    static SITE: OnceCell<Site> = OnceCell::const_new();
    let plane = Plane::builder()
        .core(Core::Managers(CoreVersion::V1_14))
        .kubeadm();
    let site = SITE.get_or_try_init(|| async { Site::on(plane.start().await?).await });
    Bed::on(site.await?, label, |manager| manager).await
}

impl Bed {
    async fn apply_template(&self, upstream: &Upstream, flavour: &str) -> Result<()> {
        let files = upstream.files("templates")?;
        let name = format!("cluster-template-{flavour}.yaml");
        let (_, template) = files.iter().find(|(file, _)| *file == name).context(name)?;
        let variables = [
            ("CLUSTER_NAME", NAME),
            ("CLUSTER_CLASS_NAME", "aks"),
            ("KUBERNETES_VERSION", VERSION),
            ("WORKER_MACHINE_COUNT", "1"),
            ("AZURE_LOCATION", "westeurope"),
            ("AZURE_NODE_MACHINE_TYPE", "Standard_D2s_v5"),
            ("ASO_CREDENTIAL_SECRET_NAME", "aso-credential"),
        ];
        for object in render(template, &variables)? {
            self.create(object).await?;
        }
        Ok(())
    }

    /// Waits until core has found this many Nodes in the cluster's pools.
    async fn serving(&self, nodes: usize) -> Result<()> {
        let is_up = |it: &Value| {
            it["status"]["phase"] == "Provisioned"
                && it["status"]["initialization"]["controlPlaneInitialized"] == true
        };
        self.wait("Cluster", NAME, "provisioned", is_up).await?;
        eventually("the pools' Nodes", || async {
            let pools = self
                .plane
                .list(CORE, "MachinePool", &self.namespace)
                .await?;
            let found: usize = pools
                .iter()
                .map(|it| items(it, "/status/nodeRefs").len())
                .sum();
            let states: Vec<_> = pools.iter().map(|it| &it["status"]).collect();
            ensure!(
                found == nodes && states.iter().all(|it| it["phase"] == "Running"),
                "{}",
                json!(states)
            );
            Ok(())
        })
        .await
    }

    async fn upgraded(&self) -> Result<()> {
        self.wait_in_azure(MANAGED_CLUSTER, NAME, |it| {
            it["kubernetesVersion"] == NEWER[1..]
        })
        .await?;
        for pool in ["pool0", "pool1"] {
            self.wait_in_azure(AGENT_POOL, pool, |it| {
                it["orchestratorVersion"] == NEWER[1..]
            })
            .await?;
        }
        Ok(())
    }

    async fn pause_and_resume(&self) -> Result<()> {
        for (paused, policy) in [(true, json!("skip")), (false, Value::Null)] {
            self.patch("Cluster", NAME, json!({"spec": {"paused": paused}}))
                .await?;
            for (kind, name) in [
                (GROUP, NAME),
                (MANAGED_CLUSTER, NAME),
                (AGENT_POOL, "c-pool1"),
            ] {
                self.wait(kind, name, "the policy", |it| {
                    *annotation(it, POLICY) == policy
                })
                .await?;
            }
            let cluster = self.get("Cluster", NAME).await?;
            let plane = text(&cluster, "/spec/controlPlaneRef/name");
            self.wait(CONTROL_PLANE, plane, BLOCK_MOVE, |it| {
                annotation(it, BLOCK_MOVE).is_null() == paused
            })
            .await?;
        }
        Ok(())
    }

    async fn delete_cluster(&self) -> Result<()> {
        self.remove("Cluster", NAME).await?;
        assert_eq!(self.azure.arm().resources(&self.namespace), []);
        eventually("garbage collection", || async {
            for kind in [
                GROUP,
                MANAGED_CLUSTER,
                AGENT_POOL,
                "MaintenanceConfiguration",
                "MachinePool",
                POOL,
                "Secret",
            ] {
                let left = self
                    .plane
                    .list(&self.named(kind, "").api_version, kind, &self.namespace)
                    .await?;
                ensure!(left.is_empty(), "{}", json!(left));
            }
            Ok(())
        })
        .await
    }
}

#[tokio::test]
async fn upstreams_template_is_created_scaled_upgraded_paused_and_deleted() -> Result<()> {
    let Some(upstream) = Upstream::find("azure") else {
        return Ok(());
    };
    let bed = bed("template").await?;
    bed.apply_template(&upstream, "aks-aso").await?;
    bed.serving(2).await?;
    bed.patch("MachinePool", "c-pool1", json!({"spec": {"replicas": 3}}))
        .await?;
    bed.serving(4).await?;
    bed.patch(CONTROL_PLANE, NAME, json!({"spec": {"version": NEWER}}))
        .await?;
    for pool in ["c-pool0", "c-pool1"] {
        bed.patch(
            "MachinePool",
            pool,
            json!({"spec": {"template": {"spec": {"version": NEWER}}}}),
        )
        .await?;
    }
    bed.upgraded().await?;
    bed.pause_and_resume().await?;
    bed.delete_cluster().await
}

#[tokio::test]
async fn upstreams_maintenance_template_is_created_and_deleted() -> Result<()> {
    let Some(upstream) = Upstream::find("azure") else {
        return Ok(());
    };
    let bed = bed("maintenance").await?;
    bed.apply_template(&upstream, "aks-aso-maintenance").await?;
    bed.serving(2).await?;
    assert_eq!(
        items(&bed.ready(CONTROL_PLANE, NAME).await?, "/status/resources").len(),
        4
    );
    bed.delete_cluster().await
}

#[tokio::test]
async fn upstreams_cluster_class_is_created_scaled_upgraded_paused_and_deleted() -> Result<()> {
    let Some(upstream) = Upstream::find("azure") else {
        return Ok(());
    };
    let bed = bed("class").await?;
    bed.apply_template(&upstream, "aks-aso-clusterclass")
        .await?;
    bed.apply_template(&upstream, "aks-aso-topology").await?;
    bed.serving(2).await?;
    let set = |path: &str, value: Value| json!([{"op": "replace", "path": format!("/spec/topology/{path}"), "value": value}]);
    bed.patch(
        "Cluster",
        NAME,
        set("workers/machinePools/1/replicas", json!(2)),
    )
    .await?;
    bed.serving(3).await?;
    eventually("core to accept an upgrade", || {
        bed.patch("Cluster", NAME, set("version", json!(NEWER)))
    })
    .await?;
    bed.upgraded().await?;
    bed.pause_and_resume().await?;
    bed.delete_cluster().await
}

#[tokio::test]
async fn an_adopted_cluster_is_unchanged_in_azure_and_then_obeys_cluster_api() -> Result<()> {
    let bed = bed("adopted").await?;
    let autoscaled =
        json!({"spec": {"count": 1, "enableAutoScaling": true, "minCount": 1, "maxCount": 3}});
    // The system pool states no count, and must not shrink to core's default.
    let pools = [
        agent_pool(NAME, "system"),
        with(agent_pool(NAME, "user"), autoscaled),
    ];
    let mut objects = Vec::new();
    for object in [group(NAME), standalone(NAME)].into_iter().chain(pools) {
        let object = bed.create(object).await?;
        objects.push(bed.plane.wait_condition(&object, "Ready", "True").await?);
    }
    let before = bed.operations();
    for object in &objects[1..] {
        bed.plane.patch(object, adoptable(json!({}))).await?;
    }
    bed.serving(3).await?;
    bed.all_ready().await?;
    bed.wait(AGENT_POOL, "c-user", "no count", |it| {
        it["spec"]["count"].is_null()
    })
    .await?;
    for object in &objects {
        let is_settled = |it: &Value| {
            !controller(it).is_empty()
                && condition(it, "Ready")["observedGeneration"] == it["metadata"]["generation"]
        };
        let object = bed.plane.wait(object, "adopted", is_settled).await?;
        assert_eq!(object["spec"]["agentPoolProfiles"], Value::Null);
    }
    assert_eq!(bed.operations(), before);

    bed.patch("MachinePool", SYSTEM_POOL, json!({"spec": {"replicas": 1}}))
        .await?;
    bed.serving(2).await?;
    bed.delete_cluster().await?;
    let deletions = bed
        .operations()
        .into_iter()
        .filter(|it| matches!(it, Operation::Delete(_)));
    assert_eq!(
        deletions.count(),
        2,
        "the pools go with the cluster, and then the group"
    );
    Ok(())
}
