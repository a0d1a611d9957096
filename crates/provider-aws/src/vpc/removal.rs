//! Taking a network down, from whatever state it is in.

use std::collections::BTreeSet;

use capstan_aws::vpc::{Filter, GatewayKind, Identified, SecurityGroup, Source, Subnet};
use capstan_aws::{Reply, Tags, error_code};
use capstan_reconcile::{Fault, Ownership, Progress};

use super::garbage::Doomed;
use super::network::VPC;
use super::{Site, Stop};

/// One pass at removal, in one VPC or in none.
pub(super) struct Removal<'a> {
    pub site: &'a Site<'a>,
    pub vpc: &'a str,
    /// What AWS refused to delete because it is in use.
    pub held: Vec<String>,
}

impl Site<'_> {
    /// Removes the cluster's load balancers, its garbage, its security groups and, if that is ours,
    /// its VPC. In somebody else's VPC it takes back our tags.
    pub async fn destroy(&self) -> Result<Progress, Fault> {
        self.progress(Box::pin(self.remove_all()).await)
    }

    async fn remove_all(&self) -> Result<(), Stop> {
        let (filter, recorded) = (self.tagged(), self.record.id.as_str());
        let is_enough = |found: &Vec<_>| !recorded.is_empty() || !found.is_empty();
        self.look(VPC, || self.aws.vpcs(&filter), is_enough).await?;
        self.outwait_doubt().await;
        let mut own = Vec::new();
        for vpc in self.aws.vpcs(&filter).await? {
            if self
                .owns(&format!("VPC {}", vpc.id), &vpc.tags, &vpc.id)
                .may_destroy()?
            {
                own.push(vpc.id);
            }
        }
        if !recorded.is_empty() && !own.iter().any(|id| id == recorded) {
            self.removal(recorded).leave().await?;
        }
        for vpc in &own {
            self.removal(vpc).demolish().await?;
        }
        if own.is_empty() {
            let mut loose = self.removal("");
            loose.addresses(&BTreeSet::new()).await?;
            loose.gateways(GatewayKind::Internet).await?;
            loose.stop_if_held(false).await?;
        }
        Ok(())
    }

    fn removal<'a>(&'a self, vpc: &'a str) -> Removal<'a> {
        Removal {
            site: self,
            vpc,
            held: Vec::new(),
        }
    }
}

impl Removal<'_> {
    /// Leaves a VPC that is not ours.
    async fn leave(&mut self) -> Result<(), Stop> {
        let subnets = self.site.aws.subnets(&self.filter()).await?;
        let doomed = self.balancers(false, &subnets).await?;
        self.groups(doomed).await?;
        self.stop_if_held(false).await?;
        Ok(self.take_back_tags(&subnets).await?)
    }

    /// What serves whatever else still lives in the VPC is cut off, but that itself is not touched.
    async fn demolish(&mut self) -> Result<(), Stop> {
        let (aws, filter) = (self.site.aws, self.filter());
        let subnets = aws.subnets(&filter).await?;
        let doomed = self.balancers(true, &subnets).await?;
        for endpoint in self.ours(aws.vpc_endpoints(&filter).await?)? {
            if endpoint.is_live {
                aws.delete_vpc_endpoint(&endpoint.id).await?;
            }
        }
        let allocations = self.nat_gateways().await?;
        self.groups(doomed).await?;
        for subnet in self.ours(subnets.clone())? {
            self.delete(&subnet.id, aws.delete_subnet(&subnet.id))
                .await?;
        }
        self.addresses(&allocations).await?;
        let mut others = subnets;
        others.retain(|it| self.is_ours(it) == Ok(false));
        self.take_back_tags(&others).await?;
        self.stop_if_held(true).await?;
        // A subnet's association has gone with it.
        for table in self.ours(aws.route_tables(&filter).await?)? {
            if !table.is_main {
                self.delete(&table.id, aws.delete_route_table(&table.id))
                    .await?;
            }
        }
        for kind in [
            GatewayKind::Internet,
            GatewayKind::EgressOnly,
            GatewayKind::Carrier,
        ] {
            self.gateways(kind).await?;
        }
        self.stop_if_held(true).await?;
        self.delete(self.vpc, aws.delete_vpc(self.vpc)).await?;
        self.stop_if_held(true).await
    }

    /// Returns the security groups that are to go: the garbage, and our own.
    async fn balancers(
        &mut self,
        is_managed: bool,
        subnets: &[Subnet],
    ) -> Result<[Vec<SecurityGroup>; 2], Fault> {
        let survey = self.site.survey(self.vpc, is_managed, subnets).await?;
        for Doomed {
            balancers,
            target_groups,
            ..
        } in [&survey.garbage, &survey.own]
        {
            for balancer in balancers {
                self.site.aws.delete_balancer(balancer).await?;
            }
            for group in target_groups {
                self.delete(&group.name, self.site.aws.delete_target_group(group))
                    .await?;
            }
        }
        Ok([survey.garbage.groups, survey.own.groups])
    }

    /// Our own go last, since they are what shows that the garbage is this cluster's.
    async fn groups(&mut self, [garbage, own]: [Vec<SecurityGroup>; 2]) -> Result<(), Fault> {
        let (aws, all) = (self.site.aws, [garbage.as_slice(), own.as_slice()].concat());
        for group in &all {
            let mut ties = group.ingress.clone();
            ties.retain(|rule| match &rule.source {
                Source::Group(id) => *id != group.id && all.iter().any(|it| it.id == *id),
                Source::Range(_) => false,
            });
            if !ties.is_empty() {
                aws.revoke_ingress(group, &ties).await?;
            }
        }
        for groups in [garbage, own] {
            if self.held.is_empty() {
                for group in &groups {
                    self.delete(&group.id, aws.delete_security_group(group))
                        .await?;
                }
            }
        }
        Ok(())
    }

    /// Returns the ids of their addresses, once they are gone.
    async fn nat_gateways(&self) -> Result<BTreeSet<String>, Stop> {
        let (aws, filter) = (self.site.aws, self.filter());
        let mut nats = self.ours(aws.nat_gateways(&filter).await?)?;
        let allocations = nats.iter().flat_map(|it| it.allocations.clone()).collect();
        nats.retain(|it| it.is_live() || it.state == "deleting");
        if nats.iter().any(|it| it.is_live()) {
            for nat in &nats {
                if nat.is_live() {
                    aws.delete_nat_gateway(&nat.id).await?;
                }
            }
            nats = self.ours(aws.nat_gateways(&filter).await?)?;
        }
        match nats.iter().any(|it| it.is_live() || it.state == "deleting") {
            true => Err(Stop::wait("Deleting", "the NAT gateways are being deleted")),
            false => Ok(allocations),
        }
    }

    /// One of the Go provider's is ours if our NAT gateway had it, or if it is free and no other
    /// object has the cluster's name.
    async fn addresses(&mut self, of_our_nats: &BTreeSet<String>) -> Result<(), Fault> {
        let site = self.site;
        for address in site.aws.addresses(&site.tagged()).await? {
            let is_free = address.association.is_empty();
            let is_ours = site.is_marked(&address.tags)
                || (of_our_nats.contains(&address.id) && self.is_ours(&address)?)
                || (is_free && self.is_left_by_go(&address.tags));
            if is_ours && is_free {
                self.delete(&address.id, site.aws.release_address(&address))
                    .await?;
            } else if is_ours {
                self.held
                    .push(format!("address {} on {}", address.ip, address.interface));
            }
        }
        Ok(())
    }

    async fn gateways(&mut self, kind: GatewayKind) -> Result<(), Fault> {
        let site = self.site;
        let filter = if kind == GatewayKind::Carrier {
            self.filter()
        } else {
            site.tagged()
        };
        for gateway in site.aws.gateways(kind, &filter).await? {
            let is_ours = match gateway.vpc.as_str() {
                "" => {
                    let is_spare =
                        site.is_marked(&gateway.tags) || self.is_left_by_go(&gateway.tags);
                    kind == GatewayKind::Internet && is_spare
                }
                vpc => vpc == self.vpc && self.is_ours(&gateway)?,
            };
            if is_ours {
                self.delete(&gateway.id, site.aws.delete_gateway(kind, &gateway))
                    .await?;
            }
        }
        Ok(())
    }

    async fn take_back_tags(&self, subnets: &[Subnet]) -> Result<(), Fault> {
        for subnet in subnets {
            self.site
                .share(&subnet.id, &subnet.tags, &Tags::new())
                .await?;
        }
        Ok(())
    }

    async fn delete(&mut self, id: &str, call: Reply<'_, ()>) -> Result<(), Fault> {
        let is_use = |code: &str| code == "DependencyViolation" || code.contains("InUse");
        match call.await {
            Err(fault) if error_code(&fault).is_some_and(is_use) => {
                self.held.push(id.into());
                Ok(())
            }
            outcome => outcome,
        }
    }

    pub fn filter(&self) -> [Filter; 1] {
        [Filter::vpc(self.vpc)]
    }

    pub fn is_ours(&self, it: &impl Identified) -> Result<bool, Fault> {
        self.site.owns(it.id(), it.tags(), self.vpc).may_destroy()
    }

    /// The Go provider stores the VPC's id before it makes anything else.
    fn is_left_by_go(&self, tags: &Tags) -> bool {
        !self.site.record.id.is_empty() && self.site.owns_loose("", tags) == Ownership::Ours
    }

    fn ours<T: Identified>(&self, all: Vec<T>) -> Result<Vec<T>, Fault> {
        let mut ours = Vec::new();
        for it in all {
            ours.extend(self.is_ours(&it)?.then_some(it));
        }
        Ok(ours)
    }
}
