//! Where a vCenter is and who logs in, parsed from the ways in which people write them.

use std::fmt;
use std::net::Ipv6Addr;

use aws_lc_rs::digest::{SHA1_FOR_LEGACY_USE_ONLY, SHA256, digest};
use capstan_door::Fault;
use url::Url;

/// Two spellings of one server compare equal.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Endpoint(Url);

impl Endpoint {
    /// Takes `host`, `host:port` or `https://host/sdk`.
    pub fn parse(server: &str) -> Result<Self, Fault> {
        let invalid = |problem: &str| {
            let message = format!("server {problem}; write host, host:port or https://host/sdk");
            Fault::rejected("InvalidServer", message)
        };
        let server = server.trim();
        // The text is not quoted back here, since it may hold a password.
        if server.contains('@') {
            return Err(invalid("must not hold a user name or password"));
        }
        let address = match server.parse::<Ipv6Addr>() {
            Ok(_) => format!("https://[{server}]"),
            Err(_) if server.contains("://") => server.to_owned(),
            Err(_) => format!("https://{server}"),
        };
        let mut url = Url::parse(&address)
            .map_err(|error| invalid(&format!("{server:?} is not an address ({error})")))?;
        if url.scheme() != "https" {
            return Err(invalid(&format!("{server:?} does not use https")));
        }
        let path = match url.path().trim_end_matches('/') {
            "" => "/sdk".to_owned(),
            path => path.to_owned(),
        };
        url.set_path(&path);
        url.set_fragment(None);
        Ok(Self(url))
    }

    pub(crate) fn sdk(&self) -> Url {
        self.0.clone()
    }

    /// Another service on the same server. `path` may end in a query.
    pub(crate) fn at(&self, path: &str) -> Url {
        let mut url = self.sdk();
        let (before, query) = path.split_once('?').unzip();
        url.set_path(before.unwrap_or(path));
        url.set_query(query);
        url
    }
}

impl fmt::Display for Endpoint {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.0.authority())
    }
}

/// The SHA-1 or SHA-256 digest of a server's certificate.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Thumbprint(Vec<u8>);

impl Thumbprint {
    /// Takes hex digits in either case, with or without colons. Blank text is no thumbprint.
    pub fn parse(text: &str) -> Result<Option<Self>, Fault> {
        let digits = text.replace(|c: char| c == ':' || c.is_whitespace(), "");
        match hex::decode(digits) {
            Ok(bytes) if matches!(bytes.len(), 20 | 32) => Ok(Some(Self(bytes))),
            _ if text.trim().is_empty() => Ok(None),
            _ => Err(Fault::rejected(
                "InvalidThumbprint",
                format!("thumbprint {text:?} is neither 40 hex digits (SHA-1) nor 64 (SHA-256)"),
            )),
        }
    }

    /// The thumbprint of `certificate`, by the same algorithm as this one.
    pub(crate) fn of(&self, certificate: &[u8]) -> Self {
        let algorithm = match self.0.len() {
            20 => &SHA1_FOR_LEGACY_USE_ONLY,
            _ => &SHA256,
        };
        Self(digest(algorithm, certificate).as_ref().to_vec())
    }
}

impl fmt::Display for Thumbprint {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let pairs: Vec<_> = self.0.iter().map(|byte| format!("{byte:02X}")).collect();
        f.write_str(&pairs.join(":"))
    }
}

/// All that decides whether two users of a vCenter can share a session.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Login {
    pub(crate) endpoint: Endpoint,
    pub(crate) thumbprint: Option<Thumbprint>,
    pub(crate) user: String,
    pub(crate) password: String,
}

impl Login {
    /// White space around `user` is dropped. `password` is sent exactly as given.
    pub fn new(server: &str, thumbprint: &str, user: &str, password: &str) -> Result<Self, Fault> {
        Ok(Self {
            endpoint: Endpoint::parse(server)?,
            thumbprint: Thumbprint::parse(thumbprint)?,
            user: user.trim_start_matches('\u{feff}').trim().to_owned(),
            password: password.to_owned(),
        })
    }

    pub fn endpoint(&self) -> &Endpoint {
        &self.endpoint
    }

    pub(crate) fn refused(&self) -> Fault {
        let hint = if self.password.ends_with(['\n', '\r']) {
            "; the stored password ends in a newline, which was sent as part of it"
        } else {
            ""
        };
        let (server, user) = (&self.endpoint, &self.user);
        let message = format!("vCenter {server} refused the password of {user}{hint}");
        Fault::denied("InvalidLogin", message)
    }
}

impl fmt::Debug for Login {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} at {}", self.user, self.endpoint)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn spellings_of_a_server_agree() {
        let sdk = |server| Endpoint::parse(server).unwrap().sdk().to_string();
        for server in [
            "vc.test",
            "VC.test:443",
            " vc.test\n",
            "HTTPS://vc.test/",
            "vc.test/sdk/",
        ] {
            assert_eq!(sdk(server), "https://vc.test/sdk");
        }
        assert_eq!(sdk("https://vc.test:8443/sdk"), "https://vc.test:8443/sdk");
        assert_eq!(sdk("2001:db8::1"), "https://[2001:db8::1]/sdk");
        assert_eq!(sdk("[2001:db8::1]:8443"), "https://[2001:db8::1]:8443/sdk");
    }

    #[test]
    fn a_bad_server_is_refused_without_quoting_a_password() {
        for server in [
            "",
            "http://vc.test",
            "vc test",
            "vc.test:x",
            "https://u:secret@vc.test",
        ] {
            let why = Endpoint::parse(server).unwrap_err().why();
            assert_eq!(why.reason, "InvalidServer");
            assert!(!why.message.contains("secret"));
        }
    }

    #[test]
    fn spellings_of_a_thumbprint_agree() {
        for length in [20, 32] {
            let expected = Thumbprint(vec![0xab; length]);
            for text in [expected.to_string(), "ab".repeat(length) + "\n"] {
                assert_eq!(Thumbprint::parse(&text), Ok(Some(expected.clone())));
            }
        }
        assert_eq!(Thumbprint::parse(" "), Ok(None));
        for text in [":", "AB:CD", "zz"] {
            assert!(Thumbprint::parse(text).is_err(), "{text}");
        }
    }
}
