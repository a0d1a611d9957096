//! The hooks of pools and Fargate profiles.

use serde_json::{Value, json};

use crate::admission::{admit, fields, with};

const POOL: &str = "AWSMachinePool";
const MANAGED: &str = "AWSManagedMachinePool";
const FARGATE: &str = "AWSFargateProfile";

fn object(kind: &str, spec: Value) -> Value {
    let least = match kind {
        POOL => json!({"minSize": 1, "maxSize": 2, "awsLaunchTemplate": {}}),
        FARGATE => json!({"clusterName": "web"}),
        _ => json!({}),
    };
    json!({"metadata": {"namespace": "team", "name": "a.b"}, "spec": with(&least, spec)})
}

#[test]
fn defaults_are_the_go_providers() {
    let times = json!({"defaultCoolDown": "5m0s", "defaultInstanceWarmup": "5m0s"});
    let named = json!({"eksNodegroupName": "team_a_b", "updateConfig": {"maxUnavailable": 1}});
    for (kind, given, added) in [
        (POOL, json!({}), json!({"spec": times})),
        (
            POOL,
            json!({"defaultCoolDown": "0s"}),
            json!({"spec": times}),
        ),
        (MANAGED, json!({}), json!({"spec": named})),
        (
            FARGATE,
            json!({}),
            json!({
                "metadata": {"labels": {"cluster.x-k8s.io/cluster-name": "web"}},
                "spec": {"profileName": "team_a_b"},
            }),
        ),
    ] {
        let given = object(kind, given);
        assert_eq!(
            admit(kind, None, given.clone()),
            (with(&given, added), Vec::new())
        );
    }
    let stored = object(
        POOL,
        json!({"ignition": {"storageType": "ClusterObjectStore"}}),
    );
    assert_eq!(
        admit(POOL, None, stored).0["spec"]["ignition"]["version"],
        "2.3"
    );
}

#[test]
fn each_rule_names_its_field() {
    let launch = |fields: Value| json!({"awsLaunchTemplate": fields});
    let hook = |more: Value| with(&json!({"name": "a", "lifecycleTransition": "x"}), more);
    for (kind, spec, refused) in [
        (POOL, json!({"defaultCoolDown": "-1s"}), "defaultCoolDown"),
        (POOL, json!({"minSize": 3}), "maxSize"),
        (
            POOL,
            json!({"additionalTags": {"aws:x": ""}}),
            "additionalTags",
        ),
        (
            POOL,
            json!({"subnets": [{"id": "a", "filters": [{}]}]}),
            "subnets[0]",
        ),
        (POOL, json!({"ignition": {}}), "ignition"),
        (
            POOL,
            json!({"refreshPreferences": {"maxHealthyPercentage": 150}}),
            "refreshPreferences.maxHealthyPercentage",
        ),
        (
            POOL,
            json!({"refreshPreferences": {"maxHealthyPercentage": 150, "minHealthyPercentage": 50}}),
            "",
        ),
        (
            POOL,
            json!({"lifecycleHooks": [hook(json!({})), hook(json!({}))]}),
            "lifecycleHooks[1].name",
        ),
        (
            POOL,
            json!({"lifecycleHooks": [hook(json!({"roleARN": "a"}))]}),
            "lifecycleHooks[0].roleARN",
        ),
        (
            POOL,
            json!({"lifecycleHooks": [hook(json!({"heartbeatTimeout": "29s"}))]}),
            "lifecycleHooks[0].heartbeatTimeout",
        ),
        (
            POOL,
            json!({"mixedInstancesPolicy": {}, "awsLaunchTemplate": {"spotMarketOptions": {}}}),
            "awsLaunchTemplate.spotMarketOptions",
        ),
        (POOL, launch(json!({"name": "a.b"})), ""),
        (
            POOL,
            launch(json!({"name": "other"})),
            "awsLaunchTemplate.name",
        ),
        (
            POOL,
            launch(json!({"rootVolume": {"type": "gp3", "throughput": 100}})),
            "awsLaunchTemplate.rootVolume.throughput",
        ),
        (
            POOL,
            launch(json!({"nonRootVolumes": [{}]})),
            "awsLaunchTemplate.nonRootVolumes[0].deviceName",
        ),
        (
            POOL,
            launch(json!({"marketType": "OnDemand", "spotMarketOptions": {}})),
            "awsLaunchTemplate.marketType",
        ),
        (
            POOL,
            launch(json!({"marketType": "CapacityBlock"})),
            "awsLaunchTemplate.capacityReservationId",
        ),
        (
            POOL,
            launch(json!({"marketType": "Spot", "capacityReservationId": "a"})),
            "awsLaunchTemplate.capacityReservationId",
        ),
        (
            POOL,
            launch(json!({"capacityReservationPreference": "Open", "capacityReservationId": "a"})),
            "awsLaunchTemplate.capacityReservationPreference",
        ),
        (
            MANAGED,
            json!({"scaling": {"minSize": -1}}),
            "scaling.minSize",
        ),
        (
            MANAGED,
            json!({"scaling": {"minSize": 3, "maxSize": 2}}),
            "scaling.maxSize",
        ),
        (MANAGED, json!({"updateConfig": {}}), "updateConfig"),
        (
            MANAGED,
            json!({"remoteAccess": {"public": true, "sourceSecurityGroups": ["a"]}}),
            "remoteAccess.sourceSecurityGroups",
        ),
        (
            MANAGED,
            json!({"awsLaunchTemplate": {}, "instanceType": "a", "diskSize": 9, "amiVersion": "a", "remoteAccess": {}}),
            "instanceType diskSize amiVersion remoteAccess",
        ),
        (
            MANAGED,
            launch(json!({"marketType": "Spot"})),
            "awsLaunchTemplate.marketType",
        ),
        (
            FARGATE,
            json!({"additionalTags": {"": "a"}}),
            "additionalTags",
        ),
    ] {
        assert_eq!(
            fields(admit(kind, None, object(kind, spec.clone())).1),
            refused,
            "{spec}"
        );
    }
}

#[test]
fn what_eks_cannot_change_cannot_be_changed_here() {
    let has_role = json!({"spec": {"roleName": "a"}});
    let is_ready = json!({"status": {"ready": true}});
    for (kind, before, change, refused) in [
        (
            MANAGED,
            json!({}),
            json!({"labels": {"a": "b"}, "amiVersion": "v2", "roleName": "a", "instanceType": "a"}),
            "",
        ),
        (
            MANAGED,
            is_ready,
            json!({"instanceType": "a", "rolePath": "/a/"}),
            "instanceType rolePath",
        ),
        (
            MANAGED,
            has_role.clone(),
            json!({"roleName": "b"}),
            "roleName",
        ),
        (
            MANAGED,
            json!({}),
            json!({"awsLaunchTemplate": {}}),
            "awsLaunchTemplate",
        ),
        (
            MANAGED,
            json!({}),
            json!({"eksNodegroupName": "b", "subnetIDs": ["a"], "diskSize": 9}),
            "diskSize eksNodegroupName subnetIDs",
        ),
        (
            FARGATE,
            json!({}),
            json!({"additionalTags": {"a": "b"}, "roleName": "a"}),
            "",
        ),
        (
            FARGATE,
            has_role,
            json!({"roleName": "b", "selectors": [{}]}),
            "roleName selectors",
        ),
    ] {
        let old = with(&object(kind, json!({})), before);
        let new = with(&old, json!({"spec": change}));
        assert_eq!(fields(admit(kind, Some(&old), new).1), refused, "{change}");
    }
}
