//! The resources that are made through Azure Service Operator.
//!
//! As upstream's, each object starts with the policy `skip`, under which ASO only looks. It gets
//! `manage` once ASO has found nothing there, or the resource has proved to be ours.

use std::time::Duration;

use capstan_arm::{Resource, covers, reason};
use capstan_azure_api::Tags;
use capstan_contract::names::CLUSTER_NAME_LABEL;
use capstan_reconcile::{Fault, Progress, Untyped, Why};
use serde_json::{Value, json};

use super::build::Build;
use super::layout::{Part, compact};
use super::objects::Object;
use super::secret;
use super::stage::{Stage, object_name};
use super::title::{Title, title};
use crate::aso::{self, CREDENTIAL_FROM, Metadata, RECONCILE_POLICY, SKIP, policy};
use crate::tags::{self, Update};

const APPLIED_TAGS: &str = "sigs.k8s.io/cluster-api-provider-azure-last-applied-tags";
/// ASO's reports wake the cluster. This is for what only Azure shows.
const POLL: Duration = Duration::from_secs(30);

impl Build<'_> {
    pub(super) async fn delegate(&self, part: &Part) -> Result<Progress, Fault> {
        let found = self.arm.get(&part.id).await?;
        let title = match &found {
            Some(found) => Some(title(self.arm, self.saved, part.stage, found).await?),
            None => None,
        };
        let object = self.inputs.objects.find(&part.id);
        if let Some(Title::Taken(why)) = title {
            // Two clusters can have found the name free at once.
            if let Some(object) = object.filter(|it| it.is_ours)
                && let Some(patch) = policy::running_as(&object.live, SKIP, false)
            {
                object.patch(self.pass.writer(), patch).await?;
            }
            return Err(Fault::Rejected(why));
        }
        let Some(object) = object else {
            self.create_object(part).await?;
            return Ok(waiting_for(part));
        };
        must_be_for(part, &object.live)?;
        if object.live.is_deleting() {
            return Ok(waiting_for(part));
        }
        if object.is_ours || (title == Some(Title::Ours) && self.was_ours(&object.live)) {
            let is_missing = object.ready_condition()["reason"] == "AzureResourceNotFound";
            let is_new = found.is_none() && is_missing;
            if is_new && let Some(waiting) = self.record_first(part) {
                return Ok(waiting);
            }
            // ASO puts back tags that were lost, but must not overwrite another's mark.
            let is_unmarked = found.iter().all(|it| tags::mark(&it.tags()).is_none());
            let is_managed = is_new
                || title == Some(Title::Ours)
                || (is_unmarked && policy::own(&object.live) == policy::MANAGE);
            let patch = self.changes(part, &object.live, found.as_ref(), is_managed);
            if patch != json!({}) {
                object.patch(self.pass.writer(), patch).await?;
                return Ok(waiting_for(part));
            }
        }
        if let Some(why) = unreadiness(object)? {
            return Ok(Progress::Pending(why, POLL));
        }
        Ok(match found.zip(title) {
            Some((found, title)) => self.settle(title, found),
            None => {
                let message = format!(
                    "{} is missing in Azure; Azure Service Operator restores it at its next resync",
                    part.stage.describe(&part.id)
                );
                Progress::pending("ResourceMissing", message, POLL)
            }
        })
    }

    async fn create_object(&self, part: &Part) -> Result<(), Fault> {
        let cluster = &self.saved.record.cluster;
        let mut object = json!({
            "metadata": {
                "name": object_name(&part.id),
                "labels": {CLUSTER_NAME_LABEL: cluster},
                "annotations": {RECONCILE_POLICY: SKIP, CREDENTIAL_FROM: secret::name(cluster)},
                "ownerReferences": [self.owner],
            },
            "spec": compact(part.body.clone()),
        });
        if part.stage.has_tags() {
            object["spec"]["tags"] = json!(self.new_tags(part));
        }
        if part.stage == Stage::Group {
            let applied = json!(self.additional_tags).to_string();
            object["metadata"]["annotations"][APPLIED_TAGS] = applied.into();
        }
        let (writer, kind) = (self.pass.writer(), part.stage.aso_kind()?);
        writer.apply_untyped(&kind, None, object).await.map(drop)
    }

    /// Some backup tools drop owner references.
    fn was_ours(&self, live: &Untyped) -> bool {
        let cluster = self.saved.record.cluster.as_str();
        live.controller().is_none()
            && live.label(CLUSTER_NAME_LABEL) == Some(cluster)
            && live.annotation(CREDENTIAL_FROM) == Some(&secret::name(cluster))
    }

    /// The merge patch that an object of ours needs.
    fn changes(
        &self,
        part: &Part,
        live: &Untyped,
        found: Option<&Resource>,
        is_managed: bool,
    ) -> Value {
        let own = if is_managed { policy::MANAGE } else { SKIP };
        let mut patch = policy::running_as(live, own, self.inputs.is_guarded).unwrap_or(json!({}));
        let cluster = self.saved.record.cluster.as_str();
        if live.annotation(CREDENTIAL_FROM) != Some(&secret::name(cluster)) {
            patch["metadata"]["annotations"][CREDENTIAL_FROM] = secret::name(cluster).into();
        }
        if live.label(CLUSTER_NAME_LABEL) != Some(cluster) {
            patch["metadata"]["labels"][CLUSTER_NAME_LABEL] = cluster.into();
        }
        if live
            .controller()
            .is_none_or(|it| self.owner["uid"] != it.uid.as_str())
        {
            let owners = aso::with_controller(live.metadata(), &self.owner);
            patch["metadata"]["ownerReferences"] = owners;
        }
        let spec = &live.json["spec"];
        let fields = part.body.as_object().filter(|_| part.stage != Stage::Group);
        for (name, wanted) in fields.into_iter().flatten() {
            let [actual, wanted] = [&spec[name], wanted].map(|it| compact(json!({name: it})));
            if !covers(&actual, &wanted) || !covers(&wanted, &actual) {
                patch["spec"][name] = wanted[name].clone();
            }
        }
        if part.stage.has_tags() {
            self.retag(part, live, found.is_none() && is_managed, &mut patch);
        }
        patch
    }

    fn retag(&self, part: &Part, live: &Untyped, is_to_be_made: bool, patch: &mut Value) {
        let actual: Tags =
            serde_json::from_value(live.json["spec"]["tags"].clone()).unwrap_or_default();
        let update = if part.stage == Stage::Group {
            let applied = tags::last_applied(&live.metadata, APPLIED_TAGS);
            if applied != *self.additional_tags {
                let text = json!(self.additional_tags).to_string();
                patch["metadata"]["annotations"][APPLIED_TAGS] = text.into();
            }
            Update::new(&actual, &applied, self.additional_tags)
        } else {
            self.tag_update(part, &actual)
        };
        let mut wanted = update.applied_to(actual.clone());
        // The object may be older than the record, and what it makes must carry this one's mark.
        if is_to_be_made {
            wanted = tags::marked(wanted, self.saved.proof.mark());
        }
        for key in actual.keys().chain(wanted.keys()) {
            if actual.get(key) != wanted.get(key) {
                patch["spec"]["tags"][key] = json!(wanted.get(key));
            }
        }
    }
}

fn waiting_for(part: &Part) -> Progress {
    let what = part.stage.describe(&part.id);
    let message = format!("Azure Service Operator is working on {what}");
    Progress::pending("WaitingForASO", message, POLL)
}

/// Objects are named within a namespace, and resources within a group.
fn must_be_for(part: &Part, live: &Untyped) -> Result<(), Fault> {
    let id = live.annotation("serviceoperator.azure.com/resource-id");
    match id.or(aso::text(&live.json, "/status/id")) {
        Some(id) if !part.id.is(id) => Err(Fault::rejected(
            "NameClash",
            format!(
                "{} would stand for {}, but already stands for {id}; use another name or namespace",
                aso::describe(live),
                part.stage.describe(&part.id)
            ),
        )),
        _ => Ok(()),
    }
}

/// What Azure has refused ASO is the fault that it would have been for us.
fn unreadiness(object: &Object) -> Result<Option<Why>, Fault> {
    let Some(why) = aso::unreadiness(&object.live) else {
        return Ok(None);
    };
    let (ready, what) = (object.ready_condition(), aso::describe(&object.live));
    let code = ready["reason"].as_str().unwrap_or_default();
    let reason = match code {
        _ if !["ResourceFailed", "ResourceRetrying"].contains(&&*why.reason) => {
            return Ok(Some(why));
        }
        // The report from before the object got the policy `manage`.
        "AzureResourceNotFound" if object.is_ours => {
            let message = format!("Azure Service Operator is creating {what}");
            return Ok(Some(Why::new("WaitingForASO", message)));
        }
        "RequestDisallowedByPolicy" => reason::POLICY_DENIED,
        "ScopeLocked" => reason::RESOURCE_LOCKED,
        "AuthorizationFailed" => reason::AUTHORIZATION_FAILED,
        _ if code.contains("Quota") || code.ends_with("LimitReached") => reason::QUOTA_EXCEEDED,
        _ if ready["severity"] == "Error" => "ResourceFailed",
        _ => return Ok(Some(why)),
    };
    let message = format!("Azure refused {what} ({code}); its Ready condition says why");
    Err(Fault::rejected(reason, message).with_detail(ready["message"].as_str().unwrap_or_default()))
}
