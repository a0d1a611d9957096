use std::collections::BTreeMap;

use capstan_api::Watched;
use capstan_aws_api::bootstrap::SecretKey;
use capstan_contract::{Cluster, Machine, MachinePool, owner_name};
use capstan_reconcile::{Fault, Reader, SecretData};
use serde::Serialize;

use super::Bootstrap;
use crate::eks::kubeconfig::{self, Endpoint};
use crate::eks::{control_plane_of, secrets};
use crate::meta;

const FAILED: &str = "DataSecretGenerationFailed";
/// What EKS chooses for a VPC within 10.0.0.0/8.
const USUAL_SERVICE_CIDR: &str = "172.20.0.0/16";

#[derive(Serialize)]
pub struct Inputs {
    pub cluster: String,
    pub is_for_pool: bool,
    pub target: Target,
    pub found: Option<SecretData>,
    sources: BTreeMap<String, SecretData>,
}

/// The cluster to join.
#[derive(Clone, Default, Serialize)]
pub struct Target {
    pub name: String,
    /// The VPC's, if it has one.
    pub ipv6_cidr: Option<String>,
    /// Empty unless the kind needs it.
    pub endpoint: Endpoint,
}

impl Inputs {
    pub(super) async fn read<B: Bootstrap>(
        reader: &Reader,
        config: &B,
    ) -> Result<Option<Self>, Fault> {
        let name = meta::name(config.meta());
        let is_owned_by = |kind| owner_name(config.meta(), kind).is_some();
        let is_for_machine = is_owned_by(&Machine::KIND);
        if !is_for_machine && !is_owned_by(&MachinePool::KIND) {
            let message = "no Machine or MachinePool owns this object yet";
            return Err(Fault::waiting("WaitingForOwner", message));
        }
        let found = reader.secret(name).await?;
        if let Some(found) = &found {
            if is_for_machine && (config.published() == name || secrets::is_tied_to(found, config))
            {
                return Ok(None);
            }
            secrets::require_owned(found, config)?;
        }
        if let Some(refusal) = config.refusals().first() {
            let message = format!("{} {}", refusal.field, refusal.message);
            return Err(Fault::rejected(FAILED, message));
        }
        let cluster = reader.cluster()?;
        let target = Target::read(reader, &cluster, B::NEEDS_ENDPOINT).await?;
        let mut sources = BTreeMap::new();
        for name in config.host().secrets() {
            let missing = || Fault::waiting(FAILED, format!("Secret {name} does not exist"));
            sources.insert(
                name.clone(),
                reader.secret(&name).await?.ok_or_else(missing)?,
            );
        }
        Ok(Some(Self {
            cluster: meta::name(&cluster.metadata).into(),
            is_for_pool: !is_for_machine,
            target,
            found,
            sources,
        }))
    }

    pub fn content(&self, source: &SecretKey) -> Result<Vec<u8>, Fault> {
        let secret = self.sources.get(&source.name);
        let unread = || Fault::transient(FAILED, format!("Secret {} was not read", source.name));
        Ok(secret.ok_or_else(unread)?.require(&source.key)?.to_vec())
    }
}

impl Target {
    /// A cluster's range never changes, but EKS's word on it arrives only after a takeover.
    pub fn without_service_cidr(&self) -> Self {
        let mut target = self.clone();
        target.endpoint.service_cidr.clear();
        target
    }

    async fn read(reader: &Reader, cluster: &Cluster, with_endpoint: bool) -> Result<Self, Fault> {
        let control_plane = control_plane_of(reader, cluster)?;
        if !cluster.infrastructure_provisioned {
            let message = "the cluster's infrastructure is not provisioned yet";
            return Err(Fault::waiting("WaitingForClusterInfrastructure", message));
        }
        let uninitialized = || {
            let message = "the control plane has no kubeconfig yet";
            Fault::waiting("WaitingForControlPlaneInitialization", message)
        };
        if !cluster.control_plane_initialized {
            return Err(uninitialized());
        }
        let mut endpoint = Endpoint::default();
        if with_endpoint {
            let name = kubeconfig::secret_name(meta::name(&cluster.metadata));
            let secret = reader.secret(&name).await?;
            endpoint = (secret.as_ref().and_then(Endpoint::read)).ok_or_else(uninitialized)?;
            if endpoint.service_cidr.is_empty() {
                let asked = cluster.network.service_cidrs.first();
                endpoint.service_cidr = asked.map_or(USUAL_SERVICE_CIDR, String::as_str).into();
            }
        }
        let spec = &control_plane.spec;
        Ok(Self {
            name: spec.eks_cluster_name.clone(),
            ipv6_cidr: (spec.network.vpc.ipv6.as_ref()).map(|it| it.cidr_block.clone()),
            endpoint,
        })
    }
}
