//! With the AWSCluster's own controller.

use anyhow::{Result, ensure};
use capstan_testbed::plane::{MachineSpec, condition, items, text};
use capstan_tests_aws::manifests::NODE_PROFILE;
use capstan_tests_aws::{Bed, Fault, Kind, On, images, tags};
use serde_json::{Value, json};

use super::{ROLE_TAG, count, ec2, launch_of, user_data, with_data};

const EVENTS: &str = "--feature-gates=EventBridgeInstanceState=true";
const CONTROL_PLANE_PROFILE: &str = "control-plane.cluster-api-provider-aws.sigs.k8s.io";

fn bucket(name: &str) -> Value {
    json!({"name": name, "controlPlaneIAMInstanceProfile": CONTROL_PLANE_PROFILE, "nodesIAMInstanceProfiles": [NODE_PROFILE]})
}

/// How many places the instance has behind the load balancers.
async fn memberships(bed: &Bed, instance: &Value) -> Result<usize> {
    let mut members = Vec::new();
    for balancer in bed.aws.all(Kind::ClassicBalancer).await? {
        members.extend(
            items(&balancer, "/Instances")
                .iter()
                .map(|it| it["InstanceId"].clone()),
        );
    }
    for group in bed.aws.all(Kind::TargetGroup).await? {
        let group = json!({"TargetGroupArn": group["TargetGroupArn"]});
        let health = bed.aws.call("elbv2", "DescribeTargetHealth", group).await?;
        let targets = items(&health, "/TargetHealthDescriptions").iter();
        let targets = targets.filter(|it| it["TargetHealth"]["State"] != "draining");
        members.extend(targets.map(|it| it["Target"]["Id"].clone()));
    }
    Ok(members
        .iter()
        .filter(|it| **it == instance["InstanceId"])
        .count())
}

#[tokio::test]
async fn a_control_plane_machine_boots_from_the_bucket_and_serves_until_it_is_drained() -> Result<()>
{
    let bed = Bed::new("serving").await?;
    let name = format!("cluster-api-provider-aws-{}", bed.namespace);
    let spec = json!({
        "s3Bucket": bucket(&name),
        "controlPlaneLoadBalancer": {"loadBalancerType": "classic"},
        "secondaryControlPlaneLoadBalancer": {"name": "inner", "scheme": "internal", "loadBalancerType": "nlb"},
    });
    bed.aws.inject(
        On::action("PutBucketTagging").times(1),
        Fault::error("InternalError", "try again"),
    );
    let cluster = bed.cluster("web", spec).await?;
    assert_eq!(
        tags(&bed.aws.get(Kind::Bucket, &name).await?)["capstan.dev/namespace"],
        bed.namespace
    );
    let policy: Value =
        serde_json::from_str(&bed.aws.s3("GET", &format!("/{name}?policy"), "").await?)?;
    let folders: Vec<_> = items(&policy, "/Statement")
        .iter()
        .map(|it| (&it["Effect"], &it["Resource"]))
        .collect();
    let folder = |folder: &str| format!("arn:aws:s3:::{name}/{folder}*");
    assert_eq!(
        json!(folders),
        json!([
            ["Deny", [folder("")]],
            ["Allow", [folder("control-plane/")]],
            ["Allow", [folder("node/"), folder("machine-pool/")]]
        ])
    );

    // The policy demands TLS, which the simulator does not speak.
    bed.aws.s3("DELETE", &format!("/{name}?policy"), "").await?;

    let role = MachineSpec {
        control_plane: true,
        ..with_data("{}", "ignition")
    };
    let machine = bed
        .begin_machine_as(&cluster, "one", json!({"ignition": {}}), &role)
        .await?;
    let object = bed.ready(&machine.infrastructure).await?;
    let pointer: Value = serde_json::from_slice(&user_data(&launch_of(&bed, "one")?)?)?;
    assert_eq!(
        pointer["ignition"]["config"]["append"][0]["source"],
        format!("s3://{name}/control-plane/one")
    );
    let instance = bed.aws.one(Kind::Instance).await?;
    assert_eq!(tags(&instance)[ROLE_TAG], "control-plane");
    assert_eq!(condition(&object, "ELBAttached")["status"], "True");
    assert_eq!(memberships(&bed, &instance).await?, 2);
    bed.assert_at_rest().await?;

    bed.plane.delete(&machine.owner).await?;
    bed.says(&object, "ELBAttached", "Deleted").await?;
    assert_eq!(
        (
            memberships(&bed, &instance).await?,
            count(&bed, Kind::Instance).await?
        ),
        (0, 1)
    );
    bed.remove(&machine).await?;
    bed.aws
        .s3(
            "PUT",
            &format!("/{name}/machine-pool/p/0"),
            "left by a pool",
        )
        .await?;
    bed.remove(&cluster).await?;
    bed.assert_account_empty().await
}

#[tokio::test]
async fn a_bastion_comes_and_goes_and_a_users_bucket_stays_as_it_is() -> Result<()> {
    let bed = Bed::new("bastion").await?;
    let name = format!("cluster-api-provider-aws-{}", bed.namespace);
    bed.aws.s3("PUT", &format!("/{name}"), "").await?;
    let before = bed.aws.inventory().await?;
    bed.aws.lag(Kind::Instance, 1);
    bed.aws
        .inject(On::action("RunInstances").times(1), Fault::LoseReply);

    let cluster = bed
        .cluster(
            "web",
            json!({"bastion": {"enabled": true}, "s3Bucket": bucket(&name)}),
        )
        .await?;
    let object = &cluster.infrastructure;
    let running = bed
        .shows(object, "/status/bastion/instanceState", json!("running"))
        .await?;
    let first = bed.aws.one(Kind::Instance).await?;
    assert_eq!(
        (text(&first, "/ImageId"), tags(&first)["Name"].as_str()),
        (images::BASTION, "web-bastion")
    );
    assert_eq!(
        running["status"]["bastion"]["publicIp"],
        first["PublicIpAddress"]
    );
    assert_eq!(
        condition(&running, "S3BucketCreated")["reason"],
        "Unmanaged"
    );

    bed.edit(object, json!({"bastion": {"enabled": false}}))
        .await?;
    bed.shows(object, "/status/bastion", Value::Null).await?;
    bed.edit(
        object,
        json!({"bastion": {"enabled": true, "instanceType": "t3.small"}}),
    )
    .await?;
    bed.shows(object, "/status/bastion/instanceState", json!("running"))
        .await?;
    assert_eq!(
        bed.aws.one(Kind::Instance).await?["InstanceType"],
        "t3.small"
    );
    bed.assert_at_rest().await?;

    bed.remove(&cluster).await?;
    assert_eq!(bed.aws.inventory().await?, before);
    assert!(bed.aws.mutations().iter().all(|it| it.service != "s3"));
    Ok(())
}

#[tokio::test]
async fn an_event_tells_a_machine_at_once_that_its_instance_has_ended() -> Result<()> {
    let bed = Bed::with("events", &[EVENTS]).await?;
    let cluster = bed.cluster("web", json!({})).await?;
    let machine = bed.machine(&cluster, "one", json!({})).await?;
    let (object, instance) = (&machine.infrastructure, bed.aws.one(Kind::Instance).await?);
    assert_eq!(bed.aws.one(Kind::Queue).await?["QueueName"], "web-queue");

    // The Go provider's rule lists the instances that it knew.
    let rule = bed
        .aws
        .call("events", "DescribeRule", json!({"Name": "web-ec2-rule"}))
        .await?;
    let mut pattern: Value = serde_json::from_str(text(&rule, "/EventPattern"))?;
    pattern["detail"]["instance-id"] = json!(["i-0123456789abcdef0"]);
    let narrow = json!({"Name": "web-ec2-rule", "EventPattern": pattern.to_string(), "Description": rule["Description"]});
    bed.aws.call("events", "PutRule", narrow).await?;
    bed.until(object, "a rule that covers the machine", async || {
        ensure!(!text(&bed.aws.one(Kind::Rule).await?, "/EventPattern").contains("instance-id"));
        Ok(())
    })
    .await?;

    // The next resync is ten minutes away.
    ec2(
        &bed,
        "TerminateInstances",
        json!({"InstanceIds": [instance["InstanceId"]]}),
    )
    .await?;
    let failed = bed
        .shows(object, "/status/failureReason", json!("UpdateError"))
        .await?;
    assert!(failed["metadata"]["labels"]["ec2-instance-state"].is_string());
    bed.remove(&machine).await?;
    bed.remove(&cluster).await?;
    bed.assert_account_empty().await
}

#[tokio::test]
async fn a_cluster_that_may_not_use_events_is_still_deleted() -> Result<()> {
    let bed = Bed::with("deaf", &[EVENTS]).await?;
    for action in ["DescribeRule", "GetQueueUrl"] {
        bed.aws.inject(On::action(action), Fault::Deny);
    }
    let cluster = bed.cluster("web", json!({})).await?;
    bed.remove(&cluster).await?;
    bed.assert_account_empty().await
}
