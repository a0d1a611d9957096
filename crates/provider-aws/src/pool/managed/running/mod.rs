//! One run for a managed pool that is not being deleted.

mod scaling_groups;

use capstan_aws::node_groups::{NewNodeGroup, NodeGroup, NodeUpgrade};
use capstan_aws::scaling::Effect;
use capstan_aws::{Aws, Tags};
use capstan_aws_api::pool::AwsManagedMachinePool;
use capstan_reconcile::{Fault, Pass, Progress, Saved};
use jiff::Timestamp;

use super::{Inputs, KIND, NodeGroups, Record, WHAT, request};
use crate::eks::roles;
use crate::eks::tags::of_part;
use crate::pool::eks_part::{self, Place};
use crate::pool::report;
use crate::pool::tags;
use crate::pool::template::{self, Blueprint, Found};
use crate::steps::Steps;
use crate::{marks, meta, names};

const ROLE_READY: &str = "IAMNodegroupRolesReady";
const POLICIES: [&str; 3] = [
    "AmazonEKSWorkerNodePolicy",
    "AmazonEKS_CNI_Policy",
    "AmazonEC2ContainerRegistryReadOnly",
];
/// An upgrade is started once in each such period. EKS can take an hour to give one up.
const RETRY_SECONDS: i64 = 3 * 60 * 60;

pub struct Run<'a> {
    controller: &'a NodeGroups,
    pass: &'a Pass,
    aws: &'a Aws,
    saved: &'a Saved<Record>,
    place: &'a Place,
    given: &'a AwsManagedMachinePool,
    inputs: &'a Inputs,
    template_name: Option<String>,
    additional: Tags,
    applied: Tags,
}

impl<'a> Run<'a> {
    pub fn new(
        controller: &'a NodeGroups,
        pass: &'a Pass,
        aws: &'a Aws,
        saved: &'a Saved<Record>,
        given: &'a AwsManagedMachinePool,
        inputs: &'a Inputs,
    ) -> Self {
        Self {
            controller,
            pass,
            aws,
            saved,
            place: &saved.record.place,
            given,
            inputs,
            template_name: saved.record.template_name(meta::name(&given.metadata)),
            additional: tags::additional(&inputs.parent.site.tags, &given.spec.additional_tags),
            applied: meta::applied_tags(&given.metadata),
        }
    }

    pub async fn converge(&self, object: &mut AwsManagedMachinePool) -> Result<Progress, Fault> {
        let (place, proof) = (self.place, &self.saved.proof);
        marks::same_account(self.aws, &place.arn)?;
        let Some(found) = self.aws.node_group(&place.cluster, &place.name).await? else {
            return self.create(object).await;
        };
        place.ownership(proof, WHAT, &found.tags).require()?;
        self.inputs.parent.seen.get_or_init(|| found.arn.clone());
        object.status.failure_message.clear();
        let message = self.describe(&found.status, &found.issues);
        match found.status.as_str() {
            "CREATING" => Ok(self.pending("Creating", message)),
            "DELETING" => Ok(self.pending("Deleting", message)),
            "UPDATING" => {
                self.observe(object, &found).await?;
                Ok(self.pending("Updating", message))
            }
            "ACTIVE" | "DEGRADED" => self.maintain(object, &found).await,
            _ => {
                object.status.failure_message.clone_from(&message);
                Err(Fault::rejected(
                    "Failed",
                    message + "; delete this pool and make it anew",
                ))
            }
        }
    }

    async fn create(&self, object: &mut AwsManagedMachinePool) -> Result<Progress, Fault> {
        let basics = request::new_group(&self.given.spec, self.inputs)?;
        let role_arn = self.role().await?;
        let template = self.template(object, None).await?;
        let new = NewNodeGroup {
            role_arn,
            template: template.map(|it| (it.template.id, it.latest.number)),
            tags: marks::marked(self.tags(), &self.saved.proof),
            ..basics
        };
        self.aws
            .create_node_group(&self.place.cluster, &self.place.name, &new)
            .await?;
        self.pass.event(
            "SuccessfulCreate",
            format!("created {WHAT} {}", self.place.name),
        );
        Ok(self.pending("Creating", self.describe("CREATING", &[])))
    }

    async fn maintain(
        &self,
        object: &mut AwsManagedMachinePool,
        found: &NodeGroup,
    ) -> Result<Progress, Fault> {
        let (mut steps, done) = (Steps::default(), |()| Progress::Done);
        let groups = self.observe(object, found).await?;
        if found.status == "DEGRADED" {
            let (message, pace) = (
                self.describe(&found.status, &found.issues),
                self.controller.pace,
            );
            steps.note(Ok(Progress::pending("Degraded", message, pace.idle(true))))?;
        }
        steps.note(self.role().await.map(|_| Progress::Done))?;
        steps.note(self.hooks(object, &groups).await.map(done))?;
        // Ahead of an upgrade, which takes long and should heed a new updateConfig.
        steps.note(self.configure(found).await)?;
        match self.template(object, Some(found)).await {
            Ok(template) => {
                steps.note(
                    self.retag(object, found, &groups, template.as_ref())
                        .await
                        .map(done),
                )?;
                steps.note(self.upgrade(found, template).await)?;
            }
            Err(fault) => steps.note(Err(fault))?,
        }
        steps.outcome()
    }

    async fn role(&self) -> Result<String, Fault> {
        let (spec, gates) = (&self.given.spec, self.controller);
        let ensuring = async {
            if gates.makes_roles
                && !gates.adds_policies
                && !spec.role_additional_policies.is_empty()
            {
                let message = "spec.roleAdditionalPolicies needs the feature gate EKSAllowAddRoles";
                return Err(Fault::rejected("FeatureGateOff", message));
            }
            let policies = POLICIES
                .iter()
                .map(|name| roles::managed_policy(self.aws, name));
            let role = roles::Role {
                name: &spec.role_name,
                path: &spec.role_path,
                boundary: &spec.role_permissions_boundary,
                service: "ec2.amazonaws.com",
                policies: policies
                    .chain(spec.role_additional_policies.clone())
                    .collect(),
                tags: &self.additional,
                cluster: &self.place.owner,
            };
            roles::ensure(self.aws, &self.saved.proof, &role, gates.makes_roles).await
        };
        report(self.pass, ROLE_READY, ensuring.await)
    }

    fn blueprint(&self) -> Option<Blueprint<'_>> {
        Some(Blueprint {
            aws: self.aws,
            proof: &self.saved.proof,
            site: &self.inputs.parent.site,
            name: self.template_name.as_ref()?,
            spec: self.given.spec.aws_launch_template.as_ref()?,
            ignition: None,
            kubernetes_version: self.inputs.version.as_deref(),
            bootstrap: self.inputs.bootstrap.as_ref()?,
            additional: &self.additional,
            applied: &self.applied,
            is_inherited: !self.saved.record.inherited.is_empty(),
        })
    }

    /// A node group launches from one numbered version, so each new one replaces its nodes.
    async fn template(
        &self,
        object: &mut AwsManagedMachinePool,
        group: Option<&NodeGroup>,
    ) -> Result<Option<Found>, Fault> {
        let Some(blueprint) = self.blueprint() else {
            return Ok(None);
        };
        let converging = async {
            let Some(mut found) = Found::read(self.aws, blueprint.name).await? else {
                return blueprint.create().await;
            };
            found
                .ownership(blueprint.proof, KIND, &self.place.cluster)
                .require()?;
            if let Some(revision) = blueprint.revision(&found).await? {
                let in_use = group.and_then(|it| Some(it.template.as_ref()?.1));
                let effect = group.map_or(Effect::KeepsMachines, |_| Effect::ReplacesMachines);
                blueprint
                    .revise(&mut found, revision, effect, in_use)
                    .await?;
            }
            Ok(found)
        };
        let found = report(self.pass, template::READY, converging.await)?;
        if let Some(launch) = &mut object.spec.aws_launch_template {
            blueprint.report_overruled(self.pass, &found, &mut object.metadata, launch);
        }
        object
            .status
            .launch_template_id
            .clone_from(&found.template.id);
        object.status.launch_template_version = found.latest.number.to_string();
        Ok(Some(found))
    }

    async fn configure(&self, found: &NodeGroup) -> Result<Progress, Fault> {
        let Place { cluster, name, .. } = self.place;
        let wanted = request::config(&self.given.spec, self.inputs.replicas, Some(&found.config))?;
        if wanted == found.config {
            return Ok(Progress::Done);
        }
        let configuring = self
            .aws
            .configure_node_group(cluster, name, &found.config, &wanted);
        eks_part::unless_busy(configuring.await)?;
        Ok(self.pending("Updating", self.describe("UPDATING", &[])))
    }

    async fn upgrade(&self, found: &NodeGroup, template: Option<Found>) -> Result<Progress, Fault> {
        let upgrade = match template.map(|it| (it.template.id, it.latest.number)) {
            // A read that lags may show an earlier version as the latest.
            Some((id, version)) => {
                let is_behind = found
                    .template
                    .as_ref()
                    .is_none_or(|it| it.0 != id || it.1 < version);
                is_behind.then_some(NodeUpgrade::Template { id, version })
            }
            None => {
                let (version, release) =
                    (self.inputs.version.as_deref(), &self.given.spec.ami_version);
                request::image_upgrade(found, version, release, &self.inputs.parent.version)?
            }
        };
        let Some(upgrade) = upgrade else {
            return Ok(Progress::Done);
        };
        let Place { cluster, name, .. } = self.place;
        // Not from the generation, which changes with spec.providerIDList as nodes are replaced.
        let period = Timestamp::now().as_second() / RETRY_SECONDS;
        let token = names::client_token(&format!("{} {period} {upgrade:?}", found.arn));
        let upgrading = self.aws.upgrade_node_group(cluster, name, &upgrade, &token);
        if let Some(errors) = eks_part::unless_busy(upgrading.await)? {
            let message = format!(
                "EKS gave up updating {WHAT} {name}: {}; it is tried again within three hours",
                errors.join("; ")
            );
            return Err(Fault::rejected("UpdateFailed", message));
        }
        Ok(self.pending("Updating", self.describe("UPDATING", &[])))
    }

    fn tags(&self) -> Tags {
        of_part(&self.place.owner, &self.additional)
    }

    fn describe(&self, status: &str, issues: &[String]) -> String {
        eks_part::describe(&format!("{WHAT} {}", self.place.name), status, issues)
    }

    fn pending(&self, reason: &'static str, message: String) -> Progress {
        Progress::pending(reason, message, self.controller.pace.busy())
    }
}
