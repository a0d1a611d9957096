//! Upgrade policies and the gates that guard them.

use capstan_door::{Change, Fault};
use jiff::{SignedDuration, Timestamp};
use serde::Deserialize;
use serde_json::{Value, json};
use url::Url;

use crate::client::{Call, with};
use crate::faults::{ErrorBody, classify};
use crate::{Ocm, node_pools};

/// OCM wants five minutes' notice. The rest allows for a slow call and a skewed clock.
const NOTICE: SignedDuration = SignedDuration::from_mins(7);

/// What is upgraded.
#[derive(Clone, Copy, Debug)]
pub enum Target<'a> {
    ControlPlane { cluster: &'a str },
    NodePool { cluster: &'a str, pool: &'a str },
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct Upgrade {
    pub id: String,
    /// Empty while a recurring policy has nothing to do.
    pub version: String,
    /// `manual`, or `automatic` for a recurring policy.
    pub schedule_type: String,
    pub state: UpgradeState,
    upgrade_type: String,
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct UpgradeState {
    /// `pending`, `scheduled`, `started`, `delayed`, `completed`, `failed` or `cancelled`.
    pub value: String,
    pub description: String,
}

/// Something an administrator must acknowledge before an upgrade.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct Gate {
    pub id: String,
    pub description: String,
    pub documentation_url: String,
    pub warning_message: String,
}

impl Target<'_> {
    fn kind(self) -> &'static str {
        match self {
            Self::ControlPlane { .. } => "ControlPlane",
            Self::NodePool { .. } => "NodePool",
        }
    }

    fn describe(self) -> String {
        match self {
            Self::ControlPlane { cluster } => format!("ROSA cluster {cluster}"),
            Self::NodePool { cluster, pool } => node_pools::describe(cluster, pool),
        }
    }

    fn url(self, ocm: &Ocm, policy: Option<&str>) -> Result<Url, Fault> {
        let (parent, mut ids) = match self {
            Self::ControlPlane { cluster } => ("control_plane", vec![cluster]),
            Self::NodePool { cluster, pool } => ("node_pools/{}", vec![cluster, pool]),
        };
        ids.extend(policy);
        let last = if policy.is_some() { "/{}" } else { "" };
        let route = format!("clusters/{{}}/{parent}/upgrade_policies{last}");
        ocm.url(&route, &ids)
    }

    fn policy(self, version: &str) -> Value {
        let mut policy = json!({
            "upgrade_type": self.kind(),
            "schedule_type": "manual",
            "version": version,
            "next_run": format!("{:.0}", Timestamp::now() + NOTICE),
            "enable_minor_version_upgrades": true,
        });
        if let Self::NodePool { pool, .. } = self {
            policy["node_pool_id"] = pool.into();
        }
        policy
    }
}

impl Ocm {
    /// Leaves out the security upgrades that Red Hat schedules itself.
    pub async fn upgrades(&self, target: Target<'_>) -> Result<Vec<Upgrade>, Fault> {
        let url = target.url(self, None)?;
        let mut upgrades: Vec<Upgrade> = self.list("ListUpgrades", url).await?;
        upgrades.retain(|upgrade| upgrade.upgrade_type == target.kind());
        Ok(upgrades)
    }

    /// Rehearses a control plane upgrade, which fails if OCM would refuse it for another reason.
    pub async fn missing_gates(&self, cluster: &str, version: &str) -> Result<Vec<Gate>, Fault> {
        const OPERATION: &str = "CheckUpgrade";
        let target = Target::ControlPlane { cluster };
        let url = with(target.url(self, None)?, "dryRun", "true");
        let policy = target.policy(version);
        self.ask(OPERATION, Call::post(url, &policy), |reply| {
            if reply.status.is_success() {
                return Ok(Vec::new());
            }
            ErrorBody::of(&reply)
                .and_then(|error| Vec::<Gate>::deserialize(error.details).ok())
                .filter(|gates| !gates.is_empty() && gates.iter().all(|gate| !gate.id.is_empty()))
                .ok_or_else(|| classify(OPERATION, &reply))
        })
        .await
    }

    pub async fn agree_to_gate(&self, cluster: &str, gate: &str) -> Result<(), Fault> {
        let target = format!("agreement to version gate {gate} for ROSA cluster {cluster}");
        let url = self.url("clusters/{}/gate_agreements", &[cluster])?;
        let body = json!({"version_gate": {"id": gate}});
        let change = Change::create("AgreeToGate", target);
        self.adjust(change, Call::post(url, &body)).await
    }

    /// Schedules an upgrade for the earliest time that OCM allows.
    pub async fn schedule_upgrade(
        &self,
        target: Target<'_>,
        version: &str,
    ) -> Result<Upgrade, Fault> {
        let what = format!("upgrade of {} to {version}", target.describe());
        let change = Change::create("ScheduleUpgrade", what);
        self.create(change, target.url(self, None)?, &target.policy(version))
            .await
    }

    /// OCM refuses once the upgrade has started.
    pub async fn cancel_upgrade(&self, target: Target<'_>, id: &str) -> Result<(), Fault> {
        let what = format!("upgrade {id} of {}", target.describe());
        let change = Change::delete("CancelUpgrade", what);
        self.delete(change, target.url(self, Some(id))?).await
    }
}
