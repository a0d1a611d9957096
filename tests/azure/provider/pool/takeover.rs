//! Scale sets that the Go provider made, and those of others.

use capstan_testbed::plane::owner_reference;

use super::*;
use crate::machine::takeover::{go_metadata, go_system, go_tags, node_subnet, reference_image};

/// Its token has expired since, as the Go provider renews one only when it scales.
fn make_as_go_does(ranch: &Ranch, name: &str) {
    let configuration =
        json!({"privateIPAddressVersion": "IPv4", "primary": true, "subnet": node_subnet(ranch)});
    let interface = json!({"name": format!("{name}-nic-0"), "properties": {
        "primary": true,
        "enableIPForwarding": true,
        "enableAcceleratedNetworking": true,
        "ipConfigurations": [{"name": "ipConfig0", "properties": configuration}],
    }});
    let body = json!({
        "location": LOCATION,
        "sku": {"name": SIZE, "tier": "Standard", "capacity": 2},
        "tags": with(go_tags(name, "node"), json!({"capz-custom-data-hash": "0".repeat(64)})),
        "properties": {
            "orchestrationMode": "Uniform",
            "singlePlacementGroup": false,
            "overprovision": false,
            "upgradePolicy": {"mode": "Manual"},
            "virtualMachineProfile": {
                "osProfile": with(go_system("token: expired"), json!({"computerNamePrefix": name})),
                "storageProfile": {
                    "imageReference": reference_image(VERSION.trim_start_matches('v')),
                    "osDisk": {"osType": "Linux", "createOption": "FromImage", "diskSizeGB": 30, "caching": "None"},
                },
                "diagnosticsProfile": {"bootDiagnostics": {"enabled": true}},
                "networkProfile": {"networkInterfaceConfigurations": [interface]},
                "extensionProfile": {},
            },
        },
    });
    ranch.subscription.put(&ranch.id(SETS, name), body).unwrap();
}

#[tokio::test]
async fn taking_over_changes_no_model_and_plan_warns_of_a_replacement() -> Result<()> {
    let ranch = Ranch::new("pool-takeover").await?;
    ranch.manager.kill();
    make_as_go_does(&ranch, "old");
    let id = format!("azure://{}", ranch.id(SETS, "old"));
    // The Go provider changes a model's size without replacing instances.
    let resize = |it: &mut Value| it["sku"]["name"] = "Standard_D4s_v3".into();
    ranch
        .subscription
        .edit(&ranch.id(SETS, "old/virtualMachines/0"), resize);
    let ids = [0, 1].map(|number| format!("{id}/virtualMachines/{number}"));
    let spec = json!({"providerID": id, "providerIDList": ids, "template": {"networkInterfaces": [{"subnetName": "demo-node-subnet"}]}});
    let metadata = go_metadata("machinepool.cluster.x-k8s.io", "vmss");
    let pair = ranch
        .add(
            with(pool("old", spec), json!({"metadata": metadata})),
            2,
            json!({}),
        )
        .await?;
    for (number, id) in ids.iter().enumerate() {
        let member = object(
            MEMBER,
            &format!("old-{number}"),
            json!({"providerID": id, "instanceID": number.to_string()}),
        );
        let metadata = json!({
            "labels": {"cluster.x-k8s.io/cluster-name": CLUSTER, "cluster.x-k8s.io/pool-name": "old"},
            "finalizers": ["azuremachinepoolmachine.infrastructure.cluster.x-k8s.io"],
            "ownerReferences": [with(owner_reference(&pair.infrastructure), json!({"controller": null}))],
        });
        ranch
            .create(with(member, json!({"metadata": metadata})))
            .await?;
    }
    let before = ranch.subscription.mutations().len();
    ranch.manager.restart().await?;
    assert_eq!(ranch.settled("old", 2).await?, ids);
    assert_eq!(
        ranch.get(KIND, "old").await?["spec"],
        pair.infrastructure["spec"]
    );
    assert_eq!(ranch.calls(before), [""; 0]);

    ranch.manager.kill();
    ranch.upgrade("old", "v1.34.1").await?;
    let plan = ranch.plan().await?;
    assert!(plan.contains("REPLACES MACHINES"), "{plan}");
    ranch.upgrade("old", VERSION).await?;
    ranch.scale("old", 3).await?;
    let plan = ranch.plan().await?;
    assert!(
        plan.contains("virtualMachineScaleSets old") && !plan.contains("REPLACES"),
        "{plan}"
    );

    ranch.manager.restart().await?;
    ranch.settled("old", 3).await?;
    assert_eq!(
        (ranch.calls(before), ranch.custom_data("old")),
        (vec!["PATCH old".into()], "token: first".into())
    );
    ranch.scale("old", 2).await?;
    ranch.settled("old", 2).await?;
    ranch
        .patch(
            KIND,
            "old",
            json!({"spec": {"template": {"terminateNotificationTimeout": 7}}}),
        )
        .await?;
    ranch
        .until("a new model", || {
            ranch.in_azure(SETS, "old").to_string().contains("PT7M")
        })
        .await?;
    ranch.remove(&pair).await?;
    assert_eq!(ranch.extras(), [""; 0]);

    make_as_go_does(&ranch, "theirs");
    let before = ranch.subscription.mutations().len();
    let pair = ranch.add(pool("theirs", json!({})), 1, json!({})).await?;
    ranch.held(KIND, "theirs", "NameClash").await?;
    ranch.remove(&pair).await?;
    assert_eq!(ranch.calls(before), [""; 0]);
    Ok(())
}
