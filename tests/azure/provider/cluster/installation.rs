//! What else the management cluster has or lacks, and the flags that leave work to others.

use capstan_fake_azure::Azure;
use capstan_testbed::plane::{Core, CoreVersion, Plane};
use capstan_testbed::tools;
use capstan_tests_azure::{Login, MANAGER, Site, object};

use super::*;

#[tokio::test]
async fn a_cluster_waits_for_the_aso_kinds_that_it_needs_and_for_no_others() -> Result<()> {
    let plane = Plane::builder()
        .core(Core::Crds(CoreVersion::V1_10))
        .start()
        .await?;
    let azure = Azure::start(&plane).await?;
    azure.operate(&plane).await?;
    let provider = plane.install(tools::manager(MANAGER)?).await?;
    let environment = azure.environment().into_iter();
    let manager = environment.fold(provider.manager().webhooks(), |it, (name, value)| {
        it.env(name, value)
    });
    let subscription = azure.open_subscription();
    let login = Login::register(&azure, &subscription);
    let bed = Bed {
        manager: manager.start().await?,
        namespace: plane.namespace("late").await?,
        plane,
        azure,
        subscription,
        tenant: login.tenant.clone(),
        client: login.client.clone(),
        secret: login.secret.clone(),
    };
    // This manager watches all namespaces, so its identity can lie in another.
    let shared = bed.plane.namespace("shared").await?;
    let [secret, identity] = login
        .objects(&shared)
        .map(|it| with(it, json!({"metadata": {"namespace": shared}})));
    let identity = with(
        identity,
        json!({"spec": {"allowedNamespaces": {"list": [bed.namespace]}}}),
    );
    let credentials = [
        bed.plane.create(&secret).await?,
        bed.plane.create(&identity).await?,
    ];

    let pair = bed
        .launch(cluster(
            &bed,
            NAME,
            json!({"identityRef": {"namespace": shared}}),
        ))
        .await?;
    let message = bed.held(CLUSTER, NAME, "KindNotInstalled").await?;
    assert!(message.contains("ResourceGroup"), "{message}");
    let mut crds = bed.azure.schemaless_crds();
    let needed = [
        "ResourceGroup",
        "VirtualNetwork",
        "VirtualNetworksSubnet",
        "NatGateway",
    ];
    crds.retain(|it| needed.contains(&text(it, "/spec/names/kind")));
    bed.plane.apply_crds(&crds).await?;
    bed.ready(CLUSTER, NAME).await?;

    for credential in &credentials {
        bed.plane.delete(credential).await?;
    }
    bed.remove(&pair).await?;
    assert_empty(&bed);
    for credential in &credentials {
        bed.plane.wait_gone(credential).await?;
    }
    Ok(())
}

#[tokio::test]
async fn doctor_and_plan_point_the_deprecated_kinds_to_their_successors() -> Result<()> {
    let provider = &Site::shared().await?.provider;
    let (plane, kind) = (provider.plane(), "AzureManagedControlPlane");
    let (group, plural) = (
        "infrastructure.cluster.x-k8s.io",
        "azuremanagedcontrolplanes",
    );
    let schema = json!({"openAPIV3Schema": {"type": "object", "x-kubernetes-preserve-unknown-fields": true}});
    let crd = json!({
        "apiVersion": "apiextensions.k8s.io/v1", "kind": "CustomResourceDefinition",
        "metadata": {"name": format!("{plural}.{group}")},
        "spec": {
            "group": group, "scope": "Namespaced", "names": {"kind": kind, "plural": plural},
            "versions": [{"name": "v1beta1", "served": true, "storage": true, "schema": schema}],
        },
    });
    plane.apply_crds(&[crd]).await?;
    let namespace = plane.namespace("deprecated").await?;
    let legacy = with(
        object(kind, "legacy", json!({})),
        json!({"metadata": {"namespace": namespace}}),
    );
    plane.create(&legacy).await?;
    for command in ["doctor", "plan"] {
        let only = format!("--namespace={namespace}");
        let said = String::from_utf8(provider.command(&[command, &only]).output().await?.stdout)?;
        let parts = [kind, "move the cluster to the AzureASOManaged kinds"];
        assert!(
            parts.iter().all(|it| said.contains(it)),
            "{command}: {said}"
        );
    }
    Ok(())
}

#[tokio::test]
async fn the_aso_secret_can_be_left_to_the_user() -> Result<()> {
    const FLAG: &str = "--disable-controllers-or-webhooks";
    let misspelt = format!("{FLAG}=DisableASOSecret");
    let refused = Site::shared()
        .await?
        .provider
        .command(&["plan", &misspelt])
        .output()
        .await?;
    assert!(String::from_utf8(refused.stderr)?.contains("use DisableASOSecretController or"));

    let bed = Bed::with("own-secret", |it| {
        it.arg(format!("{FLAG}=DisableASOSecretController"))
    })
    .await?;
    bed.launch(bed.azure_cluster(NAME)).await?;
    bed.held(CLUSTER, NAME, "ResourceRetrying").await?;
    let data = json!({"AZURE_SUBSCRIPTION_ID": bed.subscription.id()});
    let metadata = json!({"name": "web-aso-secret", "labels": {NAME: "owned"}});
    let secret =
        json!({"apiVersion": "v1", "kind": "Secret", "metadata": metadata, "stringData": data});
    let secret = bed.create(secret).await?;
    bed.ready(CLUSTER, NAME).await?;
    assert_eq!(bed.plane.get(&secret).await?, secret);
    Ok(())
}
