use capstan_api::admission::Refusal;
use capstan_api::testing;
use capstan_aws_api::{hooks, registrations};
use serde_json::{Value, json};

/// The object as defaulted, and what is then refused.
pub fn admit(kind: &str, old: Option<&Value>, new: Value) -> (Value, Vec<Refusal>) {
    let request = testing::write(old, &new);
    let (object, verdict) = testing::admit(&hooks(), &registrations(), kind, request);
    (object, verdict.refusals)
}

fn valid(kind: &str) -> Value {
    let spec = match kind {
        "ROSAControlPlane" => json!({
            "version": "4.17.1",
            "rosaRoleConfigRef": {"name": "roles"},
            "rosaNetworkRef": {"name": "network"},
        }),
        "ROSAMachinePool" => json!({"nodePoolName": "a"}),
        "ROSANetwork" => {
            json!({"stackName": "a", "cidrBlock": "10.0.0.0/21", "availabilityZoneCount": 3})
        }
        "ROSARoleConfig" => json!({"accountRoleConfig": {"version": "4.17.1"}}),
        "AWSClusterRoleIdentity" => json!({"sourceIdentityRef": {"name": "default"}}),
        _ => json!({}),
    };
    json!({"metadata": {"name": "default"}, "spec": spec})
}

pub fn with(object: &Value, patch: Value) -> Value {
    let mut object = object.clone();
    json_patch::merge(&mut object, &patch);
    object
}

pub fn fields(refusals: Vec<Refusal>) -> String {
    let fields: Vec<_> = refusals.into_iter().map(|it| it.field).collect();
    fields.join(" ").replace("spec.", "")
}

#[test]
fn defaults_are_filled_in_once() {
    let controller = json!({"kind": "AWSClusterControllerIdentity", "name": "default"});
    let rolling = json!({"rollingUpdate": {"maxSurge": 1, "maxUnavailable": 0}});
    let label = json!({"clusterctl.cluster.x-k8s.io/move-hierarchy": ""});
    for (kind, added) in [
        (
            "ROSAControlPlane",
            json!({"spec": {"identityRef": controller}}),
        ),
        (
            "ROSAMachinePool",
            json!({"spec": {"nodeDrainGracePeriod": "0s", "updateConfig": rolling}}),
        ),
        ("ROSANetwork", json!({})),
        ("ROSARoleConfig", json!({})),
        (
            "AWSClusterRoleIdentity",
            json!({"metadata": {"labels": label}}),
        ),
    ] {
        let expected = (with(&valid(kind), added), Vec::new());
        assert_eq!(admit(kind, None, valid(kind)), expected);
        assert_eq!(admit(kind, None, expected.0.clone()), expected);
    }
}

#[test]
fn a_misspelt_version_is_refused_with_the_right_spelling() {
    for kind in ["ROSAControlPlane", "ROSAMachinePool"] {
        let refusals = |version| {
            let object = with(&valid(kind), json!({"spec": {"version": version}}));
            admit(kind, None, object).1
        };
        for version in ["v4.18.2", " 4.18.2", "4.18.2\n", "openshift-v4.18.2"] {
            assert!(refusals(version)[0].message.ends_with("write 4.18.2"));
        }
        assert!(refusals("4.18")[0].message.contains("such as 4.17.1"));
        assert_eq!(refusals("4.21.0-rc.1"), []);
    }
}

#[test]
fn each_rule_names_its_field() {
    let broken = json!({"selector": {"matchExpressions": [{"key": "a", "operator": "In"}]}});
    let both = json!({"allowedRegistries": ["a"], "blockedRegistries": ["b"]});
    let cases = json!({
        "ROSAControlPlane": [
            [{"fips": "Enabled"}, "etcdEncryptionKMSARN"],
            [{"etcdEncryptionKMSARN": "arn:aws:kms:us-east-1:1:alias/a"}, "etcdEncryptionKMSARN"],
            [{"etcdEncryptionKMSARN": "arn:aws:kms:us-east-1:1:key/a", "fips": "Enabled"}, ""],
            [{"externalAuthProviders": [{"name": "a"}]}, "externalAuthProviders"],
            [
                {"clusterRegistryConfig": {"registrySources": both}},
                "clusterRegistryConfig.registrySources",
            ],
            [{"oidcID": "a", "subnets": ["b"]}, "oidcID subnets"],
            [{"rosaNetworkRef": null, "subnets": ["b"]}, "availabilityZones"],
            [{"additionalTags": {"aws:a": "b", "c": "'"}}, "additionalTags additionalTags"],
        ],
        "ROSAMachinePool": [
            [{"nodeDrainGracePeriod": "168h"}, ""],
            [{"nodeDrainGracePeriod": "169h"}, "nodeDrainGracePeriod"],
            [{"nodeDrainGracePeriod": "1d"}, "nodeDrainGracePeriod"],
            [{"autoscaling": {"minReplicas": 3, "maxReplicas": 2}}, "autoscaling"],
        ],
        "ROSANetwork": [
            [{"availabilityZoneCount": null}, "availabilityZones"],
            [{"availabilityZones": ["a"]}, "availabilityZones"],
            [{"availabilityZoneCount": null, "availabilityZones": ["a", "a"]}, "availabilityZones"],
            [{"availabilityZoneCount": 5}, "availabilityZoneCount"],
            [{"cidrBlock": "10.0.0.0/22"}, "cidrBlock"],
            [{"cidrBlock": "fd00::/20"}, "cidrBlock"],
            [{"stackName": "a.b"}, "stackName"],
            [{"stackTags": {"capstan.dev/name": "b"}}, "stackTags"],
        ],
        "ROSARoleConfig": [
            [{"oidcProviderType": "Unmanaged"}, "operatorRoleConfig.oidcID"],
            [{"operatorRoleConfig": {"oidcID": "a"}}, "operatorRoleConfig.oidcID"],
            [{"accountRoleConfig": {"path": "rosa"}}, "accountRoleConfig.path"],
            [
                {"accountRoleConfig": {"sharedVPCConfig": {"routeRoleARN": "arn:aws:iam::1:role/a"}}},
                "accountRoleConfig.sharedVPCConfig",
            ],
        ],
        "AWSClusterRoleIdentity": [[{"sourceIdentityRef": null}, "sourceIdentityRef"]],
        "AWSClusterStaticIdentity": [[{"allowedNamespaces": broken}, "allowedNamespaces.selector"]],
    });
    for (kind, cases) in cases.as_object().unwrap() {
        for case in cases.as_array().unwrap() {
            let object = with(&valid(kind), json!({"spec": case[0]}));
            assert_eq!(fields(admit(kind, None, object).1), case[1], "{case}");
        }
    }
    let named = json!({"metadata": {"name": "mine"}});
    let refusals = admit("AWSClusterControllerIdentity", None, named).1;
    assert_eq!(fields(refusals), "metadata.name");
}

#[test]
fn what_cannot_be_changed_in_the_cloud_cannot_be_changed_here() {
    let made = json!({"subnets": [{"availabilityZone": "a"}]});
    let offered = json!({"availableChannels": ["stable-4.17"]});
    let unmanaged = json!({"oidcProviderType": "Unmanaged", "operatorRoleConfig": {"oidcID": "a"}});
    let cases = json!([
        ["AWSClusterControllerIdentity", null, {"allowedNamespaces": {}}, "allowedNamespaces"],
        ["AWSClusterStaticIdentity", null, {"secretRef": "b"}, "secretRef"],
        ["ROSAMachinePool", null, {"additionalTags": {"a": "b"}}, "additionalTags.a"],
        ["ROSAMachinePool", null, {"additionalSecurityGroups": ["a"]}, "additionalSecurityGroups"],
        ["ROSANetwork", null, {"cidrBlock": "10.1.0.0/16"}, ""],
        ["ROSANetwork", made, {"cidrBlock": "10.1.0.0/16"}, "cidrBlock"],
        ["ROSAControlPlane", offered, {"channel": "stable-4.17"}, ""],
        ["ROSAControlPlane", offered, {"channel": "eus-4.18"}, "channel"],
        ["ROSAControlPlane", null, {"domainPrefix": "a"}, ""],
        ["ROSAControlPlane", {"id": "2a"}, {"domainPrefix": "a"}, "domainPrefix"],
        ["ROSAControlPlane", {"id": "2a"}, {"billingAccount": "1"}, "billingAccount"],
        ["ROSAControlPlane", {"id": "2a"}, {"provisionShardID": "a"}, "provisionShardID"],
        ["ROSARoleConfig", {"oidcID": "a"}, unmanaged, "oidcProviderType"],
    ]);
    for case in cases.as_array().unwrap() {
        let kind = case[0].as_str().unwrap();
        let old = with(&valid(kind), json!({"status": case[1]}));
        let new = with(&old, json!({"spec": case[2]}));
        assert_eq!(fields(admit(kind, Some(&old), new).1), case[3], "{case}");
    }
}

#[test]
fn an_invalid_object_can_still_lose_its_finalizer() {
    let old = json!({"metadata": {"finalizers": ["a"]}, "spec": {"version": "latest"}});
    let new = with(&old, json!({"metadata": {"finalizers": null}}));
    assert_eq!(admit("ROSAControlPlane", Some(&old), new).1, []);
}
