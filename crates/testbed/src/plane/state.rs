//! The folder that holds a plane's files, and from which a detached plane is resumed.

use std::fs::{self, DirBuilder};
use std::os::unix::fs::DirBuilderExt;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicUsize, Ordering};

use anyhow::{Context, Result};

use crate::process::{Port, Spec, is_detached_running, scratch_dir, stop_detached};

pub(super) struct State {
    pub dir: PathBuf,
    detached: bool,
    serial: AtomicUsize,
}

impl State {
    pub fn open(detached: Option<PathBuf>) -> Result<Self> {
        let dir = match &detached {
            Some(dir) => std::path::absolute(dir)?,
            None => scratch_dir("plane")?,
        };
        // It holds keys and an administrator's token.
        let created = DirBuilder::new().recursive(true).mode(0o700).create(&dir);
        created.with_context(|| format!("creating {}", dir.display()))?;
        Ok(Self {
            dir,
            detached: detached.is_some(),
            serial: AtomicUsize::new(1),
        })
    }

    /// A name not used before in this run. The same calls give the same names in the next.
    pub fn unique(&self, name: &str) -> String {
        format!("{name}-{}", self.serial.fetch_add(1, Ordering::Relaxed))
    }

    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) -> Result<PathBuf> {
        let path = self.dir.join(name);
        let staged = tempfile::NamedTempFile::new_in(&self.dir)?;
        fs::write(&staged, content)?;
        staged.persist(&path)?;
        Ok(path)
    }

    /// The content of the file `name`, which is made first if it is missing.
    pub fn remember(&self, name: &str, make: impl FnOnce() -> Result<String>) -> Result<String> {
        if !self.dir.join(name).exists() {
            self.write(name, make()?)?;
        }
        Ok(fs::read_to_string(self.dir.join(name))?)
    }

    pub fn port(&self, name: &str) -> Result<Port> {
        let free = Port::free()?;
        if !self.detached {
            return Ok(free);
        }
        let number = self.remember(&format!("{name}.port"), || Ok(free.to_string()))?;
        Ok(Port::remembered(number.parse()?))
    }

    /// Whether an earlier command left this process running.
    pub fn is_running(&self, name: &str) -> bool {
        is_detached_running(&self.dir.join(format!("{name}.pid")))
    }

    pub fn spec(&self, name: &str, program: impl Into<PathBuf>) -> Spec {
        let spec = Spec::new(program, self.dir.join(format!("{name}.log")));
        match self.detached {
            true => spec.detached(self.dir.join(format!("{name}.pid"))),
            false => spec,
        }
    }
}

pub(super) fn stop(dir: &Path) -> Result<()> {
    if !dir.exists() {
        return Ok(());
    }
    let mut pid_files = Vec::new();
    for entry in fs::read_dir(dir)? {
        let path = entry?.path();
        if path.extension().is_some_and(|extension| extension == "pid") {
            pid_files.push(path);
        }
    }
    // An API server that has lost its etcd is slow to stop.
    pid_files.sort_by_key(|path| {
        (
            path.ends_with("etcd.pid"),
            path.ends_with("kube-apiserver.pid"),
        )
    });
    pid_files.iter().try_for_each(|path| stop_detached(path))
}
