//! Which kinds are served, and at which version.
//!
//! Discovery, asked one group at a time, says what is served. A metadata watch on CRDs says when
//! to ask again, and tells a missing CRD from one that is not established.

mod crds;
mod discovery;
pub mod feed;
mod gate;
mod kind;
mod named;
pub mod wire;

pub use gate::{Availability, Gate};
pub use kind::Kind;
pub use named::KindName;
