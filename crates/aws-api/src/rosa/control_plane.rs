use std::collections::BTreeMap;

use capstan_api::{Column, Definition, Kind, kind, object};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{
    ApiEndpoint, Autoscaling, CLUSTER_COLUMN, CONTROL_PLANE_GROUP, DNS_LABEL, ExternalAuthProvider,
    IdentityRef, LocalObjectReference, Tags, V1Beta1Condition, VERSIONS, fixed,
};

const CHANNEL: &str = r"^(stable|eus|fast|candidate|nightly)-[0-9]+\.[0-9]+$";

kind! {
    /// A ROSA cluster with a hosted control plane.
    pub struct RosaControlPlane { spec: RosaControlPlaneSpec, status: RosaControlPlaneStatus }
    kind: Kind::namespaced(CONTROL_PLANE_GROUP, "ROSAControlPlane", "rosacontrolplanes", VERSIONS),
    define: define,
}

fn define(definition: Definition) -> Definition {
    definition
        .short_name("rosacp")
        .hub(|it| it.columns = vec![CLUSTER_COLUMN, Column::READY])
}

object! {
    pub struct RosaControlPlaneSpec {
        required {
            /// The cluster's name in OpenShift Cluster Manager (OCM).
            #[schemars(length(max = 54), pattern(DNS_LABEL))]
            #[schemars(extend("x-kubernetes-validations" = [fixed("rosaClusterName")]))]
            pub rosa_cluster_name: String,
            /// The AWS region.
            pub region: String,
            /// The OpenShift version, such as 4.17.1. Raising it upgrades the control plane.
            pub version: String,
            /// What to do when an upgrade needs an administrator's agreement.
            #[schemars(extend("default" = "WaitForAcknowledge"))]
            pub version_gate: VersionGate,
        }
        /// The first label of the cluster's domain. OCM chooses one if unset.
        #[schemars(length(max = 15), pattern(DNS_LABEL))]
        #[schemars(extend("x-kubernetes-validations" = [fixed("domainPrefix")]))]
        pub domain_prefix: String,
        /// Subnet ids: a private one for each zone, and public ones for a public cluster.
        pub subnets: Vec<String>,
        /// The zones of the subnets. Each gets a default node pool.
        pub availability_zones: Vec<String>,
        /// A ROSANetwork to take the subnets and zones from.
        pub rosa_network_ref: Option<LocalObjectReference>,
        /// Where versions come from. Defaults to that of `channel`, or to stable.
        #[schemars(extend("enum" = ["stable", "eus", "fast", "candidate", "nightly"]))]
        pub channel_group: String,
        /// The update channel, such as stable-4.17.
        #[schemars(pattern(CHANNEL))]
        pub channel: String,
        /// A ROSARoleConfig to take the roles and the OIDC configuration from.
        pub rosa_role_config_ref: Option<LocalObjectReference>,
        /// The roles of the cluster's operators.
        pub roles_ref: OperatorRoles,
        /// The id of the OIDC configuration in OCM.
        #[serde(rename = "oidcID")]
        #[schemars(extend("x-kubernetes-validations" = [fixed("oidcID")]))]
        pub oidc_id: String,
        /// The role with which Red Hat installs the cluster.
        #[serde(rename = "installerRoleARN")]
        pub installer_role_arn: String,
        /// The role with which Red Hat supports the cluster.
        #[serde(rename = "supportRoleARN")]
        pub support_role_arn: String,
        /// The role of the nodes.
        #[serde(rename = "workerRoleARN")]
        pub worker_role_arn: String,
        /// Has users log in through `externalAuthProviders` rather than OpenShift's OAuth server.
        #[schemars(extend("default" = false))]
        #[schemars(extend("x-kubernetes-validations" = [fixed("enableExternalAuthProviders")]))]
        pub enable_external_auth_providers: bool,
        /// The OIDC issuer whose tokens the cluster accepts.
        #[schemars(length(max = 1), extend("x-kubernetes-list-type" = "map"))]
        #[schemars(extend("x-kubernetes-list-map-keys" = ["name"]))]
        pub external_auth_providers: Vec<ExternalAuthProvider>,
        /// The AWS account that is billed. Defaults to the one that holds the cluster.
        #[schemars(extend("x-kubernetes-validations" = [
            fixed("billingAccount"),
            {
                "rule": "self.matches('^[0-9]{12}$')",
                "message": "billingAccount must be a valid AWS account ID",
            },
        ]))]
        pub billing_account: String,
        /// The node pools that OCM makes with the cluster.
        pub default_machine_pool_spec: DefaultMachinePool,
        /// The cluster's address ranges and network plugin.
        pub network: Option<ClusterNetwork>,
        /// Whether the API server can be reached from the internet.
        #[schemars(extend("default" = "Public", "enum" = ["Public", "Private"]))]
        pub endpoint_access: String,
        /// Tags for the AWS resources that OCM makes.
        pub additional_tags: Tags,
        /// The KMS key that encrypts etcd. It must carry the tag red-hat=true.
        #[serde(rename = "etcdEncryptionKMSARN")]
        pub etcd_encryption_kms_arn: String,
        /// Whether to use FIPS-validated cryptography, which needs `etcdEncryptionKMSARN`.
        #[schemars(extend("default" = "Disabled", "enum" = ["Enabled", "Disabled"]))]
        #[schemars(extend("x-kubernetes-validations" = [fixed("fips")]))]
        pub fips: String,
        /// The role with which audit logs are sent to CloudWatch.
        #[serde(rename = "auditLogRoleARN")]
        pub audit_log_role_arn: String,
        /// The shard that hosts the control plane.
        #[serde(rename = "provisionShardID")]
        #[schemars(extend("x-kubernetes-validations" = [fixed("provisionShardID")]))]
        pub provision_shard_id: String,
        /// A Secret with ocmClientID and ocmClientSecret, or ocmToken, and optionally ocmApiUrl.
        pub credentials_secret_ref: Option<LocalObjectReference>,
        /// The AWS identity to act as. Defaults to the manager's own.
        pub identity_ref: Option<IdentityRef>,
        /// Where the control plane is reached. The provider fills it in.
        pub control_plane_endpoint: ApiEndpoint,
        /// The image registries that the cluster may use.
        pub cluster_registry_config: Option<RegistryConfig>,
        /// Node provisioning by Karpenter.
        pub auto_node: Option<AutoNode>,
        /// Sends control plane logs to CloudWatch.
        #[serde(rename = "cloudWatchlogForwarder")]
        pub cloud_watch_log_forwarder: Option<CloudWatchLogForwarder>,
        /// Sends control plane logs to S3.
        pub s3_log_forwarder: Option<S3LogForwarder>,
    }

    pub struct OperatorRoles {
        required {
            /// For the ingress operator.
            #[serde(rename = "ingressARN")]
            pub ingress_arn: String,
            /// For the image registry operator.
            #[serde(rename = "imageRegistryARN")]
            pub image_registry_arn: String,
            /// For the EBS storage driver.
            #[serde(rename = "storageARN")]
            pub storage_arn: String,
            /// For the cloud network configuration controller.
            #[serde(rename = "networkARN")]
            pub network_arn: String,
            /// For the cloud controller manager.
            #[serde(rename = "kubeCloudControllerARN")]
            pub kube_cloud_controller_arn: String,
            /// For the controller that makes nodes.
            #[serde(rename = "nodePoolManagementARN")]
            pub node_pool_management_arn: String,
            /// For the control plane operator.
            #[serde(rename = "controlPlaneOperatorARN")]
            pub control_plane_operator_arn: String,
            /// For the KMS plugin that encrypts etcd.
            #[serde(rename = "kmsProviderARN")]
            pub kms_provider_arn: String,
        }
    }

    pub struct DefaultMachinePool {
        /// The EC2 instance type.
        pub instance_type: String,
        /// Bounds on the number of nodes.
        pub autoscaling: Option<Autoscaling>,
        /// The size of each node's root disk, in GiB.
        #[schemars(range(min = 75, max = 16384), extend("format" = null))]
        pub volume_size: Option<i64>,
    }

    pub struct ClusterNetwork {
        /// The range of the nodes' addresses, which covers the subnets.
        #[serde(rename = "machineCIDR")]
        #[schemars(extend("format" = "cidr"))]
        pub machine_cidr: String,
        /// The range of the Pods' addresses.
        #[serde(rename = "podCIDR")]
        #[schemars(extend("format" = "cidr"))]
        pub pod_cidr: String,
        /// The range of the Services' addresses.
        #[serde(rename = "serviceCIDR")]
        #[schemars(extend("format" = "cidr"))]
        pub service_cidr: String,
        /// The prefix length of each node's share of `podCIDR`.
        #[schemars(extend("default" = 23, "format" = null))]
        pub host_prefix: Option<i64>,
        /// The network plugin. With Other, you install one.
        #[schemars(extend("default" = "OVNKubernetes", "enum" = ["OVNKubernetes", "Other"]))]
        pub network_type: String,
    }

    pub struct RegistryConfig {
        /// PEM certificates to trust, by registry host.
        #[serde(rename = "additionalTrustedCAs")]
        pub additional_trusted_cas: BTreeMap<String, String>,
        /// The registries that users may import images from.
        pub allowed_registries_for_import: Vec<RegistryLocation>,
        /// The registries that nodes may pull from.
        pub registry_sources: Option<RegistrySources>,
    }

    pub struct RegistryLocation {
        /// The registry's host, with its port if that is not 80 or 443.
        pub domain_name: String,
        /// Whether it is reached without TLS.
        #[schemars(extend("default" = false))]
        pub insecure: bool,
    }

    pub struct RegistrySources {
        /// The only registries allowed. Excludes `blockedRegistries`.
        pub allowed_registries: Vec<String>,
        /// The only registries refused.
        pub blocked_registries: Vec<String>,
        /// Registries that have no valid certificate.
        pub insecure_registries: Vec<String>,
    }

    pub struct AutoNode {
        /// Whether Karpenter runs.
        #[schemars(extend("default" = "Disabled", "enum" = ["Enabled", "Disabled"]))]
        pub mode: String,
        /// The role that Karpenter uses.
        #[serde(rename = "roleARN")]
        #[schemars(length(max = 2048))]
        pub role_arn: String,
    }

    pub struct CloudWatchLogForwarder {
        /// Components whose logs are sent.
        pub applications: Vec<String>,
        /// Groups of components whose logs are sent.
        #[serde(rename = "groupLogIDs")]
        pub group_log_ids: Vec<String>,
        /// The role that writes the logs.
        pub cloud_watch_log_role_arn: String,
        /// The log group that receives them.
        pub cloud_watch_log_group_name: String,
    }

    pub struct S3LogForwarder {
        /// Components whose logs are sent.
        pub applications: Vec<String>,
        /// Groups of components whose logs are sent.
        #[serde(rename = "groupLogIDs")]
        pub group_log_ids: Vec<String>,
        /// The bucket that receives them.
        pub s3_config_bucket_name: String,
        /// The start of each object's key.
        pub s3_config_bucket_prefix: String,
    }

    pub struct RosaControlPlaneStatus {
        required {
            /// Whether the API server takes requests.
            #[schemars(extend("default" = false))]
            pub ready: bool,
        }
        /// Always true: the control plane has no Nodes.
        #[schemars(extend("default" = true))]
        pub external_managed_control_plane: Option<bool>,
        /// True once the API server has been reachable.
        pub initialized: bool,
        /// A failure that needs a change of the spec.
        pub failure_message: String,
        /// The state of the control plane.
        pub conditions: Vec<V1Beta1Condition>,
        /// The cluster's id in OCM.
        pub id: String,
        /// The address of the OpenShift console.
        #[serde(rename = "consoleURL")]
        pub console_url: String,
        /// The address of the issuer of service account tokens.
        #[serde(rename = "oidcEndpointURL")]
        pub oidc_endpoint_url: String,
        /// The OpenShift version that runs.
        pub version: String,
        /// The versions that it can be upgraded to.
        pub available_upgrades: Vec<String>,
        /// The channels that it can follow.
        pub available_channels: Vec<String>,
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub enum VersionGate {
    Acknowledge,
    #[default]
    WaitForAcknowledge,
    AlwaysAcknowledge,
}
