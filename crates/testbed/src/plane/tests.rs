use std::time::Instant;

use super::*;
use crate::process::scratch_dir;
use crate::wait::until;

fn widget(kind: &str, name: &str) -> (Value, Value) {
    let group = "infrastructure.cluster.x-k8s.io";
    let object = json!({
        "apiVersion": format!("{group}/v1beta1"), "kind": kind, "metadata": {"name": name},
    });
    let plural = Ref::from(&object).plural();
    let schema = json!({"type": "object", "x-kubernetes-preserve-unknown-fields": true});
    let crd = json!({
        "apiVersion": "apiextensions.k8s.io/v1",
        "kind": "CustomResourceDefinition",
        "metadata": {"name": format!("{plural}.{group}"), "labels": {"cluster.x-k8s.io/v1beta1": "v1beta1"}},
        "spec": {
            "group": group,
            "scope": "Namespaced",
            "names": {"kind": kind, "plural": plural},
            "versions": [{
                "name": "v1beta1", "served": true, "storage": true,
                "schema": {"openAPIV3Schema": schema}, "subresources": {"status": {}},
            }],
        },
    });
    (crd, object)
}

async fn play_core(plane: &Plane) -> Result<Pair> {
    let (cluster_crd, cluster) = widget("WidgetCluster", "one");
    let (machine_crd, machine) = widget("WidgetMachine", "one-a");
    plane.apply_crds(&[cluster_crd, machine_crd]).await?;
    let core = plane.stand_in(&plane.namespace("played").await?);
    let cluster = core.cluster(cluster).await?;
    plane
        .patch_status(&cluster.infrastructure, json!({"ready": true}))
        .await?;
    core.provision(&cluster).await?;
    core.initialise_control_plane(&cluster).await?;
    let machine = core
        .machine(&cluster, machine, &MachineSpec::default())
        .await?;
    core.delete(&machine).await?;
    plane.wait_gone(&machine.owner).await?;
    Ok(cluster)
}

#[tokio::test]
async fn a_detached_plane_enforces_roles_audits_and_resumes() -> Result<()> {
    struct Stop(PathBuf);
    impl Drop for Stop {
        fn drop(&mut self) {
            Plane::stop_detached(&self.0).unwrap();
        }
    }
    let dir = Stop(scratch_dir("detached")?);
    let builder = Plane::builder()
        .core(Core::Crds(CoreVersion::V1_14))
        .detached(&dir.0);
    let began = Instant::now();
    let plane = builder.clone().start().await?;
    println!("a plane with core's CRDs started in {:?}", began.elapsed());
    let cluster = play_core(&plane).await?;

    let token = plane.service_account_token("default", "nobody").await?;
    let error = plane
        .with_token(&token)
        .delete(&cluster.owner)
        .await
        .unwrap_err();
    assert_eq!(error.downcast_ref::<Refused>().unwrap().code, 403);
    let (log, credential) = (plane.dir().join("audit.log"), audit::credential_id(&token)?);
    let refused = |entry: &Audited| entry.is_write() && entry.code == 403;
    until("the audit entry", || {
        audit::read(&log, &credential).iter().any(refused)
    })
    .await?;
    assert_eq!(plane.client().await?.apiserver_version().await?.major, "1");

    let etcd = plane.0.etcd.pid();
    plane.api_server().kill();
    drop(plane);
    let plane = builder.start().await?;
    assert_eq!(plane.0.etcd.pid(), etcd);
    plane.get(&cluster.owner).await?;
    Plane::stop_detached(&dir.0)?;
    assert!(!plane.0.etcd.is_running() && !plane.api_server().is_running());
    Ok(())
}

#[tokio::test]
async fn the_real_core_is_upgraded_in_place() -> Result<()> {
    let began = Instant::now();
    let builder = Plane::builder().core(Core::Managers(CoreVersion::V1_10));
    let plane = builder.kubeadm().controller_manager().start().await?;
    println!(
        "a plane with every manager started in {:?}",
        began.elapsed()
    );
    let (crd, widget) = widget("WidgetCluster", "one");
    plane.apply_crds(&[crd]).await?;
    let namespace = plane.namespace("upgraded").await?;
    let pair = plane.stand_in(&namespace).cluster(widget).await?;
    let mut cluster = Ref::from(&pair.owner);

    plane
        .install_core(Core::Managers(CoreVersion::V1_14))
        .await?;
    plane.get(&cluster).await?;
    plane.stop_serving_core("v1beta1").await?;
    plane.wait_gone(&cluster).await?;
    cluster.api_version = "cluster.x-k8s.io/v1beta2".into();
    let ready = json!({"ready": true});
    plane.patch_status(&pair.infrastructure, ready).await?;
    plane
        .wait_condition(&cluster, "InfrastructureReady", "True")
        .await?;

    let namespace = Ref::new("v1", "Namespace", "", &cluster.namespace);
    plane.delete(&namespace).await?;
    plane.wait_gone(&cluster).await
}
