//! The CRDs and registrations against upstream's, and seeded round trips.

use anyhow::{Context, Result};
use capstan_api::Stored;
use capstan_aws_api::*;
use capstan_testbed::roundtrip;
use capstan_testbed::upstream::{Upstream, crd_differences};
use serde_json::{Value, json};

fn our_crds() -> Vec<Value> {
    crds().iter().map(|crd| json!(crd)).collect()
}

/// A rule must be the same, but what it says to a person is in our own words.
fn drop_messages(schema: &mut Value) {
    match schema {
        Value::Array(items) => items.iter_mut().for_each(drop_messages),
        Value::Object(fields) => {
            if fields.get("rule").is_some_and(Value::is_string) {
                fields.remove("message");
            }
            fields.values_mut().for_each(drop_messages);
        }
        _ => {}
    }
}

#[test]
fn crds_differ_from_upstream_only_as_intended() -> Result<()> {
    assert_eq!(our_crds().len(), 23);
    if let Some(upstream) = Upstream::find("aws") {
        let (mut ours, mut theirs) = (our_crds(), upstream.crds()?);
        ours.iter_mut().chain(&mut theirs).for_each(drop_messages);
        let mut differences = crd_differences(&ours, &theirs);
        // One version is served, so there is nothing to convert.
        differences.retain(|it| !it.ends_with(r#".conversion: "None", not "Webhook""#));
        assert!(differences.is_empty(), "\n{}", differences.join("\n"));
    }
    Ok(())
}

#[test]
fn hooks_are_registered_and_answered_as_upstream_registers_them() -> Result<()> {
    let hooks = hooks();
    let mut ours = Vec::new();
    for it in registrations() {
        assert!(hooks.paths().any(|path| path == it.path), "{}", it.path);
        let sort = match it.mutating {
            true => "mutating",
            false => "validating",
        };
        let resource = format!("{}/{}", it.kind.api_version(it.version), it.kind.plural());
        let (name, path) = (it.name, it.path);
        ours.push(format!("{sort} {name} {path} {resource} CREATE,UPDATE"));
    }
    ours.sort();
    if let Some(upstream) = Upstream::find("aws") {
        // Upstream names two resources in the singular, so that their hooks are never called.
        let mend = |hook: &String| {
            let hook = hook.replace("/eksconfig ", "/eksconfigs ");
            hook.replace("/eksconfigtemplate ", "/eksconfigtemplates ")
        };
        let theirs: Vec<_> = upstream.webhooks()?.iter().map(mend).collect();
        let extra: Vec<_> = ours.iter().filter(|it| !theirs.contains(it)).collect();
        let missing: Vec<_> = theirs.iter().filter(|it| !ours.contains(it)).collect();
        assert!(ours == theirs, "extra: {extra:#?}\nmissing: {missing:#?}");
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
    let is_ours = |crd: &Value| crd["spec"]["names"]["kind"] == T::KIND.kind();
    let crd = our_crds().into_iter().find(is_ours).context("no CRD")?;
    roundtrip::encodings(&crd, 50, &|object, _| {
        T::decode("v1beta2", object)?.encode("v1beta2")
    })
    .context(T::KIND.kind().to_owned())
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
