//! `doctor`: why is nothing happening? It asks only the API server, and changes nothing.

mod kinds;
mod leader;
mod objects;
mod permissions;

use std::time::Duration;

use jiff::Timestamp;
use serde::Serialize;

use super::inventory::Inventory;
use super::output::{Report, Table, counted, printable};
use crate::client::Writes;
use crate::exit::{Error, Verdict};
use crate::{Config, Manager};

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Diagnosis {
    leader: leader::Leader,
    controllers: Vec<Controller>,
    findings: Vec<Finding>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Controller {
    name: String,
    objects: usize,
    /// The kinds and permissions that it lacks.
    waits_for: Vec<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
enum Severity {
    /// It will not pass without a person.
    Problem,
    /// `doctor` itself could not look.
    Unchecked,
    Note,
}

#[derive(Debug, Serialize)]
struct Finding {
    severity: Severity,
    subject: String,
    state: &'static str,
    since: Option<Timestamp>,
    why: String,
    cure: String,
}

pub(super) async fn run(
    manager: &Manager,
    config: &Config,
    account: &str,
    patience: Duration,
) -> Result<Diagnosis, Error> {
    // The Deployment's gates are not known here, so assume that everything should run.
    let declarations = manager.declarations(&config.with_unset_gates_on())?;
    let inventory = Inventory::open(manager, config, Writes::Never).await?;
    let ((leader, about_leader), denials, survey, unsupported, warnings) = tokio::join!(
        leader::examine(&inventory),
        permissions::examine(manager, &inventory, &declarations, account),
        kinds::survey(&inventory, &declarations),
        kinds::unsupported(manager, &inventory),
        objects::last_warnings(manager, &inventory),
    );
    let mut findings = Vec::from_iter(about_leader);
    findings.extend(survey.findings(manager, &declarations));
    findings.extend(denials.findings(manager));
    findings.extend(unsupported);

    let now = Timestamp::now();
    let mut controllers = Vec::new();
    for declaration in &declarations {
        let objects = survey.objects(&declaration.kind);
        let examine = |object| objects::examine(declaration, object, &warnings, now, patience);
        findings.extend(objects.iter().filter_map(examine));
        let required = declaration.needs.iter().filter(|need| need.required);
        let waits_for = required.filter_map(|need| {
            let forbidden = denials.forbids_reading(&need.kind);
            let reason = survey.lack(&need.kind);
            let reason = reason.or(forbidden.then_some("KindForbidden"))?;
            Some(format!("{} ({reason})", need.kind.kind()))
        });
        controllers.push(Controller {
            name: declaration.name.clone(),
            objects: objects.len(),
            waits_for: waits_for.collect(),
        });
    }
    findings.sort_by_key(|finding| finding.severity);
    Ok(Diagnosis {
        leader,
        controllers,
        findings,
    })
}

impl Diagnosis {
    fn count(&self, severity: Severity) -> usize {
        let findings = self.findings.iter();
        findings.filter(|it| it.severity == severity).count()
    }
}

impl Report for Diagnosis {
    fn text(&self) -> String {
        let now = Timestamp::now();
        let mut controllers = Table::new(["CONTROLLER", "OBJECTS", "WAITS FOR"]);
        for it in &self.controllers {
            let waits = Some(it.waits_for.join(", ")).filter(|waits| !waits.is_empty());
            let waits = waits.as_deref().unwrap_or("-");
            controllers.row([&it.name, &it.objects.to_string(), waits], []);
        }
        let mut findings = Table::new(["SEVERITY", "SUBJECT", "STATE", "FOR"]);
        for it in &self.findings {
            let lasted = it.since.map_or("-".into(), |at| roughly(elapsed(at, now)));
            findings.row(
                [
                    &format!("{:?}", it.severity),
                    &it.subject,
                    it.state,
                    &lasted,
                ],
                [format!("Why: {}", it.why), format!("Do:  {}", it.cure)],
            );
        }
        let summary = match self.verdict() {
            Verdict::Fine => "Nothing needs a person.".into(),
            Verdict::Incomplete => "No problem was found, but not everything was checked.".into(),
            Verdict::NeedsAPerson => {
                format!("{}.", counted(self.count(Severity::Problem), "problem"))
            }
        };
        let leader = printable(&self.leader.text(now));
        let (controllers, findings) = (controllers.text(), findings.text());
        format!("{leader}\n\n{controllers}{findings}{summary}\n")
    }

    fn verdict(&self) -> Verdict {
        match self.findings.iter().map(|it| it.severity).min() {
            Some(Severity::Problem) => Verdict::NeedsAPerson,
            Some(Severity::Unchecked) => Verdict::Incomplete,
            Some(Severity::Note) | None => Verdict::Fine,
        }
    }
}

/// Zero for a time in the future.
fn elapsed(since: Timestamp, now: Timestamp) -> Duration {
    now.duration_since(since).try_into().unwrap_or_default()
}

fn roughly(duration: Duration) -> String {
    match duration.as_secs() {
        seconds @ ..120 => format!("{seconds}s"),
        seconds @ ..7200 => format!("{}m", seconds / 60),
        seconds @ ..172_800 => format!("{}h", seconds / 3600),
        seconds => format!("{}d", seconds / 86_400),
    }
}
