//! The tags of an EKS cluster and of what hangs on it.

use capstan_aws::Tags;

use crate::{marks, names};

/// Those of `wanted` that are missing or have another value. Nobody's tags replace a mark.
pub fn lacking(found: &Tags, wanted: &Tags) -> Tags {
    let mut lacking = wanted.clone();
    lacking.retain(|key, value| !marks::is_mark(key) && found.get(key) != Some(&*value));
    lacking
}

/// A cluster's, by its name in EKS.
pub(super) fn of_cluster(name: &str, additional: &Tags) -> Tags {
    of_part(name, &names::owned(name, name, "common", additional))
}

/// Those of a part of a cluster, such as an add-on, an access entry or a node group.
pub fn of_part(cluster: &str, additional: &Tags) -> Tags {
    let mut tags = additional.clone();
    tags.insert(names::cloud_provider_key(cluster), names::OWNED.into());
    tags
}

/// Whether either provider made this part of a cluster that is ours.
pub(super) fn is_own_part(tags: &Tags, cluster: &str) -> bool {
    names::has(tags, &names::cloud_provider_key(cluster), names::OWNED)
}
