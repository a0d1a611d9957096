//! What the provider does for a machine's Node.

use std::net::Ipv6Addr;

use capstan_api::Watched;
use capstan_contract::{Cluster, Machine};
use capstan_reconcile::{Fault, Reader, Writer};
use capstan_vsphere_api::VSphereMachine;
use capstan_workload::{Pool, SECRET_KEY, secret_name};
use serde_json::json;

use super::wanted::vm_name;
use crate::objects::{is_deleting, label, name};

/// Core copies labels of this domain from the Machine to its Node.
pub const HOST_LABEL: &str = "node.cluster.x-k8s.io/esxi-host";
const LONGEST_LABEL: usize = 63;

pub async fn label_host(writer: &Writer, machine: &Machine, host: &str) -> Result<(), Fault> {
    let value = label_value(host);
    if value.is_empty() || label(&machine.metadata, HOST_LABEL) == Some(&value) {
        return Ok(());
    }
    let patch = json!({"metadata": {"labels": {HOST_LABEL: value}}});
    writer.patch::<Machine>(machine.meta(), patch).await
}

fn label_value(host: &str) -> String {
    let mut host = host.split('%').next().unwrap_or_default();
    let suffix = if host.parse::<Ipv6Addr>().is_ok() {
        ".ipv6-literal"
    } else {
        ""
    };
    while host.len() > LONGEST_LABEL
        && let Some((shorter, _)) = host.rsplit_once('.')
    {
        host = shorter;
    }
    let allowed = |c: char| {
        if c.is_ascii_alphanumeric() || "._".contains(c) {
            c
        } else {
            '-'
        }
    };
    let value: String = host
        .chars()
        .chain(suffix.chars())
        .map(allowed)
        .take(LONGEST_LABEL)
        .collect();
    value.trim_matches(['-', '.', '_']).into()
}

/// Core deletes the Node that it has matched to a Machine, and knows nothing of one that joined
/// without a provider id. A cluster that cannot be reached holds up no deletion.
pub async fn remove_stray(
    workloads: &Pool,
    reader: &Reader,
    own: &VSphereMachine,
) -> Result<(), Fault> {
    let machine = reader.surviving_owner::<Machine>()?;
    let Some(machine) = machine.filter(|machine| machine.node_name.is_none()) else {
        return Ok(());
    };
    let cluster = reader.surviving::<Cluster>(&machine.cluster_name)?;
    if !cluster.is_some_and(|it| it.control_plane_initialized && !is_deleting(&it.metadata))
        || own.spec.provider_id.is_empty()
    {
        return Ok(());
    }
    let removal = async {
        let Some(secret) = reader.secret(&secret_name(&machine.cluster_name)).await? else {
            return Ok(());
        };
        let namespace = own.metadata.namespace.as_deref().unwrap_or_default();
        let workload = workloads.connect(
            namespace,
            &machine.cluster_name,
            secret.require(SECRET_KEY)?,
        )?;
        let node = workload
            .node(&vm_name(own, name(&machine.metadata))?)
            .await?;
        let is_ours = |id: &String| id.eq_ignore_ascii_case(&own.spec.provider_id);
        match node.filter(|node| node.provider_id.as_ref().is_none_or(is_ours)) {
            Some(node) => workload.delete(&node).await,
            None => Ok(()),
        }
    };
    match removal.await {
        Err(Fault::Halted) => return Err(Fault::Halted),
        Err(fault) => tracing::warn!("The machine's Node, if it has one, stays: {fault}"),
        Ok(()) => {}
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn any_host_name_makes_a_label() {
        let long = format!("{}.{}.example.com", "a".repeat(30), "b".repeat(30));
        for (host, value) in [
            ("esx-1.example.com", "esx-1.example.com"),
            ("192.0.2.1", "192.0.2.1"),
            ("2001:db8::1%vmk0", "2001-db8--1.ipv6-literal"),
            (&long, &long[..61]),
            ("hôte (1)", "h-te--1"),
        ] {
            assert_eq!(label_value(host), value);
        }
    }
}
