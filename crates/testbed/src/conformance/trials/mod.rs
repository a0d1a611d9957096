//! How each fault is brought about.

mod backoff;
mod deletion;
mod lease;
mod moving;
mod records;

use std::cell::Cell;
use std::sync::Arc;
use std::time::Duration;

use anyhow::Result;
use tokio::time::sleep;

pub(super) use backoff::Refusal;
pub(super) use deletion::Victim;
pub(super) use lease::Loss;
pub(super) use moving::Move;
pub(super) use records::Forgery;

use super::batch::Batch;
use super::case::{Blow, Case};
use super::report::Outcome;
use super::run::{PHASES, QUIET, Run};
use super::trace::{Point, Side, watched};
use super::{Fixtures, Phase};
use crate::proxy::{Action, Request, Rule, RuleHandle};
use crate::wait::PATIENCE;

/// Longer than a pass takes, so that the next one starts before the cache shows the last.
const LAG: Duration = Duration::from_millis(800);

/// What the case needs on the manager's command line.
pub(super) fn flags(case: &Case) -> &'static [&'static str] {
    match case {
        Case::LeaseLost(..) => lease::FLAGS,
        Case::BackOff(..) => &["--sync-period=1s"],
        _ => &[],
    }
}

/// Plays a whole life. `outcomes` grows as each step begins, and so shows how far a failed run got.
pub(super) async fn conduct<F: Fixtures>(
    run: &Run<'_, F>,
    batch: &Batch,
    outcomes: &mut Vec<Outcome>,
) -> Result<()> {
    let step_of = |phase| {
        batch
            .iter()
            .find(|step| step.first().is_some_and(|case| case.phase() == phase))
    };
    let mut take = async |step: &[Case]| {
        let start = outcomes.len();
        outcomes.resize(start + step.len(), Outcome::Unreached);
        let taken = Box::pin(take_step(run, step)).await?;
        outcomes.splice(start.., taken);
        Ok(())
    };
    if let Some(step) = step_of(None) {
        return take(step).await;
    }
    for phase in PHASES {
        match step_of(Some(phase)) {
            Some(step) => take(step).await?,
            None => run.play(phase).await?,
        }
    }
    Ok(())
}

async fn take_step<F: Fixtures>(run: &Run<'_, F>, step: &[Case]) -> Result<Vec<Outcome>> {
    let Some(case) = step.first() else {
        return Ok(Vec::new());
    };
    let survived = |()| Outcome::Survived;
    let outcome = match case {
        Case::Strike(_, first) => {
            let strikes = step.iter().filter_map(|case| match case {
                Case::Strike(blow, point) => Some(strike(run, *blow, point)),
                _ => None,
            });
            let rules: Vec<_> = strikes.collect();
            // The back-off grows with the time since the first blow, so a slow machine pays twice.
            run.patience.set(PATIENCE * u32::try_from(rules.len())?);
            run.play(first.phase).await?;
            run.patience.set(PATIENCE);
            rules.iter().for_each(RuleHandle::lift);
            return Ok(rules.iter().map(outcome).collect());
        }
        Case::SlowWrites => {
            let delay = Action::observe(|_| sleep(LAG));
            throughout(run, &run.api.add(Rule::when(Request::is_write), delay)).await?
        }
        Case::StaleReads(plural) => {
            let rule = watches(run, plural.as_deref());
            throughout(run, &run.api.add(rule, Action::DelayEvents(LAG))).await?
        }
        Case::DroppedEvents(phase, plural) => {
            let rule = run.api.add(watches(run, Some(plural)), Action::DropEvents);
            let wait = async {
                sleep(QUIET * 2).await;
                Ok(())
            };
            play_with(run, *phase, &rule, wait).await?
        }
        Case::BackOff(refusal, point) => backoff::conduct(run, *refusal, point).await?,
        Case::LeaseLost(loss, point) => lease::conduct(run, *loss, point).await?,
        Case::Move(variant) => moving::conduct(run, *variant).await.map(survived)?,
        Case::RecordErased(phase) => records::erase(run, *phase).await.map(survived)?,
        Case::RecordForged(forgery, phase) => {
            records::forge(run, *forgery, *phase).await.map(survived)?
        }
        Case::DeletionOrder(order) => deletion::in_order(run, order).await.map(survived)?,
        Case::NamespaceDeleted => deletion::of_the_namespace(run).await.map(survived)?,
    };
    Ok(vec![outcome])
}

fn watches<F: Fixtures>(run: &Run<'_, F>, plural: Option<&str>) -> Rule {
    let (plural, tenant) = (plural.map(str::to_owned), run.tenant.name.clone());
    Rule::when(move |request| {
        watched(request, &tenant)
            .is_some_and(|found| plural.as_ref().is_none_or(|plural| plural == found))
    })
}

fn strike<F: Fixtures>(run: &Run<'_, F>, blow: Blow, point: &Point) -> RuleHandle {
    let manager = Arc::downgrade(&run.manager);
    // A failure to start again shows as a manager that has exited.
    let kill = move || drop(manager.upgrade().map(|manager| manager.respawn()));
    let action = match (blow, point.side) {
        (Blow::KillBefore, _) => Action::kill_before(kill),
        (Blow::KillAfter, _) => Action::kill_after(kill),
        (Blow::LostReply, _) => Action::LoseReply,
        (Blow::Failure(code), Side::Api) => Action::Refuse(code),
        (Blow::Failure(code), Side::Cloud) => {
            Action::answer(move |request| F::failure(code, request))
        }
    };
    point.arm(run, action)
}

async fn throughout<F: Fixtures>(run: &Run<'_, F>, rule: &RuleHandle) -> Result<Outcome> {
    run.play_those(|_| true).await?;
    Ok(outcome(rule))
}

/// Plays `phase`, with `sequel` beside it from the moment that `rule` strikes. Then lifts `rule`.
async fn play_with<F: Fixtures>(
    run: &Run<'_, F>,
    phase: Phase,
    rule: &RuleHandle,
    sequel: impl Future<Output = Result<()>>,
) -> Result<Outcome> {
    // The phase cannot end before the sequel, which has waits of its own.
    run.patience.set(PATIENCE * 4);
    let over = Cell::new(false);
    let playing = async { run.play(phase).await.map(|()| over.set(true)) };
    let following = async {
        while rule.hits() == 0 && !over.get() {
            sleep(Duration::from_millis(50)).await;
        }
        let outcome = outcome(rule);
        if let Outcome::Survived = outcome {
            sequel.await?;
        }
        rule.lift();
        Ok(outcome)
    };
    let ((), outcome) = tokio::try_join!(playing, following)?;
    run.patience.set(PATIENCE);
    Ok(outcome)
}

fn outcome(rule: &RuleHandle) -> Outcome {
    match rule.hits() {
        0 => Outcome::Unreached,
        _ => Outcome::Survived,
    }
}
