//! Finds an object's cluster in OCM. The mark in its properties says whose it is, never its name.

use std::collections::BTreeMap;

use capstan_aws_api::RosaControlPlane;
use capstan_ocm::{CREATOR_ARN, Cluster};
use capstan_reconcile::{Fault, Mark, Ownership, Proof, Saved, Why};

use super::Record;
use crate::rosa::accounts::Accounts;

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
    if !record.id.is_empty() {
        require_organization(accounts, &record.name, &record.organization)?;
    }
    Ok(outcome)
}

fn examine(accounts: &Accounts, saved: &Saved<Record>, cluster: Cluster) -> Result<Search, Fault> {
    // One OCM organisation serves many AWS accounts. Short of the token, ours is part of the proof.
    let has_token = mark_of(&cluster).as_ref() == Some(saved.proof.mark());
    let ownership = judge(&saved.proof, &saved.record.id, &cluster);
    let is_ours = matches!(ownership, Ownership::Ours);
    if !has_token && cluster.aws_account_id() != accounts.aws.account() {
        if is_ours && cluster.id == saved.record.id {
            let message = format!(
                "{} is in AWS account {}, and the identity now leads to another; restore an \
                 identity of that account",
                describe(&cluster),
                cluster.aws_account_id()
            );
            return Err(Fault::rejected("AccountChanged", message));
        }
        let message = format!(
            "{} exists in another AWS account of this OCM organisation; use another name",
            describe(&cluster)
        );
        return Ok(Search::Foreign(Why::new("NameClash", message)));
    }
    // Anyone can put the Go provider's finalizer on a new object, so a name is not enough.
    let by_name_alone = saved.record.id.is_empty() && mark_of(&cluster).is_none();
    let creator = cluster.properties.get(CREATOR_ARN);
    if is_ours && by_name_alone && creator != Some(&accounts.aws.principal_arn()) {
        let message = format!(
            "{} was made by another AWS principal; to take it over, use that identity or put the \
             cluster's id in status.id",
            describe(&cluster)
        );
        return Err(Fault::rejected("NameClash", message));
    }
    match ownership {
        Ownership::Ours => Ok(Search::Ours(Box::new(cluster))),
        Ownership::Foreign(why) => Ok(Search::Foreign(why)),
        Ownership::Contested(why) => Err(Fault::Rejected(why)),
    }
}

/// To another organisation, OCM answers as if a cluster were gone. `known` may be empty.
pub fn require_organization(accounts: &Accounts, cluster: &str, known: &str) -> Result<(), Fault> {
    if known.is_empty() || accounts.ocm.organization_id() == known {
        return Ok(());
    }
    let message = format!(
        "cluster {cluster} is in OCM organisation {known}, and these credentials are another's; \
         restore credentials of that organisation"
    );
    Err(Fault::rejected("WrongOrganization", message))
}
