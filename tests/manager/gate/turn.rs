//! A plane whose CRDs and roles may be changed, by one test at a time.

use std::time::Instant;

use anyhow::{Context, Result, ensure};
use capstan_testbed::plane::{CoreVersion, Plane, Provider};
use capstan_testbed::tools;
use capstan_testbed::wait::eventually;
use serde_json::Value;
use tokio::sync::{Mutex, MutexGuard, OnceCell};

use crate::bed::{Bed, INFRASTRUCTURE, Replica};

pub const RUNNING: &str = "Controller is running";

/// Each controller under test, and the kinds without which it cannot run.
pub const NEEDS: [(&str, &[&str]); 4] = [
    ("dockercluster", &["DockerCluster", "Cluster"]),
    ("dockermachine", &["DockerMachine", "Cluster", "Machine"]),
    (
        "dockermachinepool",
        &[
            "DockerMachinePool",
            "DockerMachine",
            "Cluster",
            "Machine",
            "MachinePool",
        ],
    ),
    ("dockermachinetemplate", &["DockerMachineTemplate"]),
];
pub const KINDS: [&str; 7] = [
    "Cluster",
    "Machine",
    "MachinePool",
    "DockerCluster",
    "DockerMachine",
    "DockerMachinePool",
    "DockerMachineTemplate",
];

pub struct Site {
    pub provider: Provider,
    crds: Vec<Value>,
}

/// One test's turn. Fields are dropped in order, so the next test finds the webhook port free.
pub struct Turn {
    pub replica: Replica,
    pub bed: Bed,
    pub site: MutexGuard<'static, Site>,
}

impl Site {
    async fn start() -> Result<Mutex<Self>> {
        let plane = Plane::builder().start().await?;
        let provider = plane.provider(tools::manager("capd-manager")?).await?;
        provider.install_roles().await?;
        provider.install_webhooks().await?;
        let mut crds = Plane::core_crds(CoreVersion::V1_14).await?;
        crds.extend_from_slice(provider.crds());
        Ok(Mutex::new(Self { provider, crds }))
    }

    pub fn crd(&self, kind: &str) -> Result<Value> {
        let found = self
            .crds
            .iter()
            .find(|crd| crd["spec"]["names"]["kind"] == kind);
        found.cloned().with_context(|| format!("no CRD for {kind}"))
    }

    pub async fn install(&self, kind: &str) -> Result<()> {
        self.provider.plane().apply_crds(&[self.crd(kind)?]).await
    }

    pub async fn remove(&self, kind: &str) -> Result<()> {
        let (plane, crd) = (self.provider.plane(), self.crd(kind)?);
        plane.delete(&crd).await?;
        plane.wait_gone(&crd).await
    }

    /// Removes a CRD of core's, whose objects have finalizers and no controller.
    pub async fn purge(&self, kind: &str) -> Result<()> {
        let plane = self.provider.plane();
        let objects = plane.list("cluster.x-k8s.io/v1beta2", kind, "").await;
        for object in objects.unwrap_or_default() {
            plane.force_delete(&object).await?;
        }
        self.remove(kind).await
    }
}

impl Turn {
    /// Starts a manager when, of [`KINDS`], only those in `present` are installed.
    pub async fn take(label: &str, present: &[&str]) -> Result<Self> {
        static SITE: OnceCell<Mutex<Site>> = OnceCell::const_new();
        let site = SITE.get_or_try_init(Site::start).await?.lock().await;
        let plane = site.provider.plane();
        // Only a manager could answer for the objects that earlier tests left.
        let webhooks = site.provider.serve_webhooks().await?;
        for object in plane
            .list(INFRASTRUCTURE, "DockerCluster", "")
            .await
            .unwrap_or_default()
        {
            plane.force_delete(&object).await?;
        }
        for kind in KINDS {
            match present.contains(&kind) {
                true => site.install(kind).await?,
                false => site.purge(kind).await?,
            }
        }
        drop(webhooks);
        let bed = Bed::on(&site.provider, label).await?;
        let replica = bed.replica_with(|manager, _| manager.webhooks()).await?;
        Ok(Self { replica, bed, site })
    }

    /// Waits until exactly those controllers run whose kinds are all `present`.
    pub async fn agrees_with(&self, present: &[&str]) -> Result<()> {
        for (controller, needs) in NEEDS {
            let (words, state) = match needs.iter().all(|kind| present.contains(kind)) {
                true => (RUNNING, "running"),
                false => ("KindNotInstalled", "waiting"),
            };
            let reached = self.replica.reaches(controller, words).await;
            reached.with_context(|| format!("with only {present:?}"))?;
            let labels = [("controller", controller), ("state", state)];
            let gauge = || async {
                let metrics = self.replica.manager.metrics().await?;
                ensure!(metrics.sum("capstan_controller_state", &labels) == Some(1.0));
                Ok(())
            };
            eventually(&format!("the metric {labels:?}"), gauge).await?;
        }
        self.replica.is_healthy().await
    }

    /// Prints how long `controller` takes to run once `cure` is done.
    pub async fn cured(
        &self,
        controller: &str,
        what: &str,
        cure: impl Future<Output = Result<Value>>,
    ) -> Result<()> {
        cure.await?;
        let began = Instant::now();
        self.replica.reaches(controller, RUNNING).await?;
        println!("{controller} ran {:.2?} after {what}", began.elapsed());
        Ok(())
    }

    /// Checks that no state was logged twice running, and that nothing was logged as an error.
    pub fn logged_only_changes(&self) -> Result<()> {
        for (controller, _) in NEEDS {
            let lines = self.replica.states(controller);
            let said: Vec<_> = lines
                .iter()
                .map(|line| line.split_once("] ").map(|(_, words)| words))
                .collect();
            ensure!(said.windows(2).all(|pair| pair[0] != pair[1]), "{lines:#?}");
        }
        let log = self.replica.manager.log();
        ensure!(!log.lines().any(|line| line.starts_with('E')), "{log}");
        Ok(())
    }
}
