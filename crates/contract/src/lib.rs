//! Cluster API's objects and status fields under both contracts.
//!
//! The views hold only what providers use, and read the same from v1beta1 and v1beta2.

mod fields;
pub mod names;
mod status;
mod views;

pub use status::{Condition, Contract, Truth};
pub use views::{
    Cluster, Endpoint, Machine, MachinePool, Network, Reference, cluster_name, owner_name,
};
