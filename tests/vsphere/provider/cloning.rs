//! Every field of the clone spec, as vCenter receives it.

use anyhow::Result;
use capstan_testbed::plane::{MachineSpec, condition, text};
use capstan_testbed::vcsim::{Effect, TEMPLATE};
use serde_json::{Value, json};

use crate::bed::{Bed, CLONE, assert_holds, guestinfo, machine_spec};

#[tokio::test]
async fn a_plain_machine_gets_a_running_vm_and_gives_it_back() -> Result<()> {
    let bed = Bed::start("plain").await?;
    let cluster = bed.cluster().await?;
    let own = bed.ready(&cluster).await?;
    assert_eq!(condition(&own, "VCenterVerified")["status"], "True");
    assert!(!text(&own, "/status/vCenterVersion").is_empty());

    let pair = bed.machine(&cluster, "a", json!({})).await?;
    let (machine, vm) = (bed.ready(&pair).await?, bed.sim.vm("a").await?);
    assert!(vm.powered_on);
    assert_eq!((vm.cpus, vm.memory_mib, vm.nics.len()), (2, 2048, 1));
    assert_eq!(guestinfo(&vm, "userdata")?, "#cloud-config\nruncmd: []\n");
    assert_eq!(
        machine["spec"]["providerID"],
        format!("vsphere://{}", vm.uuid)
    );
    let addresses = json!([
        {"type": "ExternalIP", "address": "198.18.0.2"},
        {"type": "InternalDNS", "address": "a"},
    ]);
    assert_eq!(machine["status"]["addresses"], addresses);
    assert_eq!(machine["status"]["network"][0]["macAddr"], vm.nics[0].mac);
    let labels = &bed.plane.get(&pair.owner).await?["metadata"]["labels"];
    assert_eq!(labels["node.cluster.x-k8s.io/esxi-host"], vm.host);
    assert_eq!(
        bed.plane.get(bed.vm("a")).await?["status"]["cloneMode"],
        "fullClone"
    );
    assert_eq!(
        bed.sim.changes().await?,
        [CLONE, "ReconfigVM_Task", "PowerOnVM_Task"]
    );

    // Both reach the manager through the watch alone: its next resync is ten minutes away.
    bed.sim
        .run(
            "report-addresses",
            json!({"name": "a", "addresses": ["192.0.2.9"]}),
        )
        .await?;
    let moved = |it: &Value| it["status"]["addresses"][0]["address"] == "192.0.2.9";
    bed.plane
        .wait(&pair.infrastructure, "the new address", moved)
        .await?;
    bed.sim
        .run("power", json!({"name": "a", "on": false}))
        .await?;
    bed.wait_vm("a", |vm| vm.powered_on).await?;

    bed.core.delete(&pair).await?;
    assert_eq!(bed.sim.vms().await?, []);
    bed.core.delete(&cluster).await
}

#[tokio::test]
async fn all_hardware_reaches_vcenter() -> Result<()> {
    let bed = Bed::start("hardware").await?;
    let cluster = bed.cluster().await?;
    bed.sim
        .run("create-folder", json!({"path": "/DC0/vm/R&D <é> k8s"}))
        .await?;
    bed.sim
        .run(
            "create-pool",
            json!({"path": "/DC0/host/DC0_C0/Resources/gold & more"}),
        )
        .await?;
    bed.sim
        .run("create-key-provider", json!({"name": "keys"}))
        .await?;
    let tag: String = bed
        .sim
        .ask("create-tag", json!({"category": "team", "name": "a"}))
        .await?;
    let spec = json!({
        "template": format!("/DC0/vm/{TEMPLATE}"), "cloneMode": "fullClone",
        "server": format!("https://{}/sdk", bed.sim.server()), "thumbprint": bed.sim.sha1_thumbprint(),
        "datacenter": "DC0", "folder": "R&D <é> k8s", "resourcePool": "DC0_C0/Resources/gold & more",
        "datastore": "LocalDS_0", "storagePolicyName": "vSAN Default Storage Policy",
        "numCPUs": 4, "numCoresPerSocket": 2, "memoryMiB": 8192, "diskGiB": 25,
        "resources": {
            "requests": {"cpu": "1500M", "memory": "1Gi"},
            "limits": {"cpu": "3G", "memory": "8Gi"},
            "shares": {"cpu": 7, "memory": 9},
        },
        "dataDisks": [
            {"name": "thin", "sizeGiB": 1, "provisioningMode": "Thin"},
            {"name": "zeroed", "sizeGiB": 2, "provisioningMode": "EagerlyZeroed"},
        ],
        "customVMXKeys": {"note": "</value> & \"é\""}, "tagIDs": [tag],
        "pciDevices": [{"vGPUProfile": "grid"}, {"vGPUProfile": "grid"}, {"vendorId": 4318, "deviceId": 7, "customLabel": "x"}],
        "hardwareVersion": "vmx-17", "nestedHV": true,
        "ftEncryptionMode": "ftEncryptionRequired", "migrateEncryption": "required",
        "cryptoKeyID": "keys", "cryptoProfile": "VM Encryption Policy",
        "naming": {"template": "{{ .machine.name }}-renamed"},
    });
    let machine = bed.machine(&cluster, "a", spec).await?;

    let vm = bed.sim.vm("a-renamed").await?;
    assert_eq!(
        [&vm.folder, &vm.pool, &vm.version],
        ["R&D <é> k8s", "gold & more", "vmx-17"]
    );
    assert_eq!((vm.cpus, vm.memory_mib), (4, 8192));
    let mut disks: Vec<_> = vm.disks.iter().map(|disk| (disk.gib, disk.thin)).collect();
    disks.sort_unstable();
    assert_eq!(disks, [(1, true), (2, false), (25, true)]);
    assert!(
        vm.disks
            .iter()
            .all(|disk| disk.file.contains(" a-renamed/")),
        "{vm:?}"
    );
    assert_eq!(vm.pci, ["grid", "grid", "4318:7"]);
    assert_eq!(vm.extra_config["note"], "</value> & \"é\"");
    assert_eq!(
        bed.sim.ask::<Value>("tagged", json!({"name": tag})).await?,
        json!(["a-renamed"])
    );
    // The simulator checks these against the schema, but does not keep them.
    assert_holds(
        &bed.sent(CLONE).await?.concat(),
        &[
            "<diskUuidEnabled>true<",
            "<numCoresPerSocket>2<",
            "<eagerlyScrub>true<",
            "<cpuAllocation><reservation>1500</reservation><limit>3000</limit><shares><shares>7<",
            "<memoryAllocation><reservation>1024</reservation><limit>8192</limit><shares><shares>9<",
            "<vAppConfigRemoved>true<",
            "<memoryReservationLockedToMax>true<",
            "<nestedHVEnabled>true<",
            "<vmProfile ",
            "CryptoSpecEncrypt",
            "<id>keys<",
            "<migrateEncryption>required<",
            "<ftEncryptionMode>ftEncryptionRequired<",
        ],
    );
    let reconfigured = bed.sent("ReconfigVM_Task").await?.concat();
    assert_eq!(
        reconfigured.matches("<profileId>").count(),
        3,
        "{reconfigured}"
    );
    let own = bed.plane.get(bed.vm("a-renamed")).await?;
    assert_eq!(*condition(&own, "SpecApplied"), Value::Null);

    // A template with three disks, found by its instance UUID.
    let spec = json!({"template": vm.instance_uuid, "cloneMode": "fullClone", "additionalDisksGiB": [30, 40]});
    let copy = bed.machine(&cluster, "b", spec).await?;
    let sizes: Vec<_> = bed
        .sim
        .vm("b")
        .await?
        .disks
        .iter()
        .map(|disk| disk.gib)
        .collect();
    assert!(sizes.contains(&30) && sizes.contains(&40), "{sizes:?}");

    tokio::try_join!(bed.core.delete(&machine), bed.core.delete(&copy))?;
    assert_eq!(
        bed.sim
            .ask::<Vec<String>>("destroyed-disks", json!({}))
            .await?
            .len(),
        6
    );
    Ok(())
}

#[tokio::test]
async fn linked_clones_ignition_and_windows_names() -> Result<()> {
    let bed = Bed::start("linked").await?;
    let cluster = bed.cluster().await?;
    let first: String = bed.sim.ask("snapshot", json!({"name": "first"})).await?;
    let current: String = bed.sim.ask("snapshot", json!({"name": "second"})).await?;
    let ignition = MachineSpec {
        bootstrap: Some(r#"{"ignition":{}}"#.into()),
        format: "ignition".into(),
        ..MachineSpec::default()
    };
    let spec = json!({"cloneMode": "linkedClone", "snapshot": "first", "diskGiB": 25});
    let named = bed
        .new_machine_as(&cluster, "named", spec, &ignition)
        .await?;
    let spec = json!({"os": "Windows", "storagePolicyName": "vSAN Default Storage Policy"});
    bed.machine(&cluster, "windows-worker-abcde", spec).await?;
    bed.ready(&named).await?;

    for (name, snapshot) in [("named", first), ("windows-w-abcde", current)] {
        let status = &bed.plane.get(bed.vm(name)).await?["status"];
        assert_eq!(
            [&status["cloneMode"], &status["snapshot"]],
            ["linkedClone", &snapshot]
        );
    }
    assert!(
        bed.sent(CLONE)
            .await?
            .iter()
            .all(|body| body.contains("createNewChildDiskBacking"))
    );
    let vm = bed.sim.vm("named").await?;
    assert_eq!(
        guestinfo(&vm, "ignition.config.data")?,
        r#"{"ignition":{}}"#
    );
    assert!(!vm.extra_config.contains_key("guestinfo.userdata"));
    assert_holds(
        &bed.because(bed.vm("named"), "SpecApplied", "NotApplied")
            .await?,
        &["diskGiB"],
    );
    Ok(())
}

#[tokio::test]
async fn a_library_item_serves_where_no_template_has_the_name() -> Result<()> {
    let bed = Bed::start("library").await?;
    let cluster = bed.cluster().await?;
    for kind in ["ovf", "vm-template"] {
        let item = format!("item-{kind}");
        bed.sim
            .run("create-library-item", json!({"name": item, "type": kind}))
            .await?;
        let machine = bed
            .machine(
                &cluster,
                kind,
                json!({"template": item, "numCPUs": 6, "diskGiB": 12}),
            )
            .await?;
        let vm = bed.sim.vm(kind).await?;
        assert_eq!(
            (vm.cpus, vm.disks[0].gib, vm.nics.len(), vm.powered_on),
            (6, 12, 1, true)
        );
        assert_holds(&guestinfo(&vm, "userdata")?, &["#cloud-config"]);
        bed.core.delete(&machine).await?;
    }
    // A deployed VM that never got its configuration is still known by its notes.
    bed.sim
        .inject("ReconfigVM_Task", Effect::Refuse("NoPermission"))
        .await?;
    let machine = bed
        .new_machine(&cluster, "raw", json!({"template": "images/item-ovf"}))
        .await?;
    bed.unready(&machine, "NoPermission").await?;
    assert_eq!(bed.vm_names().await?, ["raw"]);
    bed.core.delete(&machine).await?;
    assert_eq!(bed.sim.vms().await?, []);
    Ok(())
}

#[tokio::test]
async fn a_spec_that_cannot_be_met_says_why_and_makes_nothing() -> Result<()> {
    let bed = Bed::start("unmet").await?;
    let cluster = bed.cluster().await?;
    for path in ["a", "b", "a/k8s", "b/k8s"] {
        bed.sim
            .run("create-folder", json!({"path": format!("/DC0/vm/{path}")}))
            .await?;
    }
    let on = |device: Value| json!({"network": {"devices": [device]}});
    let cases = [
        (json!({"folder": "k8s"}), "AmbiguousName", "/DC0/vm/b/k8s"),
        (json!({"template": "ubunut"}), "NotFound", "ubunut"),
        (json!({"snapshot": "none"}), "NotFound", "snapshot"),
        (json!({"storagePolicyName": "gold"}), "NotFound", "gold"),
        (json!({"diskGiB": 5}), "InvalidSpec", "at least 10"),
        (
            on(json!({"networkName": "none", "dhcp4": true})),
            "NotFound",
            "network",
        ),
        (
            on(json!({"networkName": "VM Network"})),
            "WaitingForStaticIPAllocation",
            "devices[0]",
        ),
    ];
    let checks = cases
        .into_iter()
        .enumerate()
        .map(async |(index, (spec, reason, part))| {
            let machine = bed
                .new_machine(&cluster, &format!("m{index}"), spec)
                .await?;
            assert_holds(&bed.unready(&machine, reason).await?, &[part]);
            bed.core.delete(&machine).await
        });
    futures::future::try_join_all(checks).await?;
    assert_eq!(bed.sim.changes().await?, [""; 0]);
    Ok(())
}

#[tokio::test]
async fn a_template_tells_the_autoscaler_its_capacity() -> Result<()> {
    let bed = Bed::start("capacity").await?;
    let large = json!({
        "numCPUs": 8, "memoryMiB": 16384, "diskGiB": 40, "cloneMode": "fullClone", "os": "Windows",
        "pciDevices": [{"vGPUProfile": "grid"}],
    });
    for (name, spec, capacity, system) in [
        (
            "default",
            json!({}),
            json!({"cpu": "2", "memory": "2048Mi"}),
            "linux",
        ),
        (
            "large",
            large,
            json!({"cpu": "8", "memory": "16384Mi", "ephemeral-storage": "40Gi", "nvidia.com/gpu": "1"}),
            "windows",
        ),
    ] {
        let template = bed.local(
            "VSphereMachineTemplate",
            name,
            json!({"template": {"spec": machine_spec(spec)}}),
        );
        bed.plane.create(&template).await?;
        let template = bed
            .plane
            .wait(&template, "capacity", |it| {
                it["status"]["capacity"] == capacity
            })
            .await?;
        assert_eq!(template["status"]["nodeInfo"]["operatingSystem"], system);
    }
    Ok(())
}
