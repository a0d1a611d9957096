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

fn is_built(name: &str) -> bool {
    name.contains("rosa") || name.contains("identit")
}

#[test]
fn crds_differ_from_upstream_only_as_intended() -> Result<()> {
    if let Some(upstream) = Upstream::find("aws") {
        let mut theirs = upstream.crds()?;
        theirs.retain(|crd| is_built(&crd["metadata"]["name"].to_string()));
        // One version is served, so there is nothing to convert.
        let intended = [
            r#"AWSClusterControllerIdentity.conversion: "None", not "Webhook""#,
            r#"AWSClusterRoleIdentity.conversion: "None", not "Webhook""#,
        ];
        assert_eq!(crd_differences(&our_crds(), &theirs), intended);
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
        let mut theirs = upstream.webhooks()?;
        theirs.retain(|hook| is_built(hook));
        assert_eq!(ours, theirs);
    }
    Ok(())
}

#[test]
fn the_types_hold_every_field() -> Result<()> {
    holds_every_field::<AwsClusterControllerIdentity>()?;
    holds_every_field::<AwsClusterRoleIdentity>()?;
    holds_every_field::<AwsClusterStaticIdentity>()?;
    holds_every_field::<RosaCluster>()?;
    holds_every_field::<RosaControlPlane>()?;
    holds_every_field::<RosaMachinePool>()?;
    holds_every_field::<RosaNetwork>()?;
    holds_every_field::<RosaRoleConfig>()
}

fn holds_every_field<T: Stored>() -> Result<()> {
    let is_ours = |crd: &Value| crd["spec"]["names"]["kind"] == T::KIND.kind();
    let crd = our_crds().into_iter().find(is_ours).context("no CRD")?;
    roundtrip::encodings(&crd, 50, &|object, _| {
        T::decode("v1beta2", object)?.encode("v1beta2")
    })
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
