//! The steps that reach the Auto Scaling groups behind a node group.

use std::collections::BTreeSet;

use capstan_aws::node_groups::NodeGroup;
use capstan_aws::scaling::Group;
use capstan_aws_api::pool::AwsManagedMachinePool;
use capstan_reconcile::Fault;

use super::Run;
use crate::meta;
use crate::pool::tags::{self, Retag};
use crate::pool::template::Found;
use crate::pool::{eks_part, hooks, members, report};

/// The names of the hooks that we put. EKS and others put hooks on the same group.
const OWN_HOOKS: &str = "capstan.dev/lifecycle-hooks";

impl Run<'_> {
    pub(super) async fn hooks(
        &self,
        object: &mut AwsManagedMachinePool,
        groups: &[Group],
    ) -> Result<(), Fault> {
        let wanted = &self.given.spec.lifecycle_hooks;
        let put = meta::annotation(&self.given.metadata, OWN_HOOKS);
        if wanted.is_empty() && put.is_none() || groups.is_empty() {
            return Ok(());
        }
        let mut own: BTreeSet<_> = put.iter().flat_map(|names| names.split(',')).collect();
        let note = |object: &mut AwsManagedMachinePool, names: Vec<&str>| match names.is_empty() {
            true => meta::remove_annotation(&mut object.metadata, OWN_HOOKS),
            false => meta::annotate(&mut object.metadata, OWN_HOOKS, names.join(",")),
        };
        own.extend(wanted.iter().map(|it| it.name.as_str()));
        note(object, own.iter().copied().collect());
        for group in groups {
            let hooks = hooks::converge(self.aws, &group.name, wanted, |name| own.contains(name));
            report(self.pass, hooks::READY, hooks.await)?;
        }
        note(object, wanted.iter().map(|it| it.name.as_str()).collect());
        Ok(())
    }

    pub(super) async fn retag(
        &self,
        object: &mut AwsManagedMachinePool,
        found: &NodeGroup,
        groups: &[Group],
        template: Option<&Found>,
    ) -> Result<(), Fault> {
        eks_part::retag(
            self.aws,
            &found.arn,
            Retag::new(&found.tags, &self.tags(), &self.applied),
        )
        .await?;
        // EKS passes a node group's tags on to nothing.
        for group in groups {
            let retag = Retag::new(&group.tags, &self.additional, &self.applied);
            self.aws.tag_group(&group.name, &retag.set, true).await?;
            self.aws.untag_group(&group.name, &retag.remove).await?;
        }
        if let Some((blueprint, template)) = self.blueprint().zip(template) {
            blueprint.retag(template).await?;
        }
        tags::note_applied(&mut object.metadata, &self.additional);
        Ok(())
    }

    /// Reports the nodes, and returns the Auto Scaling groups that hold them.
    pub(super) async fn observe(
        &self,
        object: &mut AwsManagedMachinePool,
        found: &NodeGroup,
    ) -> Result<Vec<Group>, Fault> {
        let mut groups = Vec::new();
        for name in &found.scaling_groups {
            groups.extend(self.aws.group(name).await?);
        }
        let members: Vec<_> = groups.iter().flat_map(|it| it.members.clone()).collect();
        let known = &object.spec.provider_id_list;
        let ids = members::provider_ids(self.aws, &found.scaling_groups, &members, known).await?;
        let (replicas, size) = (self.inputs.replicas, found.config.sizes.desired);
        object.status.replicas = ids.len().try_into().ok();
        object.spec.provider_id_list = ids;
        self.pass.provisioned();
        self.pass
            .recheck_after(match object.status.replicas == Some(size) {
                true => self.controller.pace.idle(replicas.is_autoscaled),
                false => self.controller.pace.busy(),
            });
        replicas
            .follow(self.pass.writer(), &self.inputs.owner, size)
            .await?;
        Ok(groups)
    }
}
