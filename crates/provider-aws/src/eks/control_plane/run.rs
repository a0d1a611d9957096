//! What the steps of one run share.

use std::fmt::Debug;

use capstan_aws::eks::{Cluster, Update};
use capstan_aws::{Aws, Tags};
use capstan_reconcile::{Condition, Fault, Ownership, Pass, Progress, Saved, Truth};
use jiff::Timestamp;

use super::{ControlPlanes, Record, ownership};
use crate::identity::Account;
use crate::{machine, vpc};
use crate::{marks, names};

/// How long a change that EKS gave up is left before it is tried anew.
const RETRY_SECONDS: i64 = 30 * 60;

pub struct Run<'a> {
    pub controller: &'a ControlPlanes,
    pub aws: Aws,
    pub saved: &'a Saved<Record>,
    /// The name in EKS.
    pub name: &'a str,
    /// The Cluster's name.
    pub cluster: &'a str,
}

impl<'a> Run<'a> {
    pub fn new(controller: &'a ControlPlanes, account: &Account, saved: &'a Saved<Record>) -> Self {
        Self {
            controller,
            aws: account.for_controller("awsmanagedcontrolplane"),
            saved,
            name: &saved.record.name,
            cluster: &saved.record.cluster,
        }
    }

    pub fn site(&self) -> vpc::Site<'_> {
        let (settings, record) = (&self.controller.network, &self.saved.record.network);
        vpc::Site::new(&self.aws, settings, self.saved, record)
    }

    pub fn owner(&self) -> machine::Owner<'_> {
        machine::Owner {
            aws: &self.aws,
            proof: &self.saved.proof,
            cluster: self.cluster,
        }
    }

    pub fn owns(&self, found: &Cluster) -> Ownership {
        ownership::owns(&self.saved.proof, found, self.cluster, self.aws.region())
    }

    pub fn marked(&self, tags: Tags) -> Tags {
        marks::marked(tags, &self.saved.proof)
    }

    pub fn pending(&self, reason: &'static str, message: String) -> Progress {
        Progress::pending(reason, message, self.controller.poll)
    }

    /// The same for a while. EKS then answers a repeated request with how the first one went, which
    /// is the only way to learn that: clusterawsadm does not grant `eks:DescribeUpdate`.
    pub fn client_token(&self, generation: Option<i64>, request: &impl Debug) -> String {
        let period = Timestamp::now().as_second() / RETRY_SECONDS;
        let token = &self.saved.proof.mark().token;
        names::client_token(&format!("{token} {generation:?} {period} {request:?}"))
    }

    /// `what` is under way, unless EKS has given it up.
    pub fn follow(
        &self,
        update: Update,
        reason: &'static str,
        what: &str,
    ) -> Result<Progress, Fault> {
        match update.failure {
            None => Ok(self.pending(reason, format!("EKS is changing {what}"))),
            Some(why) => {
                let message = format!("EKS gave up changing {what}: {why}");
                Err(Fault::rejected("UpdateFailed", message))
            }
        }
    }
}

/// Has a condition say how a step went. A passing fault says nothing about it.
pub fn report(
    pass: &Pass,
    name: &'static str,
    outcome: Result<Progress, Fault>,
) -> Result<Progress, Fault> {
    let condition = match &outcome {
        Ok(Progress::Pending(why, _)) | Err(Fault::Waiting(why)) => {
            Condition::new(name, Truth::False, why.reason.clone()).message(&why.message)
        }
        Ok(_) => Condition::new(name, Truth::True, "Ready"),
        Err(Fault::Rejected(why)) => Condition::new(name, Truth::False, why.reason.clone())
            .message(&why.message)
            .warning(),
        Err(_) => return outcome,
    };
    pass.condition(condition);
    outcome
}
