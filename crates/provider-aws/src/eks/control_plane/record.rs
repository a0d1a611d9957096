use std::collections::BTreeSet;

use capstan_aws_api::IdentityRef;
use capstan_aws_api::eks::{AwsManagedControlPlane, ControlPlaneSpec};
use serde::{Deserialize, Serialize};

use super::applied::Applied;
use super::{ControlPlanes, role};
use crate::{identity, vpc};

#[derive(Default, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Record {
    /// The Cluster's name.
    pub cluster: String,
    /// The name in EKS.
    pub name: String,
    pub region: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub identity: Option<IdentityRef>,
    /// An ARN, once credentials have been used.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub account: String,
    /// Every name under which a role may have been made.
    #[serde(skip_serializing_if = "BTreeSet::is_empty")]
    pub roles: BTreeSet<String>,
    /// Set if one may have been made: its ARN, or empty while only EKS can tell that.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub oidc_provider: Option<String>,
    /// Whether a queue for the instances' events may have been made.
    pub events: bool,
    pub network: vpc::Record,
}

impl Record {
    pub fn of(
        controller: &ControlPlanes,
        object: &AwsManagedControlPlane,
        cluster: &str,
        previous: Option<&Self>,
    ) -> Self {
        let (spec, name) = (&object.spec, &object.spec.eks_cluster_name);
        let mut roles = previous.map(|it| it.roles.clone()).unwrap_or_default();
        if controller.manages_iam {
            roles.extend(role::candidates(spec, cluster));
        }
        let known = Some(object.status.oidc_provider.arn.clone()).filter(|it| !it.is_empty());
        let wanted = (controller.manages_iam && spec.associate_oidc_provider).then(String::new);
        let (settings, before) = (&controller.network, previous.map(|it| &it.network));
        Self {
            cluster: cluster.into(),
            name: name.clone(),
            region: previous.map_or_else(|| region(spec), |it| kept_region(spec, it)),
            identity: spec.identity_ref.clone(),
            account: Applied::read(&object.metadata).account,
            roles,
            oidc_provider: (known.filter(|_| controller.manages_iam))
                .or(previous.and_then(|it| it.oidc_provider.clone()))
                .or(wanted),
            events: controller.follows_instances || previous.is_some_and(|it| it.events),
            network: vpc::Record::new(
                settings,
                &object.metadata,
                cluster,
                name,
                &spec.network,
                before,
            ),
        }
    }
}

pub fn region(spec: &ControlPlaneSpec) -> String {
    match spec.region.trim() {
        "" => identity::home_region(),
        region => region.into(),
    }
}

/// The manager's own region may have changed since.
fn kept_region(spec: &ControlPlaneSpec, previous: &Record) -> String {
    match spec.region.is_empty() && !previous.region.is_empty() {
        true => previous.region.clone(),
        false => region(spec),
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn the_first_format_of_the_record_opens() {
        let stored = json!({
            "cluster": "web", "name": "team_web", "region": "eu-west-1", "events": true,
            "identity": {"kind": "AWSClusterStaticIdentity", "name": "a"},
            "account": "arn:aws:iam::1:root", "roles": ["web-iam-service-role"], "oidcProvider": "",
        });
        let record: Record = serde_json::from_value(stored.clone()).unwrap();
        let mut written = json!(record);
        written.as_object_mut().unwrap().remove("network");
        assert_eq!(written, stored);
    }
}
