//! A control plane machine's place behind the load balancers.

use capstan_aws::Aws;
use capstan_aws::compute::Ec2Instance;
use capstan_reconcile::{Condition, Fault, Truth};

use super::run::Run;
use super::site::Balancer;

const CONDITION: &str = "ELBAttached";

impl Run<'_> {
    pub async fn keep_membership(&self, instance: &Ec2Instance) -> Result<(), Fault> {
        if !self.inputs.is_control_plane {
            return Ok(());
        }
        // It leaves as soon as the drain begins, while its API server still answers.
        let serves = instance.state == "running" && !self.inputs.is_leaving;
        let mut outcome = Ok(());
        for balancer in &self.inputs.site.balancers {
            outcome = outcome.and(set(self.aws, balancer, instance, serves).await);
        }
        self.pass.condition(match (&outcome, serves) {
            (Ok(()), false) => Condition::new(CONDITION, Truth::False, "Deleted"),
            (_, false) => super::condition(CONDITION, "ELBDetachFailed", &outcome),
            (_, true) => super::condition(CONDITION, "ELBAttachFailed", &outcome),
        });
        outcome
    }
}

pub async fn leave(aws: &Aws, balancers: &[Balancer], instance: &Ec2Instance) -> Result<(), Fault> {
    for balancer in balancers {
        set(aws, balancer, instance, false).await?;
    }
    Ok(())
}

async fn set(
    aws: &Aws,
    balancer: &Balancer,
    instance: &Ec2Instance,
    serves: bool,
) -> Result<(), Fault> {
    let (name, found) = match balancer {
        Balancer::Classic(name) => (name, aws.classic_balancers(Some(name)).await?),
        Balancer::Current(name) => (name, aws.balancers(Some(name)).await?),
    };
    // One in another VPC belongs to another cluster of this name.
    let Some(found) = found
        .into_iter()
        .find(|it| !serves || it.vpc == instance.vpc)
    else {
        let message = format!("{} has no load balancer {name}", instance.vpc);
        return if serves {
            Err(Fault::transient("LoadBalancerNotFound", message))
        } else {
            Ok(())
        };
    };
    let id = &instance.id;
    if found.is_classic() {
        return match (found.instances.contains(id), serves) {
            (false, true) => aws.register_instance(name, id).await,
            (true, false) => aws.deregister_instance(name, id).await,
            _ => Ok(()),
        };
    }
    for group in aws.target_groups(Some(&found.arn)).await? {
        let members = aws.members(&group).await?;
        match (
            members
                .iter()
                .any(|it| it.instance == *id && !it.is_draining),
            serves,
        ) {
            (false, true) => aws.register_target(&group, id).await?,
            (true, false) => aws.deregister_target(&group, id).await?,
            _ => {}
        }
    }
    Ok(())
}
