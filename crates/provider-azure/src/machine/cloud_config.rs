//! The Secret `<object>-azure-json`, which configures the workload cluster's cloud provider.

use base64::prelude::{BASE64_STANDARD, Engine};
use capstan_api::meta::owner_reference;
use capstan_api::types::Quantity;
use capstan_api::{ObjectMeta, Watched};
use capstan_arm::{Account, Arm, Id};
use capstan_azure_api::cluster::CloudProviderConfigOverrides;
use capstan_azure_api::machine::{Identities, SYSTEM_ASSIGNED, USER_ASSIGNED};
use capstan_reconcile::{Declaration, Fault, Pass, Reader, SecretData, Why};
use k8s_openapi::api::core::v1::Secret;
use serde::Serialize;
use serde_json::{Map, Value, json};

use super::profile::{compact, number, user_assigned};
use super::site::{Meta, Site};
use crate::aso::Metadata;
use crate::tags::OWNED;

const KEYS: [&str; 3] = [
    "azure.json",
    "control-plane-azure.json",
    "worker-node-azure.json",
];
const CLIENT_ID: &str = "userAssignedIdentityID";

pub fn declare(declaration: Declaration) -> Declaration {
    declaration
        .fetches::<Secret>()
        .writes::<Secret>(&["create", "patch"])
}

/// A Secret that is ours to write.
#[derive(Serialize)]
pub struct CloudConfig {
    name: String,
    owner: Value,
    has_pools: bool,
    current: Option<SecretData>,
}

impl CloudConfig {
    /// `None` where the Secret is the user's, or that of another object with the same name.
    pub async fn read<T: Watched>(
        reader: &Reader,
        object: &T,
        site: &Site,
        has_pools: bool,
    ) -> Result<Option<Self>, Fault> {
        let meta = Meta(object.meta());
        let name = format!("{}-azure-json", meta.name());
        let current = reader.secret(&name).await?;
        if let Some(found) = current.as_ref().map(|it| Meta(it.metadata())) {
            let is_anothers =
                found.controller().is_some() && found.controlled_by(&T::KIND) != Some(meta.name());
            if found.label(&site.cluster) != Some(OWNED) || is_anothers {
                return Ok(None);
            }
        }
        let mut owner = owner_reference(object, "v1beta1");
        owner["controller"] = true.into();
        Ok(Some(Self {
            name,
            owner,
            has_pools,
            current,
        }))
    }

    /// With `is_settled`, the identity's client id is taken from the Secret rather than from Azure.
    pub async fn publish(
        &self,
        pass: &Pass,
        arm: &Arm,
        site: &Site,
        object: &ObjectMeta,
        identities: &Identities<'_>,
        is_settled: bool,
    ) -> Result<(), Fault> {
        let mut config = settings(site, arm.account(), identities.kind, self.has_pools);
        if let Some(identity) = user_assigned(identities).first() {
            let known = self
                .stored(KEYS[0])
                .and_then(|it| it.get(CLIENT_ID).cloned());
            config[CLIENT_ID] = match known.filter(|_| is_settled) {
                Some(known) => known,
                None => client_id(arm, identity).await?.into(),
            };
        }
        let is_current = KEYS
            .iter()
            .all(|key| self.stored(key).as_ref() == Some(&config));
        let text = BASE64_STANDARD.encode(format!("{config:#}"));
        let data: Map<_, _> = KEYS
            .iter()
            .map(|key| (key.to_string(), json!(text)))
            .collect();
        let Some(current) = self.current.as_ref().map(|it| Meta(it.metadata())) else {
            let labels = json!({&site.cluster: OWNED});
            let metadata =
                json!({"name": self.name, "labels": labels, "ownerReferences": [self.owner]});
            pass.writer()
                .create::<Secret>(json!({"metadata": metadata, "data": data}))
                .await?;
            if config.get("aadClientSecret").is_some() {
                let message = "the cluster's client secret will be written to these machines; \
                    give them a managed identity instead";
                pass.writer()
                    .warn(object, &Why::new("VMIdentityNone", message))
                    .await;
            }
            // The Secret's event starts a run whose inputs a back-off can be tied to.
            return Err(Fault::Halted);
        };
        let mut patch = json!({"data": data});
        if current.controller().is_none() {
            let others = current
                .owners()
                .iter()
                .filter(|it| Some(&it.uid) != object.uid.as_ref());
            let owners = others.map(|it| json!(it)).chain([self.owner.clone()]);
            patch["metadata"] = json!({"ownerReferences": owners.collect::<Vec<_>>()});
        } else if is_current {
            return Ok(());
        }
        pass.writer().patch::<Secret>(current.0, patch).await
    }

    fn stored(&self, key: &str) -> Option<Value> {
        serde_json::from_slice(self.current.as_ref()?.get(key)?).ok()
    }
}

async fn client_id(arm: &Arm, identity: &str) -> Result<String, Fault> {
    let id = Id::parse(identity)
        .filter(|it| it.is_a("Microsoft.ManagedIdentity/userAssignedIdentities"));
    let found = match &id {
        Some(id) => arm.get(id).await?,
        None => None,
    };
    let client = found
        .as_ref()
        .and_then(|it| it.text("/properties/clientId"));
    client.map(Into::into).ok_or_else(|| {
        let message = format!("there is no user-assigned identity {identity}; create it");
        Fault::rejected("UserAssignedIdentityMissing", message)
    })
}

fn settings(site: &Site, account: &Account, identity: &str, has_pools: bool) -> Value {
    let is_managed = [SYSTEM_ASSIGNED, USER_ASSIGNED].contains(&identity);
    let login = Some(&account.credentials).filter(|_| !is_managed);
    let secret = login.and_then(|login| match &login.proof {
        capstan_arm::Proof::Secret(secret) => Some(secret),
        _ => None,
    });
    let subnet = site
        .network
        .node_subnets()
        .next()
        .cloned()
        .unwrap_or_default();
    let extended = site.extended_location.as_ref();
    let mut config = json!({
        "cloud": account.environment.name,
        "tenantId": account.credentials.tenant,
        "subscriptionId": site.binding.subscription,
        "aadClientId": login.map(|it| &it.client),
        "aadClientSecret": secret,
        "resourceGroup": site.group,
        "securityGroupName": subnet.security_group.name,
        "securityGroupResourceGroup": site.vnet_group(),
        "location": site.location,
        "extendedLocationType": extended.map(|it| &it.type_),
        "extendedLocationName": extended.map(|it| &it.name),
        "vmType": "vmss",
        "vnetName": site.network.vnet.name,
        "vnetResourceGroup": site.vnet_group(),
        "subnetName": subnet.name,
        "routeTableName": subnet.route_table.name,
        "loadBalancerSku": "Standard",
        "loadBalancerName": site.network.outbound_lb(false).map_or("", |it| &it.name),
        "maximumLoadBalancerRuleCount": 250,
        "useManagedIdentityExtension": is_managed,
        "useInstanceMetadata": true,
        "enableVmssFlexNodes": has_pools.then_some(true),
    });
    if let Some(overrides) = &site.overrides {
        json_patch::merge(&mut config, &tuning(overrides));
    }
    compact(config)
}

/// The overrides have the cloud provider's own field names, but quantities where it wants numbers.
fn tuning(overrides: &CloudProviderConfigOverrides) -> Value {
    let numeric = |settings: Value| -> Map<String, Value> {
        let settings = settings
            .as_object()
            .cloned()
            .unwrap_or_default()
            .into_iter();
        let converted = settings.filter_map(|(name, value)| match value {
            Value::String(text) => Some((name, number(&Quantity::Text(text))?)),
            value => Some((name, value)),
        });
        converted.filter(|(_, value)| *value != 0).collect()
    };
    let mut all = numeric(json!(overrides.back_offs));
    for limit in &overrides.rate_limits {
        let config = numeric(json!(limit.config));
        match limit.name.as_str() {
            "defaultRateLimit" => all.extend(config),
            name => all.extend([(name.to_owned(), config.into())]),
        }
    }
    all.into()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_default_rate_limit_and_the_back_off_lie_at_the_top() {
        let overrides = serde_json::from_value(json!({
            "rateLimits": [
                {"name": "defaultRateLimit", "config": {"cloudProviderRateLimit": true, "cloudProviderRateLimitQPS": "1200m"}},
                {"name": "diskRateLimit", "config": {"cloudProviderRateLimitBucket": 7}},
            ],
            "backOffs": {"cloudProviderBackoffExponent": "1.5", "cloudProviderBackoffJitter": 0},
        }));
        let wanted = json!({
            "cloudProviderRateLimit": true,
            "cloudProviderRateLimitQPS": 1.2,
            "diskRateLimit": {"cloudProviderRateLimitBucket": 7},
            "cloudProviderBackoffExponent": 1.5,
        });
        assert_eq!(tuning(&overrides.unwrap()), wanted);
    }
}
