//! Saying what holds up the removal of a network.

use std::collections::BTreeSet;

use capstan_aws::vpc::{Filter, GatewayKind, Identified, Source};
use capstan_reconcile::Fault;

use super::Stop;
use super::groups::DEFAULT_GROUP;
use super::removal::Removal;

const MOST_LISTED: usize = 12;

impl Removal<'_> {
    /// A passing fault, since interfaces of what was just deleted linger for a while.
    pub async fn stop_if_held(&self, is_managed: bool) -> Result<(), Stop> {
        if self.held.is_empty() {
            return Ok(());
        }
        let residents = self.residents(is_managed).await?;
        let cause = match residents.is_empty() {
            true => "AWS says that it is still in use".into(),
            false => format!(
                "remove what is still in {}: {}",
                self.vpc,
                listed(&residents)
            ),
        };
        let message = format!("cannot delete {} yet; {cause}", listed(&self.held));
        Err(Fault::transient("DependencyViolation", message).into())
    }

    /// In our VPC, all that is not ours. In another, what uses our security groups.
    async fn residents(&self, is_managed: bool) -> Result<Vec<String>, Fault> {
        let (aws, filter, mut found) = (self.site.aws, self.filter(), BTreeSet::new());
        if self.vpc.is_empty() {
            return Ok(Vec::new());
        }
        for it in aws.vpc_interfaces(&filter).await? {
            if is_managed || it.groups.iter().any(|id| self.held.contains(id)) {
                found.insert(match (it.instance.as_str(), it.description.as_str()) {
                    ("", "") => format!("network interface {}", it.id),
                    ("", purpose) => format!("network interface {} ({purpose})", it.id),
                    (instance, _) => format!("instance {instance}"),
                });
            }
        }
        for it in aws.security_groups(&filter).await? {
            let mut sources = it.ingress.iter().chain(&it.egress).map(|rule| &rule.source);
            let ties = sources.any(|it| matches!(it, Source::Group(id) if self.held.contains(id)));
            let is_foreign = !self.is_ours(&it)? && !self.held.contains(&it.id);
            if is_foreign && ties {
                found.insert(format!("rules in security group {} ({})", it.id, it.name));
            } else if is_foreign && is_managed && it.name != DEFAULT_GROUP {
                found.insert(format!("security group {} ({})", it.id, it.name));
            }
        }
        if is_managed {
            let mut tables = aws.route_tables(&filter).await?;
            tables.retain(|it| !it.is_main);
            let mut endpoints = aws.vpc_endpoints(&filter).await?;
            endpoints.retain(|it| it.is_live);
            let attached = [Filter::exact("attachment.vpc-id", self.vpc)];
            let gateways = aws.gateways(GatewayKind::Internet, &attached).await?;
            found.extend(self.foreign("subnet", &aws.subnets(&filter).await?));
            found.extend(self.foreign("route table", &tables));
            found.extend(self.foreign("endpoint", &endpoints));
            found.extend(self.foreign("internet gateway", &gateways));
        }
        Ok(found.into_iter().collect())
    }

    fn foreign(&self, kind: &str, all: &[impl Identified]) -> Vec<String> {
        let foreign = all.iter().filter(|it| self.is_ours(*it) != Ok(true));
        foreign.map(|it| format!("{kind} {}", it.id())).collect()
    }
}

fn listed(items: &[String]) -> String {
    let shown = items.get(..MOST_LISTED).unwrap_or(items).join(", ");
    match items.len().saturating_sub(MOST_LISTED) {
        0 => shown,
        more => format!("{shown} and {more} more"),
    }
}
