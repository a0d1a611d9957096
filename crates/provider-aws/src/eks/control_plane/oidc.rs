//! The provider by which IAM trusts the cluster's service accounts.

use capstan_aws::OidcProvider;
use capstan_aws::eks::Cluster;
use capstan_aws_api::eks::{AwsManagedControlPlane, OidcProviderStatus};
use capstan_reconcile::{Fault, Progress};

use super::{Run, ownership};
use crate::eks::tags;
use crate::eks::workload::trust_policy;

impl Run<'_> {
    /// One that exists is used as it is. Ours stays until the cluster goes, as roles may trust it.
    pub async fn oidc_provider(
        &self,
        object: &mut AwsManagedControlPlane,
        cluster: &Cluster,
    ) -> Result<Progress, Fault> {
        if !object.spec.associate_oidc_provider {
            return Ok(Progress::Done);
        }
        if !self.controller.manages_iam {
            let message = "spec.associateOIDCProvider needs the gate EKSEnableIAM; turn it on";
            return Err(Fault::rejected("GateOff", message));
        }
        let Some(arn) = self.oidc_arn(cluster) else {
            let message = format!("EKS cluster {} has no OIDC issuer yet", self.name);
            return Ok(self.pending("WaitingForIssuer", message));
        };
        if self.aws.oidc_provider(&arn).await?.is_none() {
            let provider = OidcProvider {
                url: cluster.issuer.clone(),
                client_ids: vec!["sts.amazonaws.com".into()],
                thumbprints: Vec::new(),
                tags: self.marked(tags::of_cluster(self.name, &object.spec.additional_tags)),
            };
            self.aws.create_oidc_provider(&provider).await?;
        }
        let status = &mut object.status.oidc_provider;
        if status.arn != arn || status.trust_policy.is_empty() {
            let trust_policy = trust_policy::document(&arn).to_string();
            *status = OidcProviderStatus { arn, trust_policy };
        }
        Ok(Progress::Done)
    }

    /// `cluster` is ours, if it is given.
    pub async fn remove_oidc_provider(&self, cluster: Option<&Cluster>) -> Result<(), Fault> {
        let Some(recorded) = &self.saved.record.oidc_provider else {
            return Ok(());
        };
        let mut arns = Vec::from_iter(cluster.and_then(|it| self.oidc_arn(it)));
        if !recorded.is_empty() && !arns.contains(recorded) {
            arns.push(recorded.clone());
        }
        let (proof, region) = (&self.saved.proof, self.aws.region());
        for arn in arns {
            let found = match self.aws.oidc_provider(&arn).await {
                // None is made without this read, so its refusal is why none was ever seen.
                Err(Fault::Rejected(why))
                    if recorded.is_empty() && why.reason == "MissingPermission" =>
                {
                    tracing::warn!("No OIDC provider is looked for: {why}");
                    None
                }
                found => found?,
            };
            let Some(found) = found else {
                continue;
            };
            // Only its issuer ties it to this very cluster; a recorded ARN may be anybody's.
            let issuing = cluster.filter(|it| self.oidc_arn(it).as_ref() == Some(&arn));
            let like = issuing.cloned().unwrap_or_else(|| Cluster {
                name: self.name.into(),
                ..Cluster::default()
            });
            let resource = format!("OIDC provider {arn}");
            let owner =
                ownership::owns_tagged_as(proof, &like, self.name, region, &resource, &found.tags);
            if owner.may_destroy()? {
                self.aws.delete_oidc_provider(&arn).await?;
            }
        }
        Ok(())
    }

    fn oidc_arn(&self, cluster: &Cluster) -> Option<String> {
        let host = cluster.issuer.strip_prefix("https://")?;
        Some(self.aws.iam_arn(&format!("oidc-provider/{host}")))
    }
}
