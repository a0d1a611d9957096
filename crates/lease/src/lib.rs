//! Leader election on a Kubernetes Lease, safe beside client-go's elector.
//!
//! Two rules keep leaders apart. Every write is conditional on the version that was read, so a
//! race has one winner. And no wall clock is ever read from a Lease: a leader stops
//! `renew_deadline` after it *sent* its last good renewal, while a standby waits the longer
//! `lease_duration` after it *saw* the last change, each on its own monotonic clock.

mod campaign;
mod clock;
mod elector;
mod leadership;
mod lock;
mod metrics;
mod observation;
mod settings;
mod watch;

pub use elector::Elector;
pub use leadership::Leadership;
pub use settings::{Settings, SettingsError, identity};
