//! EKS's managed node groups and Fargate profiles.

mod config;
mod fargate;
mod groups;

pub use config::{NodeConfig, NodeSizes, NodeTaint, Unavailable};
pub use fargate::{FargateProfile, NewFargateProfile, PodSelector};
pub use groups::{NewNodeGroup, NodeGroup, NodeUpgrade, SshAccess};

use std::collections::HashMap;

use crate::faults::stable;
use crate::{Tags, word};

fn ordered(map: Option<&HashMap<String, String>>) -> Tags {
    map.cloned().into_iter().flatten().collect()
}

/// Leaves an empty map out of a request.
fn mapped(map: &Tags) -> Option<HashMap<String, String>> {
    (!map.is_empty()).then(|| map.clone().into_iter().collect())
}

/// A health issue, in words that are the same on every read.
fn issue(code: Option<&impl AsRef<str>>, message: Option<&str>) -> String {
    format!("{}: {}", word(code), stable(message.unwrap_or_default()))
}
