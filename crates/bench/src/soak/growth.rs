//! Whether a manager's use of anything keeps growing.

use std::collections::BTreeMap;

use anyhow::{Context, Result};
use capstan_testbed::plane::Manager;
use capstan_testbed::tools::say;
use serde::Serialize;

use crate::usage;

/// The last third may exceed the second by this share, and by `SLACK`.
const TOLERANCE: f64 = 0.05;
/// A sample can fall on an open connection or two, and a rare fault adds a series.
const SLACK: f64 = 2.0;

#[derive(Serialize)]
pub struct Series {
    name: &'static str,
    samples: BTreeMap<&'static str, Vec<f64>>,
}

impl Series {
    pub fn new(name: &'static str) -> Self {
        let samples = BTreeMap::new();
        Self { name, samples }
    }

    pub async fn sample(&mut self, manager: &Manager) -> Result<()> {
        let metrics = manager.metrics().await?;
        let gauge = |name| metrics.sum(name, &[]).context(name);
        let series = metrics.0.lines().filter(|line| !line.starts_with('#'));
        for (what, value) in [
            ("MiB", usage::resident(manager)?),
            ("file descriptors", gauge("process_open_fds")?),
            ("tasks", gauge("process_tasks")?),
            ("metric series", series.count() as f64),
        ] {
            self.samples.entry(what).or_default().push(value);
        }
        Ok(())
    }

    /// Prints each third's figure, and returns what grew. The first third is the warm-up.
    pub fn judge(&self) -> Vec<String> {
        let mut grown = Vec::new();
        for (what, samples) in &self.samples {
            let [first, second, last] = floors(samples);
            say(&format!(
                "{}, {what}: {first:.1}, {second:.1}, {last:.1}",
                self.name
            ));
            if last > second * (1.0 + TOLERANCE) + SLACK {
                grown.push(format!("the {}'s {what}", self.name));
            }
        }
        grown
    }
}

/// The first decile of each third. Work in flight raises single samples, and a frozen process wakes
/// with its connections closed, but only a leak raises them all.
fn floors(samples: &[f64]) -> [f64; 3] {
    let mut thirds = samples.chunks(samples.len().div_ceil(3).max(1));
    [(); 3].map(|()| {
        let mut third = thirds.next().unwrap_or_default().to_vec();
        third.sort_by(f64::total_cmp);
        let floor = third.get(third.len() / 10);
        floor.copied().unwrap_or(f64::INFINITY)
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn grows(samples: impl Iterator<Item = u32>) -> bool {
        let mut series = Series::new("manager");
        series
            .samples
            .insert("tasks", samples.map(f64::from).collect());
        !series.judge().is_empty()
    }

    #[test]
    fn a_slow_leak_is_growth_and_a_warm_up_a_burst_or_a_dip_is_not() {
        assert!(grows((0..180).map(|at| 30 + at / 10)));
        assert!(!grows((0..180).map(|at| 30 + at.min(50))));
        assert!(!grows((0..180).map(|at| if at == 170 { 90 } else { 30 })));
        assert!(!grows((0..180).map(|at| if at == 90 { 10 } else { 30 })));
    }
}
