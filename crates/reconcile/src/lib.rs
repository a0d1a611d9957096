//! Queue, retry policy and lifecycle driver.
//!
//! A provider implements [`Infrastructure`] or [`Controller`] for each kind and lists them in
//! [`Controllers`]. The [`Runtime`] does the rest.

pub mod annotations;

mod access;
mod api;
mod backoff;
mod clock;
mod context;
mod declaration;
mod demand;
mod dependencies;
mod driver;
mod events;
mod file_readers;
mod gating;
mod grace;
mod holds;
mod meta;
mod metrics;
mod ownership;
mod pass;
mod pool;
mod provider;
mod queue;
mod reader;
mod rehearsal;
mod release;
mod runtime;
mod shared;
mod sources;
mod standing;
mod steps;
mod subject;
mod untyped;
mod writer;

pub use access::Access;
pub use capstan_cache::Untyped;
pub use capstan_contract::{Condition, Contract, Truth};
pub use capstan_door::{Change, Door, Fault, Why};
pub use capstan_gate::KindName;
pub use context::Waker;
pub use declaration::{Declaration, Need, Role};
pub use file_readers::FileReaders;
pub use holds::Held;
pub use ownership::{Mark, Ownership, Proof, Saved};
pub use pass::Pass;
pub use provider::{Cloud, Controller, Infrastructure, Progress, Unsupported};
pub use reader::{Reader, SecretData};
pub use rehearsal::{Ending, Rehearsal, Rehearsed};
pub use release::{Release, Released, release};
pub use runtime::{Controllers, Options, Runtime};
pub use writer::Writer;
