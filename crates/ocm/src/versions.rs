//! OpenShift versions: their ids, and whether OCM offers them.

use capstan_door::Fault;
use serde::Deserialize;

use crate::client::with;
use crate::{Ocm, search};

const ID_PREFIX: &str = "openshift-v";
const STABLE: &str = "stable";
const GROUPS: [&str; 5] = [STABLE, "eus", "fast", "candidate", "nightly"];
const NEIGHBOURS_EACH_SIDE: usize = 3;

/// A version as a user asked for it, in its channel group.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Release {
    version: semver::Version,
    raw: String,
    channel_group: String,
}

/// A version as OCM describes it.
#[derive(Clone, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct Version {
    pub id: String,
    pub raw_id: String,
    pub channel_group: String,
    pub available_upgrades: Vec<String>,
    pub available_channels: Vec<String>,
    hosted_control_plane_enabled: bool,
    enabled: Option<bool>,
}

impl Release {
    /// An empty string means unset. A channel such as `fast-4.17` outranks the channel group.
    pub fn new(version: &str, channel_group: &str, channel: &str) -> Result<Self, Fault> {
        let group = match channel.trim().split_once('-') {
            Some((group, _)) if !group.is_empty() => group,
            _ => channel_group.trim(),
        };
        let channel_group = if group.is_empty() { STABLE } else { group }.to_lowercase();
        let lower = version.trim().to_lowercase();
        let raw = match lower.strip_prefix(ID_PREFIX) {
            Some(rest) => without_group(rest),
            None => lower.strip_prefix('v').unwrap_or(&lower),
        };
        let parsed = semver::Version::parse(raw).map_err(|_| {
            let message = format!(
                "version {version:?} is not an OpenShift version; write all three numbers, as in \
                 4.17.1 or 4.18.0-rc.2"
            );
            Fault::rejected("InvalidVersion", message)
        })?;
        Ok(Self {
            version: parsed,
            raw: raw.to_owned(),
            channel_group,
        })
    }

    /// `openshift-v4.17.1`, with the channel group appended unless it is stable.
    pub fn id(&self) -> String {
        match self.channel_group.as_str() {
            STABLE => format!("{ID_PREFIX}{}", self.raw),
            group => format!("{ID_PREFIX}{}-{group}", self.raw),
        }
    }

    /// `4.17.1`
    pub fn raw(&self) -> &str {
        &self.raw
    }

    pub fn channel_group(&self) -> &str {
        &self.channel_group
    }

    pub fn semver(&self) -> &semver::Version {
        &self.version
    }
}

impl Version {
    /// `4.17.1`, also where OCM gave only the id.
    pub fn raw(&self) -> &str {
        if self.raw_id.is_empty() {
            without_group(self.id.strip_prefix(ID_PREFIX).unwrap_or(&self.id))
        } else {
            &self.raw_id
        }
    }

    fn can_be_installed(&self) -> bool {
        self.hosted_control_plane_enabled && self.enabled != Some(false)
    }
}

/// Cutting at the last dash instead would turn `4.18.0-rc.2` into `4.18.0`.
fn without_group(text: &str) -> &str {
    match text.rsplit_once('-') {
        Some((raw, group)) if GROUPS.contains(&group) => raw,
        _ => text,
    }
}

impl Ocm {
    /// Also finds a version that existing clusters run but new ones cannot get.
    pub async fn version(&self, release: &Release) -> Result<Option<Version>, Fault> {
        self.get("GetVersion", self.url("versions/{}", &[&release.id()])?)
            .await
    }

    /// Fails, naming the nearest offered versions, unless hosted clusters can get this one.
    pub async fn require_version(&self, release: &Release) -> Result<Version, Fault> {
        let (raw, group) = (release.raw(), release.channel_group());
        let mut same = self.offered(&search::equals("raw_id", raw)).await?;
        same.retain(|version| version.raw() == raw);
        if let Some(found) = same.iter().find(|version| version.channel_group == group) {
            return Ok(found.clone());
        }
        let in_group = self
            .offered(&search::equals("channel_group", group))
            .await?;
        let mut message = format!("OCM does not offer version {raw} in channel group {group}; ");
        match nearest(release.semver(), &in_group).as_slice() {
            [] => message.push_str("it offers this account none there"),
            near => message += &format!("the nearest offered are {}", near.join(", ")),
        }
        let mut elsewhere: Vec<_> = same.iter().map(|found| &*found.channel_group).collect();
        elsewhere.sort_unstable();
        if !elsewhere.is_empty() {
            message += &format!("; {raw} is in channel group {}", elsewhere.join(", "));
        }
        Err(Fault::rejected("VersionNotOffered", message))
    }

    async fn offered(&self, search: &str) -> Result<Vec<Version>, Fault> {
        let search = format!("enabled = 'true' and rosa_enabled = 'true' and {search}");
        let url = with(self.url("versions", &[])?, "search", &search);
        let url = with(url, "product", "hcp");
        let mut versions = self.list("ListVersions", url).await?;
        versions.retain(Version::can_be_installed);
        Ok(versions)
    }
}

fn nearest(wanted: &semver::Version, offered: &[Version]) -> Vec<String> {
    let parsed = offered.iter().map(|version| version.raw().parse());
    let mut sorted: Vec<semver::Version> = parsed.flatten().collect();
    sorted.sort();
    sorted.dedup();
    let place = sorted.partition_point(|version| version < wanted);
    let near = sorted.iter().take(place + NEIGHBOURS_EACH_SIDE);
    near.skip(place.saturating_sub(NEIGHBOURS_EACH_SIDE))
        .map(ToString::to_string)
        .collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn with_id(id: &str) -> Version {
        Version {
            id: id.into(),
            ..Version::default()
        }
    }

    #[test]
    fn ids_are_well_formed_and_give_their_version_back() {
        let nightly = "4.19.0-0.nightly-2025-01-02-030405";
        for (version, group, channel, id) in [
            ("4.17.1", "", "", "4.17.1"),
            ("4.17.1", "stable", "", "4.17.1"),
            (" V4.17.1\n", "", "", "4.17.1"),
            ("openshift-v4.17.1", "", "", "4.17.1"),
            ("openshift-v4.17.1-fast", "fast", "", "4.17.1-fast"),
            ("4.17.1", "stable", "eus-4.18", "4.17.1-eus"),
            ("4.17.1", "fast", "stable-4.17", "4.17.1"),
            ("4.18.0-rc.2", "", "", "4.18.0-rc.2"),
            ("4.18.0-rc.2", "candidate", "", "4.18.0-rc.2-candidate"),
            (nightly, "nightly", "", &format!("{nightly}-nightly")),
        ] {
            let release = Release::new(version, group, channel).unwrap();
            assert_eq!(release.id(), format!("openshift-v{id}"));
            assert_eq!(with_id(&release.id()).raw(), release.raw());
        }
    }

    #[test]
    fn a_malformed_version_is_shown_the_right_spelling() {
        for version in ["", "4.17", "latest", "4.17.1-", "4.17.1' or '1'='1"] {
            let why = Release::new(version, "", "").unwrap_err().why();
            assert!(why.message.contains("as in 4.17.1"), "{version}");
        }
    }

    #[test]
    fn the_nearest_are_by_number_on_both_sides() {
        let offered = "4.17.10 4.9.0 4.17.2 4.18.0 4.17.9 4.16.1 4.17.1 4.19.0 odd";
        let offered: Vec<_> = offered.split(' ').map(with_id).collect();
        let near = |wanted: &str| nearest(&wanted.parse().unwrap(), &offered).join(" ");
        assert_eq!(near("4.17.5"), "4.16.1 4.17.1 4.17.2 4.17.9 4.17.10 4.18.0");
        assert_eq!(near("5.0.0"), "4.17.10 4.18.0 4.19.0");
    }
}
