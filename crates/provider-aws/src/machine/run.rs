//! One run for a machine that is not being deleted.

use capstan_aws::Aws;
use capstan_aws::compute::Ec2Instance;
use capstan_aws_api::machine::{AwsMachine, DedicatedHost};
use capstan_reconcile::{Condition, Fault, Pass, Progress, Proof, Truth};

use super::controller::{Inputs, Machines};
use super::record::{ACCOUNT, Record};
use super::{INSTANCE_READY, STATE_LABEL, launch, report, title};
use crate::steps::Steps;
use crate::{meta, names};

pub struct Run<'a> {
    pub machines: &'a Machines,
    pub pass: &'a Pass,
    pub aws: &'a Aws,
    pub proof: &'a Proof,
    pub record: &'a Record,
    pub inputs: &'a Inputs,
}

impl Run<'_> {
    pub async fn converge(&self, object: &mut AwsMachine) -> Result<Progress, Fault> {
        if let Some(id) = self
            .record
            .instance
            .as_ref()
            .filter(|_| object.status.instance_state == "terminated")
        {
            self.record
                .stash
                .retire(self.aws, self.proof, object)
                .await?;
            return Err(ended(id));
        }
        let Some(instance) = self.find_or_launch(object).await? else {
            return Ok(self.pending("InstanceNotReady", "EC2 does not show the new instance yet"));
        };
        self.note(object, &instance);
        let mut steps = Steps::default();
        if self.record.pool.is_none() {
            self.keep_up(object, &instance, &mut steps).await?;
        }
        if !instance.is_ending() && instance.state != "pending" {
            object.status.addresses = report::addresses(self.aws, &instance).await?;
        }
        let state = self.state(&instance);
        if state == Ok(Progress::Done) {
            self.pass
                .condition(Condition::new(INSTANCE_READY, Truth::True, "Ready"));
        }
        steps.note(state)?;
        steps.outcome()
    }

    pub fn pending(&self, reason: &'static str, message: impl Into<String>) -> Progress {
        Progress::pending(reason, message, self.machines.poll)
    }

    pub fn token(&self) -> &str {
        &self.proof.mark().token
    }

    /// `None` while an instance that was just launched is not shown.
    async fn find_or_launch(&self, object: &mut AwsMachine) -> Result<Option<Ec2Instance>, Fault> {
        let Some(id) = &self.record.instance else {
            if let Some(pool) = &self.record.pool {
                let message =
                    format!("a machine of pool {pool} stands for an instance; set spec.providerID");
                return Err(Fault::rejected("InstanceNotFound", message));
            }
            let found = title::search(self.aws, self.proof, self.record)
                .await?
                .into_iter()
                .next();
            let instance = match found {
                Some(instance) => instance,
                None => self.launch(object).await?,
            };
            self.record.stash.announce(&mut object.spec);
            return Ok(Some(instance));
        };
        let found = match is_at_rest(object) {
            true => {
                self.aws
                    .resting_instance(id, &names::cluster_key(&self.record.cluster))
                    .await?
            }
            false => self.aws.instance(id).await?,
        };
        match found {
            Some(instance) => {
                title::judge(self.proof, self.record, &instance).require()?;
                Ok(Some(instance))
            }
            None if object.status.instance_state == "pending"
                && self.machines.doubts.is_open(self.token()) =>
            {
                Ok(None)
            }
            // A machine has one instance for life, since its Node and its data are that one's.
            None => {
                object.status.ready = Some(false);
                let message = format!("EC2 has no instance {id}; delete the Machine to replace it");
                Err(Fault::transient("InstanceNotFound", message))
            }
        }
    }

    fn note(&self, object: &mut AwsMachine, instance: &Ec2Instance) {
        let (spec, status) = (&mut object.spec, &mut object.status);
        if spec.provider_id.as_deref().is_none_or(str::is_empty) {
            spec.provider_id = Some(instance.provider_id());
        }
        spec.instance_id = Some(instance.id.clone());
        meta::annotate(&mut object.metadata, ACCOUNT, self.aws.account());
        status.instance_state.clone_from(&instance.state);
        status.interruptible = spec.is_spot();
        let lacks_address = spec.elastic_ip_pool.is_some() && instance.public_ip.is_empty();
        status.ready = Some(instance.state == "running" && !lacks_address);
        if spec.dynamic_host_allocation.is_some() && !instance.host.is_empty() {
            status.dedicated_host = Some(DedicatedHost {
                id: instance.host.clone(),
            });
        }
        // A pool's instances come and go.
        if instance.is_terminated() && self.record.pool.is_none() {
            let message = format!(
                "instance {} is terminated. {}",
                instance.id, instance.state_reason
            );
            status.failure_reason = "UpdateError".into();
            status.failure_message = message.trim().into();
        }
    }

    /// What can change after the launch. One step's refusal does not hold up the others.
    async fn keep_up(
        &self,
        object: &mut AwsMachine,
        instance: &Ec2Instance,
        steps: &mut Steps,
    ) -> Result<(), Fault> {
        let done = |outcome: Result<(), Fault>| outcome.map(|()| Progress::Done);
        if self.inputs.has_joined || instance.is_ending() {
            steps.note(done(
                self.record.stash.retire(self.aws, self.proof, object).await,
            ))?;
        }
        if instance.state == "pending" {
            return Ok(());
        }
        steps.note(done(self.keep_membership(instance).await))?;
        if instance.is_ending() {
            return Ok(());
        }
        steps.note(self.keep_address(object, instance).await)?;
        steps.note(done(self.keep_groups(object, instance).await))?;
        steps.note(done(self.keep_tags(object, instance).await))?;
        steps.note(done(self.keep_metadata_options(object, instance).await))
    }

    async fn keep_metadata_options(
        &self,
        object: &AwsMachine,
        instance: &Ec2Instance,
    ) -> Result<(), Fault> {
        let wanted = launch::metadata_options(&object.spec);
        match instance
            .metadata
            .as_ref()
            .is_some_and(|found| *found != wanted)
        {
            true => self.aws.set_metadata_options(&instance.id, &wanted).await,
            false => Ok(()),
        }
    }

    fn state(&self, instance: &Ec2Instance) -> Result<Progress, Fault> {
        let message = format!("instance {} is {}", instance.id, instance.state);
        match instance.state.as_str() {
            "running" => Ok(Progress::Done),
            "stopping" | "stopped" => Err(Fault::waiting(
                "InstanceStopped",
                message + "; start it, or delete the Machine",
            )),
            "terminated" => Err(ended(&instance.id)),
            "shutting-down" => Ok(self.pending("InstanceTerminated", message)),
            _ => Ok(self.pending("InstanceNotReady", message)),
        }
    }
}

fn ended(id: &str) -> Fault {
    Fault::waiting(
        "InstanceTerminated",
        format!("instance {id} is terminated; delete the Machine to replace it"),
    )
}

/// Whether nothing suggests that the instance has changed.
fn is_at_rest(object: &AwsMachine) -> bool {
    let labels = object.metadata.labels.as_ref();
    ["running", "stopped"].contains(&object.status.instance_state.as_str())
        && !labels.is_some_and(|it| it.contains_key(STATE_LABEL))
}
