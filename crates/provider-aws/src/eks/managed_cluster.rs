//! AWSManagedCluster: the infrastructure cluster that the contract asks for. It passes on what the
//! control plane reports.

use std::collections::BTreeMap;

use capstan_aws_api::eks::{AwsManagedCluster, AwsManagedControlPlane};
use capstan_aws_api::{ApiEndpoint, FailureDomain};
use capstan_reconcile::{Contract, Controller, Declaration, Fault, Pass, Progress, Reader, Role};

use super::control_plane_of;

pub struct ManagedClusters;

type Inputs = (ApiEndpoint, BTreeMap<String, FailureDomain>);

impl Controller for ManagedClusters {
    type Object = AwsManagedCluster;
    type Inputs = Inputs;

    fn declare(&self) -> Declaration {
        Declaration::new::<AwsManagedCluster>(Role::Cluster)
            .contract(Contract::V1beta1)
            .needs::<AwsManagedControlPlane>()
    }

    async fn inputs(&self, reader: &Reader, _: &AwsManagedCluster) -> Result<Inputs, Fault> {
        let cluster = reader.cluster()?;
        let it = control_plane_of(reader, &cluster)?;
        let endpoint = it.spec.control_plane_endpoint.clone();
        Ok((endpoint, it.status.failure_domains.clone()))
    }

    async fn reconcile(
        &self,
        _: &Pass,
        object: &mut AwsManagedCluster,
        (endpoint, failure_domains): &Inputs,
    ) -> Result<Progress, Fault> {
        if !endpoint.host.is_empty() {
            object.spec.control_plane_endpoint = endpoint.clone();
        }
        object.status.failure_domains = failure_domains.clone();
        Ok(Progress::Done)
    }
}
