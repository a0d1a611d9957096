use capstan_reconcile::{Fault, Progress};

use super::Run;
use crate::eks::roles;
use crate::machine::{bastion, events};
use crate::marks;

impl Run<'_> {
    /// The role and the network go last: EKS needs both to take its interfaces out of the VPC.
    pub async fn destroy(&self) -> Result<Progress, Fault> {
        let (aws, record) = (&self.aws, &self.saved.record);
        marks::same_account(aws, &record.account)?;
        let mut found = aws.eks_cluster(self.name).await?;
        if let Some(cluster) = &found
            && !self.owns(cluster).may_destroy()?
        {
            found = None;
        }
        // First, since the cluster may be all that tells its name.
        self.remove_oidc_provider(found.as_ref()).await?;
        if let Some(cluster) = found {
            let doing = match cluster.status.as_str() {
                "CREATING" => "still creating",
                "UPDATING" => "still updating",
                "DELETING" => "deleting",
                _ => {
                    aws.delete_eks_cluster(self.name).await?;
                    "deleting"
                }
            };
            return Ok(self.pending("Deleting", format!("EKS is {doing} cluster {}", self.name)));
        }
        for role in &record.roles {
            roles::remove(aws, &self.saved.proof, role, self.cluster).await?;
        }
        if record.events {
            events::destroy(&self.owner()).await?;
        }
        match bastion::destroy(&self.owner(), &record.network.id, self.controller.poll).await? {
            Progress::Done => self.site().destroy().await,
            pending => Ok(pending),
        }
    }
}
