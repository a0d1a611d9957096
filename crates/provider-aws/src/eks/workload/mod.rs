//! What a control plane sets inside its cluster.

pub mod aws_auth;
pub mod cni;
pub mod trust_policy;

use capstan_api::Kind;

const SYSTEM: Option<&str> = Some("kube-system");
static CONFIG_MAP: Kind = Kind::namespaced("", "ConfigMap", "configmaps", &["v1"]);
