//! Locks, policies, names, tags and role assignments.

use serde_json::{Value, json};

use super::error::{Result, require};
use super::json::{at, get, same, text};
use super::path::{self, is_within};
use super::state::{State, is};

impl State {
    pub fn require_unlocked(&self, method: &str, id: &str) -> Result {
        for (scope, level) in &self.locks {
            let is_locked = match method {
                "DELETE" => is_within(id, scope) || is_within(scope, id),
                _ => is_within(id, scope) && level == "ReadOnly",
            };
            require!(!is_locked, 409, "ScopeLocked", "{scope} is locked.");
        }
        Ok(())
    }

    pub fn require_allowed(&self, id: &str) -> Result {
        require!(
            !self.denied_kinds.contains(&path::kind(id)),
            403,
            "RequestDisallowedByPolicy",
            "{id} was disallowed by the policy \"Not allowed resource types\"."
        );
        Ok(())
    }

    pub fn retag(&mut self, method: &str, id: &str, body: &Value) -> Result {
        let mut tags = self.existing(id)?["tags"]
            .as_object()
            .cloned()
            .unwrap_or_default();
        let operation = if method == "PUT" {
            "Replace"
        } else {
            text(body, "/operation")
        };
        require!(
            ["Merge", "Delete", "Replace"].contains(&operation),
            400,
            "InvalidRequestContent",
            "{operation:?} is no operation on tags."
        );
        if operation == "Replace" {
            tags.clear();
        }
        for (name, value) in get(body, "/properties/tags")
            .as_object()
            .into_iter()
            .flatten()
        {
            if operation == "Delete" {
                tags.retain(|key, old| !same(key, name) || (value != "" && old != value));
            } else {
                let key = tags.keys().find(|key| same(key, name)).unwrap_or(name);
                tags.insert(key.clone(), value.clone());
            }
        }
        let tags = Value::from(tags);
        check_tags(&path::kind(id), &tags)?;
        if let Some(resource) = self.find_mut(id) {
            *at(resource, "/tags") = tags;
        }
        self.renew_etag(id);
        Ok(())
    }

    pub fn admit_role(&self, body: &mut Value, before: Option<&Value>) -> Result {
        let id = text(body, "/id").to_owned();
        let is_guid = |text: &str| text.len() == 36 && uuid::Uuid::try_parse(text).is_ok();
        let grant = |it: &Value| {
            let role = path::name(text(it, "/properties/roleDefinitionId"));
            let scope = path::parent(text(it, "/id"));
            [text(it, "/properties/principalId"), role, scope].map(str::to_lowercase)
        };
        let [principal, role, _] = grant(body);
        require!(
            is_guid(path::name(&id)),
            400,
            "InvalidRoleAssignmentId",
            "{id} needs a GUID."
        );
        require!(
            is_guid(&principal),
            400,
            "InvalidPrincipalId",
            "{principal:?} is no GUID."
        );
        require!(
            is_guid(&role),
            400,
            "InvalidRoleDefinitionId",
            "{role:?} is no GUID."
        );
        require!(
            before.is_none_or(|it| grant(it) == grant(body)),
            400,
            "RoleAssignmentUpdateNotPermitted",
            "The principal, role and scope of {id} cannot change."
        );
        require!(
            !self
                .of_kind(path::ROLE)
                .any(|it| !is(it, &id) && grant(it) == grant(body)),
            409,
            "RoleAssignmentExists",
            "The role assignment already exists."
        );
        *at(body, "/properties/scope") = path::parent(&id).into();
        *at(body, "/properties/principalType") = json!("ServicePrincipal");
        Ok(())
    }
}

pub fn check_name(kind: &str, name: &str) -> Result {
    let (longest, others) = match kind {
        path::GROUP => (90, "_.-()"),
        path::MACHINE | path::SCALE_SET | path::NETWORK => (64, "_.-"),
        _ if kind.starts_with(path::DNS_ZONE) => (253, "_.-@*"),
        _ => (80, "_.-"),
    };
    require!(
        name.chars().count() <= longest
            && name
                .chars()
                .all(|it| it.is_alphanumeric() || others.contains(it))
            && !name.ends_with('.'),
        400,
        "InvalidResourceName",
        "{name:?} may have {longest} letters, digits and {others}."
    );
    Ok(())
}

pub fn check_tags(kind: &str, tags: &Value) -> Result {
    let Some(tags) = tags.as_object() else {
        return Ok(());
    };
    let most = if kind.starts_with(path::DNS_ZONE) {
        15
    } else {
        50
    };
    require!(
        tags.len() <= most,
        400,
        "InvalidTag",
        "There may be {most} tags."
    );
    for (name, value) in tags {
        require!(
            name.len() <= 512 && !name.contains(['<', '>', '%', '&', '\\', '?', '/']),
            400,
            "InvalidTagNameCharacters",
            "The tag name {name:?} has a reserved character, or is too long."
        );
        require!(
            tags.keys().filter(|it| same(it, name)).count() == 1,
            400,
            "InvalidRequestContent",
            "The tag {name:?} is given twice."
        );
        require!(
            value.as_str().is_some_and(|it| it.chars().count() <= 256),
            400,
            "InvalidTagValueLength",
            "The tag {name:?} must be a text of at most 256 characters."
        );
    }
    Ok(())
}
