//! The lifecycle hooks of an Auto Scaling group.

use capstan_aws::Aws;
use capstan_aws::scaling::Hook;
use capstan_aws_api::pool::LifecycleHook;
use capstan_reconcile::Fault;

use super::seconds;

pub const READY: &str = "LifecycleHookReady";
const DEFAULT_HEARTBEAT_SECONDS: i32 = 3600;

/// With AWS's defaults spelt out, so that they compare equal to what it reports.
pub fn wanted(hooks: &[LifecycleHook]) -> Result<Vec<Hook>, Fault> {
    let hook = |hook: &LifecycleHook| {
        let heartbeat = seconds(
            "spec.lifecycleHooks.heartbeatTimeout",
            &hook.heartbeat_timeout,
        )?;
        Ok(Hook {
            name: hook.name.clone(),
            transition: hook.lifecycle_transition.clone(),
            default_result: match hook.default_result.as_str() {
                "" => "ABANDON".into(),
                result => result.into(),
            },
            heartbeat_seconds: heartbeat.unwrap_or(DEFAULT_HEARTBEAT_SECONDS),
            target: hook.notification_target_arn.clone(),
            role: hook.role_arn.clone(),
            metadata: hook.notification_metadata.clone(),
        })
    };
    hooks.iter().map(hook).collect()
}

/// `may_remove` is asked about each hook that is not wanted.
pub async fn converge(
    aws: &Aws,
    group: &str,
    hooks: &[LifecycleHook],
    may_remove: impl Fn(&str) -> bool,
) -> Result<(), Fault> {
    let (wanted, found) = (wanted(hooks)?, aws.hooks(group).await?);
    for old in &found {
        let must_go = match wanted.iter().find(|new| new.name == old.name) {
            Some(new) => loses_a_setting(old, new),
            None => may_remove(&old.name),
        };
        if must_go {
            aws.remove_hook(group, &old.name).await?;
        }
    }
    for new in wanted.iter().filter(|new| !found.contains(new)) {
        aws.put_hook(group, new).await?;
    }
    Ok(())
}

/// An update cannot clear these, so such a hook is made anew.
fn loses_a_setting(old: &Hook, new: &Hook) -> bool {
    let pairs = [(&old.role, &new.role), (&old.metadata, &new.metadata)];
    pairs
        .iter()
        .any(|(old, new)| !old.is_empty() && new.is_empty())
}
