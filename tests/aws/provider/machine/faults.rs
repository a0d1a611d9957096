use anyhow::{Result, ensure};
use capstan_testbed::plane::{condition, text};
use capstan_tests_aws::{Bed, Fault, Kind, On, images, tags};
use serde_json::{Value, json};

use super::{address_pool, count, ec2};

fn launches_of(name: &'static str) -> On {
    On::action("RunInstances")
        .when(move |it: &Value| tags(&it["TagSpecifications"][0])["Name"] == name)
}

#[tokio::test]
async fn a_lost_reply_and_a_late_describe_leave_one_instance_and_one_address() -> Result<()> {
    let bed = Bed::new("lost").await?;
    let (cluster, _) = bed.given_cluster("web", 1, json!({})).await?;
    let pool = json!({"publicIpv4Pool": address_pool(&bed, 28).await?, "publicIpv4PoolFallbackOrder": "none"});
    let before = bed.aws.inventory().await?;
    bed.aws.lag(Kind::Instance, 3);
    bed.aws.lag(Kind::Address, 3);
    bed.aws
        .inject(On::action("RunInstances").times(1), Fault::LoseReply);
    bed.aws
        .inject(On::action("AllocateAddress").times(1), Fault::LoseReply);

    let machine = bed
        .machine(
            &cluster,
            "one",
            json!({"publicIP": true, "elasticIpPool": pool}),
        )
        .await?;
    let (instance, address) = (
        bed.aws.one(Kind::Instance).await?,
        bed.aws.one(Kind::Address).await?,
    );
    assert_eq!(instance["PublicIpAddress"], address["PublicIp"]);
    assert!(
        bed.aws.sent("RunInstances").len() > 1,
        "the lag hid nothing"
    );
    assert_eq!(count(&bed, Kind::Secret).await?, 1);
    bed.remove(&machine).await?;
    assert_eq!(bed.aws.inventory().await?, before);
    Ok(())
}

#[tokio::test]
async fn a_manager_killed_in_a_launch_neither_duplicates_nor_leaks() -> Result<()> {
    let bed = Bed::new("killed").await?;
    let (cluster, _) = bed.given_cluster("web", 1, json!({})).await?;
    let before = bed.aws.inventory().await?;
    bed.aws.lag(Kind::Instance, 2);

    // The second request differs from the first, since the data has changed meanwhile.
    let held = bed
        .aws
        .inject(launches_of("one").times(1), Fault::HoldReply);
    let machine = bed.begin_machine(&cluster, "one", json!({})).await?;
    held.wait_hits(1).await?;
    bed.until(&machine.infrastructure, "the launch", async || {
        bed.aws.one(Kind::Instance).await
    })
    .await?;
    bed.core
        .secret("web", "one-bootstrap", &[("value", "#cloud-config\n")])
        .await?;
    bed.manager.restart().await?;
    held.lift();
    bed.ready(&machine.infrastructure).await?;
    bed.aws.one(Kind::Instance).await?;
    bed.remove(&machine).await?;

    // This one is deleted before anything has seen its instance.
    let held = bed
        .aws
        .inject(launches_of("two").times(1), Fault::HoldReply);
    let machine = bed.begin_machine(&cluster, "two", json!({})).await?;
    held.wait_hits(1).await?;
    bed.until(&machine.infrastructure, "the launch", async || {
        bed.aws.one(Kind::Instance).await
    })
    .await?;
    bed.plane.delete(&machine.infrastructure).await?;
    bed.manager.restart().await?;
    held.lift();
    bed.gone(&machine.infrastructure).await?;
    assert_eq!(bed.aws.inventory().await?, before);
    Ok(())
}

#[tokio::test]
async fn each_failed_launch_has_its_class_and_names_its_cause() -> Result<()> {
    let bed = Bed::new("causes").await?;
    let (cluster, _) = bed.given_cluster("web", 1, json!({})).await?;
    let before = bed.aws.inventory().await?;
    let full =
        "We currently do not have sufficient t3.large capacity in us-east-1a. Try us-east-1b.";
    let quota = "You have requested more vCPU capacity than your current vCPU limit of 32 allows";
    bed.aws.inject(
        launches_of("full"),
        Fault::error("InsufficientInstanceCapacity", full),
    );
    bed.aws.inject(
        launches_of("quota"),
        Fault::error("VcpuLimitExceeded", quota),
    );
    bed.aws.inject(launches_of("forbidden"), Fault::Deny);
    let prefix = json!({"secretPrefix": "aws.cluster.x-k8s.io/another", "secretCount": 1});

    let mut machines = Vec::new();
    for (name, spec, class, reason, cause) in [
        (
            "full",
            json!({}),
            "transient",
            "InsufficientCapacity",
            "sufficient t3.large capacity in us-east-1a",
        ),
        (
            "quota",
            json!({}),
            "rejected",
            "QuotaExceeded",
            "vCPU limit of 32",
        ),
        (
            "forbidden",
            json!({}),
            "rejected",
            "MissingPermission",
            "may not perform ec2:RunInstances",
        ),
        (
            "image",
            json!({"ami": {"id": "ami-0123456789abcdef0"}}),
            "rejected",
            "InvalidImage",
            "ami-0123456789abcdef0",
        ),
        (
            "lookup",
            json!({"imageLookupBaseOS": "plan9"}),
            "rejected",
            "InvalidImage",
            "capa-ami-plan9-?1.34.3-*",
        ),
        (
            "type",
            json!({"instanceType": "t3.vast"}),
            "rejected",
            "InvalidInstanceType",
            "t3.vast",
        ),
        (
            "key",
            json!({"sshKeyName": "mislaid"}),
            "rejected",
            "AWSRefused",
            "mislaid",
        ),
        (
            "prefix",
            json!({"cloudInit": prefix}),
            "rejected",
            "InvalidSecretPrefix",
            "cloudInit.secretPrefix",
        ),
        (
            "ignition",
            json!({"ignition": {}}),
            "rejected",
            "InvalidBucket",
            "s3Bucket",
        ),
    ] {
        machines.push((
            bed.begin_machine(&cluster, name, spec).await?,
            class,
            reason,
            cause,
        ));
    }
    for (machine, class, reason, cause) in &machines {
        let object = bed.not_ready(&machine.infrastructure, cause).await?;
        assert_eq!(condition(&object, "InstanceReady")["reason"], *reason);
        assert_eq!(bed.fault_class(&object).await?, *class, "{reason}");
        assert!(object["status"]["failureReason"].is_null());
    }
    futures::future::try_join_all(machines.iter().map(|it| bed.remove(&it.0))).await?;
    assert_eq!(bed.aws.inventory().await?, before);
    Ok(())
}

#[tokio::test]
async fn a_permission_that_stopped_the_launch_does_not_stop_the_deletion() -> Result<()> {
    let bed = Bed::new("unpermitted").await?;
    let (cluster, _) = bed.given_cluster("web", 1, json!({})).await?;
    let before = bed.aws.inventory().await?;
    for action in ["PutParameter", "DeleteParameter", "DescribeHosts"] {
        bed.aws.inject(On::action(action), Fault::Deny);
    }
    let stored = json!({"cloudInit": {"secureSecretsBackend": "ssm-parameter-store"}});
    let hosted = json!({"tenancy": "host", "hostAffinity": "host", "dynamicHostAllocation": {}});
    for (name, spec, action) in [
        ("stored", stored, "ssm:PutParameter"),
        ("hosted", hosted, "ec2:DescribeHosts"),
    ] {
        let machine = bed.begin_machine(&cluster, name, spec).await?;
        bed.not_ready(&machine.infrastructure, action).await?;
        bed.remove(&machine).await?;
    }
    assert_eq!(bed.aws.inventory().await?, before);
    Ok(())
}

#[tokio::test]
async fn a_machine_whose_instance_is_no_longer_listed_is_not_ready() -> Result<()> {
    let bed = Bed::new("unlisted").await?;
    let (cluster, _) = bed.given_cluster("web", 1, json!({})).await?;
    let spec = json!({"providerID": "aws:///us-east-1a/i-0123456789abcdef0"});
    let machine = super::takeover::inherit(&bed, &cluster, "one", spec).await?;
    let object = &machine.infrastructure;
    bed.not_ready(object, "EC2 has no instance").await?;
    bed.shows(object, "/status/ready", json!(false)).await?;
    bed.remove(&machine).await
}

#[tokio::test]
async fn settings_that_a_launch_has_no_use_for_are_reported() -> Result<()> {
    let bed = Bed::new("overruled").await?;
    let (cluster, _) = bed.given_cluster("web", 1, json!({})).await?;
    let root = json!({"size": 40, "deviceName": "/dev/sdz"});
    let spec = json!({"rootVolume": root, "ami": {"eksLookupType": "AmazonLinux2023"}});
    let machine = bed.machine(&cluster, "one", spec).await?;
    bed.until(&machine.infrastructure, "the Events", async || {
        let events = json!(bed.plane.events(&bed.namespace, "one").await?).to_string();
        for words in ["rootVolume.deviceName is", "ami.eksLookupType did not"] {
            ensure!(events.contains(words), "{events}");
        }
        Ok(())
    })
    .await?;
    bed.remove(&machine).await
}

#[tokio::test]
async fn a_namesake_in_another_namespace_is_never_touched() -> Result<()> {
    let bed = Bed::new("tenant").await?;
    let other = bed.neighbour("neighbour").await?;
    let (theirs, _) = other.given_cluster("web", 1, json!({})).await?;
    let theirs = other.machine(&theirs, "one", json!({})).await?;
    let theirs = other.plane.get(&theirs.infrastructure).await?;
    let (cluster, network) = bed.given_cluster("web", 1, json!({})).await?;
    let plain = json!({"ImageId": images::X86, "MinCount": 1, "MaxCount": 1, "SubnetId": network.private[0], "InstanceType": "t3.large"});
    let plain = ec2(&bed, "RunInstances", plain).await?;
    let before = bed.aws.inventory().await?;

    let own = bed.machine(&cluster, "one", json!({})).await?;
    assert_eq!(count(&bed, Kind::Instance).await?, 3);
    bed.remove(&own).await?;

    // Each of these comes as if from the Go provider, and names what is not its own.
    let init = &theirs["spec"]["cloudInit"];
    for (name, id) in [
        ("one", text(&theirs, "/spec/instanceID")),
        ("two", text(&plain, "/Instances/0/InstanceId")),
    ] {
        let spec = json!({"providerID": format!("aws:///us-east-1a/{id}"), "cloudInit": init});
        let machine = super::takeover::inherit(&bed, &cluster, name, spec).await?;
        bed.says(&machine.infrastructure, "Ready", "NameClash")
            .await?;
        bed.remove(&machine).await?;
    }
    assert_eq!(bed.aws.inventory().await?, before);
    Ok(())
}
