//! Listeners, target groups and their members.

use aws_sdk_elasticloadbalancingv2::types::{
    self, Action, ActionTypeEnum, ProtocolEnum, TargetDescription, TargetGroupAttribute,
    TargetHealthStateEnum,
};
use capstan_door::Fault;

use super::modern::wire_tags;
use super::{Attributes, Balancer};
use crate::calls::{Call, ELBV2};
use crate::{Aws, Reply, Tags, text};

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct TargetGroup {
    /// Empty in one that is yet to be made.
    pub arn: String,
    pub name: String,
    pub vpc: String,
    pub port: i32,
    /// `ipv4` or `ipv6`.
    pub family: String,
    pub check: HealthCheck,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct HealthCheck {
    pub protocol: String,
    pub port: String,
    pub path: Option<String>,
    pub interval: i32,
    pub timeout: i32,
    pub healthy: i32,
    pub unhealthy: i32,
}

#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Listener {
    pub arn: String,
    pub port: i32,
    /// The ARN of the target group that it forwards to.
    pub group: String,
}

#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Member {
    pub instance: String,
    /// Whether it has been deregistered, and is only finishing its connections.
    pub is_draining: bool,
}

fn read(group: &types::TargetGroup) -> TargetGroup {
    TargetGroup {
        arn: text(group.target_group_arn()),
        name: text(group.target_group_name()),
        vpc: text(group.vpc_id()),
        port: group.port.unwrap_or_default(),
        family: group
            .ip_address_type()
            .map_or("ipv4", |it| it.as_str())
            .into(),
        check: HealthCheck {
            protocol: text(group.health_check_protocol().map(|it| it.as_str())),
            port: text(group.health_check_port()),
            path: group.health_check_path.clone().filter(|it| !it.is_empty()),
            interval: group.health_check_interval_seconds.unwrap_or_default(),
            timeout: group.health_check_timeout_seconds.unwrap_or_default(),
            healthy: group.healthy_threshold_count.unwrap_or_default(),
            unhealthy: group.unhealthy_threshold_count.unwrap_or_default(),
        },
    }
}

impl Aws {
    /// Those that a load balancer's listeners use, by its ARN, or all in the region.
    pub fn target_groups<'a>(&'a self, balancer: Option<&'a str>) -> Reply<'a, Vec<TargetGroup>> {
        self.find_target_groups(balancer, None)
    }

    pub fn target_group<'a>(&'a self, name: &'a str) -> Reply<'a, Option<TargetGroup>> {
        Box::pin(async move { Ok(self.find_target_groups(None, Some(name)).await?.pop()) })
    }

    fn find_target_groups<'a>(
        &'a self,
        balancer: Option<&'a str>,
        name: Option<&'a str>,
    ) -> Reply<'a, Vec<TargetGroup>> {
        Box::pin(self.list(
            move |marker| {
                let request = (self.clients.elbv2.describe_target_groups())
                    .set_load_balancer_arn(balancer.map(Into::into))
                    .set_names(name.map(|it| vec![it.into()]))
                    .set_marker(marker);
                Call::new(ELBV2, "DescribeTargetGroups", request.send())
            },
            |page| {
                (
                    page.target_groups().iter().map(read).collect(),
                    page.next_marker,
                )
            },
        ))
    }

    /// A group of instances that are reached by TCP.
    pub fn create_target_group<'a>(
        &'a self,
        new: &TargetGroup,
        tags: &Tags,
    ) -> Reply<'a, TargetGroup> {
        let request = (self.clients.elbv2.create_target_group())
            .name(&new.name)
            .vpc_id(&new.vpc)
            .protocol(ProtocolEnum::Tcp)
            .port(new.port)
            .ip_address_type(new.family.as_str().into())
            .health_check_enabled(true)
            .health_check_protocol(new.check.protocol.as_str().into())
            .health_check_port(&new.check.port)
            .set_health_check_path(new.check.path.clone())
            .health_check_interval_seconds(new.check.interval)
            .health_check_timeout_seconds(new.check.timeout)
            .healthy_threshold_count(new.check.healthy)
            .unhealthy_threshold_count(new.check.unhealthy)
            .set_tags(wire_tags(tags));
        let call = Call::new(ELBV2, "CreateTargetGroup", request.send());
        let reply = self.create(format!("target group {}", new.name), call);
        Box::pin(async move {
            let message = "AWS did not describe the target group that it made";
            let made = reply.await?.target_groups().first().map(read);
            made.ok_or_else(|| Fault::transient("AWSUnavailable", message))
        })
    }

    pub fn set_target_group_attributes<'a>(
        &'a self,
        group: &TargetGroup,
        attributes: &Attributes,
    ) -> Reply<'a, ()> {
        let attribute = |(key, value)| {
            TargetGroupAttribute::builder()
                .key(key)
                .value(value)
                .build()
        };
        let request = (self.clients.elbv2.modify_target_group_attributes())
            .target_group_arn(&group.arn)
            .set_attributes(Some(attributes.iter().map(attribute).collect()));
        let call = Call::new(ELBV2, "ModifyTargetGroupAttributes", request.send());
        Box::pin(self.update(format!("attributes of target group {}", group.name), call))
    }

    pub fn delete_target_group<'a>(&'a self, group: &TargetGroup) -> Reply<'a, ()> {
        let request = self
            .clients
            .elbv2
            .delete_target_group()
            .target_group_arn(&group.arn);
        let call = Call::new(ELBV2, "DeleteTargetGroup", request.send());
        Box::pin(self.delete(format!("target group {}", group.name), call))
    }

    pub fn listeners<'a>(&'a self, balancer: &'a Balancer) -> Reply<'a, Vec<Listener>> {
        Box::pin(self.list(
            move |marker| {
                let request = self.clients.elbv2.describe_listeners().set_marker(marker);
                let request = request.load_balancer_arn(&balancer.arn);
                Call::new(ELBV2, "DescribeListeners", request.send())
            },
            |page| {
                let listeners = page.listeners().iter().map(|it| Listener {
                    arn: text(it.listener_arn()),
                    port: it.port.unwrap_or_default(),
                    group: text(
                        it.default_actions()
                            .iter()
                            .find_map(|it| it.target_group_arn()),
                    ),
                });
                (listeners.collect(), page.next_marker)
            },
        ))
    }

    pub fn create_listener<'a>(
        &'a self,
        balancer: &Balancer,
        port: i32,
        group: &TargetGroup,
        tags: &Tags,
    ) -> Reply<'a, ()> {
        let forward = Action::builder().r#type(ActionTypeEnum::Forward);
        let request = (self.clients.elbv2.create_listener())
            .load_balancer_arn(&balancer.arn)
            .protocol(ProtocolEnum::Tcp)
            .port(port)
            .default_actions(forward.target_group_arn(&group.arn).build())
            .set_tags(wire_tags(tags));
        let call = Call::new(ELBV2, "CreateListener", request.send());
        let reply = self.create(
            format!("listener {port} of load balancer {}", balancer.name),
            call,
        );
        Box::pin(async move { reply.await.map(drop) })
    }

    pub fn delete_listener<'a>(&'a self, listener: &Listener) -> Reply<'a, ()> {
        let request = self
            .clients
            .elbv2
            .delete_listener()
            .listener_arn(&listener.arn);
        let call = Call::new(ELBV2, "DeleteListener", request.send());
        Box::pin(self.delete(format!("listener {}", listener.port), call))
    }

    /// None if the group is gone.
    pub fn members<'a>(&'a self, group: &TargetGroup) -> Reply<'a, Vec<Member>> {
        let request = self
            .clients
            .elbv2
            .describe_target_health()
            .target_group_arn(&group.arn);
        Box::pin(async move {
            let call = Call::new(ELBV2, "DescribeTargetHealth", request.send());
            let reply = self.find(call).await?;
            let members = reply.iter().flat_map(|it| it.target_health_descriptions());
            let member = |it: &types::TargetHealthDescription| Member {
                instance: text(it.target().and_then(|it| it.id())),
                is_draining: it.target_health().and_then(|it| it.state())
                    == Some(&TargetHealthStateEnum::Draining),
            };
            Ok(members.map(member).collect())
        })
    }

    pub fn register_target<'a>(&'a self, group: &TargetGroup, instance: &str) -> Reply<'a, ()> {
        let request = self
            .clients
            .elbv2
            .register_targets()
            .target_group_arn(&group.arn);
        let request = request.targets(target(group, instance));
        let call = Call::new(ELBV2, "RegisterTargets", request.send());
        Box::pin(self.update(format!("{instance} in target group {}", group.name), call))
    }

    pub fn deregister_target<'a>(&'a self, group: &TargetGroup, instance: &str) -> Reply<'a, ()> {
        let request = self
            .clients
            .elbv2
            .deregister_targets()
            .target_group_arn(&group.arn);
        let request = request.targets(target(group, instance));
        let call = Call::new(ELBV2, "DeregisterTargets", request.send());
        let call = call.tolerating(&["InvalidTarget"]);
        Box::pin(self.delete(format!("{instance} in target group {}", group.name), call))
    }
}

fn target(group: &TargetGroup, instance: &str) -> TargetDescription {
    TargetDescription::builder()
        .id(instance)
        .port(group.port)
        .build()
}
