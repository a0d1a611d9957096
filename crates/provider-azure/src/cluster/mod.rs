//! AzureCluster: the network and load balancers of a self-managed cluster.

mod build;
mod delegated;
mod direct;
mod layout;
mod objects;
mod record;
mod removal;
mod report;
mod run;
mod secret;
mod stage;
mod title;

use std::time::Duration;

use capstan_api::{ObjectMeta, Watched};
use capstan_azure_api::cluster::{AzureCluster, ineffective};
use capstan_azure_api::identity::AzureClusterIdentity;
use capstan_azure_api::{Gates, is_aso_group};
use capstan_contract::names::CLUSTER_NAME_LABEL;
use capstan_contract::{Cluster, owner_name};
use capstan_manager::Config;
use capstan_reconcile::{
    Access, Contract, Controllers, Declaration, Fault, Held, Infrastructure, Pass, Progress,
    Reader, Role, Saved, Unsupported, Writer,
};
use k8s_openapi::api::core::v1::Secret;
use serde::Serialize;

use self::layout::{Layout, Setting};
use self::objects::Objects;
use self::record::{News, Record};
use self::secret::AsoSecret;
use crate::aso::{self, Metadata};
use crate::identity::{self, Azure, Binding};
use crate::options;

const FINALIZER: &str = "azurecluster.infrastructure.cluster.x-k8s.io";
const DEFAULT_PORT: i32 = 6443;
/// How long ASO gets to release its objects. After that it cannot have a request under way, and may
/// not be running at all.
const RELEASE_WAIT: Duration = Duration::from_secs(60);

pub fn register(config: &Config, controllers: Controllers) -> Controllers {
    controllers.infrastructure(Clusters {
        gates: options::admission_gates(config),
        writes_secret: !options::is_disabled(config, options::NO_ASO_SECRET),
    })
}

struct Clusters {
    gates: Gates,
    writes_secret: bool,
}

#[derive(Serialize)]
pub struct Inputs {
    binding: Binding,
    setting: Setting,
    objects: Objects,
    secret: Option<AsoSecret>,
    /// Whether the resources must survive garbage collection of their objects.
    is_guarded: bool,
    is_leaving: bool,
    #[serde(skip)]
    news: News,
}

/// For finding resources rather than making them, so it takes in all that there could be.
fn setting_of(object: &AzureCluster, subscription: String) -> Setting {
    let cluster = owner_name(&object.metadata, &Cluster::KIND).or(object.label(CLUSTER_NAME_LABEL));
    Setting {
        subscription,
        cluster: cluster.unwrap_or(object.name()).into(),
        port: DEFAULT_PORT,
        has_ilb: true,
    }
}

impl Infrastructure for Clusters {
    type Object = AzureCluster;
    type Inputs = Inputs;
    type Cloud = Azure;
    type Record = Record;

    fn declare(&self) -> Declaration {
        identity::declare(Declaration::new::<AzureCluster>(Role::Cluster))
            .signs::<AzureClusterIdentity>(identity::signature)
            .writes::<Secret>(&["create", "patch"])
            .finalizer(FINALIZER)
            .contract(Contract::V1beta1)
            .progress_condition("NetworkInfrastructureReady", None)
            .on_demand(is_aso_group, aso::GRANTS)
            .delegates()
    }

    fn unsupported(&self, object: &AzureCluster) -> Vec<Unsupported> {
        let fields = ineffective("spec", &object.spec).into_iter();
        // A bastion is immutable, so nobody could correct it.
        let fields = fields.filter(|it| !it.field.starts_with("spec.bastionSpec"));
        fields
            .map(|it| Unsupported::new(it.field, it.message))
            .collect()
    }

    async fn inputs(&self, reader: &Reader, object: &AzureCluster) -> Result<Inputs, Fault> {
        let spec = &object.spec;
        if spec.resource_group.is_empty() || spec.network_spec.vnet.name.is_empty() {
            let message = "this object has not been given its defaults; install the provider's \
                mutating webhook, and apply the object again";
            return Err(Fault::rejected("NotDefaulted", message));
        }
        let (cluster, binding) = (reader.cluster()?, Binding::of(&reader.access(), object)?);
        let setting = Setting {
            subscription: binding.subscription.clone(),
            cluster: cluster.name().into(),
            port: (cluster.network.api_server_port.filter(|it| *it != 0)).unwrap_or(DEFAULT_PORT),
            has_ilb: self.gates.api_server_ilb,
        };
        let wanted: Vec<_> = Layout::new(spec, &setting, &[]).ids().collect();
        let secret = match self.writes_secret {
            true => Some(AsoSecret::read(reader, &binding, &setting.cluster).await?),
            false => None,
        };
        Ok(Inputs {
            objects: Objects::read(reader, object.name(), &setting.cluster, &wanted).await?,
            is_guarded: reader.is_protected() || object.is_orphaned() || cluster.is_orphaned(),
            is_leaving: cluster.is_deleting(),
            news: News::default(),
            binding,
            setting,
            secret,
        })
    }

    fn record(
        &self,
        object: &AzureCluster,
        inputs: &Inputs,
        previous: Option<&Record>,
    ) -> Result<Record, Fault> {
        let mut record = previous.cloned().unwrap_or_else(|| Record {
            tags: object.spec.additional_tags.clone(),
            was_leaving: inputs.is_leaving,
            ..Record::default()
        });
        let (before, now) = (&record.binding.subscription, &inputs.binding.subscription);
        if object.spec.subscription_id.trim().is_empty() && !before.is_empty() && before != now {
            let message = format!(
                "this cluster was made in subscription {before}, but the manager's \
                 AZURE_SUBSCRIPTION_ID is now {now}; restore it"
            );
            return Err(Fault::rejected("SubscriptionChanged", message));
        }
        record.binding = inputs.binding.clone();
        record.cluster.clone_from(&inputs.setting.cluster);
        record.learn(&inputs.news);
        let (layout, objects) = (
            Layout::new(&object.spec, &inputs.setting, &[]),
            &inputs.objects,
        );
        record.follow(&layout, |id| objects.manage(id));
        if previous.is_none() && object.has_finalizer(FINALIZER) {
            record.inherit(|id| objects.manage(id));
        }
        Ok(record)
    }

    async fn recover(&self, reader: &Reader, object: &AzureCluster) -> Result<Record, Fault> {
        let binding = Binding::of(&reader.access(), object)?;
        let setting = setting_of(object, binding.subscription.clone());
        let objects = Objects::read(reader, object.name(), &setting.cluster, &[]).await?;
        let mut record = Record {
            binding,
            cluster: setting.cluster.clone(),
            was_leaving: true,
            ..Record::default()
        };
        record.follow(&Layout::new(&object.spec, &setting, &[]), |_| false);
        record.inherit(|id| objects.manage(id));
        Ok(record)
    }

    fn amend(&self, reader: &Reader, object: &AzureCluster, record: &mut Record) {
        let binding = &mut record.binding;
        binding.amend(&reader.access(), Some(object));
        binding.environment = object.spec.azure_environment.trim().into();
        if !object.spec.subscription_id.trim().is_empty() || binding.subscription.is_empty() {
            binding.subscription = identity::subscription(object);
        }
        let setting = setting_of(object, binding.subscription.clone());
        record.follow(&Layout::new(&object.spec, &setting, &[]), |_| false);
        if record.cluster.is_empty() || owner_name(&object.metadata, &Cluster::KIND).is_some() {
            record.cluster = setting.cluster;
        }
    }

    async fn credentials(
        &self,
        access: &Access<'_>,
        record: &Record,
    ) -> Result<capstan_arm::Account, Fault> {
        identity::credentials(access, &record.binding).await
    }

    fn holds(record: &Record) -> Vec<Held> {
        record.binding.holds()
    }

    fn claims(object: &AzureCluster) -> Vec<String> {
        let setting = setting_of(object, identity::subscription(object));
        let layout = Layout::new(&object.spec, &setting, &[]);
        let parts = layout.parts.iter();
        let claims = parts.map(|it| title::claim(&it.id, Some(&layout.group), &setting.cluster));
        Vec::from_iter(claims.collect::<std::collections::BTreeSet<_>>())
    }

    async fn converge(
        &self,
        pass: &Pass,
        cloud: &Azure,
        saved: &Saved<Record>,
        object: &mut AzureCluster,
        inputs: &Inputs,
    ) -> Result<Progress, Fault> {
        let arm = cloud.resuming(&object.status.long_running_operation_states);
        let progress = run::converge(pass, &arm, saved, object, inputs, self.gates).await;
        object.status.long_running_operation_states = match progress {
            Ok(Progress::Done) => Vec::new(),
            _ => arm.states(),
        };
        progress
    }

    async fn destroy(
        &self,
        writer: &Writer,
        cloud: &Azure,
        saved: &Saved<Record>,
    ) -> Result<Progress, Fault> {
        let (progress, spared) = removal::everything(cloud, saved).await?;
        let object = ObjectMeta {
            namespace: Some(saved.proof.mark().namespace.clone()),
            name: Some(saved.proof.mark().name.clone()),
            ..ObjectMeta::default()
        };
        for why in spared.iter().filter(|_| progress == Progress::Done) {
            writer.warn(&object, why).await;
        }
        Ok(progress)
    }

    /// Azure is looked at once more after ASO has released its objects, in case it was sending one.
    async fn dismantle(
        &self,
        writer: &Writer,
        reader: &Reader,
        cloud: &Azure,
        saved: &Saved<Record>,
    ) -> Result<Progress, Fault> {
        let name = &saved.proof.mark().name;
        let objects = Objects::read(reader, name, &saved.record.cluster, &[]).await?;
        for object in objects.ours() {
            object.stop(writer).await?;
        }
        let mut progress = self.destroy(writer, cloud, saved).await?;
        if progress != Progress::Done {
            return Ok(progress);
        }
        for object in objects.ours() {
            object.delete(writer).await?;
            let since = object.live.metadata.deletion_timestamp.as_ref();
            let waited = since.map(|it| jiff::Timestamp::now().duration_since(it.0).unsigned_abs());
            let waited = waited.unwrap_or_default();
            if waited < RELEASE_WAIT {
                let message = "waiting for Azure Service Operator to release the cluster's objects";
                progress = Progress::pending("WaitingForASO", message, waited / 2);
            }
        }
        Ok(progress)
    }

    async fn pause(
        &self,
        writer: &Writer,
        reader: &Reader,
        object: &AzureCluster,
    ) -> Result<Progress, Fault> {
        let cluster = setting_of(object, String::new()).cluster;
        let objects = Objects::read(reader, object.name(), &cluster, &[]).await?;
        for object in objects.ours() {
            object.stop(writer).await?;
        }
        Ok(Progress::Done)
    }
}
