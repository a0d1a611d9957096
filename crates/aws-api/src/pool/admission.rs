//! The hooks of the three kinds.

use std::collections::BTreeSet;
use std::ops::RangeInclusive;

use capstan_api::admission::{Refusal, Request, Verdict, immutable, set_default};
use capstan_api::{Admission, duration};
use serde_json::{Value, json};

use super::{
    AwsFargateProfile, AwsMachinePool, AwsManagedMachinePool, DEFAULT_AMI_TYPE, LaunchTemplate,
    LifecycleHook, ManagedPoolSpec,
};
use crate::Gates;
use crate::admission::rules::Rules;
use crate::eks::generated_name;
use crate::machine::{DEFAULT_IGNITION_VERSION, IGNITION_IN_USER_DATA};

const TEMPLATE: &str = "spec.awsLaunchTemplate";
const TAGS: &str = "spec.additionalTags";
const COOL_DOWN: &str = "spec.defaultCoolDown";
const WARMUP: &str = "spec.defaultInstanceWarmup";
const CLUSTER_LABEL: &str = "cluster.x-k8s.io/cluster-name";

const LONGEST_NODE_GROUP_NAME: usize = 64;
const LONGEST_PROFILE_NAME: usize = 100;
/// The tags that the provider adds to a launch template's instances, and to what EKS makes.
const OWN_INSTANCE_TAGS: usize = 9;
const OWN_EKS_TAGS: usize = 4;
const HEARTBEAT_SECONDS: RangeInclusive<u64> = 30..=172_800;

pub(crate) fn admit(admission: Admission, gates: Gates) -> Admission {
    admission
        .defaults::<AwsMachinePool>(pool_defaults)
        .defaults::<AwsManagedMachinePool>(managed_defaults)
        .defaults::<AwsFargateProfile>(fargate_defaults)
        .validates(move |it| pool(it, gates), |_, _, _| Vec::new())
        .validates(move |it| managed(it, gates), managed_change)
        .validates(fargate, fargate_change)
}

fn pool_defaults(_: &Request, object: &mut Value) {
    for field in ["defaultCoolDown", "defaultInstanceWarmup"] {
        let given = object["spec"][field].as_str().unwrap_or_default();
        if duration::parse(given).is_ok_and(|time| time.as_secs() == 0) {
            object["spec"][field] = "".into();
        }
    }
    set_default(object, COOL_DOWN, "5m0s");
    set_default(object, WARMUP, "5m0s");
    if object["spec"]["ignition"].is_object() {
        set_default(object, "spec.ignition.storageType", IGNITION_IN_USER_DATA);
        if object["spec"]["ignition"]["storageType"] != IGNITION_IN_USER_DATA {
            set_default(object, "spec.ignition.version", DEFAULT_IGNITION_VERSION);
        }
    }
}

fn pool(pool: &AwsMachinePool, gates: Gates) -> Verdict {
    let (spec, mut rules) = (&pool.spec, Rules::default());
    let times = [
        (COOL_DOWN, &spec.default_cool_down),
        (WARMUP, &spec.default_instance_warmup),
    ];
    for (field, time) in times {
        if let Err(error) = duration::parse(time) {
            rules.require(false, field, error);
        }
    }
    let is_ordered = spec.min_size <= spec.max_size;
    rules.require(is_ordered, "spec.maxSize", "must be at least minSize");
    rules.tags(TAGS, &spec.additional_tags, OWN_INSTANCE_TAGS);
    rules.references("spec.subnets", &spec.subnets);
    let launch = &spec.aws_launch_template;
    template(&mut rules, launch, pool.metadata.name.as_deref());
    rules.require(
        launch.spot_market_options.is_none() || spec.mixed_instances_policy.is_none(),
        &format!("{TEMPLATE}.spotMarketOptions"),
        "cannot be used with mixedInstancesPolicy; set that policy's share of Spot instances",
    );
    let refresh = spec.refresh_preferences.clone().unwrap_or_default();
    if let Some(most) = refresh.max_healthy_percentage {
        let least = refresh.min_healthy_percentage;
        rules.require(
            least.is_some_and(|least| most.saturating_sub(least) <= 100),
            "spec.refreshPreferences.maxHealthyPercentage",
            "needs a minHealthyPercentage that is at most 100 below it",
        );
    }
    hooks(&mut rules, &spec.lifecycle_hooks);
    if let Some(ignition) = &spec.ignition {
        rules.ignition("spec.ignition", ignition, gates);
    }
    rules.verdict()
}

fn template(rules: &mut Rules, template: &LaunchTemplate, named: Option<&str>) {
    let field = |name| format!("{TEMPLATE}.{name}");
    for (field, cure) in template.unsupported(named) {
        rules.require(false, field, cure);
    }
    if let Some(root) = &template.root_volume {
        rules.volume(&field("rootVolume"), root);
        let fits = root.throughput.is_none_or(|it| (125..=2000).contains(&it));
        let message = "must be from 125 to 2000 MiB/s";
        rules.require(fits, &field("rootVolume.throughput"), message);
    }
    rules.extra_volumes(&field("nonRootVolumes"), &template.non_root_volumes);
    let groups = &template.additional_security_groups;
    rules.references(&field("additionalSecurityGroups"), groups);

    let market = template.market_type.as_str();
    let has_spot_options = template.spot_market_options.is_some();
    rules.require(
        !has_spot_options || ["", "Spot"].contains(&market),
        &field("marketType"),
        "must be Spot, or left out, when spotMarketOptions is set",
    );
    let reservation = field("capacityReservationId");
    if template.capacity_reservation_id.is_none() {
        let message = "is required when marketType is CapacityBlock";
        return rules.require(market != "CapacityBlock", &reservation, message);
    }
    let is_spot = has_spot_options || market == "Spot";
    rules.require(!is_spot, &reservation, "cannot be used with Spot instances");
    let preference = template.capacity_reservation_preference.0.as_str();
    rules.require(
        ["", "CapacityReservationsOnly"].contains(&preference),
        &field("capacityReservationPreference"),
        "must be CapacityReservationsOnly, or left out, when capacityReservationId is set",
    );
}

fn hooks(rules: &mut Rules, hooks: &[LifecycleHook]) {
    let mut names = BTreeSet::new();
    for (index, hook) in hooks.iter().enumerate() {
        let field = |name| format!("spec.lifecycleHooks[{index}].{name}");
        let is_named = !hook.name.is_empty() && names.insert(&hook.name);
        let message = "is required, and must differ from the other hooks' names";
        rules.require(is_named, &field("name"), message);
        rules.require(
            hook.role_arn.is_empty() == hook.notification_target_arn.is_empty(),
            &field("roleARN"),
            "must be set together with notificationTargetARN",
        );
        let heartbeat = duration::parse(&hook.heartbeat_timeout);
        let fits = heartbeat.is_ok_and(|time| HEARTBEAT_SECONDS.contains(&time.as_secs()));
        rules.require(
            fits || hook.heartbeat_timeout.is_empty(),
            &field("heartbeatTimeout"),
            "must be a duration from 30s to 48h, such as 10m",
        );
    }
}

/// Leaves the field empty while the API server has yet to generate the object's name.
fn default_name(request: &Request, object: &mut Value, field: &str, longest: usize) {
    let metadata = &object["metadata"];
    let namespace = metadata["namespace"].as_str().unwrap_or(&request.namespace);
    if let Some(name) = metadata["name"].as_str().filter(|name| !name.is_empty()) {
        let name = generated_name(namespace, name, longest);
        set_default(object, field, name);
    }
}

fn managed_defaults(request: &Request, object: &mut Value) {
    default_name(
        request,
        object,
        "spec.eksNodegroupName",
        LONGEST_NODE_GROUP_NAME,
    );
    if object["spec"]["updateConfig"].is_null() {
        set_default(object, "spec.updateConfig", json!({"maxUnavailable": 1}));
    }
}

fn managed(pool: &AwsManagedMachinePool, gates: Gates) -> Verdict {
    let (spec, mut rules) = (&pool.spec, Rules::default());
    let is_named = !spec.eks_nodegroup_name.is_empty();
    let message = "is required where the object's name is generated";
    rules.require(is_named, "spec.eksNodegroupName", message);
    let scaling = spec.scaling.clone().unwrap_or_default();
    let least = scaling.min_size.unwrap_or(0);
    rules.require(least >= 0, "spec.scaling.minSize", "must not be negative");
    let is_ordered = scaling.max_size.is_none_or(|most| most >= least.max(0));
    rules.require(
        is_ordered,
        "spec.scaling.maxSize",
        "must be at least minSize",
    );
    if let Some(access) = &spec.remote_access {
        rules.require(
            !access.public || access.source_security_groups.is_empty(),
            "spec.remoteAccess.sourceSecurityGroups",
            "must be empty when public is set",
        );
    }
    if let Some(update) = &spec.update_config {
        rules.require(
            update.max_unavailable.is_some() != update.max_unavailable_percentage.is_some(),
            "spec.updateConfig",
            "takes exactly one of maxUnavailable and maxUnavailablePercentage",
        );
    }
    hooks(&mut rules, &spec.lifecycle_hooks);
    match &spec.aws_launch_template {
        Some(launch) => managed_template(&mut rules, spec, launch),
        None => rules.tags(TAGS, &spec.additional_tags, OWN_EKS_TAGS),
    }

    let mut verdict = rules.verdict();
    let names_family = !["", DEFAULT_AMI_TYPE, "CUSTOM"].contains(&spec.ami_type.as_str());
    if names_family && spec.aws_launch_template.is_some() {
        let warning = "spec.amiType: the image is awsLaunchTemplate.ami's; write CUSTOM";
        verdict.warnings.push(warning.into());
    }
    if !(spec.role_additional_policies.is_empty() || gates.eks_iam && gates.eks_add_roles) {
        let warning = "spec.roleAdditionalPolicies: needs the feature gates EKSEnableIAM and \
                       EKSAllowAddRoles";
        verdict.warnings.push(warning.into());
    }
    verdict
}

fn managed_template(rules: &mut Rules, spec: &ManagedPoolSpec, launch: &LaunchTemplate) {
    rules.tags(TAGS, &spec.additional_tags, OWN_INSTANCE_TAGS);
    template(rules, launch, None);
    for (field, is_set, instead) in [
        (
            "spec.instanceType",
            !spec.instance_type.is_empty(),
            "instanceType",
        ),
        ("spec.diskSize", spec.disk_size.is_some(), "rootVolume"),
        ("spec.amiVersion", !spec.ami_version.is_empty(), "ami"),
        (
            "spec.remoteAccess",
            spec.remote_access.is_some(),
            "sshKeyName",
        ),
    ] {
        let message = format!("cannot be used with awsLaunchTemplate; set its {instead}");
        rules.require(!is_set, field, message);
    }
    for (field, is_set, instead) in [
        (
            "iamInstanceProfile",
            !launch.iam_instance_profile.is_empty(),
            "roleName",
        ),
        (
            "spotMarketOptions",
            launch.spot_market_options.is_some(),
            "capacityType",
        ),
        ("marketType", launch.market_type == "Spot", "capacityType"),
    ] {
        let message = format!("is refused by EKS for a node group; set spec.{instead}");
        rules.require(!is_set, &format!("{TEMPLATE}.{field}"), message);
    }
}

fn managed_change(
    _: &Request,
    old: &AwsManagedMachinePool,
    new: &AwsManagedMachinePool,
) -> Vec<Refusal> {
    let (exists, old, new) = (old.status.ready, &old.spec, &new.spec);
    let fixed = |spec: &ManagedPoolSpec| {
        let mut fixed = ManagedPoolSpec {
            eks_nodegroup_name: spec.eks_nodegroup_name.clone(),
            availability_zones: spec.availability_zones.clone(),
            availability_zone_subnet_type: spec.availability_zone_subnet_type.clone(),
            subnet_ids: spec.subnet_ids.clone(),
            ami_type: spec.ami_type.clone(),
            disk_size: spec.disk_size,
            remote_access: spec.remote_access.clone(),
            capacity_type: spec.capacity_type.clone(),
            aws_launch_template: spec
                .aws_launch_template
                .as_ref()
                .map(|_| Default::default()),
            ..ManagedPoolSpec::default()
        };
        // The provider fills the role's name in.
        if !old.role_name.is_empty() {
            fixed.role_name.clone_from(&spec.role_name);
        }
        // Until then, a value that AWS refuses can be corrected.
        if exists {
            fixed.instance_type.clone_from(&spec.instance_type);
            fixed.role_path.clone_from(&spec.role_path);
            fixed.role_permissions_boundary = spec.role_permissions_boundary.clone();
        }
        fixed
    };
    immutable("spec", &fixed(old), &fixed(new))
}

fn fargate_defaults(request: &Request, object: &mut Value) {
    default_name(request, object, "spec.profileName", LONGEST_PROFILE_NAME);
    let cluster = object["spec"]["clusterName"].clone();
    if let Some(metadata) = object.get_mut("metadata").and_then(Value::as_object_mut)
        && cluster.is_string()
    {
        let labels = metadata.entry("labels").or_insert(Value::Null);
        if labels.is_null() || labels.is_object() {
            labels[CLUSTER_LABEL] = cluster;
        }
    }
}

fn fargate(profile: &AwsFargateProfile) -> Verdict {
    let (spec, mut rules) = (&profile.spec, Rules::default());
    rules.tags(TAGS, &spec.additional_tags, OWN_EKS_TAGS);
    rules.verdict()
}

fn fargate_change(_: &Request, old: &AwsFargateProfile, new: &AwsFargateProfile) -> Vec<Refusal> {
    let mut allowed = old.spec.clone();
    allowed.additional_tags = new.spec.additional_tags.clone();
    // The provider fills the role's name in.
    if allowed.role_name.is_empty() {
        allowed.role_name.clone_from(&new.spec.role_name);
    }
    immutable("spec", &allowed, &new.spec)
}
