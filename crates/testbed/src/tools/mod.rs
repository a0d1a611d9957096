//! Programs that the test bed runs, installed on first use into a cache outside the checkout.

mod cluster_api;
mod conda;
mod go;
mod peer;

use std::fs::{self, File, TryLockError};
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use anyhow::{Context, Result, bail, ensure};
use aws_lc_rs::digest;

pub use cluster_api::{CORE_COMPONENTS, CoreVersion};
pub use conda::{conda, conda_program, etcd, kubernetes};
pub use go::{go, go_tool};
pub use peer::Peer;

/// `$CAPSTAN_CACHE`, or `capstan` in the user's cache directory. Created if missing.
pub fn cache_dir() -> Result<PathBuf> {
    let dir = variable("CAPSTAN_CACHE")
        .or_else(|| variable("XDG_CACHE_HOME").map(|base| base.join("capstan")))
        .or_else(|| variable("HOME").map(|home| home.join(".cache/capstan")))
        .context("HOME is not set: set CAPSTAN_CACHE to a folder for downloaded programs")?;
    fs::create_dir_all(&dir).with_context(|| format!("creating {}", dir.display()))?;
    Ok(std::path::absolute(dir)?)
}

/// The root of the checkout that this crate was built from.
pub fn checkout() -> &'static Path {
    let package = Path::new(env!("CARGO_MANIFEST_DIR"));
    package.ancestors().nth(2).unwrap_or(package)
}

/// A file of the folder of ready-made programs that `$CAPSTAN_TOOLS` names.
pub fn ready_made(name: &str) -> Option<PathBuf> {
    let path = std::path::absolute(variable("CAPSTAN_TOOLS")?.join(name)).ok()?;
    path.is_file().then_some(path)
}

/// A program on `$PATH`.
pub fn on_path(name: &str) -> Option<PathBuf> {
    let folders = std::env::var_os("PATH")?;
    let mut candidates = std::env::split_paths(&folders).map(|folder| folder.join(name));
    candidates.find(|path| path.is_file())
}

/// A manager built by this workspace, found beside the running executable.
///
/// A variable spelled like the binary (`CAPD_MANAGER` for `capd-manager`) names another file.
pub fn manager(name: &str) -> Result<PathBuf> {
    let key = name.to_uppercase().replace('-', "_");
    if let Some(path) = variable(&key) {
        ensure!(path.is_file(), "{key}: {} is not a file", path.display());
        return Ok(std::path::absolute(path)?);
    }
    let this = std::env::current_exe()?;
    let mut candidates = this.ancestors().skip(1).take(2).map(|dir| dir.join(name));
    candidates
        .find(|path| path.is_file())
        .with_context(|| format!("{name} is not built: run `cargo build --bins`, or set {key}"))
}

/// Returns the cache's folder `key`, first having `fill` produce it if it is missing.
///
/// `fill` gets an empty folder, which is renamed into place only when it succeeds. Threads and
/// processes that want the same key wait for each other. `what` is announced before work begins.
pub fn install_once(
    key: &str,
    what: &str,
    fill: impl FnOnce(&Path) -> Result<()>,
) -> Result<PathBuf> {
    install_in(&cache_dir()?.join("tools"), key, what, fill)
}

fn install_in(
    root: &Path,
    key: &str,
    what: &str,
    fill: impl FnOnce(&Path) -> Result<()>,
) -> Result<PathBuf> {
    let target = root.join(key);
    if target.is_dir() {
        return Ok(target);
    }
    fs::create_dir_all(root)?;
    let lock = File::create(root.join(format!("{key}.lock")))?;
    match lock.try_lock() {
        Ok(()) => {}
        Err(TryLockError::WouldBlock) => {
            say(&format!("Waiting for another installation of {what}"));
            lock.lock()?;
        }
        Err(TryLockError::Error(error)) => return Err(error.into()),
    }
    if target.is_dir() {
        return Ok(target);
    }
    say(&format!("Installing {what} into {}", target.display()));
    let staging = root.join(format!("{key}.partial"));
    if staging.exists() {
        fs::remove_dir_all(&staging)?;
    }
    fs::create_dir(&staging)?;
    fill(&staging).with_context(|| format!("installing {what}"))?;
    fs::rename(&staging, &target)?;
    Ok(target)
}

/// Twelve hex digits that stand for `content` in a cache key.
pub fn fingerprint(content: impl AsRef<[u8]>) -> String {
    let mut text = hex::encode(digest::digest(&digest::SHA256, content.as_ref()));
    text.truncate(12);
    text
}

/// Prints a line that the test harness does not capture.
pub fn say(line: &str) {
    let _ = std::io::stderr().write_all(format!("{line}\n").as_bytes());
}

/// From Debian, since conda-forge's Prometheus comes without it.
pub fn promtool() -> Result<PathBuf> {
    if let Some(path) = ready_made("promtool") {
        return Ok(path);
    }
    let dir = install_once("promtool-bookworm", "promtool from Debian 12", |staging| {
        crate::images::Debian::bookworm()?.unpack(&["prometheus"], staging)
    })?;
    Ok(dir.join("usr/bin/promtool"))
}

/// Runs a command to its end and returns its standard output. A failure shows what it printed.
pub fn run(command: &mut Command) -> Result<String> {
    let output = command
        .stdin(Stdio::null())
        .output()
        .with_context(|| format!("starting {}", command.get_program().display()))?;
    let stdout = String::from_utf8_lossy(&output.stdout);
    if !output.status.success() {
        let stderr = String::from_utf8_lossy(&output.stderr);
        let (stdout, stderr) = (last_lines(&stdout, 20), last_lines(&stderr, 40));
        bail!(
            "{command:?} failed ({}):\n{stdout}\n{stderr}",
            output.status
        );
    }
    Ok(stdout.into_owned())
}

pub(crate) fn last_lines(text: &str, count: usize) -> String {
    let mut lines: Vec<&str> = text.lines().rev().take(count).collect();
    lines.reverse();
    lines.join("\n")
}

fn variable(name: &str) -> Option<PathBuf> {
    let value = std::env::var_os(name).filter(|value| !value.is_empty());
    value.map(PathBuf::from)
}

#[cfg(test)]
mod tests {
    use std::sync::atomic::{AtomicUsize, Ordering};

    use super::*;

    #[test]
    fn racing_installers_fill_once() {
        let root = tempfile::tempdir().unwrap();
        let fills = AtomicUsize::new(0);
        std::thread::scope(|scope| {
            for _ in 0..4 {
                scope.spawn(|| {
                    let dir = install_in(root.path(), "tool", "a test tool", |staging| {
                        fills.fetch_add(1, Ordering::SeqCst);
                        Ok(fs::write(staging.join("program"), "x")?)
                    });
                    assert!(dir.unwrap().join("program").is_file());
                });
            }
        });
        assert_eq!(fills.into_inner(), 1);
    }

    #[test]
    fn a_failed_installation_leaves_nothing_for_the_next() {
        let root = tempfile::tempdir().unwrap();
        let failed = install_in(root.path(), "tool", "a test tool", |staging| {
            fs::write(staging.join("half"), "x")?;
            bail!("interrupted")
        });
        assert!(failed.is_err());
        let dir = install_in(root.path(), "tool", "a test tool", |_| Ok(())).unwrap();
        assert_eq!(fs::read_dir(dir).unwrap().count(), 0);
    }
}
