use super::*;

fn crd(kind: &str, spec: Value) -> Value {
    let schema = json!({"openAPIV3Schema": {"properties": {"spec": {"properties": spec}}}});
    json!({"spec": {"names": {"kind": kind}, "versions": [{"storage": true, "schema": schema}]}})
}

fn crds() -> [Value; 2] {
    let disks = json!({"items": {"properties": {"size": {}, "fast": {}}}});
    let spec = json!({"image": {}, "tags": {"additionalProperties": {}}, "disks": disks});
    let stamped = json!({"properties": {"image": {}, "version": {}}});
    let template =
        json!({"properties": {"metadata": {"properties": {"labels": {}}}, "spec": stamped}});
    [
        crd("Server", spec),
        crd("ServerTemplate", json!({"template": template})),
    ]
}

fn problems(ledger: Ledger) -> Vec<String> {
    let told = ledger.finish().err().map(|it| it.to_string());
    let told = told.unwrap_or_default();
    told.lines().skip(1).map(|it| it.trim().into()).collect()
}

#[test]
fn evidence_for_every_leaf_closes_the_ledger() -> Result<()> {
    let disks = json!([{"size": 8, "fast": true}, {"size": 9}]);
    let spec = json!({"image": "flatcar", "tags": {"team": "blue"}, "disks": disks});
    let server = json!({"kind": "Server", "spec": spec});
    let mut ledger = Ledger::new(&crds(), "Server")?;
    (ledger.of(&server))
        .carried(&["image", "tags"], "image=flatcar&team=blue")
        .equals("disks[].size", ["8", "9"])
        .shown("disks[].fast", true);
    ledger.finish()
}

#[test]
fn wrong_weak_and_missing_evidence_is_told() -> Result<()> {
    let spec = json!({"image": "flatcar", "disks": [{"size": 8, "fast": true}]});
    let server = json!({"kind": "Server", "spec": spec});
    let mut ledger = Ledger::new(&crds(), "Server")?;
    (ledger.of(&server))
        .carried(&["image", "disks[].fast"], "ubuntu true")
        .equals("disks[].size", [9])
        .shown("tags", true);
    let expected = [
        r#"image is "flatcar", which the evidence lacks"#,
        "disks[].fast is too plain; use equals or shown",
        "disks[].size is [8], but [9] was observed",
        "tags is no field, or the object does not set it",
        "tags is neither exercised nor refused",
    ];
    assert_eq!(problems(ledger), expected);
    Ok(())
}

#[test]
fn a_template_answers_for_what_its_kind_lacks() -> Result<()> {
    let ledger = Ledger::of_template(&crds(), "ServerTemplate", "Server")?;
    let expected = ["template.spec.version is neither exercised nor refused"];
    assert_eq!(problems(ledger), expected);
    Ok(())
}

#[test]
fn a_refusal_names_a_field_of_any_item() {
    assert!(paths::is_named("spec.disks[2].fast: no", "disks[].fast"));
    assert!(!paths::is_named("spec.disks[2].size: no", "disks[].fast"));
}
