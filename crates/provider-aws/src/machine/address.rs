//! A machine's Elastic IP.

use capstan_aws::Aws;
use capstan_aws::compute::Ec2Instance;
use capstan_aws::vpc::{Address, Filter};
use capstan_aws_api::machine::AwsMachine;
use capstan_reconcile::{Fault, Progress, Proof};

use super::owner::search_tags;
use super::run::Run;
use super::title;
use crate::{marks, names};

/// The key of the doubt about an allocation, which takes no client token.
pub fn doubt(token: &str) -> String {
    format!("{token}/address")
}

impl Run<'_> {
    pub async fn keep_address(
        &self,
        object: &AwsMachine,
        instance: &Ec2Instance,
    ) -> Result<Progress, Fault> {
        let Some((pool, interface)) = object
            .spec
            .elastic_ip_pool
            .as_ref()
            .zip(instance.interfaces.first())
        else {
            return Ok(Progress::Done);
        };
        // It was launched without a public address, so any that it has is the one.
        if !instance.public_ip.is_empty() || instance.state != "running" {
            return Ok(Progress::Done);
        }
        let (doubts, doubt) = (&self.machines.doubts, doubt(self.token()));
        let waiting = self.pending(
            "WaitingForElasticIP",
            "the instance does not show its Elastic IP yet",
        );
        let address = match find(self.aws, self.proof, Some(&instance.id))
            .await?
            .into_iter()
            .next()
        {
            Some(address) => address,
            None if doubts.is_open(&doubt) => return Ok(waiting),
            None => {
                let (cluster, role) = (&self.inputs.site.cluster, role(&instance.id));
                let name = format!("{cluster}-eip-{role}");
                let mut tags = names::owned(cluster, &name, &role, &self.inputs.site.tags);
                tags.extend(marks::tags(self.proof.mark()));
                let may_fall_back = pool.public_ipv4_pool_fallback_order == "amazon-pool";
                let allocation = self.aws.allocate_address(
                    pool.public_ipv4_pool.as_deref(),
                    may_fall_back,
                    &tags,
                );
                doubts.creating(&doubt, allocation).await?
            }
        };
        if address.association.is_empty() {
            self.aws
                .associate_address(&address.id, &interface.id)
                .await?;
        }
        Ok(waiting)
    }
}

/// Returns whether there was one.
pub async fn release(aws: &Aws, proof: &Proof, instance: Option<&str>) -> Result<bool, Fault> {
    let addresses = find(aws, proof, instance).await?;
    for address in &addresses {
        // A user's interface outlives the instance, and keeps the address.
        if !address.association.is_empty() {
            aws.disassociate_address(address).await?;
        }
        aws.release_address(address).await?;
    }
    Ok(!addresses.is_empty())
}

async fn find(aws: &Aws, proof: &Proof, instance: Option<&str>) -> Result<Vec<Address>, Fault> {
    let tags = search_tags(proof.mark());
    let filters: Vec<_> = tags
        .iter()
        .map(|(key, value)| Filter::tag(key, value))
        .collect();
    let mut found = aws.addresses(&filters).await?;
    if let Some(id) = instance.filter(|_| found.is_empty() && proof.is_recovered()) {
        found = aws
            .addresses(&[Filter::tag(names::ROLE, &role(id))])
            .await?;
        found.retain(|it| it.instance.is_empty() || it.instance == id);
    }
    let claims = instance.map(title::claim_by_id);
    let mut ours = Vec::new();
    for address in found {
        let resource = format!("address {}", address.ip);
        if marks::judge(proof, &resource, &address.tags, claims.as_slice()).may_destroy()? {
            ours.push(address);
        }
    }
    Ok(ours)
}

fn role(instance: &str) -> String {
    format!("ec2-{instance}")
}
