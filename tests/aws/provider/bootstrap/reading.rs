//! Reads bootstrap data as a node would.

use std::fs;
use std::path::PathBuf;
use std::process::Command;

use anyhow::{Context, Result, ensure};
use base64::prelude::{BASE64_STANDARD, Engine};
use capstan_testbed::plane::{items, text};
use capstan_testbed::process::scratch_dir;
use capstan_testbed::yaml;
use serde_json::Value;

const LOG: &str = "calls";

pub fn one_document(text: &str) -> Result<Value> {
    let mut documents = yaml::documents(text)?;
    ensure!(
        documents.len() == 1,
        "{} documents in {text}",
        documents.len()
    );
    Ok(documents.remove(0))
}

/// The decoded body of the one part that has this content type.
pub fn part(mime: &str, content_type: &str) -> Result<String> {
    let boundary = mime.split('"').nth(1).context("no boundary")?;
    let parts = mime
        .strip_suffix(&format!("\n--{boundary}--"))
        .context("no end")?;
    let (delimiter, header) = (
        format!("\n--{boundary}\n"),
        format!("Content-Type: {content_type}"),
    );
    let found: Vec<_> = parts
        .split(&delimiter)
        .filter(|it| it.starts_with(&header))
        .collect();
    ensure!(
        found.len() == 1,
        "{} parts are {content_type} in {mime}",
        found.len()
    );
    let (headers, body) = found[0].split_once("\n\n").context("no body")?;
    match headers.contains("Content-Transfer-Encoding: base64") {
        true => Ok(String::from_utf8(
            BASE64_STANDARD.decode(body.replace('\n', ""))?,
        )?),
        false => Ok(body.into()),
    }
}

/// A folder with the stub programs `bootstrap.sh` and `note`, which write down their arguments.
pub struct Node(PathBuf);

impl Node {
    pub fn new() -> Result<Self> {
        let folder = scratch_dir("node")?;
        let stub = format!(
            "#!/bin/sh\nprintf '%s\\0' \"${{0##*/}}\" \"$@\" >> {LOG}\nprintf '\\1' >> {LOG}\n"
        );
        for program in ["bootstrap.sh", "note"] {
            fs::write(folder.join(program), &stub)?;
        }
        Ok(Self(folder))
    }

    /// As cloud-init does: each command becomes a line of one script.
    pub fn run_commands(&self, cloud_config: &Value) -> Result<Vec<Vec<String>>> {
        let lines: Vec<_> = items(cloud_config, "/runcmd")
            .iter()
            .map(|it| text(it, ""))
            .collect();
        self.run("/bin/sh", &lines.join("\n").replace("/etc/eks/", "./"))
    }

    /// Returns each call of a stub. No other program is on the path, and no file may appear.
    pub fn run(&self, shell: &str, script: &str) -> Result<Vec<Vec<String>>> {
        // By `sh`, since a file that a parallel test's child still has open cannot be executed.
        let script = format!("note() {{ /bin/sh ./note \"$@\"; }}\n{script}");
        let script = script.replace("./bootstrap.sh", "/bin/sh ./bootstrap.sh");
        let mut command = Command::new(shell);
        command
            .args(["-c", &script])
            .current_dir(&self.0)
            .env_clear()
            .env("PATH", &self.0);
        let output = command.output()?;
        let complaints = String::from_utf8_lossy(&output.stderr);
        ensure!(
            output.status.success() && complaints.is_empty(),
            "{script}\n{complaints}"
        );
        ensure!(
            fs::read_dir(&self.0)?.count() == 3,
            "a file was made by {script}"
        );
        let calls = fs::read_to_string(self.0.join(LOG))?;
        fs::remove_file(self.0.join(LOG))?;
        let words = |call: &str| call.split_terminator('\0').map(Into::into).collect();
        Ok(calls.split_terminator('\u{1}').map(words).collect())
    }
}
