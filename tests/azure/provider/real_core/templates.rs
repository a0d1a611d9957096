//! Upstream's templates, as they are, with kubeadm's controllers too.

use std::time::Duration;

use anyhow::Context;
use base64::prelude::{BASE64_STANDARD, Engine};
use capstan_fake_azure::{Application, Proof};
use capstan_testbed::upstream::Upstream;
use tokio::sync::OnceCell;

use super::*;

const NAME: &str = "web";
const TOKEN: &str = "a-service-account-token";
const CLOUD_IDENTITY: &str = "cloud-provider-user-identity";

async fn site() -> Result<&'static Site> {
    static SITE: OnceCell<Site> = OnceCell::const_new();
    let start = || async {
        let plane = Plane::builder().core(Core::Managers(CoreVersion::V1_14));
        Site::on(plane.kubeadm().start().await?).await
    };
    SITE.get_or_try_init(start).await
}

/// With the workload identity and the machines' identity that the templates expect.
async fn bed(label: &str) -> Result<Bed> {
    let site = site().await?;
    let token = site.provider.plane().dir().join(format!("{label}.token"));
    std::fs::write(&token, format!("{TOKEN}\n"))?;
    let bed = Bed::on(site, label, |it| {
        it.env("AZURE_FEDERATED_TOKEN_FILE", token)
    })
    .await?;
    let application = Application {
        tenant: bed.tenant.clone(),
        proof: Proof::Federated(TOKEN.into()),
        lifetime: Duration::from_secs(3600),
    };
    bed.azure.entra().register(&bed.client, application);
    let (azure, located) = (&bed.subscription, json!({"location": LOCATION}));
    azure.put(&azure.group_id("capz-ci"), located.clone())?;
    let kind = "Microsoft.ManagedIdentity/userAssignedIdentities";
    azure.put(&azure.resource_id("capz-ci", kind, CLOUD_IDENTITY), located)?;
    Ok(bed)
}

fn rendered(bed: &Bed, template: &str) -> Result<Vec<Value>> {
    let variables = [
        ("CLUSTER_CLASS_NAME", "class"),
        ("CLUSTER_NAME", NAME),
        ("CLUSTER_IDENTITY_NAME", "workload"),
        ("KUBERNETES_VERSION", VERSION),
        ("WORKER_MACHINE_COUNT", "1"),
        ("ASO_CREDENTIAL_SECRET_NAME", "aso-credential"),
        ("AZURE_CLIENT_ID_USER_ASSIGNED_IDENTITY", &bed.client),
        ("AZURE_CONTROL_PLANE_MACHINE_TYPE", SIZE),
        ("AZURE_LOCATION", LOCATION),
        ("AZURE_NODE_MACHINE_TYPE", SIZE),
        ("AZURE_SUBSCRIPTION_ID", bed.subscription.id()),
        ("AZURE_TENANT_ID", &bed.tenant),
    ];
    render(template, &variables)
}

/// There is none without upstream's files.
async fn launch(label: &str, flavours: &[&str]) -> Result<Option<Life>> {
    let Some(upstream) = Upstream::find("azure") else {
        return Ok(None);
    };
    let (bed, files) = (bed(label).await?, upstream.files("templates")?);
    let mut objects = Vec::new();
    for flavour in flavours {
        let name = format!("cluster-template{flavour}.yaml");
        let (_, template) = files.iter().find(|(file, _)| *file == name).context(name)?;
        objects.extend(rendered(&bed, template)?);
    }
    Life::begin(bed, NAME, objects).await.map(Some)
}

/// Our objects of the RKE2 template. As published it lacks fields that upstream's own CRDs require,
/// and core refuses its ClusterClass, which declares no variables.
fn completed(object: Value) -> Option<Value> {
    let missing = match text(&object, "/kind") {
        "AzureClusterIdentity" => return Some(object),
        "AzureClusterTemplate" => json!({"location": LOCATION}),
        "AzureMachineTemplate" => json!({"vmSize": SIZE}),
        _ => return None,
    };
    Some(with(
        object,
        json!({"spec": {"template": {"spec": missing}}}),
    ))
}

#[tokio::test]
async fn every_template_without_a_deprecated_kind_is_admitted() -> Result<()> {
    let Some(upstream) = Upstream::find("azure") else {
        return Ok(());
    };
    let (bed, mut files) = (bed("admitted").await?, upstream.files("templates")?);
    files.retain(|(_, template)| !template.contains("kind: AzureManaged"));
    assert!(files.len() >= 10);
    let mut refusals = Vec::new();
    for (file, template) in files {
        let mut objects = rendered(&bed, &template)?;
        if file.contains("rke2") {
            objects = objects.into_iter().filter_map(completed).collect();
        }
        for object in objects {
            let object = with(object, json!({"metadata": {"namespace": bed.namespace}}));
            let path = format!(
                "{}?dryRun=All&fieldValidation=Strict",
                Ref::from(&object).collection()
            );
            if let Err(error) = bed
                .plane
                .request(http::Method::POST, &path, Some(&object))
                .await
            {
                refusals.push(format!("{file}: {error:#}"));
            }
        }
    }
    ensure!(refusals.is_empty(), "{refusals:#?}");
    Ok(())
}

#[tokio::test]
async fn the_default_template_is_created_changed_and_deleted() -> Result<()> {
    let Some(life) = launch("default", &[""]).await? else {
        return Ok(());
    };
    let (bed, azure) = (&life.bed, &life.bed.subscription);
    life.runs(2, 0, |_| true).await?;
    life.has_its_endpoint().await?;
    // kubeadm's bootstrap data holds the azure.json that we wrote.
    for machine in azure.all(MACHINES) {
        let sent = azure.sent(text(&machine, "/id")).unwrap();
        let data = BASE64_STANDARD.decode(text(&sent, "/properties/osProfile/customData"))?;
        assert!(String::from_utf8(data)?.contains(azure.id()));
        let is_control_plane = text(&machine, "/name").contains("control-plane");
        assert_eq!(
            machine["identity"].to_string().contains(CLOUD_IDENTITY),
            is_control_plane
        );
    }

    let tags = json!({"spec": {"additionalTags": {"team": "blue"}}});
    bed.patch("AzureCluster", NAME, tags).await?;
    life.scale("MachineDeployment", "web-md-0", 2).await?;
    life.runs(3, 0, |it| it["tags"]["team"] == "blue").await?;
    life.scale("MachineDeployment", "web-md-0", 1).await?;
    life.runs(2, 0, |_| true).await?;
    life.has_no_strays(2);
    life.end().await
}

#[tokio::test]
async fn the_machine_pool_template_is_created_changed_and_deleted() -> Result<()> {
    let Some(life) = launch("pool", &["-machinepool"]).await? else {
        return Ok(());
    };
    life.runs(1, 1, |_| true).await?;
    life.scale("MachinePool", "web-mp-0", 2).await?;
    life.runs(1, 2, |_| true).await?;
    let larger = json!({"spec": {"template": {"vmSize": LARGER}}});
    life.bed
        .patch("AzureMachinePool", "web-mp-0", larger)
        .await?;
    life.runs(1, 2, |it| it["instanceId"].is_null() || size(it) == LARGER)
        .await?;
    life.has_no_strays(1);
    life.end().await
}

#[tokio::test]
async fn the_cluster_class_is_created_changed_and_deleted() -> Result<()> {
    let Some(life) = launch("class", &["-clusterclass", "-topology"]).await? else {
        return Ok(());
    };
    let bed = &life.bed;
    life.runs(2, 0, |_| true).await?;
    life.has_its_endpoint().await?;

    // A new template in the class replaces the workers.
    let mut larger = object("AzureMachineTemplate", "larger", Value::Null);
    larger["spec"] = bed.get("AzureMachineTemplate", "web-md-0").await?["spec"].take();
    larger["spec"]["template"]["spec"]["vmSize"] = LARGER.into();
    bed.create(larger).await?;
    let path = "/spec/workers/machineDeployments/0/infrastructure/templateRef/name";
    let patch = json!([{"op": "replace", "path": path, "value": "larger"}]);
    bed.patch("ClusterClass", "class", patch).await?;
    life.runs(2, 0, |it| {
        text(it, "/name").contains("md-0") == (size(it) == LARGER)
    })
    .await?;
    life.has_no_strays(2);
    life.end().await
}
