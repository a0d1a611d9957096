//! AWSMachinePool: an Auto Scaling group and a launch template, both named after the object.

mod machines;
mod refresh;
mod running;
mod settings;

use std::sync::Arc;

use capstan_aws::Credentials;
use capstan_aws::scaling::Group;
use capstan_aws_api::pool::AwsMachinePool;
use capstan_contract::MachinePool;
use capstan_reconcile::{
    Access, Contract, Declaration, Fault, Held, Infrastructure, Ownership, Pass, Progress, Proof,
    Reader, Role, Saved, Unsupported, Writer,
};
use serde::{Deserialize, Serialize};

use super::replicas::Replicas;
use super::template::{self, Bootstrap, Found};
use super::{Pace, unrecoverable};
use crate::identity::Account;
use crate::machine::site::{self, Login, Site};
use crate::{marks, meta, names};
use machines::Roster;
use running::Run;

const KIND: &str = "AWSMachinePool";
const CONTROLLER: &str = "awsmachinepool";
const FINALIZER: &str = "awsmachinepool.infrastructure.cluster.x-k8s.io";
const READY: &str = "ASGReady";
const DELETING: &str = "ASGDeletionInProgress";
const FURTHER_LOOKS: u32 = 3;

pub struct Groups {
    pub(super) pace: Pace,
    /// Whether each instance gets an AWSMachine.
    pub(super) has_machines: bool,
}

#[derive(Serialize)]
pub struct Inputs {
    site: Site,
    replicas: Replicas,
    version: Option<String>,
    failure_domains: Vec<String>,
    bootstrap: Bootstrap,
    roster: Option<Roster>,
    #[serde(skip)]
    owner: Arc<MachinePool>,
}

#[derive(Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Record {
    login: Login,
    /// As in tags.
    cluster: String,
    /// The group's, once it exists.
    #[serde(skip_serializing_if = "String::is_empty")]
    arn: String,
    /// Where bootstrap data may have been stored.
    #[serde(skip_serializing_if = "String::is_empty")]
    bucket: String,
    /// See [`template::inheritance`].
    #[serde(skip_serializing_if = "String::is_empty")]
    inherited: String,
}

impl Record {
    fn of(object: &AwsMachinePool, site: &Site, previous: Option<&Self>) -> Self {
        let spec = &object.spec;
        let bucket = site.bucket.as_ref().filter(|_| spec.ignition.is_some());
        let bucket = bucket.map(|it| &it.name).or(previous.map(|it| &it.bucket));
        let inherited = previous.map(|it| it.inherited.as_str());
        let is_new = !meta::has_finalizer(&object.metadata, FINALIZER);
        let arn = Some(&spec.provider_id).filter(|arn| !arn.is_empty() && !is_new);
        Self {
            login: site.login.clone(),
            cluster: site.kubernetes_cluster.clone(),
            arn: arn
                .or(previous.map(|it| &it.arn))
                .cloned()
                .unwrap_or_default(),
            bucket: bucket.cloned().unwrap_or_default(),
            inherited: template::inheritance(&spec.aws_launch_template, inherited, is_new),
        }
    }

    /// A group of the Go provider's must be the one whose ARN it stored, if it got that far.
    fn ownership(&self, proof: &Proof, group: &Group) -> Ownership {
        let is_stored = self.arn.is_empty() || self.arn == group.arn;
        let claims = match is_stored && names::is_owned(&group.tags, &self.cluster) {
            true => vec![group.arn.clone(), claim(&group.name)],
            false => Vec::new(),
        };
        marks::judge(proof, &claim(&group.name), &group.tags, &claims)
    }
}

fn claim(name: &str) -> String {
    format!("Auto Scaling group {name}")
}

impl Infrastructure for Groups {
    type Object = AwsMachinePool;
    type Inputs = Inputs;
    type Cloud = Account;
    type Record = Record;

    fn declare(&self) -> Declaration {
        let own = Declaration::new::<AwsMachinePool>(Role::MachinePool)
            .contract(Contract::V1beta1)
            .finalizer(FINALIZER)
            .progress_condition(READY, Some(READY))
            .writes::<MachinePool>(&["patch"]);
        match self.has_machines {
            true => site::declare(machines::declare(own)),
            false => site::declare(own),
        }
    }

    fn unsupported(&self, object: &AwsMachinePool) -> Vec<Unsupported> {
        template::unsupported(
            &object.spec.aws_launch_template,
            object.metadata.name.as_deref(),
        )
    }

    async fn inputs(&self, reader: &Reader, object: &AwsMachinePool) -> Result<Inputs, Fault> {
        let (owner, is_new) = (
            reader.pool()?,
            !meta::has_finalizer(&object.metadata, FINALIZER),
        );
        let bootstrap = Bootstrap::read(reader, owner.bootstrap_secret.as_deref(), is_new).await?;
        let roster = self
            .has_machines
            .then(|| Roster::read(reader, object, &owner));
        Ok(Inputs {
            site: site::read(reader)?,
            replicas: Replicas::of(&owner),
            version: owner.version.clone(),
            failure_domains: owner.failure_domains.clone(),
            bootstrap,
            roster: roster.transpose()?,
            owner,
        })
    }

    fn record(
        &self,
        object: &AwsMachinePool,
        inputs: &Inputs,
        previous: Option<&Record>,
    ) -> Result<Record, Fault> {
        Ok(Record::of(object, &inputs.site, previous))
    }

    async fn recover(&self, reader: &Reader, object: &AwsMachinePool) -> Result<Record, Fault> {
        let is_unmade =
            object.spec.provider_id.is_empty() && object.status.launch_template_id.is_empty();
        match site::surviving(reader)? {
            Some(site) => Ok(Record::of(object, &site, None)),
            None if is_unmade => Ok(Record::default()),
            None => Err(unrecoverable(&claim(meta::name(&object.metadata)))),
        }
    }

    /// The cluster may have been given another identity since.
    fn amend(&self, reader: &Reader, _: &AwsMachinePool, record: &mut Record) {
        if let Ok(Some(site)) = site::surviving(reader)
            && site.login.region == record.login.region
        {
            record.login = site.login;
        }
    }

    async fn credentials(
        &self,
        access: &Access<'_>,
        record: &Record,
    ) -> Result<Credentials, Fault> {
        record.login.credentials(access).await
    }

    fn is_empty(record: &Record) -> bool {
        record.cluster.is_empty()
    }

    fn holds(record: &Record) -> Vec<Held> {
        record.login.holds()
    }

    fn claims(object: &AwsMachinePool) -> Vec<String> {
        let mut claims =
            template::claims(KIND, &object.metadata, &object.status.launch_template_id);
        claims.push(claim(meta::name(&object.metadata)));
        claims.extend(Some(object.spec.provider_id.clone()).filter(|arn| !arn.is_empty()));
        claims
    }

    async fn converge(
        &self,
        pass: &Pass,
        account: &Account,
        saved: &Saved<Record>,
        object: &mut AwsMachinePool,
        inputs: &Inputs,
    ) -> Result<Progress, Fault> {
        let aws = account.for_controller(CONTROLLER);
        let given = object.clone();
        Run::new(pass, &aws, saved, &given, inputs, self.pace)
            .converge(object)
            .await
    }

    async fn destroy(
        &self,
        _: &Writer,
        account: &Account,
        saved: &Saved<Record>,
    ) -> Result<Progress, Fault> {
        let (aws, Saved { record, proof, .. }) = (account.for_controller(CONTROLLER), saved);
        marks::same_account(&aws, &record.arn)?;
        let name = &proof.mark().name;
        let mut group = aws.group(name).await?;
        // A group that no run has seen may have been made a moment ago, and not show yet.
        for _ in 0..FURTHER_LOOKS {
            if group.is_none() && record.arn.is_empty() {
                tokio::time::sleep(self.pace.busy() / FURTHER_LOOKS).await;
                group = aws.group(name).await?;
            }
        }
        let template = Found::read(&aws, name).await?;
        let owns_template = template
            .as_ref()
            .map(|it| it.ownership(proof, KIND, &record.cluster).may_destroy());
        let owns_template = owns_template.transpose()?;
        if let Some(group) = group {
            // Of what the Go provider makes, only the template names a namespace.
            let is_marked = group.tags.keys().any(|key| marks::is_mark(key));
            if (is_marked || owns_template != Some(false))
                && record.ownership(proof, &group).may_destroy()?
            {
                if group.status.is_empty() {
                    aws.delete_group(name).await?;
                }
                let message = format!("AWS is terminating the instances of {}", claim(name));
                return Ok(Progress::pending(DELETING, message, self.pace.busy()));
            }
        }
        if let Some(template) = template.filter(|_| owns_template == Some(true)) {
            template.destroy(&aws, &record.bucket).await?;
        }
        Ok(Progress::Done)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_first_record_format_still_opens() {
        let stored = serde_json::json!({
            "arn": "arn:aws:autoscaling:us-east-1:1:autoScalingGroup:2:autoScalingGroupName/a",
            "bucket": "b",
            "cluster": "web",
            "inherited": "0123456789abcdef",
            "login": {"region": "us-east-1"},
        });
        let record: Record = serde_json::from_value(stored.clone()).unwrap();
        assert_eq!(serde_json::to_value(record).unwrap(), stored);
    }
}
