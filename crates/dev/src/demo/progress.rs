//! What a demo prints while it works.

use std::collections::BTreeMap;
use std::time::{Duration, SystemTime};

use anyhow::{Result, bail};
use serde_json::Value;

use super::NAMESPACE;
use capstan_testbed::plane::{Api, condition, items, text};
use capstan_testbed::tools::say;
use capstan_testbed::wait::Poll;

/// The longest that a cluster may take over one change.
pub(super) const PATIENCE: Duration = Duration::from_secs(600);

/// Announces steps, each with the time since the first.
#[derive(Clone, Copy)]
pub struct Steps {
    pub(super) began: SystemTime,
}

impl Steps {
    pub fn begin() -> Self {
        Self {
            began: SystemTime::now(),
        }
    }

    pub fn step(&self, what: &str) {
        let seconds = self.began.elapsed().unwrap_or_default().as_secs();
        say(&format!("[{}:{:02}] {what}", seconds / 60, seconds % 60));
    }
}

/// Reports each change of a namespace's Machines until they satisfy `done`, and returns them.
pub async fn follow_machines(
    plane: &Api,
    namespace: &str,
    steps: Steps,
    done: impl Fn(&[Value]) -> bool,
) -> Result<Vec<Value>> {
    let mut poll = Poll::new(PATIENCE);
    let mut before = BTreeMap::new();
    loop {
        let machines = plane
            .list("cluster.x-k8s.io/v1beta2", "Machine", namespace)
            .await?;
        let now: BTreeMap<_, _> = machines
            .iter()
            .map(|machine| (text(machine, "/metadata/name").to_owned(), stage(machine)))
            .collect();
        for (name, stage) in now
            .iter()
            .filter(|(name, stage)| before.get(*name) != Some(*stage))
        {
            steps.step(&format!("  Machine {name}: {stage}"));
        }
        for name in before.keys().filter(|name| !now.contains_key(*name)) {
            steps.step(&format!("  Machine {name}: gone"));
        }
        before = now;
        if done(&machines) {
            return Ok(machines);
        }
        if !poll.again().await {
            let mut objects = plane
                .list("cluster.x-k8s.io/v1beta2", "Cluster", namespace)
                .await?;
            objects.extend(machines);
            let obstacles: String = objects.iter().map(obstacles).collect();
            bail!(
                "timed out waiting for Machines:\n{obstacles}{}",
                plane.logs(namespace)
            );
        }
    }
}

fn stage(machine: &Value) -> String {
    let holds = |name| condition(machine, name)["status"] == "True";
    if !text(machine, "/metadata/deletionTimestamp").is_empty() {
        "deleting".into()
    } else if holds("NodeReady") {
        "its Node is Ready".into()
    } else if holds("InfrastructureReady") {
        "waiting for its Node".into()
    } else if holds("BootstrapConfigReady") {
        match text(condition(machine, "InfrastructureReady"), "/reason") {
            "" => "provisioning".into(),
            reason => format!("provisioning ({reason})"),
        }
    } else {
        "waiting for bootstrap data".into()
    }
}

/// Every condition that has something to say.
fn obstacles(object: &Value) -> String {
    let (kind, name) = (text(object, "/kind"), text(object, "/metadata/name"));
    let conditions = items(object, "/status/conditions").iter();
    conditions
        .map(|condition| (text(condition, "/type"), text(condition, "/message")))
        .filter(|(_, message)| !message.is_empty())
        .map(|(condition, message)| format!("{kind} {name}, {condition}: {message}\n"))
        .collect()
}

/// Reports each change in the readiness of a provider's objects.
pub(super) struct Follower {
    plane: Api,
    steps: Steps,
    /// API versions and kinds.
    kinds: &'static [(&'static str, &'static str)],
    /// The last line printed about each object.
    shown: BTreeMap<String, String>,
}

impl Follower {
    pub fn new(plane: &Api, steps: Steps, kinds: &'static [(&'static str, &'static str)]) -> Self {
        Self {
            plane: plane.clone(),
            steps,
            kinds,
            shown: BTreeMap::new(),
        }
    }

    /// Returns once the objects satisfy `done`.
    pub async fn follow(&mut self, what: &str, done: impl Fn(&[Value]) -> bool) -> Result<()> {
        let mut poll = Poll::new(PATIENCE);
        loop {
            let mut objects = Vec::new();
            for (api_version, kind) in self.kinds {
                objects.extend(self.plane.list(api_version, kind, NAMESPACE).await?);
            }
            let now: BTreeMap<_, _> = objects.iter().map(describe).collect();
            for (name, state) in &now {
                if !state.is_empty() && self.shown.get(name) != Some(state) {
                    self.steps.step(&format!("  {name}: {state}"));
                }
            }
            for name in self.shown.keys().filter(|name| !now.contains_key(*name)) {
                self.steps.step(&format!("  {name}: gone"));
            }
            self.shown = now;
            if done(&objects) {
                return Ok(());
            }
            if !poll.again().await {
                bail!(
                    "timed out waiting for {what}\n{}",
                    self.plane.logs(NAMESPACE)
                );
            }
        }
    }
}

pub(super) fn find<'a>(objects: &'a [Value], kind: &str, name: &str) -> &'a Value {
    let wanted = |object: &&Value| object["kind"] == kind && object["metadata"]["name"] == name;
    objects.iter().find(wanted).unwrap_or(&Value::Null)
}

pub(super) fn is_ready(object: &Value) -> bool {
    condition(object, "Ready")["status"] == "True"
}

fn describe(object: &Value) -> (String, String) {
    let name = format!(
        "{} {}",
        text(object, "/kind"),
        text(object, "/metadata/name")
    );
    let state = match is_ready(object) {
        true => "ready",
        false => text(condition(object, "Ready"), "/message"),
    };
    (name, state.into())
}
