//! One run towards the spec.

use std::collections::BTreeMap;
use std::time::Duration;

use capstan_arm::{Arm, Id, Resource, Step};
use capstan_azure_api::Tags;
use capstan_reconcile::{Condition, Fault, Pass, Progress, Saved, Truth, Why};
use parking_lot::Mutex;
use serde_json::Value;

use super::Inputs;
use super::layout::{Layout, Part};
use super::record::Record;
use super::stage::{BUILDING, DELEGATED, Stage};
use super::title::{Title, title};
use crate::tags::{self, Update};

pub struct Build<'a> {
    pub pass: &'a Pass,
    pub arm: &'a Arm,
    pub saved: &'a Saved<Record>,
    pub inputs: &'a Inputs,
    pub layout: &'a Layout<'a>,
    pub additional_tags: &'a Tags,
    /// The reference to the AzureCluster that its objects carry.
    pub owner: Value,
    /// The security rules in upstream's annotation.
    pub applied_rules: Vec<Id>,
    /// The resources that were found in good order.
    pub settled: Mutex<BTreeMap<Id, (Title, Resource)>>,
}

impl Build<'_> {
    /// Goes as far as the first wave that has to be waited for.
    pub async fn run(&self) -> Result<Progress, Fault> {
        for wave in BUILDING {
            let mut progress = Progress::Done;
            for stage in *wave {
                progress = both(progress, self.stage(*stage).await?);
            }
            if progress != Progress::Done {
                return Ok(progress);
            }
        }
        Ok(Progress::Done)
    }

    async fn stage(&self, stage: Stage) -> Result<Progress, Fault> {
        let parts = self.layout.parts.iter().filter(|it| it.stage == stage);
        let parts: Vec<_> = parts.collect();
        if parts.is_empty() {
            return Ok(Progress::Done);
        }
        let outcome = self.parts(stage, &parts).await;
        let unready = |reason: &'static str, why: &Why| {
            Condition::new(stage.condition(), Truth::False, reason).message(&why.message)
        };
        match &outcome {
            Ok(Progress::Pending(why, _)) => self.pass.condition(unready("Creating", why)),
            Ok(_) => (self.pass).condition(Condition::new(stage.condition(), Truth::True, "Ready")),
            Err(Fault::Rejected(why)) => self.pass.condition(unready("Failed", why).warning()),
            Err(_) => {}
        }
        outcome
    }

    async fn parts(&self, stage: Stage, parts: &[&Part]) -> Result<Progress, Fault> {
        let mut progress = Progress::Done;
        for part in parts {
            if DELEGATED.contains(&stage) {
                progress = both(progress, self.delegate(part).await?);
            } else if progress == Progress::Done || !stage.is_serial() {
                progress = both(progress, self.make(part).await?);
            }
        }
        Ok(progress)
    }

    /// Whether anything that we make or keep has a use for the part.
    pub(super) async fn is_needed(&self, part: &Part) -> Result<bool, Fault> {
        for id in &part.serves {
            let (Some(stage), Some(found)) = (Stage::of(id), self.arm.get(id).await?) else {
                return Ok(true);
            };
            if title(self.arm, self.saved, stage, &found).await? == Title::Ours {
                return Ok(true);
            }
        }
        Ok(part.serves.is_empty())
    }

    /// Something that takes no tags is made only once the record says that it was not there. Gives
    /// the wait for that.
    pub(super) fn record_first(&self, part: &Part) -> Option<Progress> {
        let vnet = self
            .settled
            .lock()
            .get(&self.layout.vnet)
            .map(|it| it.0.clone());
        if part.stage.has_tags()
            || self.saved.record.made.contains(&part.id)
            || (part.stage == Stage::Subnet && vnet == Some(Title::Ours))
        {
            return None;
        }
        self.inputs.news.will_make(&part.id);
        Some(working(part.stage, &part.id, Duration::ZERO))
    }

    pub(super) fn new_tags(&self, part: &Part) -> Tags {
        let own = Update::new(&part.tags, &Tags::new(), &part.own_tags);
        tags::marked(own.applied_to(part.tags.clone()), self.saved.proof.mark())
    }

    /// Only a change of `additionalTags` is passed on. Upstream passes on none to most resources,
    /// so catching up would make a takeover change them.
    pub(super) fn tag_update(&self, part: &Part, actual: &Tags) -> Update {
        let (applied, mut wanted) = (&self.saved.record.tags, self.additional_tags.clone());
        if *applied == wanted {
            return Update::new(actual, &Tags::new(), &part.own_tags);
        }
        wanted.extend(part.own_tags.clone());
        Update::new(actual, applied, &wanted)
    }

    pub(super) fn settle(&self, title: Title, found: Resource) -> Progress {
        self.settled.lock().insert(found.id.clone(), (title, found));
        Progress::Done
    }
}

/// The first one's reason, and the sooner one's time.
pub fn both(first: Progress, second: Progress) -> Progress {
    match (first, second) {
        (Progress::Pending(why, a), Progress::Pending(_, b)) => Progress::Pending(why, a.min(b)),
        (Progress::Done, other) | (other, _) => other,
    }
}

pub fn working(stage: Stage, id: &Id, poll: Duration) -> Progress {
    let message = format!("Azure is working on {}", stage.describe(id));
    Progress::pending("WaitingForAzure", message, poll)
}

/// Also what ended at once is looked at again, since that is what tells its state.
pub fn begun(stage: Stage, id: &Id, step: Step) -> Progress {
    match step {
        Step::Running(poll) => working(stage, id, poll),
        Step::Done => working(stage, id, Duration::ZERO),
    }
}
