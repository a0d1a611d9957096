//! How an Azure resource says whose it is: upstream's tags, and our mark beside them.

use capstan_api::ObjectMeta;
use capstan_arm::{Arm, Resource};
use capstan_azure_api::Tags;
use capstan_reconcile::{Fault, Mark, Ownership, Proof};

pub const OWNED: &str = "owned";
pub const NAME: &str = "Name";
pub const ROLE: &str = "sigs.k8s.io_cluster-api-provider-azure_role";
const CLUSTER_PREFIX: &str = "sigs.k8s.io_cluster-api-provider-azure_cluster_";

/// One tag, since private DNS zones take only fifteen. Its name cannot hold a slash.
pub const MARK: &str = "capstan.dev_owner";
/// Azure's limit on a tag's value.
const LONGEST_VALUE: usize = 256;
/// Holds the object's name, where that does not fit into the mark.
const LONG_NAME: &str = "capstan.dev_name";

/// The tags that upstream gives a resource: the user's, and over them its own.
pub fn upstream(cluster: &str, name: Option<&str>, role: Option<&str>, additional: &Tags) -> Tags {
    let mut tags = additional.clone();
    set(&mut tags, &format!("{CLUSTER_PREFIX}{cluster}"), OWNED);
    for (key, value) in [(NAME, name), (ROLE, role)] {
        if let Some(value) = value {
            set(&mut tags, key, value);
        }
    }
    tags
}

/// Adds the mark, for the call that creates a resource.
pub fn marked(mut tags: Tags, mark: &Mark) -> Tags {
    tags.retain(|key, _| !is_mark(key));
    let mut value = format!("{}/{}/{}", mark.namespace, mark.name, mark.token);
    if value.len() > LONGEST_VALUE {
        value = format!("{}//{}", mark.namespace, mark.token);
        tags.insert(LONG_NAME.into(), mark.name.clone());
    }
    tags.insert(MARK.into(), value);
    tags
}

pub fn mark(tags: &Tags) -> Option<Mark> {
    let mut parts = get(tags, MARK)?.splitn(3, '/');
    let mut next = || parts.next().unwrap_or_default().to_owned();
    let (namespace, mut name, token) = (next(), next(), next());
    if name.is_empty() {
        name = get(tags, LONG_NAME).unwrap_or_default().into();
    }
    Some(Mark {
        namespace,
        name,
        token,
    })
}

pub fn is_mark(key: &str) -> bool {
    key.eq_ignore_ascii_case(MARK) || key.eq_ignore_ascii_case(LONG_NAME)
}

/// Whether a tag says nothing of whose the resource is.
pub fn is_users(key: &str) -> bool {
    !is_mark(key) && !key.to_lowercase().starts_with(CLUSTER_PREFIX)
}

/// The clusters that upstream's tags give the resource to, in lower case.
pub fn clusters(tags: &Tags) -> impl Iterator<Item = String> {
    let owned = tags.iter().filter(|(_, value)| *value == OWNED);
    owned.filter_map(|(key, _)| Some(key.to_lowercase().strip_prefix(CLUSTER_PREFIX)?.to_owned()))
}

pub fn has_owned(tags: &Tags, cluster: &str) -> bool {
    clusters(tags).any(|it| it == cluster)
}

/// Judges a resource by its tags. One without a mark may be the Go provider's, if it is tagged for
/// this cluster: `claim` is then its key among `Infrastructure::claims`.
pub fn judge(proof: &Proof, resource: &str, tags: &Tags, cluster: &str, claim: &str) -> Ownership {
    let claim = has_owned(tags, cluster).then_some(claim);
    proof.owns(resource, mark(tags).as_ref(), claim)
}

/// Azure takes tag names in any case.
pub fn get<'a>(tags: &'a Tags, key: &str) -> Option<&'a str> {
    let found = tags.iter().find(|(it, _)| it.eq_ignore_ascii_case(key));
    found.map(|(_, value)| value.as_str())
}

fn set(tags: &mut Tags, key: &str, value: &str) {
    tags.retain(|it, _| !it.eq_ignore_ascii_case(key));
    tags.insert(key.into(), value.into());
}

/// What takes a resource from the user's tags that were last applied to those now wanted. Tags that
/// others added stay, and those that say whose it is are never touched.
#[derive(Debug, Default, PartialEq)]
pub struct Update {
    pub set: Tags,
    pub removed: Tags,
}

impl Update {
    pub fn new(actual: &Tags, applied: &Tags, wanted: &Tags) -> Self {
        let (mut set, mut removed) = (wanted.clone(), actual.clone());
        set.retain(|key, value| is_users(key) && get(actual, key) != Some(value.as_str()));
        removed.retain(|key, _| {
            is_users(key) && get(applied, key).is_some() && get(wanted, key).is_none()
        });
        Self { set, removed }
    }

    pub fn applied_to(&self, mut tags: Tags) -> Tags {
        tags.retain(|key, _| !self.removed.contains_key(key));
        for (key, value) in &self.set {
            set(&mut tags, key, value);
        }
        tags
    }

    pub async fn send(&self, arm: &Arm, resource: &Resource) -> Result<(), Fault> {
        if !self.set.is_empty() {
            arm.set_tags(&resource.id, &self.set).await?;
        }
        if !self.removed.is_empty() {
            arm.remove_tags(&resource.id, &self.removed).await?;
        }
        Ok(())
    }
}

/// The tags in one of upstream's last-applied annotations. A garbled one holds none.
pub fn last_applied(object: &ObjectMeta, annotation: &str) -> Tags {
    let text = (object.annotations.as_ref()).and_then(|all| all.get(annotation));
    let tags = text.and_then(|text| serde_json::from_str(text).ok());
    tags.unwrap_or_default()
}

/// Brings a resource's tags to `wanted`, and notes that in one of upstream's annotations.
pub async fn sync(
    arm: &Arm,
    resource: &Resource,
    wanted: &Tags,
    object: &mut ObjectMeta,
    annotation: &str,
) -> Result<(), Fault> {
    let applied = last_applied(object, annotation);
    let update = Update::new(&resource.tags(), &applied, wanted);
    update.send(arm, resource).await?;
    if applied != *wanted {
        let text = serde_json::to_string(wanted).unwrap_or_default();
        let annotations = object.annotations.get_or_insert_default();
        annotations.insert(annotation.into(), text);
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn tags(pairs: &[(&str, &str)]) -> Tags {
        let pairs = pairs.iter();
        pairs.map(|(k, v)| (k.to_string(), v.to_string())).collect()
    }

    #[test]
    fn a_mark_fits_and_reads_back_whatever_the_names_length() {
        for length in [3, 253] {
            let made = Mark {
                namespace: "n".repeat(63),
                name: "m".repeat(length),
                token: uuid::Uuid::nil().to_string(),
            };
            let tags = marked(tags(&[("CAPSTAN.DEV_OWNER", "a/b/c")]), &made);
            assert!(tags.values().all(|it| it.len() <= LONGEST_VALUE));
            assert_eq!(mark(&tags), Some(made));
        }
    }

    #[test]
    fn an_update_spares_others_tags_and_those_of_ownership() {
        let actual = tags(&[
            ("Old", "1"),
            ("team", "a"),
            ("policy", "x"),
            (MARK, "a/b/c"),
        ]);
        let applied = tags(&[("old", "1"), ("TEAM", "a"), (MARK, "a/b/c")]);
        let wanted = tags(&[("TEAM", "a"), ("new", "2"), (LONG_NAME, "z")]);
        let update = Update::new(&actual, &applied, &wanted);
        assert_eq!(update.set, tags(&[("new", "2")]));
        assert_eq!(update.removed, tags(&[("Old", "1")]));
        let after = update.applied_to(actual);
        assert_eq!(Update::new(&after, &applied, &wanted), Update::default());
    }
}
