//! Faults that a test asks for.

use std::sync::Arc;
use std::sync::atomic::Ordering::SeqCst;
use std::sync::atomic::{AtomicBool, AtomicUsize};

use serde_json::Value;

use super::ArmError;

/// Which requests are meant: by method, and by a part of the path in any case. A `$` at the end of
/// the part stands for the end of the path.
#[derive(Clone, Debug)]
pub struct When {
    method: Option<&'static str>,
    part: String,
    times: usize,
}

#[derive(Clone, Debug)]
pub enum Effect {
    Refuse(ArmError),
    /// A 429 that asks for a pause of so many seconds.
    Throttle(u32),
    /// The operation is accepted, and runs until the injection is lifted.
    Hold,
    /// The operation is accepted, and fails.
    Fail(ArmError),
    /// This status, these headers and this body, and nothing is done.
    Reply(u16, Vec<(&'static str, String)>, Value),
}

/// It stays in force when dropped.
#[derive(Clone)]
pub struct Injection(Arc<Inner>);

struct Inner {
    when: When,
    effect: Effect,
    hits: AtomicUsize,
    is_lifted: AtomicBool,
}

impl When {
    pub fn any(part: &str) -> Self {
        Self {
            method: None,
            part: part.to_lowercase(),
            times: usize::MAX,
        }
    }

    pub fn get(part: &str) -> Self {
        Self::of("GET", part)
    }

    pub fn put(part: &str) -> Self {
        Self::of("PUT", part)
    }

    pub fn patch(part: &str) -> Self {
        Self::of("PATCH", part)
    }

    pub fn post(part: &str) -> Self {
        Self::of("POST", part)
    }

    pub fn delete(part: &str) -> Self {
        Self::of("DELETE", part)
    }

    #[must_use]
    pub fn times(self, times: usize) -> Self {
        Self { times, ..self }
    }

    fn of(method: &'static str, part: &str) -> Self {
        let method = Some(method);
        Self {
            method,
            ..Self::any(part)
        }
    }
}

impl Injection {
    pub(super) fn new(when: When, effect: Effect) -> Self {
        Self(Arc::new(Inner {
            when,
            effect,
            hits: AtomicUsize::new(0),
            is_lifted: AtomicBool::new(false),
        }))
    }

    pub fn hits(&self) -> usize {
        self.0.hits.load(SeqCst)
    }

    pub fn lift(&self) {
        self.0.is_lifted.store(true, SeqCst);
    }

    pub(super) fn is_lifted(&self) -> bool {
        self.0.is_lifted.load(SeqCst)
    }

    pub(super) fn effect(&self) -> &Effect {
        &self.0.effect
    }

    pub(super) fn matches(&self, method: &str, path: &str) -> bool {
        let when = &self.0.when;
        !self.is_lifted()
            && self.hits() < when.times
            && when.method.is_none_or(|it| it == method)
            && format!("{}$", path.to_lowercase()).contains(&when.part)
    }

    pub(super) fn count(&self) {
        self.0.hits.fetch_add(1, SeqCst);
    }
}
