//! Metrics, logs and traces.
//!
//! Other crates publish metrics through [`register`] and log with plain `tracing`.

mod logs;
mod metrics;
mod process;
mod start;
mod traces;

pub use logs::LogFormat;
pub use metrics::{CONTENT_TYPE, duration_histogram, encode, register, register_collector};
pub use start::{Settings, Telemetry, set_verbosity, start};
