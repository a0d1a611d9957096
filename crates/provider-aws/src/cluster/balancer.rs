//! The load balancers in front of the API servers.

use std::collections::BTreeSet;

use capstan_aws::Tags;
use capstan_aws::balancers::{Balancer, ClassicListener, NewBalancer};
use capstan_aws_api::cluster::{
    AwsClusterSpec, INTERNAL, INTERNET_FACING, LoadBalancer, LoadBalancerSpec, NetworkStatus,
    Subnet, roles,
};
use capstan_reconcile::Fault;

use crate::vpc::{API_SERVER_PORT, Site, Stop};
use crate::{marks, names};

const BALANCER: &str = "load balancer";
/// Where a network load balancer can have no security group.
const GROUPLESS_REGIONS: [&str; 3] = ["us-iso-east-1", "us-iso-west-1", "us-isob-east-1"];

pub struct Balancers<'a> {
    pub site: &'a Site<'a>,
    pub namespace: &'a str,
    pub spec: &'a AwsClusterSpec,
    /// The port that clients use.
    pub api_port: i32,
    /// Changes for which `clusterawsadm` grants no permission. They hold nothing up.
    pub unapplied: Vec<String>,
}

fn scheme(spec: &LoadBalancerSpec) -> &'static str {
    if spec.is_internal() {
        INTERNAL
    } else {
        INTERNET_FACING
    }
}

pub(super) fn sorted<'a>(ids: impl IntoIterator<Item = &'a str>) -> Vec<String> {
    let ids: BTreeSet<_> = ids.into_iter().map(str::trim).collect();
    ids.into_iter().map(Into::into).collect()
}

impl Balancers<'_> {
    pub async fn converge(&mut self, status: &mut NetworkStatus) -> Result<(), Stop> {
        let group = status
            .group_id(roles::API_SERVER_LB)
            .unwrap_or_default()
            .to_owned();
        let primary = self
            .spec
            .control_plane_load_balancer
            .clone()
            .unwrap_or_default();
        let endpoint = &self.spec.control_plane_endpoint;
        let mut is_starting = false;
        if !primary.is_disabled() {
            let may_create = endpoint.host.is_empty();
            is_starting |= self
                .one(&primary, &group, may_create, &mut status.api_server_elb)
                .await?;
        }
        if let Some(secondary) = &self.spec.secondary_control_plane_load_balancer {
            is_starting |= self
                .one(
                    secondary,
                    &group,
                    true,
                    &mut status.secondary_api_server_elb,
                )
                .await?;
        }
        if primary.is_disabled() && (endpoint.host.is_empty() || endpoint.port == 0) {
            let message =
                "the load balancer is disabled; set the host and port in spec.controlPlaneEndpoint";
            return Err(Fault::waiting("WaitForExternalControlPlaneEndpoint", message).into());
        }
        match is_starting {
            true => Err(Stop::wait(
                "WaitForDNSName",
                "the load balancer is starting",
            )),
            false => Ok(()),
        }
    }

    /// Returns whether it is still starting.
    async fn one(
        &mut self,
        spec: &LoadBalancerSpec,
        group: &str,
        may_create: bool,
        status: &mut LoadBalancer,
    ) -> Result<bool, Stop> {
        let (site, name) = (self.site, self.name(spec));
        let groups = sorted(
            spec.additional_security_groups
                .iter()
                .map(String::as_str)
                .chain([group]),
        );
        let wanted = names::owned(
            &site.record.cluster,
            &name,
            "apiserver",
            &self.spec.additional_tags,
        );
        let mut found = self.find(spec, &name).await?;
        if found.is_none() {
            if !may_create {
                let message = format!(
                    "load balancer {name} does not exist, and a new one would not have the address \
                     in spec.controlPlaneEndpoint; restore it, or create the cluster anew"
                );
                return Err(Fault::rejected("LoadBalancerGone", message).into());
            }
            self.create(spec, &name, &groups, &wanted).await?;
            found = self.find(spec, &name).await?;
        }
        let Some((mut balancer, mut tags)) = found else {
            return Ok(true);
        };
        let is_ours = self.judge(spec, &balancer, &tags)?;
        if balancer.state == "failed" {
            let message = format!(
                "AWS could not set up load balancer {name}; delete it to have it made again"
            );
            return Err(Fault::rejected("LoadBalancerFailed", message).into());
        }
        let is_starting = balancer.state == "provisioning" || balancer.dns_name.is_empty();
        if is_ours {
            tags = site
                .retag_balancer(balancer.handle(), &tags, &wanted)
                .await?;
            if !balancer.is_classic() {
                self.finish_retiring(&balancer, &mut tags).await?;
                self.listeners(spec, &balancer, &wanted).await?;
            }
        }
        let mut shown = LoadBalancer::default();
        match balancer.is_classic() {
            true => {
                self.classic_settings(spec, &balancer, is_ours, &mut shown)
                    .await?
            }
            false => {
                self.attributes(spec, &balancer, is_ours, &mut shown)
                    .await?
            }
        }
        if is_ours && !is_starting && self.place(spec, &balancer, &groups).await? {
            balancer = self
                .find(spec, &name)
                .await?
                .map_or(balancer, |(found, _)| found);
        }
        *status = LoadBalancer {
            load_balancer_type: match balancer.sort.as_str() {
                "network" => "nlb",
                "application" => "alb",
                "gateway" => "elb",
                _ => "classic",
            }
            .into(),
            arn: balancer.arn,
            name,
            dns_name: balancer.dns_name,
            scheme: balancer.scheme,
            availability_zones: balancer.zones,
            subnet_ids: balancer.subnets,
            security_group_ids: balancer.groups,
            load_balancer_ip_address_type: balancer.address_type,
            tags,
            ..shown
        };
        Ok(is_starting)
    }

    fn name(&self, spec: &LoadBalancerSpec) -> String {
        let cluster = &self.site.record.cluster;
        match &spec.name {
            Some(name) => name.clone(),
            None if spec.is_classic() => names::load_balancer(cluster),
            None => names::load_balancer(&format!("{}-{cluster}", self.namespace)),
        }
    }

    async fn find(
        &self,
        spec: &LoadBalancerSpec,
        name: &str,
    ) -> Result<Option<(Balancer, Tags)>, Fault> {
        let aws = self.site.aws;
        let describe = || async move {
            let found = match spec.is_classic() {
                true => aws.classic_balancers(Some(name)).await?.pop(),
                false => aws.balancers(Some(name)).await?.pop(),
            };
            let handles = found.iter().map(|it| it.handle().to_owned());
            let tags = aws.balancer_tags(handles.collect()).await?;
            Ok(found.zip(tags.into_values().next()))
        };
        // A new one's tags may show later than it does.
        let is_known = !self.spec.control_plane_endpoint.host.is_empty()
            && Some(spec) == self.spec.control_plane_load_balancer.as_ref();
        let is_tagged = |found: &Option<(Balancer, Tags)>| {
            found
                .as_ref()
                .is_some_and(|(_, tags)| is_known || !tags.is_empty())
        };
        self.site.look(BALANCER, describe, is_tagged).await
    }

    /// Whether it is ours. The user's own is merely used, and another cluster's is refused.
    fn judge(
        &self,
        spec: &LoadBalancerSpec,
        balancer: &Balancer,
        tags: &Tags,
    ) -> Result<bool, Fault> {
        let (name, vpc) = (&balancer.name, &self.spec.network.vpc.id);
        let is_claimed = names::is_owned(tags, &self.site.record.cluster)
            || tags.keys().any(|key| marks::is_mark(key));
        if is_claimed {
            self.site
                .owns(&format!("load balancer {name}"), tags, &balancer.vpc)
                .require()?;
        }
        let misfit = if balancer.vpc != *vpc {
            format!("lies in {}, not in {vpc}", balancer.vpc)
        } else if balancer.scheme != scheme(spec) {
            format!("is {}", balancer.scheme)
        } else {
            return Ok(is_claimed);
        };
        let message =
            format!("load balancer {name} exists and {misfit}; remove it or use another name");
        Err(Fault::rejected("NameClash", message))
    }

    /// The first fitting subnet of each zone.
    pub(super) fn default_subnets(&self, spec: &LoadBalancerSpec) -> Vec<&Subnet> {
        let network = &self.spec.network;
        let mut subnets: Vec<_> = network
            .private_subnets()
            .filter(|_| spec.is_internal())
            .collect();
        if subnets.is_empty() {
            subnets.extend(network.public_subnets());
        }
        let mut zones = BTreeSet::new();
        subnets.retain(|it| zones.insert(it.availability_zone.clone()));
        subnets
    }

    pub(super) fn has_own_addresses(&self, spec: &LoadBalancerSpec) -> bool {
        let pool = self.spec.network.vpc.elastic_ip_pool.as_ref();
        spec.is_network()
            && !spec.is_internal()
            && pool.is_some_and(|it| it.public_ipv4_pool.is_some())
    }

    async fn create(
        &self,
        spec: &LoadBalancerSpec,
        name: &str,
        groups: &[String],
        tags: &Tags,
    ) -> Result<(), Stop> {
        let (site, vpc) = (self.site, &self.spec.network.vpc);
        let refuse = |message: String| Err(Fault::rejected("InvalidLoadBalancer", message).into());
        if !spec.is_classic() && !spec.is_network() {
            let sort = &spec.load_balancer_type;
            return refuse(format!(
                "load balancer {name} does not exist, and none of type {sort} can be made; use nlb"
            ));
        }
        let mut new = NewBalancer {
            name: name.into(),
            scheme: scheme(spec).into(),
            subnets: match spec.subnets.is_empty() {
                true => sorted(self.default_subnets(spec).into_iter().map(Subnet::aws_id)),
                false => sorted(spec.subnets.iter().map(String::as_str)),
            },
            allocations: Vec::new(),
            groups: groups.to_vec(),
            is_dual_stack: vpc.ipv6.is_some(),
            tags: site.new_tags(tags),
        };
        if new.subnets.is_empty() {
            return refuse(format!(
                "load balancer {name} has no subnet; list a public one in spec.network.subnets, or \
                 use the scheme internal"
            ));
        }
        if spec.is_classic() {
            let listener = ClassicListener {
                port: self.api_port,
                instance_port: API_SERVER_PORT,
            };
            return Ok(site
                .create(BALANCER, site.aws.create_classic_balancer(&new, &listener))
                .await?);
        }
        if GROUPLESS_REGIONS.contains(&site.aws.region()) {
            new.groups.clear();
        }
        if self.has_own_addresses(spec) {
            let addresses = site.addresses_for(
                &new.subnets,
                "lb-apiserver",
                vpc,
                &self.spec.additional_tags,
            );
            new.allocations = addresses.await?;
        }
        Ok(site
            .create(BALANCER, site.aws.create_network_balancer(&new))
            .await?)
    }
}
