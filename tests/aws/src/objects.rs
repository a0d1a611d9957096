//! Clusters, machines and pools, with core's part played. Each `begin_` method returns at once,
//! and its namesake waits until the object is ready.

use anyhow::Result;
use capstan_testbed::plane::{MachineSpec, Pair, PoolSpec, text};
use serde_json::{Value, json};

use crate::{Bed, manifests, name};

/// A Cluster with its AWSManagedCluster, and its AWSManagedControlPlane, as they were created.
pub struct Eks {
    pub cluster: Pair,
    pub control_plane: Value,
}

impl Bed {
    pub async fn begin_cluster(&self, name: &str, spec: Value) -> Result<Pair> {
        self.core.cluster(manifests::cluster(name, spec)).await
    }

    pub async fn cluster(&self, name: &str, spec: Value) -> Result<Pair> {
        let cluster = self.begin_cluster(name, spec).await?;
        self.provision(&cluster).await?;
        Ok(cluster)
    }

    /// Waits for the infrastructure, then says on the Cluster that it and the control plane are up.
    pub async fn provision(&self, cluster: &Pair) -> Result<()> {
        self.ready(&cluster.infrastructure).await?;
        self.core.provision(cluster).await?;
        self.core.initialise_control_plane(cluster).await
    }

    pub async fn begin_eks(&self, name: &str, spec: Value) -> Result<Eks> {
        let infrastructure = manifests::managed_cluster(name);
        let control_plane = manifests::control_plane(name, spec);
        let made = self.core.managed_cluster(infrastructure, control_plane);
        let (cluster, control_plane) = made.await?;
        Ok(Eks {
            cluster,
            control_plane,
        })
    }

    /// Says on the Cluster that its infrastructure is provisioned once the control plane is ready.
    pub async fn eks(&self, name: &str, spec: Value) -> Result<Eks> {
        let eks = self.begin_eks(name, spec).await?;
        self.ready(&eks.control_plane).await?;
        self.provision(&eks.cluster).await?;
        Ok(eks)
    }

    /// A worker. Its bootstrap data is in the Secret `<name>-bootstrap`.
    pub async fn begin_machine(&self, cluster: &Pair, name: &str, spec: Value) -> Result<Pair> {
        let worker = MachineSpec::default();
        self.begin_machine_as(cluster, name, spec, &worker).await
    }

    pub async fn begin_machine_as(
        &self,
        cluster: &Pair,
        name: &str,
        spec: Value,
        role: &MachineSpec,
    ) -> Result<Pair> {
        let machine = manifests::machine(name, spec);
        self.core.machine(cluster, machine, role).await
    }

    pub async fn machine(&self, cluster: &Pair, name: &str, spec: Value) -> Result<Pair> {
        let machine = self.begin_machine(cluster, name, spec).await?;
        self.ready(&machine.infrastructure).await?;
        Ok(machine)
    }

    /// An AWSMachinePool. Its bootstrap data is in the Secret `<name>-bootstrap`.
    pub async fn begin_pool(
        &self,
        cluster: &Pair,
        name: &str,
        spec: Value,
        replicas: u32,
    ) -> Result<Pair> {
        let size = PoolSpec {
            replicas,
            ..PoolSpec::default()
        };
        let pool = manifests::pool(name, spec);
        let pool = self.core.pool(cluster, pool, &size).await?;
        let data = MachineSpec::default().bootstrap.unwrap_or_default();
        let secret = format!("{name}-bootstrap");
        self.bootstrap_pool(&pool, &secret, &data).await?;
        Ok(pool)
    }

    pub async fn pool(
        &self,
        cluster: &Pair,
        name: &str,
        spec: Value,
        replicas: u32,
    ) -> Result<Pair> {
        let pool = self.begin_pool(cluster, name, spec, replicas).await?;
        self.ready(&pool.infrastructure).await?;
        Ok(pool)
    }

    /// Writes cloud-config to a Secret, and points the MachinePool at it.
    pub async fn bootstrap_pool(&self, pool: &Pair, secret: &str, data: &str) -> Result<()> {
        let cluster = text(&pool.owner, "/spec/clusterName");
        let data = [("value", data), ("format", "cloud-config")];
        let secret = self.core.secret(cluster, secret, &data).await?;
        let bootstrap = json!({"bootstrap": {"dataSecretName": name(&secret)}});
        let spec = json!({"template": {"spec": bootstrap}});
        self.edit(&pool.owner, spec).await.map(drop)
    }

    /// Deletes as core does: the owner is marked, and stays until its infrastructure is gone.
    pub async fn remove(&self, pair: &Pair) -> Result<()> {
        self.plane.delete(&pair.owner).await?;
        self.delete(&pair.infrastructure).await?;
        self.plane.force_delete(&pair.owner).await
    }

    pub async fn remove_eks(&self, eks: &Eks) -> Result<()> {
        self.plane.delete(&eks.cluster.owner).await?;
        self.delete(&eks.control_plane).await?;
        self.remove(&eks.cluster).await
    }
}
