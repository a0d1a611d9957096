//! What must hold before a provider is asked to do anything.

use capstan_cache::{Key, Watched};
use capstan_contract::{Cluster, owner_name};
use capstan_door::Fault;

use super::Run;
use crate::gating::{self, GateState};
use crate::meta::Meta;
use crate::sources::wait_for;
use crate::standing::Standing;
use crate::steps::Steps;
use crate::{Reader, Role};

impl<S: Steps> Run<'_, S> {
    pub(super) fn check_preconditions(&self, standing: &Standing) -> Result<(), Fault> {
        let (reader, controller) = (self.reader, self.context.controller());
        let role = controller.declaration.role;
        if self.is_deleting() {
            return match &standing.protected {
                _ if standing.orphaned => Ok(()),
                Some(why) => Err(Fault::Waiting(why.clone())),
                None if role == Role::Cluster => members_are_gone(reader),
                None => Ok(()),
            };
        }
        if let GateState::Waiting(missing) | GateState::Syncing(missing) =
            gating::state(&self.context.shared, controller)
        {
            return Err(wait_for(&missing));
        }
        let unsupported = self.steps.unsupported(&self.subject.object);
        if !unsupported.is_empty() {
            let each = unsupported
                .iter()
                .map(|u| format!("{}: {}", u.field, u.message));
            return Err(Fault::rejected(
                "Unsupported",
                each.collect::<Vec<_>>().join("; "),
            ));
        }
        match role {
            Role::Cluster | Role::ControlPlane => reader.owner::<Cluster>().map(drop),
            Role::Machine => reader.machine().and_then(|_| reader.cluster()).map(drop),
            Role::MachinePool => reader.pool().and_then(|_| reader.cluster()).map(drop),
            Role::Part if reader.object.cluster_label().is_some() => reader.cluster().map(drop),
            Role::Part | Role::Standalone => Ok(()),
        }
    }
}

/// A cluster's network and credentials must outlast its machines.
fn members_are_gone(reader: &Reader) -> Result<(), Fault> {
    let own = &reader.object;
    let Some(name) = owner_name(own, &Cluster::KIND).or(own.cluster_label()) else {
        return Ok(());
    };
    let cluster = Key::new(own.key().namespace, name);
    for controller in &reader.context.shared.controllers {
        let declaration = &controller.declaration;
        let is_member = matches!(
            declaration.role,
            Role::Machine | Role::MachinePool | Role::Part
        );
        let Some(finalizer) = declaration.finalizer.filter(|_| is_member) else {
            continue;
        };
        let has_members = reader.peek_finalizer(controller.source, &cluster, finalizer)?;
        let unreadable = reader.context.shared.sources[controller.source].undecodable();
        if has_members
            || unreadable
                .iter()
                .any(|(key, _)| key.namespace == cluster.namespace)
        {
            let kind = declaration.kind.kind();
            let message =
                format!("cluster {name} still has {kind} objects; they are deleted first");
            return Err(Fault::waiting("WaitingForMachinesDeletion", message));
        }
    }
    Ok(())
}
