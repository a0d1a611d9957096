//! Asks about one group only, so that a broken aggregated API elsewhere does not matter.

use std::{collections::HashMap, time::Duration};

use kube::Client;
use serde::{Deserialize, de::DeserializeOwned};

use crate::{Availability, Kind, KindName, kind::discovery_path, wire};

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
    #[serde(default)]
    kind: String,
    #[serde(default)]
    namespaced: bool,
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
        let is_it = |resource: &Resource| resource.name == kind.plural();
        for version in kind.versions().iter().filter(|version| **version != "*") {
            if self
                .resources(kind.group(), version)
                .await?
                .iter()
                .any(is_it)
            {
                return Some(Availability::Served {
                    version: (*version).to_owned(),
                });
            }
        }
        let mut served = self.versions_with(kind.group(), is_it).await?;
        if kind.versions().contains(&"*") && !served.is_empty() {
            let version = served.swap_remove(0);
            return Some(Availability::Served { version });
        }
        Some(elsewhere(served))
    }

    pub async fn find_named(&mut self, name: &KindName) -> Option<Result<Kind, Availability>> {
        // Subresources carry their parent's kind.
        let is_it = |r: &Resource| r.kind == name.kind && !r.name.contains('/');
        let resources = self.resources(&name.group, &name.version).await?;
        if let Some(resource) = resources.iter().find(|resource| is_it(resource)) {
            return Some(Ok(name.served_as(&resource.name, resource.namespaced)));
        }
        Some(Err(elsewhere(
            self.versions_with(&name.group, is_it).await?,
        )))
    }

    /// In the API server's order of preference.
    async fn versions_with(
        &mut self,
        group: &str,
        is_it: impl Fn(&Resource) -> bool,
    ) -> Option<Vec<String>> {
        if self.group.is_none() {
            self.group = Some(read(self.client, &format!("/apis/{group}")).await);
        }
        let listed = self.group.as_ref()?.as_ref()?;
        let versions: Vec<_> = listed.versions.iter().map(|v| v.version.clone()).collect();
        let mut served = Vec::new();
        for version in versions {
            if self.resources(group, &version).await?.iter().any(&is_it) {
                served.push(version);
            }
        }
        Some(served)
    }

    async fn resources(&mut self, group: &str, version: &str) -> Option<&[Resource]> {
        if !self.versions.contains_key(version) {
            let resources = read(self.client, &discovery_path(group, version)).await;
            self.versions.insert(version.to_owned(), resources);
        }
        let listed = self.versions.get(version)?.as_ref()?;
        Some(listed.resources.as_deref().unwrap_or_default())
    }
}

fn elsewhere(mut served: Vec<String>) -> Availability {
    served.sort();
    match served.is_empty() {
        true => Availability::Absent,
        false => Availability::OtherVersions(served),
    }
}

async fn read<T: DeserializeOwned + Default>(client: &Client, path: &str) -> Option<T> {
    match wire::get(client, path, DEADLINE).await {
        Ok(body) => serde_json::from_slice(&body).ok(),
        Err(failure) => (failure.code() == Some(404)).then(T::default),
    }
}
