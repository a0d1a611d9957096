//! What EKS cannot undo or change.

use super::access::mode;
use crate::admission::rules::Rules;
use crate::eks::{AUTHENTICATION_MODES, AwsManagedControlPlane, ControlPlaneSpec, Minor};

const FIXED: &str = "is immutable; create a new cluster instead";

/// The rules that a template shares.
pub(super) fn of_spec(rules: &mut Rules, at: &str, old: &ControlPlaneSpec, new: &ControlPlaneSpec) {
    let field = |name: &str| format!("{at}.{name}");
    rules.require(old.region == new.region, &field("region"), FIXED);
    if let Some((old, new)) = Minor::parse(&old.version).zip(Minor::parse(&new.version)) {
        let message = format!("cannot go back from {old} to {new}");
        rules.require(old <= new, &field("version"), message);
    }
    let has_ipv6 = |spec: &ControlPlaneSpec| spec.network.vpc.ipv6.is_some();
    rules.require(
        has_ipv6(old) == has_ipv6(new),
        &field("network.vpc.ipv6"),
        "can be neither added nor removed",
    );
    let key = |spec: &ControlPlaneSpec| {
        let encryption = spec.encryption_config.as_ref();
        let encryption =
            encryption.filter(|it| !it.provider.is_empty() && !it.resources.is_empty());
        encryption.map(|it| it.provider.trim().to_owned())
    };
    rules.require(
        key(old).is_none() || key(old) == key(new),
        &field("encryptionConfig"),
        "can be neither removed nor given another provider",
    );
}

pub(super) fn of_cluster(rules: &mut Rules, old: &AwsManagedControlPlane, new: &ControlPlaneSpec) {
    let (exists, old) = (!old.status.version.is_empty(), &old.spec);
    let is_same = old.eks_cluster_name == new.eks_cluster_name;
    rules.require(is_same, "spec.eksClusterName", FIXED);
    let is_given = !old.role_name.is_empty() && !new.role_name.is_empty();
    let is_kept = !exists || !is_given || old.role_name == new.role_name;
    rules.require(is_kept, "spec.roleName", FIXED);
    let rank = |spec| AUTHENTICATION_MODES.iter().position(|it| *it == mode(spec));
    rules.require(
        rank(old) <= rank(new),
        "spec.accessConfig.authenticationMode",
        format!("cannot go back from {}", mode(old)),
    );
}
