//! The vSphere provider's demo: the real core and manager, and a simulated vCenter.

use std::process::Command;

use anyhow::{Result, ensure};
use serde_json::{Value, json};

use super::{Folder, NAMESPACE, Steps, follow_machines, install_plane, quoted};
use capstan_testbed::plane::{Core, CoreVersion, Plane, Ref, condition};
use capstan_testbed::tools::{self, say};
use capstan_testbed::upstream::render;
use capstan_testbed::vcsim::{PASSWORD, TEMPLATE, USER, Vcsim};

const FOLDER: &str = "vsphere";
const MANAGER: &str = "capv-manager";
const MANIFESTS: &str = include_str!("../../../../hack/demo/vsphere.yaml");
const CORE: &str = "cluster.x-k8s.io/v1beta2";
const SIMULATOR: &str = "vcsim";

struct Demo {
    plane: Plane,
    vcenter: Vcsim,
    steps: Steps,
}

pub(super) async fn up() -> Result<()> {
    let (folder, steps) = (Folder::of(FOLDER)?, Steps::begin());
    let _lock = folder.lock()?;
    tools::manager(MANAGER)?;
    steps.step("Checking for Kubernetes, Cluster API and the vCenter simulator in the cache");
    install_plane(CoreVersion::V1_14, &["core"])?;
    Vcsim::program()?;
    if folder.plane().exists() && !Vcsim::runs_detached(&folder.path(SIMULATOR)) {
        say("An earlier demo's simulator has stopped and lost its VMs, so the demo starts afresh");
        remove(&folder)?;
    }
    let demo = Demo::start(&folder, steps).await?;
    demo.create().await?;
    for replicas in [3, 2] {
        steps.step(&format!("Scaling to {replicas} workers"));
        demo.scale(replicas).await?;
    }
    let mut kubectl = Command::new(tools::kubernetes("kubectl")?);
    kubectl.env("KUBECONFIG", demo.plane.kubeconfig());
    let kubectl = quoted(folder.shortcut("kubectl-management", &kubectl)?);
    println!(
        "\nThe VMs exist in a simulated vCenter. Simulated VMs do not boot, so no Node will join.\n\
         To see the cluster, and to scale it:\n  {kubectl} get clusters,machines,vspheremachines\n  \
         {kubectl} scale machinedeployment demo-workers --replicas=10\n\
         The managers' logs are in {}.\n\
         `make demo-down PROVIDER=vsphere` deletes the cluster and removes everything.",
        folder.plane().display()
    );
    Ok(())
}

pub(super) async fn down() -> Result<()> {
    let (folder, steps) = (Folder::of(FOLDER)?, Steps::begin());
    let _lock = folder.lock()?;
    if !folder.path(SIMULATOR).exists() && !folder.plane().exists() {
        say("There is no demo to remove");
        return folder.remove();
    }
    if Vcsim::runs_detached(&folder.path(SIMULATOR)) {
        let deleted = async { Demo::start(&folder, steps).await?.delete().await };
        if let Err(error) = deleted.await {
            say(&format!(
                "Cluster API did not delete the cluster: {error:#}"
            ));
        }
    }
    steps.step("Stopping the management plane and the simulator");
    remove(&folder)?;
    steps.step(&format!(
        "Done. Downloaded and built programs stay in {}",
        tools::cache_dir()?.display()
    ));
    Ok(())
}

fn remove(folder: &Folder) -> Result<()> {
    Vcsim::stop_detached(&folder.path(SIMULATOR))?;
    folder.remove()
}

impl Demo {
    /// Adopts whatever still runs.
    async fn start(folder: &Folder, steps: Steps) -> Result<Self> {
        steps.step(&format!(
            "Starting the simulator, etcd, kube-apiserver, Cluster API and {MANAGER}"
        ));
        let vcenter = Vcsim::detached(&folder.path(SIMULATOR)).await?;
        let plane = Plane::builder().core(Core::Managers(CoreVersion::V1_14));
        let plane = plane.detached(folder.plane()).start().await?;
        let provider = plane.install(tools::manager(MANAGER)?).await?;
        provider.manager().webhooks().start().await?;
        Ok(Self {
            plane,
            vcenter,
            steps,
        })
    }

    async fn create(&self) -> Result<()> {
        let existing = self
            .plane
            .find(Ref::new(CORE, "Cluster", NAMESPACE, "demo"))
            .await?;
        if existing.is_some_and(|cluster| !cluster["metadata"]["deletionTimestamp"].is_null()) {
            self.delete().await?;
        }
        self.steps.step("Creating the cluster demo with one worker");
        let variables = [
            ("SERVER", self.vcenter.server()),
            ("THUMBPRINT", self.vcenter.thumbprint()),
            ("USER", USER),
            ("PASSWORD", PASSWORD),
            ("TEMPLATE", TEMPLATE),
        ];
        for mut object in render(MANIFESTS, &variables)? {
            object["metadata"]["namespace"] = NAMESPACE.into();
            if self.plane.find(&object).await?.is_none() {
                self.plane.apply(&object).await?;
            }
        }
        self.scale(1).await
    }

    async fn scale(&self, replicas: usize) -> Result<()> {
        let workers = Ref::new(CORE, "MachineDeployment", NAMESPACE, "demo-workers");
        self.plane
            .patch(workers, json!({"spec": {"replicas": replicas}}))
            .await?;
        let is_worker = |machine: &&Value| {
            machine["metadata"]["labels"]["cluster.x-k8s.io/deployment-name"] == "demo-workers"
        };
        follow_machines(&self.plane, NAMESPACE, self.steps, |machines| {
            let mut workers = machines.iter().filter(is_worker);
            workers.clone().count() == replicas
                && workers.all(|it| condition(it, "InfrastructureReady")["status"] == "True")
        })
        .await?;
        self.show_inventory().await.map(drop)
    }

    /// Deletes every Cluster of the plane: the user may have added some.
    async fn delete(&self) -> Result<()> {
        for cluster in &self.plane.list(CORE, "Cluster", "").await? {
            self.steps
                .step(&format!("Deleting the cluster {}", Ref::from(cluster).name));
            self.plane.delete(cluster).await?;
            self.plane.wait_gone(cluster).await?;
        }
        ensure!(self.show_inventory().await? == 0, "VMs are left");
        Ok(())
    }

    async fn show_inventory(&self) -> Result<usize> {
        let vms = self.vcenter.vms().await?;
        self.steps
            .step(&format!("VMs in the simulated vCenter: {}", vms.len()));
        for vm in &vms {
            let power = if vm.powered_on { "on" } else { "off" };
            let disk: i64 = vm.disks.iter().map(|disk| disk.gib).sum();
            self.steps.step(&format!(
                "  {}: {} CPUs, {} MiB, {disk} GiB, powered {power}, host {}",
                vm.name, vm.cpus, vm.memory_mib, vm.host
            ));
        }
        Ok(vms.len())
    }
}
