//! The ways out of a VPC of ours, other than NAT.

use capstan_aws::vpc::{Endpoint, Filter, Gateway, GatewayKind};
use capstan_reconcile::Fault;

use super::{COMMON_ROLE, Purpose, Run, Stop};
use crate::names;

const ENDPOINT: &str = "endpoint";

impl Run<'_> {
    pub(super) async fn internet_gateway(&mut self) -> Result<(), Stop> {
        if self.is_managed {
            let id = self.gateway(GatewayKind::Internet, "igw", None).await?;
            self.spec.vpc.internet_gateway_id = Some(id);
        }
        Ok(())
    }

    pub(super) async fn carrier_gateway(&mut self) -> Result<(), Stop> {
        let is_needed = self
            .spec
            .subnets
            .iter()
            .any(|it| it.is_public && it.is_wavelength());
        if self.is_managed && is_needed {
            let previous = self.spec.vpc.carrier_gateway_id.as_deref();
            let id = self.gateway(GatewayKind::Carrier, "igw", previous).await?;
            self.spec.vpc.carrier_gateway_id = Some(id);
        }
        Ok(())
    }

    pub(super) async fn egress_only_gateway(&mut self) -> Result<(), Stop> {
        if let Some(mut ipv6) = self.spec.vpc.ipv6.clone().filter(|_| self.is_managed) {
            let previous = ipv6.egress_only_internet_gateway_id.as_deref();
            let id = self
                .gateway(GatewayKind::EgressOnly, "eigw", previous)
                .await?;
            ipv6.egress_only_internet_gateway_id = Some(id);
            self.spec.vpc.ipv6 = Some(ipv6);
        }
        Ok(())
    }

    /// A VPC has one of each kind, so one that somebody else put there is used as it is.
    async fn gateway(
        &self,
        kind: GatewayKind,
        suffix: &str,
        previous: Option<&str>,
    ) -> Result<String, Fault> {
        let (site, vpc, wanted) = (self.site, &self.spec.vpc.id, self.common_tags(suffix));
        let filter = match kind {
            GatewayKind::Internet => [Filter::exact("attachment.vpc-id", vpc)],
            GatewayKind::Carrier => self.in_vpc(),
            GatewayKind::EgressOnly => site.tagged(),
        };
        let is_usable = |it: &Gateway| {
            let is_spare = kind == GatewayKind::Internet && it.vpc.is_empty();
            it.vpc == *vpc || (is_spare && site.is_marked(&it.tags))
        };
        let mut found = site.aws.gateways(kind, &filter).await?;
        if !found.iter().any(is_usable) {
            let filter = if kind == GatewayKind::Carrier {
                filter
            } else {
                site.tagged()
            };
            let describe = || site.aws.gateways(kind, &filter);
            found = site
                .look(kind.name(), describe, |found| found.iter().any(is_usable))
                .await?;
        }
        let gateway = match found.into_iter().find(is_usable) {
            Some(gateway) => {
                if self.is_ours(&gateway.id, &gateway.tags)? {
                    site.retag(&gateway.id, &gateway.tags, &wanted).await?;
                }
                gateway
            }
            None => {
                let tags = site.new_tags(&wanted);
                let token = site.client_token(&[kind.name(), vpc, previous.unwrap_or("")], &tags);
                site.create(
                    kind.name(),
                    site.aws.create_gateway(kind, vpc, &token, &tags),
                )
                .await?
            }
        };
        if kind == GatewayKind::Internet && gateway.vpc.is_empty() {
            site.aws.attach_gateway(&gateway.id, vpc).await?;
        }
        Ok(gateway.id)
    }

    /// Lets machines fetch their bootstrap data from S3 without passing a NAT gateway.
    pub(super) async fn s3_endpoint(&self) -> Result<(), Stop> {
        let has_bucket = matches!(
            self.wanted.purpose,
            Purpose::Machines {
                has_bucket: true,
                ..
            }
        );
        if !has_bucket || !self.is_managed {
            return Ok(());
        }
        let mut tables = Vec::new();
        for table in &self.tables {
            if self.is_ours(&table.id, &table.tags)? && !table.subnets.is_empty() {
                tables.push(table.id.clone());
            }
        }
        let (site, vpc, filter) = (self.site, &self.spec.vpc.id, self.in_vpc());
        let service = format!("com.amazonaws.{}.s3", site.aws.region());
        let serves = |it: &Endpoint| it.is_live && it.service == service;
        let describe = || site.aws.vpc_endpoints(&filter);
        let found = site
            .look(ENDPOINT, describe, |found| found.iter().any(serves))
            .await?;
        let wanted = names::owned(&site.record.cluster, "", COMMON_ROLE, self.wanted.tags);
        let Some(endpoint) = found.iter().find(|it| serves(it)) else {
            let tags = site.new_tags(&wanted);
            let parts = found.iter().map(|it| &it.id).chain(&tables);
            let token = site.client_token(&parts.map(String::as_str).collect::<Vec<_>>(), &tags);
            let call = site
                .aws
                .create_vpc_endpoint(vpc, &service, &tables, &token, &tags);
            return Ok(site.create(ENDPOINT, call).await?);
        };
        // The Go provider tags an endpoint only as it makes it.
        if site.is_marked(&endpoint.tags) {
            site.retag(&endpoint.id, &endpoint.tags, &wanted).await?;
        }
        tables.retain(|table| !endpoint.route_tables.contains(table));
        if !tables.is_empty() && self.is_ours(&endpoint.id, &endpoint.tags)? {
            site.aws.add_endpoint_routes(&endpoint.id, tables).await?;
        }
        Ok(())
    }
}
