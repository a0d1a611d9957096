//! Who may log in to an EKS cluster.

use std::collections::BTreeMap;

use capstan_api::object;

use crate::Tags;

/// The authentication modes, in the only order in which EKS lets a cluster pass through them.
pub const AUTHENTICATION_MODES: [&str; 3] = ["config_map", "api_and_config_map", "api"];

object! {
    pub struct AccessConfig {
        /// Whether the aws-auth ConfigMap, access entries or both decide. There is no way back from entries.
        #[schemars(extend("default" = "config_map", "enum" = AUTHENTICATION_MODES))]
        pub authentication_mode: String,
        /// Whether the provider's own principal administers the cluster. It counts only at creation.
        #[schemars(extend("default" = true))]
        pub bootstrap_cluster_creator_admin_permissions: Option<bool>,
    }

    pub struct AccessEntry {
        required {
            /// The IAM user or role.
            #[serde(rename = "principalARN")]
            pub principal_arn: String,
        }
        /// What the principal is. Changing it makes the entry anew.
        #[serde(rename = "type")]
        #[schemars(extend("default" = "standard"))]
        #[schemars(extend("enum" = ["standard", "ec2_linux", "ec2_windows", "fargate_linux", "ec2", "hybrid_linux", "hyperpod_linux"]))]
        pub type_: String,
        /// Its groups in Kubernetes.
        pub kubernetes_groups: Vec<String>,
        /// Its name in Kubernetes. Left out, EKS chooses one.
        pub username: String,
        /// What EKS itself allows it.
        #[schemars(length(max = 20))]
        pub access_policies: Vec<AccessPolicy>,
    }

    pub struct AccessPolicy {
        required {
            /// One of EKS's access policies.
            #[serde(rename = "policyARN")]
            pub policy_arn: String,
            /// Where it applies.
            pub access_scope: AccessScope,
        }
    }

    pub struct AccessScope {
        required {
            /// Everywhere, or in some namespaces.
            #[serde(rename = "type")]
            #[schemars(extend("default" = "cluster", "enum" = ["cluster", "namespace"]))]
            pub type_: String,
        }
        /// Those namespaces.
        #[schemars(length(min = 1))]
        pub namespaces: Vec<String>,
    }

    pub struct AuthenticatorConfig {
        /// The IAM roles to admit.
        pub map_roles: Vec<RoleMapping>,
        /// The IAM users to admit.
        pub map_users: Vec<UserMapping>,
    }

    pub struct RoleMapping {
        required {
            /// The role.
            #[schemars(length(min = 31))]
            pub rolearn: String,
            /// Its name in Kubernetes.
            pub username: String,
            /// Its groups in Kubernetes.
            pub groups: Vec<String>,
        }
    }

    pub struct UserMapping {
        required {
            /// The user.
            #[schemars(length(min = 31))]
            pub userarn: String,
            /// Its name in Kubernetes.
            pub username: String,
            /// Its groups in Kubernetes.
            pub groups: Vec<String>,
        }
    }

    pub struct IdentityProviderConfig {
        required {
            /// The audience of the provider's tokens.
            pub client_id: String,
            /// This configuration's name in EKS.
            pub identity_provider_config_name: String,
            /// The provider's HTTPS address.
            pub issuer_url: String,
        }
        /// The claim that lists a user's groups.
        pub groups_claim: String,
        /// What is put before each group's name.
        pub groups_prefix: String,
        /// Claims that a token must have, with their values.
        pub required_claims: BTreeMap<String, String>,
        /// The claim that names a user. Defaults to `sub`.
        pub username_claim: String,
        /// What is put before each user's name.
        pub username_prefix: String,
        /// Tags for the configuration.
        pub tags: Tags,
    }
}
