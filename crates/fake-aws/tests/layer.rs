//! The layer keeps the promises that the providers' tests rely on.
#![cfg(test)]

use anyhow::Result;
use capstan_fake_aws::{Account, FakeAws, Fault, Kind, On, images, tags};
use serde_json::{Value, json};
use tokio::sync::OnceCell;

async fn account() -> Result<Account> {
    static SHARED: OnceCell<FakeAws> = OnceCell::const_new();
    SHARED
        .get_or_try_init(FakeAws::start)
        .await?
        .account()
        .await
}

async fn refusal(aws: &Account, service: &str, action: &str, params: Value) -> String {
    aws.api(service, action, params)
        .await
        .map_or_else(|error| error.code, |_| "none".into())
}

/// An EC2 request as a manager sends it.
async fn wire(aws: &Account, form: &str) -> Result<String> {
    let http = reqwest::Client::builder()
        .no_proxy()
        .tls_certs_only([])
        .build()?;
    let signature = format!(
        "AWS4-HMAC-SHA256 Credential={}/20260101/us-east-1/ec2/aws4_request",
        aws.key_id()
    );
    let request = http
        .post(&aws.env()[0].1)
        .header("authorization", signature);
    Ok(request
        .body(format!("Version=2016-11-15&Action={form}"))
        .send()
        .await?
        .text()
        .await?)
}

fn tagged(resource_type: &str) -> Value {
    json!({"ResourceType": resource_type, "Tags": [{"Key": "Name", "Value": "a"}]})
}

#[tokio::test]
async fn a_manager_meets_pages_lag_faults_and_the_policy() -> Result<()> {
    let aws = account().await?;
    let page = wire(&aws, "DescribeSubnets").await?;
    assert_eq!(page.matches("<subnetId>").count(), 5, "{page}");
    let token = page
        .split("nextToken>")
        .nth(1)
        .unwrap()
        .trim_end_matches("</");
    let rest = wire(&aws, &format!("DescribeSubnets&NextToken={token}")).await?;
    assert_eq!(rest.matches("<subnetId>").count(), 1, "{rest}");

    aws.lag(Kind::Vpc, 1);
    aws.inject(On::action("CreateVpc"), Fault::LoseReply);
    let tag = "TagSpecification.1.ResourceType=vpc&TagSpecification.1.Tag.1.Key=k&TagSpecification.1.Tag.1.Value=a%26b";
    assert!(
        wire(&aws, &format!("CreateVpc&CidrBlock=10.0.0.0/16&{tag}"))
            .await
            .is_err()
    );
    let describe = "DescribeVpcs&Filter.1.Name=tag:k&Filter.1.Value.1=a*";
    assert!(!wire(&aws, describe).await?.contains("<vpcId>"));
    assert!(
        wire(&aws, describe)
            .await?
            .contains("<value>a&amp;b</value>")
    );
    assert_eq!(
        aws.sent("CreateVpc")[0]["TagSpecifications"][0]["Tags"][0]["Value"],
        "a&b"
    );

    assert!(
        wire(
            &aws,
            "DescribeVpcs&Filter.1.Name=colour&Filter.1.Value.1=red"
        )
        .await?
        .contains("InvalidParameterValue")
    );
    assert!(
        wire(&aws, "DescribeSecurityGroupRules")
            .await?
            .contains("UnauthorizedOperation")
    );
    assert_eq!(aws.ungranted().len(), 1);
    Ok(())
}

#[tokio::test]
async fn an_instance_is_launched_once_and_holds_what_it_uses() -> Result<()> {
    let aws = account().await?;
    let network = aws.network(1).await?;
    let (group, other) = (
        aws.security_group(&network.vpc, "a").await?,
        aws.security_group(&network.vpc, "b").await?,
    );
    let before = aws.inventory().await?;
    let mut launch = json!({
        "ImageId": images::X86, "InstanceType": "t3.large", "MinCount": 1, "MaxCount": 1, "ClientToken": "once", "UserData": "aGk=",
        "SubnetId": network.public[0], "SecurityGroupIds": [group], "TagSpecifications": [tagged("instance"), tagged("volume")],
        "BlockDeviceMappings": [{"DeviceName": "/dev/sdb", "Ebs": {"VolumeSize": 9, "VolumeType": "gp3", "Throughput": 200}}],
    });
    let first = aws.call("ec2", "RunInstances", launch.clone()).await?;
    assert_eq!(first["Instances"][0]["State"]["Name"], "pending");
    aws.call("ec2", "RunInstances", launch.clone()).await?;
    let instance = aws.one(Kind::Instance).await?;
    assert_eq!(
        (
            &instance["State"]["Name"],
            &instance["SecurityGroups"][0]["GroupId"]
        ),
        (&json!("running"), &json!(group))
    );
    assert_eq!(aws.all(Kind::Volume).await?[1]["Throughput"], 200);
    launch["UserData"] = "AAAA".repeat(5462).into();
    assert_eq!(
        refusal(&aws, "ec2", "RunInstances", launch.clone()).await,
        "IdempotentParameterMismatch"
    );
    launch["ClientToken"] = "twice".into();
    assert_eq!(
        refusal(&aws, "ec2", "RunInstances", launch).await,
        "InvalidParameterValue"
    );

    let interface = &instance["NetworkInterfaces"][0]["NetworkInterfaceId"];
    aws.call(
        "ec2",
        "ModifyNetworkInterfaceAttribute",
        json!({"NetworkInterfaceId": interface, "Groups": [other]}),
    )
    .await?;
    assert_eq!(
        aws.get(Kind::Instance, "a").await?["SecurityGroups"][0]["GroupId"],
        other
    );
    aws.hold(Kind::Instance, true);
    aws.call(
        "ec2",
        "TerminateInstances",
        json!({"InstanceIds": [instance["InstanceId"]]}),
    )
    .await?;
    for (action, params) in [
        ("DeleteSecurityGroup", json!({"GroupId": other})),
        ("DeleteSubnet", json!({"SubnetId": network.public[0]})),
        ("DeleteVpc", json!({"VpcId": network.vpc})),
    ] {
        assert_eq!(
            refusal(&aws, "ec2", action, params).await,
            "DependencyViolation",
            "{action}"
        );
    }
    aws.hold(Kind::Instance, false);
    assert_eq!(aws.inventory().await?, before);
    Ok(())
}

#[tokio::test]
async fn a_dual_stack_network_comes_and_goes() -> Result<()> {
    let aws = account().await?;
    let ec2 = async |action: &str, params: Value| aws.call("ec2", action, params).await;
    ec2(
        "CreateVpc",
        json!({"CidrBlock": "10.0.0.0/16", "Ipv6Pool": "own", "Ipv6CidrBlock": "2001:db8::/56"}),
    )
    .await?;
    let vpc = aws.one(Kind::Vpc).await?["VpcId"].take();
    let subnet = json!({"VpcId": vpc, "AvailabilityZone": "us-east-1-nyc-1a", "CidrBlock": "10.0.0.0/24", "Ipv6CidrBlock": "2001:db8::/64"});
    let subnet = ec2("CreateSubnet", subnet).await?["Subnet"]["SubnetId"].take();
    let address = ec2(
        "AllocateAddress",
        json!({"Domain": "vpc", "TagSpecifications": [tagged("elastic-ip")]}),
    )
    .await?["AllocationId"]
        .take();
    let nat = json!({"SubnetId": subnet, "AllocationId": address});
    let early = ec2("CreateNatGateway", nat.clone()).await?["NatGateway"]["NatGatewayId"].take();
    assert_eq!(
        aws.get(Kind::NatGateway, early.as_str().unwrap()).await?["FailureCode"],
        "Gateway.NotAttached"
    );
    let gateway =
        ec2("CreateInternetGateway", json!({})).await?["InternetGateway"]["InternetGatewayId"]
            .take();
    let attachment = json!({"InternetGatewayId": gateway, "VpcId": vpc});
    ec2("AttachInternetGateway", attachment.clone()).await?;
    let nat = ec2("CreateNatGateway", nat).await?["NatGateway"]["NatGatewayId"].take();
    let table =
        ec2("CreateRouteTable", json!({"VpcId": vpc})).await?["RouteTable"]["RouteTableId"].take();
    ec2(
        "AssociateRouteTable",
        json!({"RouteTableId": table, "SubnetId": subnet}),
    )
    .await?;
    ec2("CreateRoute", json!({"RouteTableId": table, "DestinationIpv6CidrBlock": "64:ff9b::/96", "GatewayId": gateway})).await?;
    ec2("ReplaceRoute", json!({"RouteTableId": table, "DestinationIpv6CidrBlock": "64:ff9b::/96", "NatGatewayId": nat})).await?;
    let endpoint = json!({"VpcId": vpc, "ServiceName": "com.amazonaws.us-east-1.s3", "RouteTableIds": [table]});
    let endpoint = ec2("CreateVpcEndpoint", endpoint).await?["VpcEndpoint"]["VpcEndpointId"].take();
    assert_eq!(
        refusal(&aws, "ec2", "DetachInternetGateway", attachment.clone()).await,
        "DependencyViolation"
    );
    assert_eq!(
        refusal(
            &aws,
            "ec2",
            "ReleaseAddress",
            json!({"AllocationId": address})
        )
        .await,
        "InvalidIPAddress.InUse"
    );
    ec2("DeleteNatGateway", json!({"NatGatewayId": nat})).await?;
    let routes = aws.get(Kind::RouteTable, table.as_str().unwrap()).await?["Routes"].take();
    assert_eq!(
        (&routes[1]["DestinationIpv6CidrBlock"], &routes[2]["State"]),
        (&json!("2001:db8::/56"), &json!("blackhole"))
    );
    assert_eq!(routes[3]["GatewayId"], endpoint);
    ec2("DeleteVpcEndpoints", json!({"VpcEndpointIds": [endpoint]})).await?;
    ec2("ReleaseAddress", json!({"AllocationId": address})).await?;
    ec2("DetachInternetGateway", attachment).await?;
    ec2(
        "DeleteInternetGateway",
        json!({"InternetGatewayId": gateway}),
    )
    .await?;
    ec2("DeleteSubnet", json!({"SubnetId": subnet})).await?;
    ec2("DeleteRouteTable", json!({"RouteTableId": table})).await?;
    ec2("DeleteVpc", json!({"VpcId": vpc})).await?;
    assert_eq!(aws.inventory().await?, [""; 0]);
    Ok(())
}

#[tokio::test]
async fn balancers_occupy_their_groups_and_are_found_by_tag() -> Result<()> {
    let aws = account().await?;
    let network = aws.network(1).await?;
    let group = aws.security_group(&network.vpc, "a").await?;
    let rule = |description| json!({"GroupId": group, "IpPermissions": [{"IpProtocol": "4", "UserIdGroupPairs": [{"GroupId": group, "Description": description}]}]});
    aws.call("ec2", "AuthorizeSecurityGroupIngress", rule("one"))
        .await?;
    assert_eq!(
        refusal(&aws, "ec2", "AuthorizeSecurityGroupIngress", rule("other")).await,
        "InvalidPermission.Duplicate"
    );
    let tags: Value = (0..12)
        .map(|it| json!({"Key": format!("k{it}"), "Value": "v"}))
        .collect();
    let listener = json!({"Protocol": "TCP", "LoadBalancerPort": 443, "InstancePort": 6443});
    let classic = json!({"LoadBalancerName": "old", "Subnets": network.public, "SecurityGroups": [group], "Listeners": [listener], "Tags": tags});
    aws.call("elb", "CreateLoadBalancer", classic).await?;
    let balancer = json!({"Name": "new", "Type": "network", "Subnets": network.public, "SecurityGroups": [group], "Tags": tags});
    aws.call("elbv2", "CreateLoadBalancer", balancer.clone())
        .await?;
    aws.call("elbv2", "CreateLoadBalancer", balancer).await?;
    let arn = aws.one(Kind::Balancer).await?["LoadBalancerArn"].take();
    let targets = json!({"Name": "t", "Protocol": "TCP", "Port": 6443, "VpcId": network.vpc, "HealthCheckProtocol": "TCP", "HealthCheckIntervalSeconds": 10, "HealthCheckTimeoutSeconds": 5});
    let targets =
        aws.call("elbv2", "CreateTargetGroup", targets).await?["TargetGroups"][0]["TargetGroupArn"]
            .take();
    let listener = json!({"LoadBalancerArn": arn, "Protocol": "TCP", "Port": 6443, "DefaultActions": [{"Type": "forward", "TargetGroupArn": targets}]});
    aws.call("elbv2", "CreateListener", listener).await?;
    assert_eq!(
        aws.one(Kind::TargetGroup).await?["LoadBalancerArns"],
        json!([arn])
    );
    let found = aws
        .call(
            "resourcegroupstaggingapi",
            "GetResources",
            json!({"TagFilters": [{"Key": "k11"}]}),
        )
        .await?;
    assert_eq!(
        found["ResourceTagMappingList"].as_array().map(Vec::len),
        Some(2)
    );
    aws.call(
        "elb",
        "DeleteLoadBalancer",
        json!({"LoadBalancerName": "old"}),
    )
    .await?;
    assert_eq!(
        refusal(
            &aws,
            "ec2",
            "DeleteSecurityGroup",
            json!({"GroupId": group})
        )
        .await,
        "DependencyViolation"
    );
    aws.call(
        "elbv2",
        "DeleteLoadBalancer",
        json!({"LoadBalancerArn": arn}),
    )
    .await?;
    aws.call("ec2", "DeleteSecurityGroup", json!({"GroupId": group}))
        .await
        .map(drop)
}

#[tokio::test]
async fn only_a_refresh_replaces_the_instances_of_a_group() -> Result<()> {
    let aws = account().await?;
    let network = aws.network(1).await?;
    let before = aws.inventory().await?;
    let template = |of_type| json!({"LaunchTemplateName": "pool", "LaunchTemplateData": {"ImageId": images::X86, "InstanceType": of_type}});
    aws.call("ec2", "CreateLaunchTemplate", template("t3.large"))
        .await?;
    let group = json!({
        "AutoScalingGroupName": "pool", "MinSize": 1, "MaxSize": 3, "VPCZoneIdentifier": network.private[0],
        "LaunchTemplate": {"LaunchTemplateName": "pool", "Version": "$Latest"},
    });
    aws.call("autoscaling", "CreateAutoScalingGroup", group)
        .await?;
    assert_eq!(
        tags(&aws.one(Kind::Instance).await?)["aws:autoscaling:groupName"],
        "pool"
    );
    aws.call("ec2", "CreateLaunchTemplateVersion", template("m5.large"))
        .await?;
    let group = json!({"AutoScalingGroupName": "pool"});
    aws.hold(Kind::AutoScalingGroup, true);
    aws.call("autoscaling", "StartInstanceRefresh", group.clone())
        .await?;
    assert_eq!(
        refusal(&aws, "autoscaling", "StartInstanceRefresh", group.clone()).await,
        "InstanceRefreshInProgress"
    );
    assert_eq!(aws.one(Kind::Instance).await?["InstanceType"], "t3.large");
    aws.hold(Kind::AutoScalingGroup, false);
    assert_eq!(aws.one(Kind::Instance).await?["InstanceType"], "m5.large");
    assert_eq!(
        refusal(&aws, "autoscaling", "DeleteAutoScalingGroup", group).await,
        "ResourceInUse"
    );
    aws.call(
        "autoscaling",
        "DeleteAutoScalingGroup",
        json!({"AutoScalingGroupName": "pool", "ForceDelete": true}),
    )
    .await?;
    aws.call(
        "ec2",
        "DeleteLaunchTemplate",
        json!({"LaunchTemplateName": "pool"}),
    )
    .await?;
    assert_eq!(aws.inventory().await?, before);
    Ok(())
}

#[tokio::test]
async fn the_inventory_shows_every_service_and_events_reach_their_queue() -> Result<()> {
    let aws = account().await?;
    let queue = aws
        .call("sqs", "CreateQueue", json!({"QueueName": "q"}))
        .await?;
    let pattern = json!({"source": ["aws.ec2"], "detail": {"state": ["running"]}}).to_string();
    aws.call(
        "events",
        "PutRule",
        json!({"Name": "r", "EventPattern": pattern}),
    )
    .await?;
    let target = json!({"Id": "q", "Arn": format!("arn:aws:sqs:us-east-1:{}:q", aws.id())});
    aws.call(
        "events",
        "PutTargets",
        json!({"Rule": "r", "Targets": [target]}),
    )
    .await?;
    aws.call(
        "ec2",
        "RunInstances",
        json!({"ImageId": images::X86, "MinCount": 1, "MaxCount": 1}),
    )
    .await?;
    let received = aws.call("sqs", "ReceiveMessage", queue).await?;
    assert!(
        received["Messages"][0]["Body"]
            .as_str()
            .is_some_and(|it| it.contains("running")),
        "{received}"
    );
    aws.call(
        "secretsmanager",
        "CreateSecret",
        json!({"Name": "s", "SecretBinary": "aGk="}),
    )
    .await?;
    aws.call(
        "ssm",
        "PutParameter",
        json!({"Name": "/p", "Value": "v", "Type": "SecureString"}),
    )
    .await?;
    aws.call(
        "iam",
        "CreateRole",
        json!({"RoleName": "r", "AssumeRolePolicyDocument": "{}"}),
    )
    .await?;
    aws.s3("PUT", "/inventory", "").await?;
    let kinds: Vec<_> = aws.resources().await?.into_iter().map(|it| it.0).collect();
    use Kind::*;
    assert_eq!(
        kinds,
        [
            NetworkInterface,
            Instance,
            Volume,
            Secret,
            Parameter,
            Bucket,
            Queue,
            Rule,
            Role
        ]
    );
    Ok(())
}
