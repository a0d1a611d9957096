//! The order of the steps. Once there is a cluster, a step that is refused holds up no other.

use capstan_aws::eks::Cluster;
use capstan_aws_api::FailureDomain;
use capstan_aws_api::cluster::roles;
use capstan_aws_api::eks::{AwsManagedControlPlane, CONTROL_PLANE_READY};
use capstan_reconcile::{Fault, Pass, Progress};

use super::applied::Applied;
use super::run::report;
use super::{Inputs, Run};
use crate::eks::kubeconfig;
use crate::eks::workload::{aws_auth, cni, trust_policy};
use crate::machine::{bastion, events};
use crate::steps::Steps;
use crate::{marks, vpc};

const ROLES_READY: &str = "IAMControlPlaneRolesReady";
const ADDONS_CONFIGURED: &str = "EKSAddonsConfigured";
const IDENTITY_PROVIDER_CONFIGURED: &str = "EKSIdentityProviderConfigured";
const AUTHENTICATOR_CONFIGURED: &str = "IAMAuthenticatorConfigured";

impl Run<'_> {
    pub async fn converge(
        &self,
        pass: &Pass,
        object: &mut AwsManagedControlPlane,
        inputs: &Inputs,
    ) -> Result<Progress, Fault> {
        // A copied manifest brings another object's annotation along.
        let mut applied = match self.saved.is_first {
            true => Applied::default(),
            false => Applied::read(&object.metadata),
        };
        marks::same_account(&self.aws, &applied.account)?;
        applied.account = self.aws.iam_arn("root");
        let outcome = self.advance(pass, object, inputs, &mut applied).await;
        applied.write(&mut object.metadata);
        outcome
    }

    async fn advance(
        &self,
        pass: &Pass,
        object: &mut AwsManagedControlPlane,
        inputs: &Inputs,
        applied: &mut Applied,
    ) -> Result<Progress, Fault> {
        self.note_partition(&mut object.spec.partition)?;
        let found = self.aws.eks_cluster(self.name).await?;
        if let Some(Err(clash)) = found.as_ref().map(|it| self.owns(it).require()) {
            return report(pass, CONTROL_PLANE_READY, Err(clash));
        }
        let mut steps = Steps::default();
        let network = self.network(pass, object).await;
        let has_network = network == Ok(Progress::Done);
        steps.note(network)?;
        if has_network {
            steps.note(self.bastion(pass, object).await)?;
        }
        let role = self.role(&mut object.spec).await;
        steps.note(report(
            pass,
            ROLES_READY,
            role.clone().map(|_| Progress::Done),
        ))?;
        let Some(found) = found else {
            object.status.ready = false;
            if let (true, Ok(role)) = (has_network, role) {
                applied.tags = object.spec.additional_tags.keys().cloned().collect();
                let begun = self.create(pass, object, inputs, role).await;
                steps.note(report(pass, CONTROL_PLANE_READY, begun))?;
            }
            return steps.outcome();
        };
        // Nodes are launched as soon as it is ready, and need the group.
        if !found.security_group.is_empty() && found.status != "DELETING" {
            let noted = self.note_security_group(&mut object.status, &found).await;
            if noted.is_err() && !object.status.ready && found.status == "ACTIVE" {
                return noted;
            }
            steps.note(noted)?;
        }
        steps.note(report(
            pass,
            CONTROL_PLANE_READY,
            self.observe(pass, object, &found),
        ))?;
        if object.status.ready {
            object.status.initialized |= inputs.kubeconfig().is_ok();
            steps.note(inputs.kubeconfig())?;
            self.configure(pass, object, &found, applied, &mut steps)
                .await?;
            pass.release_worker();
            self.furnish(pass, object, &found, inputs, applied, &mut steps)
                .await?;
        }
        steps.outcome()
    }

    fn note_partition(&self, partition: &mut String) -> Result<(), Fault> {
        let own = self.aws.partition();
        if partition.is_empty() {
            own.clone_into(partition);
        }
        let message = format!("spec.partition is {partition}, but the identity is in {own}");
        (partition == own)
            .then_some(())
            .ok_or(Fault::rejected("WrongPartition", message))
    }

    async fn network(
        &self,
        pass: &Pass,
        object: &mut AwsManagedControlPlane,
    ) -> Result<Progress, Fault> {
        let (spec, status) = (&mut object.spec, &mut object.status);
        let wanted = vpc::Wanted {
            tags: &spec.additional_tags,
            bastion: &spec.bastion,
            purpose: vpc::Purpose::Eks {
                pod_range: &spec.secondary_cidr_block,
            },
        };
        let (site, network) = (self.site(), &mut spec.network);
        let progress = site.converge(pass, &wanted, network, &mut status.network_status);
        let progress = progress.await?;
        if progress == Progress::Done {
            let domain = FailureDomain {
                control_plane: true,
                ..FailureDomain::default()
            };
            let zones = network
                .private_subnets()
                .map(|it| it.availability_zone.clone());
            status.failure_domains = zones.map(|zone| (zone, domain.clone())).collect();
        }
        Ok(progress)
    }

    async fn bastion(
        &self,
        pass: &Pass,
        object: &mut AwsManagedControlPlane,
    ) -> Result<Progress, Fault> {
        let (spec, status) = (&object.spec, &mut object.status);
        let wanted = bastion::Wanted {
            spec: &spec.bastion,
            network: &spec.network,
            group: status
                .network_status
                .group_id(roles::BASTION)
                .unwrap_or_default(),
            ssh_key: spec.ssh_key_name.as_deref(),
            tags: &spec.additional_tags,
            poll: self.controller.poll,
        };
        bastion::converge(pass, &self.owner(), &wanted, &mut status.bastion).await
    }

    /// What is set through AWS.
    async fn configure(
        &self,
        pass: &Pass,
        object: &mut AwsManagedControlPlane,
        found: &Cluster,
        applied: &mut Applied,
        steps: &mut Steps,
    ) -> Result<(), Fault> {
        steps.note(self.retag(object, found, applied).await)?;
        steps.note(self.access_entries(&object.spec, found).await)?;
        steps.note(self.oidc_provider(object, found).await)?;
        if self.controller.follows_instances {
            match events::converge(&self.owner()).await {
                // Machines are polled all the same, so the cluster is ready without it.
                Err(Fault::Rejected(why) | Fault::Transient(why)) => {
                    pass.writer().warn(&object.metadata, &why).await;
                }
                outcome => outcome?,
            }
        }
        let (updated, is_busy) = self.update(pass, object, found).await;
        steps.note(updated)?;
        if !is_busy {
            let addons = self.addons(object, applied).await;
            steps.note(report(pass, ADDONS_CONFIGURED, addons))?;
            let provider = self.identity_provider(object, applied).await;
            steps.note(report(pass, IDENTITY_PROVIDER_CONFIGURED, provider))?;
        }
        Ok(())
    }

    /// What is set inside the cluster. It is not called on unless there is something to set.
    async fn furnish(
        &self,
        pass: &Pass,
        object: &AwsManagedControlPlane,
        found: &Cluster,
        inputs: &Inputs,
        applied: &mut Applied,
        steps: &mut Steps,
    ) -> Result<(), Fault> {
        let token = self.aws.eks_token(self.name).await?;
        let file = kubeconfig::with_token(found, &token.text)?;
        let namespace = &self.saved.proof.mark().namespace;
        let workloads = &self.controller.workloads;
        let workload = workloads.connect(namespace, self.cluster, file.as_bytes())?;
        // EKS does not read aws-auth in this mode.
        let profiles =
            Some(&inputs.instance_profiles).filter(|_| found.authentication_mode != "API");
        let config = object.spec.iam_authenticator_config.as_ref();
        let mapped = aws_auth::converge(
            &workload,
            &self.aws,
            config,
            profiles,
            &mut applied.mappings,
        );
        steps.note(report(pass, AUTHENTICATOR_CONFIGURED, mapped.await))?;
        let done = |()| Progress::Done;
        steps.note(
            cni::converge(&workload, object, self.cluster)
                .await
                .map(done),
        )?;
        steps.note(trust_policy::converge(&workload, object).await.map(done))
    }
}
