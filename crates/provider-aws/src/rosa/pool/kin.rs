//! What the other objects of a pool's cluster mean for it.

use std::sync::Arc;

use capstan_api::Watched;
use capstan_aws_api::{RosaControlPlane, RosaMachinePool};
use capstan_contract::Cluster;
use capstan_reconcile::{Fault, Reader};

use super::FINALIZER;
use crate::meta;

/// `None` if the Cluster is being deleted, or its control plane is or has been.
pub fn staying_control_plane(reader: &Reader) -> Result<Option<Arc<RosaControlPlane>>, Fault> {
    let Some(name) = reader.cluster_name()? else {
        return Ok(None);
    };
    let control_plane = match reader.surviving::<Cluster>(&name)? {
        Some(cluster) if meta::is_deleting(&cluster.metadata) => None,
        Some(cluster) => match cluster
            .control_plane
            .as_ref()
            .filter(|it| it.is(&RosaControlPlane::KIND))
        {
            Some(reference) => reader.surviving::<RosaControlPlane>(&reference.name)?,
            None => None,
        },
        None => reader.in_cluster::<RosaControlPlane>(&name)?.pop(),
    };
    Ok(control_plane.filter(|it| !meta::is_deleting(&it.metadata)))
}

/// Of the objects that name one node pool, the first to have acted keeps it.
pub fn refuse_namesake(reader: &Reader, object: &RosaMachinePool) -> Result<(), Fault> {
    let rank = |it: &RosaMachinePool| {
        let metadata = &it.metadata;
        (
            !has_acted(it),
            metadata.creation_timestamp.clone(),
            metadata.name.clone(),
        )
    };
    let namesakes = namesakes(reader, object)?;
    let Some(holder) = namesakes.iter().find(|other| rank(other) < rank(object)) else {
        return Ok(());
    };
    let message = format!(
        "node pool {} is managed by ROSAMachinePool {}; edit that one, or use another nodePoolName",
        object.spec.node_pool_name,
        meta::name(&holder.metadata)
    );
    Err(Fault::waiting("NameClash", message))
}

/// Whether another object that stays has also managed this node pool, as the Go provider allowed.
pub fn has_heir(reader: &Reader, object: &RosaMachinePool) -> bool {
    let namesakes = namesakes(reader, object).unwrap_or_default();
    namesakes
        .iter()
        .any(|other| has_acted(other) && !meta::is_deleting(&other.metadata))
}

fn namesakes(
    reader: &Reader,
    object: &RosaMachinePool,
) -> Result<Vec<Arc<RosaMachinePool>>, Fault> {
    let cluster = reader.cluster_name()?.unwrap_or_default();
    let mut pools = reader.in_cluster::<RosaMachinePool>(&cluster)?;
    pools.retain(|other| {
        other.spec.node_pool_name == object.spec.node_pool_name
            && other.metadata.name != object.metadata.name
    });
    Ok(pools)
}

fn has_acted(object: &RosaMachinePool) -> bool {
    meta::has_finalizer(&object.metadata, FINALIZER)
}
