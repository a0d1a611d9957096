//! Who leads.

use std::time::Duration;

use capstan_gate::wire::Failure;
use jiff::Timestamp;
use k8s_openapi::api::coordination::v1::LeaseSpec;
use serde::Serialize;
use tokio::time::{Instant, sleep};

use super::{Finding, Severity, elapsed, roughly};
use crate::commands::inventory::Inventory;
use crate::flags::common;

const LONGEST_WATCH: Duration = Duration::from_secs(15);
const POLL: Duration = Duration::from_millis(250);
const START_ONE: &str = "start the manager, or read its pod's status and log";

#[derive(Serialize)]
pub(super) struct Leader {
    /// `None` for a manager that takes no Lease.
    lease: Option<String>,
    holder: Option<String>,
    since: Option<Timestamp>,
}

impl Leader {
    pub fn text(&self, now: Timestamp) -> String {
        let Some(lease) = &self.lease else {
            return "Leader: not elected (--leader-elect=false)".into();
        };
        let Some(holder) = &self.holder else {
            return format!("Leader: none found (Lease {lease})");
        };
        let since = self.since.map(|at| roughly(elapsed(at, now)));
        let since = since.map(|it| format!(", for {it}")).unwrap_or_default();
        format!("Leader: {holder}{since} (Lease {lease})")
    }
}

pub(super) async fn examine(inventory: &Inventory<'_>) -> (Leader, Option<Finding>) {
    let (namespace, name) = inventory.lease_name();
    let mut leader = Leader {
        lease: None,
        holder: None,
        since: None,
    };
    let config = inventory.config;
    if config.is_given(common::LEADER_ELECT) && !config.boolean(common::LEADER_ELECT) {
        return (leader, None);
    }
    leader.lease = Some(format!("{namespace}/{name}"));
    let finding = |severity, state, since, why: String, cure: &str| Finding {
        severity,
        subject: format!("Lease {namespace}/{name}"),
        state,
        since,
        why,
        cure: cure.into(),
    };
    let no_leader = |since, why, cure| finding(Severity::Problem, "NoLeader", since, why, cure);
    let finding = match observe(inventory).await {
        Ok(Some((lease, true))) => {
            leader.holder = lease.holder_identity;
            leader.since = lease.acquire_time.map(|time| time.0);
            return (leader, None);
        }
        Ok(Some((lease, false))) => {
            let why = match lease.holder_identity.as_deref() {
                None | Some("") => "the last leader stopped, and no other has taken over".into(),
                Some(holder) => format!("{holder} no longer renews it, and no other takes over"),
            };
            no_leader(lease.renew_time.map(|time| time.0), why, START_ONE)
        }
        Ok(None) => no_leader(
            None,
            "there is no such Lease".into(),
            "start the manager; if it runs, give doctor its --manager-namespace and \
             --leader-election-id, or --leader-elect=false",
        ),
        Err(failure) => finding(
            Severity::Unchecked,
            "Unreadable",
            None,
            failure.to_string(),
            "run doctor as a user who may get this Lease",
        ),
    };
    (leader, Some(finding))
}

/// The Lease, and whether it is being renewed. Clocks differ, so only a change proves that.
async fn observe(inventory: &Inventory<'_>) -> Result<Option<(LeaseSpec, bool)>, Failure> {
    let read = async || {
        let lease = inventory.lease().await?;
        Ok::<_, Failure>(lease.map(|lease| lease.spec.unwrap_or_default()))
    };
    let Some(first) = read().await? else {
        return Ok(None);
    };
    let seconds = first.lease_duration_seconds.unwrap_or(1).unsigned_abs();
    let deadline = Instant::now() + Duration::from_secs(seconds.into()).min(LONGEST_WATCH);
    loop {
        sleep(POLL).await;
        let Some(lease) = read().await? else {
            return Ok(None);
        };
        let is_held = lease
            .holder_identity
            .as_ref()
            .is_some_and(|h| !h.is_empty());
        let is_renewed = is_held && lease.renew_time != first.renew_time;
        if is_renewed || Instant::now() >= deadline {
            // A long Lease may well go unrenewed for as long as we have watched it.
            let age = lease.renew_time.as_ref();
            let age = age.map(|time| elapsed(time.0, Timestamp::now()).as_secs());
            let is_running = u64::from(seconds) > LONGEST_WATCH.as_secs()
                && age.is_some_and(|age| age < seconds.into());
            return Ok(Some((lease, is_renewed || (is_held && is_running))));
        }
    }
}
