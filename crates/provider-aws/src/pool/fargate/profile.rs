//! From the spec to a profile in EKS, and from that profile to the status.

use capstan_aws::Tags;
use capstan_aws::node_groups::{FargateProfile, NewFargateProfile, PodSelector};
use capstan_aws_api::pool::{AwsFargateProfile, FargateProfileSpec};
use capstan_reconcile::{Condition, Fault, Pass, Progress, Truth};

use super::WHAT;
use crate::machine::site::Site;
use crate::pool::{Pace, eks_part, subnets};

const CREATING: &str = "EKSFargateCreating";

pub fn request(
    spec: &FargateProfileSpec,
    site: &Site,
    role_arn: String,
    tags: Tags,
) -> Result<NewFargateProfile, Fault> {
    let subnets = match spec.subnet_ids.as_slice() {
        [] => Vec::from_iter(subnets::of_cluster(&site.subnets, &[], &[], "private")?),
        given => given.to_vec(),
    };
    let selectors = spec.selectors.iter().map(|it| PodSelector {
        namespace: it.namespace.clone(),
        labels: it.labels.clone(),
    });
    Ok(NewFargateProfile {
        role_arn,
        subnets,
        selectors: selectors.collect(),
        tags,
    })
}

pub fn observe(
    pace: Pace,
    pass: &Pass,
    object: &mut AwsFargateProfile,
    found: &FargateProfile,
) -> Result<Progress, Fault> {
    let resource = format!("{WHAT} {}", object.spec.profile_name);
    let message = eks_part::describe(&resource, &found.status, &found.issues);
    pass.condition(match found.status.as_str() {
        "CREATING" => Condition::new(CREATING, Truth::True, "Creating"),
        _ => Condition::new(CREATING, Truth::False, "Created"),
    });
    let status = &mut object.status;
    (status.failure_reason, status.failure_message) = Default::default();
    status.ready = found.status == "ACTIVE";
    match found.status.as_str() {
        "ACTIVE" if found.issues.is_empty() => Ok(Progress::Done),
        "ACTIVE" => Ok(Progress::pending("Degraded", message, pace.idle(false))),
        "CREATING" => Ok(Progress::pending("Creating", message, pace.busy())),
        "DELETING" => Ok(Progress::pending("Deleting", message, pace.busy())),
        _ => {
            (status.failure_reason, status.failure_message) = ("Failed".into(), message.clone());
            Err(Fault::rejected(
                "Failed",
                message + "; delete this object and make it anew",
            ))
        }
    }
}
