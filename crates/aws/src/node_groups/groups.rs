use aws_sdk_eks::types as sdk;
use capstan_door::Change;

use super::config::repair;
use super::{NodeConfig, NodeTaint, issue, mapped, ordered};
use crate::calls::{Call, EKS};
use crate::{Aws, Reply, Tags, given, listed, text, word};

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct NodeGroup {
    pub arn: String,
    /// Such as `ACTIVE`.
    pub status: String,
    pub issues: Vec<String>,
    pub version: String,
    pub release: String,
    /// The launch template's id and version.
    pub template: Option<(String, i64)>,
    pub config: NodeConfig,
    /// The names of its Auto Scaling groups.
    pub scaling_groups: Vec<String>,
    pub tags: Tags,
}

/// Empty text leaves a choice to EKS.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct NewNodeGroup {
    pub role_arn: String,
    pub subnets: Vec<String>,
    pub ami_type: String,
    pub release: String,
    pub instance_type: String,
    pub capacity_type: String,
    pub disk_size: Option<i32>,
    pub ssh: Option<SshAccess>,
    pub template: Option<(String, i64)>,
    pub config: NodeConfig,
    pub tags: Tags,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct SshAccess {
    pub key_name: String,
    /// With none, the whole internet may connect.
    pub sources: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum NodeUpgrade {
    /// Without a version, EKS would take the cluster's. An empty release is the latest.
    Image {
        version: String,
        release: String,
    },
    Template {
        id: String,
        version: i64,
    },
}

impl Aws {
    pub fn node_group<'a>(
        &'a self,
        cluster: &'a str,
        name: &'a str,
    ) -> Reply<'a, Option<NodeGroup>> {
        Box::pin(async move {
            let request = self.clients.eks.describe_nodegroup();
            let request = request.cluster_name(cluster).nodegroup_name(name);
            let call = Call::new(EKS, "DescribeNodegroup", request.send());
            let reply = self.find(call).await?;
            Ok(reply.and_then(|reply| reply.nodegroup().map(node_group)))
        })
    }

    /// Its name is unique in the cluster, so a repeat cannot make a second.
    pub fn create_node_group<'a>(
        &'a self,
        cluster: &'a str,
        name: &'a str,
        new: &'a NewNodeGroup,
    ) -> Reply<'a, ()> {
        Box::pin(async move {
            let ssh = new.ssh.as_ref().map(|ssh| {
                sdk::RemoteAccessConfig::builder()
                    .set_ec2_ssh_key(given(&ssh.key_name))
                    .set_source_security_groups(listed(ssh.sources.clone()))
                    .build()
            });
            let template = new.template.as_ref();
            let request = (self.clients.eks.create_nodegroup())
                .cluster_name(cluster)
                .nodegroup_name(name)
                .node_role(&new.role_arn)
                .set_subnets(Some(new.subnets.clone()))
                .set_ami_type(given(&new.ami_type))
                .set_release_version(given(&new.release))
                .set_instance_types(listed(given::<String>(&new.instance_type)))
                .set_capacity_type(given(&new.capacity_type))
                .set_disk_size(new.disk_size)
                .set_remote_access(ssh)
                .set_launch_template(template.map(|(id, version)| link(id, *version)))
                .set_labels(mapped(&new.config.labels))
                .set_taints(listed(new.config.taints.iter().map(NodeTaint::request)))
                .scaling_config(new.config.sizes.request())
                .update_config(new.config.unavailable.request())
                .set_node_repair_config(new.config.repair.then(|| repair(true)))
                .set_tags(mapped(&new.tags));
            let call = Call::new(EKS, "CreateNodegroup", request.send());
            self.create(target(name), call).await.map(drop)
        })
    }

    /// A repeated `token` starts nothing. The reply then has EKS's reasons, if it gave the update up.
    pub fn upgrade_node_group<'a>(
        &'a self,
        cluster: &'a str,
        name: &'a str,
        upgrade: &NodeUpgrade,
        token: &str,
    ) -> Reply<'a, Option<Vec<String>>> {
        let request = self.clients.eks.update_nodegroup_version();
        let request = request.client_request_token(token);
        let request = request.cluster_name(cluster).nodegroup_name(name);
        let request = match upgrade {
            NodeUpgrade::Image { version, release } => {
                request.version(version).set_release_version(given(release))
            }
            NodeUpgrade::Template { id, version } => request.launch_template(link(id, *version)),
        };
        let call = Call::new(EKS, "UpdateNodegroupVersion", request.send());
        let change = Change::update("UpdateNodegroupVersion", target(name));
        Box::pin(async move {
            let reply = self.change(change.replacing_machines(), call).await?;
            let update = reply.update();
            let failed = update.filter(|it| it.status() == Some(&sdk::UpdateStatus::Failed));
            Ok(failed.map(|update| {
                let errors = update.errors().iter();
                errors
                    .map(|it| issue(it.error_code(), it.error_message()))
                    .collect()
            }))
        })
    }

    pub fn delete_node_group<'a>(&'a self, cluster: &'a str, name: &'a str) -> Reply<'a, ()> {
        let request = self.clients.eks.delete_nodegroup();
        let request = request.cluster_name(cluster).nodegroup_name(name);
        let call = Call::new(EKS, "DeleteNodegroup", request.send());
        Box::pin(self.delete(target(name), call))
    }
}

pub(super) fn target(name: &str) -> String {
    format!("node group {name}")
}

fn link(id: &str, version: i64) -> sdk::LaunchTemplateSpecification {
    sdk::LaunchTemplateSpecification::builder()
        .id(id)
        .version(version.to_string())
        .build()
}

fn node_group(group: &sdk::Nodegroup) -> NodeGroup {
    let issues = group.health().into_iter().flat_map(|it| it.issues());
    let resources = group.resources().into_iter();
    let scaling_groups = resources.flat_map(|it| it.auto_scaling_groups());
    let template = group.launch_template().map(|it| {
        let version = it.version().and_then(|number| number.parse().ok());
        (text(it.id()), version.unwrap_or_default())
    });
    NodeGroup {
        arn: text(group.nodegroup_arn()),
        status: word(group.status()),
        issues: issues.map(|it| issue(it.code(), it.message())).collect(),
        version: text(group.version()),
        release: text(group.release_version()),
        template,
        config: NodeConfig::read(group),
        scaling_groups: scaling_groups.map(|it| text(it.name())).collect(),
        tags: ordered(group.tags()),
    }
}
