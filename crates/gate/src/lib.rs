//! Which kinds are served, and at which version.

mod kind;

pub use kind::Kind;
