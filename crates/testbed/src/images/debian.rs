//! Debian packages, unpacked without root and without running their scripts.
//!
//! apt works on a state of its own in the cache, so the machine's packages are left alone.

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use anyhow::{Context, Result, ensure};

use crate::tools::{cache_dir, on_path, run};

const KEYRING: &str = "/usr/share/keyrings/debian-archive-keyring.gpg";

/// One Debian release, with fresh package lists.
pub(crate) struct Debian {
    state: PathBuf,
    _lock: File,
}

impl Debian {
    /// Debian 12. Its systemd still boots on cgroup v1.
    pub fn bookworm() -> Result<Self> {
        Self::open("bookworm")
    }

    /// Debian 13, for Go programs that are too old in Debian 12 but run on its glibc.
    pub fn trixie() -> Result<Self> {
        Self::open("trixie")
    }

    /// Whether this machine can fetch Debian packages; if not, the error says what it lacks.
    pub fn check() -> Result<()> {
        mirror().map(drop)
    }

    /// Unpacks exactly these packages.
    pub fn unpack(&self, packages: &[&str], root: &Path) -> Result<()> {
        let folder = tempfile::tempdir_in(&self.state)?;
        run(self
            .apt()
            .arg("download")
            .args(packages)
            .current_dir(&folder))?;
        unpack_folder(folder.path(), root)
    }

    /// Unpacks these packages and all that they depend on.
    pub fn unpack_with_dependencies(&self, packages: &[&str], root: &Path) -> Result<()> {
        let folder = tempfile::tempdir_in(&self.state)?;
        let archives = format!("Dir::Cache::archives={}", folder.path().display());
        run(self
            .apt()
            .args(["-o", &archives, "install", "--yes", "--download-only"])
            .arg("--no-install-recommends")
            .args(packages))?;
        unpack_folder(folder.path(), root)
    }

    fn open(release: &str) -> Result<Self> {
        let mirror = mirror()?;
        let state = cache_dir()?.join("apt").join(release);
        fs::create_dir_all(state.join("lists/partial"))?;
        let lock = File::create(state.join("lock"))?;
        lock.lock()?;
        let source = format!("deb [signed-by={KEYRING} target=Packages] {mirror} {release} main\n");
        fs::write(state.join("sources.list"), source)?;
        File::options()
            .create(true)
            .append(true)
            .open(state.join("status"))?;
        fs::write(state.join("apt.conf"), configuration(&state))?;
        let debian = Self { state, _lock: lock };
        run(debian.apt().args(["update", "--error-on=any"]))?;
        Ok(debian)
    }

    fn apt(&self) -> Command {
        let mut command = Command::new("apt-get");
        command.arg("-c").arg(self.state.join("apt.conf"));
        command
    }
}

/// Read after the machine's own settings, so that its proxy applies but its hooks do not.
fn configuration(state: &Path) -> String {
    let state = state.display();
    format!(
        r#"#clear APT::Update;
#clear APT::Default-Release;
Dir::Cache "{state}";
Dir::Cache::pkgcache "pkgcache.bin";
Dir::Etc::preferences "/dev/null";
Dir::Etc::preferencesparts "/dev/null";
Dir::Etc::sourcelist "{state}/sources.list";
Dir::Etc::sourceparts "/dev/null";
Dir::State "{state}";
Dir::State::lists "{state}/lists";
Dir::State::status "{state}/status";
Acquire::Retries "3";
Debug::NoLocking "true";
"#
    )
}

fn mirror() -> Result<String> {
    ensure!(
        on_path("apt-get").is_some() && Path::new(KEYRING).exists(),
        "Debian packages are needed: that takes apt-get and the package debian-archive-keyring"
    );
    let chosen = std::env::var("CAPSTAN_DEBIAN_MIRROR").unwrap_or_default();
    if !chosen.trim().is_empty() {
        return Ok(chosen.trim().to_owned());
    }
    let format = "$(REPO_URI) $(RELEASE)";
    let sources = run(Command::new("apt-get").args([
        "indextargets",
        "--no-release-info",
        "--format",
        format,
    ]))?;
    debian_source(&sources)
        .map(str::to_owned)
        .context("apt has no Debian source: set CAPSTAN_DEBIAN_MIRROR to a Debian mirror's address")
}

/// Picks Debian's own archive from lines of address and suite. Other vendors publish suites
/// named after Debian's releases, but only Debian has `-updates` beside them.
fn debian_source(sources: &str) -> Option<&str> {
    const RELEASES: [&str; 5] = ["bookworm", "trixie", "forky", "stable", "testing"];
    let sources = || sources.lines().filter_map(|line| line.split_once(' '));
    let updates = sources().find(|(_, suite)| {
        let release = suite.strip_suffix("-updates");
        release.is_some_and(|release| RELEASES.contains(&release))
    });
    let plain = || sources().find(|(_, suite)| RELEASES.contains(suite));
    updates.or_else(plain).map(|(address, _)| address)
}

fn unpack_folder(folder: &Path, root: &Path) -> Result<()> {
    for entry in fs::read_dir(folder)? {
        let package = entry?.path();
        if package
            .extension()
            .is_none_or(|extension| extension != "deb")
        {
            continue;
        }
        let mut contents = Command::new("dpkg-deb")
            .arg("--fsys-tarfile")
            .arg(&package)
            .stdout(Stdio::piped())
            .spawn()
            .context("starting dpkg-deb")?;
        let extracted = Command::new("tar")
            .args(["--extract", "--keep-directory-symlink", "--no-same-owner"])
            .args(
                ["doc", "info", "locale", "man"]
                    .map(|name| format!("--exclude=./usr/share/{name}")),
            )
            .args(["--exclude=gconv", "--directory"])
            .arg(root)
            .stdin(contents.stdout.take().context("dpkg-deb has no output")?)
            .status();
        let read = contents.wait()?;
        ensure!(
            extracted?.success() && read.success(),
            "{} could not be unpacked",
            package.display()
        );
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn debians_archive_is_told_from_other_sources() {
        let mixed = "http://vendor.invalid/ bookworm\n\
                     http://security.invalid/ bookworm-security\n\
                     http://mirror.invalid/ bookworm\n\
                     http://mirror.invalid/ bookworm-updates\n";
        assert_eq!(debian_source(mixed), Some("http://mirror.invalid/"));
        let alone = "http://mirror.invalid/ trixie\n";
        assert_eq!(debian_source(alone), Some("http://mirror.invalid/"));
        assert_eq!(debian_source("http://other.invalid/ noble-updates\n"), None);
    }
}
