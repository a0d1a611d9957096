//! What the kernel says that a process has used.

use std::fs;

use anyhow::{Context, Result};
use capstan_testbed::process::Process;

/// User and system time, in seconds.
pub fn cpu(process: &Process) -> Result<f64> {
    let stat = read(process, "stat")?;
    let (_, after_name) = stat.rsplit_once(')').context("reading a process's times")?;
    let ticks = after_name.split_whitespace().skip(11).take(2);
    let ticks = ticks.map(str::parse::<f64>).sum::<Result<f64, _>>()?;
    Ok(ticks / rustix::param::clock_ticks_per_second() as f64)
}

/// In MiB, the program's own pages included.
pub fn resident(process: &Process) -> Result<f64> {
    mebibytes(process, "VmRSS:")
}

pub fn peak_resident(process: &Process) -> Result<f64> {
    mebibytes(process, "VmHWM:")
}

fn mebibytes(process: &Process, label: &str) -> Result<f64> {
    let status = read(process, "status")?;
    let line = status.lines().find_map(|line| line.strip_prefix(label));
    let kib = line.with_context(|| format!("the kernel gives no {label}"))?;
    Ok(kib.trim_end_matches("kB").trim().parse::<f64>()? / 1024.0)
}

fn read(process: &Process, file: &str) -> Result<String> {
    process.ensure_running()?;
    let pid = process.pid().context("the process has ended")?;
    Ok(fs::read_to_string(format!("/proc/{pid}/{file}"))?)
}
