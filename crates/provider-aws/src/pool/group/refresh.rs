//! Instance refreshes.
//!
//! Once a new version exists, nothing in the template says that instances are behind it. So the
//! group is tagged before the version is made, and untagged once the refresh has started. The tag
//! names the refresh that was the newest then, which tells whether ours has started since.

use capstan_aws::scaling::{Group, Refresh, RefreshOptions, RefreshState};
use capstan_aws::{Aws, Tags};
use capstan_aws_api::pool::RefreshPreferences;
use capstan_reconcile::{Condition, Fault, Pass, Progress, Truth};

use crate::machine::hardware::narrow;
use crate::pool::{Pace, report};

const DUE: &str = "capstan.dev/refresh-due";
const STARTED: &str = "PostLaunchTemplateUpdateOperationSuccess";

#[derive(Debug, PartialEq, Eq)]
struct Due {
    version: i64,
    after: String,
}

impl Due {
    fn parse(tag: &str) -> Option<Self> {
        let (version, after) = tag.split_once(" after ")?;
        Some(Self {
            version: version.parse().ok()?,
            after: after.into(),
        })
    }

    fn tag(&self) -> String {
        format!("{} after {}", self.version, self.after)
    }

    fn is_open(&self, last: Option<&Refresh>) -> bool {
        last.is_none_or(|last| last.id == self.after)
    }

    fn step(&self, latest_version: i64, last: Option<&Refresh>) -> Step {
        // The version was never made, because the spec went back.
        if latest_version < self.version || !self.is_open(last) {
            return Step::Forget;
        }
        match last.map(|it| &it.state) {
            Some(RefreshState::Running) => Step::Cancel,
            Some(RefreshState::Stopping) => Step::Wait,
            _ => Step::Start,
        }
    }
}

#[derive(Debug, PartialEq, Eq)]
enum Step {
    Forget,
    Cancel,
    Wait,
    Start,
}

pub struct Refresher<'a> {
    aws: &'a Aws,
    group: &'a str,
    /// `None` if refreshes are disabled.
    options: Option<RefreshOptions>,
    last: Option<Refresh>,
    due: Option<Due>,
}

impl<'a> Refresher<'a> {
    pub async fn read(
        aws: &'a Aws,
        group: &'a Group,
        preferences: Option<&RefreshPreferences>,
    ) -> Result<Self, Fault> {
        let preferences = preferences.cloned().unwrap_or_default();
        let options = RefreshOptions {
            strategy: match preferences.strategy.as_str() {
                "" => "Rolling".into(),
                strategy => strategy.into(),
            },
            warmup: preferences.instance_warmup.map(narrow),
            min_healthy: preferences.min_healthy_percentage.map(narrow),
            max_healthy: preferences.max_healthy_percentage.map(narrow),
        };
        Ok(Self {
            aws,
            group: &group.name,
            options: (!preferences.disable).then_some(options),
            last: aws.last_refresh(&group.name).await?,
            due: group.tags.get(DUE).and_then(|tag| Due::parse(tag)),
        })
    }

    pub fn is_enabled(&self) -> bool {
        self.options.is_some()
    }

    /// Call it before making the version.
    pub async fn announce(&mut self, version: i64) -> Result<(), Fault> {
        if self
            .due
            .as_ref()
            .is_some_and(|due| due.is_open(self.last.as_ref()))
        {
            return Ok(());
        }
        let after = self.last.as_ref().map_or("none", |it| &it.id).to_owned();
        let due = Due { version, after };
        let tags = Tags::from([(DUE.into(), due.tag())]);
        self.aws.tag_group(self.group, &tags, false).await?;
        self.due = Some(due);
        Ok(())
    }

    /// Call it only when `latest_version` is the one that is wanted.
    pub async fn converge(
        &self,
        pass: &Pass,
        latest_version: i64,
        pace: Pace,
    ) -> Result<Progress, Fault> {
        let Some(due) = &self.due else {
            self.observe(pass, pace);
            return Ok(Progress::Done);
        };
        let making_way = || {
            let message = "the instance refresh before this change is being cancelled";
            Ok(Progress::pending(
                "InstanceRefreshNotReady",
                message,
                pace.busy(),
            ))
        };
        match (due.step(latest_version, self.last.as_ref()), &self.options) {
            (Step::Forget, _) | (_, None) => {}
            (Step::Cancel, _) => {
                self.aws.cancel_refresh(self.group).await?;
                return making_way();
            }
            (Step::Wait, _) => return making_way(),
            (Step::Start, Some(options)) => {
                report(
                    pass,
                    STARTED,
                    self.aws.start_refresh(self.group, options).await,
                )?;
                let message = format!("replacing the instances with version {latest_version}");
                pass.event("InstanceRefreshStarted", message);
            }
        }
        pass.recheck_after(pace.busy());
        self.aws.untag_group(self.group, &[DUE.into()]).await?;
        Ok(Progress::Done)
    }

    fn observe(&self, pass: &Pass, pace: Pace) {
        match self.last.as_ref().map(|it| &it.state) {
            None => {}
            Some(RefreshState::Failed(reason)) => {
                let condition = Condition::new(STARTED, Truth::False, "InstanceRefreshFailed");
                let message = format!("the last instance refresh failed; start another: {reason}");
                pass.condition(condition.message(message).warning());
            }
            Some(state) => {
                pass.condition(Condition::new(STARTED, Truth::True, "Ready"));
                if *state != RefreshState::Ended {
                    pass.recheck_after(pace.busy());
                }
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_refresh_starts_once_for_a_version_that_was_made() {
        let due = Due::parse("4 after first").unwrap();
        assert_eq!(due.tag(), "4 after first");
        let step = |version, id: &str, state| {
            due.step(
                version,
                Some(&Refresh {
                    id: id.into(),
                    state,
                }),
            )
        };
        assert_eq!(due.step(4, None), Step::Start);
        assert_eq!(step(5, "first", RefreshState::Ended), Step::Start);
        assert_eq!(step(4, "first", RefreshState::Running), Step::Cancel);
        assert_eq!(step(4, "first", RefreshState::Stopping), Step::Wait);
        assert_eq!(step(3, "first", RefreshState::Running), Step::Forget);
        assert_eq!(step(4, "second", RefreshState::Running), Step::Forget);
    }
}
