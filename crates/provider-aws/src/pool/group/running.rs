//! One run for a pool that is not being deleted.

use capstan_aws::scaling::{Effect, Group, GroupSettings};
use capstan_aws::{Aws, Tags};
use capstan_aws_api::pool::{AwsMachinePool, PoolInstance};
use capstan_reconcile::{Fault, Pass, Progress, Saved};

use super::refresh::Refresher;
use super::{DELETING, Inputs, KIND, Record, claim, settings};
use crate::pool::tags::{self, Retag};
use crate::pool::template::{self, Blueprint, Found};
use crate::pool::{Pace, hooks, members, report, subnets};
use crate::steps::Steps;
use crate::{marks, meta};

/// The Go provider's sign that it has seen the pool through.
const RECONCILED: &str = "cluster-api-provider-aws";
/// Says that processes were suspended for the spec, and so are to be resumed for it.
const SUSPENDS: &str = "capstan.dev/suspends-processes";

pub struct Run<'a> {
    pass: &'a Pass,
    aws: &'a Aws,
    saved: &'a Saved<Record>,
    given: &'a AwsMachinePool,
    inputs: &'a Inputs,
    pace: Pace,
    name: &'a str,
    additional: Tags,
    applied: Tags,
}

impl<'a> Run<'a> {
    pub fn new(
        pass: &'a Pass,
        aws: &'a Aws,
        saved: &'a Saved<Record>,
        given: &'a AwsMachinePool,
        inputs: &'a Inputs,
        pace: Pace,
    ) -> Self {
        Self {
            pass,
            aws,
            saved,
            given,
            inputs,
            pace,
            name: meta::name(&given.metadata),
            additional: tags::additional(&inputs.site.tags, &given.spec.additional_tags),
            applied: meta::applied_tags(&given.metadata),
        }
    }

    pub async fn converge(&self, object: &mut AwsMachinePool) -> Result<Progress, Fault> {
        let Saved { record, proof, .. } = self.saved;
        marks::same_account(self.aws, &record.arn)?;
        if self.saved.is_first {
            // They came with a copied manifest.
            object.spec.provider_id.clear();
            object.spec.provider_id_list.clear();
        }
        // Core must know before the pool is ready, or it manages the Nodes itself.
        let member_kind = self.inputs.roster.as_ref().map_or("", |_| "AWSMachine");
        object.status.infrastructure_machine_kind = member_kind.into();

        let found = Found::read(self.aws, self.name).await?;
        if let Some(found) = &found {
            found.ownership(proof, KIND, &record.cluster).require()?;
        }
        let group = self.aws.group(self.name).await?;
        if let Some(group) = &group {
            record.ownership(proof, group).require()?;
        }
        object.status.asg_status = group.iter().map(|it| it.status.as_str()).collect();
        if !object.status.asg_status.is_empty() {
            let message = format!(
                "{} is being deleted, and will then be made anew",
                claim(self.name)
            );
            return Ok(Progress::pending(DELETING, message, self.pace.busy()));
        }
        let mut found = match found {
            Some(found) => found,
            None => {
                let made = report(self.pass, template::READY, self.blueprint().create().await)?;
                if group.is_none() {
                    self.note_template(object, &made);
                    return self.create(&made).await;
                }
                made
            }
        };
        let outcome = match &group {
            Some(group) => self.maintain(object, &mut found, group).await,
            None => match self.revise(&mut found, None).await {
                Ok(()) => self.create(&found).await,
                Err(fault) => Err(fault),
            },
        };
        self.note_template(object, &found);
        outcome
    }

    fn blueprint(&self) -> Blueprint<'_> {
        Blueprint {
            aws: self.aws,
            proof: &self.saved.proof,
            site: &self.inputs.site,
            name: self.name,
            spec: &self.given.spec.aws_launch_template,
            ignition: self.given.spec.ignition.as_ref(),
            kubernetes_version: self.inputs.version.as_deref(),
            bootstrap: &self.inputs.bootstrap,
            additional: &self.additional,
            applied: &self.applied,
            is_inherited: !self.saved.record.inherited.is_empty(),
        }
    }

    fn tags(&self) -> Tags {
        tags::of_nodes(&self.saved.record.cluster, self.name, &self.additional)
    }

    async fn create(&self, found: &Found) -> Result<Progress, Fault> {
        let settings = self.settings(found, None).await?;
        let hooks = hooks::wanted(&self.given.spec.lifecycle_hooks)?;
        let tags = marks::marked(self.tags(), &self.saved.proof);
        self.aws
            .create_group(self.name, &settings, &hooks, &tags)
            .await?;
        self.pass
            .event("SuccessfulCreate", format!("created {}", claim(self.name)));
        Ok(self.launching())
    }

    /// A template that cannot be revised holds up only what depends on it.
    async fn maintain(
        &self,
        object: &mut AwsMachinePool,
        found: &mut Found,
        group: &Group,
    ) -> Result<Progress, Fault> {
        let (spec, done) = (&self.given.spec, |()| Progress::Done);
        let mut steps = Steps::default();
        steps.note(self.observe(object, group).await)?;

        let mut refresher =
            Refresher::read(self.aws, group, spec.refresh_preferences.as_ref()).await?;
        let revised = self.revise(found, Some(&mut refresher)).await;
        let is_current = revised.is_ok();
        steps.note(revised.map(done))?;
        // Hooks and suspensions first, so that they apply to what the later steps set off.
        let hooks = hooks::converge(self.aws, self.name, &spec.lifecycle_hooks, |_| true).await;
        steps.note(report(self.pass, hooks::READY, hooks).map(done))?;
        steps.note(self.suspend(object, group).await.map(done))?;
        steps.note(self.update(found, group).await)?;
        if is_current {
            steps.note(
                refresher
                    .converge(self.pass, found.latest.number, self.pace)
                    .await,
            )?;
            steps.note(self.retag(object, found, group).await.map(done))?;
        }
        steps.outcome()
    }

    async fn revise(
        &self,
        found: &mut Found,
        refresher: Option<&mut Refresher<'_>>,
    ) -> Result<(), Fault> {
        let blueprint = self.blueprint();
        if let Some(check) = blueprint.url_check(&found.latest) {
            self.pass.recheck_after(check);
        }
        let revising = async {
            let Some(revision) = blueprint.revision(found).await? else {
                return Ok(());
            };
            let mut effect = Effect::KeepsMachines;
            if let Some(refresher) =
                refresher.filter(|it| it.is_enabled() && revision.outdates_instances)
            {
                refresher
                    .announce(found.latest.number.saturating_add(1))
                    .await?;
                effect = Effect::ReplacesMachines;
            }
            blueprint.revise(found, revision, effect, None).await
        };
        report(self.pass, template::READY, revising.await)
    }

    async fn settings(
        &self,
        found: &Found,
        current: Option<&GroupSettings>,
    ) -> Result<GroupSettings, Fault> {
        let (spec, inputs) = (&self.given.spec, self.inputs);
        let mut ids = subnets::named(self.aws, &spec.subnets).await?;
        if ids.is_empty() {
            let (zones, kind) = (
                &spec.availability_zones,
                &spec.availability_zone_subnet_type,
            );
            ids = subnets::of_cluster(&inputs.site.subnets, zones, &inputs.failure_domains, kind)?;
        }
        settings::wanted(spec, inputs.replicas, ids, &found.template, current)
    }

    async fn update(&self, found: &Found, group: &Group) -> Result<Progress, Fault> {
        let mut wanted = self.settings(found, Some(&group.settings)).await?;
        let (replicas, size) = (self.inputs.replicas, wanted.desired.unwrap_or_default());
        if let Some(effect) = settings::update(&group.settings, &wanted) {
            // The autoscaler may have moved on since the read. AWS keeps its size within bounds.
            wanted.desired = wanted.desired.filter(|_| !replicas.is_autoscaled);
            self.aws.update_group(self.name, &wanted, effect).await?;
            self.pass.recheck_after(self.pace.busy());
        }
        replicas
            .follow(self.pass.writer(), &self.inputs.owner, size)
            .await?;
        let staying = group.members.iter().filter(|it| !it.is_leaving()).count();
        let size = usize::try_from(size).unwrap_or_default();
        if staying < size && !group.suspended.contains("Launch") {
            return Ok(self.launching());
        }
        self.pass.recheck_after(
            match group.members.len() == size || !group.suspended.is_empty() {
                true => self.pace.idle(replicas.is_autoscaled),
                false => self.pace.busy(),
            },
        );
        Ok(Progress::Done)
    }

    fn launching(&self) -> Progress {
        let message = format!(
            "{} has fewer instances than are wanted; if that lasts, its activity history says why",
            claim(self.name)
        );
        Progress::pending("WaitingForInstances", message, self.pace.busy())
    }

    /// These two calls need permissions of their own, so a pool that never asked makes neither.
    async fn suspend(&self, object: &mut AwsMachinePool, group: &Group) -> Result<(), Fault> {
        let spec = self.given.spec.suspend_processes.as_ref();
        match spec {
            Some(_) => meta::annotate(&mut object.metadata, SUSPENDS, "true"),
            None if meta::annotation(&object.metadata, SUSPENDS).is_none() => return Ok(()),
            None => {}
        }
        let turning = |off: bool| {
            let processes = settings::processes(spec).into_iter();
            let processes = processes
                .filter(|(name, is_off)| *is_off == off && group.suspended.contains(*name) != off);
            processes.map(|(name, _)| name.to_owned()).collect()
        };
        self.aws.suspend_processes(self.name, turning(true)).await?;
        self.aws.resume_processes(self.name, turning(false)).await?;
        if spec.is_none() {
            meta::remove_annotation(&mut object.metadata, SUSPENDS);
        }
        Ok(())
    }

    async fn retag(
        &self,
        object: &mut AwsMachinePool,
        found: &Found,
        group: &Group,
    ) -> Result<(), Fault> {
        self.blueprint().retag(found).await?;
        let retag = Retag::new(&group.tags, &self.tags(), &self.applied);
        self.aws.tag_group(self.name, &retag.set, false).await?;
        self.aws.untag_group(self.name, &retag.remove).await?;
        tags::note_applied(&mut object.metadata, &self.additional);
        Ok(())
    }

    async fn observe(&self, object: &mut AwsMachinePool, group: &Group) -> Result<Progress, Fault> {
        object.spec.provider_id.clone_from(&group.arn);
        let roster = self.inputs.roster.as_ref();
        let mut known = object.spec.provider_id_list.clone();
        known.extend(roster.into_iter().flat_map(|it| it.provider_ids()));
        let groups = std::slice::from_ref(&group.name);
        let ids = members::provider_ids(self.aws, groups, &group.members, &known).await?;
        let instances = ids.iter().map(|id| PoolInstance {
            instance_id: members::instance_id(id).into(),
            ..PoolInstance::default()
        });
        object.status.instances = instances.collect();
        object.status.replicas = ids.len().try_into().ok();
        object.spec.provider_id_list.clone_from(&ids);
        meta::annotate(&mut object.metadata, RECONCILED, "true");
        self.pass.provisioned();
        if let Some(roster) = roster {
            roster
                .seat(self.pass, self.aws, self.given, group, self.pace)
                .await?;
            roster.unseat(self.pass.writer(), &ids).await?;
        }
        Ok(Progress::Done)
    }

    fn note_template(&self, object: &mut AwsMachinePool, found: &Found) {
        let (metadata, spec) = (&mut object.metadata, &mut object.spec.aws_launch_template);
        self.blueprint()
            .report_overruled(self.pass, found, metadata, spec);
        let status = &mut object.status;
        status.launch_template_id.clone_from(&found.template.id);
        status.launch_template_version = found.latest.number.to_string();
    }
}
