//! VSphereMachineTemplate: the capacity that lets the autoscaler scale from zero.

use capstan_reconcile::{Controller, Declaration, Fault, Pass, Progress, Reader, Role};
use capstan_vsphere_api::{FULL_CLONE, PciDevice, Quantity, VSphereMachineTemplate, WINDOWS};

use crate::vm::{cpus, memory_mib};

const NVIDIA: i32 = 0x10de;

pub struct Templates;

impl Controller for Templates {
    type Object = VSphereMachineTemplate;
    type Inputs = ();

    fn declare(&self) -> Declaration {
        Declaration::new::<VSphereMachineTemplate>(Role::Standalone)
    }

    async fn inputs(&self, _: &Reader, _: &Self::Object) -> Result<(), Fault> {
        Ok(())
    }

    async fn reconcile(
        &self,
        _: &Pass,
        template: &mut Self::Object,
        (): &(),
    ) -> Result<Progress, Fault> {
        let spec = &template.spec.template.spec.vm;
        let is_gpu = |device: &&PciDevice| {
            !device.vgpu_profile.is_empty() || device.vendor_id == Some(NVIDIA)
        };
        let gpus = spec.pci_devices.iter().filter(is_gpu).count();
        // A linked clone keeps the template's disk, whatever diskGiB says.
        let disk = spec
            .disk_gib
            .filter(|gib| *gib > 0 && spec.clone_mode == FULL_CLONE);
        let amounts = [
            ("cpu", Some(cpus(spec).to_string())),
            ("memory", Some(format!("{}Mi", memory_mib(spec)))),
            ("ephemeral-storage", disk.map(|gib| format!("{gib}Gi"))),
            ("nvidia.com/gpu", (gpus > 0).then(|| gpus.to_string())),
        ];
        template.status.capacity = amounts
            .into_iter()
            .filter_map(|(name, amount)| Some((name.to_owned(), Quantity::Text(amount?))))
            .collect();
        let system = if spec.os == WINDOWS {
            "windows"
        } else {
            "linux"
        };
        template.status.node_info.operating_system = system.into();
        Ok(Progress::Done)
    }
}
