//! The CRDs and registrations against upstream's, and seeded round trips.

use anyhow::Result;
use capstan_api::Stored;
use capstan_testbed::roundtrip;
use capstan_testbed::upstream::{Upstream, crd_differences};
use capstan_vsphere_api::*;
use serde_json::{Value, json};

const SAMPLES: u64 = 100;

fn our_crds() -> Vec<Value> {
    crds().iter().map(|crd| json!(crd)).collect()
}

#[test]
fn crds_differ_from_upstream_only_as_intended() -> Result<()> {
    if let Some(upstream) = Upstream::find("vsphere") {
        let intended = [
            r#"VSphereClusterIdentity.conversion: "Webhook", not "None""#,
            "VSphereMachineTemplate.v1beta1.schema.status: added",
            "VSphereMachineTemplate.v1beta1.subresources.status: added",
            "VSphereMachineTemplate.v1beta2.schema.status: added",
            "VSphereMachineTemplate.v1beta2.subresources.status: added",
        ];
        assert_eq!(crd_differences(&our_crds(), &upstream.crds()?), intended);
    }
    Ok(())
}

#[test]
fn hooks_are_registered_and_answered_as_upstream_registers_them() -> Result<()> {
    let hooks = hooks();
    let mut ours = Vec::new();
    for it in registrations() {
        assert!(hooks.paths().any(|path| path == it.path), "{}", it.path);
        let sort = if it.mutating {
            "mutating"
        } else {
            "validating"
        };
        let resource = format!("{}/{}", it.kind.api_version(it.version), it.kind.plural());
        ours.push(format!(
            "{sort} {} {} {resource} CREATE,UPDATE",
            it.name, it.path
        ));
    }
    ours.sort();
    if let Some(upstream) = Upstream::find("vsphere") {
        assert_eq!(ours, upstream.webhooks()?);
    }
    Ok(())
}

#[test]
fn conversion_loses_nothing_in_either_direction() -> Result<()> {
    let mut tried = 0;
    for crd in our_crds() {
        tried += roundtrip::conversions(&crd, SAMPLES, &|object, to| API.convert(object, to))?;
    }
    assert_eq!(tried, 8 * 2 * SAMPLES);
    Ok(())
}

#[test]
fn the_types_hold_every_field_of_every_version() -> Result<()> {
    holds_every_field::<VSphereCluster>()?;
    holds_every_field::<VSphereClusterTemplate>()?;
    holds_every_field::<VSphereClusterIdentity>()?;
    holds_every_field::<VSphereDeploymentZone>()?;
    holds_every_field::<VSphereFailureDomain>()?;
    holds_every_field::<VSphereMachine>()?;
    holds_every_field::<VSphereMachineTemplate>()?;
    holds_every_field::<VSphereVM>()?;
    Ok(())
}

fn holds_every_field<T: Stored>() -> Result<()> {
    let is_ours = |crd: &Value| crd["spec"]["names"]["kind"] == T::KIND.kind();
    let crd = our_crds().into_iter().find(is_ours);
    roundtrip::encodings(
        &crd.ok_or_else(|| anyhow::anyhow!("no CRD"))?,
        SAMPLES / 2,
        &|object, api_version| {
            let version = api_version.rsplit('/').next().unwrap_or_default();
            T::decode(version, object)?.encode(version)
        },
    )
}
