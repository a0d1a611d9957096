//! The clone spec, which VSphereMachine and VSphereVM share.

use anyhow::Result;
use capstan_testbed::fields::Ledger;
use capstan_testbed::plane::{Pair, condition};
use capstan_testbed::vcsim::{Effect, TEMPLATE, Vm};
use serde_json::{Value, json};

use super::{crds, network};
use crate::bed::{Bed, CLONE, guestinfo, merged};

#[tokio::test]
async fn every_field_of_vspheremachine() -> Result<()> {
    walk("VSphereMachine").await
}

#[tokio::test]
async fn every_field_of_vspherevm() -> Result<()> {
    walk("VSphereVM").await
}

async fn walk(kind: &'static str) -> Result<()> {
    let bed = Bed::start(&kind.to_lowercase()).await?;
    let mut walk = Walk {
        ledger: Ledger::new(crds().await?, kind)?,
        cluster: bed.cluster().await?,
        kind,
        bed,
    };
    let first = walk.hardware().await?;
    walk.copy(&first).await?;
    walk.cards().await?;
    walk.linked_clone().await?;
    walk.ledger.finish()
}

struct Walk {
    kind: &'static str,
    ledger: Ledger,
    bed: Bed,
    cluster: Pair,
}

impl Walk {
    /// The object under test and its VM, once the machine is ready.
    async fn made(&self, machine: &Pair, name: &str) -> Result<(Value, Vm)> {
        let object = match (self.kind, self.bed.ready(machine).await?) {
            ("VSphereVM", _) => self.bed.plane.get(self.bed.vm(name)).await?,
            (_, machine) => machine,
        };
        Ok((object, self.bed.sim.vm(name).await?))
    }

    async fn hardware(&mut self) -> Result<Vm> {
        let (bed, sim) = (&self.bed, &self.bed.sim);
        let pool = "/DC0/host/DC0_C0/Resources/gold";
        sim.run("create-folder", json!({"path": "/DC0/vm/lab"}))
            .await?;
        sim.run("create-pool", json!({"path": pool})).await?;
        sim.run("create-key-provider", json!({"name": "keys"}))
            .await?;
        let tag: String = sim
            .ask("create-tag", json!({"category": "team", "name": "a"}))
            .await?;
        let spec = json!({
            "template": TEMPLATE, "cloneMode": "fullClone", "server": sim.server(), "thumbprint": sim.sha1_thumbprint(),
            "folder": "lab", "resourcePool": "gold", "datastore": "LocalDS_0",
            "storagePolicyName": "vSAN Default Storage Policy",
            "numCPUs": 6, "numCoresPerSocket": 3, "memoryMiB": 8192, "diskGiB": 25,
            "resources": {
                "requests": {"cpu": "1500M", "memory": "1Gi"}, "limits": {"cpu": "3G", "memory": "8Gi"},
                "shares": {"cpu": 7, "memory": 9},
            },
            "dataDisks": [{"name": "data", "sizeGiB": 2, "provisioningMode": "EagerlyZeroed"}],
            "customVMXKeys": {"note": "kept"}, "tagIDs": [tag],
            "pciDevices": [{"vGPUProfile": "grid"}, {"vendorId": 4318, "deviceId": 7, "customLabel": "left-slot"}],
            "hardwareVersion": "vmx-17", "nestedHV": true,
            "ftEncryptionMode": "ftEncryptionRequired", "migrateEncryption": "required",
            "cryptoKeyID": "keys", "cryptoProfile": "VM Encryption Policy",
            "naming": {"template": "{{ .machine.name }}-renamed"},
        });
        let machine = bed.new_machine(&self.cluster, "a", spec).await?;
        let (object, vm) = self.made(&machine, "a-renamed").await?;
        let (clone, changes) = (
            bed.sent(CLONE).await?.concat(),
            bed.sent("ReconfigVM_Task").await?.concat(),
        );
        let sent = |part: &str| clone.contains(part);
        let tagged: Vec<String> = sim.ask("tagged", json!({"name": tag})).await?;
        let disk = |gib| vm.disks.iter().find(|disk| disk.gib == gib);
        let allocations = [
            "<cpuAllocation><reservation>1500</reservation><limit>3000</limit><shares><shares>7<",
            "<memoryAllocation><reservation>1024</reservation><limit>8192</limit><shares><shares>9<",
        ];
        let mut evidence = self.ledger.of(&object);
        evidence
            .equals("folder", &vm.folder)
            .equals("resourcePool", &vm.pool)
            .equals("numCPUs", vm.cpus)
            .equals("memoryMiB", vm.memory_mib)
            .equals("hardwareVersion", &vm.version)
            .equals(
                "customVMXKeys",
                json!({"note": vm.extra_config.get("note")}),
            )
            .carried(&["datastore"], &format!("{:?}", vm.disks))
            .carried(
                &["ftEncryptionMode", "migrateEncryption", "cryptoKeyID"],
                &clone,
            )
            .carried(&["pciDevices[].customLabel"], &(clone.clone() + &changes))
            .shown("pciDevices", vm.pci == ["grid", "4318:7"])
            .shown("numCoresPerSocket", sent("<numCoresPerSocket>3<"))
            .shown("nestedHV", sent("<nestedHVEnabled>true<"))
            .shown("cryptoProfile", sent("<vmProfile "))
            .shown("resources", allocations.into_iter().all(sent))
            .shown("storagePolicyName", changes.contains("<profileId>"))
            .shown("diskGiB", disk(25).is_some())
            .shown(
                "dataDisks",
                disk(2).is_some_and(|it| !it.thin) && sent("<eagerlyScrub>true<"),
            )
            .shown("tagIDs", tagged == ["a-renamed"]);
        if self.kind == "VSphereVM" {
            evidence.equals("biosUUID", &vm.uuid).shown(
                "bootstrapRef",
                guestinfo(&vm, "userdata")?.contains("#cloud-config"),
            );
        } else {
            evidence
                .equals("providerID", format!("vsphere://{}", vm.uuid))
                .shown("naming", vm.name == "a-renamed");
        }

        // With one vCenter of one datacenter, only a wrong value shows that these are read.
        for (field, value, reason) in [
            ("server", "127.0.0.1:1".into(), "VCenterUnreachable"),
            ("thumbprint", "AB:".repeat(19) + "AB", "ThumbprintMismatch"),
            ("datacenter", "nowhere".into(), "NotFound"),
        ] {
            let machine = bed
                .new_machine(&self.cluster, field, json!({field: value}))
                .await?;
            bed.unready(&machine, reason).await?;
            let refused = |it: &Value| condition(it, "Ready")["reason"] == reason;
            let object = bed
                .plane
                .wait(bed.named(self.kind, field), reason, refused)
                .await?;
            self.ledger
                .of(&object)
                .shown(field, sim.vm(field).await.is_err());
        }
        Ok(vm)
    }

    async fn copy(&mut self, source: &Vm) -> Result<()> {
        let spec = json!({
            "template": source.instance_uuid, "cloneMode": "fullClone", "additionalDisksGiB": [30],
            "powerOffMode": "trySoft", "guestSoftPowerOffTimeoutSeconds": 1,
        });
        let machine = self.bed.new_machine(&self.cluster, "b", spec).await?;
        let (object, vm) = self.made(&machine, "b").await?;
        let sim = &self.bed.sim;
        sim.inject("ShutdownGuest", Effect::Ignore).await?;
        // By default the guest would be waited for longer than this test waits.
        self.bed.core.delete(&machine).await?;
        let was_asked = sim.count("ShutdownGuest").await? > 0;
        (self.ledger.of(&object))
            .shown("template", vm.disks.len() == source.disks.len())
            .shown(
                "additionalDisksGiB",
                vm.disks.iter().any(|disk| disk.gib == 30),
            )
            .shown("powerOffMode", was_asked)
            .shown(
                "guestSoftPowerOffTimeoutSeconds",
                sim.count("PowerOffVM_Task").await? > 0,
            );
        Ok(())
    }

    async fn cards(&mut self) -> Result<()> {
        let route = |to| json!([{"to": to, "via": "192.0.2.2", "metric": 3}]);
        let own = json!({
            "deviceName": "lan", "macAddr": "00:50:56:00:00:01", "mtu": 9000, "routes": route("10.1.0.0/16"),
            "ipAddrs": ["2001:db8::5/64"], "gateway4": "192.0.2.1", "gateway6": "2001:db8::1",
        });
        let unaddressed = json!({"networkName": "VM Network", "skipIPAllocation": true});
        let devices = [merged(network::configuration(), own), unaddressed];
        let spec = json!({"network": {"devices": devices, "routes": route("10.2.0.0/16")}});
        let machine = self.bed.new_machine(&self.cluster, "c", spec).await?;
        let claim = network::give_address(&self.bed, "c").await?;
        let (object, vm) = self.made(&machine, "c").await?;
        let netplan = network::netplan(&vm)?;
        let card = &netplan["ethernets"]["id0"];
        let mut evidence = self.ledger.of(&object);
        network::show(&mut evidence, "network.devices", &vm, &claim)?;
        evidence
            .equals("network.routes", &netplan["routes"])
            .equals("network.devices[].routes", [&card["routes"]])
            .equals("network.devices[].deviceName", [&card["set-name"]])
            .equals("network.devices[].macAddr", [&vm.nics[0].mac])
            .equals("network.devices[].mtu", [&card["mtu"]])
            .equals("network.devices[].gateway4", [&card["gateway4"]])
            .equals("network.devices[].gateway6", [&card["gateway6"]])
            .carried(
                &["network.devices[].ipAddrs"],
                &card["addresses"].to_string(),
            )
            // Without it, a card that has no address keeps the VM off.
            .shown("network.devices[].skipIPAllocation", vm.powered_on);
        Ok(())
    }

    async fn linked_clone(&mut self) -> Result<()> {
        let sim = &self.bed.sim;
        let first: String = sim.ask("snapshot", json!({"name": "first"})).await?;
        sim.run("snapshot", json!({"name": "second"})).await?;
        let spec = json!({"cloneMode": "linkedClone", "snapshot": "first", "os": "Windows"});
        let machine = self
            .bed
            .new_machine(&self.cluster, "windows-worker-abcde", spec)
            .await?;
        let (object, vm) = self.made(&machine, "windows-w-abcde").await?;
        let clone = self.bed.sent(CLONE).await?.pop().unwrap_or_default();
        (self.ledger.of(&object))
            .shown("cloneMode", clone.contains("createNewChildDiskBacking"))
            .shown("snapshot", clone.contains(&format!(">{first}<")))
            .shown("os", vm.name.len() == 15);
        Ok(())
    }
}
