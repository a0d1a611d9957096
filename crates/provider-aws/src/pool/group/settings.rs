//! From a pool's spec to the settings of its group.

use std::collections::BTreeSet;

use capstan_aws::scaling::{
    Distribution, Effect, GroupSettings, MixedPolicy, Template, TemplateLink,
};
use capstan_aws_api::pool::{MachinePoolSpec, MixedInstancesPolicy, SuspendProcesses};
use capstan_reconcile::Fault;

use crate::machine::hardware::narrow;
use crate::pool::replicas::Replicas;
use crate::pool::seconds;

const LATEST: &str = "$Latest";

/// What the spec leaves open stays as it was `found`.
pub fn wanted(
    spec: &MachinePoolSpec,
    replicas: Replicas,
    subnets: BTreeSet<String>,
    template: &Template,
    found: Option<&GroupSettings>,
) -> Result<GroupSettings, Fault> {
    let current = found.and_then(|it| it.desired);
    let cooldown = seconds("spec.defaultCoolDown", &spec.default_cool_down)?;
    let warmup = seconds("spec.defaultInstanceWarmup", &spec.default_instance_warmup)?;
    let found_mix = found.and_then(|it| it.mixed.as_ref());
    Ok(GroupSettings {
        min: spec.min_size,
        max: spec.max_size,
        desired: Some(replicas.within(spec.min_size, spec.max_size, current)?),
        subnets,
        cooldown: cooldown.or(found.and_then(|it| it.cooldown)),
        warmup: warmup.or(found.and_then(|it| it.warmup)),
        capacity_rebalance: spec.capacity_rebalance,
        template: TemplateLink {
            id: template.id.clone(),
            name: template.name.clone(),
            version: LATEST.into(),
        },
        mixed: spec
            .mixed_instances_policy
            .as_ref()
            .map(|it| mix(it, found_mix)),
    })
}

fn mix(policy: &MixedInstancesPolicy, found: Option<&MixedPolicy>) -> MixedPolicy {
    let distribution = policy
        .instances_distribution
        .as_ref()
        .map(|it| Distribution {
            on_demand_strategy: it.on_demand_allocation_strategy.clone(),
            spot_strategy: it.spot_allocation_strategy.clone(),
            on_demand_base: it.on_demand_base_capacity.map_or(0, narrow),
            on_demand_percentage: it
                .on_demand_percentage_above_base_capacity
                .map_or(100, narrow),
        });
    MixedPolicy {
        instance_types: policy
            .overrides
            .iter()
            .map(|it| it.instance_type.clone())
            .collect(),
        distribution: distribution.or_else(|| found?.distribution.clone()),
    }
}

/// The effect of the update that is due, if one is.
pub fn update(found: &GroupSettings, wanted: &GroupSettings) -> Option<Effect> {
    let mut found = found.clone();
    // A group may name its template either way.
    let link = &mut found.template;
    if link.id == wanted.template.id || link.id.is_empty() && link.name == wanted.template.name {
        link.id.clone_from(&wanted.template.id);
        link.name.clone_from(&wanted.template.name);
    }
    if found == *wanted {
        return None;
    }
    // AWS moves instances out of a subnet that is dropped, and between Spot and On-Demand.
    let replaces = !found.subnets.is_subset(&wanted.subnets) || shares(&found) != shares(wanted);
    Some(if replaces {
        Effect::ReplacesMachines
    } else {
        Effect::KeepsMachines
    })
}

fn shares(settings: &GroupSettings) -> Option<(i32, i32)> {
    let distribution = settings.mixed.as_ref()?.distribution.as_ref()?;
    let shares = (
        distribution.on_demand_base,
        distribution.on_demand_percentage,
    );
    (distribution.on_demand_percentage < 100).then_some(shares)
}

/// Each process that the spec can name, and whether it is to be suspended.
pub fn processes(spec: Option<&SuspendProcesses>) -> [(&'static str, bool); 9] {
    let all = spec.is_some_and(|it| it.all);
    let each = spec.and_then(|it| it.processes.clone()).unwrap_or_default();
    [
        ("Launch", each.launch),
        ("Terminate", each.terminate),
        ("AddToLoadBalancer", each.add_to_load_balancer),
        ("AlarmNotification", each.alarm_notification),
        ("AZRebalance", each.az_rebalance),
        ("HealthCheck", each.health_check),
        ("InstanceRefresh", each.instance_refresh),
        ("ReplaceUnhealthy", each.replace_unhealthy),
        ("ScheduledActions", each.scheduled_actions),
    ]
    .map(|(name, is_suspended)| (name, is_suspended.unwrap_or(all)))
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::*;

    fn settings(spec: Value, subnets: &[&str], found: Option<&GroupSettings>) -> GroupSettings {
        let mut spec: MachinePoolSpec = serde_json::from_value(spec).unwrap();
        spec.max_size = 3;
        let replicas = Replicas {
            count: 2,
            is_autoscaled: false,
        };
        let template = Template {
            id: "lt-1".into(),
            name: "a".into(),
            ..Template::default()
        };
        let subnets = subnets.iter().map(ToString::to_string).collect();
        wanted(&spec, replicas, subnets, &template, found).unwrap()
    }

    #[test]
    fn what_aws_fills_in_needs_no_update() {
        let spec = json!({"mixedInstancesPolicy": {"overrides": [{"instanceType": "m5.large"}]}});
        let mut found = settings(spec.clone(), &["b", "a"], None);
        found.cooldown = Some(300);
        found.template.id.clear();
        found.mixed.as_mut().unwrap().distribution = Some(Distribution::default());
        assert_eq!(
            update(&found, &settings(spec, &["a", "b"], Some(&found))),
            None
        );
    }

    #[test]
    fn only_some_updates_replace_machines() {
        let found = settings(json!({}), &["a"], None);
        let effect = |spec, subnets| update(&found, &settings(spec, subnets, Some(&found)));
        let share = |it| json!({"mixedInstancesPolicy": {"instancesDistribution": {"onDemandPercentageAboveBaseCapacity": it}}});
        assert_eq!(effect(json!({}), &["a", "b"]), Some(Effect::KeepsMachines));
        assert_eq!(effect(json!({}), &["b"]), Some(Effect::ReplacesMachines));
        assert_eq!(effect(share(100), &["a"]), Some(Effect::KeepsMachines));
        assert_eq!(effect(share(50), &["a"]), Some(Effect::ReplacesMachines));
    }

    #[test]
    fn false_exempts_a_process_from_all() {
        let spec = serde_json::from_value(json!({"all": true, "processes": {"launch": false}}));
        let running = processes(Some(&spec.unwrap()))
            .into_iter()
            .filter(|(_, is_off)| !is_off);
        assert_eq!(Vec::from_iter(running), [("Launch", false)]);
    }
}
