//! Upgrade policies and version gates. An upgrade runs at the fake's pace, not at its `next_run`.

use jiff::{SignedDuration, Timestamp};
use serde_json::{Value, json};

use super::Service;
use super::store::{merged, parent};
use super::versions::{self, number};
use crate::message::{Outcome, Refusal, Reply, Request, items, new_id, now, require, text};

const NOTICE: SignedDuration = SignedDuration::from_mins(5);
const GATE_PREFIX: &str = "gate-";

impl Service<'_> {
    pub(super) fn schedule(
        &mut self,
        request: &Request,
        cluster: &Value,
        policies: &str,
        body: &Value,
    ) -> Outcome {
        let target = self.org.get(upgraded(policies))?;
        let of_pool = target["kind"] == "NodePool";
        let kind = if of_pool { "NodePool" } else { "ControlPlane" };
        require(
            body["upgrade_type"] == kind && body["schedule_type"] == "manual",
            format!("The fake serves only manual upgrades of type '{kind}' here"),
        )?;
        let next_run = text(&body["next_run"]).parse::<Timestamp>();
        require(
            next_run.is_ok_and(|next_run| next_run >= Timestamp::now() + NOTICE),
            "Attribute 'next_run' must be at least 5 minutes from now",
        )?;
        let (from, to) = (&target["version"], &body["version"]);
        require(
            items(&from["available_upgrades"]).contains(to),
            format!(
                "Version {to} is not an available upgrade of {}",
                from["raw_id"]
            ),
        )?;
        require(
            self.org.children(policies).is_empty(),
            "There is already an upgrade policy",
        )?;
        let to = number(to);
        if !of_pool && to.minor > number(&from["raw_id"]).minor {
            self.check_gate(cluster, &format!("{}.{}", to.major, to.minor))?;
        }
        if request.parameter("dryRun") == "true" {
            return Ok(Reply::empty(204));
        }
        let filled = json!({
            "cluster_id": cluster["id"],
            "creation_timestamp": now(),
            "state": {"value": "pending", "description": "Upgrade policy defined"},
        });
        let kind = format!("{kind}UpgradePolicy");
        let path = self
            .org
            .add(policies, &new_id(), &kind, merged(body, &filled));
        self.org.start(&path);
        self.show(201, &path)
    }

    pub(super) fn cancel(&mut self, path: &str) -> Outcome {
        require(
            self.org.get(path)?["state"]["value"] != "started",
            "An upgrade that has started cannot be cancelled",
        )?;
        self.org.remove(path);
        Ok(Reply::empty(204))
    }

    pub(super) fn agree(&mut self, agreements: &str, body: &Value) -> Outcome {
        let id = text(&body["version_gate"]["id"]);
        let Some(minor) = id.strip_prefix(GATE_PREFIX) else {
            return Err(Refusal::new(404, format!("Version gate '{id}' not found")));
        };
        require(
            self.org.get(&format!("{agreements}/{id}")).is_err(),
            format!("Version gate '{id}' is already agreed"),
        )?;
        let agreement = json!({"agreed_timestamp": now(), "version_gate": gate(minor)});
        let path = self
            .org
            .add(agreements, id, "VersionGateAgreement", agreement);
        self.show(201, &path)
    }

    /// Says whether another state follows. A finished policy disappears.
    pub(super) fn step_upgrade(&mut self, path: &str, policy: &Value) -> bool {
        let next = match text(&policy["state"]["value"]) {
            "pending" => "scheduled",
            "scheduled" => "started",
            "started" => {
                self.org.edit(upgraded(parent(path)), |target| {
                    let group = text(&target["version"]["channel_group"]);
                    target["version"] =
                        json!({"id": versions::id(text(&policy["version"]), group)});
                });
                self.org.remove(path);
                self.refresh_versions();
                return false;
            }
            _ => return false,
        };
        let state = json!({"value": next, "description": format!("Upgrade {next}")});
        self.org.edit(path, |policy| policy["state"] = state);
        true
    }

    /// Fills in each version from its id. A node pool can go no further than its control plane.
    pub fn refresh_versions(&mut self) {
        let mut ceiling = None;
        // A cluster's path sorts just before those of its pools.
        for document in self.org.documents.values_mut() {
            let Some(version) = self.catalogue.find(text(&document["version"]["id"])) else {
                continue;
            };
            let mut version = version.clone();
            if document["kind"] == "Cluster" {
                ceiling = Some(number(&version["raw_id"]));
            } else if let Some(upgrades) = version["available_upgrades"].as_array_mut() {
                upgrades.retain(|upgrade| Some(number(upgrade)) <= ceiling);
            }
            document["version"] = version;
        }
    }

    fn check_gate(&self, cluster: &Value, minor: &str) -> Outcome<()> {
        let id = text(&cluster["id"]);
        let agreement = format!("clusters/{id}/gate_agreements/{GATE_PREFIX}{minor}");
        self.org.get(&agreement).map(drop).map_err(|_| Refusal {
            status: 400,
            reason: "There are missing version gate agreements for this cluster".into(),
            details: vec![gate(minor)],
        })
    }
}

/// The path of the cluster or node pool that a collection of policies belongs to.
fn upgraded(policies: &str) -> &str {
    parent(policies).trim_end_matches("/control_plane")
}

fn gate(minor: &str) -> Value {
    json!({
        "kind": "VersionGate",
        "id": format!("{GATE_PREFIX}{minor}"),
        "version_raw_id_prefix": minor,
        "description": format!("OpenShift {minor} removes deprecated APIs."),
        "warning_message": "Check that no workload uses them.",
        "documentation_url": format!("https://docs.rosa.invalid/{minor}"),
    })
}
