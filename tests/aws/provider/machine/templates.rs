use anyhow::Result;
use capstan_testbed::fields::Ledger;
use capstan_testbed::plane::owner_reference;
use capstan_tests_aws::{Bed, manifests};
use serde_json::json;

#[tokio::test]
async fn every_field_of_awsmachinetemplate() -> Result<()> {
    let bed = Bed::new("templates").await?;
    let (cluster, _) = bed.given_cluster("web", 1, json!({})).await?;
    let windows = bed
        .aws
        .add_image(json!({"Name": "server", "Platform": "windows"}));
    for (name, spec, memory, architecture, system) in [
        (
            "arm",
            json!({"instanceType": "t4g.large"}),
            "8Gi",
            "arm64",
            "linux",
        ),
        (
            "named",
            json!({"instanceType": "t3.nano", "imageLookupBaseOS": "flatcar-stable"}),
            "512Mi",
            "amd64",
            "linux",
        ),
        (
            "windows",
            json!({"instanceType": "t3.large", "ami": {"id": windows}}),
            "8Gi",
            "amd64",
            "windows",
        ),
    ] {
        let mut template = manifests::object(
            "AWSMachineTemplate",
            name,
            json!({"template": {"spec": spec}}),
        );
        template["metadata"]["ownerReferences"] = json!([owner_reference(&cluster.owner)]);
        let info = json!({"architecture": architecture, "operatingSystem": system});
        let template = bed
            .shows(&bed.apply(template).await?, "/status/nodeInfo", info)
            .await?;
        assert_eq!(
            template["status"]["capacity"],
            json!({"cpu": "2", "memory": memory})
        );
    }
    bed.assert_at_rest().await?;
    Ledger::of_template(bed.provider.crds(), "AWSMachineTemplate", "AWSMachine")?.finish()
}
