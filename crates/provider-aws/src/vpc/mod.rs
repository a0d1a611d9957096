//! A cluster's network and security groups, for AWSCluster and AWSManagedControlPlane alike.

mod doubt;
mod garbage;
mod gateways;
mod groups;
mod layout;
mod nat;
mod network;
mod record;
mod removal;
mod residents;
mod routes;
mod rules;
mod subnet_tags;
mod subnets;
mod tags;

use std::time::Duration;

use capstan_aws::vpc::{Filter, NatGateway, RouteTable, Subnet};
use capstan_aws::{Aws, Tags};
use capstan_aws_api::cluster::{Bastion, LoadBalancerSpec, NetworkSpec, NetworkStatus};
use capstan_manager::Config;
use capstan_reconcile::{Condition, Fault, Ownership, Pass, Progress, Proof, Saved, Truth, Why};

pub use record::{Record, claims};

use crate::options::{EXTERNAL_GC, TAG_UNMANAGED, WAIT_INFRA_PERIOD};
use crate::{marks, names};

/// The port on which the API servers listen, whatever the load balancer's.
pub const API_SERVER_PORT: i32 = 6443;

const LONGEST_POLL: Duration = Duration::from_secs(10);
const LONGEST_LAG: Duration = Duration::from_secs(30);
const INVALID: &str = "InvalidNetwork";
const COMMON_ROLE: &str = "common";

#[derive(Clone, Copy)]
pub struct Settings {
    pub poll: Duration,
    /// How long a new resource may take to show in a list.
    lag: Duration,
    tags_shared: bool,
    collects_garbage: bool,
}

impl Settings {
    pub fn new(config: &Config) -> Self {
        let period = config.duration(WAIT_INFRA_PERIOD);
        Self {
            poll: period.min(LONGEST_POLL),
            lag: period.min(LONGEST_LAG),
            tags_shared: config.enabled(TAG_UNMANAGED),
            collects_garbage: config.enabled(EXTERNAL_GC),
        }
    }
}

/// What is asked besides the [`NetworkSpec`].
pub struct Wanted<'a> {
    pub tags: &'a Tags,
    pub bastion: &'a Bastion,
    pub purpose: Purpose<'a>,
}

pub enum Purpose<'a> {
    Machines {
        /// The primary one first, even if it is disabled.
        balancers: Vec<&'a LoadBalancerSpec>,
        /// The port that clients use.
        api_port: i32,
        has_bucket: bool,
    },
    Eks {
        /// A range for subnets that serve only pods, or nothing.
        pod_range: &'a str,
    },
}

/// One object's view of its account.
pub struct Site<'a> {
    pub aws: &'a Aws,
    pub settings: &'a Settings,
    pub record: &'a Record,
    proof: &'a Proof,
}

/// Why the later steps cannot run yet.
pub enum Stop {
    Wait(Why),
    Fault(Fault),
}

impl Stop {
    pub fn wait(reason: &'static str, message: impl Into<String>) -> Self {
        Self::Wait(Why::new(reason, message))
    }
}

impl From<Fault> for Stop {
    fn from(fault: Fault) -> Self {
        Self::Fault(fault)
    }
}

/// Has one of upstream's conditions say how a step ended. `failed` is its reason for a fault.
pub fn report<T>(
    pass: &Pass,
    (name, failed): (&'static str, &'static str),
    outcome: Result<T, Stop>,
) -> Result<T, Stop> {
    let unready =
        |reason, message: &str| Condition::new(name, Truth::False, reason).message(message);
    match &outcome {
        Ok(_) => pass.condition(Condition::new(name, Truth::True, "Ready")),
        Err(Stop::Wait(why) | Stop::Fault(Fault::Waiting(why))) => {
            pass.condition(unready(why.reason.clone(), &why.message))
        }
        Err(Stop::Fault(Fault::Halted | Fault::Throttled(_))) => {}
        Err(Stop::Fault(fault)) => {
            pass.condition(unready(failed.into(), &fault.why().message).warning());
        }
    }
    outcome
}

/// One pass over the network, with what its steps have seen.
struct Run<'a> {
    site: &'a Site<'a>,
    wanted: &'a Wanted<'a>,
    spec: &'a mut NetworkSpec,
    status: &'a mut NetworkStatus,
    /// Whether the VPC is ours, and not merely used.
    is_managed: bool,
    subnets: Vec<Subnet>,
    tables: Vec<RouteTable>,
    nats: Vec<NatGateway>,
}

impl<'a> Site<'a> {
    pub fn new<R>(
        aws: &'a Aws,
        settings: &'a Settings,
        saved: &'a Saved<R>,
        record: &'a Record,
    ) -> Self {
        doubt::meet(&saved.proof.mark().token, saved.is_first);
        Self {
            aws,
            settings,
            record,
            proof: &saved.proof,
        }
    }

    /// Brings the network to the spec, and fills in the spec and the status from what exists.
    pub async fn converge(
        &self,
        pass: &Pass,
        wanted: &Wanted<'_>,
        spec: &mut NetworkSpec,
        status: &mut NetworkStatus,
    ) -> Result<Progress, Fault> {
        let mut run = Run {
            site: self,
            wanted,
            spec,
            status,
            is_managed: false,
            subnets: Vec::new(),
            tables: Vec::new(),
            nats: Vec::new(),
        };
        self.progress(Box::pin(run.all(pass)).await)
    }

    pub fn progress(&self, outcome: Result<(), Stop>) -> Result<Progress, Fault> {
        match outcome {
            Ok(()) => Ok(Progress::Done),
            Err(Stop::Wait(why)) => Ok(Progress::Pending(why, self.settings.poll)),
            Err(Stop::Fault(fault)) => Err(fault),
        }
    }

    /// Judges something that lies in `vpc`, whichever provider made it.
    pub fn owns(&self, what: &str, tags: &Tags, vpc: &str) -> Ownership {
        let cluster = &self.record.cluster;
        let claim = names::is_owned(tags, cluster).then(|| record::claim_in(cluster, vpc));
        marks::judge(self.proof, what, tags, claim.as_slice())
    }

    /// Whether we made it ourselves, rather than took it over.
    pub fn is_marked(&self, tags: &Tags) -> bool {
        marks::judge(self.proof, "", tags, &[]) == Ownership::Ours
    }

    /// Judges something with the cluster's tag that lies in no VPC of ours.
    fn owns_loose(&self, what: &str, tags: &Tags) -> Ownership {
        let claim = record::claim_by_name(&self.record.cluster, self.aws.region());
        marks::judge(self.proof, what, tags, &[claim])
    }

    /// Matches what either provider made for any cluster of this name.
    fn tagged(&self) -> [Filter; 1] {
        [Filter::tag(
            &names::cluster_key(&self.record.cluster),
            names::OWNED,
        )]
    }

    /// A client token. `parts` name the resource, and any predecessor that it replaces.
    fn client_token(&self, parts: &[&str], tags: &Tags) -> String {
        names::hash(
            &format!("{} {parts:?} {tags:?}", self.proof.mark().token),
            40,
        )
    }
}

impl Run<'_> {
    async fn all(&mut self, pass: &Pass) -> Result<(), Stop> {
        let vpc = report(
            pass,
            ("VpcReady", "VpcReconciliationFailed"),
            self.vpc().await,
        )?;
        let names = ("SecondaryCidrsReady", "SecondaryCidrReconciliationFailed");
        report(pass, names, self.ranges(&vpc).await)?;
        let names = ("SubnetsReady", "SubnetsReconciliationFailed");
        report(pass, names, self.subnets().await)?;
        let names = ("InternetGatewayReady", "InternetGatewayFailed");
        report(pass, names, self.internet_gateway().await)?;
        let names = ("CarrierGatewayReady", "CarrierGatewayFailed");
        report(pass, names, self.carrier_gateway().await)?;
        let names = (
            "EgressOnlyInternetGatewayReady",
            "EgressOnlyInternetGatewayFailed",
        );
        report(pass, names, self.egress_only_gateway().await)?;
        let names = ("NatGatewaysReady", "NatGatewaysReconciliationFailed");
        report(pass, names, self.nat_gateways().await)?;
        let names = ("RouteTablesReady", "RouteTableReconciliationFailed");
        report(pass, names, self.route_tables().await)?;
        let names = (
            "VpcEndpointsReadyCondition",
            "VpcEndpointsReconciliationFailed",
        );
        report(pass, names, self.s3_endpoint().await)?;
        let names = (
            "ClusterSecurityGroupsReady",
            "SecurityGroupReconciliationFailed",
        );
        report(pass, names, self.security_groups().await)?;
        // Last, so that a cluster whose name clashes with another's leaves no trace.
        Ok(self.tag_shared_subnets().await?)
    }

    fn in_vpc(&self) -> [Filter; 1] {
        [Filter::vpc(&self.spec.vpc.id)]
    }

    /// In somebody else's VPC only security groups can be ours, however the rest is tagged.
    fn is_ours(&self, id: &str, tags: &Tags) -> Result<bool, Fault> {
        Ok(self.is_managed && self.site.owns(id, tags, &self.spec.vpc.id).may_destroy()?)
    }

    /// Upstream's tags for something named `<cluster>-<suffix>`.
    fn common_tags(&self, suffix: &str) -> Tags {
        let cluster = &self.site.record.cluster;
        names::owned(
            cluster,
            &format!("{cluster}-{suffix}"),
            COMMON_ROLE,
            self.wanted.tags,
        )
    }
}

fn invalid(message: impl Into<String>) -> Fault {
    Fault::rejected(INVALID, message)
}
