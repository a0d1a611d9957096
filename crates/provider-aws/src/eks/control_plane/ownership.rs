//! Whose an EKS cluster is.

use capstan_aws::Tags;
use capstan_aws::eks::Cluster as EksCluster;
use capstan_aws_api::eks::AwsManagedControlPlane;
use capstan_reconcile::{Ownership, Proof};

use super::region;
use crate::eks::{roles, tags};
use crate::machine::{bastion, events};
use crate::{marks, names, vpc};

pub fn claims(object: &AwsManagedControlPlane) -> Vec<String> {
    let (spec, region) = (&object.spec, region(&object.spec));
    let mut claims = keys(
        &spec.eks_cluster_name,
        &region,
        &spec.control_plane_endpoint.host,
    );
    claims.push(roles::claim(&spec.role_name));
    if let Some(cluster) = capstan_contract::cluster_name(&object.metadata) {
        claims.extend(vpc::claims(cluster, &region, &spec.network));
        claims.push(bastion::claim(cluster, &spec.network.vpc.id));
        claims.push(events::claim(cluster, &region));
    }
    claims
}

/// `cluster` is the Cluster's name, which older releases of the Go provider put in the tag.
pub fn owns(proof: &Proof, found: &EksCluster, cluster: &str, region: &str) -> Ownership {
    let resource = format!("EKS cluster {}", found.name);
    owns_tagged_as(proof, found, cluster, region, &resource, &found.tags)
}

/// For what the Go provider gives a copy of the cluster's tags.
pub(super) fn owns_tagged_as(
    proof: &Proof,
    eks: &EksCluster,
    cluster: &str,
    region: &str,
    resource: &str,
    found: &Tags,
) -> Ownership {
    let is_go = names::is_owned(found, &eks.name)
        || tags::is_own_part(found, &eks.name)
        || tags::is_own_part(found, cluster);
    let claims = match is_go {
        true => keys(&eks.name, region, &eks.endpoint),
        false => Vec::new(),
    };
    marks::judge(proof, resource, found, &claims)
}

/// The endpoint comes first: unlike the name, it is not found again in other accounts.
fn keys(name: &str, region: &str, endpoint: &str) -> Vec<String> {
    let by_endpoint = (!endpoint.is_empty()).then(|| format!("EKS cluster at {endpoint}"));
    let by_name = format!("EKS cluster {name} in {region}");
    by_endpoint.into_iter().chain([by_name]).collect()
}
