use std::collections::{BTreeMap, BTreeSet};

use aws_sdk_eks::types as wire;
use capstan_door::Change;

use super::{Update, plain_map, wire_map};
use crate::calls::{Call, EKS};
use crate::faults::stable;
use crate::{Aws, Reply, Tags, given, text};

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Cluster {
    pub name: String,
    pub arn: String,
    /// `CREATING`, `ACTIVE`, `UPDATING`, `DELETING`, `FAILED` or `PENDING`.
    pub status: String,
    pub version: String,
    /// A URL, once there is one.
    pub endpoint: String,
    /// PEM in base64.
    pub certificate_authority: String,
    /// The URL that its service accounts' tokens name.
    pub issuer: String,
    /// The group that EKS made for it.
    pub security_group: String,
    /// Of the family that its Services use.
    pub service_cidr: String,
    pub endpoint_access: EndpointAccess,
    /// The types of log that are sent.
    pub logs: BTreeSet<String>,
    pub encryption_key: String,
    pub authentication_mode: String,
    pub support_type: String,
    pub issues: Vec<String>,
    pub tags: Tags,
}

/// What a request leaves out stays as it is.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct EndpointAccess {
    pub public: Option<bool>,
    pub private: Option<bool>,
    pub public_cidrs: BTreeSet<String>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Encryption {
    pub key: String,
    pub resources: Vec<String>,
}

/// Empty text leaves the choice to EKS.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct NewCluster {
    pub name: String,
    pub version: String,
    pub role_arn: String,
    pub subnets: Vec<String>,
    pub security_groups: Vec<String>,
    pub endpoint_access: EndpointAccess,
    pub ipv6: bool,
    pub service_ipv4_cidr: String,
    /// Whether to send each type of log.
    pub logs: BTreeMap<&'static str, bool>,
    pub encryption: Option<Encryption>,
    pub authentication_mode: String,
    pub creator_is_admin: Option<bool>,
    pub default_addons: Option<bool>,
    pub support_type: String,
    pub tags: Tags,
}

/// EKS takes one of these at a time.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum ClusterChange {
    Version(String),
    EndpointAccess(EndpointAccess),
    AuthenticationMode(String),
    SupportType(String),
    Logs(BTreeMap<&'static str, bool>),
    Encryption(Encryption),
}

impl ClusterChange {
    /// What is changed, for a person.
    pub fn subject(&self) -> String {
        match self {
            Self::Version(version) => format!("the version, to {version},"),
            Self::EndpointAccess(_) => "the endpoint access".into(),
            Self::AuthenticationMode(_) => "the authentication mode".into(),
            Self::SupportType(_) => "the upgrade policy".into(),
            Self::Logs(_) => "the logging".into(),
            Self::Encryption(_) => "the encryption".into(),
        }
    }
}

impl Aws {
    pub fn eks_cluster(&self, name: &str) -> Reply<'_, Option<Cluster>> {
        let request = self.clients.eks.describe_cluster().name(name);
        let reply = self.find(Call::new(EKS, "DescribeCluster", request.send()));
        Box::pin(async move { Ok(reply.await?.and_then(|it| it.cluster().map(plain))) })
    }

    pub fn create_eks_cluster(&self, cluster: &NewCluster, token: &str) -> Reply<'_, ()> {
        let vpc = endpoint_access(&cluster.endpoint_access)
            .set_subnet_ids(Some(cluster.subnets.clone()))
            .set_security_group_ids(Some(cluster.security_groups.clone()));
        let network = wire::KubernetesNetworkConfigRequest::builder()
            .set_ip_family(cluster.ipv6.then_some(wire::IpFamily::Ipv6))
            .set_service_ipv4_cidr(given(&cluster.service_ipv4_cidr));
        let has_network = cluster.ipv6 || !cluster.service_ipv4_cidr.is_empty();
        let access = given::<String>(&cluster.authentication_mode).map(|mode| {
            wire::CreateAccessConfigRequest::builder()
                .authentication_mode(mode.as_str().into())
                .set_bootstrap_cluster_creator_admin_permissions(cluster.creator_is_admin)
                .build()
        });
        let request = (self.clients.eks.create_cluster())
            .name(&cluster.name)
            .set_version(given(&cluster.version))
            .role_arn(&cluster.role_arn)
            .resources_vpc_config(vpc.build())
            .set_kubernetes_network_config(has_network.then(|| network.build()))
            .set_logging((!cluster.logs.is_empty()).then(|| logging(&cluster.logs)))
            .set_encryption_config(cluster.encryption.as_ref().map(|it| vec![encryption(it)]))
            .set_access_config(access)
            .set_bootstrap_self_managed_addons(cluster.default_addons)
            .set_upgrade_policy(given(&cluster.support_type).map(upgrade_policy))
            .set_tags(wire_map(&cluster.tags))
            .client_request_token(token);
        let call = Call::new(EKS, "CreateCluster", request.send());
        let reply = self.create(format!("EKS cluster {}", cluster.name), call);
        Box::pin(async move { reply.await.map(drop) })
    }

    pub fn update_eks_cluster<'a>(
        &'a self,
        name: &'a str,
        change: &'a ClusterChange,
        token: &'a str,
    ) -> Reply<'a, Update> {
        Box::pin(async move {
            let eks = &self.clients.eks;
            let target = format!("{} of EKS cluster {name}", change.subject());
            let config = eks.update_cluster_config().name(name);
            let config = match change {
                ClusterChange::Version(version) => {
                    let request = eks.update_cluster_version().name(name).version(version);
                    let request = request.client_request_token(token);
                    let call = Call::new(EKS, "UpdateClusterVersion", request.send());
                    let change = Change::update("UpdateClusterVersion", target);
                    return Ok(Update::of(self.change(change, call).await?.update()));
                }
                ClusterChange::Encryption(wanted) => {
                    let request = (eks.associate_encryption_config().cluster_name(name))
                        .encryption_config(encryption(wanted))
                        .client_request_token(token);
                    let call = Call::new(EKS, "AssociateEncryptionConfig", request.send());
                    let change = Change::update("AssociateEncryptionConfig", target);
                    return Ok(Update::of(self.change(change, call).await?.update()));
                }
                ClusterChange::EndpointAccess(access) => {
                    config.resources_vpc_config(endpoint_access(access).build())
                }
                ClusterChange::AuthenticationMode(mode) => {
                    let access = wire::UpdateAccessConfigRequest::builder();
                    config.access_config(access.authentication_mode(mode.as_str().into()).build())
                }
                ClusterChange::SupportType(support) => {
                    config.upgrade_policy(upgrade_policy(support))
                }
                ClusterChange::Logs(logs) => config.logging(logging(logs)),
            };
            let request = config.client_request_token(token);
            let call = Call::new(EKS, "UpdateClusterConfig", request.send());
            let change = Change::update("UpdateClusterConfig", target);
            Ok(Update::of(self.change(change, call).await?.update()))
        })
    }

    pub fn delete_eks_cluster(&self, name: &str) -> Reply<'_, ()> {
        let request = self.clients.eks.delete_cluster().name(name);
        let call = Call::new(EKS, "DeleteCluster", request.send());
        Box::pin(self.delete(format!("EKS cluster {name}"), call))
    }
}

fn plain(cluster: &wire::Cluster) -> Cluster {
    let vpc = cluster.resources_vpc_config();
    let network = cluster.kubernetes_network_config();
    let service_cidr = network.and_then(|it| it.service_ipv6_cidr().or(it.service_ipv4_cidr()));
    let setups = cluster.logging().map(|it| it.cluster_logging());
    let sent = setups.into_iter().flatten();
    let sent = sent.filter(|it| it.enabled() == Some(true));
    let oidc = cluster.identity().and_then(|it| it.oidc());
    let mode = (cluster.access_config()).and_then(|it| it.authentication_mode());
    let support = cluster.upgrade_policy().and_then(|it| it.support_type());
    let encryption = cluster.encryption_config().first();
    let issues = cluster.health().map(|it| it.issues()).unwrap_or_default();
    Cluster {
        name: text(cluster.name()),
        arn: text(cluster.arn()),
        status: text(cluster.status().map(|it| it.as_str())),
        version: text(cluster.version()),
        endpoint: text(cluster.endpoint()),
        certificate_authority: text(cluster.certificate_authority().and_then(|it| it.data())),
        issuer: text(oidc.and_then(|it| it.issuer())),
        security_group: text(vpc.and_then(|it| it.cluster_security_group_id())),
        service_cidr: text(service_cidr),
        endpoint_access: EndpointAccess {
            public: vpc.map(|it| it.endpoint_public_access()),
            private: vpc.map(|it| it.endpoint_private_access()),
            public_cidrs: (vpc.into_iter().flat_map(|it| it.public_access_cidrs()))
                .cloned()
                .collect(),
        },
        logs: (sent.flat_map(|it| it.types()))
            .map(|it| it.as_str().to_owned())
            .collect(),
        encryption_key: text(encryption.and_then(|it| it.provider()?.key_arn())),
        authentication_mode: text(mode.map(|it| it.as_str())),
        support_type: text(support.map(|it| it.as_str())),
        issues: (issues.iter())
            .map(|it| stable(&text(it.message())))
            .collect(),
        tags: plain_map(cluster.tags()),
    }
}

fn endpoint_access(access: &EndpointAccess) -> wire::builders::VpcConfigRequestBuilder {
    let cidrs = &access.public_cidrs;
    wire::VpcConfigRequest::builder()
        .set_endpoint_public_access(access.public)
        .set_endpoint_private_access(access.private)
        .set_public_access_cidrs((!cidrs.is_empty()).then(|| cidrs.iter().cloned().collect()))
}

fn logging(logs: &BTreeMap<&'static str, bool>) -> wire::Logging {
    let setups = [true, false].into_iter().filter_map(|enabled| {
        let types = logs.iter().filter(|(_, sent)| **sent == enabled);
        let types: Vec<_> = types.map(|(name, _)| wire::LogType::from(*name)).collect();
        let setup = wire::LogSetup::builder().enabled(enabled);
        (!types.is_empty()).then(|| setup.set_types(Some(types)).build())
    });
    let logging = wire::Logging::builder();
    logging.set_cluster_logging(Some(setups.collect())).build()
}

#[expect(deprecated, reason = "manifests still give the resources")]
fn encryption(wanted: &Encryption) -> wire::EncryptionConfig {
    wire::EncryptionConfig::builder()
        .provider(wire::Provider::builder().key_arn(&wanted.key).build())
        .set_resources(Some(wanted.resources.clone()))
        .build()
}

fn upgrade_policy(support_type: &str) -> wire::UpgradePolicyRequest {
    let policy = wire::UpgradePolicyRequest::builder();
    policy.support_type(support_type.into()).build()
}
