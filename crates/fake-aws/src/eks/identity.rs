//! A cluster's one OpenID Connect identity provider.

use capstan_testbed::plane::text;
use serde_json::json;

use super::request::{Answer, Request, in_use, merged, require};
use super::state::target;
use super::{Cluster, Part, tags};

const PART: Part = Part::IdentityProvider;

pub(super) fn associate(cluster: &mut Cluster, request: &Request<'_>) -> Answer {
    let asked = &request.body["oidc"];
    let name = text(asked, "/identityProviderConfigName");
    cluster.require_idle(&None)?;
    cluster.require_running()?;
    if !cluster.names(PART).is_empty() {
        return Err(in_use("The cluster already has an OIDC identity provider"));
    }
    let is_whole = !name.is_empty() && !text(asked, "/clientId").is_empty();
    require(is_whole, "A name and a clientId are required")?;
    let issuer = text(asked, "/issuerUrl");
    let is_valid = issuer.starts_with("https://") && !issuer.contains('?');
    require(is_valid, "The issuerUrl is invalid")?;
    let id = uuid::Uuid::new_v4();
    let arn = format!("identityproviderconfig/{}/oidc/{name}/{id}", cluster.name());
    let defaults = json!({
        "identityProviderConfigArn": request.arn(&arn),
        "usernameClaim": "sub",
        "tags": tags::checked(&json!({}), &request.body["tags"])?,
    });
    cluster.add(PART, name, merged(defaults, asked.clone()));
    Ok(cluster.track("AssociateIdentityProviderConfig"))
}

pub(super) fn describe(cluster: &Cluster, request: &Request<'_>) -> Answer {
    let found = cluster.find(PART, named(request)?)?;
    Ok(json!({"identityProviderConfig": {"oidc": found}}))
}

pub(super) fn list(cluster: &Cluster, request: &Request<'_>) -> Answer {
    let names = cluster.names(PART).into_iter();
    let configs = names.map(|name| json!({"type": "oidc", "name": name}));
    request.page("identityProviderConfigs", configs)
}

pub(super) fn disassociate(cluster: &mut Cluster, request: &Request<'_>) -> Answer {
    let name = named(request)?;
    cluster.find(PART, name)?;
    cluster.require_idle(&None)?;
    cluster.begin(target(PART, name), "DELETING", None);
    Ok(cluster.track("DisassociateIdentityProviderConfig"))
}

fn named<'a>(request: &'a Request<'_>) -> Answer<&'a str> {
    let config = &request.body["identityProviderConfig"];
    require(config["type"] == "oidc", "The only type is oidc")?;
    Ok(text(config, "/name"))
}
