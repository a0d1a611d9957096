//! The Secret `<cluster>-kubeconfig`, made from the one that ASO exports.

use std::time::Duration;

use base64::prelude::{BASE64_STANDARD, Engine};
use capstan_api::{Kind, Watched};
use capstan_azure_api::AzureASOManagedControlPlane;
use capstan_contract::Cluster;
use capstan_contract::names::CLUSTER_NAME_LABEL;
use capstan_reconcile::{Fault, Pass, Reader, SecretData, Untyped, Why};
use capstan_workload::{SECRET_KEY, secret_name};
use jiff::Timestamp;
use k8s_openapi::api::core::v1::Secret;
use serde::{Serialize, Serializer};
use serde_json::{Value, json};

use crate::aks::resources::Owner;
use crate::aso::{self, MANAGED_CLUSTER, Metadata};
use crate::entra::{Entra, Login};

/// When the token is to be renewed, then the versions of the Secrets that it was made from.
const TOKEN: &str = "capstan.dev/token-renewal";
/// The application that every AKS API server with managed Entra integration answers to.
const AKS_SCOPE: &str = "6dae42f8-4368-4678-94ff-3960e28e3630/.default";

/// What it takes to publish the kubeconfig, or why that must wait.
pub struct Kubeconfig(Result<Sources, Why>);

#[derive(Serialize)]
struct Sources {
    cluster: String,
    owner: Value,
    exported: SecretData,
    key: String,
    published: Option<SecretData>,
    login: Option<Login>,
}

impl Serialize for Kubeconfig {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let sources = self.0.as_ref().map_err(|why| &why.message);
        sources.serialize(serializer)
    }
}

impl Kubeconfig {
    pub async fn read(
        reader: &Reader,
        plane: &AzureASOManagedControlPlane,
        cluster: &Cluster,
        managed: Option<&Untyped>,
    ) -> Result<Self, Fault> {
        let Some(managed) = managed.filter(|managed| super::host(managed).is_some()) else {
            let why = Why::new("WaitingForASO", "the ManagedCluster is not created yet");
            return Ok(Self(Err(why)));
        };
        match Sources::read(reader, plane, cluster.name(), managed).await {
            Ok(sources) => Ok(Self(Ok(sources))),
            Err(Fault::Waiting(why) | Fault::Rejected(why)) => Ok(Self(Err(why))),
            Err(fault) => Err(fault),
        }
    }

    pub async fn publish(&self, pass: &Pass) -> Result<(), Fault> {
        match &self.0 {
            Ok(sources) => sources.publish(pass).await,
            Err(why) => Err(Fault::Waiting(why.clone())),
        }
    }
}

impl Sources {
    async fn read(
        reader: &Reader,
        plane: &AzureASOManagedControlPlane,
        cluster: &str,
        managed: &Untyped,
    ) -> Result<Self, Fault> {
        let (export, needs_token) = export(&managed.json);
        let (Some(name), Some(key)) = (aso::text(export, "/name"), aso::text(export, "/key"))
        else {
            let message = "the ManagedCluster exports no kubeconfig yet";
            return Err(Fault::waiting("WaitingForKubeconfig", message));
        };
        let target = secret_name(cluster);
        if needs_token && name == target {
            let message = format!(
                "a token must be added to this kubeconfig, so ASO cannot export it to {target}; \
                 use another name in the ManagedCluster's spec.operatorSpec.secrets.userCredentials"
            );
            return Err(Fault::waiting("ConflictingValue", message));
        }
        let exported = reader.secret(name).await?;
        let Some(exported) = exported.filter(|it| it.get(key).is_some_and(|it| !it.is_empty()))
        else {
            let message =
                format!("Azure Service Operator has not written {key} in Secret {name} yet");
            return Err(Fault::waiting("WaitingForKubeconfig", message));
        };
        // Otherwise a tenant could have any Secret of the namespace copied or overwritten.
        let is_asos = |secret: &SecretData| is_owned_by(secret, &MANAGED_CLUSTER, managed.name());
        if !is_asos(&exported) {
            return Err(foreign(name));
        }
        let published = reader.secret(&target).await?;
        let is_ours = |it| is_owned_by(it, &AzureASOManagedControlPlane::KIND, plane.name());
        if published
            .as_ref()
            .is_some_and(|it| !is_ours(it) && !is_asos(it))
        {
            return Err(foreign(&target));
        }
        let login = match needs_token {
            true => Some(Login::of(reader, managed).await?),
            false => None,
        };
        Ok(Self {
            cluster: cluster.into(),
            owner: plane.reference(),
            exported,
            key: key.into(),
            published,
            login,
        })
    }

    async fn publish(&self, pass: &Pass) -> Result<(), Fault> {
        let exported = self.exported.require(&self.key)?;
        let current = self.published.as_ref().and_then(|it| it.get(SECRET_KEY));
        let Some(login) = &self.login else {
            return self.write(pass, exported, None).await;
        };
        let versions = json!([&self.exported, login]).to_string();
        let note = self.published.as_ref().and_then(note_on);
        let renewal = note.and_then(|note| note.strip_suffix(&versions)?.trim().parse().ok());
        if let Some((left, current)) = renewal.and_then(time_until).zip(current) {
            pass.recheck_after(left);
            return self.write(pass, current, note).await;
        }
        let entra = pass.connect::<Entra>(&login.credentials).await?;
        let token = entra.token(AKS_SCOPE).await?;
        let kubeconfig = with_token(exported, &token.secret).ok_or_else(|| {
            let message = format!(
                "Secret {} holds no kubeconfig with a user",
                self.exported.name()
            );
            Fault::rejected("InvalidKubeconfig", message)
        })?;
        pass.recheck_after(time_until(token.renew_at).unwrap_or_default());
        let note = format!("{} {versions}", token.renew_at);
        self.write(pass, kubeconfig.as_bytes(), Some(&note)).await
    }

    async fn write(&self, pass: &Pass, kubeconfig: &[u8], note: Option<&str>) -> Result<(), Fault> {
        let mut secret = json!({
            "metadata": {"labels": {CLUSTER_NAME_LABEL: self.cluster}, "annotations": {TOKEN: note}},
            "data": {SECRET_KEY: BASE64_STANDARD.encode(kubeconfig)},
        });
        let Some(published) = &self.published else {
            secret["type"] = "cluster.x-k8s.io/secret".into();
            secret["metadata"]["name"] = secret_name(&self.cluster).into();
            secret["metadata"]["ownerReferences"] = json!([self.owner]);
            if note.is_none() {
                secret["metadata"]["annotations"] = json!({});
            }
            return pass.writer().create::<Secret>(secret).await;
        };
        let metadata = published.metadata();
        let mut owners = metadata.owner_references.iter().flatten();
        let label = metadata
            .labels
            .as_ref()
            .and_then(|it| it.get(CLUSTER_NAME_LABEL));
        if published.get(SECRET_KEY) == Some(kubeconfig)
            && label == Some(&self.cluster)
            && note_on(published) == note
            && owners.any(|it| self.owner["uid"] == it.uid)
        {
            return Ok(());
        }
        secret["metadata"]["ownerReferences"] = aso::with_controller(metadata, &self.owner);
        pass.writer().patch::<Secret>(metadata, secret).await
    }
}

/// Which of the ManagedCluster's exports to use, and whether it needs a token.
fn export(managed: &Value) -> (&Value, bool) {
    let is_set = |field: &str| {
        let at = |part| managed.pointer(&format!("/{part}/{field}"));
        at("spec").or(at("status")) == Some(&Value::Bool(true))
    };
    let exports = &managed["spec"]["operatorSpec"]["secrets"];
    let (admin, user) = (&exports["adminCredentials"], &exports["userCredentials"]);
    match admin.is_null() || (is_set("disableLocalAccounts") && !user.is_null()) {
        true => (user, is_set("aadProfile/managed")),
        false => (admin, false),
    }
}

fn is_owned_by(secret: &SecretData, kind: &Kind, name: &str) -> bool {
    let mut owners = secret.metadata().owner_references.iter().flatten();
    owners.any(|owner| aso::refers_to(owner, kind) && owner.name == name)
}

fn foreign(secret: &str) -> Fault {
    let message = format!("Secret {secret} exists and was not made for this cluster; remove it");
    Fault::waiting("NameClash", message)
}

fn note_on(secret: &SecretData) -> Option<&str> {
    Some(secret.metadata().annotations.as_ref()?.get(TOKEN)?)
}

fn time_until(moment: Timestamp) -> Option<Duration> {
    Timestamp::now().duration_until(moment).try_into().ok()
}

/// Replaces each user's call of kubelogin, which no controller has, by the token.
fn with_token(kubeconfig: &[u8], token: &str) -> Option<String> {
    let mut kubeconfig: Value = serde_saphyr::from_slice(kubeconfig).ok()?;
    let users = kubeconfig.get_mut("users")?.as_array_mut();
    for user in users.filter(|users| !users.is_empty())? {
        (user.as_object_mut()?).insert("user".into(), json!({"token": token}));
    }
    serde_saphyr::to_string(&kubeconfig).ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_token_takes_the_place_of_kubelogin() {
        let exported = "users:\r\n- name: a\r\n  user:\r\n    exec: {command: kubelogin}\r\n";
        let written: Value =
            serde_saphyr::from_str(&with_token(exported.as_bytes(), "t: 1").unwrap()).unwrap();
        assert_eq!(
            written,
            json!({"users": [{"name": "a", "user": {"token": "t: 1"}}]})
        );
        for broken in ["[", "users: []", "users: [a]", "7"] {
            assert_eq!(with_token(broken.as_bytes(), "t"), None, "{broken}");
        }
    }

    #[test]
    fn the_administrator_is_used_while_there_is_one() {
        let mut managed = json!({"spec": {
            "aadProfile": {"managed": true},
            "operatorSpec": {"secrets": {"adminCredentials": "admin", "userCredentials": "user"}},
        }});
        assert_eq!(export(&managed), (&json!("admin"), false));
        managed["status"]["disableLocalAccounts"] = true.into();
        assert_eq!(export(&managed), (&json!("user"), true));
    }
}
