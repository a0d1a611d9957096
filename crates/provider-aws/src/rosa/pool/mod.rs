//! ROSAMachinePool: one node pool of its control plane's cluster.
//!
//! Node pools take no properties, so one is ours by lying in a cluster that is, and by being named
//! by no other ROSAMachinePool of that cluster.

mod kin;
mod replicas;
mod request;
mod running;

use std::sync::Arc;
use std::time::Duration;

use capstan_aws_api::{RosaControlPlane, RosaMachinePool};
use capstan_contract::MachinePool;
use capstan_ocm::{ClusterState, LAST_NODE_POOL};
use capstan_reconcile::{
    Access, Contract, Declaration, Fault, Held, Infrastructure, Pass, Progress, Reader, Role,
    Saved, Writer,
};
use serde::{Deserialize, Serialize};

use crate::meta;
use crate::rosa::accounts::{self, Accounts, Login};
use crate::rosa::control_plane::{self, Parent, mark_of, require_organization};
use replicas::Sizing;
pub use replicas::size;
pub use request::spec_of;
use running::Run;
pub use running::is_settled;

const FINALIZER: &str = "rosamachinepools.infrastructure.cluster.x-k8s.io";
const READY: &str = "RosaMachinePoolReady";

pub struct Pools {
    /// How often work under way in OCM, and an autoscaled pool, are looked at.
    pub poll: Duration,
}

#[derive(Serialize)]
pub struct Inputs {
    parent: Parent,
    sizing: Sizing,
    #[serde(skip)]
    owner: Arc<MachinePool>,
}

#[derive(Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Record {
    control_plane: String,
    cluster_id: String,
    name: String,
    login: Login,
    #[serde(skip_serializing_if = "String::is_empty")]
    organization: String,
    /// Never stored. It vouches for a cluster that was taken over and could not be marked.
    #[serde(skip)]
    parent: Option<Parent>,
    /// The node pool is not this object's to remove.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    leave: bool,
}

impl Infrastructure for Pools {
    type Object = RosaMachinePool;
    type Inputs = Inputs;
    type Cloud = Accounts;
    type Record = Record;

    fn declare(&self) -> Declaration {
        let own = Declaration::new::<RosaMachinePool>(Role::MachinePool)
            .contract(Contract::V1beta1)
            .finalizer(FINALIZER)
            .progress_condition(READY, Some(READY))
            .needs::<RosaControlPlane>()
            .writes::<MachinePool>(&["patch"]);
        accounts::declare(own)
    }

    async fn inputs(&self, reader: &Reader, object: &RosaMachinePool) -> Result<Inputs, Fault> {
        let parent = Parent::of(reader, &*Parent::object(reader)?)?;
        kin::refuse_namesake(reader, object)?;
        let owner = reader.pool()?;
        Ok(Inputs {
            parent,
            sizing: Sizing::of(&object.spec, &owner),
            owner,
        })
    }

    fn record(
        &self,
        object: &RosaMachinePool,
        inputs: &Inputs,
        _: Option<&Record>,
    ) -> Result<Record, Fault> {
        Ok(Record {
            control_plane: inputs.parent.name.clone(),
            cluster_id: inputs.parent.cluster_id.clone(),
            name: object.spec.node_pool_name.clone(),
            login: inputs.parent.login.clone(),
            organization: inputs.parent.organization.clone(),
            ..Record::default()
        })
    }

    async fn recover(&self, reader: &Reader, object: &RosaMachinePool) -> Result<Record, Fault> {
        let Some(parent) = kin::staying_control_plane(reader)? else {
            return Ok(Record::default());
        };
        let name = meta::name(&parent.metadata);
        if parent.status.id.is_empty() {
            let message = format!("ROSAControlPlane {name} has not found its cluster yet");
            return Err(Fault::waiting("WaitingForRosaControlPlane", message));
        }
        Ok(Record {
            control_plane: name.into(),
            cluster_id: parent.status.id.clone(),
            name: object.spec.node_pool_name.clone(),
            login: control_plane::login(&parent),
            organization: control_plane::organization(&parent),
            ..Record::default()
        })
    }

    /// Cluster API deletes pools before the control plane, and OCM never removes a cluster's last
    /// one. So when the cluster is going, its node pools are left to go with it.
    fn amend(&self, reader: &Reader, object: &RosaMachinePool, record: &mut Record) {
        let parent = kin::staying_control_plane(reader);
        record.leave = matches!(parent, Ok(None)) || kin::has_heir(reader, object);
        if let Ok(Some(parent)) = parent {
            record.login = control_plane::login(&parent);
            record.parent = Parent::of(reader, &parent).ok();
        }
    }

    async fn credentials(
        &self,
        access: &Access<'_>,
        record: &Record,
    ) -> Result<accounts::Credentials, Fault> {
        record.login.credentials(access).await
    }

    fn is_empty(record: &Record) -> bool {
        record.leave || record.cluster_id.is_empty()
    }

    fn holds(record: &Record) -> Vec<Held> {
        record.login.holds()
    }

    async fn converge(
        &self,
        pass: &Pass,
        accounts: &Accounts,
        _: &Saved<Record>,
        object: &mut RosaMachinePool,
        inputs: &Inputs,
    ) -> Result<Progress, Fault> {
        let run = Run {
            pass,
            accounts,
            inputs,
            cluster: inputs.parent.cluster(&accounts.ocm).await?,
            poll: self.poll,
        };
        run.converge(object).await
    }

    async fn destroy(
        &self,
        _: &Writer,
        accounts: &Accounts,
        saved: &Saved<Record>,
    ) -> Result<Progress, Fault> {
        let (ocm, record) = (&accounts.ocm, &saved.record);
        let cluster = ocm.cluster(&record.cluster_id).await?;
        if cluster.is_none() {
            require_organization(accounts, &record.cluster_id, &record.organization)?;
        }
        let Some(cluster) = cluster.filter(|it| it.state != ClusterState::Uninstalling) else {
            return Ok(Progress::Done);
        };
        let Some(pool) = ocm.node_pool(&cluster.id, &record.name).await? else {
            return Ok(Progress::Done);
        };
        let own_namespace = &saved.proof.mark().namespace;
        match (mark_of(&cluster), &record.parent) {
            (Some(mark), _)
                if mark.namespace == *own_namespace && mark.name == record.control_plane => {}
            (Some(_), _) => return Ok(Progress::Done),
            (None, Some(parent)) if parent.cluster_id == cluster.id => {
                parent.cluster(ocm).await?;
            }
            (None, _) => {
                let message = format!(
                    "ROSAControlPlane {} has not taken its cluster over yet; see its conditions",
                    record.control_plane
                );
                return Ok(Progress::pending(
                    "WaitingForRosaControlPlane",
                    message,
                    self.poll,
                ));
            }
        }
        if !pool.is_deleting() {
            ocm.delete_node_pool(&cluster.id, &pool.id)
                .await
                .map_err(explain_last)?;
        }
        let message = format!("OCM is draining and removing node pool {}", pool.id);
        Ok(Progress::pending("Deleting", message, self.poll))
    }
}

fn explain_last(mut fault: Fault) -> Fault {
    if let Fault::Rejected(why) = &mut fault
        && why.reason == LAST_NODE_POOL
    {
        why.message += "; add another pool, or delete the Cluster";
    }
    fault
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_first_record_format_still_opens() {
        let stored =
            r#"{"clusterId":"2a","controlPlane":"web","login":{"region":"us-east-1"},"name":"a"}"#;
        let record: Record = serde_json::from_str(stored).unwrap();
        let expected: serde_json::Value = serde_json::from_str(stored).unwrap();
        assert_eq!(serde_json::to_value(record).unwrap(), expected);
    }
}
