//! A cluster in a VPC of its own, from creation to deletion.

use anyhow::{Result, ensure};
use capstan_testbed::plane::{condition, items, text};
use capstan_tests_aws::{Bed, Fault, Kind, On, manifests, tags};
use serde_json::{Value, json};

use super::{CLOUD_KEY, OWNED_KEY, ROLE_KEY, group_id, rules, tag, target};

#[tokio::test]
async fn the_default_cluster_is_made_as_the_go_provider_makes_it() -> Result<()> {
    let bed = Bed::new("default").await?;
    let spec = json!({"network": {"vpc": {"availabilityZoneUsageLimit": 2}}, "controlPlaneLoadBalancer": null});
    let pair = bed.cluster("web", spec).await?;
    let cluster = bed.ready(&pair.infrastructure).await?;

    let mut names = Vec::new();
    for (kind, it) in bed.aws.resources().await? {
        let tags = tags(&it);
        if tags.contains_key(OWNED_KEY) {
            assert_eq!(tags["capstan.dev/namespace"], bed.namespace);
            let is_known = if tags.contains_key(CLOUD_KEY) {
                " known"
            } else {
                ""
            };
            names.push(format!(
                "{kind:?} {} {}{is_known}",
                tags["Name"], tags[ROLE_KEY]
            ));
        }
    }
    names.sort();
    let expected = [
        "Address web-eip-common common",
        "Address web-eip-common common",
        "ClassicBalancer web-apiserver apiserver",
        "InternetGateway web-igw common",
        "NatGateway web-nat common",
        "NatGateway web-nat common",
        "RouteTable web-rt-private-us-east-1a common known",
        "RouteTable web-rt-private-us-east-1b common known",
        "RouteTable web-rt-public-us-east-1a common known",
        "RouteTable web-rt-public-us-east-1b common known",
        "SecurityGroup web-apiserver-lb apiserver-lb",
        "SecurityGroup web-controlplane controlplane",
        "SecurityGroup web-lb lb known",
        "SecurityGroup web-node node",
        "Subnet web-subnet-private-us-east-1a private known",
        "Subnet web-subnet-private-us-east-1b private known",
        "Subnet web-subnet-public-us-east-1a public known",
        "Subnet web-subnet-public-us-east-1b public known",
        "Vpc web-vpc common",
    ];
    assert_eq!(names, expected);

    for zone in items(&cluster, "/spec/network/subnets").chunks(2) {
        let table = async |subnet: &Value| {
            bed.aws
                .get(Kind::RouteTable, text(subnet, "/routeTableId"))
                .await
        };
        assert_eq!(
            target(&table(&zone[0]).await?, "0.0.0.0/0"),
            cluster["spec"]["network"]["vpc"]["internetGatewayId"]
        );
        assert_eq!(
            target(&table(&zone[1]).await?, "0.0.0.0/0"),
            zone[0]["natGatewayId"]
        );
        let public = bed
            .aws
            .get(Kind::Subnet, text(&zone[0], "/resourceID"))
            .await?;
        assert_eq!(public["MapPublicIpOnLaunch"], true);
    }
    let balancer = bed.aws.one(Kind::ClassicBalancer).await?;
    assert_eq!(
        cluster["spec"]["controlPlaneEndpoint"],
        json!({"host": balancer["DNSName"], "port": 6443})
    );
    assert_eq!(balancer["HealthCheck"]["Interval"], 10);
    let domains =
        json!({"us-east-1a": {"controlPlane": true}, "us-east-1b": {"controlPlane": true}});
    assert_eq!(cluster["status"]["failureDomains"], domains);
    assert_eq!(
        items(&cluster, "/status/networkStatus/natGatewaysIPs").len(),
        2
    );
    for name in [
        "VpcReady",
        "SubnetsReady",
        "NatGatewaysReady",
        "ClusterSecurityGroupsReady",
        "LoadBalancerReady",
    ] {
        assert_eq!(condition(&cluster, name)["status"], "True", "{name}");
    }
    let mut admitted = rules(&bed.aws.get(Kind::SecurityGroup, "web-controlplane").await?);
    for role in ["apiserver-lb", "controlplane", "node"] {
        admitted
            .iter_mut()
            .for_each(|it| *it = it.replace(group_id(&cluster, role), role));
    }
    admitted.sort();
    let expected = [
        "4 all controlplane IP-in-IP (calico)",
        "4 all node IP-in-IP (calico)",
        "tcp 179-179 controlplane bgp (calico)",
        "tcp 179-179 node bgp (calico)",
        "tcp 2379-2379 controlplane etcd",
        "tcp 2380-2380 controlplane etcd peer",
        "tcp 6443-6443 apiserver-lb Kubernetes API",
        "tcp 6443-6443 controlplane Kubernetes API",
        "tcp 6443-6443 node Kubernetes API",
    ];
    assert_eq!(admitted, expected);

    let made = bed.aws.mutations().len();
    bed.assert_at_rest().await?;
    assert_eq!(bed.aws.mutations().len(), made);
    bed.remove(&pair).await?;
    bed.assert_account_empty().await
}

#[tokio::test]
async fn changes_are_applied_and_drift_is_repaired() -> Result<()> {
    let bed = Bed::new("changes").await?;
    let listener = |port| json!({"additionalListeners": [{"port": port}]});
    let spec = json!({"additionalTags": {"old": "1"}, "controlPlaneLoadBalancer": listener(8132)});
    let pair = bed.cluster("web", spec).await?;
    let cluster = bed.ready(&pair.infrastructure).await?;

    let vpc = text(&cluster, "/spec/network/vpc/id");
    tag(&bed.aws, vpc, &[("by-hand", "1")]).await?;
    let lost = text(&cluster, "/spec/network/subnets/0/natGatewayId");
    bed.aws
        .call("ec2", "DeleteNatGateway", json!({"NatGatewayId": lost}))
        .await?;
    for role in ["node", "lb"] {
        let rule = json!({"IpProtocol": "tcp", "FromPort": 23, "ToPort": 23, "IpRanges": [{"CidrIp": "0.0.0.0/0"}]});
        let params = json!({"GroupId": group_id(&cluster, role), "IpPermissions": [rule]});
        bed.aws
            .call("ec2", "AuthorizeSecurityGroupIngress", params)
            .await?;
    }
    // EC2 spells each of these rules its own way.
    let rule = |protocol, from, to| json!({"description": "d", "protocol": protocol, "fromPort": from, "toPort": to, "cidrBlocks": ["192.0.2.9/24"]});
    let mut balancer = listener(8133);
    balancer["preserveClientIP"] = true.into();
    balancer["healthCheck"] = json!({"intervalSeconds": 20});
    let change = json!({
        "additionalTags": {"old": null, "new": "2"},
        "controlPlaneLoadBalancer": balancer,
        "network": {"additionalNodeIngressRules": [rule("58", -1, -1), rule("50", 1, 2), rule("-1", 0, 0)]},
    });
    // A group that has lost its listener is no longer listed under the load balancer.
    let in_use = Fault::error("ResourceInUse", "The target group is in use by a listener");
    bed.aws
        .inject(On::action("DeleteTargetGroup").times(1), in_use);
    bed.edit(&cluster, change).await?;
    let note = bed
        .says(&cluster, "LoadBalancerReady", "SettingsNotApplied")
        .await?;
    assert!(note.contains("keeps the health check"), "{note}");
    let cluster = bed.ready(&cluster).await?;

    for (kind, it) in bed.aws.resources().await? {
        let tags = tags(&it);
        let is_current = tags.contains_key("new") && !tags.contains_key("old");
        assert!(
            is_current || !tags.contains_key(OWNED_KEY),
            "{kind:?} {tags:?}"
        );
    }
    assert!(tags(&bed.aws.one(Kind::Vpc).await?).contains_key("by-hand"));
    let nat = bed.aws.one(Kind::NatGateway).await?;
    let table = bed
        .aws
        .get(Kind::RouteTable, "web-rt-private-us-east-1a")
        .await?;
    assert!(nat["NatGatewayId"] != lost && nat["NatGatewayId"] == target(&table, "0.0.0.0/0"));
    bed.aws.one(Kind::Address).await?;
    let node = rules(&bed.aws.get(Kind::SecurityGroup, "web-node").await?).join("\n");
    assert!(
        !node.contains("23-23") && node.contains("50 all 192.0.2.0/24"),
        "{node}"
    );
    let joint = rules(&bed.aws.get(Kind::SecurityGroup, "web-lb").await?).join("\n");
    assert!(
        joint.contains("23-23") && joint.contains("8133-8133 0.0.0.0/0") && !joint.contains("8132"),
        "{joint}"
    );
    let mut ports: Vec<_> = bed
        .aws
        .all(Kind::TargetGroup)
        .await?
        .iter()
        .map(|it| it["Port"].as_i64())
        .collect();
    ports.sort();
    assert_eq!(ports, [Some(6443), Some(8133)]);
    let settings = bed.aws.sent("ModifyTargetGroupAttributes");
    let preserves = json!({"Key": "preserve_client_ip.enabled", "Value": "true"});
    assert_eq!(
        settings
            .iter()
            .filter(|it| items(it, "/Attributes").contains(&preserves))
            .count(),
        2
    );

    bed.assert_at_rest().await?;
    bed.delete(&cluster).await?;
    bed.assert_account_empty().await
}

#[tokio::test]
async fn an_externally_managed_cluster_is_left_alone() -> Result<()> {
    let bed = Bed::new("external").await?;
    let mut external = manifests::cluster("external", json!({}));
    external["metadata"]["annotations"] = json!({"cluster.x-k8s.io/managed-by": "terraform"});
    let external = bed.core.cluster(external).await?.infrastructure;
    // One that is refused before any change shows that the manager has seen both.
    let later = bed
        .begin_cluster("later", json!({"partition": "aws-cn"}))
        .await?;
    bed.not_ready(&later.infrastructure, "spec.partition is aws-cn")
        .await?;

    let seen = bed.plane.get(&external).await?;
    ensure!(
        seen["metadata"]["finalizers"].is_null() && seen["status"].is_null(),
        "{seen}"
    );
    let handed_over = bed
        .plane
        .annotate(&external, "cluster.x-k8s.io/managed-by", None)
        .await;
    assert!(handed_over.is_err());
    bed.delete(&external).await?;
    assert!(bed.aws.mutations().is_empty());
    Ok(())
}
