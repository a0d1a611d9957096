//! AzureASOManagedControlPlane: the ManagedCluster, its address, version and kubeconfig.

mod kubeconfig;
mod managed_cluster;

use capstan_api::Watched;
use capstan_azure_api::{
    AzureASOManagedCluster, AzureASOManagedControlPlane, AzureASOManagedMachinePool, ClusterStatus,
    Embedded, Endpoint,
};
use capstan_contract::MachinePool;
use capstan_reconcile::{
    Controller, Declaration, Fault, Pass, Progress, Reader, Role, Untyped, Writer,
};
use k8s_openapi::api::core::v1::Secret;
use serde::Serialize;

use crate::aks::resources::{self, Leave, Owner, Resources, Wanted};
use crate::aso::{self, MANAGED_CLUSTER, Metadata};
use kubeconfig::Kubeconfig;

const FINALIZER: &str = "azureasomanagedcontrolplane.infrastructure.cluster.x-k8s.io";
const API_SERVER_PORT: i32 = 443;

pub struct ControlPlanes;

#[derive(Serialize)]
pub struct Inputs {
    resources: Resources,
    host: Option<String>,
    version: Option<String>,
    kubeconfig: Kubeconfig,
}

impl Owner for AzureASOManagedControlPlane {
    fn resources(&self) -> &[Embedded] {
        &self.spec.resources
    }

    fn common_status(&self) -> &ClusterStatus {
        &self.status.common
    }
}

impl Controller for ControlPlanes {
    type Object = AzureASOManagedControlPlane;
    type Inputs = Inputs;

    fn declare(&self) -> Declaration {
        resources::declaration::<Self::Object>(Role::ControlPlane, FINALIZER)
            .uses::<MachinePool>()
            .uses::<AzureASOManagedMachinePool>()
            .fetches::<Secret>()
            // Where owner references are policed, adding one takes the right to delete.
            .writes::<Secret>(&["create", "delete", "patch"])
    }

    async fn inputs(&self, reader: &Reader, object: &Self::Object) -> Result<Inputs, Fault> {
        let cluster = reader.cluster()?;
        let kind = AzureASOManagedCluster::KIND;
        resources::partner(&cluster.infrastructure, "infrastructureRef", &kind)?;
        let mut wanted = Wanted::list(object)?;
        let principal = Wanted::principal(&mut wanted, &MANAGED_CLUSTER)?;
        managed_cluster::complete(reader, principal, &cluster, &object.spec.version).await?;
        let resources = Resources::observe(reader, object, wanted).await?;
        let live = resources.live(&MANAGED_CLUSTER).map(|live| &**live);
        Ok(Inputs {
            host: live.and_then(host),
            version: live.and_then(version),
            kubeconfig: Kubeconfig::read(reader, object, &cluster, live).await?,
            resources,
        })
    }

    fn intent(&self, _: &Self::Object, inputs: &Inputs) -> Vec<(&'static str, Option<String>)> {
        inputs.resources.intent()
    }

    async fn reconcile(
        &self,
        pass: &Pass,
        object: &mut Self::Object,
        inputs: &Inputs,
    ) -> Result<Progress, Fault> {
        let status = &mut object.status;
        let outcome = inputs
            .resources
            .converge(pass.writer(), &mut status.common)
            .await?;
        if let Some(version) = &inputs.version {
            status.version.clone_from(version);
        }
        let Some(host) = &inputs.host else {
            let message = "the ManagedCluster's status has no address yet";
            return outcome.and(Err(Fault::waiting("WaitingForASO", message)));
        };
        status.control_plane_endpoint = Endpoint {
            host: host.clone(),
            port: Some(API_SERVER_PORT),
        };
        // Also while ASO is busy: an upgrade can outlast a token.
        let published = inputs.kubeconfig.publish(pass).await;
        status.initialized |= published.is_ok() && outcome.is_ready();
        outcome.and(published.map(|()| Progress::Done))
    }

    async fn pause(
        &self,
        writer: &Writer,
        reader: &Reader,
        object: &Self::Object,
    ) -> Result<Progress, Fault> {
        resources::pause(writer, reader, object).await
    }

    async fn finalize(
        &self,
        writer: &Writer,
        reader: &Reader,
        object: &Self::Object,
    ) -> Result<Progress, Fault> {
        if !reader.is_orphaning() {
            no_pool_is_protected(reader)?;
        }
        resources::finalize(writer, reader, object, Leave::Nothing).await
    }
}

/// Deleting the ManagedCluster deletes its pools.
fn no_pool_is_protected(reader: &Reader) -> Result<(), Fault> {
    let Some(cluster) = reader.cluster_name()? else {
        return Ok(());
    };
    let ours = reader.in_cluster::<AzureASOManagedMachinePool>(&cluster)?;
    let cores = reader.in_cluster::<MachinePool>(&cluster)?;
    let ours = ours
        .iter()
        .filter(|it| it.is_protected())
        .map(|it| it.name());
    let cores = cores
        .iter()
        .filter(|it| it.is_protected())
        .map(|it| it.name());
    match ours.chain(cores).min() {
        Some(pool) => Err(Fault::waiting(
            "Protected",
            format!("pool {pool} is protected, and would go with the cluster"),
        )),
        None => Ok(()),
    }
}

fn host(live: &Untyped) -> Option<String> {
    let private = aso::text(&live.json, "/status/privateFQDN");
    Some(private.or(aso::text(&live.json, "/status/fqdn"))?.into())
}

/// Only once the cluster is ready, since core starts on the pools when it sees the new version.
fn version(live: &Untyped) -> Option<String> {
    let version = aso::text(&live.json, "/status/currentKubernetesVersion")?;
    aso::unreadiness(live)
        .is_none()
        .then(|| format!("v{version}"))
}
