//! Brings a scale set, and the objects that stand for its instances, to what the pool asks.

use std::time::Duration;

use capstan_api::{Stored, Watched};
use capstan_arm::{Arm, Resource, Step};
use capstan_azure_api::pool::{AzureMachinePool, AzureMachinePoolMachine};
use capstan_contract::MachinePool;
use capstan_reconcile::{Fault, Pass, Proof};
use serde_json::json;

use super::model::{self, CUSTOM_DATA_TAG, Model};
use super::record::Record;
use super::rollout::{self, Limits, Moves, Phase, Seat};
use super::seating::{self, Occupant};
use super::{Inputs, Pools, instance, report, roster};
use crate::aso::Metadata;
use crate::machine::flow::{Flow, Stop, is_leaving, later, pace, track};
use crate::machine::role::{self, ROLE_ASSIGNMENT_READY};
use crate::machine::site::provider_id;
use crate::tags;

const APPLIED_TAGS: &str = "sigs.k8s.io/cluster-api-provider-azure-last-applied-tags-vmss";
/// For how many polls a failed instance is kept: five minutes by default.
const GRACE_POLLS: u32 = 20;

pub struct Upkeep<'a> {
    pub pass: &'a Pass,
    pub arm: &'a Arm,
    pub record: &'a Record,
    pub proof: &'a Proof,
    pub inputs: &'a Inputs,
    pub pools: &'a Pools,
}

impl Upkeep<'_> {
    pub async fn run(&self, pool: &mut AzureMachinePool) -> Flow {
        let (arm, inputs, id) = (self.arm, self.inputs, self.record.scale_set());
        pool.status.infrastructure_machine_kind = AzureMachinePoolMachine::KIND.kind().into();
        if inputs.is_leaving {
            return Err(Fault::waiting(
                "Deleting",
                "the MachinePool or its Cluster is being deleted",
            )
            .into());
        }
        if let Some(config) = &inputs.config {
            let identities = inputs.spec.identities();
            config
                .publish(
                    self.pass,
                    arm,
                    &inputs.site,
                    &pool.metadata,
                    &identities,
                    false,
                )
                .await?;
        }
        // An operation that failed may still have made instances, which must be enrolled.
        let step = arm.poll(&id).await;
        let found = match arm.get(&id).await {
            Ok(found) => found,
            Err(fault) => return Err(step.err().unwrap_or(fault).into()),
        };
        let Some(set) = found else {
            return self.make(pool, step?).await;
        };
        self.record.judge(self.proof, &set).require()?;
        self.complete_spec(pool);
        let instances = instance::list(arm, &self.record.group_id(), &set).await?;
        let occupants = seating::arrange(
            inputs,
            &set,
            &instances,
            self.pools.poll.saturating_mul(GRACE_POLLS),
        );
        let enrolled = self.enrol(pool, &occupants).await;
        let is_settled = report::write(self.pass, pool, inputs, &set, &occupants);
        let step = step?;
        enrolled?;

        let capacity = set.json["sku"]["capacity"].as_u64().unwrap_or_default();
        let capacity = usize::try_from(capacity).unwrap_or(usize::MAX);
        if inputs.is_autoscaled && capacity != inputs.replicas {
            let patch = json!({"spec": {"replicas": capacity}});
            self.pass
                .writer()
                .patch::<MachinePool>(&inputs.owner.metadata, patch)
                .await?;
        }
        match step {
            Step::Running(poll) => return Err(self.busy(&set, poll)),
            Step::Done if set.is_busy() => return Err(self.busy(&set, self.pools.poll)),
            Step::Done => {}
        }
        self.update_model(&set).await?;
        let moves = self.decide(capacity, &occupants);
        for member in moves
            .remove
            .iter()
            .filter_map(|at| occupants.get(*at)?.member)
        {
            // Core is about to make a missing Machine, and only that can drain a Node.
            if !member.is_protected() && (member.machine.is_some() || !member.object.status.ready) {
                member.dismiss(self.pass.writer()).await?;
                self.pass.event(
                    "InstanceRemoved",
                    format!("removing {}", member.object.name()),
                );
            }
        }
        let is_short = set.has_failed() && instances.len() < capacity.min(inputs.replicas);
        let is_rolling = occupants.iter().any(|it| !it.seat.is_current) && inputs.rolls;
        self.grow(
            &set,
            moves.capacity.or(is_short.then_some(capacity)),
            is_rolling,
        )
        .await?;
        let wanted = inputs.site.compute_tags(&inputs.spec.additional_tags);
        tags::sync(arm, &set, &wanted, pool.meta_mut(), APPLIED_TAGS).await?;
        if let Some(role) = &inputs.spec.system_assigned_identity_role {
            track(
                self.pass,
                ROLE_ASSIGNMENT_READY,
                role::assign(arm, self.proof, role, &set).await,
            )?;
        }
        is_settled.map_err(|why| Stop::Later(why, self.pools.poll))
    }

    fn busy(&self, set: &Resource, poll: Duration) -> Stop {
        let (reason, doing) = match set.state() {
            "Creating" => ("ScaleSetCreating", "creating"),
            _ if is_leaving(set) => ("ScaleSetDeleting", "deleting"),
            _ => ("ScaleSetUpdating", "updating"),
        };
        later(
            reason,
            format!("Azure is {doing} scale set {}", self.record.name),
            poll,
        )
    }

    fn model<'a>(&'a self, custom_data: &'a str) -> Model<'a> {
        Model {
            inputs: self.inputs,
            name: &self.record.name,
            mark: self.proof.mark(),
            custom_data,
        }
    }

    /// A scale set that has vanished is made again, since its instances hold nothing of their own.
    async fn make(&self, pool: &mut AzureMachinePool, step: Step) -> Flow {
        let creating = |poll| {
            later(
                "ScaleSetCreating",
                format!("Azure is creating scale set {}", self.record.name),
                poll,
            )
        };
        if let Step::Running(poll) = step {
            return Err(creating(poll));
        }
        report::members(pool, self.inputs, &[]);
        self.enrol(pool, &[]).await?;
        // The new instances will have the same numbers as the old.
        if !self.inputs.members.is_empty() {
            let message = "the scale set is gone; it is made again once its Machines are gone too";
            return Err(later("ScaleSetMissing", message, self.pools.poll));
        }
        let custom_data = self.inputs.bootstrap.custom_data()?;
        self.inputs.site.zones()?;
        let body = self.model(&custom_data).body(self.arm).await?;
        let step = self.arm.create(&self.record.scale_set(), &body).await?;
        if !pool.spec.provider_id.is_empty() {
            self.pass.event(
                "ScaleSetRecreated",
                "the scale set had vanished, and is made again",
            );
        }
        pool.status.provisioning_state = "Creating".into();
        Err(creating(pace(step)))
    }

    /// Stores the defaults that need the cluster, without which the Go provider could not take back.
    fn complete_spec(&self, pool: &mut AzureMachinePool) {
        let (spec, complete) = (&mut pool.spec, &self.inputs.spec);
        spec.template.clone_from(&complete.template);
        spec.system_assigned_identity_role
            .clone_from(&complete.system_assigned_identity_role);
        spec.role_assignment_name
            .clone_from(&complete.role_assignment_name);
        if spec.provider_id.is_empty() {
            spec.provider_id = provider_id(&self.record.scale_set());
        }
    }

    /// Gives each instance its object, and removes each object whose instance is gone.
    async fn enrol(
        &self,
        pool: &AzureMachinePool,
        occupants: &[Occupant<'_>],
    ) -> Result<(), Fault> {
        let writer = self.pass.writer();
        for occupant in occupants
            .iter()
            .filter(|it| it.member.is_none() && it.seat.phase != Phase::Deleting)
        {
            // The list may be older than the deletion that ended an earlier object.
            if self
                .arm
                .get(&occupant.instance.id)
                .await?
                .is_some_and(|it| !is_leaving(&it))
            {
                roster::enrol(writer, pool, self.inputs, occupant.instance).await?;
            }
        }
        let set = self.record.scale_set();
        for member in self.inputs.members.iter().filter(|it| !it.is_leaving()) {
            let id = instance::id(&member.object.spec.provider_id, &set);
            let listed = occupants
                .iter()
                .find(|it| Some(&it.instance.id) == id.as_ref());
            let is_gone = match (listed, &id) {
                (Some(occupant), _) => occupant.seat.phase == Phase::Deleting,
                // Lists lag, so only a read proves that it is gone.
                (None, Some(id)) => !self
                    .arm
                    .get(id)
                    .await?
                    .is_some_and(|it| instance::belongs(&it, &set)),
                (None, None) => true,
            };
            if is_gone {
                member.dismiss(writer).await?;
            }
        }
        Ok(())
    }

    async fn update_model(&self, set: &Resource) -> Flow {
        if !model::differs(set, self.inputs, &self.record.first_model) {
            return Ok(());
        }
        let custom_data = self.inputs.bootstrap.custom_data()?;
        let body = self
            .model(&custom_data)
            .over(self.arm, set, self.record)
            .await?;
        let arm = self.warning_if(model::replaces(set, self.inputs) && self.inputs.rolls);
        let step = arm.replace(set, &body).await?;
        self.pass
            .event("ModelUpdated", "new instances get the changed template");
        Err(self.busy(set, pace(step)))
    }

    fn decide(&self, capacity: usize, occupants: &[Occupant<'_>]) -> Moves {
        if self.inputs.is_autoscaled {
            return Moves {
                capacity: None,
                remove: Vec::new(),
            };
        }
        let seat = |it: &Occupant<'_>| Seat {
            is_current: it.seat.is_current || !self.inputs.rolls,
            ..it.seat
        };
        let limits = Limits::new(self.inputs.replicas, &self.inputs.strategy());
        rollout::next(
            limits,
            capacity,
            &occupants.iter().map(seat).collect::<Vec<_>>(),
        )
    }

    /// Raises the capacity and renews the bootstrap data, whichever is due. Neither touches an
    /// instance that exists.
    async fn grow(&self, set: &Resource, capacity: Option<usize>, is_rolling: bool) -> Flow {
        let bootstrap = &self.inputs.bootstrap;
        // The Go provider lets the token expire between uses, which is no reason to act on a takeover.
        let is_news = bootstrap
            .version()
            .is_some_and(|it| it != self.record.first_bootstrap);
        if capacity.is_none() && !is_news {
            return Ok(());
        }
        let (custom_data, mut patch) = (bootstrap.custom_data()?, json!({}));
        let hash = model::hash(&custom_data);
        if set.tag(CUSTOM_DATA_TAG) != Some(&hash) {
            patch["tags"] = json!(set.tags());
            patch["tags"][CUSTOM_DATA_TAG] = hash.into();
            patch["properties"] =
                json!({"virtualMachineProfile": {"osProfile": {"customData": custom_data}}});
        } else if capacity.is_none() {
            return Ok(());
        }
        if let Some(capacity) = capacity {
            patch["sku"] =
                json!({"name": set.json["sku"]["name"], "tier": "Standard", "capacity": capacity});
        }
        let step = self
            .warning_if(is_rolling && capacity.is_some())
            .patch(set, &patch)
            .await?;
        Err(self.busy(set, pace(step)))
    }

    fn warning_if(&self, replaces_machines: bool) -> Arm {
        match replaces_machines {
            true => self.arm.replacing_machines(),
            false => self.arm.clone(),
        }
    }
}
