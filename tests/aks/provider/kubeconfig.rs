//! The kubeconfig Secret, and Entra tokens where there are no local accounts.

use std::time::Duration;

use anyhow::{Context, Result};
use base64::prelude::{BASE64_STANDARD, Engine};
use capstan_fake_azure::{Application, Proof};
use capstan_testbed::plane::text;
use capstan_testbed::yaml;
use capstan_tests_aks::*;
use rcgen::{CertificateParams, KeyPair, PKCS_RSA_SHA256};
use serde_json::{Value, json};

use crate::bed::{Bed, NAME, Site};

const TENANT: &str = "0a0a0a0a-0000-4000-8000-00000000000b";
const SECRET: &str = "c-kubeconfig";
const HOUR: Duration = Duration::from_secs(3600);

fn entra_only() -> Value {
    json!({"aadProfile": {"managed": true}, "disableLocalAccounts": true})
}

fn token(secret: &Value) -> Result<String> {
    let kubeconfig = String::from_utf8(BASE64_STANDARD.decode(text(secret, "/data/value"))?)?;
    let user = yaml::documents(&kubeconfig)?.pop().context("empty")?["users"][0]["user"].take();
    assert_eq!(user["exec"], Value::Null);
    Ok(text(&user, "/token").into())
}

impl Bed {
    fn register(&self, client: &str, proof: Proof, lifetime: Duration) {
        let tenant = TENANT.into();
        self.azure.entra().register(
            client,
            Application {
                tenant,
                proof,
                lifetime,
            },
        );
    }

    /// Replaces the namespace's credential Secret.
    async fn credentials(&self, client: &str, data: Value) -> Result<()> {
        let ids = json!({"AZURE_TENANT_ID": format!("{}\n", TENANT.to_uppercase()), "AZURE_CLIENT_ID": client});
        self.plane
            .delete(self.named("Secret", "aso-credential"))
            .await?;
        let secret = json!({"apiVersion": "v1", "kind": "Secret", "metadata": {"name": "aso-credential"}, "stringData": with(ids, data)});
        self.create(secret).await.map(drop)
    }

    /// Waits for a valid token other than `old`.
    async fn new_token(&self, old: &str) -> Result<String> {
        let is_new =
            |it: &Value| token(it).is_ok_and(|it| it != old && self.azure.entra().accepts(&it));
        token(&self.wait("Secret", SECRET, "a new token", is_new).await?)
    }
}

#[tokio::test]
async fn a_token_is_renewed_even_while_the_cluster_is_busy() -> Result<()> {
    let bed = Bed::new("renew").await?;
    let client = &bed.namespace;
    bed.register(
        client,
        Proof::Secret("s&cret=1".into()),
        Duration::from_secs(18),
    );
    bed.credentials(client, json!({"AZURE_CLIENT_SECRET": "s&cret=1\n"}))
        .await?;
    bed.running(entra_only()).await?;
    assert_eq!(
        bed.get("Secret", SECRET).await?["type"],
        "cluster.x-k8s.io/secret"
    );

    let busy = capstan_fake_azure::Refusal::new("Info", "Reconciling", "upgrading");
    bed.azure
        .arm()
        .obstruct(&bed.namespace, MANAGED_CLUSTER, Some(busy));
    bed.patch(CONTROL_PLANE, NAME, json!({"spec": {"version": "v1.34.1"}}))
        .await?;
    bed.held(CONTROL_PLANE, NAME, "WaitingForASO").await?;
    let first = bed.new_token("").await?;
    let second = bed.new_token(&first).await?;
    let log = bed.manager.log();
    assert!(
        ![&first, &second, "s&cret"]
            .iter()
            .any(|secret| log.contains(secret))
    );
    Ok(())
}

#[tokio::test]
async fn a_refused_secret_is_tried_once_and_a_rotated_one_at_once() -> Result<()> {
    let bed = Bed::new("denied").await?;
    let client = &bed.namespace;
    bed.register(client, Proof::Secret("right".into()), HOUR);
    bed.credentials(client, json!({"AZURE_CLIENT_SECRET": "wrong"}))
        .await?;
    bed.launch(entra_only()).await?;
    let message = bed.held(CONTROL_PLANE, NAME, "CredentialsRefused").await?;
    assert!(
        message.contains("AADSTS7000215") && !message.contains("Trace"),
        "{message}"
    );
    bed.ready(GROUP, NAME).await?;
    assert!(bed.azure.entra().requests(client) <= 2);

    bed.credentials(client, json!({"AZURE_CLIENT_SECRET": "right"}))
        .await?;
    bed.all_ready().await?;
    let requests = bed.azure.entra().requests(client);
    bed.at_rest().await?;
    assert_eq!(bed.azure.entra().requests(client), requests);
    Ok(())
}

#[tokio::test]
async fn every_kind_of_credential_gets_a_token() -> Result<()> {
    let site = Site::shared().await?;
    let file = site.provider.plane().dir().join("federated-token");
    std::fs::write(&file, "projected\n")?;
    let bed = Bed::on(site, "proofs", |it| {
        it.env("AZURE_FEDERATED_TOKEN_FILE", &file)
    })
    .await?;
    let key = KeyPair::generate_for(&PKCS_RSA_SHA256)?;
    let certificate = CertificateParams::default().self_signed(&key)?;
    let pem = (certificate.pem() + &key.serialize_pem()).replace('\n', "\r\n");
    let signed = Proof::Certificate {
        certificate: certificate.der().to_vec(),
        public_key: key.public_key_raw().into(),
    };
    bed.launch(entra_only()).await?;
    bed.held(CONTROL_PLANE, NAME, "CredentialsUnavailable")
        .await?;
    let mut token = String::new();
    for (client, proof, data) in [
        (
            "by-certificate",
            signed,
            json!({"AZURE_CLIENT_CERTIFICATE": pem}),
        ),
        (
            "by-workload",
            Proof::Federated("projected".into()),
            json!({}),
        ),
        (
            "by-machine",
            Proof::Managed,
            json!({"AUTH_MODE": "podidentity"}),
        ),
    ] {
        bed.register(client, proof, HOUR);
        bed.credentials(client, data).await?;
        token = bed.new_token(&token).await?;
        assert_eq!(bed.azure.entra().requests(client), 1, "{client}");
    }
    let (_, own) = bed.azure.environment()[0].clone();
    bed.credentials(
        "by-workload",
        json!({"AZURE_AUTHORITY_HOST": format!("{own}/other")}),
    )
    .await?;
    let message = bed.held(CONTROL_PLANE, NAME, "InvalidCredentials").await?;
    assert!(message.contains("AZURE_AUTHORITY_HOST"), "{message}");
    Ok(())
}

#[tokio::test]
async fn asos_global_credential_serves_only_where_none_is_named() -> Result<()> {
    let site = Site::shared().await?;
    // This manager's own namespace, so that no other test finds these settings.
    let home = site.provider.plane().namespace("home").await?;
    let bed = Bed::on(site, "global", |it| it.env("POD_NAMESPACE", &home)).await?;
    bed.register(&home, Proof::Secret("global".into()), HOUR);
    let data = json!({"AZURE_TENANT_ID": TENANT, "AZURE_CLIENT_ID": home, "AZURE_CLIENT_SECRET": "global"});
    let metadata = json!({"name": "aso-controller-settings", "namespace": home});
    bed.plane.create(&json!({"apiVersion": "v1", "kind": "Secret", "metadata": metadata, "stringData": data})).await?;
    bed.running(entra_only()).await?;

    let from = json!({"serviceoperator.azure.com/credential-from": "missing"});
    let managed = with(
        managed_cluster(NAME),
        json!({"metadata": {"annotations": from}, "spec": entra_only()}),
    );
    bed.relist(CONTROL_PLANE, NAME, &[managed]).await?;
    let message = bed
        .held(CONTROL_PLANE, NAME, "CredentialsUnavailable")
        .await?;
    assert!(message.contains("Secret missing"), "{message}");
    Ok(())
}

#[tokio::test]
async fn only_what_aso_exported_is_copied() -> Result<()> {
    let bed = Bed::new("copy").await?;
    let secret = |name| json!({"apiVersion": "v1", "kind": "Secret", "metadata": {"name": name}, "stringData": {"k": "private"}});
    let export = |name| json!({"operatorSpec": {"secrets": {"userCredentials": {"name": name, "key": "k"}}}});
    bed.create(secret("other")).await?;
    bed.launch(export("other")).await?;
    bed.wait(CONTROL_PLANE, NAME, "an address", |it| {
        !it["status"]["controlPlaneEndpoint"].is_null()
    })
    .await?;
    assert!(!bed.exists("Secret", SECRET).await?);

    bed.create(secret(SECRET)).await?;
    bed.relist(
        CONTROL_PLANE,
        NAME,
        &[with(managed_cluster(NAME), json!({"spec": export("mine")}))],
    )
    .await?;
    assert!(
        bed.held(CONTROL_PLANE, NAME, "NameClash")
            .await?
            .contains(SECRET)
    );
    bed.plane.delete(bed.named("Secret", SECRET)).await?;
    bed.all_ready().await?;
    let (copy, exported) = (
        bed.get("Secret", SECRET).await?,
        bed.get("Secret", "mine").await?,
    );
    assert_eq!(copy["data"]["value"], exported["data"]["k"]);
    Ok(())
}
