//! One AWSMachine for each instance of a group. Core gives each a Machine.

use capstan_api::{ObjectMeta, Watched};
use capstan_aws::Aws;
use capstan_aws::compute::Ec2Instance;
use capstan_aws::scaling::{Group, Member};
use capstan_aws_api::machine::AwsMachine;
use capstan_aws_api::pool::AwsMachinePool;
use capstan_contract::names::{
    CLUSTER_NAME_LABEL, POOL_NAME_LABEL, WATCH_FILTER_LABEL, label_value,
};
use capstan_contract::{Machine, MachinePool, owner_name};
use capstan_reconcile::{Declaration, Fault, Pass, Reader, Writer};
use serde::Serialize;
use serde_json::{Value, json};

use crate::meta;
use crate::pool::{Pace, members};

/// Leaves room for an instance's id in an object's name.
const LONGEST_PREFIX: usize = 230;

pub fn declare(declaration: Declaration) -> Declaration {
    declaration
        .needs::<AwsMachine>()
        .writes::<AwsMachine>(&["create", "delete"])
        .needs::<Machine>()
        .writes::<Machine>(&["delete"])
}

#[derive(Serialize)]
pub struct Roster {
    cluster: String,
    pool_label: String,
    is_leaving: bool,
    /// Not in the fingerprint, or each one made would cost a round of calls and end a back-off.
    #[serde(skip)]
    seats: Vec<Seat>,
    /// Machines whose AWSMachine is gone, each with its instance's id. Core can make one just as
    /// its AWSMachine is deleted, and would never remove it.
    #[serde(skip)]
    strays: Vec<(String, ObjectMeta)>,
}

struct Seat {
    provider_id: String,
    own: ObjectMeta,
    machine: Option<ObjectMeta>,
}

impl Roster {
    pub fn read(
        reader: &Reader,
        pool: &AwsMachinePool,
        owner: &MachinePool,
    ) -> Result<Self, Fault> {
        let cluster = &owner.cluster_name;
        let machines = reader.in_cluster::<Machine>(cluster)?;
        let mut own = reader.in_cluster::<AwsMachine>(cluster)?;
        own.retain(|it| {
            owner_name(&it.metadata, &AwsMachinePool::KIND) == pool.metadata.name.as_deref()
        });
        let seats = own.iter().filter_map(|it| {
            let machine = machines.iter().find(|machine| {
                let to = machine.infrastructure.as_ref();
                to.is_some_and(|to| to.is(&AwsMachine::KIND) && to.name == meta::name(&it.metadata))
            });
            Some(Seat {
                provider_id: it.spec.provider_id.clone().filter(|id| !id.is_empty())?,
                own: it.metadata.clone(),
                machine: machine.map(|it| it.metadata.clone()),
            })
        });
        let pool_label = label_value(meta::name(&owner.metadata));
        let strays = machines.iter().filter_map(|machine| {
            let is_of_pool =
                machine.metadata.labels.as_ref()?.get(POOL_NAME_LABEL) == Some(&pool_label);
            let to = machine
                .infrastructure
                .as_ref()
                .filter(|to| to.is(&AwsMachine::KIND))?;
            let is_gone = own.iter().all(|it| meta::name(&it.metadata) != to.name);
            let instance = format!("i-{}", to.name.rsplit_once("-i-")?.1);
            (is_of_pool && is_gone).then(|| (instance, machine.metadata.clone()))
        });
        Ok(Self {
            strays: strays.collect(),
            cluster: cluster.clone(),
            pool_label,
            is_leaving: meta::is_deleting(&owner.metadata),
            seats: seats.collect(),
        })
    }

    pub fn provider_ids(&self) -> impl Iterator<Item = String> {
        self.seats.iter().map(|seat| seat.provider_id.clone())
    }

    /// Removes the machines of instances that are not among the `present` provider ids.
    pub async fn unseat(&self, writer: &Writer, present: &[String]) -> Result<(), Fault> {
        for seat in self
            .seats
            .iter()
            .filter(|it| !present.contains(&it.provider_id))
        {
            match &seat.machine {
                Some(machine) => writer.delete::<Machine>(machine).await?,
                None => writer.delete::<AwsMachine>(&seat.own).await?,
            }
        }
        for (instance, machine) in &self.strays {
            if !present
                .iter()
                .any(|id| members::instance_id(id) == instance)
            {
                writer.delete::<Machine>(machine).await?;
            }
        }
        Ok(())
    }

    /// Makes an AWSMachine for each running instance that has none.
    pub async fn seat(
        &self,
        pass: &Pass,
        aws: &Aws,
        pool: &AwsMachinePool,
        group: &Group,
        pace: Pace,
    ) -> Result<(), Fault> {
        let writer = pass.writer();
        let is_seated = |member: &Member| self.provider_ids().any(|id| id == member.provider_id());
        let unseated = group
            .members
            .iter()
            .filter(|it| !it.is_leaving() && !is_seated(it));
        let unseated: Vec<_> = unseated.collect();
        if unseated.is_empty() || self.is_leaving {
            return Ok(());
        }
        let ids: Vec<_> = unseated.iter().map(|it| it.id.clone()).collect();
        let instances = aws.instances_by_id(&ids).await?;
        let owner = writer.owner_reference(pool)?;
        for member in unseated {
            // The group goes on listing an instance that was terminated through its Machine.
            match instances
                .iter()
                .find(|it| it.id == member.id && members::is_live(it))
            {
                Some(instance) => {
                    let machine = self.machine(pool, &owner, member, instance);
                    writer.create::<AwsMachine>(machine).await?;
                }
                None => pass.recheck_after(pace.busy()),
            }
        }
        Ok(())
    }

    fn machine(
        &self,
        pool: &AwsMachinePool,
        owner: &Value,
        member: &Member,
        instance: &Ec2Instance,
    ) -> Value {
        let prefix: String = meta::name(&pool.metadata)
            .chars()
            .take(LONGEST_PREFIX)
            .collect();
        let mut labels =
            json!({CLUSTER_NAME_LABEL: self.cluster, POOL_NAME_LABEL: self.pool_label});
        if let Some(shard) = pool
            .metadata
            .labels
            .as_ref()
            .and_then(|it| it.get(WATCH_FILTER_LABEL))
        {
            labels[WATCH_FILTER_LABEL] = shard.as_str().into();
        }
        let groups = instance.groups.iter().map(|id| json!({"id": id}));
        json!({
            "metadata": {
                "name": format!("{}-{}", prefix.trim_end_matches('.'), member.id),
                "labels": labels,
                "ownerReferences": [owner],
            },
            "spec": {
                "providerID": member.provider_id(),
                "instanceID": member.id,
                "ami": {"id": instance.image},
                "instanceType": instance.instance_type,
                "subnet": {"id": instance.subnet},
                "sshKeyName": instance.key,
                "iamInstanceProfile": instance.profile,
                "additionalSecurityGroups": Vec::from_iter(groups),
            },
        })
    }
}
