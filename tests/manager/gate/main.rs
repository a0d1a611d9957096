//! The gate, the caches and the retry policy, seen from outside capd-manager.
//!
//! Times are only printed: run with `--nocapture` to see them.

#[path = "../bed.rs"]
mod bed;
mod crds;
mod isolation;
mod retry;
mod turn;
mod upgrade;
mod watches;
