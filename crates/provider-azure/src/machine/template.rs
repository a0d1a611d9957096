//! AzureMachineTemplate: the `azure.json` of its machines, and what one of them offers.

use capstan_api::Watched;
use capstan_api::types::Quantity;
use capstan_arm::Account;
use capstan_azure_api::cluster::AzureCluster;
use capstan_azure_api::machine::{AzureMachineTemplate, NodeInfo};
use capstan_contract::{Cluster, owner_name};
use capstan_reconcile::{Contract, Controller, Declaration, Fault, Pass, Progress, Reader, Role};
use serde::Serialize;

use super::cloud_config::{self, CloudConfig};
use super::site::{Site, infrastructure_name};
use super::size::Size;
use crate::identity::{self, Azure};

pub struct Templates {
    pub has_pools: bool,
}

#[derive(Serialize)]
pub struct Inputs {
    site: Site,
    config: Option<CloudConfig>,
    #[serde(skip)]
    account: Account,
}

impl Controller for Templates {
    type Object = AzureMachineTemplate;
    /// `None` for a template of no Azure cluster, such as a ClusterClass's own.
    type Inputs = Option<Inputs>;

    fn declare(&self) -> Declaration {
        let own = Declaration::new::<AzureMachineTemplate>(Role::Part).contract(Contract::V1beta1);
        cloud_config::declare(identity::reads(own)).needs::<AzureCluster>()
    }

    async fn inputs(
        &self,
        reader: &Reader,
        template: &AzureMachineTemplate,
    ) -> Result<Option<Inputs>, Fault> {
        let owner =
            owner_name(&template.metadata, &Cluster::KIND).map(|name| reader.get::<Cluster>(name));
        let cluster = owner.transpose()?.flatten();
        let cluster = cluster.filter(|it| it.metadata.deletion_timestamp.is_none());
        if cluster.as_deref().and_then(infrastructure_name).is_none() {
            return Ok(None);
        }
        let site = Site::read(reader)?;
        Ok(Some(Inputs {
            account: identity::credentials(&reader.access(), &site.binding).await?,
            config: CloudConfig::read(reader, template, &site, self.has_pools).await?,
            site,
        }))
    }

    async fn reconcile(
        &self,
        pass: &Pass,
        template: &mut AzureMachineTemplate,
        inputs: &Option<Inputs>,
    ) -> Result<Progress, Fault> {
        let Some(Inputs {
            site,
            config,
            account,
        }) = inputs
        else {
            return Ok(Progress::Done);
        };
        let (spec, status) = (&template.spec.template.spec, &mut template.status);
        let arm = pass.connect::<Azure>(account).await?;
        if let Some(config) = config {
            config
                .publish(
                    pass,
                    &arm,
                    site,
                    &template.metadata,
                    &spec.identities(),
                    false,
                )
                .await?;
        }
        let (skus, size) = (arm.skus(&site.location).await?, spec.hardware().size);
        let sku = skus
            .size(size)
            .map_or_else(|| skus.require_size(size, None), Ok)?;
        let cpus = sku.number("vCPUs").map(|count| count.to_string());
        for (resource, amount) in [
            ("cpu", cpus),
            ("memory", sku.number("MemoryGB").map(memory)),
        ] {
            // The Go provider may have spelt the same amount in another unit.
            if let Some(amount) = amount.map(Quantity::Text)
                && status.capacity.get(resource).and_then(Quantity::value) != amount.value()
            {
                status.capacity.insert(resource.into(), amount);
            }
        }
        status.node_info = Some(NodeInfo {
            architecture: if Size::of(sku).is_arm {
                "arm64"
            } else {
                "amd64"
            }
            .into(),
            operating_system: if spec.os_disk.is_windows() {
                "windows"
            } else {
                "linux"
            }
            .into(),
        });
        Ok(Progress::Done)
    }
}

fn memory(gibibytes: f64) -> String {
    match gibibytes.fract() == 0.0 {
        true => format!("{gibibytes}Gi"),
        false => format!("{}Mi", (gibibytes * 1024.0).floor()),
    }
}
