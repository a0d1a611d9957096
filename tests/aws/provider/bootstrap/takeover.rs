//! Pools' Secrets that the Go provider wrote.

use anyhow::{Result, ensure};
use base64::prelude::{BASE64_STANDARD, Engine};
use capstan_testbed::plane::{Pair, owner_reference};
use capstan_tests_aws::manifests::object;
use capstan_tests_aws::{Bed, flags, name};
use serde_json::{Value, json};

use super::{AUTHORITY, EKS_NAME, ENDPOINT, of_pool, running_cluster};

const PAUSED: &str = "cluster.x-k8s.io/paused";

/// A paused configuration, and its Secret.
async fn left_by_go(
    bed: &Bed,
    cluster: &Pair,
    mut config: Value,
    data: &str,
) -> Result<(Value, Value)> {
    config["metadata"]["annotations"] = json!({PAUSED: ""});
    let config = of_pool(bed, cluster, config).await?;
    let status = json!({"observedGeneration": 1});
    bed.plane.patch_status(&config, status).await?;
    let metadata = json!({"name": name(&config), "ownerReferences": [owner_reference(&config)]});
    let data = json!({"value": BASE64_STANDARD.encode(data)});
    let secret = json!({"apiVersion": "v1", "kind": "Secret", "metadata": metadata, "data": data});
    Ok((config, bed.apply(secret).await?))
}

async fn resume(bed: &Bed, config: &Value) -> Result<()> {
    bed.plane.annotate(config, PAUSED, None).await?;
    bed.ready(config).await.map(drop)
}

async fn comes_to_hold(bed: &Bed, config: &Value, words: &[&str]) -> Result<()> {
    let check = async || {
        let data = bed.secret_value(name(config)).await?;
        ensure!(words.iter().all(|it| data.contains(it)), "{data}");
        Ok(())
    };
    bed.until(config, "rewritten", check).await
}

async fn plan(bed: &Bed) -> Result<String> {
    let mut command = bed
        .provider
        .command(&["plan", "--namespace", &bed.namespace]);
    let output = command
        .args(flags(&[]))
        .envs(bed.aws.env())
        .output()
        .await?;
    Ok(String::from_utf8([output.stdout, output.stderr].concat())?)
}

#[tokio::test]
async fn a_pools_secret_from_the_go_provider_is_not_rewritten() -> Result<()> {
    let bed = Bed::new("boot-go").await?;
    let cluster = running_cluster(&bed).await?;
    let script = format!(
        "#cloud-config\nruncmd:\n  - \"date\"\n  - /etc/eks/bootstrap.sh {EKS_NAME} \
         --kubelet-extra-args '--node-labels=a=b'\nntp:\n  enabled: true\n  servers:\n"
    );
    let mime = format!(
        "MIME-Version: 1.0\nContent-Type: multipart/mixed; boundary=\"//\"\n\n\n--//\n\
         Content-Type: application/node.eks.aws\n\n---\napiVersion: node.eks.aws/v1alpha1\n\
         kind: NodeConfig\nspec:\n  cluster:\n    name: {EKS_NAME}\n    apiServerEndpoint: {ENDPOINT}\n    \
         certificateAuthority: {AUTHORITY}\n    cidr: 172.20.0.0/16\n  kubelet:\n    config:\n      \
         maxPods: 20\n      \n\n--//--"
    );
    let scripted = json!({
        "preBootstrapCommands": ["date"], "kubeletExtraArgs": {"node-labels": "a=b"}, "ntp": {"enabled": true},
    });
    for (kind, spec, data) in [
        ("EKSConfig", scripted, script),
        (
            "NodeadmConfig",
            json!({"kubelet": {"config": {"maxPods": 20}}}),
            mime,
        ),
    ] {
        let config = object(kind, &kind.to_lowercase(), spec);
        let (config, secret) = left_by_go(&bed, &cluster, config, &data).await?;
        resume(&bed, &config).await?;
        assert_eq!(bed.plane.get(&secret).await?, secret, "{kind}");
    }
    Ok(())
}

#[tokio::test]
async fn the_go_providers_bugs_are_corrected_only_with_the_next_change() -> Result<()> {
    let bed = Bed::new("boot-bugs").await?;
    let cluster = running_cluster(&bed).await?;
    bed.core
        .secret("web", "login", &[("hash", "first")])
        .await?;
    let user = json!({"name": "ops", "passwdFrom": {"secret": {"name": "login", "key": "hash"}}});
    let script = format!(
        "#cloud-config\nruncmd:\n  - /etc/eks/bootstrap.sh {EKS_NAME}\n\
         ntp:\n  enabled: true\n  servers:\nusers:\n  - name: ops\n"
    );
    let spec = json!({"ntp": {"enabled": false}, "users": [user]});
    let config = object("EKSConfig", "script", spec.clone());
    let (scripted, script_secret) = left_by_go(&bed, &cluster, config, &script).await?;
    let mime = format!(
        "MIME-Version: 1.0\nContent-Type: multipart/mixed; boundary=\"//\"\n\n\n--//\n\
         Content-Type: application/node.eks.aws\n\n---\napiVersion: node.eks.aws/v1alpha1\n\
         kind: NodeConfig\nspec:\n  cluster:\n    name: {EKS_NAME}\n    apiServerEndpoint: {ENDPOINT}\n    \
         certificateAuthority: {AUTHORITY}\n    cidr: 172.20.0.0/16\n\n--//--"
    );
    let config = object("NodeadmConfig", "mime", json!({}));
    let (nodeadm, mime_secret) = left_by_go(&bed, &cluster, config, &mime).await?;
    resume(&bed, &scripted).await?;
    resume(&bed, &nodeadm).await?;

    // EKS's range comes with the first token that we write.
    let (kubeconfig, range) = (bed.secret("web-kubeconfig"), "10.100.0.0/16");
    bed.plane
        .annotate(kubeconfig, "capstan.dev/service-cidr", Some(range))
        .await?;
    bed.assert_at_rest().await?;
    for secret in [&script_secret, &mime_secret] {
        assert_eq!(bed.plane.get(secret).await?, *secret);
    }

    bed.manager.kill();
    bed.edit(&nodeadm, json!({"preNodeadmCommands": ["date"]}))
        .await?;
    let said = plan(&bed).await?;
    let warnings: Vec<_> = said
        .lines()
        .filter(|it| it.contains("REPLACES MACHINES"))
        .collect();
    assert!(
        matches!(warnings[..], [it] if it.contains("Secret mime")),
        "{said}"
    );
    bed.manager.restart().await?;
    comes_to_hold(&bed, &nodeadm, &["date", range]).await?;

    bed.core
        .secret("web", "login", &[("hash", "second")])
        .await?;
    comes_to_hold(&bed, &scripted, &["passwd: second", "enabled: false"]).await?;

    // An edit that the Go provider never saw is a change too.
    let config = object("EKSConfig", "edited", spec);
    let (edited, _) = left_by_go(&bed, &cluster, config, &script).await?;
    bed.edit(&edited, json!({"preBootstrapCommands": ["date"]}))
        .await?;
    resume(&bed, &edited).await?;
    comes_to_hold(&bed, &edited, &["date"]).await
}
