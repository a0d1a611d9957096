//! cloud-init's `bootcmd`, `write_files` and `runcmd` modules.

use std::collections::BTreeSet;
use std::fmt;

use serde::Deserialize;
use serde::de::{self, Deserializer, IgnoredAny, MapAccess, SeqAccess, Visitor};
use serde_saphyr::Tagged;

use crate::content::{self, Allowance, DEFAULT_MODE};
use crate::{Error, File, Plan, Step, yaml};

const SHAPE: &str = "cloud-config: a mapping in which write_files lists files, and runcmd and bootcmd list strings or lists of strings";

pub fn parse(text: &str, allowance: &mut Allowance) -> Result<Plan, Error> {
    if text.starts_with("#!")
        || text.starts_with("Content-Type:")
        || text.starts_with("MIME-Version:")
    {
        return Err(Error::at(
            "value",
            "scripts and MIME archives are not supported; use cloud-config",
        ));
    }
    let only_comments = text
        .lines()
        .map(str::trim)
        .all(|line| line.is_empty() || line.starts_with('#'));
    let config: Config = if only_comments {
        Config::default()
    } else {
        yaml::read(text, SHAPE)?
    };

    // cloud-init's order, wherever the sections stand in the text.
    let mut steps = commands("bootcmd", config.bootcmd, allowance)?;
    let mut deferred = Vec::new();
    for (index, entry) in config.write_files.into_iter().enumerate() {
        let field = format!("write_files[{index}]");
        let list = if entry.defer == Some(true) {
            &mut deferred
        } else {
            &mut steps
        };
        let file = entry.decode(&field, allowance)?;
        list.push(allowance.admit(&field, Step::Write(file))?);
    }
    steps.append(&mut deferred);
    steps.append(&mut commands("runcmd", config.runcmd, allowance)?);
    Ok(Plan {
        steps,
        skipped: config.other.into_iter().collect(),
    })
}

fn commands(
    module: &str,
    entries: Vec<Command>,
    allowance: &mut Allowance,
) -> Result<Vec<Step>, Error> {
    let mut steps = Vec::new();
    for (index, entry) in entries.into_iter().enumerate() {
        let field = format!("{module}[{index}]");
        let step = match entry {
            Command::Nothing => continue,
            Command::Text(line) => Step::Shell(line),
            Command::Words(words) if !words.is_empty() => Step::Exec(words),
            Command::Mapping => {
                return Err(Error::at(
                    &field,
                    "reads as a mapping; put a command that holds \": \" in quotes",
                ));
            }
            Command::Words(_) => {
                return Err(Error::at(&field, "must be a string or a list of strings"));
            }
        };
        steps.push(allowance.admit(&field, step)?);
    }
    Ok(steps)
}

#[derive(Default)]
struct Config {
    bootcmd: Vec<Command>,
    write_files: Vec<FileEntry>,
    runcmd: Vec<Command>,
    other: BTreeSet<String>,
}

impl<'de> Deserialize<'de> for Config {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_map(Self::default())
    }
}

impl<'de> Visitor<'de> for Config {
    type Value = Self;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a mapping")
    }

    fn visit_map<A: MapAccess<'de>>(mut self, mut map: A) -> Result<Self, A::Error> {
        while let Some(key) = map.next_key::<String>()? {
            match key.as_str() {
                "bootcmd" => self.bootcmd.extend(
                    map.next_value::<Option<Vec<Command>>>()?
                        .unwrap_or_default(),
                ),
                "runcmd" => self.runcmd.extend(
                    map.next_value::<Option<Vec<Command>>>()?
                        .unwrap_or_default(),
                ),
                "write_files" => self.write_files.extend(
                    map.next_value::<Option<Vec<FileEntry>>>()?
                        .unwrap_or_default(),
                ),
                other => {
                    if map.next_value::<Option<IgnoredAny>>()?.is_some() {
                        self.other.insert(content::key_name(other).to_owned());
                    }
                }
            }
        }
        Ok(self)
    }
}

#[derive(Deserialize)]
struct FileEntry {
    path: Option<String>,
    content: Option<Tagged<String>>,
    encoding: Option<String>,
    /// Read as text, so that `0644`, `'0644'` and `644` all mean the same.
    permissions: Option<String>,
    owner: Option<String>,
    append: Option<bool>,
    defer: Option<bool>,
    source: Option<IgnoredAny>,
}

impl FileEntry {
    fn decode(self, entry: &str, allowance: &Allowance) -> Result<File, Error> {
        let field = |name: &str| format!("{entry}.{name}");
        if self.source.is_some() {
            return Err(Error::at(
                &field("source"),
                "files are not downloaded; give the content, or fetch it in runcmd",
            ));
        }
        let at = field("content");
        let raw = match self.content {
            None => Vec::new(),
            Some(Tagged(text, Some(tag))) if tag.ends_with("binary") => {
                content::base64(&at, text.as_bytes())?
            }
            Some(Tagged(text, _)) => text.into_bytes(),
        };
        let content = match self
            .encoding
            .unwrap_or_default()
            .trim()
            .to_ascii_lowercase()
            .as_str()
        {
            "" | "text/plain" => raw,
            "b64" | "base64" => content::base64(&at, &raw)?,
            "gz" | "gzip" => allowance.gunzip(&at, &raw)?,
            "gz+b64" | "gz+base64" | "gzip+b64" | "gzip+base64" => {
                allowance.gunzip(&at, &content::base64(&at, &raw)?)?
            }
            _ => {
                return Err(Error::at(
                    &field("encoding"),
                    "must be base64, gzip, gzip+base64 or text/plain",
                ));
            }
        };
        let owner = self.owner.unwrap_or_default();
        let (user, group) = owner.split_once(':').unwrap_or((&owner, ""));
        Ok(File {
            path: content::path(&field("path"), &self.path.unwrap_or_default())?,
            content,
            mode: mode(&self.permissions.unwrap_or_default()).ok_or_else(|| {
                Error::at(
                    &field("permissions"),
                    "must be an octal mode such as '0644'",
                )
            })?,
            owner: content::owner(&field("owner"), user, group)?,
            append: self.append.unwrap_or_default(),
        })
    }
}

fn mode(text: &str) -> Option<u32> {
    match text.trim() {
        "" => Some(DEFAULT_MODE),
        text => u32::from_str_radix(text.trim_start_matches("0o"), 8)
            .ok()
            .filter(|mode| *mode <= 0o7777),
    }
}

/// An entry whose shape is judged after parsing, when its field can be named.
enum Command {
    Nothing,
    Text(String),
    Words(Vec<String>),
    Mapping,
}

impl<'de> Deserialize<'de> for Command {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(CommandVisitor)
    }
}

struct CommandVisitor;

impl<'de> Visitor<'de> for CommandVisitor {
    type Value = Command;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a string or a list of strings")
    }

    fn visit_unit<E: de::Error>(self) -> Result<Command, E> {
        Ok(Command::Nothing)
    }

    fn visit_str<E: de::Error>(self, text: &str) -> Result<Command, E> {
        Ok(Command::Text(text.to_owned()))
    }

    fn visit_bool<E: de::Error>(self, value: bool) -> Result<Command, E> {
        Ok(Command::Text(value.to_string()))
    }

    fn visit_u64<E: de::Error>(self, value: u64) -> Result<Command, E> {
        Ok(Command::Text(value.to_string()))
    }

    fn visit_i64<E: de::Error>(self, value: i64) -> Result<Command, E> {
        Ok(Command::Text(value.to_string()))
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut seq: A) -> Result<Command, A::Error> {
        let mut words = Vec::new();
        while let Some(word) = seq.next_element()? {
            words.push(word);
        }
        Ok(Command::Words(words))
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<Command, A::Error> {
        while map.next_entry::<IgnoredAny, IgnoredAny>()?.is_some() {}
        Ok(Command::Mapping)
    }
}
