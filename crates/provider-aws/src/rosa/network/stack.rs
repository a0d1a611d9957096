//! The life of a ROSANetwork's stack.

use std::collections::BTreeMap;
use std::time::Duration;

use capstan_aws::{Aws, Stack, StackResource, Tags};
use capstan_aws_api::{self as api, RosaNetwork, RosaNetworkSpec, ZoneSubnets};
use capstan_reconcile::{Fault, Ownership, Pass, Progress, Saved};

use super::Record;
use super::template::{self, NAME, PRIVATE_SUBNET, RANGE, VPC};
use crate::{marks, meta};

/// The generation whose tags were last sent.
const RETAGGED: &str = "capstan.dev/retagged-generation";

pub const STACK_TYPE: &str = "AWS::CloudFormation::Stack";
pub const VPC_TYPE: &str = "AWS::EC2::VPC";

pub struct Run<'a> {
    pub aws: Aws,
    pub saved: &'a Saved<Record>,
    pub poll: Duration,
}

struct Found {
    stack: Stack,
    resources: Vec<StackResource>,
}

impl Run<'_> {
    pub async fn converge(
        &self,
        pass: &Pass,
        network: &mut RosaNetwork,
    ) -> Result<Progress, Fault> {
        let Some(found) = self.find().await? else {
            network.status.subnets.clear();
            network.status.resources.clear();
            let (zones, tags) = (self.aws.zones().await?, self.tags(&network.spec));
            let stack = template::stack(&network.spec, self.aws.region(), &zones, tags)?;
            self.aws.create_stack(&stack).await?;
            pass.event("Creating", format!("Began to create stack {}", stack.name));
            return Ok(self.pending("Creating", "being created"));
        };
        self.judge(&found).require()?;
        network.status.resources = found.report();
        match found.stack.status.as_str() {
            "CREATE_IN_PROGRESS" => Ok(self.pending("Creating", "being created")),
            "ROLLBACK_IN_PROGRESS" => Ok(self.pending("Failed", "being rolled back")),
            "DELETE_IN_PROGRESS" => Ok(self.pending("Deleting", "being deleted")),
            "CREATE_FAILED" | "ROLLBACK_COMPLETE" => self.failed(&found, &network.spec).await,
            status if status.ends_with("_FAILED") => Err(Fault::rejected(
                "Failed",
                format!("{}; repair it in CloudFormation", found.trouble()),
            )),
            _ => {
                network.status.subnets = self.subnets(&found).await?;
                self.update(pass, &found.stack, network).await
            }
        }
    }

    pub async fn destroy(&self) -> Result<Progress, Fault> {
        let Some(found) = self.find().await? else {
            return Ok(Progress::Done);
        };
        if !self.judge(&found).may_destroy()? {
            return Ok(Progress::Done);
        }
        if found.stack.status == "DELETE_IN_PROGRESS" {
            return Ok(self.pending("Deleting", "being deleted"));
        }
        // CloudFormation would take the gateways from under a cluster, and only then fail on the
        // subnets. Instances betray the clusters that name the subnets directly.
        if let Some(user) = self.saved.record.users.first() {
            let message =
                format!("ROSAControlPlane {user} uses this network; delete its cluster first");
            return Err(Fault::waiting("InUse", message));
        }
        if let Some(vpc) = found.vpc()
            && let Some(instance) = self.aws.instances_in(vpc).await?.first()
        {
            let message = format!(
                "{vpc} still holds instances, such as {}; delete their cluster first",
                instance.id
            );
            return Ok(Progress::pending("InUse", message, self.poll));
        }
        self.aws.delete_stack(&found.stack).await?;
        match found.stack.status.as_str() {
            // A fault, so that the attempts are spaced out.
            "DELETE_FAILED" => Err(Fault::rejected("DeletionFailed", found.trouble())),
            _ => Ok(self.pending("Deleting", "being deleted")),
        }
    }

    async fn find(&self) -> Result<Option<Found>, Fault> {
        let Some(stack) = self.aws.stack(&self.saved.record.stack_name).await? else {
            return Ok(None);
        };
        let resources = self.aws.stack_resources(&stack).await?;
        Ok(Some(Found { stack, resources }))
    }

    /// The Go provider tags nothing, but its stacks have telling parameters.
    fn judge(&self, found: &Found) -> Ownership {
        let (Saved { record, proof, .. }, stack) = (self.saved, &found.stack);
        let looks_right = stack.parameters.get(NAME) == Some(&stack.name)
            && stack.parameters.contains_key(RANGE)
            && (record.vpc_id.is_empty() || found.vpc() == Some(&record.vpc_id));
        let claims = found.vpc().cloned().into_iter().chain([record.claim()]);
        let claims: Vec<_> = claims.filter(|_| looks_right).collect();
        marks::judge(
            proof,
            &format!("stack {}", stack.name),
            &stack.tags,
            &claims,
        )
    }

    /// The same request would most likely fail again, and NAT gateways are billed by the hour
    /// begun. So the stack is replaced only when the spec has changed.
    async fn failed(&self, found: &Found, spec: &RosaNetworkSpec) -> Result<Progress, Fault> {
        let stack = &found.stack;
        if !(has_range(stack, spec)? && has_tags(stack, spec)) {
            self.aws.delete_stack(stack).await?;
            return Ok(self.pending("Deleting", "being replaced"));
        }
        let cause = self.aws.first_stack_failure(stack).await?;
        let message = format!(
            "stack {} could not be created ({}); remove the cause, then delete the stack or \
             change spec.stackTags to have it made again",
            stack.name,
            cause.as_ref().unwrap_or(&stack.reason)
        );
        Err(Fault::rejected("Failed", message))
    }

    async fn update(
        &self,
        pass: &Pass,
        stack: &Stack,
        network: &mut RosaNetwork,
    ) -> Result<Progress, Fault> {
        let (metadata, spec) = (&mut network.metadata, &network.spec);
        if !has_range(stack, spec)? {
            let range = stack.parameters.get(RANGE).map_or("", String::as_str);
            let message = format!("spec.cidrBlock cannot be changed; set it back to {range}");
            return Err(Fault::rejected("ImmutableField", message));
        }
        // An update outlasts the first back-off, so only this note keeps it from being repeated.
        let generation = metadata.generation.unwrap_or_default().to_string();
        let was_tried = meta::annotation(metadata, RETAGGED) == Some(&generation);
        if was_tried && stack.status.starts_with("UPDATE_ROLLBACK") && !has_tags(stack, spec) {
            let message = format!(
                "the update of stack {} was rolled back, so spec.stackTags is not in effect; see \
                 the stack's events, then edit spec.stackTags to try again",
                stack.name
            );
            return Err(Fault::rejected("UpdateFailed", message));
        }
        // The subnets can be used throughout an update.
        if stack.status.ends_with("_IN_PROGRESS") {
            pass.recheck_after(self.poll);
        } else if !has_tags(stack, spec) {
            self.aws.retag_stack(stack, &self.tags(spec)).await?;
            meta::annotate(metadata, RETAGGED, generation);
            pass.recheck_after(self.poll);
        }
        Ok(Progress::Done)
    }

    async fn subnets(&self, found: &Found) -> Result<Vec<ZoneSubnets>, Fault> {
        let vpc = found.vpc().map_or("", String::as_str);
        let subnets = self.aws.subnets_in(vpc).await?;
        let mut zones = BTreeMap::<_, ZoneSubnets>::new();
        for resource in found
            .resources
            .iter()
            .filter(|it| it.type_ == "AWS::EC2::Subnet")
        {
            let id = &resource.physical_id;
            let subnet = subnets
                .iter()
                .find(|subnet| subnet.id == *id)
                .ok_or_else(|| {
                    let message = format!("{id} of stack {} does not exist", found.stack.name);
                    Fault::transient("SubnetMissing", message)
                })?;
            let zone = zones.entry(&subnet.zone).or_default();
            zone.availability_zone.clone_from(&subnet.zone);
            match resource.logical_id.starts_with(PRIVATE_SUBNET) {
                true => zone.private_subnet.clone_from(id),
                false => zone.public_subnet.clone_from(id),
            }
        }
        Ok(zones.into_values().collect())
    }

    fn tags(&self, spec: &RosaNetworkSpec) -> Tags {
        let mut tags = spec.stack_tags.clone();
        tags.extend(marks::tags(self.saved.proof.mark()));
        tags
    }

    fn pending(&self, reason: &'static str, state: &str) -> Progress {
        let message = format!("stack {} is {state}", self.saved.record.stack_name);
        Progress::pending(reason, message, self.poll)
    }
}

impl Found {
    fn vpc(&self) -> Option<&String> {
        let vpc = self.resources.iter().find(|it| it.logical_id == VPC);
        vpc.map(|it| &it.physical_id).filter(|id| !id.is_empty())
    }

    /// The stack itself comes first, which is how the record learns its id.
    fn report(&self) -> Vec<api::StackResource> {
        let stack = api::StackResource {
            resource: STACK_TYPE.into(),
            logical_id: self.stack.name.clone(),
            physical_id: self.stack.id.clone(),
            status: self.stack.status.clone(),
            reason: self.stack.reason.clone(),
        };
        let resources = self.resources.iter().cloned().map(|it| api::StackResource {
            resource: it.type_,
            logical_id: it.logical_id,
            physical_id: it.physical_id,
            status: it.status,
            reason: it.reason,
        });
        [stack].into_iter().chain(resources).collect()
    }

    fn trouble(&self) -> String {
        let failed = self
            .resources
            .iter()
            .filter(|it| it.status.ends_with("_FAILED"));
        let failed = failed.map(|it| format!("; {}: {}", it.logical_id, it.reason));
        let Stack { name, status, .. } = &self.stack;
        format!(
            "stack {name} is in state {status}{}",
            failed.collect::<String>()
        )
    }
}

fn has_range(stack: &Stack, spec: &RosaNetworkSpec) -> Result<bool, Fault> {
    let made = stack
        .parameters
        .get(RANGE)
        .and_then(|range| range.parse().ok());
    Ok(made.map(|it: ipnet::Ipv4Net| it.trunc()) == Some(template::range(spec)?))
}

fn has_tags(stack: &Stack, spec: &RosaNetworkSpec) -> bool {
    let is_users = |(key, _): &(&String, &String)| !marks::is_mark(key) && !key.starts_with("aws:");
    (stack.tags.iter().filter(is_users)).eq(spec.stack_tags.iter().filter(is_users))
}
