//! A client of Azure Resource Manager and Entra ID.
//!
//! [`Arm`] is one identity's connection to one subscription. Each step of a controller begins with
//! [`Arm::observe`], which waits for nothing: it says whether a resource is absent, busy or
//! settled, and reports the failure of an operation that was begun on it.

mod cache;
mod change;
mod client;
mod compare;
mod credentials;
mod entra;
mod environment;
mod faults;
mod id;
mod merge;
mod operation;
mod quota;
mod read;
mod resource;
mod resume;
mod skus;
mod versions;
mod wire;

pub use client::Arm;
pub use compare::{covers, difference};
pub use credentials::{Account, Credentials, Proof};
pub use entra::{Entra, Token};
pub use environment::{Environment, location};
pub use faults::reason;
pub use id::Id;
pub use merge::merged;
pub use operation::Step;
pub use read::Seen;
pub use resource::Resource;
pub use skus::{Sku, Skus};
