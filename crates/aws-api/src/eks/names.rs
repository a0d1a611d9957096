//! The names that the Go provider makes up, by which either provider finds the other's resources.

use crate::cluster::name_hash;

pub(super) const LONGEST_CLUSTER_NAME: usize = 100;

/// The name in EKS of a control plane that gives none.
pub fn cluster_name(namespace: &str, name: &str) -> String {
    generated_name(namespace, name, LONGEST_CLUSTER_NAME)
}

/// `prefix_name`, or a hash of that if it has `limit` characters or more.
pub fn generated_name(prefix: &str, name: &str, limit: usize) -> String {
    let plain = format!("{prefix}_{}", name.replace('.', "_"));
    match plain.len() < limit {
        true => plain,
        false => format!("capa_{}", name_hash(&plain, 27)),
    }
}
