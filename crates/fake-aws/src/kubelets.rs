//! Nothing boots in the simulator, so this does what the instances' kubelets would.

use std::collections::BTreeSet;
use std::time::Duration;

use anyhow::Result;
use capstan_testbed::plane::Plane;

use crate::json::Json;
use crate::{Account, Kind};

const PERIOD: Duration = Duration::from_millis(500);

impl Account {
    /// Runs `work`, and meanwhile registers a Node on `plane` for each instance.
    pub async fn with_kubelets<T>(
        &self,
        plane: &Plane,
        work: impl Future<Output = Result<T>>,
    ) -> Result<T> {
        let kubelets = async {
            let mut joined = BTreeSet::new();
            loop {
                for instance in self.all(Kind::Instance).await? {
                    let (id, zone) = (
                        instance["InstanceId"].str(),
                        instance["Placement"]["AvailabilityZone"].str(),
                    );
                    if joined.insert(id.to_owned()) {
                        plane
                            .register_node(id, &format!("aws:///{zone}/{id}"))
                            .await?;
                    }
                }
                tokio::time::sleep(PERIOD).await;
            }
        };
        tokio::select! {
            outcome = Box::pin(work) => outcome,
            failure = Box::pin(kubelets) => failure,
        }
    }
}
