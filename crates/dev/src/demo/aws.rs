//! The AWS provider's demo: a self-managed cluster's whole life, with the real core and no real cloud.

use std::collections::BTreeMap;

use anyhow::{Result, ensure};
use serde_json::{Value, json};

use super::progress::{Follower, find, is_ready};
use super::{Folder, NAMESPACE, Steps, install_kubeadm_plane, kubeadm_plane};
use capstan_fake_aws::{Account, FakeAws, Fault, Kind, On};
use capstan_testbed::moto::Moto;
use capstan_testbed::plane::{Plane, Ref, condition, items, text};
use capstan_testbed::tools::{self, say};
use capstan_testbed::wait::eventually;

const FOLDER: &str = "aws";
const MANAGER: &str = "capa-manager";
const MANIFESTS: &str = include_str!("../../../../hack/demo/aws.yaml");
const NAME: &str = "demo";
const POOL: &str = "workers";
const LARGER_TYPE: &str = "m5.xlarge";

const CORE: &str = "cluster.x-k8s.io/v1beta2";
const INFRASTRUCTURE: &str = "infrastructure.cluster.x-k8s.io/v1beta2";
const FOLLOWED: [(&str, &str); 3] = [
    (INFRASTRUCTURE, "AWSCluster"),
    (INFRASTRUCTURE, "AWSMachine"),
    (INFRASTRUCTURE, "AWSMachinePool"),
];

/// The account lives in this process, so the demo stops its servers when it ends.
pub(super) async fn up() -> Result<()> {
    let (folder, steps) = (Folder::of(FOLDER)?, Steps::begin());
    let _lock = folder.lock()?;
    tools::manager(MANAGER)?;
    say(
        "Cluster API and capa-manager are real here. AWS is a SIMULATOR: no account is used and no\n\
         instance boots. The demo registers each instance's Node in its place.",
    );
    folder.remove()?;
    steps.step("Checking for Kubernetes, Cluster API and moto in the cache");
    install_kubeadm_plane()?;
    Moto::install()?;

    folder.run_once(FOLDER, Box::pin(run(&folder, steps))).await
}

pub(super) fn down() -> Result<()> {
    Folder::of(FOLDER)?.remove_logs()
}

async fn run(folder: &Folder, steps: Steps) -> Result<()> {
    steps.step("Starting etcd, kube-apiserver, Cluster API and the simulator");
    let plane = kubeadm_plane().detached(folder.plane());
    let (plane, simulator) = tokio::try_join!(plane.start(), FakeAws::start())?;
    let aws = simulator.account().await?;

    steps.step(&format!("Starting {MANAGER}"));
    let provider = plane.install(tools::manager(MANAGER)?).await?;
    let mut manager = provider.manager().webhooks().arg("--wait-infra-period=1s");
    for (name, value) in aws.env() {
        manager = manager.env(name, value);
    }
    let _manager = manager.start().await?;

    let mut demo = Demo {
        follower: Follower::new(&plane, steps, &FOLLOWED),
        plane: plane.clone(),
        aws: aws.clone(),
        steps,
    };
    let life = async {
        demo.create().await?;
        demo.change().await?;
        demo.delete().await
    };
    aws.with_kubelets(&plane, life).await
}

struct Demo {
    plane: Plane,
    aws: Account,
    steps: Steps,
    follower: Follower,
}

impl Demo {
    async fn create(&mut self) -> Result<()> {
        self.steps.step(
            "Creating a cluster. AWS's first replies to CreateVpc and RunInstances will be lost",
        );
        for action in ["CreateVpc", "RunInstances"] {
            self.aws
                .inject(On::action(action).times(1), Fault::LoseReply);
        }
        self.plane.pose_as_workload(NAMESPACE, NAME).await?;
        self.plane.apply_yaml(NAMESPACE, MANIFESTS).await?;
        let is_up =
            |objects: &[Value]| objects.len() == FOLLOWED.len() && objects.iter().all(is_ready);
        self.follower.follow("the cluster", is_up).await?;
        self.expect_instances(&["t3.large"; 2]).await?;
        self.aws.one(Kind::Vpc).await?;
        self.report().await
    }

    async fn change(&mut self) -> Result<()> {
        self.steps.step(&format!(
            "Scaling the pool to 2, and moving it to {LARGER_TYPE}"
        ));
        let pool = |api_version, kind| Ref::new(api_version, kind, NAMESPACE, POOL);
        self.plane
            .patch(pool(CORE, "MachinePool"), json!({"spec": {"replicas": 2}}))
            .await?;
        let larger = json!({"spec": {"awsLaunchTemplate": {"instanceType": LARGER_TYPE}}});
        self.plane
            .patch(pool(INFRASTRUCTURE, "AWSMachinePool"), larger)
            .await?;
        self.expect_instances(&[LARGER_TYPE, LARGER_TYPE, "t3.large"])
            .await?;
        let is_scaled = |objects: &[Value]| {
            let pool = find(objects, "AWSMachinePool", POOL);
            is_ready(pool) && items(pool, "/spec/providerIDList").len() == 2
        };
        self.follower.follow("two workers", is_scaled).await?;
        self.report().await
    }

    async fn delete(&mut self) -> Result<()> {
        self.steps
            .step("Deleting the Cluster, while someone else's security group is in its VPC");
        let vpc = self.aws.one(Kind::Vpc).await?;
        let stranger = self
            .aws
            .security_group(Kind::Vpc.id(&vpc), "stranger")
            .await?;
        let cluster = Ref::new(CORE, "Cluster", NAMESPACE, NAME);
        self.plane.delete(&cluster).await?;
        let names_it = |objects: &[Value]| {
            text(
                condition(find(objects, "AWSCluster", NAME), "Ready"),
                "/message",
            )
            .contains(&stranger)
        };
        self.follower
            .follow("the obstacle to be named", names_it)
            .await?;
        self.steps.step("Its owner removes the group");
        self.aws
            .call("ec2", "DeleteSecurityGroup", json!({"GroupId": stranger}))
            .await?;
        self.follower
            .follow("the deletion", <[_]>::is_empty)
            .await?;
        self.plane.wait_gone(cluster).await?;
        let left = self.aws.inventory().await?;
        ensure!(left.is_empty(), "the deletion left {left:?}");
        let changes = self.aws.mutations().len();
        self.steps.step(&format!(
            "Nothing is left in the account, which received {changes} changes"
        ));
        Ok(())
    }

    /// `types` is sorted.
    async fn expect_instances(&self, types: &[&str]) -> Result<()> {
        let check = || async {
            let instances = self.aws.all(Kind::Instance).await?;
            let mut running: Vec<_> = instances
                .iter()
                .map(|it| text(it, "/InstanceType"))
                .collect();
            running.sort_unstable();
            ensure!(running == types, "the account has {running:?}");
            Ok(())
        };
        eventually(&format!("the instances {types:?}"), check).await
    }

    async fn report(&self) -> Result<()> {
        let mut counts = BTreeMap::<_, usize>::new();
        for (kind, _) in self.aws.resources().await? {
            *counts.entry(kind).or_default() += 1;
        }
        let counts: Vec<_> = counts
            .iter()
            .map(|(kind, count)| format!("{count} {kind:?}"))
            .collect();
        self.steps
            .step(&format!("The account has: {}", counts.join(", ")));
        Ok(())
    }
}
