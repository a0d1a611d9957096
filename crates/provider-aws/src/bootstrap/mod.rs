//! EKSConfig and NodeadmConfig: the Secret with which a node joins an EKS cluster.
//!
//! New bytes in a pool's Secret make a new launch template version, which replaces the nodes of a
//! managed node group. So plain settings come out byte for byte as the Go provider's do, and a
//! Secret that already means the same is left alone. For the others, see [`inherited`].

mod cloud_config;
mod eks_config;
mod inherited;
mod inputs;
mod mime;
mod nodeadm;
mod text;

use std::marker::PhantomData;

use capstan_api::Stored;
use capstan_api::admission::Refusal;
use capstan_aws_api::bootstrap::{DATA_SECRET_AVAILABLE, EksConfig, NodeadmConfig};
use capstan_aws_api::eks::AwsManagedControlPlane;
use capstan_contract::{Machine, MachinePool};
use capstan_manager::Config;
use capstan_reconcile::{
    Contract, Controller, Controllers, Declaration, Fault, Pass, Progress, Reader, Role,
};
use k8s_openapi::api::core::v1::Secret;

use crate::eks::secrets::{self, Content};
use crate::meta;
use crate::options::EKS;
use cloud_config::Host;
use inherited::Inherited;
use inputs::{Inputs, Target};

const KEY: &str = "value";

pub fn register(config: &Config, controllers: Controllers) -> Controllers {
    match config.enabled(EKS) {
        true => controllers
            .plain(Configs::<EksConfig>(PhantomData))
            .plain(Configs::<NodeadmConfig>(PhantomData)),
        false => controllers,
    }
}

/// What differs between the two kinds.
trait Bootstrap: Stored {
    /// Whether the node is told its cluster's address and authority, rather than asking EKS.
    const NEEDS_ENDPOINT: bool;

    fn refusals(&self) -> Vec<Refusal>;

    fn host(&self) -> Host<'_>;

    /// `host` has the content that was read from Secrets.
    fn render(&self, target: &Target, host: &cloud_config::Sections) -> String;

    /// The Secret that the status names.
    fn published(&self) -> &str;

    /// The generation that the Secret was last brought up to, or 0.
    fn observed(&self) -> i64;

    fn publish(&mut self, secret: String);
}

struct Configs<B>(PhantomData<fn() -> B>);

impl<B: Bootstrap> Controller for Configs<B> {
    type Object = B;
    /// Absent for a Machine that has its data: it boots only once.
    type Inputs = Option<Inputs>;

    fn declare(&self) -> Declaration {
        Declaration::new::<B>(Role::Part)
            .contract(Contract::V1beta1)
            .progress_condition(DATA_SECRET_AVAILABLE, Some(DATA_SECRET_AVAILABLE))
            .needs::<AwsManagedControlPlane>()
            .uses::<Machine>()
            .uses::<MachinePool>()
            .fetches::<Secret>()
            .writes::<Secret>(&["create", "patch"])
    }

    async fn inputs(&self, reader: &Reader, config: &B) -> Result<Option<Inputs>, Fault> {
        Inputs::read(reader, config).await
    }

    async fn reconcile(
        &self,
        pass: &Pass,
        config: &mut B,
        inputs: &Option<Inputs>,
    ) -> Result<Progress, Fault> {
        let name = meta::name(config.meta()).to_owned();
        if let Some(inputs) = inputs {
            let host = config.host().sections(&|it| inputs.content(it))?;
            let data = config.render(&inputs.target, &host);
            let found = inputs.found.as_ref();
            let stored = found.filter(|it| secrets::is_tied_to(it, config));
            let stored = stored.and_then(|it| Some((it, str::from_utf8(it.get(KEY)?).ok()?)));
            let mut inherited = stored.and_then(|(secret, stored)| {
                let asked = config.render(&inputs.target.without_service_cidr(), &host);
                Inherited::of(secret.metadata(), stored, &asked)
            });
            let stays = inherited.as_ref().is_some_and(|it| it.still_holds(config))
                || stored.is_some_and(|(_, stored)| mime::means_the_same(stored, &data));
            if !stays {
                let content = Content {
                    name: &name,
                    cluster: &inputs.cluster,
                    data: &[(KEY, &data)],
                    annotations: &[(inherited::WRITTEN, &inherited::digest(&data))],
                    replaces_machines: inputs.is_for_pool,
                };
                secrets::store(pass.writer(), config, found, &content).await?;
                inherited = None;
            }
            inherited::note(config.meta_mut(), inherited);
        }
        config.publish(name);
        Ok(Progress::Done)
    }
}
