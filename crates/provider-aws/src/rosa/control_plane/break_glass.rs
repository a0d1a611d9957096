//! A day's access to a cluster with external authentication, so that its owner can grant roles to
//! the provider's users. It is made once, and again whenever its Secret is deleted.

use std::time::Duration;

use capstan_aws_api::RosaControlPlane;
use capstan_ocm::BreakGlass;
use capstan_reconcile::{Fault, Progress};
use jiff::Timestamp;
use k8s_openapi::api::core::v1::Secret;

use super::Run;

const LIFETIME: Duration = Duration::from_secs(24 * 3600);
/// A credential with this much life left is the one that an earlier run asked for.
const AS_GOOD_AS_NEW: Duration = Duration::from_secs(23 * 3600);
const LONGEST_POLL: Duration = Duration::from_secs(15);

pub fn secret_name(cluster: &str) -> String {
    format!("{cluster}-bootstrap-kubeconfig")
}

impl Run<'_> {
    pub(super) async fn break_glass(
        &self,
        object: &RosaControlPlane,
        cluster: &str,
    ) -> Result<Progress, Fault> {
        let (ocm, now) = (&self.accounts.ocm, Timestamp::now());
        let token: String = self.saved.proof.mark().token.chars().take(8).collect();
        let prefix = format!("capi-admin-{token}-");
        let is_ours = |it: &BreakGlass| {
            it.username.starts_with(&prefix)
                && matches!(it.status.as_str(), "created" | "issued" | "failed")
                && it
                    .expiration_timestamp
                    .is_some_and(|end| end > now + AS_GOOD_AS_NEW)
        };
        let credential = match ocm
            .break_glass_credentials(cluster)
            .await?
            .into_iter()
            .find(is_ours)
        {
            Some(listed) => ocm.break_glass_credential(cluster, &listed.id).await?,
            None => {
                let user = format!("{prefix}{}", now.as_second());
                Some(
                    ocm.create_break_glass_credential(cluster, &user, LIFETIME)
                        .await?,
                )
            }
        };
        match credential {
            Some(it) if it.status == "failed" => {
                let message = "OCM failed to issue a break-glass credential; another is asked for within two hours";
                Err(Fault::rejected("BreakGlassFailed", message))
            }
            Some(it) if it.status == "issued" && !it.kubeconfig.is_empty() => {
                let name = secret_name(&self.inputs.cluster);
                let secret = self.secret(object, &name, &it.kubeconfig)?;
                self.pass.writer().create::<Secret>(secret).await?;
                Ok(Progress::Done)
            }
            _ => {
                let message = "OCM is issuing a break-glass credential";
                Ok(Progress::pending(
                    "WaitingForBreakGlass",
                    message,
                    self.poll.min(LONGEST_POLL),
                ))
            }
        }
    }
}
