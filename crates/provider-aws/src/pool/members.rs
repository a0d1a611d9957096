//! Which instances a pool reports.

use std::collections::BTreeSet;

use capstan_aws::Aws;
use capstan_aws::compute::Ec2Instance;
use capstan_aws::scaling::Member;
use capstan_reconcile::Fault;

use crate::names::GROUP_TAG;

pub fn instance_id(provider_id: &str) -> &str {
    provider_id.rsplit('/').next().unwrap_or_default()
}

pub fn is_live(instance: &Ec2Instance) -> bool {
    ["pending", "running"].contains(&instance.state.as_str())
}

/// The provider ids of the `members` of these groups. Those that were `known` keep their order.
///
/// Core deletes the Node of an id that is dropped, and Auto Scaling's reads may lag. So one that
/// was `known` stays for as long as EC2 has it running in its group.
pub async fn provider_ids(
    aws: &Aws,
    groups: &[String],
    members: &[Member],
    known: &[String],
) -> Result<Vec<String>, Fault> {
    let mut ids: BTreeSet<_> = members.iter().map(Member::provider_id).collect();
    let missing: Vec<_> = known
        .iter()
        .filter(|id| !ids.contains(*id))
        .cloned()
        .collect();
    if !missing.is_empty() {
        let wanted: Vec<_> = missing
            .iter()
            .map(|id| instance_id(id).to_owned())
            .collect();
        let mut staying = aws.instances_by_id(&wanted).await?;
        staying.retain(|it| {
            is_live(it)
                && it
                    .tags
                    .get(GROUP_TAG)
                    .is_some_and(|name| groups.contains(name))
        });
        let stays = |id: &String| staying.iter().any(|it| it.id == instance_id(id));
        ids.extend(missing.into_iter().filter(stays));
    }
    let mut ordered: Vec<_> = known.iter().filter_map(|id| ids.take(id)).collect();
    ordered.extend(ids);
    Ok(ordered)
}
