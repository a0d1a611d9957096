//! A dedicated host that is allocated for one machine.

use capstan_aws::{Aws, Tags};
use capstan_reconcile::{Fault, Proof};

use super::owner::search_tags;
use super::{permission, title};
use crate::marks;

/// `known` is the host that the machine's status names.
pub async fn provide(
    aws: &Aws,
    proof: &Proof,
    known: Option<&str>,
    instance_type: &str,
    zone: &str,
    mut tags: Tags,
) -> Result<String, Fault> {
    if let Some(id) = find(aws, proof, known).await?.pop() {
        return Ok(id);
    }
    tags.extend(marks::tags(proof.mark()));
    let token = format!("{}-host", proof.mark().token);
    aws.allocate_host(instance_type, zone, &token, &tags).await
}

pub async fn release(
    aws: &Aws,
    proof: &Proof,
    known: Option<&str>,
    was_launched: bool,
) -> Result<(), Fault> {
    let mut found = find(aws, proof, known).await;
    // An allocation begins with the same search.
    if known.is_none() && !was_launched {
        found = permission::or_nothing(found);
    }
    for id in found? {
        aws.release_host(&id).await?;
    }
    Ok(())
}

async fn find(aws: &Aws, proof: &Proof, known: Option<&str>) -> Result<Vec<String>, Fault> {
    let mut hosts = aws.hosts_tagged(&search_tags(proof.mark())).await?;
    if let Some(id) = known.filter(|id| hosts.iter().all(|it| it.id != *id)) {
        hosts.extend(aws.host(id).await?);
    }
    let mut ours = Vec::new();
    for host in hosts {
        let claims = [title::claim_by_id(&host.id)];
        if marks::judge(proof, &format!("host {}", host.id), &host.tags, &claims).may_destroy()? {
            ours.push(host.id);
        }
    }
    Ok(ours)
}
