//! Auto Scaling's API. moto's drops half of a group's settings, and has no instance refresh.

use serde_json::{Value, json};

use super::attachments::{Attachments, hook};
use super::{World, tags};
use crate::Kind;
use crate::error::{Answer, ApiError, require};
use crate::json::{Json, Tags, now};

const KIND: Kind = Kind::AutoScalingGroup;
pub(super) const INVALID: &str = "ValidationError";
const PROCESSES: [&str; 9] = [
    "AZRebalance",
    "AddToLoadBalancer",
    "AlarmNotification",
    "HealthCheck",
    "InstanceRefresh",
    "Launch",
    "ReplaceUnhealthy",
    "ScheduledActions",
    "Terminate",
];

pub(super) fn specification(group: &Value) -> Value {
    group["LaunchTemplate"]
        .or(group["MixedInstancesPolicy"]["LaunchTemplate"]["LaunchTemplateSpecification"].clone())
}

fn retag(group: &mut Value, tag: &Value, keep: bool) -> Answer<()> {
    tags::checked(&json!({"Tags": [tag]}), INVALID)?;
    let mut all = group["Tags"].list().to_vec();
    all.retain(|it| it["Key"] != tag["Key"]);
    if keep {
        let defaults = json!({"ResourceId": KIND.id(group), "ResourceType": "auto-scaling-group", "Value": "", "PropagateAtLaunch": true});
        all.push(defaults.with(tag));
    }
    require!(
        all.len() <= 50,
        "LimitExceeded",
        "A group has at most 50 tags"
    );
    all.sort_by(|one, other| one["Key"].str().cmp(other["Key"].str()));
    group["Tags"] = all.into();
    Ok(())
}

impl World {
    pub(super) async fn autoscaling(&mut self, action: &str, params: &Value) -> Answer {
        match action {
            "CreateAutoScalingGroup" => return self.create_group(params).await,
            "CreateOrUpdateTags" | "DeleteTags" => {
                for tag in params["Tags"].list() {
                    let mut group = self.need(KIND, tag["ResourceId"].str()).await?;
                    require!(
                        tag["ResourceType"] == "auto-scaling-group",
                        INVALID,
                        "The resource type must be auto-scaling-group"
                    );
                    retag(&mut group, tag, action != "DeleteTags")?;
                    self.store_group(group);
                }
                return Ok(json!({}));
            }
            "TerminateInstanceInAutoScalingGroup" => {
                for group in self
                    .having(KIND, "instance.instance-id", params["InstanceId"].str())
                    .await?
                {
                    let desired = group["DesiredCapacity"].int()
                        - i64::from(params["ShouldDecrementDesiredCapacity"] == true);
                    self.configure_group(group, &json!({"DesiredCapacity": desired}))
                        .await?;
                }
                return self.terminate(params["InstanceId"].str()).await;
            }
            _ if params["AutoScalingGroupName"].is_null() => {
                return Err(ApiError::gap(format_args!("autoscaling:{action}")));
            }
            _ => {}
        }
        let name = params["AutoScalingGroupName"].str();
        let mut group = self.need(KIND, name).await?;
        let is_open = group["Status"].is_null() || action.starts_with("De");
        require!(
            is_open,
            "ScalingActivityInProgress",
            "AutoScalingGroup {name} is pending delete."
        );
        match action {
            "UpdateAutoScalingGroup" => self.configure_group(group, params).await?,
            "SetDesiredCapacity" => {
                self.configure_group(group, &params.only(&["DesiredCapacity"]))
                    .await?
            }
            "DeleteAutoScalingGroup" => {
                let may_go = params["ForceDelete"] == true || group["Instances"].list().is_empty();
                require!(
                    may_go,
                    "ResourceInUse",
                    "You cannot delete an AutoScalingGroup while there are instances still in the group."
                );
                self.store_group(group.with(&json!({"Status": "Delete in progress", "MinSize": 0, "MaxSize": 0, "DesiredCapacity": 0})));
            }
            "SuspendProcesses" | "ResumeProcesses" => {
                let named = params["ScalingProcesses"].strs();
                require!(
                    named.iter().all(|it| PROCESSES.contains(it)),
                    INVALID,
                    "Valid scaling processes are {PROCESSES:?}"
                );
                let before = group["SuspendedProcesses"].each("ProcessName");
                let is_suspended = |it: &&str| {
                    if named.is_empty() || named.contains(it) {
                        action == "SuspendProcesses"
                    } else {
                        before.contains(it)
                    }
                };
                let suspended = PROCESSES.into_iter().filter(is_suspended);
                group["SuspendedProcesses"] = suspended
                    .map(|it| json!({"ProcessName": it, "SuspensionReason": "User suspended"}))
                    .collect();
                self.store_group(group);
            }
            _ => {
                return self
                    .groups
                    .entry(name.into())
                    .or_default()
                    .serve(name, action, params);
            }
        }
        Ok(json!({}))
    }

    pub(super) fn store_group(&mut self, group: Value) {
        self.groups
            .entry(KIND.id(&group).into())
            .or_default()
            .is_steady = false;
        let all = self.kept.entry(KIND).or_default();
        match all.iter_mut().find(|it| KIND.id(it) == KIND.id(&group)) {
            Some(stored) => *stored = group,
            None => all.push(group),
        }
    }

    async fn create_group(&mut self, params: &Value) -> Answer {
        let name = params["AutoScalingGroupName"].str();
        require!(
            self.find(KIND, name).await?.is_none(),
            "AlreadyExists",
            "AutoScalingGroup by this name already exists - A group with the name {name} already exists"
        );
        let resource = format!(
            "autoScalingGroup:{}:autoScalingGroupName/{name}",
            uuid::Uuid::new_v4()
        );
        let mut group = json!({
            "AutoScalingGroupName": name, "AutoScalingGroupARN": self.place.arn("autoscaling", &resource), "CreatedTime": now(),
            "DesiredCapacity": params["MinSize"], "DefaultCooldown": 300, "HealthCheckType": "EC2", "HealthCheckGracePeriod": 0,
            "TerminationPolicies": ["Default"], "NewInstancesProtectedFromScaleIn": false,
            "Instances": [], "SuspendedProcesses": [], "Tags": [],
        });
        for tag in params["Tags"].list() {
            retag(&mut group, tag, true)?;
        }
        let hooks = params["LifecycleHookSpecificationList"].list().iter();
        let hooks = hooks
            .map(|it| hook(name, None, it))
            .collect::<Answer<_>>()?;
        self.configure_group(
            group,
            &params.without(&["Tags", "LifecycleHookSpecificationList"]),
        )
        .await?;
        self.groups.insert(
            name.into(),
            Attachments {
                hooks,
                ..Attachments::default()
            },
        );
        self.register(KIND, name, Tags::new());
        Ok(json!({}))
    }

    async fn configure_group(&mut self, before: Value, params: &Value) -> Answer<()> {
        let (is_plain, is_mixed) = (
            params["LaunchTemplate"].is_object(),
            params["MixedInstancesPolicy"].is_object(),
        );
        let replaced: &[_] = match (is_plain, is_mixed) {
            (true, _) => &["LaunchTemplate", "MixedInstancesPolicy"],
            (_, true) => &["LaunchTemplate"],
            _ => &[],
        };
        let mut group = before.without(replaced).with(params);
        let has_one =
            group["LaunchTemplate"].is_object() != group["MixedInstancesPolicy"].is_object();
        require!(
            has_one,
            INVALID,
            "Valid requests must contain either LaunchTemplate, LaunchConfigurationName, InstanceId or MixedInstancesPolicy parameter."
        );
        let (min, max, desired) = (
            group["MinSize"].int(),
            group["MaxSize"].int(),
            group["DesiredCapacity"].int(),
        );
        require!(
            min <= max,
            INVALID,
            "Max bound, {max}, must be greater than or equal to min bound, {min}"
        );
        require!(
            params["DesiredCapacity"].is_null() || (min..=max).contains(&desired),
            INVALID,
            "Desired capacity:{desired} must be between the specified min size:{min} and max size:{max}"
        );
        group["DesiredCapacity"] = desired.clamp(min, max).into();
        if group["DefaultInstanceWarmup"] == -1 {
            group = group.without(&["DefaultInstanceWarmup"]);
        }
        let unusable = |error: ApiError| {
            ApiError::new(
                INVALID,
                format!(
                    "You must use a valid fully-formed launch template. {}",
                    error.message
                ),
            )
        };
        if params["VPCZoneIdentifier"].is_string() || before["AvailabilityZones"].is_null() {
            self.place_group(&mut group, params)
                .await
                .map_err(|error| ApiError::new(INVALID, error.message))?;
        }
        if is_plain || is_mixed {
            self.resolve_template(&mut group).await.map_err(unusable)?;
        }
        self.store_group(group);
        Ok(())
    }

    async fn place_group(&mut self, group: &mut Value, params: &Value) -> Answer<()> {
        let mut subnets: Vec<_> = params["VPCZoneIdentifier"]
            .str()
            .split(',')
            .map(str::trim)
            .collect();
        let mut zones = Vec::new();
        for id in &subnets {
            zones.push(
                self.need(Kind::Subnet, id).await?["AvailabilityZone"]
                    .str()
                    .to_owned(),
            );
        }
        let is_in = |zone: &&str| zones.iter().any(|it| it == zone);
        require!(
            params["AvailabilityZones"].strs().iter().all(is_in),
            INVALID,
            "The availability zones of the specified subnets and the Auto Scaling group do not match"
        );
        // AWS keeps an order of its own.
        subnets.sort_unstable_by(|one, other| other.cmp(one));
        zones.sort();
        zones.dedup();
        *group = group
            .with(&json!({"VPCZoneIdentifier": subnets.join(","), "AvailabilityZones": zones}));
        Ok(())
    }

    /// Fills in both of the template's names, and the defaults of a mixed policy.
    async fn resolve_template(&mut self, group: &mut Value) -> Answer<()> {
        let asked = specification(group);
        let template = self.template(&asked).await?;
        let resolved = template
            .only(&["LaunchTemplateId", "LaunchTemplateName"])
            .with(&json!({"Version": asked["Version"].or("$Default")}));
        if group["LaunchTemplate"].is_object() {
            group["LaunchTemplate"] = resolved;
        } else {
            let policy = &mut group["MixedInstancesPolicy"];
            policy["LaunchTemplate"]["LaunchTemplateSpecification"] = resolved;
            let defaults = json!({
                "OnDemandAllocationStrategy": "prioritized", "OnDemandBaseCapacity": 0, "OnDemandPercentageAboveBaseCapacity": 100,
                "SpotAllocationStrategy": "lowest-price", "SpotInstancePools": 2,
            });
            let mut distribution = defaults.with(&policy["InstancesDistribution"]);
            if distribution["SpotAllocationStrategy"] != "lowest-price" {
                distribution = distribution.without(&["SpotInstancePools"]);
            }
            policy["InstancesDistribution"] = distribution;
        }
        let (launch, _) = self.launch_parameters(group, 0).await?;
        let is_mixed_spot = group["MixedInstancesPolicy"].is_object()
            && launch["InstanceMarketOptions"]["MarketType"] == "spot";
        require!(
            !is_mixed_spot,
            INVALID,
            "A launch template that requests Spot Instances cannot be used with a mixed instances policy."
        );
        self.check_launch(&launch).await.map(drop)
    }
}
