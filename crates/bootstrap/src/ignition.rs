//! Files, directories, links and systemd units of Ignition's 2.x and 3.x formats.

use std::collections::BTreeMap;

use percent_encoding::percent_decode_str;
use serde::Deserialize;
use serde_json::Value;

use crate::content::{self, Allowance, DEFAULT_MODE};
use crate::{Error, File, Plan, Step};

const UNIT_DIRECTORY: &str = "/etc/systemd/system";

type Others = BTreeMap<String, Value>;

#[derive(Deserialize)]
struct Config {
    ignition: Header,
    #[serde(default)]
    storage: Storage,
    #[serde(default)]
    systemd: Systemd,
    #[serde(flatten)]
    others: Others,
}

#[derive(Deserialize)]
struct Header {
    /// Other configurations to merge in.
    #[serde(default)]
    config: Value,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Storage {
    directories: Vec<Node>,
    files: Vec<Node>,
    links: Vec<Node>,
    #[serde(flatten)]
    others: Others,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Node {
    path: String,
    mode: Option<u32>,
    user: Account,
    group: Account,
    contents: Resource,
    append: Option<Append>,
    target: String,
    hard: Option<bool>,
}

#[derive(Deserialize)]
#[serde(untagged)]
enum Append {
    /// 2.x: the contents go at the end of the file.
    Flag(bool),
    /// 3.x: these follow the contents.
    Fragments(Vec<Resource>),
}

#[derive(Default, Deserialize)]
struct Account {
    id: Option<u32>,
    name: Option<String>,
}

#[derive(Default, Deserialize)]
struct Resource {
    source: Option<String>,
    compression: Option<String>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Systemd {
    units: Vec<Unit>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Unit {
    name: String,
    contents: Option<String>,
    enable: Option<bool>,
    enabled: Option<bool>,
    mask: Option<bool>,
    dropins: Vec<Unit>,
}

pub fn parse(text: &str, allowance: &mut Allowance) -> Result<Plan, Error> {
    let config: Config = serde_json::from_str(text).map_err(|error| {
        let problem = if error.is_data() {
            "not an Ignition configuration"
        } else {
            "not valid JSON"
        };
        Error::at(
            &format!("line {}, column {}", error.line(), error.column()),
            problem,
        )
    })?;
    let mut steps = Vec::new();
    let storage = &config.storage;
    type Steps = fn(&Node, &str, &Allowance) -> Result<Vec<Step>, Error>;
    let sections: [(&str, &[Node], Steps); 3] = [
        ("directories", &storage.directories, Node::directory),
        ("files", &storage.files, Node::file),
        ("links", &storage.links, Node::link),
    ];
    for (section, nodes, steps_of) in sections {
        for (index, node) in nodes.iter().enumerate() {
            let field = format!("storage.{section}[{index}]");
            for step in steps_of(node, &field, allowance)? {
                steps.push(allowance.admit(&field, step)?);
            }
        }
    }
    for step in units(&config.systemd.units)? {
        steps.push(allowance.admit("systemd.units", step)?);
    }

    let mut skipped: Vec<String> = in_use("", &config.others)
        .chain(in_use("storage.", &storage.others))
        .collect();
    if !is_blank(&config.ignition.config) {
        skipped.push("ignition.config".to_owned());
    }
    Ok(Plan { steps, skipped })
}

impl Node {
    fn directory(&self, field: &str, _: &Allowance) -> Result<Vec<Step>, Error> {
        let path = content::path(&format!("{field}.path"), self.path.trim_end_matches('/'))?;
        let mode = format!("{:o}", self.mode(field, 0o755)?);
        let mut steps = vec![
            exec(&["mkdir", "-p", &path]),
            exec(&["chmod", &mode, &path]),
        ];
        steps.extend(
            self.owner(field)?
                .map(|owner| exec(&["chown", "--", &owner, &path])),
        );
        Ok(steps)
    }

    fn file(&self, field: &str, allowance: &Allowance) -> Result<Vec<Step>, Error> {
        let mut content = self
            .contents
            .decode(&format!("{field}.contents"), allowance)?;
        let append = match &self.append {
            None => false,
            Some(Append::Flag(append)) => *append,
            Some(Append::Fragments(fragments)) => {
                for fragment in fragments {
                    content.extend(fragment.decode(&format!("{field}.append"), allowance)?);
                    if content.len() > crate::MAX_BYTES {
                        return Err(content::too_large(field));
                    }
                }
                self.contents.source.is_none()
            }
        };
        let path = content::path(&format!("{field}.path"), &self.path)?;
        Ok(vec![Step::Write(File {
            path,
            content,
            mode: self.mode(field, DEFAULT_MODE)?,
            owner: self.owner(field)?,
            append,
        })])
    }

    fn link(&self, field: &str, _: &Allowance) -> Result<Vec<Step>, Error> {
        let path = content::path(&format!("{field}.path"), &self.path)?;
        let parent = path.rsplit_once('/').map_or("", |(parent, _)| parent);
        let flags = if self.hard == Some(true) {
            "-fn"
        } else {
            "-sfn"
        };
        Ok(vec![
            exec(&["mkdir", "-p", &format!("{parent}/")]),
            exec(&["ln", flags, "--", &self.target, &path]),
        ])
    }

    fn mode(&self, field: &str, default: u32) -> Result<u32, Error> {
        Some(self.mode.unwrap_or(default))
            .filter(|mode| *mode <= 0o7777)
            .ok_or_else(|| {
                Error::at(
                    &format!("{field}.mode"),
                    "must be at most 4095 (octal 7777)",
                )
            })
    }

    fn owner(&self, field: &str) -> Result<Option<String>, Error> {
        let name = |account: &Account| {
            account
                .id
                .map(|id| id.to_string())
                .or_else(|| account.name.clone())
                .unwrap_or_default()
        };
        content::owner(field, &name(&self.user), &name(&self.group))
    }
}

impl Resource {
    fn decode(&self, field: &str, allowance: &Allowance) -> Result<Vec<u8>, Error> {
        let source = self.source.as_deref().unwrap_or_default().trim();
        if source.is_empty() {
            return Ok(Vec::new());
        }
        let (media_type, payload) = source
            .strip_prefix("data:")
            .and_then(|url| url.split_once(','))
            .ok_or_else(|| {
                Error::at(
                    field,
                    "the source must be a data: URL; files are not downloaded",
                )
            })?;
        let mut bytes: Vec<u8> = percent_decode_str(payload).collect();
        if media_type.ends_with(";base64") {
            bytes = content::base64(field, &bytes)?;
        }
        match self.compression.as_deref().unwrap_or_default() {
            "" => Ok(bytes),
            "gzip" => allowance.gunzip(field, &bytes),
            _ => Err(Error::at(field, "the only compression is gzip")),
        }
    }
}

/// Every unit is in place before any starts, as at a real boot.
fn units(units: &[Unit]) -> Result<Vec<Step>, Error> {
    let mut files = Vec::new();
    let mut switches = Vec::new();
    let mut starts = Vec::new();
    for (index, unit) in units.iter().enumerate() {
        let field = format!("systemd.units[{index}]");
        let name = unit.checked_name(&field)?;
        files.extend(unit.file(format!("{UNIT_DIRECTORY}/{name}")));
        for dropin in &unit.dropins {
            files.extend(dropin.file(format!(
                "{UNIT_DIRECTORY}/{name}.d/{}",
                dropin.checked_name(&field)?
            )));
        }
        match (
            unit.mask,
            unit.enabled.or(unit.enable.filter(|enable| *enable)),
        ) {
            (Some(true), _) => switches.push(exec(&["systemctl", "mask", "--now", "--", name])),
            (_, Some(false)) => switches.push(exec(&["systemctl", "disable", "--now", "--", name])),
            (_, Some(true)) => starts.push(exec(&["systemctl", "enable", "--now", "--", name])),
            (_, None) => {}
        }
    }
    if !files.is_empty() {
        files.push(exec(&["systemctl", "daemon-reload"]));
    }
    Ok([files, switches, starts].concat())
}

impl Unit {
    fn checked_name(&self, field: &str) -> Result<&str, Error> {
        let name = content::single_line(field, &self.name)?;
        if name.is_empty() || name.contains('/') {
            return Err(Error::at(
                field,
                "a unit or drop-in needs a name without a slash",
            ));
        }
        Ok(name)
    }

    fn file(&self, path: String) -> Option<Step> {
        let content = self
            .contents
            .clone()
            .filter(|text| !text.is_empty())?
            .into_bytes();
        Some(Step::Write(File {
            path,
            content,
            mode: DEFAULT_MODE,
            owner: None,
            append: false,
        }))
    }
}

fn exec(words: &[&str]) -> Step {
    Step::Exec(words.iter().map(ToString::to_string).collect())
}

fn in_use<'a>(prefix: &'a str, sections: &'a Others) -> impl Iterator<Item = String> + 'a {
    sections
        .iter()
        .filter(|(_, value)| !is_blank(value))
        .map(move |(key, _)| format!("{prefix}{}", content::key_name(key)))
}

/// Ignition's own tools write out every section, used or not.
fn is_blank(value: &Value) -> bool {
    match value {
        Value::Null => true,
        Value::Array(items) => items.is_empty(),
        Value::Object(members) => members.values().all(is_blank),
        _ => false,
    }
}
