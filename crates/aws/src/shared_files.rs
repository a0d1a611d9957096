//! The shared `credentials` and `config` files.

use std::fs::{self, File};
use std::io::{ErrorKind, Read};
use std::path::PathBuf;
use std::time::SystemTime;

use capstan_door::Fault;

const LARGEST: u64 = 1 << 20;

/// The files' text. It is part of the credentials, so a rotated key gets a new connection.
#[derive(Clone, Default, PartialEq, Eq, Hash)]
pub struct SharedFiles {
    pub(crate) credentials: String,
    pub(crate) config: String,
}

impl SharedFiles {
    /// Reads at most 1 MiB of each. A file that does not exist counts as empty.
    pub fn read() -> Result<Self, Fault> {
        let [credentials, config] = paths().map(|path| path.map(read).transpose());
        Ok(Self {
            credentials: credentials?.unwrap_or_default(),
            config: config?.unwrap_or_default(),
        })
    }

    /// Changes when either file does, and says nothing of what they hold.
    pub fn version() -> [Option<SystemTime>; 2] {
        paths().map(|path| fs::metadata(path?).ok()?.modified().ok())
    }
}

fn paths() -> [Option<PathBuf>; 2] {
    [
        ("AWS_SHARED_CREDENTIALS_FILE", "credentials"),
        ("AWS_CONFIG_FILE", "config"),
    ]
    .map(|(variable, name)| {
        let named = std::env::var_os(variable).filter(|path| !path.is_empty());
        let path = named.map_or_else(|| PathBuf::from("~/.aws").join(name), PathBuf::from);
        match path.strip_prefix("~") {
            Ok(below) => Some(std::env::home_dir()?.join(below)),
            Err(_) => Some(path),
        }
    })
}

fn read(path: PathBuf) -> Result<String, Fault> {
    let unreadable = |why: String| {
        let message = format!("{} cannot be read: {why}", path.display());
        Fault::rejected("CredentialsUnavailable", message)
    };
    let mut text = String::new();
    match File::open(&path).and_then(|file| file.take(LARGEST + 1).read_to_string(&mut text)) {
        Ok(size) if size as u64 > LARGEST => Err(unreadable("it is larger than 1 MiB".into())),
        Ok(_) => Ok(tidy(&text)),
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(String::new()),
        Err(error) => Err(unreadable(error.to_string())),
    }
}

/// The SDK for Rust refuses a byte order mark, and takes an indented comment or key for the rest of
/// the value above it. Only what follows an empty value is nested, as under `sts =`.
fn tidy(text: &str) -> String {
    let mut is_nested = false;
    let lines = text.trim_start_matches('\u{feff}').lines().map(|line| {
        let bare = line.trim();
        if bare.is_empty() || bare.starts_with(['#', ';']) {
            return "";
        }
        if is_nested && line.starts_with([' ', '\t']) {
            return line;
        }
        is_nested = bare.split_once('=').is_some_and(|it| it.1.is_empty());
        bare
    });
    lines.collect::<Vec<_>>().join("\n")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn what_editors_add_is_dropped_and_nesting_kept() {
        let text = "\u{feff}[default]\r\n  a = b=\r\n\t# note\r\n  c = d \r\nsts =\r\n  e = f\r\n";
        assert_eq!(tidy(text), "[default]\na = b=\n\nc = d\nsts =\n  e = f");
    }
}
