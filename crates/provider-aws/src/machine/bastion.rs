//! The cluster's SSH host.

use std::time::Duration;

use capstan_aws::compute::{Ec2Instance, Filter, Launch, Network};
use capstan_aws::{Aws, Tags};
use capstan_aws_api::cluster::{Bastion, NetworkSpec};
use capstan_aws_api::machine::Instance;
use capstan_reconcile::{Condition, Fault, Pass, Progress, Truth};

use super::{Owner, image, launch, report};
use crate::{marks, names};

const CONDITION: &str = "BastionHostReady";
const ROLE: &str = "bastion";
/// Canonical's accounts.
const UBUNTU: &str = "099720109477";
const UBUNTU_IN_GOVCLOUD: &str = "513442679011";

pub struct Wanted<'a> {
    pub spec: &'a Bastion,
    /// With the VPC and subnets as they were found or made.
    pub network: &'a NetworkSpec,
    /// The id of the bastion's security group.
    pub group: &'a str,
    pub ssh_key: Option<&'a str>,
    /// The additional ones.
    pub tags: &'a Tags,
    pub poll: Duration,
}

pub fn claim(cluster: &str, vpc: &str) -> String {
    format!("bastion of {cluster} in {vpc}")
}

/// Launches the bastion, or removes it if it is not wanted.
pub async fn converge(
    pass: &Pass,
    owner: &Owner<'_>,
    wanted: &Wanted<'_>,
    status: &mut Option<Instance>,
) -> Result<Progress, Fault> {
    // Without a private subnet every machine can be reached directly.
    if !wanted.spec.enabled || wanted.network.private_subnets().next().is_none() {
        let progress = destroy(owner, &wanted.network.vpc.id, wanted.poll).await?;
        if status.take().is_some() {
            pass.condition(Condition::new(CONDITION, Truth::False, "Deleted"));
        }
        return Ok(progress);
    }
    let outcome = provide(owner, wanted, status).await;
    pass.condition(match &outcome {
        Ok(Progress::Pending(why, _)) => {
            Condition::new(CONDITION, Truth::False, why.reason.clone())
        }
        _ => super::condition(CONDITION, "BastionHostFailed", &outcome),
    });
    outcome
}

pub async fn destroy(owner: &Owner<'_>, vpc: &str, poll: Duration) -> Result<Progress, Fault> {
    let mut progress = Progress::Done;
    for instance in find(owner, vpc)
        .await?
        .iter()
        .filter(|it| !it.is_terminated())
    {
        if !instance.is_ending() {
            owner.aws.terminate_instance(&instance.id).await?;
        }
        let message = format!("bastion {} is shutting down", instance.id);
        progress = Progress::pending("DeletingBastion", message, poll);
    }
    Ok(progress)
}

async fn provide(
    owner: &Owner<'_>,
    wanted: &Wanted<'_>,
    status: &mut Option<Instance>,
) -> Result<Progress, Fault> {
    let found = find(owner, &wanted.network.vpc.id).await?;
    let mut live: Vec<_> = found.iter().filter(|it| !it.is_ending()).cloned().collect();
    live.sort_by_key(|it| status.as_ref().is_some_and(|known| known.id == it.id));
    let instance = match live.pop() {
        Some(instance) => instance,
        None => {
            let hour = jiff::Timestamp::now().as_second() / 3600;
            let token = client_token(&owner.proof.mark().token, hour, &found);
            launch::run(owner.aws, &request(owner, wanted, token).await?).await?
        }
    };
    for spare in live.iter().filter(|it| is_marked(it)) {
        owner.aws.terminate_instance(&spare.id).await?;
    }
    *status = Some(report::instance(owner.aws, &instance).await?);
    if instance.state == "pending" || instance.is_ending() {
        return Ok(Progress::pending(
            "BastionCreationStarted",
            "the bastion is starting",
            wanted.poll,
        ));
    }
    Ok(Progress::Done)
}

/// A bastion can be made many times, and each needs a token of its own. EC2 shows an ended
/// instance for an hour, so those of this hour can be counted.
fn client_token(own: &str, hour: i64, found: &[Ec2Instance]) -> String {
    let stem = format!("{own}-{hour}-");
    let ended = found.iter().filter(|it| it.client_token.starts_with(&stem));
    format!("{stem}{}", ended.count())
}

fn is_marked(instance: &Ec2Instance) -> bool {
    instance.tags.keys().any(|key| marks::is_mark(key))
}

/// This cluster's bastions, in any state.
async fn find(owner: &Owner<'_>, vpc: &str) -> Result<Vec<Ec2Instance>, Fault> {
    let tags = names::owned(owner.cluster, "", ROLE, &Tags::new());
    let mut own = Vec::new();
    for instance in owner.aws.instances_tagged(&tags).await? {
        let claims = (!vpc.is_empty() && instance.vpc == vpc).then(|| claim(owner.cluster, vpc));
        let resource = format!("bastion {}", instance.id);
        if marks::judge(owner.proof, &resource, &instance.tags, claims.as_slice()).may_destroy()? {
            own.push(instance);
        }
    }
    Ok(own)
}

async fn request(
    owner: &Owner<'_>,
    wanted: &Wanted<'_>,
    client_token: String,
) -> Result<Launch, Fault> {
    let subnet = wanted.network.public_subnets().next().ok_or_else(|| {
        Fault::rejected(
            "SubnetNotFound",
            "a bastion needs a public subnet; add one, or disable the bastion",
        )
    })?;
    let instance_type = match wanted.spec.instance_type.trim() {
        // One zone of that region has no t3.
        "" if owner.aws.region() == "us-east-1" => "t2.micro",
        "" => "t3.micro",
        given => given,
    };
    let image = match wanted.spec.ami.trim() {
        "" => ubuntu(owner.aws, instance_type).await?,
        given => given.into(),
    };
    let name = format!("{}-bastion", owner.cluster);
    Ok(Launch {
        client_token,
        instance_type: instance_type.into(),
        image,
        key: wanted.ssh_key.unwrap_or(launch::DEFAULT_KEY).into(),
        network: Network::New {
            subnet: subnet.aws_id().into(),
            groups: vec![wanted.group.into()],
            interface_type: String::new(),
            public_ip: None,
            primary_ipv6: wanted.network.vpc.ipv6.is_some() && subnet.is_ipv6,
        },
        tags: owner.tags(&name, ROLE, wanted.tags),
        name,
        ..Launch::default()
    })
}

async fn ubuntu(aws: &Aws, instance_type: &str) -> Result<String, Fault> {
    let architecture =
        image::architecture(instance_type, &aws.instance_type(instance_type).await?)?;
    let debian_name = if architecture == image::ARM {
        "arm64"
    } else {
        "amd64"
    };
    let description = format!("Canonical??Ubuntu??24.04??{debian_name}?noble?image*");
    let account = if aws.partition() == "aws-us-gov" {
        UBUNTU_IN_GOVCLOUD
    } else {
        UBUNTU
    };
    let wanted = Filter::new("description", &description);
    Ok(image::newest(aws, account, architecture, wanted).await?.id)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_replacement_gets_a_new_token() {
        let first = client_token("t", 7, &[]);
        let ended = [Ec2Instance {
            client_token: first.clone(),
            ..Ec2Instance::default()
        }];
        assert_ne!(client_token("t", 7, &ended), first);
        assert_eq!(client_token("t", 8, &ended), client_token("t", 8, &[]));
    }
}
