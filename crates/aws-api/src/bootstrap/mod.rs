//! Bootstrap configurations of EKS nodes.

mod admission;
mod eks_config;
mod host;
mod nodeadm;

pub(crate) use admission::admit;
pub use eks_config::*;
pub use host::*;
pub use nodeadm::*;

/// The condition that is true once the Secret holds the data.
pub const DATA_SECRET_AVAILABLE: &str = "DataSecretAvailable";
