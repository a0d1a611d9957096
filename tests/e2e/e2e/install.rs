//! Installing: with clusterctl beside either core, and with kustomize alone.

use std::fs;

use anyhow::{Result, ensure};
use capstan_dev::release::{Contract, Provider};
use capstan_testbed::plane::{CoreVersion, Ref};
use capstan_testbed::tools::checkout;
use capstan_testbed::vcsim::Vcsim;
use serde_json::json;

use crate::management::{Management, NAMESPACE, scenario};
use crate::relay::Relay;
use crate::{docker, simulators};

/// Dry-runs each flavour of a provider's package that `is_wanted`.
async fn admit_flavours(
    management: &Management,
    provider: Provider,
    contract: Contract,
    is_wanted: impl Fn(&str) -> bool,
) -> Result<()> {
    let folder = management
        .components(provider, &contract.version()?)
        .with_file_name("");
    let mut refusals = Vec::new();
    for entry in fs::read_dir(&folder)? {
        let file = entry?.file_name().to_string_lossy().into_owned();
        let flavour = file
            .strip_prefix("cluster-template")
            .and_then(|it| it.strip_suffix(".yaml"));
        let Some(flavour) = flavour
            .map(|it| it.trim_start_matches('-'))
            .filter(|it| is_wanted(it))
        else {
            continue;
        };
        let objects = management
            .generate(provider, "trial", flavour, simulators::VARIABLES)
            .await?;
        let file = management.repository.dir().join("trial.json");
        fs::write(
            &file,
            json!({"apiVersion": "v1", "kind": "List", "items": objects}).to_string(),
        )?;
        let arguments = [
            "create",
            "--dry-run=server",
            "--validate=strict",
            "--filename",
            &file.to_string_lossy(),
        ];
        let refusal = management.kind.kubectl(&arguments).await.err();
        refusals.extend(refusal.map(|error| format!("{provider:?} {flavour:?}: {error:#}")));
    }
    ensure!(refusals.is_empty(), "{}", refusals.join("\n"));
    Ok(())
}

#[tokio::test(flavor = "multi_thread")]
async fn all_four_install_and_their_templates_are_admitted() -> Result<()> {
    scenario(CoreVersion::V1_14, async |management| {
        let sim = Vcsim::start().await?;
        let relay = Relay::start(management, &[sim.server()]).await?;
        relay.join(
            management,
            Provider::Vsphere,
            &Contract::V1Beta2.version()?,
            &[],
            &[],
        )?;
        management.init(&Provider::ALL).await?;
        let aso = Ref::crd("resourcegroups.resources.azure.com");
        ensure!(
            management.api.find(aso).await?.is_none(),
            "ASO's CRDs were there"
        );
        simulators::vsphere(management, &sim, "").await?;
        management.steps.step("Trying every flavour");
        for provider in Provider::ALL {
            admit_flavours(management, provider, provider.contracts()[0], |it| {
                !it.ends_with("v1beta1")
            })
            .await?;
        }
        simulators::were_never_forbidden(management, &Provider::ALL).await
    })
    .await
}

#[tokio::test(flavor = "multi_thread")]
#[ignore = "run by `make e2e`"]
async fn beside_core_v1_10_they_install_and_provision() -> Result<()> {
    scenario(CoreVersion::V1_10, async |management| {
        let sim = Vcsim::start().await?;
        let relay = Relay::start(management, &[sim.server()]).await?;
        relay.join(
            management,
            Provider::Vsphere,
            &Contract::V1Beta1.version()?,
            &[],
            &[],
        )?;
        management.init(&Provider::ALL).await?;
        let crd = management
            .api
            .get(Ref::crd("vspherevms.infrastructure.cluster.x-k8s.io"))
            .await?;
        ensure!(crd["status"]["storedVersions"] == json!(["v1beta1"]));
        simulators::vsphere(management, &sim, "").await?;
        docker::smallest_cluster(management).await?;
        for provider in Provider::ALL {
            let is_variant = provider.contracts().len() > 1;
            admit_flavours(management, provider, Contract::V1Beta1, |it| {
                is_variant || it.ends_with("v1beta1")
            })
            .await?;
        }
        simulators::were_never_forbidden(management, &Provider::ALL).await
    })
    .await
}

#[tokio::test(flavor = "multi_thread")]
#[ignore = "run by `make e2e`"]
async fn two_replicas_run_without_cert_manager_or_core() -> Result<()> {
    scenario(CoreVersion::V1_14, async |management| {
        management.load(&Provider::ALL).await?;
        let folder = tempfile::tempdir()?;
        std::os::unix::fs::symlink(checkout().join("deploy"), folder.path().join("deploy"))?;
        for provider in Provider::ALL {
            let image = management.release.image(provider);
            let (name, tag) = image.split_once(':').unwrap_or_default();
            let kustomization = json!({
                "resources": [format!("deploy/overlays/own-certificate/{}", provider.name())],
                "components": ["deploy/components/high-availability"],
                "images": [{"name": name, "newTag": tag}],
            });
            fs::write(folder.path().join("kustomization.yaml"), kustomization.to_string())?;
            management.kind.kubectl(&["apply", "--server-side", "--kustomize", &folder.path().to_string_lossy()]).await?;
        }
        management.pods_are_steady().await?;
        ensure!(management.provider_pods().await?.len() == 8);
        let budget = Ref::new("policy/v1", "PodDisruptionBudget", "capd-system", "controller-manager");
        management.api.wait(budget, "one disruption allowed", |it| it["status"]["disruptionsAllowed"] == 1).await?;
        // It passes the webhooks for conversion, defaults and validation.
        let metadata = json!({"namespace": NAMESPACE, "name": "old"});
        let old = json!({"apiVersion": "infrastructure.cluster.x-k8s.io/v1beta1", "kind": "DockerCluster", "metadata": metadata, "spec": {}});
        management.apply(&[old]).await
    })
    .await
}
