//! One manifest's objects in a namespace and an account of their own.

use anyhow::{Context, Result, ensure};
use capstan_testbed::plane::{Ref, condition, text};
use capstan_tests_aws::manifests::INFRASTRUCTURE;
use capstan_tests_aws::{Bed, Kind, Site, name, simulator};
use serde_json::{Value, json};

const CORE: &str = "cluster.x-k8s.io/v1beta1";

pub struct Life {
    pub bed: Bed,
    objects: Vec<Value>,
}

impl Life {
    pub async fn begin(site: &Site, manifest: Vec<Value>) -> Result<Self> {
        let aws = simulator().await?.account().await?;
        let bed = Bed::on(&site.provider, aws, "core", &[]).await?;
        if let Some(cluster) = manifest.iter().find(|it| it["kind"] == "AWSCluster") {
            bed.plane
                .pose_as_workload(&bed.namespace, name(cluster))
                .await?;
        }
        // Add-ons would be installed on the plane that poses as the workload cluster.
        let is_add_on =
            |it: &Value| it["kind"] == "ClusterResourceSet" || it["kind"] == "ConfigMap";
        let mut objects = Vec::new();
        for object in manifest.into_iter().filter(|it| !is_add_on(it)) {
            objects.push(bed.apply(object).await?);
        }
        Ok(Self { bed, objects })
    }

    pub fn has(&self, kind: &str) -> bool {
        self.the(kind).is_ok()
    }

    /// The first object of that kind, as it was applied.
    pub fn the(&self, kind: &str) -> Result<&Value> {
        let found = self.objects.iter().find(|it| it["kind"] == kind);
        found.with_context(|| format!("the manifest has no {kind}"))
    }

    /// Waits until core has accepted the infrastructure and the control plane.
    pub async fn cluster_is_up(&self, endpoint_host: &str) -> Result<()> {
        let (bed, cluster) = (&self.bed, self.the("Cluster")?);
        bed.shows(cluster, "/status/infrastructureReady", json!(true))
            .await?;
        bed.shows(
            cluster,
            "/spec/controlPlaneEndpoint/host",
            json!(endpoint_host),
        )
        .await?;
        bed.shows(cluster, "/status/controlPlaneReady", json!(true))
            .await
            .map(drop)
    }

    /// Waits until the account has exactly these instances, and core knows each by its provider id.
    /// `types` is sorted.
    pub async fn runs(&self, types: &[&str]) -> Result<Vec<Value>> {
        let bed = &self.bed;
        let check = async || {
            let instances = bed.aws.all(Kind::Instance).await?;
            let mut running: Vec<_> = instances
                .iter()
                .map(|it| text(it, "/InstanceType"))
                .collect();
            running.sort_unstable();
            ensure!(
                running == types,
                "the account has {running:?}\n{}",
                self.conditions().await?
            );
            let mut known = String::new();
            // Core copies a pool's ids only from a cluster that it reaches, which EKS's stand-in is not.
            for (api_version, kind) in [
                (CORE, "Machine"),
                (CORE, "MachinePool"),
                (INFRASTRUCTURE, "AWSManagedMachinePool"),
            ] {
                let objects = bed.plane.list(api_version, kind, &bed.namespace).await?;
                known.extend(objects.iter().map(|it| {
                    format!(
                        "{} {} ",
                        it["spec"]["providerID"], it["spec"]["providerIDList"]
                    )
                }));
            }
            for instance in &instances {
                let id = format!(
                    "aws:///{}/{}",
                    text(instance, "/Placement/AvailabilityZone"),
                    text(instance, "/InstanceId")
                );
                ensure!(
                    known.contains(&id),
                    "core knows {known}, and not {id}\n{}",
                    self.conditions().await?
                );
            }
            Ok(instances)
        };
        bed.until(
            self.the("Cluster")?,
            &format!("the instances {types:?}"),
            check,
        )
        .await
    }

    /// What the provider's machines and pools say.
    async fn conditions(&self) -> Result<String> {
        let mut lines = String::new();
        for kind in ["AWSMachine", "AWSMachinePool", "AWSManagedMachinePool"] {
            for object in self
                .bed
                .plane
                .list(INFRASTRUCTURE, kind, &self.bed.namespace)
                .await?
            {
                lines += &format!("{}: {}\n", Ref::from(&object), condition(&object, "Ready"));
            }
        }
        Ok(lines)
    }

    pub async fn scale(&self, kind: &str, replicas: u32) -> Result<()> {
        self.bed
            .edit(self.the(kind)?, json!({"replicas": replicas}))
            .await
            .map(drop)
    }

    /// Deletes only the Cluster, as a user does.
    pub async fn end(&self) -> Result<()> {
        self.bed.assert_at_rest().await?;
        self.bed.plane.delete(self.the("Cluster")?).await?;
        let is_provisioned = |it: &&Value| {
            text(it, "/kind").starts_with("AWS") && !text(it, "/kind").ends_with("Template")
        };
        for object in self.objects.iter().rev().filter(is_provisioned) {
            self.bed.gone(object).await?;
        }
        self.bed.gone(self.the("Cluster")?).await?;
        self.bed.assert_account_empty().await
    }
}
