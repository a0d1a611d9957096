//! AzureMachinePool: a scale set, with one AzureMachinePoolMachine for each instance.

mod identities;
mod instance;
mod member;
mod model;
mod record;
mod report;
mod rollout;
mod roster;
mod seating;
mod upkeep;

use std::sync::Arc;
use std::time::Duration;

use capstan_arm::Account;
use capstan_azure_api::cluster::{AzureCluster, SubnetRole};
use capstan_azure_api::machine::Image;
use capstan_azure_api::pool::{AzureMachinePool, AzureMachinePoolMachine, PoolSpec, RollingUpdate};
use capstan_contract::{Machine, MachinePool};
use capstan_manager::Config;
use capstan_reconcile::{
    Access, Contract, Controllers, Declaration, Fault, Held, Infrastructure, Pass, Progress,
    Reader, Role, Saved, Writer,
};
use serde::Serialize;

use crate::aso::Metadata;
use crate::identity::{self, Azure};
use crate::machine::cloud_config::{self, CloudConfig};
use crate::machine::site::{self, Bootstrap, Site};
use crate::machine::{flow, image, role};
use crate::options::{self, MACHINE_POOL, SKIP_MODEL};
use record::{Record, SCALE_SETS, set_name};
use roster::Member;
use upkeep::Upkeep;

const FINALIZER: &str = "machinepool.cluster.x-k8s.io";
/// The first release whose cloud provider knows Flexible scale sets.
const FLEXIBLE_SINCE: (u64, u64) = (1, 26);

pub fn register(config: &Config, controllers: Controllers) -> Controllers {
    if !config.enabled(MACHINE_POOL) {
        return controllers;
    }
    let poll = options::poll(config);
    let workloads =
        capstan_workload::Pool::new(config.workload_qps(), config.workload_burst().into());
    controllers
        .infrastructure(Pools {
            poll,
            rolls: !config.enabled(SKIP_MODEL),
        })
        .infrastructure(member::Members { poll, workloads })
}

pub struct Pools {
    poll: Duration,
    rolls: bool,
}

#[derive(Serialize)]
pub struct Inputs {
    site: Site,
    #[serde(skip)]
    owner: Arc<MachinePool>,
    /// With the defaults that need the cluster.
    #[serde(skip)]
    spec: PoolSpec,
    replicas: usize,
    version: String,
    zones: Vec<String>,
    image: Image,
    /// Of all that goes into the model, but for the bootstrap data.
    fingerprint: String,
    /// Whether something other than the MachinePool sets the capacity.
    is_autoscaled: bool,
    /// Whether outdated instances are replaced.
    rolls: bool,
    is_leaving: bool,
    bootstrap: Bootstrap,
    config: Option<CloudConfig>,
    members: Vec<Member>,
}

impl Inputs {
    fn strategy(&self) -> RollingUpdate {
        self.spec
            .strategy
            .rolling_update
            .clone()
            .unwrap_or_default()
    }
}

impl Infrastructure for Pools {
    type Object = AzureMachinePool;
    type Inputs = Inputs;
    type Cloud = Azure;
    type Record = Record;

    fn declare(&self) -> Declaration {
        let own = Declaration::new::<AzureMachinePool>(Role::MachinePool)
            .contract(Contract::V1beta1)
            .finalizer(FINALIZER)
            .lifts_move_block()
            .progress_condition(report::RUNNING, Some(report::RUNNING))
            .needs::<AzureCluster>()
            .writes::<MachinePool>(&["patch"])
            .needs::<AzureMachinePoolMachine>()
            .writes::<AzureMachinePoolMachine>(&["create", "delete"])
            .needs::<Machine>()
            .writes::<Machine>(&["delete"]);
        cloud_config::declare(identity::declare(own))
    }

    async fn inputs(&self, reader: &Reader, object: &AzureMachinePool) -> Result<Inputs, Fault> {
        let (owner, site) = (reader.pool()?, Site::read(reader)?);
        let version = owner.version.clone().unwrap_or_default();
        let is_early =
            image::parse_version(&version).is_some_and(|it| (it.major, it.minor) < FLEXIBLE_SINCE);
        if object.spec.is_flexible() && is_early {
            let message = "the orchestrationMode Flexible needs Kubernetes v1.26 or later";
            return Err(Fault::rejected("InvalidConfiguration", message));
        }
        let spec = completed(object, &site)?;
        let image = image::choose(&spec.hardware(), object, &version)?;
        let mut zones: Vec<String> = owner
            .failure_domains
            .iter()
            .map(|it| it.trim().into())
            .collect();
        zones.sort();
        zones.dedup();
        let is_autoscaled = owner.replicas_managed_by().is_some();
        Ok(Inputs {
            fingerprint: model::fingerprint(&spec, &image, &zones),
            replicas: owner.replicas.unwrap_or(1).try_into().unwrap_or_default(),
            rolls: self.rolls && !is_autoscaled,
            is_leaving: owner.is_deleting() || reader.cluster()?.is_deleting(),
            bootstrap: Bootstrap::read(reader, owner.bootstrap_secret.as_deref()).await?,
            config: CloudConfig::read(reader, object, &site, true).await?,
            members: Member::all(reader, object, &site.cluster)?,
            site,
            owner,
            spec,
            version,
            zones,
            image,
            is_autoscaled,
        })
    }

    fn record(
        &self,
        object: &AzureMachinePool,
        inputs: &Inputs,
        previous: Option<&Record>,
    ) -> Result<Record, Fault> {
        let mut record = Record::new(object, &inputs.site, previous);
        for (first, now) in [
            (&mut record.first_model, inputs.fingerprint.as_str()),
            (
                &mut record.first_bootstrap,
                inputs.bootstrap.version().unwrap_or_default(),
            ),
        ] {
            if first.is_empty() {
                now.clone_into(first);
            }
        }
        Ok(record)
    }

    async fn recover(&self, reader: &Reader, object: &AzureMachinePool) -> Result<Record, Fault> {
        Ok(Record::new(object, &Site::recover(reader)?, None))
    }

    fn amend(&self, reader: &Reader, object: &AzureMachinePool, record: &mut Record) {
        site::amend(reader, &mut record.binding);
        let members = Member::all(reader, object, &record.cluster);
        reader.depends_on(&members.as_ref().ok());
        record.members = Some(members);
    }

    async fn credentials(&self, access: &Access<'_>, record: &Record) -> Result<Account, Fault> {
        identity::credentials(access, &record.binding).await
    }

    fn holds(record: &Record) -> Vec<Held> {
        record.binding.holds()
    }

    fn claims(object: &AzureMachinePool) -> Vec<String> {
        crate::machine::record::claims(
            object,
            &object.spec.provider_id,
            SCALE_SETS,
            &set_name(object),
        )
    }

    async fn converge(
        &self,
        pass: &Pass,
        cloud: &Azure,
        saved: &Saved<Record>,
        object: &mut AzureMachinePool,
        inputs: &Inputs,
    ) -> Result<Progress, Fault> {
        site::allow_move(&mut object.metadata);
        let arm = cloud.resuming(&object.status.long_running_operation_states);
        let (record, proof) = (&saved.record, &saved.proof);
        let upkeep = Upkeep {
            pass,
            arm: &arm,
            record,
            proof,
            inputs,
            pools: self,
        };
        let outcome = upkeep.run(object).await;
        object.status.long_running_operation_states = match outcome {
            Ok(()) => Vec::new(),
            Err(_) => arm.states(),
        };
        flow::progress(outcome)
    }

    async fn destroy(
        &self,
        writer: &Writer,
        cloud: &Azure,
        saved: &Saved<Record>,
    ) -> Result<Progress, Fault> {
        flow::progress(
            saved
                .record
                .destroy(writer, cloud, &saved.proof, self.poll)
                .await,
        )
    }
}

fn completed(pool: &AzureMachinePool, site: &Site) -> Result<PoolSpec, Fault> {
    let mut spec = pool.spec.clone();
    spec.template.network_interfaces = site.interfaces(&pool.spec.hardware(), SubnetRole::Node)?;
    (
        spec.template.subnet_name,
        spec.template.accelerated_networking,
    ) = (String::new(), None);
    let set = site.group_id().resource(SCALE_SETS, &set_name(pool));
    spec.system_assigned_identity_role =
        role::wanted(&pool.spec.identities(), &set, &site.binding.subscription);
    spec.role_assignment_name.clear();
    Ok(spec)
}
