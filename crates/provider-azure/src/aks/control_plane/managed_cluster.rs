//! What Cluster API adds to the embedded ManagedCluster.

use capstan_api::Watched;
use capstan_azure_api::AzureASOManagedMachinePool;
use capstan_contract::{Cluster, MachinePool};
use capstan_reconcile::{Fault, Reader, Untyped, Why};
use serde_json::{Value, json};

use crate::aks::pool::agent_pool;
use crate::aks::resources::Wanted;
use crate::aso::{self, AGENT_POOL, Metadata};

const PROFILES: &str = "agentPoolProfiles";
/// The fields of a pool's spec that are ASO's and not Azure's.
const NOT_IN_A_PROFILE: [&str; 4] = ["azureName", "operatorSpec", "originalVersion", "owner"];

pub async fn complete(
    reader: &Reader,
    wanted: &mut Wanted,
    cluster: &Cluster,
    version: &str,
) -> Result<(), Fault> {
    wanted.impose_version("kubernetesVersion", version, "that object's spec.version");
    impose_network(wanted, cluster);
    export_kubeconfig(wanted, cluster.name());
    if let Some(stated) = wanted.spec(PROFILES).as_array().map(Vec::len) {
        let problem =
            format!("has {stated} entries, but must be left out: pools come from MachinePools");
        wanted.object(PROFILES, &problem);
    }
    let live = match reader.untyped(&wanted.kind, &wanted.name).await {
        Err(Fault::Waiting(_)) => return Ok(()),
        live => live?,
    };
    if is_created(live.as_deref(), cluster) {
        wanted.unwanted.push(PROFILES);
        return Ok(());
    }
    match profiles(reader, cluster, &wanted.name) {
        Ok(profiles) if profiles.is_empty() => {}
        Ok(profiles) => wanted.impose(PROFILES, profiles, "the cluster's MachinePools"),
        Err(Fault::Waiting(why)) => drop(wanted.objection.get_or_insert(why)),
        Err(fault) => return Err(fault),
    }
    Ok(())
}

/// Only the first range of each, as upstream: AKS refuses a later change to the list.
fn impose_network(wanted: &mut Wanted, cluster: &Cluster) {
    let network = &cluster.network;
    for (field, ranges, source) in [
        ("serviceCidr", &network.service_cidrs, "services"),
        ("podCidr", &network.pod_cidrs, "pods"),
    ] {
        if let Some(range) = ranges.first() {
            let source = format!("the Cluster's spec.clusterNetwork.{source}.cidrBlocks[0]");
            wanted.impose(&format!("networkProfile.{field}"), range.trim(), &source);
        }
    }
}

fn export_kubeconfig(wanted: &mut Wanted, cluster: &str) {
    let exports = wanted.spec("operatorSpec.secrets");
    if !exports["adminCredentials"].is_null() || !exports["userCredentials"].is_null() {
        return;
    }
    // Without local accounts there is no administrator, and the user's kubeconfig needs a token.
    let (credentials, name) = match wanted.spec("disableLocalAccounts") == true {
        true => ("userCredentials", format!("{cluster}-aso-kubeconfig")),
        false => ("adminCredentials", capstan_workload::secret_name(cluster)),
    };
    let export = json!({"name": name, "key": capstan_workload::SECRET_KEY});
    let path = format!("operatorSpec.secrets.{credentials}");
    wanted.impose(&path, export, "Cluster API");
}

/// AKS needs pools in the request that creates a cluster. In later ones they would undo what the
/// pools' own objects have changed.
fn is_created(live: Option<&Untyped>, cluster: &Cluster) -> bool {
    live.is_some_and(|live| {
        let has = |part: &str| !live.json[part][PROFILES][0].is_null();
        // A move drops the status, but keeps the Cluster's endpoint.
        has("status") || (cluster.endpoint.is_some() && !has("spec"))
    })
}

fn profiles(reader: &Reader, cluster: &Cluster, parent: &str) -> Result<Vec<Value>, Fault> {
    let mut machine_pools = reader.in_cluster::<MachinePool>(cluster.name())?;
    machine_pools.sort_by(|a, b| a.name().cmp(b.name()));
    let mut profiles = Vec::new();
    for machine_pool in machine_pools.iter().filter(|it| !it.is_deleting()) {
        let reference = machine_pool.infrastructure.as_ref();
        let Some(reference) = reference.filter(|it| it.is(&AzureASOManagedMachinePool::KIND))
        else {
            continue;
        };
        let pool = reader.require::<AzureASOManagedMachinePool>(&reference.name)?;
        if pool.is_deleting() {
            continue;
        }
        let unusable = |why: Why| {
            let message = format!(
                "pool {} is needed to create the cluster: {why}",
                pool.name()
            );
            Fault::waiting("WaitingForPools", message)
        };
        let mut list = Wanted::list(&*pool).map_err(|fault| unusable(fault.why()))?;
        let wanted =
            Wanted::principal(&mut list, &AGENT_POOL).map_err(|fault| unusable(fault.why()))?;
        agent_pool::complete(wanted, machine_pool, None);
        if let Some(why) = wanted.objection.take() {
            return Err(unusable(why));
        }
        if aso::parent_name(&wanted.json).is_none_or(|name| name == parent) {
            profiles.push(profile(&wanted.json));
        }
    }
    Ok(profiles)
}

/// At every version, a profile has a pool's fields under the same names.
fn profile(agent_pool: &Value) -> Value {
    let mut fields = agent_pool["spec"].as_object().cloned().unwrap_or_default();
    fields.retain(|name, _| !NOT_IN_A_PROFILE.contains(&name.as_str()));
    fields.insert("name".into(), aso::azure_name(agent_pool).into());
    fields.into()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::aso::MANAGED_CLUSTER;

    fn exports(spec: Value) -> Value {
        let mut wanted = Wanted::sample(&MANAGED_CLUSTER, spec);
        export_kubeconfig(&mut wanted, "c");
        wanted.spec("operatorSpec.secrets").clone()
    }

    #[test]
    fn the_default_export_suits_the_clusters_accounts() {
        let to = |name| json!({"name": name, "key": "value"});
        assert_eq!(
            exports(json!({})),
            json!({"adminCredentials": to("c-kubeconfig")})
        );
        assert_eq!(
            exports(json!({"disableLocalAccounts": true})),
            json!({"userCredentials": to("c-aso-kubeconfig")})
        );
        let own = json!({"userCredentials": to("mine")});
        assert_eq!(exports(json!({"operatorSpec": {"secrets": own}})), own);
    }

    #[test]
    fn a_moved_cluster_is_not_created_again() {
        let live = |json| Untyped::decode("", json).unwrap();
        let moved = live(json!({"metadata": {}, "spec": {}}));
        let creating = live(json!({"metadata": {}, "spec": {PROFILES: [{}]}}));
        let mut cluster = Cluster::default();
        assert!(!is_created(Some(&moved), &cluster));
        cluster.endpoint = Some(Default::default());
        assert!(is_created(Some(&moved), &cluster));
        assert!(!is_created(Some(&creating), &cluster) && !is_created(None, &cluster));
    }
}
