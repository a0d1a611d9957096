//! An engine of our own, in network, mount and process namespaces made for it.
//!
//! Its containers cannot reach the outside, and ending its first process ends all the others
//! and releases every mount, link and firewall rule.

use std::fs::{self, File};
use std::io::ErrorKind;
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail, ensure};
use rustix::process::{Pid, Signal, geteuid, kill_process_group};
use serde_json::json;

use super::{Engine, install};
use crate::images::Debian;
use crate::tools::{cache_dir, checkout, fingerprint, last_lines, say};

const PATIENCE: Duration = Duration::from_secs(180);
const POLL: Duration = Duration::from_millis(200);

/// A named engine, which may or may not be running. It outlives the process that starts it.
pub struct OwnEngine {
    /// Images, volumes and the log.
    state: PathBuf,
    /// Unique to the name and the cache. It names the cgroup and the folder under `/run`.
    id: String,
}

impl OwnEngine {
    /// The engine of this name in the cache.
    pub fn named(name: &str) -> Result<Self> {
        let engines = cache_dir()?.join("engines");
        fs::create_dir_all(&engines)?;
        let state = engines.canonicalize()?.join(name);
        let id = format!(
            "capstan-{}",
            fingerprint(state.as_os_str().as_encoded_bytes())
        );
        Ok(Self { state, id })
    }

    /// Whether this process could start an engine; if not, the error says what it lacks.
    pub fn check() -> Result<()> {
        ensure!(
            geteuid().is_root(),
            "an engine of our own needs root: start Docker, or repeat the command after \
             `sudo -E env \"PATH=$PATH\"`"
        );
        Debian::check()
    }

    /// Connects if the engine is running.
    pub async fn running(&self) -> Option<Engine> {
        let pid = self.pid()?.as_raw_nonzero();
        let host = format!("unix://{}/docker.sock", self.run_dir().display());
        Some(Engine {
            ours: true,
            namespace: Some(format!("/proc/{pid}/ns/net").into()),
            ..Engine::connect(&host).await.ok()?
        })
    }

    /// Connects, first installing and starting the engine if need be. Also tells whether it did.
    pub async fn start(&self) -> Result<(Engine, bool)> {
        let _lock = self.lock().await?;
        if self.pid().is_some() {
            return Ok((self.answering().await?, false));
        }
        Self::check()?;
        say(&format!(
            "Starting a Docker engine as root, in a network namespace of its own, with its data in {}",
            self.state.display()
        ));
        self.remove_remains().await?;
        self.spawn()?;
        match self.answering().await {
            Ok(engine) => Ok((engine, true)),
            Err(error) => {
                self.remove_remains().await?;
                Err(error)
            }
        }
    }

    /// Ends the engine and removes its containers, volumes and images. Harmless if it is gone.
    pub async fn stop(&self) -> Result<()> {
        let _lock = self.lock().await?;
        // A paused container would outlast the signal that ends everything else.
        if let Some(engine) = self.running().await {
            for container in engine.containers(&[]).await.unwrap_or_default() {
                if container.state == "paused" {
                    engine.remove(&container.id).await?;
                }
            }
        }
        self.remove_remains().await
    }

    /// Whether there is anything for [`Self::stop`] to remove.
    pub fn exists(&self) -> bool {
        self.state.exists() || self.run_dir().exists()
    }

    /// A file beside the state, which [`Self::stop`] leaves in place.
    pub(super) fn lock_file(&self, purpose: &str) -> Result<File> {
        Ok(File::create(self.state.with_extension(purpose))?)
    }

    async fn lock(&self) -> Result<File> {
        let file = self.lock_file("lock")?;
        Ok(tokio::task::spawn_blocking(move || file.lock().map(|()| file)).await??)
    }

    /// Not in the cache, whose path may be too long for a socket.
    fn run_dir(&self) -> PathBuf {
        Path::new("/run").join(&self.id)
    }

    fn spawn(&self) -> Result<()> {
        let system = ["/usr/sbin", "/usr/bin", "/sbin", "/bin"].map(PathBuf::from);
        let path = std::env::join_paths(install::programs()?.into_iter().chain(system))?;
        fs::create_dir_all(&self.state)?;
        fs::create_dir_all(self.run_dir())?;
        let settings = json!({
            "data-root": self.state.join("data"),
            "cgroup-parent": format!("/{}", self.id),
            "exec-opts": ["native.cgroupdriver=cgroupfs"],
            "group": "root",
            "default-address-pools": [
                {"base": "172.16.0.0/12", "size": 16},
                {"base": "fd00:ca95::/56", "size": 64},
            ],
        });
        let configuration = self.state.join("daemon.json");
        fs::write(&configuration, settings.to_string())?;
        let log = File::create(self.state.join("log"))?;
        let mut child = Command::new("unshare")
            .args(["--net", "--mount", "--pid", "--fork", "--mount-proc"])
            .args(["--propagation", "slave"])
            .arg(checkout().join("hack/images/engine/start"))
            .args([self.run_dir(), configuration])
            .env_clear()
            .env("PATH", path)
            .current_dir("/")
            .stdin(Stdio::null())
            .stdout(log.try_clone()?)
            .stderr(log)
            .process_group(0)
            .spawn()
            .context("starting unshare, which comes with util-linux")?;
        fs::write(self.state.join("pid"), child.id().to_string())?;
        std::thread::spawn(move || child.wait());
        Ok(())
    }

    /// The first process, if it lives and its id has not passed to another program.
    fn pid(&self) -> Option<Pid> {
        let pid = fs::read_to_string(self.state.join("pid"))
            .ok()?
            .parse()
            .ok()?;
        let arguments = fs::read_to_string(format!("/proc/{pid}/cmdline")).ok()?;
        let ours = arguments
            .split('\0')
            .any(|argument| Path::new(argument) == self.run_dir());
        Pid::from_raw(pid).filter(|_| ours)
    }

    async fn answering(&self) -> Result<Engine> {
        let deadline = Instant::now() + PATIENCE;
        loop {
            if let Some(engine) = self.running().await {
                return Ok(engine);
            }
            tokio::time::sleep(POLL).await;
            if self.pid().is_none() || Instant::now() > deadline {
                let log = fs::read_to_string(self.state.join("log")).unwrap_or_default();
                bail!(
                    "the engine does not answer. Its log ends:\n{}",
                    last_lines(&log, 15)
                );
            }
        }
    }

    async fn remove_remains(&self) -> Result<()> {
        if let Some(pid) = self.pid() {
            kill_process_group(pid, Signal::KILL).context("ending the engine, which needs root")?;
        }
        // The kernel takes a moment to end the processes, and until then their cgroups are busy.
        let deadline = Instant::now() + PATIENCE;
        loop {
            match self.remove_folders() {
                Err(error)
                    if error.kind() != ErrorKind::PermissionDenied && Instant::now() < deadline =>
                {
                    tokio::time::sleep(POLL).await;
                }
                result => {
                    return result.with_context(|| format!("removing {}", self.state.display()));
                }
            }
        }
    }

    fn remove_folders(&self) -> std::io::Result<()> {
        let top = Path::new("/sys/fs/cgroup");
        remove_cgroup(&top.join(&self.id))?;
        for hierarchy in fs::read_dir(top)? {
            remove_cgroup(&hierarchy?.path().join(&self.id))?;
        }
        let folders = [self.run_dir(), self.state.clone()];
        folders
            .iter()
            .filter(|folder| folder.exists())
            .try_for_each(fs::remove_dir_all)
    }
}

/// A cgroup's files cannot be removed, and go with their folder.
fn remove_cgroup(path: &Path) -> std::io::Result<()> {
    if !path.is_dir() {
        return Ok(());
    }
    for entry in fs::read_dir(path)? {
        remove_cgroup(&entry?.path())?;
    }
    fs::remove_dir(path)
}
