//! The webhooks and conversion, as an API server calls them.

use anyhow::Result;
use capstan_testbed::plane::Plane;
use capstan_testbed::upstream::{Upstream, render};
use serde_json::{Value, json};

use crate::bed::{INFRASTRUCTURE, Installed, object};

const OLD: &str = "infrastructure.cluster.x-k8s.io/v1beta1";

/// No manager reconciles the namespace, so objects stay as they were admitted.
async fn idle_namespace(label: &str) -> Result<(&'static Plane, String)> {
    let plane = Installed::shared().await?.plane();
    Ok((plane, plane.namespace(label).await?))
}

fn placed(namespace: &str, api_version: &str, kind: &str, spec: Value) -> Value {
    let mut object = object(kind, "one", spec);
    object["apiVersion"] = api_version.into();
    object["metadata"]["namespace"] = namespace.into();
    object
}

fn at(api_version: &str, object: &Value) -> Value {
    let mut object = object.clone();
    object["apiVersion"] = api_version.into();
    object
}

fn assert_refused(reply: Result<Value>, words: &str) {
    let message = reply
        .err()
        .map(|error| format!("{error:#}"))
        .unwrap_or_default();
    assert!(message.contains(words), "{words:?} is not in {message:?}");
}

#[tokio::test]
async fn webhooks_default_and_refuse_at_both_versions() -> Result<()> {
    for api_version in [INFRASTRUCTURE, OLD] {
        let (plane, namespace) = idle_namespace("admission").await?;
        let make = |kind, spec| placed(&namespace, api_version, kind, spec);

        let cluster = plane
            .create(&make("DevCluster", json!({"backend": {}})))
            .await?;
        assert_eq!(cluster["spec"]["controlPlaneEndpoint"]["port"], 6443);
        assert!(
            cluster["spec"]["backend"]["docker"].is_object(),
            "{cluster}"
        );

        let simulated = make("DevMachine", json!({"backend": {"inMemory": {}}}));
        assert_refused(
            plane.create(&simulated).await,
            "the inMemory backend is not supported",
        );
        let hasty = make("DockerMachine", json!({"bootstrapTimeout": "soon"}));
        assert_refused(plane.create(&hasty).await, "bootstrapTimeout");

        let template = |image| {
            make(
                "DockerMachineTemplate",
                json!({"template": {"spec": {"customImage": image}}}),
            )
        };
        plane.apply(&template("a")).await?;
        assert_refused(
            plane.apply(&template("b")).await,
            "spec.template.spec.customImage",
        );
    }
    Ok(())
}

#[tokio::test]
async fn an_old_client_reads_and_writes_without_loss() -> Result<()> {
    let (plane, namespace) = idle_namespace("conversion").await?;
    let domains =
        json!([{"name": "a", "controlPlane": true}, {"name": "b", "controlPlane": false}]);
    let cluster = placed(
        &namespace,
        INFRASTRUCTURE,
        "DockerCluster",
        json!({"failureDomains": domains}),
    );
    plane.create(&cluster).await?;
    let old = plane.get(&at(OLD, &cluster)).await?;
    assert_eq!(old["spec"]["failureDomains"]["a"]["controlPlane"], true);
    plane
        .patch(&old, json!({"spec": {"loadBalancer": {"imageTag": "v2"}}}))
        .await?;
    assert_eq!(
        plane.get(&cluster).await?["spec"]["failureDomains"],
        domains
    );

    // v1beta1 has no status.failureDomain.
    let machine = placed(
        &namespace,
        INFRASTRUCTURE,
        "DockerMachine",
        json!({"customImage": "a"}),
    );
    plane.create(&machine).await?;
    plane
        .patch_status(
            &machine,
            json!({"failureDomain": "a", "initialization": {"provisioned": true}}),
        )
        .await?;
    let old = plane
        .patch_status(&at(OLD, &machine), json!({"loadBalancerConfigured": true}))
        .await?;
    assert_eq!(old["status"]["ready"], true);
    let expected = json!({"failureDomain": "a", "initialization": {"provisioned": true}, "loadBalancerConfigured": true});
    assert_eq!(plane.get(&machine).await?["status"], expected);
    Ok(())
}

/// Needs a plane with the kubeadm providers and core's own webhooks.
pub async fn upstreams_templates_are_admitted(plane: &Plane) -> Result<()> {
    let Some(upstream) = Upstream::find("docker") else {
        return Ok(());
    };
    let (mut files, mut objects, mut refused) = (0, 0, 0);
    for folder in ["templates", "templates/v1beta1"] {
        let namespace = plane.namespace("upstream").await?;
        // The classes sort last, and their Clusters are checked against them.
        for (file, template) in upstream.files(folder)?.into_iter().rev() {
            let is_simulated = file.contains("in-memory");
            let variables = [
                ("CLUSTER_NAME", file.trim_end_matches(".yaml")),
                ("NAMESPACE", &namespace),
                ("KUBERNETES_VERSION", "v1.34.3"),
                ("CONTROL_PLANE_MACHINE_COUNT", "1"),
                ("WORKER_MACHINE_COUNT", "1"),
            ];
            files += usize::from(!is_simulated);
            for mut object in render(&template, &variables)? {
                object["metadata"]["namespace"] = namespace.as_str().into();
                if !is_simulated {
                    plane.apply(&object).await?;
                    objects += 1;
                } else if object["apiVersion"] == INFRASTRUCTURE {
                    assert_refused(
                        plane.apply(&object).await,
                        "the inMemory backend is not supported",
                    );
                    refused += 1;
                }
            }
        }
    }
    println!(
        "{objects} objects in {files} templates were admitted, and {refused} in-memory ones refused"
    );
    assert!(files >= 5 && refused > 0);
    Ok(())
}
