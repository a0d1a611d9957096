//! AWSMachinePool, AWSManagedMachinePool and AWSFargateProfile.

mod fargate;
mod faults;
mod fields;
mod given;
mod ignition;
mod lifecycle;
mod managed;
mod managed_fields;
mod overruled;
mod shared_fields;
mod takeover;

use anyhow::{Context, Result, ensure};
use base64::prelude::{BASE64_STANDARD, Engine};
use capstan_testbed::plane::{Pair, items, text};
use capstan_tests_aws::{Bed, Kind, flags, name, tags};
use serde_json::{Value, json};

const PREFIX: &str = "sigs.k8s.io/cluster-api-provider-aws";
const APPLIED_TAGS: &str = "sigs.k8s.io/cluster-api-provider-aws-last-applied-tags";
const REPLICAS_MANAGED_BY: &str = "cluster.x-k8s.io/replicas-managed-by";

/// Oldest first.
async fn versions(bed: &Bed, template: &str) -> Result<Vec<Value>> {
    let asked = json!({"LaunchTemplateName": template});
    let reply = bed
        .aws
        .call("ec2", "DescribeLaunchTemplateVersions", asked)
        .await?;
    let mut versions = items(&reply, "/LaunchTemplateVersions").to_vec();
    versions.sort_by_key(|it| it["VersionNumber"].as_i64());
    Ok(versions)
}

async fn latest_data(bed: &Bed, template: &str) -> Result<Value> {
    let latest = versions(bed, template).await?.pop().context("no version")?;
    Ok(latest["LaunchTemplateData"].clone())
}

fn user_data(data: &Value) -> Result<String> {
    Ok(String::from_utf8(
        BASE64_STANDARD.decode(text(data, "/UserData"))?,
    )?)
}

async fn hooks(bed: &Bed, group: &str) -> Result<Value> {
    let asked = json!({"AutoScalingGroupName": group});
    bed.aws
        .call("autoscaling", "DescribeLifecycleHooks", asked)
        .await
}

/// The text at `pointer` in each item of a list, sorted.
fn each(object: &Value, list: &str, pointer: &str) -> Vec<String> {
    let mut all: Vec<_> = items(object, list)
        .iter()
        .map(|it| text(it, pointer).to_owned())
        .collect();
    all.sort();
    all
}

/// Sorted.
fn provider_ids(group: &Value) -> Vec<String> {
    let id = |it| {
        format!(
            "aws:///{}/{}",
            text(it, "/AvailabilityZone"),
            text(it, "/InstanceId")
        )
    };
    let mut ids: Vec<_> = items(group, "/Instances").iter().map(id).collect();
    ids.sort();
    ids
}

/// Waits until the pool reports the group's `count` instances and owes no refresh. Returns the group.
async fn settled(bed: &Bed, pool: &Pair, count: usize) -> Result<Value> {
    let check = async || {
        let group = bed
            .aws
            .get(Kind::AutoScalingGroup, name(&pool.infrastructure))
            .await?;
        let ids = provider_ids(&group);
        let object = bed.plane.get(&pool.infrastructure).await?;
        ensure!(
            ids.len() == count && object["status"]["replicas"] == count,
            "{ids:?}"
        );
        ensure!(
            each(&object, "/spec/providerIDList", "") == ids,
            "{}",
            object["spec"]
        );
        ensure!(
            !tags(&group).contains_key("capstan.dev/refresh-due"),
            "a refresh is due"
        );
        Ok(group)
    };
    let group = bed.until(&pool.infrastructure, "settled", check).await?;
    bed.ready(&pool.infrastructure).await?;
    Ok(group)
}

async fn reaches_version(bed: &Bed, pool: &Pair, number: u32) -> Result<Value> {
    let number = json!(number.to_string());
    bed.shows(
        &pool.infrastructure,
        "/status/launchTemplateVersion",
        number,
    )
    .await
}

async fn sends(bed: &Bed, object: &Value, action: &str, times: usize) -> Result<Vec<Value>> {
    let check = async || {
        let sent = bed.aws.sent(action);
        ensure!(sent.len() >= times, "{} so far", sent.len());
        Ok(sent)
    };
    bed.until(object, action, check).await
}

fn mutations_since(bed: &Bed, count: usize) -> Vec<String> {
    bed.aws
        .mutations()
        .into_iter()
        .skip(count)
        .map(|it| it.action)
        .collect()
}

/// What `plan` prints for this namespace.
async fn plan(bed: &Bed) -> Result<String> {
    let mut command = bed
        .provider
        .command(&["plan", "--namespace", &bed.namespace]);
    let output = command
        .args(flags(&[]))
        .envs(bed.aws.env())
        .output()
        .await?;
    Ok(String::from_utf8([output.stdout, output.stderr].concat())?)
}
