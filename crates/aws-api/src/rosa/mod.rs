//! Red Hat OpenShift Service on AWS, with hosted control planes.

mod cluster;
mod control_plane;
mod external_auth;
mod network;
mod pool;
mod role_config;

pub use cluster::*;
pub use control_plane::*;
pub use external_auth::*;
pub use network::*;
pub use pool::*;
pub use role_config::*;
