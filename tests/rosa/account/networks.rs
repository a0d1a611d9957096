use anyhow::Result;
use capstan_testbed::moto::texts;
use capstan_testbed::plane::{condition, items, text};
use capstan_testbed::proxy::{Action, Reply};
use capstan_tests_rosa::Bed;
use serde_json::{Value, json};

use crate::wire::{assert_at_rest, field, mutations, on, refuse, replace, sent};
use crate::{inherit, network, proxied};

const FINALIZER: &str = "rosanetwork.infrastructure.cluster.x-k8s.io";

/// A stack with the names that the Go provider's has. Returns its VPC's id.
async fn seed_stack(bed: &Bed, name: &str) -> Result<String> {
    let subnet = |block| {
        let properties =
            json!({"VpcId": {"Ref": "VPC"}, "CidrBlock": block, "AvailabilityZone": "us-east-1b"});
        json!({"Type": "AWS::EC2::Subnet", "Properties": properties})
    };
    let template = json!({
        "Parameters": {"Name": {"Type": "String"}, "VpcCidr": {"Type": "String"}},
        "Resources": {
            "VPC": {"Type": "AWS::EC2::VPC", "Properties": {"CidrBlock": {"Ref": "VpcCidr"}}},
            "SubnetPublic1": subnet("10.0.0.0/24"),
            "SubnetPrivate1": subnet("10.0.1.0/24"),
        },
    });
    let form = [
        ("StackName", name),
        ("TemplateBody", &template.to_string()),
        ("Parameters.member.1.ParameterKey", "Name"),
        ("Parameters.member.1.ParameterValue", name),
        ("Parameters.member.2.ParameterKey", "VpcCidr"),
        ("Parameters.member.2.ParameterValue", "10.0.0.0/16"),
    ];
    bed.aws.call("cloudformation", "CreateStack", &form).await?;
    let form = [("StackName", name), ("LogicalResourceId", "VPC")];
    let vpc = bed
        .aws
        .call("cloudformation", "DescribeStackResource", &form)
        .await?;
    Ok(texts(&vpc, "PhysicalResourceId").concat())
}

fn made(vpc: &str) -> Value {
    let vpc = json!({
        "resource": "AWS::EC2::VPC", "logicalId": "VPC", "physicalId": vpc,
        "status": "CREATE_COMPLETE", "reason": "",
    });
    json!({"resources": [vpc]})
}

#[tokio::test]
async fn a_network_is_made_retagged_and_deleted() -> Result<()> {
    let (bed, proxy) = proxied("network").await?;
    let slow = proxy.add(
        on("DescribeStacks").after(1),
        replace("StackStatus", "CREATE_IN_PROGRESS"),
    );
    let zones = ["us-east-1c", "us-east-1a"];
    let spec = json!({"availabilityZoneCount": null, "availabilityZones": zones, "stackTags": {"team": "a b"}});
    let object = bed.apply(network("web", spec)).await?;
    slow.wait_hits(2).await?;
    bed.says(&object, "ROSANetworkReady", "Creating").await?;
    slow.lift();

    let ready = bed.ready(&object).await?;
    assert_eq!(condition(&ready, "ROSANetworkReady")["status"], "True");
    assert_eq!(ready["metadata"]["finalizers"], json!([FINALIZER]));
    let mut found = Vec::new();
    for zone in items(&ready, "/status/subnets") {
        for sort in ["/publicSubnet", "/privateSubnet"] {
            let subnet = bed
                .aws
                .call(
                    "ec2",
                    "DescribeSubnets",
                    &[("SubnetId.1", text(zone, sort))],
                )
                .await?;
            assert_eq!(
                texts(&subnet, "availabilityZone"),
                [text(zone, "/availabilityZone")]
            );
            assert_eq!(
                subnet.contains("role/internal-elb"),
                sort == "/privateSubnet"
            );
            found.extend(texts(&subnet, "cidrBlock"));
        }
    }
    assert_eq!(
        found,
        ["10.0.2.0/24", "10.0.3.0/24", "10.0.0.0/24", "10.0.1.0/24"]
    );
    // moto hands this to cfn-lint, which knows AWS's schema of each resource.
    let template = field(&sent(&proxy, "CreateStack")[0], "TemplateBody");
    bed.aws
        .call(
            "cloudformation",
            "ValidateTemplate",
            &[("TemplateBody", &template)],
        )
        .await?;
    assert_at_rest(&bed, &proxy, &object, "DescribeSubnets").await?;

    bed.edit(&object, json!({"stackTags": {"team": null, "cost": "7"}}))
        .await?;
    bed.shows(
        &object,
        "/status/resources/0/status",
        json!("UPDATE_COMPLETE"),
    )
    .await?;
    let stack = bed
        .aws
        .call("cloudformation", "DescribeStacks", &[])
        .await?;
    let keys = [
        "capstan.dev/name",
        "capstan.dev/namespace",
        "capstan.dev/token",
        "cost",
    ];
    assert_eq!(texts(&stack, "Key"), keys);
    let refusal = bed
        .edit(&object, json!({"cidrBlock": "10.1.0.0/16"}))
        .await
        .unwrap_err();
    assert!(
        format!("{refusal:#}").contains("spec.cidrBlock"),
        "{refusal:#}"
    );

    bed.delete(&object).await?;
    assert_eq!(bed.aws.inventory().await?, [""; 0]);
    assert_eq!(
        mutations(&proxy),
        ["CreateStack", "UpdateStack", "DeleteStack"]
    );
    Ok(())
}

#[tokio::test]
async fn lost_replies_and_kills_leave_one_stack_and_then_none() -> Result<()> {
    let (bed, proxy) = proxied("interrupted").await?;
    proxy.add(
        on("DescribeStacks").times(1),
        refuse(400, "Throttling", "Rate exceeded"),
    );
    let held = proxy.add(on("CreateStack").times(1), Action::HoldAfter);
    let object = bed.apply(network("web", json!({}))).await?;
    held.wait_hits(1).await?;
    bed.manager.restart().await?;
    bed.ready(&object).await?;
    let reads = sent(&proxy, "DescribeStacks");
    assert!(
        (reads[1].received - reads[0].received).as_secs() >= 4,
        "a throttle is a pause"
    );

    proxy.add(on("DeleteStack").times(1), Action::LoseReply);
    bed.delete(&object).await?;
    assert_eq!(bed.aws.inventory().await?, [""; 0]);
    assert_eq!(mutations(&proxy), ["CreateStack", "DeleteStack"]);
    Ok(())
}

#[tokio::test]
async fn a_name_alone_gives_no_right_to_a_stack() -> Result<()> {
    let (bed, proxy) = proxied("foreign").await?;
    seed_stack(&bed, "theirs").await?;
    bed.ready(&bed.apply(network("ours", json!({}))).await?)
        .await?;
    let new = bed.apply(network("theirs", json!({}))).await?;
    let rival = bed
        .apply(network("rival", json!({"stackName": "ours"})))
        .await?;
    let stale = network("stale", json!({"stackName": "theirs"}));
    let stale = inherit(&bed, stale, FINALIZER, made("vpc-earlier")).await?;
    for object in [&new, &rival, &stale] {
        bed.says(object, "Ready", "NameClash").await?;
        bed.delete(object).await?;
    }
    assert_eq!(bed.aws.inventory().await?, ["stack ours", "stack theirs"]);
    assert_eq!(mutations(&proxy), ["CreateStack"]);
    Ok(())
}

#[tokio::test]
async fn the_go_providers_stack_is_taken_over_unchanged() -> Result<()> {
    let (bed, proxy) = proxied("takeover").await?;
    // The first page of its resources holds nothing.
    let page = "<ListStackResourcesResponse><ListStackResourcesResult><NextToken>2</NextToken>\
                </ListStackResourcesResult></ListStackResourcesResponse>";
    let first = capstan_testbed::proxy::Rule::when(|it| {
        field(it, "Action") == "ListStackResources" && field(it, "NextToken").is_empty()
    });
    proxy.add(
        first,
        Action::answer(move |_| Reply::new(200, "text/xml", page)),
    );
    let status = made(&seed_stack(&bed, "web").await?);
    let object = inherit(&bed, network("web", json!({})), FINALIZER, status).await?;
    let ready = bed.ready(&object).await?;
    assert_eq!(
        ready["status"]["subnets"][0]["availabilityZone"],
        "us-east-1b"
    );
    bed.delete(&object).await?;
    assert_eq!(mutations(&proxy), ["DeleteStack"]);
    Ok(())
}

#[tokio::test]
async fn what_aws_refuses_is_named_and_not_repeated() -> Result<()> {
    let (bed, proxy) = proxied("refused").await?;
    let zones = json!({"availabilityZoneCount": null, "availabilityZones": ["eu-west-1a"]});
    let misplaced = bed.apply(network("misplaced", zones)).await?;
    bed.not_ready(&misplaced, "us-east-1a, us-east-1b").await?;
    bed.delete(&misplaced).await?;

    let denial = "User: u is not authorized to perform: cloudformation:CreateStack on resource: r";
    let denied = proxy.add(on("CreateStack"), refuse(403, "AccessDenied", denial));
    let object = bed.apply(network("web", json!({}))).await?;
    let message = bed.says(&object, "Ready", "MissingPermission").await?;
    assert!(message.contains("cloudformation:CreateStack") && !message.contains("request-"));
    bed.plane
        .annotate(&object, "example.com/poke", Some("1"))
        .await?;
    bed.manager.restart().await?;
    assert_eq!(denied.hits(), 1);
    denied.lift();

    let events = "<DescribeStackEventsResponse><DescribeStackEventsResult><StackEvents><member>\
        <LogicalResourceId>Address1</LogicalResourceId><ResourceStatus>CREATE_FAILED</ResourceStatus>\
        <ResourceStatusReason>Too many addresses. (Service: Ec2, Request ID: 7)</ResourceStatusReason>\
        </member></StackEvents></DescribeStackEventsResult></DescribeStackEventsResponse>";
    proxy.add(
        on("DescribeStackEvents"),
        Action::answer(move |_| Reply::new(200, "text/xml", events)),
    );
    let failed = proxy.add(
        on("DescribeStacks"),
        replace("StackStatus", "ROLLBACK_COMPLETE"),
    );
    bed.edit(&object, json!({"stackTags": {"try": "2"}}))
        .await?;
    bed.not_ready(&object, "(Address1: Too many addresses.)")
        .await?;
    assert_eq!(mutations(&proxy), ["CreateStack", "CreateStack"]);

    let deleted = proxy.add(on("DeleteStack"), Action::HoldAfter);
    bed.edit(&object, json!({"stackTags": {"try": "3"}}))
        .await?;
    deleted.wait_hits(1).await?;
    failed.lift();
    deleted.lift();
    bed.ready(&object).await?;
    assert_eq!(mutations(&proxy)[2..], ["DeleteStack", "CreateStack"]);
    Ok(())
}

#[tokio::test]
async fn deletion_waits_for_clusters_and_instances_and_reports_what_is_stuck() -> Result<()> {
    let (bed, proxy) = proxied("occupied").await?;
    let object = bed.apply(network("web", json!({}))).await?;
    let ready = bed.ready(&object).await?;
    let form = [
        ("SubnetId", text(&ready, "/status/subnets/0/privateSubnet")),
        ("ImageId", "ami-12345678"),
        ("MinCount", "1"),
        ("MaxCount", "1"),
    ];
    let instance = texts(
        &bed.aws.call("ec2", "RunInstances", &form).await?,
        "instanceId",
    )
    .remove(0);
    let spec =
        json!({"rosaNetworkRef": {"name": "web"}, "subnets": null, "availabilityZones": null});
    let user = bed.cluster("user", spec).await?.control_plane;
    bed.plane.delete(&object).await?;
    bed.not_ready(&object, "ROSAControlPlane user").await?;
    bed.delete(&user).await?;
    bed.not_ready(&object, &instance).await?;
    assert_eq!(mutations(&proxy), ["CreateStack"]);

    proxy.add(
        on("DescribeStacks"),
        replace("StackStatus", "DELETE_FAILED"),
    );
    proxy.add(
        on("ListStackResources"),
        replace("ResourceStatus", "DELETE_FAILED"),
    );
    // A run that began before these rules may still hold the stack's earlier state.
    let runs = sent(&proxy, "DescribeInstances").len();
    bed.until("a run", || {
        sent(&proxy, "DescribeInstances").len() > runs + 1
    })
    .await?;
    bed.aws
        .call("ec2", "TerminateInstances", &[("InstanceId.1", &instance)])
        .await?;
    assert!(
        bed.says(&object, "Ready", "DeletionFailed")
            .await?
            .contains("SubnetPrivate1")
    );
    assert_eq!(mutations(&proxy), ["CreateStack", "DeleteStack"]);
    Ok(())
}

#[tokio::test]
async fn tags_that_were_rolled_back_are_not_sent_again() -> Result<()> {
    let (bed, proxy) = proxied("rollback").await?;
    let object = bed.apply(network("web", json!({}))).await?;
    bed.ready(&object).await?;
    let accepted = "<UpdateStackResponse><UpdateStackResult/></UpdateStackResponse>";
    let accept = Action::answer(move |_| Reply::new(200, "text/xml", accepted));
    let sent = proxy.add(on("UpdateStack"), accept);
    proxy.add(
        on("DescribeStacks"),
        replace("StackStatus", "UPDATE_ROLLBACK_COMPLETE"),
    );
    bed.edit(&object, json!({"stackTags": {"try": "1"}}))
        .await?;
    bed.says(&object, "Ready", "UpdateFailed").await?;

    bed.manager.kill();
    bed.plane
        .annotate(&object, "capstan.dev/backoff", None)
        .await?;
    bed.manager.restart().await?;
    let failed = |it: &Value| !text(it, "/metadata/annotations/capstan.dev~1backoff").is_empty();
    bed.plane.wait(&object, "backing off again", failed).await?;
    assert_eq!(sent.hits(), 1);

    let zones = json!({"availabilityZoneCount": null, "availabilityZones": ["us-east-1c"]});
    let swapped = bed.edit(&object, zones).await;
    assert!(swapped.is_err_and(|error| format!("{error:#}").contains("immutable")));
    Ok(())
}
