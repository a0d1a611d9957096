//! Proof that a cloud resource belongs to an object. A name alone never is one.

use capstan_cache::{ObjectMeta, Watched};
use capstan_door::{Fault, Why};
use serde::{Deserialize, Serialize};

use crate::Infrastructure;
use crate::annotations::{Origin, StoredRecord};
use crate::meta::Meta;

/// What is written on each resource as it is created, in labels or tags.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Mark {
    pub namespace: String,
    pub name: String,
    /// A UUID, unchanged for the object's life. It also serves as an idempotency token.
    pub token: String,
}

#[derive(Clone, Debug, PartialEq, Eq)]
#[must_use]
pub enum Ownership {
    Ours,
    Foreign(Why),
    /// Another object has the same claim to it.
    Contested(Why),
}

impl Ownership {
    /// For use and change: anything but our own resource is a refusal.
    pub fn require(self) -> Result<(), Fault> {
        match self {
            Self::Ours => Ok(()),
            Self::Foreign(why) | Self::Contested(why) => Err(Fault::Rejected(why)),
        }
    }

    /// For deletion: a foreign resource is left alone and holds nothing up.
    pub fn may_destroy(self) -> Result<bool, Fault> {
        match self {
            Self::Ours => Ok(true),
            Self::Foreign(_) => Ok(false),
            Self::Contested(why) => Err(Fault::Rejected(why)),
        }
    }
}

/// An object's title to cloud resources.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Proof {
    pub(crate) mark: Mark,
    pub(crate) origin: Origin,
    /// The object's claims, each with a rival that has it too.
    pub(crate) claims: Vec<(String, Option<String>)>,
}

impl Proof {
    pub fn mark(&self) -> &Mark {
        &self.mark
    }

    /// Whether the object's resources may predate its record: then they may lack the token, and
    /// must also be looked for as the Go provider would.
    pub fn is_recovered(&self) -> bool {
        self.origin != Origin::Made
    }

    /// Judges a resource by the mark found on it.
    ///
    /// The Go providers' marks name no namespace. Once it has checked those, the caller passes the
    /// resource's key as `claim`; an unmarked resource is ours only if the object already had a
    /// finalizer and no record, lists that key in [`Infrastructure::claims`], and is alone in that.
    pub fn owns(&self, resource: &str, found: Option<&Mark>, claim: Option<&str>) -> Ownership {
        let foreign = |whose: String| {
            let message = format!("{resource} exists and {whose}; remove it or use another name");
            Ownership::Foreign(Why::new("NameClash", message))
        };
        if let Some(found) = found {
            let same_object =
                found.namespace == self.mark.namespace && found.name == self.mark.name;
            let owner = format!("{}/{}", found.namespace, found.name);
            return match same_object {
                true if found.token == self.mark.token || self.is_recovered() => Ownership::Ours,
                true => foreign(format!("was made for an earlier or another {owner}")),
                false => foreign(format!("belongs to {owner}")),
            };
        }
        match self
            .claims
            .iter()
            .find(|(key, _)| Some(key.as_str()) == claim)
        {
            Some((_, None)) => Ownership::Ours,
            Some((_, Some(rival))) => Ownership::Contested(Why::new(
                "NameClash",
                format!(
                    "{resource} is also claimed by {rival}, and nothing on it says whose it is; \
                     annotate the wrong one with capstan.dev/orphan=true and delete it"
                ),
            )),
            None => foreign("was not made for this object".into()),
        }
    }
}

/// A record that the API server has stored. Only the driver makes one.
#[derive(Debug)]
#[non_exhaustive]
pub struct Saved<R> {
    pub record: R,
    pub proof: Proof,
    /// Whether this run added the finalizer, so that nothing was ever sent for the object.
    pub is_first: bool,
}

pub(crate) const CLAIMS_INDEX: &str = "claims";

/// The claims of an object that the Go provider may have reconciled.
pub(crate) fn standing_claims<I: Infrastructure>(object: &I::Object) -> Vec<String> {
    if may_claim(object.meta()) {
        I::claims(object)
    } else {
        Vec::new()
    }
}

fn may_claim(object: &ObjectMeta) -> bool {
    match StoredRecord::read(object) {
        StoredRecord::Missing => !object.finalizers().is_empty(),
        StoredRecord::Own(record) => record.origin == Origin::Recovered,
        StoredRecord::Newer(_) => true,
        StoredRecord::Copied => false,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn mark(namespace: &str, token: &str) -> Mark {
        Mark {
            namespace: namespace.into(),
            name: "web".into(),
            token: token.into(),
        }
    }

    fn proof(origin: Origin, claims: &[(&str, Option<&str>)]) -> Proof {
        let claims = claims
            .iter()
            .map(|(key, rival)| (key.to_string(), rival.map(Into::into)));
        Proof {
            mark: mark("team", "1"),
            origin,
            claims: claims.collect(),
        }
    }

    #[test]
    fn a_marked_resource_needs_the_namespace_and_the_token() {
        let owns = |origin, found| {
            proof(origin, &[])
                .owns("a", Some(&found), None)
                .may_destroy()
        };
        assert_eq!(owns(Origin::Made, mark("team", "1")), Ok(true));
        assert_eq!(owns(Origin::Made, mark("team", "2")), Ok(false));
        assert_eq!(owns(Origin::Recovered, mark("team", "2")), Ok(true));
        assert_eq!(owns(Origin::Recovered, mark("other", "1")), Ok(false));
    }

    #[test]
    fn an_unmarked_resource_needs_an_uncontested_claim() {
        let owns = |claims, key| {
            proof(Origin::Recovered, claims)
                .owns("a", None, key)
                .may_destroy()
        };
        assert_eq!(owns(&[("web", None)], Some("web")), Ok(true));
        assert_eq!(owns(&[("web", None)], Some("db")), Ok(false));
        assert_eq!(owns(&[("web", None)], None), Ok(false));
        assert!(owns(&[("web", Some("other/web"))], Some("web")).is_err());
    }
}
