//! The security groups of a machine's interfaces.

use std::collections::{BTreeMap, BTreeSet};

use capstan_aws::Aws;
use capstan_aws::compute::Ec2Instance;
use capstan_aws::vpc::Filter;
use capstan_aws_api::machine::{AwsMachine, AwsMachineSpec};
use capstan_reconcile::{Fault, Proof};
use serde_json::{Value, json};

use super::placement;
use super::record::Record;
use super::run::Run;
use crate::{marks, meta};

/// The additional groups, as the keys of a JSON object.
const APPLIED: &str = "sigs.k8s.io/cluster-api-provider-aws-last-applied-security-groups";

pub struct Wanted {
    core: Vec<String>,
    additional: Vec<String>,
}

impl Wanted {
    /// Sorted.
    pub fn all(&self) -> Vec<String> {
        let all: BTreeSet<_> = self.core.iter().chain(&self.additional).cloned().collect();
        all.into_iter().collect()
    }
}

impl Run<'_> {
    pub async fn wanted_groups(&self, spec: &AwsMachineSpec) -> Result<Wanted, Fault> {
        Ok(Wanted {
            core: placement::core_groups(&self.inputs.site, spec, self.inputs.is_control_plane)?,
            additional: placement::group_ids(self.aws, &spec.additional_security_groups).await?,
        })
    }

    pub async fn keep_groups(
        &self,
        object: &mut AwsMachine,
        instance: &Ec2Instance,
    ) -> Result<(), Fault> {
        let outcome = self.set_groups(object, instance).await;
        // After a move the cluster's groups are unknown for a while, which says nothing of these.
        if !matches!(outcome, Err(Fault::Waiting(_))) {
            self.pass.condition(super::condition(
                "SecurityGroupsReady",
                "SecurityGroupsSyncFailed",
                &outcome,
            ));
        }
        outcome
    }

    /// Interfaces that a CNI plugin attaches are its own to manage.
    async fn set_groups(
        &self,
        object: &mut AwsMachine,
        instance: &Ec2Instance,
    ) -> Result<(), Fault> {
        let wanted = self.wanted_groups(&object.spec).await?;
        let applied = meta::annotation(&object.metadata, APPLIED).unwrap_or("{}");
        let applied: BTreeMap<String, Value> = serde_json::from_str(applied).unwrap_or_default();
        for interface in &instance.interfaces {
            let is_lent = object.spec.network_interfaces.contains(&interface.id);
            let mut groups = wanted.all();
            if is_lent {
                groups.extend(
                    interface
                        .groups
                        .iter()
                        .filter(|it| !applied.contains_key(*it))
                        .cloned(),
                );
                groups.sort();
                groups.dedup();
            }
            if (is_lent || interface.device == 0)
                && !groups.is_empty()
                && groups != interface.groups
            {
                if is_lent {
                    // Lets the deletion find it ours to restore, should the instance end first.
                    self.aws
                        .create_tags(&interface.id, &marks::tags(self.proof.mark()))
                        .await?;
                }
                self.aws
                    .set_interface_groups(&interface.id, &groups)
                    .await?;
            }
        }
        if !applied.keys().eq(&wanted.additional) {
            let ids: Value = wanted
                .additional
                .iter()
                .map(|id| (id.clone(), json!({})))
                .collect();
            meta::annotate(&mut object.metadata, APPLIED, ids.to_string());
        }
        Ok(())
    }
}

/// Takes the cluster's groups and our mark off the user's interfaces.
pub async fn return_interfaces(
    aws: &Aws,
    proof: &Proof,
    record: &Record,
    instances: &[Ec2Instance],
) -> Result<(), Fault> {
    for id in &record.interfaces {
        for interface in aws
            .vpc_interfaces(&[Filter::exact("network-interface-id", id)])
            .await?
        {
            let is_marked = marks::judge(proof, id, &interface.tags, &[]).may_destroy()?;
            if !is_marked && !instances.iter().any(|it| it.id == interface.instance) {
                continue;
            }
            let mut groups = interface.groups.clone();
            groups.retain(|it| !record.groups.contains(it));
            if groups.is_empty() {
                groups = default_group(aws, &interface.subnet).await?;
            }
            if groups != interface.groups && !groups.is_empty() {
                aws.set_interface_groups(id, &groups).await?;
            }
            if is_marked {
                let keys: Vec<_> = marks::tags(proof.mark()).into_keys().collect();
                aws.delete_tags(id, &keys).await?;
            }
        }
    }
    Ok(())
}

/// An interface must have some group.
async fn default_group(aws: &Aws, subnet: &str) -> Result<Vec<String>, Fault> {
    let Some(subnet) = aws
        .subnets_matching(&[Filter::exact("subnet-id", subnet)])
        .await?
        .pop()
    else {
        return Ok(Vec::new());
    };
    aws.groups_matching(&[
        Filter::vpc(&subnet.vpc),
        Filter::exact("group-name", "default"),
    ])
    .await
}
