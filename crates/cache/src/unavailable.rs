use std::fmt;

use capstan_gate::Kind;

/// Why a kind, or one object of it, cannot be read now. The text is stable and names the cure.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Unavailable {
    pub kind: Kind,
    pub cause: Cause,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Cause {
    /// There is no such CRD, and so no such object.
    Absent,
    NotEstablished,
    /// Served, but only at these versions.
    OtherVersions(Vec<String>),
    Forbidden,
    Syncing,
    Failing(String),
    /// Concerns the one object that was asked for.
    Undecodable(String),
}

impl Unavailable {
    /// A reason for a condition or a metric label.
    pub fn reason(&self) -> &'static str {
        match self.cause {
            Cause::Absent => "KindNotInstalled",
            Cause::NotEstablished => "KindNotEstablished",
            Cause::OtherVersions(_) => "VersionNotServed",
            Cause::Forbidden => "KindForbidden",
            Cause::Syncing => "CacheSyncing",
            Cause::Failing(_) => "KindFailing",
            Cause::Undecodable(_) => "ObjectUndecodable",
        }
    }
}

impl fmt::Display for Unavailable {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (kind, crd) = (&self.kind, self.kind.crd_name());
        let resource = crd.trim_end_matches('.');
        match &self.cause {
            Cause::Absent => write!(f, "{kind} is not installed: install the CRD {crd}"),
            Cause::NotEstablished => write!(
                f,
                "{kind} is not served yet: check the conditions and served versions of the CRD {crd}"
            ),
            Cause::OtherVersions(served) => write!(
                f,
                "{kind} is served only at {}: install a release of the CRD {crd} that serves {}",
                served.join(", "),
                kind.versions().join(" or ")
            ),
            Cause::Forbidden => write!(
                f,
                "{kind} is forbidden: grant get, list and watch on {resource} to this manager"
            ),
            Cause::Syncing => write!(f, "{kind} is being listed"),
            Cause::Failing(why) => write!(f, "{kind} cannot be listed: {why}"),
            Cause::Undecodable(why) => write!(f, "{kind} {why}: correct or delete that object"),
        }
    }
}

impl std::error::Error for Unavailable {}

/// Why a live read gave no answer.
#[derive(Debug, thiserror::Error)]
pub enum FetchError {
    #[error(transparent)]
    Unavailable(#[from] Unavailable),
    #[error(transparent)]
    Api(#[from] kube::Error),
    #[error("the API server did not answer in time")]
    TimedOut,
}
