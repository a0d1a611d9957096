//! Every spec field of every kind has an effect on the engine, or is refused. Pools are walked in
//! `pools`, since they need the real core.

use std::path::Path;

use anyhow::Result;
use capstan_testbed::fields::{Evidence, Ledger, ensure_every_kind_is_walked};
use capstan_testbed::images::Image;
use capstan_testbed::plane::MachineSpec;
use capstan_testbed::wait::eventually;
use serde_json::{Value, json};

use crate::bed::{Bed, Installed, NODE_IMAGE, TEMPLATE, balancer, booting, name, object};

const DEV: &str = "backend.docker.";

async fn crds() -> Result<&'static [Value]> {
    Ok(Installed::shared().await?.provider.crds())
}

/// A spec with Docker's settings at `prefix`, where its kind keeps them.
pub fn nested(prefix: &str, settings: Value) -> Value {
    let names = prefix.split_terminator('.').rev();
    names.fold(settings, |inner, name| json!({name: inner}))
}

/// What machines and pools can both say of a container.
pub fn container_settings(image: &str, shared: &Path) -> Value {
    let mount = json!({"hostPath": shared, "containerPath": "/shared", "readOnly": true});
    json!({"customImage": image, "extraMounts": [mount], "preLoadImages": [NODE_IMAGE]})
}

pub async fn show_container(
    evidence: &mut Evidence<'_>,
    prefix: &str,
    bed: &Bed,
    node: &str,
) -> Result<()> {
    let field = |name: &str| format!("{prefix}{name}");
    let mounts = bed.inspect(node, "/Mounts").await?;
    let mut mounts = mounts.as_array().into_iter().flatten();
    let mount = mounts
        .find(|it| it["Destination"] == "/shared")
        .unwrap_or(&Value::Null);
    let calls = eventually("the node's calls", || {
        bed.engine.read_file(node, "/calls.log")
    })
    .await?;
    evidence
        .equals(
            &field("customImage"),
            bed.inspect(node, "/Config/Image").await?,
        )
        .equals(&field("extraMounts[].hostPath"), [&mount["Source"]])
        .equals(
            &field("extraMounts[].containerPath"),
            [&mount["Destination"]],
        )
        .shown(&field("extraMounts[].readOnly"), mount["RW"] == false)
        .shown(&field("preLoadImages"), calls.contains("images import"));
    Ok(())
}

async fn refuse_in_memory(ledger: &mut Ledger, bed: &Bed, kind: &str, in_memory: Value) {
    let mut simulated = object(
        kind,
        "simulated",
        json!({"backend": {"inMemory": in_memory}}),
    );
    simulated["metadata"]["namespace"] = bed.namespace.as_str().into();
    ledger
        .refused(&bed.plane, &simulated, "backend.inMemory")
        .await;
}

async fn cluster(kind: &str, prefix: &str) -> Result<()> {
    let bed = Bed::new(&kind.to_lowercase()).await?;
    let mut ledger = Ledger::new(crds().await?, kind)?;
    bed.tag(Image::Haproxy.name(), "haproxy").await?;
    bed.set_template("custom", TEMPLATE).await?;
    let settings = json!({
        "failureDomains": [{"name": "a", "controlPlane": true, "attributes": {"rack": "7"}}],
        "loadBalancer": {
            "imageRepository": "127.0.0.1:1", "imageTag": bed.namespace,
            "customHAProxyConfigTemplateRef": {"name": "custom"},
        },
    });
    let mut spec = nested(prefix, settings);
    spec["controlPlaneEndpoint"] = json!({"port": 7443});
    let cluster = bed.core.cluster(object(kind, &bed.namespace, spec)).await?;
    bed.core.provision(&cluster).await?;
    bed.control_plane(&cluster, "cp").await?;
    let (ready, config) = (
        bed.ready(&cluster).await?,
        bed.balancer_config(&cluster).await?,
    );
    let image = bed
        .inspect(&balancer(&cluster), "/Config/Image")
        .await?
        .to_string();
    let field = |name: &str| format!("{prefix}{name}");
    (ledger.of(&ready))
        .equals(
            "controlPlaneEndpoint.host",
            bed.address(&balancer(&cluster)).await?,
        )
        .carried(&["controlPlaneEndpoint.port"], &config)
        .equals(&field("failureDomains"), &ready["status"]["failureDomains"])
        .carried(
            &[
                &field("loadBalancer.imageRepository"),
                &field("loadBalancer.imageTag"),
            ],
            &image,
        )
        .shown(
            &field("loadBalancer.customHAProxyConfigTemplateRef"),
            config.contains("77s"),
        );
    if prefix == DEV {
        refuse_in_memory(&mut ledger, &bed, kind, json!({})).await;
    }
    ledger.finish()
}

async fn machine(kind: &str, prefix: &str) -> Result<()> {
    let bed = Bed::new(&kind.to_lowercase()).await?;
    let mut ledger = Ledger::new(crds().await?, kind)?;
    let (cluster, shared) = (bed.cluster(json!({})).await?, tempfile::tempdir()?);
    let begin = async |suffix: &str, settings: Value, machine: &MachineSpec| {
        let own = object(
            kind,
            &format!("{}-{suffix}", name(&cluster)),
            nested(prefix, settings),
        );
        bed.core.machine(&cluster, own, machine).await
    };
    let settings = container_settings(NODE_IMAGE, shared.path());
    let node = begin("a", settings, &MachineSpec::default()).await?;
    let settings = json!({"customImage": NODE_IMAGE, "bootstrapTimeout": "1s"});
    let slow = begin("b", settings, &booting("runcmd: ['sleep 999; true']")).await?;

    let ready = bed.ready(&node).await?;
    let mut evidence = ledger.of(&ready);
    show_container(&mut evidence, prefix, &bed, name(&node)).await?;
    evidence.equals("providerID", format!("docker:////{}", name(&node)));
    let timed_out = bed.not_ready(&slow, "bootstrapTimeout").await.is_ok();
    (ledger.of(&slow.infrastructure)).shown(&format!("{prefix}bootstrapTimeout"), timed_out);
    if prefix == DEV {
        let in_memory = json!({"vm": {"provisioning": {"startupDuration": "1s"}}});
        refuse_in_memory(&mut ledger, &bed, kind, in_memory).await;
    }
    ledger.finish()
}

#[tokio::test]
async fn every_field_of_dockercluster() -> Result<()> {
    cluster("DockerCluster", "").await
}

#[tokio::test]
async fn every_field_of_devcluster() -> Result<()> {
    cluster("DevCluster", DEV).await
}

#[tokio::test]
async fn every_field_of_dockermachine() -> Result<()> {
    machine("DockerMachine", "").await
}

#[tokio::test]
async fn every_field_of_devmachine() -> Result<()> {
    machine("DevMachine", DEV).await
}

#[tokio::test]
async fn every_field_of_dockerclustertemplate() -> Result<()> {
    template("DockerCluster").await
}

#[tokio::test]
async fn every_field_of_dockermachinetemplate() -> Result<()> {
    template("DockerMachine").await
}

#[tokio::test]
async fn every_field_of_dockermachinepooltemplate() -> Result<()> {
    template("DockerMachinePool").await
}

#[tokio::test]
async fn every_field_of_devclustertemplate() -> Result<()> {
    template("DevCluster").await
}

#[tokio::test]
async fn every_field_of_devmachinetemplate() -> Result<()> {
    template("DevMachine").await
}

#[tokio::test]
async fn every_field_of_devmachinepooltemplate() -> Result<()> {
    template("DevMachinePool").await
}

async fn template(kind: &str) -> Result<()> {
    Ledger::of_template(crds().await?, &format!("{kind}Template"), kind)?.finish()
}

#[tokio::test]
async fn every_kind_is_walked() -> Result<()> {
    ensure_every_kind_is_walked(crds().await?)
}
