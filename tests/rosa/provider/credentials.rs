//! OCM's credentials and AWS's.

use std::time::{Duration, Instant, SystemTime};

use anyhow::Result;
use capstan_fake_ocm::Rule;
use capstan_testbed::fields::Ledger;
use capstan_testbed::plane::condition;
use capstan_tests_rosa::Bed;
use capstan_tests_rosa::manifests::{INFRASTRUCTURE, OCM_SECRET, object};
use serde_json::json;

#[tokio::test]
async fn a_revoked_token_is_tried_once_a_step_and_a_new_secret_works_at_once() -> Result<()> {
    const HASTE: u32 = 60;
    let anchor = SystemTime::UNIX_EPOCH.elapsed()?.as_secs();
    let bed = Bed::with("revoked", |manager, _| {
        manager.env("CAPSTAN_CLOCK", format!("{HASTE}@{anchor}"))
    })
    .await?;
    bed.set_secret(OCM_SECRET, &bed.ocm.offline_secret())
        .await?;
    let regions = ["us-east-1", "us-east-2", "us-west-2", "eu-west-1"];
    let clusters = regions.map(|region| bed.cluster(region, json!({"region": region})));
    let clusters = futures::future::try_join_all(clusters).await?;

    let (began, before) = (Instant::now(), bed.ocm.logins());
    bed.ocm.revoke();
    for rosa in &clusters {
        bed.plane
            .annotate(&rosa.control_plane, "example.com/poke", Some("1"))
            .await?;
    }
    for rosa in &clusters {
        bed.plane
            .wait_condition(&rosa.control_plane, "Ready", "False")
            .await?;
    }
    tokio::time::sleep(Duration::from_secs(8)).await;
    let attempts = bed.ocm.logins() - before;
    let minutes = (began.elapsed() * HASTE).as_secs() / 60;
    // Steps begin 0, 1, 3, 7, 15 and 31 minutes after the first refusal, then every 30.
    let steps = u64::from((minutes + 1).ilog2()) + 1 + minutes / 60;
    println!(
        "{} clusters, {minutes} injected minutes: {attempts} logins",
        clusters.len()
    );
    assert!(
        (1..=steps).contains(&u64::try_from(attempts)?),
        "{attempts} logins in {steps} steps"
    );

    let renewed = bed.ocm.rotate();
    bed.set_secret(OCM_SECRET, &renewed.secret()).await?;
    for rosa in &clusters {
        bed.ready(&rosa.control_plane).await?;
    }
    assert_eq!(renewed.logins(), 1);
    Ok(())
}

#[tokio::test]
async fn pasted_credentials_in_the_managers_namespace_work_through_a_throttle() -> Result<()> {
    let bed = Bed::with("pasted", |manager, namespace| {
        manager.env("POD_NAMESPACE", namespace)
    })
    .await?;
    let control_plane = bed
        .begin("web", json!({"credentialsSecretRef": null}))
        .await?
        .control_plane;
    bed.not_ready(&control_plane, "rosa-creds-secret does not exist")
        .await?;
    bed.set_secret(
        "rosa-creds-secret",
        &[("token".into(), "misnamed".into())].into(),
    )
    .await?;
    bed.not_ready(&control_plane, "add ocmClientID and ocmClientSecret")
        .await?;

    let mut pasted = bed.ocm.secret();
    for (key, value) in &mut pasted {
        *value += if key == "ocmApiUrl" { "/\n" } else { "\r\n" };
    }
    bed.ocm
        .inject(Rule::on("POST", "/clusters").throttle(1).times(1));
    bed.set_secret("rosa-creds-secret", &pasted).await?;
    bed.ready(&control_plane).await?;
    assert_eq!(
        (bed.ocm.count("POST", "/clusters"), bed.ocm.clusters().len()),
        (2, 1)
    );

    let password = bed.secret_value("web-admin-password").await?;
    let events = bed.plane.events(&bed.namespace, "web").await?;
    let said = format!(
        "{} {events:?} {}",
        bed.manager.log(),
        bed.plane.get(&control_plane).await?
    );
    for secret in [pasted["ocmClientSecret"].trim(), &password] {
        assert!(!said.contains(secret), "{said}");
    }
    Ok(())
}

pub async fn an_identity_must_allow_the_namespace_for_creation_and_deletion(
    ledger: &mut Ledger,
) -> Result<()> {
    let bed = Bed::new("identity").await?;
    let spec = json!({
        "roleARN": format!("arn:aws:iam::{}:role/tenant", bed.aws.id()),
        "sourceIdentityRef": {"kind": "AWSClusterControllerIdentity", "name": "default"},
        "allowedNamespaces": {"list": ["other"]},
    });
    let identity = bed
        .plane
        .apply(&object(
            INFRASTRUCTURE,
            "AWSClusterRoleIdentity",
            &bed.namespace,
            spec,
        ))
        .await?;
    let allow = async |namespace: &str| {
        bed.edit(
            &identity,
            json!({"allowedNamespaces": {"list": [namespace]}}),
        )
        .await
    };
    let spec = json!({"identityRef": {"kind": "AWSClusterRoleIdentity", "name": bed.namespace}});
    let control_plane = bed.begin("web", spec).await?.control_plane;
    bed.says(&control_plane, "Ready", "PrincipalUsageUnauthorized")
        .await?;
    assert!(bed.ocm.mutations().is_empty());

    allow(&bed.namespace).await?;
    bed.ready(&control_plane).await?;
    let creator = &bed.in_ocm("web")?["properties"]["rosa_creator_arn"];
    ledger
        .of(&control_plane)
        .shown("identityRef", *creator == identity["spec"]["roleARN"]);

    allow("other").await?;
    bed.says(&control_plane, "Ready", "PrincipalUsageUnauthorized")
        .await?;
    bed.plane.delete(&control_plane).await?;
    let held = |object: &serde_json::Value| {
        condition(object, "Deleting")["reason"] == "PrincipalUsageUnauthorized"
    };
    bed.plane.wait(&control_plane, "held", held).await?;
    assert_eq!(bed.in_ocm("web")?["state"], "ready");
    allow(&bed.namespace).await?;
    bed.plane.wait_gone(&control_plane).await
}
