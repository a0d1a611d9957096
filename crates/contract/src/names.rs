//! Labels and annotations that Cluster API defines.

use base64::Engine;

pub const CORE_GROUP: &str = "cluster.x-k8s.io";

pub const CLUSTER_NAME_LABEL: &str = "cluster.x-k8s.io/cluster-name";
pub const CONTROL_PLANE_LABEL: &str = "cluster.x-k8s.io/control-plane";
pub const POOL_NAME_LABEL: &str = "cluster.x-k8s.io/pool-name";
pub const WATCH_FILTER_LABEL: &str = "cluster.x-k8s.io/watch-filter";

pub const PAUSED_ANNOTATION: &str = "cluster.x-k8s.io/paused";
/// The contract's text calls this a label, but core tests an annotation.
pub const MANAGED_BY_ANNOTATION: &str = "cluster.x-k8s.io/managed-by";
pub const REPLICAS_MANAGED_BY_ANNOTATION: &str = "cluster.x-k8s.io/replicas-managed-by";
pub const DELETE_MACHINE_ANNOTATION: &str = "cluster.x-k8s.io/delete-machine";
pub const CONVERSION_DATA_ANNOTATION: &str = "cluster.x-k8s.io/conversion-data";
pub const DELETE_FOR_MOVE_ANNOTATION: &str = "clusterctl.cluster.x-k8s.io/delete-for-move";
pub const BLOCK_MOVE_ANNOTATION: &str = "clusterctl.cluster.x-k8s.io/block-move";

/// An object's name as core spells it in a label: hashed, if it is too long for one.
pub fn label_value(name: &str) -> String {
    if name.len() <= 63 {
        return name.to_owned();
    }
    let fnv1a = name.bytes().fold(0x811c_9dc5_u32, |hash, byte| {
        (hash ^ u32::from(byte)).wrapping_mul(0x0100_0193)
    });
    format!(
        "hash_{}_z",
        base64::prelude::BASE64_URL_SAFE_NO_PAD.encode(fnv1a.to_be_bytes())
    )
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_long_name_is_hashed_as_core_does() {
        assert_eq!(super::label_value(&"a".repeat(63)), "a".repeat(63));
        assert_eq!(
            super::label_value(&"machineSetName".repeat(12)),
            "hash_FR_ghQ_z"
        );
    }
}
