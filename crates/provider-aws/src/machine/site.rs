//! What a machine or a pool needs of its AWSCluster or AWSManagedControlPlane.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Duration;

use capstan_api::Watched;
use capstan_aws::{Credentials, Tags};
use capstan_aws_api::IdentityRef;
use capstan_aws_api::cluster::{AwsCluster, NetworkSpec, NetworkStatus, S3Bucket};
use capstan_aws_api::eks::AwsManagedControlPlane;
use capstan_contract::Cluster;
use capstan_contract::names::MANAGED_BY_ANNOTATION;
use capstan_reconcile::{Access, Declaration, Fault, Held, Reader};
use serde::{Deserialize, Serialize};

use super::image::Lookup;
use crate::{identity, meta, names};

/// All that credentials are made from.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Login {
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub identity: Option<IdentityRef>,
    pub region: String,
}

#[derive(Clone, Debug, Default, Serialize)]
pub struct Site {
    pub login: Login,
    /// The Cluster's name.
    pub cluster: String,
    /// The name in instances' tags: the EKS cluster's, or else the Cluster's.
    pub kubernetes_cluster: String,
    /// The name of the AWSCluster or AWSManagedControlPlane.
    pub object: String,
    pub is_eks: bool,
    /// Whether somebody else manages the cluster's infrastructure.
    pub is_external: bool,
    pub has_bastion: bool,
    pub tags: Tags,
    pub vpc: String,
    pub has_ipv6: bool,
    pub subnets: Vec<Subnet>,
    /// Ids, by role.
    pub security_groups: BTreeMap<String, String>,
    pub ssh_key: Option<String>,
    pub lookup: Lookup,
    pub bucket: Option<Bucket>,
    pub balancers: Vec<Balancer>,
}

#[derive(Clone, Debug, Default, Serialize)]
pub struct Subnet {
    pub id: String,
    pub zone: String,
    pub is_public: bool,
    pub is_edge: bool,
    /// Whether it is set aside for Pods.
    pub is_cni: bool,
    pub is_ipv6: bool,
}

#[derive(Clone, Debug, Default, Serialize)]
pub struct Bucket {
    pub name: String,
    /// How long a signed URL lasts, if objects are read through one.
    pub presign: Option<Duration>,
    /// Whether an object that may not be deleted is left to a lifecycle rule.
    pub best_effort: bool,
}

/// A load balancer in front of the API servers.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Balancer {
    Classic(String),
    Current(String),
}

impl Login {
    pub fn of_cluster(object: &AwsCluster) -> Self {
        Self {
            identity: object.spec.identity_ref.clone(),
            region: object.spec.region.clone(),
        }
    }

    pub fn of_eks(object: &AwsManagedControlPlane) -> Self {
        Self {
            identity: object.spec.identity_ref.clone(),
            region: object.spec.region.clone(),
        }
    }

    pub async fn credentials(&self, access: &Access<'_>) -> Result<Credentials, Fault> {
        identity::credentials(access, self.identity.as_ref(), &self.region).await
    }

    pub fn holds(&self) -> Vec<Held> {
        identity::holds(self.identity.as_ref())
    }
}

/// Declares what [`read`] and [`Login`] read.
pub fn declare(declaration: Declaration) -> Declaration {
    identity::declare(declaration)
        .uses::<AwsCluster>()
        .uses::<AwsManagedControlPlane>()
}

/// The site of the object's Cluster, or a wait for it.
pub fn read(reader: &Reader) -> Result<Site, Fault> {
    let cluster = reader.cluster()?;
    let name = meta::name(&cluster.metadata);
    if let Some(control_plane) = referenced::<AwsManagedControlPlane>(&cluster) {
        let control_plane: Arc<AwsManagedControlPlane> = reader.require(control_plane)?;
        return Ok(Site::of_eks(name, &control_plane));
    }
    let infrastructure = referenced::<AwsCluster>(&cluster).ok_or_else(|| {
        let message =
            format!("Cluster {name} has neither an AWSCluster nor an AWSManagedControlPlane");
        Fault::waiting("WaitingForClusterInfrastructure", message)
    })?;
    let infrastructure: Arc<AwsCluster> = reader.require(infrastructure)?;
    Ok(Site::of_cluster(name, &infrastructure))
}

/// As [`read`], for a deletion: from whatever is left.
pub fn surviving(reader: &Reader) -> Result<Option<Site>, Fault> {
    let Some(name) = reader.cluster_name()? else {
        return Ok(None);
    };
    let cluster = reader.surviving::<Cluster>(&name)?;
    if let Some(control_plane) = survivor(reader, &name, cluster.as_deref())? {
        return Ok(Some(Site::of_eks(&name, &control_plane)));
    }
    let infrastructure = survivor(reader, &name, cluster.as_deref())?;
    Ok(infrastructure.map(|it| Site::of_cluster(&name, &it)))
}

fn survivor<T: Watched>(
    reader: &Reader,
    name: &str,
    cluster: Option<&Cluster>,
) -> Result<Option<Arc<T>>, Fault> {
    match cluster.map(referenced::<T>) {
        Some(Some(object)) => reader.surviving(object),
        Some(None) => Ok(None),
        None => Ok(reader.in_cluster(name)?.pop()),
    }
}

fn referenced<T: Watched>(cluster: &Cluster) -> Option<&str> {
    let mut references = cluster.control_plane.iter().chain(&cluster.infrastructure);
    Some(&references.find(|it| it.is(&T::KIND))?.name)
}

impl Site {
    /// The id of the cluster's security group for a role, or a wait for it.
    pub fn group(&self, role: &str) -> Result<String, Fault> {
        self.security_groups.get(role).cloned().ok_or_else(|| {
            let message = format!("{} has no {role} security group yet", self.object);
            Fault::waiting("WaitingForClusterInfrastructure", message)
        })
    }

    fn of_cluster(cluster: &str, object: &AwsCluster) -> Self {
        let spec = &object.spec;
        Self {
            login: Login::of_cluster(object),
            cluster: cluster.into(),
            kubernetes_cluster: cluster.into(),
            object: meta::name(&object.metadata).into(),
            is_external: meta::annotation(&object.metadata, MANAGED_BY_ANNOTATION).is_some(),
            has_bastion: spec.bastion.enabled,
            tags: spec.additional_tags.clone(),
            ssh_key: spec.ssh_key_name.clone(),
            lookup: Lookup::new(
                &spec.image_lookup_format,
                &spec.image_lookup_org,
                &spec.image_lookup_base_os,
            ),
            bucket: spec.s3_bucket.as_ref().map(Bucket::of),
            balancers: balancers(cluster, object),
            ..Self::of_network(&spec.network, &object.status.network_status)
        }
    }

    fn of_eks(cluster: &str, object: &AwsManagedControlPlane) -> Self {
        let spec = &object.spec;
        Self {
            login: Login::of_eks(object),
            cluster: cluster.into(),
            kubernetes_cluster: spec.eks_cluster_name.clone(),
            object: meta::name(&object.metadata).into(),
            is_eks: true,
            has_bastion: spec.bastion.enabled,
            tags: spec.additional_tags.clone(),
            ssh_key: spec.ssh_key_name.clone(),
            lookup: Lookup::new(
                &spec.image_lookup_format,
                &spec.image_lookup_org,
                &spec.image_lookup_base_os,
            ),
            ..Self::of_network(&spec.network, &object.status.network_status)
        }
    }

    fn of_network(spec: &NetworkSpec, status: &NetworkStatus) -> Self {
        let subnets = spec.subnets.iter().map(|it| Subnet {
            id: it.aws_id().into(),
            zone: it.availability_zone.clone(),
            is_public: it.is_public,
            is_edge: it.is_edge(),
            is_cni: it.is_for_pods(),
            is_ipv6: it.is_ipv6,
        });
        let groups = status.security_groups.iter();
        Self {
            vpc: spec.vpc.id.clone(),
            has_ipv6: spec.vpc.ipv6.is_some(),
            subnets: subnets.collect(),
            security_groups: groups
                .map(|(role, it)| (role.clone(), it.id.clone()))
                .collect(),
            ..Self::default()
        }
    }
}

impl Bucket {
    fn of(spec: &S3Bucket) -> Self {
        let presign = spec.presigned_url_duration.as_deref();
        Self {
            name: spec.name.clone(),
            presign: presign.and_then(|it| capstan_api::duration::parse(it).ok()),
            best_effort: spec.best_effort_delete_objects == Some(true),
        }
    }
}

/// By the names that the spec leads to, since an externally managed cluster has no status.
fn balancers(cluster: &str, object: &AwsCluster) -> Vec<Balancer> {
    let namespace = object.metadata.namespace.as_deref().unwrap_or_default();
    let balancers = object.spec.load_balancers().map(|it| {
        let name = |owner: &str| {
            it.name
                .clone()
                .unwrap_or_else(|| names::load_balancer(owner))
        };
        match it.is_classic() {
            true => Balancer::Classic(name(cluster)),
            false => Balancer::Current(name(&format!("{namespace}-{cluster}"))),
        }
    });
    balancers.collect()
}
