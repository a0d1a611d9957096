//! The annotations that Capstan stores on objects, and those that users set for it.

use std::time::Duration;

use capstan_cache::ObjectMeta;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::backoff;
use crate::meta::Meta;

/// Starts every annotation and finalizer of ours.
pub const PREFIX: &str = "capstan.dev/";
pub const RECORD: &str = "capstan.dev/record";
pub const BACKOFF: &str = "capstan.dev/backoff";
pub const ORPHAN: &str = "capstan.dev/orphan";
pub const PROTECT: &str = "capstan.dev/protect";

/// The format version of both stored annotations.
pub(crate) const FORMAT: u32 = 1;

/// How a record came to be, which decides what it may claim.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Origin {
    /// Written before anything was created.
    Made,
    /// The object had a finalizer and no record.
    Recovered,
    /// The object had a finalizer and another object's record.
    Copied,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Envelope {
    pub format: u32,
    pub namespace: String,
    pub name: String,
    pub token: String,
    pub origin: Origin,
    pub record: Value,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum StoredRecord {
    /// Absent or garbled.
    Missing,
    Copied,
    /// Written by a later release; it must not be overwritten or guessed at.
    Newer(u64),
    Own(Envelope),
}

impl StoredRecord {
    pub fn read(object: &ObjectMeta) -> Self {
        let text = object.annotation(RECORD).unwrap_or_default();
        let json: Value = serde_json::from_str(text).unwrap_or_default();
        let key = object.key();
        match json["format"].as_u64() {
            None => Self::Missing,
            Some(format) if format > FORMAT.into() => Self::Newer(format),
            Some(_) => match serde_json::from_value::<Envelope>(json) {
                Ok(own) if own.namespace == key.namespace && own.name == key.name => Self::Own(own),
                Ok(_) => Self::Copied,
                Err(_) => Self::Missing,
            },
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum FaultClass {
    Transient,
    Throttled,
    Rejected,
    Denied,
}

impl FaultClass {
    pub(crate) const ALL: [Self; 4] = [
        Self::Transient,
        Self::Throttled,
        Self::Rejected,
        Self::Denied,
    ];

    pub fn as_str(self) -> &'static str {
        match self {
            Self::Transient => "transient",
            Self::Throttled => "throttled",
            Self::Rejected => "rejected",
            Self::Denied => "denied",
        }
    }
}

/// A run of failures. Attempts follow from `since` alone, so this is written once per run.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Backoff {
    pub(crate) format: u32,
    pub class: FaultClass,
    /// The first failure.
    pub since: Timestamp,
    /// Of the spec and inputs that failed.
    pub(crate) fingerprint: String,
    /// The end of the pause that a throttling service asked for.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) until: Option<Timestamp>,
}

impl Backoff {
    pub fn read(object: &ObjectMeta) -> Option<Self> {
        serde_json::from_str(object.annotation(BACKOFF)?).ok()
    }

    /// How long after `now` the object will next be tried, unless it changes.
    pub fn next_attempt_in(&self, now: Timestamp) -> Duration {
        backoff::next_attempt_in(self, now)
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn object(name: &str, annotation: &str, text: &str) -> ObjectMeta {
        let json = json!({"namespace": "team", "name": name, "annotations": {annotation: text}});
        serde_json::from_value(json).unwrap()
    }

    #[test]
    fn a_format_1_record_opens_whole() {
        let sample = include_str!("../samples/record-1.json").trim();
        let StoredRecord::Own(record) = StoredRecord::read(&object("web", RECORD, sample)) else {
            panic!("the sample did not open");
        };
        assert_eq!(serde_json::to_string(&record).unwrap(), sample);
        let copy = StoredRecord::read(&object("copy", RECORD, sample));
        assert_eq!(copy, StoredRecord::Copied);
    }

    #[test]
    fn format_1_back_offs_open_whole() {
        for sample in include_str!("../samples/backoff-1.jsonl").lines() {
            let backoff = Backoff::read(&object("web", BACKOFF, sample)).unwrap();
            assert_eq!(serde_json::to_string(&backoff).unwrap(), sample);
        }
    }

    #[test]
    fn garbled_and_newer_records_are_told_apart() {
        let read = |text| StoredRecord::read(&object("web", RECORD, text));
        assert_eq!(read("{\"format\":1,"), StoredRecord::Missing);
        assert_eq!(read("[1]"), StoredRecord::Missing);
        assert_eq!(read("{\"format\":2}"), StoredRecord::Newer(2));
    }
}
