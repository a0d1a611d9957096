//! Tasks: how they ended, and which are still under way.

use std::sync::Arc;
use std::time::Duration;

use capstan_door::Fault;
use tokio::sync::Notify;

use crate::faults::{self, OBJECT_GONE, classify_localized};
use crate::properties::{Object, listed_by, property_spec};
use crate::session::LABEL_PREFIX;
use crate::{Client, Reference};

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Outcome {
    Running,
    Succeeded,
    Failed(Fault),
    /// vCenter forgets a task some minutes after its end, and when it restarts.
    Forgotten,
}

/// An unfinished task of this user's that will leave a new VM.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Creation {
    pub task: Reference,
    /// Starts with the label given to [`Client::clone_vm`]. `None` for a task that has no label of
    /// ours, which may be making any VM.
    pub label: Option<String>,
}

impl Client {
    pub async fn outcome(&self, task: &Reference) -> Result<Outcome, Fault> {
        let Some(properties) = self.session.properties(task, &["info"]).await? else {
            return Ok(Outcome::Forgotten);
        };
        let info = properties.at("info");
        let outcome = match info.at("state").text.as_str() {
            "success" => Outcome::Succeeded,
            "error" => {
                let operation = &info.at("descriptionId").text;
                Outcome::Failed(classify_localized(operation, info.at("error")))
            }
            _ => return Ok(Outcome::Running),
        };
        if let Some(entity) = Reference::read(info.at("entity")) {
            self.view.invalidate(&entity);
        }
        Ok(outcome)
    }

    /// Waits on the watch for the task to end, but no longer than `patience`.
    pub async fn wait(&self, task: &Reference, patience: Duration) -> Result<Outcome, Fault> {
        let deadline = tokio::time::Instant::now() + patience;
        let changed = Arc::new(Notify::new());
        let follower = Follower(self, task, format!("{:p}", Arc::as_ptr(&changed)));
        let signal = changed.clone();
        self.follow(task, &follower.2, Arc::new(move || signal.notify_one()));
        loop {
            let is_last = tokio::time::Instant::now() >= deadline;
            let outcome = self.outcome(task).await?;
            if outcome != Outcome::Running || is_last {
                return Ok(outcome);
            }
            let _ = tokio::time::timeout_at(deadline, changed.notified()).await;
        }
    }

    /// A task, whoever started it, that is queued or running on a VM.
    pub async fn running_task(&self, vm: &Reference) -> Result<Option<Reference>, Fault> {
        let tasks = faults::unless(OBJECT_GONE, self.unfinished(vm).await)?;
        Ok(tasks
            .into_iter()
            .flatten()
            .next()
            .map(|task| task.reference))
    }

    /// vCenter lists every unfinished task, so this finds a clone whose reply was lost.
    pub async fn creations(&self) -> Result<Vec<Creation>, Fault> {
        let ticket = self.session.ticket().await?;
        let tasks = self.unfinished(&ticket.service("taskManager")?).await?;
        let creation = |task: Object| {
            let info = &task.properties;
            let action = info.at("info.descriptionId").text.to_lowercase();
            let label = info.at("info.activationId").text.strip_prefix(LABEL_PREFIX);
            let user = &info.at("info.reason/userName").text;
            let creates = [".clone", ".instantiate", ".importvapp", ".deploy"];
            let creates = creates.iter().any(|verb| action.contains(verb));
            (creates && (label.is_some() || user.eq_ignore_ascii_case(&ticket.user))).then(|| {
                Creation {
                    label: label.map(str::to_owned),
                    task: task.reference,
                }
            })
        };
        Ok(tasks.into_iter().filter_map(creation).collect())
    }

    async fn unfinished(&self, holder: &Reference) -> Result<Vec<Object>, Fault> {
        let paths = [
            "info.state",
            "info.descriptionId",
            "info.activationId",
            "info.reason",
        ];
        let spec = [
            property_spec("Task", &paths),
            listed_by(holder, "recentTask"),
        ];
        let mut tasks = self.session.retrieve(&spec).await?;
        tasks.retain(|task| {
            matches!(
                &*task.properties.at("info.state").text,
                "queued" | "running"
            )
        });
        Ok(tasks)
    }
}

/// Stops following a task however the wait ends, cancellation included.
struct Follower<'a>(&'a Client, &'a Reference, String);

impl Drop for Follower<'_> {
    fn drop(&mut self) {
        self.0.unfollow(self.1, &self.2);
    }
}
