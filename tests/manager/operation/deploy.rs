//! `deploy/` holds what the binaries print. With `CAPSTAN_UPDATE=1` these tests rewrite it.

use std::path::Path;

use anyhow::{Result, ensure};
use capstan_testbed::plane::items;
use capstan_testbed::tools;
use capstan_testbed::upstream::Upstream;
use serde_json::Value;
use tokio::process::Command;

use crate::command::{finish, offline};

/// YAML parsers differ over words such as `on` and over folded lines, and this one decides.
async fn as_kubectl_reads(file: &Path) -> Result<Vec<Value>> {
    let mut kubectl = Command::new(tools::kubernetes("kubectl")?);
    kubectl.env("KUBECONFIG", "/nonexistent/kubeconfig");
    kubectl.args([
        "patch",
        "--local",
        "--type=merge",
        "--patch={}",
        "--output=json",
        "-f",
    ]);
    let read = finish(kubectl.arg(file)).await?;
    ensure!(read.code == 0, "{}", read.stderr);
    let objects = serde_json::Deserializer::from_str(&read.stdout).into_iter();
    Ok(objects.collect::<Result<_, _>>()?)
}

async fn is_current(folder: &str, binary: &str) -> Result<()> {
    for command in ["crds", "manifests"] {
        let printed = offline(binary, &[command]).await?;
        ensure!(printed.code == 0, "{}", printed.stderr);
        let file = format!("deploy/{folder}/{command}.yaml");
        let path = tools::checkout().join(&file);
        if std::env::var_os("CAPSTAN_UPDATE").is_some() {
            std::fs::write(&path, &printed.stdout)?;
        }
        ensure!(
            std::fs::read_to_string(&path).unwrap_or_default() == printed.stdout,
            "{file} is stale: run `{binary} {command} > {file}`"
        );
        let list = offline(binary, &[command, "-o", "json"]).await?.json()?;
        ensure!(
            as_kubectl_reads(&path).await? == items(&list, "/items"),
            "`{binary} {command}` says one thing in YAML and another in JSON"
        );
        can_be_patched_over_upstreams(folder, items(&list, "/items"))?;
    }
    Ok(())
}

/// An upgrade leaves the Go provider's cluster roles and bindings, and patches those of our names.
fn can_be_patched_over_upstreams(folder: &str, objects: &[Value]) -> Result<()> {
    let Some(upstream) = Upstream::find(folder) else {
        return Ok(());
    };
    for theirs in upstream.roles_and_bindings()? {
        let name = &theirs["metadata"]["name"];
        let ours = objects
            .iter()
            .find(|it| it["kind"] == theirs["kind"] && it["metadata"]["name"] == *name);
        for field in ["roleRef", "aggregationRule"] {
            ensure!(
                ours.is_none_or(|it| it[field] == theirs[field]),
                "{name} has another {field} upstream"
            );
        }
    }
    Ok(())
}

#[tokio::test]
async fn docker() -> Result<()> {
    is_current("docker", "capd-manager").await
}

#[tokio::test]
async fn vsphere() -> Result<()> {
    is_current("vsphere", "capv-manager").await
}

#[tokio::test]
async fn azure() -> Result<()> {
    is_current("azure", "capz-manager").await
}

#[tokio::test]
async fn aws() -> Result<()> {
    is_current("aws", "capa-manager").await
}
