use capstan_api::{Definition, Kind, kind, object};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{
    DNS_LABEL, GROUP, IdentityRef, LocalObjectReference, OperatorRoles, V1Beta1Condition, VERSIONS,
    fixed,
};

/// The condition that says whether a ROSARoleConfig's roles can be used.
pub const ROLE_CONFIG_READY: &str = "RosaRoleConfigReady";

kind! {
    /// The IAM roles and the OIDC provider that ROSA clusters need.
    pub struct RosaRoleConfig { spec: RosaRoleConfigSpec, status: RosaRoleConfigStatus }
    kind: Kind::namespaced(GROUP, "ROSARoleConfig", "rosaroleconfigs", VERSIONS),
    define: |it: Definition| it.short_name("rosarole"),
}

object! {
    pub struct RosaRoleConfigSpec {
        required {
            /// The installer, support and worker roles.
            pub account_role_config: AccountRoleConfig,
            /// The roles of the cluster's operators.
            pub operator_role_config: OperatorRoleConfig,
            /// Managed makes an OIDC configuration and its provider; Unmanaged uses `oidcID`.
            #[schemars(extend("default" = "Managed"))]
            pub oidc_provider_type: OidcProviderType,
        }
        /// The AWS identity to act as. Defaults to the manager's own.
        pub identity_ref: Option<IdentityRef>,
        /// A Secret with ocmClientID and ocmClientSecret, or ocmToken, and optionally ocmApiUrl.
        pub credentials_secret_ref: Option<LocalObjectReference>,
    }

    pub struct AccountRoleConfig {
        required {
            /// The start of each role's name.
            #[schemars(length(max = 4), pattern(DNS_LABEL))]
            #[schemars(extend("x-kubernetes-validations" = [fixed("prefix")]))]
            pub prefix: String,
            /// The OpenShift version that the roles are for, such as 4.17.1.
            #[schemars(extend("x-kubernetes-validations" = [fixed("version")]))]
            pub version: String,
        }
        /// The IAM path of all the roles, such as /rosa/.
        pub path: String,
        /// The policy that bounds the roles' permissions.
        #[serde(rename = "permissionsBoundaryARN")]
        pub permissions_boundary_arn: String,
        /// Roles to assume in the account that shares its VPC.
        #[serde(rename = "sharedVPCConfig")]
        pub shared_vpc_config: SharedVpcConfig,
    }

    pub struct OperatorRoleConfig {
        required {
            /// The start of each role's name.
            #[schemars(length(max = 4), pattern(DNS_LABEL))]
            #[schemars(extend("x-kubernetes-validations" = [fixed("prefix")]))]
            pub prefix: String,
        }
        /// The id of an existing OIDC configuration in OCM.
        #[serde(rename = "oidcID")]
        #[schemars(extend("x-kubernetes-validations" = [fixed("oidcID")]))]
        pub oidc_id: String,
        /// The policy that bounds the roles' permissions.
        #[serde(rename = "permissionsBoundaryARN")]
        pub permissions_boundary_arn: String,
        /// Roles to assume in the account that shares its VPC.
        #[serde(rename = "sharedVPCConfig")]
        pub shared_vpc_config: SharedVpcConfig,
    }

    pub struct SharedVpcConfig {
        /// The role that manages Route 53 records.
        #[serde(rename = "routeRoleARN")]
        pub route_role_arn: String,
        /// The role that manages the VPC endpoint.
        pub vpc_endpoint_role_arn: String,
    }

    pub struct RosaRoleConfigStatus {
        /// The id of the OIDC configuration in OCM.
        #[serde(rename = "oidcID")]
        pub oidc_id: String,
        /// The OIDC provider in IAM.
        #[serde(rename = "oidcProviderARN")]
        pub oidc_provider_arn: String,
        /// The installer, support and worker roles.
        pub account_roles_ref: AccountRoles,
        /// The roles of the cluster's operators.
        pub operator_roles_ref: OperatorRoles,
        /// The state of the roles.
        pub conditions: Vec<V1Beta1Condition>,
    }

    pub struct AccountRoles {
        /// The role with which Red Hat installs clusters.
        #[serde(rename = "installerRoleARN")]
        pub installer_role_arn: String,
        /// The role with which Red Hat supports clusters.
        #[serde(rename = "supportRoleARN")]
        pub support_role_arn: String,
        /// The role of the nodes.
        #[serde(rename = "workerRoleARN")]
        pub worker_role_arn: String,
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub enum OidcProviderType {
    #[default]
    Managed,
    Unmanaged,
}

impl RosaRoleConfig {
    pub fn is_ready(&self) -> bool {
        let mut conditions = self.status.conditions.iter();
        conditions.any(|it| it.type_ == ROLE_CONFIG_READY && it.status == "True")
    }
}
