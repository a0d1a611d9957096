//! Whole lives of clusters under Cluster API's own controllers.

mod templates;

use anyhow::{Result, ensure};
use capstan_testbed::plane::{Core, CoreVersion, Plane, Ref, condition, items, text};
use capstan_testbed::upstream::render;
use capstan_testbed::wait::eventually;
use capstan_tests_azure::*;
use serde_json::{Value, json};

const DEMO: &str = include_str!("../../../../hack/demo/azure.yaml");
const MACHINES: &str = "Microsoft.Compute/virtualMachines";
const INSTANCES: &str = "Microsoft.Compute/virtualMachineScaleSets/virtualMachines";
const LARGER: &str = "Standard_D4s_v3";

/// One cluster in a bed.
struct Life {
    bed: Bed,
    name: &'static str,
    /// What the subscription held before.
    before: Vec<String>,
}

impl Life {
    async fn begin(bed: Bed, name: &'static str, objects: Vec<Value>) -> Result<Self> {
        bed.subscription.set_node_version(VERSION);
        let before = bed.subscription.inventory();
        bed.plane.pose_as_workload(&bed.namespace, name).await?;
        for object in objects {
            bed.create(object).await?;
        }
        Ok(Self { bed, name, before })
    }

    /// At the version that both releases of core serve.
    fn core(&self, kind: &str, name: &str) -> Ref {
        Ref::new("cluster.x-k8s.io/v1beta1", kind, &self.bed.namespace, name)
    }

    /// Waits until core's running Machines are exactly Azure's VMs and instances, each with its
    /// Node, until the workers are available, as a rollout needs them, and until these `hold`.
    async fn runs(
        &self,
        vms: usize,
        instances: usize,
        hold: impl Fn(&Value) -> bool,
    ) -> Result<()> {
        let (bed, kind) = (&self.bed, self.core("Machine", ""));
        let check = || async {
            let machines = bed
                .plane
                .list(&kind.api_version, "Machine", &bed.namespace)
                .await?;
            let id = |it: &Value| {
                (
                    text(it, "/spec/providerID").to_lowercase(),
                    text(it, "/status/phase").to_owned(),
                )
            };
            let mut known: Vec<_> = machines.iter().map(id).collect();
            let found = [MACHINES, INSTANCES].map(|kind| bed.subscription.all(kind));
            let id = |it: &Value| {
                (
                    format!("azure://{}", text(it, "/id").to_lowercase()),
                    "Running".to_owned(),
                )
            };
            let mut real: Vec<_> = found.iter().flatten().map(id).collect();
            known.sort();
            real.sort();
            let counts = found.each_ref().map(Vec::len);
            ensure!(
                counts == [vms, instances] && known == real,
                "core has {known:?}, Azure {counts:?}"
            );
            ensure!(
                machines.iter().filter(is_worker).all(is_available),
                "some worker is not available"
            );
            ensure!(
                found.iter().flatten().all(&hold),
                "some machine is not as asked"
            );
            Ok(())
        };
        match eventually("the machines", check).await {
            Err(error) => Err(error.context(self.conditions().await?)),
            done => done,
        }
    }

    async fn conditions(&self) -> Result<String> {
        let mut story = self.bed.story();
        for kind in [
            "AzureCluster",
            "AzureMachine",
            "AzureMachinePool",
            "AzureMachinePoolMachine",
        ] {
            for object in self.bed.list(kind).await? {
                story += &format!("\n{} {}", Ref::from(&object), condition(&object, "Ready"));
            }
        }
        Ok(story)
    }

    async fn scale(&self, kind: &str, name: &str, replicas: usize) -> Result<()> {
        let patch = json!({"spec": {"replicas": replicas}});
        self.bed
            .plane
            .patch(self.core(kind, name), patch)
            .await
            .map(drop)
    }

    /// Each VM has one interface, and the OS disk; a control plane machine has one disk more.
    fn has_no_strays(&self, vms: usize) {
        let count = |kind| self.bed.subscription.all(kind).len();
        assert_eq!(count("Microsoft.Network/networkInterfaces"), vms);
        assert_eq!(count("Microsoft.Compute/disks"), vms + 1);
    }

    /// The Cluster's endpoint is an address of the load balancer that has the control plane.
    async fn has_its_endpoint(&self) -> Result<()> {
        let (bed, azure) = (&self.bed, &self.bed.subscription);
        let cluster = bed.plane.get(self.core("Cluster", self.name)).await?;
        let host = text(&cluster, "/spec/controlPlaneEndpoint/host");
        let mut addresses = azure.all("Microsoft.Network/publicIPAddresses");
        addresses.retain(|it| text(it, "/properties/dnsSettings/fqdn") == host);
        let frontend = text(&addresses[0], "/properties/ipConfiguration/id");
        let (balancer, _) = frontend.split_once("/frontendIPConfigurations").unwrap();
        let balancer = azure.get(balancer).unwrap();
        let members = "/properties/backendAddressPools/0/properties/backendIPConfigurations";
        assert_eq!(items(&balancer, members).len(), 1);
        assert_eq!(
            cluster["status"]["failureDomains"]
                .as_object()
                .unwrap()
                .len(),
            3
        );
        Ok(())
    }

    async fn end(self) -> Result<()> {
        let (bed, cluster) = (&self.bed, self.core("Cluster", self.name));
        bed.plane.delete(cluster.clone()).await?;
        if let Err(error) = bed.plane.wait_gone(cluster).await {
            return Err(error.context(self.conditions().await?));
        }
        assert_eq!(bed.subscription.inventory(), self.before);
        eventually("garbage collection", || async {
            for kind in [
                "AzureMachinePoolMachine",
                "ResourceGroup",
                "VirtualNetwork",
                "VirtualNetworksSubnet",
                "NatGateway",
            ] {
                ensure!(bed.list(kind).await?.is_empty(), "a {kind} is left");
            }
            Ok(())
        })
        .await
    }
}

fn is_worker(machine: &&Value) -> bool {
    machine["metadata"]["labels"]["cluster.x-k8s.io/deployment-name"].is_string()
}

fn is_available(machine: &Value) -> bool {
    let mut conditions = items(machine, "/status/v1beta2/conditions").iter();
    conditions.any(|it| it["type"] == "Available" && it["status"] == "True")
}

fn size(machine: &Value) -> &str {
    text(machine, "/properties/hardwareProfile/vmSize")
}

#[tokio::test]
async fn the_demo_cluster_lives_on_core_v1_10() -> Result<()> {
    let plane = Plane::builder().core(Core::Managers(CoreVersion::V1_10));
    let site = Site::on(plane.start().await?).await?;
    let bed = Bed::on(&site, "old-core", |manager| manager).await?;
    let variables = [
        ("NAMESPACE", &*bed.namespace),
        ("SUBSCRIPTION_ID", bed.subscription.id()),
        ("TENANT_ID", &bed.tenant),
        ("CLIENT_ID", &bed.client),
        ("CLIENT_SECRET", &bed.secret),
    ];
    let objects = render(DEMO, &variables)?;
    let life = Life::begin(bed, "demo", objects).await?;
    life.runs(2, 2, |_| true).await?;
    life.has_its_endpoint().await?;

    life.scale("MachineDeployment", "demo-workers", 0).await?;
    life.scale("MachinePool", "demo-pool", 1).await?;
    life.runs(1, 1, |_| true).await?;
    life.has_no_strays(1);
    life.end().await
}
