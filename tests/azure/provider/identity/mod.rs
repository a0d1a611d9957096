//! AzureClusterIdentity, as an AzureCluster uses it.

mod fields;

use std::time::Duration;

use anyhow::Result;
use aws_lc_rs::digest;
use base64::prelude::{BASE64_STANDARD, Engine};
use capstan_fake_azure::{Application, Proof};
use capstan_testbed::plane::{items, text};
use capstan_tests_azure::*;
use serde_json::{Value, json};

use crate::cluster::{CLUSTER, NAME, cluster};

const KIND: &str = "AzureClusterIdentity";

fn register(bed: &Bed, client: &str, proof: Proof) {
    let application = Application {
        tenant: bed.tenant.clone(),
        proof,
        lifetime: Duration::from_secs(3600),
    };
    bed.azure.entra().register(client, application);
    bed.subscription.grant(client);
}

/// Waits until a key of the cluster's ASO Secret has this value.
async fn passed_on(bed: &Bed, cluster: &str, key: &str, value: &[u8]) -> Result<Value> {
    let has = |it: &Value| it["data"][key] == BASE64_STANDARD.encode(value);
    bed.wait("Secret", &format!("{cluster}-aso-secret"), key, has)
        .await
}

#[tokio::test]
async fn credentials_that_are_deleted_with_the_cluster_outlast_it() -> Result<()> {
    let bed = Bed::new("held").await?;
    let pair = bed.running(bed.azure_cluster(NAME)).await?;
    let hash = digest::digest(&digest::SHA224, format!("{}-web", bed.namespace).as_bytes());
    let hash: String = hash.as_ref().iter().map(|it| format!("{it:02x}")).collect();
    let upstreams = json!(format!(
        "azurecluster.infrastructure.cluster.x-k8s.io/{hash}"
    ));
    assert!(items(&bed.get(KIND, IDENTITY).await?, "/metadata/finalizers").contains(&upstreams));

    bed.manager.kill();
    let going = [
        (KIND, IDENTITY),
        ("Secret", IDENTITY_SECRET),
        ("Secret", "web-aso-secret"),
        (CLUSTER, NAME),
    ];
    for (kind, name) in going {
        bed.delete(kind, name).await?;
    }
    bed.manager.restart().await?;
    bed.remove(&pair).await?;
    assert_eq!(bed.subscription.inventory(), [""; 0]);
    for (kind, name) in going {
        bed.gone(kind, name).await?;
    }
    Ok(())
}

#[tokio::test]
async fn a_secret_serves_only_its_own_identity_and_can_be_rotated() -> Result<()> {
    let bed = Bed::new("twins").await?;
    let ids = json!({"clientID": format!("{}\n", bed.client.to_uppercase()), "tenantID": bed.tenant.to_uppercase()});
    let spec = bed.patch(KIND, IDENTITY, json!({"spec": ids})).await?["spec"].take();
    bed.running(bed.azure_cluster(NAME)).await?;

    bed.create(client_secret("guess", "wrong")).await?;
    let guessing = with(
        spec,
        json!({"clientSecret": {"name": "guess", "namespace": null}}),
    );
    bed.create(object(KIND, "twin", guessing)).await?;
    bed.launch(cluster(
        &bed,
        "db",
        json!({"identityRef": {"name": "twin"}}),
    ))
    .await?;
    bed.held(CLUSTER, "db", "CredentialsRefused").await?;
    assert_eq!(bed.fault_class(CLUSTER, "db").await?, "denied");
    assert!(!bed.exists("Secret", "db-aso-secret").await?);
    assert!(
        !bed.subscription
            .requests()
            .iter()
            .any(|it| it.path.contains("/db"))
    );

    register(&bed, &bed.client, Proof::Secret("rotated".into()));
    for (secret, user) in [("guess", "db"), (IDENTITY_SECRET, NAME)] {
        bed.patch("Secret", secret, client_secret(secret, "rotated\r\n"))
            .await?;
        passed_on(&bed, user, "AZURE_CLIENT_SECRET", b"rotated").await?;
        bed.ready(CLUSTER, user).await?;
    }
    Ok(())
}

#[tokio::test]
async fn a_forged_record_puts_no_finalizer_on_another_secret() -> Result<()> {
    let bed = Bed::new("forged").await?;
    let pair = bed.running(bed.azure_cluster(NAME)).await?;
    let other = bed.create(client_secret("other", "private")).await?;
    bed.manager.kill();
    let object = bed.get(CLUSTER, NAME).await?;
    let record = text(&object, "/metadata/annotations/capstan.dev~1record");
    let forged = record.replace(IDENTITY_SECRET, "other");
    assert_ne!(forged, record);
    bed.plane
        .annotate(&object, "capstan.dev/record", Some(&forged))
        .await?;
    bed.delete(CLUSTER, NAME).await?;
    bed.manager.restart().await?;
    bed.remove(&pair).await?;
    assert_eq!(bed.plane.get(&other).await?, other);
    Ok(())
}
