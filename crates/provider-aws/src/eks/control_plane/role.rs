//! The IAM role that the cluster acts as.

use capstan_aws_api::eks::{ControlPlaneSpec, generated_name};
use capstan_reconcile::Fault;

use super::Run;
use crate::eks::roles::{self, Role};

/// The one that clusterawsadm makes.
const SHARED: &str = "eks-controlplane.cluster-api-provider-aws.sigs.k8s.io";
const LONGEST_NAME: usize = 64;

/// The names that a role may be made under. The Go provider's comes first, but it is the same for
/// Clusters of one name in all namespaces.
pub fn candidates(spec: &ControlPlaneSpec, cluster: &str) -> Vec<String> {
    if !spec.role_name.is_empty() {
        return vec![spec.role_name.trim().into()];
    }
    let own = generated_name(&spec.eks_cluster_name, "iam-service-role", LONGEST_NAME);
    let mut names = vec![format!("{cluster}-iam-service-role"), own];
    names.retain(|name| name.len() <= LONGEST_NAME);
    names
}

impl Run<'_> {
    /// Returns its ARN, and fills in its name.
    pub async fn role(&self, spec: &mut ControlPlaneSpec) -> Result<String, Fault> {
        let (aws, proof, manage) = (&self.aws, &self.saved.proof, self.controller.manages_iam);
        if !self.controller.allows_more_policies && !spec.role_additional_policies.is_empty() {
            let message = "spec.roleAdditionalPolicies needs the gates EKSEnableIAM and \
                           EKSAllowAddRoles; turn them on, or remove it";
            return Err(Fault::rejected("GateOff", message));
        }
        let name = self.role_name(spec).await?;
        let mut policies = vec![roles::managed_policy(aws, "AmazonEKSClusterPolicy")];
        policies.extend_from_slice(&spec.role_additional_policies);
        let role = Role {
            name: &name,
            path: &spec.role_path,
            boundary: &spec.role_permissions_boundary,
            service: "eks.amazonaws.com",
            policies,
            tags: &spec.additional_tags,
            cluster: self.cluster,
        };
        let arn = roles::ensure(aws, proof, &role, manage).await?;
        if spec.role_name.is_empty() {
            spec.role_name = name;
        }
        Ok(arn)
    }

    async fn role_name(&self, spec: &ControlPlaneSpec) -> Result<String, Fault> {
        if spec.role_name.is_empty() && !self.controller.manages_iam {
            return Ok(SHARED.into());
        }
        let mut names = candidates(spec, self.cluster);
        if let [first, _] = names.as_slice()
            && !roles::is_taken(&self.aws, &self.saved.proof, first, self.cluster).await?
        {
            names.pop();
        }
        Ok(names.pop().unwrap_or_default())
    }
}
