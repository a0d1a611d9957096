use anyhow::{Result, ensure};
use capstan_tests_aws::{Bed, Fault, Kind, On, manifests, simulator};
use futures::future::try_join_all;
use serde_json::json;

const MACHINES: usize = 10;

#[tokio::test]
async fn calls_at_rest_do_not_grow_with_machines() -> Result<()> {
    let bed = Bed::with("resting", &["--sync-period=2s"]).await?;
    let (web, network) = bed.given_cluster("web", 1, json!({})).await?;
    let (db, _) = bed.given_cluster("db", 1, json!({})).await?;
    bed.aws.security_group(&network.vpc, "extra").await?;
    let plain = json!({"cloudInit": {"insecureSkipSecretsManager": true}});
    let mut filtered = plain.clone();
    filtered["additionalSecurityGroups"] =
        json!([{"filters": [{"name": "group-name", "values": ["extra"]}]}]);
    let names: Vec<_> = (0..MACHINES).map(|index| format!("m{index}")).collect();
    let places = [(&web, &filtered), (&db, &plain)].into_iter().cycle();
    let machines = names
        .iter()
        .zip(places)
        .map(|(name, (cluster, spec))| bed.machine(cluster, name, spec.clone()));
    let machines = try_join_all(machines).await?;

    let runs = async || {
        let labels = [("controller", "awsmachine"), ("result", "success")];
        let runs = bed
            .manager
            .metrics()
            .await?
            .sum("controller_runtime_reconcile_total", &labels);
        anyhow::Ok(runs.unwrap_or_default() as usize)
    };
    let after_rounds = async |rounds: usize| {
        let goal = runs().await? + rounds * MACHINES;
        let reached = async || {
            ensure!(runs().await? >= goal);
            Ok(())
        };
        bed.until(&machines[0].infrastructure, "resyncs", reached)
            .await?;
        anyhow::Ok(bed.aws.calls())
    };
    let start = after_rounds(1).await?.len();
    let calls = after_rounds(3).await?.split_off(start);
    // The simulator's pages hold five instances, and EC2's a thousand.
    let calls = calls.iter().filter(|it| it.params["NextToken"].is_null());
    let calls: Vec<_> = calls.map(|it| it.action.as_str()).collect();
    assert!(
        calls.contains(&"DescribeInstances") && calls.len() <= 3 * MACHINES / 2,
        "{calls:?}"
    );
    Ok(())
}

#[tokio::test]
async fn throttling_holds_up_its_whole_account_and_no_other() -> Result<()> {
    let mut bed = Bed::new("throttled").await?;
    let (slow, _) = bed.given_cluster("slow", 1, json!({})).await?;
    let resting = bed.machine(&slow, "resting", json!({})).await?;
    let throttled = std::mem::replace(&mut bed.aws, simulator().await?.account().await?);

    let secret = json!({
        "apiVersion": "v1", "kind": "Secret",
        "metadata": {"name": bed.namespace, "namespace": bed.provider.service_account().namespace},
        "stringData": {"AccessKeyID": bed.aws.key_id(), "SecretAccessKey": "made-up"},
    });
    bed.plane.apply(&secret).await?;
    let identity =
        json!({"secretRef": bed.namespace, "allowedNamespaces": {"list": [bed.namespace]}});
    bed.plane
        .apply(&manifests::object(
            "AWSClusterStaticIdentity",
            &bed.namespace,
            identity,
        ))
        .await?;
    let identity =
        json!({"identityRef": {"kind": "AWSClusterStaticIdentity", "name": bed.namespace}});
    let (free, _) = bed.given_cluster("free", 1, identity).await?;

    // Only launches are throttled, yet a machine that merely reads has to wait too.
    let throttle = throttled.inject(On::action("RunInstances"), Fault::Throttle);
    let held = bed.begin_machine(&slow, "held", json!({})).await?;
    assert_eq!(bed.fault_class(&held.infrastructure).await?, "throttled");
    bed.until(
        &resting.infrastructure,
        "a pause of the account",
        async || {
            bed.retry(&resting.infrastructure).await?;
            let object = bed.plane.get(&resting.infrastructure).await?;
            ensure!(
                object["metadata"]["annotations"]
                    .to_string()
                    .contains("throttled")
            );
            Ok(())
        },
    )
    .await?;

    bed.machine(&free, "free", json!({})).await?;
    bed.aws.one(Kind::Instance).await?;
    let events = bed.plane.events(&bed.namespace, "free").await?;
    assert!(
        events.iter().all(|it| it["reason"] != "Throttled"),
        "{events:?}"
    );
    throttle.lift();
    bed.ready(&held.infrastructure).await.map(drop)
}
