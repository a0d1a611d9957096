//! `plan` before taking over from a Go provider, and `release` before handing back.

use anyhow::{Context, Result};
use capstan_reconcile::annotations::{PROTECT, RECORD};
use capstan_testbed::plane::{Ref, items, text};
use capstan_testbed::proxy::{Proxy, Request};
use capstan_testbed::wait::eventually;
use serde_json::{Value, json};

use crate::bed::{Bed, INFRASTRUCTURE};
use crate::command::{Ended, finish};

/// An account with the generated read-only role, and a proxy on each side of its commands.
struct Planner<'a> {
    bed: &'a Bed,
    api: Proxy,
    cloud: Proxy,
    token: String,
}

impl<'a> Planner<'a> {
    async fn new(bed: &'a Bed) -> Result<Self> {
        let (plane, namespace) = (&bed.plane, &bed.namespace);
        let token = plane.service_account_token(namespace, "planner").await?;
        let rbac = "rbac.authorization.k8s.io";
        let binding = json!({"apiVersion": format!("{rbac}/v1"), "kind": "ClusterRoleBinding",
            "metadata": {"name": namespace},
            "roleRef": {"apiGroup": rbac, "kind": "ClusterRole", "name": "capd-plan-role"},
            "subjects": [{"kind": "ServiceAccount", "namespace": namespace, "name": "planner"}]});
        plane.apply(&binding).await?;
        let planner = plane.with_token(&token);
        let read = || planner.list(INFRASTRUCTURE, "DockerCluster", namespace);
        eventually("the grant", read).await?;
        let socket = bed.engine.host().strip_prefix("unix://");
        Ok(Self {
            bed,
            api: Proxy::api(plane)?,
            cloud: Proxy::unix(socket.context("the engine is not on a Unix socket")?)?,
            token,
        })
    }

    async fn run(&self, args: &[&str]) -> Result<Ended> {
        let kubeconfig = self.bed.plane.kubeconfig_for(self.api.url(), &self.token)?;
        let mut command = self.bed.provider.command(args);
        command.args(["--namespace", &self.bed.namespace]);
        command.env("KUBECONFIG", kubeconfig);
        finish(command.env("DOCKER_HOST", self.cloud.url())).await
    }

    async fn plan(&self, args: &[&str]) -> Result<Ended> {
        let ended = self
            .run(&[&["plan", "--leader-elect"], args].concat())
            .await?;
        let leases = self.api.count(|request| request.names("leases"));
        let writes = self.api.count(Request::is_write) + self.cloud.count(Request::is_write);
        assert_eq!((leases, writes), (0, 0));
        Ok(ended)
    }
}

fn object<'a>(plan: &'a Value, suffix: &str) -> Result<&'a Value> {
    let mut objects = items(plan, "/objects").iter();
    let found = objects.find(|it| text(it, "/name").ends_with(suffix));
    found.with_context(|| format!("no {suffix}: {plan:#}"))
}

async fn release(bed: &Bed) -> Result<Value> {
    let args = ["release", "-o", "json", "--namespace", &bed.namespace];
    let ended = finish(&mut bed.provider.command(&args)).await?;
    assert_eq!(ended.code, 0, "{ended:?}");
    ended.json()
}

#[tokio::test]
async fn plan_lists_each_change_under_a_read_only_role_and_makes_none() -> Result<()> {
    let bed = Bed::new("plan").await?;
    let replica = bed.replica().await?;
    let (_, going) = tokio::try_join!(bed.cluster("steady"), bed.cluster("going"))?;
    replica.manager.terminate().await?;
    // They now look as the Go provider leaves them: its finalizer, and no record.
    release(&bed).await?;
    bed.plane.delete(&going.infrastructure).await?;
    let new = bed.begin("new").await?;

    let planner = Planner::new(&bed).await?;
    let ended = planner.plan(&["-o", "json"]).await?;
    assert_eq!(ended.code, 0, "{ended:?}");
    let plan = ended.json()?;
    let steady = object(&plan, "-steady")?;
    assert_eq!(steady["outcome"], "Unchanged", "{plan:#}");
    for (suffix, action) in [("-new", "create"), ("-going", "delete")] {
        let container = format!("{}{suffix}-lb", bed.namespace);
        let mut changes = items(object(&plan, suffix)?, "/changes").iter();
        assert!(
            changes.any(|it| it["action"] == action && text(it, "/target").contains(&container)),
            "{plan:#}"
        );
    }
    assert_eq!(object(&plan, "-new")?["outcome"], "MoreWouldFollow");
    assert!(bed.containers(&new).await?.is_empty());
    assert_eq!(bed.containers(&going).await?.len(), 1);

    let table = planner.plan(&[]).await?.stdout;
    println!("{table}");
    assert!(table.contains("3 objects: 1 to create, 0 to change"));

    planner.cloud.outage();
    let blind = planner.plan(&[]).await?;
    assert_eq!(blind.code, 3, "{blind:?}");
    Ok(())
}

#[tokio::test]
async fn plan_fails_on_a_field_or_a_kind_that_would_not_be_served() -> Result<()> {
    let bed = Bed::new("unserved").await?;
    let planner = Planner::new(&bed).await?;
    let make = |kind: &str, spec: Value| {
        json!({"apiVersion": INFRASTRUCTURE, "kind": kind, "spec": spec, "metadata":
            {"namespace": bed.namespace, "name": kind.to_lowercase(), "labels": {"old": ""}}})
    };
    bed.plane
        .create(&make("DockerMachinePool", json!({})))
        .await?;
    let pools_off = ["-o", "json", "--feature-gates=MachinePool=false"];
    let ended = planner.plan(&pools_off).await?;
    assert_eq!(ended.code, 1, "{ended:?}");
    let plan = ended.json()?;
    assert_eq!(object(&plan, "pool")?["unsupported"][0]["field"], "kind");

    // The Go provider admitted this one, so our hooks must not see it.
    let hooks = Ref::new(
        "admissionregistration.k8s.io/v1",
        "ValidatingWebhookConfiguration",
        "",
        "capd-validating-webhook-configuration",
    );
    let selector = json!({"matchExpressions": [{"key": "old", "operator": "DoesNotExist"}]});
    let count = items(&bed.plane.get(&hooks).await?, "/webhooks").len();
    let paths = (0..count).map(|index| format!("/webhooks/{index}/objectSelector"));
    let exempt = paths.map(|path| json!({"op": "add", "path": path, "value": selector}));
    bed.plane.patch(&hooks, exempt.collect()).await?;
    let simulated = make("DevCluster", json!({"backend": {"inMemory": {}}}));
    eventually("the exemption", || bed.plane.create(&simulated)).await?;
    let ended = planner.plan(&[]).await?;
    assert_eq!(ended.code, 1, "{ended:?}");
    assert!(ended.stdout.contains("spec.backend.inMemory"), "{ended:?}");
    Ok(())
}

#[tokio::test]
async fn release_strips_only_ours_can_be_repeated_and_can_be_undone() -> Result<()> {
    let bed = Bed::new("release").await?;
    let replica = bed.replica().await?;
    let cluster = bed.cluster("a").await?;
    let (object, before) = (&cluster.infrastructure, bed.containers(&cluster).await?);
    replica.manager.terminate().await?;
    let theirs = "dockercluster.infrastructure.cluster.x-k8s.io";
    let marks =
        json!({"finalizers": [theirs, "capstan.dev/held"], "annotations": {PROTECT: "true"}});
    bed.plane.patch(object, json!({"metadata": marks})).await?;

    let refused = Planner::new(&bed).await?.run(&["release"]).await?;
    assert_eq!(refused.code, 3, "{refused:?}");
    assert!(refused.stdout.contains("Not released: DockerCluster"));

    let report = release(&bed).await?;
    let removed = json!([RECORD, "capstan.dev/held"]);
    assert_eq!(report["released"][0]["removed"], removed, "{report:#}");
    let metadata = bed.plane.get(object).await?["metadata"].take();
    assert_eq!(metadata["finalizers"], json!([theirs]));
    assert_eq!(metadata["annotations"], json!({PROTECT: "true"}));
    assert_eq!(release(&bed).await?["released"], json!([]));
    assert_eq!(bed.plane.get(object).await?["metadata"], metadata);

    replica.manager.restart().await?;
    let has_record = |it: &Value| it["metadata"]["annotations"][RECORD].is_string();
    bed.plane.wait(object, "a new record", has_record).await?;
    bed.set_paused(&cluster, true).await?;
    assert_eq!(bed.containers(&cluster).await?, before);
    Ok(())
}
