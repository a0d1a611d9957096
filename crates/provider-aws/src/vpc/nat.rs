//! A NAT gateway, with its address, for each zone that has a private and a public subnet.

use capstan_aws::Tags;
use capstan_aws::vpc::{Address, NatGateway};
use capstan_aws_api::cluster::{NetworkSpec, Subnet, VpcSpec};
use capstan_reconcile::{Fault, Ownership};

use super::tags::FOR_SUBNET;
use super::{COMMON_ROLE, Run, Site, Stop};
use crate::names;

const ADDRESS: &str = "address";
const NAT: &str = "NAT gateway";
const CREATING: &str = "NatGatewaysCreationStarted";

pub(super) fn live_in<'a>(nats: &'a [NatGateway], subnet: &Subnet) -> Option<&'a NatGateway> {
    nats.iter()
        .find(|it| it.is_live() && it.subnet == subnet.resource_id)
}

/// For each such zone, the public subnet that has its gateway, or else the first.
fn hosts(spec: &NetworkSpec, nats: &[NatGateway]) -> Vec<Subnet> {
    let mut hosts: Vec<Subnet> = Vec::new();
    for subnet in spec.public_subnets() {
        let in_zone = |it: &Subnet| it.availability_zone == subnet.availability_zone;
        if spec.private_subnets().any(in_zone) && !hosts.iter().any(in_zone) {
            let mut others = spec.public_subnets();
            let host = others.find(|it| in_zone(it) && live_in(nats, it).is_some());
            hosts.push(host.unwrap_or(subnet).clone());
        }
    }
    hosts
}

impl Site<'_> {
    /// The cluster's free address of this role for each subnet, allocated if need be.
    pub async fn addresses_for(
        &self,
        subnets: &[String],
        role: &str,
        vpc: &VpcSpec,
        additional: &Tags,
    ) -> Result<Vec<String>, Stop> {
        let serves = |it: &Address, subnet: &str| {
            self.is_marked(&it.tags)
                && names::has(&it.tags, FOR_SUBNET, subnet)
                && names::has(&it.tags, names::ROLE, role)
        };
        let has_all = |found: &Vec<Address>| {
            subnets
                .iter()
                .all(|subnet| found.iter().any(|it| serves(it, subnet)))
        };
        let filter = self.tagged();
        let found = self
            .look(ADDRESS, || self.aws.addresses(&filter), has_all)
            .await?;
        let mut left_by_go: Vec<_> = (found.iter())
            .filter(|it| it.association.is_empty() && names::has(&it.tags, names::ROLE, role))
            .filter(|it| {
                !self.is_marked(&it.tags) && self.owns_loose("", &it.tags) == Ownership::Ours
            })
            .collect();
        let pool = vpc.elastic_ip_pool.clone().unwrap_or_default();
        let may_fall_back = pool.public_ipv4_pool_fallback_order == "amazon-pool";
        let mut allocations = Vec::new();
        for subnet in subnets {
            let existing = found.iter().find(|it| serves(it, subnet));
            let address = match existing.or_else(|| left_by_go.pop()) {
                Some(address) => address.clone(),
                None => {
                    let mut tags = self.new_tags(&self.address_tags(role, additional));
                    tags.insert(FOR_SUBNET.into(), subnet.clone());
                    let pool = pool.public_ipv4_pool.as_deref();
                    self.create(
                        ADDRESS,
                        self.aws.allocate_address(pool, may_fall_back, &tags),
                    )
                    .await?
                }
            };
            if !address.association.is_empty() {
                let message = format!(
                    "address {} is still in use by {}",
                    address.ip, address.interface
                );
                return Err(Stop::wait("AddressInUse", message));
            }
            allocations.push(address.id);
        }
        Ok(allocations)
    }

    fn address_tags(&self, role: &str, additional: &Tags) -> Tags {
        let cluster = &self.record.cluster;
        names::owned(cluster, &format!("{cluster}-eip-{role}"), role, additional)
    }
}

impl Run<'_> {
    pub(super) async fn nat_gateways(&mut self) -> Result<(), Stop> {
        if self.is_managed {
            if !self.lacking_nat(&self.nats).is_empty() {
                self.look_for_nats().await?;
            }
            self.report_failed_nat()?;
            self.create_nats().await?;
            self.retag_nats().await?;
        }
        let hosts = hosts(self.spec, &self.nats);
        for subnet in &mut self.spec.subnets {
            let nat = live_in(&self.nats, subnet).map(|it| it.id.clone());
            let is_awaited = self.is_managed && hosts.iter().any(|it| it.id == subnet.id);
            if nat.is_some() || !is_awaited {
                subnet.nat_gateway_id = nat;
            }
        }
        let mut ips = Vec::new();
        for host in &hosts {
            match live_in(&self.nats, host).filter(|it| it.state == "available") {
                Some(nat) => ips.extend((!nat.ip.is_empty()).then(|| nat.ip.clone())),
                None if self.is_managed => {
                    let message =
                        format!("the NAT gateway in {} is starting", host.availability_zone);
                    return Err(Stop::wait(CREATING, message));
                }
                None => {}
            }
        }
        self.status.nat_gateways_ips = ips;
        Ok(())
    }

    fn lacking_nat(&self, nats: &[NatGateway]) -> Vec<Subnet> {
        let mut hosts = hosts(self.spec, nats);
        hosts.retain(|host| live_in(nats, host).is_none());
        hosts
    }

    async fn look_for_nats(&mut self) -> Result<(), Fault> {
        let (site, filter) = (self.site, self.in_vpc());
        let has_all = |found: &Vec<NatGateway>| self.lacking_nat(found).is_empty();
        self.nats = site
            .look(NAT, || site.aws.nat_gateways(&filter), has_all)
            .await?;
        Ok(())
    }

    /// A failure is told once, which starts a back-off. The attempt after it makes a new gateway.
    fn report_failed_nat(&mut self) -> Result<(), Fault> {
        for subnet in &mut self.spec.subnets {
            let is_last = |it: &&NatGateway| Some(&it.id) == subnet.nat_gateway_id.as_ref();
            if let Some(failed) = self
                .nats
                .iter()
                .find(is_last)
                .filter(|it| it.state == "failed")
            {
                subnet.nat_gateway_id = None;
                let (zone, failure) = (&subnet.availability_zone, &failed.failure);
                let message = format!("the NAT gateway in {zone} failed: {failure}");
                return Err(Fault::rejected("NatGatewayFailed", message));
            }
        }
        Ok(())
    }

    async fn create_nats(&mut self) -> Result<(), Stop> {
        let (site, lacking) = (self.site, self.lacking_nat(&self.nats));
        if lacking.is_empty() {
            return Ok(());
        }
        let subnets: Vec<_> = lacking.iter().map(|it| it.resource_id.clone()).collect();
        let addresses = site.addresses_for(&subnets, COMMON_ROLE, &self.spec.vpc, self.wanted.tags);
        let (addresses, tags) = (addresses.await?, site.new_tags(&self.common_tags("nat")));
        for (host, address) in lacking.iter().zip(&addresses) {
            let dead = self.nats.iter().filter(|it| it.subnet == host.resource_id);
            let mut parts = vec![host.resource_id.as_str(), address];
            parts.extend(host.nat_gateway_id.as_deref());
            parts.extend(dead.map(|it| it.id.as_str()));
            let token = site.client_token(&parts, &tags);
            let call = site
                .aws
                .create_nat_gateway(&host.resource_id, address, &token, &tags);
            let nat = site.create(NAT, call).await?;
            for subnet in self.spec.subnets.iter_mut().filter(|it| it.id == host.id) {
                subnet.nat_gateway_id = Some(nat.id.clone());
            }
        }
        self.nats = site.aws.nat_gateways(&self.in_vpc()).await?;
        Ok(())
    }

    async fn retag_nats(&self) -> Result<(), Fault> {
        let (site, mut has_marked) = (self.site, false);
        for nat in &self.nats {
            if nat.is_live() && self.is_ours(&nat.id, &nat.tags)? {
                site.retag(&nat.id, &nat.tags, &self.common_tags("nat"))
                    .await?;
                has_marked |= site.is_marked(&nat.tags);
            }
        }
        // The Go provider tags an address only as it allocates it.
        if has_marked {
            for address in site.aws.addresses(&site.tagged()).await? {
                let role = address.tags.get(names::ROLE);
                if let Some(role) = role.filter(|_| address.tags.contains_key(FOR_SUBNET))
                    && site.is_marked(&address.tags)
                {
                    let wanted = site.address_tags(role, self.wanted.tags);
                    site.retag(&address.id, &address.tags, &wanted).await?;
                }
            }
        }
        Ok(())
    }
}
