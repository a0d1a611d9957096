//! The Secret through which Azure Service Operator logs in for a cluster.

use std::collections::BTreeMap;

use base64::prelude::{BASE64_STANDARD, Engine};
use capstan_arm::{Account, Proof};
use capstan_reconcile::{Fault, Reader, SecretData, Writer};
use k8s_openapi::api::core::v1::Secret;
use serde::Serialize;
use serde_json::{Value, json};

use crate::aso;
use crate::identity::{self, Binding};
use crate::tags::OWNED;

const IDS: [&str; 3] = [
    "AZURE_SUBSCRIPTION_ID",
    "AZURE_TENANT_ID",
    "AZURE_CLIENT_ID",
];
const SECRET: &str = "AZURE_CLIENT_SECRET";
const CERTIFICATE: &str = "AZURE_CLIENT_CERTIFICATE";
const PASSWORD: &str = "AZURE_CLIENT_CERTIFICATE_PASSWORD";
const MODE: &str = "AUTH_MODE";

pub fn name(cluster: &str) -> String {
    format!("{cluster}-aso-secret")
}

#[derive(Serialize)]
pub struct AsoSecret {
    existing: Option<SecretData>,
    /// The identity's own, which can hold a certificate in a form meant for ASO.
    source: Option<SecretData>,
}

impl AsoSecret {
    pub async fn read(reader: &Reader, binding: &Binding, cluster: &str) -> Result<Self, Fault> {
        Ok(Self {
            existing: reader.secret(&name(cluster)).await?,
            source: identity::secret(&reader.access(), binding).await?,
        })
    }

    /// Only credentials that have been accepted are copied. A Secret without upstream's label is
    /// the user's.
    pub async fn write(
        &self,
        writer: &Writer,
        account: &Account,
        cluster: &str,
        owner: &Value,
    ) -> Result<(), Fault> {
        let wanted = self.data(account);
        let encoded = |key| wanted.get(key).map(|it| BASE64_STANDARD.encode(it));
        let Some(existing) = &self.existing else {
            let data: BTreeMap<_, _> = wanted.keys().map(|key| (*key, encoded(key))).collect();
            let metadata = json!({"name": name(cluster), "labels": {cluster: OWNED}, "ownerReferences": [owner]});
            let secret = json!({"metadata": metadata, "data": data});
            return writer.create::<Secret>(secret).await;
        };
        let metadata = existing.metadata();
        if (metadata.labels.as_ref().and_then(|it| it.get(cluster))).is_none_or(|it| it != OWNED) {
            return Ok(());
        }
        let mut patch = json!({});
        for key in IDS.iter().chain(&[SECRET, CERTIFICATE, PASSWORD, MODE]) {
            let [actual, wanted] =
                [existing.get(key), wanted.get(key).copied()].map(Option::unwrap_or_default);
            if actual != wanted && !(IDS.contains(key) && actual.eq_ignore_ascii_case(wanted)) {
                patch["data"][key] = json!(encoded(key));
            }
        }
        let owners = metadata.owner_references.as_deref().unwrap_or_default();
        if !owners.iter().any(|it| owner["uid"] == it.uid.as_str()) {
            patch["metadata"]["ownerReferences"] = aso::with_controller(metadata, owner);
        }
        if patch == json!({}) {
            return Ok(());
        }
        writer.patch::<Secret>(metadata, patch).await
    }

    fn data<'a>(&'a self, account: &'a Account) -> BTreeMap<&'static str, &'a [u8]> {
        let credentials = &account.credentials;
        let ids = [
            &account.subscription,
            &credentials.tenant,
            &credentials.client,
        ];
        let mut data: BTreeMap<_, _> = IDS.into_iter().zip(ids.map(String::as_bytes)).collect();
        let stored = |key| self.source.as_ref().and_then(|it| it.get(key));
        let (key, value) = match &credentials.proof {
            Proof::Secret(secret) => (SECRET, secret.as_bytes()),
            Proof::Workload => (MODE, "workloadidentity".as_bytes()),
            Proof::Managed => (MODE, "podidentity".as_bytes()),
            Proof::Certificate(certificate) => {
                data.insert(PASSWORD, stored("password").unwrap_or_default());
                (CERTIFICATE, stored("certificate").unwrap_or(certificate))
            }
        };
        data.insert(key, value);
        data
    }
}
