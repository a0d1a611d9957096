//! ROSACluster: the infrastructure cluster that the contract asks for. It passes the control
//! plane's endpoint on, and gives objects to the node pools that have none.

mod import;

use std::time::Duration;

use capstan_aws_api::{ApiEndpoint, RosaCluster, RosaControlPlane, RosaMachinePool};
use capstan_contract::MachinePool;
use capstan_reconcile::{Contract, Controller, Declaration, Fault, Pass, Progress, Reader, Role};
use k8s_openapi::api::core::v1::Secret;
use serde::Serialize;

use crate::rosa::control_plane::Parent;
use import::Importer;

pub struct Clusters {
    /// How often a node pool that is not ready for import is looked at.
    pub poll: Duration,
}

#[derive(Serialize)]
pub struct Inputs {
    endpoint: ApiEndpoint,
    /// Absent unless the cluster is running and staying.
    importer: Option<Importer>,
}

impl Controller for Clusters {
    type Object = RosaCluster;
    type Inputs = Inputs;

    fn declare(&self) -> Declaration {
        Declaration::new::<RosaCluster>(Role::Cluster)
            .contract(Contract::V1beta1)
            .needs::<RosaControlPlane>()
            .writes::<RosaMachinePool>(&["create"])
            .writes::<MachinePool>(&["create"])
            .fetches::<Secret>()
    }

    async fn inputs(&self, reader: &Reader, object: &RosaCluster) -> Result<Inputs, Fault> {
        let endpoint = Parent::object(reader)?.spec.control_plane_endpoint.clone();
        // What the import would wait for is reported by the control plane, and holds up no endpoint.
        let importer = match Importer::read(reader, object).await {
            Err(Fault::Waiting(_) | Fault::Rejected(_)) => None,
            importer => importer?,
        };
        Ok(Inputs { endpoint, importer })
    }

    async fn reconcile(
        &self,
        pass: &Pass,
        object: &mut RosaCluster,
        inputs: &Inputs,
    ) -> Result<Progress, Fault> {
        if !inputs.endpoint.host.is_empty() {
            object.spec.control_plane_endpoint = inputs.endpoint.clone();
        }
        pass.provisioned();
        if let Some(importer) = &inputs.importer
            && !importer.import(pass, object).await?
        {
            pass.recheck_after(self.poll);
        }
        Ok(Progress::Done)
    }
}
