//! Takes a machine from nothing to ready, and watches over it from then on.

use std::time::Duration;

use capstan_api::Stored;
use capstan_arm::{Arm, Resource, Seen};
use capstan_azure_api::cluster::SubnetRole;
use capstan_azure_api::machine::AzureMachine;
use capstan_reconcile::{Condition, Fault, Pass, Proof, Truth};

use super::creation::{AVAILABILITY_SET_READY, Creation};
use super::extensions::{self, BOOTSTRAP_FAILED, BOOTSTRAP_SUCCEEDED};
use super::flow::{Flow, holds, is_leaving, is_true, later, listed, pace, track};
use super::network::{self, INTERFACES_READY, NAT_RULES_READY, PUBLIC_IPS_READY};
use super::profile::user_assigned;
use super::record::{Record, VMS};
use super::role::{self, ROLE_ASSIGNMENT_READY};
use super::site::provider_id;
use super::size::Size;
use super::{Inputs, VM_RUNNING};
use crate::tags;

const APPLIED_TAGS: &str = "sigs.k8s.io/cluster-api-provider-azure-last-applied-tags-vm";
const IDENTITIES_READY: &str = "VMIdentitiesReady";

pub struct Upkeep<'a> {
    pub pass: &'a Pass,
    pub arm: &'a Arm,
    pub record: &'a Record,
    pub proof: &'a Proof,
    pub inputs: &'a Inputs,
    pub poll: Duration,
}

impl Upkeep<'_> {
    pub async fn run(&self, machine: &mut AzureMachine) -> Flow {
        let (site, is_made) = (&self.inputs.site, !machine.spec.provider_id.is_empty());
        if let Some(config) = &self.inputs.config {
            let identities = machine.spec.identities();
            config
                .publish(
                    self.pass,
                    self.arm,
                    site,
                    &machine.metadata,
                    &identities,
                    is_made,
                )
                .await?;
        }
        let vm = match is_made {
            true => self.find(machine).await?,
            false => self.make(machine).await?,
        };
        self.report(machine, &vm).await?;
        self.check_identities(machine, &vm)?;
        self.assign_role(machine, &vm).await?;
        let wanted = site.compute_tags(&machine.spec.additional_tags);
        tags::sync(self.arm, &vm, &wanted, machine.meta_mut(), APPLIED_TAGS).await?;
        let has_failed_extension = self.extend(machine, &vm).await?;
        if vm.has_failed() && !has_failed_extension {
            let message = format!(
                "VM {} is in a failed state; see its activity log in Azure",
                vm.name()
            );
            return track(
                self.pass,
                VM_RUNNING,
                Err(Fault::rejected("VMProvisionFailed", message).into()),
            );
        }
        Ok(())
    }

    async fn make(&self, machine: &mut AzureMachine) -> Flow<Resource> {
        let Self {
            pass,
            arm,
            record,
            proof,
            inputs,
            ..
        } = *self;
        let creating = |poll| {
            later(
                "VMCreating",
                format!("Azure is creating VM {}", record.name),
                poll,
            )
        };
        let failed = match arm.observe(&record.vm()).await {
            Ok(Seen::Absent) => None,
            Ok(Seen::Busy(poll)) => return Err(creating(poll)),
            Ok(Seen::Present(vm)) => {
                record.judge(proof, &vm).require()?;
                if !vm.has_failed() {
                    machine.spec.provider_id = provider_id(&record.vm());
                    return Ok(vm);
                }
                Some(vm)
            }
            Err(fault) => {
                if matches!(fault, Fault::Rejected(_)) && machine.status.vm_state == "Creating" {
                    machine.status.vm_state = "Failed".into();
                }
                return Err(fault.into());
            }
        };
        let Some(bootstrap) = &inputs.bootstrap else {
            return Err(Fault::waiting("Deleting", "the Machine is being deleted").into());
        };
        let custom_data = bootstrap.custom_data()?;
        self.complete_spec(machine)?;
        let creation = Creation {
            pass,
            arm,
            record,
            proof,
            inputs,
            machine,
        };
        let step = creation.send(&custom_data, failed.as_ref()).await?;
        machine.status.vm_state = "Creating".into();
        Err(creating(pace(step)))
    }

    /// Stores the defaults that need the cluster, without which the Go provider could not take back.
    fn complete_spec(&self, machine: &mut AzureMachine) -> Result<(), Fault> {
        let (spec, site) = (&mut machine.spec, &self.inputs.site);
        let role = match self.inputs.kin.is_control_plane {
            true => SubnetRole::ControlPlane,
            false => SubnetRole::Node,
        };
        spec.network_interfaces = site.interfaces(&spec.hardware(), role)?;
        (spec.subnet_name, spec.accelerated_networking) = (String::new(), None);
        let role = role::wanted(
            &spec.identities(),
            &self.record.vm(),
            &site.binding.subscription,
        );
        if role.is_some() {
            (
                spec.system_assigned_identity_role,
                spec.role_assignment_name,
            ) = (role, String::new());
        }
        Ok(())
    }

    /// A VM that has vanished is never made again: its bootstrap data was good for one start.
    async fn find(&self, machine: &mut AzureMachine) -> Flow<Resource> {
        let (id, name) = (self.record.vm(), &self.record.name);
        let Some(vm) = listed(self.arm, &self.record.group_id(), VMS, &id).await? else {
            machine.status.vm_state = "Deleted".into();
            let message =
                format!("VM {name} no longer exists; delete the Machine to have it replaced");
            return Err(condemn(
                machine,
                "UpdateError",
                Fault::rejected("VMDeleted", message),
            )
            .into());
        };
        self.record.judge(self.proof, &vm).require()?;
        if is_leaving(&vm) {
            machine.status.vm_state = vm.state().into();
            return Err(later(
                "VMDeleting",
                format!("somebody is deleting VM {name}"),
                self.poll,
            ));
        }
        Ok(vm)
    }

    async fn report(&self, machine: &mut AzureMachine, vm: &Resource) -> Result<(), Fault> {
        let (record, status) = (self.record, &mut machine.status);
        status.addresses = network::addresses(self.arm, &record.group_id(), vm).await?;
        status.vm_state = vm.state().into();
        (status.failure_reason, status.failure_message) = Default::default();
        let annotations = machine.metadata.annotations.get_or_insert_default();
        annotations.insert("cluster-api-provider-azure".into(), "true".into());
        let has_rule = record.balancer.is_some() && !self.inputs.site.network.is_private();
        for (condition, applies) in [
            (VM_RUNNING, true),
            ("DisksReady", true),
            (INTERFACES_READY, true),
            (PUBLIC_IPS_READY, record.address.is_some()),
            (NAT_RULES_READY, has_rule),
            (
                AVAILABILITY_SET_READY,
                vm.text("/properties/availabilitySet/id").is_some(),
            ),
        ] {
            if applies {
                self.pass.condition(holds(condition));
            }
        }
        Ok(())
    }

    fn check_identities(&self, machine: &mut AzureMachine, vm: &Resource) -> Flow {
        let wanted = user_assigned(&machine.spec.identities());
        if wanted.is_empty() {
            return Ok(());
        }
        let present = vm.json["identity"]["userAssignedIdentities"].as_object();
        let has =
            |id: &str| present.is_some_and(|all| all.keys().any(|it| it.eq_ignore_ascii_case(id)));
        let missing = wanted.into_iter().find(|id| !has(id)).map(|id| {
            let message = format!(
                "the VM has lost the identity {id}; assign it again, or delete the Machine"
            );
            Fault::rejected("UserAssignedIdentityMissing", message)
        });
        let missing = missing.map(|fault| condemn(machine, "UnsupportedChange", fault));
        track(
            self.pass,
            IDENTITIES_READY,
            missing.map_or(Ok(()), |fault| Err(fault.into())),
        )
    }

    /// Like `extend`, it trusts its condition, so that a machine at rest costs no call of its own.
    async fn assign_role(&self, machine: &AzureMachine, vm: &Resource) -> Flow {
        let role = role::wanted(
            &machine.spec.identities(),
            &self.record.vm(),
            &self.record.binding.subscription,
        );
        match role.filter(|_| !is_true(&machine.status.conditions, ROLE_ASSIGNMENT_READY)) {
            Some(role) => track(
                self.pass,
                ROLE_ASSIGNMENT_READY,
                role::assign(self.arm, self.proof, &role, vm).await,
            ),
            None => Ok(()),
        }
    }

    /// Returns whether an extension has failed on a machine that serves all the same.
    async fn extend(&self, machine: &AzureMachine, vm: &Resource) -> Flow<bool> {
        let (hardware, conditions) = (machine.spec.hardware(), &machine.status.conditions);
        let named = extensions::wanted(self.arm, &hardware, false);
        if named.is_empty()
            || (is_true(conditions, BOOTSTRAP_SUCCEEDED) && extensions::are_present(vm, &named))
        {
            return Ok(false);
        }
        let skus = self.arm.skus(&self.inputs.site.location).await?;
        let is_arm = skus
            .size(hardware.size)
            .is_some_and(|sku| Size::of(sku).is_arm);
        let wanted = extensions::wanted(self.arm, &hardware, is_arm);
        let installed = extensions::install(self.arm, vm, &wanted, self.inputs.is_serving).await;
        let failed = track(self.pass, BOOTSTRAP_SUCCEEDED, installed)?;
        if let Some(name) = &failed {
            let condition = Condition::new(BOOTSTRAP_SUCCEEDED, Truth::False, BOOTSTRAP_FAILED);
            self.pass
                .condition(condition.message(extensions::failure(name)).warning());
        }
        Ok(failed.is_some())
    }
}

/// Tells core, under contract v1beta1, that the machine has to be replaced.
fn condemn(machine: &mut AzureMachine, reason: &str, fault: Fault) -> Fault {
    let status = &mut machine.status;
    (status.failure_reason, status.failure_message) = (reason.into(), fault.why().message);
    status.ready = false;
    fault
}
