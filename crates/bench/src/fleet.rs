//! The clusters and machines of a run. It plays core's part, alike for both sides.

use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::time::{Duration, Instant};

use anyhow::{Result, bail, ensure};
use capstan_testbed::plane::{MachineSpec, Pair, Plane, Ref, StandIn, is_provisioned, text};
use futures::future::try_join_all;
use futures::{StreamExt, TryStreamExt, stream};
use serde_json::{Value, json};
use tokio::time::sleep;

use crate::cloud::Cloud;
use crate::measure::tally;

pub const NAMESPACE: &str = "default";
const FILTER: &str = "cluster.x-k8s.io/watch-filter";
const CLUSTER_SIZE: usize = 100;
const AT_ONCE: usize = 4;
const POLL: Duration = Duration::from_millis(50);
const LONGEST_STALL: Duration = Duration::from_secs(600);

pub struct Fleet<'a> {
    plane: &'a Plane,
    cloud: &'a Cloud,
    core: StandIn,
    clusters: Vec<Pair>,
    /// Each Machine, and the infrastructure machine that is to be made for it.
    machines: Vec<Pair>,
}

impl<'a> Fleet<'a> {
    /// Makes provisioned clusters, and Machines that have no infrastructure yet.
    pub async fn prepare(
        plane: &'a Plane,
        cloud: &'a Cloud,
        prefix: &str,
        size: usize,
        shard: Option<&str>,
    ) -> Result<Self> {
        let labelled = |mut object: Value| {
            if let Some(shard) = shard {
                object["metadata"]["labels"][FILTER] = shard.into();
            }
            object
        };
        let core = plane.stand_in(NAMESPACE).within(LONGEST_STALL);
        let clusters = each(0..size.div_ceil(CLUSTER_SIZE), async |index| {
            let name = format!("{prefix}-{index}");
            let (cluster, secret) = cloud.cluster(&name, index)?;
            if let Some(data) = secret {
                let metadata = json!({"namespace": NAMESPACE, "name": name});
                let secret = json!({"apiVersion": "v1", "kind": "Secret", "metadata": metadata, "stringData": data});
                plane.create(&secret).await?;
            }
            let cluster = core.cluster(labelled(cluster)).await?;
            core.provision(&cluster).await?;
            core.initialise_control_plane(&cluster).await?;
            Ok(cluster)
        })
        .await?;
        let spec = MachineSpec {
            // As long as kubeadm's for a worker.
            bootstrap: Some(format!(
                "#cloud-config\nruncmd: []\n{}",
                "# padding\n".repeat(150)
            )),
            ..MachineSpec::default()
        };
        let machines = each(
            clusters.iter().cycle().zip(0..size),
            async |(cluster, index)| {
                let name = format!("{}-m{index}", text(&cluster.owner, "/metadata/name"));
                let machine = labelled(cloud.machine(&name)?);
                core.machine_alone(cluster, machine, &spec).await
            },
        )
        .await?;
        Ok(Self {
            plane,
            cloud,
            core,
            clusters,
            machines,
        })
    }

    /// Returns once every machine is provisioned.
    pub async fn create(&self) -> Result<()> {
        each(&self.machines, async |machine| {
            self.plane.create(&machine.infrastructure).await.map(drop)
        })
        .await?;
        self.sweep(|seen| seen.is_some_and(is_provisioned)).await
    }

    /// Returns once every infrastructure machine is gone.
    pub async fn delete(&self) -> Result<()> {
        let delete = async |machine: &Pair| self.plane.delete(&machine.infrastructure).await;
        each(&self.machines, delete).await?;
        self.sweep(|seen| seen.is_none()).await
    }

    /// Removes the clusters, once the machines are deleted.
    pub async fn dissolve(&self) -> Result<()> {
        let servers = self.cloud.servers(&self.cluster_names()).await?;
        ensure!(servers.is_empty(), "{} servers are left", servers.len());
        for cluster in &self.clusters {
            self.core.delete(cluster).await?;
        }
        Ok(())
    }

    /// Removes what core would collect, and waits until no finalizer holds any of it.
    pub async fn collect_garbage(&self) -> Result<()> {
        let machines = self.machines.iter().map(|it| Ref::from(&it.owner));
        let mut secrets = self.cluster_names();
        for machine in machines {
            secrets.push(format!("{}-bootstrap", machine.name));
            self.plane.force_delete(machine).await?;
        }
        for name in secrets {
            let secret = Ref::new("v1", "Secret", NAMESPACE, &name);
            self.plane.delete(&secret).await?;
            self.plane.within(LONGEST_STALL).wait_gone(secret).await?;
        }
        Ok(())
    }

    /// Checks that machines and servers match one to one, and counts the servers by description.
    pub async fn verify(&self) -> Result<BTreeMap<String, usize>> {
        let ids = each(&self.machines, async |machine| {
            let machine = self.plane.get(&machine.infrastructure).await?;
            let id = text(&machine, "/spec/providerID").rsplit('/').next();
            Ok(id.unwrap_or_default().to_owned())
        });
        let ids = BTreeSet::from_iter(ids.await?);
        let servers = self.cloud.servers(&self.cluster_names()).await?;
        ensure!(
            [ids.len(), servers.len()] == [self.machines.len(); 2]
                && servers.iter().all(|server| ids.contains(&server.id)),
            "{} machines name {} servers, which are not the {} that exist",
            self.machines.len(),
            ids.len(),
            servers.len(),
        );
        Ok(tally(servers.into_iter().map(|server| server.description)))
    }

    pub fn first_machine(&self) -> Option<Ref> {
        Some(Ref::from(&self.machines.first()?.infrastructure))
    }

    fn cluster_names(&self) -> Vec<String> {
        let names = self.clusters.iter().map(|it| Ref::from(&it.owner).name);
        names.collect()
    }

    /// Reads a few machines at a time. A watch or a list would cost more for the side that writes more.
    async fn sweep(&self, is_done: impl Fn(Option<&Value>) -> bool) -> Result<()> {
        let mut pending: VecDeque<_> = self.machines.iter().map(|it| &it.infrastructure).collect();
        let mut progressed = Instant::now();
        while !pending.is_empty() {
            let batch: Vec<_> = pending.drain(..AT_ONCE.min(pending.len())).collect();
            let seen = try_join_all(batch.iter().map(|it| self.plane.find(*it))).await?;
            let left = batch
                .iter()
                .zip(&seen)
                .filter(|(_, seen)| !is_done(seen.as_ref()));
            let left: Vec<_> = left.collect();
            if left.len() < batch.len() {
                progressed = Instant::now();
            } else if progressed.elapsed() > LONGEST_STALL {
                bail!("stuck: {seen:?}\n{}", self.plane.logs(NAMESPACE));
            } else {
                sleep(POLL * if pending.is_empty() { 1 } else { 4 }).await;
            }
            left.into_iter()
                .for_each(|(machine, _)| pending.push_front(machine));
        }
        Ok(())
    }
}

async fn each<I, T>(
    items: impl IntoIterator<Item = I>,
    work: impl AsyncFn(I) -> Result<T>,
) -> Result<Vec<T>> {
    let works = stream::iter(items).map(|item| work(item));
    works.buffered(AT_ONCE).try_collect().await
}
