use aws_sdk_elasticloadbalancing::types::{
    self, ConnectionSettings, CrossZoneLoadBalancing, Instance, LoadBalancerAttributes, Tag,
    TagKeyOnly,
};
use capstan_door::Fault;

use super::{Balancer, NewBalancer, malformed, sorted};
use crate::calls::{Call, ELB};
use crate::vpc::describe_tags;
use crate::{Aws, Reply, Tags, text};

/// Passes TCP on.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ClassicListener {
    pub port: i32,
    pub instance_port: i32,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ClassicCheck {
    /// Such as `HTTPS:6443/readyz`.
    pub target: String,
    pub interval: i32,
    pub timeout: i32,
    pub healthy: i32,
    pub unhealthy: i32,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct ClassicSettings {
    pub idle_seconds: i32,
    pub is_cross_zone: bool,
}

fn read(balancer: &types::LoadBalancerDescription) -> Balancer {
    Balancer {
        name: text(balancer.load_balancer_name()),
        arn: String::new(),
        sort: "classic".into(),
        dns_name: text(balancer.dns_name()),
        scheme: text(balancer.scheme()),
        vpc: text(balancer.vpc_id()),
        subnets: sorted(balancer.subnets().to_vec()),
        zones: sorted(balancer.availability_zones().to_vec()),
        groups: sorted(balancer.security_groups().to_vec()),
        address_type: "ipv4".into(),
        state: "active".into(),
        instances: sorted(balancer.instances().iter().map(|it| text(it.instance_id()))),
        check: balancer.health_check().map(|it| ClassicCheck {
            target: text(it.target()),
            interval: it.interval(),
            timeout: it.timeout(),
            healthy: it.healthy_threshold(),
            unhealthy: it.unhealthy_threshold(),
        }),
    }
}

fn wire_tags(tags: &Tags) -> Result<Vec<Tag>, Fault> {
    let tag = |(key, value)| Tag::builder().key(key).value(value).build();
    tags.iter()
        .map(tag)
        .collect::<Result<_, _>>()
        .map_err(malformed)
}

impl Aws {
    /// The one of that name, or all in the region.
    pub fn classic_balancers<'a>(&'a self, name: Option<&'a str>) -> Reply<'a, Vec<Balancer>> {
        Box::pin(self.list(
            move |marker| {
                let request = self
                    .clients
                    .elb
                    .describe_load_balancers()
                    .set_marker(marker);
                let request = request.set_load_balancer_names(name.map(|it| vec![it.into()]));
                Call::new(ELB, "DescribeLoadBalancers", request.send())
            },
            |page| {
                let balancers = page.load_balancer_descriptions().iter().map(read);
                (balancers.collect(), page.next_marker)
            },
        ))
    }

    pub fn create_classic_balancer<'a>(
        &'a self,
        new: &'a NewBalancer,
        listener: &'a ClassicListener,
    ) -> Reply<'a, ()> {
        Box::pin(async move {
            let listener = types::Listener::builder()
                .protocol("TCP")
                .load_balancer_port(listener.port)
                .instance_protocol("TCP")
                .instance_port(listener.instance_port);
            let request = (self.clients.elb.create_load_balancer())
                .load_balancer_name(&new.name)
                .scheme(&new.scheme)
                .set_subnets(Some(new.subnets.clone()))
                .set_security_groups(Some(new.groups.clone()))
                .listeners(listener.build().map_err(malformed)?)
                .set_tags(Some(wire_tags(&new.tags)?));
            let call = Call::new(ELB, "CreateLoadBalancer", request.send());
            let target = format!("load balancer {}", new.name);
            self.create(target, call).await.map(drop)
        })
    }

    pub fn classic_settings<'a>(&'a self, name: &str) -> Reply<'a, ClassicSettings> {
        let request = self.clients.elb.describe_load_balancer_attributes();
        let request = request.load_balancer_name(name);
        Box::pin(async move {
            let call = Call::new(ELB, "DescribeLoadBalancerAttributes", request.send());
            let found = self.read(call).await?.load_balancer_attributes;
            Ok(
                found.map_or_else(ClassicSettings::default, |it| ClassicSettings {
                    idle_seconds: it.connection_settings().map_or(0, |it| it.idle_timeout()),
                    is_cross_zone: it
                        .cross_zone_load_balancing()
                        .is_some_and(|it| it.enabled()),
                }),
            )
        })
    }

    pub fn set_classic_settings<'a>(
        &'a self,
        name: &'a str,
        settings: ClassicSettings,
    ) -> Reply<'a, ()> {
        Box::pin(async move {
            let idle = ConnectionSettings::builder().idle_timeout(settings.idle_seconds);
            let cross_zone = CrossZoneLoadBalancing::builder().enabled(settings.is_cross_zone);
            let attributes = LoadBalancerAttributes::builder()
                .connection_settings(idle.build().map_err(malformed)?)
                .cross_zone_load_balancing(cross_zone.build());
            let request = (self.clients.elb.modify_load_balancer_attributes())
                .load_balancer_name(name)
                .load_balancer_attributes(attributes.build());
            let call = Call::new(ELB, "ModifyLoadBalancerAttributes", request.send());
            self.update(format!("attributes of load balancer {name}"), call)
                .await
        })
    }

    pub fn set_classic_check<'a>(
        &'a self,
        name: &'a str,
        check: &'a ClassicCheck,
    ) -> Reply<'a, ()> {
        Box::pin(async move {
            let check = types::HealthCheck::builder()
                .target(&check.target)
                .interval(check.interval)
                .timeout(check.timeout)
                .healthy_threshold(check.healthy)
                .unhealthy_threshold(check.unhealthy);
            let request = self
                .clients
                .elb
                .configure_health_check()
                .load_balancer_name(name);
            let request = request.health_check(check.build().map_err(malformed)?);
            let call = Call::new(ELB, "ConfigureHealthCheck", request.send());
            self.update(format!("health check of load balancer {name}"), call)
                .await
        })
    }

    pub fn register_instance<'a>(&'a self, balancer: &str, instance: &str) -> Reply<'a, ()> {
        let request = (self.clients.elb.register_instances_with_load_balancer())
            .load_balancer_name(balancer)
            .instances(Instance::builder().instance_id(instance).build());
        let call = Call::new(ELB, "RegisterInstancesWithLoadBalancer", request.send());
        Box::pin(self.update(format!("{instance} in load balancer {balancer}"), call))
    }

    pub fn deregister_instance<'a>(&'a self, balancer: &str, instance: &str) -> Reply<'a, ()> {
        let request = (self.clients.elb.deregister_instances_from_load_balancer())
            .load_balancer_name(balancer)
            .instances(Instance::builder().instance_id(instance).build());
        let call = Call::new(ELB, "DeregisterInstancesFromLoadBalancer", request.send());
        let call = call.tolerating(&["InvalidInstance"]);
        Box::pin(self.delete(format!("{instance} in load balancer {balancer}"), call))
    }

    pub(super) async fn classic_tags(
        &self,
        names: &[String],
    ) -> Result<Option<Vec<(String, Tags)>>, Fault> {
        let request = self.clients.elb.describe_tags();
        let request = request.set_load_balancer_names(Some(names.to_vec()));
        let reply = self
            .find(Call::new(ELB, "DescribeTags", request.send()))
            .await?;
        let read = |it: &types::TagDescription| {
            let tags = it
                .tags()
                .iter()
                .map(|it| (text(it.key()), text(it.value())));
            (text(it.load_balancer_name()), tags.collect())
        };
        Ok(reply.map(|it| it.tag_descriptions().iter().map(read).collect()))
    }

    pub(super) async fn tag_classic(&self, name: &str, tags: &Tags) -> Result<(), Fault> {
        let request = self.clients.elb.add_tags().load_balancer_names(name);
        let request = request.set_tags(Some(wire_tags(tags)?));
        let call = Call::new(ELB, "AddTags", request.send());
        self.update(describe_tags(name, tags.keys()), call).await
    }

    pub(super) async fn untag_classic(&self, name: &str, keys: &[String]) -> Result<(), Fault> {
        let tags = keys
            .iter()
            .map(|key| TagKeyOnly::builder().key(key).build());
        let request = self.clients.elb.remove_tags().load_balancer_names(name);
        let call = Call::new(
            ELB,
            "RemoveTags",
            request.set_tags(Some(tags.collect())).send(),
        );
        self.update(describe_tags(name, keys), call).await
    }

    pub(super) async fn set_classic_groups(
        &self,
        name: &str,
        groups: &[String],
    ) -> Result<(), Fault> {
        let request = (self.clients.elb.apply_security_groups_to_load_balancer())
            .load_balancer_name(name)
            .set_security_groups(Some(groups.to_vec()));
        let call = Call::new(ELB, "ApplySecurityGroupsToLoadBalancer", request.send());
        self.update(format!("security groups of load balancer {name}"), call)
            .await
    }

    pub(super) async fn delete_classic(&self, name: &str) -> Result<(), Fault> {
        let request = self
            .clients
            .elb
            .delete_load_balancer()
            .load_balancer_name(name);
        let call = Call::new(ELB, "DeleteLoadBalancer", request.send());
        self.delete(format!("load balancer {name}"), call).await
    }
}
