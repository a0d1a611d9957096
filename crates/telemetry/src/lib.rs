//! Metrics, logs and traces.

mod metrics;

pub use metrics::{CONTENT_TYPE, duration_histogram, encode, register, register_collector};
