//! ROSANetwork: a VPC, as a CloudFormation stack.

mod stack;
mod template;

use std::time::Duration;

use capstan_aws::Credentials;
use capstan_aws_api::{IdentityRef, NETWORK_READY, RosaControlPlane, RosaNetwork};
use capstan_reconcile::{
    Access, Contract, Declaration, Fault, Held, Infrastructure, Pass, Progress, Reader, Role,
    Saved, Writer,
};
use serde::{Deserialize, Serialize};

use crate::identity::{self, Account};
use crate::{marks, meta};
use stack::{Run, STACK_TYPE, VPC_TYPE};

const FINALIZER: &str = "rosanetwork.infrastructure.cluster.x-k8s.io";

pub struct Networks {
    pub poll: Duration,
}

#[derive(Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Record {
    stack_name: String,
    region: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    identity: Option<IdentityRef>,
    /// Tells the account, once there is a stack.
    #[serde(skip_serializing_if = "String::is_empty")]
    stack_id: String,
    /// Tells a stack of the Go provider's from a later one of the same name.
    #[serde(skip_serializing_if = "String::is_empty")]
    vpc_id: String,
    /// On deletion, the control planes that are built on this network.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    users: Vec<String>,
}

impl Record {
    fn of(network: &RosaNetwork, previous: Option<&Self>) -> Self {
        let known = |type_, before: Option<&String>| {
            stored_id(network, type_)
                .or(before)
                .cloned()
                .unwrap_or_default()
        };
        Self {
            stack_name: network.spec.stack_name.clone(),
            region: network.spec.region.clone(),
            identity: network.spec.identity_ref.clone(),
            stack_id: known(STACK_TYPE, previous.map(|it| &it.stack_id)),
            vpc_id: known(VPC_TYPE, previous.map(|it| &it.vpc_id)),
            users: Vec::new(),
        }
    }

    fn claim(&self) -> String {
        format!("stack {} in {}", self.stack_name, self.region)
    }
}

fn stored_id<'a>(network: &'a RosaNetwork, type_: &str) -> Option<&'a String> {
    let found = network
        .status
        .resources
        .iter()
        .find(|it| it.resource == type_);
    found.map(|it| &it.physical_id).filter(|id| !id.is_empty())
}

/// A control plane without a finalizer has never asked for a cluster.
fn users(reader: &Reader, network: &RosaNetwork) -> Result<Vec<String>, Fault> {
    let mut users = reader.all::<RosaControlPlane>()?;
    users.retain(|it| {
        let reference = it.spec.rosa_network_ref.as_ref();
        it.metadata.namespace == network.metadata.namespace
            && reference.is_some_and(|it| it.name == meta::name(&network.metadata))
            && it.metadata.finalizers.iter().flatten().next().is_some()
    });
    Ok(users
        .iter()
        .map(|it| meta::name(&it.metadata).into())
        .collect())
}

impl Networks {
    fn run<'a>(&self, account: &Account, saved: &'a Saved<Record>) -> Result<Run<'a>, Fault> {
        marks::same_account(account, &saved.record.stack_id)?;
        Ok(Run {
            aws: account.for_controller("rosanetwork"),
            saved,
            poll: self.poll,
        })
    }
}

impl Infrastructure for Networks {
    type Object = RosaNetwork;
    type Inputs = ();
    type Cloud = Account;
    type Record = Record;

    fn declare(&self) -> Declaration {
        let own = Declaration::new::<RosaNetwork>(Role::Standalone)
            .contract(Contract::V1beta1)
            .finalizer(FINALIZER)
            .progress_condition(NETWORK_READY, Some(NETWORK_READY))
            .uses::<RosaControlPlane>();
        identity::declare(own)
    }

    async fn inputs(&self, _: &Reader, _: &RosaNetwork) -> Result<(), Fault> {
        Ok(())
    }

    fn record(
        &self,
        network: &RosaNetwork,
        (): &(),
        previous: Option<&Record>,
    ) -> Result<Record, Fault> {
        Ok(Record::of(network, previous))
    }

    async fn recover(&self, _: &Reader, network: &RosaNetwork) -> Result<Record, Fault> {
        Ok(Record::of(network, None))
    }

    /// A deletion that waits for credentials can be given another identity.
    fn amend(&self, reader: &Reader, network: &RosaNetwork, record: &mut Record) {
        let before = std::mem::take(&mut record.users);
        *record = Record::of(network, Some(record));
        record.users = users(reader, network).unwrap_or(before);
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

    fn claims(network: &RosaNetwork) -> Vec<String> {
        let vpc = stored_id(network, VPC_TYPE).cloned();
        vpc.into_iter()
            .chain([Record::of(network, None).claim()])
            .collect()
    }

    async fn converge(
        &self,
        pass: &Pass,
        account: &Account,
        saved: &Saved<Record>,
        network: &mut RosaNetwork,
        (): &(),
    ) -> Result<Progress, Fault> {
        self.run(account, saved)?.converge(pass, network).await
    }

    async fn destroy(
        &self,
        _: &Writer,
        account: &Account,
        saved: &Saved<Record>,
    ) -> Result<Progress, Fault> {
        self.run(account, saved)?.destroy().await
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_first_format_of_the_record_opens() {
        let stored = r#"{"identity":{"kind":"AWSClusterStaticIdentity","name":"a"},"region":"r",
            "stackId":"arn","stackName":"web","users":["a"],"vpcId":"vpc-1"}"#;
        let record: Record = serde_json::from_str(stored).unwrap();
        let stored: serde_json::Value = serde_json::from_str(stored).unwrap();
        assert_eq!(serde_json::json!(record), stored);
    }
}
