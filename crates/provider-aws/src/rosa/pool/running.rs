//! Makes a node pool, and keeps it as its spec says.

use std::collections::BTreeMap;
use std::time::Duration;

use capstan_aws_api::{RosaMachinePool, RosaMachinePoolSpec};
use capstan_ocm::{Cluster, NodePool, Release, Target, drift};
use capstan_reconcile::{Condition, Fault, Pass, Progress, Truth};
use serde_json::json;

use super::replicas::{Sizing, size};
use super::{Inputs, READY, request};
use crate::rosa::accounts::{Accounts, not_ocms};
use crate::rosa::upgrade::{Stage, Upgrader};
use crate::steps::Steps;

const UPGRADING: &str = "RosaMachinePoolUpgrading";
/// How many minor versions a pool may be behind its control plane.
const SKEW: u64 = 2;
/// EC2 and OCM count a pool's machines at different moments.
const RECOUNT_AFTER: Duration = Duration::from_secs(60);

pub struct Run<'a> {
    pub pass: &'a Pass,
    pub accounts: &'a Accounts,
    pub inputs: &'a Inputs,
    pub cluster: Cluster,
    pub poll: Duration,
}

impl Run<'_> {
    pub async fn converge(&self, object: &mut RosaMachinePool) -> Result<Progress, Fault> {
        let (ocm, sizing) = (&self.accounts.ocm, self.inputs.sizing);
        let mut pool = match ocm
            .node_pool(&self.cluster.id, &object.spec.node_pool_name)
            .await?
        {
            Some(pool) => pool,
            None => self.create(&object.spec).await?,
        };
        if pool.is_deleting() {
            let message = format!(
                "OCM is removing an earlier node pool {}; it is made again afterwards",
                pool.id
            );
            return Ok(Progress::pending("WaitingForRemoval", message, self.poll));
        }
        let mut steps = Steps::default();
        steps.note(self.update(&object.spec, &mut pool).await)?;
        observe(object, &pool);
        let reflected = sizing
            .reflect(self.pass.writer(), &self.inputs.owner, &pool)
            .await;
        steps.note(reflected.map(|()| Progress::Done))?;
        steps.note(self.list_instances(&mut object.spec, &pool).await)?;
        if !matches!(sizing, Sizing::Fixed(_)) {
            self.pass.recheck_after(self.poll);
        }
        if is_settled(&pool) {
            self.pass.provisioned();
            // Upstream's condition speaks of the nodes alone; `Ready` also of the steps here.
            self.pass
                .condition(Condition::new(READY, Truth::True, "Ready"));
            steps.note(self.upgrade(object, &pool).await)?;
        } else {
            steps.note(Ok(self.unsettled(&pool)))?;
        }
        steps.outcome()
    }

    async fn create(&self, spec: &RosaMachinePoolSpec) -> Result<NodePool, Fault> {
        let ocm = &self.accounts.ocm;
        let sizing = match self.inputs.sizing {
            Sizing::External => Sizing::Fixed(self.inputs.owner.replicas.unwrap_or(1)),
            sizing => sizing,
        };
        let mut body = request::create(spec, sizing)?;
        if let Some(release) = self.release(spec)? {
            self.check_skew(&release)?;
            // OCM stops offering a version for new clusters long before those that run it are gone.
            if release.raw() != self.cluster.version.raw() {
                ocm.require_version(&release).await?;
            }
            body["version"] = json!({"id": release.id()});
        }
        // OCM places a pool by its subnet, and the cluster's own pools show which lies in a zone.
        if spec.subnet.is_empty() && !spec.availability_zone.is_empty() {
            let pools = ocm.node_pools(&self.cluster.id).await?;
            if let Some(other) = pools
                .iter()
                .find(|it| it.availability_zone == spec.availability_zone)
            {
                body["subnet"] = json!(other.subnet);
            }
        }
        let pool = ocm.create_node_pool(&self.cluster.id, &body).await?;
        self.pass
            .event("Created", format!("OCM is making node pool {}", pool.id));
        Ok(pool)
    }

    async fn update(
        &self,
        spec: &RosaMachinePoolSpec,
        pool: &mut NodePool,
    ) -> Result<Progress, Fault> {
        let (ocm, cluster) = (&self.accounts.ocm, &self.cluster.id);
        if let Some(patch) = drift(&request::changeable(spec, self.inputs.sizing)?, &pool.json) {
            ocm.update_node_pool(cluster, &pool.id, &patch).await?;
            if let Some(updated) = ocm.node_pool(cluster, &pool.id).await? {
                *pool = updated;
            }
        }
        let unapplied = request::unapplied(spec, pool);
        if unapplied.is_empty() {
            return Ok(Progress::Done);
        }
        let message = format!(
            "the node pool differs from spec.{}, which OCM cannot change; restore the value, or make a new pool",
            unapplied.join(" and spec.")
        );
        Err(Fault::waiting("FixedAtCreation", message))
    }

    /// Cluster API deletes the Nodes that drop off the list, so a failure leaves it as it is.
    async fn list_instances(
        &self,
        spec: &mut RosaMachinePoolSpec,
        pool: &NodePool,
    ) -> Result<Progress, Fault> {
        let tags = BTreeMap::from([
            ("api.openshift.com/id".into(), self.cluster.id.clone()),
            ("api.openshift.com/nodepool-ocm".into(), pool.id.clone()),
        ]);
        let aws = self.accounts.aws.for_controller("rosamachinepool");
        // Anywhere else there would be no instances to find.
        let region = self.cluster.json["region"]["id"]
            .as_str()
            .unwrap_or(aws.region());
        let account = self.cluster.aws_account_id();
        if (aws.region(), aws.account()) != (region, account) {
            let message = format!(
                "the pool's instances are in {region} of AWS account {account}; set the \
                 ROSAControlPlane's region and identityRef back"
            );
            return Err(Fault::waiting("InstancesOutOfReach", message));
        }
        let instances = aws.live_instances(&tags).await.map_err(not_ocms)?;
        if usize::try_from(pool.status.current_replicas) != Ok(instances.len()) {
            self.pass.recheck_after(RECOUNT_AFTER);
        }
        let mut ids: Vec<_> = instances.iter().map(|it| it.provider_id()).collect();
        let mut listed = spec.provider_id_list.clone();
        ids.sort();
        listed.sort();
        if ids != listed {
            spec.provider_id_list = ids;
        }
        Ok(Progress::Done)
    }

    async fn upgrade(
        &self,
        object: &mut RosaMachinePool,
        pool: &NodePool,
    ) -> Result<Progress, Fault> {
        let wanted = self.release(&object.spec)?;
        if let Some(wanted) = wanted.as_ref().filter(|it| it.raw() != pool.version.raw()) {
            self.check_skew(wanted)?;
        }
        let upgrader = Upgrader {
            pass: self.pass,
            ocm: &self.accounts.ocm,
            target: Target::NodePool {
                cluster: &self.cluster.id,
                pool: &pool.id,
            },
            condition: UPGRADING,
            acknowledged: false,
        };
        if upgrader
            .advance(&mut object.metadata, &pool.version, wanted.as_ref())
            .await?
            == Stage::Underway
        {
            self.pass.recheck_after(self.poll);
        }
        Ok(Progress::Done)
    }

    fn release(&self, spec: &RosaMachinePoolSpec) -> Result<Option<Release>, Fault> {
        let group = &self.cluster.version.channel_group;
        let is_set = !spec.version.trim().is_empty();
        is_set
            .then(|| Release::new(&spec.version, group, ""))
            .transpose()
    }

    /// Against the version that the control plane runs, so a pool upgraded with it waits its turn.
    fn check_skew(&self, wanted: &Release) -> Result<(), Fault> {
        let running = Release::new(self.cluster.version.raw(), "", "")?;
        let (pool, plane) = (wanted.semver(), running.semver());
        if pool > plane {
            let message = format!(
                "spec.version {pool} is newer than the control plane's {plane}; it follows once the control plane is upgraded"
            );
            return Err(Fault::waiting("WaitingForControlPlaneUpgrade", message));
        }
        let oldest = plane.minor.saturating_sub(SKEW);
        if pool.major == plane.major && pool.minor < oldest {
            let message = format!(
                "spec.version {pool} is too old for the control plane's {plane}; use {}.{oldest}.0 or later",
                plane.major
            );
            return Err(Fault::rejected("InvalidVersion", message));
        }
        Ok(())
    }

    fn unsettled(&self, pool: &NodePool) -> Progress {
        let mut message = format!(
            "{} of {} nodes are ready",
            pool.status.current_replicas,
            size(pool)
        );
        if !pool.status.message.is_empty() {
            message = format!("{message}: {}", pool.status.message);
        }
        Progress::pending("WaitingForNodes", message, self.poll)
    }
}

pub fn is_settled(pool: &NodePool) -> bool {
    pool.status.message.is_empty()
        && pool.status.current_replicas == size(pool)
        && !pool.is_deleting()
}

fn observe(object: &mut RosaMachinePool, pool: &NodePool) {
    let status = &mut object.status;
    status.id.clone_from(&pool.id);
    status.replicas = Some(pool.status.current_replicas);
    status
        .available_upgrades
        .clone_from(&pool.version.available_upgrades);
    status.failure_message.clear();
    if object.spec.availability_zone.is_empty() {
        object
            .spec
            .availability_zone
            .clone_from(&pool.availability_zone);
    }
}
