//! Does for a Node what a cloud controller manager would.

use std::net::IpAddr;
use std::time::Duration;

use capstan_reconcile::{Fault, Pass, Progress};
use capstan_workload::{Address, Node, Pool, SECRET_KEY, secret_name};

use super::inputs::{Inputs, Workload};

const UNINITIALIZED_TAINT: &str = "node.cloudprovider.kubernetes.io/uninitialized";

pub struct Wanted<'a> {
    pub name: &'a str,
    pub provider_id: &'a str,
    pub addresses: &'a [IpAddr],
}

impl Wanted<'_> {
    pub async fn apply(
        &self,
        pass: &Pass,
        workloads: &Pool,
        namespace: &str,
        inputs: &Inputs,
        poll: Duration,
    ) -> Result<Progress, Fault> {
        let kubeconfig = match &inputs.workload {
            _ if inputs.leaving => {
                return Err(Fault::waiting("Deleting", "the Machine is being deleted"));
            }
            Workload::Unknown => return Ok(Progress::Done),
            Workload::Starting => {
                return Err(Fault::waiting(
                    "WaitingForControlPlaneInitialized",
                    "the control plane is not initialized yet",
                ));
            }
            Workload::NoKubeconfig => {
                let message = format!("Secret {} does not exist", secret_name(&inputs.cluster));
                return Err(Fault::waiting("WaitingForKubeconfig", message));
            }
            Workload::Kubeconfig(secret) => secret.require(SECRET_KEY)?,
        };
        let workload = workloads.connect(namespace, &inputs.cluster, kubeconfig)?;
        pass.release_worker();
        let Some(node) = workload.node(self.name).await? else {
            return Ok(Progress::pending(
                "WaitingForNode",
                format!("Node {} has not registered yet", self.name),
                poll,
            ));
        };
        workload.update(&node, |node| self.edit(node)).await?;
        Ok(Progress::Done)
    }

    fn edit(&self, node: &mut Node) {
        node.provider_id
            .get_or_insert_with(|| self.provider_id.to_owned());
        // Without the taint, the kubelet reports its own addresses.
        if !node
            .taints
            .iter()
            .any(|taint| taint.key == UNINITIALIZED_TAINT)
        {
            return;
        }
        node.taints.retain(|taint| taint.key != UNINITIALIZED_TAINT);
        for address in self.addresses {
            let address = Address {
                kind: "InternalIP".to_owned(),
                address: address.to_string(),
            };
            if !node.addresses.contains(&address) {
                node.addresses.push(address);
            }
        }
    }
}
