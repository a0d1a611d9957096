//! Whose a cluster is.

use anyhow::Result;
use capstan_fake_ocm::Rule;
use capstan_testbed::plane::text;
use capstan_tests_rosa::manifests::{self, OCM_SECRET, role_arn};
use capstan_tests_rosa::{Bed, fake_ocm};
use serde_json::{Value, json};

use crate::includes;

const FINALIZER: &str = "rosacontrolplane.controlplane.cluster.x-k8s.io";

/// A cluster as the Go provider or the `rosa` command leaves it.
fn unmarked(name: &str, aws_account: &str) -> Value {
    json!({
        "name": name,
        "properties": {"rosa_creator_arn": role_arn(aws_account, "capa")},
        "aws": {"sts": {"role_arn": role_arn(aws_account, "installer")}, "subnet_ids": ["subnet-public-a", "subnet-private-a"]},
    })
}

/// A control plane as the Go provider leaves it, but for its status.
fn inherited(bed: &Bed, name: &str, cluster: &str) -> Value {
    let mut control_plane = bed.control_plane(name, json!({"rosaClusterName": cluster}));
    control_plane["metadata"]["finalizers"] = json!([FINALIZER]);
    control_plane
}

#[tokio::test]
async fn a_lost_reply_makes_no_second_cluster_or_pool() -> Result<()> {
    let bed = Bed::new("lost").await?;
    for collection in [
        "/clusters",
        "/node_pools",
        "/identity_providers",
        "/upgrade_policies",
    ] {
        bed.ocm
            .inject(Rule::on("POST", collection).lose_reply().times(1));
    }
    let rosa = bed.cluster("web", json!({})).await?;
    let pool = bed
        .pool(&rosa, "blue", json!({"version": "4.17.0"}), 1)
        .await?;
    bed.edit(&pool.infrastructure, json!({"version": "4.17.1"}))
        .await?;
    bed.until("the upgrade", || {
        bed.node_pool("web", "blue")["version"]["raw_id"] == "4.17.1"
    })
    .await?;
    for collection in [
        "/clusters",
        "/node_pools",
        "/identity_providers",
        "/upgrade_policies",
    ] {
        assert_eq!(bed.ocm.count("POST", collection), 1, "{collection}");
    }
    Ok(())
}

#[tokio::test]
async fn a_namesake_is_neither_adopted_nor_deleted() -> Result<()> {
    let bed = Bed::new("namesake").await?;
    bed.cluster("marked", json!({})).await?;
    bed.ocm.seed_cluster(unmarked("by-hand", bed.aws.id()));
    bed.ocm.seed_cluster(unmarked("elsewhere", "999999999999"));
    let (clusters, mutations) = (bed.ocm.clusters(), bed.ocm.mutations().len());

    let cases = [
        (
            bed.control_plane("a", json!({"rosaClusterName": "marked"})),
            "belongs to",
        ),
        (inherited(&bed, "b", "marked"), "belongs to"),
        (
            bed.control_plane("c", json!({"rosaClusterName": "by-hand"})),
            "was not made for this object",
        ),
        (inherited(&bed, "d", "elsewhere"), "another AWS account"),
    ];
    for (control_plane, words) in cases {
        let control_plane = bed.begin_with(control_plane).await?.control_plane;
        let object = bed.not_ready(&control_plane, words).await?;
        assert!(object["status"]["id"].is_null());
        bed.delete(&control_plane).await?;
    }
    assert_eq!(
        (bed.ocm.clusters(), bed.ocm.mutations().len()),
        (clusters, mutations)
    );
    Ok(())
}

#[tokio::test]
async fn the_go_providers_clusters_are_taken_over() -> Result<()> {
    let bed = Bed::new("takeover").await?;
    bed.manager.kill();
    let mut objects = Vec::new();
    for (name, cluster) in [
        ("web", "web"),
        ("going", "going"),
        ("one", "shared"),
        ("two", "shared"),
    ] {
        let made = bed
            .ocm
            .cluster(cluster)
            .unwrap_or_else(|| bed.ocm.seed_cluster(unmarked(cluster, bed.aws.id())));
        let rosa = bed.begin_with(inherited(&bed, name, cluster)).await?;
        bed.plane
            .patch_status(
                &rosa.control_plane,
                json!({"id": made["id"], "ready": true}),
            )
            .await?;
        objects.push(rosa);
    }
    let [web, going, one, two] = &objects[..] else {
        anyhow::bail!("four were made")
    };
    let mut pool = manifests::pool("workers", json!({}));
    pool["metadata"]["finalizers"] = json!(["rosamachinepools.infrastructure.cluster.x-k8s.io"]);
    let pool = bed.begin_pool(web, pool, 2).await?;
    bed.plane.delete(&going.control_plane).await?;
    let workers = bed.node_pool("web", "workers");

    let namespace = format!("--namespace={}", bed.namespace);
    let mut plan = bed
        .provider
        .command(&["plan", "--feature-gates=ROSA=true", &namespace]);
    let plan = plan.envs(bed.aws.env()).output().await?;
    let said = String::from_utf8([plan.stdout, plan.stderr].concat())?;
    assert!(
        said.contains("(properties)") && said.contains("DeleteCluster"),
        "{said}"
    );
    assert!(bed.ocm.mutations().is_empty());
    bed.manager.restart().await?;

    bed.ready(&web.control_plane).await?;
    bed.ready(&pool.infrastructure).await?;
    let properties =
        json!({"capstan_name": "web", "rosa_creator_arn": role_arn(bed.aws.id(), "capa")});
    includes(&bed.in_ocm("web")?["properties"], &properties)?;
    assert_eq!(bed.node_pool("web", "workers"), workers);

    bed.plane.wait_gone(&going.control_plane).await?;
    assert!(bed.ocm.cluster("going").is_none());

    bed.not_ready(&one.control_plane, "also claimed by").await?;
    bed.not_ready(&two.control_plane, "also claimed by").await?;
    bed.plane
        .annotate(&two.control_plane, "capstan.dev/orphan", Some("true"))
        .await?;
    bed.delete(&two.control_plane).await?;
    bed.ready(&one.control_plane).await?;
    assert_eq!(bed.ocm.count("POST", "/clusters"), 0);
    Ok(())
}

#[tokio::test]
async fn credentials_of_another_organisation_neither_duplicate_nor_leak() -> Result<()> {
    let bed = Bed::new("organisation").await?;
    let control_plane = bed.cluster("web", json!({})).await?.control_plane;
    let other = fake_ocm()
        .await?
        .account(&format!("{}-other", bed.namespace));
    bed.set_secret(OCM_SECRET, &other.secret()).await?;
    bed.says(&control_plane, "Ready", "WrongOrganization")
        .await?;
    bed.plane.delete(&control_plane).await?;
    bed.says(&control_plane, "Deleting", "WrongOrganization")
        .await?;
    assert!(other.mutations().is_empty());

    bed.set_secret(OCM_SECRET, &bed.ocm.secret()).await?;
    bed.plane.wait_gone(&control_plane).await?;
    assert!(bed.ocm.clusters().is_empty());
    Ok(())
}

#[tokio::test]
async fn a_takeover_needs_more_than_a_name_and_leaks_nothing() -> Result<()> {
    let bed = Bed::new("doubtful").await?;
    bed.ocm.seed_cluster(unmarked("by-hand", bed.aws.id()));
    let named = bed.begin_with(inherited(&bed, "a", "by-hand")).await?;
    bed.not_ready(&named.control_plane, "another AWS principal")
        .await?;

    bed.manager.kill();
    let made = bed.ocm.seed_cluster(unmarked("moved", "999999999999"));
    let moved = bed
        .begin_with(inherited(&bed, "b", "moved"))
        .await?
        .control_plane;
    bed.plane
        .patch_status(&moved, json!({"id": made["id"]}))
        .await?;
    bed.plane.delete(&moved).await?;
    bed.manager.restart().await?;
    bed.says(&moved, "Deleting", "AccountChanged").await?;
    assert!(bed.ocm.mutations().is_empty());
    Ok(())
}

#[tokio::test]
async fn a_pool_is_removed_from_an_unmarked_cluster_and_only_by_its_organisation() -> Result<()> {
    let bed = Bed::new("unmarked").await?;
    let made = bed.ocm.seed_cluster(unmarked("web", bed.aws.id()));
    let refuse = Rule::on("PATCH", text(&made, "/id")).refuse(400, "No properties");
    bed.ocm.inject(refuse);
    bed.manager.kill();
    let rosa = bed.begin_with(inherited(&bed, "web", "web")).await?;
    bed.plane
        .patch_status(
            &rosa.control_plane,
            json!({"id": made["id"], "ready": true}),
        )
        .await?;
    bed.manager.restart().await?;
    let pool = bed.pool(&rosa, "blue", json!({}), 1).await?.infrastructure;
    bed.not_ready(&rosa.control_plane, "No properties").await?;
    let knows =
        |it: &Value| text(it, "/metadata/annotations/capstan.dev~1record").contains("organization");
    bed.plane
        .wait(&pool, "recorded with its organisation", knows)
        .await?;

    let other = fake_ocm()
        .await?
        .account(&format!("{}-other", bed.namespace));
    bed.set_secret(OCM_SECRET, &other.secret()).await?;
    bed.plane.delete(&pool).await?;
    bed.says(&pool, "Deleting", "WrongOrganization").await?;
    bed.set_secret(OCM_SECRET, &bed.ocm.secret()).await?;
    bed.plane.wait_gone(&pool).await?;
    assert!(bed.node_pool("web", "blue").is_null());
    Ok(())
}
