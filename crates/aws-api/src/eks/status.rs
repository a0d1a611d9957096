use std::collections::BTreeMap;

use capstan_api::object;

use crate::cluster::NetworkStatus;
use crate::machine::Instance;
use crate::{FailureDomain, V1Beta1Condition};

/// The condition that is true while EKS's cluster can be used.
pub const CONTROL_PLANE_READY: &str = "EKSControlPlaneReady";

object! {
    pub struct ControlPlaneStatus {
        required {
            /// Whether the API server takes requests.
            #[schemars(extend("default" = false))]
            pub ready: bool,
        }
        /// True once there is a kubeconfig.
        pub initialized: bool,
        /// Tells Cluster API that the control plane has no Machines.
        #[schemars(extend("default" = true))]
        pub external_managed_control_plane: Option<bool>,
        /// The version that EKS runs.
        pub version: String,
        /// The network's security groups and addresses.
        pub network_status: NetworkStatus,
        /// The failure domains, by zone.
        pub failure_domains: BTreeMap<String, FailureDomain>,
        /// The bastion host.
        pub bastion: Option<Instance>,
        /// The provider by which IAM trusts the cluster's service accounts.
        pub oidc_provider: OidcProviderStatus,
        /// The association with an OpenID Connect provider.
        pub identity_provider_status: IdentityProviderStatus,
        /// The add-ons that EKS manages.
        pub addons: Vec<AddonState>,
        /// A failure that needs a person.
        pub failure_message: String,
        /// The state of the control plane.
        pub conditions: Vec<V1Beta1Condition>,
    }

    pub struct OidcProviderStatus {
        /// The provider's ARN.
        pub arn: String,
        /// A model for the trust policy of a service account's role.
        pub trust_policy: String,
    }

    pub struct IdentityProviderStatus {
        /// The configuration's ARN.
        pub arn: String,
        /// Its state in EKS.
        pub status: String,
    }

    pub struct AddonState {
        required {
            /// The add-on's name.
            pub name: String,
            /// Its version.
            pub version: String,
            /// Its ARN.
            pub arn: String,
        }
        /// The IAM role of its service account.
        #[serde(rename = "serviceAccountRoleARN")]
        pub service_account_role_arn: String,
        /// When it was installed.
        #[schemars(extend("format" = "date-time"))]
        pub created_at: Option<String>,
        /// When it last changed.
        #[schemars(extend("format" = "date-time"))]
        pub modified_at: Option<String>,
        /// Its state in EKS.
        pub status: String,
        /// What EKS finds wrong with it.
        pub issues: Vec<AddonIssue>,
    }

    pub struct AddonIssue {
        /// The sort of trouble.
        pub code: String,
        /// EKS's description.
        pub message: String,
        /// What it concerns.
        pub resource_ids: Vec<String>,
    }
}
