//! AzureMachine and its template, and what pools share with them.

pub mod cloud_config;
pub mod extensions;
pub mod flow;
pub mod image;
pub mod network;
pub mod profile;
pub mod record;
pub mod role;
pub mod site;
pub mod size;

mod creation;
mod removal;
mod template;
mod upkeep;

use std::time::Duration;

use capstan_azure_api::cluster::AzureCluster;
use capstan_azure_api::machine::AzureMachine;
use capstan_contract::Machine;
use capstan_manager::Config;
use capstan_reconcile::{
    Access, Contract, Controllers, Declaration, Fault, Held, Infrastructure, Pass, Progress,
    Reader, Role, Saved, Writer,
};
use serde::Serialize;

use crate::aso::Metadata;
use crate::identity::{self, Azure};
use crate::options::{self, API_SERVER_ILB, MACHINE_POOL, NO_MACHINE_JSON};
use cloud_config::CloudConfig;
use record::{Kin, Record, VMS};
use site::{Bootstrap, Site};
use upkeep::Upkeep;

const FINALIZER: &str = "azuremachine.infrastructure.cluster.x-k8s.io";
const VM_RUNNING: &str = "VMRunning";
const CLONED_FROM: &str = "cluster.x-k8s.io/cloned-from-groupkind";

pub fn register(config: &Config, controllers: Controllers) -> Controllers {
    let has_pools = config.enabled(MACHINE_POOL);
    let machines = Machines {
        poll: options::poll(config),
        has_pools,
        has_internal_twin: config.enabled(API_SERVER_ILB),
        writes_config: !options::is_disabled(config, NO_MACHINE_JSON),
    };
    controllers
        .infrastructure(machines)
        .plain(template::Templates { has_pools })
}

struct Machines {
    poll: Duration,
    has_pools: bool,
    has_internal_twin: bool,
    writes_config: bool,
}

#[derive(Serialize)]
pub struct Inputs {
    site: Site,
    kin: Kin,
    version: String,
    failure_domain: Option<String>,
    /// Whether core has accepted the machine. Unlike our status, that survives a move.
    is_serving: bool,
    /// Whether a public API server has an internal balancer too.
    has_internal_twin: bool,
    /// `None` once no VM is to be made.
    bootstrap: Option<Bootstrap>,
    config: Option<CloudConfig>,
    /// The annotations that choose a Windows image.
    image_hints: [Option<String>; 2],
}

impl Infrastructure for Machines {
    type Object = AzureMachine;
    type Inputs = Inputs;
    type Cloud = Azure;
    type Record = Record;

    fn declare(&self) -> Declaration {
        let own = Declaration::new::<AzureMachine>(Role::Machine)
            .contract(Contract::V1beta1)
            .finalizer(FINALIZER)
            .lifts_move_block()
            .progress_condition(VM_RUNNING, Some(VM_RUNNING))
            .needs::<AzureCluster>();
        cloud_config::declare(identity::declare(own))
    }

    async fn inputs(&self, reader: &Reader, object: &AzureMachine) -> Result<Inputs, Fault> {
        let (machine, site) = (reader.machine()?, Site::read(reader)?);
        let bootstrap = match object.spec.provider_id.is_empty() && !machine.is_deleting() {
            true => Some(Bootstrap::read(reader, machine.bootstrap_secret.as_deref()).await?),
            false => None,
        };
        // A template's machines share the template's Secret.
        let is_cloned = object.annotation(CLONED_FROM)
            == Some("AzureMachineTemplate.infrastructure.cluster.x-k8s.io");
        let config = match self.writes_config && !is_cloned && !machine.is_deleting() {
            true => CloudConfig::read(reader, object, &site, self.has_pools).await?,
            false => None,
        };
        Ok(Inputs {
            site,
            kin: Kin::of(&*machine),
            version: machine.version.clone().unwrap_or_default(),
            failure_domain: machine.failure_domain.clone(),
            is_serving: machine.provider_id.is_some(),
            has_internal_twin: self.has_internal_twin,
            bootstrap,
            config,
            image_hints: ["runtime", "windowsServerVersion"]
                .map(|it| object.annotation(it).map(Into::into)),
        })
    }

    fn record(
        &self,
        object: &AzureMachine,
        inputs: &Inputs,
        previous: Option<&Record>,
    ) -> Result<Record, Fault> {
        Ok(Record::new(object, &inputs.site, &inputs.kin, previous))
    }

    async fn recover(&self, reader: &Reader, object: &AzureMachine) -> Result<Record, Fault> {
        // Core copies a Machine's labels to this object.
        let machine = reader.surviving_owner::<Machine>()?;
        let kin = machine.map_or_else(|| Kin::of(object), |it| Kin::of(&*it));
        Ok(Record::new(object, &Site::recover(reader)?, &kin, None))
    }

    fn amend(&self, reader: &Reader, _: &AzureMachine, record: &mut Record) {
        site::amend(reader, &mut record.binding);
    }

    async fn credentials(
        &self,
        access: &Access<'_>,
        record: &Record,
    ) -> Result<capstan_arm::Account, Fault> {
        identity::credentials(access, &record.binding).await
    }

    fn holds(record: &Record) -> Vec<Held> {
        record.binding.holds()
    }

    fn claims(object: &AzureMachine) -> Vec<String> {
        record::claims(
            object,
            &object.spec.provider_id,
            VMS,
            &record::vm_name(object),
        )
    }

    async fn converge(
        &self,
        pass: &Pass,
        cloud: &Azure,
        saved: &Saved<Record>,
        object: &mut AzureMachine,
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
            poll: self.poll,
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
        _: &Writer,
        cloud: &Azure,
        saved: &Saved<Record>,
    ) -> Result<Progress, Fault> {
        flow::progress(removal::run(cloud, &saved.record, &saved.proof, self.poll).await)
    }
}
