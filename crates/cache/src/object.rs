//! Reading one object.

use std::panic::{AssertUnwindSafe, catch_unwind};

use capstan_gate::wire;

use crate::{Cause, Key, ObjectMeta, Watched};

/// A decoder's complaint may quote a value of any length, and ends up in a condition.
const COMPLAINT_CHARS: usize = 300;

pub fn decode<T: Watched>(version: &str, text: &[u8]) -> Result<T, String> {
    let json =
        wire::object(text).map_err(|_| "it is nested too deeply or holds a number out of range")?;
    catch_unwind(AssertUnwindSafe(|| T::decode(version, json)))
        .unwrap_or_else(|_| Err("its decoder panicked".to_owned()))
        .map_err(|why| why.chars().take(COMPLAINT_CHARS).collect())
}

pub fn undecodable(key: &Key, why: &str) -> Cause {
    Cause::Undecodable(format!("{key} cannot be read ({why})"))
}

/// A resource version as a number that grows with each write to its kind. Zero if it is no number.
pub fn revision(resource_version: &str) -> u64 {
    resource_version.parse().unwrap_or(0)
}

pub fn revision_of(meta: &ObjectMeta) -> u64 {
    meta.resource_version.as_deref().map_or(0, revision)
}
