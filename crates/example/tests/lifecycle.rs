use std::fs;

use anyhow::Result;
use capstan_testbed::plane::{Core, CoreVersion, MachineSpec, Plane, condition, is_provisioned};
use serde_json::{Value, json};

fn object(kind: &str, name: &str, spec: Value) -> Value {
    json!({
        "apiVersion": "infrastructure.cluster.x-k8s.io/v1alpha1",
        "kind": kind,
        "metadata": {"name": name},
        "spec": spec,
    })
}

#[tokio::test]
async fn makes_and_removes_its_own_servers_and_no_others() -> Result<()> {
    let plane = Plane::builder().core(Core::Crds(CoreVersion::V1_14));
    let plane = plane.start().await?;
    let provider = plane.install(env!("CARGO_BIN_EXE_capf-manager")).await?;
    let folder = tempfile::tempdir()?;
    let flag = format!("--folder={}", folder.path().display());
    let _manager = provider.manager().arg(flag).start().await?;

    let namespace = plane.namespace("example").await?;
    let file = |name: &str| folder.path().join(format!("{namespace}_{name}"));
    fs::write(file("taken"), "somebody else's")?;
    let core = plane.stand_in(&namespace);
    let endpoint = json!({"controlPlaneEndpoint": {"host": "api.example", "port": 6443}});
    let cluster = core.cluster(object("FileCluster", "one", endpoint)).await?;
    core.provision(&cluster).await?;

    let spec = MachineSpec::default();
    let machine = |name| core.machine(&cluster, object("FileMachine", name, json!({})), &spec);
    let (own, taken) = (machine("own").await?, machine("taken").await?);
    let ready = plane
        .wait(&own.infrastructure, "provisioned", is_provisioned)
        .await?;
    assert_eq!(
        ready["spec"]["providerID"],
        format!("file://{namespace}_own")
    );
    assert!(fs::read_to_string(file("own"))?.contains("#cloud-config"));
    let clashes = |machine: &Value| condition(machine, "Ready")["reason"] == "NameClash";
    plane
        .wait(&taken.infrastructure, "a clash", clashes)
        .await?;

    for pair in [&own, &taken, &cluster] {
        core.delete(pair).await?;
    }
    assert_eq!(fs::read_to_string(file("taken"))?, "somebody else's");
    assert_eq!(fs::read_dir(&folder)?.count(), 1);
    Ok(())
}
