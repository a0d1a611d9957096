//! Keeping tags in step, and taking back just those that we added.
//!
//! Which those are is written on the resource, in the call that adds them: one tag of the cluster's
//! lists a short hash of each key. So it outlives the record, and no tenant can edit it.

use std::collections::BTreeSet;

use capstan_aws::Tags;
use capstan_reconcile::Fault;

use super::Site;
use crate::{marks, names};

pub(super) const PUBLIC_BALANCERS: &str = "kubernetes.io/role/elb";
pub(super) const INTERNAL_BALANCERS: &str = "kubernetes.io/role/internal-elb";
/// On an address or a route table, which is made before it can be tied to its subnet.
pub(super) const FOR_SUBNET: &str = "capstan.dev/subnet";

const LIST_PREFIX: &str = "capstan.dev/tags/";
/// Fifty of these fit in a value.
const HASH_LENGTH: usize = 5;

#[derive(Debug, Default, PartialEq)]
struct Edit {
    set: Tags,
    remove: Vec<String>,
}

impl Edit {
    fn applied_to(&self, found: &Tags) -> Tags {
        let mut tags = found.clone();
        tags.retain(|key, _| !self.remove.contains(key));
        tags.extend(self.set.clone());
        tags
    }
}

fn hash(key: &str) -> String {
    names::hash(key, HASH_LENGTH)
}

fn lists(list: &str, key: &str) -> bool {
    let hash = hash(key);
    (list.as_bytes().chunks(HASH_LENGTH)).any(|entry| entry == hash.as_bytes())
}

fn is_listed_by_others(found: &Tags, own_list: &str, key: &str) -> bool {
    let mut others =
        (found.iter()).filter(|(it, _)| it.starts_with(LIST_PREFIX) && *it != own_list);
    others.any(|(_, list)| lists(list, key))
}

/// On a shared resource nothing that others set is overwritten, and a tag that several clusters
/// want stays until the last has gone. Keys that are `permanent` need no listing.
fn edit(
    found: &Tags,
    wanted: &Tags,
    own_list: &str,
    is_shared: bool,
    is_permanent: impl Fn(&str) -> bool,
) -> Edit {
    let is_mine = |key: &str| found.get(own_list).is_some_and(|list| lists(list, key));
    let is_theirs = |key: &str| is_listed_by_others(found, own_list, key);
    let (mut edit, mut listed) = (Edit::default(), BTreeSet::new());
    for (key, value) in wanted {
        let may_overwrite = !is_shared || (is_mine(key) && !is_theirs(key));
        let sets = found.get(key).is_none_or(|it| it != value && may_overwrite);
        if sets {
            edit.set.insert(key.clone(), value.clone());
        }
        let joins = is_shared && is_theirs(key) && found.get(key) == Some(value);
        if (sets || joins || is_mine(key)) && !is_permanent(key) {
            listed.insert(hash(key));
        }
    }
    let is_stale = |key: &&String| !wanted.contains_key(*key) && is_mine(key) && !is_theirs(key);
    edit.remove = found.keys().filter(is_stale).cloned().collect();
    let list: String = listed.into_iter().collect();
    match found.get(own_list) {
        Some(_) if list.is_empty() => edit.remove.push(own_list.into()),
        before if !list.is_empty() && before != Some(&list) => {
            edit.set.insert(own_list.into(), list);
        }
        _ => {}
    }
    edit
}

/// The tags that are not for our own bookkeeping.
pub(super) fn visible(tags: &Tags) -> Tags {
    let mut tags = tags.clone();
    tags.retain(|key, _| !key.starts_with(marks::PREFIX));
    tags
}

impl Site<'_> {
    /// The tags to create something with: those wanted, and our mark.
    pub fn new_tags(&self, wanted: &Tags) -> Tags {
        let mut tags = self.own_edit(&Tags::new(), wanted).set;
        tags.extend(marks::tags(self.proof.mark()));
        tags
    }

    /// Brings the tags of something of ours in EC2 to those wanted, and returns all that it has.
    pub(super) async fn retag(&self, id: &str, found: &Tags, wanted: &Tags) -> Result<Tags, Fault> {
        let edit = self.own_edit(found, wanted);
        self.apply(id, &edit).await?;
        Ok(edit.applied_to(found))
    }

    /// As [`Self::retag`], for a load balancer or a target group.
    pub async fn retag_balancer(
        &self,
        handle: &str,
        found: &Tags,
        wanted: &Tags,
    ) -> Result<Tags, Fault> {
        let edit = self.own_edit(found, wanted);
        if !edit.remove.is_empty() {
            self.aws.untag_balancer(handle, &edit.remove).await?;
        }
        if !edit.set.is_empty() {
            self.aws.tag_balancer(handle, &edit.set).await?;
        }
        Ok(edit.applied_to(found))
    }

    /// Adds what is missing to somebody else's resource, and takes back what is no longer wanted.
    pub(super) async fn share(&self, id: &str, found: &Tags, wanted: &Tags) -> Result<(), Fault> {
        let edit = edit(found, wanted, &self.own_list(), true, |_| false);
        self.apply(id, &edit).await
    }

    pub(super) fn has_added_to(&self, tags: &Tags) -> bool {
        tags.contains_key(&self.own_list())
    }

    pub(super) fn another_has_added(&self, tags: &Tags, key: &str) -> bool {
        is_listed_by_others(tags, &self.own_list(), key)
    }

    /// Removes first: until the list is rewritten, it still names what is to go.
    async fn apply(&self, id: &str, edit: &Edit) -> Result<(), Fault> {
        self.aws.delete_tags(id, &edit.remove).await?;
        if !edit.set.is_empty() {
            self.aws.create_tags(id, &edit.set).await?;
        }
        Ok(())
    }

    fn own_edit(&self, found: &Tags, wanted: &Tags) -> Edit {
        let owners = [
            names::cluster_key(&self.record.cluster),
            names::cloud_provider_key(&self.record.kubernetes_name),
        ];
        let is_permanent = |key: &str| {
            [
                names::NAME,
                names::ROLE,
                PUBLIC_BALANCERS,
                INTERNAL_BALANCERS,
            ]
            .contains(&key)
                || owners.iter().any(|owner| owner == key)
                || key.starts_with(marks::PREFIX)
        };
        let mut wanted = wanted.clone();
        wanted.retain(|key, _| !marks::is_mark(key) && !key.starts_with(LIST_PREFIX));
        edit(found, &wanted, &self.own_list(), false, is_permanent)
    }

    fn own_list(&self) -> String {
        let mark = self.proof.mark();
        let object = names::hash(&format!("{}/{}", mark.namespace, mark.name), 12);
        format!("{LIST_PREFIX}{object}")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn tags(pairs: &[(&str, &str)]) -> Tags {
        pairs
            .iter()
            .map(|(key, value)| (key.to_string(), value.to_string()))
            .collect()
    }

    fn share(found: &Tags, cluster: &str, wanted: &[(&str, &str)]) -> Tags {
        let (list, wanted) = (format!("{LIST_PREFIX}{cluster}"), tags(wanted));
        let after = edit(found, &wanted, &list, true, |_| false).applied_to(found);
        assert_eq!(
            edit(&after, &wanted, &list, true, |_| false),
            Edit::default()
        );
        after
    }

    #[test]
    fn a_shared_resource_ends_as_it_began() {
        let users = tags(&[("team", "theirs"), ("same", "1")]);
        let one = share(
            &users,
            "a",
            &[("team", "ours"), ("same", "1"), ("elb", "1"), ("a", "x")],
        );
        assert_eq!(
            visible(&one),
            tags(&[("team", "theirs"), ("same", "1"), ("elb", "1"), ("a", "x")])
        );
        let both = share(&one, "b", &[("elb", "1"), ("a", "y")]);
        assert_eq!(visible(&both), visible(&one));
        let second = share(&both, "a", &[]);
        assert_eq!(
            visible(&second),
            tags(&[("team", "theirs"), ("same", "1"), ("elb", "1")])
        );
        assert_eq!(share(&second, "b", &[]), users);
    }

    #[test]
    fn our_own_resource_loses_only_the_tags_that_we_set() {
        let own =
            |found: &Tags, wanted| edit(found, &tags(wanted), "list", false, |key| key == "Name");
        let found = tags(&[("Name", "web"), ("by-go", "1"), ("by-user", "1")]);
        assert_eq!(
            own(&found, &[("Name", "web"), ("by-go", "1")]),
            Edit::default()
        );
        let found = own(&found, &[("Name", "new"), ("by-us", "1")]).applied_to(&found);
        let found = own(&found, &[("Name", "new")]).applied_to(&found);
        assert_eq!(
            found,
            tags(&[("Name", "new"), ("by-go", "1"), ("by-user", "1")])
        );
    }
}
