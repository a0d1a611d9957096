//! VSphereDeploymentZone: checks a zone and its VSphereFailureDomain against the inventory.

use std::sync::Arc;

use capstan_contract::Machine;
use capstan_reconcile::{
    Controller, Declaration, Fault, Pass, Progress, Reader, Role, Why, Writer,
};
use capstan_vcenter::{Client, Endpoint, Entity, Login, Reference, Sought};
use capstan_vsphere_api::{
    DomainTag, DomainType, PlacementConstraint, Topology, VSphereCluster, VSphereDeploymentZone,
    VSphereFailureDomain, VSphereFailureDomainSpec,
};
use serde::Serialize;

use crate::connection::{AVAILABLE, Connection, Keyring, Vcenter, reads_credentials};
use crate::objects::{OWNING, is_deleting, name, verdict};

const FINALIZER: &str = "vspheredeploymentzone.infrastructure.cluster.x-k8s.io";

pub struct Zones {
    keyring: Keyring,
}

#[derive(Serialize)]
pub struct Inputs {
    domain: Arc<VSphereFailureDomain>,
    connection: Connection,
    #[serde(skip)]
    login: Login,
}

pub fn same_server(one: &str, other: &str) -> bool {
    Endpoint::parse(one).is_ok_and(|one| Endpoint::parse(other) == Ok(one))
}

impl Zones {
    pub fn new(keyring: Keyring) -> Self {
        Self { keyring }
    }

    /// A zone has no credentials, so it borrows those of a cluster on the same server: by
    /// preference one whose login is known to work. Failing that it has the manager's.
    async fn borrow_login(
        &self,
        reader: &Reader,
        server: &str,
    ) -> Result<(Connection, Login), Fault> {
        let mut clusters = reader.all::<VSphereCluster>()?;
        clusters.retain(|cluster| same_server(&cluster.spec.server, server));
        clusters.sort_by_key(|cluster| !cluster.status.conditions.is_true(AVAILABLE));
        for cluster in clusters {
            let connection = crate::cluster::connection(&cluster);
            let access =
                reader.access_in(cluster.metadata.namespace.as_deref().unwrap_or_default());
            match self.keyring.login(&access, &connection).await {
                Ok(login) => return Ok((connection, login)),
                Err(Fault::Rejected(_)) => {}
                Err(Fault::Waiting(why)) if why.reason == "CredentialsUnavailable" => {}
                Err(fault) => return Err(fault),
            }
        }
        let connection = Connection {
            server: server.into(),
            ..Connection::default()
        };
        let login = self.keyring.login(&reader.access(), &connection).await?;
        Ok((connection, login))
    }
}

impl Controller for Zones {
    type Object = VSphereDeploymentZone;
    type Inputs = Inputs;

    fn declare(&self) -> Declaration {
        reads_credentials(Declaration::new::<VSphereDeploymentZone>(Role::Standalone))
            .finalizer(FINALIZER)
            .needs::<VSphereFailureDomain>()
            .writes::<VSphereFailureDomain>(OWNING)
            .needs::<VSphereCluster>()
            .uses::<Machine>()
    }

    async fn inputs(&self, reader: &Reader, zone: &Self::Object) -> Result<Inputs, Fault> {
        let domain = reader.require(&zone.spec.failure_domain)?;
        let (connection, login) = self.borrow_login(reader, &zone.spec.server).await?;
        Ok(Inputs {
            domain,
            connection,
            login,
        })
    }

    async fn reconcile(
        &self,
        pass: &Pass,
        zone: &mut Self::Object,
        inputs: &Inputs,
    ) -> Result<Progress, Fault> {
        pass.writer()
            .own::<VSphereFailureDomain, _>(&inputs.domain.metadata, zone)
            .await?;
        let vcenter = pass.connect::<Vcenter>(&inputs.login).await?;
        let checked = check(
            pass,
            &vcenter.client,
            &zone.spec.placement_constraint,
            &inputs.domain.spec,
        )
        .await;
        if let Ok(()) | Err(Fault::Rejected(_)) = checked {
            zone.status.ready = Some(checked.is_ok());
        }
        checked.map(|()| Progress::Done)
    }

    async fn finalize(
        &self,
        _: &Writer,
        reader: &Reader,
        zone: &Self::Object,
    ) -> Result<Progress, Fault> {
        let machines = reader.all::<Machine>()?;
        let is_here = |machine: &&Arc<Machine>| {
            machine.failure_domain == zone.metadata.name && !is_deleting(&machine.metadata)
        };
        let Some(machine) = machines.iter().find(is_here) else {
            return Ok(Progress::Done);
        };
        let namespace = machine.metadata.namespace.as_deref().unwrap_or_default();
        let message = format!(
            "Machine {namespace}/{} is still in this zone; replace it first",
            name(&machine.metadata)
        );
        Err(Fault::waiting("WaitingForMachinesDeletion", message))
    }
}

async fn check(
    pass: &Pass,
    client: &Client,
    constraint: &PlacementConstraint,
    domain: &VSphereFailureDomainSpec,
) -> Result<(), Fault> {
    let report = |(name, legacy_name), reason, checked: Result<(), Fault>| {
        let problem = match &checked {
            Ok(()) => None,
            Err(Fault::Rejected(why)) => Some(why.clone()),
            Err(_) => return checked,
        };
        pass.condition(verdict(name, reason, problem).legacy_name(Some(legacy_name)));
        checked
    };
    let site = Site {
        client,
        datacenter: client.datacenter(&domain.topology.datacenter).await?,
        topology: &domain.topology,
    };
    let names = ("PlacementConstraintReady", "PlacementConstraintMet");
    report(names, "Ready", site.check_constraint(constraint).await)?;
    let names = ("FailureDomainValidated", "VSphereFailureDomainValidated");
    report(
        names,
        "Validated",
        site.check_domain(domain, constraint).await,
    )
}

/// Gives a refusal the reason that upstream has for it.
fn blame<T>(reason: &'static str, result: Result<T, Fault>) -> Result<T, Fault> {
    result.map_err(|fault| match fault {
        Fault::Rejected(why) => Fault::Rejected(Why::new(reason, why.message)),
        other => other,
    })
}

struct Site<'a> {
    client: &'a Client,
    datacenter: Entity,
    topology: &'a Topology,
}

impl Site<'_> {
    async fn find(&self, sought: Sought, name: &str) -> Result<Entity, Fault> {
        self.client.find(&self.datacenter, sought, name).await
    }

    async fn find_if_named(
        &self,
        sought: Sought,
        name: &str,
        reason: &'static str,
    ) -> Result<Option<Entity>, Fault> {
        match name {
            "" => Ok(None),
            name => blame(reason, self.find(sought, name).await).map(Some),
        }
    }

    async fn pool(&self, constraint: &PlacementConstraint) -> Result<Option<Entity>, Fault> {
        self.find_if_named(
            Sought::ResourcePool,
            &constraint.resource_pool,
            "ResourcePoolNotFound",
        )
        .await
    }

    async fn compute_cluster(&self) -> Result<Entity, Fault> {
        self.find(Sought::ComputeCluster, &self.topology.compute_cluster)
            .await
    }

    async fn check_constraint(&self, constraint: &PlacementConstraint) -> Result<(), Fault> {
        self.pool(constraint).await?;
        let folder = self.find_if_named(Sought::Folder, &constraint.folder, "FolderNotFound");
        folder.await.map(drop)
    }

    async fn check_domain(
        &self,
        domain: &VSphereFailureDomainSpec,
        constraint: &PlacementConstraint,
    ) -> Result<(), Fault> {
        let topology = self.topology;
        let cluster = self
            .find_if_named(
                Sought::ComputeCluster,
                &topology.compute_cluster,
                "ComputeClusterNotFound",
            )
            .await?;
        if let Some((cluster, pool)) = cluster.zip(self.pool(constraint).await?)
            && self.client.owner(&pool.reference).await? != cluster.reference
        {
            let message = format!("resource pool {} is not in {}", pool.path, cluster.path);
            return Err(Fault::rejected("ResourcePoolNotFound", message));
        }
        blame("HostsMisconfigured", self.check_affinity().await)?;
        blame("RegionMisconfigured", self.check_tag(&domain.region).await)?;
        blame("ZoneMisconfigured", self.check_tag(&domain.zone).await)?;
        self.find_if_named(Sought::Datastore, &topology.datastore, "DatastoreNotFound")
            .await?;
        let configured = topology
            .network_configurations
            .iter()
            .map(|it| &it.network_name);
        let networks: Vec<_> = topology.networks.iter().chain(configured).collect();
        for network in networks {
            blame(
                "NetworkNotFound",
                self.client.network(&self.datacenter, network).await,
            )?;
        }
        Ok(())
    }

    async fn check_affinity(&self) -> Result<(), Fault> {
        let Some(hosts) = &self.topology.hosts else {
            return Ok(());
        };
        let (vm_group, host_group) = (&hosts.vm_group_name, &hosts.host_group_name);
        let groups = self.client.groups(&self.compute_cluster().await?).await?;
        if groups.has_affinity_rule(vm_group, host_group) {
            return Ok(());
        }
        let message =
            format!("no rule keeps VM group {vm_group:?} on host group {host_group:?}; create one");
        Err(Fault::rejected("NotFound", message))
    }

    async fn check_tag(&self, tag: &DomainTag) -> Result<(), Fault> {
        let id = self.client.tag(&tag.tag_category, &tag.name).await?;
        for object in self.bearers(tag.type_).await? {
            if !self.client.has_tag(&id, &object).await? {
                let message = format!(
                    "{object} lacks the tag {:?} of category {:?}; attach it",
                    tag.name, tag.tag_category
                );
                return Err(Fault::rejected("NotFound", message));
            }
        }
        Ok(())
    }

    /// The objects that must carry a tag of this type.
    async fn bearers(&self, type_: DomainType) -> Result<Vec<Reference>, Fault> {
        match type_ {
            DomainType::Datacenter => Ok(vec![self.datacenter.reference.clone()]),
            DomainType::ComputeCluster => Ok(vec![self.compute_cluster().await?.reference]),
            DomainType::HostGroup => {
                let group = self
                    .topology
                    .hosts
                    .as_ref()
                    .map_or("", |it| &it.host_group_name);
                self.client
                    .groups(&self.compute_cluster().await?)
                    .await?
                    .hosts(group)
            }
        }
    }
}
