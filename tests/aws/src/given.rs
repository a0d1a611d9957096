//! A ready cluster at a fraction of the cost, for tests of what runs in one.

use anyhow::Result;
use capstan_fake_aws::Network;
use capstan_testbed::plane::Pair;
use serde_json::{Map, Value, json};

use crate::{Bed, manifests, merged};

const ROLES: [&str; 3] = ["controlplane", "lb", "node"];

impl Bed {
    /// A network made straight in the account, and a paused AWSCluster that describes it as its
    /// controller would. It has no load balancer and no bucket.
    pub async fn given_cluster(
        &self,
        name: &str,
        zones: usize,
        spec: Value,
    ) -> Result<(Pair, Network)> {
        let mut network = self.aws.network(zones).await?;
        let mut groups = Map::new();
        for role in ROLES {
            let group = format!("{name}-{role}");
            let id = self.aws.security_group(&network.vpc, &group).await?;
            groups.insert(role.into(), json!({"id": id, "name": group}));
            network.security_groups.insert(role.into(), id);
        }
        let mut subnets = Vec::new();
        for (is_public, ids) in [(false, &network.private), (true, &network.public)] {
            subnets.extend(ids.iter().zip(&network.zones).map(|(id, zone)| {
                json!({
                    "id": id, "resourceID": id, "availabilityZone": zone, "isPublic": is_public,
                    "zoneType": "availability-zone",
                })
            }));
        }
        let described = json!({
            "network": {"vpc": {"id": network.vpc, "cidrBlock": "10.0.0.0/16"}, "subnets": subnets},
            "controlPlaneEndpoint": {"host": "api.example.com", "port": 6443},
            "controlPlaneLoadBalancer": {"loadBalancerType": "disabled"},
        });
        let mut cluster = manifests::cluster(name, merged(described, spec));
        cluster["metadata"]["annotations"] = json!({"cluster.x-k8s.io/paused": ""});
        let cluster = self.core.cluster(cluster).await?;
        let domain = |zone: &String| (zone.clone(), json!({"controlPlane": true}));
        let status = json!({
            "ready": true,
            "failureDomains": network.zones.iter().map(domain).collect::<Value>(),
            "networkStatus": {"securityGroups": groups},
        });
        self.plane
            .patch_status(&cluster.infrastructure, status)
            .await?;
        self.core.provision(&cluster).await?;
        self.core.initialise_control_plane(&cluster).await?;
        Ok((cluster, network))
    }
}
