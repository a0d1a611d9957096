//! The process that runs a provider.
//!
//! A provider's `main` describes itself to a [`Manager`] and calls [`Manager::run`]. Flags, the
//! Lease, probes, metrics, webhooks and the subcommands are the same for every provider.

mod client;
mod commands;
mod exit;
mod flags;
mod issuer;
mod manager;
mod manifests;
mod serve;

pub use flags::{Config, FeatureGate, Flag};
pub use manager::Manager;
/// For a provider's `#[global_allocator]`. Objects are mostly short strings, which it makes faster
/// and packs closer than the C library does.
pub use mimalloc::MiMalloc as Allocator;
