//! VM extensions: the user's, and the one that reports on bootstrapping.

use capstan_arm::{Arm, Id, Resource, Seen};
use capstan_azure_api::cluster::PUBLIC_CLOUD;
use capstan_azure_api::machine::{Hardware, VmExtension};
use capstan_reconcile::Fault;
use serde_json::{Value, json};

use super::flow::{Flow, Stop, ensure, later};

pub const BOOTSTRAP_SUCCEEDED: &str = "BootstrapSucceeded";
pub const BOOTSTRAP_FAILED: &str = "BootstrapFailed";
pub const BOOTSTRAP_IN_PROGRESS: &str = "BootstrapInProgress";

const LINUX: &str = "CAPZ.Linux.Bootstrapping";
const WINDOWS: &str = "CAPZ.Windows.Bootstrapping";
/// Each waits five minutes for the file that bootstrap providers write on success.
const LINUX_CHECK: &str = "n=0; until [ -f /run/cluster-api/bootstrap-success.complete ]; do \
    n=$((n+1)); [ $n -le 60 ] || { echo 'Bootstrapping has not succeeded; see the logs of \
    cloud-init and the kubelet.'; exit 1; }; sleep 5; done";
const WINDOWS_CHECK: &str = "powershell.exe -Command \"$n = 0; while (-not (Test-Path \
    '/run/cluster-api/bootstrap-success.complete')) { if (++$n -gt 60) { exit 1 }; Start-Sleep 5 }\"";

pub fn is_bootstrap_check(name: &str) -> bool {
    [LINUX, WINDOWS]
        .iter()
        .any(|it| it.eq_ignore_ascii_case(name))
}

/// The bootstrap check is published in the public cloud only.
pub fn wanted(arm: &Arm, hardware: &Hardware<'_>, is_arm: bool) -> Vec<VmExtension> {
    let mut all = hardware.extensions.to_vec();
    if hardware.checks_bootstrap && arm.account().environment.name == PUBLIC_CLOUD {
        let (name, version, command) = match hardware.os_disk.is_windows() {
            true => (WINDOWS, "1.0", WINDOWS_CHECK),
            false => (LINUX, if is_arm { "1.1" } else { "1.0" }, LINUX_CHECK),
        };
        all.push(VmExtension {
            name: name.into(),
            publisher: "Microsoft.Azure.ContainerUpstream".into(),
            version: version.into(),
            protected_settings: [("commandToExecute".into(), command.into())].into(),
            ..VmExtension::default()
        });
    }
    all
}

pub fn properties(extension: &VmExtension) -> Value {
    json!({
        "publisher": extension.publisher.trim(),
        "type": extension.name,
        "typeHandlerVersion": extension.version.trim(),
        "settings": extension.settings,
        "protectedSettings": extension.protected_settings,
    })
}

fn id(vm: &Resource, extension: &VmExtension) -> Id {
    vm.id.child("extensions", &extension.name)
}

/// By the VM's own list, which gives ids and no states.
pub fn are_present(vm: &Resource, wanted: &[VmExtension]) -> bool {
    wanted.iter().all(|extension| {
        let mut present = vm
            .items("/resources")
            .iter()
            .filter_map(|it| it["id"].as_str());
        present.any(|it| id(vm, extension).is(it))
    })
}

/// Installs those that are missing, and gives the name of one that has failed. Without
/// `is_serving`, a failed one is run again instead.
pub async fn install(
    arm: &Arm,
    vm: &Resource,
    wanted: &[VmExtension],
    is_serving: bool,
) -> Flow<Option<String>> {
    let mut failed = None;
    for extension in wanted {
        let (id, name) = (id(vm, extension), &extension.name);
        if is_serving && let Seen::Present(found) = arm.observe(&id).await? {
            failed = failed.or(found.has_failed().then(|| name.clone()));
            continue;
        }
        let body = json!({"location": vm.json["location"], "properties": properties(extension)});
        ensure(arm, &id, |_| Ok(true), &body)
            .await
            .map_err(|stop| match stop {
                Stop::Later(_, poll) => later(
                    BOOTSTRAP_IN_PROGRESS,
                    format!("the extension {name} is running"),
                    poll,
                ),
                Stop::Fault(Fault::Rejected(why))
                    if why.reason == capstan_arm::reason::OPERATION_FAILED =>
                {
                    // Azure's text quotes the extension's output, which varies and may be confidential.
                    Fault::rejected(BOOTSTRAP_FAILED, failure(name)).into()
                }
                stop => stop,
            })?;
    }
    Ok(failed)
}

pub fn failure(name: &str) -> String {
    format!("the extension {name} failed; see its status in Azure, and the VM's boot diagnostics")
}
