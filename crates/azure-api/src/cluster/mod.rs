//! AzureCluster and its template.

mod checks;
mod defaults;
mod network;
mod overrides;
mod subnet;

use std::collections::BTreeMap;

use capstan_api::admission::{Verdict, immutable_template};
use capstan_api::types::V1Beta1Condition;
use capstan_api::{Admission, Column, Definition, Kind, kind, object};

pub use checks::{ineffective, refusals};
pub use network::*;
pub use overrides::*;
pub use subnet::*;

use crate::{Endpoint, Future, Gates, ObjectReference, Tags};

pub const PUBLIC_CLOUD: &str = "AzurePublicCloud";

kind! {
    /// The network and load balancers of a self-managed cluster in Azure.
    pub struct AzureCluster { spec: AzureClusterSpec, status: AzureClusterStatus }
    kind: Kind::namespaced(crate::GROUP, "AzureCluster", "azureclusters", crate::VERSIONS),
    define: with_columns,
}

kind! {
    /// A pattern for AzureClusters.
    pub struct AzureClusterTemplate { spec: AzureClusterTemplateSpec }
    kind: Kind::namespaced(crate::GROUP, "AzureClusterTemplate", "azureclustertemplates", crate::VERSIONS),
    define: without_names,
}

object! {
    pub struct AzureClusterSpec {
        required {
            /// The Azure region, such as westeurope.
            pub location: String,
        }
        /// The subscription. If unset, the manager's AZURE_SUBSCRIPTION_ID.
        #[serde(rename = "subscriptionID")]
        pub subscription_id: String,
        /// The resource group, which is made unless it exists. If unset, the object's name.
        pub resource_group: String,
        /// AzurePublicCloud, AzureUSGovernmentCloud or AzureChinaCloud.
        pub azure_environment: String,
        /// The AzureClusterIdentity to log in with.
        pub identity_ref: Option<ObjectReference>,
        /// An edge zone to build in. It needs the EdgeZone feature gate.
        pub extended_location: Option<ExtendedLocation>,
        /// Tags for every resource that is made for the cluster.
        pub additional_tags: Tags,
        /// The cluster's network.
        pub network_spec: NetworkSpec,
        /// A way in for administrators.
        pub bastion_spec: BastionSpec,
        /// Settings for the cloud provider, which go into azure.json.
        pub cloud_provider_config_overrides: Option<CloudProviderConfigOverrides>,
        /// The region's zones that are listed here without controlPlane get no control plane machines.
        pub failure_domains: BTreeMap<String, FailureDomainSpec>,
        /// Whether to make a subnet and a load balancer for the control plane.
        #[schemars(extend("default" = true))]
        pub control_plane_enabled: Option<bool>,
        /// The API server's address. If unset, the provider fills in the load balancer's.
        pub control_plane_endpoint: Endpoint,
    }

    pub struct AzureClusterStatus {
        /// Whether the network has been provisioned.
        pub ready: bool,
        /// The region's availability zones.
        pub failure_domains: BTreeMap<String, FailureDomainSpec>,
        /// The object's state, and what it waits for.
        pub conditions: Vec<V1Beta1Condition>,
        /// Operations that are under way in Azure.
        pub long_running_operation_states: Vec<Future>,
    }

    /// An availability zone.
    pub struct FailureDomainSpec {
        /// Whether control plane machines may be placed here.
        pub control_plane: Option<bool>,
        /// Facts about the zone, which are passed on to the Cluster.
        pub attributes: BTreeMap<String, String>,
    }

    pub struct ExtendedLocation {
        required {
            /// The edge zone's name.
            pub name: String,
            /// The sort of location.
            #[serde(rename = "type")]
            #[schemars(extend("enum" = ["EdgeZone"]))]
            pub type_: String,
        }
    }

    pub struct BastionSpec {
        /// An Azure Bastion host. Once set, it cannot be changed or removed.
        pub azure_bastion: Option<AzureBastion>,
    }

    pub struct AzureBastion {
        /// The host's name.
        pub name: String,
        /// The host's subnet, which Azure wants named AzureBastionSubnet.
        pub subnet: Subnet,
        /// The host's address.
        #[serde(rename = "publicIP")]
        pub public_ip: PublicIp,
        /// The host's tier.
        #[schemars(extend("default" = "Basic", "enum" = ["Basic", "Standard"]))]
        pub sku: String,
        /// Whether native clients can connect. It needs the Standard tier.
        #[schemars(extend("default" = false))]
        pub enable_tunneling: Option<bool>,
    }

    pub struct AzureClusterTemplateSpec {
        required {
            /// What each object is made from.
            pub template: AzureClusterTemplateResource,
        }
    }

    pub struct AzureClusterTemplateResource {
        required {
            /// The spec of each object made, without the names that differ between clusters.
            pub spec: AzureClusterSpec,
        }
    }
}

impl AzureClusterSpec {
    pub fn has_control_plane(&self) -> bool {
        self.control_plane_enabled != Some(false)
    }

    /// The network's subnets, then the bastion's.
    pub fn all_subnets(&self) -> impl Iterator<Item = &Subnet> {
        let bastion = self.bastion_spec.azure_bastion.iter().map(|it| &it.subnet);
        self.network_spec.subnets.iter().chain(bastion)
    }
}

fn with_columns(definition: Definition) -> Definition {
    let columns = vec![
        Column::new(
            "Cluster",
            r".metadata.labels.cluster\.x-k8s\.io/cluster-name",
        ),
        Column::new("Ready", ".status.conditions[?(@.type=='Ready')].status"),
        Column::new("Reason", ".status.conditions[?(@.type=='Ready')].reason"),
        Column::new("Message", ".status.conditions[?(@.type=='Ready')].message").wide(1),
        Column::new("Resource Group", ".spec.resourceGroup").wide(1),
        Column::new("SubscriptionID", ".spec.subscriptionID").wide(1),
        Column::new("Location", ".spec.location").wide(1),
        Column::new("Endpoint", ".spec.controlPlaneEndpoint.host").wide(1),
        Column::AGE,
    ];
    definition.hub(|version| version.columns = columns)
}

/// A template has the cluster's schema, less what must differ from one cluster to the next.
fn without_names(definition: Definition) -> Definition {
    const BALANCER: &str = "id name frontendIPs frontendIPsCount backendPool availabilityZones";
    const SUBNET: &str = "id routeTable natGateway.id natGateway.ip natGateway.zones \
        securityGroup.id securityGroup.name";
    let absent = [
        ("", "resourceGroup controlPlaneEnabled controlPlaneEndpoint"),
        (
            "bastionSpec.azureBastion.",
            "name publicIP sku enableTunneling",
        ),
        ("bastionSpec.azureBastion.subnet.", SUBNET),
        (
            "networkSpec.",
            "privateDNSZone vnet.id vnet.name vnet.resourceGroup",
        ),
        ("networkSpec.subnets[].", SUBNET),
        ("networkSpec.apiServerLB.", BALANCER),
        ("networkSpec.nodeOutboundLB.", BALANCER),
        ("networkSpec.controlPlaneOutboundLB.", BALANCER),
    ];
    definition.hub(|version| {
        for (parent, fields) in absent {
            for field in fields.split_whitespace() {
                let path = format!("spec.template.spec.{parent}{field}");
                version.schema.omit(&path);
            }
        }
    })
}

pub(crate) fn admit(admission: Admission, gates: Gates) -> Admission {
    let defaults = match gates.api_server_ilb {
        true => defaults::cluster_with_ilb,
        false => defaults::cluster,
    };
    admission
        .defaults::<AzureCluster>(defaults)
        .validates::<AzureCluster>(move |it| Verdict::from(refusals(it, gates)), checks::change)
        .defaults::<AzureClusterTemplate>(defaults::template)
        .validates::<AzureClusterTemplate>(
            |it| Verdict::from(checks::template(&it.spec.template.spec)),
            |request, old, new| {
                immutable_template(request, &old.spec.template.spec, &new.spec.template.spec)
            },
        )
}
