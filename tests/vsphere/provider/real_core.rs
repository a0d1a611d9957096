//! Cluster API's own controllers: v1.10, then v1.14 in its place, under one manager process.

use anyhow::{Result, ensure};
use capstan_testbed::plane::{Core, CoreVersion, Plane, Ref, items, text};
use capstan_testbed::tools;
use capstan_testbed::vcsim::{PASSWORD, USER, Vcsim};
use capstan_testbed::wait::eventually;
use serde_json::{Value, json};

use crate::bed::{machine_spec, secret};

const GROUP: &str = "infrastructure.cluster.x-k8s.io";
const NAMESPACE: &str = "default";

struct Site {
    plane: Plane,
    sim: Vcsim,
}

impl Site {
    fn version(&self) -> &'static str {
        self.plane
            .core_version()
            .unwrap_or(CoreVersion::V1_14)
            .api()
    }

    fn core(&self, kind: &str, name: &str) -> Ref {
        Ref::new(
            &format!("cluster.x-k8s.io/{}", self.version()),
            kind,
            NAMESPACE,
            name,
        )
    }

    async fn create(&self, name: &str) -> Result<()> {
        let (plane, version) = (&self.plane, self.version());
        let object = |group: &str, kind: &str, spec: Value| {
            let metadata = json!({"namespace": NAMESPACE, "name": name});
            json!({"apiVersion": format!("{group}/{version}"), "kind": kind, "metadata": metadata, "spec": spec})
        };
        let reference = |kind: &str| match version {
            "v1beta1" => {
                json!({"apiVersion": format!("{GROUP}/v1beta1"), "kind": kind, "name": name})
            }
            _ => json!({"apiGroup": GROUP, "kind": kind, "name": name}),
        };
        let bootstrap = format!("{name}-bootstrap");
        plane
            .stand_in(NAMESPACE)
            .secret(name, &bootstrap, &[("value", "#cloud-config\n")])
            .await?;
        for object in [
            secret(NAMESPACE, name, USER, PASSWORD),
            object(
                GROUP,
                "VSphereCluster",
                json!({
                    "server": self.sim.server(), "thumbprint": self.sim.thumbprint(),
                    "identityRef": {"kind": "Secret", "name": name},
                    "controlPlaneEndpoint": {"host": "127.0.0.1", "port": 1},
                }),
            ),
            object(
                GROUP,
                "VSphereMachineTemplate",
                json!({"template": {"spec": machine_spec(json!({}))}}),
            ),
            object(
                "cluster.x-k8s.io",
                "Cluster",
                json!({"infrastructureRef": reference("VSphereCluster")}),
            ),
            object(
                "cluster.x-k8s.io",
                "MachineDeployment",
                json!({
                    "clusterName": name, "replicas": 1,
                    "selector": {"matchLabels": {"cluster.x-k8s.io/cluster-name": name}},
                    "template": {"spec": {
                        "clusterName": name, "version": "v1.32.0", "bootstrap": {"dataSecretName": bootstrap},
                        "infrastructureRef": reference("VSphereMachineTemplate"),
                    }},
                }),
            ),
        ] {
            eventually("the webhooks", || plane.apply(&object)).await?;
        }
        self.has(name, 1).await
    }

    async fn scale(&self, name: &str, replicas: usize) -> Result<()> {
        let deployment = self.core("MachineDeployment", name);
        self.plane
            .patch(deployment, json!({"spec": {"replicas": replicas}}))
            .await?;
        self.has(name, replicas).await
    }

    /// Waits until core's Machines and vCenter's running VMs are the same `count` things.
    async fn has(&self, name: &str, count: usize) -> Result<()> {
        let check = || async {
            let kind = self.core("Machine", "");
            let mut machines = self
                .plane
                .list(&kind.api_version, "Machine", NAMESPACE)
                .await?;
            machines.retain(|machine| machine["spec"]["clusterName"] == name);
            let mut vms = self.sim.vms().await?;
            vms.retain(|vm| vm.name.starts_with(name));
            ensure!(
                machines.len() == count && vms.len() == count,
                "{} Machines, {vms:?}",
                machines.len()
            );
            for (machine, vm) in machines.iter().zip(&vms) {
                let id = format!("vsphere://{}", vm.uuid);
                ensure!(
                    vm.powered_on && machine["spec"]["providerID"] == id,
                    "{machine:#}"
                );
                ensure!(
                    items(machine, "/status/addresses").len() == 2,
                    "{machine:#}"
                );
            }
            Ok(())
        };
        let checked = eventually(&format!("{count} machines in {name}"), check).await;
        checked.map_err(|error| error.context(self.plane.logs(NAMESPACE)))
    }

    async fn delete(&self, name: &str) -> Result<()> {
        self.plane.delete(self.core("Cluster", name)).await?;
        self.plane.wait_gone(self.core("Cluster", name)).await?;
        self.has(name, 0).await
    }

    async fn stored_versions(&self, expected: &str) -> Result<()> {
        for plural in ["vsphereclusters", "vspheremachines", "vspherevms"] {
            let holds = |crd: &Value| crd["status"]["storedVersions"] == json!([expected]);
            self.plane
                .wait(Ref::crd(&format!("{plural}.{GROUP}")), expected, holds)
                .await?;
        }
        Ok(())
    }
}

#[tokio::test]
async fn clusters_live_on_core_v1_10_on_v1_14_and_across_the_upgrade() -> Result<()> {
    let binary = tools::manager("capv-manager")?;
    let plane = Plane::builder()
        .core(Core::Managers(CoreVersion::V1_10))
        .start()
        .await?;
    let provider = plane.install(&binary).await?;
    let manager = provider.manager().webhooks().start().await?;
    let (pid, sim) = (manager.pid(), Vcsim::start().await?);
    let site = Site {
        plane: plane.clone(),
        sim,
    };

    tokio::try_join!(site.create("old"), site.create("lasting"))?;
    site.scale("old", 3).await?;
    site.scale("old", 2).await?;
    site.delete("old").await?;
    site.stored_versions("v1beta1").await?;
    let before = (site.sim.vms().await?, site.sim.changes().await?);

    plane
        .install_core(Core::Managers(CoreVersion::V1_14))
        .await?;
    let mut crds = provider.crds().to_vec();
    for version in crds
        .iter_mut()
        .filter_map(|crd| crd["spec"]["versions"].as_array_mut())
        .flatten()
    {
        version["storage"] = (text(version, "/name") == "v1beta2").into();
    }
    plane.apply_crds(&crds).await?;
    site.stored_versions("v1beta2").await?;
    plane.stop_serving_core("v1beta1").await?;
    site.has("lasting", 1).await?;
    assert_eq!((site.sim.vms().await?, site.sim.changes().await?), before);

    tokio::try_join!(site.create("new"), site.scale("lasting", 2))?;
    site.scale("new", 3).await?;
    site.scale("new", 2).await?;
    tokio::try_join!(site.delete("new"), site.delete("lasting"))?;
    assert_eq!(site.sim.vms().await?, []);
    assert!(manager.is_running() && manager.pid() == pid);
    Ok(())
}
