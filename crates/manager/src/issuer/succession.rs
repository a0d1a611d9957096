//! The certificates of three periods: the last, this one and the next.
//!
//! Each signs itself, and all three are trusted at once. A certificate is therefore trusted for a
//! whole period before any replica serves it, and for another after the first replica stops.

use std::collections::BTreeMap;
use std::time::Duration;

use jiff::Timestamp;
use k8s_openapi::ByteString;
use rcgen::{CertificateParams, DnType, ExtendedKeyUsagePurpose, KeyPair};

/// Allows for an API server whose clock differs from ours.
const SKEW: Duration = Duration::from_secs(3600);

#[derive(Clone, PartialEq, Eq)]
pub(super) struct Pair {
    pub certificate: String,
    pub key: String,
}

#[derive(Clone, PartialEq, Eq)]
pub(super) struct Succession {
    previous: String,
    pub current: Pair,
    next: Pair,
    /// The names that the certificates are for, one a line.
    names: String,
    rotate_at: Timestamp,
    /// When `next` would no longer last for a whole period.
    stale_at: Timestamp,
}

impl Succession {
    /// What should be stored at `now`, if that is not `stored`.
    pub fn due(
        stored: Option<&Self>,
        names: &[String],
        period: Duration,
        now: Timestamp,
    ) -> Result<Option<Self>, String> {
        let after = |periods| {
            now.saturating_add(period.saturating_mul(periods))
                .unwrap_or(Timestamp::MAX)
        };
        let usable = stored.filter(|it| it.names == names.join("\n") && now < it.stale_at);
        let (current, rotate_at) = match usable {
            Some(stored) if now < stored.rotate_at => return Ok(None),
            // It was issued for the period then in force, which may have been a shorter one.
            Some(stored) => (stored.next.clone(), after(1).min(stored.stale_at)),
            None => (issue(names, now, after(2))?, after(1)),
        };
        Ok(Some(Self {
            previous: stored
                .map(|it| it.current.certificate.clone())
                .unwrap_or_default(),
            current,
            next: issue(names, now, after(3))?,
            names: names.join("\n"),
            rotate_at,
            stale_at: after(2),
        }))
    }

    /// What the API server is to trust.
    pub fn bundle(&self) -> String {
        [
            &self.previous,
            &self.current.certificate,
            &self.next.certificate,
        ]
        .map(String::as_str)
        .concat()
    }

    /// `None` if any part is missing or damaged.
    pub fn read(data: &BTreeMap<String, ByteString>) -> Option<Self> {
        let text = |key: &str| String::from_utf8(data.get(key)?.0.clone()).ok();
        let pair = |name: &str| {
            let (certificate, key) = (text(&format!("{name}.crt"))?, text(&format!("{name}.key"))?);
            let (_, check) = capstan_webhook::Certificate::supplied();
            check.give(&certificate, &key).ok()?;
            Some(Pair { certificate, key })
        };
        Some(Self {
            previous: text("previous.crt").unwrap_or_default(),
            current: pair("tls")?,
            next: pair("next")?,
            names: text("names")?,
            rotate_at: text("rotate-at")?.parse().ok()?,
            stale_at: text("stale-at")?.parse().ok()?,
        })
    }

    pub fn data(&self) -> BTreeMap<String, ByteString> {
        let entries = [
            ("previous.crt", self.previous.clone()),
            ("tls.crt", self.current.certificate.clone()),
            ("tls.key", self.current.key.clone()),
            ("next.crt", self.next.certificate.clone()),
            ("next.key", self.next.key.clone()),
            ("names", self.names.clone()),
            ("rotate-at", self.rotate_at.to_string()),
            ("stale-at", self.stale_at.to_string()),
        ];
        entries
            .map(|(key, text)| (key.into(), ByteString(text.into())))
            .into()
    }
}

fn issue(names: &[String], from: Timestamp, until: Timestamp) -> Result<Pair, String> {
    let issue = || {
        let since_epoch = |time: Timestamp| time.as_duration().unsigned_abs();
        let epoch = rcgen::date_time_ymd(1970, 1, 1);
        let mut params = CertificateParams::new(names)?;
        params
            .distinguished_name
            .push(DnType::CommonName, "Capstan webhooks");
        params.extended_key_usages = vec![ExtendedKeyUsagePurpose::ServerAuth];
        params.not_before = epoch + since_epoch(from).saturating_sub(SKEW);
        params.not_after = epoch + since_epoch(until) + SKEW;
        let key = KeyPair::generate()?;
        Ok(Pair {
            certificate: params.self_signed(&key)?.pem(),
            key: key.serialize_pem(),
        })
    };
    issue()
        .map_err(|error: rcgen::Error| format!("cannot issue a certificate for {names:?}: {error}"))
}

#[cfg(test)]
mod tests {
    use super::*;

    const PERIOD: Duration = Duration::from_secs(100);

    fn due(stored: Option<&Succession>, name: &str, second: i64) -> Option<Succession> {
        let now = Timestamp::from_second(1_800_000_000 + second).unwrap();
        Succession::due(stored, &[name.into()], PERIOD, now).unwrap()
    }

    #[test]
    fn a_certificate_is_trusted_before_it_is_served_and_after() {
        let first = due(None, "hooks", 0).unwrap();
        assert!(due(Some(&first), "hooks", 99).is_none());
        let second = due(Some(&first), "hooks", 100).unwrap();
        assert!(first.current != second.current);
        assert!(first.bundle().contains(&second.current.certificate));
        assert!(second.bundle().contains(&first.current.certificate));
        let third = due(Some(&second), "hooks", 200).unwrap();
        assert!(!third.bundle().contains(&first.current.certificate));
    }

    #[test]
    fn a_long_stop_or_another_name_starts_afresh() {
        let first = due(None, "hooks", 0).unwrap();
        for (name, second) in [("hooks", 200), ("moved", 1)] {
            let fresh = due(Some(&first), name, second).unwrap();
            assert!(!first.bundle().contains(&fresh.current.certificate));
            assert!(fresh.bundle().contains(&first.current.certificate));
        }
    }

    #[test]
    fn the_secret_is_read_back_unless_it_is_damaged() {
        let first = due(None, "hooks", 0).unwrap();
        let mut data = first.data();
        let keys = [
            "names",
            "next.crt",
            "next.key",
            "previous.crt",
            "rotate-at",
            "stale-at",
            "tls.crt",
            "tls.key",
        ];
        assert!(data.keys().eq(keys));
        assert!(Succession::read(&data) == Some(first));
        data.insert("next.key".into(), data["tls.key"].clone());
        assert!(Succession::read(&data).is_none());
    }
}
