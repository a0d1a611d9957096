//! The cluster's external OIDC provider.

use capstan_aws_api::{ExternalAuthProvider, RosaControlPlane, RosaControlPlaneSpec};
use capstan_reconcile::{Condition, Fault, Progress, Reader, SecretData, Truth};
use k8s_openapi::api::core::v1::ConfigMap;
use serde::Serialize;
use serde_json::{Value, json};

use super::Run;
use super::inputs::Missing;
use crate::meta;
use crate::rosa::wire::{clearing, without_blanks};

const CONFIGURED: &str = "ExternalAuthConfigured";
/// OCM gives no client secret back, so changes are told from what was last sent.
const LAST_APPLIED: &str =
    "controlplane.cluster.x-k8s.io/rosacontrolplane-last-applied-external-auth-provider";
/// The versions of the ConfigMap and the Secrets that went with it.
const LAST_REFERENCED: &str = "capstan.dev/external-auth-versions";
const CA_KEY: &str = "ca-bundle.crt";
const SECRET_KEY: &str = "clientSecret";

/// What the provider's spec points to.
#[derive(Default, Serialize)]
pub struct Referenced {
    #[serde(skip)]
    authority: String,
    authority_version: Option<String>,
    /// One for each client.
    secrets: Vec<SecretData>,
}

impl Referenced {
    pub async fn read(
        reader: &Reader,
        spec: &RosaControlPlaneSpec,
    ) -> Result<Result<Self, Missing>, Fault> {
        let missing = |what: String| {
            Ok(Err(Missing::new(
                "WaitingForObject",
                format!("{what}; add it"),
            )))
        };
        let mut referenced = Self::default();
        let Some(provider) = spec.external_auth_providers.first() else {
            return Ok(Ok(referenced));
        };
        if let Some(reference) = &provider.issuer.issuer_certificate_authority {
            let map = reader.fetch::<ConfigMap>(&reference.name).await?;
            let Some(bundle) = map.as_ref().and_then(|map| map.data.as_ref()?.get(CA_KEY)) else {
                return missing(format!(
                    "there is no ConfigMap {} with the key {CA_KEY}",
                    reference.name
                ));
            };
            referenced.authority.clone_from(bundle);
            referenced.authority_version =
                map.and_then(|map| map.metadata.resource_version.clone());
        }
        for client in &provider.oidc_clients {
            let name = &client.client_secret.name;
            let secret = reader.secret(name).await?;
            let Some(secret) = secret.filter(|secret| secret.get(SECRET_KEY).is_some()) else {
                return missing(format!(
                    "there is no Secret {name} with the key {SECRET_KEY}"
                ));
            };
            referenced.secrets.push(secret);
        }
        Ok(Ok(referenced))
    }
}

impl Run<'_> {
    pub(super) async fn authenticate_externally(
        &self,
        object: &mut RosaControlPlane,
        cluster: &str,
        referenced: &Result<Referenced, Missing>,
    ) -> Result<Progress, Fault> {
        let outcome = match referenced {
            Ok(referenced) => self.apply_provider(object, cluster, referenced).await,
            Err(missing) => Err(missing.into()),
        };
        match &outcome {
            Ok(Progress::Done) => {
                self.pass
                    .condition(Condition::new(CONFIGURED, Truth::True, "Configured"))
            }
            Ok(Progress::Pending(why, _)) | Err(Fault::Rejected(why) | Fault::Waiting(why)) => {
                let condition = Condition::new(CONFIGURED, Truth::False, why.reason.clone());
                self.pass.condition(condition.message(&why.message));
            }
            _ => {}
        }
        outcome
    }

    async fn apply_provider(
        &self,
        object: &mut RosaControlPlane,
        cluster: &str,
        referenced: &Referenced,
    ) -> Result<Progress, Fault> {
        let (ocm, metadata) = (&self.accounts.ocm, &mut object.metadata);
        let wanted = object.spec.external_auth_providers.first();
        let existing = ocm.external_auths(cluster).await?;
        // A cluster has one provider, and OCM cannot rename it.
        if let Some(old) = existing
            .iter()
            .find(|old| wanted.is_none_or(|new| new.name != old.id))
        {
            if old.json["status"]["state"]["value"] != "uninstalling" {
                ocm.delete_external_auth(cluster, &old.id).await?;
            }
            // Without a provider nobody can log in, so its successor does not wait for a poll.
            if ocm
                .external_auths(cluster)
                .await?
                .iter()
                .any(|it| it.id == old.id)
            {
                let message = format!("OCM is removing the authentication provider {}", old.id);
                return Ok(Progress::pending("RemovingProvider", message, self.poll));
            }
        }
        let Some(provider) = wanted else {
            meta::remove_annotation(metadata, LAST_APPLIED);
            meta::remove_annotation(metadata, LAST_REFERENCED);
            return Ok(Progress::Done);
        };
        let versions = json!(referenced).to_string();
        let applied = meta::annotation(metadata, LAST_APPLIED);
        let applied =
            applied.and_then(|text| serde_json::from_str::<ExternalAuthProvider>(text).ok());
        let is_current = applied.as_ref() == Some(provider)
            && meta::annotation(metadata, LAST_REFERENCED) == Some(&versions);
        let body = request(provider, referenced);
        match existing.iter().find(|it| it.id == provider.name) {
            Some(_) if is_current => return Ok(Progress::Done),
            Some(old) => {
                let patch = clearing(body, &old.json);
                ocm.update_external_auth(cluster, &old.id, &patch).await?;
            }
            None => {
                ocm.create_external_auth(cluster, &without_blanks(body))
                    .await?;
            }
        }
        meta::annotate(metadata, LAST_APPLIED, json!(provider).to_string());
        meta::annotate(metadata, LAST_REFERENCED, versions);
        Ok(Progress::Done)
    }
}

/// Names every field, so that as a patch it also clears what the spec has dropped.
fn request(provider: &ExternalAuthProvider, referenced: &Referenced) -> Value {
    let clients = provider.oidc_clients.iter().zip(&referenced.secrets);
    let clients = clients.map(|(client, secret)| {
        let secret = String::from_utf8_lossy(secret.get(SECRET_KEY).unwrap_or_default());
        json!({
            "id": client.client_id,
            "secret": secret.trim_start_matches('\u{feff}').trim(),
            "component": {"name": client.component_name, "namespace": client.component_namespace},
            "extra_scopes": client.extra_scopes,
        })
    });
    let rules = provider
        .claim_validation_rules
        .iter()
        .map(|rule| &rule.required_claim);
    let rules = rules.map(|it| json!({"claim": it.claim, "required_value": it.required_value}));
    let mappings = provider.claim_mappings.clone().unwrap_or_default();
    let (username, groups) = (
        mappings.username.unwrap_or_default(),
        mappings.groups.unwrap_or_default(),
    );
    json!({
        "id": provider.name,
        "issuer": {
            "url": provider.issuer.issuer_url,
            "audiences": provider.issuer.audiences,
            "ca": referenced.authority,
        },
        "clients": clients.collect::<Vec<_>>(),
        "claim": {
            "mappings": {
                "username": {
                    "claim": username.claim,
                    "prefix_policy": username.prefix_policy.unwrap_or_default(),
                    "prefix": username.prefix,
                },
                "groups": {"claim": groups.claim, "prefix": groups.prefix},
            },
            "validation_rules": rules.collect::<Vec<_>>(),
        },
    })
}
