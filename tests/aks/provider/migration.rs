//! `migrate-aso-crds`.

use anyhow::Result;
use capstan_testbed::plane::Plane;
use capstan_testbed::tools;
use capstan_tests_aks::MANAGER;
use serde_json::{Value, json};

const GROUP: &str = "containerservice.azure.com";

fn crd(kind: &str, stored: &str) -> Value {
    let plural = format!("{}s", kind.to_lowercase());
    let schema = json!({"openAPIV3Schema": {"type": "object"}});
    json!({
        "apiVersion": "apiextensions.k8s.io/v1",
        "kind": "CustomResourceDefinition",
        "metadata": {"name": format!("{plural}.{GROUP}")},
        "spec": {
            "group": GROUP,
            "scope": "Namespaced",
            "names": {"kind": kind, "plural": plural},
            "versions": [{"name": stored, "served": true, "storage": true, "schema": schema}],
        },
    })
}

#[tokio::test]
async fn only_an_empty_crd_with_a_retired_version_is_deleted() -> Result<()> {
    let plane = Plane::builder().start().await?;
    let provider = plane.provider(tools::manager(MANAGER)?).await?;
    let migrate = || provider.command(&["migrate-aso-crds"]).output();
    assert!(
        migrate().await?.status.success(),
        "a fresh install has no CRDs"
    );

    let members = crd("FleetsMember", "v1api20230315previewstorage");
    let clusters = crd("ManagedCluster", "v1api20231001storage");
    let pools = crd("ManagedClustersAgentPool", "v1api20250801storage");
    plane
        .apply_crds(&[members.clone(), clusters.clone(), pools.clone()])
        .await?;
    let metadata = json!({"name": "a", "namespace": "default"});
    let api_version = format!("{GROUP}/v1api20231001storage");
    let object = plane
        .create(&json!({"apiVersion": api_version, "kind": "ManagedCluster", "metadata": metadata}))
        .await?;
    let refused = migrate().await?;
    let said = String::from_utf8_lossy(&refused.stderr);
    assert!(
        !refused.status.success() && said.contains("asoctl clean crds"),
        "{said}"
    );
    assert!(plane.find(&members).await?.is_some() && plane.find(&object).await?.is_some());

    plane.delete(&object).await?;
    let nobody = plane.service_account_token("default", "nobody").await?;
    let mut forbidden = provider.command(&["migrate-aso-crds"]);
    forbidden.env("KUBECONFIG", plane.kubeconfig_for(plane.url(), &nobody)?);
    assert!(!forbidden.output().await?.status.success());

    assert!(migrate().await?.status.success());
    assert!(plane.find(&members).await?.is_none() && plane.find(&clusters).await?.is_none());
    assert!(plane.find(&pools).await?.is_some());
    Ok(())
}
