//! Packs cases into runs, since making and removing a cluster is most of a case's cost.
//!
//! A phase ends converged and at rest, so each phase of a run can carry a fault of its own.

use super::case::Case;
use super::trials::flags;

/// Each failure doubles the back-off, so more would take longer than another run does.
const BLOWS_IN_A_PHASE: usize = 4;

/// What happens in one phase: one case, or the same blow at several points.
pub(super) type Step = Vec<Case>;

/// The steps of one run, in order.
pub(super) type Batch = Vec<Step>;

/// `cases` must list the points of each phase in the order of the healthy run.
pub(super) fn pack(cases: Vec<Case>) -> Vec<Batch> {
    let mut steps: Vec<Step> = Vec::new();
    for case in cases {
        match steps.iter_mut().find(|step| can_join(step, &case)) {
            Some(step) => step.push(case),
            None => steps.push(vec![case]),
        }
    }
    let phase = |step: &Step| step.first().and_then(Case::phase);
    let mut batches: Vec<Batch> = Vec::new();
    for step in steps {
        let fits = |other: &Step| {
            let is_apart = matches!((phase(other), phase(&step)), (Some(a), Some(b)) if a != b);
            is_apart && other.first().map(flags) == step.first().map(flags)
        };
        match batches.iter_mut().find(|batch| batch.iter().all(fits)) {
            Some(batch) => batch.push(step),
            None => batches.push(vec![step]),
        }
    }
    batches
        .iter_mut()
        .for_each(|batch| batch.sort_by_key(phase));
    batches
}

/// A blow makes the manager repeat calls, after which only the first of a name is still the
/// request that the healthy run made.
fn can_join(step: &Step, case: &Case) -> bool {
    let (Some(Case::Strike(blow, first)), Case::Strike(other, point)) = (step.first(), case) else {
        return false;
    };
    (blow, first.phase) == (other, point.phase) && point.nth == 1 && step.len() < BLOWS_IN_A_PHASE
}

#[cfg(test)]
mod tests {
    use super::super::Phase::{self, Create, Delete};
    use super::super::case::Blow;
    use super::super::trace::{Point, Side};
    use super::*;

    fn strike(phase: Phase, call: &str, nth: usize) -> Case {
        let (side, call, effect) = (Side::Cloud, call.into(), None);
        Case::Strike(
            Blow::LostReply,
            Point {
                phase,
                side,
                call,
                nth,
                effect,
            },
        )
    }

    #[test]
    fn a_repeated_call_is_struck_only_where_no_blow_precedes_it() {
        let cases = vec![
            Case::SlowWrites,
            Case::NamespaceDeleted,
            strike(Create, "a", 1),
            strike(Create, "b", 1),
            strike(Create, "a", 2),
            strike(Delete, "c", 1),
        ];
        let names = |batch: &Batch| batch.iter().flatten().map(Case::to_string).collect();
        let packed: Vec<Vec<String>> = pack(cases).iter().map(names).collect();
        let lost = |point| format!("lost reply: {point}");
        let expected = [
            vec!["slow writes".into()],
            vec![
                lost("a #1 in Create"),
                lost("b #1 in Create"),
                "namespace deleted".into(),
            ],
            vec![lost("a #2 in Create"), lost("c #1 in Delete")],
        ];
        assert_eq!(packed, expected);
    }
}
