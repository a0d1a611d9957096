//! Whole lifecycles beside Cluster API's own controllers.

use std::time::Instant;

use anyhow::{Context, Result, ensure};
use capstan_testbed::plane::{Core, CoreVersion, Ref, text};
use capstan_testbed::upstream::{Upstream, render};
use capstan_testbed::wait::eventually;
use capstan_tests_rosa::manifests::{self, INFRASTRUCTURE};
use capstan_tests_rosa::{Bed, Site, name};
use futures::future::try_join_all;
use serde_json::{Value, json};

const TEMPLATES: [&str; 3] = [
    "cluster-template-rosa.yaml",
    "cluster-template-rosa-machinepool.yaml",
    "cluster-template-rosa-role-config.yaml",
];

/// With a ROSANetwork and a ROSARoleConfig, and core's objects at v1beta1, which both cores serve.
fn own_manifest() -> Vec<Value> {
    let core = |kind, name, spec| manifests::object("cluster.x-k8s.io/v1beta1", kind, name, spec);
    let to = |object: &Value| json!({"apiVersion": object["apiVersion"], "kind": object["kind"], "name": name(object)});
    let network = json!({"stackName": "web", "region": "us-east-1", "cidrBlock": "10.0.0.0/16", "availabilityZoneCount": 2});
    let roles = json!({
        "accountRoleConfig": {"prefix": "web", "version": "4.17.1"},
        "operatorRoleConfig": {"prefix": "web"},
        "oidcProviderType": "Managed",
    });
    let control_plane = json!({
        "rosaClusterName": "web", "version": "4.17.1", "region": "us-east-1",
        "rosaNetworkRef": {"name": "web"}, "rosaRoleConfigRef": {"name": "web"},
    });
    let control_plane = manifests::object(
        manifests::CONTROL_PLANE,
        "ROSAControlPlane",
        "web",
        control_plane,
    );
    let (infrastructure, pool) = (
        manifests::rosa_cluster("web"),
        manifests::pool("blue", json!({"version": "4.17.1"})),
    );
    let template = json!({"spec": {"clusterName": "web", "bootstrap": {"dataSecretName": ""}, "infrastructureRef": to(&pool)}});
    vec![
        core(
            "Cluster",
            "web",
            json!({"infrastructureRef": to(&infrastructure), "controlPlaneRef": to(&control_plane)}),
        ),
        core(
            "MachinePool",
            "blue",
            json!({"clusterName": "web", "replicas": 1, "template": template}),
        ),
        infrastructure,
        control_plane,
        pool,
        manifests::object(INFRASTRUCTURE, "ROSANetwork", "web", network),
        manifests::object(INFRASTRUCTURE, "ROSARoleConfig", "web", roles),
    ]
}

fn from_template(bed: &Bed, template: &str) -> Result<Vec<Value>> {
    let variables = [
        ("CLUSTER_NAME", "web"),
        ("OPENSHIFT_VERSION", "4.17.1"),
        ("AWS_REGION", "us-east-1"),
        ("AWS_AVAILABILITY_ZONE", "us-east-1a"),
        ("AWS_ACCOUNT_ID", bed.aws.id()),
        ("ACCOUNT_ROLES_PREFIX", "web"),
        ("OPERATOR_ROLES_PREFIX", "web"),
        ("OIDC_CONFIG_ID", "oidc"),
        ("PUBLIC_SUBNET_ID", "subnet-public"),
        ("PRIVATE_SUBNET_ID", "subnet-private"),
    ];
    render(template, &variables)
}

async fn lifecycle(site: &Site, label: &str, template: Option<&str>) -> Result<()> {
    // The templates look for their credentials beside the manager, or beside themselves.
    let bed = Bed::on(site, "core", |manager, namespace| {
        manager.env("POD_NAMESPACE", namespace)
    })
    .await?;
    bed.set_secret("rosa-creds-secret", &bed.ocm.secret())
        .await?;
    let began = Instant::now();
    let mut objects = Vec::new();
    for object in template.map_or_else(|| Ok(own_manifest()), |text| from_template(&bed, text))? {
        objects.push(bed.apply(object).await?);
    }
    let of_kind = |kind: &str| {
        objects
            .iter()
            .find(|object| object["kind"] == kind)
            .with_context(|| format!("no {kind}"))
    };
    let (cluster, control_plane) = (of_kind("Cluster")?, of_kind("ROSAControlPlane")?);

    let endpoint = bed.ready(control_plane).await?["spec"]["controlPlaneEndpoint"].clone();
    bed.shows(cluster, "/spec/controlPlaneEndpoint", endpoint)
        .await?;
    bed.shows(cluster, "/status/infrastructureReady", json!(true))
        .await?;
    bed.plane
        .wait_condition(cluster, "ControlPlaneInitialized", "True")
        .await?;
    let all_ready = || async {
        let pools = bed
            .plane
            .list(INFRASTRUCTURE, "ROSAMachinePool", &bed.namespace)
            .await?;
        ensure!(
            pools.iter().all(|pool| pool["status"]["ready"] == true),
            "{pools:?}"
        );
        let declared = usize::from(of_kind("ROSAMachinePool").is_ok());
        let zones = bed.in_ocm("web")?["nodes"]["availability_zones"]
            .as_array()
            .map_or(0, Vec::len);
        ensure!(pools.len() == zones + declared, "{pools:?}");
        Ok(pools)
    };
    let pools = eventually("every node pool to have ready objects", all_ready).await?;

    for pool in &pools {
        let owner = Ref::new(
            "cluster.x-k8s.io/v1beta1",
            "MachinePool",
            &bed.namespace,
            name(pool),
        );
        bed.plane
            .wait(&owner, "provisioned", |it| {
                it["status"]["infrastructureReady"] == true
            })
            .await?;
        bed.plane
            .patch(&owner, json!({"spec": {"replicas": 4}}))
            .await?;
        bed.edit(pool, json!({"version": "4.18.0"})).await?;
    }
    bed.edit(
        control_plane,
        json!({"version": "4.18.0", "versionGate": "Acknowledge"}),
    )
    .await?;
    bed.shows(control_plane, "/status/version", json!("4.18.0"))
        .await?;
    for pool in &pools {
        bed.shows(pool, "/status/replicas", json!(4)).await?;
        let id = text(pool, "/spec/nodePoolName");
        bed.until("the pool's upgrade", || {
            bed.node_pool("web", id)["version"]["raw_id"] == "4.18.0"
        })
        .await?;
    }
    bed.assert_at_rest(&[control_plane, &pools[0], of_kind("ROSACluster")?])
        .await?;

    bed.delete(cluster).await?;
    for sibling in ["ROSANetwork", "ROSARoleConfig"]
        .into_iter()
        .flat_map(of_kind)
    {
        bed.plane.delete(sibling).await?;
    }
    for object in objects.iter().chain(&pools) {
        bed.plane.wait_gone(object).await?;
    }
    assert_eq!(bed.ocm.inventory(), [] as [String; 0]);
    assert_eq!(bed.ocm.count("POST", "/clusters"), 1);
    println!(
        "{label}: created, scaled, upgraded and deleted in {:.1?}",
        began.elapsed()
    );
    Ok(())
}

#[tokio::test]
async fn every_template_beside_core_v1_14() -> Result<()> {
    let site = Site::start(Core::Managers(CoreVersion::V1_14)).await?;
    let mut manifests = vec![("our own manifest".to_owned(), None)];
    if let Some(upstream) = Upstream::find("aws") {
        let files = upstream.files("templates")?.into_iter();
        let rosa = files.filter(|(file, _)| TEMPLATES.contains(&file.as_str()));
        manifests.extend(rosa.map(|(file, text)| (file, Some(text))));
        assert_eq!(manifests.len(), 1 + TEMPLATES.len());
    }
    let each = manifests.iter().map(async |(label, template)| {
        lifecycle(&site, label, template.as_deref())
            .await
            .context(label.clone())
    });
    try_join_all(each).await.map(drop)
}

#[tokio::test]
async fn our_own_manifest_beside_core_v1_10() -> Result<()> {
    let site = Site::start(Core::Managers(CoreVersion::V1_10)).await?;
    lifecycle(&site, "our own manifest on v1.10", None).await
}
