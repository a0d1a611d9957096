//! `--issue-webhook-cert`: webhooks without cert-manager.

use anyhow::{Result, ensure};
use capstan_testbed::plane::{Plane, Ref, text};
use capstan_testbed::process::Port;
use capstan_testbed::tools;
use capstan_testbed::wait::{PATIENCE, Poll, eventually, until};
use serde_json::json;

const HOME: &str = "capd-system";

#[tokio::test]
async fn replicas_share_one_certificate_and_no_request_fails_as_it_rotates() -> Result<()> {
    let plane = Plane::builder().start().await?;
    let provider = plane.install(tools::manager("capd-manager")?).await?;
    let flags = ["--issue-webhook-cert", "--webhook-cert-rotation=40s"];
    let first = provider.manager().webhooks().args(flags).spawn().await?;
    until("the missing role to be named", || {
        first.log().contains("bind the certificate roles")
    })
    .await?;

    let rbac = "rbac.authorization.k8s.io";
    for kind in ["ClusterRole", "Role"] {
        plane
            .apply(&json!({
                "apiVersion": format!("{rbac}/v1"), "kind": format!("{kind}Binding"),
                "metadata": {"name": "certificate", "namespace": (kind == "Role").then_some(HOME)},
                "roleRef": {"apiGroup": rbac, "kind": kind, "name": "capd-certificate-role"},
                "subjects": [{"kind": "ServiceAccount", "namespace": HOME, "name": "capd-manager"}],
            }))
            .await?;
    }
    let port = Port::free()?;
    let _second = provider
        .manager()
        .arg(format!("--webhook-port={port}"))
        .args(flags)
        .start()
        .await?;
    first.wait_ready().await?;

    // It passes the webhooks for conversion, defaults and validation.
    let metadata = json!({"namespace": "default", "name": "old"});
    let old = json!({"apiVersion": "infrastructure.cluster.x-k8s.io/v1beta1", "kind": "DockerCluster", "metadata": metadata, "spec": {}});
    eventually("the first request", || plane.create(&old)).await?;
    let secret = Ref::new("v1", "Secret", HOME, "capd-webhook-own-cert");
    let bundle = async || {
        let crd = Ref::crd("dockerclusters.infrastructure.cluster.x-k8s.io");
        let place = "/spec/conversion/webhook/clientConfig/caBundle";
        anyhow::Ok(text(&plane.get(crd).await?, place).to_owned())
    };
    let (before, mut poll) = (bundle().await?, Poll::new(PATIENCE));
    let due = json!({"stringData": {"rotate-at": "2000-01-01T00:00:00Z"}});
    plane.patch(secret.clone(), due).await?;
    // The new certificate is served a moment after the bundles have changed.
    let mut rounds_after = 0;
    for round in 0.. {
        plane
            .annotate(&old, "round", Some(&round.to_string()))
            .await?;
        rounds_after += usize::from(bundle().await? != before);
        if rounds_after == 12 {
            break;
        }
        ensure!(poll.again().await, "it did not rotate");
    }

    // As when an installer applies the manifests afresh, and somebody removes the Secret.
    provider.install_webhooks().await?;
    plane.delete(secret).await?;
    eventually("trust to be restored", || {
        plane.annotate(&old, "round", None)
    })
    .await?;
    ensure!(!first.log().contains("PRIVATE KEY"));
    Ok(())
}
