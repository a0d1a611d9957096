//! AWSCluster: a network, the API servers' load balancers, and a bastion and a bucket if asked for.

mod balancer;
mod endpoint;
mod listeners;
mod record;
mod settings;

use std::sync::OnceLock;

use capstan_aws::{Aws, Credentials};
use capstan_aws_api::cluster::{self, AwsCluster, roles};
use capstan_contract::cluster_name;
use capstan_manager::Config;
use capstan_reconcile::{
    Access, Condition, Contract, Controllers, Declaration, Fault, Held, Infrastructure, Pass,
    Progress, Reader, Role, Saved, Truth, Unsupported, Writer,
};
use serde::Serialize;

use crate::identity::{self, Account};
use crate::machine::{Owner, bastion, bucket, events};
use crate::options::EVENT_BRIDGE;
use crate::steps::Steps;
use crate::vpc::{self, API_SERVER_PORT, Purpose, Site, Wanted};
use crate::{marks, meta};
use record::Record;

const FINALIZER: &str = "awscluster.infrastructure.cluster.x-k8s.io";
const CONTROLLER: &str = "awscluster";
const CLUSTER_LABEL: &str = capstan_contract::names::CLUSTER_NAME_LABEL;

pub fn register(config: &Config, controllers: Controllers) -> Controllers {
    controllers.infrastructure(Clusters {
        settings: vpc::Settings::new(config),
        has_events: config.enabled(EVENT_BRIDGE),
    })
}

pub struct Clusters {
    settings: vpc::Settings,
    has_events: bool,
}

#[derive(Serialize)]
pub struct Inputs {
    cluster: String,
    api_port: i32,
    /// Carries the account from `converge` to the record, since no field of the object holds it.
    #[serde(skip)]
    account: OnceLock<String>,
}

impl Infrastructure for Clusters {
    type Object = AwsCluster;
    type Inputs = Inputs;
    type Cloud = Account;
    type Record = Record;

    fn declare(&self) -> Declaration {
        let own = Declaration::new::<AwsCluster>(Role::Cluster)
            .contract(Contract::V1beta1)
            .finalizer(FINALIZER)
            .connection_condition("PrincipalCredentialRetrieved");
        identity::declare(own)
    }

    fn unsupported(&self, object: &AwsCluster) -> Vec<Unsupported> {
        let fields = cluster::unsupported(&object.spec).into_iter();
        fields
            .map(|(field, cure)| Unsupported::new(format!("spec.{field}"), cure))
            .collect()
    }

    async fn inputs(&self, reader: &Reader, _: &AwsCluster) -> Result<Inputs, Fault> {
        let cluster = reader.cluster()?;
        let port = cluster.network.api_server_port.filter(|port| *port != 0);
        Ok(Inputs {
            cluster: meta::name(&cluster.metadata).into(),
            api_port: port.unwrap_or(API_SERVER_PORT),
            account: OnceLock::new(),
        })
    }

    fn record(
        &self,
        object: &AwsCluster,
        inputs: &Inputs,
        previous: Option<&Record>,
    ) -> Result<Record, Fault> {
        let mut record = Record::of(self, object, &inputs.cluster, previous);
        if let Some(account) = inputs.account.get() {
            record.account.clone_from(account);
        }
        Ok(record)
    }

    /// With neither owner nor label left, the VPC's tags may still tell the cluster's name.
    async fn recover(&self, _: &Reader, object: &AwsCluster) -> Result<Record, Fault> {
        let prefix = crate::names::cluster_key("");
        let tagged =
            || (object.spec.network.vpc.tags.keys()).find_map(|key| key.strip_prefix(&prefix));
        let cluster = cluster_name(&object.metadata)
            .or_else(tagged)
            .ok_or_else(|| {
                let message =
                    format!("nothing tells this object's cluster; set the label {CLUSTER_LABEL}");
                Fault::rejected("ClusterUnknown", message)
            })?;
        Ok(Record::of(self, object, cluster, None))
    }

    /// A deletion that waits can be given another identity, or told to leave the garbage.
    fn amend(&self, _: &Reader, object: &AwsCluster, record: &mut Record) {
        let cluster = cluster_name(&object.metadata).unwrap_or(&record.network.cluster);
        *record = Record::of(self, object, cluster, Some(record));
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

    fn claims(object: &AwsCluster) -> Vec<String> {
        let spec = &object.spec;
        let cluster = cluster_name(&object.metadata).unwrap_or(meta::name(&object.metadata));
        let mut claims = vpc::claims(cluster, &spec.region, &spec.network);
        claims.push(bastion::claim(cluster, &spec.network.vpc.id));
        claims.push(events::claim(cluster, &spec.region));
        claims.extend(spec.s3_bucket.iter().map(|it| bucket::claim(&it.name)));
        claims
    }

    async fn converge(
        &self,
        pass: &Pass,
        account: &Account,
        saved: &Saved<Record>,
        object: &mut AwsCluster,
        inputs: &Inputs,
    ) -> Result<Progress, Fault> {
        pass.condition(Condition::new(
            "PrincipalUsageAllowed",
            Truth::True,
            "Allowed",
        ));
        marks::same_account(account, &saved.record.account)?;
        check_partition(account, &object.spec.partition)?;
        let aws = account.for_controller(CONTROLLER);
        let site = Site::new(&aws, &self.settings, saved, &saved.record.network);
        let had_vpc = !object.spec.network.vpc.id.is_empty();
        let progress = network(pass, &site, object, inputs.api_port).await;
        // Until something is made, a wrong identity can still be put right.
        let has_made_vpc = !had_vpc && !object.spec.network.vpc.id.is_empty();
        if has_made_vpc || progress == Ok(Progress::Done) {
            inputs.account.get_or_init(|| aws.iam_arn("root"));
        }
        if progress != Ok(Progress::Done) {
            return progress;
        }

        let mut steps = Steps::default();
        let balanced = Box::pin(endpoint::converge(pass, &site, object, inputs.api_port)).await;
        steps.note(site.progress(balanced))?;
        let (owner, spec) = (owner(&aws, saved), &object.spec);
        let wanted = bastion::Wanted {
            spec: &spec.bastion,
            network: &spec.network,
            group: object
                .status
                .network_status
                .group_id(roles::BASTION)
                .unwrap_or_default(),
            ssh_key: spec.ssh_key_name.as_deref(),
            tags: &spec.additional_tags,
            poll: self.settings.poll,
        };
        steps.note(bastion::converge(pass, &owner, &wanted, &mut object.status.bastion).await)?;
        if let Some(wanted) = &spec.s3_bucket {
            let made = bucket::converge(
                pass,
                &owner,
                wanted,
                &spec.additional_tags,
                &mut object.metadata,
            );
            steps.note(made.await.map(|()| Progress::Done))?;
        } else {
            pass.condition(Condition::new("S3BucketCreated", Truth::True, "NotWanted"));
        }
        if self.has_events {
            match events::converge(&owner).await {
                // Machines are polled all the same, so the cluster is ready without it.
                Err(Fault::Rejected(why) | Fault::Transient(why)) => {
                    pass.writer().warn(&object.metadata, &why).await;
                }
                outcome => outcome?,
            }
        }
        steps.outcome()
    }

    async fn destroy(
        &self,
        _: &Writer,
        account: &Account,
        saved: &Saved<Record>,
    ) -> Result<Progress, Fault> {
        let (record, aws) = (&saved.record, account.for_controller(CONTROLLER));
        marks::same_account(&aws, &record.account)?;
        let (owner, mut steps) = (owner(&aws, saved), Steps::default());
        if record.has_events {
            steps.note(events::destroy(&owner).await.map(|()| Progress::Done))?;
        }
        for name in &record.buckets {
            steps.note(
                bucket::remove(&owner, name, record.begun_bucket.as_ref() == Some(name))
                    .await
                    .map(|()| Progress::Done),
            )?;
        }
        let site = Site::new(&aws, &self.settings, saved, &record.network);
        steps.note(
            match bastion::destroy(&owner, &record.network.id, self.settings.poll).await {
                Ok(Progress::Done) => site.destroy().await,
                unfinished => unfinished,
            },
        )?;
        steps.outcome()
    }
}

fn owner<'a>(aws: &'a Aws, saved: &'a Saved<Record>) -> Owner<'a> {
    Owner {
        aws,
        proof: &saved.proof,
        cluster: &saved.record.network.cluster,
    }
}

fn check_partition(aws: &Aws, wanted: &str) -> Result<(), Fault> {
    let (wanted, found) = (wanted.trim(), aws.partition());
    if wanted.is_empty() || wanted.eq_ignore_ascii_case(found) {
        return Ok(());
    }
    let message =
        format!("spec.partition is {wanted}, but the identity is in {found}; correct or remove it");
    Err(Fault::rejected("WrongPartition", message))
}

async fn network(
    pass: &Pass,
    site: &Site<'_>,
    object: &mut AwsCluster,
    api_port: i32,
) -> Result<Progress, Fault> {
    let spec = &mut object.spec;
    let balancers = [
        &spec.control_plane_load_balancer,
        &spec.secondary_control_plane_load_balancer,
    ];
    let wanted = Wanted {
        tags: &spec.additional_tags,
        bastion: &spec.bastion,
        purpose: Purpose::Machines {
            balancers: balancers.into_iter().flatten().collect(),
            api_port,
            has_bucket: spec.s3_bucket.is_some(),
        },
    };
    site.converge(
        pass,
        &wanted,
        &mut spec.network,
        &mut object.status.network_status,
    )
    .await
}
