//! Keeps a ready cluster as its spec says.

use capstan_aws_api::{RosaControlPlane, VersionGate};
use capstan_ocm::{Cluster, Target, drift};
use capstan_reconcile::{Condition, Fault, Progress, Truth};
use serde_json::json;
use url::Url;

use super::inputs::ClusterAccess;
use super::{READY, Run, VALID, mark_of, ownership, release, request};
use crate::rosa::upgrade::{Stage, Upgrader};
use crate::steps::Steps;

const UPGRADING: &str = "ROSAControlPlaneUpgrading";

impl Run<'_> {
    pub(super) async fn maintain(
        &self,
        object: &mut RosaControlPlane,
        cluster: &Cluster,
    ) -> Result<Progress, Fault> {
        let endpoint = &mut object.spec.control_plane_endpoint;
        (endpoint.host, endpoint.port) = host_and_port(cluster.api_url())?;
        self.pass.provisioned();
        // Upstream's condition speaks of the cluster alone; `Ready` also of the steps below.
        self.pass
            .condition(Condition::new(READY, Truth::True, "Ready"));

        let mut steps = Steps::default();
        steps.note(self.mark(cluster).await)?;
        steps.note(self.update(object, cluster).await)?;
        steps.note(self.forward_logs(&object.spec, &cluster.id).await)?;
        steps.note(self.upgrade(object, cluster).await)?;
        match &self.inputs.access {
            ClusterAccess::Password {
                password,
                kubeconfig,
            } => {
                let (password, kubeconfig) = (password.as_ref(), kubeconfig.as_ref());
                steps.note(
                    self.renew_kubeconfig(object, cluster, password, kubeconfig)
                        .await,
                )?;
            }
            ClusterAccess::External {
                referenced,
                has_bootstrap_kubeconfig,
            } => {
                object.status.initialized = true;
                steps.note(
                    self.authenticate_externally(object, &cluster.id, referenced)
                        .await,
                )?;
                if !has_bootstrap_kubeconfig {
                    steps.note(self.break_glass(object, &cluster.id).await)?;
                }
            }
        }
        steps.outcome()
    }

    /// Marks a cluster that the Go provider made, so that nothing else can claim it by name.
    async fn mark(&self, cluster: &Cluster) -> Result<Progress, Fault> {
        if mark_of(cluster).is_none() {
            let mut properties = cluster.properties.clone();
            properties.extend(ownership::properties(self.saved.proof.mark()));
            let patch = json!({"properties": properties});
            self.accounts
                .ocm
                .update_cluster(&cluster.id, &patch)
                .await?;
        }
        Ok(Progress::Done)
    }

    async fn update(
        &self,
        object: &RosaControlPlane,
        cluster: &Cluster,
    ) -> Result<Progress, Fault> {
        let mut wanted = self.validated(request::changeable(&object.spec))?;
        if wanted["auto_node"]["mode"] == "disabled" && cluster.json["auto_node"]["mode"].is_null()
        {
            wanted["auto_node"].take();
        }
        if let Some(patch) = drift(&wanted, &cluster.json) {
            self.validated(self.accounts.ocm.update_cluster(&cluster.id, &patch).await)?;
        }
        let unapplied = self.validated(self.unapplied(&object.spec, cluster))?;
        self.pass.condition(if unapplied.is_empty() {
            Condition::new(VALID, Truth::True, "Valid")
        } else {
            let message = format!(
                "the cluster differs from spec.{}, which only takes effect at creation; restore the \
                 value, or create a new cluster",
                unapplied.join(" and spec.")
            );
            Condition::new(VALID, Truth::False, "FixedAtCreation").message(message).warning()
        });
        Ok(Progress::Done)
    }

    async fn upgrade(
        &self,
        object: &mut RosaControlPlane,
        cluster: &Cluster,
    ) -> Result<Progress, Fault> {
        let (ocm, running) = (&self.accounts.ocm, &cluster.version);
        object
            .status
            .available_upgrades
            .clone_from(&running.available_upgrades);
        let wanted = self.validated(release(object))?;
        let gate = &mut object.spec.version_gate;
        let upgrader = Upgrader {
            pass: self.pass,
            ocm,
            target: Target::ControlPlane {
                cluster: &cluster.id,
            },
            condition: UPGRADING,
            acknowledged: *gate != VersionGate::WaitForAcknowledge,
        };
        match upgrader
            .advance(&mut object.metadata, running, Some(&wanted))
            .await?
        {
            Stage::Underway => {
                self.pass.recheck_after(self.poll);
                return Ok(Progress::Done);
            }
            Stage::Finished if *gate == VersionGate::Acknowledge => {
                *gate = VersionGate::WaitForAcknowledge
            }
            Stage::Finished | Stage::Current => {}
        }
        if let Some(version) = ocm.version(&wanted).await? {
            object.status.available_channels = version.available_channels;
        }
        Ok(Progress::Done)
    }
}

fn host_and_port(api_url: &str) -> Result<(String, i32), Fault> {
    let parts = Url::parse(api_url).ok().and_then(|url| {
        Some((
            url.host_str()?.to_owned(),
            url.port_or_known_default()?.into(),
        ))
    });
    parts.ok_or_else(|| {
        Fault::transient(
            "NoEndpoint",
            "OCM gives no address for the cluster's API server",
        )
    })
}
