//! Tells the autoscaler what a machine from a template would offer, so that it can scale from zero.

use capstan_api::Watched;
use capstan_api::types::Quantity;
use capstan_aws::{Aws, Credentials};
use capstan_aws_api::machine::{AwsMachineSpec, AwsMachineTemplate, NodeInfo};
use capstan_contract::{Cluster, owner_name};
use capstan_reconcile::{Contract, Controller, Declaration, Fault, Pass, Progress, Reader, Role};
use serde::Serialize;

use super::image::{self, Lookup};
use super::site;
use crate::identity::Account;

pub struct Templates;

#[derive(Serialize)]
pub struct Inputs {
    lookup: Lookup,
    #[serde(skip)]
    credentials: Credentials,
}

impl Controller for Templates {
    type Object = AwsMachineTemplate;
    /// Absent where there is nothing to find out, or no cluster whose region to ask.
    type Inputs = Option<Inputs>;

    fn declare(&self) -> Declaration {
        site::declare(Declaration::new::<AwsMachineTemplate>(Role::Standalone))
            .contract(Contract::V1beta1)
            .uses::<Cluster>()
    }

    async fn inputs(
        &self,
        reader: &Reader,
        object: &AwsMachineTemplate,
    ) -> Result<Option<Inputs>, Fault> {
        let is_known = !object.status.capacity.is_empty() && object.status.node_info.is_some();
        if is_known || owner_name(&object.metadata, &Cluster::KIND).is_none() {
            return Ok(None);
        }
        let site = site::read(reader)?;
        let credentials = site.login.credentials(&reader.access()).await?;
        Ok(Some(Inputs {
            lookup: site.lookup,
            credentials,
        }))
    }

    async fn reconcile(
        &self,
        pass: &Pass,
        object: &mut AwsMachineTemplate,
        inputs: &Option<Inputs>,
    ) -> Result<Progress, Fault> {
        let Some(inputs) = inputs else {
            return Ok(Progress::Done);
        };
        let account = pass.connect::<Account>(&inputs.credentials).await?;
        let aws = &account.for_controller("awsmachinetemplate");
        let (spec, status) = (&object.spec.template.spec, &mut object.status);
        let name = spec.instance_type.trim();
        let instance_type = aws.instance_type(name).await?;
        let cpu = instance_type
            .cpus
            .map(|it| ("cpu".into(), Quantity::Text(it.to_string())));
        let memory = instance_type
            .memory_mib
            .map(|it| ("memory".into(), mebibytes(it)));
        status.capacity.extend(cpu.into_iter().chain(memory));
        let architecture = image::architecture(name, &instance_type)?;
        let is_windows = is_windows(aws, spec, &inputs.lookup, architecture).await?;
        status.node_info = Some(NodeInfo {
            architecture: if architecture == image::ARM {
                "arm64"
            } else {
                "amd64"
            }
            .into(),
            operating_system: if is_windows { "windows" } else { "linux" }.into(),
        });
        Ok(Progress::Done)
    }
}

async fn is_windows(
    aws: &Aws,
    spec: &AwsMachineSpec,
    cluster: &Lookup,
    architecture: &str,
) -> Result<bool, Fault> {
    let lookup = Lookup::new(
        &spec.image_lookup_format,
        &spec.image_lookup_org,
        &spec.image_lookup_base_os,
    )
    .or(cluster);
    Ok(match image::given_id(&spec.ami) {
        Some(id) => image::require(aws, id).await?.is_windows,
        None if lookup == Lookup::default() => false,
        // A template names no Kubernetes version, and any one's image has the same system.
        None => {
            image::by_name(aws, &lookup, architecture, "*")
                .await?
                .is_windows
        }
    })
}

/// In the spelling that Kubernetes gives it.
fn mebibytes(count: i64) -> Quantity {
    Quantity::Text(match (count % 1024, count % (1024 * 1024)) {
        (_, 0) => format!("{}Ti", count / 1024 / 1024),
        (0, _) => format!("{}Gi", count / 1024),
        _ => format!("{count}Mi"),
    })
}
