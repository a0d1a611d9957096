//! The CRDs and registrations against upstream's, and seeded round trips.

use anyhow::{Context, Error, Result};
use capstan_api::{Stored, testing};
use capstan_testbed::roundtrip;
use capstan_testbed::upstream::{Upstream, crd_differences, same_lines};
use capstan_vsphere_api::*;

const SAMPLES: u64 = 100;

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
        assert_eq!(
            crd_differences(&testing::crds(&API), &upstream.crds()?),
            intended
        );
    }
    Ok(())
}

#[test]
fn hooks_are_registered_and_answered_as_upstream_registers_them() -> Result<()> {
    let ours = testing::webhooks(&hooks(), &registrations()).map_err(Error::msg)?;
    if let Some(upstream) = Upstream::find("vsphere") {
        same_lines(&ours, &upstream.webhooks()?)?;
    }
    Ok(())
}

#[test]
fn conversion_loses_nothing_in_either_direction() -> Result<()> {
    let mut tried = 0;
    for crd in testing::crds(&API) {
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
    let crd = testing::crd::<T>(&API).context("no CRD")?;
    roundtrip::encodings(&crd, SAMPLES / 2, &testing::reencode::<T>)
}
