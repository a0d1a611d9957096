//! Servers as child processes with a log file. Linux only.
//!
//! A child ends when its [`Process`] is dropped, and also when this process ends in any other
//! way. A detached one instead lives until [`stop_detached`] is called on its pid file.

mod pid_file;
mod port;
mod reaper;

use std::ffi::{OsStr, OsString};
use std::fs::{self, File};
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, ExitStatus, Stdio};

use anyhow::{Context, Result, bail};
use parking_lot::Mutex;
use rustix::process::Pid;
pub use rustix::process::Signal;

pub use pid_file::{is_detached_running, stop_detached};
pub use port::Port;
pub use reaper::scratch_dir;

use crate::tools::last_lines;
use crate::wait::{PATIENCE, Poll};

/// The caller's own proxies, clusters and roots must not reach a child.
const NOT_INHERITED: [&str; 10] = [
    "HTTP_PROXY",
    "HTTPS_PROXY",
    "ALL_PROXY",
    "http_proxy",
    "https_proxy",
    "all_proxy",
    "KUBECONFIG",
    "KUBERNETES_SERVICE_HOST",
    "KUBERNETES_SERVICE_PORT",
    "SSL_CERT_DIR",
];

/// How to start a process.
#[derive(Clone, Debug)]
pub struct Spec {
    program: PathBuf,
    args: Vec<OsString>,
    env: Vec<(OsString, OsString)>,
    log: PathBuf,
    folder: Option<PathBuf>,
    pid_file: Option<PathBuf>,
}

impl Spec {
    /// Both output streams are appended to `log`.
    pub fn new(program: impl Into<PathBuf>, log: impl Into<PathBuf>) -> Self {
        Self {
            program: program.into(),
            args: Vec::new(),
            env: Vec::new(),
            log: log.into(),
            folder: None,
            pid_file: None,
        }
    }

    #[must_use]
    pub fn arg(self, arg: impl AsRef<OsStr>) -> Self {
        self.args([arg])
    }

    #[must_use]
    pub fn args(mut self, args: impl IntoIterator<Item = impl AsRef<OsStr>>) -> Self {
        let args = args.into_iter().map(|arg| arg.as_ref().to_owned());
        self.args.extend(args);
        self
    }

    #[must_use]
    pub fn env(mut self, name: impl AsRef<OsStr>, value: impl AsRef<OsStr>) -> Self {
        self.env.push((name.as_ref().into(), value.as_ref().into()));
        self
    }

    #[must_use]
    pub fn current_dir(mut self, folder: impl Into<PathBuf>) -> Self {
        self.folder = Some(folder.into());
        self
    }

    /// Lets the process outlive this one. If the pid file names a live process, `spawn` adopts it.
    #[must_use]
    pub fn detached(mut self, pid_file: impl Into<PathBuf>) -> Self {
        self.pid_file = Some(pid_file.into());
        self
    }

    pub fn spawn(self) -> Result<Process> {
        let child = Mutex::new(self.launch()?);
        Ok(Process { spec: self, child })
    }

    pub(crate) fn command(&self) -> Command {
        let mut command = Command::new(&self.program);
        for name in NOT_INHERITED {
            command.env_remove(name);
        }
        command.args(&self.args).envs(self.env.iter().cloned());
        command.stdin(Stdio::null());
        if let Some(folder) = &self.folder {
            command.current_dir(folder);
        }
        command
    }

    fn launch(&self) -> Result<Option<Child>> {
        if self.pid_file.as_deref().is_some_and(is_detached_running) {
            return Ok(None);
        }
        let log = File::options().create(true).append(true).open(&self.log);
        let log = log.with_context(|| format!("opening {}", self.log.display()))?;
        let group = match self.pid_file {
            Some(_) => 0,
            None => reaper::process_group()?,
        };
        let child = (self.command().stdout(log.try_clone()?).stderr(log))
            .process_group(group)
            .spawn()
            .with_context(|| format!("starting {}", self.program.display()))?;
        if let Some(path) = &self.pid_file {
            pid_file::write(path, Pid::from_child(&child))?;
        }
        Ok(Some(child))
    }
}

/// A started process.
#[derive(Debug)]
pub struct Process {
    spec: Spec,
    /// `None` for an adopted process.
    child: Mutex<Option<Child>>,
}

impl Process {
    /// The process id, while it runs.
    pub fn pid(&self) -> Option<i32> {
        let pid = self.live_pid(&mut self.child.lock())?;
        Some(pid.as_raw_nonzero().get())
    }

    pub fn is_running(&self) -> bool {
        self.pid().is_some()
    }

    /// Fails, showing the end of the log, if the process has ended.
    pub fn ensure_running(&self) -> Result<()> {
        if !self.is_running() {
            let program = self.spec.program.display();
            bail!("{program} has ended. Its log ends:\n{}", self.log_tail(30));
        }
        Ok(())
    }

    pub fn signal(&self, signal: Signal) -> Result<()> {
        // While the lock is held nobody reaps the child, so its id cannot be reused.
        let mut child = self.child.lock();
        let pid = self.live_pid(&mut child).context("the process has ended")?;
        Ok(rustix::process::kill_process(pid, signal)?)
    }

    /// Sends SIGKILL, and returns once the process has ended.
    pub fn kill(&self) {
        self.end(&mut self.child.lock());
    }

    fn end(&self, child: &mut Option<Child>) {
        match (child, &self.spec.pid_file) {
            (Some(child), _) => {
                let _ = child.kill();
                let _ = child.wait();
            }
            (None, Some(path)) => drop(stop_detached(path)),
            (None, None) => {}
        }
    }

    /// Sends SIGTERM, and waits for the process to end.
    pub async fn terminate(&self) -> Result<ExitStatus> {
        self.signal(Signal::TERM)?;
        self.exited().await
    }

    pub async fn exited(&self) -> Result<ExitStatus> {
        let mut poll = Poll::new(PATIENCE);
        loop {
            let status = match &mut *self.child.lock() {
                Some(child) => child.try_wait()?,
                None => bail!("the exit status of an adopted process is unknown"),
            };
            if let Some(status) = status {
                return Ok(status);
            }
            if !poll.again().await {
                bail!(
                    "the process did not end. Its log ends:\n{}",
                    self.log_tail(30)
                );
            }
        }
    }

    /// Kills the process if it runs, and starts it as before. The log continues.
    pub fn respawn(&self) -> Result<()> {
        let mut child = self.child.lock();
        self.end(&mut child);
        *child = self.spec.launch()?;
        Ok(())
    }

    pub fn log_path(&self) -> &Path {
        &self.spec.log
    }

    pub fn log(&self) -> String {
        read_log(&self.spec.log)
    }

    pub fn log_tail(&self, lines: usize) -> String {
        last_lines(&self.log(), lines)
    }

    /// Waits until the log holds `text`.
    pub async fn wait_log(&self, text: &str) -> Result<()> {
        let mut poll = Poll::new(PATIENCE);
        loop {
            let running = self.is_running();
            if self.log().contains(text) {
                return Ok(());
            }
            if !running || !poll.again().await {
                bail!(
                    "{text:?} was not logged. The log ends:\n{}",
                    self.log_tail(30)
                );
            }
        }
    }

    fn live_pid(&self, child: &mut Option<Child>) -> Option<Pid> {
        match child {
            Some(child) => matches!(child.try_wait(), Ok(None)).then(|| Pid::from_child(child)),
            None => pid_file::read(self.spec.pid_file.as_ref()?),
        }
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        if self.spec.pid_file.is_none() {
            self.kill();
        }
    }
}

pub(crate) fn read_log(path: &Path) -> String {
    String::from_utf8_lossy(&fs::read(path).unwrap_or_default()).into_owned()
}

#[cfg(test)]
mod tests {
    use super::*;

    const HOLDER: &str = "CAPSTAN_TEST_HOLDS_A_CHILD";

    #[tokio::test]
    async fn a_detached_process_is_adopted_and_stopped_by_its_pid_file() -> Result<()> {
        let dir = scratch_dir("detached")?;
        let pid_file = dir.join("sleep.pid");
        let spec = Spec::new("sleep", dir.join("log")).arg("120");
        let spec = spec.detached(&pid_file);
        let pid = spec.clone().spawn()?.pid();
        let adopted = spec.spawn()?;
        assert!(pid.is_some());
        assert_eq!(adopted.pid(), pid);
        stop_detached(&pid_file)?;
        assert!(!adopted.is_running() && !pid_file.exists());
        stop_detached(&pid_file)
    }

    #[test]
    fn a_reused_pid_is_left_alone() -> Result<()> {
        let dir = scratch_dir("reused")?;
        let other = Spec::new("sleep", dir.join("log")).arg("120").spawn()?;
        fs::write(
            dir.join("old.pid"),
            format!("{}\nearlier\n", other.pid().unwrap()),
        )?;
        stop_detached(&dir.join("old.pid"))?;
        other.ensure_running()
    }

    #[tokio::test]
    async fn children_end_when_their_parent_is_killed() -> Result<()> {
        let dir = scratch_dir("orphans")?;
        if let Some(report) = std::env::var_os(HOLDER) {
            let child = Spec::new("sleep", dir.join("log")).arg("600").spawn()?;
            pid_file::write(
                report.as_ref(),
                Pid::from_raw(child.pid().unwrap()).unwrap(),
            )?;
            crate::tools::say("holding");
            return child.exited().await.map(drop);
        }
        let report = dir.join("child.pid");
        let parent = Spec::new(std::env::current_exe()?, dir.join("log"))
            .arg("children_end_when_their_parent_is_killed")
            .env(HOLDER, &report)
            .spawn()?;
        parent.wait_log("holding").await?;
        assert!(is_detached_running(&report));
        parent.kill();
        crate::wait::until("the child to end", || !is_detached_running(&report)).await
    }
}
