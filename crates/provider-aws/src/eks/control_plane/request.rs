//! What a spec asks of EKS, and where a cluster falls short of it.

use std::collections::{BTreeMap, BTreeSet};

use capstan_aws::eks::{Cluster, ClusterChange, Encryption, EndpointAccess, NewCluster};
use capstan_aws_api::eks::{AUTHENTICATION_MODES, ControlPlaneSpec, Minor};
use capstan_reconcile::Fault;
use ipnet::{IpNet, Ipv4Net};

use crate::eks::tags;

/// Without its role, its security group and our mark.
pub fn new_cluster(spec: &ControlPlaneSpec, service_cidrs: &[String]) -> Result<NewCluster, Fault> {
    let network = &spec.network;
    let public = network
        .public_subnets()
        .filter(|_| !spec.restrict_private_subnets);
    let subnets: Vec<_> = network.private_subnets().chain(public).collect();
    let zones: BTreeSet<_> = subnets.iter().map(|it| &it.availability_zone).collect();
    if zones.len() < 2 {
        let sort = if spec.restrict_private_subnets {
            "private subnets"
        } else {
            "subnets"
        };
        let message = format!("EKS needs {sort} in two zones or more; add to spec.network");
        return Err(Fault::rejected("TooFewZones", message));
    }
    let ipv6 = network.vpc.ipv6.is_some();
    let mut ranges = service_cidrs
        .iter()
        .flat_map(|it| it.trim().parse::<Ipv4Net>());
    let range = ranges.next().filter(|_| !ipv6);
    let access = spec.access_config.clone().unwrap_or_default();
    Ok(NewCluster {
        name: spec.eks_cluster_name.clone(),
        version: Minor::parse(&spec.version)
            .map(|it| it.to_string())
            .unwrap_or_default(),
        subnets: subnets.iter().map(|it| it.aws_id().into()).collect(),
        endpoint_access: endpoint_access(spec)?,
        ipv6,
        service_ipv4_cidr: range.map(|it| it.to_string()).unwrap_or_default(),
        logs: logs(spec),
        encryption: encryption(spec)?,
        authentication_mode: access.authentication_mode.to_uppercase(),
        creator_is_admin: access.bootstrap_cluster_creator_admin_permissions,
        default_addons: spec.bootstrap_self_managed_addons,
        support_type: spec.upgrade_policy.to_uppercase(),
        tags: tags::of_cluster(&spec.eks_cluster_name, &spec.additional_tags),
        ..NewCluster::default()
    })
}

/// The next step of each setting that differs, or why there can be none. The version comes last,
/// as it takes longest.
pub fn changes(spec: &ControlPlaneSpec, found: &Cluster) -> Vec<Result<ClusterChange, Fault>> {
    let logs = logs(spec);
    let differs = logs
        .iter()
        .any(|(name, sent)| found.logs.contains(*name) != *sent);
    let support = spec.upgrade_policy.to_uppercase();
    let is_known = !support.is_empty() && !found.support_type.is_empty();
    let is_other = is_known && support != found.support_type;
    let changes = [
        access_change(spec, &found.endpoint_access),
        mode_change(spec, &found.authentication_mode),
        Ok(differs.then_some(ClusterChange::Logs(logs))),
        Ok(is_other.then_some(ClusterChange::SupportType(support))),
        encryption_change(spec, &found.encryption_key),
        version_change(spec, &found.version),
    ];
    changes.into_iter().filter_map(Result::transpose).collect()
}

/// EKS has no patch levels. Cluster API takes a version below the spec's for an upgrade under way,
/// so one that agrees with the spec is given the spec's patch level.
pub fn reported_version(spec: &ControlPlaneSpec, running: &str) -> String {
    let patch = spec
        .version
        .split('.')
        .nth(2)
        .and_then(|it| it.parse::<u32>().ok());
    match patch.filter(|it| *it > 0 && Minor::parse(&spec.version) == Minor::parse(running)) {
        Some(patch) => format!("{running}.{patch}"),
        None => running.into(),
    }
}

fn version_change(spec: &ControlPlaneSpec, running: &str) -> Result<Option<ClusterChange>, Fault> {
    match Minor::parse(running).zip(Minor::parse(&spec.version)) {
        Some((running, wanted)) if running < wanted => {
            Ok(Some(ClusterChange::Version(running.next().to_string())))
        }
        Some((running, wanted)) if running > wanted => Err(Fault::rejected(
            "VersionBehind",
            format!("the cluster was upgraded to {running} and cannot go back; raise spec.version"),
        )),
        _ => Ok(None),
    }
}

fn mode_change(spec: &ControlPlaneSpec, found: &str) -> Result<Option<ClusterChange>, Fault> {
    let rank = |mode: &str| {
        AUTHENTICATION_MODES
            .iter()
            .position(|it| it.eq_ignore_ascii_case(mode))
    };
    let wanted = spec
        .access_config
        .as_ref()
        .and_then(|it| rank(&it.authentication_mode));
    match rank(found).zip(wanted) {
        Some((found, wanted)) if found < wanted => {
            let next = AUTHENTICATION_MODES.get(found + 1);
            Ok(next.map(|it| ClusterChange::AuthenticationMode(it.to_uppercase())))
        }
        Some((rank, wanted)) if rank > wanted => Err(Fault::rejected(
            "AuthenticationModeBehind",
            format!(
                "the cluster's authentication mode is {} and cannot go back; set \
                 spec.accessConfig.authenticationMode to that",
                found.to_lowercase()
            ),
        )),
        _ => Ok(None),
    }
}

/// What the spec leaves out is left alone, so that an endpoint closed by hand is never opened.
fn access_change(
    spec: &ControlPlaneSpec,
    found: &EndpointAccess,
) -> Result<Option<ClusterChange>, Fault> {
    let asked = endpoint_access(spec)?;
    let wanted = EndpointAccess {
        public: asked.public.or(found.public),
        private: asked.private.or(found.private),
        public_cidrs: asked.public_cidrs,
    };
    let is_met = (wanted.public, wanted.private) == (found.public, found.private)
        && (wanted.public_cidrs.is_empty() || wanted.public_cidrs == found.public_cidrs);
    Ok((!is_met).then_some(ClusterChange::EndpointAccess(wanted)))
}

fn encryption_change(spec: &ControlPlaneSpec, key: &str) -> Result<Option<ClusterChange>, Fault> {
    match encryption(spec)? {
        Some(wanted) if key.is_empty() => Ok(Some(ClusterChange::Encryption(wanted))),
        // EKS may report the key that an alias stands for.
        Some(wanted) if wanted.key != key && !wanted.key.contains("alias/") => {
            Err(Fault::rejected(
                "EncryptionKeyDiffers",
                format!("the cluster is encrypted with {key}, which cannot be changed"),
            ))
        }
        _ => Ok(None),
    }
}

fn endpoint_access(spec: &ControlPlaneSpec) -> Result<EndpointAccess, Fault> {
    let access = &spec.endpoint_access;
    let range = |text: &String| match text.trim().parse::<IpNet>() {
        Ok(range) => Ok(range.trunc().to_string()),
        Err(_) => {
            let message = format!("spec.endpointAccess.publicCIDRs: {text:?} is no CIDR block");
            Err(Fault::rejected("InvalidSpec", message))
        }
    };
    // EKS takes no ranges for an endpoint that is not public.
    let ranges = access
        .public_cidrs
        .iter()
        .filter(|_| access.public != Some(false));
    Ok(EndpointAccess {
        public: access.public,
        private: access.private,
        public_cidrs: ranges.map(range).collect::<Result<_, _>>()?,
    })
}

fn encryption(spec: &ControlPlaneSpec) -> Result<Option<Encryption>, Fault> {
    let config = spec.encryption_config.clone().unwrap_or_default();
    match (config.provider.trim(), config.resources.is_empty()) {
        ("", true) => Ok(None),
        ("", false) | (_, true) => {
            let message = "spec.encryptionConfig needs both a provider and resources: [secrets]";
            Err(Fault::rejected("InvalidSpec", message))
        }
        (key, false) => Ok(Some(Encryption {
            key: key.into(),
            resources: config.resources,
        })),
    }
}

fn logs(spec: &ControlPlaneSpec) -> BTreeMap<&'static str, bool> {
    let logs = spec.logging.iter().flat_map(|it| {
        [
            ("api", it.api_server),
            ("audit", it.audit),
            ("authenticator", it.authenticator),
            ("controllerManager", it.controller_manager),
            ("scheduler", it.scheduler),
        ]
    });
    logs.collect()
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::*;

    fn steps(spec: Value) -> Vec<Result<ClusterChange, String>> {
        let found = Cluster {
            version: "1.31".into(),
            endpoint_access: EndpointAccess {
                public: Some(true),
                private: Some(true),
                public_cidrs: ["10.1.0.0/16".into(), "9.0.0.0/8".into()].into(),
            },
            logs: ["audit".into()].into(),
            authentication_mode: "CONFIG_MAP".into(),
            support_type: "EXTENDED".into(),
            encryption_key: "arn:aws:kms:r:1:key/a".into(),
            ..Cluster::default()
        };
        let changes = changes(&serde_json::from_value(spec).unwrap(), &found).into_iter();
        changes
            .map(|it| it.map_err(|fault| fault.why().reason.into()))
            .collect()
    }

    #[test]
    fn what_is_left_out_or_spelt_otherwise_is_no_change() {
        assert_eq!(steps(json!({})), []);
        let same = json!({
            "version": "v1.31.4",
            "endpointAccess": {"publicCIDRs": ["9.1.2.3/8\n", "10.1.0.0/16"]},
            "logging": {"audit": true},
            "upgradePolicy": "extended",
            "encryptionConfig": {"provider": "arn:aws:kms:r:1:alias/a", "resources": ["secrets"]},
        });
        assert_eq!(steps(same), []);
    }

    #[test]
    fn versions_and_modes_go_forward_one_step_at_a_time() {
        let far = json!({"version": "1.34", "accessConfig": {"authenticationMode": "api"}});
        let mode = ClusterChange::AuthenticationMode("API_AND_CONFIG_MAP".into());
        assert_eq!(
            steps(far),
            [Ok(mode), Ok(ClusterChange::Version("1.32".into()))]
        );
        assert_eq!(
            steps(json!({"version": "1.30"})),
            [Err("VersionBehind".into())]
        );
    }

    #[test]
    fn the_reported_version_has_the_specs_patch_level_once_it_is_reached() {
        for (wanted, reported) in [
            ("v1.31.4", "1.31.4"),
            ("v1.32.4", "1.31"),
            ("1.31.0", "1.31"),
        ] {
            let spec = serde_json::from_value(json!({"version": wanted})).unwrap();
            assert_eq!(reported_version(&spec, "1.31"), reported);
        }
    }
}
