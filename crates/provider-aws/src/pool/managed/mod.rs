//! AWSManagedMachinePool: one node group of an EKS cluster, its role and its launch template.

mod request;
mod running;

use std::sync::Arc;

use capstan_aws::Credentials;
use capstan_aws_api::pool::AwsManagedMachinePool;
use capstan_contract::MachinePool;
use capstan_reconcile::{
    Access, Contract, Declaration, Fault, Held, Infrastructure, Pass, Progress, Reader, Role,
    Saved, Unsupported, Writer,
};
use serde::{Deserialize, Serialize};

use super::eks_part::{self, Parent, Place, RoleNames};
use super::replicas::Replicas;
use super::template::{self, Bootstrap, Found};
use super::{Pace, unrecoverable};
use crate::identity::Account;
use crate::machine::site::{self, Site};
use crate::{marks, meta};
use running::Run;

const KIND: &str = "AWSManagedMachinePool";
const WHAT: &str = "node group";
const CONTROLLER: &str = "awsmanagedmachinepool";
const FINALIZER: &str = "awsmanagedmachinepools.infrastructure.cluster.x-k8s.io";
const READY: &str = "EKSNodegroupReady";
const ROLE_NAMES: RoleNames = RoleNames {
    shared: "eks-nodegroup.cluster-api-provider-aws.sigs.k8s.io",
    suffix: "nodegroup-iam-service-role",
};

pub struct NodeGroups {
    pub(super) pace: Pace,
    pub(super) makes_roles: bool,
    pub(super) adds_policies: bool,
}

#[derive(Serialize)]
pub struct Inputs {
    parent: Parent,
    replicas: Replicas,
    version: Option<String>,
    failure_domains: Vec<String>,
    /// Only a launch template needs it.
    bootstrap: Option<Bootstrap>,
    #[serde(skip)]
    owner: Arc<MachinePool>,
}

#[derive(Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Record {
    #[serde(flatten)]
    place: Place,
    /// The control plane object's name, which begins the launch template's, if there is one.
    #[serde(skip_serializing_if = "String::is_empty")]
    template_prefix: String,
    /// See [`template::inheritance`].
    #[serde(skip_serializing_if = "String::is_empty")]
    inherited: String,
}

impl Record {
    fn template_name(&self, pool: &str) -> Option<String> {
        (!self.template_prefix.is_empty()).then(|| format!("{}-{pool}", self.template_prefix))
    }
}

impl NodeGroups {
    fn role_name(&self, object: &AwsManagedMachinePool, site: &Site) -> String {
        let (spec, cluster) = (&object.spec, &site.kubernetes_cluster);
        ROLE_NAMES.choose(
            &spec.role_name,
            self.makes_roles,
            cluster,
            &spec.eks_nodegroup_name,
        )
    }

    fn record_at(
        &self,
        object: &AwsManagedMachinePool,
        site: &Site,
        previous: Option<&Record>,
    ) -> Record {
        let role = self.makes_roles.then(|| self.role_name(object, site));
        let (name, cluster) = (&object.spec.eks_nodegroup_name, &site.kubernetes_cluster);
        let mut record = Record {
            place: Place::new(site, name, cluster, role.as_deref()),
            ..Record::default()
        };
        if let Some(launch) = &object.spec.aws_launch_template {
            let inherited = previous.map(|it| it.inherited.as_str());
            let is_new = !meta::has_finalizer(&object.metadata, FINALIZER);
            record.template_prefix.clone_from(&site.object);
            record.inherited = template::inheritance(launch, inherited, is_new);
        }
        record
    }
}

impl Infrastructure for NodeGroups {
    type Object = AwsManagedMachinePool;
    type Inputs = Inputs;
    type Cloud = Account;
    type Record = Record;

    fn declare(&self) -> Declaration {
        let own = Declaration::new::<AwsManagedMachinePool>(Role::MachinePool)
            .contract(Contract::V1beta1)
            .finalizer(FINALIZER)
            .progress_condition(READY, Some(READY))
            .writes::<MachinePool>(&["patch"]);
        site::declare(own)
    }

    fn unsupported(&self, object: &AwsManagedMachinePool) -> Vec<Unsupported> {
        let launch = object.spec.aws_launch_template.iter();
        launch
            .flat_map(|it| template::unsupported(it, None))
            .collect()
    }

    async fn inputs(
        &self,
        reader: &Reader,
        object: &AwsManagedMachinePool,
    ) -> Result<Inputs, Fault> {
        let (parent, owner) = (Parent::read(reader)?, reader.pool()?);
        let is_new = !meta::has_finalizer(&object.metadata, FINALIZER);
        let bootstrap = match object.spec.aws_launch_template {
            Some(_) => {
                Some(Bootstrap::read(reader, owner.bootstrap_secret.as_deref(), is_new).await?)
            }
            None => None,
        };
        Ok(Inputs {
            parent,
            replicas: Replicas::of(&owner),
            version: owner.version.clone(),
            failure_domains: owner.failure_domains.clone(),
            bootstrap,
            owner,
        })
    }

    fn record(
        &self,
        object: &AwsManagedMachinePool,
        inputs: &Inputs,
        previous: Option<&Record>,
    ) -> Result<Record, Fault> {
        let mut record = self.record_at(object, &inputs.parent.site, previous);
        record.place = record
            .place
            .under(&inputs.parent, previous.map(|it| &it.place));
        Ok(record)
    }

    async fn recover(
        &self,
        reader: &Reader,
        object: &AwsManagedMachinePool,
    ) -> Result<Record, Fault> {
        let spec = &object.spec;
        match site::surviving(reader)? {
            Some(site) => Ok(self.record_at(object, &site, None)),
            // Either provider fills the role's name in before it makes the node group.
            None if spec.role_name.is_empty() && object.status.launch_template_id.is_empty() => {
                Ok(Record::default())
            }
            None => Err(unrecoverable(&format!(
                "{WHAT} {}",
                spec.eks_nodegroup_name
            ))),
        }
    }

    fn amend(&self, reader: &Reader, _: &AwsManagedMachinePool, record: &mut Record) {
        let place = &mut record.place;
        place.amend(reader);
        let cluster = reader.cluster_name().ok().flatten().unwrap_or_default();
        let others = reader
            .in_cluster::<AwsManagedMachinePool>(&cluster)
            .unwrap_or_default();
        if others
            .iter()
            .any(|it| it.spec.role_name == place.role && !meta::is_deleting(&it.metadata))
        {
            place.role.clear();
        }
    }

    async fn credentials(
        &self,
        access: &Access<'_>,
        record: &Record,
    ) -> Result<Credentials, Fault> {
        record.place.login.credentials(access).await
    }

    fn is_empty(record: &Record) -> bool {
        record.place.cluster.is_empty()
    }

    fn holds(record: &Record) -> Vec<Held> {
        record.place.login.holds()
    }

    fn claims(object: &AwsManagedMachinePool) -> Vec<String> {
        let (metadata, spec) = (&object.metadata, &object.spec);
        let mut claims =
            eks_part::claims(metadata, WHAT, &spec.eks_nodegroup_name, &spec.role_name);
        claims.extend(template::claims(
            KIND,
            metadata,
            &object.status.launch_template_id,
        ));
        claims
    }

    async fn converge(
        &self,
        pass: &Pass,
        account: &Account,
        saved: &Saved<Record>,
        object: &mut AwsManagedMachinePool,
        inputs: &Inputs,
    ) -> Result<Progress, Fault> {
        object.spec.role_name = self.role_name(object, &inputs.parent.site);
        let (aws, given) = (account.for_controller(CONTROLLER), object.clone());
        Run::new(self, pass, &aws, saved, &given, inputs)
            .converge(object)
            .await
    }

    async fn destroy(
        &self,
        _: &Writer,
        account: &Account,
        saved: &Saved<Record>,
    ) -> Result<Progress, Fault> {
        let (aws, Saved { record, proof, .. }) = (&account.for_controller(CONTROLLER), saved);
        let place = &record.place;
        marks::same_account(aws, &place.arn)?;
        if let Some(found) = aws.node_group(&place.cluster, &place.name).await?
            && place.ownership(proof, WHAT, &found.tags).may_destroy()?
        {
            if found.status != "DELETING" {
                eks_part::unless_busy(aws.delete_node_group(&place.cluster, &place.name).await)?;
            }
            let resource = format!("{WHAT} {}", place.name);
            let message = eks_part::describe(&resource, "being deleted", &found.issues);
            return Ok(Progress::pending("Deleting", message, self.pace.busy()));
        }
        if let Some(name) = record.template_name(&proof.mark().name)
            && let Some(found) = Found::read(aws, &name).await?
            && found.ownership(proof, KIND, &place.cluster).may_destroy()?
        {
            found.destroy(aws, "").await?;
        }
        place.remove_role(aws, proof).await?;
        Ok(Progress::Done)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_first_record_format_still_opens() {
        let stored = serde_json::json!({
            "arn": "arn:aws:eks:us-east-1:1:nodegroup/a_web/a_b/2",
            "cluster": "a_web",
            "inherited": "0123456789abcdef",
            "login": {"region": "us-east-1"},
            "name": "a_b",
            "owner": "a_web",
            "role": "a_web-a_b_nodegroup-iam-service-role",
            "templatePrefix": "web",
        });
        let record: Record = serde_json::from_value(stored.clone()).unwrap();
        assert_eq!(record.template_name("b").unwrap(), "web-b");
        assert_eq!(serde_json::to_value(record).unwrap(), stored);
    }
}
