use aws_sdk_autoscaling::types::{InstanceRefresh, InstanceRefreshStatus, RefreshPreferences};
use capstan_door::Change;

use super::groups::target;
use crate::calls::{AUTOSCALING, Call};
use crate::faults::stable;
use crate::{Aws, Reply, text};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Refresh {
    pub id: String,
    pub state: RefreshState,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum RefreshState {
    Running,
    /// Being cancelled or rolled back. No other can start yet.
    Stopping,
    /// With AWS's reason.
    Failed(String),
    Ended,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct RefreshOptions {
    pub strategy: String,
    pub warmup: Option<i32>,
    pub min_healthy: Option<i32>,
    pub max_healthy: Option<i32>,
}

impl Aws {
    /// The group's newest instance refresh. AWS lists them newest first, and keeps six weeks.
    pub fn last_refresh<'a>(&'a self, group: &'a str) -> Reply<'a, Option<Refresh>> {
        let refreshes = self.list(
            move |token| {
                let request = self.clients.autoscaling.describe_instance_refreshes();
                let request = request.auto_scaling_group_name(group).set_next_token(token);
                Call::new(AUTOSCALING, "DescribeInstanceRefreshes", request.send())
            },
            |page| match page.instance_refreshes().first() {
                Some(newest) => (vec![refresh(newest)], None),
                None => (Vec::new(), page.next_token),
            },
        );
        Box::pin(async move { Ok(refreshes.await?.pop()) })
    }

    pub fn start_refresh<'a>(&'a self, group: &'a str, options: &RefreshOptions) -> Reply<'a, ()> {
        let preferences = RefreshPreferences::builder()
            .set_instance_warmup(options.warmup)
            .set_min_healthy_percentage(options.min_healthy)
            .set_max_healthy_percentage(options.max_healthy);
        let request = (self.clients.autoscaling.start_instance_refresh())
            .auto_scaling_group_name(group)
            .strategy(options.strategy.as_str().into())
            .preferences(preferences.build());
        let call = Call::new(AUTOSCALING, "StartInstanceRefresh", request.send());
        let change = Change::update("StartInstanceRefresh", target(group));
        Box::pin(self.adjust(change.replacing_machines(), call))
    }

    /// Makes way for a refresh that is due, so `plan` warns of it as of that one.
    pub fn cancel_refresh<'a>(&'a self, group: &'a str) -> Reply<'a, ()> {
        let request = self.clients.autoscaling.cancel_instance_refresh();
        let request = request.auto_scaling_group_name(group);
        let call = Call::new(AUTOSCALING, "CancelInstanceRefresh", request.send());
        let call = call.tolerating(&["ActiveInstanceRefreshNotFound"]);
        let change = Change::update("CancelInstanceRefresh", target(group));
        Box::pin(self.adjust(change.replacing_machines(), call))
    }
}

fn refresh(refresh: &InstanceRefresh) -> Refresh {
    use InstanceRefreshStatus as Status;
    let state = match refresh.status() {
        Some(Status::Pending | Status::InProgress | Status::Baking) => RefreshState::Running,
        Some(Status::Cancelling | Status::RollbackInProgress) => RefreshState::Stopping,
        Some(Status::Failed | Status::RollbackFailed | Status::RollbackSuccessful) => {
            RefreshState::Failed(stable(refresh.status_reason().unwrap_or_default()))
        }
        _ => RefreshState::Ended,
    };
    Refresh {
        id: text(refresh.instance_refresh_id()),
        state,
    }
}
