//! Faults that a test injects into the calls of a manager.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use anyhow::Result;
use capstan_testbed::wait::until;
use serde_json::Value;
use tokio_util::sync::CancellationToken;

use crate::Call;
use crate::error::{Answer, ApiError};

/// Selects calls.
#[must_use]
pub struct On {
    action: Option<String>,
    matches: Box<dyn Fn(&Value) -> bool + Send + Sync>,
    skip: usize,
    times: usize,
}

impl On {
    pub fn any() -> Self {
        Self {
            action: None,
            matches: Box::new(|_| true),
            skip: 0,
            times: usize::MAX,
        }
    }

    /// In whichever service has an action of that name.
    pub fn action(action: &str) -> Self {
        Self {
            action: Some(action.into()),
            ..Self::any()
        }
    }

    /// Only where the parameters are so.
    pub fn when(mut self, matches: impl Fn(&Value) -> bool + Send + Sync + 'static) -> Self {
        self.matches = Box::new(matches);
        self
    }

    /// Lets the first `count` matches pass.
    pub fn after(mut self, count: usize) -> Self {
        self.skip = count;
        self
    }

    pub fn times(mut self, times: usize) -> Self {
        self.times = times;
        self
    }
}

#[derive(Clone, Debug)]
pub enum Fault {
    Error(ApiError),
    /// As IAM refuses the action.
    Deny,
    Throttle,
    /// AWS acts, and the connection breaks in place of its reply.
    LoseReply,
    /// The request waits until the fault is lifted.
    Hold,
    /// AWS acts, and its reply waits until the fault is lifted.
    HoldReply,
}

impl Fault {
    /// With the status that the API reference gives to that code.
    pub fn error(code: &str, message: &str) -> Self {
        let lacks_capacity = code.starts_with("Insufficient") && code.ends_with("Capacity");
        let status = match code {
            "InternalError" | "InternalFailure" | "ServerException" | "ServiceFailure" => 500,
            "ServiceUnavailable" | "Unavailable" | "RequestLimitExceeded" => 503,
            _ if lacks_capacity => 500,
            _ => 400,
        };
        Self::Error(ApiError::new(code, message).status(status))
    }
}

/// A fault in force. Dropping this leaves it so.
#[derive(Clone)]
pub struct Injected(Arc<Active>);

struct Active {
    on: On,
    fault: Fault,
    matched: AtomicUsize,
    hits: AtomicUsize,
    lifted: CancellationToken,
}

impl Injected {
    pub(crate) fn new(on: On, fault: Fault) -> Self {
        Self(Arc::new(Active {
            on,
            fault,
            matched: AtomicUsize::new(0),
            hits: AtomicUsize::new(0),
            lifted: CancellationToken::new(),
        }))
    }

    /// How often it has happened. One that follows AWS's work counts only then.
    pub fn hits(&self) -> usize {
        self.0.hits.load(Ordering::SeqCst)
    }

    pub async fn wait_hits(&self, count: usize) -> Result<()> {
        let what = format!(
            "{:?} to meet {:?} {count} times",
            self.0.fault, self.0.on.action
        );
        until(&what, || self.hits() >= count).await
    }

    /// Ends the fault, and releases what it holds.
    pub fn lift(&self) {
        self.0.lifted.cancel();
    }

    pub(crate) fn fault(&self) -> &Fault {
        &self.0.fault
    }

    /// Counts a match, and says whether the fault applies to it.
    pub(crate) fn takes(&self, call: &Call) -> bool {
        let Active {
            on,
            matched,
            lifted,
            ..
        } = &*self.0;
        !lifted.is_cancelled()
            && on.action.as_ref().is_none_or(|it| *it == call.action)
            && (on.matches)(&call.params)
            && (matched.fetch_add(1, Ordering::SeqCst).checked_sub(on.skip))
                .is_some_and(|applied| applied < on.times)
    }

    fn follows_the_work(&self) -> bool {
        matches!(self.fault(), Fault::LoseReply | Fault::HoldReply)
    }

    pub(crate) async fn before(&self, call: &Call, caller: &str) -> Answer<()> {
        if !self.follows_the_work() {
            self.0.hits.fetch_add(1, Ordering::SeqCst);
        }
        match self.fault() {
            Fault::Error(error) => return Err(error.clone()),
            Fault::Deny => return Err(call.denial(caller)),
            Fault::Throttle => return Err(call.throttling()),
            Fault::Hold => self.0.lifted.cancelled().await,
            Fault::LoseReply | Fault::HoldReply => {}
        }
        Ok(())
    }

    pub(crate) async fn after(&self) {
        if self.follows_the_work() {
            self.0.hits.fetch_add(1, Ordering::SeqCst);
        }
        if matches!(self.fault(), Fault::HoldReply) {
            self.0.lifted.cancelled().await;
        }
    }
}

impl Call {
    /// How its service asks for a pause.
    pub fn throttling(&self) -> ApiError {
        let (code, status) = match self.service.as_str() {
            "ec2" => ("RequestLimitExceeded", 503),
            "s3" => ("SlowDown", 503),
            "eks" => ("TooManyRequestsException", 429),
            "autoscaling" | "elb" | "elbv2" | "iam" | "sts" => ("Throttling", 400),
            _ => ("ThrottlingException", 400),
        };
        ApiError::new(code, "Rate exceeded").status(status)
    }
}
