use capstan_aws::{Aws, Tags};
use capstan_reconcile::{Mark, Proof};

use crate::{marks, names};

/// A cluster, as the owner of a bastion, a bucket or an event queue.
pub struct Owner<'a> {
    pub aws: &'a Aws,
    pub proof: &'a Proof,
    /// The Cluster's name.
    pub cluster: &'a str,
}

impl Owner<'_> {
    pub(super) fn tags(&self, name: &str, role: &str, additional: &Tags) -> Tags {
        let mut tags = names::owned(self.cluster, name, role, additional);
        tags.extend(marks::tags(self.proof.mark()));
        tags
    }
}

/// A mark on one line, for resources whose tags the provider may not read.
pub fn write_mark(mark: &Mark) -> String {
    format!(
        "capstan.dev/{}/{}/{}",
        mark.namespace, mark.name, mark.token
    )
}

pub fn read_mark(text: &str) -> Option<Mark> {
    let mut parts = text.strip_prefix("capstan.dev/")?.splitn(3, '/');
    Some(Mark {
        namespace: parts.next()?.into(),
        name: parts.next()?.into(),
        token: parts.next()?.into(),
    })
}

/// The tags by which to look for an object's resources. The token is judged afterwards.
pub fn search_tags(mark: &Mark) -> Tags {
    let mut tags = marks::tags(mark);
    tags.retain(|key, _| key != marks::TOKEN);
    tags
}
