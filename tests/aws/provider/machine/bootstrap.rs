use anyhow::{Result, ensure};
use base64::prelude::{BASE64_STANDARD, Engine};
use capstan_testbed::plane::text;
use capstan_tests_aws::{Bed, Fault, Kind, On};
use serde_json::{Value, json};

use super::{count, gunzip, join, launch_of, noise, user_data, with_data};

#[tokio::test]
async fn bootstrap_data_waits_in_a_store_until_the_node_has_joined() -> Result<()> {
    let bed = Bed::new("stores").await?;
    let (cluster, _) = bed.given_cluster("web", 1, json!({})).await?;
    for (name, backend, kind, length) in [
        ("secret", "secrets-manager", Kind::Secret, 100_000),
        ("parameter", "ssm-parameter-store", Kind::Parameter, 6_000),
    ] {
        let data = format!("#cloud-config\n# {}\n", noise(length));
        let spec = json!({"cloudInit": {"secureSecretsBackend": backend}});
        let machine = bed
            .begin_machine_as(&cluster, name, spec, &with_data(&data, "cloud-config"))
            .await?;
        let object = bed.ready(&machine.infrastructure).await?;
        assert_eq!(object["spec"]["cloudInit"]["secretCount"], 2);

        let script = String::from_utf8(user_data(&launch_of(&bed, name)?)?)?;
        let (prefix, mut packed) = (text(&object, "/spec/cloudInit/secretPrefix"), Vec::new());
        for index in 0..2 {
            let (entry, piece) = read_piece(&bed, kind, prefix, index).await?;
            assert!(script.contains(&format!("'{entry}'")), "{script}");
            packed.extend(piece);
        }
        assert!(gunzip(&packed)? == data && !script.contains(&noise(20)));

        bed.plane
            .annotate(&object, "capstan.dev/protect", Some("true"))
            .await?;
        join(&bed, &machine).await?;
        bed.shows(&object, "/spec/cloudInit/secretPrefix", Value::Null)
            .await?;
        assert_eq!(count(&bed, kind).await?, 0);
    }
    assert!(!std::fs::read_to_string(bed.manager.log_path())?.contains(&noise(20)));
    Ok(())
}

async fn read_piece(
    bed: &Bed,
    kind: Kind,
    prefix: &str,
    index: usize,
) -> Result<(String, Vec<u8>)> {
    let (entry, reply, pointer) = if kind == Kind::Secret {
        let entry = format!("{prefix}-{index}");
        let reply = bed
            .aws
            .call(
                "secretsmanager",
                "GetSecretValue",
                json!({"SecretId": entry}),
            )
            .await?;
        (entry, reply, "/SecretBinary")
    } else {
        let entry = format!("{prefix}/{index}");
        let reply = bed
            .aws
            .call(
                "ssm",
                "GetParameter",
                json!({"Name": entry, "WithDecryption": true}),
            )
            .await?;
        (entry, reply, "/Parameter/Value")
    };
    Ok((entry, BASE64_STANDARD.decode(text(&reply, pointer))?))
}

#[tokio::test]
async fn user_data_over_the_limit_is_refused_with_its_size() -> Result<()> {
    let bed = Bed::new("large").await?;
    let (cluster, _) = bed.given_cluster("web", 1, json!({})).await?;
    let spec = json!({"cloudInit": {"insecureSkipSecretsManager": true}});
    let data = with_data(&noise(16_385), "cloud-config");
    let machine = bed.begin_machine_as(&cluster, "one", spec, &data).await?;
    let message = bed
        .says(&machine.infrastructure, "InstanceReady", "UserDataTooLarge")
        .await?;
    assert!(message.contains("16385 bytes"), "{message}");
    assert!(bed.aws.mutations().is_empty());

    bed.core
        .secret("web", "one-bootstrap", &[("value", &noise(16_384))])
        .await?;
    bed.ready(&machine.infrastructure).await.map(drop)
}

#[tokio::test]
async fn ignition_reads_from_the_bucket_through_a_signed_url() -> Result<()> {
    let bed = Bed::new("signed").await?;
    let bucket = format!("cluster-api-provider-aws-{}", bed.namespace);
    let spec =
        json!({"name": bucket, "presignedURLDuration": "20m", "bestEffortDeleteObjects": true});
    let (cluster, _) = bed
        .given_cluster("web", 1, json!({"s3Bucket": spec}))
        .await?;
    bed.aws.s3("PUT", &format!("/{bucket}"), "").await?;
    let read = async |name: &str| {
        bed.aws
            .s3("GET", &format!("/{bucket}/node/{name}"), "")
            .await
    };
    let (data, spec) = (
        with_data("{\"ignition\": {}}", "ignition"),
        json!({"ignition": {"version": "3.4"}}),
    );

    let machine = bed
        .begin_machine_as(&cluster, "one", spec.clone(), &data)
        .await?;
    bed.ready(&machine.infrastructure).await?;
    let pointer: Value = serde_json::from_slice(&user_data(&launch_of(&bed, "one")?)?)?;
    let url = text(&pointer, "/ignition/config/merge/0/source");
    assert!(
        url.contains(&format!("/{bucket}/node/one?")) && url.contains("X-Amz-Expires=1200"),
        "{url}"
    );
    assert_eq!(read("one").await?, "{\"ignition\": {}}");
    join(&bed, &machine).await?;
    bed.until(
        &machine.infrastructure,
        "the object's removal",
        async || {
            ensure!(read("one").await.is_err());
            Ok(())
        },
    )
    .await?;

    // An object that is not the machine's is neither overwritten nor deleted.
    bed.aws
        .s3("PUT", &format!("/{bucket}/node/two"), "theirs")
        .await?;
    let clashing = bed
        .begin_machine_as(&cluster, "two", spec.clone(), &data)
        .await?;
    bed.says(&clashing.infrastructure, "Ready", "NameClash")
        .await?;
    bed.remove(&clashing).await?;
    assert_eq!(read("two").await?, "theirs");

    let machine = bed.begin_machine_as(&cluster, "three", spec, &data).await?;
    bed.ready(&machine.infrastructure).await?;
    let refusal = bed.aws.inject(On::action("DeleteObject"), Fault::Deny);
    bed.remove(&machine).await?;
    assert_eq!(refusal.hits(), 1);
    Ok(())
}
