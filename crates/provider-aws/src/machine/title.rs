//! Which instance is a machine's.

use capstan_aws::compute::Ec2Instance;
use capstan_aws::{Aws, Tags};
use capstan_aws_api::machine::AwsMachine;
use capstan_reconcile::{Fault, Ownership, Proof, Why};

use super::owner::search_tags;
use super::pieces::Pieces;
use super::record::{Record, allocated_host, instance_id};
use crate::names::{GROUP_TAG, SECRET_TAG};
use crate::{marks, meta, names};

/// Holds the Machine's namespace and name. It is the one tag of the Go provider's with a namespace.
pub const MACHINE_TAG: &str = "MachineName";

pub fn claims(object: &AwsMachine) -> Vec<String> {
    let namespace = object.metadata.namespace.as_deref().unwrap_or_default();
    let mut claims = vec![claim_by_name(namespace, meta::name(&object.metadata))];
    claims.extend(instance_id(&object.spec).map(claim_by_id));
    claims.extend(allocated_host(object).map(claim_by_id));
    claims.extend(Pieces::in_spec(&object.spec).map(|it| it.claim()));
    claims
}

pub fn claim_by_name(namespace: &str, name: &str) -> String {
    format!("machine {namespace}/{name}")
}

pub fn claim_by_id(id: &str) -> String {
    format!("ec2 {id}")
}

pub fn judge(proof: &Proof, record: &Record, instance: &Ec2Instance) -> Ownership {
    let (own, tags) = (proof.mark(), &instance.tags);
    let resource = format!("instance {}", instance.id);
    if let Some(pool) = &record.pool {
        return match is_of_pool(tags, &own.namespace, pool) {
            true => Ownership::Ours,
            false => Ownership::Foreign(Why::new(
                "NameClash",
                format!("{resource} is not of pool {pool}"),
            )),
        };
    }
    let mut claims = Vec::new();
    if names::is_owned(tags, &record.cluster) && names_namespace(tags, MACHINE_TAG, &own.namespace)
    {
        claims.push(claim_by_id(&instance.id));
        if names::has(tags, names::NAME, &own.name) {
            claims.push(claim_by_name(&own.namespace, &own.name));
        }
    }
    marks::judge(proof, &resource, tags, &claims)
}

/// The machine's instances, by their tags. Those that have not ended come first.
pub async fn search(aws: &Aws, proof: &Proof, record: &Record) -> Result<Vec<Ec2Instance>, Fault> {
    let own = proof.mark();
    let mut found = aws.instances_tagged(&search_tags(own)).await?;
    if proof.is_recovered() && record.instance.is_none() {
        let as_go = names::owned(&record.cluster, &own.name, "", &Tags::new());
        let unmarked = aws.instances_tagged(&as_go).await?.into_iter();
        found.extend(unmarked.filter(|it| !it.tags.contains_key(marks::TOKEN)));
    }
    let mut ours = Vec::new();
    for instance in found {
        // An ended one without our token stood for an earlier machine of this name.
        let is_current =
            !instance.is_ending() || names::has(&instance.tags, marks::TOKEN, &own.token);
        if is_current && judge(proof, record, &instance).may_destroy()? {
            ours.push(instance);
        }
    }
    ours.sort_by_key(Ec2Instance::is_ending);
    Ok(ours)
}

fn is_of_pool(tags: &Tags, namespace: &str, pool: &str) -> bool {
    let is_in_namespace = match tags.get(marks::NAMESPACE) {
        Some(marked) => marked == namespace,
        None => names_namespace(tags, SECRET_TAG, namespace),
    };
    is_in_namespace && names::has(tags, GROUP_TAG, pool)
}

fn names_namespace(tags: &Tags, key: &str, namespace: &str) -> bool {
    let value = tags.get(key).and_then(|it| it.split_once('/'));
    value.is_some_and(|(found, _)| found == namespace)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_pools_instance_needs_its_group_and_its_namespace() {
        let tags = |key: &str, value: &str| {
            Tags::from([(GROUP_TAG.into(), "p".into()), (key.into(), value.into())])
        };
        for own in [
            tags(SECRET_TAG, "team/p-data"),
            tags(marks::NAMESPACE, "team"),
        ] {
            assert!(is_of_pool(&own, "team", "p"));
            assert!(!is_of_pool(&own, "tea", "p") && !is_of_pool(&own, "team", "q"));
        }
    }
}
