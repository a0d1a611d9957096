//! Finds an object's cluster in OCM. The mark in its properties says whose it is, never its name.

use std::collections::BTreeMap;

use capstan_aws_api::RosaControlPlane;
use capstan_ocm::Cluster;
use capstan_reconcile::{Fault, Mark, Ownership, Proof, Saved, Why};

use super::Record;
use crate::accounts::Accounts;

const NAMESPACE: &str = "capstan_namespace";
const NAME: &str = "capstan_name";
const TOKEN: &str = "capstan_token";

pub enum Search {
    Ours(Box<Cluster>),
    /// The name is taken.
    Foreign(Why),
    Absent,
}

pub fn properties(mark: &Mark) -> BTreeMap<String, String> {
    let pairs = [
        (NAMESPACE, &mark.namespace),
        (NAME, &mark.name),
        (TOKEN, &mark.token),
    ];
    pairs.map(|(key, value)| (key.into(), value.clone())).into()
}

pub fn mark_of(cluster: &Cluster) -> Option<Mark> {
    let property = |key: &str| cluster.properties.get(key).cloned();
    Some(Mark {
        namespace: property(NAMESPACE)?,
        name: property(NAME).unwrap_or_default(),
        token: property(TOKEN).unwrap_or_default(),
    })
}

/// An object that knows its id claims the name too, so that one that does not cannot take it.
pub fn claims(object: &RosaControlPlane) -> Vec<String> {
    let mut claims = vec![name_claim(&object.spec.rosa_cluster_name)];
    if !object.status.id.is_empty() {
        claims.push(id_claim(&object.status.id));
    }
    claims
}

fn name_claim(name: &str) -> String {
    format!("ROSA cluster named {name}")
}

fn id_claim(id: &str) -> String {
    format!("ROSA cluster {id}")
}

/// `known_id` is empty for an object that has never seen its cluster.
pub fn judge(proof: &Proof, known_id: &str, cluster: &Cluster) -> Ownership {
    let mark = mark_of(cluster);
    let owns = |claim: Option<&str>| proof.owns(&describe(cluster), mark.as_ref(), claim);
    if !known_id.is_empty() && known_id != cluster.id {
        return owns(None);
    }
    match owns(Some(&id_claim(&cluster.id))) {
        Ownership::Foreign(_) => owns(Some(&name_claim(&cluster.name))),
        settled => settled,
    }
}

fn describe(cluster: &Cluster) -> String {
    format!("ROSA cluster {}", cluster.name)
}

pub async fn search(accounts: &Accounts, saved: &Saved<Record>) -> Result<Search, Fault> {
    let (ocm, record) = (&accounts.ocm, &saved.record);
    if !record.id.is_empty()
        && let Some(cluster) = ocm.cluster(&record.id).await?
        && cluster.name == record.name
        && let found @ Search::Ours(_) = examine(accounts, saved, cluster)?
    {
        return Ok(found);
    }
    let mut outcome = Search::Absent;
    for cluster in ocm.clusters_named(&record.name).await? {
        outcome = examine(accounts, saved, cluster)?;
        if matches!(outcome, Search::Ours(_)) {
            return Ok(outcome);
        }
    }
    let was_seen = !record.id.is_empty() && !record.organization.is_empty();
    if was_seen && ocm.organization_id() != record.organization {
        let message = format!(
            "cluster {} is in OCM organisation {}, and these credentials are another's; restore \
             credentials of that organisation",
            record.name, record.organization
        );
        return Err(Fault::rejected("WrongOrganization", message));
    }
    Ok(outcome)
}

fn examine(accounts: &Accounts, saved: &Saved<Record>, cluster: Cluster) -> Result<Search, Fault> {
    // One OCM organisation serves many AWS accounts. Short of the token, ours is part of the proof.
    let has_token = mark_of(&cluster).as_ref() == Some(saved.proof.mark());
    if !has_token && cluster.aws_account_id() != accounts.aws.account() {
        let message = format!(
            "{} exists in another AWS account of this OCM organisation; use another name",
            describe(&cluster)
        );
        return Ok(Search::Foreign(Why::new("NameClash", message)));
    }
    match judge(&saved.proof, &saved.record.id, &cluster) {
        Ownership::Ours => Ok(Search::Ours(Box::new(cluster))),
        Ownership::Foreign(why) => Ok(Search::Foreign(why)),
        Ownership::Contested(why) => Err(Fault::Rejected(why)),
    }
}
