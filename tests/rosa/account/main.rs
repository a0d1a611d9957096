//! capa-manager's identities, ROSANetwork and ROSARoleConfig against a real API server, moto and
//! the fake OCM. A proxy in front of moto supplies the refusals and states that it lacks.

mod connection;
mod fields;
mod identities;
mod networks;
mod roles;
mod wire;

use anyhow::Result;
use capstan_testbed::moto::REGION;
use capstan_testbed::proxy::Proxy;
use capstan_tests_rosa::manifests::{self, INFRASTRUCTURE};
use capstan_tests_rosa::{Bed, moto};
use serde_json::{Value, json};

/// A bed whose manager reaches AWS through the proxy.
async fn proxied(label: &str) -> Result<(Bed, Proxy)> {
    let proxy = Proxy::tcp(moto().await?.url(), None)?;
    let bed = Bed::with(label, |it, _| it.env("AWS_ENDPOINT_URL", proxy.url())).await?;
    Ok((bed, proxy))
}

fn network(name: &str, changes: Value) -> Value {
    let mut spec = json!({
        "stackName": name,
        "region": REGION,
        "cidrBlock": "10.0.0.0/16",
        "availabilityZoneCount": 1,
    });
    json_patch::merge(&mut spec, &changes);
    manifests::object(INFRASTRUCTURE, "ROSANetwork", name, spec)
}

/// As the Go provider leaves an object: with its finalizer and status, and no record.
async fn inherit(bed: &Bed, mut object: Value, finalizer: &str, status: Value) -> Result<Value> {
    const PAUSED: &str = "cluster.x-k8s.io/paused";
    object["metadata"]["finalizers"] = json!([finalizer]);
    object["metadata"]["annotations"] = json!({PAUSED: ""});
    let object = bed.apply(object).await?;
    bed.plane.patch_status(&object, status).await?;
    bed.plane.annotate(&object, PAUSED, None).await
}
