use aws_sdk_eks::types as sdk;

use super::{issue, mapped, ordered};
use crate::calls::{Call, EKS};
use crate::{Aws, Reply, Tags, given, listed, text, word};

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct FargateProfile {
    pub arn: String,
    /// Such as `ACTIVE`.
    pub status: String,
    pub issues: Vec<String>,
    pub tags: Tags,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct NewFargateProfile {
    pub role_arn: String,
    pub subnets: Vec<String>,
    pub selectors: Vec<PodSelector>,
    pub tags: Tags,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct PodSelector {
    pub namespace: String,
    pub labels: Tags,
}

impl Aws {
    pub fn fargate_profile<'a>(
        &'a self,
        cluster: &'a str,
        name: &'a str,
    ) -> Reply<'a, Option<FargateProfile>> {
        Box::pin(async move {
            let request = self.clients.eks.describe_fargate_profile();
            let request = request.cluster_name(cluster).fargate_profile_name(name);
            let call = Call::new(EKS, "DescribeFargateProfile", request.send());
            let reply = self.find(call).await?;
            Ok(reply.and_then(|reply| reply.fargate_profile().map(profile)))
        })
    }

    /// Its name is unique in the cluster, so a repeat cannot make a second.
    pub fn create_fargate_profile<'a>(
        &'a self,
        cluster: &'a str,
        name: &'a str,
        new: &'a NewFargateProfile,
    ) -> Reply<'a, ()> {
        Box::pin(async move {
            let selectors = new.selectors.iter().map(|it| {
                sdk::FargateProfileSelector::builder()
                    .set_namespace(given(&it.namespace))
                    .set_labels(mapped(&it.labels))
                    .build()
            });
            let request = (self.clients.eks.create_fargate_profile())
                .cluster_name(cluster)
                .fargate_profile_name(name)
                .pod_execution_role_arn(&new.role_arn)
                .set_subnets(listed(new.subnets.clone()))
                .set_selectors(listed(selectors))
                .set_tags(mapped(&new.tags));
            let call = Call::new(EKS, "CreateFargateProfile", request.send());
            self.create(target(name), call).await.map(drop)
        })
    }

    pub fn delete_fargate_profile<'a>(&'a self, cluster: &'a str, name: &'a str) -> Reply<'a, ()> {
        let request = self.clients.eks.delete_fargate_profile();
        let request = request.cluster_name(cluster).fargate_profile_name(name);
        let call = Call::new(EKS, "DeleteFargateProfile", request.send());
        Box::pin(self.delete(target(name), call))
    }
}

fn target(name: &str) -> String {
    format!("Fargate profile {name}")
}

fn profile(profile: &sdk::FargateProfile) -> FargateProfile {
    let issues = profile.health().into_iter().flat_map(|it| it.issues());
    FargateProfile {
        arn: text(profile.fargate_profile_arn()),
        status: word(profile.status()),
        issues: issues.map(|it| issue(it.code(), it.message())).collect(),
        tags: ordered(profile.tags()),
    }
}
