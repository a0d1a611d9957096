//! Asks about one group only, so that a broken aggregated API elsewhere does not matter.

use std::{collections::HashMap, time::Duration};

use kube::Client;
use serde::{Deserialize, de::DeserializeOwned};

use crate::{Availability, Kind, wire};

const DEADLINE: Duration = Duration::from_secs(5);

#[derive(Default, Deserialize)]
struct Group {
    versions: Vec<Version>,
}

#[derive(Deserialize)]
struct Version {
    version: String,
}

#[derive(Default, Deserialize)]
struct Resources {
    // Required, though it may be null: any other JSON must not read as "nothing is served".
    #[serde(deserialize_with = "Option::deserialize")]
    resources: Option<Vec<Resource>>,
}

#[derive(Deserialize)]
struct Resource {
    name: String,
}

/// One look at a group, which reads each document at most once. `None` is a failure throughout.
pub struct Survey<'a> {
    client: &'a Client,
    group: Option<Option<Group>>,
    versions: HashMap<String, Option<Resources>>,
}

impl<'a> Survey<'a> {
    pub fn new(client: &'a Client) -> Self {
        Self {
            client,
            group: None,
            versions: HashMap::new(),
        }
    }

    /// `Absent` here means only that no version is served.
    pub async fn find(&mut self, kind: &Kind) -> Option<Availability> {
        for version in kind.versions() {
            if self.serves(kind, version).await? {
                return Some(Availability::Served {
                    version: (*version).to_owned(),
                });
            }
        }
        if self.group.is_none() {
            self.group = Some(read(self.client, &format!("/apis/{}", kind.group())).await);
        }
        let group = self.group.as_ref()?.as_ref()?;
        let versions: Vec<_> = group.versions.iter().map(|v| v.version.clone()).collect();
        let mut others = Vec::new();
        for version in versions {
            if self.serves(kind, &version).await? {
                others.push(version);
            }
        }
        others.sort();
        Some(if others.is_empty() {
            Availability::Absent
        } else {
            Availability::OtherVersions(others)
        })
    }

    async fn serves(&mut self, kind: &Kind, version: &str) -> Option<bool> {
        if !self.versions.contains_key(version) {
            let resources = read(self.client, &kind.discovery_path(version)).await;
            self.versions.insert(version.to_owned(), resources);
        }
        let listed = self.versions.get(version)?.as_ref()?;
        Some(
            listed
                .resources
                .iter()
                .flatten()
                .any(|resource| resource.name == kind.plural()),
        )
    }
}

async fn read<T: DeserializeOwned + Default>(client: &Client, path: &str) -> Option<T> {
    match wire::get(client, path, DEADLINE).await {
        Ok(body) => serde_json::from_slice(&body).ok(),
        Err(failure) => (failure.code() == Some(404)).then(T::default),
    }
}
