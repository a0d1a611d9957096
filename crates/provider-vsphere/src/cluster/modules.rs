//! Anti-affinity: one cluster module for the control plane, and one for each MachineDeployment.

use std::collections::{BTreeMap, HashMap};

use capstan_api::{ObjectMeta, Watched};
use capstan_contract::names::CONTROL_PLANE_LABEL;
use capstan_contract::{Cluster, owner_name};
use capstan_reconcile::{Fault, Pass, Reader, Why};
use capstan_vcenter::{Client, Sought};
use capstan_vsphere_api::{ClusterModule, VSphereCluster, VSphereMachine, VSphereVM};
use serde::Serialize;

use crate::objects::{label, name, verdict};
use crate::zone::same_server;

const CONDITION: &str = "ClusterModulesReady";
const DEPLOYMENT_LABEL: &str = "cluster.x-k8s.io/deployment-name";
const FIRST_VERSION: u32 = 7;

/// Whether it is the control plane, and the name of that or of the MachineDeployment.
type Target = (bool, String);

/// Machines to keep apart, and where the first of them runs.
#[derive(Serialize)]
pub struct Group {
    target: Target,
    datacenter: String,
    pool: String,
}

fn target(cluster: &Cluster, machine: &ObjectMeta) -> Option<Target> {
    match label(machine, CONTROL_PLANE_LABEL) {
        Some(_) => Some((true, cluster.control_plane.as_ref()?.name.clone())),
        None => Some((false, label(machine, DEPLOYMENT_LABEL)?.into())),
    }
}

fn serves(module: &ClusterModule, (control_plane, name): &Target) -> bool {
    module.control_plane == *control_plane && module.target_object_name == *name
}

/// The module that a VSphereMachine's VM belongs in.
pub fn module_of(cluster: &Cluster, own: &VSphereCluster, machine: &ObjectMeta) -> Option<String> {
    let target =
        target(cluster, machine).filter(|_| own.spec.disable_cluster_module != Some(true))?;
    let module = own
        .spec
        .cluster_modules
        .iter()
        .find(|module| serves(module, &target))?;
    Some(module.module_uuid.clone())
}

/// Taken from the VMs rather than from templates, since a zone may override their placement.
pub fn groups(reader: &Reader, own: &VSphereCluster) -> Result<Vec<Group>, Fault> {
    let cluster = reader.cluster()?;
    let machines = reader.in_cluster::<VSphereMachine>(name(&cluster.metadata))?;
    let machines: HashMap<_, _> = machines
        .iter()
        .map(|it| (name(&it.metadata), &it.metadata))
        .collect();
    let mut groups = BTreeMap::new();
    for vm in reader.in_cluster::<VSphereVM>(name(&cluster.metadata))? {
        let machine =
            owner_name(&vm.metadata, &VSphereMachine::KIND).and_then(|it| machines.get(it));
        if let Some(target) = machine.and_then(|machine| target(&cluster, machine))
            && !groups.contains_key(&target)
            && same_server(&vm.spec.vm.server, &own.spec.server)
        {
            let group = Group {
                target: target.clone(),
                datacenter: vm.spec.vm.datacenter.clone(),
                pool: vm.spec.vm.resource_pool.clone(),
            };
            groups.insert(target, group);
        }
    }
    Ok(groups.into_values().collect())
}

/// Anti-affinity is a wish, so a refusal shows in its condition and holds nothing up.
pub async fn keep(
    pass: &Pass,
    client: &Client,
    cluster: &mut VSphereCluster,
    groups: Option<&[Group]>,
) -> Result<(), Fault> {
    let Some(groups) = groups else { return Ok(()) };
    let version = &cluster.status.vcenter_version;
    let major = version
        .split('.')
        .next()
        .and_then(|major| major.parse::<u32>().ok());
    let problem = if major.is_some_and(|major| major < FIRST_VERSION) {
        let message = format!("vCenter {version} has no cluster modules; they came with version 7");
        Some(Why::new("InvalidVCenterVersion", message))
    } else {
        converge(client, &mut cluster.spec.cluster_modules, groups).await?
    };
    let condition = verdict(CONDITION, "Ready", problem);
    pass.condition(condition.legacy_name(Some("ClusterModulesAvailable")));
    Ok(())
}

/// `modules` is edited after each call, so that it is true whichever call fails.
async fn converge(
    client: &Client,
    modules: &mut Vec<ClusterModule>,
    groups: &[Group],
) -> Result<Option<Why>, Fault> {
    let mut problem = None;
    let mut tolerate = |result| match result {
        Err(Fault::Rejected(why)) => {
            problem.get_or_insert(why);
            Ok(())
        }
        other => other,
    };
    for module in modules.clone() {
        let id = &module.module_uuid;
        let is_gone = match groups.iter().any(|group| serves(&module, &group.target)) {
            true => client
                .module_members(id)
                .await
                .map(|members| members.is_none()),
            false => delete_if_empty(client, id).await,
        };
        tolerate(is_gone.map(|is_gone| modules.retain(|it| !is_gone || *it != module)))?;
    }
    for group in groups {
        if !modules.iter().any(|module| serves(module, &group.target)) {
            tolerate(
                create(client, group)
                    .await
                    .map(|module| modules.push(module)),
            )?;
        }
    }
    Ok(problem)
}

async fn create(client: &Client, group: &Group) -> Result<ClusterModule, Fault> {
    let (control_plane, target_object_name) = group.target.clone();
    let datacenter = client.datacenter(&group.datacenter).await?;
    let pool = client
        .find(&datacenter, Sought::ResourcePool, &group.pool)
        .await?;
    let owner = client.owner(&pool.reference).await?;
    if owner.kind != "ClusterComputeResource" {
        let message = format!(
            "{target_object_name} runs in {}, which is on a single host; set disableClusterModule",
            pool.path
        );
        return Err(Fault::rejected("NotInComputeCluster", message));
    }
    Ok(ClusterModule {
        control_plane,
        target_object_name,
        module_uuid: client.create_module(&owner).await?,
    })
}

/// Returns whether it is gone. A module carries no mark, so one with members may be anybody's.
pub async fn delete_if_empty(client: &Client, module: &str) -> Result<bool, Fault> {
    match client.module_members(module).await? {
        Some(members) if members.is_empty() => client.delete_module(module).await.map(|()| true),
        members => Ok(members.is_none()),
    }
}
