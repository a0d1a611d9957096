//! The Go providers' published manifests, which are optional reference data beside the checkout.

mod compare;
mod template;

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use serde_json::Value;

pub use compare::{crd_differences, same_lines};
pub use template::render;

use crate::{tools, yaml};

/// One provider's folder of reference data.
pub struct Upstream(PathBuf);

impl Upstream {
    /// Says that the comparison is skipped if the data is not there.
    pub fn find(provider: &str) -> Option<Self> {
        let relative = Path::new("../shared/upstream").join(provider);
        let folder = tools::checkout().join(&relative);
        if !folder.is_dir() {
            let missing = relative.display();
            tools::say(&format!(
                "SKIPPED: a comparison with {missing}, which is not there"
            ));
            return None;
        }
        Some(Self(folder))
    }

    pub fn crds(&self) -> Result<Vec<Value>> {
        let files = self.files("crds")?;
        let crds = files.iter().map(|(_, text)| yaml::documents(text));
        Ok(crds.collect::<Result<Vec<_>>>()?.concat())
    }

    pub fn roles_and_bindings(&self) -> Result<Vec<Value>> {
        yaml::documents(&read(&self.0.join("rbac.yaml"))?)
    }

    /// Every webhook, as `TYPE NAME PATH GROUP/VERSION/RESOURCE OPERATIONS`, sorted.
    pub fn webhooks(&self) -> Result<Vec<String>> {
        let mut lines = Vec::new();
        for configuration in yaml::documents(&read(&self.0.join("webhooks.yaml"))?)? {
            let mutating = configuration["kind"] == "MutatingWebhookConfiguration";
            for hook in configuration["webhooks"].as_array().into_iter().flatten() {
                let rule = |field: &str| words(&hook["rules"][0][field]);
                lines.push(format!(
                    "{} {} {} {}/{}/{} {}",
                    if mutating { "mutating" } else { "validating" },
                    words(&hook["name"]),
                    words(&hook["clientConfig"]["service"]["path"]),
                    rule("apiGroups"),
                    rule("apiVersions"),
                    rule("resources"),
                    rule("operations"),
                ));
            }
        }
        lines.sort();
        Ok(lines)
    }

    /// The name and text of each YAML file directly in `folder`, sorted by name.
    pub fn files(&self, folder: &str) -> Result<Vec<(String, String)>> {
        let mut files = Vec::new();
        for entry in fs::read_dir(self.0.join(folder)).context(folder.to_owned())? {
            let entry = entry?;
            let name = entry.file_name().to_string_lossy().into_owned();
            if name.ends_with(".yaml") {
                files.push((name, read(&entry.path())?));
            }
        }
        files.sort();
        Ok(files)
    }
}

fn read(path: &Path) -> Result<String> {
    fs::read_to_string(path).with_context(|| format!("reading {}", path.display()))
}

fn words(value: &Value) -> String {
    match value {
        Value::String(text) => text.clone(),
        Value::Array(items) => items.iter().map(words).collect::<Vec<_>>().join(","),
        other => other.to_string(),
    }
}
