//! Getting into a cluster: the kubeconfig, and external authentication.

use std::time::Duration;

use anyhow::Result;
use capstan_fake_ocm::Rule;
use capstan_testbed::fields::Ledger;
use capstan_testbed::plane::text;
use capstan_testbed::yaml;
use capstan_tests_rosa::Bed;
use serde_json::{Value, json};

use crate::includes;

#[tokio::test]
async fn the_kubeconfig_is_renewed_before_its_token_ends() -> Result<()> {
    let bed = Bed::new("kubeconfig").await?;
    bed.ocm.set_cluster_token_lifetime(Duration::from_secs(4));
    let control_plane = bed.cluster("web", json!({})).await?.control_plane;
    let kubeconfig = yaml::documents(&bed.secret_value("web-kubeconfig").await?)?.remove(0);
    let expected = json!({
        "current-context": "web-capi-admin@web",
        "clusters": [{"name": "web", "cluster": {"server": bed.in_ocm("web")?["api"]["url"]}}],
        "contexts": [{"context": {"cluster": "web", "user": "web-capi-admin"}}],
    });
    includes(&kubeconfig, &expected)?;
    assert!(!text(&kubeconfig, "/users/0/user/token").is_empty());
    let first = bed.plane.get(bed.secret("web-kubeconfig")).await?;
    let expected = json!({
        "type": "cluster.x-k8s.io/secret",
        "metadata": {
            "labels": {"cluster.x-k8s.io/cluster-name": "web"},
            "ownerReferences": [{"uid": control_plane["metadata"]["uid"], "controller": true}],
        },
    });
    includes(&first, &expected)?;
    let admins = bed.ocm.children("web", "groups/cluster-admins/users");
    includes(&json!(admins), &json!([{"id": "web-capi-admin"}]))?;

    bed.plane
        .wait(&first, "renewed", |secret| secret["data"] != first["data"])
        .await?;
    bed.ocm
        .set_cluster_token_lifetime(Duration::from_secs(86_400));
    let logins = bed.ocm.cluster_logins();
    bed.until("a lasting token", || bed.ocm.cluster_logins() > logins)
        .await?;

    // The fake gives a token only for the password that OCM was last sent.
    let (password, logins) = (
        bed.secret_value("web-admin-password").await?,
        bed.ocm.cluster_logins(),
    );
    bed.plane.delete(bed.secret("web-admin-password")).await?;
    let renewed = bed.secret_value("web-admin-password").await?;
    assert_ne!(renewed, password);
    bed.until("the new password", || {
        bed.ocm
            .mutations()
            .iter()
            .any(|call| call.body["password"] == renewed)
    })
    .await?;
    bed.plane.delete(bed.secret("web-kubeconfig")).await?;
    bed.secret_value("web-kubeconfig").await?;
    assert!(bed.ocm.cluster_logins() > logins);
    bed.assert_at_rest(&[&control_plane]).await
}

fn provider(name: &str) -> Value {
    json!({
        "name": name,
        "issuer": {"issuerURL": "https://login.example", "audiences": ["console"], "issuerCertificateAuthority": {"name": "issuer"}},
        "oidcClients": [{
            "componentName": "console", "componentNamespace": "openshift-console", "clientID": "console",
            "clientSecret": {"name": "console"}, "extraScopes": ["groups"],
        }],
        "claimMappings": {
            "username": {"claim": "email", "prefixPolicy": "Prefix", "prefix": "u:"},
            "groups": {"claim": "teams", "prefix": "g:"},
        },
        "claimValidationRules": [{"type": "RequiredClaim", "requiredClaim": {"claim": "hd", "requiredValue": "example"}}],
    })
}

pub async fn an_external_provider_follows_its_spec_and_its_secret(
    ledger: &mut Ledger,
) -> Result<()> {
    let bed = Bed::new("external").await?;
    bed.ocm.inject(
        Rule::on("POST", "/break_glass_credentials")
            .lose_reply()
            .times(1),
    );
    let spec =
        json!({"enableExternalAuthProviders": true, "externalAuthProviders": [provider("corp")]});
    let control_plane = bed.begin("web", spec).await?.control_plane;
    let providers = || {
        json!(
            bed.ocm
                .children("web", "external_auth_config/external_auths")
        )
    };
    let set_secret = async |value: &str| {
        bed.set_secret("console", &[("clientSecret".into(), value.into())].into())
            .await
    };

    let message = bed
        .says(&control_plane, "ExternalAuthConfigured", "WaitingForObject")
        .await?;
    assert!(message.contains("ConfigMap issuer"), "{message}");
    assert!(
        bed.secret_value("web-bootstrap-kubeconfig")
            .await?
            .contains("clusters")
    );
    assert_eq!(bed.ocm.children("web", "break_glass_credentials").len(), 1);

    bed.apply(json!({"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "issuer"}, "data": {"ca-bundle.crt": "PEM"}})).await?;
    set_secret("first\n").await?;
    let object = bed.ready(&control_plane).await?;
    let expected = json!([{
        "id": "corp",
        "issuer": {"url": "https://login.example", "audiences": ["console"], "ca": "PEM"},
        "clients": [{
            "id": "console", "secret": "first", "extra_scopes": ["groups"],
            "component": {"name": "console", "namespace": "openshift-console"},
        }],
        "claim": {
            "mappings": {
                "username": {"claim": "email", "prefix_policy": "Prefix", "prefix": "u:"},
                "groups": {"claim": "teams", "prefix": "g:"},
            },
            "validation_rules": [{"claim": "hd", "required_value": "example"}],
        },
    }]);
    let is_complete = includes(&providers(), &expected).map(|()| true)?;
    (ledger.of(&object))
        .shown("externalAuthProviders", is_complete)
        .shown(
            "enableExternalAuthProviders",
            bed.in_ocm("web")?["external_auth_config"]["enabled"] == true,
        );
    assert!(!object.to_string().contains("first"));
    assert!(
        bed.plane
            .find(bed.secret("web-admin-password"))
            .await?
            .is_none()
    );
    bed.assert_at_rest(&[&control_plane]).await?;

    set_secret("second").await?;
    bed.until("the new client secret", || {
        providers()[0]["clients"][0]["secret"] == "second"
    })
    .await?;
    let mut plainer = provider("corp");
    plainer["claimValidationRules"] = json!([]);
    bed.edit(&control_plane, json!({"externalAuthProviders": [plainer]}))
        .await?;
    bed.until("no rule", || {
        providers()[0]["claim"]["validation_rules"][0].is_null()
    })
    .await?;
    bed.edit(
        &control_plane,
        json!({"externalAuthProviders": [provider("renamed")]}),
    )
    .await?;
    bed.until("the new name", || {
        includes(&providers(), &json!([{"id": "renamed"}])).is_ok()
    })
    .await?;
    bed.edit(&control_plane, json!({"externalAuthProviders": null}))
        .await?;
    bed.until("no provider", || providers() == json!([]))
        .await?;

    let issued = bed.ocm.children("web", "break_glass_credentials").remove(0);
    let path = format!("break_glass_credentials/{}", text(&issued, "/id"));
    bed.ocm.edit_child("web", &path, |credential| {
        credential["status"] = "expired".into()
    });
    bed.plane
        .delete(bed.secret("web-bootstrap-kubeconfig"))
        .await?;
    bed.secret_value("web-bootstrap-kubeconfig").await?;
    assert_eq!(bed.ocm.children("web", "break_glass_credentials").len(), 2);
    bed.assert_at_rest(&[&control_plane]).await
}
