use capstan_api::testing;
use capstan_azure_api::{hooks, is_aso_api};
use serde_json::{Value, json};

fn group(metadata: Value) -> Value {
    json!({
        "apiVersion": "resources.azure.com/v1api20200601",
        "kind": "ResourceGroup",
        "metadata": metadata,
    })
}

/// The fields that are refused when `old` becomes `new`.
fn refused(gate: bool, kind: &str, old: Option<Value>, new: Value) -> Vec<String> {
    let object = |spec| json!({"metadata": {"name": "a", "namespace": "team"}, "spec": spec});
    let request = testing::write(old.map(object).as_ref(), &object(new));
    let path = format!("/validate-infrastructure-cluster-x-k8s-io-v1beta1-azureasomanaged{kind}");
    let (verdict, _) = hooks(gate).admit(&path, &request).unwrap();
    verdict.refusals.into_iter().map(|it| it.field).collect()
}

#[test]
fn only_asos_apis_pass() {
    for (group, version, wanted) in [
        ("resources.azure.com", "v1api20200601", true),
        ("containerservice.azure.com", "v1api20240402preview", true),
        ("containerservice.azure.com", "v20251002preview", true),
        ("network.frontdoor.azure.com", "v1api20220501storage", true),
        ("entra.azure.com", "v1", true),
        ("karpenter.azure.com", "v1beta1", false),
        ("acn.azure.com", "v1", false),
        ("notazure.com", "v1api20200601", false),
        ("rbac.authorization.k8s.io", "v1", false),
        ("resources.azure.com", "v1api20200601/../x", false),
    ] {
        assert_eq!(is_aso_api(group, version), wanted, "{group}/{version}");
    }
}

#[test]
fn each_fault_names_its_field_in_every_kind() {
    let resources = json!({"resources": [
        group(json!({"name": "a", "namespace": "team", "creationTimestamp": null})),
        {"apiVersion": "v1", "kind": "Secret", "metadata": {"name": "a"}},
        group(json!({"name": "b", "namespace": "other"})),
        group(json!({"name": "a"})),
        group(json!({"name": "Not_A_Name"})),
        group(json!({"name": "c", "ownerReferences": [{}], "annotations": "text"})),
        {"apiVersion": "resources.azure.com/v1api20200601", "metadata": 7},
    ]});
    let wanted = [
        "[1].apiVersion",
        "[2].metadata.namespace",
        "[3].metadata.name",
        "[4].metadata.name",
        "[5].metadata.ownerReferences",
        "[5].metadata.annotations",
        "[6].kind",
        "[6].metadata.name",
    ];
    for kind in ["cluster", "controlplane", "machinepool"] {
        assert_eq!(
            refused(true, kind, None, resources.clone()),
            wanted.map(|field| format!("spec.resources{field}"))
        );
    }
}

#[test]
fn a_stored_fault_blocks_no_update() {
    let bad = json!({"resources": [group(json!({"name": "b", "namespace": "other"}))]});
    assert!(refused(false, "cluster", Some(bad.clone()), bad.clone()).is_empty());
    assert_eq!(refused(true, "cluster", Some(json!({})), bad).len(), 1);
}

#[test]
fn creation_needs_the_feature_gate() {
    assert_eq!(refused(false, "controlplane", None, json!({})), ["spec"]);
}

#[test]
fn a_pool_templates_version_is_refused() {
    let spec = json!({"template": {"spec": {"version": "v1.33.1"}}});
    assert_eq!(
        refused(true, "machinepooltemplate", None, spec),
        ["spec.template.spec.version"]
    );
}
