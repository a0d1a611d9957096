//! What `make bench` and `make soak` run. docs/performance.md gives the method.

mod admission;
mod audit;
mod chart;
mod cloud;
mod fleet;
mod measure;
mod report;
mod soak;
mod trial;
mod usage;

use std::fs;
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::time::Duration;

use anyhow::{Context, Result};
use capstan_testbed::tools::{Peer, say};
use clap::{Parser, Subcommand, ValueEnum};

use cloud::Case;
use measure::{Outcome, Side};

#[derive(Parser)]
#[command(name = "capstan-bench")]
struct Arguments {
    /// The folder of release builds.
    #[arg(long, global = true, env = "CAPSTAN_BINARIES", default_value = ".")]
    binaries: PathBuf,
    /// The folder of results.
    #[arg(long, global = true, default_value = "bench")]
    out: PathBuf,
    #[command(subcommand)]
    task: Task,
}

#[derive(Subcommand)]
enum Task {
    /// Runs trials, replacing earlier ones of the same case and side, and then reports.
    Run {
        /// Such as `vsphere:100`. With no machines, only idle memory is measured.
        #[arg(required = true)]
        cases: Vec<Case>,
        #[arg(long, default_value_t = 3)]
        repeats: usize,
        /// Leaves the other side out.
        #[arg(long)]
        only: Option<Side>,
    },
    /// Prints the tables, and draws the chart, from the results so far.
    Report,
    /// Creates and deletes through leader changes and faults, and fails if anything grows or leaks.
    Soak {
        #[arg(long, default_value_t = 30)]
        minutes: u64,
        #[arg(long, default_value_t = 1)]
        seed: u64,
    },
}

#[tokio::main]
async fn main() -> ExitCode {
    match run(Arguments::parse()).await {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            say(&format!("capstan-bench: {error:#}"));
            ExitCode::FAILURE
        }
    }
}

async fn run(arguments: Arguments) -> Result<()> {
    let (binaries, out) = (std::path::absolute(arguments.binaries)?, arguments.out);
    fs::create_dir_all(&out).with_context(|| format!("creating {}", out.display()))?;
    match arguments.task {
        Task::Run {
            cases,
            repeats,
            only,
        } => {
            for case in cases {
                compare(case, repeats, only, &binaries, &out).await?;
            }
            report::write(&out)
        }
        Task::Report => report::write(&out),
        Task::Soak { minutes, seed } => {
            let length = Duration::from_secs(minutes.saturating_mul(60));
            Box::pin(soak::run(&binaries, length, seed, &out)).await
        }
    }
}

/// The sides take turns, so that a machine that slows down does so for both.
async fn compare(
    case: Case,
    repeats: usize,
    only: Option<Side>,
    binaries: &Path,
    out: &Path,
) -> Result<()> {
    let peer: Option<Peer> = match only {
        Some(Side::Ours) => None,
        _ => case.provider.peer()?,
    };
    let mut sides = Side::value_variants().to_vec();
    sides.retain(|side| only.is_none_or(|only| only == *side));
    sides.retain(|side| *side == Side::Ours || peer.is_some());
    for repeat in 0..repeats {
        for side in &sides {
            say(&format!("{case}, {side:?}, {} of {repeats}", repeat + 1));
            let peer = peer.as_ref().filter(|_| *side == Side::Go);
            let outcome = Box::pin(trial::run(case, binaries, peer)).await?;
            let mut all = Outcome::load(out)?;
            all.retain(|old| repeat > 0 || (old.case, old.side) != (case, *side));
            all.push(outcome);
            Outcome::store(out, &all)?;
        }
    }
    Ok(())
}
