//! The hooks of AWSManagedControlPlane and its template.

use serde_json::{Value, json};

use crate::admission::{admit, fields, with};

const KIND: &str = "AWSManagedControlPlane";
const ROLE: &str = "arn:aws:iam::111122223333:role/a";

fn control_plane(spec: Value) -> Value {
    let object =
        json!({"metadata": {"namespace": "team", "name": "web.a"}, "spec": {"version": "v1.33.0"}});
    with(&object, json!({"spec": spec}))
}

#[test]
fn the_name_in_eks_is_the_go_providers_and_is_kept() {
    let name = |old: Option<&Value>, new| admit(KIND, old, new).0["spec"]["eksClusterName"].take();
    assert_eq!(name(None, control_plane(json!({}))), "team_web_a");
    let long = with(
        &control_plane(json!({})),
        json!({"metadata": {"name": "a".repeat(95)}}),
    );
    let hashed = name(None, long).as_str().unwrap().to_owned();
    assert!(
        hashed.starts_with("capa_") && hashed.len() == 32,
        "{hashed}"
    );
    // As after `kubectl replace`.
    let old = control_plane(json!({"eksClusterName": "given"}));
    assert_eq!(name(Some(&old), control_plane(json!({}))), "given");
}

#[test]
fn defaults_are_filled_in_but_a_false_is_kept() {
    let spec = json!({"bootstrapSelfManagedAddons": false});
    let template = json!({"metadata": {"name": "a"}, "spec": {"template": {"spec": spec}}});
    for (kind, object, at) in [
        (KIND, control_plane(spec.clone()), "/spec"),
        (
            "AWSManagedControlPlaneTemplate",
            template,
            "/spec/template/spec",
        ),
    ] {
        let (object, refusals) = admit(kind, None, object);
        let spec = object.pointer(at).unwrap();
        assert_eq!(
            (fields(refusals).as_str(), &spec["identityRef"]["name"]),
            ("", &json!("default"))
        );
        assert_eq!(spec["bootstrapSelfManagedAddons"], false);
        assert_eq!(spec["eksClusterName"].is_string(), kind == KIND);
    }
}

#[test]
fn each_rule_names_its_field() {
    let cni = |version: &str| json!({"name": "vpc-cni", "version": version});
    let api = json!({"authenticationMode": "api"});
    let entry = |more| json!({"accessConfig": api, "accessEntries": [with(&json!({"principalARN": ROLE}), more)]});
    let ipv6 = |more| {
        with(
            &json!({"network": {"vpc": {"ipv6": {}}}, "addons": [cni("v1.10.2-eksbuild.1")]}),
            more,
        )
    };
    let scoped = json!([{"policyARN": "a", "accessScope": {"type": "namespace"}}]);
    let mapping = json!({"userarn": ROLE, "username": " ", "groups": ["a"]});
    for (spec, refused) in [
        (json!({"eksClusterName": "a b"}), "eksClusterName"),
        (json!({"additionalTags": {"aws:a": ""}}), "additionalTags"),
        (
            json!({"encryptionConfig": {"provider": "a"}}),
            "encryptionConfig",
        ),
        (json!({"addons": [cni("a"), cni("b")]}), "addons"),
        (json!({"addons": [cni("a")], "version": "1.17"}), "addons"),
        (
            json!({"addons": [cni("a")], "vpcCni": {"disable": true}}),
            "vpcCni.disable",
        ),
        (json!({"secondaryCidrBlock": "100.64.0.0/16"}), ""),
        (
            json!({"secondaryCidrBlock": "100.64.0.0/15"}),
            "secondaryCidrBlock",
        ),
        (
            json!({"secondaryCidrBlock": "10.1.0.0/16"}),
            "secondaryCidrBlock",
        ),
        (json!({"restrictPrivateSubnets": true}), ""),
        (
            json!({"restrictPrivateSubnets": true, "network": {"vpc": {"id": "vpc-1"}}}),
            "restrictPrivateSubnets",
        ),
        (
            json!({"endpointAccess": {"public": false}}),
            "endpointAccess",
        ),
        (
            json!({"endpointAccess": {"publicCIDRs": ["10.0.0.1"]}}),
            "endpointAccess.publicCIDRs[0]",
        ),
        (
            json!({"network": {"securityGroupOverrides": {"lb": "sg-1"}}}),
            "network.securityGroupOverrides",
        ),
        (ipv6(json!({})), ""),
        (ipv6(json!({"addons": null})), "addons"),
        (ipv6(json!({"addons": [cni("v1.10.1")]})), "addons"),
        (ipv6(json!({"version": "v1.20"})), "version"),
        (
            json!({"accessEntries": [{"principalARN": ROLE}]}),
            "accessEntries",
        ),
        (
            entry(json!({"type": "ec2_linux", "kubernetesGroups": ["a"]})),
            "accessEntries[0].kubernetesGroups",
        ),
        (
            entry(json!({"accessPolicies": scoped})),
            "accessEntries[0].accessPolicies[0].accessScope.namespaces",
        ),
        (
            json!({"accessConfig": {"bootstrapClusterCreatorAdminPermissions": false}}),
            "accessConfig.bootstrapClusterCreatorAdminPermissions",
        ),
        (
            json!({"iamAuthenticatorConfig": {"mapUsers": [mapping]}}),
            "iamAuthenticatorConfig.mapUsers[0].userarn iamAuthenticatorConfig.mapUsers[0].username",
        ),
    ] {
        assert_eq!(
            fields(admit(KIND, None, control_plane(spec.clone())).1),
            refused,
            "{spec}"
        );
    }
}

#[test]
fn what_eks_cannot_undo_is_refused() {
    let mut old = control_plane(json!({
        "region": "a", "roleName": "first", "accessConfig": {"authenticationMode": "api_and_config_map"},
        "encryptionConfig": {"provider": "a", "resources": ["secrets"]},
    }));
    old["status"] = json!({"version": "1.33"});
    for (change, refused) in [
        (
            json!({"version": "v1.35.1", "accessConfig": {"authenticationMode": "api"}}),
            "",
        ),
        (json!({"version": "v1.32.9"}), "version"),
        (json!({"region": "b"}), "region"),
        (json!({"eksClusterName": "b"}), "eksClusterName"),
        (json!({"roleName": "second"}), "roleName"),
        (json!({"encryptionConfig": null}), "encryptionConfig"),
        (
            json!({"encryptionConfig": {"provider": "b"}}),
            "encryptionConfig",
        ),
        (
            json!({"accessConfig": null}),
            "accessConfig.authenticationMode",
        ),
        (
            json!({"accessConfig": {"authenticationMode": "config_map"}}),
            "accessConfig.authenticationMode",
        ),
        (
            json!({"network": {"vpc": {"ipv6": {}}}}),
            "addons network.vpc.ipv6",
        ),
    ] {
        let old = admit(KIND, None, old.clone()).0;
        let new = with(&old, json!({"spec": change}));
        assert_eq!(fields(admit(KIND, Some(&old), new).1), refused, "{change}");
    }
}
