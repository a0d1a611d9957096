use std::collections::BTreeSet;

use capstan_api::Watched;
use capstan_aws_api::eks::{AwsManagedCluster, AwsManagedControlPlane};
use capstan_aws_api::machine::AwsMachine;
use capstan_aws_api::pool::AwsMachinePool;
use capstan_reconcile::{Fault, Progress, Reader};
use serde::Serialize;

use crate::eks::{kubeconfig, secrets};
use crate::meta;

#[derive(Serialize)]
pub struct Inputs {
    pub cluster: String,
    pub service_cidrs: Vec<String>,
    /// Those of the nodes that EKS does not manage, and so does not admit by itself.
    pub instance_profiles: BTreeSet<String>,
    /// Not the Secret's version, or each new token would end a back-off.
    kubeconfig: Result<bool, String>,
}

impl Inputs {
    pub async fn read(reader: &Reader, object: &AwsManagedControlPlane) -> Result<Self, Fault> {
        let cluster = reader.cluster()?;
        let name = meta::name(&cluster.metadata);
        let own_kinds = [AwsManagedCluster::KIND, AwsManagedControlPlane::KIND];
        let others = cluster.infrastructure.as_ref();
        let others = others.filter(|it| !own_kinds.iter().any(|kind| it.is(kind)));
        if let Some(other) = others.filter(|_| !cluster.infrastructure_provisioned) {
            let message = format!("{} {} is not provisioned yet", other.kind, other.name);
            return Err(Fault::waiting("WaitingForClusterInfrastructure", message));
        }
        let kubeconfig = match reader.secret(&kubeconfig::secret_name(name)).await? {
            Some(secret) => secrets::require_owned(&secret, object).map(|()| true),
            None => Ok(false),
        };
        let machines = reader.in_cluster::<AwsMachine>(name)?;
        let pools = reader.in_cluster::<AwsMachinePool>(name)?;
        let profiles = (machines.iter().map(|it| &it.spec.iam_instance_profile))
            .chain((pools.iter()).map(|it| &it.spec.aws_launch_template.iam_instance_profile));
        // A profile may be given by its ARN.
        let profiles = profiles.filter_map(|it| it.trim().rsplit('/').next());
        Ok(Self {
            cluster: name.into(),
            service_cidrs: cluster.network.service_cidrs.clone(),
            instance_profiles: profiles
                .filter(|it| !it.is_empty())
                .map(Into::into)
                .collect(),
            kubeconfig: kubeconfig.map_err(|fault| fault.why().message),
        })
    }

    /// Done once Cluster API has a kubeconfig.
    pub fn kubeconfig(&self) -> Result<Progress, Fault> {
        let name = kubeconfig::secret_name(&self.cluster);
        match &self.kubeconfig {
            Ok(true) => Ok(Progress::Done),
            Ok(false) => Err(Fault::waiting(
                "WaitingForKubeconfig",
                format!("Secret {name} is not written yet; if this lasts, see the Events"),
            )),
            Err(clash) => Err(Fault::waiting("NameClash", clash)),
        }
    }
}
