//! What a machine's devices and a failure domain's networks can both say.

use anyhow::{Context, Result};
use capstan_testbed::fields::Evidence;
use capstan_testbed::plane::Ref;
use capstan_testbed::vcsim::Vm;
use capstan_testbed::yaml;
use serde_json::{Value, json};

use crate::addresses::fulfil;
use crate::bed::{Bed, guestinfo};

const FROM_POOL: &str = "192.0.2.20";

/// Each override, with its name in netplan.
const OVERRIDES: [(&str, &str); 9] = [
    ("hostname", "hostname"),
    ("routeMetric", "route-metric"),
    ("sendHostname", "send-hostname"),
    ("useDNS", "use-dns"),
    ("useDomains", "use-domains"),
    ("useHostname", "use-hostname"),
    ("useMTU", "use-mtu"),
    ("useNTP", "use-ntp"),
    ("useRoutes", "use-routes"),
];

pub fn configuration() -> Value {
    let overrides = |hostname, metric, on: bool| {
        json!({
            "hostname": hostname, "routeMetric": metric, "sendHostname": on, "useDNS": !on, "useDomains": "route",
            "useHostname": on, "useMTU": !on, "useNTP": on, "useRoutes": on.to_string(),
        })
    };
    json!({
        "networkName": "DC0_DVPG0", "dhcp4": true, "dhcp6": true,
        "dhcp4Overrides": overrides("four", 4, true), "dhcp6Overrides": overrides("six", 6, false),
        "nameservers": ["192.0.2.53"], "searchDomains": ["lab.example"],
        "addressesFromPools": [{"apiGroup": "ipam.example.com", "kind": "Pool", "name": "nodes"}],
    })
}

/// Answers the claim of a VM's first card, and returns it.
pub async fn give_address(bed: &Bed, vm: &str) -> Result<Value> {
    let (version, name) = ("ipam.cluster.x-k8s.io/v1beta2", format!("{vm}-0-0"));
    let claim = Ref::new(version, "IPAddressClaim", &bed.namespace, &name);
    fulfil(&bed.plane, &claim, FROM_POOL).await
}

pub fn netplan(vm: &Vm) -> Result<Value> {
    let metadata = yaml::documents(&guestinfo(vm, "metadata")?)?.pop();
    Ok(metadata.context("no metadata")?["network"].take())
}

/// `list` is the path of the list whose first item has the [`configuration`].
pub fn show(evidence: &mut Evidence, list: &str, vm: &Vm, claim: &Value) -> Result<()> {
    let card = &netplan(vm)?["ethernets"]["id0"];
    let field = |name: &str| format!("{list}[].{name}");
    for version in ["dhcp4", "dhcp6"] {
        evidence.equals(&field(version), [&card[version]]);
        for (ours, theirs) in OVERRIDES {
            let observed = &card[format!("{version}-overrides")][theirs];
            evidence.equals(&field(&format!("{version}Overrides.{ours}")), [observed]);
        }
    }
    let networks: Vec<_> = vm.nics.iter().map(|nic| &nic.network).collect();
    let has_address = card["addresses"].to_string().contains(FROM_POOL);
    evidence
        .equals(&field("networkName"), networks)
        .equals(&field("nameservers"), [&card["nameservers"]["addresses"]])
        .equals(&field("searchDomains"), [&card["nameservers"]["search"]])
        .equals(&field("addressesFromPools[]"), [&claim["spec"]["poolRef"]])
        .shown(&field("addressesFromPools"), has_address);
    Ok(())
}
