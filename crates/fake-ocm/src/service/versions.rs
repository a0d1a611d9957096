//! The versions on offer. They are made up, and say nothing about what Red Hat offers.

use semver::Version;
use serde_json::{Value, json};

use crate::message::text;

pub const DEFAULT: &str = "openshift-v4.17.1";

pub struct Catalogue {
    releases: Vec<(Version, String)>,
    documents: Vec<Value>,
}

impl Default for Catalogue {
    /// More than one page of each channel group but `eus`.
    fn default() -> Self {
        let mut releases = vec![(Version::new(4, 13, 0), "stable".to_owned())];
        for group in ["stable", "fast", "candidate", "eus"] {
            for minor in (14..=20_u64).filter(|minor| group != "eus" || minor.is_multiple_of(2)) {
                let release = |patch| (Version::new(4, minor, patch), group.to_owned());
                releases.extend((0..=15).map(release));
            }
        }
        let documents = Vec::new();
        let mut catalogue = Self {
            releases,
            documents,
        };
        catalogue.offer("4.21.0-rc.1", "candidate");
        catalogue
    }
}

impl Catalogue {
    pub fn offer(&mut self, version: &str, group: &str) {
        let release = Version::parse(version).map(|version| (version, group.to_owned()));
        self.releases.extend(release);
        self.releases.sort();
        self.releases.dedup();
        let describe = |(version, group): &(Version, String)| self.describe(version, group);
        self.documents = self.releases.iter().map(describe).collect();
    }

    pub fn all(&self) -> &[Value] {
        &self.documents
    }

    pub fn find(&self, id: &str) -> Option<&Value> {
        self.documents.iter().find(|version| version["id"] == id)
    }

    fn describe(&self, version: &Version, group: &str) -> Value {
        let next = self.releases.iter().filter(|(other, other_group)| {
            other > version && other.minor <= version.minor + 1 && other_group == group
        });
        let id = id(&version.to_string(), group);
        let channel = |minor| format!("{group}-{}.{minor}", version.major);
        json!({
            "kind": "Version",
            "href": format!("/api/clusters_mgmt/v1/versions/{id}"),
            "id": id,
            "raw_id": version.to_string(),
            "channel_group": group,
            "enabled": true,
            "rosa_enabled": true,
            "hosted_control_plane_enabled": version.minor >= 14,
            "available_upgrades": next.map(|(next, _)| next.to_string()).collect::<Vec<_>>(),
            "available_channels": [channel(version.minor), channel(version.minor + 1)],
        })
    }
}

pub fn id(raw: &str, group: &str) -> String {
    match group {
        "stable" => format!("openshift-v{raw}"),
        _ => format!("openshift-v{raw}-{group}"),
    }
}

pub fn number(raw: &Value) -> Version {
    text(raw).parse().unwrap_or(Version::new(0, 0, 0))
}
