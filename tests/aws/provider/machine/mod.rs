//! AWSMachine and its template, and the cluster's bastion, bucket and event queue.

mod bootstrap;
mod cluster_parts;
mod faults;
mod fields;
mod lifecycle;
mod permissions;
mod scale;
mod takeover;
mod templates;

use std::io::Read;

use anyhow::{Context, Result};
use base64::prelude::{BASE64_STANDARD, Engine};
use capstan_testbed::plane::{MachineSpec, Pair, items, text};
use capstan_tests_aws::{Bed, Kind, name, tags};
use serde_json::{Value, json};

const CLUSTER_TAG: &str = "sigs.k8s.io/cluster-api-provider-aws/cluster/web";
const ROLE_TAG: &str = "sigs.k8s.io/cluster-api-provider-aws/role";

/// Says on the Machine that its Node has joined.
async fn join(bed: &Bed, machine: &Pair) -> Result<()> {
    let node = json!({"nodeRef": {"name": name(&machine.owner)}});
    bed.plane.patch_status(&machine.owner, node).await.map(drop)
}

fn with_data(data: &str, format: &str) -> MachineSpec {
    MachineSpec {
        bootstrap: Some(data.into()),
        format: format.into(),
        ..MachineSpec::default()
    }
}

/// Text that does not compress much.
fn noise(length: usize) -> String {
    let states = std::iter::successors(Some(1_u32), |it| {
        Some(it.wrapping_mul(1_664_525).wrapping_add(1_013_904_223))
    });
    let letters = states.map(|it| char::from(b'a' + (it >> 24) as u8 % 26));
    letters.take(length).collect()
}

/// The last request to launch an instance of that name.
fn launch_of(bed: &Bed, name: &str) -> Result<Value> {
    let is_named = |it: &Value| {
        tags(&it["TagSpecifications"][0])
            .get("Name")
            .is_some_and(|it| it == name)
    };
    let launch = bed.aws.sent("RunInstances").into_iter().rfind(is_named);
    launch.with_context(|| format!("{name} was not launched"))
}

fn user_data(launch: &Value) -> Result<Vec<u8>> {
    Ok(BASE64_STANDARD.decode(text(launch, "/UserData"))?)
}

fn gunzip(packed: &[u8]) -> Result<String> {
    let mut plain = String::new();
    flate2::read::GzDecoder::new(packed).read_to_string(&mut plain)?;
    Ok(plain)
}

/// Of an interface, sorted.
fn groups(interface: &Value) -> Vec<String> {
    sorted(
        items(interface, "/Groups")
            .iter()
            .map(|it| text(it, "/GroupId")),
    )
}

fn sorted(all: impl IntoIterator<Item = impl AsRef<str>>) -> Vec<String> {
    let mut all: Vec<_> = all.into_iter().map(|it| it.as_ref().to_owned()).collect();
    all.sort();
    all
}

async fn count(bed: &Bed, kind: Kind) -> Result<usize> {
    Ok(bed.aws.all(kind).await?.len())
}

async fn ec2(bed: &Bed, action: &str, params: Value) -> Result<Value> {
    bed.aws.call("ec2", action, params).await
}

fn tag_list(pairs: &[(&str, &str)]) -> Value {
    pairs
        .iter()
        .map(|(key, value)| json!({"Key": key, "Value": value}))
        .collect()
}

/// A pool of the user's own public addresses.
async fn address_pool(bed: &Bed, netmask: u32) -> Result<String> {
    let pool = ec2(bed, "CreatePublicIpv4Pool", json!({})).await?;
    let block = json!({"PoolId": pool["PoolId"], "IpamPoolId": "x", "NetmaskLength": netmask});
    ec2(bed, "ProvisionPublicIpv4PoolCidr", block).await?;
    Ok(text(&pool, "/PoolId").into())
}
