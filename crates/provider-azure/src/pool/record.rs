//! What a pool's scale set is called, and how it is removed.

use std::collections::BTreeSet;
use std::time::Duration;

use capstan_arm::{Arm, Id, Resource};
use capstan_azure_api::pool::{AzureMachinePool, AzureMachinePoolMachine};
use capstan_reconcile::{Fault, Ownership, Proof, Writer};
use serde::{Deserialize, Serialize};

use super::identities;
use super::roster::Member;
use crate::aso::Metadata;
use crate::identity::Binding;
use crate::machine::flow::{Flow, doomed, force_out, is_leaving, later};
use crate::machine::site::Site;
use crate::machine::{profile, record, role};

pub const SCALE_SETS: &str = "Microsoft.Compute/virtualMachineScaleSets";
/// Azure adds six characters, to make a NetBIOS name.
const LONGEST_WINDOWS_NAME: usize = 9;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Record {
    pub binding: Binding,
    pub cluster: String,
    pub group: String,
    pub name: String,
    /// Every role assignment that the spec has named.
    #[serde(skip_serializing_if = "BTreeSet::is_empty")]
    pub roles: BTreeSet<Id>,
    /// Every extension that the spec has named, in lower case. The others are not ours to remove.
    #[serde(skip_serializing_if = "BTreeSet::is_empty")]
    pub extensions: BTreeSet<String>,
    /// Likewise every identity.
    #[serde(skip_serializing_if = "BTreeSet::is_empty")]
    pub identities: BTreeSet<String>,
    /// The model's fingerprint and the bootstrap Secret's version when they were first seen. A
    /// scale set of the Go provider's is left as it is until they change.
    pub first_model: String,
    pub first_bootstrap: String,
    /// Read anew during deletion. Those that cannot be read yet may be protected, so it waits.
    #[serde(skip)]
    pub members: Option<Result<Vec<Member>, Fault>>,
}

impl Record {
    pub fn new(pool: &AzureMachinePool, site: &Site, previous: Option<&Self>) -> Self {
        // An edited provider id must not make us forget the scale set that we made.
        let previous = previous.filter(|it| [usual_name(pool), set_name(pool)].contains(&it.name));
        let mut record = previous.cloned().unwrap_or_else(|| Self {
            name: set_name(pool),
            ..Self::default()
        });
        record.binding = site.binding.clone();
        (record.cluster, record.group) = (site.cluster.clone(), site.group.clone());
        let role = role::wanted(
            &pool.spec.identities(),
            &record.scale_set(),
            &site.binding.subscription,
        );
        record.roles.extend(role.as_ref().and_then(role::id));
        let identity = profile::identity(&pool.spec.identities());
        let named = identities::names(&identity).map(str::to_lowercase);
        record.identities.extend(named);
        let extensions = pool.spec.template.vm_extensions.iter();
        record
            .extensions
            .extend(extensions.map(|it| it.name.to_lowercase()));
        record
    }

    pub fn group_id(&self) -> Id {
        Id::subscription(&self.binding.subscription).group(&self.group)
    }

    pub fn scale_set(&self) -> Id {
        self.group_id().resource(SCALE_SETS, &self.name)
    }

    pub fn judge(&self, proof: &Proof, set: &Resource) -> Ownership {
        record::judge(proof, set, &self.cluster, &set.id)
    }

    /// The instances go with their scale set, undrained, so that no Pod can hold up the deletion.
    pub async fn destroy(&self, writer: &Writer, arm: &Arm, proof: &Proof, poll: Duration) -> Flow {
        let members = self.members.clone().transpose()?.unwrap_or_default();
        if let Some(member) = members.iter().find(|it| it.is_protected()) {
            let message = format!(
                "{} or its Machine has the annotation capstan.dev/protect; remove it",
                member.object.name()
            );
            return Err(later("Protected", message, poll));
        }
        let set = match doomed(arm, &self.scale_set()).await? {
            Some(set) if self.judge(proof, &set).may_destroy()? => Some(set),
            _ => None,
        };
        for id in self
            .roles
            .iter()
            .filter(|_| !set.as_ref().is_some_and(is_leaving))
        {
            role::revoke(arm, proof, id, set.as_ref()).await?;
        }
        match &set {
            Some(set) => force_out(arm, set, poll).await,
            None => Ok(Self::disband(writer, &members).await?),
        }
    }

    async fn disband(writer: &Writer, members: &[Member]) -> Result<(), Fault> {
        for member in members {
            member.dismiss(writer).await?;
            // Without its Cluster, core would never get as far.
            if member.machine.is_some() {
                writer
                    .delete::<AzureMachinePoolMachine>(&member.object.metadata)
                    .await?;
            }
        }
        Ok(())
    }
}

pub fn set_name(pool: &AzureMachinePool) -> String {
    Id::parse(&pool.spec.provider_id).map_or_else(|| usual_name(pool), |id| id.name().into())
}

fn usual_name(pool: &AzureMachinePool) -> String {
    let name = pool.name();
    let is_too_long = pool.spec.template.os_disk.is_windows() && name.len() > LONGEST_WINDOWS_NAME;
    match name
        .get(name.len().saturating_sub(5)..)
        .filter(|_| is_too_long)
    {
        Some(end) => format!("win-{end}"),
        None => name.into(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_stored_record_keeps_opening() {
        let stored = serde_json::json!({
            "binding": {"subscription": "s", "environment": "", "identity": {"namespace": "a", "name": "i"}},
            "cluster": "demo", "group": "g", "name": "web", "extensions": ["customscript"],
            "roles": ["/subscriptions/s/providers/Microsoft.Authorization/roleAssignments/r"],
            "firstModel": "0123456789abcdef", "firstBootstrap": "7",
        });
        let record: Record = serde_json::from_value(stored.clone()).unwrap();
        assert_eq!(serde_json::json!(record), stored);
    }
}
