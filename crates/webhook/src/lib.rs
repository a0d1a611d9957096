//! TLS server for admission and conversion.
//!
//! [`Hooks`] turns plain functions into an HTTP router, and [`Server`] serves that router, or any
//! other, over TLS with a [`Certificate`] that follows its files.

mod admission;
mod certificate;
mod conversion;
mod hooks;
mod limits;
mod metrics;
mod policy;
mod router;
mod server;
#[cfg(test)]
mod tests;

pub use admission::{GroupVersionKind, Operation, Refusal, Request, Verdict};
pub use certificate::{Certificate, CertificateError, Supply};
pub use hooks::Hooks;
pub use limits::Limits;
pub use policy::{PolicyError, TlsPolicy};
pub use server::Server;
