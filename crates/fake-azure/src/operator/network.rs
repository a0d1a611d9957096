//! ASO's part in a self-managed cluster: groups and networks, in the subscription that an object's
//! credential Secret names.
//!
//! As ASO between its resyncs, it sends an object once and does not notice later changes in Azure.

use std::time::Duration;

use anyhow::Result;
use base64::prelude::{BASE64_STANDARD, Engine};
use capstan_testbed::plane::{Ref, text};
use http::Method;
use serde_json::{Value, json};

use super::translate::{self, VNET};
use super::{Operator, POLICY, RESOURCE_ID, annotation};
use crate::arm::Refusal;
use crate::{ArmError, Subscription};

const CREDENTIAL_FROM: &str = "serviceoperator.azure.com/credential-from";
const RETRY: Duration = Duration::from_millis(400);

/// Why an object's Ready condition is false.
pub(super) struct Unready {
    pub severity: &'static str,
    pub reason: String,
    pub message: String,
}

impl From<Refusal> for Unready {
    fn from(refusal: Refusal) -> Self {
        Self {
            severity: refusal.severity,
            reason: refusal.reason.into(),
            message: refusal.message,
        }
    }
}

impl From<ArmError> for Unready {
    fn from(error: ArmError) -> Self {
        let is_final = error.code == "RequestDisallowedByPolicy";
        Self {
            severity: if is_final { "Error" } else { "Warning" },
            reason: error.code,
            message: error.message,
        }
    }
}

impl Operator {
    /// The subscription that holds a resource, unless it is one of the AKS store.
    pub(super) fn subscription_of(&self, id: &str) -> Option<Subscription> {
        self.shared.subscription(id.split('/').nth(2)?)
    }

    /// The subscription that the object's own credential names, if it has one.
    pub(super) async fn credited(&self, object: &Value) -> Result<Option<Subscription>> {
        let Some(name) = annotation(object, CREDENTIAL_FROM) else {
            return Ok(None);
        };
        let secret = Ref::new("v1", "Secret", &Ref::from(object).namespace, name);
        let secret = match self.send(Method::GET, &secret.path(), None).await {
            Err(kube::Error::Api(status)) if status.code == 404 => return Ok(None),
            secret => secret?,
        };
        let id = BASE64_STANDARD.decode(text(&secret, "/data/AZURE_SUBSCRIPTION_ID"))?;
        Ok(self.shared.subscription(&String::from_utf8_lossy(&id)))
    }

    /// Whether the object's credential is missing. A cluster's own Secret can come late.
    pub(super) async fn lacks_credential(&self, object: &Value) -> Result<Option<Unready>> {
        let name = annotation(object, CREDENTIAL_FROM).filter(|it| it.ends_with("-aso-secret"));
        if name.is_none() || self.credited(object).await?.is_some() {
            return Ok(None);
        }
        tokio::time::sleep(RETRY).await;
        Ok(Some(Unready {
            severity: "Warning",
            reason: "Failed".into(),
            message: "the credential Secret does not exist, or names no subscription".into(),
        }))
    }

    pub(super) async fn remove_from(
        &self,
        subscription: &Subscription,
        object: &Value,
        id: &str,
    ) -> Result<Option<Unready>> {
        if let Some(lack) = self.lacks_credential(object).await? {
            return Ok(Some(lack));
        }
        let refusal = subscription.delete(id).err().filter(|it| it.status != 404);
        if refusal.is_some() {
            tokio::time::sleep(RETRY).await;
        }
        Ok(refusal.map(Unready::from))
    }

    pub(super) async fn converge_in(
        &self,
        subscription: &Subscription,
        object: &Value,
    ) -> Result<()> {
        let id = annotation(object, RESOURCE_ID).unwrap_or_default();
        let (uid, policy) = (text(object, "/metadata/uid"), annotation(object, POLICY));
        let is_skipped = policy == Some("skip");
        let premise = json!([
            object["metadata"]["generation"],
            policy,
            is_skipped && subscription.has(id)
        ]);
        if self.settled.lock().get(uid) == Some(&premise) {
            return Ok(());
        }
        let mut unready = self.lacks_credential(object).await?;
        if unready.is_none() && !is_skipped {
            let mut body = translate::body(&object["spec"]);
            // ASO sends a network's subnets and peerings back, or Azure would remove them.
            if let Some(existing) = subscription.get(id).filter(|_| object["kind"] == VNET) {
                for children in ["subnets", "virtualNetworkPeerings"] {
                    body["properties"][children] = existing["properties"][children].clone();
                }
            }
            unready = subscription.put(id, body).err().map(Unready::from);
        }
        let is_final = unready.as_ref().is_none_or(|it| it.severity == "Error");
        let found = subscription.get(id);
        if found.is_none() {
            unready.get_or_insert(Unready {
                severity: "Warning",
                reason: "AzureResourceNotFound".into(),
                message: "it does not exist".into(),
            });
        }
        self.report(object, found.as_ref().map(translate::status), unready)
            .await?;
        match is_final {
            true => drop(self.settled.lock().insert(uid.into(), premise)),
            false => tokio::time::sleep(RETRY).await,
        }
        Ok(())
    }
}
