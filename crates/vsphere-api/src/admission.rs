//! The defaulting and validating hooks.

use std::net::IpAddr;

use capstan_api::admission::{
    Hooks, Refusal, Request, Verdict, immutable, immutable_template, is_topology_dry_run,
    set_default,
};
use capstan_api::{Admission, CONVERSION_DATA, Registration, Stored, duration, meta};
use serde_json::Value;

use crate::versions::V1BETA1;
use crate::{
    API, CloneSpec, DomainType, LINUX, PowerOffMode, VSphereClusterTemplate, VSphereDeploymentZone,
    VSphereFailureDomain, VSphereMachine, VSphereMachineSpec, VSphereMachineTemplate, VSphereVM,
    VSphereVMSpec, WINDOWS, vm_name,
};

const SPEC: &str = "spec";
const TEMPLATE_SPEC: &str = "spec.template.spec";
const MAX_WINDOWS_NAME: usize = 15;

pub fn registrations() -> Vec<Registration> {
    admission().registrations
}

pub fn hooks() -> Hooks {
    admission().hooks.without_managed_fields()
}

fn admission() -> Admission {
    Admission::new(&API)
        .defaults::<VSphereDeploymentZone>(|_, it| set_default(it, "spec.controlPlane", true))
        .defaults::<VSphereMachine>(|_, it| set_default(it, "spec.datacenter", "*"))
        .defaults::<VSphereMachineTemplate>(default_machine_template)
        .defaults::<VSphereVM>(|_, it| set_default(it, "spec.os", LINUX))
        .validates::<VSphereClusterTemplate>(
            |_| Verdict::default(),
            |request, old, new| {
                immutable_template(request, &old.spec.template.spec, &new.spec.template.spec)
            },
        )
        .validates::<VSphereFailureDomain>(failure_domain, |_, old, new| {
            immutable(SPEC, &old.spec, &new.spec)
        })
        .validates::<VSphereMachine>(machine, machine_change)
        .validates::<VSphereMachineTemplate>(machine_template, machine_template_change)
        .validates::<VSphereVM>(vm, vm_change)
}

/// Only v1beta1 defaults the mode. ClusterClass would take that for a change and replace every
/// machine, so both sides of its comparison get the default.
fn default_machine_template(request: &Request, template: &mut Value) {
    if is_topology_dry_run(request) && template.pointer("/spec/template/spec").is_some() {
        set_default(template, "spec.template.spec.powerOffMode", "hard");
    }
}

fn failure_domain(domain: &VSphereFailureDomain) -> Verdict {
    let (region, zone, topology) = (
        domain.spec.region.type_,
        domain.spec.zone.type_,
        &domain.spec.topology,
    );
    let mut checks = Checks::at(SPEC);
    let needs_cluster =
        topology.hosts.is_some() || [region, zone].contains(&DomainType::ComputeCluster);
    if needs_cluster && topology.compute_cluster.is_empty() {
        let why = "must be set when hosts is, or when the region or zone is of type ComputeCluster";
        checks.refuse("topology.computeCluster", why);
    }
    if region == DomainType::HostGroup {
        checks.refuse("region.type", "must be Datacenter or ComputeCluster");
    }
    if zone == DomainType::HostGroup && topology.hosts.is_none() {
        checks.refuse(
            "topology.hosts",
            "must be set when the zone is of type HostGroup",
        );
    }
    if !topology.networks.is_empty() && !topology.network_configurations.is_empty() {
        checks.refuse(
            "topology.networks",
            "cannot be set beside networkConfigurations; keep one",
        );
    }
    for (index, network) in topology.network_configurations.iter().enumerate() {
        if network.network_name.is_empty() {
            let field = format!("topology.networkConfigurations[{index}].networkName");
            checks.refuse(&field, "must be set");
        }
    }
    let old = checks.as_v1beta1(domain);
    for tag in ["region", "zone"] {
        if old[tag]["autoConfigure"] == true {
            let field = format!("{tag}.autoConfigure");
            checks.warn(&field, "has no effect; create and attach the tag yourself");
        }
    }
    checks.verdict
}

fn machine(machine: &VSphereMachine) -> Verdict {
    let mut checks = Checks::at(SPEC);
    checks.clone_spec(&machine.spec.vm, &checks.as_v1beta1(machine));
    checks.pci_devices(&machine.spec.vm);
    checks.verdict
}

fn machine_template(template: &VSphereMachineTemplate) -> Verdict {
    let spec = &template.spec.template.spec;
    let mut checks = Checks::at(TEMPLATE_SPEC);
    checks.clone_spec(&spec.vm, &checks.as_v1beta1(template));
    checks.pci_devices(&spec.vm);
    if !spec.provider_id.is_empty() {
        checks.refuse("providerID", "cannot be set in a template");
    }
    for (index, device) in spec.vm.network.devices.iter().enumerate() {
        if !device.ip_addrs.is_empty() {
            let field = format!("network.devices[{index}].ipAddrs");
            checks.refuse(
                &field,
                "cannot be set in a template; use addressesFromPools",
            );
        }
    }
    if !spec.vm.hardware_version.is_empty() && !is_hardware_version(&spec.vm.hardware_version) {
        checks.refuse(
            "hardwareVersion",
            "must be a hardware version, such as vmx-19",
        );
    }
    if let Err(error) = vm_name(&spec.naming, "machine") {
        checks.refuse("naming.template", &error);
    }
    checks.verdict
}

fn vm(vm: &VSphereVM) -> Verdict {
    let mut checks = Checks::at(SPEC);
    checks.clone_spec(&vm.spec.vm, &checks.as_v1beta1(vm));
    let name = vm.metadata.name.as_deref().unwrap_or_default();
    if vm.spec.vm.os == WINDOWS && name.len() > MAX_WINDOWS_NAME {
        let refusal = Refusal::new(
            "metadata.name",
            "must have at most 15 characters for Windows",
        );
        checks.verdict.refusals.push(refusal);
    }
    checks.verdict
}

fn machine_change(_: &Request, old: &VSphereMachine, new: &VSphereMachine) -> Vec<Refusal> {
    let fixed = |spec: &VSphereMachineSpec| VSphereMachineSpec {
        vm: fixed_part(&spec.vm),
        provider_id: String::new(),
        naming: spec.naming.clone(),
    };
    immutable(SPEC, &fixed(&old.spec), &fixed(&new.spec))
}

fn machine_template_change(
    request: &Request,
    old: &VSphereMachineTemplate,
    new: &VSphereMachineTemplate,
) -> Vec<Refusal> {
    // Any write at v1beta1 fills in the default mode.
    let [old, new] = [old, new].map(|template| {
        let mut spec = template.spec.template.spec.clone();
        spec.vm.power_off_mode.get_or_insert_default();
        spec
    });
    immutable_template(request, &old, &new)
}

fn vm_change(_: &Request, old: &VSphereVM, new: &VSphereVM) -> Vec<Refusal> {
    let fixed = |spec: &VSphereVMSpec| {
        let mut fixed = VSphereVMSpec {
            vm: fixed_part(&spec.vm),
            ..VSphereVMSpec::default()
        };
        if !old.spec.bios_uuid.is_empty() {
            fixed.bios_uuid.clone_from(&spec.bios_uuid);
        }
        fixed
    };
    immutable(SPEC, &fixed(&old.spec), &fixed(&new.spec))
}

/// Leaves out what may change on both a machine and a VM.
fn fixed_part(spec: &CloneSpec) -> CloneSpec {
    let mut spec = spec.clone();
    spec.network.devices.clear();
    spec.thumbprint.clear();
    spec.power_off_mode = None;
    spec.guest_soft_power_off_timeout_seconds = None;
    spec
}

/// Findings about the fields below one path.
struct Checks {
    spec: &'static str,
    verdict: Verdict,
}

impl Checks {
    fn at(spec: &'static str) -> Self {
        let verdict = Verdict::default();
        Self { spec, verdict }
    }

    fn refuse(&mut self, field: &str, message: &str) {
        let refusal = Refusal::new(format!("{}.{field}", self.spec), message);
        self.verdict.refusals.push(refusal);
    }

    fn warn(&mut self, field: &str, message: &str) {
        self.verdict
            .warnings
            .push(format!("{}.{field} {message}", self.spec));
    }

    /// The spec at v1beta1, if it can show fields that the hub lacks.
    fn as_v1beta1(&self, object: &impl Stored) -> Value {
        if meta::annotation(object.meta(), CONVERSION_DATA).is_none() {
            return Value::Null;
        }
        let pointer = format!("/{}", self.spec.replace('.', "/"));
        let mut object = object.encode(V1BETA1).unwrap_or_default();
        object
            .pointer_mut(&pointer)
            .map(Value::take)
            .unwrap_or_default()
    }

    fn clone_spec(&mut self, spec: &CloneSpec, v1beta1: &Value) {
        for (device_index, device) in spec.network.devices.iter().enumerate() {
            for (index, address) in device.ip_addrs.iter().enumerate() {
                if !is_cidr(address) {
                    let field = format!("network.devices[{device_index}].ipAddrs[{index}]");
                    let why = format!(
                        "{address:?} is not an address with a prefix length, such as 192.0.2.5/24"
                    );
                    self.refuse(&field, &why);
                }
            }
        }
        let tries_soft = spec.power_off_mode == Some(PowerOffMode::TrySoft);
        if spec.guest_soft_power_off_timeout_seconds.is_some() && !tries_soft {
            self.refuse(
                "guestSoftPowerOffTimeoutSeconds",
                "needs powerOffMode trySoft",
            );
        }
        if let Some(Err(error)) = v1beta1["guestSoftPowerOffTimeout"]
            .as_str()
            .map(duration::parse)
        {
            self.refuse("guestSoftPowerOffTimeout", &error);
        }
        let is_set = |field: &Value| field.as_str().is_some_and(|text| !text.is_empty());
        if is_set(&v1beta1["network"]["preferredAPIServerCidr"]) {
            self.warn("network.preferredAPIServerCidr", "has no effect; remove it");
        }
        if is_set(&v1beta1["failureDomain"]) {
            self.warn("failureDomain", "has no effect; set the Machine's instead");
        }
    }

    fn pci_devices(&mut self, spec: &CloneSpec) {
        for (index, device) in spec.pci_devices.iter().enumerate() {
            let by_id = device.vgpu_profile.is_empty();
            if device.device_id.is_some() != by_id || device.vendor_id.is_some() != by_id {
                let why = "must have either deviceId and vendorId, or vGPUProfile";
                self.refuse(&format!("pciDevices[{index}]"), why);
            }
        }
    }
}

fn is_cidr(text: &str) -> bool {
    let Some((address, prefix)) = text.split_once('/') else {
        return false;
    };
    match (address.parse(), number(prefix)) {
        (Ok(IpAddr::V4(_)), Some(bits)) => bits <= 32,
        (Ok(IpAddr::V6(_)), Some(bits)) => bits <= 128,
        _ => false,
    }
}

fn is_hardware_version(text: &str) -> bool {
    let digits = text
        .strip_prefix("vmx-")
        .filter(|digits| !digits.starts_with('0'));
    matches!(digits.and_then(number), Some(1..=99))
}

fn number(digits: &str) -> Option<u8> {
    digits.parse().ok().filter(|_| !digits.starts_with('+'))
}
