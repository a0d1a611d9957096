//! The CRDs and registrations against upstream's.

use anyhow::{Error, Result};
use capstan_api::admission::{Operation, Request};
use capstan_api::testing;
use capstan_azure_api::{API, hooks, registrations};
use capstan_testbed::upstream::{Upstream, crd_differences, same_lines};
use serde_json::{Value, json};

const WITH_STATUS: [&str; 3] = ["Cluster", "ControlPlane", "MachinePool"];
const DEPRECATED: &str = "azuremanaged";

#[test]
fn crds_only_add_conditions_and_columns_to_upstreams() -> Result<()> {
    let Some(upstream) = Upstream::find("azure") else {
        return Ok(());
    };
    let ours = testing::crds(&API);
    let mut theirs = upstream.crds()?;
    theirs.retain(|crd| !crd["metadata"]["name"].to_string().contains(DEPRECATED));
    // With one version there is nothing to convert.
    for crd in &mut theirs {
        if crd["spec"]["versions"]
            .as_array()
            .is_some_and(|it| it.len() == 1)
        {
            crd["spec"]["conversion"] = Value::Null;
        }
    }
    let mut intended = Vec::new();
    for kind in WITH_STATUS {
        for version in ["v1alpha1", "v1beta1"] {
            for part in ["columns", "schema.status.conditions"] {
                intended.push(format!("AzureASOManaged{kind}.{version}.{part}: added"));
            }
        }
    }
    same_lines(&crd_differences(&ours, &theirs), &intended)
}

#[test]
fn our_hooks_are_registered_as_upstreams_are() -> Result<()> {
    let mut ours = testing::webhooks(&hooks(true), &registrations()).map_err(Error::msg)?;
    ours.retain(|line| !line.contains("azureasomanagedmachinepooltemplate"));
    if let Some(upstream) = Upstream::find("azure") {
        let mut theirs = upstream.webhooks()?;
        theirs.retain(|line| !line.contains(DEPRECATED));
        for line in theirs.iter_mut().filter(|line| line.contains("asomanaged")) {
            line.push_str(",UPDATE");
        }
        same_lines(&ours, &theirs)?;
    }
    Ok(())
}

#[test]
fn upstreams_hooks_for_the_deprecated_kinds_refuse_only_creation() -> Result<()> {
    let mut paths = vec![
        "/validate-infrastructure-cluster-x-k8s-io-v1beta1-azuremanagedmachinepool".to_owned(),
    ];
    if let Some(upstream) = Upstream::find("azure") {
        let theirs = upstream.webhooks()?;
        let theirs = theirs.iter().filter(|line| line.contains(DEPRECATED));
        paths.extend(theirs.filter_map(|line| Some(line.split(' ').nth(2)?.to_owned())));
    }
    let hooks = hooks(true);
    for path in paths {
        for operation in [Operation::Create, Operation::Update, Operation::Delete] {
            let is_refused =
                matches!(operation, Operation::Create) && path.starts_with("/validate");
            let request = Request {
                operation,
                object: json!({"spec": {}}),
                ..Request::default()
            };
            let (verdict, object) = hooks.admit(&path, &request).expect(&path);
            let points_on = verdict
                .refusals
                .iter()
                .map(|it| it.message.contains("AzureASOManaged"));
            let wanted = Vec::from_iter(is_refused.then_some(true));
            assert_eq!(
                (points_on.collect::<Vec<_>>(), object),
                (wanted, request.object),
                "{path}"
            );
        }
    }
    Ok(())
}
