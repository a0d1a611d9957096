//! The alerts and the dashboard in `deploy/monitoring`.

use std::fs;
use std::process::Command;

use anyhow::Result;
use capstan_testbed::plane::{items, text};
use capstan_testbed::tools::{checkout, kubernetes, promtool, run};
use capstan_testbed::yaml;
use serde_json::{Value, json};

fn rendered(kind: &str) -> Result<Value> {
    let mut kustomize = Command::new(kubernetes("kubectl")?);
    let objects = yaml::documents(&run(kustomize
        .arg("kustomize")
        .arg(checkout().join("deploy/monitoring")))?)?;
    Ok(objects
        .into_iter()
        .find(|it| it["kind"] == kind)
        .unwrap_or_default())
}

fn with_rules(rules: &Value, arguments: [&str; 3]) -> Result<()> {
    let folder = tempfile::tempdir()?;
    fs::write(folder.path().join("rules.json"), rules.to_string())?;
    fs::write(
        folder.path().join("cases.yaml"),
        include_str!("alerts.yaml"),
    )?;
    run(Command::new(promtool()?)
        .args(arguments)
        .current_dir(&folder))
    .map(drop)
}

#[test]
fn each_alert_fires_for_its_cause_alone() -> Result<()> {
    with_rules(
        &rendered("PrometheusRule")?["spec"],
        ["test", "rules", "cases.yaml"],
    )
}

#[test]
fn the_dashboards_queries_parse() -> Result<()> {
    let dashboard: Value =
        serde_json::from_str(text(&rendered("ConfigMap")?, "/data/capstan.json"))?;
    let rule = |panel: &Value| json!({"alert": format!("panel{}", panel["id"]), "expr": panel["targets"][0]["expr"]});
    let rules: Vec<_> = items(&dashboard, "/panels").iter().map(rule).collect();
    assert!(!rules.is_empty());
    with_rules(
        &json!({"groups": [{"name": "panels", "rules": rules}]}),
        ["check", "rules", "rules.json"],
    )
}
