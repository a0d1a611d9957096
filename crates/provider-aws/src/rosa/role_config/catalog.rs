//! The eleven roles, under the names and tags by which Red Hat's tools know them.

use capstan_aws_api::RosaRoleConfigStatus;

/// A role in the account that shares its VPC.
#[derive(Clone, Copy)]
pub enum Shared {
    Route53,
    VpcEndpoint,
}

pub enum Kind {
    /// With its type, as in its tags and in the ids of OCM's policies.
    Account(&'static str),
    /// With the operator's namespace and name.
    Operator(&'static str, &'static str),
}

pub struct Entry {
    pub kind: Kind,
    suffix: &'static str,
    /// What it must be able to assume in a shared VPC.
    pub assumes: &'static [Shared],
    pub arn: fn(&mut RosaRoleConfigStatus) -> &mut String,
}

impl Entry {
    pub fn name(&self, account_prefix: &str, operator_prefix: &str) -> String {
        match self.kind {
            Kind::Account(_) => format!("{account_prefix}-HCP-ROSA-{}-Role", self.suffix),
            // Red Hat's tools cut a name to IAM's limit.
            Kind::Operator(namespace, name) => {
                let name = format!("{operator_prefix}-{namespace}-{name}");
                name.chars().take(64).collect()
            }
        }
    }

    pub fn is_operator(&self) -> bool {
        matches!(self.kind, Kind::Operator(..))
    }

    const fn account(
        type_: &'static str,
        suffix: &'static str,
        arn: fn(&mut RosaRoleConfigStatus) -> &mut String,
    ) -> Self {
        Self {
            kind: Kind::Account(type_),
            suffix,
            assumes: &[],
            arn,
        }
    }

    const fn operator(
        namespace: &'static str,
        name: &'static str,
        arn: fn(&mut RosaRoleConfigStatus) -> &mut String,
    ) -> Self {
        Self {
            kind: Kind::Operator(namespace, name),
            suffix: "",
            assumes: &[],
            arn,
        }
    }

    const fn assuming(mut self, shared: &'static [Shared]) -> Self {
        self.assumes = shared;
        self
    }
}

const BOTH: &[Shared] = &[Shared::Route53, Shared::VpcEndpoint];
const SYSTEM: &str = "kube-system";

pub static ROLES: [Entry; 11] = [
    Entry::account("installer", "Installer", |it| {
        &mut it.account_roles_ref.installer_role_arn
    })
    .assuming(BOTH),
    Entry::account("support", "Support", |it| {
        &mut it.account_roles_ref.support_role_arn
    }),
    Entry::account("instance_worker", "Worker", |it| {
        &mut it.account_roles_ref.worker_role_arn
    }),
    Entry::operator("openshift-ingress-operator", "cloud-credentials", |it| {
        &mut it.operator_roles_ref.ingress_arn
    })
    .assuming(&[Shared::Route53]),
    Entry::operator(
        "openshift-image-registry",
        "installer-cloud-credentials",
        |it| &mut it.operator_roles_ref.image_registry_arn,
    ),
    Entry::operator(
        "openshift-cluster-csi-drivers",
        "ebs-cloud-credentials",
        |it| &mut it.operator_roles_ref.storage_arn,
    ),
    Entry::operator(
        "openshift-cloud-network-config-controller",
        "cloud-credentials",
        |it| &mut it.operator_roles_ref.network_arn,
    ),
    Entry::operator(SYSTEM, "kube-controller-manager", |it| {
        &mut it.operator_roles_ref.kube_cloud_controller_arn
    }),
    Entry::operator(SYSTEM, "capa-controller-manager", |it| {
        &mut it.operator_roles_ref.node_pool_management_arn
    }),
    Entry::operator(SYSTEM, "control-plane-operator", |it| {
        &mut it.operator_roles_ref.control_plane_operator_arn
    })
    .assuming(BOTH),
    Entry::operator(SYSTEM, "kms-provider", |it| {
        &mut it.operator_roles_ref.kms_provider_arn
    }),
];
