//! VSphereCluster: proves the connection, offers failure domains and keeps cluster modules.

mod domains;
mod modules;

use std::collections::BTreeSet;
use std::sync::Arc;

use capstan_api::ObjectMeta;
use capstan_reconcile::{
    Access, Declaration, Fault, Held, Infrastructure, Pass, Progress, Reader, Role, Saved, Writer,
};
use capstan_vcenter::Login;
use capstan_vsphere_api::{
    IdentityKind, VSphereCluster, VSphereDeploymentZone, VSphereMachine, VSphereVM,
};
use k8s_openapi::api::core::v1::Secret;
use serde::{Deserialize, Serialize};

use crate::connection::{Connection, Keyring, VERIFIED, Vcenter, holds_credentials, unverified};
use crate::objects::{OWNING, verdict};

pub use modules::module_of;

const FINALIZER: &str = "vspherecluster.infrastructure.cluster.x-k8s.io";

pub struct Clusters {
    keyring: Keyring,
    anti_affinity: bool,
}

#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub struct Record {
    #[serde(flatten)]
    connection: Connection,
    #[serde(default, skip_serializing_if = "BTreeSet::is_empty")]
    modules: BTreeSet<String>,
}

#[derive(Serialize)]
pub struct Inputs {
    zones: Option<Vec<domains::Zone>>,
    /// Absent while anti-affinity is off.
    groups: Option<Vec<modules::Group>>,
    /// The credentials put its version in the fingerprint.
    #[serde(skip)]
    secret: Option<ObjectMeta>,
}

pub fn connection(cluster: &VSphereCluster) -> Connection {
    Connection {
        server: cluster.spec.server.clone(),
        thumbprint: cluster.spec.thumbprint.clone(),
        identity: cluster.spec.identity_ref.clone(),
    }
}

fn record(cluster: &VSphereCluster) -> Record {
    let modules = cluster.spec.cluster_modules.iter();
    Record {
        connection: connection(cluster),
        modules: modules.map(|module| module.module_uuid.clone()).collect(),
    }
}

impl Clusters {
    pub fn new(keyring: Keyring, anti_affinity: bool) -> Self {
        Self {
            keyring,
            anti_affinity,
        }
    }
}

impl Infrastructure for Clusters {
    type Object = VSphereCluster;
    type Inputs = Inputs;
    type Cloud = Vcenter;
    type Record = Record;

    fn declare(&self) -> Declaration {
        holds_credentials(Declaration::new::<VSphereCluster>(Role::Cluster))
            .finalizer(FINALIZER)
            .writes::<Secret>(OWNING)
            .uses::<VSphereDeploymentZone>()
            .uses::<VSphereMachine>()
            .uses::<VSphereVM>()
    }

    async fn inputs(&self, reader: &Reader, cluster: &VSphereCluster) -> Result<Inputs, Fault> {
        let secret = match &cluster.spec.identity_ref {
            Some(to) if to.kind == IdentityKind::Secret => reader.secret(&to.name).await?,
            _ => None,
        };
        let keeps_apart = self.anti_affinity && cluster.spec.disable_cluster_module != Some(true);
        Ok(Inputs {
            zones: domains::selected(reader, cluster)?,
            groups: keeps_apart
                .then(|| modules::groups(reader, cluster))
                .transpose()?,
            secret: secret.map(|secret| secret.metadata().clone()),
        })
    }

    fn record(
        &self,
        cluster: &VSphereCluster,
        _: &Inputs,
        _: Option<&Record>,
    ) -> Result<Record, Fault> {
        Ok(record(cluster))
    }

    fn amend(&self, _: &Reader, cluster: &VSphereCluster, record: &mut Record) {
        record.connection = connection(cluster);
    }

    async fn recover(&self, _: &Reader, cluster: &VSphereCluster) -> Result<Record, Fault> {
        Ok(record(cluster))
    }

    async fn credentials(&self, access: &Access<'_>, record: &Record) -> Result<Login, Fault> {
        self.keyring.login(access, &record.connection).await
    }

    fn is_empty(record: &Record) -> bool {
        record.modules.is_empty()
    }

    fn holds(record: &Record) -> Vec<Held> {
        record.connection.holds()
    }

    async fn converge(
        &self,
        pass: &Pass,
        vcenter: &Vcenter,
        saved: &Saved<Record>,
        cluster: &mut VSphereCluster,
        inputs: &Inputs,
    ) -> Result<Progress, Fault> {
        let (client, mark, waker) = (&vcenter.client, saved.proof.mark(), pass.waker());
        let follower = format!("{}/{}", mark.namespace, mark.name);
        client.follow_connection(&follower, Arc::new(move || waker.wake()));
        let about = client.about().await?;
        pass.condition(verdict(VERIFIED, "Verified", unverified(&about)).legacy_name(None));
        cluster.status.vcenter_version = about.version;
        if let Some(secret) = &inputs.secret {
            pass.writer().own::<Secret, _>(secret, cluster).await?;
        }
        domains::offer(pass, cluster, inputs.zones.as_deref())?;
        modules::keep(pass, client, cluster, inputs.groups.as_deref()).await?;
        Ok(Progress::Done)
    }

    async fn destroy(
        &self,
        _: &Writer,
        vcenter: &Vcenter,
        saved: &Saved<Record>,
    ) -> Result<Progress, Fault> {
        for module in &saved.record.modules {
            if !modules::delete_if_empty(&vcenter.client, module).await? {
                tracing::warn!(module, "Leaving a cluster module that holds other VMs");
            }
        }
        Ok(Progress::Done)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_stored_record_still_opens() {
        let sample = include_str!("../../samples/cluster-record-1.json");
        let record: Record = serde_json::from_str(sample).unwrap();
        assert_eq!(Clusters::holds(&record), [Held::secret("demo")]);
        assert!(!Clusters::is_empty(&record));
    }
}
