//! `plan`: what the controllers would do, if they took over now.

use capstan_cache::{Cause, Key, Kind};
use capstan_door::Action;
use capstan_reconcile::{Ending, Rehearsed, Runtime, Unsupported};
use serde::Serialize;

use super::inventory::Inventory;
use super::output::{Report, Table, counted, printable};
use crate::client::Writes;
use crate::exit::{Error, Verdict};
use crate::{Config, Manager};

const GATED: &str = "its controller is off; give the Deployment's --feature-gates, or turn it on";

#[derive(Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Plan {
    objects: Vec<Planned>,
    /// Why some kinds were left out of the rehearsal.
    unreadable: Vec<String>,
    not_installed: Vec<String>,
}

#[derive(Serialize)]
struct Planned {
    kind: &'static str,
    namespace: String,
    name: String,
    outcome: Outcome,
    #[serde(skip_serializing_if = "Option::is_none")]
    why: Option<String>,
    changes: Vec<Change>,
    unsupported: Vec<Unsupported>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Change {
    action: &'static str,
    operation: &'static str,
    target: String,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    replaces_machines: bool,
}

impl Change {
    fn text(&self) -> String {
        let text = format!("{} {} ({})", self.action, self.target, self.operation);
        match self.replaces_machines {
            true => format!("{text}: REPLACES MACHINES"),
            false => text,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
enum Outcome {
    Unchanged,
    Changed,
    /// It stopped at a change whose result the next steps need.
    MoreWouldFollow,
    LeftAlone,
    Paused,
    Waiting,
    Failing,
    Unsupported,
}

pub(super) async fn run(manager: &Manager, config: &Config) -> Result<Plan, Error> {
    let controllers = manager.list_controllers(config)?;
    let running = controllers.declarations();
    let mut unserved = manager.unsupported_kinds.clone();
    for possible in manager.declarations(&config.with_every_gate_on())? {
        if !possible.foreign && running.iter().all(|it| it.kind != possible.kind) {
            unserved.push((possible.kind, GATED));
        }
    }
    let options = config.runtime_options(manager)?;
    let inventory = Inventory::open(manager, config, Writes::Never).await?;
    let runtime = Runtime::new(inventory.client.clone(), options, controllers);
    let rehearsal = runtime.rehearse().await;

    let mut plan = Plan {
        objects: rehearsal.objects.into_iter().map(Planned::from).collect(),
        ..Plan::default()
    };
    for missing in rehearsal.unavailable {
        match missing.cause {
            Cause::Absent => plan.not_installed.push(missing.kind.to_string()),
            _ => plan.unreadable.push(missing.to_string()),
        }
    }
    for (kind, cure) in &unserved {
        match inventory.objects(kind).await {
            Ok(objects) => plan.objects.extend(
                (objects.iter()).map(|it| Planned::unserved(kind, Key::of(&it.metadata), cure)),
            ),
            Err(missing) if missing.cause == Cause::Absent => {}
            Err(missing) => plan.unreadable.push(missing.to_string()),
        }
    }
    Ok(plan)
}

impl Planned {
    fn unserved(kind: &Kind, key: Key, cure: &str) -> Self {
        Self {
            kind: kind.kind(),
            namespace: key.namespace,
            name: key.name,
            outcome: Outcome::Unsupported,
            why: None,
            changes: Vec::new(),
            unsupported: vec![Unsupported::new("kind", cure)],
        }
    }
}

impl From<Rehearsed> for Planned {
    fn from(object: Rehearsed) -> Self {
        let (outcome, why) = match object.ending {
            _ if !object.unsupported.is_empty() => (Outcome::Unsupported, None),
            Ending::MoreWouldFollow => (Outcome::MoreWouldFollow, None),
            Ending::Paused(why) => (Outcome::Paused, Some(why)),
            Ending::Waiting(why) => (Outcome::Waiting, Some(why)),
            Ending::Failing(why) => (Outcome::Failing, Some(why)),
            _ if !object.changes.is_empty() => (Outcome::Changed, None),
            Ending::Converged => (Outcome::Unchanged, None),
            _ => (Outcome::LeftAlone, None),
        };
        let changes = object.changes.into_iter().map(|change| Change {
            action: match change.action {
                Action::Create => "create",
                Action::Update => "change",
                Action::Delete => "delete",
            },
            operation: change.operation,
            target: change.target,
            replaces_machines: change.replaces_machines,
        });
        Self {
            kind: object.kind.kind(),
            namespace: object.key.namespace,
            name: object.key.name,
            outcome,
            why: why.map(|why| why.to_string()),
            changes: changes.collect(),
            unsupported: object.unsupported,
        }
    }
}

impl Plan {
    fn count(&self, outcome: Outcome) -> usize {
        self.objects
            .iter()
            .filter(|it| it.outcome == outcome)
            .count()
    }
}

impl Report for Plan {
    fn text(&self) -> String {
        let mut table = Table::new(["KIND", "NAMESPACE", "NAME", "OUTCOME"]);
        for it in &self.objects {
            let changes = it.changes.iter().map(Change::text);
            let unsupported = it.unsupported.iter();
            let unsupported = unsupported.map(|u| format!("{}: {}", u.field, u.message));
            table.row(
                [
                    it.kind,
                    &it.namespace,
                    &it.name,
                    &format!("{:?}", it.outcome),
                ],
                changes.chain(unsupported).chain(it.why.clone()),
            );
        }
        let mut text = table.text();
        if !self.not_installed.is_empty() {
            text += &format!("Not installed: {}\n", self.not_installed.join(", "));
        }
        for why in &self.unreadable {
            text += &format!("Not rehearsed: {}\n", printable(why));
        }
        for it in &self.objects {
            if it.changes.iter().any(|change| change.replaces_machines) {
                let object = printable(&format!("{} {}/{}", it.kind, it.namespace, it.name));
                text += &format!("Warning: the machines of {object} would be replaced.\n");
            }
        }
        let changes = || self.objects.iter().flat_map(|object| &object.changes);
        let count = |action| changes().filter(|it| it.action == action).count();
        text + &format!(
            "{}: {} to create, {} to change, {} to delete; {} unsupported, {} failing. \
             Nothing was written.\n",
            counted(self.objects.len(), "object"),
            count("create"),
            count("change"),
            count("delete"),
            self.count(Outcome::Unsupported),
            self.count(Outcome::Failing),
        )
    }

    fn verdict(&self) -> Verdict {
        if self.count(Outcome::Unsupported) > 0 {
            Verdict::NeedsAPerson
        } else if self.count(Outcome::Failing) > 0 || !self.unreadable.is_empty() {
            Verdict::Incomplete
        } else {
            Verdict::Fine
        }
    }
}
