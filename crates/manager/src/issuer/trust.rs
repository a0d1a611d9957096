//! The objects that tell the API server which certificates to trust.

use base64::prelude::{BASE64_STANDARD, Engine};
use kube::api::{ApiResource, DynamicObject, GroupVersionKind, Patch, PatchParams};
use kube::{Api, Client};
use serde_json::{Value, json};

use crate::Manager;
use crate::manifests::{Rule, webhook_configuration_name};

const ADMISSION: &str = "admissionregistration.k8s.io";

/// A webhook configuration, or a CRD that has a conversion webhook.
pub(super) struct Truster {
    resource: ApiResource,
    name: String,
    /// The object's version when it last held a bundle, and that bundle.
    settled: Option<(String, String)>,
}

impl Truster {
    pub fn all(manager: &Manager) -> Vec<Self> {
        let truster = |group: &str, kind: &str, name| Self {
            resource: ApiResource::from_gvk(&GroupVersionKind::gvk(group, "v1", kind)),
            name,
            settled: None,
        };
        let mut all = Vec::new();
        for (sort, mutating) in [("Mutating", true), ("Validating", false)] {
            if manager
                .registrations
                .iter()
                .any(|it| it.mutating == mutating)
            {
                let name = webhook_configuration_name(manager, sort);
                all.push(truster(
                    ADMISSION,
                    &format!("{sort}WebhookConfiguration"),
                    name,
                ));
            }
        }
        for crd in manager.api.crds() {
            if let (Some(name), Some(_)) = (crd.metadata.name, crd.spec.conversion) {
                all.push(truster(
                    "apiextensions.k8s.io",
                    "CustomResourceDefinition",
                    name,
                ));
            }
        }
        all
    }

    pub fn rule(&self) -> Rule {
        Rule {
            names: vec![self.name.clone()],
            ..Rule::new(
                &self.resource.group,
                &self.resource.plural,
                &["get", "patch"],
            )
        }
    }

    /// One that is not installed yet is no error, and is looked for again the next time.
    pub async fn trust(&mut self, client: &Client, bundle: &str) -> Result<(), String> {
        let outcome = self.patch(client, &BASE64_STANDARD.encode(bundle)).await;
        outcome.map_err(|error| {
            super::describe(&format!("{} {}", self.resource.kind, self.name), &error)
        })
    }

    async fn patch(&mut self, client: &Client, bundle: &str) -> kube::Result<()> {
        let api = Api::<DynamicObject>::all_with(client.clone(), &self.resource);
        // A CRD is large, and seldom changes.
        let Some(seen) = api.get_metadata_opt(&self.name).await? else {
            return Ok(());
        };
        if self.settled == seen.metadata.resource_version.zip(Some(bundle.into())) {
            return Ok(());
        }
        let mut object = api.get(&self.name).await?;
        let is_stale = |hook: &&Value| hook["clientConfig"]["caBundle"] != bundle;
        let trusting = json!({"caBundle": bundle});
        let hooks = object.data["webhooks"]
            .as_array()
            .into_iter()
            .flatten()
            .filter(is_stale);
        let hooks: Vec<_> = hooks
            .map(|hook| json!({"name": hook["name"], "clientConfig": trusting}))
            .collect();
        let patch = match object
            .data
            .pointer("/spec/conversion/webhook")
            .filter(is_stale)
        {
            Some(_) => {
                Some(json!({"spec": {"conversion": {"webhook": {"clientConfig": trusting}}}}))
            }
            None => (!hooks.is_empty()).then(|| json!({"webhooks": hooks})),
        };
        if let Some(mut patch) = patch {
            patch["metadata"] = json!({"resourceVersion": object.metadata.resource_version});
            object = api
                .patch(
                    &self.name,
                    &PatchParams::default(),
                    &Patch::Strategic(patch),
                )
                .await?;
        }
        self.settled = object.metadata.resource_version.zip(Some(bundle.into()));
        Ok(())
    }
}
