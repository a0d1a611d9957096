//! Cleans up after this process however it ends. Destructors run neither on SIGKILL nor for
//! statics, so a shell outside it waits for a pipe to close.

use std::os::unix::process::CommandExt;
use std::path::PathBuf;
use std::process::{Child, Command, Stdio};
use std::sync::LazyLock;

use anyhow::{Result, anyhow};

const SCRIPT: &str = r#"read -r _; kill -s KILL -- "-$1"; sleep 1; [ "$3" ] || rm -rf -- "$2""#;

static REAPER: LazyLock<Result<Reaper>> = LazyLock::new(Reaper::start);

struct Reaper {
    /// Leads the process group that children join, and so keeps its id from being reused.
    anchor: Child,
    _shell: Child,
    scratch: PathBuf,
}

impl Reaper {
    fn start() -> Result<Self> {
        let mut scratch = tempfile::Builder::new();
        scratch.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o700));
        let scratch = scratch.prefix("capstan-").tempdir()?.keep();
        let keep = std::env::var_os("CAPSTAN_KEEP").unwrap_or_default();
        if !keep.is_empty() {
            crate::tools::say(&format!("Logs are kept in {}", scratch.display()));
        }
        let anchor = apart("sleep").arg("2147483647").spawn()?;
        let shell = apart("sh")
            .args(["-c", SCRIPT, "capstan-reaper", &anchor.id().to_string()])
            .args([scratch.as_os_str(), &keep])
            .stdin(Stdio::piped())
            .spawn()?;
        Ok(Self {
            anchor,
            _shell: shell,
            scratch,
        })
    }
}

/// A command in a process group of its own, out of reach of Ctrl-C.
fn apart(program: &str) -> Command {
    let mut command = Command::new(program);
    command.process_group(0).stdin(Stdio::null());
    command.stdout(Stdio::null()).stderr(Stdio::null());
    command
}

fn reaper() -> Result<&'static Reaper> {
    (REAPER.as_ref()).map_err(|error| anyhow!("starting the clean-up shell: {error:#}"))
}

pub(super) fn process_group() -> Result<i32> {
    Ok(reaper()?.anchor.id().try_into()?)
}

/// A new folder that is removed when this process ends, unless `$CAPSTAN_KEEP` is set.
pub fn scratch_dir(label: &str) -> Result<PathBuf> {
    let dir = tempfile::TempDir::with_prefix_in(format!("{label}-"), &reaper()?.scratch)?;
    Ok(dir.keep())
}
