//! Medians, spreads and ratios, as Markdown.

use std::collections::BTreeSet;
use std::fmt::Write;
use std::fs;
use std::path::Path;

use anyhow::{Result, ensure};

use crate::chart;
use crate::cloud::Case;
use crate::measure::{Measure, Outcome, Side, quantile};

pub struct Row {
    pub measure: Measure,
    pub ours: Option<Spread>,
    pub go: Option<Spread>,
}

#[derive(Clone, Copy)]
pub struct Spread {
    pub median: f64,
    least: f64,
    most: f64,
}

pub fn write(dir: &Path) -> Result<()> {
    let all = Outcome::load(dir)?;
    let mut page = String::new();
    let mut drawn: Option<(Case, Vec<Row>)> = None;
    for case in BTreeSet::from_iter(all.iter().map(|it| it.case)) {
        let trials: Vec<_> = all.iter().filter(|it| it.case == case).collect();
        let rows = rows(&trials)?;
        page += &table(case, &trials, &rows)?;
        let is_largest = drawn
            .as_ref()
            .is_none_or(|(it, _)| it.machines < case.machines);
        if is_largest && rows.iter().any(|row| row.go.and(row.ours).is_some()) {
            drawn = Some((case, rows));
        }
    }
    print!("{page}");
    fs::write(dir.join("results.md"), page)?;
    match drawn {
        Some((case, rows)) => fs::write(dir.join("chart.svg"), chart::draw(case, &rows)?)?,
        None => println!("No chart is drawn, since no case has both sides."),
    }
    println!("The results are in {}", dir.display());
    Ok(())
}

fn rows(trials: &[&Outcome]) -> Result<Vec<Row>> {
    for pair in trials.windows(2) {
        let (one, other) = (pair[0], pair[1]);
        ensure!(
            one.servers == other.servers,
            "{}: {:?} made {:?}, but {:?} made {:?}",
            one.case,
            one.side,
            one.servers,
            other.side,
            other.servers,
        );
    }
    let spread = |measure, side| {
        let own = trials.iter().filter(|it| it.side == side);
        let samples: Vec<_> = own
            .filter_map(|it| it.figures.get(&measure).copied())
            .collect();
        Some(Spread {
            median: quantile(&samples, 0.5)?,
            least: quantile(&samples, 0.0)?,
            most: quantile(&samples, 1.0)?,
        })
    };
    let measures = BTreeSet::from_iter(trials.iter().flat_map(|it| it.figures.keys().copied()));
    let rows = measures.into_iter().map(|measure| Row {
        measure,
        ours: spread(measure, Side::Ours),
        go: spread(measure, Side::Go),
    });
    Ok(rows.collect())
}

fn table(case: Case, trials: &[&Outcome], rows: &[Row]) -> Result<String> {
    let heading = |name, side| {
        let own: Vec<_> = trials.iter().filter(|it| it.side == side).collect();
        match own.first() {
            Some(first) => format!("{name} {} (runs: {})", first.version, own.len()),
            None => format!("{name} (not run)"),
        }
    };
    let (ours, go) = (heading("Capstan", Side::Ours), heading("Go", Side::Go));
    let mut table =
        format!("### {case}\n\n| Measure | {ours} | {go} | Ratio |\n|---|---|---|---|\n");
    for row in rows {
        let ratio = row.ratio().map(|it| format!("{it:.2}")).unwrap_or_default();
        let (title, ours, go) = (row.measure.title(), cell(row.ours), cell(row.go));
        writeln!(table, "| {title} | {ours} | {go} | {ratio} |")?;
    }
    Ok(table + "\n")
}

impl Row {
    pub fn ratio(&self) -> Option<f64> {
        let go = self.go.filter(|it| it.median > 0.0)?;
        Some(self.ours?.median / go.median)
    }
}

fn cell(spread: Option<Spread>) -> String {
    match spread.map(|it| [it.median, it.least, it.most].map(rounded)) {
        Some([median, least, most]) if least != most => format!("{median} ({least}–{most})"),
        Some([median, ..]) => median,
        None => String::new(),
    }
}

/// To three digits, or to a whole number where that has more.
pub fn rounded(value: f64) -> String {
    let decimals = match value {
        _ if value >= 100.0 || value.fract() == 0.0 => 0,
        10.0.. => 1,
        _ => 2,
    };
    format!("{value:.decimals$}")
}

#[cfg(test)]
mod tests {
    use super::*;

    fn outcome(side: Side, cpu: f64, server: &str) -> Outcome {
        Outcome {
            case: "vsphere:1".parse().unwrap(),
            side,
            version: "v1".into(),
            figures: [(Measure::Cpu, cpu)].into(),
            requests: Default::default(),
            servers: [(server.into(), 1)].into(),
        }
    }

    #[test]
    fn a_row_gives_medians_their_spread_and_their_ratio() {
        let ours = [3.0, 1.5, 2.0].map(|cpu| outcome(Side::Ours, cpu, "on"));
        let go = outcome(Side::Go, 10.0, "on");
        let trials: Vec<_> = ours.iter().chain([&go]).collect();
        let table = table(go.case, &trials, &rows(&trials).unwrap()).unwrap();
        assert!(table.contains("| 2 (1.50–3) | 10 | 0.20 |"), "{table}");
    }

    #[test]
    fn sides_that_made_different_servers_are_not_compared() {
        let trials = [
            &outcome(Side::Ours, 1.0, "off"),
            &outcome(Side::Go, 1.0, "on"),
        ];
        assert!(rows(&trials).is_err());
    }
}
