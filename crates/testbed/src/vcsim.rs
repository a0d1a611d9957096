//! A simulated vCenter, from `hack/tools/vcsim`. Its VMs do not boot, but report addresses.
//!
//! It starts with datacenter `DC0`, compute cluster `DC0_C0` with hosts `DC0_C0_H0` and `DC0_C0_H1`,
//! datastore `LocalDS_0`, networks `VM Network` and `DC0_DVPG0`, and a template with a 10 GiB disk.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::process::{self, Process, Spec};
use crate::{tools, wait};

pub const USER: &str = "capstan@vsphere.local";
pub const PASSWORD: &str = "simulated";
pub const TEMPLATE: &str = "ubuntu";

const PID_FILE: &str = "vcsim.pid";

pub struct Vcsim {
    addresses: Addresses,
    http: reqwest::Client,
    process: Process,
}

#[derive(Deserialize)]
struct Addresses {
    server: String,
    control: String,
    sha1: String,
    sha256: String,
}

#[derive(Clone, Debug, Deserialize, PartialEq, Eq)]
#[serde(rename_all = "camelCase")]
pub struct Vm {
    pub id: String,
    pub name: String,
    pub folder: String,
    pub pool: String,
    pub host: String,
    pub uuid: String,
    pub instance_uuid: String,
    pub powered_on: bool,
    pub version: String,
    pub cpus: i32,
    pub memory_mib: i32,
    pub extra_config: BTreeMap<String, String>,
    pub disks: Vec<Disk>,
    pub nics: Vec<Nic>,
    /// Each a vGPU profile, or `vendor:device`.
    pub pci: Vec<String>,
}

#[derive(Clone, Debug, Deserialize, PartialEq, Eq)]
pub struct Disk {
    pub file: String,
    pub gib: i64,
    pub thin: bool,
}

#[derive(Clone, Debug, Deserialize, PartialEq, Eq)]
pub struct Nic {
    pub network: String,
    pub mac: String,
}

#[derive(Clone, Debug, Deserialize)]
pub struct Call {
    /// A SOAP method, or `VERB /path?query` with ids written as `{id}`.
    pub operation: String,
    pub change: bool,
    /// Kept for changes only.
    pub body: String,
    /// Milliseconds since the Unix epoch.
    pub time: u64,
    /// Whether an injected rule applied to it.
    pub affected: bool,
}

#[derive(Clone, Copy, Debug, Deserialize, PartialEq, Eq)]
pub struct Sessions {
    pub soap: usize,
    pub rest: usize,
}

/// What an injected rule does. Holds last until [`Vcsim::heal`].
#[derive(Clone, Copy, Debug, Serialize)]
#[serde(tag = "effect", content = "fault", rename_all = "camelCase")]
pub enum Effect {
    /// Answers with the vSphere fault of that name, or over REST with 403.
    Refuse(&'static str),
    /// Starts a task that fails with that fault.
    FailTask(&'static str),
    /// Starts a task that does its work only when released.
    HoldTask,
    /// Accepts a call that returns nothing, and does no work.
    Ignore,
    /// Answers 503.
    Unavailable,
    /// Does the work, then closes the connection.
    LoseReply,
    HoldReply,
    /// Neither does the work nor answers.
    Hang,
}

impl Vcsim {
    pub async fn start() -> Result<Self> {
        Self::launch(&process::scratch_dir("vcsim")?, false).await
    }

    /// Starts one that outlives this process, or adopts the one that runs from `dir`.
    pub async fn detached(dir: &Path) -> Result<Self> {
        Self::launch(dir, true).await
    }

    /// Its inventory lives in memory, and is lost when it stops.
    pub fn runs_detached(dir: &Path) -> bool {
        process::is_detached_running(&dir.join(PID_FILE))
    }

    /// Builds the simulator if the cache lacks it.
    pub fn program() -> Result<PathBuf> {
        tools::go_tool("vcsim", "vcsim", ".")
    }

    pub fn stop_detached(dir: &Path) -> Result<()> {
        process::stop_detached(&dir.join(PID_FILE))
    }

    async fn launch(dir: &Path, detached: bool) -> Result<Self> {
        let program = tokio::task::spawn_blocking(Self::program).await??;
        std::fs::create_dir_all(dir)?;
        let (announcement, pid_file) = (dir.join("vcsim.json"), dir.join(PID_FILE));
        if announcement.exists() && !process::is_detached_running(&pid_file) {
            std::fs::remove_file(&announcement)?;
        }
        let mut spec = Spec::new(program, dir.join("vcsim.log"))
            .arg("-announce")
            .arg(&announcement)
            .env("TMPDIR", dir);
        if detached {
            spec = spec.detached(pid_file);
        }
        let process = spec.spawn()?;
        let read = || serde_json::from_slice(&std::fs::read(&announcement).ok()?).ok();
        wait::until("vcsim", || read().is_some() || !process.is_running()).await?;
        process.ensure_running()?;
        Ok(Self {
            addresses: read().context("reading vcsim's addresses")?,
            http: reqwest::Client::builder()
                .no_proxy()
                .tls_certs_only([])
                .build()?,
            process,
        })
    }

    /// `host:port`.
    pub fn server(&self) -> &str {
        &self.addresses.server
    }

    /// The certificate's SHA-256 digest, in lower case without colons.
    pub fn thumbprint(&self) -> &str {
        &self.addresses.sha256
    }

    pub fn sha1_thumbprint(&self) -> &str {
        &self.addresses.sha1
    }

    /// The SHA-1 digest as vCenter shows it, which is the form that the Go provider needs.
    pub fn shown_thumbprint(&self) -> String {
        let digits = self.addresses.sha1.to_uppercase();
        let pairs: Vec<_> = (digits.as_bytes().chunks(2).map(String::from_utf8_lossy)).collect();
        pairs.join(":")
    }

    pub fn process(&self) -> &Process {
        &self.process
    }

    /// Runs one of the commands in `hack/tools/vcsim/control.go`.
    pub async fn ask<T: DeserializeOwned>(&self, command: &str, arguments: Value) -> Result<T> {
        let url = format!("{}/{command}", self.addresses.control);
        let request = self.http.post(url).json(&arguments).timeout(wait::PATIENCE);
        let reply = request
            .send()
            .await
            .with_context(|| self.process.log_tail(30))?;
        let (status, body) = (reply.status(), reply.text().await?);
        ensure!(status.is_success(), "vcsim {command}: {body}");
        serde_json::from_str(&body).with_context(|| format!("vcsim {command} answered {body}"))
    }

    /// As [`Self::ask`], ignoring the answer.
    pub async fn run(&self, command: &str, arguments: Value) -> Result<()> {
        self.ask::<Value>(command, arguments).await.map(drop)
    }

    /// Every VM but the templates, by name.
    pub async fn vms(&self) -> Result<Vec<Vm>> {
        self.ask("vms", json!({})).await
    }

    pub async fn vm(&self, name: &str) -> Result<Vm> {
        let mut named = self.vms().await?;
        named.retain(|vm| vm.name == name);
        ensure!(named.len() <= 1, "{} VMs are named {name}", named.len());
        named
            .pop()
            .with_context(|| format!("no VM is named {name}"))
    }

    pub async fn sessions(&self) -> Result<Sessions> {
        self.ask("sessions", json!({})).await
    }

    /// Every call so far. Fails if any request broke the API's schema.
    pub async fn calls(&self) -> Result<Vec<Call>> {
        let violations: Vec<String> = self.ask("violations", json!({})).await?;
        ensure!(violations.is_empty(), "invalid requests: {violations:#?}");
        self.ask("calls", json!({})).await
    }

    /// How many calls there have been. Unlike [`Self::calls`] it stays cheap in a long run.
    pub async fn call_count(&self) -> Result<usize> {
        self.ask("call-count", json!({})).await
    }

    /// The operations of the calls that change something, in order.
    pub async fn changes(&self) -> Result<Vec<String>> {
        let changes = self.calls().await?.into_iter().filter(|call| call.change);
        Ok(changes.map(|call| call.operation).collect())
    }

    pub async fn count(&self, operation: &str) -> Result<usize> {
        let calls = self.calls().await?;
        Ok(calls
            .iter()
            .filter(|call| call.operation == operation)
            .count())
    }

    /// Waits until `operation` has been called at least `times` times.
    pub async fn wait_calls(&self, operation: &str, times: usize) -> Result<()> {
        wait::eventually(operation, || async {
            let count = self.count(operation).await?;
            ensure!(count >= times, "it was called {count} times, not {times}");
            Ok(())
        })
        .await
    }

    /// `operation` may also be `changes` or `*`.
    pub async fn inject(&self, operation: &str, effect: Effect) -> Result<()> {
        self.inject_some(operation, effect, 0, 0).await
    }

    /// Lets `skip` calls through, then affects `times` of them, or all if that is 0.
    pub async fn inject_some(
        &self,
        operation: &str,
        effect: Effect,
        skip: usize,
        times: usize,
    ) -> Result<()> {
        let mut rule = serde_json::to_value(effect)?;
        rule["operation"] = operation.into();
        (rule["skip"], rule["times"]) = (skip.into(), times.into());
        self.run("inject", rule).await
    }

    /// Drops every rule, and releases what they hold.
    pub async fn heal(&self) -> Result<()> {
        self.run("heal", json!({})).await
    }
}
