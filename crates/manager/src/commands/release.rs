//! `release`: the way back to a Go provider.

use serde::Serialize;

use super::inventory::Inventory;
use super::output::{Report, Table, counted, printable};
use crate::client::Writes;
use crate::exit::{Error, Verdict};
use crate::{Config, Manager};

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Release {
    released: Vec<Released>,
    failures: Vec<String>,
    /// A Capstan manager that still runs writes its records again.
    lease_holder: Option<String>,
}

#[derive(Serialize)]
struct Released {
    kind: &'static str,
    namespace: String,
    name: String,
    removed: Vec<String>,
}

pub(super) async fn run(manager: &Manager, config: &Config) -> Result<Release, Error> {
    let controllers = manager.list_controllers(&config.with_every_gate_on())?;
    let options = config.runtime_options(manager)?;
    let inventory = Inventory::open(manager, config, Writes::Always).await?;
    let done = capstan_reconcile::release(inventory.client.clone(), &controllers, &options).await;
    let lease = inventory.lease().await.ok().flatten();
    let holder = lease.and_then(|lease| lease.spec?.holder_identity);
    let released = done.released.into_iter().map(|object| Released {
        kind: object.kind.kind(),
        namespace: object.key.namespace,
        name: object.key.name,
        removed: object.removed,
    });
    Ok(Release {
        released: released.collect(),
        failures: done.failures,
        lease_holder: holder.filter(|holder| !holder.is_empty()),
    })
}

impl Report for Release {
    fn text(&self) -> String {
        let mut table = Table::new(["KIND", "NAMESPACE", "NAME", "REMOVED"]);
        for it in &self.released {
            table.row(
                [it.kind, &it.namespace, &it.name, &it.removed.join(", ")],
                [],
            );
        }
        let mut text = table.text();
        text += &format!("Released {}.\n", counted(self.released.len(), "object"));
        for failure in &self.failures {
            text += &format!("Not released: {}\n", printable(failure));
        }
        if !self.failures.is_empty() {
            text += "Put that right, and run this again.\n";
        }
        if let Some(holder) = &self.lease_holder {
            text += &format!(
                "{} holds the Lease. If that is a Capstan manager, stop it and run this again.\n",
                printable(holder)
            );
        }
        text
    }

    fn verdict(&self) -> Verdict {
        match self.failures.is_empty() {
            true => Verdict::Fine,
            false => Verdict::Incomplete,
        }
    }
}
