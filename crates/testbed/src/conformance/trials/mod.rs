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

use super::case::Case;
use super::report::Outcome;
use super::run::{QUIET, Run};
use super::trace::{Point, Side, watched};
use super::{Fixtures, Phase};
use crate::proxy::{Action, Request, Rule, RuleHandle};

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

pub(super) async fn conduct<F: Fixtures>(run: &Run<'_, F>, case: &Case) -> Result<Outcome> {
    let manager = Arc::downgrade(&run.manager);
    // A failure to start again shows as a manager that has exited.
    let kill = move || drop(manager.upgrade().map(|manager| manager.respawn()));
    match case {
        Case::KillBefore(point) => return strike(run, point, Action::kill_before(kill)).await,
        Case::KillAfter(point) => return strike(run, point, Action::kill_after(kill)).await,
        Case::LostReply(point) => return strike(run, point, Action::LoseReply).await,
        &Case::Failure(code, ref point) => {
            let action = match point.side {
                Side::Api => Action::Refuse(code),
                Side::Cloud => Action::answer(move |request| F::failure(code, request)),
            };
            return strike(run, point, action).await;
        }
        Case::SlowWrites => {
            let rule = run.api.add(
                Rule::when(Request::is_write),
                Action::observe(|_| sleep(LAG)),
            );
            return throughout(run, &rule).await;
        }
        Case::StaleReads(plural) => {
            let rule = run
                .api
                .add(watches(run, plural.as_deref()), Action::DelayEvents(LAG));
            return throughout(run, &rule).await;
        }
        Case::DroppedEvents(phase, plural) => {
            run.before(*phase).await?;
            let rule = run.api.add(watches(run, Some(plural)), Action::DropEvents);
            let expire = async {
                sleep(QUIET * 2).await;
                rule.lift();
                Ok(())
            };
            return finish(run, *phase, &rule, expire).await;
        }
        Case::BackOff(refusal, point) => return backoff::conduct(run, *refusal, point).await,
        Case::LeaseLost(loss, point) => return lease::conduct(run, *loss, point).await,
        Case::Move(variant) => moving::conduct(run, *variant).await?,
        Case::RecordErased(phase) => records::erase(run, *phase).await?,
        Case::RecordForged(forgery, phase) => records::forge(run, *forgery, *phase).await?,
        Case::DeletionOrder(order) => deletion::in_order(run, order).await?,
        Case::NamespaceDeleted => deletion::of_the_namespace(run).await?,
    }
    Ok(Outcome::Survived)
}

fn watches<F: Fixtures>(run: &Run<'_, F>, plural: Option<&str>) -> Rule {
    let (plural, tenant) = (plural.map(str::to_owned), run.tenant.name.clone());
    Rule::when(move |request| {
        watched(request, &tenant)
            .is_some_and(|found| plural.as_ref().is_none_or(|plural| plural == found))
    })
}

async fn strike<F: Fixtures>(run: &Run<'_, F>, point: &Point, action: Action) -> Result<Outcome> {
    run.before(point.phase).await?;
    finish(run, point.phase, &point.arm(run, action), async { Ok(()) }).await
}

async fn throughout<F: Fixtures>(run: &Run<'_, F>, rule: &RuleHandle) -> Result<Outcome> {
    run.play_those(|_| true).await?;
    Ok(outcome(rule))
}

/// Plays `phase`, with `sequel` beside it from the moment that `rule` strikes, then the later phases.
async fn finish<F: Fixtures>(
    run: &Run<'_, F>,
    phase: Phase,
    rule: &RuleHandle,
    sequel: impl Future<Output = Result<()>>,
) -> Result<Outcome> {
    let over = Cell::new(false);
    let playing = async { run.play(phase).await.map(|()| over.set(true)) };
    let following = async {
        while rule.hits() == 0 && !over.get() {
            sleep(Duration::from_millis(25)).await;
        }
        let outcome = outcome(rule);
        if let Outcome::Survived = outcome {
            sequel.await?;
        }
        rule.lift();
        Ok(outcome)
    };
    let ((), outcome) = tokio::try_join!(playing, following)?;
    run.after(phase).await?;
    Ok(outcome)
}

fn outcome(rule: &RuleHandle) -> Outcome {
    match rule.hits() {
        0 => Outcome::Unreached,
        _ => Outcome::Survived,
    }
}
