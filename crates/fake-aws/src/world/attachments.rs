//! A group's lifecycle hooks and instance refreshes.

use serde_json::{Value, json};

use super::scaling::INVALID;
use crate::error::{Answer, ApiError, require};
use crate::json::{Json, now};

/// What a group has besides its description.
#[derive(Default)]
pub(super) struct Attachments {
    pub hooks: Vec<Value>,
    /// Newest first.
    pub refreshes: Vec<Value>,
    /// Whether its instances are as it wants them.
    pub is_steady: bool,
}

pub(super) fn is_active(refresh: &Value) -> bool {
    ["Pending", "InProgress", "Cancelling"].contains(&refresh["Status"].str())
}

pub(super) fn hook(group: &str, before: Option<&Value>, params: &Value) -> Answer {
    let defaults = json!({"AutoScalingGroupName": group, "HeartbeatTimeout": 3600, "DefaultResult": "ABANDON"});
    let mut hook = before.unwrap_or(&defaults).with(params);
    if hook["NotificationTargetARN"] == "" {
        hook = hook.without(&["NotificationTargetARN", "RoleARN"]);
    }
    let (timeout, transition) = (
        hook["HeartbeatTimeout"].int(),
        hook["LifecycleTransition"].str(),
    );
    require!(
        (30..=7200).contains(&timeout),
        INVALID,
        "HeartbeatTimeout must be from 30 to 7200"
    );
    require!(
        [
            "autoscaling:EC2_INSTANCE_LAUNCHING",
            "autoscaling:EC2_INSTANCE_TERMINATING"
        ]
        .contains(&transition),
        INVALID,
        "'{transition}' is no lifecycle transition"
    );
    require!(
        hook["RoleARN"].is_null() == hook["NotificationTargetARN"].is_null(),
        INVALID,
        "'RoleARN' and 'NotificationTargetARN' are required together"
    );
    Ok(hook.with(&json!({"GlobalTimeout": (100 * timeout).min(172_800)})))
}

impl Attachments {
    pub fn serve(&mut self, group: &str, action: &str, params: &Value) -> Answer {
        let hook_at = self
            .hooks
            .iter()
            .position(|it| it["LifecycleHookName"] == params["LifecycleHookName"]);
        let selected = |all: &[Value], member: &str| -> Value {
            let asked = params[format!("{member}s")].list();
            all.iter()
                .filter(|it| asked.is_empty() || asked.contains(&it[member]))
                .cloned()
                .collect()
        };
        match (action, hook_at) {
            ("DescribeLifecycleHooks", _) => {
                return Ok(json!({"LifecycleHooks": selected(&self.hooks, "LifecycleHookName")}));
            }
            ("DescribeInstanceRefreshes", _) => {
                return Ok(
                    json!({"InstanceRefreshes": selected(&self.refreshes, "InstanceRefreshId")}),
                );
            }
            ("PutLifecycleHook", Some(index)) => {
                self.hooks[index] = hook(group, self.hooks.get(index), params)?
            }
            ("PutLifecycleHook", None) => self.hooks.push(hook(group, None, params)?),
            ("DeleteLifecycleHook", Some(index)) => drop(self.hooks.remove(index)),
            ("DeleteLifecycleHook", None) => {
                let message = format!(
                    "No Lifecycle Hook found with name '{}' for group '{group}'",
                    params["LifecycleHookName"].str()
                );
                return Err(ApiError::new(INVALID, message));
            }
            ("StartInstanceRefresh", _) => return self.start_refresh(params),
            ("CancelInstanceRefresh", _) => {
                let none = || {
                    ApiError::new(
                        "ActiveInstanceRefreshNotFound",
                        format!(
                            "No in progress or pending Instance Refresh found for Auto Scaling group {group}"
                        ),
                    )
                };
                let refresh = self
                    .refreshes
                    .first_mut()
                    .filter(|it| is_active(it))
                    .ok_or_else(none)?;
                refresh["Status"] = "Cancelling".into();
                return Ok(refresh.only(&["InstanceRefreshId"]));
            }
            _ => return Err(ApiError::gap(format_args!("autoscaling:{action}"))),
        }
        Ok(json!({}))
    }

    fn start_refresh(&mut self, params: &Value) -> Answer {
        require!(
            !self.refreshes.iter().any(is_active),
            "InstanceRefreshInProgress",
            "An Instance Refresh is already in progress and blocks the execution of this Instance Refresh."
        );
        let preferences = &params["Preferences"];
        if let Some(max) = preferences["MaxHealthyPercentage"].as_i64() {
            let is_near = preferences["MinHealthyPercentage"]
                .as_i64()
                .is_some_and(|min| max - min <= 100);
            require!(
                is_near,
                INVALID,
                "MaxHealthyPercentage needs a MinHealthyPercentage at most 100 below it"
            );
        }
        let id = json!({"InstanceRefreshId": uuid::Uuid::new_v4().to_string()});
        let refresh = params
            .with(&id)
            .with(&json!({"Status": "Pending", "StartTime": now(), "PercentageComplete": 0}));
        self.refreshes.insert(0, refresh);
        self.is_steady = false;
        Ok(id)
    }
}
