//! Which cases exist, and which of them run.

use std::collections::BTreeMap;
use std::fmt;

use anyhow::{Context, Result, ensure};

use super::trace::{Point, Side, Trace};
use super::trials::{Forgery, Loss, Move, Refusal, Victim};
use super::{Effect, Fixtures, Phase};

/// How many cases of each family a sample draws, beside those that always run.
const DRAWS: usize = 2;

/// What befalls one request.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Blow {
    KillBefore,
    KillAfter,
    LostReply,
    Failure(u16),
}

#[derive(Clone, Debug)]
pub(super) enum Case {
    Strike(Blow, Point),
    SlowWrites,
    /// Of one plural, or of all.
    StaleReads(Option<String>),
    DroppedEvents(Phase, String),
    BackOff(Refusal, Point),
    LeaseLost(Loss, Point),
    Move(Move),
    /// Just before this phase.
    RecordErased(Phase),
    RecordForged(Forgery, Phase),
    DeletionOrder(Vec<Victim>),
    NamespaceDeleted,
}

impl Case {
    pub fn family(&self) -> &'static str {
        match self {
            Self::Strike(Blow::KillBefore, _) => "kill before",
            Self::Strike(Blow::KillAfter, _) => "kill after",
            Self::Strike(Blow::LostReply, _) => "lost reply",
            Self::Strike(Blow::Failure(_), _) => "error reply",
            Self::SlowWrites => "slow writes",
            Self::StaleReads(_) => "stale reads",
            Self::DroppedEvents(..) => "dropped events",
            Self::BackOff(..) => "back-off",
            Self::LeaseLost(..) => "lease lost",
            Self::Move(_) => "move",
            Self::RecordErased(_) => "record erased",
            Self::RecordForged(..) => "record forged",
            Self::DeletionOrder(_) => "deletion order",
            Self::NamespaceDeleted => "namespace deleted",
        }
    }

    /// The one phase that it disturbs, or `None` if it needs a run to itself.
    pub fn phase(&self) -> Option<Phase> {
        match self {
            Self::Strike(_, point) | Self::BackOff(_, point) | Self::LeaseLost(_, point) => {
                Some(point.phase)
            }
            Self::DroppedEvents(phase, _)
            | Self::RecordErased(phase)
            | Self::RecordForged(_, phase) => Some(*phase),
            Self::DeletionOrder(_) | Self::NamespaceDeleted => Some(Phase::Delete),
            Self::SlowWrites | Self::StaleReads(_) | Self::Move(_) => None,
        }
    }

    /// Whether every sample has it: these guard record-first, the back-off and the lease check.
    fn is_essential(&self) -> bool {
        match self {
            Self::Strike(Blow::KillAfter, point)
            | Self::LeaseLost(Loss::Frozen | Loss::Starved, point) => point.creates(),
            Self::SlowWrites | Self::BackOff(..) => true,
            _ => false,
        }
    }
}

impl fmt::Display for Case {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.family())?;
        match self {
            Self::Strike(Blow::Failure(code), point) => write!(f, ": {code} to {point}"),
            Self::Strike(_, point) => write!(f, ": {point}"),
            Self::StaleReads(plural) => write!(f, ": {}", plural.as_deref().unwrap_or("all")),
            Self::DroppedEvents(phase, plural) => write!(f, ": {plural} in {phase:?}"),
            Self::BackOff(refusal, point) => write!(f, ": {refusal:?} at {point}"),
            Self::LeaseLost(loss, point) => write!(f, ": {loss:?} at {point}"),
            Self::Move(variant) => write!(f, ": {variant:?}"),
            Self::RecordErased(phase) => write!(f, ": before {phase:?}"),
            Self::RecordForged(forgery, phase) => write!(f, ": {forgery:?} before {phase:?}"),
            Self::DeletionOrder(order) => write!(f, ": {order:?}"),
            Self::SlowWrites | Self::NamespaceDeleted => Ok(()),
        }
    }
}

/// Every case, those that mostly wait coming first so that they overlap with the rest.
pub(super) fn list<F: Fixtures>(trace: &Trace) -> Vec<Case> {
    let mut cases = vec![
        Case::NamespaceDeleted,
        Case::SlowWrites,
        Case::StaleReads(None),
    ];
    cases.extend([Move::Plain, Move::PauseUnseen, Move::SourceRestarted].map(Case::Move));
    if let Some(point) = trace.points.iter().rfind(|point| point.creates()) {
        let refusals = [Refusal::Rejected, Refusal::Transient];
        cases.extend(refusals.map(|refusal| Case::BackOff(refusal, point.clone())));
    }
    for point in &trace.points {
        if point.creates() || (point.effect == Some(Effect::Destroy) && point.nth == 1) {
            let losses = [Loss::Frozen, Loss::CutOff, Loss::Starved];
            cases.extend(losses.map(|loss| Case::LeaseLost(loss, point.clone())));
        } else if point.side == Side::Cloud && point.phase == Phase::Change {
            cases.push(Case::LeaseLost(Loss::Frozen, point.clone()));
        }
    }
    let mut forgeries = vec![Forgery::Copied];
    if F::RECORD == super::RECORD {
        forgeries.extend([Forgery::Relabelled, Forgery::Recovered]);
        forgeries.extend(F::HAS_IDENTITIES.then_some(Forgery::Identity));
    }
    for phase in [Phase::Change, Phase::Delete] {
        cases.push(Case::RecordErased(phase));
        cases.extend(
            forgeries
                .iter()
                .map(|forgery| Case::RecordForged(*forgery, phase)),
        );
    }
    for (phase, plural) in &trace.events {
        cases.push(Case::DroppedEvents(*phase, plural.clone()));
        if *phase == Phase::Create {
            cases.push(Case::StaleReads(Some(plural.clone())));
        }
    }
    cases.extend(orders(&trace.victims).into_iter().map(Case::DeletionOrder));
    let failures = [409, 429, 500].map(Blow::Failure);
    for blow in failures
        .into_iter()
        .chain([Blow::LostReply, Blow::KillBefore, Blow::KillAfter])
    {
        let points = trace.points.iter();
        cases.extend(points.map(|point| Case::Strike(blow, point.clone())));
    }
    cases
}

fn orders<T: Copy>(items: &[T]) -> Vec<Vec<T>> {
    items.iter().fold(vec![Vec::new()], |shorter, item| {
        let insertions = shorter.iter().flat_map(|order| {
            (0..=order.len()).map(|place| {
                let mut order = order.clone();
                order.insert(place, *item);
                order
            })
        });
        insertions.collect()
    })
}

pub(super) enum Selection {
    Sample(u64),
    All,
    Named(String),
}

impl Selection {
    pub fn from_env() -> Result<Self> {
        Ok(
            match std::env::var("CAPSTAN_CONFORMANCE")
                .unwrap_or_default()
                .trim()
            {
                "" | "sample" => Self::Sample(number("CAPSTAN_SEED")?.unwrap_or(1)),
                "all" => Self::All,
                text => Self::Named(text.into()),
            },
        )
    }

    pub fn choose(&self, mut cases: Vec<Case>) -> Result<Vec<Case>> {
        match self {
            Self::All => {}
            Self::Named(text) => {
                cases.retain(|case| {
                    let name = case.to_string();
                    text.split('|').any(|part| name.contains(part))
                });
                ensure!(
                    !cases.is_empty(),
                    "CAPSTAN_CONFORMANCE: no case's name holds {text:?}; try `all`"
                );
            }
            Self::Sample(seed) => {
                let mut families = BTreeMap::<_, Vec<_>>::new();
                for case in cases.iter().filter(|case| !case.is_essential()) {
                    // By name, so that a write more or less in the healthy run reshuffles nothing.
                    let name = case.to_string();
                    let rank = crate::tools::fingerprint(format!("{seed} {name}"));
                    families
                        .entry(case.family())
                        .or_default()
                        .push((rank, name));
                }
                let drawn = families.into_values().flat_map(|mut family| {
                    family.sort();
                    family.into_iter().take(DRAWS).map(|(_, name)| name)
                });
                let drawn: Vec<String> = drawn.collect();
                cases.retain(|case| case.is_essential() || drawn.contains(&case.to_string()));
            }
        }
        Ok(cases)
    }
}

impl fmt::Display for Selection {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Sample(seed) => write!(f, "sample with CAPSTAN_SEED={seed}"),
            Self::All => f.write_str("all cases"),
            Self::Named(text) => write!(f, "cases named {text:?}"),
        }
    }
}

pub(super) fn number(variable: &str) -> Result<Option<u64>> {
    let text = std::env::var(variable).unwrap_or_default();
    let parsed = Some(text.trim())
        .filter(|text| !text.is_empty())
        .map(str::parse)
        .transpose();
    parsed.with_context(|| format!("{variable} must be a whole number, not {text:?}"))
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use super::*;

    #[test]
    fn every_order_appears_once() {
        let all = orders(&[1, 2, 3, 4]);
        assert_eq!((all.len(), BTreeSet::from_iter(all).len()), (24, 24));
    }

    #[test]
    fn a_sample_follows_its_seed_and_keeps_the_essential_cases() {
        let names = |seed| -> Vec<String> {
            let stale = (0..40).map(|index| Case::StaleReads(Some(index.to_string())));
            let chosen = Selection::Sample(seed).choose(stale.chain([Case::SlowWrites]).collect());
            chosen.unwrap().iter().map(Case::to_string).collect()
        };
        assert_eq!(names(1), names(1));
        assert_ne!(names(1), names(2));
        assert_eq!(names(2)[DRAWS..], ["slow writes"]);
    }
}
