//! Addresses from IPAM pools. Only a VM that names a pool touches that API.

use std::collections::BTreeSet;
use std::net::IpAddr;

use capstan_api::{Kind, ObjectMeta, Watched};
use capstan_contract::names::{CLUSTER_NAME_LABEL, WATCH_FILTER_LABEL};
use capstan_contract::owner_name;
use capstan_reconcile::{Condition, Fault, Pass, Reader, Truth, Writer};
use capstan_vsphere_api::{Network, PoolReference, VSphereVM};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::objects::{label, name};

const GROUP: &str = "ipam.cluster.x-k8s.io";
const VERSIONS: &[&str] = &["v1beta2", "v1beta1"];
const FINALIZER: &str = "vspherevm.infrastructure.cluster.x-k8s.io/ip-claim-protection";

pub struct IpAddressClaim {
    metadata: ObjectMeta,
    address: Option<String>,
}

#[derive(Deserialize)]
pub struct IpAddress {
    metadata: ObjectMeta,
    spec: Lease,
}

#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
struct Lease {
    address: String,
    prefix: u32,
    gateway: String,
}

impl Watched for IpAddressClaim {
    const KIND: Kind = Kind::namespaced(GROUP, "IPAddressClaim", "ipaddressclaims", VERSIONS);

    fn decode(_: &str, json: Value) -> Result<Self, String> {
        let address = json["status"]["addressRef"]["name"].as_str();
        Ok(Self {
            metadata: ObjectMeta::deserialize(&json["metadata"])
                .map_err(|error| error.to_string())?,
            address: address.filter(|name| !name.is_empty()).map(Into::into),
        })
    }

    fn meta(&self) -> &ObjectMeta {
        &self.metadata
    }
}

impl Watched for IpAddress {
    const KIND: Kind = Kind::namespaced(GROUP, "IPAddress", "ipaddresses", VERSIONS);

    fn decode(_: &str, json: Value) -> Result<Self, String> {
        serde_json::from_value(json).map_err(|error| error.to_string())
    }

    fn meta(&self) -> &ObjectMeta {
        &self.metadata
    }
}

/// One address that a network device asks for.
#[derive(Serialize)]
pub struct Claim {
    name: String,
    device: usize,
    pool: PoolReference,
    exists: bool,
    lease: Option<Lease>,
    #[serde(skip)]
    metadata: ObjectMeta,
}

fn wanted(vm: &VSphereVM) -> impl Iterator<Item = (String, usize, &PoolReference)> {
    let devices = vm.spec.vm.network.devices.iter().enumerate();
    devices.flat_map(move |(device, settings)| {
        let pools = settings
            .configuration
            .addresses_from_pools
            .iter()
            .enumerate();
        pools.map(move |(index, pool)| {
            (
                format!("{}-{device}-{index}", name(&vm.metadata)),
                device,
                pool,
            )
        })
    })
}

pub fn claim_names(vm: &VSphereVM) -> impl Iterator<Item = String> {
    wanted(vm).map(|(name, ..)| name)
}

pub fn read(reader: &Reader, vm: &VSphereVM) -> Result<Vec<Claim>, Fault> {
    let mut claims = Vec::new();
    for (claim_name, device, pool) in wanted(vm) {
        let existing = reader.get::<IpAddressClaim>(&claim_name)?;
        let metadata = existing
            .as_ref()
            .map(|it| it.metadata.clone())
            .unwrap_or_default();
        let is_owned = metadata
            .owner_references
            .as_ref()
            .is_some_and(|it| !it.is_empty());
        if is_owned && owner_name(&metadata, &VSphereVM::KIND) != Some(name(&vm.metadata)) {
            let message =
                format!("IPAddressClaim {claim_name} belongs to another object; remove it");
            return Err(Fault::waiting("NameClash", message));
        }
        let address = match existing.as_ref().and_then(|it| it.address.as_ref()) {
            Some(address) => reader.get::<IpAddress>(address)?,
            None => None,
        };
        claims.push(Claim {
            name: claim_name,
            device,
            pool: pool.clone(),
            exists: existing.is_some(),
            lease: address.map(|address| address.spec.clone()),
            metadata,
        });
    }
    Ok(claims)
}

/// Makes the claims that are missing, so that they are fulfilled while the VM is cloned.
pub async fn claim(pass: &Pass, vm: &VSphereVM, claims: &[Claim]) -> Result<(), Fault> {
    let writer = pass.writer();
    for claim in claims {
        if claim.exists {
            writer.own::<IpAddressClaim, _>(&claim.metadata, vm).await?;
            continue;
        }
        let mut owner = writer.owner_reference(vm)?;
        owner["controller"] = true.into();
        let mut object = json!({
            "metadata": {"name": claim.name, "ownerReferences": [owner], "finalizers": [FINALIZER]},
            "spec": {"poolRef": claim.pool},
        });
        for name in [CLUSTER_NAME_LABEL, WATCH_FILTER_LABEL] {
            if let Some(value) = label(&vm.metadata, name) {
                object["metadata"]["labels"][name] = value.into();
            }
        }
        if let Some(cluster) = label(&vm.metadata, CLUSTER_NAME_LABEL) {
            object["spec"]["clusterName"] = cluster.into();
        }
        writer.create::<IpAddressClaim>(object).await?;
    }
    if !claims.is_empty() {
        let name = "IPAddressClaimsFulfilled";
        let condition = match claims.iter().find(|claim| claim.lease.is_none()) {
            Some(claim) => Condition::new(name, Truth::False, WAITING).message(claim.wait()),
            None => Condition::new(name, Truth::True, "Fulfilled"),
        };
        pass.condition(condition.legacy_name(Some("IPAddressClaimed")));
    }
    Ok(())
}

const WAITING: &str = "WaitingForIPAddress";

impl Claim {
    fn wait(&self) -> String {
        let PoolReference { kind, name, .. } = &self.pool;
        format!(
            "{kind} {name} has not given IPAddressClaim {} an address",
            self.name
        )
    }
}

/// The network with the claimed addresses and gateways filled in, or a wait for them.
pub fn with_addresses(network: &Network, claims: &[Claim]) -> Result<Network, Fault> {
    let mut network = network.clone();
    for claim in claims {
        let lease = claim
            .lease
            .as_ref()
            .ok_or_else(|| Fault::waiting(WAITING, claim.wait()))?;
        let Some(device) = network.devices.get_mut(claim.device) else {
            continue;
        };
        let invalid = |problem: String| {
            let message = format!("the address of IPAddressClaim {} {problem}", claim.name);
            Fault::rejected("InvalidIPAddress", message)
        };
        let fits = |it: &IpAddr| lease.prefix <= if it.is_ipv4() { 32 } else { 128 };
        let address = lease.address.parse().ok().filter(fits);
        let address = address
            .ok_or_else(|| invalid(format!("is malformed: {}/{}", lease.address, lease.prefix)))?;
        let with_prefix = format!("{address}/{}", lease.prefix);
        if device.ip_addrs.contains(&with_prefix) {
            return Err(invalid(format!(
                "is {with_prefix}, which the device has already"
            )));
        }
        device.ip_addrs.push(with_prefix);
        if lease.gateway.is_empty() {
            continue;
        }
        let offered = lease
            .gateway
            .parse()
            .ok()
            .filter(|it: &IpAddr| it.is_ipv4() == address.is_ipv4());
        let offered = offered
            .ok_or_else(|| invalid(format!("has the unusable gateway {:?}", lease.gateway)))?;
        let gateway = if address.is_ipv4() {
            &mut device.gateway4
        } else {
            &mut device.gateway6
        };
        if !gateway.is_empty() && gateway.parse() != Ok(offered) {
            return Err(invalid(format!(
                "has the gateway {offered}, but its device has {gateway}"
            )));
        }
        gateway.clone_from(&lease.gateway);
    }
    Ok(network)
}

/// The claims themselves are collected with the VSphereVM that owns them.
pub async fn release(writer: &Writer, claims: &BTreeSet<String>) -> Result<(), Fault> {
    for name in claims {
        writer
            .remove_finalizer::<IpAddressClaim>(name, FINALIZER)
            .await?;
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn filled(leases: &[(&str, u32, &str)]) -> Result<Value, Fault> {
        let network = json!({"devices": [{"networkName": "n", "gateway4": "192.0.2.1"}]});
        let claim = |&(address, prefix, gateway): &(&str, u32, &str)| Claim {
            name: "vm-0-0".into(),
            device: 0,
            pool: PoolReference::default(),
            exists: true,
            lease: Some(Lease {
                address: address.into(),
                prefix,
                gateway: gateway.into(),
            }),
            metadata: ObjectMeta::default(),
        };
        let claims: Vec<_> = leases.iter().map(claim).collect();
        let network = with_addresses(&serde_json::from_value(network).unwrap(), &claims)?;
        Ok(json!(network.devices[0]))
    }

    #[test]
    fn a_pool_without_a_gateway_keeps_the_devices() {
        let device = filled(&[("192.0.2.5", 24, ""), ("2001:DB8::5", 64, "2001:db8::1")]).unwrap();
        assert_eq!(device["ipAddrs"], json!(["192.0.2.5/24", "2001:db8::5/64"]));
        assert_eq!(
            [&device["gateway4"], &device["gateway6"]],
            ["192.0.2.1", "2001:db8::1"]
        );
    }

    #[test]
    fn addresses_that_cannot_work_are_refused() {
        for leases in [
            &[("192.0.2", 24, "")][..],
            &[("192.0.2.5", 33, "")],
            &[("192.0.2.5", 24, "2001:db8::1")],
            &[("192.0.2.5", 24, "192.0.2.254")],
            &[("192.0.2.5", 24, ""), ("192.0.2.5", 24, "")],
        ] {
            assert_eq!(
                filled(leases).unwrap_err().why().reason,
                "InvalidIPAddress",
                "{leases:?}"
            );
        }
    }
}
