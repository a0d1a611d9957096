//! Upstream's templates and our own manifest, beside Cluster API's own controllers.

mod eks;
mod life;
mod self_managed;

use anyhow::{Context, Result, ensure};
use capstan_testbed::plane::{Core, CoreVersion, Plane, Ref};
use capstan_testbed::upstream::{Upstream, render};
use capstan_testbed::yaml;
use capstan_tests_aws::{REGION, Site};
use futures::future::join_all;
use serde_json::{Value, json};

use life::Life;

const OWN_MANIFEST: &str = include_str!("../../../../hack/demo/aws.yaml");
const TEMPLATES: usize = 18;

fn objects_of(template: &str, cluster: &str) -> Result<Vec<Value>> {
    let variables = [
        ("AWS_AVAILABILITY_ZONE", "us-east-1a"),
        ("AWS_CONTROL_PLANE_MACHINE_TYPE", "t3.large"),
        ("AWS_NODE_MACHINE_TYPE", "t3.large"),
        ("AWS_REGION", REGION),
        ("AWS_S3_BUCKET_NAME", "cluster-api-provider-aws-web"),
        ("AWS_SSH_KEY_NAME", "default"),
        ("CLUSTER_CLASS_NAME", "class"),
        ("CLUSTER_NAME", cluster),
        ("CNI_RESOURCES", "{}"),
        ("CONTROL_PLANE_MACHINE_COUNT", "1"),
        ("COREOS_EC2_HOSTNAME", "host"),
        ("KUBERNETES_VERSION", "v1.33.0"),
        ("MULTI_TENANCY_JUMP_IDENTITY_NAME", "jump"),
        (
            "MULTI_TENANCY_JUMP_ROLE_ARN",
            "arn:aws:iam::123456789012:role/jump",
        ),
        ("MULTI_TENANCY_NESTED_IDENTITY_NAME", "nested"),
        (
            "MULTI_TENANCY_NESTED_ROLE_ARN",
            "arn:aws:iam::123456789012:role/nested",
        ),
        ("WORKER_MACHINE_COUNT", "1"),
    ];
    render(template, &variables)
}

async fn site(version: CoreVersion) -> Result<Site> {
    Site::start(Plane::builder().core(Core::Managers(version)).kubeadm()).await
}

/// Passes each object through its CRD and webhooks, and stores none.
async fn admit(plane: &Plane, templates: &[(String, String)]) -> Result<()> {
    let (namespace, mut refusals) = (plane.namespace("admit").await?, Vec::new());
    for (file, template) in templates {
        for mut object in objects_of(template, "web").context(file.clone())? {
            if !object["kind"]
                .as_str()
                .is_some_and(|kind| kind.ends_with("Identity"))
            {
                object["metadata"]["namespace"] = json!(namespace);
            }
            // The nodeadm ClusterClass calls itself v1beta2 and has v1beta1's fields, which core refuses.
            if object["kind"] == "ClusterClass" && object["spec"]["controlPlane"]["ref"].is_object()
            {
                object["apiVersion"] = json!("cluster.x-k8s.io/v1beta1");
            }
            let at = Ref::from(&object);
            let path = format!("{}?dryRun=All&fieldValidation=Strict", at.collection());
            let outcome = plane.request("POST".parse()?, &path, Some(&object)).await;
            refusals.extend(
                outcome
                    .err()
                    .map(|error| format!("{file}: {at}: {error:#}")),
            );
        }
    }
    ensure!(refusals.is_empty(), "{refusals:#?}");
    Ok(())
}

async fn live(site: &Site, label: &str, objects: Vec<Value>) -> Result<()> {
    let life = Life::begin(site, objects).await?;
    let story = async {
        match life.has("AWSCluster") {
            true => Box::pin(self_managed::create_and_change(&life)).await?,
            false => Box::pin(eks::create_and_change(&life)).await?,
        }
        life.end().await
    };
    let outcome = life.bed.aws.with_kubelets(&life.bed.plane, story).await;
    outcome.context(label.to_owned())
}

#[tokio::test]
async fn templates_are_admitted_and_live_beside_core_v1_14() -> Result<()> {
    let site = site(CoreVersion::V1_14).await?;
    let Some(upstream) = Upstream::find("aws") else {
        return live(&site, "our own manifest", yaml::documents(OWN_MANIFEST)?).await;
    };
    let mut templates = upstream.files("templates")?;
    templates.retain(|(file, _)| !file.contains("rosa"));
    assert_eq!(templates.len(), TEMPLATES);
    let lives = [
        "",
        "-machinepool",
        "-eks",
        "-eks-managedmachinepool",
        "-eks-fargate",
    ]
    .map(async |flavour| {
        let file = format!("cluster-template{flavour}.yaml");
        let template = templates
            .iter()
            .find(|it| it.0 == file)
            .context(file.clone())?;
        live(&site, &file, objects_of(&template.1, "web")?).await
    });
    let (admitted, lives) = tokio::join!(admit(site.provider.plane(), &templates), join_all(lives));
    let failures = lives.into_iter().chain([admitted]).filter_map(Result::err);
    let failures: Vec<_> = failures.map(|error| format!("{error:#}")).collect();
    ensure!(failures.is_empty(), "{}", failures.join("\n\n"));
    Ok(())
}

#[tokio::test]
async fn our_own_manifest_lives_beside_core_v1_10() -> Result<()> {
    let site = site(CoreVersion::V1_10).await?;
    live(&site, "our own manifest", yaml::documents(OWN_MANIFEST)?).await
}
