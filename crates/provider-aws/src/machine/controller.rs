use std::time::Duration;

use capstan_aws::{Aws, Credentials};
use capstan_aws_api::machine::AwsMachine;
use capstan_contract::Machine;
use capstan_reconcile::{
    Access, Contract, Declaration, Fault, Held, Infrastructure, Pass, Progress, Reader, Role,
    Saved, SecretData, Writer,
};
use serde::Serialize;

use super::doubts::Doubts;
use super::record::{self, Hints, Record};
use super::run::Run;
use super::site::{self, Site};
use super::stash::{Delivery, Stash};
use super::{address, teardown, title};
use crate::identity::Account;
use crate::meta;

const NAME: &str = "awsmachine";

pub struct Machines {
    pub poll: Duration,
    pub doubts: Doubts,
}

#[derive(Serialize)]
pub struct Inputs {
    pub site: Site,
    /// The Machine's name.
    pub machine: String,
    pub is_control_plane: bool,
    /// Whether the Machine is being deleted, which begins with a drain.
    pub is_leaving: bool,
    pub has_joined: bool,
    /// Absent once there is an instance.
    pub launch: Option<LaunchInputs>,
}

#[derive(Serialize)]
pub struct LaunchInputs {
    pub version: Option<String>,
    pub zone: Option<String>,
    pub data: SecretData,
}

impl Inputs {
    pub fn role(&self) -> &'static str {
        role(self.is_control_plane)
    }

    pub fn delivery(&self) -> Option<Delivery<'_>> {
        self.launch.as_ref().map(|launch| Delivery {
            site: &self.site,
            role: self.role(),
            data: &launch.data,
        })
    }
}

pub fn role(is_control_plane: bool) -> &'static str {
    if is_control_plane {
        "control-plane"
    } else {
        "node"
    }
}

impl Infrastructure for Machines {
    type Object = AwsMachine;
    type Inputs = Inputs;
    type Cloud = Account;
    type Record = Record;

    fn declare(&self) -> Declaration {
        site::declare(Declaration::new::<AwsMachine>(Role::Machine))
            .contract(Contract::V1beta1)
            .finalizer("awsmachine.infrastructure.cluster.x-k8s.io")
            .progress_condition(super::INSTANCE_READY, None)
    }

    async fn inputs(&self, reader: &Reader, object: &AwsMachine) -> Result<Inputs, Fault> {
        let machine = reader.machine()?;
        let mut launch = None;
        if record::instance_id(&object.spec).is_none() && record::pool(object).is_none() {
            launch = Some(LaunchInputs {
                version: machine.version.clone(),
                zone: machine.failure_domain.clone(),
                data: reader
                    .bootstrap_data(machine.bootstrap_secret.as_deref())
                    .await?,
            });
        }
        Ok(Inputs {
            site: site::read(reader)?,
            machine: meta::name(&machine.metadata).into(),
            is_control_plane: machine.is_control_plane(),
            is_leaving: meta::is_deleting(&machine.metadata),
            has_joined: machine.node_name.is_some(),
            launch,
        })
    }

    fn record(
        &self,
        object: &AwsMachine,
        inputs: &Inputs,
        previous: Option<&Record>,
    ) -> Result<Record, Fault> {
        let mut record = Record::new(object, &inputs.site, inputs.is_control_plane);
        let stash = match previous {
            Some(previous) => {
                record.keep(previous);
                previous.stash.clone()
            }
            None => Stash::presumed(object, &inputs.site, inputs.role(), inputs.has_joined),
        };
        record.stash = stash.next(object, inputs.delivery().as_ref())?;
        Ok(record)
    }

    async fn recover(&self, reader: &Reader, object: &AwsMachine) -> Result<Record, Fault> {
        let site = site::surviving(reader)?.ok_or_else(|| {
            let message = "the machine has no record, and its AWSCluster or AWSManagedControlPlane \
                           is gone, so its account is unknown; restore that object, or terminate \
                           the instance yourself and annotate this one with capstan.dev/orphan=true";
            Fault::waiting("RecordUnrecoverable", message)
        })?;
        let labels = object.metadata.labels.as_ref();
        let is_labelled =
            labels.is_some_and(|it| it.contains_key(capstan_contract::names::CONTROL_PLANE_LABEL));
        let machine = reader.surviving_owner::<Machine>()?;
        let is_control_plane = machine.map_or(is_labelled, |it| it.is_control_plane());
        Ok(Record {
            stash: Stash::presumed(object, &site, role(is_control_plane), false),
            ..Record::new(object, &site, is_control_plane)
        })
    }

    fn amend(&self, _: &Reader, object: &AwsMachine, record: &mut Record) {
        // The Go provider may have launched it since the record was written.
        if let Some(id) = record::instance_id(&object.spec) {
            record.instance = Some(id.into());
        }
        record.hints = Hints::of(object);
    }

    async fn credentials(
        &self,
        access: &Access<'_>,
        record: &Record,
    ) -> Result<Credentials, Fault> {
        record.login.credentials(access).await
    }

    fn holds(record: &Record) -> Vec<Held> {
        record.login.holds()
    }

    fn claims(object: &AwsMachine) -> Vec<String> {
        title::claims(object)
    }

    async fn converge(
        &self,
        pass: &Pass,
        cloud: &Account,
        saved: &Saved<Record>,
        object: &mut AwsMachine,
        inputs: &Inputs,
    ) -> Result<Progress, Fault> {
        let aws = &cloud.for_controller(NAME);
        same_account(aws, meta::annotation(&object.metadata, record::ACCOUNT))?;
        if saved.is_first {
            let token = &saved.proof.mark().token;
            self.doubts.set(token, None);
            self.doubts.set(&address::doubt(token), None);
        }
        let run = Run {
            machines: self,
            pass,
            aws,
            proof: &saved.proof,
            record: &saved.record,
            inputs,
        };
        run.converge(object).await
    }

    async fn destroy(
        &self,
        _: &Writer,
        cloud: &Account,
        saved: &Saved<Record>,
    ) -> Result<Progress, Fault> {
        let aws = &cloud.for_controller(NAME);
        same_account(aws, saved.record.hints.account.as_deref())?;
        teardown::destroy(self, aws, &saved.proof, &saved.record).await
    }
}

fn same_account(aws: &Aws, account: Option<&str>) -> Result<(), Fault> {
    let arn = format!("arn:::{}:{}:", aws.region(), account.unwrap_or_default());
    crate::marks::same_account(aws, &arn)
}
