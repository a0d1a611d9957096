use std::borrow::Cow;
use std::fmt;
use std::time::Duration;

/// A cause, split into the part that may be stored in a condition and the part that may not.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Why {
    /// A CamelCase word for the condition's `reason`.
    pub reason: Cow<'static, str>,
    /// Names the cause and the cure. It must read the same on every attempt, since each
    /// difference is a status write.
    pub message: String,
    /// Request ids, times and command output. Shown only in logs and Events.
    pub detail: Option<String>,
}

impl Why {
    pub fn new(reason: impl Into<Cow<'static, str>>, message: impl Into<String>) -> Self {
        Self {
            reason: reason.into(),
            message: message.into(),
            detail: None,
        }
    }

    #[must_use]
    pub fn with_detail(mut self, detail: impl fmt::Display) -> Self {
        self.detail = Some(detail.to_string());
        self
    }
}

impl fmt::Display for Why {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.detail {
            Some(detail) => write!(f, "{}: {detail}", self.message),
            None => f.write_str(&self.message),
        }
    }
}

/// What stopped a step. Providers classify; only the driver schedules the next attempt.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Fault {
    /// The request is wrong, and will be until somebody changes something.
    Rejected(Why),
    /// The credential is wrong. Every object that shares it backs off together, so a missing
    /// permission on one resource is `Rejected` instead.
    Denied(Why),
    /// The service asked the whole account to pause for this long.
    Throttled(Duration),
    /// It may well work next time.
    Transient(Why),
    /// Another Kubernetes object must change first. No timer is set: what was read wakes us.
    Waiting(Why),
    /// The guard withheld a mutation, and the reconcile must end. Pass it on unchanged.
    Halted,
}

impl Fault {
    pub fn rejected(reason: &'static str, message: impl Into<String>) -> Self {
        Self::Rejected(Why::new(reason, message))
    }

    pub fn denied(reason: &'static str, message: impl Into<String>) -> Self {
        Self::Denied(Why::new(reason, message))
    }

    pub fn transient(reason: &'static str, message: impl Into<String>) -> Self {
        Self::Transient(Why::new(reason, message))
    }

    pub fn waiting(reason: &'static str, message: impl Into<String>) -> Self {
        Self::Waiting(Why::new(reason, message))
    }

    /// Attaches text that varies between attempts; see [`Why::detail`].
    #[must_use]
    pub fn with_detail(mut self, detail: impl fmt::Display) -> Self {
        if let Self::Rejected(why) | Self::Denied(why) | Self::Transient(why) | Self::Waiting(why) =
            &mut self
        {
            why.detail = Some(detail.to_string());
        }
        self
    }

    pub fn why(&self) -> Why {
        match self {
            Self::Rejected(why) | Self::Denied(why) | Self::Transient(why) | Self::Waiting(why) => {
                why.clone()
            }
            Self::Throttled(pause) => Why::new(
                "Throttled",
                "the service is limiting this account's requests; waiting as long as it asks",
            )
            .with_detail(format_args!("{pause:.1?}")),
            Self::Halted => Why::new("Halted", "the change was withheld"),
        }
    }

    /// The class as spelt in metrics and annotations.
    pub fn class(&self) -> &'static str {
        match self {
            Self::Rejected(_) => "rejected",
            Self::Denied(_) => "denied",
            Self::Throttled(_) => "throttled",
            Self::Transient(_) => "transient",
            Self::Waiting(_) => "waiting",
            Self::Halted => "halted",
        }
    }
}

impl fmt::Display for Fault {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.why().fmt(f)
    }
}

impl std::error::Error for Fault {}
