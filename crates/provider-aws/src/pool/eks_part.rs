//! What node groups and Fargate profiles share: an EKS cluster above them, and an IAM role.

use std::sync::OnceLock;

use capstan_api::ObjectMeta;
use capstan_aws::{Aws, Tags};
use capstan_aws_api::eks::{AwsManagedControlPlane, generated_name};
use capstan_contract::names::CLUSTER_NAME_LABEL;
use capstan_reconcile::{Fault, Ownership, Proof, Reader};
use serde::{Deserialize, Serialize};

use super::tags::Retag;
use crate::eks::roles;
use crate::machine::site::{self, Login, Site};
use crate::{marks, names};

const LONGEST_ROLE_NAME: usize = 64;

/// A control plane that is ready.
#[derive(Serialize)]
pub struct Parent {
    pub site: Site,
    /// The Kubernetes version that EKS runs.
    pub version: String,
    /// The ARN of the part, once a run has seen it. No field of these kinds holds it.
    #[serde(skip)]
    pub seen: OnceLock<String>,
}

impl Parent {
    pub fn read(reader: &Reader) -> Result<Self, Fault> {
        let site = site::read(reader)?;
        if !site.is_eks {
            let message =
                "this kind needs a Cluster whose control plane is an AWSManagedControlPlane";
            return Err(Fault::rejected("NotAnEKSCluster", message));
        }
        let status = &reader
            .require::<AwsManagedControlPlane>(&site.object)?
            .status;
        if !status.ready {
            let message = format!("AWSManagedControlPlane {} is not ready yet", site.object);
            return Err(Fault::waiting("WaitingForEKSControlPlane", message));
        }
        Ok(Self {
            version: status.version.clone(),
            site,
            seen: OnceLock::new(),
        })
    }
}

/// Where a part is, in its record.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Place {
    pub login: Login,
    /// The EKS cluster's name.
    pub cluster: String,
    pub name: String,
    /// The name in the tag `kubernetes.io/cluster/NAME`.
    pub owner: String,
    #[serde(skip_serializing_if = "String::is_empty")]
    pub arn: String,
    /// A role that may have been made for it.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub role: String,
    /// Never stored. The Cluster whose ready control plane shows that `cluster` is this namespace's.
    #[serde(skip)]
    pub voucher: Option<String>,
}

impl Place {
    pub fn new(site: &Site, name: &str, owner: &str, role: Option<&str>) -> Self {
        Self {
            login: site.login.clone(),
            cluster: site.kubernetes_cluster.clone(),
            name: name.into(),
            owner: owner.into(),
            role: role.unwrap_or_default().into(),
            ..Self::default()
        }
    }

    /// Adds what this run and earlier ones have learnt.
    #[must_use]
    pub fn under(mut self, parent: &Parent, previous: Option<&Self>) -> Self {
        let arn = parent.seen.get().or(previous.map(|it| &it.arn));
        self.arn = arn.cloned().unwrap_or_default();
        if let Some(previous) = previous.filter(|_| self.role.is_empty()) {
            self.role.clone_from(&previous.role);
        }
        self.voucher = Some(parent.site.cluster.clone());
        self
    }

    /// For a deletion: takes the control plane's present identity and its word, if it survives.
    pub fn amend(&mut self, reader: &Reader) {
        let Ok(Some(site)) = site::surviving(reader) else {
            return;
        };
        if site.is_eks
            && site.kubernetes_cluster == self.cluster
            && site.login.region == self.login.region
        {
            let control_plane = reader.surviving::<AwsManagedControlPlane>(&site.object);
            let is_ready = matches!(control_plane, Ok(Some(it)) if it.status.ready);
            self.voucher = is_ready.then_some(site.cluster);
            self.login = site.login;
        }
    }

    /// Names such as `workers` recur in every cluster, so a claim is narrowed to its Cluster
    /// wherever that is vouched for.
    pub fn ownership(&self, proof: &Proof, what: &str, tags: &Tags) -> Ownership {
        let resource = format!("{what} {}", self.name);
        let key = match &self.voucher {
            Some(cluster) => narrow_claim(&resource, &proof.mark().namespace, cluster),
            None => resource.clone(),
        };
        let is_made = tags.contains_key(&names::cloud_provider_key(&self.owner));
        marks::judge(
            proof,
            &resource,
            tags,
            &Vec::from_iter(is_made.then_some(key)),
        )
    }

    pub async fn remove_role(&self, aws: &Aws, proof: &Proof) -> Result<(), Fault> {
        match self.role.as_str() {
            "" => Ok(()),
            role => roles::remove(aws, proof, role, &self.owner).await,
        }
    }
}

pub fn claims(object: &ObjectMeta, what: &str, name: &str, role: &str) -> Vec<String> {
    let resource = format!("{what} {name}");
    let namespace = object.namespace.as_deref().unwrap_or_default();
    let cluster = object
        .labels
        .as_ref()
        .and_then(|it| it.get(CLUSTER_NAME_LABEL));
    let narrow = cluster.map(|cluster| narrow_claim(&resource, namespace, cluster));
    let role = (!role.is_empty()).then(|| roles::claim(role));
    narrow.into_iter().chain(role).chain([resource]).collect()
}

fn narrow_claim(resource: &str, namespace: &str, cluster: &str) -> String {
    format!("{resource} of Cluster {namespace}/{cluster}")
}

/// How the Go provider names the role of a part whose spec names none.
pub struct RoleNames {
    /// clusterawsadm's, which all clusters share.
    pub shared: &'static str,
    /// Ends the name of one that is made for a single part.
    pub suffix: &'static str,
}

impl RoleNames {
    pub fn choose(&self, given: &str, makes_roles: bool, owner: &str, part: &str) -> String {
        match (given, makes_roles) {
            ("", true) => {
                generated_name(&format!("{owner}-{part}"), self.suffix, LONGEST_ROLE_NAME)
            }
            ("", false) => self.shared.into(),
            (given, _) => given.into(),
        }
    }
}

pub async fn retag(aws: &Aws, arn: &str, retag: Retag) -> Result<(), Fault> {
    if !retag.set.is_empty() {
        aws.tag_eks(arn, &retag.set).await?;
    }
    if !retag.remove.is_empty() {
        aws.untag_eks(arn, &retag.remove).await?;
    }
    Ok(())
}

/// EKS's word on a part, with the health issues that it gives.
pub fn describe(resource: &str, status: &str, issues: &[String]) -> String {
    match issues {
        [] => format!("{resource} is {status}"),
        issues => format!("{resource} is {status}: {}", issues.join("; ")),
    }
}

/// EKS does one thing at a time to a node group, and to a cluster's Fargate profiles. A call that
/// it turns away for that is made again at the next look.
pub fn unless_busy<T: Default>(outcome: Result<T, Fault>) -> Result<T, Fault> {
    match outcome {
        Err(fault) if capstan_aws::error_code(&fault) == Some("ResourceInUseException") => {
            Ok(T::default())
        }
        outcome => outcome,
    }
}
