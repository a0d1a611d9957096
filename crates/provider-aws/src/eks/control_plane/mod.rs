//! AWSManagedControlPlane: a network, an IAM role, an EKS cluster and what is set on it.

mod access;
mod addons;
mod applied;
mod cluster;
mod converge;
mod destroy;
mod identity_provider;
mod inputs;
mod oidc;
mod ownership;
mod record;
mod request;
mod role;
mod run;

use std::time::Duration;

use capstan_aws::Credentials;
use capstan_aws_api::eks::{self, AwsManagedControlPlane};
use capstan_aws_api::machine::AwsMachine;
use capstan_aws_api::pool::AwsMachinePool;
use capstan_manager::Config;
use capstan_reconcile::{
    Access, Contract, Declaration, Fault, Held, Infrastructure, Pass, Progress, Reader, Role,
    Saved, Unsupported, Writer,
};

use crate::identity::{self, Account};
use crate::options::{EKS_ADD_ROLES, EKS_IAM, EVENT_BRIDGE, WAIT_INFRA_PERIOD};
use crate::vpc;
use inputs::Inputs;
pub use ownership::owns;
use record::Record;
pub use record::region;
use run::Run;

const FINALIZER: &str = "awsmanagedcontrolplane.controlplane.cluster.x-k8s.io";

pub struct ControlPlanes {
    poll: Duration,
    manages_iam: bool,
    allows_more_policies: bool,
    follows_instances: bool,
    network: vpc::Settings,
    workloads: capstan_workload::Pool,
}

impl ControlPlanes {
    pub(super) fn new(config: &Config) -> Self {
        let (qps, burst) = (config.workload_qps(), config.workload_burst());
        Self {
            poll: config.duration(WAIT_INFRA_PERIOD),
            manages_iam: config.enabled(EKS_IAM),
            allows_more_policies: config.enabled(EKS_ADD_ROLES),
            follows_instances: config.enabled(EVENT_BRIDGE),
            network: vpc::Settings::new(config),
            workloads: capstan_workload::Pool::new(qps, burst.into()),
        }
    }
}

impl Infrastructure for ControlPlanes {
    type Object = AwsManagedControlPlane;
    type Inputs = Inputs;
    type Cloud = Account;
    type Record = Record;

    fn declare(&self) -> Declaration {
        // It holds the cluster's network, so like an infrastructure cluster it outlasts the nodes.
        let own = Declaration::new::<AwsManagedControlPlane>(Role::Cluster)
            .contract(Contract::V1beta1)
            .finalizer(FINALIZER)
            .uses::<AwsMachine>()
            .uses::<AwsMachinePool>();
        identity::declare(own)
    }

    fn unsupported(&self, object: &AwsManagedControlPlane) -> Vec<Unsupported> {
        let fields = eks::unsupported(&object.spec).into_iter();
        let fields = fields.map(|(field, cure)| Unsupported::new(format!("spec.{field}"), cure));
        fields.collect()
    }

    async fn inputs(
        &self,
        reader: &Reader,
        object: &AwsManagedControlPlane,
    ) -> Result<Inputs, Fault> {
        Inputs::read(reader, object).await
    }

    fn record(
        &self,
        object: &AwsManagedControlPlane,
        inputs: &Inputs,
        previous: Option<&Record>,
    ) -> Result<Record, Fault> {
        Ok(Record::of(self, object, &inputs.cluster, previous))
    }

    async fn recover(
        &self,
        reader: &Reader,
        object: &AwsManagedControlPlane,
    ) -> Result<Record, Fault> {
        let cluster = reader.cluster_name()?.ok_or_else(|| {
            let message = "nothing says which cluster this was part of; \
                           label it cluster.x-k8s.io/cluster-name";
            Fault::waiting("ClusterUnknown", message)
        })?;
        Ok(Record::of(self, object, &cluster, None))
    }

    /// A deletion that waits for credentials can be given another identity.
    fn amend(&self, _: &Reader, object: &AwsManagedControlPlane, record: &mut Record) {
        *record = Record::of(self, object, &record.cluster, Some(record));
    }

    async fn credentials(
        &self,
        access: &Access<'_>,
        record: &Record,
    ) -> Result<Credentials, Fault> {
        identity::credentials(access, record.identity.as_ref(), &record.region).await
    }

    fn holds(record: &Record) -> Vec<Held> {
        identity::holds(record.identity.as_ref())
    }

    fn claims(object: &AwsManagedControlPlane) -> Vec<String> {
        ownership::claims(object)
    }

    async fn converge(
        &self,
        pass: &Pass,
        account: &Account,
        saved: &Saved<Record>,
        object: &mut AwsManagedControlPlane,
        inputs: &Inputs,
    ) -> Result<Progress, Fault> {
        let run = Run::new(self, account, saved);
        run.converge(pass, object, inputs).await
    }

    async fn destroy(
        &self,
        _: &Writer,
        account: &Account,
        saved: &Saved<Record>,
    ) -> Result<Progress, Fault> {
        Run::new(self, account, saved).destroy().await
    }
}
