//! Every field of AWSCluster and its template.

use anyhow::Result;
use base64::prelude::{BASE64_STANDARD, Engine};
use capstan_testbed::fields::Ledger;
use capstan_testbed::plane::{MachineSpec, text};
use capstan_tests_aws::{Bed, Fault, Kind, On, REGION, Site, manifests, merged};
use serde_json::{Value, json};

use super::balancer_fields::{self, balancer_fields};
use super::network_fields::network_fields;

#[tokio::test]
async fn every_field_of_awscluster() -> Result<()> {
    let bed = Bed::new("fields").await?;
    let mut ledger = Ledger::new(bed.provider.crds(), "AWSCluster")?;
    bed.aws
        .call("ec2", "CreateKeyPair", json!({"KeyName": "operators"}))
        .await?;
    let bucket = format!("{}-data", bed.namespace);
    let own = json!({
        "partition": "aws",
        "sshKeyName": "operators",
        "additionalTags": {"cost-centre": "shop-42"},
        "s3Bucket": {"name": bucket, "controlPlaneIAMInstanceProfile": "leaders", "nodesIAMInstanceProfiles": ["workers"]},
    });
    let external = json!({
        "controlPlaneLoadBalancer": {"loadBalancerType": "disabled"},
        "controlPlaneEndpoint": {"host": "api.example.com", "port": 443},
    });
    let make = async |name: &str, spec: Value| {
        let more = match name {
            "rich" => merged(own.clone(), balancer_fields::spec()),
            _ => external.clone(),
        };
        let pair = bed.begin_cluster(name, merged(spec, more)).await?;
        bed.ready(&pair.infrastructure).await
    };
    let [rich, ..] = network_fields(&bed, &mut ledger, make, false).await?;
    balancer_fields(&bed, &mut ledger, &rich).await?;

    let vpc = bed.aws.get(Kind::Vpc, "rich-vpc").await?;
    let bastion = bed.aws.get(Kind::Instance, "rich-bastion").await?;
    let policy = bed.aws.s3("GET", &format!("/{bucket}?policy"), "").await?;
    let front = bed.aws.get(Kind::Balancer, "front").await?;
    let endpoint = bed.aws.one(Kind::VpcEndpoint).await?;
    assert_eq!(
        endpoint["ServiceName"],
        format!("com.amazonaws.{REGION}.s3")
    );
    ledger
        .of(&rich)
        .equals(
            "region",
            text(&bastion, "/Placement/AvailabilityZone").trim_end_matches('a'),
        )
        .equals("sshKeyName", &bastion["KeyName"])
        .equals("controlPlaneEndpoint.host", &front["DNSName"])
        .equals(
            "controlPlaneEndpoint.port",
            &bed.aws.sent("CreateListener")[0]["Port"],
        )
        .carried(&["additionalTags"], &vpc.to_string())
        .carried(&["s3Bucket"], &policy);

    let identity =
        json!({"kind": "AWSClusterStaticIdentity", "name": format!("{}-absent", bed.namespace)});
    for (field, value, words) in [
        (
            "partition",
            json!("aws-cn"),
            "the identity is in aws;".to_owned(),
        ),
        ("identityRef", identity, format!("{}-absent", bed.namespace)),
    ] {
        let pair = bed
            .begin_cluster(&field.to_lowercase(), json!({field: value}))
            .await?;
        let stopped = bed.not_ready(&pair.infrastructure, &words).await?;
        ledger
            .of(&stopped)
            .shown(field, stopped["spec"]["network"]["vpc"]["id"].is_null());
    }
    for_machines(&bed, &mut ledger).await?;

    // Edge zones, IPv6, the endpoint and the pool's addresses all go again.
    bed.assert_at_rest().await?;
    bed.delete(&rich).await?;
    let left = bed.aws.inventory().await?;
    assert!(
        !left.iter().any(|it| it.contains("cluster/rich")),
        "{left:#?}"
    );
    ledger.finish()
}

/// The fields that only machines read.
async fn for_machines(bed: &Bed, ledger: &mut Ledger) -> Result<()> {
    let bucket = format!("{}-signed", bed.namespace);
    bed.aws.s3("PUT", &format!("/{bucket}"), "").await?;
    let image = json!({"Name": "own-gentoo-1.34.3", "OwnerId": "424242424242", "CreationDate": "2026-01-01T00:00:00.000Z"});
    let image = bed.aws.add_image(image);
    let spec = json!({
        "imageLookupFormat": "own-{{.BaseOS}}-{{.K8sVersion}}", "imageLookupOrg": "424242424242", "imageLookupBaseOS": "gentoo",
        "s3Bucket": {"name": bucket, "presignedURLDuration": "17m", "bestEffortDeleteObjects": true},
    });
    let (cluster, _) = bed.given_cluster("given", 1, spec).await?;
    let role = MachineSpec {
        format: "ignition".into(),
        bootstrap: Some(r#"{"ignition":{"version":"3.4.0"}}"#.into()),
        ..MachineSpec::default()
    };
    let machine = bed
        .begin_machine_as(
            &cluster,
            "worker",
            json!({"ignition": {"version": "3.4"}}),
            &role,
        )
        .await?;
    bed.ready(&machine.infrastructure).await?;
    let request = bed.aws.sent("RunInstances").pop().unwrap_or_default();
    let user_data = String::from_utf8(BASE64_STANDARD.decode(text(&request, "/UserData"))?)?;
    let refusal = bed.aws.inject(On::action("DeleteObject"), Fault::Deny);
    bed.remove(&machine).await?;
    refusal.lift();
    let mut evidence = ledger.of(&cluster.infrastructure);
    for field in ["imageLookupFormat", "imageLookupOrg", "imageLookupBaseOS"] {
        evidence.shown(field, request["ImageId"] == image);
    }
    evidence
        .shown(
            "s3Bucket.presignedURLDuration",
            user_data.contains("X-Amz-Expires=1020"),
        )
        .shown("s3Bucket.bestEffortDeleteObjects", refusal.hits() > 0);
    Ok(())
}

#[tokio::test]
async fn every_field_of_awsclustertemplate() -> Result<()> {
    let provider = &Site::shared().await?.provider;
    let plane = provider.plane();
    let mut template = manifests::object(
        "AWSClusterTemplate",
        "web",
        json!({"template": {"spec": {"region": REGION}}}),
    );
    template["metadata"]["namespace"] = plane.namespace("template").await?.into();
    let stored = plane.apply(&template).await?;
    assert_eq!(
        stored["spec"]["template"]["spec"]["controlPlaneLoadBalancer"]["loadBalancerType"],
        "classic"
    );
    let moved = json!({"spec": {"template": {"spec": {"region": "eu-west-1"}}}});
    assert!(plane.patch(&stored, moved).await.is_err());
    Ledger::of_template(provider.crds(), "AWSClusterTemplate", "AWSCluster")?.finish()
}
