use anyhow::Result;
use capstan_testbed::plane::{MachineSpec, Pair, text};
use capstan_tests_aws::{Bed, Kind, Network, images, manifests};
use serde_json::{Value, json};

use super::{CLUSTER_TAG, ROLE_TAG, count, ec2, join, tag_list};

/// A machine as the Go provider leaves it: with its finalizer, and no record.
pub async fn inherit(bed: &Bed, cluster: &Pair, name: &str, spec: Value) -> Result<Pair> {
    let mut machine = manifests::machine(name, spec);
    machine["metadata"]["finalizers"] = json!(["awsmachine.infrastructure.cluster.x-k8s.io"]);
    bed.core
        .machine(cluster, machine, &MachineSpec::default())
        .await
}

/// Returns the instance's id.
async fn launch_as_go(bed: &Bed, network: &Network, namespace: &str, name: &str) -> Result<String> {
    let tags = tag_list(&[
        ("Name", name),
        ("MachineName", &format!("{namespace}/{name}")),
        (CLUSTER_TAG, "owned"),
        ("kubernetes.io/cluster/web", "owned"),
        (ROLE_TAG, "node"),
    ]);
    let groups = [
        &network.security_groups["node"],
        &network.security_groups["lb"],
    ];
    let launch = json!({
        "ImageId": images::X86, "InstanceType": "t3.large", "MinCount": 1, "MaxCount": 1,
        "NetworkInterfaces": [{"DeviceIndex": 0, "SubnetId": network.private[0], "Groups": groups}],
        "TagSpecifications": [{"ResourceType": "instance", "Tags": tags}],
    });
    Ok(text(
        &ec2(bed, "RunInstances", launch).await?,
        "/Instances/0/InstanceId",
    )
    .into())
}

#[tokio::test]
async fn the_go_providers_machines_are_taken_over_unchanged() -> Result<()> {
    let bed = Bed::new("takeover").await?;
    let (cluster, network) = bed.given_cluster("web", 1, json!({})).await?;
    launch_as_go(&bed, &network, "elsewhere", "unrecorded").await?;
    let before = bed.aws.inventory().await?;

    let prefix = "aws.cluster.x-k8s.io/0f8fad5b-d9cb-469f-a165-70867728950e";
    let secret = json!({"Name": format!("{prefix}-0"), "SecretString": "data", "ClientRequestToken": "0".repeat(32)});
    bed.aws
        .call("secretsmanager", "CreateSecret", secret)
        .await?;
    let id = launch_as_go(&bed, &network, &bed.namespace, "joining").await?;
    let init = json!({"secretPrefix": prefix, "secretCount": 1});
    let spec = json!({"providerID": format!("aws:///us-east-1a/{id}"), "instanceID": id, "cloudInit": init});
    let joining = inherit(&bed, &cluster, "joining", spec).await?;
    // The Go provider was stopped between this launch and its write.
    let id = launch_as_go(&bed, &network, &bed.namespace, "unrecorded").await?;
    let unrecorded = inherit(&bed, &cluster, "unrecorded", json!({})).await?;

    bed.ready(&joining.infrastructure).await?;
    assert_eq!(
        bed.ready(&unrecorded.infrastructure).await?["spec"]["instanceID"],
        id
    );
    let mutations: Vec<_> = bed
        .aws
        .mutations()
        .iter()
        .map(ToString::to_string)
        .collect();
    assert_eq!(mutations, [""; 0]);

    join(&bed, &joining).await?;
    bed.shows(
        &joining.infrastructure,
        "/spec/cloudInit/secretPrefix",
        Value::Null,
    )
    .await?;
    assert_eq!(count(&bed, Kind::Secret).await?, 0);
    tokio::try_join!(bed.remove(&joining), bed.remove(&unrecorded))?;
    assert_eq!(bed.aws.inventory().await?, before);
    Ok(())
}
