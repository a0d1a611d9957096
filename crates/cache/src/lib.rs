//! One watch per kind, with sync state, indexes and fan-out.

mod key;
mod unavailable;
mod watched;

pub use capstan_gate::Kind;
pub use k8s_openapi::apimachinery::pkg::apis::meta::v1::ObjectMeta;
pub use key::Key;
pub use unavailable::{Cause, FetchError, Unavailable};
pub use watched::Watched;
