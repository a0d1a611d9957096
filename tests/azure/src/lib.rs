//! What the suites for self-managed Azure clusters share.

mod bed;
mod fixtures;
mod site;
mod waits;

pub use bed::Bed;
pub use capstan_fake_azure::{ArmError, Effect, Subscription, When};
pub use fixtures::*;
pub use site::{FLAGS, Login, Site};
