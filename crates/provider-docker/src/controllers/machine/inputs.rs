//! What a machine takes from its Machine, pool, Cluster and Secrets.

use capstan_api::{Watched, meta};
use capstan_contract::names::{MANAGED_BY_ANNOTATION, POOL_NAME_LABEL};
use capstan_contract::{Cluster, MachinePool, owner_name};
use capstan_docker_api::{DevCluster, DockerCluster};
use capstan_reconcile::{Fault, Reader, SecretData};
use serde::Serialize;

use super::stages::is_bootstrapped;
use crate::engine::IpFamily;
use crate::kinds::MachineKind;

/// A pool puts these on each member, whose Machine says neither until the node has joined.
pub const VERSION_ANNOTATION: &str = "capstan.dev/kubernetes-version";
pub const FAILURE_DOMAIN_ANNOTATION: &str = "capstan.dev/failure-domain";

#[derive(Serialize)]
pub struct Inputs {
    pub cluster: String,
    pub family: IpFamily,
    pub control_plane: bool,
    /// Whether a balancer that we keep has to list this machine.
    pub balanced: bool,
    pub leaving: bool,
    pub has_joined: bool,
    pub version: String,
    pub failure_domain: Option<String>,
    /// Not read once it has been run.
    pub bootstrap: Option<SecretData>,
    pub workload: Workload,
}

#[derive(Serialize)]
pub enum Workload {
    /// The cluster has neither a control plane provider nor a kubeconfig, so none is to come.
    Unknown,
    Starting,
    NoKubeconfig,
    Kubeconfig(SecretData),
}

impl Inputs {
    pub async fn read(reader: &Reader, object: &impl MachineKind) -> Result<Self, Fault> {
        let (machine, cluster, meta) = (reader.machine()?, reader.cluster()?, object.meta());
        let pool = owner_name(&machine.metadata, &MachinePool::KIND)
            .or(meta::label(meta, POOL_NAME_LABEL));
        let pool = pool
            .map(|name| reader.surviving::<MachinePool>(name))
            .transpose()?
            .flatten();
        let (secret, version) = match &pool {
            Some(pool) => (&pool.bootstrap_secret, &pool.version),
            None => (&machine.bootstrap_secret, &machine.version),
        };
        let bootstrap = match secret {
            _ if is_bootstrapped(object.status()) => None,
            _ if object.provider_id().is_empty() => {
                Some(reader.bootstrap_data(secret.as_deref()).await?)
            }
            Some(name) => reader.secret(name).await?,
            None => None,
        };
        let failure_domain = machine
            .failure_domain
            .as_deref()
            .or(meta::annotation(meta, FAILURE_DOMAIN_ANNOTATION));
        Ok(Self {
            cluster: meta::name(&cluster.metadata).to_owned(),
            family: IpFamily::of(&cluster.network.pod_cidrs, &cluster.network.service_cidrs)?,
            control_plane: machine.is_control_plane(),
            balanced: machine.is_control_plane()
                && (keeps::<DockerCluster>(reader, &cluster)?
                    || keeps::<DevCluster>(reader, &cluster)?),
            leaving: meta::is_deleting(&machine.metadata),
            has_joined: machine.node_name.is_some(),
            version: meta::annotation(meta, VERSION_ANNOTATION)
                .or(version.as_deref())
                .unwrap_or_default()
                .to_owned(),
            failure_domain: failure_domain.map(Into::into),
            bootstrap,
            workload: Workload::read(reader, &cluster).await?,
        })
    }
}

impl Workload {
    async fn read(reader: &Reader, cluster: &Cluster) -> Result<Self, Fault> {
        if cluster.control_plane.is_some() && !cluster.control_plane_initialized {
            return Ok(Self::Starting);
        }
        let secret = capstan_workload::secret_name(meta::name(&cluster.metadata));
        Ok(match reader.secret(&secret).await? {
            Some(kubeconfig) => Self::Kubeconfig(kubeconfig),
            None if cluster.control_plane.is_some() => Self::NoKubeconfig,
            None => Self::Unknown,
        })
    }
}

/// Whether the cluster's infrastructure is of this kind, and not managed by somebody else.
fn keeps<T: Watched>(reader: &Reader, cluster: &Cluster) -> Result<bool, Fault> {
    let Some(reference) = cluster.infrastructure.as_ref().filter(|to| to.is(&T::KIND)) else {
        return Ok(false);
    };
    let infrastructure = reader.get::<T>(&reference.name)?;
    Ok(
        infrastructure
            .is_none_or(|it| meta::annotation(it.meta(), MANAGED_BY_ANNOTATION).is_none()),
    )
}
