//! Brings a control plane or a node pool to the version that its spec names.

use capstan_api::ObjectMeta;
use capstan_ocm::{Gate, Ocm, Release, Target, Upgrade, Version};
use capstan_reconcile::{Condition, Fault, Pass, Truth, Why};

use crate::meta;

/// The id of the policy that we scheduled. No other is ever cancelled.
const SCHEDULED: &str = "capstan.dev/upgrade-policy";

pub struct Upgrader<'a> {
    pub pass: &'a Pass,
    pub ocm: &'a Ocm,
    pub target: Target<'a>,
    /// The object's condition that says whether it is upgrading.
    pub condition: &'static str,
    /// Whether version gates may be agreed to. Only control planes have them.
    pub acknowledged: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stage {
    Current,
    /// As `Current`, in the first run after an upgrade of ours.
    Finished,
    Underway,
}

impl Upgrader<'_> {
    pub async fn advance(
        &self,
        object: &mut ObjectMeta,
        running: &Version,
        wanted: Option<&Release>,
    ) -> Result<Stage, Fault> {
        let stage = self.step(object, running, wanted).await;
        let idle = |reason| Condition::new(self.condition, Truth::False, reason);
        match &stage {
            Ok(Stage::Current | Stage::Finished) => self.pass.condition(idle("upgraded".into())),
            Err(Fault::Rejected(why) | Fault::Waiting(why)) => {
                let blocked = idle(why.reason.clone()).message(&why.message);
                self.pass.condition(blocked.warning());
            }
            _ => {}
        }
        stage
    }

    async fn step(
        &self,
        object: &mut ObjectMeta,
        running: &Version,
        wanted: Option<&Release>,
    ) -> Result<Stage, Fault> {
        let wanted = wanted.filter(|wanted| wanted.raw() != running.raw());
        let ours = meta::annotation(object, SCHEDULED).map(str::to_owned);
        if wanted.is_none() && ours.is_none() {
            return Ok(Stage::Current);
        }
        for policy in self.ocm.upgrades(self.target).await? {
            let state = policy.state.value.as_str();
            let is_wanted = wanted.is_some_and(|wanted| wanted.raw() == policy.version);
            let is_ours = ours.as_ref() == Some(&policy.id);
            let is_over = state == "cancelled" || (state == "completed" && !is_wanted);
            if is_over || policy.version.is_empty() {
                continue;
            }
            if is_ours && !is_wanted && matches!(state, "pending" | "scheduled" | "failed") {
                self.ocm.cancel_upgrade(self.target, &policy.id).await?;
                meta::remove_annotation(object, SCHEDULED);
                let message = format!("cancelled the upgrade to {}", policy.version);
                self.pass.event("UpgradeCancelled", message);
            } else if is_ours || wanted.is_some() {
                if is_wanted && policy.schedule_type == "manual" {
                    // Also ours if the reply that scheduled it was lost.
                    meta::annotate(object, SCHEDULED, &policy.id);
                }
                return self.follow(&policy);
            }
        }
        let Some(wanted) = wanted else {
            meta::remove_annotation(object, SCHEDULED);
            return Ok(Stage::Finished);
        };
        refuse_downgrade(running, wanted)?;
        // An upgrade that ended after `running` was read has left no policy behind.
        if self.runs(wanted).await? {
            return Ok(Stage::Underway);
        }
        self.pass_gates(wanted).await?;
        let policy = self.ocm.schedule_upgrade(self.target, wanted.raw()).await?;
        meta::annotate(object, SCHEDULED, &policy.id);
        let message = format!("scheduled the upgrade to {}", wanted.raw());
        self.pass.event("UpgradeScheduled", message);
        self.follow(&policy)
    }

    async fn runs(&self, wanted: &Release) -> Result<bool, Fault> {
        let version = match self.target {
            Target::ControlPlane { cluster } => {
                self.ocm.cluster(cluster).await?.map(|it| it.version)
            }
            Target::NodePool { cluster, pool } => self
                .ocm
                .node_pool(cluster, pool)
                .await?
                .map(|it| it.version),
        };
        Ok(version.is_some_and(|version| version.raw() == wanted.raw()))
    }

    fn follow(&self, policy: &Upgrade) -> Result<Stage, Fault> {
        let (version, state) = (&policy.version, &policy.state);
        if state.value == "failed" {
            let message = format!(
                "OCM failed to upgrade to {version}; see the cluster's history in OCM, then remove \
                 the upgrade there or change spec.version"
            );
            return Err(Fault::rejected("UpgradeFailed", message).with_detail(&state.description));
        }
        let reason = match state.value.as_str() {
            "" => "pending",
            value => value,
        };
        let condition = Condition::new(self.condition, Truth::True, reason.to_owned());
        self.pass
            .condition(condition.message(format!("upgrading to version {version}")));
        Ok(Stage::Underway)
    }

    async fn pass_gates(&self, wanted: &Release) -> Result<(), Fault> {
        let Target::ControlPlane { cluster } = self.target else {
            return Ok(());
        };
        let gates = self.ocm.missing_gates(cluster, wanted.raw()).await?;
        if !gates.is_empty() && !self.acknowledged {
            return Err(Fault::Waiting(unacknowledged(wanted, &gates)));
        }
        for gate in &gates {
            self.ocm.agree_to_gate(cluster, &gate.id).await?;
        }
        Ok(())
    }
}

fn refuse_downgrade(running: &Version, wanted: &Release) -> Result<(), Fault> {
    let running = running.raw();
    if Release::new(running, "", "").is_ok_and(|running| running.semver() > wanted.semver()) {
        let message = format!(
            "version {running} is running, and OCM cannot go back to {}; set spec.version to \
             {running} or later",
            wanted.raw()
        );
        return Err(Fault::waiting("VersionBehind", message));
    }
    Ok(())
}

fn unacknowledged(wanted: &Release, gates: &[Gate]) -> Why {
    let describe = |gate: &Gate| {
        let parts = [
            &gate.description,
            &gate.warning_message,
            &gate.documentation_url,
        ];
        parts.map(|part| part.trim()).join(" ")
    };
    let mut gates: Vec<_> = gates.iter().map(describe).collect();
    gates.sort();
    let message = format!(
        "to upgrade to {}, read this and set spec.versionGate to Acknowledge: {}",
        wanted.raw(),
        gates.join("; ")
    );
    Why::new("WaitingForAcknowledge", message)
}
