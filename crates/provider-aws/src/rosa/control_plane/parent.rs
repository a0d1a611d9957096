//! A ready control plane, as the other objects of its cluster see it.

use std::sync::Arc;

use capstan_api::Watched;
use capstan_aws_api::RosaControlPlane;
use capstan_ocm::{Cluster, Ocm};
use capstan_reconcile::{Fault, Proof, Reader};
use serde::Serialize;

use super::{ControlPlanes, login, organization, ownership};
use crate::meta;
use crate::rosa::accounts::Login;

const WAITING: &str = "WaitingForRosaControlPlane";

#[derive(Debug, PartialEq, Serialize)]
pub struct Parent {
    pub name: String,
    pub cluster_id: String,
    /// Here so that the end of an upgrade wakes the pools that wait for it.
    version: String,
    pub login: Login,
    pub organization: String,
    proof: Proof,
}

impl Parent {
    /// The control plane of the reader's Cluster, or a wait for it.
    pub fn object(reader: &Reader) -> Result<Arc<RosaControlPlane>, Fault> {
        let cluster = reader.cluster()?;
        let reference = cluster.control_plane.as_ref();
        let Some(reference) = reference.filter(|it| it.is(&RosaControlPlane::KIND)) else {
            let message = "the Cluster's controlPlaneRef must name a ROSAControlPlane";
            return Err(Fault::waiting(WAITING, message));
        };
        reader.get(&reference.name)?.ok_or_else(|| {
            let message = format!("ROSAControlPlane {} does not exist yet", reference.name);
            Fault::waiting(WAITING, message)
        })
    }

    /// Waits unless the control plane is ready.
    pub fn of(reader: &Reader, object: &RosaControlPlane) -> Result<Self, Fault> {
        let (name, status) = (meta::name(&object.metadata), &object.status);
        let waiting =
            |state| Fault::waiting(WAITING, format!("ROSAControlPlane {name} is {state}"));
        if meta::is_deleting(&object.metadata) {
            return Err(waiting("being deleted"));
        }
        let proof = reader.proof::<ControlPlanes>(object)?;
        let proof = proof.filter(|_| status.ready && !status.id.is_empty());
        Ok(Self {
            name: name.into(),
            cluster_id: status.id.clone(),
            version: status.version.clone(),
            login: login(object),
            organization: organization(object),
            proof: proof.ok_or_else(|| waiting("not ready yet"))?,
        })
    }

    /// The cluster, once it has proved to be the control plane's.
    pub async fn cluster(&self, ocm: &Ocm) -> Result<Cluster, Fault> {
        let cluster = ocm.cluster(&self.cluster_id).await?.ok_or_else(|| {
            let message = format!(
                "OCM does not show the cluster of ROSAControlPlane {}",
                self.name
            );
            Fault::waiting(WAITING, message)
        })?;
        ownership::judge(&self.proof, &self.cluster_id, &cluster).require()?;
        Ok(cluster)
    }
}
