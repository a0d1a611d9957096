//! Faults that a test asks for.

use crate::message::Request;

/// Applies to an account's matching requests, for ever unless [`Rule::times`] says otherwise.
#[derive(Clone, Debug)]
#[must_use]
pub struct Rule {
    method: String,
    path_suffix: String,
    pub(crate) fault: Injected,
    left: usize,
}

#[derive(Clone, Debug)]
pub(crate) enum Injected {
    Refuse(u16, String),
    Throttle(u64),
    LoseReply,
}

impl Rule {
    /// An empty method or suffix matches any. Logins end in `/token`. By default OCM answers 500.
    pub fn on(method: &str, path_suffix: &str) -> Self {
        Self {
            method: method.into(),
            path_suffix: path_suffix.into(),
            fault: Injected::Refuse(500, "Internal server error".into()),
            left: usize::MAX,
        }
    }

    pub fn refuse(self, status: u16, reason: &str) -> Self {
        let fault = Injected::Refuse(status, reason.into());
        Self { fault, ..self }
    }

    /// Answers 429 with this `Retry-After`.
    pub fn throttle(self, seconds: u64) -> Self {
        let fault = Injected::Throttle(seconds);
        Self { fault, ..self }
    }

    /// Does what was asked, and closes the connection without a word.
    pub fn lose_reply(self) -> Self {
        let fault = Injected::LoseReply;
        Self { fault, ..self }
    }

    pub fn times(self, left: usize) -> Self {
        Self { left, ..self }
    }

    pub(crate) fn fire(&mut self, request: &Request) -> Option<Injected> {
        let matches = (self.method.is_empty() || self.method == request.method)
            && request.path.ends_with(&self.path_suffix);
        if !matches {
            return None;
        }
        self.left = self.left.checked_sub(1)?;
        Some(self.fault.clone())
    }
}
