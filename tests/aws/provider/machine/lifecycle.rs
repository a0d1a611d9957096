use anyhow::{Result, ensure};
use capstan_testbed::plane::{MachineSpec, condition, items, text};
use capstan_tests_aws::{Bed, Kind, images, tags};
use serde_json::json;

use super::{CLUSTER_TAG, ROLE_TAG, count, ec2, groups, join, launch_of, sorted, tag_list};

#[tokio::test]
async fn a_machine_is_launched_changed_and_removed() -> Result<()> {
    let bed = Bed::new("machine").await?;
    let (cluster, network) = bed
        .given_cluster("web", 2, json!({"additionalTags": {"team": "a"}}))
        .await?;
    let extra = bed.aws.security_group(&network.vpc, "extra").await?;
    let before = bed.aws.inventory().await?;

    let in_b = MachineSpec {
        failure_domain: Some(network.zones[1].clone()),
        ..MachineSpec::default()
    };
    let spec = json!({"additionalTags": {"old": "1"}, "additionalSecurityGroups": [{"id": extra}]});
    let machine = bed.begin_machine_as(&cluster, "one", spec, &in_b).await?;
    let object = bed.ready(&machine.infrastructure).await?;
    let instance = bed.aws.one(Kind::Instance).await?;
    let id = text(&instance, "/InstanceId");
    assert_eq!(
        object["spec"]["providerID"],
        format!("aws:///us-east-1b/{id}")
    );
    assert_eq!(instance["SubnetId"], network.private[1]);
    assert_eq!(instance["ImageId"], images::X86);
    assert_eq!(
        (
            &object["status"]["ready"],
            text(&object, "/status/instanceState")
        ),
        (&json!(true), "running")
    );
    let address = json!({"type": "InternalIP", "address": instance["PrivateIpAddress"]});
    assert!(
        items(&object, "/status/addresses").contains(&address),
        "{object}"
    );
    for name in ["InstanceReady", "SecurityGroupsReady"] {
        assert_eq!(condition(&object, name)["status"], "True");
    }
    let machine_name = format!("{}/one", bed.namespace);
    for (key, value) in [
        ("Name", "one"),
        ("MachineName", &machine_name),
        (CLUSTER_TAG, "owned"),
        ("kubernetes.io/cluster/web", "owned"),
        (ROLE_TAG, "node"),
        ("team", "a"),
        ("capstan.dev/namespace", &bed.namespace),
    ] {
        assert_eq!(
            tags(&instance).get(key).map(String::as_str),
            Some(value),
            "{key}"
        );
    }
    let core = [
        &network.security_groups["node"],
        &network.security_groups["lb"],
    ];
    assert_eq!(
        groups(&instance["NetworkInterfaces"][0]),
        sorted([core[0], core[1], &extra])
    );

    // Somebody else's tag stays, and what they changed of ours is put back.
    ec2(
        &bed,
        "CreateTags",
        json!({"Resources": [id], "Tags": tag_list(&[("theirs", "1")])}),
    )
    .await?;
    ec2(
        &bed,
        "ModifyInstanceMetadataOptions",
        json!({"InstanceId": id, "HttpEndpoint": "disabled"}),
    )
    .await?;
    let change =
        json!({"additionalTags": {"old": null, "new": "2"}, "additionalSecurityGroups": null});
    bed.edit(&object, change).await?;
    join(&bed, &machine).await?;
    bed.until(&object, "the change", async || {
        let (instance, volume) = (
            bed.aws.one(Kind::Instance).await?,
            bed.aws.one(Kind::Volume).await?,
        );
        for tags in [tags(&instance), tags(&volume)] {
            ensure!(
                tags.contains_key("new") && !tags.contains_key("old"),
                "{tags:?}"
            );
        }
        ensure!(tags(&instance).contains_key("theirs"));
        ensure!(groups(&instance["NetworkInterfaces"][0]) == sorted(core));
        ensure!(count(&bed, Kind::Secret).await? == 0);
        Ok(())
    })
    .await?;
    bed.assert_at_rest().await?;
    assert_eq!(
        bed.aws.one(Kind::Instance).await?["MetadataOptions"]["HttpEndpoint"],
        "enabled"
    );

    bed.remove(&machine).await?;
    assert_eq!(bed.aws.inventory().await?, before);
    Ok(())
}

#[tokio::test]
async fn an_instance_that_stops_or_ends_is_reported_and_never_replaced() -> Result<()> {
    let bed = Bed::with("ended", &["--sync-period=1s"]).await?;
    let (cluster, _) = bed.given_cluster("web", 1, json!({})).await?;
    let machine = bed
        .machine(&cluster, "one", json!({"instanceType": "t4g.large"}))
        .await?;
    let (object, instance) = (&machine.infrastructure, bed.aws.one(Kind::Instance).await?);
    assert_eq!(launch_of(&bed, "one")?["ImageId"], images::ARM);
    let ids = json!({"InstanceIds": [instance["InstanceId"]]});

    ec2(&bed, "StopInstances", ids.clone()).await?;
    bed.says(object, "InstanceReady", "InstanceStopped").await?;
    bed.shows(object, "/status/ready", json!(false)).await?;
    ec2(&bed, "StartInstances", ids.clone()).await?;
    bed.shows(object, "/status/ready", json!(true)).await?;

    ec2(&bed, "TerminateInstances", ids).await?;
    let failed = bed
        .shows(object, "/status/failureReason", json!("UpdateError"))
        .await?;
    assert_eq!(failed["status"]["ready"], false);
    assert_eq!(count(&bed, Kind::Secret).await?, 0);
    bed.assert_at_rest().await?;
    assert_eq!(bed.aws.sent("RunInstances").len(), 1);
    bed.remove(&machine).await
}

#[tokio::test]
async fn a_machine_deletes_clean_whatever_else_has_gone() -> Result<()> {
    let bed = Bed::new("bereft").await?;
    let (cluster, _) = bed.given_cluster("web", 1, json!({})).await?;
    let before = bed.aws.inventory().await?;
    let image = bed.aws.add_image(json!({"Name": "own"}));
    let machine = bed
        .machine(&cluster, "one", json!({"ami": {"id": image}}))
        .await?;

    ec2(&bed, "DeregisterImage", json!({"ImageId": image})).await?;
    bed.plane.delete(bed.secret("one-bootstrap")).await?;
    bed.retry(&machine.infrastructure).await?;
    bed.ready(&machine.infrastructure).await?;
    for object in [&cluster.infrastructure, &cluster.owner, &machine.owner] {
        bed.plane.force_delete(object).await?;
    }
    bed.manager.restart().await?;
    bed.delete(&machine.infrastructure).await?;
    assert_eq!(bed.aws.inventory().await?, before);
    Ok(())
}

#[tokio::test]
async fn plan_lists_the_launch_that_a_disabled_controller_does_not_make() -> Result<()> {
    let bed = Bed::with(
        "disabled",
        &[
            "--disable-controllers=Unmanaged",
            "--awscluster-concurrency=2",
        ],
    )
    .await?;
    let (cluster, _) = bed.given_cluster("web", 1, json!({})).await?;
    bed.begin_machine(&cluster, "one", json!({})).await?;
    let plan = async |flag: &str| {
        let mut plan = bed.provider.command(&["plan", flag]);
        let output = plan.envs(bed.aws.env()).output().await?;
        anyhow::Ok(String::from_utf8([output.stdout, output.stderr].concat())?)
    };
    let said = plan(&format!("--namespace={}", bed.namespace)).await?;
    assert!(
        said.contains("CreateSecret") && said.contains("RunInstances"),
        "{said}"
    );
    let said = plan("--disable-controllers=managed").await?;
    assert!(said.contains("the only one is unmanaged"), "{said}");

    let metrics = bed.manager.metrics().await?;
    let workers = |name| {
        metrics.sum(
            "controller_runtime_max_concurrent_reconciles",
            &[("controller", name)],
        )
    };
    assert_eq!(
        (workers("awsmachine"), workers("eksconfig")),
        (None, Some(2.0))
    );
    assert!(bed.aws.mutations().is_empty());
    Ok(())
}
