//! The CRDs and registrations against upstream's, and seeded round trips.

use anyhow::{Context, Error, Result};
use capstan_api::{Stored, testing};
use capstan_aws_api::*;
use capstan_testbed::roundtrip;
use capstan_testbed::upstream::{Upstream, crd_differences, same_lines};
use serde_json::json;

#[test]
fn crds_differ_from_upstream_only_as_intended() -> Result<()> {
    let ours = testing::crds(&API);
    assert_eq!(ours.len(), 23);
    if let Some(upstream) = Upstream::find("aws") {
        let mut differences = crd_differences(&ours, &upstream.crds()?);
        // One version is served, so there is nothing to convert.
        differences.retain(|it| !it.ends_with(r#".conversion: "None", not "Webhook""#));
        assert!(differences.is_empty(), "\n{}", differences.join("\n"));
    }
    Ok(())
}

#[test]
fn hooks_are_registered_and_answered_as_upstream_registers_them() -> Result<()> {
    let ours = testing::webhooks(&hooks(), &registrations()).map_err(Error::msg)?;
    if let Some(upstream) = Upstream::find("aws") {
        // Upstream names two resources in the singular, so that their hooks are never called.
        let mend = |hook: &String| {
            let hook = hook.replace("/eksconfig ", "/eksconfigs ");
            hook.replace("/eksconfigtemplate ", "/eksconfigtemplates ")
        };
        let theirs: Vec<_> = upstream.webhooks()?.iter().map(mend).collect();
        same_lines(&ours, &theirs)?;
    }
    Ok(())
}

#[test]
fn the_types_hold_every_field() {
    let results = [
        holds_every_field::<AwsClusterControllerIdentity>(),
        holds_every_field::<AwsClusterRoleIdentity>(),
        holds_every_field::<AwsClusterStaticIdentity>(),
        holds_every_field::<RosaCluster>(),
        holds_every_field::<RosaControlPlane>(),
        holds_every_field::<RosaMachinePool>(),
        holds_every_field::<RosaNetwork>(),
        holds_every_field::<RosaRoleConfig>(),
        holds_every_field::<cluster::AwsCluster>(),
        holds_every_field::<cluster::AwsClusterTemplate>(),
        holds_every_field::<machine::AwsMachine>(),
        holds_every_field::<machine::AwsMachineTemplate>(),
        holds_every_field::<pool::AwsMachinePool>(),
        holds_every_field::<pool::AwsManagedMachinePool>(),
        holds_every_field::<pool::AwsFargateProfile>(),
        holds_every_field::<eks::AwsManagedControlPlane>(),
        holds_every_field::<eks::AwsManagedControlPlaneTemplate>(),
        holds_every_field::<eks::AwsManagedCluster>(),
        holds_every_field::<eks::AwsManagedClusterTemplate>(),
        holds_every_field::<bootstrap::EksConfig>(),
        holds_every_field::<bootstrap::EksConfigTemplate>(),
        holds_every_field::<bootstrap::NodeadmConfig>(),
        holds_every_field::<bootstrap::NodeadmConfigTemplate>(),
    ];
    let errors = results.iter().filter_map(|it| it.as_ref().err());
    let errors: Vec<_> = errors.map(|error| format!("{error:#}")).collect();
    assert!(errors.is_empty(), "\n{}", errors.join("\n"));
}

fn holds_every_field<T: Stored>() -> Result<()> {
    let crd = testing::crd::<T>(&API).context("no CRD")?;
    roundtrip::encodings(&crd, 50, &testing::reencode::<T>)
}

#[test]
fn only_a_wholly_empty_allowed_namespaces_allows_all() {
    for (allowed, named, by_label) in [
        (json!({}), true, false),
        (json!({"list": null, "selector": {}}), true, false),
        (json!({"list": ["team"]}), true, false),
        (json!({"list": ["other"], "selector": {}}), false, false),
        (json!({"list": []}), false, false),
        (json!({"selector": {"matchLabels": {}}}), false, false),
        (json!({"selector": {"matchExpressions": []}}), false, false),
        (
            json!({"selector": {"matchLabels": {"a": "b"}}}),
            false,
            true,
        ),
    ] {
        let parsed: AllowedNamespaces = serde_json::from_value(allowed.clone()).unwrap();
        let found = (parsed.names("team"), parsed.label_selector().is_some());
        assert_eq!(found, (named, by_label), "{allowed}");
    }
}
