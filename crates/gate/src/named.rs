//! Kinds that users name at run time, and so have no [`Kind`] until discovery gives one.

use std::{collections::HashMap, fmt, sync::LazyLock, time::Duration};

use kube::Client;
use parking_lot::Mutex;
use tokio::{sync::watch, time::timeout};

use crate::{Availability, Kind, discovery::Survey, feed::Health, gate::Shared};

const SHORTEST_POLL: Duration = Duration::from_millis(100);
/// While no watch would tell us of a new CRD.
const QUICK_POLL: Duration = Duration::from_millis(1500);
const SLOW_POLL: Duration = Duration::from_secs(60);

/// A kind at one version, as a manifest spells it.
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
#[non_exhaustive]
pub struct KindName {
    pub group: String,
    pub version: String,
    pub kind: String,
}

impl KindName {
    /// `None` unless `api_version` is `group/version` and all three could be names.
    pub fn new(api_version: &str, kind: &str) -> Option<Self> {
        let (group, version) = api_version.split_once('/')?;
        let is_name = |text: &str, marks: &[char]| {
            text.len() <= 253
                && text.starts_with(|c: char| c.is_ascii_alphanumeric())
                && (text.chars()).all(|c| c.is_ascii_alphanumeric() || marks.contains(&c))
        };
        let valid =
            is_name(group, &['.', '-']) && is_name(version, &['-']) && is_name(kind, &['-']);
        valid.then(|| Self {
            group: group.into(),
            version: version.into(),
            kind: kind.into(),
        })
    }

    pub fn api_version(&self) -> String {
        format!("{}/{}", self.group, self.version)
    }

    /// Leaks once for each kind that the API server has served, which tenants cannot add to.
    pub(crate) fn served_as(&self, plural: &str, namespaced: bool) -> Kind {
        type Served = (KindName, String, bool);
        static KNOWN: LazyLock<Mutex<HashMap<Served, Kind>>> = LazyLock::new(Mutex::default);
        let keep = |text: &str| &*text.to_owned().leak();
        let mut known = KNOWN.lock();
        let kind = known.entry((self.clone(), plural.into(), namespaced));
        let kind = kind.or_insert_with(|| {
            let new = if namespaced {
                Kind::namespaced
            } else {
                Kind::cluster
            };
            let versions = vec![keep(&self.version)].leak();
            new(keep(&self.group), keep(&self.kind), keep(plural), versions)
        });
        kind.clone()
    }
}

impl fmt::Display for KindName {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}.{}", self.kind, self.group)
    }
}

pub(crate) async fn resolve(
    client: &Client,
    shared: &Shared,
    name: &KindName,
    mut waiting: impl FnMut(Availability),
) -> Kind {
    let mut changes = shared.crd_changes.subscribe();
    let suffix = format!(".{}", name.group);
    let mut pause = SLOW_POLL;
    loop {
        let before = crds_of(shared, &suffix);
        let missing = match Survey::new(client).find_named(name).await {
            Some(Ok(kind)) => return kind,
            Some(Err(missing)) => missing,
            None => Availability::Unknown,
        };
        let watching = before.0 == Some(Health::Live);
        if !watching || missing == Availability::Unknown {
            pause = pause.min(QUICK_POLL);
        }
        waiting(match missing {
            Availability::Absent if !is_sure_of_absence(name, &before) => Availability::Unknown,
            missing => missing,
        });
        // Discovery lags a change to a CRD, so after one we ask at growing intervals.
        let changed = changed(&mut changes, || crds_of(shared, &suffix) != before);
        pause = match timeout(pause, changed).await {
            Ok(()) => SHORTEST_POLL,
            Err(_) => (pause * 2).min(SLOW_POLL),
        };
    }
}

type GroupCrds = (Option<Health>, HashMap<String, String>);

fn crds_of(shared: &Shared, suffix: &str) -> GroupCrds {
    let crds = shared.crds.lock();
    let mut present = crds.present.clone();
    present.retain(|name, _| name.ends_with(suffix));
    (crds.health, present)
}

/// An API server that is starting has gaps in its discovery, and "absent" lets a deletion finish.
/// The plural is unknown here, so a CRD counts if it is named as plurals usually are.
fn is_sure_of_absence(name: &KindName, (health, present): &GroupCrds) -> bool {
    let kind = name.kind.to_lowercase();
    let stem = kind.strip_suffix('y').unwrap_or(&kind);
    let plurals = [
        kind.clone(),
        format!("{kind}s"),
        format!("{kind}es"),
        format!("{stem}ies"),
    ];
    let exists = |plural: &String| present.contains_key(&format!("{plural}.{}", name.group));
    match health {
        Some(Health::Live) => !plurals.iter().any(exists),
        Some(Health::Forbidden) => true,
        _ => false,
    }
}

async fn changed(changes: &mut watch::Receiver<()>, matters: impl Fn() -> bool) {
    while !matters() {
        if changes.changed().await.is_err() {
            return std::future::pending().await;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_names_reach_a_path() {
        assert!(KindName::new("resources.azure.com/v1api20200601", "ResourceGroup").is_some());
        for api_version in ["v1", "a/b/c", "../v1", "a.io/..", "a.io/v1?x", "/v1"] {
            assert_eq!(KindName::new(api_version, "Thing"), None, "{api_version}");
        }
    }

    #[test]
    fn a_crd_that_discovery_lacks_is_not_absent() {
        let name = KindName::new("a.io/v1", "Policy").unwrap();
        let crds = |crd: &str| (Some(Health::Live), [(crd.into(), "1".into())].into());
        assert!(!is_sure_of_absence(&name, &crds("policies.a.io")));
        assert!(is_sure_of_absence(&name, &crds("others.a.io")));
        assert!(!is_sure_of_absence(&name, &(None, HashMap::new())));
    }
}
