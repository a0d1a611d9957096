//! Azure Resource Manager's REST API, for the kinds that self-managed clusters use.
//!
//! It shares no code with `capstan-arm`, so that a mistake in one shows in the other.

mod balancers;
mod catalogue;
mod envelope;
mod error;
mod governance;
mod http;
mod inject;
mod json;
mod machines;
mod network;
mod operations;
mod path;
mod profile;
mod read;
mod references;
mod scale_sets;
mod security_groups;
mod state;
mod subscription;
mod write;

pub use error::ArmError;
pub(crate) use http::routes;
pub use inject::{Effect, Injection, When};
pub use subscription::{Request, Subscription};
