//! AWSFargateProfile.

use anyhow::Result;
use capstan_fake_aws::eks::Part;
use capstan_testbed::fields::Ledger;
use capstan_tests_aws::{Bed, Fault, On, manifests, merged};
use serde_json::json;

use super::given::{self, DOMAIN, Hosted};
use super::*;

fn profile(name: &str, spec: Value) -> Value {
    let defaults = json!({"clusterName": "web", "selectors": [{"namespace": "default"}]});
    manifests::object("AWSFargateProfile", name, merged(defaults, spec))
}

#[tokio::test]
async fn every_field_of_awsfargateprofile() -> Result<()> {
    let bed = Bed::new("fargate-fields").await?;
    let eks = given::eks(&bed, "web").await?;
    let before = bed.aws.inventory().await?;
    let object = bed.apply(profile("rich", json!({
        "profileName": "batch", "subnetIDs": [eks.network.private[1]], "additionalTags": {"old": "1"},
        "roleName": "own-pods", "rolePath": "/teams/", "rolePermissionsBoundary": "arn:aws:iam::aws:policy/PowerUserAccess",
        "selectors": [{"namespace": "jobs", "labels": {"tier": "batch"}}],
    }))).await?;
    bed.ready(&object).await?;
    let object = bed
        .edit(
            &object,
            json!({"additionalTags": {"old": null, "cost-centre": "4711"}}),
        )
        .await?;
    sends(&bed, &object, "UntagResource", 1).await?;
    bed.assert_at_rest().await?;
    let found = eks.part(&bed, Part::FargateProfile, "batch")?;
    assert!(found["tags"]["old"].is_null());

    let mut ledger = Ledger::new(bed.provider.crds(), "AWSFargateProfile")?;
    let mut evidence = ledger.of(&object);
    given::show_role(&bed, &mut evidence, text(&found, "/podExecutionRoleArn")).await?;
    evidence
        .mapped(
            &found,
            &[
                ("profileName", "fargateProfileName"),
                ("subnetIDs", "subnets"),
                ("selectors[].namespace", "selectors[].namespace"),
                ("selectors[].labels", "selectors[].labels"),
            ],
        )
        .shown(
            "clusterName",
            found["tags"]["kubernetes.io/cluster/web"] == "owned",
        )
        .carried(&["additionalTags"], &found["tags"].to_string());

    for gone in [
        &eks.control_plane,
        &eks.cluster.infrastructure,
        &eks.cluster.owner,
    ] {
        bed.plane.force_delete(gone).await?;
    }
    bed.delete(&object).await?;
    assert_eq!(bed.aws.inventory().await?, before);
    ledger.finish()
}

#[tokio::test]
async fn profiles_take_turns_are_taken_over_and_go_with_their_cluster() -> Result<()> {
    let bed = Bed::new("fargate-life").await?;
    let eks = given::eks(&bed, "web").await?;
    let before = bed.aws.inventory().await?;
    let made_by_go = json!({
        "fargateProfileName": "old", "podExecutionRoleArn": Hosted::shared_role(&bed, "eks-fargate"),
        "subnets": eks.network.private, "selectors": [{"namespace": "default"}], "tags": {"kubernetes.io/cluster/web": "owned"},
    });
    eks.post(&bed, "fargate-profiles", made_by_go).await?;
    let spec = json!({"profileName": "old", "roleName": format!("eks-fargate.{DOMAIN}")});
    let stranger = bed.apply(profile("stranger", spec.clone())).await?;
    bed.says(&stranger, "Ready", "NameClash").await?;
    bed.delete(&stranger).await?;
    let finalizer =
        json!({"metadata": {"finalizers": ["awsfargateprofile.infrastructure.cluster.x-k8s.io"]}});
    let old = bed.apply(merged(profile("old", spec), finalizer)).await?;
    bed.ready(&old).await?;
    assert_eq!(mutations_since(&bed, 0), [""; 0]);

    bed.aws.inject(
        On::action("CreateFargateProfile").times(1),
        Fault::LoseReply,
    );
    let new = [
        bed.apply(profile("one", json!({}))).await?,
        bed.apply(profile("two", json!({}))).await?,
    ];
    for object in &new {
        let object = bed.ready(object).await?;
        let name = format!("{}_{}", bed.namespace, name(&object));
        let found = eks.part(&bed, Part::FargateProfile, &name)?;
        assert_eq!(items(&found, "/subnets").len(), eks.network.private.len());
        assert_eq!(object["spec"]["roleName"], format!("web-{name}_fargate"));
        assert_eq!(object["metadata"]["ownerReferences"][0]["kind"], "Cluster");
    }

    // clusterawsadm does not let a profile be untagged.
    bed.aws.inject(On::action("UntagResource"), Fault::Deny);
    let applied = "/metadata/annotations/sigs.k8s.io~1cluster-api-provider-aws-last-applied-tags";
    for (tags, noted) in [
        (json!({"a": "1"}), r#"{"a":"1"}"#),
        (json!({"a": null, "b": "2"}), r#"{"b":"2"}"#),
    ] {
        bed.edit(&old, json!({"additionalTags": tags})).await?;
        bed.shows(&old, applied, json!(noted)).await?;
    }
    let found = eks.part(&bed, Part::FargateProfile, "old")?;
    assert!(found["tags"]["a"] == "1" && found["tags"]["b"] == "2");
    bed.ready(&old).await?;

    bed.plane.delete(&eks.cluster.owner).await?;
    for object in new.iter().chain([&old]) {
        bed.gone(object).await?;
    }
    assert_eq!(bed.aws.inventory().await?, before);
    Ok(())
}
