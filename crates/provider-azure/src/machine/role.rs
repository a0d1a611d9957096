//! The role of a system-assigned identity.

use aws_lc_rs::digest::{SHA256, digest};
use capstan_arm::{Arm, Id, Resource};
use capstan_azure_api::Tags;
use capstan_azure_api::machine::{Identities, IdentityRole, SYSTEM_ASSIGNED};
use capstan_reconcile::{Fault, Mark, Ownership, Proof};
use serde_json::json;

use super::flow::{Flow, creating, describe, pace};
use super::profile::given;
use crate::tags;

pub const ROLE_ASSIGNMENT_READY: &str = "RoleAssignmentReady";
const CONTRIBUTOR: &str = "b24988ac-6180-42a0-ab88-20f7382dd24c";
const PRINCIPAL: &str = "/identity/principalId";

/// The spec's role with its defaults, if the identity is of that kind.
pub fn wanted(
    identities: &Identities<'_>,
    holder: &Id,
    subscription: &str,
) -> Option<IdentityRole> {
    if identities.kind != SYSTEM_ASSIGNED {
        return None;
    }
    let mut role = identities.role.cloned().unwrap_or_default();
    let definitions = "providers/Microsoft.Authorization/roleDefinitions";
    let name = given(identities.deprecated_role_name).map_or_else(|| name_for(holder), Into::into);
    for (field, default) in [
        (&mut role.name, name),
        (&mut role.scope, format!("/subscriptions/{subscription}/")),
        (
            &mut role.definition_id,
            format!("/subscriptions/{subscription}/{definitions}/{CONTRIBUTOR}"),
        ),
    ] {
        if field.is_empty() {
            *field = default;
        }
    }
    Some(role)
}

/// For an object that no webhook has seen. It must be the same on every run.
fn name_for(holder: &Id) -> String {
    let hash = digest(&SHA256, holder.to_string().to_lowercase().as_bytes());
    let bytes = hash.as_ref().first_chunk().copied().unwrap_or_default();
    uuid::Builder::from_random_bytes(bytes)
        .into_uuid()
        .to_string()
}

pub fn id(role: &IdentityRole) -> Option<Id> {
    let scope = Id::parse(role.scope.trim().trim_end_matches('/'))?;
    Some(scope.resource("Microsoft.Authorization/roleAssignments", role.name.trim()))
}

pub async fn assign(arm: &Arm, proof: &Proof, role: &IdentityRole, holder: &Resource) -> Flow {
    let id = id(role).ok_or_else(|| {
        let message = "systemAssignedIdentityRole.scope must be a resource id";
        Fault::rejected("InvalidConfiguration", message)
    })?;
    let principal = holder.text(PRINCIPAL).ok_or_else(|| {
        let message = format!(
            "{} has no system-assigned identity yet",
            describe(&holder.id)
        );
        Fault::transient("IdentityMissing", message)
    })?;
    match arm.get(&id).await? {
        Some(found) if is_held_by(&found, holder) => return Ok(()),
        // Its principal went with an earlier VM or scale set, and cannot be changed.
        Some(found) => {
            judge(proof, &found).require()?;
            return Err(creating(&id, pace(arm.delete(&id).await?)));
        }
        None => {}
    }
    let Mark {
        namespace,
        name,
        token,
    } = proof.mark();
    let body = json!({"properties": {
        "principalId": principal,
        // Spares the lookup of a principal that may not have replicated yet.
        "principalType": "ServicePrincipal",
        "roleDefinitionId": role.definition_id.trim(),
        // An assignment takes no tags.
        "description": format!("{}={namespace}/{name}/{token}", tags::MARK),
    }});
    arm.create(&id, &body).await?;
    Ok(())
}

/// `holder` must have been shown to be ours. An assignment dies with its principal, so a refusal
/// holds up no deletion.
pub async fn revoke(
    arm: &Arm,
    proof: &Proof,
    id: &Id,
    holder: Option<&Resource>,
) -> Result<(), Fault> {
    if !id.is_a("Microsoft.Authorization/roleAssignments") {
        return Ok(());
    }
    let removal = async {
        if let Some(found) = arm.get(id).await?
            && (holder.is_some_and(|it| is_held_by(&found, it))
                || judge(proof, &found).may_destroy()?)
        {
            arm.delete(id).await?;
        }
        Ok(())
    };
    match removal.await {
        Err(Fault::Rejected(why)) if why.reason != capstan_arm::reason::RESOURCE_LOCKED => {
            tracing::warn!("The role assignment {id} is left behind: {why}");
            Ok(())
        }
        outcome => outcome,
    }
}

fn is_held_by(assignment: &Resource, holder: &Resource) -> bool {
    let both = assignment
        .text("/properties/principalId")
        .zip(holder.text(PRINCIPAL));
    both.is_some_and(|(assigned, own)| assigned.eq_ignore_ascii_case(own))
}

fn judge(proof: &Proof, assignment: &Resource) -> Ownership {
    let note = assignment
        .text("/properties/description")
        .and_then(|it| it.split_once('='));
    let note: Tags = note
        .map(|(key, value)| (key.into(), value.into()))
        .into_iter()
        .collect();
    proof.owns(&describe(&assignment.id), tags::mark(&note).as_ref(), None)
}
