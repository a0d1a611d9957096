//! What machines and pools take from their AzureCluster.

use std::sync::Arc;

use base64::prelude::{BASE64_STANDARD, Engine};
use capstan_api::{ObjectMeta, Watched};
use capstan_arm::Id;
use capstan_azure_api::cluster::{
    AzureCluster, CloudProviderConfigOverrides, ExtendedLocation, LoadBalancer, NetworkSpec,
    SubnetRole,
};
use capstan_azure_api::machine::{Hardware, NetworkInterface};
use capstan_azure_api::{Tags, canonical_location};
use capstan_contract::Cluster;
use capstan_contract::names::BLOCK_MOVE_ANNOTATION;
use capstan_reconcile::{Fault, Reader, SecretData, Why};
use serde::{Serialize, Serializer};

use crate::aso::Metadata;
use crate::identity::Binding;
use crate::tags::OWNED;

pub const BALANCERS: &str = "Microsoft.Network/loadBalancers";

#[derive(Serialize)]
pub struct Site {
    /// The Cluster's name.
    pub cluster: String,
    pub binding: Binding,
    pub group: String,
    pub location: String,
    pub extended_location: Option<ExtendedLocation>,
    pub network: NetworkSpec,
    pub overrides: Option<CloudProviderConfigOverrides>,
    pub tags: Tags,
    /// `None` until the AzureCluster is ready, since its status may not list them yet.
    zones: Option<Vec<String>>,
}

impl Site {
    pub fn read(reader: &Reader) -> Result<Self, Fault> {
        let cluster = reader.cluster()?;
        let name = infrastructure_name(&cluster).ok_or_else(|| {
            let message = format!(
                "the infrastructureRef of Cluster {} must name an AzureCluster",
                cluster.name()
            );
            Fault::waiting("WaitingForClusterInfrastructure", message)
        })?;
        Self::of(
            reader,
            cluster.name(),
            &*reader.require::<AzureCluster>(name)?,
        )
    }

    /// For a deletion that has no record.
    pub fn recover(reader: &Reader) -> Result<Self, Fault> {
        let cluster = reader.cluster_name()?.unwrap_or_default();
        let found = surviving(reader, &cluster)?.ok_or_else(|| {
            let message = "this object has no record, and no AzureCluster is left to say where \
                its resources are; create the AzureCluster again, or annotate this object with \
                capstan.dev/orphan=true to leave them";
            Fault::waiting("RecordMissing", message)
        })?;
        Self::of(reader, &cluster, &found)
    }

    fn of(reader: &Reader, cluster: &str, azure: &AzureCluster) -> Result<Self, Fault> {
        let (spec, status) = (&azure.spec, &azure.status);
        Ok(Self {
            cluster: cluster.into(),
            binding: Binding::of(&reader.access(), azure)?,
            group: or(&spec.resource_group, azure.name()).into(),
            location: canonical_location(&spec.location),
            extended_location: spec.extended_location.clone(),
            network: spec.network_spec.clone(),
            overrides: spec.cloud_provider_config_overrides.clone(),
            tags: spec.additional_tags.clone(),
            zones: (status.ready).then(|| status.failure_domains.keys().cloned().collect()),
        })
    }

    pub fn zones(&self) -> Result<&[String], Fault> {
        self.zones.as_deref().ok_or_else(|| {
            Fault::waiting(
                "WaitingForClusterInfrastructure",
                "the AzureCluster is not ready yet",
            )
        })
    }

    pub fn group_id(&self) -> Id {
        Id::subscription(&self.binding.subscription).group(&self.group)
    }

    pub fn vnet_group(&self) -> &str {
        or(&self.network.vnet.resource_group, &self.group)
    }

    pub fn subnet_id(&self, name: &str) -> Id {
        let group = Id::subscription(&self.binding.subscription).group(self.vnet_group());
        let vnet = group.resource("Microsoft.Network/virtualNetworks", &self.network.vnet.name);
        vnet.child("subnets", name)
    }

    /// `suffix` is for the internal twin of a public API server's balancer.
    pub fn backend_pool(&self, balancer: &LoadBalancer, suffix: &str) -> Option<Id> {
        let (name, pool) = (&balancer.name, &balancer.backend_pool.name);
        (!name.is_empty() && !pool.is_empty()).then(|| {
            let balancer = self
                .group_id()
                .resource(BALANCERS, &format!("{name}{suffix}"));
            balancer.child("backendAddressPools", &format!("{pool}{suffix}"))
        })
    }

    /// The user's tags for compute resources, with the one that the cloud provider looks for.
    pub fn compute_tags(&self, own: &Tags) -> Tags {
        let mut tags = self.tags.clone();
        tags.retain(|key, _| crate::tags::get(own, key).is_none());
        tags.extend(own.clone());
        tags.insert(
            format!("kubernetes.io_cluster_{}", self.cluster),
            OWNED.into(),
        );
        tags
    }

    /// The spec's interfaces, each with a subnet.
    pub fn interfaces(
        &self,
        hardware: &Hardware<'_>,
        role: SubnetRole,
    ) -> Result<Vec<NetworkInterface>, Fault> {
        let mut interfaces = hardware.interfaces.to_vec();
        if interfaces.is_empty() {
            interfaces.push(NetworkInterface {
                subnet_name: hardware.subnet_name.into(),
                private_ip_configs: 1,
                accelerated_networking: hardware.accelerated_networking,
            });
        }
        for interface in interfaces.iter_mut().filter(|it| it.subnet_name.is_empty()) {
            interface.subnet_name = self.only_subnet(role)?;
        }
        Ok(interfaces)
    }

    fn only_subnet(&self, role: SubnetRole) -> Result<String, Fault> {
        let with = |role| {
            let subnets = self.network.subnets.iter();
            subnets.filter(|it| it.role == role).collect::<Vec<_>>()
        };
        match (with(role).as_slice(), with(SubnetRole::Cluster).as_slice()) {
            ([only], _) | ([], [only]) => Ok(only.name.clone()),
            _ => Err(Fault::rejected(
                "SubnetUnclear",
                "the AzureCluster has no subnet for this role, or several; set subnetName in \
                 networkInterfaces",
            )),
        }
    }
}

/// Lets bare metadata answer the questions of [`Metadata`].
#[derive(Clone, Copy)]
pub struct Meta<'a>(pub &'a ObjectMeta);

impl Metadata for Meta<'_> {
    fn metadata(&self) -> &ObjectMeta {
        self.0
    }
}

pub fn infrastructure_name(cluster: &Cluster) -> Option<&str> {
    let reference = cluster.infrastructure.as_ref()?;
    reference.is(&AzureCluster::KIND).then_some(&reference.name)
}

fn surviving(reader: &Reader, cluster: &str) -> Result<Option<Arc<AzureCluster>>, Fault> {
    let owner = reader.surviving::<Cluster>(cluster)?;
    match owner.as_deref().and_then(infrastructure_name) {
        Some(name) => reader.surviving(name),
        None => Ok(reader.in_cluster::<AzureCluster>(cluster)?.pop()),
    }
}

/// Lets a deletion follow the AzureCluster to another identity.
pub fn amend(reader: &Reader, binding: &mut Binding) {
    let cluster = reader.cluster_name().ok().flatten();
    let cluster = cluster.and_then(|name| surviving(reader, &name).ok().flatten());
    binding.amend(&reader.access(), cluster.as_deref());
}

/// The Go provider sets this and lifts it on a pause. Left behind, it would block every move.
pub fn allow_move(object: &mut ObjectMeta) {
    capstan_api::meta::remove_annotation(object, BLOCK_MOVE_ANNOTATION);
}

/// The id that the cloud provider gives the Node, which has the group in lower case.
pub fn provider_id(id: &Id) -> String {
    let text = id.to_string();
    let mut segments: Vec<_> = text.split('/').map(String::from).collect();
    if let Some(group) = segments.get_mut(4) {
        group.make_ascii_lowercase();
    }
    format!("azure://{}", segments.join("/"))
}

fn or<'a>(typed: &'a str, fallback: &'a str) -> &'a str {
    super::profile::given(typed).unwrap_or(fallback)
}

/// Bootstrap data, or why there is none. Its absence holds up only the step that needs it, for
/// the bootstrap provider may itself be waiting for `azure.json`.
pub struct Bootstrap(Result<SecretData, Why>);

impl Bootstrap {
    pub async fn read(reader: &Reader, secret: Option<&str>) -> Result<Self, Fault> {
        match reader.bootstrap_data(secret).await {
            Ok(data) => Ok(Self(Ok(data))),
            Err(Fault::Waiting(why)) => Ok(Self(Err(why))),
            Err(fault) => Err(fault),
        }
    }

    /// In base64, as Azure takes it.
    pub fn custom_data(&self) -> Result<String, Fault> {
        let secret = self.0.as_ref().map_err(|why| Fault::Waiting(why.clone()))?;
        Ok(BASE64_STANDARD.encode(secret.require("value")?))
    }

    pub fn version(&self) -> Option<&str> {
        self.0.as_ref().ok()?.metadata().resource_version.as_deref()
    }
}

impl Serialize for Bootstrap {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.0
            .as_ref()
            .map_err(|why| &why.message)
            .serialize(serializer)
    }
}
