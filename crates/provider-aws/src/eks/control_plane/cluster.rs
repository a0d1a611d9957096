//! The EKS cluster itself: its creation, its state, its settings and its tags.

use capstan_aws::eks::Cluster;
use capstan_aws::vpc::Filter;
use capstan_aws_api::ApiEndpoint;
use capstan_aws_api::cluster::{SecurityGroup, roles};
use capstan_aws_api::eks::{AwsManagedControlPlane, ControlPlaneStatus};
use capstan_reconcile::{Condition, Fault, Pass, Progress, Truth};

use super::applied::Applied;
use super::{Inputs, Run, request};
use crate::eks::tags;
use crate::marks;

const CREATING: &str = "EKSControlPlaneCreating";
const UPDATING: &str = "EKSControlPlaneUpdating";
const CLUSTER_GROUP: &str = "cluster";

impl Run<'_> {
    pub async fn create(
        &self,
        pass: &Pass,
        object: &AwsManagedControlPlane,
        inputs: &Inputs,
        role_arn: String,
    ) -> Result<Progress, Fault> {
        let mut new = request::new_cluster(&object.spec, &inputs.service_cidrs)?;
        let group = object.status.network_status.group_id(roles::EKS_NODE);
        new.security_groups.extend(group.map(Into::into));
        (new.role_arn, new.tags) = (role_arn, self.marked(new.tags));
        let token = self.client_token(object.metadata.generation, &new);
        self.aws.create_eks_cluster(&new, &token).await?;
        pass.event(
            "InitiatedCreateEKSControlPlane",
            format!("EKS is creating {}", self.name),
        );
        pass.condition(Condition::new(CREATING, Truth::True, "Creating"));
        Ok(self.pending("Creating", format!("EKS is creating cluster {}", self.name)))
    }

    /// Writes the cluster's state into the object. It is done if the cluster takes requests.
    pub fn observe(
        &self,
        pass: &Pass,
        object: &mut AwsManagedControlPlane,
        found: &Cluster,
    ) -> Result<Progress, Fault> {
        let (name, state, status) = (self.name, found.status.as_str(), &mut object.status);
        status.version = request::reported_version(&object.spec, &found.version);
        status.ready = matches!(state, "ACTIVE" | "UPDATING");
        status.failure_message.clear();
        phase(pass, status, CREATING, state == "CREATING", "created");
        phase(pass, status, UPDATING, state == "UPDATING", "updated");
        match state {
            "ACTIVE" | "UPDATING" => {
                // With its scheme, as the Go provider has it.
                let host = found.endpoint.clone();
                object.spec.control_plane_endpoint = ApiEndpoint { host, port: 443 };
                pass.provisioned();
                Ok(Progress::Done)
            }
            "FAILED" => {
                let issues: String = found.issues.iter().map(|it| format!(" ({it})")).collect();
                status.failure_message = format!(
                    "EKS cluster {name} has failed{issues}; delete it to have it made anew"
                );
                Err(Fault::rejected("ClusterFailed", &status.failure_message))
            }
            "DELETING" => Ok(self.pending("Deleting", format!("EKS is deleting cluster {name}"))),
            _ => Ok(self.pending("Creating", format!("EKS is creating cluster {name}"))),
        }
    }

    /// The group that EKS made is the nodes' own as well.
    pub async fn note_security_group(
        &self,
        status: &mut ControlPlaneStatus,
        found: &Cluster,
    ) -> Result<Progress, Fault> {
        let id = &found.security_group;
        let filter = [Filter::exact("group-id", id)];
        let Some(group) = self.aws.security_groups(&filter).await?.pop() else {
            let message = format!("EC2 does not show the cluster's security group {id}");
            return Err(Fault::transient("SecurityGroupNotFound", message));
        };
        let group = SecurityGroup {
            id: group.id,
            name: group.name,
            tags: group.tags,
            ..SecurityGroup::default()
        };
        let groups = [roles::NODE, CLUSTER_GROUP].map(|role| (role.to_owned(), group.clone()));
        status.network_status.security_groups.extend(groups);
        Ok(Progress::Done)
    }

    /// Begins at most one update. A refused one makes way for the next, and is then what is
    /// reported. Also returns whether EKS is now busy with the cluster.
    pub async fn update(
        &self,
        pass: &Pass,
        object: &AwsManagedControlPlane,
        found: &Cluster,
    ) -> (Result<Progress, Fault>, bool) {
        if found.status == "UPDATING" {
            let message = format!("EKS is updating cluster {}", self.name);
            return (Ok(self.pending("Updating", message)), true);
        }
        let mut refusal = None;
        for change in request::changes(&object.spec, found) {
            let begin = async {
                let change = change?;
                let token = self.client_token(object.metadata.generation, &change);
                let update = self
                    .aws
                    .update_eks_cluster(self.name, &change, &token)
                    .await?;
                let what = format!("{} of cluster {}", change.subject(), self.name);
                self.follow(update, "Updating", &what)
            };
            match begin.await {
                Err(fault @ Fault::Rejected(_)) => refusal = refusal.or(Some(fault)),
                Err(fault) => return (Err(fault), true),
                Ok(begun) => {
                    pass.condition(Condition::new(UPDATING, Truth::True, "Updating"));
                    return (refusal.map_or(Ok(begun), Err), true);
                }
            }
        }
        (refusal.map_or(Ok(Progress::Done), Err), false)
    }

    /// Removes only what was taken out of the spec.
    pub async fn retag(
        &self,
        object: &AwsManagedControlPlane,
        found: &Cluster,
        applied: &mut Applied,
    ) -> Result<Progress, Fault> {
        let additional = &object.spec.additional_tags;
        let wanted = tags::of_cluster(self.name, additional);
        let lacking = tags::lacking(&found.tags, &wanted);
        let is_dropped = |key: &&String| !wanted.contains_key(*key) && !marks::is_mark(key);
        let dropped = applied.tags.iter().filter(is_dropped);
        let dropped: Vec<_> = dropped
            .filter(|it| found.tags.contains_key(*it))
            .cloned()
            .collect();
        if !dropped.is_empty() {
            self.aws.untag_eks(&found.arn, &dropped).await?;
        }
        applied.tags = additional.keys().cloned().collect();
        if !lacking.is_empty() {
            self.aws.tag_eks(&found.arn, &lacking).await?;
        }
        Ok(Progress::Done)
    }
}

/// A condition that is true during a phase, and absent before the first.
fn phase(
    pass: &Pass,
    status: &ControlPlaneStatus,
    name: &'static str,
    is_on: bool,
    after: &'static str,
) {
    if is_on {
        pass.condition(Condition::new(name, Truth::True, name));
    } else if status.conditions.iter().any(|it| it.type_ == name) {
        pass.condition(Condition::new(name, Truth::False, after));
    }
}
