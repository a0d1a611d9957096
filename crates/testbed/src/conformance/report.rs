use std::collections::BTreeMap;
use std::fmt;

use anyhow::{Result, ensure};

use super::case::Case;
use crate::tools::say;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Outcome {
    Survived,
    /// The run was sound, but never made the request that the fault was set on.
    Unreached,
}

#[derive(Clone, Copy, Default)]
struct Counts {
    known: usize,
    tried: usize,
    survived: usize,
    unreached: usize,
}

pub(super) struct Report {
    families: BTreeMap<&'static str, Counts>,
    total: Counts,
    failed: Vec<String>,
}

impl Report {
    pub fn new(all: &[Case]) -> Self {
        let mut report = Self {
            families: BTreeMap::new(),
            total: Counts::default(),
            failed: Vec::new(),
        };
        all.iter()
            .for_each(|case| report.count(case, |counts| counts.known += 1));
        report
    }

    pub fn add(&mut self, case: &Case, outcome: Outcome) {
        match outcome {
            Outcome::Survived => self.count(case, |counts| {
                counts.tried += 1;
                counts.survived += 1;
            }),
            Outcome::Unreached => {
                say(&format!("not reached  {case}"));
                self.count(case, |counts| counts.unreached += 1);
            }
        }
    }

    /// Any fault that the run had met may be the cause, so none of them has survived.
    pub fn fail(&mut self, cases: &[Case], error: &anyhow::Error) {
        let names: Vec<_> = cases.iter().map(Case::to_string).collect();
        say(&format!(
            "FAILED  {}\n{error:#}\n",
            names.join("\n   and  ")
        ));
        for case in cases {
            self.count(case, |counts| counts.tried += 1);
        }
        self.failed.push(names.join("|"));
    }

    pub fn verdict(&self) -> Result<()> {
        let failed = self.failed.join("\n  ");
        ensure!(
            failed.is_empty(),
            "these runs failed; CAPSTAN_CONFORMANCE='<line>' repeats one, and a part of a line one case:\n  {failed}"
        );
        ensure!(
            self.total.unreached < self.total.tried,
            "most faults were never reached"
        );
        for family in ["back-off", "lease lost"] {
            let counts = self.families.get(family).copied().unwrap_or_default();
            ensure!(
                counts.tried > 0 || counts.unreached == 0,
                "no {family} case was reached"
            );
        }
        Ok(())
    }

    fn count(&mut self, case: &Case, update: impl Fn(&mut Counts)) {
        update(self.families.entry(case.family()).or_default());
        update(&mut self.total);
    }
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:<18} cases  tried  survived  not reached", "fault")?;
        for (family, counts) in self.families.iter().chain([(&"total", &self.total)]) {
            let Counts {
                known,
                tried,
                survived,
                unreached,
            } = counts;
            write!(
                f,
                "\n{family:<18} {known:>5}  {tried:>5}  {survived:>8}  {unreached:>11}"
            )?;
        }
        Ok(())
    }
}
