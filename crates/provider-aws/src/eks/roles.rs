//! The IAM roles that EKS acts as: for a control plane, a node group or a Fargate profile.

use capstan_aws::{Aws, Tags};
use capstan_reconcile::{Fault, Ownership, Proof};
use serde_json::json;

use super::tags;
use crate::marks;

pub struct Role<'a> {
    pub name: &'a str,
    /// The path and the boundary count only at creation. Either may be empty.
    pub path: &'a str,
    pub boundary: &'a str,
    /// Who may assume it, such as `ec2.amazonaws.com`.
    pub service: &'a str,
    /// ARNs. A role of ours has these and no others.
    pub policies: Vec<String>,
    /// The user's. None is ever removed, since clusterawsadm grants no `iam:UntagRole`.
    pub tags: &'a Tags,
    /// The name in the Go provider's tag `kubernetes.io/cluster/NAME`.
    pub cluster: &'a str,
}

/// The key for `Infrastructure::claims`.
pub fn claim(name: &str) -> String {
    format!("IAM role {name}")
}

/// The ARN of one of AWS's own policies.
pub fn managed_policy(aws: &Aws, name: &str) -> String {
    format!("arn:{}:iam::aws:policy/{name}", aws.partition())
}

/// Returns the role's ARN. A role that is not this object's alone is used as it is, and so is any
/// role unless `manage`, which stands for the EKSEnableIAM gate.
pub async fn ensure(
    aws: &Aws,
    proof: &Proof,
    role: &Role<'_>,
    manage: bool,
) -> Result<String, Fault> {
    let (arn, attached) = match aws.role(role.name).await? {
        Some(found) if !manage || !is_ours(proof, &found, role.cluster) => return Ok(found.arn),
        Some(found) => {
            let missing = tags::lacking(&found.tags, role.tags);
            if !missing.is_empty() {
                aws.tag_role(role.name, &missing).await?;
            }
            (found.arn, aws.attached_policies(role.name).await?)
        }
        None if manage => (create(aws, proof, role).await?, Vec::new()),
        None => {
            let message = format!(
                "IAM role {} does not exist; make it with clusterawsadm, or turn on the \
                 EKSEnableIAM gate",
                role.name
            );
            return Err(Fault::rejected("RoleNotFound", message));
        }
    };
    let wanted: Vec<_> = role.policies.iter().map(|it| it.trim()).collect();
    for policy in wanted
        .iter()
        .filter(|it| !attached.iter().any(|has| has == *it))
    {
        aws.attach_policy(role.name, policy).await?;
    }
    for policy in attached.iter().filter(|it| !wanted.contains(&it.as_str())) {
        aws.detach_policy(role.name, policy).await?;
    }
    Ok(arn)
}

/// Leaves a role that is not this object's alone.
pub async fn remove(aws: &Aws, proof: &Proof, name: &str, cluster: &str) -> Result<(), Fault> {
    match aws.role(name).await? {
        Some(found) if is_ours(proof, &found, cluster) => {
            aws.delete_role_without_inline_policies(name).await
        }
        _ => Ok(()),
    }
}

/// Whether a provider made a role of this name for another object, and will delete it with that.
pub async fn is_taken(aws: &Aws, proof: &Proof, name: &str, cluster: &str) -> Result<bool, Fault> {
    Ok(aws.role(name).await?.is_some_and(|found| {
        let is_made = found.tags.keys().any(|key| marks::is_mark(key)) || is_go(&found, cluster);
        is_made && !is_ours(proof, &found, cluster)
    }))
}

async fn create(aws: &Aws, proof: &Proof, role: &Role<'_>) -> Result<String, Fault> {
    let trust = json!({"Version": "2012-10-17", "Statement": [{
        "Effect": "Allow",
        "Principal": {"Service": [role.service]},
        "Action": ["sts:AssumeRole"],
    }]});
    let given = |text: &str| Some(text.trim().to_owned()).filter(|it| !it.is_empty());
    let new = capstan_aws::Role {
        name: role.name.into(),
        arn: String::new(),
        path: given(role.path).unwrap_or("/".into()),
        trust_policy: trust.to_string(),
        permissions_boundary: given(role.boundary),
        tags: marks::marked(tags::of_part(role.cluster, role.tags), proof),
    };
    aws.create_role(&new).await
}

fn is_go(role: &capstan_aws::Role, cluster: &str) -> bool {
    tags::is_own_part(&role.tags, cluster)
}

fn is_ours(proof: &Proof, role: &capstan_aws::Role, cluster: &str) -> bool {
    let key = claim(&role.name);
    let claims = Vec::from_iter(is_go(role, cluster).then(|| key.clone()));
    marks::judge(proof, &key, &role.tags, &claims) == Ownership::Ours
}
