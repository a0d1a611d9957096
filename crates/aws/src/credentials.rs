use std::fmt;

use capstan_door::Fault;

use crate::SharedFiles;

/// All that a connection is made from. Equal credentials may share one; no others may.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Credentials {
    pub(crate) name: String,
    pub(crate) source: Source,
    pub(crate) roles: Vec<AssumedRole>,
    pub(crate) region: String,
}

/// Where the first key of a chain comes from.
#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Source {
    /// The SDK's default chain: variables, shared files, web identity, container, instance.
    DefaultChain(SharedFiles),
    Key {
        id: String,
        secret: String,
        session_token: Option<String>,
    },
}

/// One `sts:AssumeRole`. What is empty is left to its default.
#[derive(Clone, Default, PartialEq, Eq, Hash)]
pub struct AssumedRole {
    pub arn: String,
    pub session_name: String,
    pub external_id: String,
    pub duration_seconds: Option<i32>,
    pub inline_policy: String,
    pub policy_arns: Vec<String>,
}

impl Credentials {
    /// `name` says whose they are, in conditions. `roles` are assumed in order.
    pub fn new(
        name: impl Into<String>,
        source: Source,
        roles: Vec<AssumedRole>,
        region: &str,
    ) -> Result<Self, Fault> {
        // The region becomes part of a host name.
        let region = region.trim().to_lowercase();
        let is_word = |it: &str| !it.is_empty() && it.chars().all(|c| c.is_ascii_alphanumeric());
        if region.len() > 32 || !region.contains('-') || !region.split('-').all(is_word) {
            let message = format!("{region:?} is not an AWS region; write one such as us-east-1");
            return Err(Fault::rejected("InvalidRegion", message));
        }
        Ok(Self {
            name: name.into(),
            source,
            roles,
            region,
        })
    }

    /// Says whose they are and where they are used. It holds no secret.
    pub fn label(&self) -> String {
        format!("{} in {}", self.name, self.region)
    }
}

impl Source {
    /// An access key as people store it, without the blanks and byte order marks around its parts.
    /// An error is the name of the part that cannot be one.
    pub fn key(id: &[u8], secret: &[u8], session_token: &[u8]) -> Result<Self, &'static str> {
        let clean = |part: &[u8]| {
            let text = str::from_utf8(part).ok()?;
            let text = text.trim_start_matches('\u{feff}').trim();
            let is_plain = text.bytes().all(|byte| byte.is_ascii_graphic());
            is_plain.then(|| text.to_owned())
        };
        let filled = |part| clean(part).filter(|text| !text.is_empty());
        let session_token = clean(session_token).ok_or("SessionToken")?;
        Ok(Self::Key {
            id: filled(id).ok_or("AccessKeyID")?,
            secret: filled(secret).ok_or("SecretAccessKey")?,
            session_token: Some(session_token).filter(|token| !token.is_empty()),
        })
    }
}

impl fmt::Debug for Source {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::DefaultChain(_) => "DefaultChain",
            Self::Key { .. } => "Key",
        })
    }
}

impl fmt::Debug for AssumedRole {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.arn)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn key() -> Source {
        Source::key(b"AKIAID", b"hush", b"").unwrap()
    }

    #[test]
    fn a_key_loses_what_an_editor_adds() {
        let edited = Source::key("\u{feff}AKIAID\r\n".as_bytes(), b" hush\n", b"\n");
        assert_eq!(edited, Ok(key()));
        assert_eq!(Source::key(b"\n", b"hush", b""), Err("AccessKeyID"));
        assert_eq!(Source::key(b"a", b"hu\nsh", b""), Err("SecretAccessKey"));
    }

    #[test]
    fn a_region_is_only_ever_a_region() {
        let new = |region| Credentials::new("a", key(), Vec::new(), region);
        assert_eq!(new(" US-East-1\n").unwrap().label(), "a in us-east-1");
        for region in ["", "east", "us-east-1.example/", "us--1"] {
            assert_eq!(new(region).unwrap_err().why().reason, "InvalidRegion");
        }
        assert!(!format!("{:?}", new("us-east-1")).contains("hush"));
    }
}
