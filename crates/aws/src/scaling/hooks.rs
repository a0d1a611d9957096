use aws_sdk_autoscaling::types::{LifecycleHook, LifecycleHookSpecification};

use crate::calls::{AUTOSCALING, Call};
use crate::{Aws, Reply, given, text};

/// A lifecycle hook. Empty text stands for what is not set.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Hook {
    pub name: String,
    pub transition: String,
    pub default_result: String,
    pub heartbeat_seconds: i32,
    pub target: String,
    pub role: String,
    pub metadata: String,
}

impl Hook {
    pub(super) fn request(&self) -> LifecycleHookSpecification {
        LifecycleHookSpecification::builder()
            .lifecycle_hook_name(&self.name)
            .lifecycle_transition(&self.transition)
            .default_result(&self.default_result)
            .heartbeat_timeout(self.heartbeat_seconds)
            .set_notification_target_arn(given(&self.target))
            .set_role_arn(given(&self.role))
            .set_notification_metadata(given(&self.metadata))
            .build()
    }

    fn read(hook: &LifecycleHook) -> Self {
        Self {
            name: text(hook.lifecycle_hook_name()),
            transition: text(hook.lifecycle_transition()),
            default_result: text(hook.default_result()),
            heartbeat_seconds: hook.heartbeat_timeout().unwrap_or_default(),
            target: text(hook.notification_target_arn()),
            role: text(hook.role_arn()),
            metadata: text(hook.notification_metadata()),
        }
    }
}

impl Aws {
    pub fn hooks<'a>(&'a self, group: &'a str) -> Reply<'a, Vec<Hook>> {
        Box::pin(async move {
            let request = self.clients.autoscaling.describe_lifecycle_hooks();
            let request = request.auto_scaling_group_name(group);
            let call = Call::new(AUTOSCALING, "DescribeLifecycleHooks", request.send());
            let reply = self.read(call).await?;
            Ok(reply.lifecycle_hooks().iter().map(Hook::read).collect())
        })
    }

    /// What is not set stays as it is on a hook that exists.
    pub fn put_hook<'a>(&'a self, group: &'a str, hook: &'a Hook) -> Reply<'a, ()> {
        let request = (self.clients.autoscaling.put_lifecycle_hook())
            .auto_scaling_group_name(group)
            .lifecycle_hook_name(&hook.name)
            .lifecycle_transition(&hook.transition)
            .default_result(&hook.default_result)
            .heartbeat_timeout(hook.heartbeat_seconds)
            .set_notification_target_arn(given(&hook.target))
            .set_role_arn(given(&hook.role))
            .set_notification_metadata(given(&hook.metadata));
        let call = Call::new(AUTOSCALING, "PutLifecycleHook", request.send());
        Box::pin(self.update(target(group, &hook.name), call))
    }

    /// An update of the group, which protection from deletion does not hold up.
    pub fn remove_hook<'a>(&'a self, group: &'a str, name: &'a str) -> Reply<'a, ()> {
        let request = (self.clients.autoscaling.delete_lifecycle_hook())
            .auto_scaling_group_name(group)
            .lifecycle_hook_name(name);
        let call = Call::new(AUTOSCALING, "DeleteLifecycleHook", request.send());
        Box::pin(self.update(target(group, name), call))
    }
}

fn target(group: &str, hook: &str) -> String {
    format!("lifecycle hook {hook} of {}", super::groups::target(group))
}
