//! The kubeconfig that Cluster API uses, and the administrator that it logs in as.

use std::time::Duration;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use capstan_aws_api::RosaControlPlane;
use capstan_contract::names::CLUSTER_NAME_LABEL;
use capstan_ocm::{Cluster, ClusterToken, generate_password};
use capstan_reconcile::{Fault, Progress, SecretData};
use jiff::Timestamp;
use k8s_openapi::api::core::v1::Secret;
use serde_json::{Value, json};

use super::Run;
use crate::eks::kubeconfig::{KEY, RENEW_AT, document, secret_name, time_left};
use crate::meta;

/// On the control plane: the version of the password Secret that was last given to OCM.
const PASSWORD_SENT: &str = "capstan.dev/admin-password-version";
const SHORTEST_RENEWAL: Duration = Duration::from_secs(2);

pub fn password_name(cluster: &str) -> String {
    format!("{cluster}-admin-password")
}

impl Run<'_> {
    pub(super) async fn renew_kubeconfig(
        &self,
        object: &mut RosaControlPlane,
        cluster: &Cluster,
        password: Option<&SecretData>,
        kubeconfig: Option<&SecretData>,
    ) -> Result<Progress, Fault> {
        let writer = self.pass.writer();
        let Some(password) = password else {
            // Stored before OCM hears of it, since OCM never gives a password back.
            let name = password_name(&self.inputs.cluster);
            let secret = self.secret(object, &name, &generate_password()?)?;
            writer.create::<Secret>(secret).await?;
            return Ok(self.awaiting_login());
        };
        let fresh = kubeconfig.and_then(|secret| fresh_for(secret, cluster.api_url()));
        if let Some(left) = fresh.filter(|_| is_sent(object, password)) {
            object.status.initialized = true;
            self.pass.recheck_after(left);
            return Ok(Progress::Done);
        }

        let user = format!("{}-capi-admin", cluster.name);
        let Some(login) = self
            .log_in(object, cluster, &user, password, kubeconfig.is_some())
            .await?
        else {
            return Ok(self.awaiting_login());
        };
        let renew_in = (login.lifetime / 2).max(SHORTEST_RENEWAL);
        let text = render(cluster, &user, &login.token)?;
        let mut secret = self.secret(object, &secret_name(&self.inputs.cluster), &text)?;
        let annotations = json!({RENEW_AT: (Timestamp::now() + renew_in).to_string()});
        match kubeconfig {
            Some(old) => {
                let patch =
                    json!({"metadata": {"annotations": annotations}, "data": secret["data"]});
                writer.patch::<Secret>(old.metadata(), patch).await?;
            }
            None => {
                secret["metadata"]["annotations"] = annotations;
                writer.create::<Secret>(secret).await?;
            }
        }
        object.status.initialized = true;
        self.pass.recheck_after(renew_in);
        Ok(Progress::Done)
    }

    async fn log_in(
        &self,
        object: &mut RosaControlPlane,
        cluster: &Cluster,
        user: &str,
        secret: &SecretData,
        has_worked: bool,
    ) -> Result<Option<ClusterToken>, Fault> {
        let ocm = &self.accounts.ocm;
        let password = str::from_utf8(secret.require(KEY)?).map_err(|_| {
            let message = format!(
                "Secret {} holds no text; delete it to get a new password",
                secret.name()
            );
            Fault::rejected("InvalidSecret", message)
        })?;
        let password = password.trim_start_matches('\u{feff}').trim();
        let is_sent = is_sent(object, secret);
        let mut login = None;
        // Setting a password restarts the cluster's OAuth server, so one that works is left alone.
        if is_sent || has_worked {
            ocm.ensure_admin(&cluster.id, user, password).await?;
            self.pass.release_worker();
            login = ocm.cluster_token(cluster, user, password).await?;
        }
        if login.is_none() && !is_sent {
            ocm.set_admin_password(&cluster.id, user, password).await?;
        }
        let version = secret.metadata().resource_version.clone();
        meta::annotate(
            &mut object.metadata,
            PASSWORD_SENT,
            version.unwrap_or_default(),
        );
        Ok(login)
    }

    fn awaiting_login(&self) -> Progress {
        let message = "the cluster does not accept its administrator's login yet; a new password \
                       takes a few minutes to reach it";
        Progress::pending("WaitingForLogin", message, self.poll)
    }

    /// A Secret that goes with the control plane, on deletion and in `clusterctl move`.
    pub(super) fn secret(
        &self,
        object: &RosaControlPlane,
        name: &str,
        value: &str,
    ) -> Result<Value, Fault> {
        let version = self.pass.writer().version::<RosaControlPlane>()?;
        let mut owner = meta::owner_reference(object, &version);
        owner["controller"] = true.into();
        Ok(json!({
            "metadata": {
                "name": name,
                "labels": {CLUSTER_NAME_LABEL: self.inputs.cluster},
                "ownerReferences": [owner],
            },
            "type": "cluster.x-k8s.io/secret",
            "data": {KEY: BASE64_STANDARD.encode(value)},
        }))
    }
}

fn is_sent(object: &RosaControlPlane, password: &SecretData) -> bool {
    meta::annotation(&object.metadata, PASSWORD_SENT)
        == password.metadata().resource_version.as_deref()
}

/// `None` if the kubeconfig is due for renewal, or is not one for this server.
fn fresh_for(secret: &SecretData, server: &str) -> Option<Duration> {
    let left = time_left(secret)?;
    let text = str::from_utf8(secret.get(KEY)?).ok()?;
    text.contains(server).then_some(left)
}

/// ROSA's API servers have publicly trusted certificates, so it names no authority.
fn render(cluster: &Cluster, user: &str, token: &str) -> Result<String, Fault> {
    let server = json!({"server": cluster.api_url()});
    document(&cluster.name, server, user, json!({"token": token}))
}
