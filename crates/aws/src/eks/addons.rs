use aws_sdk_eks::types as wire;
use aws_smithy_types::DateTime;
use aws_smithy_types::date_time::Format;
use capstan_door::Change;

use super::{Update, plain_map, wire_map};
use crate::calls::{Call, EKS};
use crate::{Aws, Reply, Tags, given, text};

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct AddonSettings {
    pub name: String,
    pub version: String,
    /// JSON or YAML.
    pub configuration: String,
    pub role_arn: String,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Addon {
    pub settings: AddonSettings,
    pub arn: String,
    pub status: String,
    /// RFC 3339, to the second.
    pub created_at: Option<String>,
    pub modified_at: Option<String>,
    pub issues: Vec<AddonIssue>,
    pub tags: Tags,
}

#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct AddonIssue {
    pub code: String,
    pub message: String,
    pub resource_ids: Vec<String>,
}

impl Aws {
    pub fn addons<'a>(&'a self, cluster: &'a str) -> Reply<'a, Vec<Addon>> {
        Box::pin(async move {
            let eks = &self.clients.eks;
            let page = |token| {
                let request = eks.list_addons().cluster_name(cluster);
                Call::new(EKS, "ListAddons", request.set_next_token(token).send())
            };
            let names = self.list(page, |it| (it.addons.unwrap_or_default(), it.next_token));
            let mut addons = Vec::new();
            for name in names.await? {
                let request = eks.describe_addon().cluster_name(cluster).addon_name(name);
                let reply = self.find(Call::new(EKS, "DescribeAddon", request.send()));
                addons.extend(reply.await?.and_then(|it| it.addon().map(plain)));
            }
            Ok(addons)
        })
    }

    /// `conflicts` is `OVERWRITE`, `NONE` or `PRESERVE`.
    pub fn create_addon(
        &self,
        cluster: &str,
        addon: &AddonSettings,
        conflicts: &str,
        tags: &Tags,
    ) -> Reply<'_, ()> {
        let request = (self.clients.eks.create_addon().cluster_name(cluster))
            .addon_name(&addon.name)
            .set_addon_version(given(&addon.version))
            .set_configuration_values(given(&addon.configuration))
            .set_service_account_role_arn(given(&addon.role_arn))
            .resolve_conflicts(conflicts.into())
            .set_tags(wire_map(tags));
        let call = Call::new(EKS, "CreateAddon", request.send());
        let change = Change::create("CreateAddon", target(cluster, &addon.name));
        Box::pin(self.adjust(change, call))
    }

    /// EKS keeps a configuration that a request leaves out, so none is sent as an empty object.
    pub fn update_addon(
        &self,
        cluster: &str,
        addon: &AddonSettings,
        conflicts: &str,
        token: &str,
    ) -> Reply<'_, Update> {
        let request = (self.clients.eks.update_addon().cluster_name(cluster))
            .addon_name(&addon.name)
            .set_addon_version(given(&addon.version))
            .configuration_values(given(&addon.configuration).unwrap_or("{}"))
            .set_service_account_role_arn(given(&addon.role_arn))
            .resolve_conflicts(conflicts.into())
            .client_request_token(token);
        let call = Call::new(EKS, "UpdateAddon", request.send());
        let change = Change::update("UpdateAddon", target(cluster, &addon.name));
        let reply = self.change(change, call);
        Box::pin(async move { Ok(Update::of(reply.await?.update())) })
    }

    /// With `preserve` its software stays in the cluster.
    pub fn delete_addon(&self, cluster: &str, name: &str, preserve: bool) -> Reply<'_, ()> {
        let request = self.clients.eks.delete_addon().cluster_name(cluster);
        let request = request.addon_name(name).preserve(preserve);
        let call = Call::new(EKS, "DeleteAddon", request.send());
        Box::pin(self.delete(target(cluster, name), call))
    }
}

fn target(cluster: &str, name: &str) -> String {
    format!("add-on {name} of EKS cluster {cluster}")
}

fn plain(addon: &wire::Addon) -> Addon {
    let time = |time: &DateTime| DateTime::from_secs(time.secs()).fmt(Format::DateTime).ok();
    let issues = addon.health().map(|it| it.issues()).unwrap_or_default();
    let issue = |issue: &wire::AddonIssue| AddonIssue {
        code: text(issue.code().map(|it| it.as_str())),
        message: crate::faults::stable(&text(issue.message())),
        resource_ids: issue.resource_ids().to_vec(),
    };
    Addon {
        settings: AddonSettings {
            name: text(addon.addon_name()),
            version: text(addon.addon_version()),
            configuration: text(addon.configuration_values()),
            role_arn: text(addon.service_account_role_arn()),
        },
        arn: text(addon.addon_arn()),
        status: text(addon.status().map(|it| it.as_str())),
        created_at: addon.created_at().and_then(time),
        modified_at: addon.modified_at().and_then(time),
        issues: issues.iter().map(issue).collect(),
        tags: plain_map(addon.tags()),
    }
}
