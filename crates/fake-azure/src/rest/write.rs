//! PUT, PATCH, POST and DELETE, as far as they are alike for all kinds.

use serde_json::{Value, json};

use super::envelope::{identify, locate};
use super::error::{Result, require};
use super::json::{at, default, each_object, get, guid, has, items, items_mut, merge, same, text};
use super::operations::Work;
use super::state::{State, is, state_of};
use super::{governance, path, read};

pub struct Call<'a> {
    pub method: &'a str,
    pub path: &'a str,
    pub body: Value,
    pub if_match: Option<&'a str>,
    pub if_none_match: bool,
}

pub struct Accepted {
    pub status: u16,
    /// None if all is done.
    pub work: Option<Work>,
}

/// The kinds whose changes are operations. Deleting a resource group is one too.
fn is_asynchronous(kind: &str) -> bool {
    match kind.strip_prefix(path::DNS_ZONE) {
        Some(child) => child.is_empty() || kind == path::DNS_LINK,
        None => {
            kind.starts_with("microsoft.network/")
                || kind.starts_with(path::MACHINE)
                || kind == path::DISK
        }
    }
}

impl State {
    /// A refusal changes nothing.
    pub fn write(&mut self, call: &Call) -> Result<Accepted> {
        let before = self.resources.clone();
        let mut accepted = self.attempt(call);
        let Ok(Accepted { work, .. }) = &mut accepted else {
            self.resources = before;
            return accepted;
        };
        if let Some(work) = work {
            self.preempt(work);
        }
        self.changes.push(format!("{} {}", call.method, call.path));
        let sent = self.sent.entry(call.path.to_lowercase()).or_default();
        match call.method {
            "PUT" => sent.clone_from(&call.body),
            "PATCH" => merge(sent, &call.body),
            _ => {}
        }
        accepted
    }

    fn attempt(&mut self, call: &Call) -> Result<Accepted> {
        let (method, id) = match (call.method, call.path.rsplit_once('/')) {
            ("POST", Some((id, _))) => ("POST", id),
            (method, _) => (method, call.path),
        };
        require!(
            !path::is_collection(id),
            405,
            "MethodNotAllowed",
            "{id} is no resource."
        );
        self.require_unlocked(method, id)?;
        if path::kind(id) == path::TAGS {
            self.retag(method, path::parent(id), &call.body)?;
            return Ok(Accepted {
                status: 200,
                work: None,
            });
        }
        self.require_parents(id)?;
        self.require_idle(method, id)?;
        let exists = self.find(id).is_some();
        let etag = self.find(path::root(id)).map(|it| text(it, "/etag"));
        let is_current = call
            .if_match
            .is_none_or(|it| exists && (it == "*" || Some(it) == etag));
        require!(
            is_current && !(call.if_none_match && exists),
            412,
            "PreconditionFailed",
            "{id} is not as the request's condition says."
        );
        let mut work = Work {
            target: id.into(),
            ..Work::default()
        };
        let status = match method {
            "DELETE" if !exists && path::kind(id) != path::GROUP => {
                return Ok(Accepted {
                    status: 204,
                    work: None,
                });
            }
            "DELETE" => self.delete(id, &mut work).map(|()| 202)?,
            "POST" => self
                .act(id, path::name(call.path), &call.body, &mut work)
                .map(|()| 202)?,
            "PATCH" => self.patch(id, &call.body, &mut work).map(|()| 200)?,
            _ => self
                .put(id, call.body.clone(), &mut work)
                .map(|()| if exists { 200 } else { 201 })?,
        };
        let kind = path::kind(id);
        if is_asynchronous(&kind) || (kind == path::GROUP && method == "DELETE") {
            let work = Some(work);
            return Ok(Accepted { status, work });
        }
        self.finish(&work, None)?;
        let status = if status == 202 { 200 } else { status };
        Ok(Accepted { status, work: None })
    }

    fn require_idle(&self, method: &str, id: &str) -> Result {
        let group = path::group(id).and_then(|it| self.find(it));
        require!(
            method == "DELETE" || group.is_none_or(|it| state_of(it) != "Deleting"),
            409,
            "ResourceGroupBeingDeleted",
            "The resource group of {id} is being deleted."
        );
        for running in self.running_on(id) {
            let is_deletion = running.work.removals.iter().any(|it| same(it, id));
            let is_network = path::kind(id).starts_with("microsoft.network/");
            let code = if is_network {
                "AnotherOperationInProgress"
            } else {
                "OperationNotAllowed"
            };
            require!(
                if is_deletion {
                    method == "DELETE"
                } else {
                    !is_network
                },
                409,
                code,
                "Another operation on {id} is in progress."
            );
        }
        Ok(())
    }

    fn delete(&mut self, id: &str, work: &mut Work) -> Result {
        let resource = self.existing(id)?;
        let members = self.members(resource);
        match &*path::kind(id) {
            // What blocks it shows only when the operation ends.
            path::GROUP => {}
            path::DNS_ZONE => {
                let mut links = self.of_kind(path::DNS_LINK);
                require!(
                    !links.any(|it| path::is_within(text(it, "/id"), id)),
                    409,
                    "CannotDeleteResource",
                    "{id} still has links."
                );
            }
            _ => self.require_unused(id)?,
        }
        for id in members.into_iter().chain([id.to_owned()]) {
            self.set_state(&id, "Deleting");
            work.removals.push(id);
        }
        Ok(())
    }

    fn patch(&mut self, id: &str, patch: &Value, work: &mut Work) -> Result {
        let mut body = self.existing(id)?.clone();
        let is_tags = patch
            .as_object()
            .is_some_and(|it| it.keys().all(|name| name == "tags"));
        require!(
            is_tags || !path::kind(id).starts_with("microsoft.network/"),
            400,
            "OnlyTagsSupportedForPatch",
            "Only the tags of {id} can be patched."
        );
        merge(&mut body, patch);
        if has(patch, "/tags") {
            *at(&mut body, "/tags") = patch["tags"].clone();
        }
        self.put(id, body, work)
    }

    fn put(&mut self, id: &str, mut body: Value, work: &mut Work) -> Result {
        require!(
            body.is_object(),
            400,
            "InvalidRequestContent",
            "The body is no object."
        );
        let Some((parent, list)) = path::holder(id) else {
            return self.put_root(id, body, None, work);
        };
        let mut whole = self.existing(parent)?.clone();
        let mut children = items(&whole, &list).to_vec();
        body["name"] = path::name(id).into();
        match children.iter_mut().find(|it| is(it, id)) {
            Some(child) => *child = body,
            None => children.push(body),
        }
        *at(&mut whole, &list) = children.into();
        self.put_root(parent, whole, Some(id), work)
    }

    /// `child` is set if the request was for that part of the body alone.
    fn put_root(
        &mut self,
        id: &str,
        mut body: Value,
        child: Option<&str>,
        work: &mut Work,
    ) -> Result {
        let (kind, cores) = (path::kind(id), self.cores());
        let before = self.find(id).cloned();
        let before = before.as_ref();
        // A resource keeps the spelling that it was made with.
        let id = &before.map_or_else(|| self.spelling(id), |it| text(it, "/id").to_owned());
        each_object(&mut body, &mut |fields| {
            fields.retain(|_, it| !it.is_null())
        });
        read::drop_derived(&kind, &mut body);
        identify(&mut body, id);
        self.require_allowed(child.unwrap_or(id))?;
        governance::check_name(&kind, path::name(id))?;
        governance::check_tags(&kind, get(&body, "/tags"))?;
        locate(&kind, &mut body, before)?;
        let children = self.identify_children(&kind, &mut body, before)?;

        match &*kind {
            path::ROLE => self.admit_role(&mut body, before)?,
            path::IDENTITY => {
                let ids = json!({"clientId": guid(), "principalId": guid(), "tenantId": guid()});
                let kept = before.map_or(&ids, |it| &it["properties"]);
                default(&mut body["properties"], kept);
            }
            path::MACHINE => self.admit_machine(&mut body, before)?,
            path::SCALE_SET => self.admit_scale_set(&mut body, before, work)?,
            _ if kind.starts_with("microsoft.compute/") => self.admit_compute(&kind, &mut body)?,
            _ if kind.starts_with("microsoft.network/") => {
                self.admit_network(&kind, &mut body, before)?;
            }
            _ => {}
        }
        self.store(body);
        self.check_references(id, before)?;
        self.drop_dangling_memberships();
        self.check_quota(cores)?;

        let state = match before {
            None if kind.starts_with("microsoft.compute/") => "Creating",
            _ => "Updating",
        };
        let changed = child.map_or(children, |it| vec![it.to_owned()]);
        for id in changed.into_iter().chain([id.clone()]) {
            self.set_state(&id, state);
            work.subjects.push(id);
        }
        Ok(())
    }

    /// The id of a new resource, with its parent as that is spelt.
    fn spelling(&self, id: &str) -> String {
        let parent = path::parent(id);
        let spelt = self.find(parent).map_or(parent, |it| text(it, "/id"));
        format!("{spelt}{}", &id[parent.len()..])
    }

    /// Returns their ids. Those that the body no longer has must not be in use.
    fn identify_children(
        &self,
        kind: &str,
        body: &mut Value,
        before: Option<&Value>,
    ) -> Result<Vec<String>> {
        let (parent, mut ids) = (text(body, "/id").to_owned(), Vec::<String>::new());
        for list in path::inline_lists(kind) {
            let pointer = format!("/properties/{list}");
            let old = before.map_or(&[][..], |it| items(it, &pointer));
            // Only a virtual network keeps the lists that a request leaves out.
            let kept = if kind == path::NETWORK { old } else { &[] };
            default(at(body, &pointer), &kept.into());
            for child in items_mut(body, &pointer) {
                let id = format!("{parent}/{list}/{}", text(child, "/name"));
                require!(
                    !id.ends_with('/') && !ids.iter().any(|it| same(it, &id)),
                    400,
                    "InvalidRequestFormat",
                    "Each of {list} needs a name of its own."
                );
                governance::check_name(&path::kind(&id), path::name(&id))?;
                read::drop_derived(&path::kind(&id), child);
                identify(child, &id);
                let state = old.iter().find(|it| is(it, &id)).map(state_of);
                *at(child, "/properties/provisioningState") = state.unwrap_or("Succeeded").into();
                ids.push(id);
            }
            let old = old.iter().map(|it| text(it, "/id"));
            for dropped in old.filter(|old| !ids.iter().any(|it| same(it, old))) {
                self.require_unused_outside(dropped, &parent)?;
            }
        }
        Ok(ids)
    }
}
