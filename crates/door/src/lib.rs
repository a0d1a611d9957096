//! The guarded door that every cloud call goes through.
//!
//! A protocol client wraps each request in [`Door::read`] or [`Door::change`] and classifies what
//! goes wrong as a [`Fault`]. The door adds the deadline, the account's budget, the span and the
//! metrics, and asks the surrounding reconcile's [`Guard`] before any mutation.

mod account;
mod door;
mod fault;
mod guard;
mod http;
mod metrics;

pub use door::Door;
pub use fault::{Fault, Why};
pub use guard::{Action, Change, Guard, guarded, unguarded};
pub use http::{retry_after, root_cause};
