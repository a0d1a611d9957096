//! One watch per kind, with sync state, indexes and fan-out.
//!
//! A [`Store`] holds every object of a kind. A [`Sparse`] holds only those in use. Neither says
//! "not found" unless it knows, and neither logs while it waits.

mod caches;
mod index;
mod kept;
mod key;
mod link;
mod object;
mod packed;
mod sparse;
mod store;
mod subscribers;
mod table;
mod unavailable;
mod untyped;
mod watched;

pub use caches::Caches;
pub use capstan_gate::Kind;
pub use k8s_openapi::apimachinery::pkg::apis::meta::v1::ObjectMeta;
pub use key::Key;
pub use sparse::{Sparse, SparseEvent};
pub use store::{Event, Store};
pub use unavailable::{Cause, FetchError, Unavailable};
pub use untyped::Untyped;
pub use watched::Watched;

#[cfg(test)]
mod tests;
