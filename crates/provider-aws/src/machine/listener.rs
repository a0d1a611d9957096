//! Reads a cluster's event queue, and has the machine of an instance that ended look at once.

use std::time::Duration;

use capstan_api::ObjectMeta;
use capstan_aws::Credentials;
use capstan_aws_api::machine::AwsMachine;
use capstan_contract::Cluster;
use capstan_reconcile::{
    Controller, Declaration, Fault, Infrastructure, Ownership, Pass, Progress, Proof, Reader,
};
use serde::Serialize;
use serde_json::{Value, json};

use super::site::Login;
use super::{Owner, STATE_LABEL, events, record};
use crate::cluster::Clusters;
use crate::eks::ControlPlanes;
use crate::identity::{self, Account};
use crate::meta;

/// For the queues that controller `I` makes.
pub struct Listener<I: Infrastructure> {
    name: &'static str,
    poll: Duration,
    login: fn(&I::Object) -> Login,
}

pub fn of_clusters(poll: Duration) -> Listener<Clusters> {
    Listener {
        name: "awsinstancestate",
        poll,
        login: Login::of_cluster,
    }
}

pub fn of_control_planes(poll: Duration) -> Listener<ControlPlanes> {
    Listener {
        name: "eks-instance-state",
        poll,
        login: Login::of_eks,
    }
}

#[derive(Serialize)]
pub struct Inputs {
    cluster: String,
    proof: Proof,
    #[serde(skip)]
    credentials: Credentials,
    /// Each with its instance's id. A change among them is no reason to call early.
    #[serde(skip)]
    machines: Vec<(String, ObjectMeta)>,
}

impl<I: Infrastructure> Controller for Listener<I> {
    type Object = I::Object;
    /// Absent while the cluster can have no queue.
    type Inputs = Option<Inputs>;

    fn declare(&self) -> Declaration {
        let mut declaration = identity::declare(Declaration::observes::<I::Object>())
            .uses::<Cluster>()
            .writes::<AwsMachine>(&["patch"]);
        declaration.name = self.name.into();
        declaration
    }

    async fn inputs(&self, reader: &Reader, object: &I::Object) -> Result<Option<Inputs>, Fault> {
        let proof = reader.proof::<I>(object)?;
        let Some((cluster, proof)) = reader.cluster_name()?.zip(proof) else {
            return Ok(None);
        };
        let login = (self.login)(object);
        let machines = reader.in_cluster::<AwsMachine>(&cluster)?;
        let staying = machines
            .iter()
            .filter(|it| !meta::is_deleting(&it.metadata));
        let machines = staying
            .filter_map(|it| Some((record::instance_id(&it.spec)?.into(), it.metadata.clone())));
        let machines = machines.collect();
        let credentials = login.credentials(&reader.access()).await?;
        Ok(Some(Inputs {
            cluster,
            proof,
            credentials,
            machines,
        }))
    }

    async fn reconcile(
        &self,
        pass: &Pass,
        _: &mut I::Object,
        inputs: &Option<Inputs>,
    ) -> Result<Progress, Fault> {
        let Some(inputs) = inputs else {
            return Ok(Progress::Done);
        };
        pass.recheck_after(self.poll);
        let aws = &pass
            .connect::<Account>(&inputs.credentials)
            .await?
            .for_controller(self.name);
        let owner = Owner {
            aws,
            proof: &inputs.proof,
            cluster: &inputs.cluster,
        };
        let Some((queue, Ownership::Ours)) = events::find_queue(&owner).await? else {
            return Ok(Progress::Done);
        };
        let ids: Vec<_> = inputs.machines.iter().map(|(id, _)| id.as_str()).collect();
        events::cover(&owner, &ids).await?;
        for message in aws.receive_messages(&queue).await? {
            // More may be waiting.
            pass.recheck_after(Duration::ZERO);
            if let Some((id, state)) = change(&message.body)
                && let Some((_, machine)) = inputs.machines.iter().find(|(own, _)| *own == id)
                && !machine
                    .labels
                    .as_ref()
                    .is_some_and(|it| it.contains_key(STATE_LABEL))
            {
                let label = json!({"metadata": {"labels": {STATE_LABEL: state}}});
                pass.writer().patch::<AwsMachine>(machine, label).await?;
            }
            aws.acknowledge(&queue, &message).await?;
        }
        Ok(Progress::Done)
    }
}

/// The instance and the state that a message tells of. The machine checks it with EC2.
fn change(body: &str) -> Option<(String, &'static str)> {
    let event: Value = serde_json::from_str(body).ok()?;
    let is_of_ec2 =
        event["source"] == events::SOURCE && event["detail-type"] == events::DETAIL_TYPE;
    let state = events::STATES
        .into_iter()
        .find(|it| is_of_ec2 && event["detail"]["state"] == *it)?;
    Some((event["detail"]["instance-id"].as_str()?.into(), state))
}
