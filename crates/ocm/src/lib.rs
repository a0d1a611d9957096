//! A thin client for OpenShift Cluster Manager (OCM), as far as ROSA with hosted control planes
//! needs it.
//!
//! Request bodies are JSON in OCM's own format. A reply is a small view of the fields that decide
//! the next step, beside the whole document for [`drift`]. Reading what does not exist gives
//! `None`, and deleting it succeeds.

mod account;
mod admin;
mod client;
mod clusters;
mod credentials;
mod drift;
mod external_auth;
mod faults;
mod log_forwarders;
mod node_pools;
mod oauth;
mod search;
mod session;
mod transport;
mod upgrades;
mod versions;

pub use account::{Account, OidcConfig, Operator, StsPolicy};
pub use admin::generate_password;
pub use client::{Item, Ocm};
pub use clusters::{CREATOR_ARN, Cluster, ClusterState};
pub use credentials::Credentials;
pub use drift::drift;
pub use external_auth::BreakGlass;
pub use node_pools::{Autoscaling, LAST_NODE_POOL, NodePool, NodePoolStatus};
pub use oauth::ClusterToken;
pub use upgrades::{Gate, Target, Upgrade, UpgradeState};
pub use versions::{Release, Version};
