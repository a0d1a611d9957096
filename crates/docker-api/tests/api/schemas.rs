//! The CRDs and registrations against upstream's, and seeded round trips.

use anyhow::{Context, Error, Result};
use capstan_api::{Stored, testing};
use capstan_docker_api::*;
use capstan_testbed::roundtrip;
use capstan_testbed::upstream::{Upstream, crd_differences, same_lines};

const SAMPLES: u64 = 100;

#[test]
fn crds_differ_from_upstream_only_as_intended() -> Result<()> {
    if let Some(upstream) = Upstream::find("docker") {
        let intended = [
            r#"DevMachinePool.conversion: "None", not "Webhook""#,
            r#"DevMachinePoolTemplate.conversion: "None", not "Webhook""#,
            "DevMachineTemplate.v1beta1.schema.status: added",
            "DevMachineTemplate.v1beta1.subresources.status: added",
            "DockerMachineTemplate.v1beta1.schema.status: added",
            "DockerMachineTemplate.v1beta1.subresources.status: added",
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
    let ours = testing::webhooks(&hooks(true), &registrations()).map_err(Error::msg)?;
    if let Some(upstream) = Upstream::find("docker") {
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
    assert_eq!(tried, 10 * 2 * SAMPLES);
    Ok(())
}

#[test]
fn the_types_hold_every_field_of_every_version() -> Result<()> {
    holds_every_field::<DockerCluster>()?;
    holds_every_field::<DockerClusterTemplate>()?;
    holds_every_field::<DockerMachine>()?;
    holds_every_field::<DockerMachineTemplate>()?;
    holds_every_field::<DockerMachinePool>()?;
    holds_every_field::<DockerMachinePoolTemplate>()?;
    holds_every_field::<DevCluster>()?;
    holds_every_field::<DevClusterTemplate>()?;
    holds_every_field::<DevMachine>()?;
    holds_every_field::<DevMachineTemplate>()?;
    holds_every_field::<DevMachinePool>()?;
    holds_every_field::<DevMachinePoolTemplate>()?;
    Ok(())
}

fn holds_every_field<T: Stored>() -> Result<()> {
    let crd = testing::crd::<T>(&API).context("no CRD")?;
    roundtrip::encodings(&crd, SAMPLES / 2, &testing::reencode::<T>)
}
