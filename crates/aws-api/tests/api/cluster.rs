//! Admission of AWSCluster and its template.

use serde_json::{Value, json};

use crate::admission::{admit, fields, with};

const KIND: &str = "AWSCluster";

fn cluster(spec: Value) -> Value {
    json!({"metadata": {"name": "web"}, "spec": spec})
}

#[test]
fn defaults_are_the_go_providers() {
    let (object, refusals) = admit(KIND, None, cluster(json!({})));
    let spec = &object["spec"];
    assert!(refusals.is_empty());
    assert_eq!(spec["identityRef"]["kind"], "AWSClusterControllerIdentity");
    assert_eq!(
        spec["controlPlaneLoadBalancer"],
        json!({"scheme": "internet-facing", "loadBalancerType": "classic"})
    );
    assert_eq!(
        spec["bastion"]["allowedCIDRBlocks"],
        json!(["0.0.0.0/0", "::/0"])
    );
    assert_eq!(
        spec["network"]["cni"]["cniIngressRules"][0]["fromPort"],
        179
    );
    assert_eq!(
        admit(KIND, Some(&object), object.clone()),
        (object, Vec::new())
    );

    let declined = json!({"network": {"cni": {}}, "bastion": {"disableIngressRules": true}});
    let (object, _) = admit(KIND, None, cluster(declined));
    assert_eq!(object["spec"]["network"]["cni"], json!({}));
    assert!(object["spec"]["bastion"]["allowedCIDRBlocks"].is_null());
}

#[test]
fn a_wrong_spec_is_refused_by_its_field() {
    let vpc = |vpc| json!({"network": {"vpc": vpc}});
    let balancer = |it| json!({"controlPlaneLoadBalancer": it});
    let mixed = json!([{"cidrBlocks": ["10.0.0.0/8"], "sourceSecurityGroupRoles": ["node"]}]);
    let second = json!({"loadBalancerType": "classic", "scheme": "internet-facing"});
    for (spec, refused) in [
        (
            vpc(json!({"cidrBlock": "10.0.0.0"})),
            "network.vpc.cidrBlock",
        ),
        (
            vpc(json!({"cidrBlock": "10.0.0.0/16", "ipamPool": {"id": "a"}})),
            "network.vpc.cidrBlock",
        ),
        (
            vpc(json!({"id": "vpc-1", "cidrBlock": "10.0.0.0/16", "ipamPool": {"id": "a"}})),
            "",
        ),
        (
            vpc(json!({"ipv6": {"ipamPool": {}}})),
            "network.vpc.ipv6.ipamPool",
        ),
        (
            json!({"network": {"subnets": [{"id": "a", "zoneType": "local-zone"}]}}),
            "network.subnets[0].parentZoneName",
        ),
        (
            json!({"network": {"additionalNodeIngressRules": mixed}}),
            "network.additionalNodeIngressRules[0]",
        ),
        (
            json!({"network": {"securityGroupOverrides": {"nodes": "sg-1"}}}),
            "network.securityGroupOverrides",
        ),
        (
            json!({"bastion": {"disableIngressRules": true, "allowedCIDRBlocks": ["::/0"]}}),
            "bastion.allowedCIDRBlocks",
        ),
        (json!({"additionalTags": {"aws:a": "b"}}), "additionalTags"),
        (
            json!({"s3Bucket": {"name": "abc", "presignedURLDuration": "1h"}}),
            "s3Bucket",
        ),
        (
            balancer(json!({"preserveClientIP": true})),
            "controlPlaneLoadBalancer.preserveClientIP",
        ),
        (
            balancer(json!({"additionalListeners": [{"port": 1}]})),
            "controlPlaneLoadBalancer.additionalListeners",
        ),
        (
            balancer(json!({"loadBalancerType": "alb"})),
            "controlPlaneLoadBalancer.loadBalancerType",
        ),
        (
            balancer(json!({"loadBalancerType": "alb", "name": "a"})),
            "",
        ),
        (
            balancer(json!({"loadBalancerType": "disabled", "name": "a"})),
            "controlPlaneLoadBalancer.name",
        ),
        (
            balancer(json!({"loadBalancerType": "nlb", "targetGroupIPType": "ipv6"})),
            "controlPlaneLoadBalancer.targetGroupIPType",
        ),
        (
            json!({"secondaryControlPlaneLoadBalancer": second}),
            "secondaryControlPlaneLoadBalancer.name secondaryControlPlaneLoadBalancer.scheme \
             secondaryControlPlaneLoadBalancer.loadBalancerType",
        ),
    ] {
        assert_eq!(
            fields(admit(KIND, None, cluster(spec.clone())).1),
            refused,
            "{spec}"
        );
    }
}

#[test]
fn what_the_cloud_cannot_change_is_fixed_once_set() {
    let empty =
        cluster(json!({"region": "a", "controlPlaneLoadBalancer": {"loadBalancerType": "nlb"}}));
    let filled = json!({"network": {"vpc": {"id": "vpc-1"}}, "controlPlaneEndpoint": {"host": "a", "port": 1}});
    let (old, refusals) = admit(KIND, Some(&empty), with(&empty, json!({"spec": filled})));
    assert!(refusals.is_empty());
    let balancer = |it| json!({"controlPlaneLoadBalancer": it});
    let second = json!({"name": "b", "scheme": "internal", "loadBalancerType": "nlb"});
    for (change, refused) in [
        (json!({"region": "b"}), "region"),
        (json!({"network": {"vpc": {"id": null}}}), "network.vpc.id"),
        (
            json!({"controlPlaneEndpoint": {"host": "b"}}),
            "controlPlaneEndpoint.host",
        ),
        (
            balancer(json!({"scheme": "internal"})),
            "controlPlaneLoadBalancer.scheme",
        ),
        (
            balancer(json!({"healthCheckProtocol": "HTTPS"})),
            "controlPlaneLoadBalancer.healthCheckProtocol",
        ),
        (
            balancer(json!({"loadBalancerType": "disabled"})),
            "controlPlaneLoadBalancer.loadBalancerType",
        ),
        (balancer(json!({"crossZoneLoadBalancing": true})), ""),
        (json!({"secondaryControlPlaneLoadBalancer": second}), ""),
    ] {
        let new = with(&old, json!({"spec": change}));
        assert_eq!(fields(admit(KIND, Some(&old), new).1), refused, "{change}");
    }
    let tasks = json!({"metadata": {"annotations": {"aws.cluster.x-k8s.io/external-resource-tasks-gc": "volume"}}});
    assert_eq!(
        fields(admit(KIND, Some(&old), with(&old, tasks)).1),
        "metadata.annotations"
    );
}
