//! The VPC itself.

use capstan_aws::vpc::{Filter, Ipv4Source, Ipv6Range, Ipv6Source, Vpc};
use capstan_aws_api::cluster::IpamPool;
use capstan_reconcile::Fault;

use super::{Run, Stop, invalid, layout, tags};
use crate::names;

pub(super) const VPC: &str = "VPC";
const RANGE: &str = "range";
const CREATING: &str = "VpcCreationStarted";
const DEFAULT_RANGE: &str = "10.0.0.0/16";
/// What EC2 calls the pool of the ranges that it provides.
const AMAZON: &str = "Amazon";

impl Run<'_> {
    pub(super) async fn vpc(&mut self) -> Result<Vpc, Stop> {
        if self.spec.vpc.id.is_empty() {
            let vpc = match self.find_unrecorded_vpc().await? {
                Some(vpc) => vpc,
                None => self.create_vpc().await?,
            };
            self.spec.vpc.id = vpc.id;
            if !self.site.is_marked(&vpc.tags) {
                // Only once the id is stored does the object lay claim to what is inside.
                return Err(Stop::wait(CREATING, "taking over the Go provider's VPC"));
            }
        }
        let (site, filter) = (self.site, self.in_vpc());
        let found = site.look(VPC, || site.aws.vpcs(&filter), |found| !found.is_empty());
        let mut vpc = found.await?.pop().ok_or_else(|| {
            let (id, account, region) = (&self.spec.vpc.id, site.aws.account(), site.aws.region());
            invalid(format!(
                "account {account} has no VPC {id} in {region}; check spec.network.vpc.id, the \
                 region and the identity"
            ))
        })?;
        self.is_managed = site
            .owns(&format!("VPC {}", vpc.id), &vpc.tags, &vpc.id)
            .may_destroy()?;
        if vpc.is_pending {
            return Err(Stop::wait(
                CREATING,
                format!("VPC {} is being set up", vpc.id),
            ));
        }
        if self.is_managed {
            vpc.tags = site
                .retag(&vpc.id, &vpc.tags, &self.common_tags("vpc"))
                .await?;
            site.aws.enable_vpc_dns(&vpc.id).await?;
        }
        self.spec.vpc.cidr_block.clone_from(&vpc.cidr);
        self.spec.vpc.tags = tags::visible(&vpc.tags);
        if let Some(ipv6) = &mut self.spec.vpc.ipv6 {
            let range = vpc.ipv6.clone().ok_or_else(|| {
                let id = &vpc.id;
                invalid(format!(
                    "VPC {id} has no IPv6 range; add one, or remove spec.network.vpc.ipv6"
                ))
            })?;
            (ipv6.cidr_block, ipv6.pool_id) = (range.cidr, range.pool);
        }
        Ok(vpc)
    }

    /// One that was made for this object, by either provider, whose id was never stored.
    async fn find_unrecorded_vpc(&self) -> Result<Option<Vpc>, Fault> {
        let (site, filter) = (self.site, self.site.tagged());
        let is_marked = |vpc: &Vpc| site.is_marked(&vpc.tags);
        let found = site.look(
            VPC,
            || site.aws.vpcs(&filter),
            |found| found.iter().any(is_marked),
        );
        let found = found.await?;
        if let Some(vpc) = found.iter().find(|vpc| is_marked(vpc)) {
            return Ok(Some(vpc.clone()));
        }
        let mut claimed = Vec::new();
        for vpc in found {
            if site
                .owns_loose(&format!("VPC {}", vpc.id), &vpc.tags)
                .may_destroy()?
            {
                claimed.push(vpc);
            }
        }
        if claimed.len() > 1 {
            let message =
                "several VPCs are tagged for this cluster; name one in spec.network.vpc.id";
            return Err(Fault::rejected("NameClash", message));
        }
        Ok(claimed.pop())
    }

    async fn create_vpc(&self) -> Result<Vpc, Fault> {
        let spec = &self.spec.vpc;
        let ipv4 = match (&spec.ipam_pool, spec.cidr_block.as_str()) {
            (Some(pool), _) => {
                let (pool, length) = self.ipam_pool("ipamPool", pool, 16).await?;
                Ipv4Source::Ipam { pool, length }
            }
            (None, "") => Ipv4Source::Range(DEFAULT_RANGE.into()),
            (None, range) => Ipv4Source::Range(range.into()),
        };
        let ipv6 = match &spec.ipv6 {
            None => None,
            Some(ipv6) => Some(match &ipv6.ipam_pool {
                Some(pool) if ipv6.cidr_block.is_empty() => {
                    let (pool, length) = self.ipam_pool("ipv6.ipamPool", pool, 56).await?;
                    Ipv6Source::Ipam { pool, length }
                }
                _ if ipv6.cidr_block.is_empty()
                    && ["", AMAZON].contains(&ipv6.pool_id.as_str()) =>
                {
                    Ipv6Source::Amazon
                }
                _ => Ipv6Source::Own(Ipv6Range {
                    cidr: ipv6.cidr_block.clone(),
                    pool: ipv6.pool_id.clone(),
                }),
            }),
        };
        let tags = self.site.new_tags(&self.common_tags("vpc"));
        let mut vpc = self
            .site
            .create(VPC, self.site.aws.create_vpc(ipv4, ipv6, &tags))
            .await?;
        vpc.tags = tags;
        Ok(vpc)
    }

    /// The pool's id, and the length of the prefix to take from it.
    async fn ipam_pool(
        &self,
        field: &str,
        pool: &IpamPool,
        usual: i32,
    ) -> Result<(String, i32), Fault> {
        let by_id = (!pool.id.is_empty()).then(|| Filter::exact("ipam-pool-id", pool.id.trim()));
        let by_name = (!pool.name.is_empty()).then(|| Filter::tag(names::NAME, &pool.name));
        let filters: Vec<_> = by_id.into_iter().chain(by_name).collect();
        let length = match pool.netmask_length {
            0 => usual,
            length => i32::try_from(length).unwrap_or(i32::MAX),
        };
        match self.site.aws.ipam_pools(&filters).await?.as_slice() {
            [id] if !filters.is_empty() => Ok((id.clone(), length)),
            found => Err(invalid(format!(
                "spec.network.vpc.{field} matches {} IPAM pools; give the id of one",
                found.len()
            ))),
        }
    }

    /// Adds the secondary ranges, to an existing VPC as well. None is ever taken away.
    pub(super) async fn ranges(&self, vpc: &Vpc) -> Result<(), Stop> {
        let blocks = self.spec.vpc.secondary_cidr_blocks.iter();
        let blocks = blocks
            .map(|it| it.ipv4_cidr_block.as_str())
            .chain(self.pod_range());
        let mut wanted: Vec<_> = blocks.map(layout::canonical).collect();
        wanted.sort();
        wanted.dedup();
        let missing = |found: &[Vpc]| {
            let is_there = |range: &&String| found.iter().any(|vpc| vpc.ranges.contains(range));
            wanted
                .iter()
                .filter(|range| !is_there(range))
                .cloned()
                .collect::<Vec<_>>()
        };
        if missing(std::slice::from_ref(vpc)).is_empty() {
            return Ok(());
        }
        let (site, filter) = (self.site, self.in_vpc());
        let found = site.look(
            RANGE,
            || site.aws.vpcs(&filter),
            |found| missing(found).is_empty(),
        );
        for range in missing(&found.await?) {
            site.create(RANGE, site.aws.add_vpc_range(&vpc.id, &range))
                .await?;
        }
        let found = site.aws.vpcs(&filter).await?;
        match missing(&found).is_empty() && !found.iter().any(|vpc| vpc.is_pending) {
            true => Ok(()),
            false => Err(Stop::wait(CREATING, "the secondary ranges are being added")),
        }
    }
}
