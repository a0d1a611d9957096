use std::fmt;

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};

const SEGMENT: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'.').remove(b'_');

/// A kind of Kubernetes object, with the versions of it that we can read.
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Kind {
    group: &'static str,
    kind: &'static str,
    plural: &'static str,
    versions: &'static [&'static str],
    namespaced: bool,
}

impl Kind {
    /// `group` is empty for the core group. `versions` has the preferred one first, and may end
    /// with `*` for whichever is served.
    pub const fn namespaced(
        group: &'static str,
        kind: &'static str,
        plural: &'static str,
        versions: &'static [&'static str],
    ) -> Self {
        Self {
            group,
            kind,
            plural,
            versions,
            namespaced: true,
        }
    }

    /// As [`Kind::namespaced`], for a cluster-scoped kind.
    pub const fn cluster(
        group: &'static str,
        kind: &'static str,
        plural: &'static str,
        versions: &'static [&'static str],
    ) -> Self {
        Self {
            group,
            kind,
            plural,
            versions,
            namespaced: false,
        }
    }

    pub const fn group(&self) -> &'static str {
        self.group
    }

    pub const fn kind(&self) -> &'static str {
        self.kind
    }

    pub const fn plural(&self) -> &'static str {
        self.plural
    }

    pub const fn versions(&self) -> &'static [&'static str] {
        self.versions
    }

    /// The first of [`Kind::versions`]. For a kind of ours it is the hub.
    pub fn preferred_version(&self) -> &'static str {
        self.versions.first().copied().unwrap_or_default()
    }

    pub const fn is_namespaced(&self) -> bool {
        self.namespaced
    }

    pub fn crd_name(&self) -> String {
        format!("{}.{}", self.plural, self.group)
    }

    /// The `apiVersion` of an object of this kind at `version`.
    pub fn api_version(&self, version: &str) -> String {
        match self.group {
            "" => version.to_owned(),
            group => format!("{group}/{version}"),
        }
    }

    /// The URL path of a collection or an object. A cluster-scoped kind ignores `namespace`.
    pub fn path(&self, version: &str, namespace: Option<&str>, name: Option<&str>) -> String {
        let mut path = discovery_path(self.group, version);
        if let Some(namespace) = namespace.filter(|name| self.namespaced && !name.is_empty()) {
            path += &format!("/namespaces/{}", segment(namespace));
        }
        path += &format!("/{}", self.plural);
        if let Some(name) = name {
            path += &format!("/{}", segment(name));
        }
        path
    }
}

pub(crate) fn discovery_path(group: &str, version: &str) -> String {
    match group {
        "" => format!("/api/{}", segment(version)),
        group => format!("/apis/{group}/{}", segment(version)),
    }
}

fn segment(text: &str) -> impl fmt::Display {
    utf8_percent_encode(text, SEGMENT)
}

impl fmt::Display for Kind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.group {
            "" => f.write_str(self.kind),
            group => write!(f, "{}.{group}", self.kind),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn paths_follow_group_and_scope() {
        let secret = Kind::namespaced("", "Secret", "secrets", &["v1"]);
        assert_eq!(
            secret.path("v1", Some("a"), Some("b.c")),
            "/api/v1/namespaces/a/secrets/b.c"
        );
        assert_eq!(secret.path("v1", None, None), "/api/v1/secrets");
        let identity = Kind::cluster("x.io", "Identity", "identities", &["v2"]);
        assert_eq!(
            identity.path("v2", Some("a"), Some("b")),
            "/apis/x.io/v2/identities/b"
        );
        assert_eq!(identity.to_string(), "Identity.x.io");
    }

    #[test]
    fn a_name_stays_one_segment() {
        let secret = Kind::namespaced("", "Secret", "secrets", &["v1"]);
        assert_eq!(
            secret.path("v1", Some("a"), Some("../b?c")),
            "/api/v1/namespaces/a/secrets/..%2Fb%3Fc"
        );
    }
}
