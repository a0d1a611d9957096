//! Go programs, pinned by the modules in `hack/tools`.

use std::collections::BTreeSet;
use std::fs;
use std::path::PathBuf;
use std::process::Command;

use anyhow::{Context, Result};

use super::{checkout, conda_program, fingerprint, install_once, on_path, ready_made, run};

/// The `go` command, set to build static programs. Go is installed if the user has none.
pub fn go() -> Result<Command> {
    let program = match on_path("go") {
        Some(path) => path,
        None => conda_program("go", &["go-nocgo=1.26"])
            .context("Go is not on PATH: install Go 1.26 or later")?,
    };
    let mut command = Command::new(program);
    command.env("CGO_ENABLED", "0").env("GOWORK", "off");
    Ok(command)
}

/// Builds `package`, as pinned by `hack/tools/<module>`, into a program called `name`.
///
/// `$CAPSTAN_TOOLS/<module>/<name>` is used instead if it exists.
pub fn go_tool(module: &str, name: &str, package: &str) -> Result<PathBuf> {
    // Without inlining the build is much shorter.
    build(module, name, package, "-gcflags=all=-l -dwarf=false")
}

/// As [`go_tool`], with the compiler's own settings, for a program that is measured.
pub(super) fn optimised_tool(module: &str, name: &str, package: &str) -> Result<PathBuf> {
    build(module, name, package, "-gcflags=")
}

fn build(module: &str, name: &str, package: &str, flags: &str) -> Result<PathBuf> {
    if let Some(path) = ready_made(&format!("{module}/{name}")) {
        return Ok(path);
    }
    let key = format!("{module}-{name}-{}", pins(module)?);
    let what = format!("{name} (built from hack/tools/{module}; this can take minutes)");
    let dir = install_once(&key, &what, |staging| {
        run(go_in(module)?
            .args(["build", "-trimpath", flags])
            .args(["-ldflags=-s -w", "-o"])
            .arg(staging.join(name))
            .arg(package))
        .with_context(|| {
            format!("to use a ready-made one, put it at $CAPSTAN_TOOLS/{module}/{name}")
        })
        .map(drop)
    })?;
    Ok(dir.join(name))
}

/// Downloads a dependency of `hack/tools/<module>`, and returns the folder of its source.
pub(super) fn source(module: &str, dependency: &str) -> Result<PathBuf> {
    let reply = run(go_in(module)?.args(["mod", "download", "-json", dependency]))?;
    let reply: serde_json::Value = serde_json::from_str(&reply)?;
    let dir = reply["Dir"].as_str().context("go named no folder")?;
    Ok(dir.into())
}

/// The version at which `hack/tools/<module>` pins a dependency.
pub(super) fn version(module: &str, dependency: &str) -> Result<String> {
    let listed = run(go_in(module)?.args(["list", "-m", "-f", "{{.Version}}", dependency]))?;
    Ok(listed.trim().into())
}

/// Changes whenever a version pinned by the module does, or a source file of its own.
pub(super) fn pins(module: &str) -> Result<String> {
    let folder = folder(module);
    let mut content = fs::read(folder.join("go.mod"))
        .with_context(|| format!("reading the go.mod in {}", folder.display()))?;
    let entries = fs::read_dir(&folder)?.map(|entry| Ok(entry?.path()));
    for path in entries.collect::<Result<BTreeSet<PathBuf>>>()? {
        if path.extension().is_some_and(|extension| extension == "go") {
            content.extend(fs::read(path)?);
        }
    }
    Ok(fingerprint(content))
}

fn go_in(module: &str) -> Result<Command> {
    let mut command = go()?;
    command.current_dir(folder(module));
    Ok(command)
}

fn folder(module: &str) -> PathBuf {
    checkout().join("hack/tools").join(module)
}
