//! The tags by which a cluster's Services find subnets for their load balancers.

use capstan_aws::Tags;
use capstan_aws_api::cluster::Subnet;
use capstan_reconcile::Fault;

use super::Run;
use super::subnets::role;
use super::tags::{INTERNAL_BALANCERS, PUBLIC_BALANCERS};
use crate::names;

impl Run<'_> {
    /// Tags the subnets that are somebody else's.
    pub(super) async fn tag_shared_subnets(&self) -> Result<(), Fault> {
        for found in &self.subnets {
            if self.is_ours(&found.id, &found.tags)? {
                continue;
            }
            let listed = self
                .spec
                .subnets
                .iter()
                .find(|it| it.resource_id == found.id);
            let listed = listed.filter(|_| self.site.settings.tags_shared);
            let wanted = listed
                .map(|it| self.discovery_tags(it, "shared"))
                .unwrap_or_default();
            match self.site.share(&found.id, &found.tags, &wanted).await {
                // Its owner may forbid tags, and the cluster works without them.
                Err(Fault::Rejected(why)) => tracing::warn!(subnet = found.id, "Not tagged: {why}"),
                outcome => outcome?,
            }
        }
        Ok(())
    }

    fn discovery_tags(&self, subnet: &Subnet, lifecycle: &str) -> Tags {
        let mut tags = self.wanted.tags.clone();
        if !subnet.is_edge() {
            let key = if subnet.is_public {
                PUBLIC_BALANCERS
            } else {
                INTERNAL_BALANCERS
            };
            tags.insert(key.into(), "1".into());
        }
        let key = names::cloud_provider_key(&self.site.record.kubernetes_name);
        tags.insert(key, lifecycle.into());
        tags
    }

    /// Of a subnet of ours.
    pub(super) fn subnet_tags(&self, subnet: &Subnet) -> Tags {
        let (cluster, role) = (&self.site.record.cluster, role(subnet));
        let mut tags = self.discovery_tags(subnet, names::OWNED);
        tags.extend(subnet.tags.clone());
        let name = format!("{cluster}-subnet-{role}-{}", subnet.availability_zone);
        names::owned(cluster, &name, role, &tags)
    }
}
