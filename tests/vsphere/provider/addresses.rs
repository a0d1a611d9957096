//! The metadata's network, and addresses from pools.

use anyhow::Result;
use capstan_testbed::plane::{Plane, Ref, condition, items};
use capstan_testbed::yaml;
use serde_json::{Value, json};

use crate::bed::{Bed, assert_holds, guestinfo};

pub fn from_pool() -> Value {
    let pool = json!({"apiGroup": "ipam.example.com", "kind": "Pool", "name": "nodes"});
    json!({"network": {"devices": [{"networkName": "VM Network", "addressesFromPools": [pool]}]}})
}

/// Does what an IPAM provider would, and returns the claim.
pub async fn fulfil(plane: &Plane, claim: &Ref, address: &str) -> Result<Value> {
    let made = plane.wait(claim, "created", |_| true).await?;
    let spec = json!({
        "address": address, "prefix": 24, "gateway": "192.0.2.1",
        "claimRef": {"name": claim.name}, "poolRef": made["spec"]["poolRef"],
    });
    let metadata = json!({"namespace": claim.namespace, "name": claim.name});
    plane.create(&json!({"apiVersion": claim.api_version, "kind": "IPAddress", "metadata": metadata, "spec": spec})).await?;
    plane
        .patch_status(claim, json!({"addressRef": {"name": claim.name}}))
        .await
}

#[tokio::test]
async fn the_metadata_describes_every_card() -> Result<()> {
    let bed = Bed::start("cards").await?;
    let cluster = bed.cluster().await?;
    let route = json!({"to": "10.0.0.0/8", "via": "192.0.2.2", "metric": 3});
    let awkward = "a\"\n  evil: é";
    let mut devices = json!([
        {
            "networkName": "DC0_DVPG0", "deviceName": "lan", "macAddr": "00:50:56:00:00:01", "mtu": 9000,
            "ipAddrs": ["192.0.2.5/24", "2001:db8::5/64"], "gateway4": "192.0.2.1", "gateway6": "2001:db8::1",
            "routes": [route], "nameservers": ["192.0.2.53"], "searchDomains": [awkward],
        },
        {
            "networkName": "VM Network", "dhcp4": true, "dhcp6": true,
            "dhcp4Overrides": {
                "hostname": "h", "routeMetric": 5, "sendHostname": true, "useDNS": false, "useDomains": "route",
                "useHostname": false, "useMTU": true, "useNTP": false, "useRoutes": "false",
            },
            "dhcp6Overrides": {"useDNS": true},
        },
        {"networkName": "VM Network", "skipIPAllocation": true},
    ]);
    let machine = bed
        .machine(
            &cluster,
            "a",
            json!({"network": {"devices": devices, "routes": [route]}}),
        )
        .await?;
    let vm = bed.sim.vm("a").await?;
    let networks: Vec<_> = vm.nics.iter().map(|nic| &nic.network).collect();
    assert_eq!(networks, ["DC0_DVPG0", "VM Network", "VM Network"]);
    let card = |index: usize, name: &str, dhcp: bool, rest: Value| {
        let common = json!({
            "match": {"macaddress": vm.nics[index].mac}, "set-name": name, "wakeonlan": true,
            "dhcp4": dhcp, "dhcp6": dhcp, "accept-ra": dhcp,
        });
        crate::bed::merged(common, rest)
    };
    let expected = json!({
        "instance-id": "a", "local-hostname": "a", "wait-on-network": {"ipv4": true, "ipv6": true},
        "network": {"version": 2, "routes": [route], "ethernets": {
            "id0": card(0, "lan", false, json!({
                "match": {"macaddress": "00:50:56:00:00:01"},
                "addresses": ["192.0.2.5/24", "2001:db8::5/64"], "gateway4": "192.0.2.1", "gateway6": "2001:db8::1",
                "mtu": 9000, "routes": [route], "nameservers": {"addresses": ["192.0.2.53"], "search": [awkward]},
            })),
            "id1": card(1, "eth1", true, json!({
                "dhcp4-overrides": {
                    "hostname": "h", "route-metric": 5, "send-hostname": true, "use-dns": false, "use-domains": "route",
                    "use-hostname": false, "use-mtu": true, "use-ntp": false, "use-routes": "false",
                },
                "dhcp6-overrides": {"use-dns": true},
            })),
            "id2": card(2, "eth2", false, json!({})),
        }},
    });
    assert_eq!(yaml::documents(&guestinfo(&vm, "metadata")?)?, [expected]);
    let reported = bed.ready(&machine).await?;
    assert_eq!(
        reported["status"]["network"][0]["ipAddrs"],
        json!(["192.0.2.5", "2001:db8::5"])
    );

    // The guest's settings follow the spec. Its hardware does not, and a condition says so.
    devices[0]["mtu"] = 1400.into();
    devices[1]["networkName"] = "DC0_DVPG0".into();
    bed.edit(&machine, json!({"network": {"devices": devices}}))
        .await?;
    bed.wait_vm("a", |vm| {
        guestinfo(vm, "metadata").is_ok_and(|text| text.contains("mtu: 1400"))
    })
    .await?;
    assert_holds(
        &bed.because(bed.vm("a"), "SpecApplied", "NotApplied")
            .await?,
        &["network.devices"],
    );
    assert_eq!(bed.sim.count("PowerOffVM_Task").await?, 0);
    Ok(())
}

#[tokio::test]
async fn a_machine_waits_for_a_static_address_and_for_its_guest() -> Result<()> {
    let bed = Bed::start("static").await?;
    let cluster = bed.cluster().await?;
    bed.sim.run("silence-guests", json!({"on": true})).await?;
    let on = |device: Value| json!({"network": {"devices": [device]}});
    let machine = bed
        .new_machine(&cluster, "a", on(json!({"networkName": "VM Network"})))
        .await?;
    bed.unready(&machine, "WaitingForStaticIPAllocation")
        .await?;
    bed.edit(
        &machine,
        on(json!({"networkName": "VM Network", "ipAddrs": ["192.0.2.7/24"]})),
    )
    .await?;
    bed.unready(&machine, "WaitingForIPAllocation").await?;
    bed.sim
        .run("report-addresses", json!({"name": "a"}))
        .await?;
    assert_eq!(
        bed.ready(&machine).await?["status"]["addresses"][0]["address"],
        "192.0.2.7"
    );

    let unaddressed = on(json!({"networkName": "VM Network", "skipIPAllocation": true}));
    bed.machine(&cluster, "b", unaddressed).await.map(drop)
}

#[tokio::test]
async fn a_pools_address_is_claimed_before_power_on_and_held_until_the_vm_is_gone() -> Result<()> {
    let bed = Bed::start("pool").await?;
    let cluster = bed.cluster().await?;
    let machine = bed.new_machine(&cluster, "a", from_pool()).await?;
    assert_holds(
        &bed.unready(&machine, "WaitingForIPAddress").await?,
        &["Pool nodes", "a-0-0"],
    );
    assert!(!bed.sim.vm("a").await?.powered_on);

    let claim = Ref::new(
        "ipam.cluster.x-k8s.io/v1beta2",
        "IPAddressClaim",
        &bed.namespace,
        "a-0-0",
    );
    let made = fulfil(&bed.plane, &claim, "192.0.2.20").await?;
    assert_eq!(made["metadata"]["ownerReferences"][0]["kind"], "VSphereVM");
    assert_eq!(made["spec"]["clusterName"], "one");
    assert_eq!(
        bed.ready(&machine).await?["status"]["addresses"][0]["address"],
        "192.0.2.20"
    );
    assert_holds(
        &guestinfo(&bed.sim.vm("a").await?, "metadata")?,
        &["gateway4: \"192.0.2.1\""],
    );
    let vm = bed.plane.get(bed.vm("a")).await?;
    assert_eq!(condition(&vm, "IPAddressClaimsFulfilled")["status"], "True");

    bed.plane.delete(&claim).await?;
    assert_eq!(
        items(&bed.plane.get(&claim).await?, "/metadata/finalizers").len(),
        1
    );
    bed.core.delete(&machine).await?;
    bed.plane.wait_gone(&claim).await
}
