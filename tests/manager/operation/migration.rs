//! From v1beta1 beside Cluster API v1.10, to v1beta2 alone.

use std::time::Duration;

use anyhow::{Result, ensure};
use capstan_testbed::plane::{Core, CoreVersion, Manager, Plane, Provider, Ref, items, text};
use capstan_testbed::tools;
use capstan_testbed::wait::eventually;
use serde_json::{Value, json};

use crate::bed::INFRASTRUCTURE;

const OLD: &str = "infrastructure.cluster.x-k8s.io/v1beta1";
const DONE: &str = "crd-migration.cluster.x-k8s.io/observed-generation";
/// One with a status subresource, and one without.
const KINDS: [&str; 2] = ["DockerCluster", "DockerClusterTemplate"];

fn crd(kind: &str) -> Ref {
    let plural = kind.to_lowercase() + "s";
    Ref::crd(&format!("{plural}.infrastructure.cluster.x-k8s.io"))
}

/// Sets fields of each CRD, where version 0 is v1beta1.
async fn edit_crds(plane: &Plane, edits: &[(&str, Value)]) -> Result<()> {
    let edit = |(path, value): &(&str, Value)| json!({"op": "add", "path": path, "value": value});
    for kind in KINDS {
        let patch = edits.iter().map(edit).collect();
        plane.patch(crd(kind), patch).await?;
    }
    Ok(())
}

/// Waits until the present generation of each CRD has been dealt with.
async fn assert_done_with(plane: &Plane, stored: &[&str]) -> Result<()> {
    let is_done = |crd: &Value| {
        let generation = crd["metadata"]["generation"].to_string();
        crd["metadata"]["annotations"][DONE] == generation
    };
    for kind in KINDS {
        let crd = plane.wait(crd(kind), "migrated", is_done).await?;
        assert_eq!(crd["status"]["storedVersions"], json!(stored), "{kind}");
    }
    Ok(())
}

/// It reconciles nothing, so that only the migration writes.
async fn candidate(provider: &Provider, args: &[&str]) -> Result<Manager> {
    let manager = provider.manager().leader_elect().arg("--watch-filter=none");
    manager.args(args.iter().copied()).start().await
}

#[tokio::test]
async fn objects_follow_the_storage_version_once_core_has() -> Result<()> {
    let plane = Plane::builder().core(Core::Crds(CoreVersion::V1_10));
    let plane = plane.start().await?;
    let provider = plane.install(tools::manager("capd-manager")?).await?;
    let namespace = plane.namespace("stored").await?;
    let balancer = json!({"loadBalancer": {"imageTag": "kept"}});
    let specs = [balancer.clone(), json!({"template": {"spec": balancer}})];
    let manifest = |version: &str, kind: &str, spec: &Value| {
        json!({"apiVersion": version, "kind": kind, "spec": spec,
            "metadata": {"namespace": namespace, "name": "a"}})
    };
    let topology = ["--feature-gates=ClusterTopology=true"];
    let serving = provider.manager().webhooks().namespace("capd-system");
    let webhooks = serving.args(topology).start().await?;
    for (kind, spec) in KINDS.iter().zip(&specs) {
        let object = manifest(OLD, kind, spec);
        eventually("admission", || plane.apply(&object)).await?;
    }

    let leader = candidate(&provider, &[]).await?;
    let flip = [
        ("/spec/versions/0/storage", json!(false)),
        ("/spec/versions/1/storage", json!(true)),
    ];
    edit_crds(&plane, &flip).await?;
    leader.wait_log("--storage-version=v1beta1").await?;
    leader.terminate().await?;
    let writes = leader.writes()?;
    assert!(writes.is_empty(), "beside v1.10 it migrated: {writes:#?}");

    plane.install_core(Core::Crds(CoreVersion::V1_14)).await?;
    let skip = ["--skip-crd-migration-phases=StorageVersionMigration"];
    let skipping = candidate(&provider, &skip).await?;
    skipping.wait_log("acquired the Lease").await?;
    let successor = candidate(&provider, &[]).await?;
    assert_done_with(&plane, &["v1beta1", "v1beta2"]).await?;
    // Longer than a migrator lets a CRD settle.
    tokio::time::sleep(Duration::from_secs(4)).await;
    assert!(successor.writes()?.is_empty(), "a standby migrated");

    skipping.terminate().await?;
    let is_single = |crd: &Value| crd["status"]["storedVersions"] == json!(["v1beta2"]);
    for kind in KINDS {
        plane.wait(crd(kind), "one version", is_single).await?;
    }
    edit_crds(&plane, &[("/spec/versions/0/served", json!(false))]).await?;
    assert_done_with(&plane, &["v1beta2"]).await?;

    // With no webhook left, only what is stored at v1beta2 can be read.
    webhooks.terminate().await?;
    successor.terminate().await?;
    plane.restart_api_server().await?;
    for (kind, spec) in KINDS.iter().zip(&specs) {
        let wanted = manifest(INFRASTRUCTURE, kind, spec);
        let object = eventually("the object", || plane.get(&wanted)).await?;
        ensure!(object["spec"].to_string().contains("kept"), "{object}");
        let owners = items(&object, "/metadata/managedFields");
        let is_current = |owner| text(owner, "/apiVersion") == INFRASTRUCTURE;
        assert!(
            !owners.is_empty() && owners.iter().all(is_current),
            "{object}"
        );
    }
    Ok(())
}
