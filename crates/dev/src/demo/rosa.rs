//! The ROSA provider's demo: a cluster's whole life, with the real core and no real cloud.

use std::time::Duration;

use anyhow::{Context, Result, ensure};
use serde_json::{Value, json};

use super::progress::{Follower, PATIENCE, find, is_ready};
use super::{Folder, NAMESPACE, Steps, install_plane};
use capstan_fake_ocm::{Account, FakeOcm};
use capstan_testbed::moto::{self, Moto};
use capstan_testbed::plane::{Core, CoreVersion, Plane, Provider, Ref, condition, text};
use capstan_testbed::tools::{self, say};

const FOLDER: &str = "rosa";
const MANAGER: &str = "capa-manager";
const MANIFESTS: &str = include_str!("../../../../hack/demo/rosa.yaml");
const GATES: &str = "--feature-gates=ROSA=true";
const NAME: &str = "demo";
const POOL: &str = "apps";
const FIRST_VERSION: &str = "4.17.1";
const NEXT_VERSION: &str = "4.18.0";

const CORE: &str = "cluster.x-k8s.io/v1beta2";
const CONTROL_PLANE: &str = "controlplane.cluster.x-k8s.io/v1beta2";
const INFRASTRUCTURE: &str = "infrastructure.cluster.x-k8s.io/v1beta2";
const FOLLOWED: [(&str, &str); 4] = [
    (INFRASTRUCTURE, "ROSANetwork"),
    (INFRASTRUCTURE, "ROSARoleConfig"),
    (CONTROL_PLANE, "ROSAControlPlane"),
    (INFRASTRUCTURE, "ROSAMachinePool"),
];

/// The fake's clusters live in this process, so the demo stops its servers when it ends.
pub(super) async fn up() -> Result<()> {
    let (folder, steps) = (Folder::of(FOLDER)?, Steps::begin());
    let _lock = folder.lock()?;
    tools::manager(MANAGER)?;
    say(
        "Cluster API and capa-manager are real here. OpenShift Cluster Manager (OCM) is a FAKE, and\n\
         AWS is moto, a simulator: no account is used, and no OpenShift cluster or node will run.",
    );
    folder.remove()?;
    steps.step("Checking for Kubernetes, Cluster API and moto in the cache");
    install_plane(CoreVersion::V1_14, &["core"])?;
    Moto::install()?;

    folder.run_once(FOLDER, Box::pin(run(&folder, steps))).await
}

pub(super) fn down() -> Result<()> {
    Folder::of(FOLDER)?.remove_logs()
}

async fn run(folder: &Folder, steps: Steps) -> Result<()> {
    steps.step("Starting etcd, kube-apiserver, Cluster API, moto and the fake OCM");
    let plane = Plane::builder().core(Core::Managers(CoreVersion::V1_14));
    let (plane, moto) = tokio::try_join!(plane.detached(folder.plane()).start(), Moto::start())?;
    let (aws, ocm) = (moto.account().await?, FakeOcm::start()?.account(NAME));
    ocm.set_pace(Duration::from_millis(1500));

    steps.step(&format!("Starting {MANAGER}"));
    let provider = plane.install(tools::manager(MANAGER)?).await?;
    let manager = provider.manager().webhooks();
    let mut manager = manager.args([
        GATES,
        "--wait-infra-period=1s",
        "--trusted-ocm-hosts=127.0.0.1",
    ]);
    for (name, value) in aws.env() {
        manager = manager.env(name, value);
    }
    let _manager = manager.start().await?;

    let mut demo = Demo {
        follower: Follower::new(&plane, steps, &FOLLOWED),
        plane,
        provider,
        ocm,
        aws,
        steps,
    };
    demo.refused_version().await?;
    demo.create().await?;
    demo.scale().await?;
    demo.upgrade().await?;
    demo.delete().await
}

struct Demo {
    plane: Plane,
    provider: Provider,
    ocm: Account,
    aws: moto::Account,
    steps: Steps,
    follower: Follower,
}

impl Demo {
    async fn refused_version(&mut self) -> Result<()> {
        self.steps
            .step("Asking for a network, IAM roles, and a cluster of a version that OCM lacks");
        let secret = json!({
            "apiVersion": "v1",
            "kind": "Secret",
            "metadata": {"namespace": NAMESPACE, "name": "ocm"},
            "stringData": self.ocm.secret(),
        });
        self.plane.apply(&secret).await?;
        self.plane.apply_yaml(NAMESPACE, MANIFESTS).await?;
        self.follower
            .follow("the refusal", |objects| {
                reason(find(objects, "ROSAControlPlane", NAME)) == "VersionNotOffered"
                    && is_ready(find(objects, "ROSANetwork", NAME))
                    && is_ready(find(objects, "ROSARoleConfig", NAME))
            })
            .await?;
        let creates = self.ocm.count("POST", "/clusters");
        self.steps.step(&format!(
            "OCM has received {creates} requests to create it. `{MANAGER} doctor` says:"
        ));
        let mut doctor = self
            .provider
            .command(&["doctor", GATES, "--leader-elect=false"]);
        let report = tokio::time::timeout(PATIENCE, doctor.output()).await??;
        let printed = String::from_utf8_lossy(&report.stdout);
        printed.lines().for_each(|line| say(&format!("    {line}")));
        ensure!(
            printed.contains("VersionNotOffered"),
            "doctor did not report the version: {}",
            String::from_utf8_lossy(&report.stderr)
        );
        Ok(())
    }

    async fn create(&mut self) -> Result<()> {
        self.steps
            .step(&format!("Correcting the version to {FIRST_VERSION}"));
        let patch = json!({"spec": {"version": FIRST_VERSION}});
        self.plane.patch(control_plane(), patch).await?;
        self.follower
            .follow("the cluster", |objects| {
                let pool = |name| is_ready(find(objects, "ROSAMachinePool", name));
                is_ready(find(objects, "ROSAControlPlane", NAME)) && pool(POOL) && pool("workers")
            })
            .await?;
        let initialised = |cluster: &Value| {
            cluster["status"]["initialization"]["controlPlaneInitialized"] == true
        };
        self.plane
            .wait(cluster(), "initialised", initialised)
            .await?;
        self.report().await
    }

    async fn scale(&mut self) -> Result<()> {
        self.steps
            .step(&format!("Scaling the MachinePool {POOL} to 3"));
        let pool = Ref::new(CORE, "MachinePool", NAMESPACE, POOL);
        let patch = json!({"spec": {"replicas": 3}});
        self.plane.patch(pool, patch).await?;
        self.follower
            .follow("3 replicas", |objects| {
                let pool = find(objects, "ROSAMachinePool", POOL);
                is_ready(pool) && pool["status"]["replicas"] == 3
            })
            .await?;
        self.report().await
    }

    async fn upgrade(&mut self) -> Result<()> {
        self.steps.step(&format!(
            "Upgrading the control plane to {NEXT_VERSION}, and acknowledging its version gate"
        ));
        let patch = json!({"spec": {"version": NEXT_VERSION, "versionGate": "Acknowledge"}});
        self.plane.patch(control_plane(), patch).await?;
        self.follower
            .follow("the upgrade", |objects| {
                find(objects, "ROSAControlPlane", NAME)["status"]["version"] == NEXT_VERSION
            })
            .await?;
        self.steps.step(&format!("Upgrading the pool {POOL}"));
        let pool = Ref::new(INFRASTRUCTURE, "ROSAMachinePool", NAMESPACE, POOL);
        let patch = json!({"spec": {"version": NEXT_VERSION}});
        self.plane.patch(pool, patch).await?;
        let ocm = self.ocm.clone();
        self.follower
            .follow("the pool's upgrade", |_| {
                let upgraded = |pool: &Value| pool["version"]["raw_id"] == NEXT_VERSION;
                ocm.node_pools(NAME).iter().any(upgraded)
            })
            .await?;
        self.report().await
    }

    async fn delete(&mut self) -> Result<()> {
        self.steps.step("Deleting the Cluster");
        self.plane.delete(cluster()).await?;
        self.follower
            .follow("the cluster's deletion", |objects| {
                find(objects, "ROSAControlPlane", NAME).is_null()
            })
            .await?;
        self.plane.wait_gone(cluster()).await?;
        self.steps.step("Deleting the network and the roles");
        for kind in ["ROSANetwork", "ROSARoleConfig"] {
            let object = Ref::new(INFRASTRUCTURE, kind, NAMESPACE, NAME);
            self.plane.delete(object).await?;
        }
        self.follower
            .follow("their deletion", <[_]>::is_empty)
            .await?;
        let left = [self.ocm.inventory(), self.aws.inventory().await?].concat();
        ensure!(left.is_empty(), "the deletion left {left:?}");
        self.steps.step(&format!(
            "Nothing is left in OCM or AWS. OCM received {} changes, {} of them to create a cluster",
            self.ocm.mutations().len(),
            self.ocm.count("POST", "/clusters"),
        ));
        Ok(())
    }

    async fn report(&self) -> Result<()> {
        let cluster = self.ocm.cluster(NAME).context("OCM has no cluster")?;
        let version = |resource: &Value| text(resource, "/version/raw_id").to_owned();
        let mut parts = vec![format!("cluster {NAME} at {}", version(&cluster))];
        parts.extend(self.ocm.node_pools(NAME).iter().map(|pool| {
            let (name, nodes) = (text(pool, "/id"), &pool["status"]["current_replicas"]);
            format!("pool {name} of {nodes} at {}", version(pool))
        }));
        self.steps
            .step(&format!("The fake OCM has: {}", parts.join("; ")));
        Ok(())
    }
}

fn cluster() -> Ref {
    Ref::new(CORE, "Cluster", NAMESPACE, NAME)
}

fn control_plane() -> Ref {
    Ref::new(CONTROL_PLANE, "ROSAControlPlane", NAMESPACE, NAME)
}

fn reason(object: &Value) -> &str {
    text(condition(object, "Ready"), "/reason")
}
