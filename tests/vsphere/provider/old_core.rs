//! A core that serves only v1beta1, with no IPAM API at first and the supervisor's CRDs present.

use anyhow::Result;
use capstan_testbed::plane::{Core, CoreVersion, Plane, Ref, text};
use serde_json::{Value, json};

use crate::addresses::{from_pool, fulfil};
use crate::bed::{Bed, Installed, assert_holds};

const SUPERVISOR: &str = "keep the Go provider for those clusters";

fn supervisor_crd() -> Value {
    let group = "vmware.infrastructure.cluster.x-k8s.io";
    let schema = json!({"openAPIV3Schema": {"type": "object"}});
    json!({
        "apiVersion": "apiextensions.k8s.io/v1", "kind": "CustomResourceDefinition",
        "metadata": {"name": format!("vsphereclusters.{group}")},
        "spec": {
            "group": group, "scope": "Namespaced",
            "names": {"kind": "VSphereCluster", "plural": "vsphereclusters"},
            "versions": [{"name": "v1beta1", "served": true, "storage": true, "schema": schema}],
        },
    })
}

#[tokio::test]
async fn only_a_vm_with_a_pool_waits_for_ipam_and_supervisor_crds_stop_nothing() -> Result<()> {
    let plane = Plane::builder()
        .core(Core::Crds(CoreVersion::V1_10))
        .start()
        .await?;
    let mut ipam = Plane::core_crds(CoreVersion::V1_10).await?;
    ipam.retain(|crd| text(crd, "/spec/group").starts_with("ipam."));
    for crd in &ipam {
        plane.delete(crd).await?;
        plane.wait_gone(crd).await?;
    }
    let installed = Installed::on(plane.clone()).await?;
    let bed = Bed::on(&installed, "old", &[]).await?;
    let cluster = bed.cluster().await?;
    assert!(!bed.manager.log().contains("vmware.infrastructure"));
    plane.apply_crds(&[supervisor_crd()]).await?;

    let pooled = bed.new_machine(&cluster, "pooled", from_pool()).await?;
    let plain = bed.machine(&cluster, "plain", json!({})).await?;
    assert_holds(
        &bed.unready(&pooled, "KindNotInstalled").await?,
        &["ipaddressclaims"],
    );
    bed.core.delete(&plain).await?;

    plane.apply_crds(&ipam).await?;
    let claim = Ref::new(
        "ipam.cluster.x-k8s.io/v1beta1",
        "IPAddressClaim",
        &bed.namespace,
        "pooled-0-0",
    );
    fulfil(&plane, &claim, "192.0.2.30").await?;
    assert_eq!(
        bed.ready(&pooled).await?["status"]["addresses"][0]["address"],
        "192.0.2.30"
    );

    let log = bed.manager.log();
    assert_eq!(log.matches(SUPERVISOR).count(), 1, "{log}");
    let doctor = installed.provider.command(&["doctor"]).output().await?;
    assert_holds(&String::from_utf8_lossy(&doctor.stdout), &[SUPERVISOR]);
    bed.core.delete(&pooled).await
}
