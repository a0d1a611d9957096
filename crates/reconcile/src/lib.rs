//! Queue, retry policy and lifecycle driver.
