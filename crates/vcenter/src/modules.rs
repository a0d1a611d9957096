//! Cluster modules: sets of VMs that DRS tries to keep on different hosts.

use capstan_door::{Change, Fault};
use reqwest::Method;
use serde::Deserialize;
use serde_json::{Value, json};

use crate::faults::{self, NOT_FOUND};
use crate::rest::{Call, segment};
use crate::{Client, Reference};

const MODULES: &str = "/vcenter/cluster/modules";

#[derive(Deserialize)]
struct Members {
    vms: Option<Vec<String>>,
}

#[derive(Deserialize)]
struct Status {
    success: bool,
}

fn members_path(module: &str) -> String {
    format!("{MODULES}/vm/{}/members", segment(module))
}

impl Client {
    /// A module has no name or other mark, so the id that this returns is all that identifies it.
    pub async fn create_module(&self, cluster: &Reference) -> Result<String, Fault> {
        let call = Call::post(
            "CreateModule",
            MODULES,
            json!({ "spec": { "cluster": cluster.id } }),
        );
        let target = format!("a cluster module in {cluster}");
        self.session
            .rest(call.changing(Change::create, target))
            .await
    }

    /// Succeeds if it is gone already.
    pub async fn delete_module(&self, module: &str) -> Result<(), Fault> {
        let call = Call::new(
            "DeleteModule",
            Method::DELETE,
            format!("{MODULES}/{}", segment(module)),
        )
        .changing(Change::delete, format!("cluster module {module}"));
        faults::unless(NOT_FOUND, self.session.rest::<Value>(call).await).map(drop)
    }

    /// The ids of a module's VMs, or `None` if there is no such module.
    pub async fn module_members(&self, module: &str) -> Result<Option<Vec<String>>, Fault> {
        let call = Call::get("ListModuleMembers", members_path(module));
        let members = faults::unless(NOT_FOUND, self.session.rest::<Members>(call).await)?;
        Ok(members.map(|members| members.vms.unwrap_or_default()))
    }

    /// Adds a VM unless it is a member. False if the module is gone or in another compute cluster.
    pub async fn join_module(&self, module: &str, vm: &Reference) -> Result<bool, Fault> {
        let path = members_path(module);
        let members = || async { Ok(self.module_members(module).await?.unwrap_or_default()) };
        if self.members.contains(&path, &vm.id, members).await? {
            return Ok(true);
        }
        let call = Call::post(
            "AddModuleMembers",
            path + "?action=add",
            json!({ "vms": [vm.id] }),
        )
        .changing(Change::update, format!("{vm} in cluster module {module}"));
        let status = faults::unless(NOT_FOUND, self.session.rest::<Status>(call).await)?;
        Ok(status.is_some_and(|status| status.success))
    }

    /// Succeeds if the VM is no member, or the module is gone.
    pub async fn leave_module(&self, module: &str, vm: &Reference) -> Result<(), Fault> {
        if self
            .module_members(module)
            .await?
            .is_some_and(|members| members.contains(&vm.id))
        {
            let path = members_path(module) + "?action=remove";
            let call = Call::post("RemoveModuleMembers", path, json!({ "vms": [vm.id] }))
                .changing(Change::update, format!("{vm} in cluster module {module}"));
            self.session.rest::<Status>(call).await?;
        }
        Ok(())
    }
}
