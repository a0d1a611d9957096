use std::collections::BTreeSet;

use aws_sdk_autoscaling::types as sdk;
use capstan_door::Change;

use super::{Effect, Hook};
use crate::calls::{AUTOSCALING, Call};
use crate::{Aws, Reply, Tags, given, listed, text, word};

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Group {
    pub name: String,
    pub arn: String,
    /// Empty unless it is being deleted.
    pub status: String,
    pub settings: GroupSettings,
    pub suspended: BTreeSet<String>,
    /// By id.
    pub members: Vec<Member>,
    pub tags: Tags,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct GroupSettings {
    pub min: i32,
    pub max: i32,
    /// In a request, `None` leaves it to AWS.
    pub desired: Option<i32>,
    pub subnets: BTreeSet<String>,
    pub cooldown: Option<i32>,
    pub warmup: Option<i32>,
    pub capacity_rebalance: bool,
    pub template: TemplateLink,
    pub mixed: Option<MixedPolicy>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct TemplateLink {
    pub id: String,
    /// AWS adds it to replies. It is never sent.
    pub name: String,
    pub version: String,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct MixedPolicy {
    pub instance_types: Vec<String>,
    pub distribution: Option<Distribution>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Distribution {
    pub on_demand_strategy: String,
    pub spot_strategy: String,
    pub on_demand_base: i32,
    pub on_demand_percentage: i32,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Member {
    pub id: String,
    pub zone: String,
    /// Such as `InService` or `Terminating:Wait`.
    pub state: String,
}

impl Member {
    pub fn provider_id(&self) -> String {
        format!("aws:///{}/{}", self.zone, self.id)
    }

    pub fn is_leaving(&self) -> bool {
        self.state.starts_with("Terminat") || self.state.starts_with("Detach")
    }
}

impl Aws {
    pub fn group<'a>(&'a self, name: &'a str) -> Reply<'a, Option<Group>> {
        let groups = self.list(
            move |token| {
                let request = self.clients.autoscaling.describe_auto_scaling_groups();
                let request = request.auto_scaling_group_names(name).set_next_token(token);
                Call::new(AUTOSCALING, "DescribeAutoScalingGroups", request.send())
            },
            |page| {
                let groups = page.auto_scaling_groups().iter().map(group);
                (groups.collect(), page.next_token)
            },
        );
        Box::pin(async move { Ok(groups.await?.pop()) })
    }

    /// The hooks come with the group, so that they hold its first instances too.
    pub fn create_group<'a>(
        &'a self,
        name: &'a str,
        settings: &'a GroupSettings,
        hooks: &'a [Hook],
        tags: &'a Tags,
    ) -> Reply<'a, ()> {
        Box::pin(async move {
            let request = (self.clients.autoscaling.create_auto_scaling_group())
                .auto_scaling_group_name(name)
                .min_size(settings.min)
                .max_size(settings.max)
                .set_desired_capacity(settings.desired)
                .vpc_zone_identifier(settings.subnet_list())
                .set_default_cooldown(settings.cooldown)
                .set_default_instance_warmup(settings.warmup)
                .capacity_rebalance(settings.capacity_rebalance)
                .set_launch_template(settings.plain_template())
                .set_mixed_instances_policy(settings.mixed_policy())
                .set_lifecycle_hook_specification_list(listed(hooks.iter().map(Hook::request)))
                .set_tags(listed(group_tags(name, tags, false)));
            let call = Call::new(AUTOSCALING, "CreateAutoScalingGroup", request.send());
            self.create(target(name), call).await.map(drop)
        })
    }

    pub fn update_group<'a>(
        &'a self,
        name: &'a str,
        settings: &'a GroupSettings,
        effect: Effect,
    ) -> Reply<'a, ()> {
        let request = (self.clients.autoscaling.update_auto_scaling_group())
            .auto_scaling_group_name(name)
            .min_size(settings.min)
            .max_size(settings.max)
            .set_desired_capacity(settings.desired)
            .vpc_zone_identifier(settings.subnet_list())
            .set_default_cooldown(settings.cooldown)
            .set_default_instance_warmup(settings.warmup)
            .capacity_rebalance(settings.capacity_rebalance)
            .set_launch_template(settings.plain_template())
            .set_mixed_instances_policy(settings.mixed_policy());
        let call = Call::new(AUTOSCALING, "UpdateAutoScalingGroup", request.send());
        let change = Change::update("UpdateAutoScalingGroup", target(name));
        Box::pin(self.adjust(effect.mark(change), call))
    }

    /// Terminates its instances too.
    pub fn delete_group<'a>(&'a self, name: &'a str) -> Reply<'a, ()> {
        let request = self.clients.autoscaling.delete_auto_scaling_group();
        let request = request.auto_scaling_group_name(name).force_delete(true);
        let call = Call::new(AUTOSCALING, "DeleteAutoScalingGroup", request.send());
        Box::pin(self.delete(target(name), call))
    }

    /// With `propagate`, new instances get the tags too. No tags make no call.
    pub fn tag_group<'a>(
        &'a self,
        name: &'a str,
        tags: &'a Tags,
        propagate: bool,
    ) -> Reply<'a, ()> {
        Box::pin(async move {
            let Some(tags) = listed(group_tags(name, tags, propagate)) else {
                return Ok(());
            };
            let request = self.clients.autoscaling.create_or_update_tags();
            let request = request.set_tags(Some(tags));
            let call = Call::new(AUTOSCALING, "CreateOrUpdateTags", request.send());
            self.update(target(name), call).await
        })
    }

    /// No keys make no call.
    pub fn untag_group<'a>(&'a self, name: &'a str, keys: &'a [String]) -> Reply<'a, ()> {
        Box::pin(async move {
            let Some(tags) = listed(keys.iter().map(|key| group_tag(name, key).build())) else {
                return Ok(());
            };
            let request = self.clients.autoscaling.delete_tags().set_tags(Some(tags));
            let call = Call::new(AUTOSCALING, "DeleteTags", request.send());
            self.update(target(name), call).await
        })
    }

    /// No processes make no call: to AWS, an empty list means all.
    pub fn suspend_processes<'a>(&'a self, name: &'a str, processes: Vec<String>) -> Reply<'a, ()> {
        Box::pin(async move {
            let Some(processes) = listed(processes) else {
                return Ok(());
            };
            let request = (self.clients.autoscaling.suspend_processes())
                .auto_scaling_group_name(name)
                .set_scaling_processes(Some(processes));
            let call = Call::new(AUTOSCALING, "SuspendProcesses", request.send());
            self.update(target(name), call).await
        })
    }

    /// As [`Self::suspend_processes`].
    pub fn resume_processes<'a>(&'a self, name: &'a str, processes: Vec<String>) -> Reply<'a, ()> {
        Box::pin(async move {
            let Some(processes) = listed(processes) else {
                return Ok(());
            };
            let request = (self.clients.autoscaling.resume_processes())
                .auto_scaling_group_name(name)
                .set_scaling_processes(Some(processes));
            let call = Call::new(AUTOSCALING, "ResumeProcesses", request.send());
            self.update(target(name), call).await
        })
    }
}

impl GroupSettings {
    fn subnet_list(&self) -> String {
        Vec::from_iter(self.subnets.iter().map(String::as_str)).join(",")
    }

    fn link(&self) -> sdk::LaunchTemplateSpecification {
        sdk::LaunchTemplateSpecification::builder()
            .launch_template_id(&self.template.id)
            .version(&self.template.version)
            .build()
    }

    fn plain_template(&self) -> Option<sdk::LaunchTemplateSpecification> {
        self.mixed.is_none().then(|| self.link())
    }

    fn mixed_policy(&self) -> Option<sdk::MixedInstancesPolicy> {
        let mixed = self.mixed.as_ref()?;
        let overrides = mixed.instance_types.iter().map(|instance_type| {
            let each = sdk::LaunchTemplateOverrides::builder();
            each.instance_type(instance_type).build()
        });
        let template = sdk::LaunchTemplate::builder()
            .launch_template_specification(self.link())
            .set_overrides(Some(overrides.collect()));
        let distribution = mixed.distribution.as_ref().map(|it| {
            sdk::InstancesDistribution::builder()
                .set_on_demand_allocation_strategy(given(&it.on_demand_strategy))
                .set_spot_allocation_strategy(given(&it.spot_strategy))
                .on_demand_base_capacity(it.on_demand_base)
                .on_demand_percentage_above_base_capacity(it.on_demand_percentage)
                .build()
        });
        let policy = sdk::MixedInstancesPolicy::builder()
            .launch_template(template.build())
            .set_instances_distribution(distribution);
        Some(policy.build())
    }

    fn read(group: &sdk::AutoScalingGroup) -> Self {
        let mixed = group.mixed_instances_policy();
        let link = mixed.and_then(|it| it.launch_template()?.launch_template_specification());
        let link = link.or(group.launch_template()).map(|it| TemplateLink {
            id: text(it.launch_template_id()),
            name: text(it.launch_template_name()),
            version: text(it.version()),
        });
        // The Go provider puts a space after each comma, and AWS keeps it.
        let subnets = group.vpc_zone_identifier().unwrap_or_default().split(',');
        Self {
            min: group.min_size().unwrap_or_default(),
            max: group.max_size().unwrap_or_default(),
            desired: group.desired_capacity(),
            subnets: subnets.filter_map(|id| given(id.trim())).collect(),
            cooldown: group.default_cooldown(),
            warmup: group.default_instance_warmup(),
            capacity_rebalance: group.capacity_rebalance().unwrap_or_default(),
            template: link.unwrap_or_default(),
            mixed: mixed.map(MixedPolicy::read),
        }
    }
}

impl MixedPolicy {
    fn read(policy: &sdk::MixedInstancesPolicy) -> Self {
        let overrides = policy.launch_template().into_iter();
        let overrides = overrides.flat_map(|template| template.overrides());
        Self {
            instance_types: overrides.map(|it| text(it.instance_type())).collect(),
            distribution: policy.instances_distribution().map(|it| Distribution {
                on_demand_strategy: text(it.on_demand_allocation_strategy()),
                spot_strategy: text(it.spot_allocation_strategy()),
                on_demand_base: it.on_demand_base_capacity().unwrap_or(0),
                on_demand_percentage: it.on_demand_percentage_above_base_capacity().unwrap_or(100),
            }),
        }
    }
}

pub(super) fn target(name: &str) -> String {
    format!("Auto Scaling group {name}")
}

fn group(group: &sdk::AutoScalingGroup) -> Group {
    let members = group.instances().iter().map(|instance| Member {
        id: text(instance.instance_id()),
        zone: text(instance.availability_zone()),
        state: word(instance.lifecycle_state()),
    });
    let mut members: Vec<_> = members.collect();
    members.sort();
    let (suspended, tags) = (group.suspended_processes().iter(), group.tags().iter());
    Group {
        name: text(group.auto_scaling_group_name()),
        arn: text(group.auto_scaling_group_arn()),
        status: text(group.status()),
        settings: GroupSettings::read(group),
        suspended: suspended.map(|it| text(it.process_name())).collect(),
        members,
        tags: tags.map(|it| (text(it.key()), text(it.value()))).collect(),
    }
}

fn group_tags(name: &str, tags: &Tags, propagate: bool) -> Vec<sdk::Tag> {
    let tags = tags.iter().map(|(key, value)| {
        let tag = group_tag(name, key).value(value);
        tag.propagate_at_launch(propagate).build()
    });
    tags.collect()
}

fn group_tag(name: &str, key: &str) -> sdk::builders::TagBuilder {
    sdk::Tag::builder()
        .resource_type("auto-scaling-group")
        .resource_id(name)
        .key(key)
}
