//! EKS control planes.

mod access;
mod admission;
mod cluster;
mod control_plane;
mod names;
mod status;
mod version;
mod workload;

pub use access::*;
pub(crate) use admission::admit;
pub use admission::unsupported;
pub use cluster::*;
pub use control_plane::*;
pub use names::{cluster_name, generated_name};
pub use status::*;
pub use version::Minor;
pub use workload::*;
