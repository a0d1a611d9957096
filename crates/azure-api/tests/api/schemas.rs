//! The CRDs and registrations against upstream's.

use anyhow::Result;
use capstan_azure_api::{crds, hooks, registrations};
use capstan_testbed::upstream::{Upstream, crd_differences};
use serde_json::{Value, json};

const WITH_STATUS: [&str; 3] = ["Cluster", "ControlPlane", "MachinePool"];

#[test]
fn crds_only_add_conditions_and_columns_to_upstreams() -> Result<()> {
    let Some(upstream) = Upstream::find("azure") else {
        return Ok(());
    };
    let ours: Vec<Value> = crds().iter().map(|crd| json!(crd)).collect();
    let mut theirs = upstream.crds()?;
    theirs.retain(|crd| crd["metadata"]["name"].to_string().contains("asomanaged"));
    let mut intended = Vec::new();
    for kind in WITH_STATUS {
        for version in ["v1alpha1", "v1beta1"] {
            for part in ["columns", "schema.status.conditions"] {
                intended.push(format!("AzureASOManaged{kind}.{version}.{part}: added"));
            }
        }
    }
    assert_eq!(crd_differences(&ours, &theirs), intended);
    Ok(())
}

#[test]
fn every_hook_that_upstream_registers_for_these_kinds_is_answered() -> Result<()> {
    let hooks = hooks(true);
    let mut ours = Vec::new();
    for it in registrations() {
        assert!(hooks.paths().any(|path| path == it.path), "{}", it.path);
        let resource = format!("{}/{}", it.kind.api_version(it.version), it.kind.plural());
        ours.push(format!(
            "validating {} {} {resource} CREATE",
            it.name, it.path
        ));
    }
    ours.retain(|line| !line.contains("template"));
    if let Some(upstream) = Upstream::find("azure") {
        let mut theirs = upstream.webhooks()?;
        theirs.retain(|line| line.contains("asomanaged"));
        assert_eq!(ours, theirs);
    }
    Ok(())
}
