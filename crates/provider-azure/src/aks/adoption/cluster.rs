//! A Cluster, an AzureASOManagedCluster and a control plane for a ManagedCluster.

use std::sync::Arc;

use capstan_api::{Kind, Watched};
use capstan_azure_api::{AzureASOManagedCluster, AzureASOManagedControlPlane, is_aso_group};
use capstan_contract::{Cluster, Reference, owner_name};
use capstan_reconcile::{Controller, Declaration, Fault, Pass, Progress, Reader, Untyped};
use serde::Serialize;
use serde_json::{Value, json};

use super::{Adoptable, Candidate, as_written, entry, exists, is_listed, reference, scaffold};
use crate::aso::{self, ADOPT, MANAGED_CLUSTER, Metadata, RESOURCE_GROUP};

#[derive(Clone)]
pub struct ClusterAdoption;

impl Adoptable for ClusterAdoption {
    const KIND: Kind = MANAGED_CLUSTER;
}

/// What is still to be made.
#[derive(Serialize)]
pub struct Plan {
    #[serde(skip)]
    managed: Arc<Untyped>,
    /// The resource group, while it lacks the mark that lets it be taken.
    #[serde(skip)]
    unmarked_group: Option<Arc<Untyped>>,
    has_cluster: bool,
    infrastructure: Option<Value>,
    control_plane: Value,
}

impl Controller for ClusterAdoption {
    type Object = Candidate<Self>;
    type Inputs = Option<Plan>;

    fn declare(&self) -> Declaration {
        Declaration::observes::<Self::Object>()
            .on_demand(is_aso_group, aso::GRANTS)
            .needs::<Cluster>()
            .writes::<Cluster>(&["create"])
            .writes::<AzureASOManagedCluster>(&["create"])
            .writes::<AzureASOManagedControlPlane>(&["create"])
    }

    async fn inputs(&self, reader: &Reader, object: &Self::Object) -> Result<Option<Plan>, Fault> {
        let Some(managed) = object.if_due::<AzureASOManagedControlPlane>(reader).await? else {
            return Ok(None);
        };
        let name = managed.name();
        let names = |reference: &Option<Reference>, kind| {
            reference
                .as_ref()
                .is_some_and(|it| it.is(&kind) && it.name == name)
        };
        exists::<AzureASOManagedControlPlane>(reader, name, |_| false)?;
        let has_cluster = exists::<Cluster>(reader, name, |it| {
            names(&it.infrastructure, AzureASOManagedCluster::KIND)
                && names(&it.control_plane, AzureASOManagedControlPlane::KIND)
        })?;
        let has_infrastructure = exists::<AzureASOManagedCluster>(reader, name, |it| {
            let is_its_group = |entry: &capstan_azure_api::Embedded| {
                entry.is(RESOURCE_GROUP.group(), RESOURCE_GROUP.kind())
                    && Some(entry.name()) == aso::parent_name(&managed.json)
            };
            owner_name(&it.metadata, &Cluster::KIND).is_none_or(|owner| owner == name)
                && it.spec.resources.iter().all(is_its_group)
        })?;
        let group = match has_infrastructure {
            true => None,
            false => own_group(reader, &managed).await?,
        };
        let listing = |entries: Vec<Value>| scaffold(&managed, name, json!({"resources": entries}));
        let groups = group.iter().map(|group| entry(group, &[])).collect();
        Ok(Some(Plan {
            infrastructure: (!has_infrastructure).then(|| listing(groups)),
            control_plane: listing(vec![entry(&managed, &["agentPoolProfiles"])]),
            unmarked_group: group.filter(|group| !group.asks_for_adoption()),
            has_cluster,
            managed: managed.clone(),
        }))
    }

    async fn reconcile(
        &self,
        pass: &Pass,
        _: &mut Self::Object,
        plan: &Option<Plan>,
    ) -> Result<Progress, Fault> {
        let Some(plan) = plan else {
            return Ok(Progress::Done);
        };
        let (writer, name) = (pass.writer(), plan.managed.name());
        if !plan.has_cluster {
            let version = writer.version::<Cluster>()?;
            let spec = json!({
                "infrastructureRef": reference(&version, &AzureASOManagedCluster::KIND, name),
                "controlPlaneRef": reference(&version, &AzureASOManagedControlPlane::KIND, name),
            });
            writer
                .create::<Cluster>(scaffold(&plan.managed, name, spec))
                .await?;
        }
        if let Some(group) = &plan.unmarked_group {
            let api_version = aso::text(&group.json, "/apiVersion").unwrap_or_default();
            let kind = aso::kind_name(api_version, RESOURCE_GROUP.kind())?;
            let mark = json!({"metadata": {"annotations": {ADOPT: "true"}}});
            writer.patch_untyped(&kind, &group.metadata, mark).await?;
        }
        if let Some(infrastructure) = &plan.infrastructure {
            writer
                .create::<AzureASOManagedCluster>(infrastructure.clone())
                .await?;
        }
        writer
            .create::<AzureASOManagedControlPlane>(plan.control_plane.clone())
            .await?;
        pass.event(
            "Adopted",
            format!("created Cluster {name} and its control plane"),
        );
        Ok(Progress::Done)
    }
}

/// The cluster's resource group, unless it is named by ARM id or is somebody else's too.
async fn own_group(reader: &Reader, managed: &Untyped) -> Result<Option<Arc<Untyped>>, Fault> {
    let Some(name) = aso::parent_name(&managed.json) else {
        return Ok(None);
    };
    let Some(group) = aso::find(reader, &RESOURCE_GROUP, name).await? else {
        let message = format!("its owner, ResourceGroup {name}, does not exist; create it");
        return Err(Fault::waiting("WaitingForOwner", message));
    };
    let is_shared = aso::all(reader, &MANAGED_CLUSTER)
        .await?
        .iter()
        .any(|other| other.name() != managed.name() && aso::lies_in(other, &group));
    if is_shared
        || group.controller().is_some()
        || is_listed::<AzureASOManagedCluster>(reader, &*group, &RESOURCE_GROUP)?
    {
        return Ok(None);
    }
    let api_version = aso::text(&group.json, "/apiVersion").unwrap_or_default();
    as_written(reader, api_version, RESOURCE_GROUP.kind(), name).await
}
