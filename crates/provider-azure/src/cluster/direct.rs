//! The resources that go to Resource Manager directly.

use capstan_arm::{Id, Resource, Seen, covers, merged};
use capstan_reconcile::{Fault, Progress};
use serde_json::{Value, json};

use super::build::{Build, begun, working};
use super::layout::{OUTBOUND_RULES, Part, compact};
use super::stage::Stage;
use super::title::{Title, title};

impl Build<'_> {
    pub(super) async fn make(&self, part: &Part) -> Result<Progress, Fault> {
        let Part { stage, id, .. } = part;
        let found = match self.arm.observe(id).await? {
            Seen::Busy(poll) => return Ok(working(*stage, id, poll)),
            Seen::Absent => return self.create(part).await,
            Seen::Present(found) => found,
        };
        let title = title(self.arm, self.saved, *stage, &found).await?;
        match &title {
            Title::Taken(why) => return Err(Fault::Rejected(why.clone())),
            Title::Brought => must_serve(part, &found)?,
            Title::Ours => {
                let dropped = self.dropped_entries(part);
                if let Some(body) = update(part, &found, &dropped) {
                    return Ok(begun(*stage, id, self.arm.replace(&found, &body).await?));
                }
                dropped.iter().for_each(|it| self.inputs.news.gone(it));
                if stage.has_tags() {
                    let update = self.tag_update(part, &found.tags());
                    update.send(self.arm, &found).await?;
                }
            }
        }
        Ok(self.settle(title, found))
    }

    async fn create(&self, part: &Part) -> Result<Progress, Fault> {
        if !self.is_needed(part).await? {
            return Ok(Progress::Done);
        }
        if let Some(waiting) = self.record_first(part) {
            return Ok(waiting);
        }
        let mut body = compact(part.body.clone());
        if part.stage.has_tags() {
            body["tags"] = json!(self.new_tags(part));
        }
        let step = self.arm.create(&part.id, &body).await?;
        Ok(begun(part.stage, &part.id, step))
    }

    /// The rules and front ends that the spec once put into the resource, and no longer has.
    fn dropped_entries(&self, part: &Part) -> Vec<Id> {
        let wanted: Vec<_> = part.entries().collect();
        let known = self.saved.record.parts.iter().chain(&self.applied_rules);
        let within =
            known.filter(|it| Stage::of(it).is_none() && it.parent().as_ref() == Some(&part.id));
        within.filter(|it| !wanted.contains(it)).cloned().collect()
    }
}

/// A resource that is not ours is never changed, so one that would have to be is in the way.
fn must_serve(part: &Part, found: &Resource) -> Result<(), Fault> {
    let mut needed = kept_up(part);
    match part.stage {
        Stage::Balancer | Stage::Link => {}
        Stage::DnsRecord => needed["properties"]["ttl"] = Value::Null,
        Stage::Peering => {
            let remote = needed["properties"]["remoteVirtualNetwork"].take();
            needed = json!({"properties": {"remoteVirtualNetwork": remote}});
        }
        _ => return Ok(()),
    }
    if covers(&found.json, &needed) {
        return Ok(());
    }
    let message = format!(
        "{} exists, was not made for this cluster, and differs from what the cluster needs; \
         remove it or use another name",
        part.stage.describe(&part.id)
    );
    Err(Fault::rejected("NameClash", message))
}

/// The part of a body that is kept up after creation.
fn kept_up(part: &Part) -> Value {
    let mut properties = part.body["properties"].clone();
    match part.stage {
        // The cluster's endpoint may be an address's name, and Azure fixes the rest at creation.
        Stage::Address => return json!({}),
        // These have differed between upstream's releases, which never changed them afterwards.
        Stage::Balancer => {
            if let Some(Value::Object(probe)) = properties.pointer_mut("/probes/0/properties") {
                probe.retain(|name, _| name != "intervalInSeconds" && name != "probeThreshold");
            }
        }
        Stage::Link => properties["registrationEnabled"] = Value::Null,
        _ => {}
    }
    json!({"properties": properties})
}

/// The body that brings a resource of ours to the spec, if it needs one. Others' entries stay.
fn update(part: &Part, found: &Resource, dropped: &[Id]) -> Option<Value> {
    let mut kept = found.clone();
    let lists = kept
        .json
        .get_mut("properties")
        .and_then(Value::as_object_mut);
    for (list, entries) in lists.into_iter().flatten() {
        if let Value::Array(entries) = entries {
            let id = |entry: &Value| {
                part.id
                    .child(list, entry["name"].as_str().unwrap_or_default())
            };
            entries.retain(|entry| !dropped.contains(&id(entry)));
        }
    }
    let wanted = kept_up(part);
    if kept == *found && !found.has_failed() && covers(&found.json, &wanted) {
        return None;
    }
    // Our outbound rule stays as it is, with its port allocation, but for the front ends that go.
    let rules = kept
        .json
        .pointer_mut(&format!("/properties/{OUTBOUND_RULES}"));
    for rule in rules.and_then(Value::as_array_mut).into_iter().flatten() {
        if let Some(Value::Array(used)) = rule.pointer_mut("/properties/frontendIPConfigurations") {
            used.retain(|it| {
                !(dropped.iter()).any(|id| id.is(it["id"].as_str().unwrap_or_default()))
            });
        }
    }
    Some(merged(&kept, &compact(wanted)))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::cluster::stage::SECURITY_GROUPS;

    #[test]
    fn an_update_changes_and_drops_only_our_own_rules() {
        let id = Id::subscription("s")
            .group("g")
            .resource(SECURITY_GROUPS, "n");
        let rule = |name, priority| json!({"name": name, "properties": {"priority": priority}});
        let with = |rules: &[Value]| json!({"properties": {"securityRules": rules}});
        let found = Resource {
            id: id.clone(),
            json: with(&[rule("theirs", 500), rule("OURS", 1), rule("Old", 2)]),
        };
        let part = |priority| Part {
            stage: Stage::SecurityGroup,
            id: id.clone(),
            body: with(&[rule("ours", priority)]),
            tags: Default::default(),
            own_tags: Default::default(),
            serves: Vec::new(),
        };
        assert_eq!(update(&part(1), &found, &[]), None);
        assert_eq!(
            update(&part(3), &found, &[id.child("securityRules", "old")]),
            Some(with(&[rule("theirs", 500), rule("ours", 3)]))
        );
    }
}
