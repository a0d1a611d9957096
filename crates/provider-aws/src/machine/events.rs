//! The EventBridge rule and SQS queue through which a cluster hears that an instance has ended.
//!
//! The provider may not tag either, so the mark is the rule's description and the id of the
//! queue's policy. The rule names no instances: a pattern holds fewer than two hundred.

use capstan_aws::compute::{Queue, Rule};
use capstan_reconcile::{Fault, Ownership};
use serde_json::{Value, json};

use super::Owner;
use super::owner::{read_mark, write_mark};
use super::permission::or_nothing;

pub(super) const SOURCE: &str = "aws.ec2";
pub(super) const DETAIL_TYPE: &str = "EC2 Instance State-change Notification";
pub(super) const STATES: [&str; 2] = ["shutting-down", "terminated"];

pub fn claim(cluster: &str, region: &str) -> String {
    format!("events of {cluster} in {region}")
}

pub async fn converge(owner: &Owner<'_>) -> Result<(), Fault> {
    let (aws, rule, queue) = (owner.aws, rule_name(owner), queue_name(owner));
    let (found_queue, found_rule) = (find_queue(owner).await?, find_rule(owner).await?);
    let ownerships = found_queue
        .iter()
        .map(|it| &it.1)
        .chain(found_rule.iter().map(|it| &it.1));
    for ownership in ownerships {
        ownership.clone().require()?;
    }
    match found_queue {
        None => aws.create_queue(&queue, &policy(owner)).await?,
        Some((queue, _)) if queue.policy.is_empty() => {
            aws.set_queue_policy(&queue, &policy(owner)).await?
        }
        Some(_) => {}
    }
    if found_rule.is_none() {
        aws.put_rule(&rule, &wanted_rule(owner), true).await?;
    }
    if !aws.rule_targets(&rule).await?.contains(&queue) {
        aws.add_rule_target(&rule, &queue, &arn(owner, "sqs", &queue))
            .await?;
    }
    Ok(())
}

/// `clusterawsadm` grants neither service unless it is asked to.
pub async fn destroy(owner: &Owner<'_>) -> Result<(), Fault> {
    if let Some((_, ownership)) = or_nothing(find_rule(owner).await)?
        && ownership.may_destroy()?
    {
        let rule = rule_name(owner);
        owner
            .aws
            .remove_rule_target(&rule, &queue_name(owner))
            .await?;
        owner.aws.delete_rule(&rule).await?;
    }
    if let Some((queue, ownership)) = or_nothing(find_queue(owner).await)?
        && ownership.may_destroy()?
    {
        owner.aws.delete_queue(&queue).await?;
    }
    Ok(())
}

/// The Go provider's rule lists instances. It is left so until it misses one of these.
pub(super) async fn cover(owner: &Owner<'_>, instances: &[&str]) -> Result<(), Fault> {
    let Some((rule, Ownership::Ours)) = find_rule(owner).await? else {
        return Ok(());
    };
    let pattern: Value = serde_json::from_str(&rule.pattern).unwrap_or_default();
    let listed = pattern["detail"]["instance-id"].as_array();
    let is_heard =
        |id: &&str| rule.is_enabled && listed.is_none_or(|ids| ids.iter().any(|it| it == id));
    if instances.iter().all(is_heard) {
        return Ok(());
    }
    owner
        .aws
        .put_rule(&rule_name(owner), &wanted_rule(owner), false)
        .await
}

pub(super) async fn find_queue(owner: &Owner<'_>) -> Result<Option<(Queue, Ownership)>, Fault> {
    let name = queue_name(owner);
    Ok(owner.aws.queue(&name).await?.map(|queue| {
        let policy: Value = serde_json::from_str(&queue.policy).unwrap_or_default();
        // The Go provider's has no policy at first, and then one with the queue's ARN as its id.
        let id = policy["Id"].as_str().unwrap_or_default();
        let is_gos = queue.policy.is_empty() || id == arn(owner, "sqs", &name);
        let ownership = judge(owner, &format!("queue {name}"), id, is_gos);
        (queue, ownership)
    }))
}

async fn find_rule(owner: &Owner<'_>) -> Result<Option<(Rule, Ownership)>, Fault> {
    let name = rule_name(owner);
    Ok(owner.aws.rule(&name).await?.map(|rule| {
        let is_gos = rule.pattern.contains(DETAIL_TYPE);
        let ownership = judge(owner, &format!("rule {name}"), &rule.description, is_gos);
        (rule, ownership)
    }))
}

fn judge(owner: &Owner<'_>, resource: &str, mark: &str, is_gos: bool) -> Ownership {
    let claim = is_gos.then(|| claim(owner.cluster, owner.aws.region()));
    owner
        .proof
        .owns(resource, read_mark(mark).as_ref(), claim.as_deref())
}

fn wanted_rule(owner: &Owner<'_>) -> Rule {
    let pattern =
        json!({"source": [SOURCE], "detail-type": [DETAIL_TYPE], "detail": {"state": STATES}});
    Rule {
        description: write_mark(owner.proof.mark()),
        pattern: pattern.to_string(),
        is_enabled: true,
    }
}

fn policy(owner: &Owner<'_>) -> String {
    let rule = arn(owner, "events", &format!("rule/{}", rule_name(owner)));
    let statement = json!({
        "Effect": "Allow",
        "Principal": {"Service": ["events.amazonaws.com"]},
        "Action": ["sqs:SendMessage"],
        "Resource": [arn(owner, "sqs", &queue_name(owner))],
        "Condition": {"ArnEquals": {"aws:SourceArn": rule}},
    });
    let id = write_mark(owner.proof.mark());
    json!({"Version": "2012-10-17", "Id": id, "Statement": [statement]}).to_string()
}

fn arn(owner: &Owner<'_>, service: &str, resource: &str) -> String {
    let aws = owner.aws;
    format!(
        "arn:{}:{service}:{}:{}:{resource}",
        aws.partition(),
        aws.region(),
        aws.account()
    )
}

fn rule_name(owner: &Owner<'_>) -> String {
    format!("{}-ec2-rule", owner.cluster)
}

fn queue_name(owner: &Owner<'_>) -> String {
    format!("{}-queue", owner.cluster.replace('.', "-"))
}
