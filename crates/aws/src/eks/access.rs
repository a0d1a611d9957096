use std::collections::BTreeSet;

use aws_sdk_eks::types as wire;
use capstan_door::Change;

use super::{plain_map, wire_map};
use crate::calls::{Call, EKS};
use crate::{Aws, Reply, Tags, given, text};

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct AccessEntry {
    pub principal: String,
    /// Such as `STANDARD` or `EC2_LINUX`.
    pub type_: String,
    /// Empty in a request, it is EKS's to choose.
    pub username: String,
    pub groups: BTreeSet<String>,
    pub tags: Tags,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct AccessPolicy {
    pub arn: String,
    /// `None` is the whole cluster.
    pub namespaces: Option<BTreeSet<String>>,
}

impl Aws {
    /// The principals that have an entry.
    pub fn access_entries<'a>(&'a self, cluster: &'a str) -> Reply<'a, Vec<String>> {
        Box::pin(self.list(
            move |token| {
                let request = self.clients.eks.list_access_entries().cluster_name(cluster);
                let request = request.set_next_token(token);
                Call::new(EKS, "ListAccessEntries", request.send())
            },
            |page| (page.access_entries.unwrap_or_default(), page.next_token),
        ))
    }

    pub fn access_entry(&self, cluster: &str, principal: &str) -> Reply<'_, Option<AccessEntry>> {
        let request = self.clients.eks.describe_access_entry();
        let request = request.cluster_name(cluster).principal_arn(principal);
        let reply = self.find(Call::new(EKS, "DescribeAccessEntry", request.send()));
        Box::pin(async move {
            let entry = reply.await?.and_then(|it| it.access_entry);
            Ok(entry.map(|entry| AccessEntry {
                principal: text(entry.principal_arn()),
                type_: text(entry.r#type()),
                username: text(entry.username()),
                groups: entry.kubernetes_groups().iter().cloned().collect(),
                tags: plain_map(entry.tags()),
            }))
        })
    }

    pub fn create_access_entry(&self, cluster: &str, entry: &AccessEntry) -> Reply<'_, ()> {
        let groups = (!entry.groups.is_empty()).then(|| entry.groups.iter().cloned().collect());
        let request = (self.clients.eks.create_access_entry().cluster_name(cluster))
            .principal_arn(&entry.principal)
            .r#type(&entry.type_)
            .set_username(given(&entry.username))
            .set_kubernetes_groups(groups)
            .set_tags(wire_map(&entry.tags));
        let call = Call::new(EKS, "CreateAccessEntry", request.send());
        let change = Change::create("CreateAccessEntry", target(cluster, &entry.principal));
        Box::pin(self.adjust(change, call))
    }

    /// Sets the name and the groups.
    pub fn update_access_entry(&self, cluster: &str, entry: &AccessEntry) -> Reply<'_, ()> {
        let request = (self.clients.eks.update_access_entry().cluster_name(cluster))
            .principal_arn(&entry.principal)
            .set_username(given(&entry.username))
            .set_kubernetes_groups(Some(entry.groups.iter().cloned().collect()));
        let call = Call::new(EKS, "UpdateAccessEntry", request.send());
        Box::pin(self.update(target(cluster, &entry.principal), call))
    }

    pub fn delete_access_entry(&self, cluster: &str, principal: &str) -> Reply<'_, ()> {
        let request = self.clients.eks.delete_access_entry();
        let request = request.cluster_name(cluster).principal_arn(principal);
        let call = Call::new(EKS, "DeleteAccessEntry", request.send());
        Box::pin(self.delete(target(cluster, principal), call))
    }

    pub fn access_policies<'a>(
        &'a self,
        cluster: &'a str,
        principal: &'a str,
    ) -> Reply<'a, Vec<AccessPolicy>> {
        Box::pin(self.list(
            move |token| {
                let request = (self.clients.eks.list_associated_access_policies())
                    .cluster_name(cluster)
                    .principal_arn(principal)
                    .set_next_token(token);
                Call::new(EKS, "ListAssociatedAccessPolicies", request.send())
            },
            |page| {
                let policies = page.associated_access_policies().iter().map(plain);
                (policies.collect(), page.next_token)
            },
        ))
    }

    /// Replaces the scope of a policy that the entry has already.
    pub fn associate_access_policy(
        &self,
        cluster: &str,
        principal: &str,
        policy: &AccessPolicy,
    ) -> Reply<'_, ()> {
        let scope = wire::AccessScope::builder();
        let scope = match &policy.namespaces {
            None => scope.r#type(wire::AccessScopeType::Cluster),
            Some(namespaces) => (scope.r#type(wire::AccessScopeType::Namespace))
                .set_namespaces(Some(namespaces.iter().cloned().collect())),
        };
        let request = (self.clients.eks.associate_access_policy())
            .cluster_name(cluster)
            .principal_arn(principal)
            .policy_arn(&policy.arn)
            .access_scope(scope.build());
        let call = Call::new(EKS, "AssociateAccessPolicy", request.send());
        let target = format!("{}, which gets {}", target(cluster, principal), policy.arn);
        Box::pin(self.update(target, call))
    }

    pub fn disassociate_access_policy(
        &self,
        cluster: &str,
        principal: &str,
        policy: &str,
    ) -> Reply<'_, ()> {
        let request = (self.clients.eks.disassociate_access_policy())
            .cluster_name(cluster)
            .principal_arn(principal)
            .policy_arn(policy);
        let call = Call::new(EKS, "DisassociateAccessPolicy", request.send());
        let target = format!("{}, which loses {policy}", target(cluster, principal));
        Box::pin(self.update(target, call))
    }
}

fn target(cluster: &str, principal: &str) -> String {
    format!("the access of {principal} to EKS cluster {cluster}")
}

fn plain(policy: &wire::AssociatedAccessPolicy) -> AccessPolicy {
    let scope = policy.access_scope();
    let scope = scope.filter(|it| it.r#type() == Some(&wire::AccessScopeType::Namespace));
    AccessPolicy {
        arn: text(policy.policy_arn()),
        namespaces: scope.map(|it| it.namespaces().iter().cloned().collect()),
    }
}
