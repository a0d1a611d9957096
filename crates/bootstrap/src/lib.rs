//! Reads a machine's bootstrap data, cloud-config or Ignition, into a list of steps.
//!
//! The data holds keys and tokens, so errors point at a field or a line and never quote a value.

mod cloud_config;
mod content;
mod ignition;
mod jinja;
#[cfg(test)]
mod tests;
mod yaml;

use std::fmt;

use content::Allowance;
pub use yaml::to_json as yaml_to_json;

/// The most that the data, and the files and commands in it taken together, may expand to.
pub const MAX_BYTES: usize = 16 << 20;
/// The most files and commands that the data may hold.
pub const MAX_STEPS: usize = 4096;

/// Why bootstrap data cannot be used.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct Error(String);

impl Error {
    fn at(field: &str, problem: &str) -> Self {
        Self(format!("{field}: {problem}"))
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    CloudConfig,
    Ignition,
}

impl Format {
    /// Reads the `format` key of a bootstrap Secret. An empty one means cloud-config.
    pub fn named(name: &[u8]) -> Result<Self, Error> {
        match name.trim_ascii().to_ascii_lowercase().as_slice() {
            b"" | b"cloud-config" => Ok(Self::CloudConfig),
            b"ignition" => Ok(Self::Ignition),
            _ => Err(Error::at("format", "must be cloud-config or ignition")),
        }
    }
}

/// What to do on the machine, in order, stopping at the first failure.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Plan {
    pub steps: Vec<Step>,
    /// Sections of the data that have no step, such as `users`.
    pub skipped: Vec<String>,
}

#[derive(Clone, PartialEq, Eq)]
pub enum Step {
    Write(File),
    /// A line for `/bin/sh -c`.
    Shell(String),
    /// A program and its arguments, which no shell may interpret. Never empty.
    Exec(Vec<String>),
}

impl fmt::Debug for Step {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Write(file) => write!(f, "Write({:?})", file.path),
            Self::Shell(_) => f.write_str("Shell(..)"),
            Self::Exec(_) => f.write_str("Exec(..)"),
        }
    }
}

#[derive(Clone, PartialEq, Eq)]
pub struct File {
    /// Absolute, and free of control characters.
    pub path: String,
    pub content: Vec<u8>,
    pub mode: u32,
    /// As `chown` takes it, and free of control characters. `None` leaves the owner alone.
    pub owner: Option<String>,
    pub append: bool,
}

/// Reads `data`, which may be gzipped. `hostname` answers a jinja template's host name variables.
pub fn parse(data: &[u8], format: Format, hostname: &str) -> Result<Plan, Error> {
    let text = content::document(data)?;
    let mut allowance = Allowance::new();
    match format {
        Format::CloudConfig => {
            cloud_config::parse(&jinja::render(&text, hostname)?, &mut allowance)
        }
        Format::Ignition => ignition::parse(&text, &mut allowance),
    }
}
