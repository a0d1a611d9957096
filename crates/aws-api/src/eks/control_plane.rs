use capstan_api::{Column, Definition, Kind, kind, object};

use super::{
    AccessConfig, AccessEntry, AuthenticatorConfig, ControlPlaneStatus, IdentityProviderConfig,
    KubeProxy, VpcCni,
};
use crate::cluster::{Bastion, NetworkSpec};
use crate::{ApiEndpoint, CLUSTER_COLUMN, CONTROL_PLANE_GROUP, IdentityRef, Tags, VERSIONS};

const VERSION: &str = r"^v?(0|[1-9][0-9]*)\.(0|[1-9][0-9]*)\.?(\.0|[1-9][0-9]*)?$";

kind! {
    /// An EKS cluster, with its network.
    pub struct AwsManagedControlPlane { spec: ControlPlaneSpec, status: ControlPlaneStatus }
    kind: Kind::namespaced(CONTROL_PLANE_GROUP, "AWSManagedControlPlane", "awsmanagedcontrolplanes", VERSIONS),
    define: define,
}

kind! {
    /// What a ClusterClass makes an AWSManagedControlPlane from.
    pub struct AwsManagedControlPlaneTemplate { spec: ControlPlaneTemplateSpec }
    kind: Kind::namespaced(CONTROL_PLANE_GROUP, "AWSManagedControlPlaneTemplate", "awsmanagedcontrolplanetemplates", VERSIONS),
    define: |it: Definition| it.short_name("awmcpt"),
}

fn define(definition: Definition) -> Definition {
    let columns = vec![
        CLUSTER_COLUMN,
        Column::READY,
        Column::new("VPC", ".spec.network.vpc.id"),
        Column::new("Endpoint", ".spec.controlPlaneEndpoint.host").wide(1),
        Column::new("Bastion IP", ".status.bastion.publicIp"),
    ];
    definition
        .short_name("awsmcp")
        .unserved("v1beta1")
        .hub(|it| it.columns = columns)
}

object! {
    pub struct ControlPlaneSpec {
        /// The cluster's name in EKS. Defaults to one made of this object's namespace and name.
        pub eks_cluster_name: String,
        /// Whose credentials to use. Defaults to the controller identity.
        pub identity_ref: Option<IdentityRef>,
        /// The VPC and its subnets, of which EKS needs some in two zones.
        pub network: NetworkSpec,
        /// A range within 100.64.0.0/10 or 198.19.0.0/16 from which Pods get their addresses.
        pub secondary_cidr_block: String,
        /// The region of the cluster.
        pub region: String,
        /// The partition that the region lies in. The provider fills it in.
        pub partition: String,
        /// The key pair of the bastion and the machines. An empty name stands for none.
        pub ssh_key_name: Option<String>,
        /// The Kubernetes version. Raising it upgrades the cluster, one minor version at a time.
        #[schemars(length(min = 2), pattern(VERSION))]
        pub version: String,
        /// The IAM role that EKS acts as. With the EKSEnableIAM gate it is made if it is missing.
        #[schemars(length(min = 2))]
        pub role_name: String,
        /// ARNs of further policies for a role that the provider made. Needs the EKSAllowAddRoles gate.
        pub role_additional_policies: Vec<String>,
        /// The path of a role that the provider makes.
        pub role_path: String,
        /// The ARN of the permissions boundary of a role that the provider makes.
        pub role_permissions_boundary: String,
        /// Which logs go to CloudWatch. Left out, they stay as they are.
        pub logging: Option<Logging>,
        /// Encryption with a KMS key. It can be turned on, but neither off nor to another key.
        pub encryption_config: Option<EncryptionConfig>,
        /// Tags for everything that is made for the cluster.
        pub additional_tags: Tags,
        /// Entries for the aws-auth ConfigMap.
        pub iam_authenticator_config: Option<AuthenticatorConfig>,
        /// From where the API server can be reached. What is left out stays as it is.
        pub endpoint_access: EndpointAccess,
        /// Where the API server listens. The provider fills it in.
        pub control_plane_endpoint: ApiEndpoint,
        /// The name pattern by which machines that name no AMI look for one.
        pub image_lookup_format: String,
        /// The account in which they look.
        pub image_lookup_org: String,
        /// The operating system that they look for.
        #[serde(rename = "imageLookupBaseOS")]
        pub image_lookup_base_os: String,
        /// A host from which the private subnets can be reached by SSH.
        pub bastion: Bastion,
        /// The program by which the users' kubeconfig gets its tokens.
        #[schemars(extend("default" = "iam-authenticator", "enum" = ["iam-authenticator", "aws-cli"]))]
        pub token_method: String,
        /// Whether IAM is to trust the cluster's service accounts. Needs the EKSEnableIAM gate.
        #[serde(rename = "associateOIDCProvider")]
        #[schemars(extend("default" = false))]
        pub associate_oidc_provider: bool,
        /// The add-ons that EKS is to manage.
        pub addons: Vec<Addon>,
        /// An OpenID Connect provider whose users may log in to the cluster.
        pub oidc_identity_provider_config: Option<IdentityProviderConfig>,
        /// How IAM principals are admitted.
        pub access_config: Option<AccessConfig>,
        /// The IAM principals that are admitted through EKS's API.
        pub access_entries: Vec<AccessEntry>,
        /// Settings of the Amazon VPC CNI.
        pub vpc_cni: VpcCni,
        /// Whether a new cluster gets the VPC CNI, kube-proxy and CoreDNS.
        #[schemars(extend("default" = true))]
        pub bootstrap_self_managed_addons: Option<bool>,
        /// Whether the control plane's interfaces are kept to the private subnets.
        #[schemars(extend("default" = false))]
        pub restrict_private_subnets: bool,
        /// Settings of kube-proxy.
        pub kube_proxy: KubeProxy,
        /// Whether the cluster enters extended support, or is upgraded when standard support ends.
        #[schemars(extend("enum" = ["extended", "standard"]))]
        pub upgrade_policy: String,
    }

    pub struct Logging {
        required {
            /// The API server's log.
            #[schemars(extend("default" = false))]
            pub api_server: bool,
            /// The audit log.
            #[schemars(extend("default" = false))]
            pub audit: bool,
            /// The IAM authenticator's log.
            #[schemars(extend("default" = false))]
            pub authenticator: bool,
            /// The controller manager's log.
            #[schemars(extend("default" = false))]
            pub controller_manager: bool,
            /// The scheduler's log.
            #[schemars(extend("default" = false))]
            pub scheduler: bool,
        }
    }

    pub struct EncryptionConfig {
        /// The ARN of a KMS key, or of an alias.
        pub provider: String,
        /// What is encrypted. EKS knows only `secrets`.
        pub resources: Vec<String>,
    }

    pub struct EndpointAccess {
        /// Whether from the internet. A new cluster can be.
        pub public: Option<bool>,
        /// The ranges on the internet that are let in. A new cluster lets in all.
        #[serde(rename = "publicCIDRs")]
        pub public_cidrs: Vec<String>,
        /// Whether from inside the VPC. A new cluster cannot be.
        pub private: Option<bool>,
    }

    pub struct Addon {
        required {
            /// The add-on's name in EKS.
            #[schemars(length(min = 2))]
            pub name: String,
            /// Its version.
            pub version: String,
        }
        /// Its settings, as JSON or YAML.
        pub configuration: String,
        /// What becomes of changes that were made to it inside the cluster.
        #[schemars(extend("default" = "overwrite", "enum" = ["overwrite", "none", "preserve"]))]
        pub conflict_resolution: String,
        /// The IAM role of its service account.
        #[serde(rename = "serviceAccountRoleARN")]
        pub service_account_role_arn: String,
        /// Whether its software stays in the cluster when it is taken off this list.
        pub preserve_on_delete: bool,
    }

    pub struct ControlPlaneTemplateSpec {
        required {
            /// The object to make.
            pub template: ControlPlaneTemplateResource,
        }
    }

    pub struct ControlPlaneTemplateResource {
        required {
            /// Its spec.
            pub spec: ControlPlaneSpec,
        }
    }
}
