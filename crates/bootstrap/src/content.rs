//! Decoding and checking of the values that both formats share.

use std::io::Read;

use base64::Engine;
use base64::engine::general_purpose::STANDARD_NO_PAD;
use flate2::read::MultiGzDecoder;

use crate::{Error, MAX_BYTES, MAX_STEPS, Step};

const GZIP_MAGIC: [u8; 2] = [0x1f, 0x8b];
pub const DEFAULT_MODE: u32 = 0o644;

pub fn too_large(field: &str) -> Error {
    let problem = format!(
        "the data expands past {} MiB; have the machine download large files",
        MAX_BYTES >> 20
    );
    Error::at(field, &problem)
}

/// What is left of the limits, shared by all the steps of one plan.
pub struct Allowance {
    bytes: usize,
    steps: usize,
}

impl Allowance {
    pub fn new() -> Self {
        Self {
            bytes: MAX_BYTES,
            steps: MAX_STEPS,
        }
    }

    pub fn admit(&mut self, field: &str, step: Step) -> Result<Step, Error> {
        let (size, has_nul) = match &step {
            Step::Write(file) => (file.path.len() + file.content.len(), false),
            Step::Shell(line) => (line.len(), line.contains('\0')),
            Step::Exec(words) => (
                words.iter().map(String::len).sum(),
                words.iter().any(|word| word.contains('\0')),
            ),
        };
        if has_nul {
            return Err(Error::at(field, "a command cannot hold a NUL character"));
        }
        self.bytes = self
            .bytes
            .checked_sub(size)
            .ok_or_else(|| too_large(field))?;
        let too_many = || Error::at(field, &format!("more than {MAX_STEPS} files and commands"));
        self.steps = self.steps.checked_sub(1).ok_or_else(too_many)?;
        Ok(step)
    }

    pub fn gunzip(&self, field: &str, packed: &[u8]) -> Result<Vec<u8>, Error> {
        let mut plain = Vec::new();
        MultiGzDecoder::new(packed)
            .take(self.bytes as u64 + 1)
            .read_to_end(&mut plain)
            .map_err(|_| Error::at(field, "not valid gzip"))?;
        if plain.len() > self.bytes {
            return Err(too_large(field));
        }
        Ok(plain)
    }
}

/// The data as text with Unix line ends and no byte order mark.
pub fn document(data: &[u8]) -> Result<String, Error> {
    if data.len() > MAX_BYTES {
        return Err(too_large("value"));
    }
    let plain = if data.starts_with(&GZIP_MAGIC) {
        Allowance::new().gunzip("value", data)?
    } else {
        data.to_vec()
    };
    let text = String::from_utf8(plain).map_err(|_| Error::at("value", "not UTF-8 text"))?;
    if text.trim().is_empty() {
        return Err(Error::at("value", "is empty"));
    }
    Ok(text
        .trim_start_matches('\u{feff}')
        .replace("\r\n", "\n")
        .replace('\r', "\n"))
}

/// Base64 as it comes out of a YAML block: wrapped, and with or without padding.
pub fn base64(field: &str, text: &[u8]) -> Result<Vec<u8>, Error> {
    let mut symbols: Vec<u8> = text
        .iter()
        .copied()
        .filter(|byte| !byte.is_ascii_whitespace())
        .collect();
    while symbols.pop_if(|byte| *byte == b'=').is_some() {}
    STANDARD_NO_PAD
        .decode(symbols)
        .map_err(|_| Error::at(field, "not valid base64"))
}

/// A relative path starts at the root, as it does for cloud-init.
pub fn path(field: &str, path: &str) -> Result<String, Error> {
    let path = single_line(field, path)?;
    if path.is_empty() || path.ends_with('/') {
        return Err(Error::at(field, "must name a file"));
    }
    Ok(if path.starts_with('/') {
        path.to_owned()
    } else {
        format!("/{path}")
    })
}

pub fn single_line<'a>(field: &str, text: &'a str) -> Result<&'a str, Error> {
    let text = text.trim();
    if text.contains(char::is_control) {
        return Err(Error::at(
            field,
            "cannot hold a line break or another control character",
        ));
    }
    Ok(text)
}

/// Joins a user and a group for `chown`. Root needs no call.
pub fn owner(field: &str, user: &str, group: &str) -> Result<Option<String>, Error> {
    let (user, group) = (single_line(field, user)?, single_line(field, group)?);
    Ok(match (user, group) {
        ("" | "root", "" | "root") => None,
        (user, "") => Some(user.to_owned()),
        (user, group) => Some(format!("{user}:{group}")),
    })
}

/// A key of the data, fit to be shown. Mangled data can put a secret where a key belongs.
pub fn key_name(key: &str) -> &str {
    let plain = key.len() <= 32
        && key
            .chars()
            .all(|c| c.is_ascii_alphabetic() || c == '_' || c == '-');
    if plain { key } else { "(unrecognised key)" }
}
