use std::time::Duration;

/// kube-leader-election sends the identity as a field manager, which may be no longer.
const MAX_IDENTITY_BYTES: usize = 128;

/// Which Lease to hold, and upstream's three `--leader-elect-*` times.
#[derive(Clone, Debug)]
pub struct Settings {
    pub name: String,
    pub namespace: String,
    /// Must differ between processes, also after a restart: see [`identity`].
    pub identity: String,
    /// How long a standby waits after the last renewal that it saw. Rounded up to whole seconds.
    pub lease_duration: Duration,
    /// How long a leader acts after its last renewal.
    pub renew_deadline: Duration,
    /// The time between renewals, and between failed attempts.
    pub retry_period: Duration,
}

/// Settings under which an election could not work, or would not be safe.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct SettingsError(String);

/// `<host>_<uuid>`, the form that controller-runtime uses.
pub fn identity(host: &str) -> String {
    let suffix = format!("_{}", uuid::Uuid::new_v4());
    let host = host.trim();
    let end = host.floor_char_boundary(MAX_IDENTITY_BYTES - suffix.len());
    format!("{}{suffix}", host.get(..end).unwrap_or_default())
}

impl Settings {
    /// Refuses what client-go refuses, and names that the API server would.
    pub fn validate(&self) -> Result<(), SettingsError> {
        let Self {
            name,
            namespace,
            identity,
            lease_duration,
            renew_deadline,
            retry_period,
        } = self;
        let problem = if name.len() > 253 || !name.split('.').all(is_label) {
            format!(
                "--leader-election-id: {name:?} cannot name a Lease; use lower-case letters, digits, '-' and '.'"
            )
        } else if namespace.len() > 63 || !is_label(namespace) {
            format!(
                "{namespace:?} cannot be the Lease's namespace; correct --leader-election-namespace or POD_NAMESPACE"
            )
        } else if identity.is_empty() || identity.len() > MAX_IDENTITY_BYTES {
            format!("the leader election identity must have 1 to {MAX_IDENTITY_BYTES} bytes")
        } else if retry_period.is_zero() {
            "--leader-elect-retry-period must be more than 0".to_owned()
        } else if renew_deadline.as_secs_f64() <= 1.2 * retry_period.as_secs_f64() {
            format!(
                "--leader-elect-renew-deadline ({renew_deadline:?}) must be more than 1.2 times --leader-elect-retry-period ({retry_period:?})"
            )
        } else if lease_duration <= renew_deadline {
            format!(
                "--leader-elect-lease-duration ({lease_duration:?}) must be more than --leader-elect-renew-deadline ({renew_deadline:?})"
            )
        } else if i32::try_from(self.advertised_duration().as_secs()).is_err() {
            format!(
                "--leader-elect-lease-duration must be at most {} seconds",
                i32::MAX
            )
        } else {
            return Ok(());
        };
        Err(SettingsError(problem))
    }

    /// A Lease holds whole seconds. Rounding down could let a standby in while we still act.
    pub(crate) fn advertised_duration(&self) -> Duration {
        let partial = u64::from(self.lease_duration.subsec_nanos() > 0);
        Duration::from_secs(self.lease_duration.as_secs().saturating_add(partial))
    }

    /// One hung request leaves time for another before leadership runs out.
    pub(crate) fn request_deadline(&self) -> Duration {
        self.renew_deadline / 2
    }
}

fn is_label(text: &str) -> bool {
    let allowed = |c: char| c.is_ascii_lowercase() || c.is_ascii_digit() || c == '-';
    !text.is_empty() && text.chars().all(allowed) && !text.starts_with('-') && !text.ends_with('-')
}

#[cfg(test)]
mod tests {
    use super::*;

    fn upstream() -> Settings {
        Settings {
            name: "controller-leader-election-capd".into(),
            namespace: "capd-system".into(),
            identity: identity("host"),
            lease_duration: Duration::from_secs(15),
            renew_deadline: Duration::from_secs(10),
            retry_period: Duration::from_secs(2),
        }
    }

    #[test]
    fn each_refusal_names_its_flag() {
        upstream().validate().unwrap();
        let seconds = Duration::from_secs;
        for (settings, flag) in [
            (
                Settings {
                    name: "a/b".into(),
                    ..upstream()
                },
                "--leader-election-id",
            ),
            (
                Settings {
                    namespace: String::new(),
                    ..upstream()
                },
                "POD_NAMESPACE",
            ),
            (
                Settings {
                    identity: String::new(),
                    ..upstream()
                },
                "identity",
            ),
            (
                Settings {
                    retry_period: seconds(0),
                    ..upstream()
                },
                "retry-period must",
            ),
            (
                Settings {
                    retry_period: seconds(9),
                    ..upstream()
                },
                "1.2 times",
            ),
            (
                Settings {
                    lease_duration: seconds(10),
                    ..upstream()
                },
                "lease-duration (10s)",
            ),
            (
                Settings {
                    lease_duration: Duration::MAX,
                    ..upstream()
                },
                "at most",
            ),
        ] {
            let error = settings.validate().unwrap_err().to_string();
            assert!(error.contains(flag), "{error}");
        }
    }

    #[test]
    fn a_fractional_duration_is_rounded_up() {
        let settings = Settings {
            lease_duration: Duration::from_millis(10_500),
            ..upstream()
        };
        assert_eq!(settings.advertised_duration(), Duration::from_secs(11));
    }

    #[test]
    fn identities_are_unique_and_fit() {
        assert_ne!(identity("host"), identity("host"));
        assert!(identity("host\n").starts_with("host_"));
        Settings {
            identity: identity(&"é".repeat(253)),
            ..upstream()
        }
        .validate()
        .unwrap();
    }
}
