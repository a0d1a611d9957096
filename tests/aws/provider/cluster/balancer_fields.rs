//! Every field of the two load balancers.

use anyhow::Result;
use capstan_testbed::fields::Ledger;
use capstan_testbed::plane::{items, text};
use capstan_tests_aws::{Bed, Kind};
use serde_json::{Value, json};

use super::group_id;
use super::ingress::{add_rules, admits, ingress};

const FIELDS: [&str; 2] = [
    "controlPlaneLoadBalancer",
    "secondaryControlPlaneLoadBalancer",
];

/// For a VPC with IPv6, where target groups would otherwise use it.
pub fn spec() -> Value {
    let one = |name: &str, scheme: &str, step: u16| {
        let timing = |step: u16| json!({"intervalSeconds": 20 + step, "timeoutSeconds": 6 + step, "thresholdCount": 6 + step, "unhealthyThresholdCount": 4 + step});
        let mut check = timing(step + 2);
        (check["protocol"], check["port"], check["path"]) =
            ("HTTP".into(), "8133".into(), "/alive".into());
        json!({
            "name": name, "scheme": scheme, "loadBalancerType": "nlb", "crossZoneLoadBalancing": true,
            "preserveClientIP": true, "disableHostsRewrite": true, "targetGroupIPType": "ipv4",
            "healthCheckProtocol": "HTTPS", "healthCheck": timing(step),
            "additionalListeners": [{"port": 8130 + step, "protocol": "TCP", "targetGroupIPType": "ipv4", "healthCheck": check}],
        })
    };
    json!({FIELDS[0]: one("front", "internet-facing", 0), FIELDS[1]: one("back", "internal", 1)})
}

/// `cluster` was made from [`spec`], with a bastion and with subnets in two zones, public first.
pub async fn balancer_fields(bed: &Bed, ledger: &mut Ledger, cluster: &Value) -> Result<()> {
    let bastion = group_id(cluster, "bastion");
    let subnet = |index: usize| cluster["spec"]["network"]["subnets"][index]["resourceID"].clone();
    let later = |port, subnets: Value| json!({"ingressRules": ingress(port, bastion, "node"), "additionalSecurityGroups": [bastion], "subnets": subnets});
    // The public one has addresses of its own, which tie it to its subnets.
    let change = json!({FIELDS[0]: later(1300, json!([subnet(0), subnet(2)])), FIELDS[1]: later(1400, json!([subnet(0), subnet(2)]))});
    let last = format!("/spec/{}/ingressRules", FIELDS[1]);
    let cluster = add_rules(bed, cluster, change, "apiserver-lb", &last).await?;
    let moved = |it: &Value| {
        items(it, "/status/networkStatus/secondaryAPIServerELB/subnetIds").contains(&subnet(0))
    };
    let cluster = bed.wait(&cluster, "in other subnets", moved).await?;
    let requests = json!(bed.aws.sent("RunInstances")).to_string();
    for field in FIELDS {
        let spec = &cluster["spec"][field];
        let balancer = bed.aws.get(Kind::Balancer, text(spec, "/name")).await?;
        let arn = json!({"LoadBalancerArn": balancer["LoadBalancerArn"]});
        let elb = async |action: &str, params: &Value| {
            bed.aws.call("elbv2", action, params.clone()).await
        };
        let has = |reply: Value, key: &str| {
            items(&reply, "/Attributes").contains(&json!({"Key": key, "Value": "true"}))
        };
        let mut groups = items(&elb("DescribeTargetGroups", &arn).await?, "/TargetGroups").to_vec();
        groups.sort_by_key(|it| it["Port"].as_i64());
        let (api, additional) = (&groups[0], json!({"all": groups[1..]}));
        let attributes = elb(
            "DescribeTargetGroupAttributes",
            &json!({"TargetGroupArn": api["TargetGroupArn"]}),
        )
        .await?;
        let zones = items(&balancer, "/AvailabilityZones");
        let is_placed = items(spec, "/subnets")
            .iter()
            .all(|id| zones.iter().any(|it| it["SubnetId"] == *id));
        let at = |path: &str| format!("{field}.{path}");
        let mut evidence = ledger.of(&cluster);
        for (path, there) in [
            ("intervalSeconds", "HealthCheckIntervalSeconds"),
            ("timeoutSeconds", "HealthCheckTimeoutSeconds"),
            ("thresholdCount", "HealthyThresholdCount"),
            ("unhealthyThresholdCount", "UnhealthyThresholdCount"),
        ] {
            evidence.equals(&at(&format!("healthCheck.{path}")), &api[there]);
            evidence.equals(
                &at(&format!("additionalListeners[].healthCheck.{path}")),
                [&groups[1][there]],
            );
        }
        for (path, there) in [
            ("port", "Port"),
            ("protocol", "Protocol"),
            ("targetGroupIPType", "IpAddressType"),
            ("healthCheck.protocol", "HealthCheckProtocol"),
            ("healthCheck.port", "HealthCheckPort"),
            ("healthCheck.path", "HealthCheckPath"),
        ] {
            evidence.mapped(
                &additional,
                &[(
                    &at(&format!("additionalListeners[].{path}")),
                    &format!("all[].{there}"),
                )],
            );
        }
        evidence
            .equals(&at("name"), &balancer["LoadBalancerName"])
            .equals(&at("scheme"), &balancer["Scheme"])
            .shown(
                &at("loadBalancerType"),
                balancer["Type"] == "network" && balancer["IpAddressType"] == "dualstack",
            )
            .equals(&at("healthCheckProtocol"), &api["HealthCheckProtocol"])
            .equals(&at("targetGroupIPType"), &api["IpAddressType"])
            .shown(&at("subnets"), is_placed)
            .carried(
                &[&at("additionalSecurityGroups")],
                &balancer["SecurityGroups"].to_string(),
            )
            .shown(
                &at("preserveClientIP"),
                has(attributes, "preserve_client_ip.enabled"),
            )
            .shown(
                &at("crossZoneLoadBalancing"),
                has(
                    elb("DescribeLoadBalancerAttributes", &arn).await?,
                    "load_balancing.cross_zone.enabled",
                ),
            )
            .shown(
                &at("ingressRules"),
                admits(
                    bed,
                    &cluster,
                    "apiserver-lb",
                    &format!("/spec/{field}/ingressRules"),
                )
                .await?,
            )
            // Neither provider rewrites a hosts file, so what this asks for always holds.
            .shown(
                &at("disableHostsRewrite"),
                !requests.contains(text(&balancer, "/DNSName")),
            );
    }
    Ok(())
}
