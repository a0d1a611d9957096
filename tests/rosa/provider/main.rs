//! capa-manager's ROSA controllers against a real API server, the fake OCM and moto.

mod access;
mod creation;
mod credentials;
mod deletion;
mod fields;
mod incident;
mod ownership;
mod pools;
mod real_core;
mod updates;

use anyhow::{Result, ensure};
use serde_json::Value;

/// Checks that `actual` has everything in `expected`. Lists must be equally long.
fn includes(actual: &Value, expected: &Value) -> Result<()> {
    fn check(at: &str, actual: &Value, expected: &Value) -> Result<()> {
        match (actual, expected) {
            (_, Value::Object(fields)) => fields
                .iter()
                .try_for_each(|(name, field)| check(&format!("{at}/{name}"), &actual[name], field)),
            (Value::Array(actual), Value::Array(expected)) if actual.len() == expected.len() => {
                actual
                    .iter()
                    .zip(expected)
                    .try_for_each(|(actual, expected)| check(at, actual, expected))
            }
            _ => {
                ensure!(actual == expected, "{at} is {actual}, not {expected}");
                Ok(())
            }
        }
    }
    check("", actual, expected)
}
