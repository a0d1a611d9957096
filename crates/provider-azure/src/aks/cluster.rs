//! AzureASOManagedCluster: its resources, and the endpoint that core copies to the Cluster.

use capstan_api::Watched;
use capstan_azure_api::{
    AzureASOManagedCluster, AzureASOManagedControlPlane, ClusterStatus, Embedded, Endpoint,
};
use capstan_reconcile::{Controller, Declaration, Fault, Pass, Progress, Reader, Role, Writer};
use serde::Serialize;

use crate::aks::resources::{self, Leave, Owner, Resources, Wanted};

/// Upstream uses core's own finalizer on this kind and on pools.
pub const FINALIZER: &str = "cluster.cluster.x-k8s.io";

pub struct Clusters;

#[derive(Serialize)]
pub struct Inputs {
    resources: Resources,
    endpoint: Option<Endpoint>,
}

impl Owner for AzureASOManagedCluster {
    fn resources(&self) -> &[Embedded] {
        &self.spec.resources
    }

    fn common_status(&self) -> &ClusterStatus {
        &self.status
    }
}

impl Controller for Clusters {
    type Object = AzureASOManagedCluster;
    type Inputs = Inputs;

    fn declare(&self) -> Declaration {
        resources::declaration::<Self::Object>(Role::Cluster, FINALIZER)
    }

    async fn inputs(&self, reader: &Reader, object: &Self::Object) -> Result<Inputs, Fault> {
        let cluster = reader.cluster()?;
        let kind = AzureASOManagedControlPlane::KIND;
        let plane = resources::partner(&cluster.control_plane, "controlPlaneRef", &kind)?;
        let plane = reader.get::<AzureASOManagedControlPlane>(plane)?;
        let endpoint = plane.map(|plane| plane.status.control_plane_endpoint.clone());
        Ok(Inputs {
            resources: Resources::observe(reader, object, Wanted::list(object)?).await?,
            endpoint: endpoint.filter(|endpoint| !endpoint.host.is_empty()),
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
        let outcome = inputs
            .resources
            .converge(pass.writer(), &mut object.status)
            .await?;
        let Some(endpoint) = &inputs.endpoint else {
            let message = "the control plane has no address yet";
            return outcome.and(Err(Fault::waiting("WaitingForControlPlane", message)));
        };
        object.spec.control_plane_endpoint = endpoint.clone();
        outcome.and(Ok(Progress::Done))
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
        resources::finalize(writer, reader, object, Leave::Nothing).await
    }
}
