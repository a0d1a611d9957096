//! When a Secret is written, and when it is left alone.

use anyhow::Result;
use capstan_testbed::plane::condition;
use capstan_tests_aws::Bed;
use capstan_tests_aws::manifests::object;
use serde_json::json;

use super::reading::{one_document, part};
use super::{AUTHORITY, EKS_NAME, ENDPOINT, cluster, data, initialise, of_machine, of_pool};

const AVAILABLE: &str = "DataSecretAvailable";

#[tokio::test]
async fn a_pools_data_follows_its_spec_and_a_machines_is_written_once() -> Result<()> {
    let bed = Bed::new("boot-life").await?;
    let cluster = cluster(&bed).await?;
    let source = json!({"secret": {"name": "motd", "key": "text"}});
    let spec = json!({"files": [{"path": "/etc/motd", "contentFrom": source}]});
    let machine = of_machine(&bed, &cluster, object("EKSConfig", "machine", spec.clone())).await?;
    let pool = of_pool(&bed, &cluster, object("NodeadmConfig", "pool", spec)).await?;
    bed.says(&machine, AVAILABLE, "WaitingForClusterInfrastructure")
        .await?;
    initialise(&bed, &cluster).await?;
    bed.not_ready(&pool, "Secret motd does not exist").await?;
    bed.core
        .secret("web", "motd", &[("text", "first\n")])
        .await?;

    let first = data(&bed, &machine).await?;
    assert!(first.contains("first") && data(&bed, &pool).await?.contains("first"));
    for config in [&machine, &pool] {
        let (ready, name) = (
            bed.plane.get(config).await?,
            capstan_tests_aws::name(config),
        );
        let status = &ready["status"];
        assert_eq!(
            (&status["ready"], &status["dataSecretName"]),
            (&json!(true), &json!(name))
        );
        assert_eq!(status["observedGeneration"], 1);
        assert_eq!(condition(&ready, AVAILABLE)["status"], "True");
        let secret = bed.plane.get(bed.secret(name)).await?;
        assert_eq!(secret["type"], "cluster.x-k8s.io/secret");
        assert_eq!(
            secret["metadata"]["labels"]["cluster.x-k8s.io/cluster-name"],
            "web"
        );
        assert_eq!(
            secret["metadata"]["ownerReferences"][0]["uid"],
            ready["metadata"]["uid"]
        );
    }
    bed.shows(
        &pool,
        "/status/initialization/dataSecretCreated",
        json!(true),
    )
    .await?;

    bed.core
        .secret("web", "motd", &[("text", "second\n")])
        .await?;
    let range = "10.100.0.0/16";
    bed.plane
        .annotate(
            bed.secret("web-kubeconfig"),
            "capstan.dev/service-cidr",
            Some(range),
        )
        .await?;
    let check = async || {
        let data = bed.secret_value("pool").await?;
        anyhow::ensure!(data.contains("second") && data.contains(range), "{data}");
        Ok(data)
    };
    let rewritten = bed.until(&pool, "rewritten", check).await?;
    let target = json!({"name": EKS_NAME, "apiServerEndpoint": ENDPOINT, "certificateAuthority": AUTHORITY, "cidr": range});
    let node_config = one_document(&part(&rewritten, "application/node.eks.aws")?)?;
    assert_eq!(node_config["spec"], json!({"cluster": target}));
    bed.assert_at_rest().await?;
    assert_eq!(bed.secret_value("machine").await?, first);

    let before = bed.plane.get(bed.secret("motd")).await?;
    let clash = of_pool(&bed, &cluster, object("EKSConfig", "motd", json!({}))).await?;
    bed.says(&clash, AVAILABLE, "NameClash").await?;
    assert_eq!(bed.plane.get(bed.secret("motd")).await?, before);
    Ok(())
}
