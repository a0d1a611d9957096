//! What can change on a load balancer that exists.

use capstan_aws::balancers::{Balancer, ClassicCheck, ClassicSettings};
use capstan_aws_api::cluster::{ClassicAttributes, LoadBalancer, LoadBalancerSpec, Subnet};
use capstan_reconcile::Fault;

use super::balancer::{Balancers, sorted};
use super::listeners::api_check;

const CROSS_ZONE: &str = "load_balancing.cross_zone.enabled";
const CLASSIC_IDLE_SECONDS: i32 = 600;
const NANOSECONDS: i64 = 1_000_000_000;

impl Balancers<'_> {
    /// Brings its security groups and subnets in step, and returns whether it changed either.
    pub(super) async fn place(
        &mut self,
        spec: &LoadBalancerSpec,
        balancer: &Balancer,
        groups: &[String],
    ) -> Result<bool, Fault> {
        let (aws, name) = (self.site.aws, &balancer.name);
        // A network load balancer that was made without groups can never have any.
        let regroups =
            balancer.groups != groups && (balancer.is_classic() || !balancer.groups.is_empty());
        if regroups {
            aws.set_balancer_groups(balancer, groups).await?;
        }
        let subnets = if spec.subnets.is_empty() {
            let mut more = self.default_subnets(spec);
            more.retain(|it| !balancer.zones.contains(&it.availability_zone));
            let present = balancer.subnets.iter().map(String::as_str);
            sorted(present.chain(more.into_iter().map(Subnet::aws_id)))
        } else {
            sorted(spec.subnets.iter().map(String::as_str))
        };
        if subnets == balancer.subnets {
            return Ok(regroups);
        }
        if balancer.is_classic() || self.has_own_addresses(spec) {
            self.unapplied.push(format!(
                "give load balancer {name} the subnets {} by hand",
                subnets.join(", ")
            ));
            return Ok(regroups);
        }
        aws.set_balancer_subnets(balancer, &subnets).await?;
        Ok(true)
    }

    pub(super) async fn classic_settings(
        &self,
        spec: &LoadBalancerSpec,
        balancer: &Balancer,
        is_ours: bool,
        shown: &mut LoadBalancer,
    ) -> Result<(), Fault> {
        let (aws, name) = (self.site.aws, &balancer.name);
        let mut settings = aws.classic_settings(name).await?;
        let wanted = ClassicSettings {
            idle_seconds: CLASSIC_IDLE_SECONDS,
            is_cross_zone: spec.cross_zone_load_balancing,
        };
        if is_ours && settings != wanted {
            aws.set_classic_settings(name, wanted).await?;
            settings = wanted;
        }
        let check = api_check(spec);
        let check = ClassicCheck {
            target: format!(
                "{}:{}{}",
                check.protocol,
                check.port,
                check.path.unwrap_or_default()
            ),
            interval: check.interval,
            timeout: check.timeout,
            healthy: check.healthy,
            unhealthy: check.unhealthy,
        };
        if is_ours && balancer.check.as_ref() != Some(&check) {
            aws.set_classic_check(name, &check).await?;
        }
        shown.attributes = ClassicAttributes {
            idle_timeout: i64::from(settings.idle_seconds) * NANOSECONDS,
            cross_zone_load_balancing: settings.is_cross_zone,
        };
        Ok(())
    }

    pub(super) async fn attributes(
        &self,
        spec: &LoadBalancerSpec,
        balancer: &Balancer,
        is_ours: bool,
        shown: &mut LoadBalancer,
    ) -> Result<(), Fault> {
        let mut attributes = self.site.aws.balancer_attributes(balancer).await?;
        let wanted = spec.cross_zone_load_balancing.to_string();
        let found = attributes.get(CROSS_ZONE).map_or("false", String::as_str);
        if is_ours && balancer.sort == "network" && found != wanted {
            self.site
                .aws
                .set_balancer_attribute(balancer, CROSS_ZONE, &wanted)
                .await?;
            attributes.insert(CROSS_ZONE.into(), wanted);
        }
        shown.elb_attributes = attributes;
        Ok(())
    }
}
