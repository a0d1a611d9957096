//! IAM is moto's, with the roles and instance profiles that `clusterawsadm` makes.

use serde_json::{Value, json};

use super::World;
use crate::error::Answer;

const DOMAIN: &str = ".cluster-api-provider-aws.sigs.k8s.io";
const NODE_POLICIES: &[&str] = &[
    "AmazonEKSWorkerNodePolicy",
    "AmazonEKS_CNI_Policy",
    "AmazonEC2ContainerRegistryReadOnly",
];
/// The name, who may assume it, and its managed policies.
const ROLES: [(&str, &str, &[&str]); 6] = [
    ("control-plane", "ec2", &[]),
    ("controllers", "ec2", &[]),
    ("nodes", "ec2", NODE_POLICIES),
    ("eks-controlplane", "eks", &["AmazonEKSClusterPolicy"]),
    (
        "eks-fargate",
        "eks-fargate-pods",
        &["AmazonEKSFargatePodExecutionRolePolicy"],
    ),
    ("eks-nodegroup", "ec2", NODE_POLICIES),
];

pub(crate) fn is_seeded_role(name: &str) -> bool {
    ROLES
        .iter()
        .any(|role| name.strip_suffix(DOMAIN) == Some(role.0))
}

impl World {
    pub(super) async fn iam(&mut self, action: &str, params: &Value) -> Answer {
        // Most tests never call IAM.
        if !std::mem::replace(&mut self.has_roles, true) {
            self.seed_roles().await?;
        }
        self.moto("iam", action, params).await
    }

    pub(super) async fn has_instance_profile(&mut self, name: &str) -> bool {
        let params = json!({"InstanceProfileName": name});
        (is_seeded_role(name) && !name.starts_with("eks-"))
            || self
                .read("iam", "GetInstanceProfile", &params)
                .await
                .is_ok()
    }

    async fn seed_roles(&mut self) -> Answer<()> {
        for (name, service, policies) in ROLES {
            let name = format!("{name}{DOMAIN}");
            let principal = json!({"Service": [format!("{service}.amazonaws.com")]});
            let statement =
                json!({"Effect": "Allow", "Principal": principal, "Action": ["sts:AssumeRole"]});
            let trust = json!({"Version": "2012-10-17", "Statement": [statement]}).to_string();
            self.moto(
                "iam",
                "CreateRole",
                &json!({"RoleName": name, "AssumeRolePolicyDocument": trust}),
            )
            .await?;
            for policy in policies {
                let arn = format!("arn:aws:iam::aws:policy/{policy}");
                self.moto(
                    "iam",
                    "AttachRolePolicy",
                    &json!({"RoleName": name, "PolicyArn": arn}),
                )
                .await?;
            }
        }
        Ok(())
    }
}
