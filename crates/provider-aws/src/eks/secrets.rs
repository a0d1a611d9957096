//! Secrets that go with the object they are made for, on deletion and in `clusterctl move`.

use base64::prelude::{BASE64_STANDARD, Engine};
use capstan_api::Watched;
use capstan_contract::names::CLUSTER_NAME_LABEL;
use capstan_contract::owner_name;
use capstan_reconcile::{Fault, SecretData, Writer};
use k8s_openapi::api::core::v1::Secret;
use serde_json::{Value, json};

use crate::meta;

pub struct Content<'a> {
    pub name: &'a str,
    pub cluster: &'a str,
    pub data: &'a [(&'a str, &'a str)],
    pub annotations: &'a [(&'a str, &'a str)],
    /// Whether `plan` warns of a rewrite.
    pub replaces_machines: bool,
}

/// Refuses a Secret that was not made for an object of this kind and name.
pub fn require_owned<T: Watched>(secret: &SecretData, owner: &T) -> Result<(), Fault> {
    if owner_name(secret.metadata(), &T::KIND) == Some(meta::name(owner.meta())) {
        return Ok(());
    }
    let (name, kind) = (secret.name(), T::KIND.kind());
    let message = format!("Secret {name} exists and was not made for this {kind}; remove it");
    Err(Fault::rejected("NameClash", message))
}

/// False also for a Secret that an earlier object of the same name left to garbage collection.
pub fn is_tied_to(secret: &SecretData, owner: &impl Watched) -> bool {
    let mut owners = secret.metadata().owner_references.iter().flatten();
    owners.any(|it| Some(&it.uid) == owner.meta().uid.as_ref())
}

/// Creates the Secret, or writes over the one that was `found`.
pub async fn store<T: Watched>(
    writer: &Writer,
    owner: &T,
    found: Option<&SecretData>,
    content: &Content<'_>,
) -> Result<(), Fault> {
    let mut reference = writer.owner_reference(owner)?;
    reference["controller"] = true.into();
    let data = content.data.iter();
    let mut secret = json!({
        "metadata": {"annotations": Value::from_iter(content.annotations.iter().copied())},
        "data": Value::from_iter(data.map(|(key, text)| (*key, BASE64_STANDARD.encode(text)))),
    });
    if !found.is_some_and(|it| is_tied_to(it, owner)) {
        secret["metadata"]["ownerReferences"] = json!([reference]);
    }
    if let Some(found) = found {
        require_owned(found, owner)?;
        let seen = found.metadata();
        return match content.replaces_machines {
            true => {
                writer
                    .patch_replacing_machines::<Secret>(seen, secret)
                    .await
            }
            false => writer.patch::<Secret>(seen, secret).await,
        };
    }
    secret["metadata"]["name"] = content.name.into();
    secret["metadata"]["labels"] = json!({CLUSTER_NAME_LABEL: content.cluster});
    secret["type"] = "cluster.x-k8s.io/secret".into();
    writer.create::<Secret>(secret).await
}
