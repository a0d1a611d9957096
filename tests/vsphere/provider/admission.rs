//! The webhooks, as the API server calls them.

use anyhow::{Context, Result};
use capstan_testbed::plane::{Ref, text};
use capstan_testbed::upstream::{Upstream, render};
use http::Method;
use serde_json::json;

use crate::bed::{API, Installed, assert_holds, machine_spec};

const VARIABLES: &[(&str, &str)] = &[
    ("CLUSTER_CLASS_NAME", "class"),
    ("CLUSTER_NAME", "demo"),
    ("CONTROL_PLANE_ENDPOINT_IP", "192.0.2.10"),
    ("CONTROL_PLANE_MACHINE_COUNT", "1"),
    ("COREOS_CUSTOM_HOSTNAME", "host"),
    ("CPI_IMAGE_K8S_VERSION", "v1.34.0"),
    ("KUBERNETES_VERSION", "v1.34.3"),
    ("NAMESERVER", "192.0.2.53"),
    ("NAMESPACE", "default"),
    ("NODE_IPAM_POOL_API_GROUP", "ipam.cluster.x-k8s.io"),
    ("NODE_IPAM_POOL_KIND", "InClusterIPPool"),
    ("NODE_IPAM_POOL_NAME", "nodes"),
    ("OUTPUT", "output"),
    ("VSPHERE_DATACENTER", "DC0"),
    ("VSPHERE_DATASTORE", "LocalDS_0"),
    ("VSPHERE_FOLDER", "k8s"),
    ("VSPHERE_NETWORK", "VM Network"),
    ("VSPHERE_PASSWORD", "made-up"),
    ("VSPHERE_RESOURCE_POOL", "*/Resources"),
    ("VSPHERE_SERVER", "vcenter.invalid"),
    ("VSPHERE_SSH_AUTHORIZED_KEY", "ssh-ed25519 made-up"),
    ("VSPHERE_STORAGE_POLICY", "gold"),
    ("VSPHERE_TEMPLATE", "ubuntu"),
    ("VSPHERE_TLS_THUMBPRINT", "AB:CD"),
    ("VSPHERE_USERNAME", "nobody"),
    ("WORKER_MACHINE_COUNT", "1"),
];

#[tokio::test]
async fn every_upstream_template_is_admitted() -> Result<()> {
    let Some(upstream) = Upstream::find("vsphere") else {
        return Ok(());
    };
    let plane = Installed::shared().await?.provider.plane();
    let mut files = [
        upstream.files("templates")?,
        upstream.files("templates/v1beta1")?,
    ]
    .concat();
    files.retain(|(name, _)| !name.contains("supervisor"));
    let mut admitted = 0;
    for (name, template) in &files {
        for mut object in render(template, VARIABLES).context(name.clone())? {
            if text(&object, "/kind").starts_with("VSphere") {
                object["metadata"]["namespace"] = "default".into();
                let path = Ref::from(&object).collection() + "?dryRun=All&fieldValidation=Strict";
                plane
                    .request(Method::POST, &path, Some(&object))
                    .await
                    .context(name.clone())?;
                admitted += 1;
            }
        }
    }
    println!(
        "{admitted} objects of {} templates were admitted",
        files.len()
    );
    assert!(admitted > files.len());
    Ok(())
}

#[tokio::test]
async fn a_machine_is_defaulted_converted_and_guarded() -> Result<()> {
    let plane = Installed::shared().await?.provider.plane();
    let namespace = plane.namespace("hooks").await?;
    let old = json!({
        "apiVersion": "infrastructure.cluster.x-k8s.io/v1beta1", "kind": "VSphereMachine",
        "metadata": {"namespace": namespace, "name": "a"},
        "spec": machine_spec(json!({"powerOffMode": "trySoft", "guestSoftPowerOffTimeout": "1m30s"})),
    });
    plane.create(&old).await?;
    let new = plane
        .get(Ref::new(API, "VSphereMachine", &namespace, "a"))
        .await?;
    assert_eq!(new["spec"]["guestSoftPowerOffTimeoutSeconds"], 90);
    assert_eq!(new["spec"]["datacenter"], "*");
    let refusal = plane
        .patch(&new, json!({"spec": {"numCPUs": 4}}))
        .await
        .unwrap_err();
    assert_holds(&format!("{refusal:#}"), &["numCPUs"]);
    Ok(())
}
