//! What the deletion of a resource group would take along.

use capstan_api::Watched;
use capstan_azure_api::AzureASOManagedControlPlane;
use capstan_contract::names::{CLUSTER_NAME_LABEL, PAUSED_ANNOTATION};
use capstan_contract::{Cluster, owner_name};
use capstan_reconcile::{Fault, KindName, Reader, Untyped, Why};

use crate::aso::{self, Metadata};

#[derive(PartialEq)]
pub enum Shelter {
    Nobody,
    /// A cluster that is not ours to delete.
    Stranger,
    /// Our own cluster, which must not be deleted for now.
    Held(Why),
}

/// Whom an object shelters, if it is a resource group. Only its namespace is searched.
pub async fn shelter(reader: &Reader, kind: &KindName, group: &Untyped) -> Result<Shelter, Fault> {
    let mut shelter = Shelter::Nobody;
    if !aso::is_kind(kind, &aso::RESOURCE_GROUP) {
        return Ok(shelter);
    }
    let own_cluster = reader.cluster_name()?;
    for inside in aso::all(reader, &aso::MANAGED_CLUSTER).await? {
        if !aso::lies_in(&inside, group) || inside.is_deleting() {
            continue;
        }
        let Some(name) = inside.controlled_by(&AzureASOManagedControlPlane::KIND) else {
            return Ok(Shelter::Stranger);
        };
        let Some(plane) = reader.surviving::<AzureASOManagedControlPlane>(name)? else {
            continue;
        };
        let cluster =
            owner_name(&plane.metadata, &Cluster::KIND).or(plane.label(CLUSTER_NAME_LABEL));
        if cluster != own_cluster.as_deref() || plane.is_orphaned() {
            return Ok(Shelter::Stranger);
        }
        if plane.is_protected() || plane.annotation(PAUSED_ANNOTATION).is_some() {
            let message = format!(
                "{} holds the cluster of control plane {name}, which is protected or paused",
                aso::describe(group)
            );
            shelter = Shelter::Held(Why::new("Protected", message));
        }
    }
    Ok(shelter)
}
