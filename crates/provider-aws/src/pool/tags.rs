//! Additional tags. Only those that we put on a resource are ever taken off it.

use capstan_api::ObjectMeta;
use capstan_aws::Tags;
use capstan_reconcile::Proof;

use crate::{marks, meta, names};

/// The Go provider starts an instance refresh unless this lists the additional tags.
const APPLIED: &str = "sigs.k8s.io/cluster-api-provider-aws-last-applied-tags";
const OURS: &str = "capstan.dev/";

/// The cluster's additional tags, and the object's own over them.
pub fn additional(cluster: &Tags, own: &Tags) -> Tags {
    let tags = cluster.iter().chain(own);
    let tags = tags.filter(|(key, _)| !key.starts_with(OURS));
    tags.map(|(key, value)| (key.clone(), value.clone()))
        .collect()
}

/// Of a node group or a Fargate profile.
pub fn of_eks_part(cluster: &str, additional: &Tags) -> Tags {
    let mut tags = additional.clone();
    tags.insert(names::cloud_provider_key(cluster), names::OWNED.into());
    tags
}

/// Of a launch template, of what it launches, and of an Auto Scaling group.
pub fn of_nodes(cluster: &str, name: &str, additional: &Tags) -> Tags {
    names::owned(cluster, name, "node", &of_eks_part(cluster, additional))
}

pub fn marked(mut tags: Tags, proof: &Proof) -> Tags {
    tags.extend(marks::tags(proof.mark()));
    tags
}

pub fn applied(object: &ObjectMeta) -> Tags {
    let text = meta::annotation(object, APPLIED).unwrap_or_default();
    serde_json::from_str(text).unwrap_or_default()
}

pub fn note_applied(object: &mut ObjectMeta, additional: &Tags) {
    if applied(object) != *additional {
        meta::annotate(object, APPLIED, serde_json::json!(additional).to_string());
    }
}

#[derive(Debug, PartialEq, Eq)]
pub struct Retag {
    pub set: Tags,
    pub remove: Vec<String>,
}

impl Retag {
    pub fn new(found: &Tags, wanted: &Tags, applied: &Tags) -> Self {
        let mut set = wanted.clone();
        set.retain(|key, value| found.get(key) != Some(value));
        let is_stale = |key: &&String| {
            found.contains_key(*key) && !wanted.contains_key(*key) && !key.starts_with(OURS)
        };
        let remove = applied.keys().filter(is_stale).cloned().collect();
        Self { set, remove }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn tags(pairs: &str) -> Tags {
        let pairs = pairs.split(' ').filter_map(|pair| pair.split_once('='));
        pairs
            .map(|(key, value)| (key.into(), value.into()))
            .collect()
    }

    #[test]
    fn tags_of_others_and_marks_stay() {
        let found = tags("same=1 changed=1 dropped=1 theirs=1 capstan.dev/name=a");
        let applied = tags("same=1 changed=1 dropped=1 gone=1 capstan.dev/name=a");
        let retag = Retag::new(&found, &tags("same=1 changed=2 new=1"), &applied);
        assert_eq!(retag.set, tags("changed=2 new=1"));
        assert_eq!(retag.remove, ["dropped"]);
    }

    #[test]
    fn additional_tags_cannot_set_a_mark() {
        let own = tags("a=2 capstan.dev/namespace=other");
        assert_eq!(additional(&tags("a=1 b=1"), &own), tags("a=2 b=1"));
    }
}
