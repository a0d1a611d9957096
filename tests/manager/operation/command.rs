//! Runs a manager's binary to its end.

use std::process::Stdio;

use anyhow::{Context, Result};
use capstan_testbed::tools;
use capstan_testbed::wait::PATIENCE;
use serde_json::Value;
use tokio::process::Command;

#[derive(Debug)]
pub struct Ended {
    pub code: i32,
    pub stdout: String,
    pub stderr: String,
}

impl Ended {
    pub fn json(&self) -> Result<Value> {
        serde_json::from_str(&self.stdout).with_context(|| format!("{self:?}"))
    }
}

pub async fn finish(command: &mut Command) -> Result<Ended> {
    let output = command.stdin(Stdio::null()).kill_on_drop(true).output();
    let output = tokio::time::timeout(PATIENCE, output).await??;
    Ok(Ended {
        code: output.status.code().context("a signal ended it")?,
        stdout: String::from_utf8(output.stdout)?,
        stderr: String::from_utf8(output.stderr)?,
    })
}

/// With no cluster, engine or credentials at hand.
pub async fn offline(binary: &str, args: &[&str]) -> Result<Ended> {
    let mut command = Command::new(tools::manager(binary)?);
    command
        .env_clear()
        .env("KUBECONFIG", "/nonexistent/kubeconfig")
        .env("DOCKER_HOST", "unix:///nonexistent/docker.sock")
        .env("AWS_EC2_METADATA_DISABLED", "true");
    finish(command.args(args)).await
}
