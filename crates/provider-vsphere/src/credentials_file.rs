//! The manager's own credentials, which may be replaced while it runs.

use std::os::unix::fs::MetadataExt;
use std::path::PathBuf;
use std::sync::Arc;

use capstan_reconcile::{Access, Fault, FileReaders};
use serde::Deserialize;
use tokio::io::AsyncReadExt;

const LARGEST_KIB: u64 = 64;

/// The modification time and size. They are stored in fingerprints, which the content must not be.
type Stamp = Option<(i64, i64, u64)>;

pub struct CredentialsFile {
    path: PathBuf,
    readers: Arc<FileReaders<Stamp>>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Content {
    username: String,
    password: String,
}

impl CredentialsFile {
    pub fn new(path: &str) -> Arc<Self> {
        let watched = PathBuf::from(path);
        Arc::new(Self {
            path: path.into(),
            readers: FileReaders::new(move || {
                let file = watched.metadata().ok()?;
                Some((file.mtime(), file.mtime_nsec(), file.len()))
            }),
        })
    }

    /// The user name and password. The reader is woken when the file changes.
    pub async fn read(&self, access: &Access<'_>) -> Result<(String, String), Fault> {
        self.readers.add(access);
        let bytes = self
            .bytes()
            .await
            .map_err(|error| format!("cannot be read ({})", error.kind()));
        bytes.and_then(|bytes| parse(&bytes)).map_err(|problem| {
            let message = format!(
                "the credentials file {} {problem}; correct it, or set identityRef on the \
                 VSphereCluster",
                self.path.display()
            );
            Fault::waiting("CredentialsUnavailable", message)
        })
    }

    async fn bytes(&self) -> std::io::Result<Vec<u8>> {
        let mut bytes = Vec::new();
        let file = tokio::fs::File::open(&self.path).await?;
        let mut limited = file.take((LARGEST_KIB << 10) + 1);
        limited.read_to_end(&mut bytes).await?;
        Ok(bytes)
    }
}

fn parse(bytes: &[u8]) -> Result<(String, String), String> {
    if bytes.len() as u64 > LARGEST_KIB << 10 {
        return Err(format!("is larger than {LARGEST_KIB} KiB"));
    }
    let text = std::str::from_utf8(bytes).map_err(|_| "is not UTF-8")?;
    // The parser's own message would quote the password's line.
    let content: Content = serde_saphyr::from_str(text.trim_start_matches('\u{feff}'))
        .map_err(|_| "is not YAML with the keys username and password")?;
    if content.username.is_empty() || content.password.is_empty() {
        return Err("lacks a username or a password".into());
    }
    Ok((content.username, content.password))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_password_stays_as_it_was_written() {
        for (text, password) in [
            ("username: a\npassword: ' it''s #1 '", " it's #1 "),
            ("\u{feff}username: a\r\npassword: 007\r\n", "007"),
            (r#"{"username": "a", "password": "b\n", "other": 1}"#, "b\n"),
        ] {
            assert_eq!(parse(text.as_bytes()), Ok(("a".into(), password.into())));
        }
    }

    #[test]
    fn a_bad_file_is_refused_without_being_quoted() {
        let huge = format!("username: a\npassword: hunter2{}", " ".repeat(70_000));
        for text in [
            "",
            "username: ''\npassword: hunter2",
            "password: 'hunter2",
            &huge,
        ] {
            assert!(!parse(text.as_bytes()).unwrap_err().contains("hunter2"));
        }
    }
}
