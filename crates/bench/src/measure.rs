//! What a trial yields, and the file that holds it.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

use anyhow::{Context, Result};
use clap::ValueEnum;
use serde::{Deserialize, Serialize};

use crate::cloud::Case;

const FILE: &str = "results.json";

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, ValueEnum)]
#[serde(rename_all = "camelCase")]
pub enum Side {
    Ours,
    Go,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Measure {
    IdleMemory,
    PeakMemory,
    Cpu,
    Writes,
    Requests,
    CloudCalls,
    RestWrites,
    RestCloudCalls,
    Provisioning,
    ServersBound,
    Deletion,
    Start,
    HandOver,
    Admission,
}

impl Measure {
    pub fn title(self) -> &'static str {
        match self {
            Self::IdleMemory => "Idle memory, MiB",
            Self::PeakMemory => "Peak memory, MiB",
            Self::Cpu => "CPU to create and delete, s",
            Self::Writes => "API writes per machine created",
            Self::Requests => "API requests per machine created",
            Self::CloudCalls => "Cloud calls per machine created",
            Self::RestWrites => "API writes at rest",
            Self::RestCloudCalls => "Cloud calls at rest",
            Self::Provisioning => "Until all are provisioned, s",
            Self::ServersBound => "Servers' CPU meanwhile, per core, s",
            Self::Deletion => "Until all are deleted, s",
            Self::Start => "Start to first reconcile, s",
            Self::HandOver => "SIGTERM to the standby's reconcile, s",
            Self::Admission => "Admission, 99th percentile, ms",
        }
    }
}

/// One side's run of one case.
#[derive(Serialize, Deserialize)]
pub struct Outcome {
    pub case: Case,
    pub side: Side,
    pub version: String,
    pub figures: BTreeMap<Measure, f64>,
    /// The requests made while creating, by verb and resource.
    pub requests: BTreeMap<String, usize>,
    /// How many servers of each description there were, which both sides must agree on.
    pub servers: BTreeMap<String, usize>,
}

impl Outcome {
    pub fn load(dir: &Path) -> Result<Vec<Self>> {
        let path = dir.join(FILE);
        if !path.exists() {
            return Ok(Vec::new());
        }
        serde_json::from_slice(&fs::read(&path)?)
            .with_context(|| format!("{} is damaged: remove it", path.display()))
    }

    pub fn store(dir: &Path, all: &[Self]) -> Result<()> {
        let staged = dir.join(FILE).with_extension("partial");
        fs::write(&staged, serde_json::to_vec_pretty(all)?)?;
        Ok(fs::rename(staged, dir.join(FILE))?)
    }
}

pub fn tally(names: impl IntoIterator<Item = String>) -> BTreeMap<String, usize> {
    let mut counts = BTreeMap::new();
    for name in names {
        *counts.entry(name).or_default() += 1;
    }
    counts
}

/// The value that `share` of the samples do not exceed, between two samples where it falls so.
pub fn quantile(samples: &[f64], share: f64) -> Option<f64> {
    let mut sorted = samples.to_vec();
    sorted.sort_by(f64::total_cmp);
    let place = share * sorted.len().checked_sub(1)? as f64;
    let (below, above) = (
        sorted.get(place as usize)?,
        sorted.get(place.ceil() as usize)?,
    );
    Some(below + (above - below) * place.fract())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_median_is_the_middle_of_any_number_of_samples() {
        assert_eq!(quantile(&[9.0, 1.0, 2.0], 0.5), Some(2.0));
        assert_eq!(quantile(&[4.0, 1.0], 0.5), Some(2.5));
        assert_eq!(quantile(&[4.0, 1.0], 1.0), Some(4.0));
        assert_eq!(quantile(&[], 0.5), None);
    }
}
