//! Access entries. Those that EKS or a person made are never changed.

use std::collections::BTreeSet;

use capstan_aws::Tags;
use capstan_aws::eks::{AccessEntry, AccessPolicy, Cluster};
use capstan_aws_api::eks::{self as api, ControlPlaneSpec};
use capstan_reconcile::{Fault, Progress};

use super::Run;
use crate::eks::tags;
use crate::steps::Steps;

const STANDARD: &str = "STANDARD";

impl Run<'_> {
    pub async fn access_entries(
        &self,
        spec: &ControlPlaneSpec,
        cluster: &Cluster,
    ) -> Result<Progress, Fault> {
        // Until the mode has been raised, which is an update of the cluster.
        if spec.access_config.is_none() || !cluster.authentication_mode.starts_with("API") {
            return Ok(Progress::Done);
        }
        let tags = tags::of_part(self.cluster, &spec.additional_tags);
        let mut steps = Steps::default();
        for entry in &spec.access_entries {
            steps.note(
                self.access_entry(entry, &tags)
                    .await
                    .map(|()| Progress::Done),
            )?;
        }
        let wanted = spec.access_entries.iter().map(|it| it.principal_arn.trim());
        let wanted: BTreeSet<_> = wanted.collect();
        for principal in self.aws.access_entries(self.name).await? {
            if !wanted.contains(principal.as_str())
                && let Some(found) = self.aws.access_entry(self.name, &principal).await?
                && tags::is_own_part(&found.tags, self.cluster)
            {
                self.aws.delete_access_entry(self.name, &principal).await?;
            }
        }
        steps.outcome()
    }

    async fn access_entry(&self, entry: &api::AccessEntry, tags: &Tags) -> Result<(), Fault> {
        let (aws, principal) = (&self.aws, entry.principal_arn.trim());
        let wanted = AccessEntry {
            principal: principal.into(),
            type_: match entry.type_.as_str() {
                "" => STANDARD.into(),
                given => given.to_uppercase(),
            },
            username: entry.username.trim().into(),
            groups: trimmed(&entry.kubernetes_groups),
            tags: self.marked(tags.clone()),
        };
        match aws.access_entry(self.name, principal).await? {
            Some(found) if !tags::is_own_part(&found.tags, self.cluster) => {
                let message = format!(
                    "{principal} has an access entry that was not made for this object; delete \
                     that, or take it out of spec.accessEntries"
                );
                return Err(Fault::rejected("NameClash", message));
            }
            Some(found) if found.type_ != wanted.type_ => {
                aws.delete_access_entry(self.name, principal).await?;
                aws.create_access_entry(self.name, &wanted).await?;
            }
            Some(found) if is_met(&wanted, &found) => {}
            Some(_) => aws.update_access_entry(self.name, &wanted).await?,
            None => aws.create_access_entry(self.name, &wanted).await?,
        }
        if matches!(entry.type_.as_str(), "ec2_linux" | "ec2_windows") {
            return Ok(());
        }
        let wanted: Vec<_> = entry.access_policies.iter().map(policy).collect();
        let found = aws.access_policies(self.name, principal).await?;
        for policy in wanted.iter().filter(|it| !found.contains(it)) {
            aws.associate_access_policy(self.name, principal, policy)
                .await?;
        }
        for policy in found
            .iter()
            .filter(|it| wanted.iter().all(|kept| kept.arn != it.arn))
        {
            aws.disassociate_access_policy(self.name, principal, &policy.arn)
                .await?;
        }
        Ok(())
    }
}

/// EKS chooses a name where none is given, and the groups of every type but the standard one.
fn is_met(wanted: &AccessEntry, found: &AccessEntry) -> bool {
    let has_own_groups = wanted.type_ == STANDARD || !wanted.groups.is_empty();
    (wanted.username.is_empty() || wanted.username == found.username)
        && (!has_own_groups || wanted.groups == found.groups)
}

fn policy(policy: &api::AccessPolicy) -> AccessPolicy {
    let scope = &policy.access_scope;
    AccessPolicy {
        arn: policy.policy_arn.trim().into(),
        namespaces: (scope.type_ == "namespace").then(|| trimmed(&scope.namespaces)),
    }
}

fn trimmed(names: &[String]) -> BTreeSet<String> {
    names.iter().map(|it| it.trim().into()).collect()
}
