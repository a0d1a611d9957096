//! Additional tags. Only those that we put on a resource are ever taken off it.

use capstan_api::ObjectMeta;
use capstan_aws::Tags;

use crate::eks::tags::of_part;
use crate::{marks, meta, names};

/// The cluster's additional tags, and the object's own over them.
pub fn additional(cluster: &Tags, own: &Tags) -> Tags {
    let tags = cluster.iter().chain(own);
    let tags = tags.filter(|(key, _)| !key.starts_with(marks::PREFIX));
    tags.map(|(key, value)| (key.clone(), value.clone()))
        .collect()
}

/// Of a launch template, of what it launches, and of an Auto Scaling group.
pub fn of_nodes(cluster: &str, name: &str, additional: &Tags) -> Tags {
    names::owned(cluster, name, "node", &of_part(cluster, additional))
}

pub fn note_applied(object: &mut ObjectMeta, additional: &Tags) {
    if meta::applied_tags(object) != *additional {
        meta::annotate(
            object,
            meta::APPLIED_TAGS,
            serde_json::json!(additional).to_string(),
        );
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
            found.contains_key(*key)
                && !wanted.contains_key(*key)
                && !key.starts_with(marks::PREFIX)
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
