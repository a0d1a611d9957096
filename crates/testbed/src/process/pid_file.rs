//! Pid files that also hold the start time, so that a reused id is never signalled.

use std::fs;
use std::path::Path;
use std::time::{Duration, Instant};

use anyhow::{Result, bail};
use rustix::process::{Pid, Signal, kill_process};

const GRACE: Duration = Duration::from_secs(15);

pub fn is_detached_running(pid_file: &Path) -> bool {
    read(pid_file).is_some()
}

/// Ends the process of a pid file with SIGTERM, then SIGKILL, and removes the file.
/// It is no error if either is already gone.
pub fn stop_detached(pid_file: &Path) -> Result<()> {
    for signal in [Signal::TERM, Signal::KILL] {
        let Some(pid) = read(pid_file) else { break };
        if let Err(error) = kill_process(pid, signal)
            && is_detached_running(pid_file)
        {
            bail!("stopping the process of {}: {error}", pid_file.display());
        }
        let sent = Instant::now();
        while is_detached_running(pid_file) && sent.elapsed() < GRACE {
            std::thread::sleep(Duration::from_millis(25));
        }
    }
    if is_detached_running(pid_file) {
        bail!("the process of {} survived SIGKILL", pid_file.display());
    }
    if pid_file.exists() {
        fs::remove_file(pid_file)?;
    }
    Ok(())
}

pub(super) fn write(pid_file: &Path, pid: Pid) -> Result<()> {
    let birth = birth(pid).unwrap_or_default();
    Ok(fs::write(
        pid_file,
        format!("{}\n{birth}\n", pid.as_raw_nonzero()),
    )?)
}

pub(super) fn read(pid_file: &Path) -> Option<Pid> {
    let text = fs::read_to_string(pid_file).ok()?;
    let (pid, recorded) = text.split_once('\n')?;
    let pid = Pid::from_raw(pid.parse().ok().filter(|pid| *pid > 0)?)?;
    (birth(pid)? == recorded.trim()).then_some(pid)
}

/// The boot and the clock tick at which a live process began.
fn birth(pid: Pid) -> Option<String> {
    let stat = fs::read_to_string(format!("/proc/{}/stat", pid.as_raw_nonzero())).ok()?;
    let mut fields = stat.rsplit_once(") ")?.1.split(' ');
    // The first thread shows as a zombie while the others still hold the ports.
    let (state, threads) = (fields.next()?, fields.nth(16)?);
    if state == "Z" && threads == "1" {
        return None;
    }
    let boot = fs::read_to_string("/proc/sys/kernel/random/boot_id").unwrap_or_default();
    Some(format!("{}@{}", fields.nth(1)?, boot.trim()))
}
