//! When a Lease that someone else holds may be taken.

use std::time::Duration;

use k8s_openapi::api::coordination::v1::{Lease, LeaseSpec};

use crate::clock::Moment;

pub(crate) fn holder(lease: &Lease) -> Option<&str> {
    lease
        .spec
        .as_ref()?
        .holder_identity
        .as_deref()
        .filter(|holder| !holder.is_empty())
}

/// The last state of the Lease that was read, and since when it has been so.
#[derive(Debug, Default)]
pub(crate) struct Observation {
    spec: Option<LeaseSpec>,
    since: Moment,
    /// How long the last holder may act after a change. Zero if it was us, or nobody.
    claim: Duration,
}

impl Observation {
    /// Notes a read that ended at `now`, and returns the moment from which `us` may write.
    pub fn note(
        &mut self,
        lease: Option<&Lease>,
        us: &str,
        default: Duration,
        now: Moment,
    ) -> Moment {
        // Only the spec counts: a tool that keeps editing labels must not keep a dead leader alive.
        let spec = lease.and_then(|lease| lease.spec.clone());
        if spec != self.spec {
            (self.spec, self.since) = (spec, now);
        }
        // Deleting a Lease does not stop its holder, whose claim therefore stands.
        if let Some(lease) = lease {
            let seconds = self
                .spec
                .as_ref()
                .and_then(|spec| spec.lease_duration_seconds);
            self.claim = match holder(lease) {
                Some(holder) if holder != us => seconds
                    .and_then(|s| u64::try_from(s).ok())
                    .map_or(default, Duration::from_secs),
                _ => Duration::ZERO,
            };
        }
        self.since + self.claim
    }
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::*;

    fn at(seconds: u64) -> Moment {
        Moment::default() + Duration::from_secs(seconds)
    }

    fn note(observation: &mut Observation, spec: Option<Value>, now: u64) -> Moment {
        let lease: Option<Lease> = spec.map(|spec| {
            let metadata = json!({"resourceVersion": now.to_string()});
            serde_json::from_value(json!({"metadata": metadata, "spec": spec})).unwrap()
        });
        observation.note(lease.as_ref(), "us", Duration::from_secs(15), at(now))
    }

    fn held(year: u32) -> Option<Value> {
        let renewed = format!("{year}-01-01T00:00:00.000000Z");
        Some(json!({"holderIdentity": "them", "leaseDurationSeconds": 40, "renewTime": renewed}))
    }

    #[test]
    fn the_holders_duration_runs_from_the_last_change_seen_whatever_its_clock_says() {
        let mut observation = Observation::default();
        assert_eq!(note(&mut observation, held(1999), 100), at(140));
        assert_eq!(note(&mut observation, held(1999), 130), at(140));
        assert_eq!(note(&mut observation, held(2999), 135), at(175));
    }

    #[test]
    fn a_lease_that_is_absent_vacant_or_ours_is_free() {
        let vacant = [
            json!({}),
            json!({"holderIdentity": ""}),
            json!({"holderIdentity": "us"}),
        ];
        assert!(note(&mut Observation::default(), None, 100) <= at(100));
        for spec in vacant {
            let mut observation = Observation::default();
            note(&mut observation, held(2000), 99);
            assert_eq!(note(&mut observation, Some(spec), 100), at(100));
        }
    }

    #[test]
    fn a_holder_that_states_no_duration_gets_ours() {
        let spec = Some(json!({"holderIdentity": "them"}));
        assert_eq!(note(&mut Observation::default(), spec, 100), at(115));
    }

    #[test]
    fn a_deleted_lease_is_still_its_holders() {
        let mut observation = Observation::default();
        note(&mut observation, held(2000), 100);
        assert_eq!(note(&mut observation, None, 110), at(150));
        assert_eq!(note(&mut observation, None, 120), at(150));
    }
}
