//! Pooled clients for workload clusters: their Nodes, and other objects as JSON.
//!
//! Every call goes through a [`capstan_door::Door`]. No fault is `Denied` or `Throttled`: one
//! cluster's trouble must not hold up the cloud account that it shares with others.

mod kubeconfig;
mod node;
mod pool;
mod workload;

pub use node::{Address, Node, Taint};
pub use pool::Pool;
pub use workload::{Objects, Workload};

/// The key of the kubeconfig in its Secret.
pub const SECRET_KEY: &str = "value";

/// The Secret in which Cluster API keeps a cluster's kubeconfig.
pub fn secret_name(cluster: &str) -> String {
    format!("{cluster}-kubeconfig")
}
