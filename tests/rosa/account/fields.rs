//! Every spec field of networks and role configurations has an effect in the account. Identities
//! are walked in `identities`.

use anyhow::Result;
use capstan_testbed::fields::Ledger;
use capstan_testbed::moto::Account;
use capstan_testbed::plane::items;
use capstan_tests_rosa::manifests::{self, INFRASTRUCTURE, role_arn};
use capstan_tests_rosa::{Bed, moto};
use serde_json::{Value, json};

use crate::roles::{BOUNDARY, INGRESS, INSTALLER, about, config};
use crate::wire::{field, scope, sent};
use crate::{network, proxied};

/// An identity that leads to another account than the manager's own.
async fn elsewhere(bed: &Bed) -> Result<(Value, Account)> {
    let (kind, account) = ("AWSClusterRoleIdentity", moto().await?.account().await?);
    let spec = json!({
        "roleARN": role_arn(account.id(), "tenant"), "allowedNamespaces": {},
        "sourceIdentityRef": {"kind": "AWSClusterControllerIdentity", "name": "default"},
    });
    bed.plane
        .apply(&manifests::object(
            INFRASTRUCTURE,
            kind,
            &bed.namespace,
            spec,
        ))
        .await?;
    Ok((json!({"kind": kind, "name": bed.namespace}), account))
}

#[tokio::test]
async fn every_field_of_rosanetwork() -> Result<()> {
    let (bed, proxy) = proxied("network-fields").await?;
    let mut ledger = Ledger::new(bed.provider.crds(), "ROSANetwork")?;
    let (identity, account) = elsewhere(&bed).await?;
    let spec = json!({
        "availabilityZoneCount": null, "availabilityZones": ["us-east-1c"], "cidrBlock": "10.7.0.0/16",
        "stackName": "named", "stackTags": {"team": "blue"}, "identityRef": identity,
    });
    let named = bed.ready(&bed.apply(network("a", spec)).await?).await?;
    let request = &sent(&proxy, "CreateStack")[0];
    let form: Vec<_> = url::form_urlencoded::parse(&request.body)
        .map(|(_, value)| value)
        .collect();
    (ledger.of(&named))
        .equals("stackName", field(request, "StackName"))
        .equals(
            "availabilityZones",
            [&named["status"]["subnets"][0]["availabilityZone"]],
        )
        .carried(&["cidrBlock", "stackTags"], &form.join(" "))
        .shown("identityRef", account.inventory().await? == ["stack named"]);

    let spec = json!({"availabilityZoneCount": 2, "region": "eu-west-1"});
    let counted = bed.ready(&bed.apply(network("b", spec)).await?).await?;
    (ledger.of(&counted))
        .equals(
            "availabilityZoneCount",
            items(&counted, "/status/subnets").len(),
        )
        .carried(&["region"], &scope(&sent(&proxy, "CreateStack")[1]));
    ledger.finish()
}

#[tokio::test]
async fn every_field_of_rosaroleconfig() -> Result<()> {
    let (mut bed, proxy) = proxied("role-fields").await?;
    let mut ledger = Ledger::new(bed.provider.crds(), "ROSARoleConfig")?;
    let identity;
    (identity, bed.aws) = elsewhere(&bed).await?;
    let shared = |name: &str| {
        let role = |part| role_arn("111111111111", &format!("{name}-{part}"));
        json!({"routeRoleARN": role("dns"), "vpcEndpointRoleArn": role("vpce")})
    };
    let id = bed.ocm.seed_oidc_config();
    let spec = json!({
        "accountRoleConfig": {"path": "/rosa/", "permissionsBoundaryARN": BOUNDARY, "sharedVPCConfig": shared("account")},
        "operatorRoleConfig": {"oidcID": id, "permissionsBoundaryARN": BOUNDARY, "sharedVPCConfig": shared("operator")},
        "oidcProviderType": "Unmanaged", "identityRef": identity,
    });
    let ready = bed.ready(&bed.apply(config("roles", spec)).await?).await?;
    let grants = sent(&proxy, "PutRolePolicy");
    let grants: String = grants
        .iter()
        .map(|it| field(it, "PolicyDocument"))
        .collect();
    let (installer, ingress) = (
        about(&bed, "GetRole", INSTALLER).await?,
        about(&bed, "GetRole", INGRESS).await?,
    );
    (ledger.of(&ready))
        .carried(
            &[
                "accountRoleConfig.prefix",
                "accountRoleConfig.path",
                "accountRoleConfig.permissionsBoundaryARN",
            ],
            &installer,
        )
        .carried(
            &[
                "operatorRoleConfig.prefix",
                "operatorRoleConfig.permissionsBoundaryARN",
            ],
            &ingress,
        )
        .carried(
            &[
                "accountRoleConfig.sharedVPCConfig",
                "operatorRoleConfig.sharedVPCConfig",
            ],
            &grants,
        )
        .shown(
            "accountRoleConfig.version",
            installer.contains("<Value>4.17"),
        )
        .shown("operatorRoleConfig.oidcID", ingress.contains(&id))
        .shown("oidcProviderType", bed.ocm.oidc_configs().len() == 1)
        .shown("identityRef", installer.contains(bed.aws.id()))
        .shown("credentialsSecretRef", bed.ocm.logins() > 0);
    ledger.finish()
}
