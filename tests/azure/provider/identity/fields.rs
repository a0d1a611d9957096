//! No field of an AzureClusterIdentity is accepted and then ignored.

use capstan_testbed::fields::Ledger;
use p12_keystore::{Certificate, KeyStore, KeyStoreEntry, PrivateKey, PrivateKeyChain};
use rcgen::{CertificateParams, KeyPair, PKCS_RSA_SHA256};

use super::*;

const REFUSED: &str = "NamespaceNotAllowedByIdentity";

/// One certificate as Entra knows it, in PEM with CRLF, and in PKCS#12.
fn certificate() -> Result<(Proof, String, Vec<u8>)> {
    let key = KeyPair::generate_for(&PKCS_RSA_SHA256)?;
    let certificate = CertificateParams::default().self_signed(&key)?;
    let own = [Certificate::from_der(certificate.der())?];
    let chain = PrivateKeyChain::new(vec![1], PrivateKey::from_der(&key.serialize_der())?, own);
    let mut store = KeyStore::new();
    store.add_entry("client", KeyStoreEntry::PrivateKeyChain(chain));
    let archive = store
        .writer("")
        .encryption_iterations(2)
        .mac_iterations(2)
        .write()?;
    let proof = Proof::Certificate {
        certificate: certificate.der().to_vec(),
        public_key: key.public_key_raw().into(),
    };
    Ok((
        proof,
        (certificate.pem() + &key.serialize_pem()).replace('\n', "\r\n"),
        archive,
    ))
}

#[tokio::test]
async fn every_field_of_azureclusteridentity() -> Result<()> {
    let site = Site::shared().await?;
    let file = |name: &str, content: &str| -> Result<String> {
        let path = site.provider.plane().dir().join(format!("identity-{name}"));
        std::fs::write(&path, content)?;
        Ok(path.display().to_string())
    };
    let token = file("token", "projected\n")?;
    let bed = Bed::with("identities", |it| {
        it.env("AZURE_FEDERATED_TOKEN_FILE", &token)
    })
    .await?;
    let mut ledger = Ledger::new(site.provider.crds(), KIND)?;

    let allow = async |allowed: Value| {
        let patch = json!([{"op": "add", "path": "/spec/allowedNamespaces", "value": allowed}]);
        bed.patch(KIND, IDENTITY, patch).await
    };
    bed.patch(KIND, IDENTITY, json!({"spec": {"allowedNamespaces": null}}))
        .await?;
    bed.launch(bed.azure_cluster(NAME)).await?;
    bed.held(CLUSTER, NAME, REFUSED).await?;
    assert_eq!(bed.subscription.requests(), []);
    let label = "kubernetes.io/metadata.name";
    let expression =
        |operator| json!([{"key": label, "operator": operator, "values": [bed.namespace]}]);
    let own = json!({label: bed.namespace});
    for (allowed, barred) in [
        (json!({"list": [bed.namespace]}), json!({"list": []})),
        (
            json!({"selector": {"matchLabels": own}}),
            json!({"selector": {"matchLabels": {label: "other"}}}),
        ),
        (
            json!({"selector": {"matchExpressions": expression("In")}}),
            json!({"selector": {"matchLabels": own, "matchExpressions": expression("NotIn")}}),
        ),
    ] {
        let identity = allow(allowed).await?;
        bed.ready(CLUSTER, NAME).await?;
        allow(barred).await?;
        let message = bed.held(CLUSTER, NAME, REFUSED).await?;
        ledger
            .of(&identity)
            .shown("allowedNamespaces", message.contains(&bed.namespace));
    }

    let (signed, pem, archive) = certificate()?;
    let client = || uuid::Uuid::new_v4().to_string();
    let (delivered, encoded) = (client(), BASE64_STANDARD.encode(&archive));
    let delivery =
        json!({"client_id": delivered, "tenant_id": bed.tenant, "client_secret": encoded});
    bed.create(with(
        client_secret("archive", ""),
        json!({"data": {"clientSecret": null, "certificate": encoded}}),
    ))
    .await?;
    bed.create(client_secret("password", "manual")).await?;
    let certified = "AZURE_CLIENT_CERTIFICATE";
    let by_certificate = |more| with(json!({"type": "ServicePrincipalCertificate"}), more);
    let by_delivery = json!({
        "type": "UserAssignedIdentityCredential",
        "userAssignedIdentityCredentialsPath": file("delivery", &delivery.to_string())?,
    });
    let stored = |name| json!({"name": name, "namespace": bed.namespace});
    for (client, proof, spec, key, value) in [
        (
            client(),
            signed.clone(),
            by_certificate(json!({"clientSecret": stored("archive")})),
            certified,
            &archive[..],
        ),
        (
            client(),
            signed.clone(),
            by_certificate(json!({"certPath": file("pem", &pem)?})),
            certified,
            pem.as_bytes(),
        ),
        (
            delivered,
            signed,
            by_delivery.clone(),
            certified,
            &archive[..],
        ),
        (
            client(),
            Proof::Federated("projected".into()),
            json!({"type": "WorkloadIdentity"}),
            "AUTH_MODE",
            b"workloadidentity",
        ),
        (
            client(),
            Proof::Managed,
            json!({"type": "UserAssignedMSI"}),
            "AUTH_MODE",
            b"podidentity",
        ),
        (
            client(),
            Proof::Secret("manual".into()),
            json!({"type": "ManualServicePrincipal", "clientSecret": stored("password")}),
            "AZURE_CLIENT_SECRET",
            b"manual",
        ),
    ] {
        register(&bed, &client, proof);
        let ids = json!({"clientID": client, "tenantID": bed.tenant, "allowedNamespaces": {}});
        let identity = bed
            .create(object(KIND, &client, with(ids, spec.clone())))
            .await?;
        bed.patch(
            CLUSTER,
            NAME,
            json!({"spec": {"identityRef": {"name": client}}}),
        )
        .await?;
        let secret = passed_on(&bed, NAME, "AZURE_CLIENT_ID", client.as_bytes()).await?;
        let is_passed_on = secret["data"][key] == BASE64_STANDARD.encode(value);
        let is_used = bed
            .subscription
            .requests()
            .iter()
            .any(|it| it.client == client);
        assert_eq!(secret["data"].get(certified).is_some(), key == certified);
        let fields = spec.as_object().into_iter().flat_map(|it| it.keys());
        for field in fields.map(String::as_str).chain(["clientID", "tenantID"]) {
            ledger.of(&identity).shown(field, is_passed_on && is_used);
        }
    }
    // An identity that the cluster has left is free to go.
    let is_free = |it: &Value| it["metadata"]["finalizers"].is_null();
    bed.wait(KIND, IDENTITY, "released", is_free).await?;

    let ids = json!({"clientID": "c", "tenantID": "t", "allowedNamespaces": {}});
    let nowhere = with(
        by_delivery,
        json!({"userAssignedIdentityCredentialsCloudType": "atlantis"}),
    );
    let nowhere = bed
        .create(object(KIND, "nowhere", with(ids.clone(), nowhere)))
        .await?;
    bed.patch(
        CLUSTER,
        NAME,
        json!({"spec": {"identityRef": {"name": "nowhere"}}}),
    )
    .await?;
    let says = |it: &Value| it["status"]["conditions"].to_string().contains("atlantis");
    let object_now = bed.wait(CLUSTER, NAME, "told of the cloud", says).await?;
    ledger.of(&nowhere).carried(
        &["userAssignedIdentityCredentialsCloudType"],
        &object_now["status"].to_string(),
    );

    let by_id = with(
        ids,
        json!({"type": "UserAssignedMSI", "resourceID": "/subscriptions/s"}),
    );
    let by_id = with(
        object(KIND, "by-id", by_id),
        json!({"metadata": {"namespace": bed.namespace}}),
    );
    ledger.refused(&bed.plane, &by_id, "resourceID").await;
    ledger.finish()
}
