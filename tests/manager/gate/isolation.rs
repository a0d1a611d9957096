//! The shared runtime with a provider made to misbehave: capd-manager has one endpoint, and no panic.

use anyhow::Result;
use capstan_docker_api::DockerCluster;
use capstan_lease::Leadership;
use capstan_reconcile::{
    Access, Cloud, Controllers, Declaration, Door, Fault, Infrastructure, Options, Pass, Progress,
    Reader, Role, Runtime, Saved, Writer,
};
use capstan_testbed::wait::until;
use parking_lot::Mutex;
use serde_json::json;
use tokio_util::sync::CancellationToken;

use crate::bed::Bed;

/// The endpoint of each step that has begun.
static STEPS: Mutex<Vec<String>> = Mutex::new(Vec::new());

/// The image tag of a cluster names its endpoint, and says how that behaves.
struct Endpoint(String);

impl Cloud for Endpoint {
    type Credentials = String;
    const SERVICE: &'static str = "endpoint";

    fn account(name: &String) -> String {
        name.clone()
    }

    async fn connect(_: Door, name: &String) -> Result<Self, Fault> {
        Ok(Self(name.clone()))
    }
}

struct Unruly;

impl Infrastructure for Unruly {
    type Object = DockerCluster;
    type Inputs = ();
    type Cloud = Endpoint;
    type Record = String;

    fn declare(&self) -> Declaration {
        Declaration::new::<DockerCluster>(Role::Cluster).finalizer("example.com/unruly")
    }

    async fn inputs(&self, _: &Reader, _: &DockerCluster) -> Result<(), Fault> {
        Ok(())
    }

    fn record(
        &self,
        cluster: &DockerCluster,
        (): &(),
        _: Option<&String>,
    ) -> Result<String, Fault> {
        Ok(cluster.spec.docker.load_balancer.image_tag.clone())
    }

    async fn recover(&self, _: &Reader, cluster: &DockerCluster) -> Result<String, Fault> {
        self.record(cluster, &(), None)
    }

    async fn credentials(&self, _: &Access<'_>, endpoint: &String) -> Result<String, Fault> {
        Ok(endpoint.clone())
    }

    async fn converge(
        &self,
        _: &Pass,
        endpoint: &Endpoint,
        _: &Saved<String>,
        _: &mut DockerCluster,
        (): &(),
    ) -> Result<Progress, Fault> {
        STEPS.lock().push(endpoint.0.clone());
        assert_ne!(endpoint.0, "panics", "on purpose");
        if endpoint.0 == "dead" {
            std::future::pending::<()>().await;
        }
        Ok(Progress::Done)
    }

    async fn destroy(
        &self,
        _: &Writer,
        _: &Endpoint,
        _: &Saved<String>,
    ) -> Result<Progress, Fault> {
        Ok(Progress::Done)
    }
}

#[tokio::test]
async fn a_dead_endpoint_and_a_panic_delay_nobody_else() -> Result<()> {
    let bed = Bed::new("isolation").await?;
    let mut options = Options::new("unruly");
    options.namespace = Some(bed.namespace.clone());
    options.concurrency.insert("dockercluster".into(), 1);
    let runtime = Runtime::new(
        bed.plane.client().await?,
        options,
        Controllers::default().infrastructure(Unruly),
    );
    let cluster = async |name: &str, endpoint: &str| {
        let mut cluster = bed.docker_cluster(name);
        cluster["spec"]["loadBalancer"]["imageTag"] = endpoint.into();
        bed.plane.stand_in(&bed.namespace).cluster(cluster).await
    };
    let steps = |endpoint| STEPS.lock().iter().filter(|step| *step == endpoint).count();
    let scenario = async {
        cluster("stuck", "dead").await?;
        until("the dead endpoint to be called", || steps("dead") > 0).await?;
        let behind = cluster("behind", "dead").await?;
        let buggy = cluster("buggy", "panics").await?;
        bed.waits(&buggy, "InternalError").await?;
        bed.ready(&cluster("healthy", "alive").await?).await?;
        assert_eq!(steps("dead"), 1, "an endpoint had more than its one worker");

        // Neither the worker that panicked nor the object that queues for the dead endpoint is lost.
        until("the panicking step to be tried again", || {
            steps("panics") > 1
        })
        .await?;
        let cure = json!({"spec": {"loadBalancer": {"imageTag": "alive"}}});
        for pair in [&buggy, &behind] {
            bed.plane.patch(&pair.infrastructure, cure.clone()).await?;
            bed.ready(pair).await?;
        }
        Ok(())
    };
    tokio::select! {
        outcome = scenario => outcome,
        () = runtime.run(Leadership::always(), CancellationToken::new()) => anyhow::bail!("the runtime ended"),
    }
}
