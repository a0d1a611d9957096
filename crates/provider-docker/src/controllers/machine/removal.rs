//! Takes a machine away with nothing but its record and the engine.

use capstan_reconcile::{Fault, Ownership, Saved};

use super::{ROLES, Record};
use crate::balancer::{self, Balancer};
use crate::engine::{Container, Engine};
use crate::marks;

pub async fn destroy(engine: &Engine, saved: &Saved<Record>) -> Result<(), Fault> {
    let Saved { record, proof, .. } = saved;
    // Kept until the container is gone, or the cluster's pass would list it again.
    let _turn = match record.control_plane {
        true => Some(balancer::turn(&record.cluster).await),
        false => None,
    };
    let container = engine.container(&record.container).await?;
    if let Some(container) = &container
        && !marks::judge(proof, container, &record.cluster, &ROLES).may_destroy()?
    {
        return Ok(());
    }
    if record.control_plane {
        match leave_balancer(engine, saved, container.as_ref()).await {
            // A broken balancer holds up no deletion. The cluster's own pass retries, and reports it.
            Err(Fault::Rejected(why) | Fault::Transient(why)) => {
                tracing::warn!("Cannot take the machine out of the load balancer: {why}")
            }
            outcome => outcome?,
        }
    }
    match &container {
        Some(container) => engine.remove(container).await,
        None => Ok(()),
    }
}

async fn leave_balancer(
    engine: &Engine,
    saved: &Saved<Record>,
    node: Option<&Container>,
) -> Result<(), Fault> {
    let Saved { record, proof, .. } = saved;
    let found = engine
        .container(&balancer::container_name(&record.cluster))
        .await?;
    let Some(container) = found.filter(|it| marks::fits(it, &record.cluster, &[marks::BALANCER]))
    else {
        return Ok(());
    };
    let (namespace, mark) = (&proof.mark().namespace, marks::mark(&container));
    if mark
        .as_ref()
        .is_some_and(|mark| mark.namespace != *namespace)
    {
        return Ok(());
    }
    let mut balancer = Balancer::read(engine, &container, namespace).await?;
    let is_ours = match balancer.claimed_by() {
        _ if mark.is_some() => true,
        Some(claimant) => claimant == namespace,
        // As the Go provider left it: the lines for a machine that it made are that machine's.
        None => proof.owns(&record.container, None, Some(&record.container)) == Ownership::Ours,
    };
    if !is_ours {
        return Ok(());
    }
    let mut addresses: Vec<_> = node.iter().flat_map(|node| node.all_addresses()).collect();
    if addresses.is_empty() && !record.inherited_addresses.is_empty() {
        // Docker gives a stopped or removed container's address to the next one.
        let others = engine
            .containers(&[(marks::CLUSTER, &record.cluster)])
            .await?;
        let taken: Vec<_> = others.iter().flat_map(Container::all_addresses).collect();
        addresses.extend(
            record
                .inherited_addresses
                .iter()
                .filter(|address| !taken.contains(address)),
        );
    }
    balancer.remove_server(&record.container, &addresses).await
}
