//! A pool keeps one infrastructure machine for each member. Core gives each a Machine, and the
//! machine controller a container, so the pool itself never calls the engine.

mod roster;

use std::marker::PhantomData;
use std::sync::Arc;
use std::time::Duration;

use capstan_api::{ObjectMeta, Watched, meta};
use capstan_contract::names::{
    CLUSTER_NAME_LABEL, DELETE_MACHINE_ANNOTATION, POOL_NAME_LABEL, WATCH_FILTER_LABEL, label_value,
};
use capstan_contract::{Cluster, Machine, owner_name};
use capstan_docker_api::{DockerPoolInstance, PoolInstance};
use capstan_reconcile::{Controller, Declaration, Fault, Pass, Progress, Reader, Role, Writer};
use serde::Serialize;
use serde_json::json;

use super::machine::{self, FAILURE_DOMAIN_ANNOTATION, VERSION_ANNOTATION};
use crate::kinds::{MachineKind, PoolKind};
use crate::node::NodeImage;
use roster::{Health, Seat};

const FINALIZER: &str = "dockermachinepool.infrastructure.cluster.x-k8s.io";
/// How many members the pool has named, so that no name is used twice.
const SERIAL_ANNOTATION: &str = "capstan.dev/members-named";
/// Bounds a pass, so that a mistyped count can be corrected before it is reached.
const MOST_ADDED: usize = 20;
/// Only a safeguard: every change in a member wakes the pool.
const POLL: Duration = Duration::from_secs(60);

#[derive(Default)]
pub struct Pools<K>(PhantomData<K>);

#[derive(Serialize)]
pub struct Inputs {
    cluster: String,
    /// The MachinePool's name, as core spells it in a label.
    pool_label: String,
    replicas: usize,
    version: String,
    failure_domains: Vec<String>,
    has_bootstrap_data: bool,
    leaving: bool,
    members: Vec<Member>,
}

#[derive(Serialize)]
struct Member {
    seat: Seat,
    instance: DockerPoolInstance,
    has_machine: bool,
    #[serde(skip)]
    machine: Option<Arc<Machine>>,
}

impl<K: PoolKind> Controller for Pools<K> {
    type Object = K;
    type Inputs = Inputs;

    fn declare(&self) -> Declaration {
        Declaration::new::<K>(Role::MachinePool)
            .finalizer(FINALIZER)
            .progress_condition("ReplicasReady", Some("ReplicasReady"))
            .needs::<K::Member>()
            .writes::<K::Member>(&["create", "delete"])
            .needs::<Machine>()
            .writes::<Machine>(&["delete"])
    }

    async fn inputs(&self, reader: &Reader, object: &K) -> Result<Inputs, Fault> {
        let pool = reader.pool()?;
        let version = pool.version.clone().unwrap_or_default();
        let image = NodeImage::choose(&object.backend().custom_image, &version)?;
        let members = members::<K>(reader, object.meta(), &pool.cluster_name)?;
        Ok(Inputs {
            cluster: pool.cluster_name.clone(),
            pool_label: label_value(meta::name(&pool.metadata)),
            replicas: pool.replicas.unwrap_or(1).try_into().unwrap_or_default(),
            failure_domains: pool.failure_domains.clone(),
            has_bootstrap_data: pool.bootstrap_secret.is_some(),
            leaving: meta::is_deleting(&pool.metadata)
                || meta::is_deleting(&reader.cluster()?.metadata),
            members: members
                .into_iter()
                .map(|(member, machine)| Member::new(&*member, machine, &image, &version))
                .collect(),
            version,
        })
    }

    async fn reconcile(
        &self,
        pass: &Pass,
        object: &mut K,
        inputs: &Inputs,
    ) -> Result<Progress, Fault> {
        report(object, inputs);
        if inputs.leaving {
            return Err(Fault::waiting(
                "Deleting",
                "the MachinePool or its Cluster is being deleted",
            ));
        }
        let seats: Vec<_> = inputs.members.iter().map(|member| &member.seat).collect();
        let changes = roster::changes(&seats, inputs.replicas, &inputs.failure_domains, MOST_ADDED);
        // Through the Machine, which drains the Node. Core is about to make any that is missing.
        let removed = inputs
            .members
            .iter()
            .filter(|member| changes.remove.contains(&member.seat.name));
        for machine in removed.filter_map(|member| member.machine.as_ref()) {
            pass.writer().delete::<Machine>(&machine.metadata).await?;
            pass.event(
                "MemberRemoved",
                format!("deleted Machine {}", meta::name(&machine.metadata)),
            );
        }
        if !changes.add.is_empty() && !inputs.has_bootstrap_data {
            return Err(Fault::waiting(
                "WaitingForBootstrapData",
                "the bootstrap provider has not made the data yet",
            ));
        }
        for failure_domain in &changes.add {
            add(pass, object, inputs, failure_domain.as_deref()).await?;
        }

        let with_id = inputs
            .members
            .iter()
            .filter(|member| !member.instance.instance.provider_id.is_empty());
        if with_id.count() >= inputs.replicas {
            pass.provisioned();
        }
        let is_settled =
            |seat: &&&Seat| seat.current && !seat.leaving && seat.health == Health::Available;
        let (settled, all, wanted) = (
            seats.iter().filter(is_settled).count(),
            seats.len(),
            inputs.replicas,
        );
        if settled == wanted && all == wanted {
            return Ok(Progress::Done);
        }
        let kind = K::Member::KIND;
        let message = format!(
            "{wanted} members are wanted; of {all}, {settled} are bootstrapped and up to date; see each {}",
            kind.kind()
        );
        Ok(Progress::pending("WaitingForReplicasReady", message, POLL))
    }

    async fn finalize(
        &self,
        writer: &Writer,
        reader: &Reader,
        object: &K,
    ) -> Result<Progress, Fault> {
        let Some(cluster) = reader.cluster_name()? else {
            return Ok(Progress::Done);
        };
        // Without its Cluster, core never gets as far as deleting a Machine's infrastructure.
        let core_can_delete = reader.surviving::<Cluster>(&cluster)?.is_some();
        let members = members::<K>(reader, object.meta(), &cluster)?;
        for (member, machine) in &members {
            if let Some(machine) = machine {
                writer.delete::<Machine>(&machine.metadata).await?;
            }
            if machine.is_none() || !core_can_delete {
                writer.delete::<K::Member>(member.meta()).await?;
            }
        }
        Ok(match members.len() {
            0 => Progress::Done,
            left => Progress::pending(
                "WaitingForMachinesDeletion",
                format!("{left} members are being deleted"),
                POLL,
            ),
        })
    }
}

type WithMachine<T> = (Arc<T>, Option<Arc<Machine>>);

fn members<K: PoolKind>(
    reader: &Reader,
    pool: &ObjectMeta,
    cluster: &str,
) -> Result<Vec<WithMachine<K::Member>>, Fault> {
    let machines = reader.in_cluster::<Machine>(cluster)?;
    let mut members = reader.in_cluster::<K::Member>(cluster)?;
    members.retain(|member| owner_name(member.meta(), &K::KIND) == Some(meta::name(pool)));
    let with_machine = |member: Arc<K::Member>| {
        let refers = |machine: &&Arc<Machine>| {
            machine
                .infrastructure
                .as_ref()
                .is_some_and(|to| to.is(&K::Member::KIND) && to.name == meta::name(member.meta()))
        };
        let machine = machines.iter().find(refers).cloned();
        (member, machine)
    };
    Ok(members.into_iter().map(with_machine).collect())
}

impl Member {
    fn new(
        object: &impl MachineKind,
        machine: Option<Arc<Machine>>,
        wanted: &NodeImage,
        pool_version: &str,
    ) -> Self {
        let (meta, status) = (object.meta(), object.status());
        // Of a member that the Go provider made, core has the kubelet's version.
        let reported = machine
            .as_ref()
            .and_then(|machine| machine.version.as_deref());
        let version = meta::annotation(meta, VERSION_ANNOTATION)
            .or(reported)
            .unwrap_or(pool_version)
            .to_owned();
        let image = NodeImage::choose(&object.backend().unwrap_or_default().custom_image, &version);
        let bootstrapped = machine::is_bootstrapped(status);
        let health = match () {
            () if machine::is_lost(status) => Health::Lost,
            () if object.provider_id().is_empty() || machine::has_failed(status) => Health::Empty,
            () if bootstrapped => Health::Available,
            () => Health::Starting,
        };
        let both =
            || std::iter::once(meta).chain(machine.as_ref().map(|machine| &machine.metadata));
        let domain =
            meta::annotation(meta, FAILURE_DOMAIN_ANNOTATION).unwrap_or(&status.failure_domain);
        let seat = Seat {
            name: meta::name(meta).to_owned(),
            health,
            current: image.is_ok_and(|image| image.reference == wanted.reference),
            marked: both().any(|meta| meta::annotation(meta, DELETE_MACHINE_ANNOTATION).is_some()),
            leaving: both().any(meta::is_deleting),
            failure_domain: (!domain.is_empty()).then(|| domain.to_owned()),
        };
        let instance = PoolInstance {
            instance_name: seat.name.clone(),
            provider_id: object.provider_id().to_owned(),
            version,
            addresses: status.addresses.clone(),
            ready: health == Health::Available,
        };
        Self {
            seat,
            instance: DockerPoolInstance {
                instance,
                bootstrapped,
            },
            has_machine: machine.is_some(),
            machine,
        }
    }
}

fn report<K: PoolKind>(object: &mut K, inputs: &Inputs) {
    let own_id = format!(
        "{}:////{}-dmp-{}",
        K::SCHEME,
        inputs.cluster,
        meta::name(object.meta())
    );
    let instances: Vec<_> = inputs
        .members
        .iter()
        .map(|member| member.instance.clone())
        .collect();
    // Core deletes a Node that is dropped from this list, so a member stays until it is gone.
    let mut ids: Vec<_> = instances
        .iter()
        .map(|each| each.instance.provider_id.clone())
        .filter(|id| !id.is_empty())
        .collect();
    ids.sort();
    // The generation that results from this very write is not known yet.
    let generation = object.meta().generation;
    object.set_instances(instances);
    let (provider_id, provider_ids, status) = object.outputs();
    if provider_id.is_empty() {
        *provider_id = own_id;
    }
    status.replicas = ids.len().try_into().ok();
    status.infrastructure_machine_kind = K::Member::KIND.kind().to_owned();
    if *provider_ids == ids {
        status.observed_generation = generation;
    }
    *provider_ids = ids;
}

async fn add<K: PoolKind>(
    pass: &Pass,
    pool: &mut K,
    inputs: &Inputs,
    failure_domain: Option<&str>,
) -> Result<(), Fault> {
    let meta = pool.meta();
    let mut serial: u64 = meta::annotation(meta, SERIAL_ANNOTATION)
        .and_then(|text| text.parse().ok())
        .unwrap_or_default();
    let name = loop {
        let name = roster::member_name(meta.uid.as_deref().unwrap_or_default(), serial);
        serial = serial.wrapping_add(1);
        if !inputs.members.iter().any(|member| member.seat.name == name) {
            break name;
        }
    };
    // Not the controller: that is the Machine's place.
    let owner = pass.writer().owner_reference(&*pool)?;
    let mut metadata = json!({
        "name": name,
        "labels": {CLUSTER_NAME_LABEL: inputs.cluster, POOL_NAME_LABEL: inputs.pool_label},
        "annotations": {VERSION_ANNOTATION: inputs.version},
        "ownerReferences": [owner],
    });
    if let Some(shard) = meta::label(meta, WATCH_FILTER_LABEL) {
        metadata["labels"][WATCH_FILTER_LABEL] = shard.into();
    }
    if let Some(domain) = failure_domain {
        metadata["annotations"][FAILURE_DOMAIN_ANNOTATION] = domain.into();
    }
    let member = json!({"metadata": metadata, "spec": K::Member::spec_for(&pool.backend())});
    pass.writer().create::<K::Member>(member).await?;
    meta::annotate(pool.meta_mut(), SERIAL_ANNOTATION, serial.to_string());
    pass.event(
        "MemberAdded",
        format!("created {} {name}", K::Member::KIND.kind()),
    );
    Ok(())
}
