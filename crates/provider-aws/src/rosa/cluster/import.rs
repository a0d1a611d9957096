//! Gives a MachinePool and a ROSAMachinePool to each node pool that has none: those that OCM makes
//! with a cluster, and those made by hand.

use std::collections::BTreeSet;
use std::sync::Arc;

use capstan_api::Watched;
use capstan_aws_api::{RosaCluster, RosaMachinePool};
use capstan_contract::names::{CLUSTER_NAME_LABEL, WATCH_FILTER_LABEL};
use capstan_contract::{Cluster, MachinePool, owner_name};
use capstan_ocm::NodePool;
use capstan_reconcile::{Fault, Pass, Reader};
use serde::Serialize;
use serde_json::{Value, json};

use crate::meta;
use crate::rosa::accounts::Organization;
use crate::rosa::control_plane::Parent;
use crate::rosa::pool;

/// Marks a ROSAMachinePool that we made, whose MachinePool is ours to make too.
const IMPORTED: &str = "capstan.dev/imported";
/// On the ROSACluster while there is something to import. Choosing names means reading every pool,
/// and at other times each change in any cluster would wake all the others.
const IMPORTING: &str = "capstan.dev/importing";

#[derive(Serialize)]
pub struct Importer {
    parent: Parent,
    /// The node pools that have their objects.
    managed: BTreeSet<String>,
    /// Imports that were cut short before their MachinePool: node pool and object name.
    unfinished: Vec<(String, String)>,
    /// Names in use in the namespace, by pools of any cluster.
    #[serde(skip)]
    taken: BTreeSet<String>,
    #[serde(skip)]
    cluster: Arc<Cluster>,
    #[serde(skip)]
    credentials: capstan_ocm::Credentials,
}

impl Importer {
    pub async fn read(reader: &Reader, object: &RosaCluster) -> Result<Option<Self>, Fault> {
        let own = reader.cluster()?;
        let (name, namespace) = (meta::name(&own.metadata), &own.metadata.namespace);
        // Before the Cluster is read again: pools let go of their node pools once it is going.
        let (mut pools, mut owners) = match meta::annotation(&object.metadata, IMPORTING) {
            Some(_) => (
                reader.all::<RosaMachinePool>()?,
                reader.all::<MachinePool>()?,
            ),
            None => (reader.in_cluster(name)?, reader.in_cluster(name)?),
        };
        pools.retain(|it| it.metadata.namespace == *namespace);
        owners.retain(|it| it.metadata.namespace == *namespace);
        let cluster = reader.cluster()?;
        if meta::is_deleting(&cluster.metadata) {
            return Ok(None);
        }
        let parent = Parent::of(reader, &*Parent::object(reader)?)?;

        let (mut managed, mut unfinished) = (BTreeSet::new(), Vec::new());
        for pool in &pools {
            let (metadata, node_pool) = (&pool.metadata, pool.spec.node_pool_name.clone());
            let refers = |it: &&Arc<MachinePool>| {
                let reference = it.infrastructure.as_ref();
                reference.is_some_and(|it| {
                    it.is(&RosaMachinePool::KIND) && it.name == meta::name(metadata)
                })
            };
            let owner = owners.iter().find(refers);
            let label = metadata
                .labels
                .as_ref()
                .and_then(|labels| labels.get(CLUSTER_NAME_LABEL));
            if owner
                .map(|it| &it.cluster_name)
                .or(label)
                .is_none_or(|its| its != name)
            {
                continue;
            }
            let is_half_made = meta::annotation(metadata, IMPORTED).is_some()
                && owner.is_none()
                && owner_name(metadata, &MachinePool::KIND).is_none()
                && !meta::is_deleting(metadata);
            if is_half_made {
                unfinished.push((node_pool, meta::name(metadata).to_owned()));
            } else {
                managed.insert(node_pool);
            }
        }
        let all = pools
            .iter()
            .map(|it| &it.metadata)
            .chain(owners.iter().map(|it| &it.metadata));
        Ok(Some(Self {
            credentials: parent.login.ocm_credentials(&reader.access()).await?,
            taken: all.map(|it| meta::name(it).to_owned()).collect(),
            parent,
            managed,
            unfinished,
            cluster,
        }))
    }

    /// Returns whether nothing is left to wait for in OCM.
    pub async fn import(&self, pass: &Pass, object: &mut RosaCluster) -> Result<bool, Fault> {
        let ocm = pass.connect::<Organization>(&self.credentials).await?;
        let mut pools = ocm.node_pools(&self.parent.cluster_id).await?;
        pools.retain(|it| !self.managed.contains(&it.id) && !it.is_deleting());
        if !pools.iter().any(pool::is_settled) {
            meta::remove_annotation(&mut object.metadata, IMPORTING);
            return Ok(pools.is_empty());
        }
        if meta::annotation(&object.metadata, IMPORTING).is_none() {
            meta::annotate(&mut object.metadata, IMPORTING, "true");
            pass.waker().wake();
            return Ok(true);
        }
        self.parent.cluster(&ocm).await?;
        let writer = pass.writer();
        for node_pool in pools.iter().filter(|it| pool::is_settled(it)) {
            let name = match self.unfinished.iter().find(|(id, _)| *id == node_pool.id) {
                Some((_, name)) => name.clone(),
                None => {
                    let name = self.name_for(node_pool)?;
                    let mut metadata = self.metadata(pass, object, &name)?;
                    metadata["annotations"] = json!({IMPORTED: "true"});
                    let body = json!({"metadata": metadata, "spec": pool::spec_of(node_pool)});
                    writer.create::<RosaMachinePool>(body).await?;
                    name
                }
            };
            let body = json!({
                "metadata": self.metadata(pass, object, &name)?,
                "spec": self.owner_spec(pass, node_pool, &name)?,
            });
            writer.create::<MachinePool>(body).await?;
            pass.event(
                "Imported",
                format!("node pool {} is now MachinePool {name}", node_pool.id),
            );
        }
        Ok(pools.iter().all(pool::is_settled))
    }

    /// Every cluster has a pool called `workers`, and a namespace may hold many clusters.
    fn name_for(&self, pool: &NodePool) -> Result<String, Fault> {
        // A MachinePool's name becomes a label's value.
        const LONGEST: usize = 63;
        let cluster = meta::name(&self.cluster.metadata);
        let room = LONGEST.saturating_sub(pool.id.len() + 1);
        let prefix = cluster[..cluster.floor_char_boundary(room)].trim_end_matches('.');
        let qualified = format!("{prefix}-{}", pool.id);
        let names = [&pool.id, &qualified];
        let free = names.into_iter().find(|name| !self.taken.contains(*name));
        free.cloned().ok_or_else(|| {
            let message = format!(
                "node pool {0} cannot be imported, since the names {0} and {qualified} are taken; \
                 create a MachinePool and a ROSAMachinePool for it",
                pool.id
            );
            Fault::waiting("NameClash", message)
        })
    }

    fn metadata(&self, pass: &Pass, object: &RosaCluster, name: &str) -> Result<Value, Fault> {
        let version = pass.writer().version::<Cluster>()?;
        let mut labels = json!({CLUSTER_NAME_LABEL: self.cluster.metadata.name});
        if let Some(filter) = object
            .metadata
            .labels
            .as_ref()
            .and_then(|it| it.get(WATCH_FILTER_LABEL))
        {
            labels[WATCH_FILTER_LABEL] = json!(filter);
        }
        let owner = meta::owner_reference(&*self.cluster, &version);
        Ok(json!({"name": name, "labels": labels, "ownerReferences": [owner]}))
    }

    fn owner_spec(&self, pass: &Pass, node_pool: &NodePool, name: &str) -> Result<Value, Fault> {
        let (writer, kind) = (pass.writer(), &RosaMachinePool::KIND);
        let mut reference = json!({"kind": kind.kind(), "name": name});
        if writer.version::<MachinePool>()? == "v1beta1" {
            reference["apiVersion"] = kind
                .api_version(&writer.version::<RosaMachinePool>()?)
                .into();
        } else {
            reference["apiGroup"] = kind.group().into();
        }
        let cluster = &self.cluster.metadata.name;
        Ok(json!({
            "clusterName": cluster,
            "replicas": pool::size(node_pool),
            "template": {"spec": {
                "clusterName": cluster,
                "bootstrap": {"dataSecretName": ""},
                "infrastructureRef": reference,
            }},
        }))
    }
}
